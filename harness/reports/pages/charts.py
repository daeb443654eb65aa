"""Bar charts of attempts by outcome. The bars are SVG, since the page's policy allows no inline style."""

from collections import Counter
from collections.abc import Callable, Mapping

from harness.records import OUTCOMES
from harness.reports.document import escape
from harness.reports.pages.case_list import filtered
from harness.reports.pages.html import link, panel, remark
from harness.reports.wording import say, term

MAX_TAGS = 20
MIN_WIDTH = 0.012  # of the bar, so that one misfire among 100,000 attempts still shows


def by_outcome(outcomes: Counter[str]) -> str:
    def row(name: str) -> str:
        label = link(filtered("outcome", name), term(name)) if outcomes[name] else escape(term(name))
        return _row(label, Counter({name: outcomes[name]}), outcomes.total(), f"{outcomes[name]:,}")

    chart = f'<div class="chart">{"".join(map(row, OUTCOMES))}</div>'
    return panel(say("page_by_outcome"), chart + remark(say("page_by_worst")))


def by_tag(tags: Mapping[str, Counter[str]], untagged: str) -> str:
    worst_first = sorted(tags, key=lambda tag: [-tags[tag][name] / tags[tag].total() for name in OUTCOMES])
    shown = {tag: tags[tag] for place, tag in enumerate(worst_first) if place < MAX_TAGS or tag == untagged}
    note = say("page_worst_tags", count=len(shown), total=len(tags)) if len(shown) < len(tags) else ""
    note = say("page_no_tags") if worst_first == [untagged] else note
    return panel(say("page_by_tag"), _stacked(shown, lambda tag: link(filtered("tag", tag), tag)) + remark(note))


def by_run(runs: Mapping[str, Counter[str]]) -> str:
    return panel(say("page_by_outcome"), _stacked(runs, escape))


def _stacked(groups: Mapping[str, Counter[str]], label: Callable[[str], str]) -> str:
    rows = (
        _row(label(name), counts, counts.total(), say("page_clean_of", part=counts["clean"], total=counts.total()))
        for name, counts in groups.items()
    )
    shown = (name for name in OUTCOMES if any(counts[name] for counts in groups.values()))
    legend = "".join(f'<span class="{name}">{escape(term(name))}</span>' for name in shown)
    return f'<div class="chart">{"".join(rows)}</div><p class="legend">{legend}</p>'


def _row(label: str, counts: Counter[str], total: int, figure: str) -> str:
    """`label` is HTML already."""
    start, parts = 0.0, []
    for name in filter(counts.get, OUTCOMES):
        width = max(counts[name] / total, MIN_WIDTH)
        place = f'x="{start:.2%}" width="{width:.2%}" height="100%"'
        parts.append(f'<rect class="{name}" {place}><title>{escape(term(name))}: {counts[name]:,}</title></rect>')
        start += width
    return f'<span>{label}</span><svg role="img">{"".join(parts)}</svg><span>{escape(figure)}</span>\n'
