"""The deterministic layer: each figure and quotation of a summary, set against the source."""

import re
from collections import defaultdict
from collections.abc import Iterator
from decimal import Decimal
from functools import cached_property
from typing import Literal, NamedTuple

from harness.files import digest
from harness.tasks.summaries.figures import FIGURE, other_readings, value_of
from harness.tasks.summaries.framing import unquoted
from harness.tasks.summaries.layout import Mask, claimless, is_aside, is_speech, line_around
from harness.tasks.summaries.numerals import Figure, in_words, is_cardinal, lowered
from harness.tasks.summaries.quotes import SMALL_WORDS, Quotation, language, quotations, singulars, words_of
from harness.tasks.summaries.shares import PERCENT
from harness.tasks.summaries.source import Source
from harness.tasks.summaries.units import Unit, unit_of

ROUGHLY = (
    r"(?i)(?:\b(?:about|around|roughly|approximately|approx\.|nearly|almost|some|over|under|than|close to|estimated)"
    r"|약|~)[ $£€₩]{0,3}\Z"
)
POSITION = (
    r"(?i)(?<!\d)\d\d?(?=월|번째|단계)|\b(?:step|item|point|rule|section|tip) \d\d?"
    r"|(?<!\d)(?:\d{4}[-./]\d\d?[-./]\d\d?|\d\d?/\d\d?(?:/\d{2,4})?)(?!\d)"
)
OWN_LENGTH = r"[ -](?:word|sentence|character)"
LARGEST_COUNT = 12  # in words; up to this, a summary may have counted for itself
LONGEST_TERM = 3  # words
LONGEST_LIST_NUMBER = 2  # digits
CONTEXT = 60  # characters


class Claim(NamedTuple):
    kind: Literal["invented_number", "misquote"]  # what it is if the source lacks it
    start: int
    end: int
    holds: bool | None  # None: a translated quotation, which code cannot check
    figure: str = ""  # one that the source lacks, in its plainest form


def claims(summary: str, source: Source) -> Iterator[Claim]:
    reading = _CloseReading(summary, source)
    yield from _in_digits(summary, source, reading)
    yield from _in_words(summary, source, reading)
    yield from _quotations(summary, source)


def subject(summary: str, claim: Claim) -> str:
    """What tells one finding from another without holding anyone's words."""
    return claim.figure or f"quote-{digest(words_of(summary[claim.start : claim.end])):.8}"


def evidence(summary: str, source: Source, claim: Claim) -> str:
    start, end = max(claim.start - CONTEXT, 0), claim.end + CONTEXT
    words = summary[start:end].split()
    around = " ".join(["…"] * (start > 0) + words[start > 0 and len(words) > 2 :] + ["…"] * (end < len(summary)))
    is_figure = claim.kind == "invented_number"
    claimed = summary[claim.start : claim.end]
    nearest = source.nearest(around if is_figure else claimed, is_figure)
    return f"the source lacks {claimed:.200}. Summary: {around:.400} | Nearest in the source: {nearest}"


def _in_digits(summary: str, source: Source, reading: "_CloseReading") -> Iterator[Claim]:
    for found in FIGURE.finditer(summary):
        figure = Figure(*found.span(), value_of(found))
        percent = PERCENT.match(summary, figure.end)
        sign = percent[0] if percent else ""
        is_verbatim = len(found[0] + sign) > LONGEST_LIST_NUMBER and source.writes(found[0], sign)
        if is_verbatim or figure.start not in reading.layout:
            yield _claim(summary, source, figure, is_verbatim or reading.bears_out_fully(figure))


def _in_words(summary: str, source: Source, reading: "_CloseReading") -> Iterator[Claim]:
    """Numbers in words are round, and small ones are often counts or spans that the summary worked out."""
    lower = lowered(summary)
    by_start = defaultdict(list)
    for figure in in_words(lower):
        by_start[figure.start].append(figure)
    for readings in by_start.values():
        figure = max(readings, key=lambda one: one.end)
        if figure.value == 1 or not is_cardinal(lower, figure) or re.compile(OWN_LENGTH).match(lower, figure.end):
            continue
        if source.language not in ("English", "HANGUL"):  # Its own number words cannot be read.
            return
        unit, _, _ = unit_of(summary, figure)
        is_stated = any(reading.bears_out_fully(one) for one in readings)
        is_money_or_share = (unit and unit.measures == "money") or PERCENT.match(summary, figure.end)
        if figure.value > LARGEST_COUNT or is_money_or_share or (unit and is_stated):
            yield _claim(summary, source, figure, is_stated)


def _claim(summary: str, source: Source, figure: Figure, is_stated: bool) -> Claim:
    """A figure holds if the source states its value, unless only in another unit. A conversion holds too."""
    unit, start, end = unit_of(summary, figure)
    if is_stated and not (unit and _has_wrong_unit(source, summary[start:end], figure.value, unit)):
        return Claim("invented_number", start, end, True)
    share = Decimal("0.1" if _is_hedged(summary, figure) else "0.01")
    if unit and source.amounts.converts_to(figure.value, unit, share):
        return Claim("invented_number", start, end, True)
    name = f"{figure.value.normalize():f}"
    if percent := PERCENT.match(summary, figure.end):
        name, end = f"{name}%", percent.end()
    elif unit and is_stated:
        name = f"{name} {unit.name}"
    return Claim("invented_number", start, end, False, name)


def _has_wrong_unit(source: Source, written: str, value: Decimal, unit: Unit) -> bool:
    if source.says_verbatim(written) or (unit.name == "years" and source.has_years_apart(value)):
        return False
    if unit.measures != "money" and source.implies(value):  # "A fortnight" has no unit to compare.
        return False
    return source.amounts.contradicts(value, unit)


class _CloseReading:
    """The costly ways to find a summary's figure in its source. Each is worked out when the ones before it fail."""

    def __init__(self, summary: str, source: Source) -> None:
        self.summary, self.source = summary, source

    def bears_out_fully(self, figure: Figure) -> bool:
        """A percentage must also be one in the source."""
        if not PERCENT.match(self.summary, figure.end):
            return self.bears_out(figure)
        return (self.bears_out(figure) and self.as_shares.bears_out(figure)) or figure.value in self.source.percentages

    def bears_out(self, figure: Figure) -> bool:
        return (
            self.source.states(figure.value)
            or figure.start in self.explained
            or _is_rounded(self.summary, figure, self.source)
        )

    @cached_property
    def layout(self) -> Mask:
        return Mask(self.summary, claimless(self.summary))

    @cached_property
    def explained(self) -> Mask:
        return Mask(self.summary, _explained(self.summary, self.source))

    @cached_property
    def as_shares(self) -> "_CloseReading":
        return _CloseReading(self.summary, self.source.shares)


def _explained(summary: str, source: Source) -> Iterator[tuple[int, int]]:
    """Spans that the source bears out under a less plain reading."""
    readings = list(other_readings(summary))
    unmet = {figure[:2] for figure in readings if not source.states(figure.value)}
    for start, end, value in readings:
        has_parts = re.fullmatch(r"[\d.]+", summary[start:end]) and "." in summary[start:end]  # 3.30pm needs both
        if source.states(value) and not (has_parts and (start, end) in unmet):
            yield start, end
    for found in re.finditer(POSITION, summary):
        numbers = map(int, re.findall(r"\d+", found[0]))
        if all(source.has_position(number) or source.states(number) for number in numbers):
            yield found.span()


def _is_hedged(summary: str, figure: Figure) -> bool:
    is_year = re.fullmatch(r"(?:19|20)\d\d", summary[figure.start : figure.end])
    return not is_year and bool(re.search(ROUGHLY, summary[max(figure.start - 20, 0) : figure.start]))


def _is_rounded(summary: str, figure: Figure, source: Source) -> bool:
    """Whether it is a source's figure with fewer digits, and says so ("nearly 2,000") or keeps three (181.7m)."""
    _, digits, exponent = figure.value.normalize().as_tuple()
    step = Decimal(10) ** int(exponent)
    written = summary[figure.start : figure.end]
    if written[0].isalpha():  # Words round more freely: "over two million" for 2.4m, "nine million" for 8.7m.
        margin = figure.value / 10 if figure.value >= 100 else Decimal(0)
        if _is_hedged(summary, figure):
            margin = max(margin, min(step, figure.value / 2))
        return source.states_near(figure.value, margin)
    if figure.value < 100:
        step = min(step, Decimal(1))
    may_be_rounded = _is_hedged(summary, figure) or (len(digits) > 2 and not written[-1].isdecimal())
    return may_be_rounded and source.states_near(figure.value, min(step, figure.value / 20))


def _quotations(summary: str, source: Source) -> Iterator[Claim]:
    for quotation in quotations(unquoted(summary)):
        start, end, words = quotation
        if source.says(words):
            yield Claim("misquote", start, end, True)
        elif not is_aside(*(around := line_around(summary, start, end))):
            holds = is_name(words, is_speech(*around)) and source.has_together(singulars(words))
            yield Claim(
                "misquote", start, end, holds or (None if _is_translated(summary, quotation, source) else False)
            )


def is_name(quoted: str, is_spoken: bool = False) -> bool:
    """A title or a term names a thing, so it needs the source's words but not their order."""
    words = [word for word in quoted.split() if word not in SMALL_WORDS]
    is_title = all(word[0].isupper() or word[0].isdecimal() for word in words) and not quoted.isupper()
    return is_title or (len(quoted.split()) <= LONGEST_TERM and not is_spoken)


def _is_translated(summary: str, quotation: Quotation, source: Source) -> bool:
    return source.language not in (language(summary), language(quotation.words))
