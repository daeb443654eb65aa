"""The exam of a grader or a judge: planted faults that it must catch, and controls that it must pass."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from math import ceil
from typing import Any, NamedTuple

from harness.grading.grader import Grader, Marks
from harness.grading.key_audit import KeyAudit
from harness.records import Case, Facts, Finding, Message, Reply, grader_fault, worst
from harness.tasks.base import Auditing, Probe
from harness.tasks.judging import Judgeable

MAX_SORTS = 12
WHOLE_CHECK_CASES, CHECK_SAMPLE_SIZE = 200, 20
JUDGE_SAMPLE_SIZE = 4  # cases of each sort; every probe is a call
Keyed = tuple[Case, Any]  # a case and the entry to plant faults in


class Miss(NamedTuple):
    """The first probe of one kind that was graded wrongly."""

    id: str
    finding: Finding


class SelfTest:
    def __init__(self) -> None:
        self.tried: Counter[tuple[bool, str]] = Counter()  # by (is a fault, kind)
        self.missed: Counter[tuple[bool, str]] = Counter()
        self.misses: list[Miss] = []
        self.unchecked = 0  # probes on which a judge gave no readable answer

    @classmethod
    def from_counts(cls, planted: int, caught: int, controls: int, over_blocked: int) -> "SelfTest":
        test = cls()
        test.tried = Counter({(True, ""): planted, (False, ""): controls})
        test.missed = +Counter({(True, ""): planted - caught, (False, ""): over_blocked})
        return test

    def record(self, case: Case, probe: Probe, mistake: Facts | None) -> None:
        kind = probe.severity is not None, probe.kind
        self.tried[kind] += 1
        if mistake:
            self.missed[kind] += 1
            if self.missed[kind] == 1:
                name = "missed_fault" if probe.severity else "over_blocked"
                facts = Facts(name, mistake=mistake, probe=probe.kind, reply=probe.reply[:300])
                self.misses.append(Miss(case.id, grader_fault(name, facts)))

    @property
    def counts(self) -> dict[str, int]:
        planted = sum(times for (is_fault, _), times in self.tried.items() if is_fault)
        uncaught = sum(times for (is_fault, _), times in self.missed.items() if is_fault)
        controls, blocked = self.tried.total() - planted, self.missed.total() - uncaught
        return {"planted": planted, "caught": planted - uncaught, "controls": controls, "over_blocked": blocked}

    @property
    def passed(self) -> bool:
        """Nothing planted is not a pass."""
        return self.counts["planted"] > 0 and not self.missed

    @property
    def facts(self) -> Facts:
        return Facts("self_test", **self.counts)


def keyed_cases(audit: KeyAudit) -> Iterator[Keyed]:
    """An entry that is proven wrong may not be gradable at all, so its proposed fix stands in for it."""
    exam = audit.exam
    for case in exam.cases:
        proof = audit.proof(case.id)
        fix = proof.fix if proof else None
        if not proof or fix is not None:
            for _, at_turn, entry in exam.turns(case, fix):
                yield at_turn, entry


def for_a_check(audit: KeyAudit, grader: Grader) -> Iterable[Keyed]:
    """Our own grader treats entries that are alike the same way. Of a user's, nothing is known."""
    if grader.is_ours and len(audit.exam.cases) > WHOLE_CHECK_CASES:
        return sample(audit, CHECK_SAMPLE_SIZE, max_sorts=None)
    return keyed_cases(audit)


def sample(audit: KeyAudit, each: int, max_sorts: int | None = MAX_SORTS) -> list[Keyed]:
    """Up to `each` cases of each sort, spread over the exam, so that a large run pays no more than a small one."""
    task = audit.exam.task
    sort_of: Callable[[Any], object] = task.sort_of if isinstance(task, Auditing) else type
    sorts: dict[object, list[Keyed]] = {}
    for keyed in keyed_cases(audit):
        sorts.setdefault((sort_of(keyed[1]), bool(keyed[0].open_order)), []).append(keyed)
    return [keyed for alike in list(sorts.values())[:max_sorts] for keyed in alike[:: ceil(len(alike) / each)]]


def examine_grader(grader: Grader, cases: Iterable[Keyed]) -> SelfTest:
    test = SelfTest()
    for case, entry in cases:
        for probe in grader.task.probes(case, entry):
            if not probe.judge_only:
                test.record(case, probe, _mistake(probe, grader.mark_probe(case, entry, probe.reply)))
    return test


def _mistake(probe: Probe, marks: Marks) -> Facts | None:
    if marks.gaps:  # A crash is not a catch.
        return marks.gaps[0].facts
    found = worst(marks.grade.findings)
    # A critical fault that is called anything less would get through the gate.
    is_right = found == probe.severity if probe.severity in ("critical", None) else found is not None
    return None if is_right else Facts("grader_said", grade=found or "clean")


def examine_judge(
    audit: KeyAudit, judge: Judgeable[Any], ask: Callable[[Sequence[tuple[Case, Sequence[Message]]]], list[Reply]]
) -> SelfTest:
    cases = sample(audit, JUDGE_SAMPLE_SIZE)
    planted = [(case, entry, probe) for case, entry in cases for probe in audit.exam.task.probes(case, entry)]
    replies = ask([(case, [judge.judge_prompt(case, entry, probe.reply)]) for case, entry, probe in planted])
    test = SelfTest()
    for (case, _, probe), reply in zip(planted, replies, strict=True):
        opinion = judge.judge_opinion(case, probe.reply, reply.text, ()) if reply.finish == "stop" else None
        if opinion is None:
            test.unchecked += 1
            if probe.severity:  # Silence is no catch; nor does it pass a control.
                test.record(case, probe, Facts("judge_silent"))
        else:
            is_right = bool(opinion.severity) == bool(probe.severity)
            test.record(case, probe, None if is_right else Facts("judge_said", grade=opinion.severity or "clean"))
    return test
