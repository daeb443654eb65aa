"""Cutting a run of Hangul, written without spaces, into catalog words, numerals and grammar."""

from typing import NamedTuple

from harness.catalog.language import Roles, vocabulary
from harness.catalog.units import known_unit
from harness.reader.lexicon import Lexicon

LONGEST_PIECE = 16
_CHEAPEST = 0.5  # what a piece costs at least
NUMERALS = frozenset(("number", "bound", "digit", "multiplier"))
_SUFFIXES = frozenset(("particle", "ending", "linking", "adverbial"))
_AFTER_NUMBERS = frozenset(("counter", "container", "measure", "label", "time", "describing"))


class Piece(NamedTuple):
    text: str
    kind: str  # known (to the language or the catalog), suffix, numeral, head, or unknown


def numeral_words(text: str) -> list[Roles]:
    """The number words that `text` is made of; none if it is anything else."""
    words, known = [], vocabulary()
    while text:
        size = 1 if NUMERALS.isdisjoint(known.get(text[:2], ())) else 2
        roles, text = known.get(text[:size], {}), text[size:]
        if NUMERALS.isdisjoint(roles):
            return []
        words.append(roles)
    if any("digit" in roles or "multiplier" in roles for roles in words):
        sound = all("digit" in roles or "multiplier" in roles for roles in words)
        return words if sound and (len(words) == 1 or any("multiplier" in roles for roles in words)) else []
    tens = len(words) == 2 and float(words[0].get("number", 0)) >= 10
    return words if len(words) == 1 or tens else []


def numeral_value(text: str) -> float:
    total = pending = 0.0
    for roles in numeral_words(text):
        if "multiplier" in roles:
            factor = float(roles["multiplier"])
            total = (total + pending) * factor if 0 < total < factor else total + (pending or 1) * factor
            pending = 0
        else:
            pending += float(roles.get("number") or roles.get("bound") or roles["digit"])
    return total + pending


def split(run: str, before: str, lexicon: Lexicon) -> list[Piece]:
    """The cheapest cut. `before` is the kind of piece that the run is attached to, if any."""
    best: dict[int, tuple[float, list[Piece]]] = {0: (0, [])}
    for start in range(len(run)):
        spent, pieces = best[start]
        if start and spent + _CHEAPEST >= best[len(run)][0]:
            continue
        last = pieces[-1] if pieces else Piece("", before)
        for end in range(start + 1, len(run) + 1):
            if start and spent + _CHEAPEST >= best[end][0]:
                continue
            cost, kind = _price(run, start, end, last, lexicon)
            if not start or spent + cost < best[end][0]:
                best[end] = spent + cost, [*pieces, Piece(run[start:end], kind)]
    return best[len(run)][1]


def _price(run: str, start: int, end: int, last: Piece, lexicon: Lexicon) -> tuple[float, str]:
    text, rest = run[start:end], run[end:]
    unknown = 2 + 0.6 * len(text), "unknown"
    if len(text) > LONGEST_PIECE:
        return unknown
    roles = vocabulary().get(text, {})
    if last.kind == "numeral" and (text in lexicon.units or not _AFTER_NUMBERS.isdisjoint(roles)):
        return _CHEAPEST, "known"
    if len(text) > 1 and text in lexicon.words:
        return 0.9, "known"
    if last.kind and not _SUFFIXES.isdisjoint(roles) and not (text == "만" and known_unit(rest[:1])):
        return _CHEAPEST if "adverbial" in roles else 1, "suffix"
    if numeral_words(text) and _may_follow_numeral(rest, "digit" in roles, lexicon):
        return 1.05, "numeral"
    if len(text) > 1:
        return (1, "known") if roles else (1.2, "known") if lexicon.containing(text) else unknown
    if len(last.text) == 1 and last.kind != "numeral":  # Any word can be spelt from words of one syllable.
        return unknown
    if text in lexicon.words or roles.keys() - _SUFFIXES - _AFTER_NUMBERS - {"digit", "bound", "multiplier"}:
        return 1.3, "known"
    if not start and lexicon.ending_in(text):
        return 1.5, "head"
    return (1.5, "known") if not start and (lexicon.unit(text) or (roles and not rest)) else unknown


def _may_follow_numeral(rest: str, is_digit: bool, lexicon: Lexicon) -> bool:
    if is_digit:  # Alone, and before anything but a measure, a Sino-Korean digit is a syllable of some other word.
        return "measure" in vocabulary().get(rest[:2], ())
    starts = rest[:1], rest[:2], rest[:3]  # of its unit, or of native number words after a hundred: 백스무
    return not rest or any(lexicon.unit(start) or "number" in vocabulary().get(start, ()) for start in starts)
