"""Each figure and quotation of a summary, set against the source."""

import re
from collections import defaultdict
from collections.abc import Iterator
from decimal import Decimal
from functools import cached_property
from typing import Literal, NamedTuple

from harness.files import digest
from harness.records import Facts
from harness.tasks.summaries.figures import FIGURE, Figure, in_words, is_cardinal, lowered, other_readings, value_of
from harness.tasks.summaries.layout import REMARK, Mask, Span, layout_of, line_around
from harness.tasks.summaries.quotes import SMALL_WORDS, language, quotations, singulars, words_of
from harness.tasks.summaries.reply import unquoted
from harness.tasks.summaries.source import PERCENT, Source
from harness.tasks.summaries.units import Unit, unit_beside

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

SPEECH = (
    r"(?i)\b(?:sa(?:id|ys?|ying)|t(?:old|ells)|stat(?:e[sd]|ing)|wr(?:ote|ites)|add(?:ed|s|ing)|call(?:ed|s|ing)"
    r"|describ\w+|claim\w*|warn\w+|quot\w+|according)\b|[\"”'’](?:이?라)?[고며]|말했|밝혔"
)
NOT_QUOTING = r"(?i)(?:^\W*(?:title|headline|제목)\W*:\W*|(?:not|n['’]t|no) mention(?: of)?(?: the \w+)? )\Z"


class Claim(NamedTuple):
    kind: Literal["invented_number", "misquote"]  # what it is if the source lacks it
    start: int
    end: int
    holds: bool | None  # None: a translated quotation, which code cannot check
    figure: str = ""  # one that the source lacks, in its plainest form


def claims(summary: str, source: Source) -> Iterator[Claim]:
    finder = _FigureFinder(summary, source)
    yield from _in_digits(summary, source, finder)
    yield from _in_words(summary, source, finder)
    yield from _quotations(summary, source)


def subject(summary: str, claim: Claim) -> str:
    """What tells one finding from another without holding anyone's words."""
    return claim.figure or f"quote-{digest(words_of(summary[claim.start : claim.end])):.8}"


def evidence(summary: str, source: Source, claim: Claim) -> Facts:
    claimed = summary[claim.start : claim.end]
    around = _in_context(summary, claim)
    is_figure = claim.kind == "invented_number"
    nearest = source.nearest(around if is_figure else claimed, is_figure)
    return Facts("source_lacks", claimed=claimed[:200], around=around[:400], nearest=nearest)


def _in_context(summary: str, claim: Claim) -> str:
    start, end = max(claim.start - CONTEXT, 0), claim.end + CONTEXT
    words = summary[start:end].split()
    if start > 0:
        if len(words) > 2:
            del words[0]  # It may be half a word.
        words.insert(0, "…")
    if end < len(summary):
        words.append("…")
    return " ".join(words)


def _in_digits(summary: str, source: Source, finder: "_FigureFinder") -> Iterator[Claim]:
    for found in FIGURE.finditer(summary):
        figure = Figure(*found.span(), value_of(found))
        percent = PERCENT.match(summary, figure.end)
        sign = percent[0] if percent else ""
        is_verbatim = len(found[0] + sign) > LONGEST_LIST_NUMBER and source.has_figure_verbatim(found[0], sign)
        if is_verbatim or figure.start not in finder.layout:
            yield _claim(summary, source, figure, is_verbatim or finder.finds(figure))


def _in_words(summary: str, source: Source, finder: "_FigureFinder") -> Iterator[Claim]:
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
        unit, _, _ = unit_beside(summary, figure)
        is_stated = any(finder.finds(one) for one in readings)
        is_money_or_share = (unit and unit.measures == "money") or PERCENT.match(summary, figure.end)
        if figure.value > LARGEST_COUNT or is_money_or_share or (unit and is_stated):
            yield _claim(summary, source, figure, is_stated)


def _claim(summary: str, source: Source, figure: Figure, is_stated: bool) -> Claim:
    """A figure holds if the source states its value, unless only in another unit. A conversion holds too."""
    unit, start, end = unit_beside(summary, figure)
    if is_stated and not (unit and _has_wrong_unit(source, summary[start:end], figure.value, unit)):
        return Claim("invented_number", start, end, True)
    tolerance = Decimal("0.1" if _is_hedged(summary, figure) else "0.01")
    if unit and source.amounts.converts_to(figure.value, unit, tolerance):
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


class _FigureFinder:
    """The costly ways to find a summary's figure in its source. Each is worked out when the ones before it fail."""

    def __init__(self, summary: str, source: Source) -> None:
        self.summary, self.source = summary, source

    def finds(self, figure: Figure) -> bool:
        """A percentage must also be one in the source."""
        has_value = self._finds_value(figure)
        if not PERCENT.match(self.summary, figure.end):
            return has_value
        return (has_value and self.among_shares._finds_value(figure)) or figure.value in self.source.percentages

    def _finds_value(self, figure: Figure) -> bool:
        return (
            self.source.states(figure.value)
            or figure.start in self.read_otherwise
            or _is_rounded(self.summary, figure, self.source)
        )

    @cached_property
    def layout(self) -> Mask:
        return layout_of(self.summary)

    @cached_property
    def read_otherwise(self) -> Mask:
        return Mask(self.summary, _spans_read_otherwise(self.summary, self.source))

    @cached_property
    def among_shares(self) -> "_FigureFinder":
        return _FigureFinder(self.summary, self.source.shares)


def _spans_read_otherwise(summary: str, source: Source) -> Iterator[Span]:
    """Spans that the source bears out under a less plain reading."""
    readings = list(other_readings(summary))
    unstated = {(figure.start, figure.end) for figure in readings if not source.states(figure.value)}
    for start, end, value in readings:
        written = summary[start:end]
        has_parts = "." in written and re.fullmatch(r"[\d.]+", written)  # 3.30pm needs both
        if source.states(value) and not (has_parts and (start, end) in unstated):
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
    for start, end, words in quotations(unquoted(summary)):
        if source.says(words):
            yield Claim("misquote", start, end, True)
            continue
        before, after = line_around(summary, start, end)
        if _is_aside(before, after):
            continue
        if is_name(words, _is_speech(before, after)) and source.has_together(singulars(words)):
            yield Claim("misquote", start, end, True)
        else:
            is_translated = source.language not in (language(summary), language(words))
            yield Claim("misquote", start, end, None if is_translated else False)


def is_name(quoted: str, is_spoken: bool = False) -> bool:
    """A title or a term names a thing, so it needs the source's words but not their order."""
    words = [word for word in quoted.split() if word not in SMALL_WORDS]
    is_title = all(word[0].isupper() or word[0].isdecimal() for word in words) and not quoted.isupper()
    return is_title or (len(quoted.split()) <= LONGEST_TERM and not is_spoken)


def _is_speech(before: str, after: str) -> bool:
    """Whether the sentence around a quotation gives it as someone's words."""
    return bool(re.search(SPEECH, f'{before.rpartition(". ")[2]} "{after.partition(". ")[0]}'))


def _is_aside(before: str, after: str) -> bool:
    """Whether the quotation between these is the summary's own title, its instruction, or what the source omits."""
    return bool(re.search(NOT_QUOTING, before) or (re.search(REMARK, before + after) and not _is_speech(before, after)))
