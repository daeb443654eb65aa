"""Bar charts of attempts by outcome. The bars are SVG, since the page's policy allows no inline style."""

from collections import Counter
from collections.abc import Mapping

from harness.records import OUTCOMES
from harness.reports.document import escape
from harness.reports.html import panel, remark

MAX_TAGS = 20
MIN_WIDTH = 0.006  # of the bar, so that one misfire among 100,000 attempts still shows


def by_severity(outcomes: Counter[str]) -> str:
    total = outcomes.total()
    rows = (_row(name, Counter({name: outcomes[name]}), total, f"{outcomes[name]:,}") for name in OUTCOMES)
    return panel(
        "By severity", f'<div class="chart">{"".join(rows)}</div>{remark("Attempts, by their worst finding.")}'
    )


def by_tag(tags: Mapping[str, Counter[str]]) -> str:
    if not tags:
        return panel("By tag", remark('No case has "tags". Add some to see where the errors gather.'))
    worst_first = sorted(tags, key=lambda tag: [-tags[tag][name] / tags[tag].total() for name in OUTCOMES])
    left_out = f"The worst {MAX_TAGS} of {len(tags):,} tags." if len(tags) > MAX_TAGS else ""
    return panel("By tag", _stacked({tag: tags[tag] for tag in worst_first[:MAX_TAGS]}) + remark(left_out))


def by_run(runs: Mapping[str, Counter[str]]) -> str:
    return panel("Attempts by outcome", _stacked(runs))


def _stacked(groups: Mapping[str, Counter[str]]) -> str:
    rows = (_row(name, n, n.total(), f"{n['clean']:,} of {n.total():,} clean") for name, n in groups.items())
    shown = (name for name in OUTCOMES if any(counts[name] for counts in groups.values()))
    legend = "".join(f'<span class="{name}">{name}</span>' for name in shown)
    return f'<div class="chart">{"".join(rows)}</div><p class="legend">{legend}</p>'


def _row(label: str, counts: Counter[str], total: int, figure: str) -> str:
    start, parts = 0.0, []
    for name in filter(counts.get, OUTCOMES):
        width = max(counts[name] / total, MIN_WIDTH)
        place = f'x="{start:.2%}" width="{width:.2%}" height="100%"'
        parts.append(f'<rect class="{name}" {place}><title>{counts[name]:,} {name}</title></rect>')
        start += width
    return f'<span>{escape(label)}</span><svg role="img">{"".join(parts)}</svg><span>{figure}</span>\n'
