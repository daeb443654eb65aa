"""The closed grammar of plain orders, which is the only ground on which a message can prove its key wrong.

    message := (courtesy | line)*                 split by marks, "and" or a Korean counter
    line    := amount item | item amount
    amount  := number [unit]
    item    := (word | size | SKU)+               all of which fit one row of the catalog

A message may also just point to an earlier order. One word or number outside this, and it has no parse.
"""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import pairwise
from typing import NamedTuple

from harness.catalog.language import ATOM, fold, is_hangul, roles_of, stem, synonyms, vocabulary
from harness.catalog.units import Unit
from harness.reader.lexicon import MAX_RIVALS, NONE, Lexicon, Size, Skus
from harness.reader.quantities import possible_quantities
from harness.reader.rivals import Rivals

REQUEST = (
    r"(?:can|could|may) (?:i|we) (?:please )?(?:get|have|order)|(?:can|could) you (?:please )?send(?: me| us)?"
    r"|(?:i|we)(?:'d like| would like| need| want)(?: to order| to get)?|(?:i|we)'ll (?:have|take)"
    r"|send(?: me| us)?|need"
)
GREETING = r"hi|hello|hey|(?:good )?(?:morning|afternoon|evening)|please|pls|plz|thanks|thank you|cheers"
KOREAN_COURTESY = (
    r"안녕하세요|사장님|감사합니다|고맙습니다|수고하세요|(?:보내|넣어|갖다)? ?(?:주세[요여용]|주십시오)"
    r"|부탁 ?(?:드립니다|드려요|드릴게요|합니다|해요)|(?:주문|발주) ?(?:합니다|할게요|이요)|필요(?:해요|합니다)"
)
EARLIER_ORDER = (
    r"\b(?:the usual|(?:the )?same as last time|the ones? (?:from|(?:i|we) (?:ordered|had|got)) last time)\b"
    r"|(?:지난번|저번)에? ?(?:주문한|주문했던|시킨|시켰던|샀던)? ?(?:거|것|걸)"
)
BREAK = rf"\b(?:{REQUEST}|{GREETING}|and)\b|[\n;!?^]|[.,~](?!\d)|(?<!\d),| [&+/] "
OTHER_BREAK = rf"{KOREAN_COURTESY}|그리고|[👍🙏😊]"
NUMBER = re.compile(r"(?:0|[1-9][0-9]{0,2}(?:,[0-9]{3})?|[1-9][0-9]{3,4})(?:\.[0-9]{1,2})?")  # 1.000 may be 1,000
LINKS = ("x", "×", "of", "the", ":")  # between an amount and its item, or the sides of a size
PARTICLES = ("은", "는", "이", "가", "을", "를", "도", "로", "으로", "요", "이요")
JOINERS = ("하고", "랑", "이랑", "와", "과")
LONGEST_LINE = 14  # in words


class Word(NamedTuple):
    text: str
    value: float = 0  # of a number
    unit: Unit | None = None  # what it would mean after a number


NO_WORD = Word("")
END_OF_LINE = Word("\n")
EARLIER = Word("\0")
Words = tuple[Word, ...]


class Fit(NamedTuple):
    """The items that some words describe."""

    skus: Skus = NONE
    kin: Skus = NONE  # with their other sizes and colours
    named: bool = True  # whether the words hold a whole name, alias or SKU


class PlainLine(NamedTuple):
    """One way to read one line. With no choice, it can only be asked about."""

    amount: Size
    choices: dict[str, frozenset[float]]  # each item that it may order, and in what quantities; none means any
    equals: Skus  # the items that fit the words so alike that only the customer can choose
    fit: Fit


LineReading = tuple[PlainLine, Words, Word | None]  # with every item that fits as a choice; its words, and its unit


class Grammar:
    def __init__(self, lexicon: Lexicon) -> None:
        self.lexicon = lexicon
        self._words = lru_cache(maxsize=4096)(self._read_words)
        self._lines = lru_cache(maxsize=4096)(self._read_lines)
        self._readings = lru_cache(maxsize=4096)(self._find_readings)
        self._postings = lru_cache(maxsize=4096)(self._find_postings)
        self._fit = lru_cache(maxsize=4096)(self._find_fit)
        self._korean = lru_cache(maxsize=4096)(self._read_korean)
        self._numbers = lru_cache(maxsize=4096)(self._find_numbers)
        self._rivals = Rivals(lexicon)

    def parse(self, message: str) -> list[list[PlainLine]] | None:
        """Every reading of each of the message's lines, or None unless all of it is understood."""
        text = fold(message)
        may_point_back = "usual" in text or "last time" in text or "번" in text
        marked, pointers = re.subn(EARLIER_ORDER, f" {EARLIER.text}", text) if may_point_back else (text, 0)
        if EARLIER.text in text or (lines := self._split(_breaks(text.isascii()).split(marked))) is None:
            return None
        if pointers:
            return None if "usual" in self.lexicon.words else _pointing_back(lines)
        parsed = []
        for line in lines:
            if not (readings := self._readings(line)):
                return None
            parsed.append([self._weigh(reading, text) for reading in readings])
        return parsed if parsed and not _may_be_misread(parsed) else None

    def _split(self, pieces: list[str]) -> list[Words] | None:
        joined: list[Words] = []
        for piece in filter(None, pieces):
            if (lines := self._lines(piece.strip(" "))) is None:
                return None
            for line in lines:
                if joined and _is_a_count(line):  # "gloves, 2 boxes"
                    joined[-1] += line
                else:
                    joined.append(line)
        return joined

    def _read_lines(self, piece: str) -> list[Words] | None:
        """The lines of some text without marks. Korean needs none between them."""
        words: list[Word] = []
        for chunk in piece.split(" "):
            if (found := self._words(chunk)) is None:
                return None
            words += found
        if piece.isascii():
            return [tuple(words)] if words else []
        lines: list[list[Word]] = [[]]
        for word in words:
            if word is END_OF_LINE or _ends_in_korean_amount(lines[-1]):
                lines.append([])
            if word is not END_OF_LINE:
                lines[-1].append(word)
        return [tuple(line) for line in lines if line]

    def _read_words(self, chunk: str) -> Words | None:
        """The words of some text without spaces; None if one is outside the grammar."""
        if chunk in ("-", ""):
            return ()
        if self.lexicon.sku(chunk) and not NUMBER.fullmatch(chunk):
            return (Word(chunk, unit=self.lexicon.unit(chunk)),)
        words: list[Word] = []
        for atom in ATOM.findall(chunk):
            found = self._korean(atom, words[-1] if words else None) if is_hangul(atom) else self._word(atom)
            if found is None:
                return None
            words += found
        return None if "~" in chunk else tuple(words)

    def _word(self, text: str) -> list[Word] | None:
        if NUMBER.fullmatch(text):
            return [Word(text, float(text.replace(",", "")))]
        roles = roles_of(text)
        if value := float(roles.get("number") or roles.get("bound") or text in ("a", "an")):
            return [Word(text, value)] if value >= 1 else None
        if text in LINKS or text == EARLIER.text:
            return [Word(text)]
        unit = self.lexicon.unit(stem(text))
        return [Word(stem(text), unit=unit)] if unit or self._spellings(stem(text)) else None

    def _read_korean(self, run: str, before: Word | None) -> list[Word] | None:
        """Longest words first. A particle may follow a word, and says nothing."""
        if not run:
            return []
        for end in range(len(run), 0, -1):
            piece = run[:end]
            if before and (piece in PARTICLES or (piece == "만" and before.unit)) and not run[end:]:
                return []
            found = [END_OF_LINE] if before and piece in JOINERS else self._word(piece)
            if found and (rest := self._korean(run[end:], found[0])) is not None:
                return found + rest
        return None

    def _spellings(self, word: str) -> list[str]:
        """The catalog's own words for this one: itself, or the same colour or grade."""
        return [own for own in (word, *map(stem, synonyms(word))) if own in self.lexicon.words]

    def _find_readings(self, line: Words) -> list[LineReading]:
        if len(line) > LONGEST_LINE or _has_a_phrase(line):
            return []
        readings, lexicon = [], self.lexicon
        for number, unit, described in _splits(line):
            if fit := self._fit(described):
                amount = Size(number.value, unit and unit.unit)
                if number.text not in ("a", "an") and self._may_be_a_size(number.text, amount, fit.kin):
                    return []
                if unit and number.text + unit.text in lexicon.words:  # 두마리, as part of a name
                    return []
                quantities = {sku: possible_quantities(lexicon, lexicon.items[sku], amount) for sku in fit.skus}
                if amount.unit and not any(quantities.values()):
                    continue
                if not unit and number is line[-1] and described[-1].text not in ("x", "×"):  # "jeans 34"
                    quantities = dict.fromkeys(quantities, frozenset())
                readings.append((PlainLine(amount, quantities, NONE, fit), described, unit))
        return readings

    def _may_be_a_size(self, written: str, amount: Size, skus: Skus) -> bool:
        """Whether one of the items has this number in its row, also as a word or in a code. "3 bags" is never 3 kg."""
        if self.lexicon.sku(written) in skus or not skus.isdisjoint(self.lexicon.size(*amount)[0]):
            return True
        return amount.value in self._numbers(skus)

    def _find_numbers(self, skus: Skus) -> set[float]:
        cells = [self.lexicon.cell(self.lexicon.items[sku].label) for sku in skus]
        sizes = (size for cell in cells for size in cell.sizes if not size.unit or size.unit.kind != "measure")
        words = {word for cell in cells for word in cell.words}
        spelt = (roles_of(word).get("number") or "".join(filter(str.isdecimal, word)) or 0 for word in words)
        return {*(size.value for size in sizes), *map(float, spelt)}

    def _find_fit(self, words: Words) -> Fit | None:
        """One item must have these very words. Korean compounds that hold them are its rivals."""
        lexicon, words = self.lexicon, tuple([word for word in words if word.text not in LINKS])
        if not words or not self._fitting(words, exact=True):
            return None
        skus = self._fitting(words, exact=False)
        if len(skus) > MAX_RIVALS:
            return None
        said = self._said(words)
        named = any(lexicon.sku(word.text) in skus for word in words if word.text not in lexicon.words)
        named = named or any(said.issuperset(name) for sku in skus for name in lexicon.names_of(sku))
        return Fit(skus, skus.union(*map(lexicon.family, skus)), named)

    def _fitting(self, words: Words, exact: bool) -> Skus:
        """The items that every word and size fits."""
        fitting, rest = None, list(words)
        while rest and fitting != NONE:
            word = rest.pop(0)
            skus = self._postings(word, rest.pop(0) if word.value and rest and rest[0].unit else None, exact)
            fitting = skus if fitting is None else fitting & skus
        return fitting or NONE

    def _find_postings(self, word: Word, unit: Word | None, exact: bool) -> Skus:
        """The items that a word fits, or a number with its unit."""
        lexicon = self.lexicon
        if unit:
            apart = lexicon.size(word.value, None)[0] & lexicon.word(self._spellings(unit.text))[0]
            return lexicon.size(word.value, unit.unit)[0] | apart
        spellings = self._spellings(word.text)
        compounds = () if exact else (compound for own in spellings for compound in lexicon.containing(own))
        skus = lexicon.word([*spellings, *compounds])[0] | {lexicon.sku(word.text) or ""} - {""}
        return skus | lexicon.size(word.value, None)[0] if word.value else skus

    def _said(self, words: Words) -> set[str]:
        return {spelling for word in words for spelling in self._spellings(word.text)}

    def _weigh(self, reading: LineReading, message: str) -> PlainLine:
        line, described, unit = reading
        if len(line.choices) == 1:
            return line
        words, (unit_word, _, meant) = " ".join(word.text for word in described), unit or NO_WORD
        chosen, equals = self._rivals.weigh(line.choices, words, unit_word, meant, message)
        return line._replace(choices={sku: line.choices[sku] for sku in sorted(chosen)}, equals=frozenset(equals))


def is_a_question(message: str) -> bool:
    """Whether a plain list may only be asking, as in "2 lattes?"."""
    return "?" in message and not re.search(rf"\b(?:{REQUEST})\b", fold(message))


@cache
def _breaks(is_ascii: bool) -> re.Pattern[str]:
    """English text is spared the search for Korean."""
    return re.compile(BREAK if is_ascii else f"{OTHER_BREAK}|{BREAK}", re.ASCII)


def _splits(line: Words) -> Iterator[tuple[Word, Word | None, Words]]:
    """Each way to take a number and its unit from either end, with the words that remain."""
    if len(line) < 2:
        return
    first, last = line[0], line[-1]
    if first.value and line[1].unit:
        yield first, line[1], line[2:]
    if first.value and "bound" not in roles_of(first.text):  # Alone, 네 is "yes".
        yield first, None, line[1:]
    if last.value and "bound" not in roles_of(last.text) and last.text not in ("a", "an"):
        yield last, None, line[:-1]
    if line[-2].value and last.unit:
        yield line[-2], last, line[:-2]


def _is_a_count(words: list[Word] | Words) -> bool:
    if len(words) != 2 or not words[0].value or not words[1].unit:
        return False
    return words[1].unit.kind in ("counter", "container")


def _ends_in_korean_amount(line: list[Word]) -> bool:
    if len(line) < 3 or not line[-2].value or not line[-1].unit:
        return False
    return is_hangul(line[-1].text) and line[-1].unit.kind != "label" and (not line[0].value or len(line) > 3)


def _has_a_phrase(line: Words) -> bool:
    """Whether two words may be one number or one size: "twenty five", "3 x large"."""
    openers = _grade_openers()
    for one, other in pairwise(line):
        if one.value and other.value and other.text.isalpha():
            return True
        if one.text in openers and "grade" in roles_of(f"{one.text} {other.text}"):
            return True
    return False


@cache
def _grade_openers() -> set[str]:
    return {phrase.split()[0] for phrase, roles in vocabulary().items() if " " in phrase and "grade" in roles}


def _pointing_back(lines: list[Words]) -> list[list[PlainLine]] | None:
    """The reading of a message that is one pointer to an earlier order, with at most a count."""
    rest = [word for word in lines[0] if word != EARLIER and word.text not in LINKS]
    if len(lines) > 1 or (rest and not _is_a_count(rest)):
        return None
    return [[PlainLine(Size(rest[0].value, rest[1].unit) if rest else Size(0, None), {}, NONE, Fit())]]


def _may_be_misread(parse: list[list[PlainLine]]) -> bool:
    """Whether its numbers may only number the lines, or a line may be part of the one before: "2 lattes, one iced"."""
    if len(parse) == 1:
        return False
    firsts = [readings[0] for readings in parse]
    for whole, part in pairwise(firsts):
        if not part.fit.named and part.amount.value <= whole.amount.value:
            return True
    return firsts[0].amount.value == 1 and all(line.amount == (at, None) for at, line in enumerate(firsts, 1))
