"""`report.html`: may it go live, each owner's errors side by side, the charts, and the cases."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, count

from harness.analysis.figures import by_tag, outcome
from harness.analysis.summary import Summary, rank
from harness.records import OUTCOMES, OWNERS, SEVERITIES, Case, Finding, Json, Owner, Result
from harness.reports import evidence, run
from harness.reports.document import escape
from harness.reports.pages import case_list, charts, html
from harness.reports.pages.attempts import MAX_ATTEMPTS, Attempts
from harness.reports.pages.embedded import embed
from harness.reports.wording import plainly, say, term

CARDS = 3  # of each owner; the case list has the rest
TABLE_ROWS = 10
Tags = Mapping[str, Counter[str]]


class RunAttempts(Attempts):
    """With what only the run's summary knows: the audit's fixes, and which findings are known or repeated."""

    def __init__(self, summary: Summary, on_page: int) -> None:
        super().__init__(summary.graded, on_page)
        self.summary = summary
        self._numbers: dict[tuple[str, Finding], int] = {}  # The repeats that show one finding give it one number.
        self._fresh = count()

    def record(self, case: Case, result: Result) -> Json:
        if self.summary.manifest.plan.repeat == 1:  # The last case will not come again.
            self._numbers.clear()
        return super().record(case, result)

    def finding(self, result: Result, finding: Finding) -> Json:
        number = self._numbers.setdefault((result.id, finding), next(self._fresh))
        return super().finding(result, finding) | {"number": number, "known": self.summary.is_known(result, finding)}

    def fix(self, result: Result) -> Json | None:
        return evidence.fix_of(self.summary.audit, result)


def render(summary: Summary) -> Iterator[str]:
    manifest, listed, untagged = summary.manifest, _listed(summary), say("page_untagged")
    tags = by_tag(summary.graded, untagged)
    attempts = RunAttempts(summary, len(listed))
    facts = {"shared": attempts.shared(), "goods": attempts.goods(), "repeats": manifest.plan.repeat}
    data = embed(attempts.rows(listed), facts | {"untagged": untagged})
    remarks = [_left_out(summary, listed), say("page_own_pipeline") if manifest.plan.own_catalog else ""]
    body = [*_top(summary, tags, untagged), case_list.render(say("page_cases"), _filters(summary, tags), remarks)]
    subtitle = f"{run.subtitle(summary)} · {manifest.created.replace('T', ' ').replace('Z', ' UTC')}"
    return html.page(manifest.suite, subtitle, body, data, "run.js")


def _top(summary: Summary, tags: Tags, untagged: str) -> Iterator[str]:
    yield f'<div class="answer">{html.render([*run.overview(summary), *run.remarks(summary)])}</div>\n'
    owners = (_column(summary, owner) for owner in summary.owners)
    yield f'<div class="owners">{"".join(owners)}</div>\n'
    yield html.render(run.since(summary, TABLE_ROWS))
    yield f'<div class="charts">{charts.by_outcome(summary.figures.outcomes)}{charts.by_tag(tags, untagged)}</div>\n'
    yield html.render([run.figures(summary), *run.appendix(summary, TABLE_ROWS)])


def _column(summary: Summary, owner: Owner) -> str:
    number = f"{len(summary.errors(owner)):,}"
    number = html.link(case_list.filtered("owner", owner), number) if summary.findings[owner] else number
    total = f'<p class="total"><b>{number}</b> {escape(run.breakdown(summary, owner))}</p>'
    cards = html.render(run.findings(summary, owner, CARDS))
    self_test = html.remark(say("page_self_test", test=plainly(summary.self_test.facts)) if owner == "grader" else "")
    return html.panel(say(f"errors_of_{owner}"), html.remark(say(f"about_{owner}")) + total + cards + self_test)


def _listed(summary: Summary) -> list[Result]:
    """Worst first. Where not all fit, those that a card links to and those that fault the exam have a place."""
    results = summary.graded.results
    flagged = sorted((result for result in results if result.findings), key=lambda one: min(map(rank, one.findings)))
    if len(flagged) > MAX_ATTEMPTS:
        featured = (one.result for found in summary.findings.values() for one in found[:CARDS])
        of_the_exam = (one.result for one in chain(summary.findings["key"], summary.findings["grader"]))
        wanted = dict.fromkeys((one.id, one.repeat) for one in chain(featured, of_the_exam, flagged))
        kept = set(list(wanted)[:MAX_ATTEMPTS])
        return [result for result in flagged if (result.id, result.repeat) in kept]
    return (flagged + [result for result in results if not result.findings])[:MAX_ATTEMPTS]


def _left_out(summary: Summary, listed: Sequence[Result]) -> str:
    total = len(summary.graded.results)
    if len(listed) == total:
        return ""
    left = summary.figures.outcomes - Counter(map(outcome, listed))
    counts = tuple(say("page_counted", name=term(name), count=left[name]) for name in OUTCOMES if left[name])
    return say("page_left_out", count=len(listed), total=total, counts=counts)


def _filters(summary: Summary, tags: Tags) -> Iterator[str]:
    """Owner, certainty and severity count findings, as the owners' totals do. The others count as the charts do."""
    levels = Counter(one.finding.severity or one.finding.certainty for one in chain(*summary.findings.values()))

    def counted(counts: Mapping[str, int]) -> dict[str, str]:
        return {key: say("page_option", name=term(key), count=count) for key, count in counts.items() if count}

    owners = {str(owner): _owner_option(summary, owner) for owner in OWNERS if summary.findings[owner]}
    yield case_list.choice("owner", say("page_owner"), owners)
    yield case_list.choice("certainty", say("page_certainty"), counted({c: levels[c] for c in ("proven", "suspected")}))
    yield case_list.choice("severity", say("page_severity"), counted({level: levels[level] for level in SEVERITIES}))
    yield case_list.choice("outcome", say("page_outcome"), counted({o: summary.figures.outcomes[o] for o in OUTCOMES}))
    tagged = {tag: say("page_option", name=tag, count=tags[tag].total()) for tag in sorted(tags)}
    yield case_list.choice("tag", say("page_tag"), tagged)


def _owner_option(summary: Summary, owner: Owner) -> str:
    errors, suspected = len(summary.errors(owner)), summary.suspected(owner)
    topic = "page_option_and_suspected" if suspected else "page_option"
    return say(topic, name=say(f"errors_of_{owner}"), count=errors, suspected=suspected)
