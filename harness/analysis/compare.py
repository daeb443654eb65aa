"""Runs set against each other case by case. A winner is named only when the data shows one."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain, combinations, zip_longest
from pathlib import Path
from typing import NamedTuple

from harness.analysis.figures import Figures, by_case, outcome
from harness.grading.attempts import GradedRun
from harness.grading.exam import Exam, open_copy
from harness.records import SEVERITIES, Facts, InputError, Json, Result, Severity, is_proven
from harness.stats import ALPHA, cases_to_decide, holm, sign_test
from harness.store.folder import Run, open_run
from harness.store.journal import Journal
from harness.store.results import read_results, read_verdict
from harness.suite.contents import fingerprint

WON, LOST, TIED = "won", "lost", "tied"
LEFT_OUT = ("missing", "case_differs", "key_differs", "grader_differs", "unverified")  # why a case is not paired
FOLDERS_OF_A_FILE = re.compile(r"(?<=:)(?!//)[^:]*/(?=[^/]+\.(jsonl|py)\b)")  # in a model's name; they say little


class CaseHashes(NamedTuple):
    question: int  # of what the model saw
    entry: int  # of what it was graded against

    def difference(self, other: "CaseHashes") -> str | None:
        """Why two runs' outcomes on the case cannot be compared, if so."""
        if self.question != other.question:
            return "case_differs"
        return "key_differs" if self.entry != other.entry else None


class ExamOutline(NamedTuple):
    """The little of an exam that a comparison needs."""

    severity: dict[str, Severity]
    cases: dict[str, CaseHashes]

    @classmethod
    def of(cls, exam: Exam) -> "ExamOutline":
        entries = {case.id: hash(exam.meaning(case)) for case in exam.cases if case.id in exam.entries}
        cases = {case.id: CaseHashes(hash(fingerprint(case)), entries.get(case.id, 0)) for case in exam.cases}
        return cls(exam.task.severity, cases)


class CaseRecord(NamedTuple):
    """How one run did on one case."""

    hashes: CaseHashes
    clean: tuple[bool | None, ...]  # for each repeat; None: unverified
    outcomes: tuple[str, ...]


class ComparedRun:
    """The little of a run that a comparison needs, so that large runs need not be in memory together."""

    def __init__(
        self, name: str, run: Run, journal: Journal, results: Sequence[Result], outline: ExamOutline, verdict: str
    ) -> None:
        self.name, self.folder, self.manifest, self.verdict = name, run.folder, run.manifest, verdict
        self.figures = Figures(run, journal, results)
        self.severity = outline.severity
        self.has_proven_errors = any(is_proven(result.findings) for result in results if result.findings)
        self.records = dict(_records(run, by_case(results), outline))

    def to_json(self) -> Json:
        figures, plan = self.figures, self.manifest.plan
        rates = ("clean", "misfires", "settled", "drafts_fixed", "drafts_kept", "reviews_right")
        return {
            "name": self.name,
            "folder": self.folder.as_posix(),
            "model": plan.model,
            "pipeline": plan.pipeline,
            "verdict": self.verdict,
            "cases": len(self.records),
            "attempts": figures.attempts,
            "clean": figures.clean.part,
            "unverified": figures.statuses["unverified"],
            "severities": {level: figures.outcomes[level] for level in SEVERITIES},
            "calls": figures.usage.calls,
            "drafts_fixed": figures.drafts_fixed.part if figures.has_drafts else None,
            "drafts_kept": figures.drafts_kept.part if figures.has_drafts else None,
            "reviews_unread": figures.reviews_unread,
            "rates": {name: rate.to_json() for name in rates if (rate := getattr(figures, name)).total},
            "usage": figures.usage._asdict(),
        }


Naming = Callable[[ComparedRun], str]


def _records(run: Run, attempts: dict[str, list[Result]], outline: ExamOutline) -> Iterator[tuple[str, CaseRecord]]:
    for id, hashes in outline.cases.items():
        if len(results := attempts[id]) != run.manifest.plan.repeat:
            raise InputError(f'{run.folder}: its results do not fit case "{id}"; `harness regrade` it')
        clean = tuple(None if result.status == "unverified" else result.status == "clean" for result in results)
        yield id, CaseRecord(hashes, clean, tuple(map(outcome, results)))


def open_compared(folders: Sequence[Path]) -> list[ComparedRun]:
    """Each exam is read once, and let go before any replies are: a large run cannot afford both."""
    runs = [open_run(folder) for folder in folders]
    one_of_each = {_version(run): run for run in runs}
    outlines = {version: ExamOutline.of(open_copy(run)) for version, run in one_of_each.items()}
    return [
        ComparedRun(
            name, run, run.read_journal(), read_results(run.folder), outlines[_version(run)], read_verdict(run.folder)
        )
        for name, run in zip(_names(folders), runs, strict=True)
    ]


def reopen(compared: ComparedRun, ids: set[str]) -> GradedRun:
    """A run again, with its replies to these cases."""
    run = Run(compared.folder, compared.manifest)
    results = [result for result in read_results(run.folder) if result.id in ids]
    return GradedRun(run, run.read_journal(ids), open_copy(run), results)


def _version(run: Run) -> Hashable:
    """Equal for runs that sat the whole of one exam."""
    plan = run.manifest.plan
    return run.folder if plan.only or plan.tag or plan.shard else tuple(run.manifest.hashes.items())


def _names(folders: Sequence[Path]) -> list[str]:
    """Each folder's name, with as many of its parents as make it unique."""
    for one, other in combinations(folders, 2):
        if one.resolve() == other.resolve():
            raise InputError(f"{other}: this run is named twice; name each run once")
    paths = [folder.resolve().parts for folder in folders]
    found = []
    for parts in paths:
        depth = 1
        while sum(other[-depth:] == parts[-depth:] for other in paths) > 1:
            depth += 1
        found.append(Path(*parts[-depth:]).as_posix())
    return found


def _labels(runs: Sequence[ComparedRun]) -> dict[ComparedRun, str]:
    """Each run's model. Where several runs have one model, its pipeline or else its folder tells them apart."""
    setups = {run: (FOLDERS_OF_A_FILE.sub("", run.manifest.plan.model), run.manifest.plan.pipeline) for run in runs}
    by_model, by_setup = Counter(model for model, _ in setups.values()), Counter(setups.values())
    labels = {}
    for run, (model, pipeline) in setups.items():
        detail = pipeline if by_setup[model, pipeline] == 1 else run.name
        labels[run] = model if by_model[model] == 1 else f"{model} ({detail})"
    return labels


class Pair:
    """Two runs. A case is won or lost from the side of the first."""

    def __init__(self, first: ComparedRun, second: ComparedRun) -> None:
        self.first, self.second = first, second
        self.cases: dict[str, list[str]] = defaultdict(list)  # ids, by `result`
        for id in first.records | second.records:
            self.cases[self.result(id)].append(id)
        self.wins, self.losses, self.ties = (len(self.cases[result]) for result in (WON, LOST, TIED))
        self.paired = self.wins + self.losses + self.ties
        self.left_out = {why: self.cases[why] for why in LEFT_OUT if self.cases[why]}
        self.p_value = sign_test(self.wins, self.losses)

    def result(self, id: str) -> str:
        """WON, LOST, TIED, or why the case is left out."""
        ours, theirs = self.first.records.get(id), self.second.records.get(id)
        if ours is None or theirs is None:
            return "missing"
        if why := ours.hashes.difference(theirs.hashes):
            return why
        if self.first.manifest.plan.grader != self.second.manifest.plan.grader:
            return "grader_differs"
        # Shares of unequal numbers of repeats would favour one of two equal models, so repeats are paired too.
        leads = [a - b for a, b in zip(ours.clean, theirs.clean, strict=False) if a is not None and b is not None]
        if not leads:
            return "unverified"
        if sum(leads) == 0:
            return TIED
        return WON if sum(leads) > 0 else LOST

    def lead(self, run: ComparedRun) -> int:
        """How many more cases `run` won than it lost."""
        return self.wins - self.losses if run is self.first else self.losses - self.wins

    def rival(self, run: ComparedRun) -> ComparedRun:
        return self.second if run is self.first else self.first

    def misfires(self, run: ComparedRun) -> int:
        """The run's critical attempts, among those that its rival made too."""
        rival = self.rival(run)
        shared = (record for id, record in run.records.items() if id in rival.records)
        return sum(record.outcomes[: rival.manifest.plan.repeat].count("critical") for record in shared)

    def to_json(self) -> Json:
        return {
            "runs": [self.first.name, self.second.name],
            "better": {self.first.name: self.cases[WON], self.second.name: self.cases[LOST]},
            "tied": self.ties,
            "left_out": self.left_out,
            "p_value": self.p_value,
        }


class Comparison:
    def __init__(self, runs: Iterable[ComparedRun]) -> None:
        self.runs = list(runs)
        self.labels = _labels(self.runs)  # for people; programs know a run by its name
        self.pairs = [Pair(*two) for two in combinations(self.runs, 2)]
        for pair, corrected in zip(self.pairs, holm([pair.p_value for pair in self.pairs]), strict=True):
            if not pair.paired and pair.left_out.keys() <= {"missing", "case_differs"}:
                raise InputError(
                    f"{pair.first.folder} and {pair.second.folder} have no case in common, with the same id and "
                    "message; compare runs of one suite, and join shards with `harness merge` first"
                )
            pair.p_value = corrected
        self.leader = max(self.runs, key=lambda run: min(pair.lead(run) for pair in self.pairs_of(run)))
        # The leader wins only by beating every other run, so its weakest pair decides.
        self.closest = max(self.pairs_of(self.leader), key=lambda pair: (pair.lead(self.leader) <= 0, pair.p_value))
        self.lead = self.closest.lead(self.leader)
        self.p_value = self.closest.p_value if self.lead > 0 else 1.0
        self.winner = self.leader if self.p_value < ALPHA else None
        self.alpha = ALPHA / len(self.pairs)

    def pairs_of(self, run: ComparedRun) -> list[Pair]:
        return [pair for pair in self.pairs if run in (pair.first, pair.second)]

    @property
    def cases_needed(self) -> int | None:
        """To confirm the leader's lead, if it has one that is not yet certain."""
        pair = self.closest
        undecided = self.lead > 0 and not self.winner
        return cases_to_decide(pair.wins, pair.losses, pair.paired, self.alpha) if undecided else None

    def _flipped(self) -> Iterable[str]:
        return dict.fromkeys(id for pair in self.pairs for result in (WON, LOST) for id in pair.cases[result])

    @cached_property
    def flips(self) -> dict[ComparedRun, list[str]]:
        """The cases on which each run is `better`."""
        flips: dict[ComparedRun, list[str]] = {run: [] for run in self.runs}
        for id in self._flipped():
            for run in self.better(id):
                flips[run].append(id)
        return flips

    def cases(self) -> list[str]:
        """Every id: those that flipped, then those left out, then ties that are not clean, then the rest.

        The runs take turns among the flips, so that a list that is cut short shows each one's side.
        """
        in_turns = (id for id in chain(*zip_longest(*self.flips.values())) if id is not None)
        left_out = [id for pair in self.pairs for ids in pair.left_out.values() for id in ids]
        flawed = [id for run in self.runs for id, record in run.records.items() if not all(record.clean)]
        return list(dict.fromkeys([*in_turns, *self._flipped(), *left_out, *flawed, *self.runs[0].records]))

    def is_always_clean(self, id: str) -> bool:
        return all(id in run.records and all(run.records[id].clean) for run in self.runs)

    def better(self, id: str) -> list[ComparedRun]:
        """The runs that beat another on this case, and lose it to none."""
        results = [(pair, pair.result(id)) for pair in self.pairs]
        flips = [(p.first, p.second) if r == WON else (p.second, p.first) for p, r in results if r in (WON, LOST)]
        best = {winner for winner, _ in flips} - {loser for _, loser in flips}
        return [run for run in self.runs if run in best]

    def cautions(self, name: Naming) -> Iterator[Facts]:
        """Where the run in the lead is worse: a count of clean cases must not hide it."""
        if self.lead <= 0:
            return
        leader = self.leader
        for pair in self.pairs_of(leader):
            rival = pair.rival(leader)
            misfires = {
                "more_misfires_on_shared_cases": (pair.misfires(leader), pair.misfires(rival)),
                "more_misfires": (leader.figures.misfires.part, rival.figures.misfires.part),
            }
            unverified = {
                "more_unverified": (leader.figures.statuses["unverified"], rival.figures.statuses["unverified"])
            }
            for counts in (misfires, unverified):
                for topic, (ours, theirs) in counts.items():
                    if ours > theirs:
                        yield Facts(topic, leader=name(leader), rival=name(rival), ours=ours, theirs=theirs)
                        break

    def caveats(self, name: Naming) -> Iterator[Facts]:
        """What else, besides the models and pipelines on trial, shaped the result."""
        if disputed := tuple(name(run) for run in self.runs if run.has_proven_errors):
            yield Facts("runs_with_proven_errors", runs=disputed)
        first = self.runs[0]
        for run in self.runs[1:]:
            ours, theirs = first.manifest, run.manifest
            differing = {
                "keys": ours.hashes["key"] != theirs.hashes["key"],
                "catalogs": ours.hashes["catalog"] != theirs.hashes["catalog"],
                "prompts": ours.asked["prompt"] != theirs.asked["prompt"],
                "graders": ours.plan.grader != theirs.plan.grader,
                "severities": first.severity != run.severity,
                "repeats": ours.plan.repeat != theirs.plan.repeat,
            }
            if parts := tuple(Facts(part) for part, differs in differing.items() if differs):
                yield Facts("runs_differ", runs=(name(first), name(run)), parts=parts)
        for pair in self.pairs:
            both = name(pair.first), name(pair.second)
            if pair.first.manifest.origin == pair.second.manifest.origin:
                yield Facts("same_replies", runs=both)
            counts = (
                Facts("left_out_count", count=len(ids), why=Facts(f"left_out_{why}"))
                for why, ids in pair.left_out.items()
            )
            if pair.left_out:
                yield Facts("cases_left_out", runs=both, counts=tuple(counts))
