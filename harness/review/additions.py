"""What `add` does with messages: sort out those that the suite has, and propose entries for bare ones."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from harness.catalog.table import write_table
from harness.files import dumps
from harness.grading.exam import Exam
from harness.grading.grader import read_reply
from harness.records import Case, Facts, InputError, Reply
from harness.reports.wording import word
from harness.review.gate import restates
from harness.review.intake import Message, own_id
from harness.suite.contents import fingerprint
from harness.tasks.base import Auditing, Proposing
from harness.tasks.form import Row, form_of


def sort_out(exam: Exam, path: Path, messages: Sequence[Message]) -> tuple[list[Message], list[str]]:
    """The messages that have no entry in the suite yet, and the ids of the others whose answer differs from it."""
    cases = exam.suite.cases
    ids = {fingerprint(case): id for id, case in cases.items()}
    new, differing, problems = [], [], []
    for line, case, entry in messages:
        id = ids.get(fingerprint(case), case.id) if case.id == own_id(case) else case.id
        if id in cases and cases[id].input.strip() != case.input:
            problems.append(f'{path}:{line}: the suite has another message with the id "{id}"; give this one its own')
        elif id not in cases or id not in exam.suite.key or id not in exam.entries:
            new.append(Message(line, cases.get(id, case), entry))
        elif entry and not restates(exam, id, entry):
            differing.append(id)
    if problems:
        raise InputError(*problems)
    return new, differing


def write_proposals(path: Path, exam: Exam, cases: Sequence[Case], replies: Sequence[Reply]) -> int:
    """Write the sheet for a person to correct. Returns how many messages have a remark in its `check` column."""
    rows = [row for case, reply in zip(cases, replies, strict=True) for row in _rows(exam, case, reply)]
    used = [name for name in ("tags", "note", "context") if any(row.get(name) for row in rows)]
    header = ["id", "message", *form_of(exam.task).columns, "check", *used]
    write_table(path, [header, *([row.get(name, "") for name in header] for row in rows)])
    return sum(bool(row.get("check")) for row in rows)


def _rows(exam: Exam, case: Case, reply: Reply) -> Iterator[Row]:
    """Every row names its case, so that the sheet can be sorted."""
    task = exam.task
    answer, _, gaps = read_reply(task, reply)
    if gaps or not isinstance(task, Proposing) or (entry := task.propose(answer)) is None:
        why = gaps[0].facts if gaps else Facts("no_sound_entry")
        answers, remarks = [Row()], [word(Facts("no_proposal", why=why))]
    else:
        doubts = task.audit(case, task.parse(entry)).findings if isinstance(task, Auditing) else ()
        answers, remarks = form_of(task).to_rows(entry), [word(doubt.facts) for doubt in doubts]
    context = {name: value for name, value in case.to_json().items() if name not in ("id", "input", "tags", "note")}
    shared = {"id": case.id, "message": case.input, "tags": "|".join(case.tags), "note": case.note}
    for at, cells in enumerate(answers):
        yield {
            **shared,
            **cells,
            "context": dumps(context) if context else "",
            "check": "" if at else "; ".join(remarks),
        }
