"""The sheet of proposed entries, for the shop's staff to correct."""

from collections.abc import Sequence
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from harness.catalog.table import as_text_cell, write_table
from harness.files import dumps
from harness.grading.exam import Exam, entry_at
from harness.grading.grader import read_reply
from harness.intake.cells import write_turns
from harness.records import Case, Facts, InputError, Reply
from harness.reports.wording import word
from harness.tasks.base import Auditing, Proposing
from harness.tasks.form import Form, Row, form_of

NO_PROPOSAL, REMARK, UNSURE, SURE = range(4)  # the order of the sheet
IN_COLUMNS = ("id", "input", "turns", "then", "tags", "note")  # A case's other fields go under "context".
OPTIONAL_COLUMNS = ("script turn", "said before", "tags", "note", "context")  # written only if a row fills them


class Proposal(NamedTuple):
    doubt: int
    rows: list[Row]


def check_can_propose(path: Path, exam: Exam) -> None:
    """Raises InputError, so that no call is paid for in vain."""
    if not isinstance(exam.task, Proposing):
        raise InputError("this task cannot make an entry from a reply; give each message its entry, as JSON")
    if path.suffix.lower() != ".csv":
        raise InputError(f"{path}: the proposals are written as CSV; name a .csv file")
    if path.exists():
        raise InputError(f"{path}: exists already, and may hold your corrections; delete it, or name another --out")


def write_proposals(path: Path, exam: Exam, cases: Sequence[Case], replies: Sequence[Reply]) -> int:
    """`replies` answer each turn of each case's script. Returns how many messages have a remark under `check`."""
    form, rest = form_of(exam.task), iter(replies)
    proposals = [_for_case(form, case, [next(rest) for _ in case.script()]) for case in cases]
    rows = [row for proposal in sorted(proposals, key=lambda proposal: proposal.doubt) for row in proposal.rows]
    _write(path, [*form.columns, "check", "checked"], rows)
    return sum(proposal.doubt <= REMARK for proposal in proposals)


def write_answered(path: Path, exam: Exam) -> None:
    """The examined cases with their entries. The sheet has no `checked` column, so it is approved whole."""
    form, rows = form_of(exam.task), list[Row]()
    for case in exam.cases:
        entry = exam.suite.key[case.id].value
        rows += _rows(case, [form.to_rows(entry_at(entry, turn.number)) for turn in exam.turns(case)])
    _write(path, list(form.columns), rows)


def _write(path: Path, answer_columns: list[str], rows: list[Row]) -> None:
    header = ["id", "script turn", "said before", "message", *answer_columns, "tags", "note", "context"]
    header = [name for name in header if name not in OPTIONAL_COLUMNS or any(row.get(name) for row in rows)]
    cells = ([as_text_cell(row.get(name, "")) for name in header] for row in rows)
    write_table(path, chain([header], cells))


def _for_case(form: Form, case: Case, replies: list[Reply]) -> Proposal:
    turns = [_for_turn(form, *pair) for pair in zip(case.script(), replies, strict=True)]
    return Proposal(min(turn.doubt for turn in turns), _rows(case, [turn.rows for turn in turns]))


def _rows(case: Case, answers: list[list[Row]]) -> list[Row]:
    """`answers` are the rows of each turn. Every row names its case, so that the sheet can be sorted."""
    context = {name: value for name, value in case.to_json().items() if name not in IN_COLUMNS}
    shared = {
        "id": case.id,
        "said before": write_turns(case.turns or ()),
        "tags": "|".join(case.tags),
        "note": case.note,
        "context": dumps(context) if context else "",
    }
    return [
        shared | row | {"message": turn.input, "script turn": str(number) if case.then else ""}
        for number, (turn, rows) in enumerate(zip(case.script(), answers, strict=True), 1)
        for row in rows
    ]


def _for_turn(form: Form, case: Case, reply: Reply) -> Proposal:
    task = form.task
    answer, _, gaps = read_reply(task, reply)
    if gaps or not isinstance(task, Proposing) or (entry := task.propose(answer)) is None:
        why = gaps[0].facts if gaps else Facts("no_sound_entry")
        return Proposal(NO_PROPOSAL, [{"check": word(Facts("no_proposal", why=why))}])
    findings = task.audit(case, task.parse(entry)).findings if isinstance(task, Auditing) else ()
    rows = form.to_rows(entry)
    remarks = [finding.facts for finding in findings] or form.doubts(entry)
    rows[0]["check"] = "; ".join(map(word, remarks))
    if remarks:
        return Proposal(REMARK, rows)
    return Proposal(UNSURE if form.is_unsure(entry) else SURE, rows)
