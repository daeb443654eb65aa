"""What a hunt found, joined to its graded run."""

from collections import Counter
from typing import NamedTuple

from harness.analysis.summary import Summary, Verdict, cause
from harness.hunting.examiner import id_of, misfires_in, was_asked
from harness.hunting.plan import HuntPlan
from harness.hunting.search import Misfire, SearchResult
from harness.records import Case, Facts, Finding, Reply, Result


class GradedMisfire(NamedTuple):
    """The shortest message for one cause, and the first reply to it that misfired."""

    misfire: Misfire
    case: Case
    result: Result
    finding: Finding
    reply: Reply | None


class HuntOutcome:
    def __init__(self, plan: HuntPlan, found: SearchResult, summary: Summary) -> None:
        self.plan, self.hazards, self.summary = plan, found.hazards, summary
        self.exam, self.folder = summary.graded.exam, summary.graded.run.folder
        self.calls = summary.figures.usage.calls
        self.unverified = [one for one in summary.graded.results if one.status == "unverified" and was_asked(one)]
        self._results = {result.id: result for result in summary.graded.results}
        self.misfires = list(map(self._graded, found.misfires))
        self.sheet = self.folder / "misfires.csv" if self.misfires else None  # for `harness add`
        is_open = summary.stopped or self.unverified or not summary.self_test.passed
        self.verdict: Verdict = "fail" if self.misfires else "inconclusive" if is_open else "pass"

    def why_unverified(self) -> Facts:
        """An example of the commonest reason."""
        reasons = list(map(cause, self.unverified))
        commonest, _ = Counter(reason.kind for reason in reasons).most_common(1)[0]
        return next(reason.facts for reason in reasons if reason.kind == commonest)

    def _graded(self, misfire: Misfire) -> GradedMisfire:
        result = self._results[id_of(misfire.case, misfire.first)]
        critical = misfires_in(result)
        # A grader of the user's own may answer otherwise the second time.
        finding = critical[0] if critical else Finding("model", misfire.kind, Facts(misfire.kind), "critical")
        case = self.exam.suite.cases[id_of(misfire.case)]
        return GradedMisfire(misfire, case, result, finding, self.summary.graded.answer(result, finding.turn))
