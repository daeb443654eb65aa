"""A user's own grader: its grades drive the gate, and it is itself under examination."""

import sys
from contextlib import redirect_stdout
from copy import deepcopy
from typing import Any

from harness.analysis.grader import Grader, GraderCrash, Marks
from harness.analysis.selftest import probes, sample
from harness.files import digest
from harness.models.plugin import describe, load_function
from harness.models.secrets import Secrets, environment_secrets
from harness.records import SEVERITIES, Case, Finding, Json, Reply, worst
from harness.tasks.base import Grade
from harness.tasks.exam import Exam


class UserGrader(Grader):
    sample_size = 10

    def __init__(self, exam: Exam, spec: str) -> None:
        super().__init__(exam)
        with redirect_stdout(sys.stderr):
            self.function = load_function(spec)
        self._secrets = Secrets(environment_secrets())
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
        try:
            with redirect_stdout(sys.stderr):  # Its prints must not land in our JSON.
                returned = self.function(
                    deepcopy(case.to_json()), deepcopy(self.exam.entry_json(case.id, entry)), reply
                )
        except KeyboardInterrupt:
            raise
        except BaseException as error:  # Not even sys.exit() may end the run.
            raise GraderCrash(f"the grader raised {describe(error)}") from None
        if not isinstance(returned, list | tuple) or not all(
            isinstance(one, dict) and one.get("severity") in SEVERITIES for one in returned
        ):
            raise GraderCrash(
                f"the grader returned {self._secrets.quote(repr(returned))}, not a list of "
                '{"severity": …, "detail": …} '
                f"with a severity of {', '.join(SEVERITIES)}"
            )
        return tuple(map(self._finding, returned))

    def _finding(self, returned: Json) -> Finding:
        kind = str(returned.get("kind") or f"graded_{returned['severity']}")
        detail = self._secrets.scrub(str(returned.get("detail", "")))
        # Without a SKU, only its words tell this finding from another that `--known` must not excuse.
        subject = str(returned.get("sku") or digest([detail]))
        return Finding("model", kind, detail, returned["severity"], subject=subject)


def _tell(findings: tuple[Finding, ...]) -> str:
    level = worst(findings)
    return next((f"{level} ({finding.detail})" for finding in findings if finding.severity == level), "clean")
