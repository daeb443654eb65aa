"""A user's own grader: its grades drive the gate, and it is itself under examination."""

from collections.abc import Callable
from typing import Any

from harness.files import digest
from harness.grading.exam import Exam, entry_at
from harness.grading.grader import Grader, Marks, crash
from harness.grading.key_audit import KeyAudit
from harness.grading.self_test import Keyed, sample
from harness.models.plugin import open_function
from harness.models.user_code import PluginError
from harness.records import Case, Facts, Finding, Json, Reply, grader_fault, worst
from harness.tasks.base import AnyTask, Grade, Restating

MAX_HANGS = 3  # A grader that hangs on this many cases, and on most, is not called again.


class _Crash(Exception):
    """Its argument holds the facts."""


class UserGrader(Grader):
    is_ours = False
    sample_size = 10

    def __init__(self, exam: Exam, spec: str | Callable[..., Any], timeout: float) -> None:
        super().__init__(exam)
        self._function, self._timeout = open_function(spec, import_timeout=timeout), timeout
        self._tried: set[str] = set()  # case ids
        self._hung: set[str] = set()
        forms = self.task.for_a_grader() if isinstance(self.task, Restating) else ()
        self.task = forms[0] if forms else self.task
        if len(forms) > 1:
            cases = sample(KeyAudit(exam), 1)
            self.task = next((form for form in forms if self._passes_controls(form, cases)), forms[0])

    def _passes_controls(self, task: AnyTask, cases: list[Keyed]) -> bool:
        for case, entry in cases:
            for probe in task.probes(case, entry):
                if not probe.severity and self.mark_probe(case, entry, probe.reply) != Marks(Grade()):
                    return False
        return True

    def mark(self, case: Case, entry: Any | None, reply: Reply | None) -> Marks:
        ours = super().mark(case, entry, reply)
        if ours.gaps or entry is None or reply is None:
            return ours
        try:
            findings = self._grade_the_meaning(case, entry, reply.text)
        except _Crash as error:
            return crash(*error.args)._replace(repaired=ours.repaired)
        grade = ours.grade
        if worst(ours.grade.findings) == "critical" and not worst(findings):
            grade = grade._replace(settled=grade.due)
            facts = Facts("graders_disagree", ours=ours.grade.findings[0].facts)
            findings += (Finding("grader", "graders_disagree", facts, certainty="suspected"),)
        return ours._replace(grade=grade._replace(findings=findings))

    def mark_probe(self, case: Case, entry: Any, reply: str) -> Marks:
        try:
            return Marks(Grade(self._call(case, entry, reply)))
        except _Crash as error:
            return crash(*error.args)

    def _grade_the_meaning(self, case: Case, entry: Any, reply: str) -> tuple[Finding, ...]:
        as_written = self._call(case, entry, reply)
        plain = self.task.restate(entry, reply) if isinstance(self.task, Restating) else reply.strip()
        as_meant = as_written if plain == reply else self._call(case, entry, plain)
        if worst(as_meant) == worst(as_written):
            return as_written
        facts = Facts("form_changes_grade", as_written=_tell(as_written), as_meant=_tell(as_meant))
        return (*as_meant, grader_fault("form_changes_grade", facts))

    def _call(self, case: Case, entry: Any, reply: str) -> tuple[Finding, ...]:
        hangs_often = len(self._hung) >= MAX_HANGS and 2 * len(self._hung) > len(self._tried)
        if hangs_often or case.id in self._hung:
            raise _Crash(Facts("grader_given_up", seconds=self._timeout))
        self._tried.add(case.id)
        arguments = [case.to_json(), self._written(case, entry), reply]
        try:
            returned = self._function.call("grade", arguments, self._timeout)
        except PluginError as error:
            raise _Crash(Facts("verbatim", text=str(error))) from None
        except TimeoutError:
            self._hung.add(case.id)
            raise _Crash(Facts("grader_too_slow", seconds=self._timeout)) from None
        return tuple(map(_finding, returned))

    def _written(self, case: Case, entry: Any) -> Json:
        """The entry as the user wrote it, with what people write in several ways put in one."""
        row = self.exam.suite.key.get(case.id)
        written = row.value if row else {"id": case.id}
        if "then" in written and (whole := self.exam.suite.cases[case.id]).then:
            written = {"id": case.id} | entry_at(written, 1 + len(whole.then) - len(case.then))
        return written | self.task.tidy(entry) if isinstance(self.task, Restating) else written


def _finding(returned: Json) -> Finding:
    kind = returned["kind"] or f"graded_{returned['severity']}"
    # Without a SKU, only its words tell this finding from another that `--known` must not excuse.
    subject = returned["sku"] or digest([returned["detail"]])
    return Finding("model", kind, Facts("verbatim", text=returned["detail"]), returned["severity"], subject=subject)


def _tell(findings: tuple[Finding, ...]) -> Facts:
    level = worst(findings)
    graded = (Facts("graded", grade=level, why=finding.facts) for finding in findings if finding.severity == level)
    return next(graded, Facts("clean"))
