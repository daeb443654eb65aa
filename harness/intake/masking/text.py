"""Looking through a message: for many texts at once, and for the words before a value."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from unicodedata import normalize

from harness.catalog.language import FULL_WIDTH

Span = tuple[int, int]

# Each character keeps its place, so what is found in the plain text can be cut from the original.
PLAIN = {
    **FULL_WIDTH,
    **dict.fromkeys(map(ord, "‐‑‒–—−"), ord("-")),
    **dict.fromkeys(map(ord, "\u00a0\u202f\u3000"), ord(" ")),
}
ITALICS = re.compile(r"(?<![A-Za-z\d])_|_(?![A-Za-z\d])")  # Other underscores join a code.
TOKEN = re.compile(r"[A-Za-z]+|\d+|\S")
HANGUL = re.compile("[가-힣]")
LOOK_BACK = 40  # characters, for the words that announce a value


class PhraseFinder:
    """Finds any of many texts, in either case, at a cost that does not grow with their number."""

    def __init__(self, texts: Iterable[str]) -> None:
        self._texts: set[str] = set()
        self._lengths: dict[str, set[int]] = defaultdict(set)
        for text in texts:
            if first := TOKEN.match(text):
                self._texts.add(text.lower())
                self._lengths[first[0].lower()].add(len(text))

    def find(self, text: str) -> Iterator[Span]:
        """From left to right, and the longest first."""
        for token in TOKEN.finditer(text):
            start = token.start()
            for length in sorted(self._lengths.get(token[0].lower(), ()), reverse=True):
                if start + length <= len(text) and text[start : start + length].lower() in self._texts:
                    yield start, start + length


def follows(pattern: re.Pattern[str], text: str, start: int) -> bool:
    return pattern.search(text, max(start - LOOK_BACK, 0), start) is not None


def occurs(catalog: str, words: str) -> bool:
    """Whether the words are in the catalog. Korean runs words together, so there any part counts."""
    if HANGUL.search(words):
        return words in catalog
    word = re.escape(words)
    return re.search(rf"{word}(?<![a-z]{word})(?:e?s)?(?![a-z])", catalog) is not None


def plain_text(text: str) -> str:
    return ITALICS.sub("~", text.translate(PLAIN))


def plain_line(text: str) -> str:
    return " ".join(plain_text(normalize("NFC", text)).split())
