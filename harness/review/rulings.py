"""A person's word on a case, as a change to approve, and what that change does to the runs' grades."""

import re
from collections import Counter

from harness.grading.exam import Exam
from harness.grading.grader import Grader, Marks
from harness.grading.key_audit import KeyAudit
from harness.records import Case, InputError, Json, is_proven, worst
from harness.review.approval import NO_CHANGE, Change, ChangePreview, restates
from harness.review.evidence import RunEvidence, SavedAttempt
from harness.review.queue import accepted_from
from harness.tasks.base import Grade
from harness.tasks.form import form_of

ARROW = "->|→"


def key_wrong(evidence: RunEvidence, id: str, fix: Json | None, answer: str | None) -> Change:
    """The answer that the person typed, or else the proposed fix."""
    if answer is not None:
        typed = _typed(evidence.exam, evidence.exam.suite.cases[id], answer)
        # JSON may be there to mend a quote or another detail that has no bearing on the meaning.
        if not answer.lstrip().startswith("{") and restates(evidence.exam, id, typed):
            raise InputError(f'case "{id}": {NO_CHANGE}')
        return Change("key", id, typed)
    if not (entry := fix or accepted_from(evidence, id, clean=False)):
        raise InputError(f'no fix is proposed for case "{id}"; give the right answer with --answer')
    return Change("key", id, entry)


def _typed(exam: Exam, case: Case, answer: str) -> Json:
    """A conversation takes an answer for each turn, with arrows between. A turn that is left blank keeps its entry."""
    form = form_of(exam.task)
    if not case.then or answer.lstrip().startswith("{"):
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
    doubted = (one for one in evidence.current(id) if one.doubts and not is_proven(one.doubts))
    return Change("model", id, grades=sorted({attempt.grade_id(evidence.exam) for attempt in doubted}))


def grader_wrong(evidence: RunEvidence, id: str) -> Change:
    """It concerns the replies whose grade is disputed, or else those that were faulted, or else all."""
    attempts = [attempt for attempt in evidence.current(id) if attempt.verified or attempt.doubts]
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
