"""Which of a file's messages are new to the suite, and the changes that bring them in."""

from collections.abc import Sequence
from pathlib import Path

from harness.grading.exam import Exam
from harness.intake.messages import IncomingMessage, as_cell, own_id
from harness.intake.privacy import Privacy
from harness.records import Case, InputError, Json
from harness.review.approval import Change, restates
from harness.suite.contents import fingerprint
from harness.suite.load import gathering
from harness.tasks.form import form_of


class Additions:
    """Raises InputError for every message that cannot be added."""

    def __init__(self, exam: Exam, path: Path, messages: Sequence[IncomingMessage], privacy: Privacy | None) -> None:
        self.exam = _ready_for_open_orders(exam, [message.case for message in messages])
        self.bare: list[Case] = []  # new, and with no answer yet
        self.changes: list[Change] = []
        self.known = 0  # how many the suite has already
        self.differing: list[str] = []  # those of them that the key answers otherwise
        self.notes: list[str] = []  # on cells that were not taken as they stand
        self._path, self._form, self._privacy = path, form_of(self.exam.task), privacy
        self._ids = {fingerprint(case): id for id, case in exam.suite.cases.items()}
        self._seen: dict[str, tuple[IncomingMessage, Json | None]] = {}
        problems: list[str] = []
        for message in messages:
            with gathering(problems, f"{path}:{message.line}: "):
                self._take(message)
        if problems:
            raise InputError(*problems)

    def _take(self, message: IncomingMessage) -> None:
        cases = self.exam.suite.cases
        id = self._find(message.case)  # as it came: the suite may hold it unmasked
        if self._privacy and not (id and self._is_answered(id)):
            message = self._privacy.mask(message)
            id = id or self._find(message.case)
        if not id and message.case.id in cases:
            raise InputError(f'the suite has another message with the id "{message.case.id}"; give this one its own')
        case, entry = cases[id] if id else message.case, self._entry(message)
        if self._is_repeat(message, entry):
            return
        if self._is_answered(case.id):
            self.known += 1
            if entry and not restates(self.exam, case.id, entry):
                self.differing.append(case.id)
        elif not entry:
            self.bare.append(case)
        elif not message.is_checked and self._is_proposed(case.id, entry):
            self.known += 1
        else:
            self.changes.append(Change("add", case.id, entry, None if id else case, is_proposal=not message.is_checked))

    def _find(self, case: Case) -> str | None:
        """The id under which the suite has this message."""
        if case.id == own_id(case) and (id := self._ids.get(fingerprint(case))):
            return id
        there = self.exam.suite.cases.get(case.id)
        return case.id if there and as_cell(there.input) == case.input else None

    def _is_answered(self, id: str) -> bool:
        exam = self.exam
        return id in exam.suite.cases and id in exam.suite.key and id in exam.entries

    def _is_proposed(self, id: str, entry: Json) -> bool:
        row = self.exam.suite.key.get(id)
        case = self.exam.suite.cases.get(id)
        return bool(row and case and self._form.merge(row.value, entry | {"id": id}, case) == row.value)

    def _is_repeat(self, message: IncomingMessage, entry: Json | None) -> bool:
        """Whether the file has had it before. Masking can make two messages the same."""
        case = message.case
        first, first_entry = self._seen.setdefault(case.id, (message, entry))
        if first.case != case and case.id != own_id(case):
            raise InputError(f'the id "{case.id}" is also on line {first.line}; give each its own')
        if first_entry != entry:
            raise InputError(f"once masked, the message is that of line {first.line}, with another answer; keep one")
        return first is not message

    def _entry(self, message: IncomingMessage) -> Json | None:
        entries = []
        for rows in message.answers:
            mended = [self._form.mend(row) for row in rows]
            self.notes += [f"{self._path}:{message.line}: {note}" for _, notes in mended for note in notes]
            entries.append(self._form.from_rows([row for row, _ in mended]))
            self.exam.task.parse(entries[-1])  # Here, the line can be named.
        if not entries:
            return None
        first, *later = entries
        return first | {"then": later} if later else first


def _ready_for_open_orders(exam: Exam, cases: Sequence[Case]) -> Exam:
    """What a task takes for an entry depends on whether any case has an open order, and these may be the first."""
    opened = {case.id: case for case in cases if case.open_order}
    if not opened:
        return exam
    task = type(exam.task)(exam.suite._replace(cases={**opened, **exam.suite.cases}))
    return Exam(exam.suite, task, exam.entries, exam.cases)
