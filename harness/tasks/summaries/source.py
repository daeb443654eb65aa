"""What a source states: its values, their units, and its wording."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator
from decimal import Decimal
from functools import cached_property
from typing import NamedTuple

from harness.tasks.summaries.figures import (
    FIGURE,
    IMPLIED,
    Figure,
    in_words,
    lowered,
    other_readings,
    percentages,
    value_of,
)
from harness.tasks.summaries.quotes import WordIndex, language, quotations, singulars, words_of

Span = tuple[int, int]

LINE_NUMBER = (
    r"(?im)^[ \t>*#_•-]{0,12}(?:\(?\d\d?(?:\.\d\.|[.)])(?=[\s*가-힣]|\Z|(?-i:[A-Z]))"
    r"|(?:(?:key |main )?point|step|part|passage|paragraph|article|summary|section) \d\d?\**[:.](?!\d))"
)
INLINE_NUMBER = r"(\d(?<![^\s(*#]\d)\d?)(?:\.|(?P<plainly>\)|(?:단계)?\**:|/| [-–—](?= \D)))(?=[\s*])"

DAY = 24 * 60 * 60  # seconds
YEAR = DAY * 1461 // 4

PERCENT = re.compile(r" ?(?:[%％]|per[ -]?cent\b|퍼센트)")
SHARE = (
    r"(?i)[%％٪]|퍼센트|프로|포인트|절반|분의|[율률]|비중"
    r"|(?<![a-z])(?:p(?:er[ -]?cent|ro[zc]ent|or ?ci?ento?|our ?cent)"
    r"|(?:pct?|pp|p\.c|points?|pts|hal(?:f|ved)|thirds?|quarters?|fifths?|tenths?|(?:in|of|per) (?:100|\w+ hundred)"
    r"|rates?|share|ratio|proportion|margin|inflation|turnout)\b)"
)
SHARE_HEADING = r"(?i)(?:[(\[|,\t]|\bin |단위 ?:) ?(?:%|per ?cent)|[a-z] %|\bpercentages?\b(?! point)"  # as of a table
COUNT = (
    r"(?<![\d.,])\d[\d.,]{0,20}"
    r"(?: (?!points|versus|across|this|plus|less)(?:[a-z]{3,}s|people)\b|[명개곳건])"
)
SHARE_REACH = 60  # characters

MONTHS = "jan(?:uary)? feb(?:ruary)? mar(?:ch)? apr(?:il)? may june? july? aug(?:ust)? sep(?:t|tember)? oct(?:ober)?"
MONTHS += " nov(?:ember)? dec(?:ember)?"
DENIAL = r"\b(?:not?|never|cannot)\b|n['’]t\b|않|없|아니"
SCANNED = 10_000  # characters; beyond these, an index is used, so that time stays linear
DIGIT = re.compile(r"\d")
PASSAGE = r"(?s)\S.{0,200}?(?:[.!?](?=\s)|\n|\Z)|\S.{0,200}(?=\s)|\S{1,200}"


class Mask:
    """The positions of a text that some spans cover."""

    def __init__(self, text: str, spans: Iterable[Span]) -> None:
        self._covered = bytearray(len(text))
        for start, end in spans:
            self._covered[start:end] = b"\1" * (end - start)

    def __contains__(self, position: int) -> bool:
        return bool(self._covered[position])


def list_numbers(text: str) -> Iterator[Span]:
    """Numbers that begin a line, and runs such as 1) … 2) or Step 1: … Step 2: anywhere."""
    yield from (found.span() for found in re.finditer(LINE_NUMBER, text))
    run: list[Span] = []
    for found in re.finditer(INLINE_NUMBER, text):
        before = text[max(found.start() - 5, 0) : found.start()].rstrip()
        stands_apart = found["plainly"] or not before[-1:].isalnum()
        if int(found[1]) == 1 and stands_apart:
            run = [found.span()]
        elif run and int(found[1]) == len(run) + 1:
            run.append(found.span())
            yield from run[-2:]


class Unit(NamedTuple):
    name: str
    measures: str
    size: int  # in seconds, millimetres or grams; 0 for money, which has no fixed rate
    words: str  # that follow a figure
    signs: tuple[str, ...] = ()  # that come before one


UNITS = (
    Unit("dollars", "money", 0, r"dollars?|usd|달러", ("$", "usd")),
    Unit("pounds", "money", 0, r"pounds?|gbp|파운드", ("£", "gbp")),
    Unit("euros", "money", 0, r"euros?|eur|유로|€(?! ?\d)", ("€", "eur")),
    Unit("won", "money", 0, r"(?<=on |00 )won|krw|원", ("₩", "krw")),  # not "in 2019 won the cup"
    Unit("yen or yuan", "money", 0, r"yen|yuan|엔|위안", ("¥",)),
    Unit("rupees", "money", 0, r"rupees?|루피", ("₹",)),
    Unit("years", "time", YEAR, r"years?|년"),
    Unit("months", "time", YEAR // 12, r"months?|개월|달"),
    Unit("weeks", "time", 7 * DAY, r"weeks?|주(?!년)"),
    Unit("days", "time", DAY, r"days?|일"),
    Unit("hours", "time", 60 * 60, r"hours?|시간"),
    Unit("minutes", "time", 60, r"minutes?|분(?![기의야])"),
    Unit("seconds", "time", 1, r"seconds"),
    Unit("miles", "length", 1_609_344, r"miles?|마일"),
    Unit("kilometres", "length", 1_000_000, r"km|kilomet(?:re|er)s?|킬로미터"),
    Unit("metres", "length", 1000, r"met(?:re|er)s?|미터"),
    Unit("feet", "length", 305, r"feet|foot|ft|피트"),
    Unit("tonnes", "weight", 1_000_000, r"tonnes?|tons?|톤"),
    Unit("kilograms", "weight", 1000, r"kg|kilos?|kilograms?|킬로그램"),
    Unit("grams", "weight", 1, r"grams?|그램"),
)
BY_SIGN = {sign: unit for unit in UNITS for sign in unit.signs}
CURRENCY_SIGN = re.compile(rf"(?i)(?!\B[a-z])({'|'.join(map(re.escape, BY_SIGN))}) ?\Z")
UNIT_WORDS = re.compile(rf"(?i)[ \xa0-]?(?:u\.?s\.? )?(?:{'|'.join(f'({unit.words})' for unit in UNITS)})(?![a-z])")


def unit_of(text: str, figure: Figure) -> tuple[Unit | None, int, int]:
    """Its currency or unit, and the span of the two together. A figure with none of UNITS is bare."""
    if sign := CURRENCY_SIGN.search(text, max(figure.start - 4, 0), figure.start):
        return BY_SIGN[sign[1].casefold()], sign.start(), figure.end
    if (words := UNIT_WORDS.match(text, figure.end)) and words.lastindex:
        return UNITS[words.lastindex - 1], figure.start, words.end()
    return None, figure.start, figure.end


class Amounts:
    """A text's values, by the unit that each is given in."""

    def __init__(self, text: str, figures: Iterable[Figure]) -> None:
        self._values: dict[Unit | None, list[Decimal]] = defaultdict(list)
        for figure in figures:
            unit, _, _ = unit_of(text, figure)
            self._values[unit].append(figure.value)
        for values in self._values.values():
            values.sort()

    def converts_to(self, value: Decimal, unit: Unit, share: Decimal) -> bool:
        """Whether it has this amount in another unit, to within this share of it."""
        in_others = ((value * unit.size / other.size, other) for other in _related_units(unit) if other.size)
        return any(self._has(amount, other, amount * share) for amount, other in in_others)

    def contradicts(self, value: Decimal, unit: Unit) -> bool:
        """Whether it has this value only in another unit of the same sort: £5 for $5, 12 weeks for 12 years."""
        is_money = unit.measures == "money"
        margin = value / 20 if is_money else Decimal(0)  # Sums of money are often rounded.
        # A bare figure may be in any unit, as the 5 of "5 or 6 years" is, but not in a currency that is never named.
        may_be_bare = not is_money or unit in self._values
        if self._has(value, unit, margin) or (may_be_bare and self._has(value, None, margin)):
            return False
        return any(self._has(value, other, margin) for other in _related_units(unit))

    def _has(self, value: Decimal, unit: Unit | None, margin: Decimal) -> bool:
        values = self._values.get(unit, [])
        at = bisect_left(values, value - margin)
        return at < len(values) and values[at] <= value + margin


def _related_units(unit: Unit) -> list[Unit]:
    return [other for other in UNITS if other.measures == unit.measures and other != unit]


def _text_about_shares(text: str) -> str:
    """The words around each sign of a share, less the figures that count things. In doubt, a figure stays."""
    if re.search(SHARE_HEADING, text):
        return text
    spans: list[list[int]] = []
    for sign in re.finditer(SHARE, text):
        if not spans or sign.start() - SHARE_REACH > spans[-1][1]:
            spans.append([max(sign.start() - SHARE_REACH, 0), 0])
        spans[-1][1] = sign.end() + SHARE_REACH
    return re.sub(COUNT, "|", " | ".join(_whole_words(text, start, end) for start, end in spans))


def _whole_words(text: str, start: int, end: int) -> str:
    before, after = text[max(start - SHARE_REACH, 0) : start], text[end : end + SHARE_REACH]
    return before.rpartition(" ")[2] + text[start:end] + after.partition(" ")[0]


class Source:
    """Each index is built when a summary first needs it."""

    def __init__(self, text: str) -> None:
        self.text = text
        self._implied: dict[Decimal | int, bool] = {}

    def writes(self, figure: str, sign: str) -> bool:
        """Whether the figure and any % sign plainly stand here as written. If not, `states` may still find it."""
        at = self.text.find(figure + sign, 0, SCANNED)
        if at < 1 or self.text[at - 1] not in " ($£€₩":
            return False
        found = FIGURE.match(self.text, at)
        return found is not None and found[0] == figure

    def states(self, value: Decimal | int) -> bool:
        return value in self._plain_values or value in self._other_values or self.implies(value)

    def implies(self, value: Decimal | int) -> bool:
        """Whether a word that is no numeral, such as "twice", gives this value."""
        if value in IMPLIED and value not in self._implied:
            self._implied[value] = bool(re.search(IMPLIED[value], self.lower))
        return self._implied.get(value, False)

    def states_near(self, value: Decimal, margin: Decimal) -> bool:
        at = bisect_left(self._ordered_values, value)
        neighbours = [*self._ordered_values[max(at - 1, 0) : at + 1], *IMPLIED]
        return any(abs(one - value) < margin and self.states(one) for one in neighbours)

    def has_years_apart(self, span: Decimal) -> bool:
        """Whether it names two years from which a summary could work out this span."""
        return any(year in self._plain_values and year + span in self._plain_values for year in range(1900, 2100))

    def has_position(self, number: int) -> bool:
        """Whether it names the month, or has a list's member, with this number."""
        return number in self._positions

    @cached_property
    def _positions(self) -> set[int]:
        months = {n for n, month in enumerate(MONTHS.split(), 1) if re.search(rf"\b{month}\b", self.lower)}
        listed = {int(n) for start, end in self._numbering for n in re.findall(r"\d+", self.text[start:end])}
        return months | listed

    @cached_property
    def shares(self) -> "Source":
        """The parts whose numbers could be percentages."""
        return Source(_text_about_shares(self.text))

    @cached_property
    def lower(self) -> str:
        return lowered(self.text)

    @cached_property
    def _numbering(self) -> list[Span]:
        return list(list_numbers(self.text))

    @cached_property
    def _plain_figures(self) -> list[Figure]:
        """Its list numbers are left out: a count of a list's members is the summary's own."""
        numbering = Mask(self.text, self._numbering)
        figures = (found for found in FIGURE.finditer(self.text) if found.start() not in numbering)
        return [Figure(*found.span(), value_of(found)) for found in figures]

    @cached_property
    def _other_figures(self) -> list[Figure]:
        return [*other_readings(self.text), *in_words(self.lower)]

    @cached_property
    def _plain_values(self) -> set[Decimal]:
        return {figure.value for figure in self._plain_figures}

    @cached_property
    def _other_values(self) -> set[Decimal]:
        return {figure.value for figure in self._other_figures}

    @cached_property
    def amounts(self) -> Amounts:
        return Amounts(self.text, self._plain_figures + self._other_figures)

    @cached_property
    def percentages(self) -> set[int]:
        """Those that it gives as ratios or fractions."""
        return set(percentages(self.lower))

    @cached_property
    def _ordered_values(self) -> list[Decimal]:
        return sorted(self._plain_values | self._other_values)

    @cached_property
    def language(self) -> str:
        return language(self.text)

    @cached_property
    def wording(self) -> WordIndex:
        return WordIndex(self.text)

    @cached_property
    def speech(self) -> WordIndex:
        """Its quotations end to end, since "he said" often parts one sentence in two."""
        return WordIndex(" ".join(quotation.words for quotation in quotations(self.text)))

    def says(self, words: str) -> bool:
        return self.says_verbatim(words) or self.wording.has(words) or self.speech.has(words)

    def says_verbatim(self, words: str) -> bool:
        """A quick look, which may miss."""
        at = self.text.find(words, 0, SCANNED)
        end = at + len(words)
        return at >= 0 and self.text[at - 1 : at] in ' \n"“' and self.text[end : end + 1] in ' \n"”'

    def has_together(self, words: set[str]) -> bool:
        """Whether one passage holds all these singular words, in any order, and denies nothing."""
        if not words:
            return any(not re.search(DENIAL, passage) for passage, _ in self._passages)
        rarest, *others = sorted((self._passages_with.get(word, set()) for word in words), key=len)
        return any(all(number in other for other in others) for number in rarest)

    @cached_property
    def _passages_with(self) -> dict[str, set[int]]:
        """For each singular word, the passages that hold it and deny nothing."""
        index = defaultdict(set)
        for number, (passage, _) in enumerate(self._passages):
            if not re.search(DENIAL, passage):
                for word in singulars(passage):
                    index[word].add(number)
        return index

    def nearest(self, words: str, with_figure: bool) -> str:
        """The passage that shares the most telling words with these. It is evidence to show, never a grade."""
        # Word beginnings, so that endings and particles do not matter.
        keys = dict.fromkeys(word[: 5 if word.isascii() else 2] for word in words_of(words) if not word[0].isdecimal())
        groups = [[passage for passage, lower in self._passages if key in lower] for key in keys]
        if with_figure:
            groups.append([passage for passage, _ in self._passages if DIGIT.search(passage)])
        scores: defaultdict[str, float] = defaultdict(float)
        for group in groups:
            for passage in group:
                scores[passage] += 1 / len(group)
        return " ".join(max(scores, key=scores.__getitem__, default=self._passages[0][0]).split())

    @cached_property
    def _passages(self) -> list[tuple[str, str]]:
        """Each as it is written, and in lower case."""
        return [(passage, passage.casefold()) for passage in re.findall(PASSAGE, self.text)]
