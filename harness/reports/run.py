"""What the report on one run says, in the order in which a reader needs it."""

from collections import Counter
from collections.abc import Iterator
from itertools import islice

from harness.analysis.figures import Figures, Usage
from harness.analysis.summary import CaseFinding, Summary
from harness.records import BASELINE, OWNERS, Facts, Owner
from harness.reports import advice, evidence, goods
from harness.reports.commands import Typed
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
    how = [plan.model, *([say("run_pipeline", name=plan.pipeline)] if plan.pipeline != "direct" else [])]
    size = say("run_repeats" if plan.repeat > 1 else "run_cases", cases=cases, repeats=plan.repeat)
    shard = [say("run_shard", part=plan.shard[0], total=plan.shard[1])] if plan.shard else []
    return ", ".join([*how, size, *shard])


def at_a_terminal(summary: Summary, only_the_verdict: bool, typed: Typed) -> Iterator[Block]:
    yield Heading(title(summary))
    if only_the_verdict:
        yield from (*remarks(summary), *overview(summary, typed), owners(summary))
        yield from islice(since(summary, 0), 1)
    else:
        yield from document(summary, 1 if summary.stopped else TERMINAL_FINDINGS, typed=typed)
    yield Heading(say("report_is_at", path=str(summary.graded.run.folder / "report.html")))


def document(summary: Summary, limit: int, brief: bool = True, typed: Typed | None = None) -> Iterator[Block]:
    """The whole report, with at most `limit` findings of each owner."""
    yield from remarks(summary)
    yield from overview(summary, typed)
    yield owners(summary)
    yield from since(summary, limit)
    yield figures(summary)
    for owner in OWNERS:
        if summary.findings[owner]:
            yield Heading(say(f"errors_of_{owner}"))
            yield from findings(summary, owner, min(limit, _pressing(summary, owner)) if brief else limit)
    yield from appendix(summary, limit)


def comment(summary: Summary) -> Iterator[Block]:
    """Short enough for a pull request, however large the run."""
    yield from overview(summary)
    yield owners(summary)
    yield from since(summary, COMMENT_ROWS)
    issues = (issue for owner in OWNERS for issue in summary.findings[owner])
    if blocking := [one for one in issues if summary.fails(one.result, one.finding) or one.finding.leaves_open]:
        yield Heading(say("heading_worst"))
        yield from (evidence.gist(_card(summary, issue)) for issue in blocking[:COMMENT_FINDINGS])
    yield Paragraph(say("rest_is_in_the_report"))


def _pressing(summary: Summary, owner: Owner) -> int:
    """How many findings a brief report shows: not the harmless or known ones, but for one as an example."""
    issues = summary.findings[owner]
    if owner == "provider":  # One outage would repeat itself in every case.
        return len({issue.finding.facts for issue in issues})
    return max(sum(summary.fails(r, f) or not (known or f.severity == "harmless") for r, f, _, known in issues), 1)


def overview(summary: Summary, typed: Typed | None = None) -> Iterator[Block]:
    """The top of every report: may it go live, why, and what to do next. Only a terminal is given `typed`."""
    yield verdict(summary)
    yield Points(say("heading_why"), [Point(clip(plainly(reason), REASON_CHARS)) for reason in _reasons(summary)])
    yield Points(say("heading_next"), advice.next_steps(summary, typed or {}), is_numbered=True)


def verdict(summary: Summary) -> Paragraph:
    topic = f"live_{summary.verdict}"
    if summary.verdict == "pass":
        topic = (
            "live_baseline" if summary.manifest.plan.model == BASELINE else "live_part" if summary.is_partial else topic
        )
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
    shown = (owner for owner in OWNERS if owner != "provider" or summary.findings[owner])
    return evidence.owners({owner: _tally(summary, owner) for owner in shown})


def _tally(summary: Summary, owner: Owner) -> str:
    """Such as "3 (1 critical, 2 harmless)" or "1 (and 2 suspected)"."""
    parts = breakdown(summary, owner)
    return f"{len(summary.errors(owner)):,}" + (f" ({parts})" if parts else "")


def breakdown(summary: Summary, owner: Owner) -> str:
    issues, errors = summary.findings[owner], summary.errors(owner)
    levels = Counter("known" if i.known else i.finding.severity or i.finding.kind for i in errors if owner == "model")
    parts = [term(level) if len(levels) == 1 else say("so_many", count=n, what=level) for level, n in levels.items()]
    parts += [say("and_suspected", count=len(issues) - len(errors))] if len(issues) > len(errors) else []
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
    statuses = {status: found.statuses[status] for status in ("clean", "flawed", "unverified")}
    attempts = [say("attempts_by_status", **statuses, total=found.attempts)]
    attempts += [say("attempts_held", count=found.held)] if found.held else []
    attempts += [say("attempts_repaired", count=found.repaired)] if found.repaired else []
    rows = {
        say("figure_attempts"): "; ".join(attempts),
        **{name: word(rate.facts()) for name, rate in rates(found).items() if rate.total},
        say("figure_misfires"): _tell_misfires(found.misfires),
    }
    for origin, (clean, misfired) in summary.origins.items():
        told = say("origin_rates", clean=clean.facts(), part=misfired.part, total=misfired.total)
        rows[say(f"{origin}_cases")] = told
    if found.reviews_right.total or found.reviews_unread:
        rows[say("figure_reviews")] = say("and_unread", rate=found.reviews_right.facts(), count=found.reviews_unread)
    if turns := found.turns_to_settle:
        rows[say("figure_turns")] = say("turns_on_average", mean=sum(turns) / len(turns), count=len(turns))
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


def _tell_misfires(misfired: Rate) -> str:
    if misfired.part or not misfired.total:
        return word(misfired.facts("part_of_cases"))
    bound, needed = bound_for_none(misfired.cases), cases_for_bound(0.01)
    topic = "no_misfire_in_few" if misfired.cases < needed else "no_misfire"
    return say(topic, total=misfired.total, bound=bound, needed=needed)


def _tell_usage(usage: Usage) -> str:
    parts = ["usage_tries" if usage.tries > usage.calls else "usage_calls"]
    parts += ["usage_tokens"] if usage.input_tokens or usage.output_tokens else []
    parts += ["usage_seconds"] if usage.median_seconds and usage.cold_seconds else []
    parts += ["usage_cost"] if usage.cost is not None else []
    return "; ".join(say(topic, **usage._asdict()) for topic in parts)


def findings(summary: Summary, owner: Owner, limit: int) -> Iterator[Card | Paragraph]:
    issues = summary.findings[owner]
    yield from (_card(summary, issue) for issue in issues[:limit])
    if rest := issues[limit:]:
        left = Counter("known" if issue.known else evidence.badge(issue.finding).key for issue in rest)
        counts = tuple(Facts("so_many_more", count=number, what=badge) for badge, number in left.items())
        yield Paragraph(say("and_these_more", counts=counts))


def _card(summary: Summary, issue: CaseFinding) -> Card:
    graded, repeats, (result, finding, times, is_known) = summary.graded, summary.manifest.plan.repeat, issue
    case, fix = graded.exam.suite.cases[result.id], evidence.fix_of(summary.audit, result)
    card = evidence.card(graded.exam, case, finding, fix, evidence.replies(graded, result), result.held)
    remark = say("in_repeats", times=times, repeats=repeats) if repeats > 1 and finding.owner != "key" else ""
    remark += say("only_a_warning") if is_known else ""
    return card._replace(place=card.place + remark, repeat=result.repeat)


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
