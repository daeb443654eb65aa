"""Grading one reply, with every failure given its owner."""

from copy import copy
from typing import Any, NamedTuple

from harness.files import dumps
from harness.grading.exam import Exam
from harness.records import Case, Facts, Finding, Reply, grader_fault
from harness.tasks.base import CUT_OFF, AnyTask, Grade, Reading, unreadable


class Marks(NamedTuple):
    grade: Grade
    gaps: tuple[Finding, ...] = ()  # why it could not be graded in full
    repaired: bool = False


def crash(facts: Facts) -> Marks:
    return Marks(Grade(), (grader_fault("grader_crash", facts),))


def read_reply(task: AnyTask, reply: Reply | None) -> Reading[Any]:
    """A reply's meaning, or the provider's reason why it has none."""
    if reply is None:
        return Reading(None, gaps=(Finding("provider", "not_asked", Facts("not_asked")),))
    is_usable, is_cut = reply.is_usable, reply.finish == "length"
    if reply.tool_calls and is_usable:  # A call is what ships, whatever the text beside it says.
        facts = Facts("unread_tool_call", calls=dumps(reply.tool_calls)[:300])
        return Reading(None, gaps=(grader_fault("unread_tool_call", facts),))
    if not (is_cut or is_usable):
        kind = {"failed": "call_failed", "refused": "refused", "stop": "empty_reply"}[reply.finish]
        return Reading(None, gaps=(Finding("provider", kind, _reason(reply, kind)),))
    reading = task.read(reply.text, is_cut) if is_usable else Reading(None, gaps=(CUT_OFF,))
    if reading.answer is None and not reading.gaps:  # No answer is never clean, whatever a task says.
        return Reading(None, gaps=(unreadable(Facts("no_meaning")),))
    if is_cut and CUT_OFF in reading.gaps:
        told = CUT_OFF._replace(facts=_reason(reply, "cut_by_limit"))
        return reading._replace(gaps=tuple(told if gap == CUT_OFF else gap for gap in reading.gaps))
    return reading


def _reason(reply: Reply, topic: str) -> Facts:
    return Facts("verbatim", text=reply.error) if reply.error else Facts(topic)


class Grader:
    """The task's own grader."""

    is_ours = True
    sample_size = 2  # cases of each sort in a run's self-test

    def __init__(self, exam: Exam) -> None:
        self.exam, self.task = exam, exam.task

    def for_exam(self, exam: Exam) -> "Grader":
        """The same grader, for other cases under the same catalog and settings."""
        other = copy(self)
        other.exam = exam
        return other

    def mark(self, case: Case, entry: Any | None, reply: Reply | None) -> Marks:
        """With no `entry` the reply is only read."""
        try:
            answer, repaired, gaps = read_reply(self.task, reply)
            grade = Grade() if answer is None or entry is None else self.task.grade(case, entry, answer)
        except Exception as error:  # Our bug must not count against the model, nor end the run.
            return crash(Facts("grader_raised", error=repr(error)))
        if grade.findings and (late_gaps := tuple(finding for finding in grade.findings if not finding.severity)):
            errors = tuple(finding for finding in grade.findings if finding.severity)
            return Marks(grade._replace(findings=errors), gaps + late_gaps, repaired)
        return Marks(grade, gaps, repaired)

    def mark_probe(self, case: Case, entry: Any, reply: str) -> Marks:
        """The grade of a made-up reply, with no help from us."""
        return self.mark(case, entry, Reply(reply))
