"""The exam for the exam, in full: every entry audited, and faults planted in every one."""

from harness.analysis.disputes import SecondReading
from harness.analysis.grader import Grader
from harness.analysis.selftest import SelfTest, self_test
from harness.records import Json
from harness.store.results import finding_json


class Check:
    def __init__(
        self, grader: Grader, judge: tuple[SelfTest, int] | None, second: SecondReading | None, lent_key: bool
    ) -> None:
        """`judge` is its marks and the number of probes that it left unchecked. It only advises."""
        self.exam = exam = grader.exam
        self.judge, self.second = judge, second
        audits = [*exam.audits.items(), *(second.disputes.items() if second else ())]
        found = [(id, finding) for id, audit in audits for finding in audit.findings]
        self.key_findings = sorted(found, key=lambda pair: pair[1].certainty != "proven")
        self.proven = sum(finding.certainty == "proven" for _, finding in found)
        ruled = (case for case in exam.cases if case.id not in exam.audits and exam.rulings(case.id))
        self.overruled = sum(bool(exam.audit(case).findings) for case in ruled)
        self.self_test = self_test(grader, exam.cases)
        self.untested = exam.task.untested({id: exam.entries[id] for id in exam.suite.cases if id in exam.entries})
        if orphans := exam.suite.orphans:
            self.untested.append(f"{len(orphans):,} of the key's entries have no case: {', '.join(orphans[:5])}")
        self.lost_cases = 0 if lent_key else len(orphans)
        self.passed = self.self_test.passed and not (self.proven or self.lost_cases or (second and second.failed))

    def to_json(self) -> Json:
        findings = [{"id": id, **finding_json(finding)} for id, finding in (*self.key_findings, *self.self_test.misses)]
        judge = {"judge": {**self.judge[0].counts, "unchecked": self.judge[1]}} if self.judge else {}
        second = {"second_reader": self.second.to_json()} if self.second else {}
        return {"findings": findings, "grader": self.self_test.counts, **judge, **second, "untested": self.untested}
