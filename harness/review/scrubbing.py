"""Which words a rewording takes out, and taking them out of other texts too."""

import re
from collections.abc import Container, Iterator, Mapping, Sequence
from difflib import SequenceMatcher
from typing import Any

from harness.catalog.language import fold, roles_of
from harness.suite.cases import CASE_FIELDS, LISTS_OF_TURNS
from harness.suite.events import NESTING_FIELDS

REDACTED = "[redacted]"
COMPARED_DIGITS = 100  # Python refuses to read a number of thousands.
LONG_NUMBER = 10**8  # A shorter one among words tells of nobody, and may be anybody's amount or price.
WORD = re.compile(r"[^\W_]+")
BARE = re.compile(r"(?s)[^\W_](?:.*[^\W_])?")  # a phrase without the punctuation around it
# An e-mail address, or a number that is longer than a date.
IDENTIFIER = re.compile(r"(?<![\w.+-])[\w.+-]+@[A-Za-z\d-]+(?:\.[A-Za-z\d-]+)+|\d(?:[-. ]?\d){8,}")
# Digits however they are grouped, as in a phone number or a price.
NUMBER = re.compile(r"[+(]{0,2}\d(?:(?:[-., ]|\)[- ]?| ?\()?\d)*")
# These quote nobody. Within a field of the user's own, the same names may hold anything.
TERM_FIELDS = ("id", "role", "sku", "candidates", "verdict", "intent", "quantity", "unit", "origin")
OUR_FIELDS = (*CASE_FIELDS, *LISTS_OF_TURNS, *NESTING_FIELDS, "open_order", "text", "content", "options")


class Scrubber:
    """Replaces phrases, whatever their letter case, and a long number however its digits are grouped."""

    def __init__(self, replacements: Mapping[str, str]) -> None:
        self.replacements = dict(sorted(replacements.items(), key=lambda pair: -len(pair[0])))
        self._new = list(self.replacements.values())
        self._pattern = re.compile("|".join(f"({_pattern(old)})" for old in self.replacements) or "(?!)", re.I)
        self._numbers = dict(pair for old, new in self.replacements.items() for pair in _numbers_in(old, new))

    def finds(self, value: Any) -> bool:
        return bool(self.scrub(value) != value)

    def scrub(self, value: Any, is_own: bool = False) -> Any:
        """A text, or each text in a JSON value. A field of the user's own also loses a number, however written."""
        if isinstance(value, dict):
            return {name: self._scrub_field(name, member, is_own) for name, member in value.items()}
        if isinstance(value, list):
            return [self.scrub(member, is_own) for member in value]
        if isinstance(value, str):
            text = self._pattern.sub(lambda found: self._new[(found.lastindex or 1) - 1], value)
            return self._numbers.get(_value_of(text), text) if is_own and NUMBER.fullmatch(text) else text
        return self._numbers.get(value, value) if is_own and type(value) in (int, float) else value

    def _scrub_field(self, name: str, value: Any, is_own: bool) -> Any:
        if name in TERM_FIELDS and not is_own:
            return value
        if name == "aliases" and isinstance(value, dict) and not is_own:
            return {self.scrub(words): sku for words, sku in value.items()}
        return self.scrub(value, is_own or name not in OUR_FIELDS)


def _numbers_in(phrase: str, new: str) -> Iterator[tuple[float, str]]:
    """Each that a field may hold by itself, and what is to stand for it."""
    if NUMBER.fullmatch(phrase):
        yield _value_of(phrase), new
    else:
        yield from ((value, REDACTED) for one in NUMBER.findall(phrase) if (value := _value_of(one)) >= LONG_NUMBER)


def _value_of(number: str) -> float:
    """As a field would hold it, with no grouping and no leading zero."""
    if re.fullmatch(r"[\d,]+\.\d+", number):
        return float(number.replace(",", ""))
    return int("".join(re.findall(r"\d", number))[:COMPARED_DIGITS])


def _pattern(phrase: str) -> str:
    if IDENTIFIER.fullmatch(phrase) and "@" not in phrase:
        return r"(?<!\d)" + "[-. ]?".join(re.findall(r"\d", phrase)) + r"(?!\d)"
    # Korean joins particles to a name, so only Latin letters and digits must end where the phrase does.
    start = "(?<![a-z0-9])" if _is_latin_or_digit(phrase[0]) else ""
    end = "(?![a-z0-9])" if _is_latin_or_digit(phrase[-1]) else ""
    return start + r"\s+".join(map(re.escape, phrase.split())) + end


def _is_latin_or_digit(char: str) -> bool:
    return char.isascii() and char.isalnum()


def _is_short(word: str) -> bool:
    if word.isdecimal():
        return len(word) < 4
    return len(word) < (3 if word.isascii() else 2)


def taken_out(old: str, new: str, terms: Container[str]) -> dict[str, str]:
    """The phrases that only `old` has, each with what stands for it. Everyday words and `terms` tell of nobody."""
    kept = set(WORD.findall(fold(new)))

    def is_telling(word: str) -> bool:
        return not (_is_short(word) or fold(word) in kept or fold(word) in terms or roles_of(fold(word)))

    phrases = {found: REDACTED for found in IDENTIFIER.findall(old) if found not in terms}
    for was, now in _differences(old, new):
        names = [word for word in WORD.findall(was) if is_telling(word) and word.isalpha() and not word.islower()]
        phrases = dict.fromkeys(names, REDACTED) | phrases
        if any(map(is_telling, WORD.findall(was))) and (bare := BARE.search(was)):
            phrases[bare[0]] = now or REDACTED
    return {was: now for was, now in phrases.items() if not Scrubber({was: ""}).finds(new)}


def _differences(old: str, new: str) -> Iterator[tuple[str, str]]:
    ours, theirs = old.split(), new.split()
    for kind, start, end, new_start, new_end in SequenceMatcher(None, ours, theirs).get_opcodes():
        was, now = ours[start:end], theirs[new_start:new_end]
        if kind in ("replace", "delete"):
            yield _without_shared_ends(" ".join(was), " ".join(now))
        if kind == "replace" and len(was) == len(now) > 1 and all(map(_is_placeholder, now)):
            yield from map(_without_shared_ends, was, now)


def _is_placeholder(word: str) -> bool:
    return word[0] in "[<(*"


def _without_shared_ends(was: str, now: str) -> tuple[str, str]:
    """Without the punctuation, and the Korean ending, that both have."""

    def shared(ours: Sequence[str], theirs: Sequence[str]) -> int:
        pairs = list(zip(ours, theirs, strict=False))
        return next((at for at, (a, b) in enumerate(pairs) if a != b or _is_latin_or_digit(a)), len(pairs))

    start = shared(was, now) if not was[0].isalpha() else 0
    was, now = was[start:], now[start:]
    end = shared(was[::-1], now[::-1])
    return was[: len(was) - end], now[: len(now) - end]
