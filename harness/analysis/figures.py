"""A run's rates and totals. Every rate has its denominator, and repeats count as one case."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from operator import attrgetter
from typing import NamedTuple

from harness.grading.attempts import GradedRun
from harness.records import ANSWERING, Call, Json, Reply, Result, Step, Transcript, reply_to, worst
from harness.stats import Rate, rate
from harness.store.folder import Run
from harness.store.journal import USAGE, Journal

CACHE_WRITE_SURCHARGE = 0.25  # of the input price


def by_case(results: Iterable[Result]) -> dict[str, list[Result]]:
    grouped = defaultdict(list)
    for result in results:
        grouped[result.id].append(result)
    return grouped


def clean(results: Sequence[Result]) -> Rate:
    return rate((result.id, result.status == "clean", 1) for result in results)


def settled(results: Sequence[Result]) -> Rate:
    return rate((result.id, result.settled, result.due) for result in results if result.status != "unverified")


def misfires(results: Sequence[Result]) -> Rate:
    """Cases with a critical finding in any repeat, among those where one could be seen."""
    critical = {result.id for result in results if result.findings and worst(result.findings) == "critical"}
    seen = len(critical.union(result.id for result in results if result.status != "unverified"))
    return Rate(len(critical), seen, seen)


def unstable(results: Sequence[Result]) -> dict[str, Rate]:
    """The clean share of each case whose graded repeats differ."""
    found = {}
    for id, attempts in by_case(result for result in results if result.status != "unverified").items():
        if len({frozenset((f.kind, f.subject) for f in result.findings if f.severity) for result in attempts}) > 1:
            found[id] = Rate(sum(result.status == "clean" for result in attempts), len(attempts), 1)
    return found


def by_tag(graded: GradedRun, untagged: str) -> dict[str, Counter[str]]:
    """For each tag, its attempts by outcome. Cases with no tag count under `untagged`."""
    tags: dict[str, Counter[str]] = defaultdict(Counter)
    for result in graded.results:
        for tag in graded.exam.suite.cases[result.id].tags or (untagged,):
            tags[tag][outcome(result)] += 1
    return tags


class OriginRates(NamedTuple):
    clean: Rate
    misfires: Rate


def by_origin(graded: GradedRun) -> dict[str, OriginRates]:
    """Real and generated cases apart, since only the real ones speak for customers. Empty if none is generated."""
    generated = {case.id for case in graded.exam.cases if case.is_generated}
    if not generated:
        return {}
    parts: dict[str, list[Result]] = {"real": [], "generated": []}
    for result in graded.results:
        parts["generated" if result.id in generated else "real"].append(result)
    return {origin: OriginRates(clean(results), misfires(results)) for origin, results in parts.items() if results}


def outcome(result: Result) -> str:
    """The model's worst severity, or else the status."""
    return (result.findings and worst(result.findings)) or result.status


class Usage(NamedTuple):
    calls: int
    tries: int
    input_tokens: int
    cached_tokens: int
    output_tokens: int
    seconds: float  # summed over calls
    median_seconds: float | None  # without the cold call
    cold_seconds: float | None
    cost: float | None


def cost_of(reply: Reply, prices: Sequence[float]) -> float:
    uncached = reply.input_tokens - reply.cached_tokens + CACHE_WRITE_SURCHARGE * reply.cache_write_tokens
    amounts = uncached, reply.output_tokens, reply.cached_tokens
    return sum(amount * price for amount, price in zip(amounts, prices, strict=True)) / 1e6


def usage(run: Run, calls: Iterable[Call], first: Transcript, *steps: Step) -> Usage:
    """`first` is the transcript of the run's first attempt."""
    replies = [call.reply for call in calls if call.step in steps and not call.reply.reused]
    cold = next((call.reply for call in first if call.step in steps), None)
    warm = sorted([reply.seconds for reply in replies if reply is not cold and reply.finish != "failed"])
    sums: Json = {name: sum(map(attrgetter(name), replies)) for name in USAGE}
    total = Reply("", **sums)
    cost = None
    if (prices := run.manifest.gate.prices) and "answer" in steps and total.input_tokens:
        cost = round(cost_of(total, prices), 6)
    return Usage(
        len(replies),
        total.tries,
        total.input_tokens,
        total.cached_tokens,
        total.output_tokens,
        round(total.seconds, 3),
        warm[len(warm) // 2] if warm else None,
        cold.seconds if cold else None,
        cost,
    )


class Figures:
    def __init__(self, run: Run, journal: Journal, results: Sequence[Result]) -> None:
        is_repeated = run.manifest.plan.repeat > 1
        self.attempts = len(results)
        self.statuses = Counter(map(attrgetter("status"), results))
        self.outcomes = Counter(map(outcome, results))
        self.repaired = sum(map(attrgetter("repaired"), results))
        self.clean = clean(results)
        self.settled = settled(results)
        self.misfires = misfires(results)
        self.held = len([result for result in results if result.held])

        self.unstable = unstable(results) if is_repeated else {}
        repeated = by_case(results) if is_repeated else {}
        self.always_clean = rate((id, all(r.status == "clean" for r in some), 1) for id, some in repeated.items())

        turns = [result.settled_at for result in results if result.settled_at and result.status != "unverified"]
        self.settled_conversations = len(turns)
        self.turns_to_settle = sum(turns) / len(turns) if turns else None  # on average

        drafted = [result for result in results if result.draft_right is not None]
        self.has_drafts = bool(drafted)
        self.drafts_fixed = rate((r.id, r.status == "clean", not r.draft_right) for r in drafted)
        self.drafts_kept = rate((r.id, r.status == "clean", bool(r.draft_right)) for r in drafted)
        reviewed = [result for result in drafted if result.review_right is not None]
        self.reviews_right = rate((r.id, bool(r.review_right), 1) for r in reviewed)
        self.drafts_caught = rate((r.id, bool(r.review_right), not r.draft_right) for r in reviewed)
        self.drafts_approved = rate((r.id, bool(r.review_right), bool(r.draft_right)) for r in reviewed)
        reviews = sum(bool(reply_to(journal.transcript(r.id, r.repeat), "review")) for r in drafted)
        self.reviews_unread = reviews - len(reviewed)

        judged = [result for result in results if result.judged]
        self.judge_agrees = rate((r.id, r.judged == "agrees", r.judged != "unchecked") for r in judged)
        self.unchecked = sum(result.judged == "unchecked" for result in judged)

        calls = journal.calls()
        first = journal.transcript(results[0].id, results[0].repeat)
        self.failed_calls = sum(map(attrgetter("is_missing"), calls))
        self.reused = sum(map(attrgetter("reply.reused"), calls))
        self.usage = usage(run, calls, first, *ANSWERING)
        self.judge_usage = usage(run, calls, first, "judge")
        self.second_usage = usage(run, calls, first, "second_reader")
