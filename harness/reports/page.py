"""`report.html`: the verdict, each owner's errors side by side, the charts, and the cases."""

from collections.abc import Iterator

from harness.analysis.figures import by_tag
from harness.analysis.summary import Summary
from harness.records import OWNERS, Owner
from harness.reports import charts, html, run
from harness.reports.case_list import CaseList
from harness.reports.document import escape
from harness.reports.wording import say, word

CARDS = 3  # of each owner; the case list has the rest
TABLE_ROWS = 10


def render(summary: Summary) -> Iterator[str]:
    subtitle = f"{run.subtitle(summary)} · {summary.manifest.created.replace('T', ' ').replace('Z', ' UTC')}"
    return html.page(summary.manifest.suite, subtitle, _body(summary))


def _body(summary: Summary) -> Iterator[str]:
    yield html.render([*run.overview(summary), *run.remarks(summary)])
    owners = [owner for owner in OWNERS if owner != "provider" or summary.findings[owner]]
    yield f'<div class="owners">{"".join(_column(summary, owner) for owner in owners)}</div>\n'
    severities, tags = charts.by_severity(summary.figures.outcomes), charts.by_tag(by_tag(summary.graded))
    yield f'<div class="charts">{severities}{tags}</div>\n'
    yield html.render([run.figures(summary)._replace(title="Figures"), *run.appendix(summary, TABLE_ROWS)])
    featured = [issue.result for owner in owners for issue in summary.findings[owner][:CARDS]]
    yield from CaseList(summary, featured).render()


def _column(summary: Summary, owner: Owner) -> str:
    errors = summary.errors(owner)
    total = f'<p class="total"><b>{len(errors):,}</b> {escape(run.breakdown(summary, owner))}</p>'
    cards = html.render(run.findings(summary, owner, CARDS))
    self_test = html.remark(f"In its self-test it {word(summary.self_test.facts)}." if owner == "grader" else "")
    return html.panel(say(f"errors_of_{owner}"), total + cards + self_test)
