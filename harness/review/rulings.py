"""A person's word on a case, as a change to approve, and what that change does to the runs' grades."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from harness.grading.exam import Exam
from harness.grading.grader import Grader, Marks
from harness.grading.key_audit import KeyAudit
from harness.records import Case, InputError, Json, hint, is_proven, worst
from harness.review.approval import NO_CHANGE, Change, ChangePreview, restates
from harness.review.evidence import RunEvidence, SavedAttempt
from harness.review.queue import accepted_from, queue
from harness.tasks.base import Grade
from harness.tasks.form import form_of

ARROW = "->|→"


class NamedRulings(NamedTuple):
    """Rulings that are given all at once, by case id."""

    key_wrong: Sequence[str]
    model_wrong: Sequence[str]
    grader_wrong: Sequence[str]
    answer: str | None  # for the cases whose key is wrong, in the place of the proposed fix
    accept_proven: bool  # also take the fix of every other case that a proof settles

    @property
    def ids(self) -> list[str]:
        return [*self.key_wrong, *self.model_wrong, *self.grader_wrong]


def changes_for(evidence: RunEvidence, named: NamedRulings) -> list[Change]:
    cases, ids = evidence.exam.suite.cases, named.ids
    problems = [f'no case has the id "{id}"; {hint(id, cases)}' for id in ids if id not in cases]
    problems += [f'case "{id}" is named twice; rule on it once' for id, times in Counter(ids).items() if times > 1]
    if problems:
        raise InputError(*problems)
    fixable = [one for one in queue(evidence) if one.fix]
    fixes = {one.id: one.fix for one in fixable}
    proven = [one.id for one in fixable if named.accept_proven and one.settled and one.id not in ids]
    return [
        *(Change("key", id, fixes[id]) for id in proven),
        *(key_wrong(evidence, id, fixes.get(id), named.answer) for id in named.key_wrong),
        *(model_wrong(evidence, id) for id in named.model_wrong),
        *(grader_wrong(evidence, id) for id in named.grader_wrong),
    ]


def key_wrong(evidence: RunEvidence, id: str, fix: Json | None, answer: str | None) -> Change:
    """The answer that the person typed, or else the proposed fix."""
    if answer is not None:
        typed = _typed(evidence.exam, evidence.exam.suite.cases[id], answer)
        # JSON may be there to mend a quote or another detail that has no bearing on the meaning.
        if not _is_json(answer) and restates(evidence.exam, id, typed):
            raise InputError(f'case "{id}": {NO_CHANGE}')
        return Change("key", id, typed)
    if not (entry := fix or accepted_from(evidence, id, clean=False)):
        raise InputError(f'no fix is proposed for case "{id}"; give the right answer with --answer')
    return Change("key", id, entry)


def _is_json(answer: str) -> bool:
    return answer.lstrip().startswith("{")


def _typed(exam: Exam, case: Case, answer: str) -> Json:
    """A conversation takes an answer for each turn, with arrows between. A turn that is left blank keeps its entry."""
    form = form_of(exam.task)
    if not case.then or _is_json(answer):
        return form.typed(answer)
    parts = re.split(ARROW, answer)
    if len(parts) != len(case.then) + 1:
        raise InputError(f'case "{case.id}" has {len(case.then) + 1} turns; write {example(exam, case)}')
    has_entry = case.id in exam.entries and case.id in exam.suite.key
    typed = {turn: form.typed(part) for turn, part in enumerate(parts, 1) if part.strip() or not has_entry}
    return exam.whole_fix(case, typed) or {}


def example(exam: Exam, case: Case) -> str:
    """How to type the right answer to a case."""
    words = form_of(exam.task).example
    if case.then:
        return f'one for each turn with "->" between, or nothing for a turn that stays; each {words}'
    return f'{words}; for the whole order as it should stand, begin with "change;"' if case.open_order else words


def model_wrong(evidence: RunEvidence, id: str) -> Change:
    """The entry stands, and so do the grades that were only suspected."""
    doubted = (one for one in evidence.current_attempts(id) if one.doubts and not is_proven(one.doubts))
    return Change("model", id, grades=sorted({attempt.grade_id(evidence.exam) for attempt in doubted}))


def grader_wrong(evidence: RunEvidence, id: str) -> Change:
    """It concerns the replies whose grade is disputed, or else those that were faulted, or else all."""
    attempts = [attempt for attempt in evidence.current_attempts(id) if attempt.verified or attempt.doubts]
    meant = [one for one in attempts if one.doubts] or [one for one in attempts if one.severity] or attempts
    if not meant:
        raise InputError(f'no run named here graded a reply to case "{id}" against its present entry; name one')
    return Change("grader", id, grades=sorted({attempt.grade_id(evidence.exam) for attempt in meant}))


def regraded(evidence: RunEvidence, preview: ChangePreview, change: Change) -> Counter[tuple[str, str]]:
    """How many attempts would go from which grade to which."""
    attempts = evidence.attempts.get(change.id, ())
    if change.ruling == "grader":
        ruled = (one for one in attempts if one.grade_id(evidence.exam) in change.grades and not is_proven(one.doubts))
        return Counter((one.severity or "clean", "unverified with a grader error") for one in ruled)
    grades = ([_grade(audit, one) for audit in (evidence.audit, preview.outcome)] for one in attempts)
    return Counter((before, after) for before, after in grades if before != after)


def _grade(audit: KeyAudit, attempt: SavedAttempt) -> str:
    exam = audit.exam
    if audit.proof(attempt.id) or (attempt.held and audit.can_dispute(exam.suite.cases[attempt.id])):
        return "held"
    marks = [
        Marks(Grade(), gaps) if gaps else Grader(exam).mark(turn.case, turn.entry, reply)
        for turn, (reply, gaps) in attempt.answers(exam)
    ]
    severity = worst(finding for one in marks for finding in one.grade.findings)
    return severity or ("unverified" if any(one.gaps for one in marks) else "clean")
