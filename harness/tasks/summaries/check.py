"""The deterministic layer: each figure and quotation of a summary, set against the source."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from decimal import Decimal
from typing import Literal, NamedTuple

from harness.tasks.summaries.figures import Figure, figures, other_readings
from harness.tasks.summaries.layout import Mask, claimless
from harness.tasks.summaries.quotes import Quotation, language, quotations
from harness.tasks.summaries.source import Source

ROUGHLY = (
    r"(?i)(?:\b(?:about|around|roughly|approximately|approx\.|nearly|almost|some|over|under|than|close to|estimated)"
    r"|약|~)[ $£€₩]{0,3}\Z"
)
POSITION = (
    r"(?i)(?<!\d)\d\d?(?=월|번째|단계)|\b(?:step|item|point|rule|section|tip) \d\d?"
    r"|(?<!\d)(?:\d{4}[-./]\d\d?[-./]\d\d?|\d\d?/\d\d?(?:/\d{2,4})?)(?!\d)"
)
PREAMBLE = r"(?i)\s*(?:[^\n]{0,200}(?:summar|요약)[^\n]{0,100}:[*\s]*)?"
SHORTEST_WRAPPED = 8  # words
CONTEXT = 60  # characters


class Claim(NamedTuple):
    kind: Literal["invented_number", "misquote"]  # what it is if the source lacks it
    start: int
    end: int
    holds: bool | None  # None: a translated quotation, which code cannot check


def claims(summary: str, source: Source) -> Iterator[Claim]:
    yield from _figures(summary, source)
    yield from _quotations(summary, source)


def evidence(summary: str, source: Source, claim: Claim) -> str:
    start, end = max(claim.start - CONTEXT, 0), claim.end + CONTEXT
    words = summary[start:end].split()
    around = " ".join(["…"] * (start > 0) + words[start > 0 and len(words) > 2 :] + ["…"] * (end < len(summary)))
    is_figure = claim.kind == "invented_number"
    claimed = summary[claim.start : claim.end]
    nearest = source.nearest(around if is_figure else claimed, is_figure)
    return f"the source lacks {claimed:.200}. Summary: {around:.400} | Nearest in the source: {nearest}"


def _figures(summary: str, source: Source) -> Iterator[Claim]:
    layout = Mask(summary, claimless(summary))
    if not (claimed := [figure for figure in figures(summary) if figure.start not in layout]):
        return
    explained = Mask(summary, _explained(summary, source))
    for figure in claimed:
        holds = figure.value in source.values or figure.start in explained or _is_rounded(summary, figure, source)
        yield Claim("invented_number", figure.start, figure.end, holds)


def _explained(summary: str, source: Source) -> Iterator[tuple[int, int]]:
    """Spans that the source bears out under a less plain reading."""
    unmet = {figure[:2] for figure in other_readings(summary) if figure.value not in source.values}
    for start, end, value in other_readings(summary):
        has_parts = re.fullmatch(r"[\d.]+", summary[start:end]) and "." in summary[start:end]  # 3.30pm needs both
        if value in source.values and not (has_parts and (start, end) in unmet):
            yield start, end
    for found in re.finditer(POSITION, summary):
        numbers = map(int, re.findall(r"\d+", found[0]))
        if all(number in source.positions or number in source.values for number in numbers):
            yield found.span()


def _is_rounded(summary: str, figure: Figure, source: Source) -> bool:
    """Whether it is a source's figure with fewer digits, and says so ("nearly 2,000") or keeps three (181.7m)."""
    _, digits, exponent = figure.value.normalize().as_tuple()
    step = Decimal(10) ** int(exponent)
    written = summary[figure.start : figure.end]
    is_year = re.fullmatch(r"(?:19|20)\d\d", written)
    is_hedged = re.search(ROUGHLY, summary[max(figure.start - 20, 0) : figure.start]) and not is_year
    if figure.value < 100:
        step = min(step, Decimal(1))
    if not (is_hedged or (len(digits) > 2 and not written[-1].isdecimal())):
        return False
    at = bisect_left(source.ordered_values, figure.value)
    neighbours = source.ordered_values[max(at - 1, 0) : at + 1]
    return any(abs(value - figure.value) < min(step, figure.value / 20) for value in neighbours)


def _quotations(summary: str, source: Source) -> Iterator[Claim]:
    for quotation in quotations(summary):
        if _wraps(summary, quotation):
            inner = _quotations(quotation.words, source)
            offset = summary.index(quotation.words, quotation.start)
            yield from (claim._replace(start=claim.start + offset, end=claim.end + offset) for claim in inner)
        else:
            holds = source.says(quotation.words) or (None if _is_translated(summary, quotation, source) else False)
            yield Claim("misquote", quotation.start, quotation.end, holds)


def _wraps(summary: str, quotation: Quotation) -> bool:
    """Some models put their whole summary in quotes."""
    is_long = len(quotation.words.split()) >= SHORTEST_WRAPPED
    return is_long and quotation.end == len(summary) and bool(re.fullmatch(PREAMBLE, summary[: quotation.start]))


def _is_translated(summary: str, quotation: Quotation, source: Source) -> bool:
    return source.language not in (language(summary), language(quotation.words))
