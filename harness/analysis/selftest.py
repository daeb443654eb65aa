"""The grader's own exam: planted faults that it must catch, and controls that it must pass."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from harness.analysis.grader import Grader, Marks
from harness.records import Case, Finding, Json, Table, worst
from harness.tasks.base import Probe
from harness.tasks.exam import Exam

MAX_SORTS = 12


class Miss(NamedTuple):
    """The first probe of one kind that was graded wrongly."""

    id: str
    finding: Finding


class SelfTest:
    def __init__(self) -> None:
        self.tried: Counter[tuple[bool, str]] = Counter()  # by (is a fault, kind)
        self.missed: Counter[tuple[bool, str]] = Counter()
        self.misses: list[Miss] = []

    def record(self, case: Case, probe: Probe, wrongly: str | None) -> None:
        """`wrongly` says what the grader did, unless it was right."""
        kind = probe.severity is not None, probe.kind
        self.tried[kind] += 1
        if wrongly:
            self.missed[kind] += 1
            if self.missed[kind] == 1:
                name, what = ("missed_fault", "planted fault") if probe.severity else ("over_blocked", "right reply")
                detail = f"{wrongly} on the {what} {probe.kind}: {probe.reply[:300]}"
                self.misses.append(Miss(case.id, Finding("grader", name, detail, certainty="proven")))

    @property
    def counts(self) -> Json:
        planted, controls = (sum(n for (fault, _), n in self.tried.items() if fault is f) for f in (True, False))
        uncaught, blocked = (sum(n for (fault, _), n in self.missed.items() if fault is f) for f in (True, False))
        return {"planted": planted, "caught": planted - uncaught, "controls": controls, "over_blocked": blocked}

    @property
    def passed(self) -> bool:
        """Nothing planted is not a pass."""
        return self.counts["planted"] > 0 and not self.missed

    def __str__(self) -> str:
        told = "caught {caught} of {planted} planted faults and blocked {over_blocked} of {controls} right replies"
        return told.format(**self.counts)

    def table(self, title: str) -> Table:
        rows = [
            (kind, "catch" if fault else "pass", f"{tried - self.missed[fault, kind]} of {tried}")
            for (fault, kind), tried in sorted(self.tried.items(), key=lambda pair: not pair[0][0])
        ]
        return Table(title, ("made-up reply", "must", "did"), rows, f"It {self}.")


def _to_plant_in(exam: Exam, case: Case) -> Any | None:
    """An entry that is proven wrong may not be gradable at all, so its proposed fix stands in for it."""
    if not (proof := exam.proof(case.id)):
        return exam.entries[case.id]
    return None if proof.fix is None else exam.task.parse(proof.fix)


def sample(exam: Exam, each: int) -> list[Case]:
    """Up to `each` cases of each sort, spread over the exam, so that a large run pays no more than a small one."""
    sorts: dict[Hashable, list[Case]] = defaultdict(list)
    for case in exam.cases:
        if (entry := _to_plant_in(exam, case)) is not None:
            sorts[exam.task.sort_of(case, entry)].append(case)
    return [case for cases in list(sorts.values())[:MAX_SORTS] for case in cases[:: -(-len(cases) // each)]]


def probes(exam: Exam, cases: Iterable[Case]) -> Iterator[tuple[Case, Any, Probe]]:
    for case in cases:
        if (entry := _to_plant_in(exam, case)) is not None:
            yield from ((case, entry, probe) for probe in exam.task.plant(case, entry))


def self_test(grader: Grader, cases: Sequence[Case]) -> SelfTest:
    test = SelfTest()
    for case, entry, probe in probes(grader.exam, cases):
        if not probe.judge_only:
            test.record(case, probe, _mistake(probe, grader.probe(case, entry, probe.reply)))
    return test


def _mistake(probe: Probe, marks: Marks) -> str | None:
    if marks.gaps:  # A crash is not a catch.
        return marks.gaps[0].detail
    found = worst(marks.grade.findings)
    # A critical fault that is called anything less would get through the gate.
    right = found == probe.severity if probe.severity in ("critical", None) else found is not None
    return None if right else f"the grader said {found or 'clean'}"
