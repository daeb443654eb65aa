"""A number with all that belongs to it: more number words, a unit, the other sides of a size."""

from functools import lru_cache
from typing import NamedTuple

from harness.catalog.language import is_fraction, is_hangul
from harness.catalog.lexicon import Lexicon, Size
from harness.catalog.units import SELLING_UNIT, Unit
from harness.catalog.words import NOUNS, Token

FEW = 20  # a number below this is more likely an amount than a size
SHORTEST_BARE_SKU = 3  # a shorter number is a SKU only after a word such as "sku" or "#"
LONGEST_QUANTITY = 5  # in digits: a longer number that is a SKU is nothing else
LOOK_AHEAD = 8  # the words that a number may look at after itself
_TIMES = ("x", "X", "×", "*")
_COUNTING = ("counter", "container")
_BEFORE_PRONOUN = NOUNS | {"size", "pointer", "reference", "number", "article"}  # "the blue one"


class Setting(NamedTuple):
    """What a number's neighbours say of it."""

    shared: Unit | None = None  # the cm of "15 x 20 cm"
    previous: Size | None = None  # the number before it, with or without an x between them
    is_side: bool = False  # of a size such as 15x20
    follows_side: bool = False
    describes: bool = False
    counts: bool = False  # as in "5 of the" or "5 x"
    is_code: bool = False


ALONE = Setting()
_TELLING = frozenset(("number", "size", "times", "article", "code"))  # before a number


class Numbers:
    def __init__(self, lexicon: Lexicon) -> None:
        self.lexicon = lexicon
        self._token = lru_cache(maxsize=20_000)(self._make_token)

    def read(self, first: Token, words: list[Token], start: int, before: list[Token]) -> tuple[Token, int]:
        """The token that `first` begins, and where it ends. `words[start]` follows `first`."""
        at, value, word = start, first.size.value, words[start]
        if word.size.value or word.role == "joiner" or "multiplier" in word.roles:
            value, at = self._value(first, words, start)
            word = words[at]
        if unit := word.unit and self._unit(first, value, word, words[at + 1]):
            at += 1
            # In "2 kg and a half kilo of salt", the half is another amount.
            if unit.kind == "measure" and (half := _and_a_half(words, at)) and not words[at + half].unit:
                value, at = value + 0.5, at + half
        elif end := self._end_of_remark(first, words, at):
            return Token(first.raw + "".join(word.raw for word in words[start:end]), first.text, "remark"), end
        elif at == start and first.role not in ("number", "article"):  # a numeral only before a counter
            return first, at
        elif "pronoun" in first.roles and before[-1].role in _BEFORE_PRONOUN:
            return Token(first.raw, first.text, "pronoun"), at
        elif word.role == "unknown" and _is_a_counter(first, word, words[at + 1]):
            unit = Unit("container", word.text)  # of no known size
        following, setting = words[at], ALONE
        if not unit or before[-1].role in _TELLING or following.role == "times" or "describing" in following.roles:
            setting = self._setting(value, unit, words, at, before)
        return self._token(first, value, unit, setting, *words[start:at]), at

    def _value(self, first: Token, words: list[Token], at: int) -> tuple[float, int]:
        """A number of several words, and where they end."""
        value = first.size.value
        while (more := _continued(value, first, words[at], words[at + 1])) is not None:
            value, at = more, at + 1
            if value % 100 == 0 and words[at].role == "joiner" and _continued(value, first, words[at + 1], words[at]):
                at += 1  # "a hundred and twenty"
        if words[at].role == "number" and self._is_mixed(first, words[at]):
            return value + words[at].size.value, at + 1
        half = _and_a_half(words, at)
        return value + 0.5 * bool(half), at + half

    def _setting(self, value: float, unit: Unit | None, words: list[Token], at: int, before: list[Token]) -> Setting:
        following, last, end = words[at], before[-1], at
        while words[end].role == "times" and words[end + 1].role == "number" and end < at + LOOK_AHEAD - 2:
            end += 2
        shared = words[end].unit if end > at else None
        shared = shared if shared and shared.kind == "measure" and not words[end].skus else None
        opens = shared and end == at + 2 and not unit and last.role not in NOUNS and last.role != "times"
        if opens and not self.lexicon.pair(Size(value, shared), Size(words[at + 1].size.value, shared)):
            shared, end = None, at  # the 2 of "2 x 500 ml" is a count
        measures = not unit or unit.kind == "measure"  # after an article, it is no amount
        before_x = before[-2] if last.role == "times" else last
        previous = before_x.size if before_x.role in ("number", "size") else None
        if previous and previous.unit and previous.unit.kind in _COUNTING:  # The 3 of "50 sheets x3" is a count.
            previous = None
        return Setting(
            shared,
            previous,
            bool(shared or (end > at and following.raw in _TIMES) or (previous and last.raw in _TIMES)),
            last.role == "times" and before_x.role == "size",
            "describing" in following.roles or (last.role == "article" and "another" not in last.roles and measures),
            "partitive" in following.roles or (following.role == "times" and end == at),
            last.role == "code",
        )

    def _is_mixed(self, whole: Token, part: Token) -> bool:
        """Whether "2 1/2" is one number, and not two of an item that measures 1/2."""
        if not (whole.text.isdecimal() and is_fraction(part.text)):
            return False
        listed = self.lexicon.listed
        return bool(listed(("number", whole.size.value + part.size.value))) or not listed(("number", part.size.value))

    def _end_of_remark(self, first: Token, words: list[Token], start: int) -> int:
        """Where a time or a telephone number that begins with `first` ends; 0 if there is none."""
        if "time" in words[start].roles and first.text[-1].isdecimal():
            return start + 1
        end = start
        while end < start + 3 and words[end].text.isdecimal() and len(words[end].text) > 2:
            end += 1
        if end == start or len(words[end - 1].text) < 4 or words[end].unit or not first.text.isdecimal():
            return 0
        dialled = first.text[0] == "0" or (len(first.text) > 2 and words[end - 1].raw[0] == "-")
        return end if dialled and not self.lexicon.pair(first.size, words[start].size) else 0

    def _unit(self, first: Token, value: float, word: Token, following: Token) -> Unit | None:
        unit = word.unit
        if following.role == "number" and unit == SELLING_UNIT and self.lexicon.sku(first.text):
            return None  # "6101 qty 12"
        if (word.text, following.text) in self.lexicon.neighbours and word.raw.lower() == f" {word.text}":
            return None if word.text.isascii() else unit  # "2 box fans", but "2 boxes fans"
        if (
            unit
            and unit.kind == "measure"
            and ("grade" in word.roles or "filler" in word.roles)
            and word.raw[0].isspace()
        ):
            # The L of "2 L" and the in of "2 in" are units only if the catalog has such a size.
            is_size = self.lexicon.posted(("size", Size(value, unit).base, unit.name))
            return unit if is_size or (word.role == "word" and not word.skus) else None
        return unit

    def _make_token(self, first: Token, value: float, unit: Unit | None, setting: Setting, *rest: Token) -> Token:
        lexicon, unit = self.lexicon, unit or setting.shared
        counter = unit is not None and unit.kind in _COUNTING
        describes = setting.describes or any("describing" in word.roles for word in rest)
        is_size = describes or (setting.is_side and not counter) or (unit is not None and unit.kind == "label")
        role = "size" if is_size else first.role if first.role == "article" and not rest else "number"
        token = Token(first.raw + "".join(word.raw for word in rest), first.text, role)
        token.size, token.roles = Size(value, unit), first.roles
        token.spellings = rest[-1].spellings if rest and rest[-1].skus else ()
        in_figures = not first.text[0].isalpha()
        if (in_figures or (unit and not counter)) and not (setting.counts and not unit):
            # A word of unknown meaning after it does not stop a number from being a size.
            token.skus, token.best = lexicon.size(Size(value, None) if counter and not rest else token.size)
        if setting.is_side and not (rest or token.skus):  # The ft of "5/8 x 100 ft" is not shared.
            token.skus, token.best = lexicon.size(Size(value, None))
        if counter and token.spellings and value >= FEW:  # "the 250 box" may be the box whose size is 250
            token.skus |= rest[-1].skus & lexicon.posted(("leading", value))
        if setting.previous and not counter:
            in_order = lexicon.pair(setting.previous, token.size)
            if setting.is_side or setting.previous.value >= FEW:  # else the number before it is rather a count
                token.best = in_order or token.best
            if setting.follows_side and setting.is_side and setting.previous.unit == unit:
                token.skus &= in_order | lexicon.pair(token.size, setting.previous)
        if not rest and first.text.isdecimal() and (sku := lexicon.sku(first.text)):
            if setting.is_code or len(first.text) > LONGEST_QUANTITY:
                return Token(token.raw, token.text, "sku", frozenset([sku]))
            if len(first.text) >= SHORTEST_BARE_SKU:
                token.skus, token.best = token.skus | {sku}, token.best | {sku}
        if setting.is_code and not unit:  # a model number, or else a price or an order number
            token.role = "size" if token.skus else "remark"
        return token


def _continued(value: float, first: Token, word: Token, following: Token) -> float | None:
    """The number with one more word, as in "2 hundred" or "twenty five"; None if it has ended."""
    if "multiplier" in word.roles and (word.role != "particle" or following.unit):
        if word.unit and not following.unit:  # "2 dozen", but "2 dozen boxes"
            return None
        if first.text.isdecimal() and word.raw[0].isspace() and is_hangul(word.text):
            return None  # Korean writes 2천 as one word; "250 백 장" is a size and an amount.
        factor = word.size.value or float(word.roles["multiplier"])
        return value - value % factor + value % factor * factor if value > factor > 12 else value * factor
    if word.size.value >= 1 and word.text.isalpha() and first.text.isalpha() and word.role != "article":
        place = 100 if value % 100 == 0 else 10
        return value + word.size.value if value % place == 0 and word.size.value < place else None
    return None


def _and_a_half(words: list[Token], at: int) -> int:
    """How many words here add a half to the number before them."""
    if words[at].role == "joiner":
        return 3 if words[at + 1].role == "article" and words[at + 2].size.value == 0.5 else 0
    return int("bound" in words[at].roles and words[at].size.value == 0.5 and not words[at + 1].unit)


def _is_a_counter(number: Token, word: Token, following: Token) -> bool:
    ends = following.role not in NOUNS and number.role != "article"
    glued = number.text.isdecimal() and word.raw.isascii() and word.raw.isalpha() and len(word.raw) < 3  # "1k"
    return not word.size.value and (ends or glued or "partitive" in following.roles)
