"""The one summary that every report renders: the verdict, why, and each error with its owner."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import attrgetter
from typing import TYPE_CHECKING, Literal, NamedTuple

from harness.analysis.figures import Figures, by_origin
from harness.grading.attempts import GradedRun
from harness.grading.key_audit import KeyAudit
from harness.grading.self_test import SelfTest
from harness.records import OWNERS, SEVERITIES, Facts, Finding, Owner, Result
from harness.tasks.base import Tabulating

if TYPE_CHECKING:
    from harness.analysis.changes import Changes

Verdict = Literal["pass", "fail", "inconclusive"]
EXIT_CODES: dict[Verdict, int] = {"pass": 0, "fail": 1, "inconclusive": 3}


def worst_verdict(verdicts: Iterable[Verdict]) -> Verdict:
    return min(verdicts, key=("fail", "inconclusive", "pass").index)


class CaseFinding(NamedTuple):
    """A finding, counted once for its case however many repeats show it."""

    result: Result  # the first that shows it
    finding: Finding
    times: int
    known: bool


def rank(finding: Finding) -> int:
    """Worst first: a severity in its place, what stops grading next, suspicions last."""
    if finding.severity:
        return 2 * SEVERITIES.index(finding.severity)
    return 1 if finding.leaves_open else 9


class Summary:
    def __init__(self, graded: GradedRun, audit: KeyAudit, self_test: SelfTest, stopped: str | None) -> None:
        """`stopped` says why the calls ended early."""
        self.graded, self.audit, self.self_test, self.stopped = graded, audit, self_test, stopped
        self.manifest, self.gate = graded.run.manifest, graded.run.manifest.gate
        self.figures = Figures(graded.run, graded.journal, graded.results)
        self.origins = by_origin(graded)
        self.changes: Changes | None = None  # since the run named with --against
        self.is_partial = bool(self.manifest.plan.only or self.manifest.plan.tag or self.manifest.plan.shard)
        self.known = {(*row, "")[:4] for row in self.gate.known or ()}  # Old rows lack the value.
        self.findings = self._by_owner()
        self.owners = [owner for owner in OWNERS if owner != "provider" or self.findings[owner]]  # worth showing
        task = graded.exam.task
        self.tables = task.tables(graded.answers()) if isinstance(task, Tabulating) else ()
        self.shortfalls = dict(self._shortfalls())
        failures, doubts = [*self._failures(), *self.shortfalls.values()], list(self._doubts())
        self.verdict: Verdict = "fail" if failures else "inconclusive" if doubts else "pass"
        is_excused = any(one.known for one in self.findings["model"])
        self.reasons = failures + doubts or [Facts("passed_but_known" if is_excused else "passed", level=self._level)]
        if isinstance(task, Tabulating) and (scope := task.scope(graded.answers())):
            self.reasons.append(scope)

    def is_known(self, result: Result, finding: Finding) -> bool:
        return bool(finding.severity) and (result.id, finding.kind, finding.subject, finding.value) in self.known

    def fails(self, result: Result, finding: Finding) -> bool:
        """Whether this finding fails the gate."""
        failing = SEVERITIES[: SEVERITIES.index(self.gate.fail_on) + 1]
        return finding.severity in failing and not self.is_known(result, finding)

    def errors(self, owner: Owner) -> list[CaseFinding]:
        return [one for one in self.findings[owner] if one.finding.certainty != "suspected"]

    def suspected(self, owner: Owner) -> int:
        return sum(one.finding.certainty == "suspected" for one in self.findings[owner])

    def knowable(self) -> set[tuple[str, str, str, str]]:
        """What `--known` can excuse in a later run."""
        graded = (one for one in self.findings["model"] if one.finding.severity)
        return {(result.id, finding.kind, finding.subject, finding.value) for result, finding, _, _ in graded}

    def fixed(self) -> list[tuple[str, ...]]:
        """Known findings that are gone from a case whose every attempt was graded."""
        if not self.known:
            return []
        unverified = {result.id for result in self.graded.results if result.status == "unverified"}
        graded = {result.id for result in self.graded.results} - unverified
        return sorted({row[:3] for row in self.known if row[0] in graded} - {row[:3] for row in self.knowable()})

    def _by_owner(self) -> dict[Owner, list[CaseFinding]]:
        found: list[CaseFinding] = []
        flagged = (result for result in self.graded.results if result.findings)
        for _, results in groupby(flagged, attrgetter("id")):  # A case's repeats lie together.
            of_case: dict[Finding, CaseFinding] = {}
            for result in results:
                for finding in result.findings:
                    if first := of_case.get(finding):
                        of_case[finding] = first._replace(times=first.times + 1)
                    else:
                        of_case[finding] = CaseFinding(result, finding, 1, self.is_known(result, finding))
            found += of_case.values()
        found.sort(key=lambda one: rank(one.finding))
        found.sort(key=attrgetter("known"))
        return {owner: [one for one in found if one.finding.owner == owner] for owner in OWNERS}

    @property
    def _level(self) -> Facts:
        return Facts("rated" if self.gate.fail_on == "critical" else "rated_or_worse", level=self.gate.fail_on)

    def _failures(self) -> Iterator[Facts]:
        if failing := [one.finding for one in self.findings["model"] if self.fails(one.result, one.finding)]:
            yield Facts("model_failed", count=len(failing), level=self._level, kinds=_tally(failing, "kind_count"))
            valueless = {tuple(row) for row in self.gate.known or () if len(row) == 3}
            if valueless and any(row[:3] in valueless and row[3] for row in self.knowable()):
                yield Facts("known_outdated", file=str(self.graded.run.folder / "known.jsonl"))

    def _shortfalls(self) -> Iterator[tuple[str, Facts]]:
        """Why the run fails although no one attempt may, by the setting that decides."""
        settled, gate = self.figures.settled, self.gate
        if settled.part * 100 < gate.min_settled * settled.total:
            shares = {"part": settled.part, "total": settled.total, "share": settled.share}
            yield "min_settled", Facts("settled_too_little", **shares, limit=gate.min_settled)
        graded = [result for result in self.graded.results if result.status != "unverified"]
        lines = sum(result.lines for result in graded)
        missed = sum(result.missed for result in graded if result.missed and not self._is_all_known(result))
        if missed > self.manifest.plan.repeat and missed * 100 > gate.max_missed * lines:
            shares = {"part": missed, "total": lines, "share": missed / lines}
            yield "max_missed", Facts("missed_too_much", **shares, limit=gate.max_missed)

    def _is_all_known(self, result: Result) -> bool:
        return all(self.is_known(result, finding) for finding in result.findings if finding.severity)

    def _doubts(self) -> Iterator[Facts]:
        results = self.graded.results
        if self.stopped:
            yield Facts("stopped", why=self.stopped.rstrip("."))
        if causes := [cause(result) for result in results if result.status == "unverified"]:
            yield Facts("unverified", count=len(causes), attempts=len(results), causes=_tally(causes, "cause_count"))
        for owner in ("key", "grader"):
            if errors := self.errors(owner):
                yield Facts(f"{owner}_is_wrong", count=len(errors))
        if self.manifest.orphans:
            yield Facts("cases_lost", count=self.manifest.orphans)
        if not self.self_test.passed:
            yield Facts("self_test_failed", test=self.self_test.facts)


def cause(unverified: Result) -> Finding:
    """Why a result is unverified."""
    return next(finding for finding in unverified.findings if finding.leaves_open)


def _tally(findings: Iterable[Finding], topic: str) -> tuple[Facts, ...]:
    counts = Counter((finding.kind, finding.owner) for finding in findings)
    return tuple(Facts(topic, count=count, kind=kind, owner=owner) for (kind, owner), count in counts.most_common())
