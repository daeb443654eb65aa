"""Grading one reply, by the task's own rules or by a user's function, with every failure given its owner."""

import sys
from collections.abc import Callable
from contextlib import redirect_stdout
from copy import deepcopy
from typing import Any, NamedTuple

from harness.records import SEVERITIES, Case, Finding, Reply, worst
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
    elif not reply.text.strip() and reply.finish == "stop":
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
        return Marks(grade, gaps, repaired)

    def probe(self, case: Case, entry: Any, reply: str) -> Marks:
        """The grade of a made-up reply, with no help from us."""
        return self.mark(case, entry, Reply(reply))


class UserGrader(Grader):
    """A user's `function(case, key, reply)`, itself under examination."""

    sample_size = 10

    def __init__(self, exam: Exam, function: Callable[..., Any]) -> None:
        super().__init__(exam)
        self.function = function

    def mark(self, case: Case, entry: Any | None, reply: Reply | None) -> Marks:
        ours = super().mark(case, entry, reply)
        if ours.gaps or entry is None or reply is None:
            return ours
        try:
            findings = self._grade_the_meaning(case, entry, reply.text)
        except GraderCrash as crash:
            return Marks(Grade(), (crash.finding,), ours.repaired)
        _, settled, due = ours.grade
        if worst(ours.grade.findings) == "critical" and not worst(findings):
            settled = due
            detail = f"it passes a reply that the built-in grader fails: {ours.grade.findings[0].detail}"
            findings += (Finding("grader", "graders_disagree", detail, certainty="suspected"),)
        return ours._replace(grade=Grade(findings, settled, due))

    def probe(self, case: Case, entry: Any, reply: str) -> Marks:
        try:
            return Marks(Grade(self._call(case, reply)))
        except GraderCrash as crash:
            return Marks(Grade(), (crash.finding,))

    def _grade_the_meaning(self, case: Case, entry: Any, reply: str) -> tuple[Finding, ...]:
        as_written = self._call(case, reply)
        plain = self.task.restate(entry, reply)
        as_meant = as_written if plain == reply else self._call(case, plain)
        if worst(as_meant) == worst(as_written):
            return as_written
        detail = f"it grades this reply {_tell(as_written)}, but the same meaning written plainly {_tell(as_meant)}"
        return (*as_meant, Finding("grader", "form_changes_grade", detail, certainty="proven"))

    def _call(self, case: Case, reply: str) -> tuple[Finding, ...]:
        try:
            with redirect_stdout(sys.stderr):  # Its prints must not land in our JSON.
                returned = self.function(deepcopy(case.to_json()), deepcopy(self.exam.truth_json(case.id)), reply)
        except (Exception, SystemExit) as error:
            raise GraderCrash(f"the grader raised {error!r}") from None
        if not isinstance(returned, list | tuple) or not all(
            isinstance(one, dict) and one.get("severity") in SEVERITIES for one in returned
        ):
            raise GraderCrash(
                f'the grader returned {returned!r:.200}, not a list of {{"severity": …, "detail": …}} '
                f"with a severity of {', '.join(SEVERITIES)}"
            )
        return tuple(
            Finding(
                "model",
                str(one.get("kind") or f"graded_{one['severity']}"),
                str(one.get("detail", "")),
                one["severity"],
                subject=str(one.get("sku") or ""),
            )
            for one in returned
        )


def _tell(findings: tuple[Finding, ...]) -> str:
    level = worst(findings)
    return next((f"{level} ({finding.detail})" for finding in findings if finding.severity == level), "clean")


def open_grader(exam: Exam, spec: str | None) -> Grader:
    if spec is None:
        return Grader(exam)
    from harness.models.plugin import load_function

    with redirect_stdout(sys.stderr):
        return UserGrader(exam, load_function(spec))
