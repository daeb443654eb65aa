"""Finding quotations, and finding their words in a text whatever the punctuation and spacing."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache
from itertools import accumulate
from typing import NamedTuple
from unicodedata import name, normalize

INSIDE = r"(?:[^{}\n]|\n(?!\n)){{1,2000}}"
STYLES = "|".join(
    [
        rf"[“„]({INSIDE.format('“”„' + chr(34))})[”“\"]",
        rf"(?<![A-Za-z\d.!?\"])\"(?!\s+[A-Z])({INSIDE.format('“”' + chr(34))})[\"”]",  # not an inch mark
        rf"(?<!`)``(?!`)({INSIDE.format('`')}?)''",
        rf"[«「『]({INSIDE.format('«「『»」』')})[»」』]",
        # Not an apostrophe: it's, the players', the '90s, rock 'n' roll.
        r"(?<![\w.,!?'’])['‘](?!\d\d(?:s|\b)(?!['’])|(?:n|s|em|til|tis|cause)\b|\s)"
        r"((?:[^'‘’\n]|(?<=\w)['’](?=[a-z])){1,600}?)(?<!\s)['’](?![A-Za-z\d])",
    ]
)
QUOTATION = re.compile(rf"(?=[“„\"`«「『'‘])(?:{STYLES})")
OMISSION = r"\.(?: ?\.){2,}|…|(?<!\w)\w{0,20}\[[^\[\]]{0,200}\]\w*"
STRETCH = 48  # letters that are sorted on at a time
LONGEST_LOOKUP = 2000  # letters
WORD = re.compile(r"[^\W_]+")
SMALL_WORDS = {"a", "an", "the", "of", "and", "in", "on", "to", "for", "s"}
COMMON_WORDS = {
    "English": "the of and to is was that with for",
    "French": "le les des et est une dans du pour",
    "German": "der die das und ist nicht mit ein",
    "Spanish": "el los las y una por del con",
}


class Quotation(NamedTuple):
    start: int
    end: int
    words: str


def quotations(text: str) -> Iterator[Quotation]:
    for found in QUOTATION.finditer(text):
        words = next(filter(None, found.groups()))
        if WORD.search(words):
            yield Quotation(*found.span(), words)


def words_of(text: str) -> list[str]:
    plain = normalize("NFKD", text).casefold().replace("&", " and ").replace("%", " percent ")
    plain = re.sub(r"[\u0300-\u036f]|(?<=n)['’](?=t\b)", "", plain)  # "can" is not in "can't"
    return WORD.findall(normalize("NFC", plain))


def singulars(text: str) -> set[str]:
    return {word.removesuffix("s") for word in words_of(text) if word not in SMALL_WORDS}


class WordIndex:
    """A text's letters and digits alone, and where its words begin."""

    def __init__(self, text: str) -> None:
        words = words_of(text)
        self._letters = "".join(words)
        self._edges = {0, *accumulate(map(len, words))}
        self._places: dict[str, list[int]] = {}
        self._sorted: dict[str, list[int]] = {}  # the places where these letters begin, by the stretch that follows

    def has(self, quoted: str) -> bool:
        """Whether these words are there, in order. An ellipsis or [brackets] may stand for any others."""
        at = 0
        for piece in re.split(OMISSION, quoted):
            if letters := "".join(words_of(piece)):
                at = self._end_of(letters, at)
                if at < 0:
                    return False
        return True

    def _end_of(self, letters: str, start: int) -> int:
        places = self._places_of(letters[:LONGEST_LOOKUP])
        for index in range(bisect_left(places, start), len(places)):
            end = places[index] + len(letters)
            is_plural = self._letters.startswith("s", end) and end + 1 in self._edges
            if self._letters.startswith(letters, places[index]) and (self._is_edge(end) or is_plural):
                return end
        return -1

    def _places_of(self, letters: str) -> list[int]:
        """Where these letters may begin, in order. A scan for each of many quotations would take quadratic time."""
        if letters not in self._places:
            places = self._narrow(self._starts, "", letters[:STRETCH])
            for at in range(STRETCH, len(letters), STRETCH):
                if len(places) > 1:  # Many quotations may open with the same words.
                    places = self._narrow(places, letters[:at], letters[at : at + STRETCH])
            self._places[letters] = sorted(places)
        return self._places[letters]

    def _narrow(self, places: Iterable[int], opening: str, stretch: str) -> list[int]:
        """Of the `places` where `opening` begins, those where `stretch` follows it."""
        skip = len(opening)

        def following(at: int) -> str:
            return self._letters[at + skip : at + skip + len(stretch)]

        if opening not in self._sorted:
            self._sorted[opening] = sorted(places, key=lambda at: self._letters[at + skip : at + skip + STRETCH])
        index = self._sorted[opening]
        return index[bisect_left(index, stretch, key=following) : bisect_right(index, stretch, key=following)]

    @cached_property
    def _starts(self) -> Iterable[int]:
        """The places where a quotation may begin."""
        return self._edges if self._letters.isascii() else list(filter(self._is_edge, range(len(self._letters))))

    def _is_edge(self, at: int) -> bool:
        """Korean joins particles to words, so only Latin letters and digits can be cut mid-word."""
        return at in self._edges or not self._letters[at - 1 : at + 1].isascii()


@lru_cache(maxsize=4)  # It is asked again for each quotation of a summary.
def language(text: str) -> str:
    """A rough name, by script and a few common words: enough to tell that a quotation was translated."""
    words = words_of(text[:3000])
    scripts = Counter(name(word[-1], "").partition(" ")[0] for word in words if word[-1].isalpha())
    script = max(scripts, key=scripts.__getitem__, default="LATIN")
    if script != "LATIN":
        return script
    return max(COMMON_WORDS, key=lambda one: len(set(COMMON_WORDS[one].split()).intersection(words)))
