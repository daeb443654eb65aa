"""Findings across runs, counted by distinct case."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import suppress
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from harness.analysis.figures import clean, misfires, settled
from harness.catalog.items import Catalog
from harness.records import OWNERS, SEVERITIES, Facts, Finding, InputError, Json, Owner, Result
from harness.review.runs import by_suite, latest_regrades, made_at
from harness.stats import Rate
from harness.store.folder import Run
from harness.store.results import read_results, read_verdict
from harness.suite.load import load_suite

NEARLY_ALL = 0.85
FEWEST_TO_DOUBT = 5  # Among fewer findings, one kind is often all of them by chance.
RECURRING = 2  # distinct cases
EXAMPLES = 3

SuiteCase = tuple[str, str]  # suite, case id


class KindCount(NamedTuple):
    owner: Owner
    kind: str
    cases: int
    suspected: int  # further cases, where it is not proven


class RuleCandidate(NamedTuple):
    """A model error that recurs. Whether a rule would cure it is for a person to say."""

    suite: str
    kind: str
    severity: str
    cases: int
    subjects: list[str]  # the SKUs or fields that recur in it
    examples: dict[str, Facts]  # by case id


class RunRates(NamedTuple):
    folder: Path
    created: str
    model: str
    verdict: str
    clean: Rate
    misfires: Rate
    settled: Rate
    exam_changed: bool  # since the run before, so that their rates do not measure the same thing

    def to_json(self) -> Json:
        rates = {name: value.to_json() for name, value in self._asdict().items() if isinstance(value, Rate)}
        return self._asdict() | rates | {"folder": self.folder.as_posix()}


class Ledger:
    """A run's results hold no planted reply, so none can be counted."""

    def __init__(self, runs: Sequence[Run]) -> None:
        self.runs = latest_regrades(runs)
        self.regraded = len(runs) - len(self.runs)
        self.unverified = 0
        self._found: dict[tuple[Owner, str], dict[SuiteCase, Finding]] = defaultdict(dict)
        self._graded: set[SuiteCase] = set()
        self._suites = {suite: sorted(some, key=made_at) for suite, some in by_suite(self.runs).items()}
        self.history: dict[str, list[RunRates]] = defaultdict(list)  # by suite, oldest first
        for suite, its_runs in self._suites.items():
            for before, run in pairwise([its_runs[0], *its_runs]):
                results = read_results(run.folder)
                self._count(suite, results)
                self.history[suite].append(_rates(run, results, before))
        self.cases = len(self._graded)
        self.tallies = sorted(map(self._tally, self._found), key=lambda one: (OWNERS.index(one.owner), -one.cases))

    def catalog_of(self, suite: str) -> Catalog | None:
        """That of its latest run."""
        with suppress(InputError):  # The counts need only a run's results.
            return load_suite(self._suites[suite][-1].cases, []).catalog
        return None

    def _count(self, suite: str, results: Sequence[Result]) -> None:
        for result in results:
            if result.status == "unverified" and not result.held:
                self.unverified += 1
                continue
            place = suite, result.id
            self._graded.add(place)
            for finding in result.findings:
                found = self._found[finding.owner, finding.kind]
                if place not in found or found[place].certainty == "suspected":
                    found[place] = finding

    def _tally(self, kind: tuple[Owner, str]) -> KindCount:
        suspected = sum(finding.certainty == "suspected" for finding in self._found[kind].values())
        return KindCount(*kind, len(self._found[kind]) - suspected, suspected)

    @property
    def caution(self) -> Facts | None:
        total = sum(tally.cases for tally in self.tallies)
        if total < FEWEST_TO_DOUBT:
            return None
        top = max(self.tallies, key=lambda tally: tally.cases)
        if top.cases < NEARLY_ALL * total:
            return None
        return Facts("one_kind_dominates", kind=top.kind, part=top.cases, total=total)

    def candidates(self) -> list[RuleCandidate]:
        """The worst first, and then the most frequent."""
        groups: dict[tuple[str, str, str], dict[str, Finding]] = defaultdict(dict)
        for found in self._found.values():
            for (suite, id), finding in found.items():
                if finding.severity:
                    groups[suite, finding.kind, finding.severity][id] = finding
        recurring = [_candidate(*group, found) for group, found in groups.items() if len(found) >= RECURRING]
        return sorted(recurring, key=lambda one: (SEVERITIES.index(one.severity), -one.cases))


def _rates(run: Run, results: Sequence[Result], before: Run) -> RunRates:
    then, now = ((m.hashes["cases"], m.hashes["key"], m.plan.shard) for m in (before.manifest, run.manifest))
    about = run.folder, run.manifest.created, run.manifest.plan.model, read_verdict(run.folder)
    return RunRates(*about, clean(results), misfires(results), settled(results), exam_changed=then != now)


def _candidate(suite: str, kind: str, severity: str, found: dict[str, Finding]) -> RuleCandidate:
    subjects = Counter(finding.subject for finding in found.values() if finding.subject)
    recurring = [subject for subject, cases in subjects.most_common(EXAMPLES) if cases >= RECURRING]
    examples = {id: found[id].facts for id in list(found)[:EXAMPLES]}
    return RuleCandidate(suite, kind, severity, len(found), recurring, examples)
