"""What the comparison of several runs says, and its files."""

from collections.abc import Callable, Iterator
from pathlib import Path

from harness.analysis.compare import LEFT_OUT, CaseRecord, ComparedRun, Comparison
from harness.analysis.figures import Figures
from harness.files import write_text
from harness.records import OUTCOMES, SEVERITIES, Facts, Json
from harness.reports import charts, html, markdown
from harness.reports.document import Badge, Block, Heading, Paragraph, Table
from harness.reports.run import rates
from harness.reports.wording import count, in_language, word
from harness.reports.write import write_json
from harness.stats import ALPHA, Rate, flips_to_decide, percent

TERMINAL_CASES, MARKDOWN_CASES, HTML_CASES = 12, 100, 500
LABEL_CHARS = 26
Column = dict[str, str | int]  # a run's cells, by the name of their row


def write(comparison: Comparison, folder: Path) -> None:
    name = title(comparison)
    with in_language("en"):
        write_json(folder / "comparison.json", to_json(comparison))
    write_text(folder / "comparison.md", [markdown.render(name, document(comparison, MARKDOWN_CASES))])
    chart = charts.by_run({run.name: run.figures.outcomes for run in comparison.runs})
    body = [html.render(verdict(comparison)), chart, html.render(tables(comparison, HTML_CASES))]
    write_text(folder / "comparison.html", html.page(name, "", body))


def to_json(comparison: Comparison) -> Json:
    unlike = (
        id
        for id in comparison.cases()
        if not all(id in r.records and all(r.records[id].clean) for r in comparison.runs)
    )
    return {
        "runs": [run.to_json() for run in comparison.runs],
        "p_value": comparison.p_value,
        "winner": comparison.winner.name if comparison.winner else None,
        "cases_needed": comparison.cases_needed,
        "warnings": [*map(word, comparison.cautions()), *map(word, comparison.caveats())],
        "pairs": [pair.to_json() for pair in comparison.pairs],
        "cases": {id: [r.records[id].outcomes if id in r.records else None for r in comparison.runs] for id in unlike},
    }


def at_a_terminal(comparison: Comparison, folder: Path | None) -> Iterator[Block]:
    yield Heading(title(comparison))
    yield from document(comparison, TERMINAL_CASES)
    if folder:
        yield Heading(f"Comparison: {folder / 'comparison.html'}")


def title(comparison: Comparison) -> str:
    suites = dict.fromkeys(run.manifest.suite for run in comparison.runs)
    return f"{', '.join(suites)}: {len(comparison.runs)} runs compared"


def document(comparison: Comparison, limit: int) -> Iterator[Block]:
    yield from verdict(comparison)
    yield from tables(comparison, limit)


def verdict(comparison: Comparison) -> Iterator[Paragraph]:
    yield Paragraph(" ".join(_reasons(comparison)), "WINNER" if comparison.winner else "NO WINNER")
    if cautions := " ".join(map(word, comparison.cautions())):
        yield Paragraph(cautions, "CAUTION")
    yield from (Paragraph(word(caveat)) for caveat in comparison.caveats())


def _reasons(comparison: Comparison) -> Iterator[str]:
    pair, leader = comparison.closest, comparison.leader
    rival = pair.rival(leader)
    if not pair.paired:
        yield f"No case can be paired between {leader.name} and {rival.name}."
        return
    wins, losses = (pair.wins, pair.losses) if leader is pair.first else (pair.losses, pair.wins)
    ours, theirs = (f"{run.figures.clean.part:,} of {run.figures.clean.total:,}" for run in (leader, rival))
    several = len(comparison.runs) > 2
    whose = f"its closest rival, {rival.name}" if several else rival.name
    yield f"{leader.name} has {ours} attempts clean, against {theirs} for {whose}."
    yield f"It is better on {wins:,} and worse on {losses:,} of {count(pair.paired, 'paired case')},"
    p_value = f"p = {_p(pair.p_value)}{', corrected' * several}"
    if comparison.winner:
        yield f"which is more than chance explains ({p_value})."
    elif needed := comparison.cases_needed:
        yield f"which could be chance ({p_value})."
        yield f"To confirm a lead of this size would take about {needed:,} cases, graded in both runs."
    else:
        yield f"so it has no lead. A win takes at least {flips_to_decide(comparison.alpha)} cases that flip one way."


def _p(value: float) -> str:
    """Never so short that it seems to lie on the line."""
    return f"{value:.2g}" if abs(value - ALPHA) > 0.001 else f"{value:.5g}"


def tables(comparison: Comparison, limit: int) -> Iterator[Table]:
    runs = comparison.runs
    short = all(len(run.name) <= LABEL_CHARS for run in runs)
    labels = {run: run.name if short else f"run {number}" for number, run in enumerate(runs, 1)}
    header = ["", *labels.values()]
    listed = [(run.name if short else f"{labels[run]}: {run.name}", *_made_by(run)) for run in runs]
    yield Table("Runs", ("run", "model", "pipeline"), listed)
    yield Table("Results", header, _rows(runs, _results), "In brackets: the 95% interval, with repeats as one case.")
    if reviews := _rows(runs, _reviews):
        yield Table("The reviewer's own verdicts", header, reviews)
    fewest = min(run.figures.usage.calls for run in runs)
    yield Table("Cost", header, _rows(runs, lambda figures: _cost(figures, fewest)))
    if len(runs) > 2:
        yield _pairs(comparison, labels)
    yield _cases(comparison, labels, limit)


def _made_by(run: ComparedRun) -> tuple[str, str]:
    plan = run.manifest.plan
    return plan.model, plan.pipeline + (f" by {plan.reviewer}" if plan.reviewer else "")


def _rows(runs: list[ComparedRun], column: Callable[[Figures], Column]) -> list[list[str]]:
    """A column for each run, without the rows that none of them fills."""
    columns = [column(run.figures) for run in runs]
    filled = [name for name in columns[0] if any(cells[name] for cells in columns)]
    return [[name, *(str(cells[name]) or "-" for cells in columns)] for name in filled]


def _rate(rate: Rate) -> str:
    return f"{rate.part}/{rate.total} ({' to '.join(map(percent, rate.interval))})" if rate.interval else ""


def _number(number: float | None, form: str = "{:,}") -> str:
    return form.format(number) if number else ""


def _results(figures: Figures) -> Column:
    return {
        **{name: _rate(rate) for name, rate in rates(figures).items()},
        "Cases with a critical misfire": _rate(figures.misfires),
        **{f"Attempts rated {level}": figures.outcomes[level] for level in SEVERITIES},
        "Attempts unverified": figures.statuses["unverified"],
    }


def _reviews(figures: Figures) -> Column:
    return {
        "Verdicts right": _rate(figures.reviews_right),
        "Wrong drafts called wrong": _rate(figures.drafts_caught),
        "Right drafts called right": _rate(figures.drafts_approved),
        "Verdicts that could not be read": _number(figures.reviews_unread),
    }


def _cost(figures: Figures, fewest: int) -> Column:
    usage = figures.usage
    return {
        "Calls": f"{usage.calls:,}" + _number(usage.calls - fewest, " ({:,} extra)"),
        "Tokens in": _number(usage.input_tokens) + _number(usage.cached_tokens, " ({:,} cached)"),
        "Tokens out": _number(usage.output_tokens),
        "First call (cold)": _number(usage.cold_seconds, "{:.2f} s"),
        "Median of the other calls": _number(usage.median_seconds, "{:.2f} s"),
        "Time in calls": _number(usage.seconds, "{:,.2f} s"),
        "Price": _number(usage.cost, "{:.4f}"),
    }


def _pairs(comparison: Comparison, labels: dict[ComparedRun, str]) -> Table:
    rows = [
        (labels[p.first], labels[p.second], f"{p.wins:,}", f"{p.losses:,}", f"{p.ties:,}", _p(p.p_value))
        for p in comparison.pairs
    ]
    return Table("Each pair", ("run", "against", "better", "worse", "same", "corrected p"), rows)


def _cases(comparison: Comparison, labels: dict[ComparedRun, str], limit: int) -> Table:
    ids, rows = comparison.cases(), []
    for id in ids[:limit]:
        records = [run.records.get(id) for run in comparison.runs]
        reasons = dict.fromkeys(why for pair in comparison.pairs if (why := pair.result(id)) in LEFT_OUT)
        notes = [labels[run] for run in comparison.better(id)] + [
            f"(left out: {word(Facts(f'left_out_{why}'))})" for why in reasons
        ]
        rows.append([id, *map(_cell, records), ", ".join(notes)])
    remark = f"… and {len(ids) - limit:,} more; the JSON form lists every flip." if len(ids) > limit else ""
    return Table("Cases, flips first", ("case", *labels.values(), "better in"), rows, remark)


def _cell(record: CaseRecord | None) -> str:
    if record is None:
        return "-"
    worst, mixed = min(record.outcomes, key=OUTCOMES.index), len(set(record.outcomes)) > 1
    return Badge(worst, f"({record.clean.count(True)}/{len(record.clean)} clean)" if mixed else "")
