"""The exam for the exam, in full: every entry audited, and faults planted in every sort of entry."""

from harness.analysis.summary import Verdict
from harness.grading.disputes import SecondReading
from harness.grading.grader import Grader
from harness.grading.key_audit import KeyAudit, audit_entry
from harness.grading.self_test import SelfTest, examine_grader, for_a_check
from harness.records import Facts
from harness.tasks.base import Auditing


class Check:
    def __init__(
        self, audit: KeyAudit, grader: Grader, judge: SelfTest | None, second: SecondReading | None, is_key_named: bool
    ) -> None:
        """A key that was named may hold entries for other suites' cases."""
        self.audit, self.judge, self.second = audit, judge, second
        self.exam = exam = audit.exam
        audits = [*audit.faults.items(), *(second.disputes.items() if second else ())]
        found = [(id, finding, one.fix) for id, one in audits for finding in one.findings]
        self.key_findings = sorted(found, key=lambda row: row[1].certainty != "proven")
        self.proven = sum(finding.certainty == "proven" for _, finding, _ in found)
        self.suspected = len(found) - self.proven
        ruled = (case for case in exam.cases if case.id not in audit.faults and exam.rulings(case.id))
        self.overruled = sum(bool(audit_entry(exam, case).findings) for case in ruled)
        self.self_test = examine_grader(grader, for_a_check(audit, grader))
        self.findings = [*((id, finding) for id, finding, _ in self.key_findings), *self.self_test.misses]
        entries = {id: exam.entries[id] for id in exam.suite.cases if id in exam.entries}
        self.untested = exam.task.untested(entries) if isinstance(exam.task, Auditing) else []
        if orphans := exam.suite.orphans:
            self.untested.append(Facts("orphans", count=len(orphans), ids=tuple(orphans[:5])))
        self.lost_cases = 0 if is_key_named else len(orphans)
        self.passed = self.self_test.passed and not (self.proven or self.lost_cases or (second and second.failed))
        self.verdict: Verdict = "pass" if self.passed else "inconclusive"
