"""A user's own grader: its grades drive the gate, and it is itself under examination."""

from typing import Any

from harness.analysis.grader import Grader, GraderCrash, Marks
from harness.analysis.selftest import probes, sample
from harness.files import digest
from harness.models.plugin import Plugin
from harness.models.user_code import PluginError
from harness.records import Case, Finding, Json, Reply, worst
from harness.tasks.base import Grade
from harness.tasks.exam import Exam

MAX_HANGS = 3  # A grader that hangs on this many cases, and on most, is not called again.


class UserGrader(Grader):
    sample_size = 10

    def __init__(self, exam: Exam, spec: str, timeout: float) -> None:
        super().__init__(exam)
        self._plugin, self._timeout = Plugin(spec, import_timeout=timeout), timeout
        self._tried: set[str] = set()  # case ids
        self._hung: set[str] = set()
        self.task.adapt(self._passes_controls)

    def _passes_controls(self) -> bool:
        controls = (one for one in probes(self.exam, sample(self.exam, 1)) if not one[2].severity)
        marks = (self.probe(case, entry, control.reply) for case, entry, control in controls)
        return not any(gaps or grade.findings for grade, gaps, _ in marks)

    def mark(self, case: Case, entry: Any | None, reply: Reply | None) -> Marks:
        ours = super().mark(case, entry, reply)
        if ours.gaps or entry is None or reply is None:
            return ours
        try:
            findings = self._grade_the_meaning(case, entry, reply.text)
        except GraderCrash as crash:
            return Marks(Grade(), (crash.finding,), ours.repaired)
        grade = ours.grade
        if worst(ours.grade.findings) == "critical" and not worst(findings):
            grade = grade._replace(settled=grade.due)
            detail = f"it passes a reply that the built-in grader fails: {ours.grade.findings[0].detail}"
            findings += (Finding("grader", "graders_disagree", detail, certainty="suspected"),)
        return ours._replace(grade=grade._replace(findings=findings))

    def probe(self, case: Case, entry: Any, reply: str) -> Marks:
        try:
            return Marks(Grade(self._call(case, entry, reply)))
        except GraderCrash as crash:
            return Marks(Grade(), (crash.finding,))

    def _grade_the_meaning(self, case: Case, entry: Any, reply: str) -> tuple[Finding, ...]:
        as_written = self._call(case, entry, reply)
        plain = self.task.restate(entry, reply)
        as_meant = as_written if plain == reply else self._call(case, entry, plain)
        if worst(as_meant) == worst(as_written):
            return as_written
        detail = f"it grades this reply {_tell(as_written)}, but the same meaning written plainly {_tell(as_meant)}"
        return (*as_meant, Finding("grader", "form_changes_grade", detail, certainty="proven"))

    def _call(self, case: Case, entry: Any, reply: str) -> tuple[Finding, ...]:
        too_slow = f"within {self._timeout:g} s; raise --timeout if it needs longer"
        hangs_often = len(self._hung) >= MAX_HANGS and 2 * len(self._hung) > len(self._tried)
        if hangs_often or case.id in self._hung:
            raise GraderCrash(f"the grader was not called, since earlier calls did not return {too_slow}")
        self._tried.add(case.id)
        arguments = [case.to_json(), self.exam.entry_json(case.id, entry), reply]
        try:
            returned = self._plugin.call("grade", arguments, self._timeout)
        except PluginError as error:
            raise GraderCrash(str(error)) from None
        except TimeoutError:
            self._hung.add(case.id)
            raise GraderCrash(f"the grader did not return {too_slow}") from None
        return tuple(map(_finding, returned))


def _finding(returned: Json) -> Finding:
    kind = returned["kind"] or f"graded_{returned['severity']}"
    # Without a SKU, only its words tell this finding from another that `--known` must not excuse.
    subject = returned["sku"] or digest([returned["detail"]])
    return Finding("model", kind, returned["detail"], returned["severity"], subject=subject)


def _tell(findings: tuple[Finding, ...]) -> str:
    level = worst(findings)
    return next((f"{level} ({finding.detail})" for finding in findings if finding.severity == level), "clean")
