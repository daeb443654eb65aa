"""What the report on one run says, in the order in which a reader needs it."""

from collections import Counter
from collections.abc import Iterator
from itertools import islice

from harness.analysis.figures import Figures, Usage
from harness.analysis.summary import CaseFinding, Summary
from harness.records import BASELINE, OWNERS, Facts, Owner
from harness.reports import advice, evidence, goods
from harness.reports.commands import GivenFlags
from harness.reports.document import Badge, Block, Card, Heading, Paragraph, Point, Points, Table, Term, clip, more
from harness.reports.wording import plainly, say, term, word
from harness.stats import Rate, bound_for_none, cases_for_bound

TERMINAL_FINDINGS = 5  # of each owner
COMMENT_FINDINGS, COMMENT_ROWS = 5, 10  # in all of summary.md, and in each of its tables
REASON_CHARS = 600


def title(summary: Summary) -> str:
    return f"{summary.manifest.suite}: {subtitle(summary)}"


def subtitle(summary: Summary) -> str:
    plan, cases = summary.manifest.plan, len(summary.graded.exam.cases)
    parts = [plan.model]
    if plan.pipeline != "direct":
        parts.append(say("run_pipeline", name=plan.pipeline))
    parts.append(say("run_repeats" if plan.repeat > 1 else "run_cases", cases=cases, repeats=plan.repeat))
    if plan.shard:
        parts.append(say("run_shard", part=plan.shard[0], total=plan.shard[1]))
    return ", ".join(parts)


def at_a_terminal(summary: Summary, only_the_verdict: bool, flags: GivenFlags) -> Iterator[Block]:
    yield Heading(title(summary))
    if only_the_verdict:
        yield from (*remarks(summary), *overview(summary, flags), owners(summary))
        yield from islice(since(summary, 0), 1)
    else:
        yield from document(summary, 1 if summary.stopped else TERMINAL_FINDINGS, flags=flags)
    yield Heading(say("report_is_at", path=str(summary.graded.run.folder / "report.html")))


def document(summary: Summary, limit: int, brief: bool = True, flags: GivenFlags | None = None) -> Iterator[Block]:
    """The whole report, with at most `limit` findings of each owner."""
    yield from remarks(summary)
    yield from overview(summary, flags)
    yield owners(summary)
    yield from since(summary, limit)
    yield figures(summary)
    for owner in OWNERS:
        if summary.findings[owner]:
            yield Heading(say(f"errors_of_{owner}"))
            yield from findings(summary, owner, min(limit, _worth_showing(summary, owner)) if brief else limit)
    yield from appendix(summary, limit)


def comment(summary: Summary) -> Iterator[Block]:
    """Short enough for a pull request, however large the run."""
    yield from overview(summary)
    yield owners(summary)
    yield from since(summary, COMMENT_ROWS)
    found = (one for owner in OWNERS for one in summary.findings[owner])
    if blocking := [one for one in found if summary.fails(one.result, one.finding) or one.finding.leaves_open]:
        yield Heading(say("heading_worst"))
        yield from (evidence.gist(_card(summary, one)) for one in blocking[:COMMENT_FINDINGS])
    yield Paragraph(say("rest_is_in_the_report"))


def _worth_showing(summary: Summary, owner: Owner) -> int:
    """How many findings a brief report shows: not the harmless or known ones, but for one as an example."""
    found = summary.findings[owner]
    if owner == "provider":  # One outage would repeat itself in every case.
        return len({one.finding.facts for one in found})
    minor = [one for one in found if one.known or one.finding.severity == "harmless"]
    return max(len(found) - sum(not summary.fails(one.result, one.finding) for one in minor), 1)


def overview(summary: Summary, flags: GivenFlags | None = None) -> Iterator[Block]:
    """The top of every report: may it go live, why, and what to do next. Only a terminal is given `flags`."""
    yield verdict(summary)
    yield Points(say("heading_why"), [Point(clip(plainly(reason), REASON_CHARS)) for reason in _reasons(summary)])
    yield Points(say("heading_next"), advice.next_steps(summary, flags or {}), is_numbered=True)


def verdict(summary: Summary) -> Paragraph:
    topic = f"live_{summary.verdict}"
    if summary.verdict == "pass" and summary.manifest.plan.model == BASELINE:
        topic = "live_baseline"
    elif summary.verdict == "fail" and summary.manifest.plan.model == BASELINE:
        topic = "live_baseline_failed"
    elif summary.verdict == "pass" and summary.is_partial:
        topic = "live_part"
    return Paragraph(say(topic), Badge(summary.verdict.upper()))


def _reasons(summary: Summary) -> Iterator[Facts]:
    yield from summary.reasons
    misfired = summary.figures.misfires
    if summary.verdict == "pass" and misfired.cases and not misfired.part:
        yield Facts("pass_is_no_promise", cases=misfired.cases, bound=bound_for_none(misfired.cases))


def remarks(summary: Summary) -> Iterator[Paragraph]:
    return map(Paragraph, _remarks(summary))


def _remarks(summary: Summary) -> Iterator[str]:
    manifest, plan = summary.manifest, summary.manifest.plan
    yield from map(evidence.remark, manifest.remarks)
    if plan.grader:
        yield say("own_grader", grader=plan.grader)
    if plan.judge and plan.vendor and plan.judge_vendor == plan.vendor:
        yield say("same_vendor", vendor=plan.vendor)
    if changed := [part for part in ("key", "catalog", "settings") if manifest.hashes[part] != manifest.asked[part]]:
        yield say("regraded_after", parts=tuple(map(term, changed)))


def owners(summary: Summary) -> Table:
    """How many errors each has, and who each is."""
    return evidence.owners({owner: _tally(summary, owner) for owner in summary.owners})


def _tally(summary: Summary, owner: Owner) -> str:
    """Such as "3 (1 critical, 2 harmless)" or "1 (and 2 suspected)"."""
    parts = breakdown(summary, owner)
    return f"{len(summary.errors(owner)):,}" + (f" ({parts})" if parts else "")


def breakdown(summary: Summary, owner: Owner) -> str:
    errors = summary.errors(owner) if owner == "model" else []
    levels = Counter("known" if one.known else one.finding.severity or one.finding.kind for one in errors)
    parts = [term(level) if len(levels) == 1 else say("so_many", count=n, what=level) for level, n in levels.items()]
    if suspected := summary.suspected(owner):
        parts.append(say("and_suspected", count=suspected))
    return ", ".join(parts)


def since(summary: Summary, limit: int) -> Iterator[Block]:
    """What got worse and better, if an earlier run was named."""
    if summary.changes:
        from harness.reports import changes

        yield from changes.document(summary, limit)


def rates(found: Figures) -> dict[str, Rate]:
    return {
        say("figure_clean"): found.clean,
        say("figure_always_clean"): found.always_clean,
        say("figure_drafts_fixed"): found.drafts_fixed,
        say("figure_drafts_kept"): found.drafts_kept,
        say("figure_settled"): found.settled,
    }


def figures(summary: Summary) -> Table:
    found, plan = summary.figures, summary.manifest.plan
    rows = {
        say("figure_attempts"): _tell_attempts(found),
        **{name: word(rate.facts()) for name, rate in rates(found).items() if rate.total},
        say("figure_misfires"): _tell_misfires(found.misfires),
    }
    for origin, (clean, misfired) in summary.origins.items():
        told = say("origin_rates", clean=clean.facts(), part=misfired.part, total=misfired.total)
        rows[say(f"{origin}_cases")] = told
    if found.reviews_right.total or found.reviews_unread:
        rows[say("figure_reviews")] = say("and_unread", rate=found.reviews_right.facts(), count=found.reviews_unread)
    if found.turns_to_settle:
        rows[say("figure_turns")] = say(
            "turns_on_average", mean=found.turns_to_settle, count=found.settled_conversations
        )
    if found.reused:
        rows[say("figure_reused")] = f"{found.reused:,}"
    rows[say("figure_self_test")] = say("self_test_in_brief", **summary.self_test.counts)
    if plan.judge:
        rows[say("figure_judge")] = say("and_unchecked", rate=found.judge_agrees.facts(), count=found.unchecked)
    for topic, usage in (
        ("figure_calls", found.usage),
        ("figure_judge_calls", found.judge_usage),
        ("figure_second_calls", found.second_usage),
    ):
        if usage.calls:
            rows[say(topic)] = _tell_usage(usage)
    return Table(say("heading_figures"), (), list(rows.items()))


def _tell_attempts(found: Figures) -> str:
    statuses = {status: found.statuses[status] for status in ("clean", "flawed", "unverified")}
    parts = [say("attempts_by_status", **statuses, total=found.attempts)]
    if found.held:
        parts.append(say("attempts_held", count=found.held))
    if found.repaired:
        parts.append(say("attempts_repaired", count=found.repaired))
    return "; ".join(parts)


def _tell_misfires(misfired: Rate) -> str:
    if misfired.part or not misfired.total:
        return word(misfired.facts("part_of_cases"))
    bound, needed = bound_for_none(misfired.cases), cases_for_bound(0.01)
    topic = "no_misfire_in_few" if misfired.cases < needed else "no_misfire"
    return say(topic, total=misfired.total, bound=bound, needed=needed)


def _tell_usage(usage: Usage) -> str:
    topics = {
        "usage_tries" if usage.tries > usage.calls else "usage_calls": True,
        "usage_tokens": usage.input_tokens or usage.output_tokens,
        "usage_seconds": usage.median_seconds and usage.cold_seconds,
        "usage_cost": usage.cost is not None,
    }
    return "; ".join(say(topic, **usage._asdict()) for topic, applies in topics.items() if applies)


def findings(summary: Summary, owner: Owner, limit: int) -> Iterator[Card | Paragraph]:
    found = summary.findings[owner]
    yield from (_card(summary, one) for one in found[:limit])
    if rest := found[limit:]:
        left = Counter("known" if one.known else evidence.badge(one.finding).key for one in rest)
        counts = tuple(Facts("so_many_more", count=number, what=badge) for badge, number in left.items())
        yield Paragraph(say("and_these_more", counts=counts))


def _card(summary: Summary, found: CaseFinding) -> Card:
    result, finding, times, is_known = found
    graded, repeats = summary.graded, summary.manifest.plan.repeat
    case, fix = graded.exam.suite.cases[result.id], evidence.fix_of(summary.audit, result)
    card = evidence.card(graded.exam, case, finding, fix, evidence.replies(graded, result), result.held)
    place = card.place
    if repeats > 1 and finding.owner != "key":
        place += say("in_repeats", times=times, repeats=repeats)
    if is_known:
        place += say("only_a_warning")
    return card._replace(place=place, repeat=result.repeat)


def appendix(summary: Summary, limit: int) -> Iterator[Table]:
    yield from evidence.self_test_failures(summary.self_test)
    if unstable := summary.figures.unstable:
        rows = [(id, say("part_of", part=rate.part, total=rate.total)) for id, rate in islice(unstable.items(), limit)]
        yield Table(say("heading_unstable"), (Term("case"), Term("clean repeats")), rows, more(len(unstable), limit))
    if fixed := summary.fixed():
        catalog, header = summary.graded.exam.suite.catalog, (Term("case"), Term("kind"), Term("item"))
        gone = [(id, kind, goods.line(catalog, sku)) for id, kind, sku in fixed[:limit]]
        yield Table(say("heading_fixed"), header, gone, more(len(fixed), limit))
    for title, names, cells, remark in summary.tables:
        yield Table(word(title), list(map(word, names)), [list(map(word, row)) for row in cells], word(remark))
