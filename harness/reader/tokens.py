"""A message as tokens: the catalog's words, numbers with their units, and the language's cues."""

import re
from functools import cache, lru_cache
from itertools import chain
from typing import NamedTuple

from harness.catalog.language import ATOM, figure, fold, is_fraction, is_hangul, roles_of, stem, synonyms, vocabulary
from harness.catalog.units import PIECE, Unit
from harness.reader import compounds
from harness.reader.lexicon import NONE, Lexicon, Size, Skus
from harness.reader.option_phrases import OptionPhrases

# Where the language gives a word several roles, the first of these holds.
ROLES = (
    *("correction", "negation", "stop", "comma", "joiner", "aside", "number", "article", "cancel", "change"),
    *("inquiry", "order", "past", "reference", "hedge", "each", "total", "addition", "pointer", "ending", "linking"),
    *("code", "times", "filler", "particle"),
)
LONGEST_PHRASE = 4  # in words
CHUNK = re.compile(r"\s*\S{1,200}|\s+")
NEW_LINE = re.compile(r"[^\S\n]*\n\s*(?:\(?\d{1,3}[.)](?!\d))?")  # with its number in a list
TIME_OR_PHONE = re.compile(r"\d\d?:\d\d|\d{2,4}(?:-\d{3,4}){1,2}(?!\d)|0\d{3,}")
QUOTED_SKU = re.compile(r"[a-z\d][a-z\d_.-]*[a-z\d]")


class Token(NamedTuple):
    """Besides the language's roles there are `word` (of the catalog), `option`, `remark` and `unknown`."""

    raw: str  # as written, with the spaces and marks before it
    text: str
    role: str
    cues: frozenset[str] = frozenset()  # all its roles in the language
    skus: Skus = NONE  # the items that it fits
    best: Skus = NONE  # those that it fits best, if it has a preference
    spellings: tuple[str, ...] = ()  # the catalog's words, or parts of them, that it says
    value: float = 0
    unit: Unit | None = None  # a number's; on a word, what it would mean after a number

    @property
    def counts(self) -> bool:
        """Whether it is a number with a counter, such as "boxes", and not a measure or nothing."""
        return self.unit is not None and self.unit.kind in ("counter", "container") and self.role == "number"


EDGE = Token("", "", "stop")


class Tokenizer:
    def __init__(self, lexicon: Lexicon) -> None:
        self.lexicon = lexicon
        self._options = OptionPhrases(lexicon, lexicon.options) if lexicon.options.listed else None
        self._chunk = lru_cache(maxsize=4096)(self._read_chunk)
        self._word = lru_cache(maxsize=20_000)(self._read_word)
        self._amount = lru_cache(maxsize=1024)(self._read_amount)

    def __call__(self, text: str, aliases: dict[str, str] | None = None) -> list[Token]:
        words = [*self._words("\n" + text, aliases or {}), *[EDGE] * LONGEST_PHRASE]
        tokens, at, openings = [EDGE], 0, _openings()
        while (token := words[at]) is not EDGE:
            at += 1
            following = words[at]
            if (token.text, following.text) in openings or token.role == "unknown" or following.role == "unknown":
                token, at = self._phrase(words, at - 1)
            if token.skus and token.role not in ("word", "number") and _is_in_a_name(tokens[-1], token, words[at]):
                token = token._replace(role="word", value=0)
            elif (
                token.skus
                and token.role == "number"
                and token.text.isascii()
                and (token.text, words[at].text) in self.lexicon.neighbours
            ):
                token = token._replace(role="word", value=0)  # "two pack epoxy"
            elif token.value:
                token, at = self._number(tokens[-1], token, words, at)
            tokens.append(token)
        return tokens[1:]

    def _words(self, text: str, aliases: dict[str, str]) -> list[Token]:
        """A customer's own name for an item prefers that item, but yields to a stated size."""
        if not (aliases or self._options):
            return self._plain(text)
        for phrase in sorted(aliases, key=len, reverse=True):
            pattern = r"\s*".join(map(re.escape, phrase.split()))
            found = re.search(rf"(?i)\s*(?<![a-z\d]){pattern}s?(?![a-z\d])", text) if pattern else None
            if found and (sku := aliases[phrase]) in self.lexicon.items:
                family = frozenset(self.lexicon.family(sku))
                alias = Token(found[0], fold(sku), "word", frozenset(["named"]), family, frozenset([sku]))
                others = {other: aliases[other] for other in aliases if other != phrase}
                return [*self._words(text[: found.start()], others), alias, *self._words(text[found.end() :], others)]
        tokens, done = [], 0
        for start, end, name in self._options.find(text) if self._options else ():
            tokens += [*self._plain(text[done:start]), Token(text[start:end], name, "option")]
            done = end
        return tokens + self._plain(text[done:])

    def _plain(self, text: str) -> list[Token]:
        return list(chain.from_iterable(map(self._chunk, CHUNK.findall(text))))

    def _read_chunk(self, chunk: str) -> list[Token]:
        """Text that follows a word without a space may begin with a particle."""
        folded = fold(chunk)
        done = len(line[0]) if (line := NEW_LINE.match(chunk)) else 0
        tokens = [Token(chunk[:done], "\n", "stop")] if line else []
        for atom in ATOM.finditer(folded, done):
            if atom.start() < done:
                continue
            if code := self._code(chunk, done, atom.start()):
                found = [code]
            elif is_hangul(atom[0]):
                attached = "known" if not chunk[atom.start() - 1 : atom.start()].isspace() else ""
                before = "numeral" if attached and tokens and tokens[-1].value else attached
                found = self._korean(chunk[done : atom.start()], atom[0], before)
            else:
                found = self._atom(chunk[done : atom.end()], atom[0])
            tokens += found
            done += sum(len(token.raw) for token in found)
        return tokens

    def _code(self, chunk: str, done: int, start: int) -> Token | None:
        """A SKU, a time or a telephone number that starts here."""
        folded = fold(chunk)
        if (quoted := QUOTED_SKU.match(folded, start)) and (sku := self.lexicon.sku(quoted[0])):
            is_number = quoted[0].isdecimal() and len(quoted[0]) < 6 and quoted[0][0] != "0"
            if not (is_number or roles_of(quoted[0]) or stem(quoted[0]) in self.lexicon.words):
                return Token(chunk[done : quoted.end()], quoted[0], "word", frozenset(["named"]), frozenset([sku]))
        remark = TIME_OR_PHONE.match(folded, start)
        return Token(chunk[done : remark.end()], remark[0], "remark") if remark else None

    def _atom(self, raw: str, atom: str) -> list[Token]:
        if (value := figure(atom)) is not None:
            return [Token(raw, atom, "number" if value else "remark", value=value)]
        if not (atom[0].isalnum() or roles_of(atom)):
            return []
        token = self._word(raw, atom)
        if token.role == "unknown":
            token = self._typo(raw, atom) or self._typo(raw, stem(atom)) or token
        return [token]

    def _read_word(self, raw: str, text: str) -> Token:
        roles, own, lexicon = roles_of(text), stem(text), self.lexicon
        spellings = (own, *map(stem, synonyms(text)))
        skus, best = lexicon.word([word for spelling in spellings for word in lexicon.containing(spelling)])
        if len(spellings) > 1:  # Rather the very word than a synonym, and either than a compound that holds it.
            best = lexicon.word([own])[0] or lexicon.word(list(spellings))[0]
        unit = lexicon.unit(own)
        role = next((role for role in ROLES if role in roles), "")
        if len(spellings) > 1 or (skus and (role in ("", "pointer") or (own in lexicon.whole_cells and len(own) > 1))):
            role = "word"
        value = float(roles.get("number", 1)) if role in ("number", "article") else 0
        role = role or ("filler" if unit or roles else "unknown")
        return Token(raw, own, role, frozenset(roles), skus, best, spellings, value, unit)

    def _typo(self, raw: str, text: str) -> Token | None:
        meant = self.lexicon.speller.correct(text)
        return self._guess(raw, text, meant, [word for part in meant for word in self.lexicon.containing(part)])

    def _guess(self, raw: str, text: str, spellings: list[str], words: list[str]) -> Token | None:
        skus, best = self.lexicon.word(words)
        return Token(raw, text, "word", frozenset(["guessed"]), skus, best, tuple(spellings)) if words else None

    def _korean(self, lead: str, run: str, before: str) -> list[Token]:
        pieces = compounds.split(run, before, self.lexicon)
        if any(piece.kind == "unknown" for piece in pieces):
            for end in range(min(len(run), compounds.LONGEST_PIECE), 1, -1):
                if typo := self._typo(lead + run[:end], run[:end]):
                    rest = compounds.split(run[end:], "known", self.lexicon)
                    if all(piece.kind != "unknown" for piece in rest):
                        return [typo, *map(self._piece, rest)]
        first, *others = map(self._piece, pieces)
        tokens = [first._replace(raw=lead + first.raw), *others]
        if tokens[-1].cues.isdisjoint(("ending", "linking", "adverbial", "inquiry")):
            return tokens
        # A verb, a time or a place says nothing of which item is meant.
        return [token._replace(role="remark") if token.role == "unknown" else token for token in tokens]

    def _piece(self, piece: compounds.Piece) -> Token:
        text, token = piece.text, self._word(piece.text, piece.text)
        if piece.kind == "unknown":
            return Token(text, text, "unknown")
        if piece.kind == "head" and (head := self._guess(text, text, [text], self.lexicon.ending_in(text))):
            return head._replace(unit=token.unit)
        if piece.kind == "numeral":
            return token._replace(role="number", value=compounds.numeral_value(text), skus=NONE, unit=None)
        return token._replace(role="particle") if piece.kind == "suffix" and token.role == "word" else token

    def _phrase(self, words: list[Token], at: int) -> tuple[Token, int]:
        """The longest phrase of the language that starts here, or else the word, and where it ends."""
        first, second = words[at], words[at + 1]
        if "option" in (first.role, second.role):
            return first, at + 1
        is_times = first.role == "times" and words[at - 1].value  # "3 x large"
        if (first.text, second.text) in _openings() and not is_times:
            for end in range(at + LONGEST_PHRASE, at + 1, -1):
                phrase = _phrases().get(tuple(word.text for word in words[at:end]))
                ends_in_a_name = words[end].role == "word" and not words[end - 1].skus.isdisjoint(words[end].skus)
                if phrase and (synonyms(phrase) or not ends_in_a_name):  # "a single socket"
                    return self._word("".join(word.raw for word in words[at:end]), phrase), end
        if "unknown" in (first.role, second.role) and first.text + second.text in self.lexicon.words and second.text:
            return self._word(first.raw + second.raw, first.text + second.text), at + 2  # "tea pot"
        return first, at + 1

    def _number(self, before: Token, first: Token, words: list[Token], start: int) -> tuple[Token, int]:
        """A number with its further words and its unit, and where it ends."""
        if words[start].role == "times" and (sides := self._sides(first, words, start)):
            return sides
        value, at = _value(first, words, start)
        unit = self._unit(value, words[at], words[at + 1])
        if "time" in words[at].cues and not unit and first.text[-1].isdecimal():
            return Token(first.raw + words[start].raw, first.text, "remark"), at + 1
        if "bound" in first.cues and not unit:  # a numeral only before a counter
            return first._replace(role="filler", value=0), start
        follows_a_trait = before.role in ("word", "pointer", "unknown", "reference", "option")
        if first.text == "one" and not unit and follows_a_trait and words[at].role != "word":
            return first._replace(role="pointer", value=0), start  # "the wide one"
        at += bool(unit)
        at += words[at - 1].text == "no" and words[at].raw == "."
        if unit and words[at].text == "반" and not words[at + 1].unit:
            value, at = value + 0.5, at + 1
        return self._amount(value, unit, before.role == "code", first, *words[start : at + 1]), at

    def _sides(self, first: Token, words: list[Token], start: int) -> tuple[Token, int] | None:
        """A size such as 15x20cm, if the catalog has it, and where it ends."""
        values, at = [first.value], start
        while words[at].role == "times" and words[at + 1].role == "number" and len(values) < 4:
            values.append(words[at + 1].value)
            at += 2
        unit = words[at].unit if words[at].unit and "measure" in words[at].cues else None
        if at == start or not (skus := self.lexicon.sides(values, unit)):
            return None
        raw = first.raw + "".join(word.raw for word in words[start : at + bool(unit)])
        best = skus & self.lexicon.size(first.value, unit)[1]
        return first._replace(raw=raw, role="word", skus=skus, best=best, unit=unit), at + bool(unit)

    def _unit(self, value: float, word: Token, following: Token) -> Unit | None:
        is_apart = word.raw[:1].isspace()
        if word.text == "no" and not is_apart:  # "10no."
            return PIECE
        if (word.text, following.text) in self.lexicon.neighbours and word.raw.lower() == f" {word.text}":
            return None if word.text.isascii() else word.unit  # "2 box fans", but "2 boxes fans"
        if word.unit and word.unit.kind == "measure" and is_apart and word.cues & {"grade", "filler"}:
            # The L of "2 L" and the in of "2 in" are units only if the catalog has such a size.
            is_size = self.lexicon.skus_under(("size", Size(value, word.unit).base, word.unit.name))
            return word.unit if is_size or (word.role == "word" and not word.skus) else None
        return word.unit

    def _read_amount(self, value: float, unit: Unit | None, is_code: bool, *words: Token) -> Token:
        """A number with the items that it fits as a size. One that can be no amount becomes a word.

        `words` are its own, and the one that follows. `is_code`: the word before is such as "no." or "#".
        """
        *own, following = words
        last, lexicon = own[-1], self.lexicon
        number = own[0]._replace(raw="".join([word.raw for word in own]), role="number", value=value, unit=unit)
        if len(own) == 1 and last.role == "article":
            return number._replace(role="article", skus=NONE)
        skus, best = lexicon.size(number.value, unit) if unit or not number.text.isalpha() else (NONE, NONE)
        if (sku := lexicon.sku(number.text)) and (len(number.text) > 2 or is_code) and not unit:
            skus, best = skus | {sku}, best | {sku}
        if number.counts and last.skus:  # "the 250 box" may be the box whose size is 250
            skus |= last.skus & lexicon.skus_under(("leading", number.value))
        number = number._replace(skus=skus, best=best, spellings=(), cues=number.cues | (last.cues & {"each"}))
        if is_code and unit in (None, PIECE):  # a model number, or else a price or an order number
            return number._replace(role="word" if skus else "remark")
        is_coded = len(following.raw) == 1 and following.raw.isascii() and following.role != "times"  # 32A
        describes = "describing" in last.cues | following.cues or (unit and unit.kind == "label")
        describes = describes or (is_coded and not skus.isdisjoint(following.skus))
        return number._replace(role="word") if describes else number


def _value(first: Token, words: list[Token], at: int) -> tuple[float, int]:
    """A number of several words, as in "2 hundred and twenty five" or "1 1/2", and where they end."""
    value = first.value
    while words[at].role in ("joiner", "number") or "multiplier" in words[at].cues:
        skip = words[at].role == "joiner" and value % 100 == 0
        word, following = words[at + skip], words[at + skip + 1]
        factor = word.value or float(roles_of(word.text).get("multiplier", 0))
        is_dozen = word.unit is not None and not following.unit  # then it is the unit
        is_apart = is_hangul(word.text) and word.raw[0].isspace()  # "250 백 장" is a size and an amount
        if "multiplier" in word.cues and not (is_dozen or is_apart or (word.role == "particle" and not following.unit)):
            value *= factor
        elif word.role == "number" and _adds_to(first, value, word):
            value += factor
        elif word.role == "joiner" and following.role == "article" and words[at + 2].value == 0.5:
            return value + 0.5, at + 3
        else:
            break
        at += skip + 1
    return value, at


def _adds_to(first: Token, value: float, number: Token) -> bool:
    """Whether a number goes on from the words before it: "twenty five", "1-1/2"."""
    if first.text.isalpha() and number.text.isalpha():
        return value % 10 == 0 and number.value < value
    return first.text.isdecimal() and is_fraction(number.text) and number.raw[0] == "-"


def _is_in_a_name(before: Token, token: Token, after: Token) -> bool:
    """Whether a word of the language is part of an item's name here: "twin and earth", "2 switches", "type A"."""
    left, right = (each.role == "word" and not each.skus.isdisjoint(token.skus) for each in (before, after))
    if token.role in ("joiner", "aside", "filler", "particle", "times", "code"):
        return left and right and not before.skus.isdisjoint(after.skus)
    if token.role == "article":
        return (left and after.role != "word") or (before.value > 0 and not token.raw[0].isspace())
    return left or right or (before.role == "number" and token.role != "order")


@cache
def _phrases() -> dict[tuple[str, ...], str]:
    return {tuple(map(stem, phrase.split())): phrase for phrase in vocabulary() if " " in phrase}


@cache
def _openings() -> set[tuple[str, ...]]:
    """The first two words of each phrase."""
    return {words[:2] for words in _phrases()}
