"""What a source states. Each index is built when a summary first needs it."""

import re
from collections import defaultdict
from decimal import Decimal
from functools import cached_property

from harness.tasks.summaries.figures import figures, other_readings
from harness.tasks.summaries.layout import Mask, list_numbers
from harness.tasks.summaries.numerals import in_words
from harness.tasks.summaries.quotes import Wording, language, quotations, words_of

MONTHS = "jan(?:uary)? feb(?:ruary)? mar(?:ch)? apr(?:il)? may june? july? aug(?:ust)? sep(?:t|tember)? oct(?:ober)?"
MONTHS += " nov(?:ember)? dec(?:ember)?"
PASSAGE = r"(?s)\S.{0,200}?(?:[.!?](?=\s)|\n|\Z)|\S.{0,200}(?=\s)|\S{1,200}"
SENTENCE_END = r"""(?:[a-z]{3}|[^\x00-\x7f])[.!?。]["”’']?(?=\s)"""


class Source:
    def __init__(self, text: str) -> None:
        self.text = text

    @cached_property
    def values(self) -> set[Decimal]:
        """Its list numbers are left out: a count of a list's members is the summary's own."""
        numbering = Mask(self.text, list_numbers(self.text))
        plain = (figure.value for figure in figures(self.text) if figure.start not in numbering)
        return {*plain, *(figure.value for figure in other_readings(self.text)), *in_words(self.text)}

    @cached_property
    def ordered_values(self) -> list[Decimal]:
        return sorted(self.values)

    @cached_property
    def positions(self) -> set[int]:
        """The numbers of the months that it names, and of its list's members."""
        lower = self.text.lower()
        months = {number for number, month in enumerate(MONTHS.split(), 1) if re.search(rf"\b{month}\b", lower)}
        return months | {int(n) for a, b in list_numbers(self.text) for n in re.findall(r"\d+", self.text[a:b])}

    @cached_property
    def language(self) -> str:
        return language(self.text)

    @cached_property
    def wording(self) -> Wording:
        return Wording(self.text)

    @cached_property
    def speech(self) -> Wording:
        """Its quotations end to end, since "he said" often parts one sentence in two."""
        return Wording(" ".join(quotation.words for quotation in quotations(self.text)))

    def says(self, words: str) -> bool:
        return self.wording.has(words) or self.speech.has(words)

    def opening(self, length: int) -> str:
        """Its first sentences, to the end of the one that passes `length`."""
        end = re.compile(SENTENCE_END).search(self.text, length)
        return self.text[: end.end() if end else None].strip()

    def nearest(self, words: str, with_figure: bool) -> str:
        """The passage that shares the most telling words with these. It is evidence to show, never a grade."""
        passages, index = self._passages
        scores: defaultdict[int, float] = defaultdict(float)
        for key in dict.fromkeys([*_keys(words), *["#"] * with_figure]):
            for number in index.get(key, ())[:1000]:
                scores[number] += 1 / len(index[key])
        return " ".join(passages[max(scores, key=scores.__getitem__, default=0)].split())

    @cached_property
    def _passages(self) -> tuple[list[str], dict[str, list[int]]]:
        passages = re.findall(PASSAGE, self.text)
        index = defaultdict(list)
        for number, passage in enumerate(passages):
            for key in set(_keys(passage)):
                index[key].append(number)
        return passages, index


def _keys(text: str) -> list[str]:
    """Word beginnings, so that endings and particles do not matter; # stands for any figure."""
    return ["#" if word[0].isdecimal() else word[: 5 if word.isascii() else 2] for word in words_of(text)]
