"""What the report on one run says, in the order in which a reader needs it."""

from collections import Counter
from collections.abc import Iterator
from itertools import islice, takewhile

from harness.analysis.figures import Figures, Usage
from harness.analysis.summary import CaseFinding, Summary
from harness.records import OWNERS, Owner
from harness.reports import evidence
from harness.reports.document import Badge, Block, Card, Heading, Paragraph, Point, Points, Table
from harness.reports.wording import count, say, word
from harness.stats import Rate, bound_for_none, cases_for_bound, percent

TERMINAL_FINDINGS = 5  # of each owner
SECTIONS: dict[Owner, str] = {
    "model": "Model errors",
    "key": "Answer key errors",
    "grader": "Grader errors",
    "provider": "Provider trouble",
}


def title(summary: Summary) -> str:
    return f"{summary.manifest.suite}: {subtitle(summary)}"


def subtitle(summary: Summary) -> str:
    plan, cases = summary.manifest.plan, count(len(summary.graded.exam.cases), "case")
    how = [plan.model, *([f"{plan.pipeline} pipeline"] if plan.pipeline != "direct" else [])]
    size = f"{cases} × {plan.repeat} repeats" if plan.repeat > 1 else cases
    shard = [f"shard {plan.shard[0]} of {plan.shard[1]}"] if plan.shard else []
    return ", ".join([*how, size, *shard])


def at_a_terminal(summary: Summary, only_the_verdict: bool) -> Iterator[Block]:
    yield Heading(title(summary))
    blocks = document(summary, 1 if summary.stopped else TERMINAL_FINDINGS)
    yield from takewhile(lambda block: isinstance(block, Paragraph), blocks) if only_the_verdict else blocks
    yield Heading(f"Report: {summary.graded.run.folder / 'report.html'}")


def document(summary: Summary, limit: int, brief: bool = True) -> Iterator[Block]:
    """The whole report, with at most `limit` findings of each owner."""
    yield from remarks(summary)
    yield verdict(summary)
    yield Paragraph("Errors: " + ", ".join(tally(summary, o) for o in OWNERS if o != "provider" or summary.findings[o]))
    yield figures(summary)
    for owner, heading in SECTIONS.items():
        if summary.findings[owner]:
            yield Heading(heading)
            yield from findings(summary, owner, min(limit, _pressing(summary, owner)) if brief else limit)
    yield from appendix(summary, limit)


def _pressing(summary: Summary, owner: Owner) -> int:
    """How many findings a brief report shows: not the harmless or known ones, but for one as an example."""
    issues = summary.findings[owner]
    if owner == "provider":  # One outage would repeat itself in every case.
        return len({issue.finding.facts for issue in issues})
    return max(sum(summary.fails(r, f) or not (known or f.severity == "harmless") for r, f, _, known in issues), 1)


def overview(summary: Summary) -> Iterator[Block]:
    """The top of every report: may it go live, why, and what to do next."""
    yield Paragraph(say(f"live_{summary.verdict}"), Badge(summary.verdict.upper()))
    yield Points(say("heading_why"), [Point(word(reason)) for reason in summary.reasons])
    yield Points(say("heading_next"), [Point("See the findings.", f"harness review {summary.graded.run.folder}")])


def verdict(summary: Summary) -> Paragraph:
    return Paragraph(" ".join(map(word, summary.reasons)), summary.verdict.upper())


def remarks(summary: Summary) -> Iterator[Paragraph]:
    return map(Paragraph, _remarks(summary))


def _remarks(summary: Summary) -> Iterator[str]:
    manifest, plan = summary.manifest, summary.manifest.plan
    yield from map(word, manifest.remarks)
    if plan.grader:
        yield f"Graded by your own grader, {plan.grader}."
    if plan.judge and plan.vendor and plan.judge_vendor == plan.vendor:
        yield f"The judge and the examined model are from the same vendor ({plan.vendor}), so may share blind spots."
    if changed := [part for part in ("key", "catalog", "settings") if manifest.hashes[part] != manifest.asked[part]]:
        yield f"Regraded from saved replies, after a change of the {' and '.join(changed)}."


def tally(summary: Summary, owner: Owner) -> str:
    """Such as "model 3 (1 critical, 2 harmless)" or "key 1 (and 2 suspected)"."""
    parts = breakdown(summary, owner)
    return f"{owner} {len(summary.errors(owner)):,}" + (f" ({parts})" if parts else "")


def breakdown(summary: Summary, owner: Owner) -> str:
    issues, errors = summary.findings[owner], summary.errors(owner)
    levels = Counter("known" if i.known else i.finding.severity or i.finding.kind for i in errors if owner == "model")
    parts = [level if len(levels) == 1 else f"{number:,} {level}" for level, number in levels.items()]
    parts += [f"and {len(issues) - len(errors):,} suspected"] if len(issues) > len(errors) else []
    return ", ".join(parts)


def rates(found: Figures) -> dict[str, Rate]:
    return {
        "Clean attempts": found.clean,
        "Clean in every repeat": found.always_clean,
        "Wrong drafts fixed": found.drafts_fixed,
        "Right drafts kept": found.drafts_kept,
        "Settled without asking": found.settled,
    }


def figures(summary: Summary) -> Table:
    found, plan = summary.figures, summary.manifest.plan
    statuses = ", ".join(f"{found.statuses[status]:,} {status}" for status in ("clean", "flawed", "unverified"))
    repaired = f"; {found.repaired:,} repaired" if found.repaired else ""
    held = f"; {found.held:,} held for a ruling on the key" if found.held else ""
    rows = {
        "Attempts": f"{statuses} of {len(summary.graded.results):,}{held}{repaired}",
        **{name: str(rate) for name, rate in rates(found).items() if rate.total},
        "Critical misfires": _tell_misfires(found.misfires),
    }
    for origin, (clean, misfired) in summary.origins.items():
        rows[say(f"{origin}_cases")] = say("origin_rates", clean=str(clean), part=misfired.part, total=misfired.total)
    if found.reviews_right.total or found.reviews_unread:
        rows["Reviewer's verdict right"] = f"{found.reviews_right}; {found.reviews_unread:,} unreadable"
    if turns := found.turns_to_settle:
        rows["Turns to settle"] = f"{sum(turns) / len(turns):.1f} on average, in {count(len(turns), 'conversation')}"
    if found.reused:
        rows["Reused replies"] = f"{found.reused:,}"
    rows["Grader self-test"] = word(summary.self_test.facts)
    if plan.judge:
        rows["Judge agrees"] = f"{found.judge_agrees}; {found.unchecked:,} unchecked"
    for name, usage in (
        ("Calls", found.usage),
        ("Judge's calls", found.judge_usage),
        ("Second reader's calls", found.second_usage),
    ):
        if usage.calls:
            rows[name] = _tell_usage(usage)
    return Table("", (), list(rows.items()))


def _tell_misfires(misfired: Rate) -> str:
    unit = "case" if misfired.total == 1 else "cases"
    if misfired.part or not misfired.total:
        return misfired.tell(unit)
    bound, needed = bound_for_none(misfired.cases), cases_for_bound(0.01)
    advice = f"; under 1% takes {needed} cases" if misfired.cases < needed else ""
    return f"0 of {misfired.total:,} {unit} (true rate up to {percent(bound)}, one-sided 95%{advice})"


def _tell_usage(usage: Usage) -> str:
    parts = [f"{usage.calls:,}" + (f" in {usage.tries:,} tries" if usage.tries > usage.calls else "")]
    if usage.input_tokens or usage.output_tokens:
        parts += [f"{usage.input_tokens:,} tokens in ({usage.cached_tokens:,} cached), {usage.output_tokens:,} out"]
    if usage.median_seconds and usage.cold_seconds:
        parts += [f"median {usage.median_seconds:.2f} s, first call {usage.cold_seconds:.2f} s"]
    if usage.cost is not None:
        parts += [f"cost {usage.cost:.4f}"]
    return "; ".join(parts)


def findings(summary: Summary, owner: Owner, limit: int) -> Iterator[Card | Paragraph]:
    issues = summary.findings[owner]
    yield from (_card(summary, issue) for issue in issues[:limit])
    if rest := issues[limit:]:
        left = Counter("known" if issue.known else evidence.badge(issue.finding) for issue in rest)
        yield Paragraph(f"… and {', '.join(f'{n:,} more {badge}' for badge, n in left.items())}.")


def _card(summary: Summary, issue: CaseFinding) -> Card:
    graded, repeats = summary.graded, summary.manifest.plan.repeat
    remark = f", {issue.times} of {repeats} repeats" if repeats > 1 and issue.finding.owner != "key" else ""
    remark += " (known, so only a warning)" if issue.known else ""
    case, reply = graded.exam.suite.cases[issue.result.id], graded.answer(issue.result, issue.finding.turn)
    fix = evidence.fix_of(summary.audit, issue.result)
    return evidence.card(graded.exam, case, issue.finding, fix, reply, remark, issue.result.held)


def appendix(summary: Summary, limit: int) -> Iterator[Table]:
    yield from evidence.self_test_failures(summary.self_test)
    if unstable := summary.figures.unstable:
        rows = [(id, f"{rate.part} of {rate.total}") for id, rate in islice(unstable.items(), limit)]
        yield Table("Unstable cases", ("case", "clean repeats"), rows, _more(len(unstable), limit))
    if fixed := summary.fixed():
        yield Table("Known findings now fixed", ("case", "kind", "SKU"), fixed[:limit], _more(len(fixed), limit))
    for title, header, cells, remark in summary.tables:
        yield Table(word(title), list(map(word, header)), [list(map(word, row)) for row in cells], word(remark))


def _more(total: int, limit: int) -> str:
    return f"… and {total - limit:,} more, in summary.json." if total > limit else ""
