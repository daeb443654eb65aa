"""A person's word on a case, as a change for the gate, and what that change does to the runs' grades."""

from collections import Counter

from harness.analysis.grader import Grader
from harness.records import InputError, Json, Reply, worst
from harness.review.docket import Docket
from harness.review.gate import NO_CHANGE, Change, Trial, restates
from harness.review.queue import accepted_from
from harness.tasks.exam import Exam, is_proven


def key_wrong(docket: Docket, id: str, fix: Json | None, answer: str | None) -> Change:
    """The answer that the person typed, or else the proposed fix."""
    if answer is not None:
        typed = docket.exam.task.form().typed(answer)
        # JSON may be there to mend a quote or another detail that has no bearing on the meaning.
        if not answer.lstrip().startswith("{") and restates(docket.exam, id, typed):
            raise InputError(f'case "{id}": {NO_CHANGE}')
        return Change("key", id, typed)
    if not (entry := fix or accepted_from(docket, id, clean=False)):
        raise InputError(f'no fix is proposed for case "{id}"; give the right answer with --answer')
    return Change("key", id, entry)


def model_wrong(docket: Docket, id: str) -> Change:
    """The entry stands, and so do the grades that were only suspected."""
    doubted = (one for one in docket.current(id) if one.doubts and not is_proven(one.doubts))
    return Change("model", id, grades=sorted({attempt.grade_id for attempt in doubted}))


def grader_wrong(docket: Docket, id: str) -> Change:
    """It concerns the replies whose grade is disputed, or else those that were faulted, or else all."""
    attempts = [attempt for attempt in docket.current(id) if attempt.verified or attempt.doubts]
    meant = [one for one in attempts if one.doubts] or [one for one in attempts if one.severity] or attempts
    if not meant:
        raise InputError(f'no run named here graded a reply to case "{id}" against its present entry; name one')
    return Change("grader", id, grades=sorted({attempt.grade_id for attempt in meant}))


def regraded(docket: Docket, trial: Trial, change: Change) -> Counter[tuple[str, str]]:
    """How many attempts would go from which grade to which."""
    attempts = docket.attempts.get(change.id, ())
    if change.ruling == "grader":
        ruled = (one for one in attempts if one.grade_id in change.grades and not is_proven(one.doubts))
        return Counter((one.severity or "clean", "unverified with a grader error") for one in ruled)
    grades = (
        [_grade(exam, change.id, one.reply, one.held) for exam in (trial.exam, trial.outcome)] for one in attempts
    )
    return Counter((before, after) for before, after in grades if before != after)


def _grade(exam: Exam, id: str, reply: Reply, is_disputed: bool) -> str:
    if exam.proof(id) or (is_disputed and exam.can_dispute(exam.suite.cases[id])):
        return "held"
    grade, gaps, _ = Grader(exam).mark(exam.suite.cases[id], exam.entries[id], reply)
    return worst(grade.findings) or ("unverified" if gaps else "clean")
