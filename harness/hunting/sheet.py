"""Generated cases with their answers, as a sheet that `harness add` takes through the gate."""

from collections.abc import Iterator
from pathlib import Path

from harness.catalog.table import write_table
from harness.files import dumps
from harness.grading.exam import Exam, entry_at
from harness.records import Case
from harness.tasks.form import LATER_ANSWERS, Row, form_of


def write_sheet(path: Path, exam: Exam) -> None:
    header = ["id", "message", *form_of(exam.task).columns, "tags", "context"]
    rows = (row for case in exam.cases for row in _rows(exam, case))
    write_table(path, [header, *([row.get(name, "") for name in header] for row in rows)])


def _rows(exam: Exam, case: Case) -> Iterator[Row]:
    entry = exam.suite.key[case.id].value
    context = {name: value for name, value in case.to_json().items() if name not in ("id", "input", "tags")}
    context |= {LATER_ANSWERS: entry["then"]} if case.then else {}
    for cells in form_of(exam.task).to_rows(entry_at(entry, 1)):
        yield {"id": case.id, "message": case.input, **cells, "tags": "|".join(case.tags), "context": dumps(context)}
