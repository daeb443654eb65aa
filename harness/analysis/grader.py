"""Grading one reply, with every failure given its owner."""

from typing import Any, NamedTuple

from harness.files import dumps
from harness.records import BUILT_IN, Case, Finding, Reply
from harness.tasks.base import CUT_OFF, Grade, Reading, Task
from harness.tasks.exam import Exam


class Marks(NamedTuple):
    grade: Grade
    gaps: tuple[Finding, ...] = ()  # why it could not be graded in full
    repaired: bool = False


class GraderCrash(Exception):
    @property
    def finding(self) -> Finding:
        return Finding("grader", "grader_crash", str(self), certainty="proven")


def read_reply(task: Task[Any, Any], reply: Reply | None) -> Reading[Any]:
    """A reply's meaning, or the provider's reason why it has none."""
    if reply is None:
        gap = Finding("provider", "not_asked", "the run stopped before this call; resume it")
    elif reply.finish == "failed":
        gap = Finding("provider", "call_failed", reply.error or "the call failed")
    elif reply.finish == "refused":
        gap = Finding("provider", "refused", reply.error or "the provider refused to answer")
    elif reply.tool_calls:  # A call is what ships, whatever the text beside it says.
        detail = f"the reply calls a tool, which this exam does not grade: {dumps(reply.tool_calls):.300}"
        gap = Finding("grader", "unread_tool_call", detail, certainty="proven")
    elif reply.is_missing:
        gap = Finding("provider", "empty_reply", reply.error or "the reply is empty")
    else:
        cut = reply.finish == "length"
        reading = task.read(reply.text, cut) if reply.text.strip() else Reading(None, gaps=(CUT_OFF,))
        if not (cut and CUT_OFF in reading.gaps):
            return reading
        told = CUT_OFF._replace(detail=reply.error or f"{CUT_OFF.detail}; raise --max-tokens")
        return reading._replace(gaps=tuple(told if gap == CUT_OFF else gap for gap in reading.gaps))
    return Reading(None, gaps=(gap,))


class Grader:
    """The task's own grader."""

    sample_size = 2  # cases of each sort in a run's self-test

    def __init__(self, exam: Exam) -> None:
        self.exam, self.task = exam, exam.task

    def mark(self, case: Case, entry: Any | None, reply: Reply | None) -> Marks:
        """With no `entry` the reply is only read."""
        try:
            answer, repaired, gaps = read_reply(self.task, reply)
            grade = Grade() if answer is None or entry is None else self.task.grade(case, entry, answer)
        except Exception as error:  # Our bug must not count against the model, nor end the run.
            return Marks(Grade(), (GraderCrash(f"the grader raised {error!r}").finding,))
        if late_gaps := tuple(finding for finding in grade.findings if not finding.severity):
            errors = tuple(finding for finding in grade.findings if finding.severity)
            return Marks(grade._replace(findings=errors), gaps + late_gaps, repaired)
        return Marks(grade, gaps, repaired)

    def probe(self, case: Case, entry: Any, reply: str) -> Marks:
        """The grade of a made-up reply, with no help from us."""
        return self.mark(case, entry, Reply(reply))


def open_grader(exam: Exam, spec: str | None, timeout: float = 120) -> Grader:
    if spec is None or spec == BUILT_IN:
        return Grader(exam)
    from harness.analysis.user_grader import UserGrader

    return UserGrader(exam, spec, timeout)
