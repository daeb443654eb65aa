"""What the comparison of several runs says."""

from collections.abc import Callable, Iterator
from operator import attrgetter
from pathlib import Path

from harness.analysis.compare import LEFT_OUT, CaseRecord, ComparedRun, Comparison
from harness.analysis.figures import Figures
from harness.records import OUTCOMES, SEVERITIES, Facts, Json
from harness.reports.document import Badge, Block, Heading, Paragraph, Point, Points, Table
from harness.reports.run import rates
from harness.reports.wording import in_english, say, term, word
from harness.stats import ALPHA, Rate, flips_to_decide

TERMINAL_CASES = 12
HEADING_CHARS = 32
Column = dict[str, str | int]  # a run's cells, by the name of their row


def to_json(comparison: Comparison) -> Json:
    runs, name = comparison.runs, attrgetter("name")
    listed = (id for id in comparison.cases() if not comparison.is_always_clean(id))
    return {
        "runs": [run.to_json() | {"label": comparison.labels[run]} for run in runs],
        "p_value": comparison.p_value,
        "winner": comparison.winner.name if comparison.winner else None,
        "cases_needed": comparison.cases_needed,
        "warnings": [*map(in_english, comparison.cautions(name)), *map(in_english, comparison.caveats(name))],
        "pairs": [pair.to_json() for pair in comparison.pairs],
        "cases": {id: [r.records[id].outcomes if id in r.records else None for r in runs] for id in listed},
    }


def at_a_terminal(comparison: Comparison, folder: Path | None) -> Iterator[Block]:
    yield Heading(title(comparison))
    yield from document(comparison, TERMINAL_CASES)
    if folder:
        yield Heading(say("compare_file", path=str(folder / "comparison.html")))


def title(comparison: Comparison) -> str:
    suites = tuple(dict.fromkeys(run.manifest.suite for run in comparison.runs))
    return say("compare_title", suites=suites, count=len(comparison.runs))


def document(comparison: Comparison, limit: int) -> Iterator[Block]:
    yield from verdict(comparison)
    yield from figures(comparison)
    yield _cases(comparison, limit)


def verdict(comparison: Comparison) -> Iterator[Block]:
    """Which run is best, whether any may go live, and why."""
    label = comparison.labels.__getitem__
    yield _headline(comparison)
    if cautions := " ".join(map(word, comparison.cautions(label))):
        yield Paragraph(cautions, Badge("CAUTION"))
    yield _runs(comparison)
    reasons = (*_reasons(comparison), *map(word, comparison.caveats(label)))
    yield Points(say("heading_why"), list(map(Point, reasons)))


def _headline(comparison: Comparison) -> Paragraph:
    """The best of several runs may still have failed, and then nothing here is green."""
    passed = tuple(comparison.labels[run] for run in comparison.runs if run.verdict == "pass")
    who_passed = say("compare_passed", runs=passed) if passed else say("compare_none_passed")
    if not (winner := comparison.winner):
        return Paragraph(f"{say('compare_no_winner')} {who_passed}", Badge("NO WINNER"))
    if winner.verdict == "pass":
        return Paragraph(say("compare_winner_passed", run=comparison.labels[winner]), Badge("WINNER"))
    text = say("compare_winner_not_passed", run=comparison.labels[winner])
    return Paragraph(f"{text} {who_passed}", Badge("UNREADY WINNER"))


def _reasons(comparison: Comparison) -> Iterator[str]:
    pair, leader = comparison.closest, comparison.leader
    rival, several = pair.rival(leader), len(comparison.runs) > 2
    both = {"leader": comparison.labels[leader], "rival": comparison.labels[rival]}
    if not pair.paired:
        yield say("compare_nothing_paired", **both)
        return
    ours, theirs = (
        Facts("part_of", part=run.figures.clean.part, total=run.figures.clean.total) for run in (leader, rival)
    )
    yield say("compare_clean_closest" if several else "compare_clean", **both, ours=ours, theirs=theirs)
    wins, losses = (pair.wins, pair.losses) if leader is pair.first else (pair.losses, pair.wins)
    yield say("compare_flips", leader=both["leader"], wins=wins, losses=losses, paired=pair.paired)
    p_value = Facts("compare_p_corrected" if several else "compare_p", p=_p_value(pair.p_value))
    if comparison.winner:
        yield say("compare_not_chance", p=p_value)
    elif needed := comparison.cases_needed:
        yield say("compare_may_be_chance", p=p_value, needed=needed)
    else:
        yield say("compare_no_lead", needed=flips_to_decide(comparison.alpha))


def _p_value(value: float) -> str:
    """Never so short that it seems to lie on the line."""
    return f"{value:.2g}" if abs(value - ALPHA) > 0.001 else f"{value:.5g}"


def headings(comparison: Comparison) -> dict[ComparedRun, str]:
    """For columns. If any label is too long, each has its number, and keeps the end, where labels tend to differ."""
    labels = comparison.labels
    if all(len(label) <= HEADING_CHARS for label in labels.values()):
        return labels
    ends = (label if len(label) <= HEADING_CHARS else f"…{label[-HEADING_CHARS:]}" for label in labels.values())
    return {run: f"{number}. {end}" for number, (run, end) in enumerate(zip(labels, ends, strict=True), 1)}


def _runs(comparison: Comparison) -> Table:
    is_numbered, rows = headings(comparison) != comparison.labels, []
    for number, (run, label) in enumerate(comparison.labels.items(), 1):
        plan = run.manifest.plan
        how = say("compare_reviewed_by", pipeline=plan.pipeline, by=plan.reviewer) if plan.reviewer else plan.pipeline
        name = f"{number}. {label}" if is_numbered else label
        rows.append((name, Badge(run.verdict.upper()), how, run.name))
    header = term("model"), say("compare_own_verdict"), say("compare_pipeline"), say("compare_folder")
    return Table(say("compare_runs"), header, rows)


def figures(comparison: Comparison) -> Iterator[Table]:
    runs, header = comparison.runs, ["", *headings(comparison).values()]
    yield Table(say("compare_results"), header, _rows(runs, _results), say("compare_intervals"))
    if reviews := _rows(runs, _reviews):
        yield Table(say("compare_reviews"), header, reviews)
    fewest = min(run.figures.usage.calls for run in runs)
    yield Table(say("compare_cost"), header, _rows(runs, lambda found: _cost(found, fewest)))
    if len(runs) > 2:
        yield _pairs(comparison)


def _rows(runs: list[ComparedRun], column: Callable[[Figures], Column]) -> list[list[str]]:
    """A column for each run, without the rows that none of them fills."""
    columns = [column(run.figures) for run in runs]
    filled = [name for name in columns[0] if any(cells[name] for cells in columns)]
    return [[name, *(str(cells[name]) or "-" for cells in columns)] for name in filled]


def _rate(rate: Rate) -> str:
    if not rate.interval:
        return ""
    return say("compare_rate", part=rate.part, total=rate.total, low=rate.interval[0], high=rate.interval[1])


def _number(number: float | None, topic: str = "compare_count") -> str:
    return say(topic, number=number) if number else ""


def _results(found: Figures) -> Column:
    return {
        **{name: _rate(rate) for name, rate in rates(found).items()},
        say("compare_misfires"): _rate(found.misfires),
        **{say("compare_rated", level=term(level)): found.outcomes[level] for level in SEVERITIES},
        say("compare_unverified"): found.statuses["unverified"],
    }


def _reviews(found: Figures) -> Column:
    return {
        say("compare_reviews_right"): _rate(found.reviews_right),
        say("compare_drafts_caught"): _rate(found.drafts_caught),
        say("compare_drafts_approved"): _rate(found.drafts_approved),
        say("compare_reviews_unread"): _number(found.reviews_unread),
    }


def _cost(found: Figures, fewest: int) -> Column:
    usage = found.usage
    return {
        say("compare_calls"): f"{usage.calls:,}" + _number(usage.calls - fewest, "compare_extra"),
        say("compare_tokens_in"): _number(usage.input_tokens) + _number(usage.cached_tokens, "compare_cached"),
        say("compare_tokens_out"): _number(usage.output_tokens),
        say("compare_cold_call"): _number(usage.cold_seconds, "compare_seconds"),
        say("compare_median_call"): _number(usage.median_seconds, "compare_seconds"),
        say("compare_time"): _number(usage.seconds, "compare_seconds"),
        say("compare_price"): f"{usage.cost:.4f}" if usage.cost else "",
    }


def _pairs(comparison: Comparison) -> Table:
    names = headings(comparison)
    rows = [
        (names[p.first], names[p.second], f"{p.wins:,}", f"{p.losses:,}", f"{p.ties:,}", _p_value(p.p_value))
        for p in comparison.pairs
    ]
    topics = "compare_against", "compare_better", "compare_worse", "compare_same", "compare_p_column"
    return Table(say("compare_pairs"), [term("model"), *map(say, topics)], rows)


def _cases(comparison: Comparison, limit: int) -> Table:
    ids, names, rows = comparison.cases(), headings(comparison), []
    for id in ids[:limit]:
        cells = (cell(run.records[id]) if id in run.records else "-" for run in comparison.runs)
        notes = [names[run] for run in comparison.better(id)] + why_left_out(comparison, id)
        rows.append([id, *cells, ", ".join(notes)])
    remark = say("compare_more", count=len(ids) - limit) if len(ids) > limit else ""
    return Table(say("compare_cases"), (term("case"), *names.values(), say("compare_better_in")), rows, remark)


def why_left_out(comparison: Comparison, id: str) -> list[str]:
    reasons = dict.fromkeys(why for pair in comparison.pairs if (why := pair.result(id)) in LEFT_OUT)
    return [say("compare_left_out", why=Facts(f"left_out_{why}")) for why in reasons]


def cell(record: CaseRecord) -> Badge:
    worst, is_mixed = min(record.outcomes, key=OUTCOMES.index), len(set(record.outcomes)) > 1
    share = say("compare_clean_repeats", part=record.clean.count(True), total=len(record.clean)) if is_mixed else ""
    return Badge(worst, share)
