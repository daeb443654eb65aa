"""A person's word on a case, as a change for the gate, and what that change does to the runs' grades."""

from collections import Counter

from harness.grading.grader import Grader
from harness.grading.key_audit import KeyAudit
from harness.records import InputError, Json, Reply, is_proven, worst
from harness.review.evidence import RunEvidence
from harness.review.gate import NO_CHANGE, Change, ChangePreview, restates
from harness.review.queue import accepted_from
from harness.tasks.form import form_of


def key_wrong(evidence: RunEvidence, id: str, fix: Json | None, answer: str | None) -> Change:
    """The answer that the person typed, or else the proposed fix."""
    if answer is not None:
        typed = form_of(evidence.exam.task).typed(answer)
        # JSON may be there to mend a quote or another detail that has no bearing on the meaning.
        if not answer.lstrip().startswith("{") and restates(evidence.exam, id, typed):
            raise InputError(f'case "{id}": {NO_CHANGE}')
        return Change("key", id, typed)
    if not (entry := fix or accepted_from(evidence, id, clean=False)):
        raise InputError(f'no fix is proposed for case "{id}"; give the right answer with --answer')
    return Change("key", id, entry)


def model_wrong(evidence: RunEvidence, id: str) -> Change:
    """The entry stands, and so do the grades that were only suspected."""
    doubted = (one for one in evidence.current(id) if one.doubts and not is_proven(one.doubts))
    return Change("model", id, grades=sorted({attempt.grade_id for attempt in doubted}))


def grader_wrong(evidence: RunEvidence, id: str) -> Change:
    """It concerns the replies whose grade is disputed, or else those that were faulted, or else all."""
    attempts = [attempt for attempt in evidence.current(id) if attempt.verified or attempt.doubts]
    meant = [one for one in attempts if one.doubts] or [one for one in attempts if one.severity] or attempts
    if not meant:
        raise InputError(f'no run named here graded a reply to case "{id}" against its present entry; name one')
    return Change("grader", id, grades=sorted({attempt.grade_id for attempt in meant}))


def regraded(evidence: RunEvidence, preview: ChangePreview, change: Change) -> Counter[tuple[str, str]]:
    """How many attempts would go from which grade to which."""
    attempts = evidence.attempts.get(change.id, ())
    if change.ruling == "grader":
        ruled = (one for one in attempts if one.grade_id in change.grades and not is_proven(one.doubts))
        return Counter((one.severity or "clean", "unverified with a grader error") for one in ruled)
    grades = (
        [_grade(audit, change.id, one.reply, one.held) for audit in (evidence.audit, preview.outcome)]
        for one in attempts
    )
    return Counter((before, after) for before, after in grades if before != after)


def _grade(audit: KeyAudit, id: str, reply: Reply, is_disputed: bool) -> str:
    exam = audit.exam
    if audit.proof(id) or (is_disputed and audit.can_dispute(exam.suite.cases[id])):
        return "held"
    grade, gaps, _ = Grader(exam).mark(exam.suite.cases[id], exam.entries[id], reply)
    return worst(grade.findings) or ("unverified" if gaps else "clean")
