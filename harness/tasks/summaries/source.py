"""What a source states: its values, their units, and its wording."""

import re
from bisect import bisect_left
from collections import defaultdict
from decimal import Decimal
from functools import cached_property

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
from harness.tasks.summaries.layout import Mask, Span, list_numbers
from harness.tasks.summaries.quotes import WordIndex, language, quotations, singulars, words_of
from harness.tasks.summaries.units import Amounts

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


def _text_about_shares(text: str) -> str:
    """The words around each sign of a share, less the figures that count things. In doubt, a figure stays."""
    if re.search(SHARE_HEADING, text):
        return text
    spans: list[Span] = []
    for sign in re.finditer(SHARE, text):
        start = max(sign.start() - SHARE_REACH, 0)
        if spans and start <= spans[-1][1]:  # The two overlap.
            start, _ = spans.pop()
        spans.append((start, sign.end() + SHARE_REACH))
    return re.sub(COUNT, "|", " | ".join(_whole_words(text, start, end) for start, end in spans))


def _whole_words(text: str, start: int, end: int) -> str:
    before, after = text[max(start - SHARE_REACH, 0) : start], text[end : end + SHARE_REACH]
    return before.rpartition(" ")[2] + text[start:end] + after.partition(" ")[0]


class Source:
    """Each index is built when a summary first needs it."""

    def __init__(self, text: str) -> None:
        self.text = text
        self._implied: dict[Decimal | int, bool] = {}

    def has_figure_verbatim(self, figure: str, sign: str) -> bool:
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
