"""Findings across runs, counted by distinct case."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from harness.records import OWNERS, SEVERITIES, Facts, Finding, Owner
from harness.review.runs import by_suite, standing
from harness.store.folder import Run
from harness.store.results import read_results

NEARLY_ALL = 0.85
FEWEST_TO_DOUBT = 5  # Among fewer findings, one kind is often all of them by chance.
RECURRING = 2  # distinct cases
EXAMPLES = 3

Place = tuple[str, str]  # suite, case id


class Tally(NamedTuple):
    owner: Owner
    kind: str
    cases: int
    suspected: int  # further cases, where it is not proven


class Candidate(NamedTuple):
    """A model error that recurs. Whether a rule would cure it is for a person to say."""

    suite: str
    kind: str
    severity: str
    cases: int
    subjects: list[str]  # the SKUs or fields that recur in it
    examples: dict[str, Facts]  # by case id


class Ledger:
    """A run's results hold no planted reply, so none can be counted."""

    def __init__(self, runs: Sequence[Run]) -> None:
        self.runs = standing(runs)
        self.regraded, self.unverified = len(runs) - len(self.runs), 0
        self._found: dict[tuple[Owner, str], dict[Place, Finding]] = defaultdict(dict)
        self._graded: set[Place] = set()
        for suite, its_runs in by_suite(self.runs).items():
            for run in its_runs:
                self._count(suite, run)
        self.cases = len(self._graded)
        self.tallies = sorted(map(self._tally, self._found), key=lambda one: (OWNERS.index(one.owner), -one.cases))

    def _count(self, suite: str, run: Run) -> None:
        for result in read_results(run.folder):
            if result.status == "unverified" and not result.held:
                self.unverified += 1
                continue
            self._graded.add(place := (suite, result.id))
            for finding in result.findings:
                found = self._found[finding.owner, finding.kind]
                if place not in found or found[place].certainty == "suspected":
                    found[place] = finding

    def _tally(self, kind: tuple[Owner, str]) -> Tally:
        suspected = sum(finding.certainty == "suspected" for finding in self._found[kind].values())
        return Tally(*kind, len(self._found[kind]) - suspected, suspected)

    @property
    def caution(self) -> Facts | None:
        total = sum(tally.cases for tally in self.tallies)
        if total < FEWEST_TO_DOUBT or (top := max(self.tallies, key=lambda one: one.cases)).cases < NEARLY_ALL * total:
            return None
        return Facts("one_kind_dominates", kind=top.kind, part=top.cases, total=total)

    def candidates(self) -> list[Candidate]:
        """The worst first, and then the most frequent."""
        groups: dict[tuple[str, str, str], dict[str, Finding]] = defaultdict(dict)
        for found in self._found.values():
            for (suite, id), finding in found.items():
                if finding.severity:
                    groups[suite, finding.kind, finding.severity][id] = finding
        recurring = [_candidate(*group, found) for group, found in groups.items() if len(found) >= RECURRING]
        return sorted(recurring, key=lambda one: (SEVERITIES.index(one.severity), -one.cases))


def _candidate(suite: str, kind: str, severity: str, found: dict[str, Finding]) -> Candidate:
    subjects = Counter(finding.subject for finding in found.values() if finding.subject)
    recurring = [subject for subject, cases in subjects.most_common(EXAMPLES) if cases >= RECURRING]
    examples = {id: found[id].facts for id in list(found)[:EXAMPLES]}
    return Candidate(suite, kind, severity, len(found), recurring, examples)
