"""The one summary that every report renders: the verdict, why, and each error with its owner."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from harness.analysis.attempts import Graded
from harness.analysis.figures import Figures
from harness.analysis.grader import read_reply
from harness.analysis.selftest import SelfTest
from harness.records import OWNERS, SEVERITIES, Case, Finding, Json, Owner, Result
from harness.stats import percent

EXIT_CODES = {"pass": 0, "fail": 1, "inconclusive": 3}


class Issue(NamedTuple):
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


def count(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


class Summary:
    def __init__(self, graded: Graded, self_test: SelfTest, stopped: str | None) -> None:
        """`stopped` says why the calls ended early."""
        self.graded, self.self_test = graded, self_test
        self.manifest, self.gate = graded.run.manifest, graded.run.manifest.gate
        self.figures = Figures(graded.run, graded.results)
        self.known = {(*row, "")[:4] for row in self.gate.known or ()}
        self.issues = self._issues()
        self.tables = graded.exam.task.tables(self._answers())
        failures, doubts = list(self._failures()), [*filter(None, [stopped]), *self._doubts()]
        self.verdict = "fail" if failures else "inconclusive" if doubts else "pass"
        self.reasons = failures + doubts or [self._why_pass()]
        if scope := graded.exam.task.scope(self._answers()):
            self.reasons.append(scope)

    def _issues(self) -> dict[Owner, list[Issue]]:
        found: dict[tuple[str, Finding], Issue] = {}
        for result in self.graded.results:
            for finding in result.findings:
                first = found.get((result.id, finding)) or Issue(result, finding, 0, self.is_known(result, finding))
                found[result.id, finding] = first._replace(times=first.times + 1)
        ranked = sorted(found.values(), key=lambda issue: (issue.known, rank(issue.finding)))
        return {owner: [issue for issue in ranked if issue.finding.owner == owner] for owner in OWNERS}

    def is_known(self, result: Result, finding: Finding) -> bool:
        return bool(finding.severity) and (result.id, finding.kind, finding.subject, finding.value) in self.known

    def fails(self, result: Result, finding: Finding) -> bool:
        """Whether this finding fails the gate."""
        failing = SEVERITIES[: SEVERITIES.index(self.gate.fail_on) + 1]
        return finding.severity in failing and not self.is_known(result, finding)

    def errors(self, owner: Owner) -> list[Issue]:
        return [issue for issue in self.issues[owner] if issue.finding.certainty != "suspected"]

    def knowable(self) -> set[tuple[str, str, str, str]]:
        """What `--known` can excuse in a later run."""
        return {(r.id, f.kind, f.subject, f.value) for r, f, _, _ in self.issues["model"] if f.severity}

    def fixed(self) -> list[tuple[str, ...]]:
        """Known findings that are gone from a case whose every attempt was graded."""
        results = self.graded.results if self.known else []
        graded = {result.id for result in results} - {r.id for r in results if r.status == "unverified"}
        present = {row[:3] for row in self.knowable()}
        return sorted({row[:3] for row in self.known if row[0] in graded} - present)

    def _failures(self) -> Iterator[str]:
        if failing := [issue.finding for issue in self.issues["model"] if self.fails(issue.result, issue.finding)]:
            kinds = _tally(finding.kind for finding in failing)
            yield f"The model made {count(len(failing), 'error')} {self._at_level()}: {kinds}."
            outdated = {tuple(row) for row in self.gate.known or () if len(row) == 3}
            if any(row[:3] in outdated and row[3] for row in self.knowable()):
                yield (
                    "The --known file does not say which wrong values it excuses; "
                    f"check this run's, then refresh it from {self.graded.run.folder / 'known.jsonl'}."
                )
        yield from self.shortfalls().values()

    def shortfalls(self) -> dict[str, str]:
        """Why the run fails although no one attempt may, by the setting that decides."""
        found = {"min_settled": self._settled_too_little(), "max_missed": self._missed_too_much()}
        return {setting: reason for setting, reason in found.items() if reason}

    def _missed_too_much(self) -> str | None:
        graded = [result for result in self.graded.results if result.status != "unverified"]
        repeats = self.manifest.plan.repeat
        lines = sum(result.lines for result in graded)
        missed = sum(
            r.missed for r in graded if r.missed and not all(self.is_known(r, f) for f in r.findings if f.severity)
        )
        if missed <= repeats or missed * 100 <= self.gate.max_missed * lines:
            return None
        return (
            f"The model left out {missed:,} of the key's {lines:,} lines ({percent(missed / lines)}) in silence; "
            f"--max-missed allows {self.gate.max_missed:g}%."
        )

    def _settled_too_little(self) -> str | None:
        settled = self.figures.settled
        if settled.part * 100 >= self.gate.min_settled * settled.total:
            return None
        return (
            f"The model rightly settled only {settled.part:,} of {settled.total:,} ({percent(settled.share)}) "
            f"of what the key settles; --min-settled asks for {self.gate.min_settled:g}%."
        )

    def _doubts(self) -> Iterator[str]:
        if unverified := [result for result in self.graded.results if result.status == "unverified"]:
            causes = _tally(f"{gap.kind} ({gap.owner})" for gap in map(cause, unverified))
            attempts = count(len(self.graded.results), "attempt")
            yield f"{len(unverified):,} of {attempts} could not be verified: {causes}."
        for name, errors in (("answer key", self.errors("key")), ("grader", self.errors("grader"))):
            if errors:
                yield f"The {name} has {count(len(errors), 'proven error')}."
        if self.lost_cases:
            yield self.lost_cases
        if not self.self_test.passed:
            yield f"The grader did not pass its self-test: it {self.self_test}."

    @property
    def lost_cases(self) -> str | None:
        if not self.manifest.orphans:
            return None
        return (
            f"The key has {count(self.manifest.orphans, 'entry', 'entries')} with no case, so cases may have been "
            "lost; restore them, delete the entries, or name the key with --key."
        )

    def _why_pass(self) -> str:
        new = "new " if any(issue.known for issue in self.issues["model"]) else ""
        return f"Every attempt was graded, and the model made no {new}error {self._at_level()}."

    def _at_level(self) -> str:
        return f"rated {self.gate.fail_on}" + ("" if self.gate.fail_on == "critical" else " or worse")

    def _answers(self) -> Iterator[tuple[Case, Any, Any, Result]]:
        """Each graded attempt, read again."""
        exam = self.graded.exam
        for result in self.graded.results:
            if result.status != "unverified":
                answer = read_reply(exam.task, self.graded.saved(result)["answer"]).answer
                yield exam.suite.cases[result.id], exam.sound_entry(result.id), answer, result

    def to_json(self) -> Json:
        figures, plan = self.figures, self.manifest.plan
        severities = Counter(issue.finding.severity for issue in self.issues["model"])
        record = {
            "verdict": self.verdict,
            "reasons": self.reasons,
            "suite": self.manifest.suite,
            "model": plan.model,
            "pipeline": plan.pipeline,
            "cases": len(self.graded.exam.cases),
            "attempts": len(self.graded.results),
            **{status: figures.statuses[status] for status in ("clean", "flawed", "unverified")},
            "held": figures.held,
            "repaired": figures.repaired,
            "calls": figures.usage.calls + figures.judge_usage.calls + figures.second_usage.calls,
            "errors": {owner: len(self.errors(owner)) for owner in OWNERS},
            "suspected": {o: len(self.issues[o]) - len(self.errors(o)) for o in OWNERS if o in ("key", "grader")},
            "severities": {level: severities[level] for level in SEVERITIES},
            "misfires": figures.misfires.to_json(),
            "settled": figures.settled.to_json(),
            "unstable": list(figures.unstable),
            "grader": self.self_test.counts,
            "usage": figures.usage._asdict(),
        }
        if figures.drafts_fixed.total or figures.drafts_kept.total:
            record |= {"drafts_fixed": figures.drafts_fixed.part, "drafts_kept": figures.drafts_kept.part}
        if self.gate.known is not None:
            record["known"] = {"seen": len(self.known & self.knowable()), "fixed": self.fixed()}
        if plan.judge:
            agrees = {"agrees": figures.judge_agrees.to_json(), "unchecked": figures.unchecked}
            record["judge"] = {"model": plan.judge, **agrees, "usage": figures.judge_usage._asdict()}
        if plan.second_reader:
            record["second_reader"] = {"model": plan.second_reader, "usage": figures.second_usage._asdict()}
        return record


def cause(unverified: Result) -> Finding:
    """Why a result is unverified."""
    return next(finding for finding in unverified.findings if finding.leaves_open)


def _tally(words: Iterable[str]) -> str:
    return ", ".join(f"{number:,} {word}" for word, number in Counter(words).most_common())
