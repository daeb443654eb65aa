"""What a hunt found, joined to its graded run."""

from typing import NamedTuple

from harness.analysis.summary import Summary, Verdict
from harness.hunting.examiner import id_of, misfires_in, was_asked
from harness.hunting.plan import HuntPlan
from harness.hunting.search import Misfire, Outcome
from harness.records import Case, Facts, Finding, Reply, Result


class Shown(NamedTuple):
    """The shortest message for one cause, and the first reply to it that misfired."""

    misfire: Misfire
    case: Case
    result: Result
    finding: Finding
    reply: Reply | None


class Catch:
    def __init__(self, plan: HuntPlan, outcome: Outcome, summary: Summary) -> None:
        self.plan, self.hazards, self.summary = plan, outcome.hazards, summary
        self.exam, self.folder = summary.graded.exam, summary.graded.run.folder
        self.calls = summary.figures.usage.calls
        self.unverified = [one for one in summary.graded.results if one.status == "unverified" and was_asked(one)]
        self._results = {result.id: result for result in summary.graded.results}
        self.misfires = list(map(self._shown, outcome.misfires))
        self.sheet = self.folder / "misfires.csv" if self.misfires else None  # for `harness add`
        is_open = summary.stopped or self.unverified or not summary.self_test.passed
        self.verdict: Verdict = "fail" if self.misfires else "inconclusive" if is_open else "pass"

    def _shown(self, misfire: Misfire) -> Shown:
        result = self._results[id_of(misfire.case, misfire.first)]
        critical = misfires_in(result)
        # A grader of the user's own may answer otherwise the second time.
        finding = critical[0] if critical else Finding("model", misfire.kind, Facts(misfire.kind), "critical")
        case = self.exam.suite.cases[id_of(misfire.case)]
        return Shown(misfire, case, result, finding, self.summary.graded.answer(result, finding.turn))
