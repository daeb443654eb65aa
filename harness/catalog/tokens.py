"""Words read together with their neighbours: phrases, learned aliases, and numbers with their units."""

from functools import cache, lru_cache

from harness.catalog.language import fold, is_hangul, stem, vocabulary
from harness.catalog.lexicon import NONE, Lexicon, Size
from harness.catalog.units import Unit, known_unit
from harness.catalog.words import Token, Words

LONGEST_PHRASE = 4
SHORTEST_BARE_SKU = 3  # a shorter number is a SKU only after a word such as "sku" or "#"
_END = Token("", "", "stop")
_NOUNS = ("word", "unknown", "alias", "sku")


@cache
def _phrases() -> dict[tuple[str, str], dict[tuple[str, ...], str]]:
    """The language's phrases of several words, under their first two."""
    found: dict[tuple[str, str], dict[tuple[str, ...], str]] = {}
    for phrase in vocabulary():
        if " " in phrase:
            words = tuple(map(stem, phrase.split()))
            found.setdefault((words[0], words[1]), {})[words] = phrase
    return found


class Tokenizer:
    def __init__(self, lexicon: Lexicon) -> None:
        self.lexicon = lexicon
        self.words = Words(lexicon)
        self._alias = lru_cache(maxsize=4096)(self._make_alias)
        self._number = lru_cache(maxsize=20_000)(self._make_number)
        self._recast = lru_cache(maxsize=20_000)(lambda token, role: token.but(role=role))

    def __call__(self, text: str, aliases: dict[str, str] | None = None) -> list[Token]:
        """Tokens whose `raw` texts add up to a newline and `text`."""
        words = self._with_aliases("\n" + text, aliases) if aliases else self.words.of("\n" + text)
        count, phrases = len(words), _phrases()
        words += [_END] * LONGEST_PHRASE
        tokens: list[Token] = []
        at, last = 0, _END
        while at < count:
            token, following = words[at], words[at + 1]
            end = at + 1
            if token.skus and token.role not in _NOUNS and self._in_a_name(last, token, following):
                token = self._recast(token, "word")
            elif (token.text, following.text) in phrases:
                token, end = self._phrase(words, at)
            if token.size.value or token.role == "number":
                token, end = self._read_number(token, words, end, tokens)
            elif token.role == "correction" and "negation" in token.roles and following.role in _NOUNS:
                token = self._recast(token, "negation")  # "no ice", but "no, 3"
            tokens.append(token)
            last, at = token, end
        return tokens

    def _in_a_name(self, last: Token, token: Token, following: Token) -> bool:
        """Whether a word of the language stands beside the same word as it does in the catalog."""
        neighbours = self.lexicon.neighbours
        if (last.text, token.text) in neighbours or (token.text, following.text) in neighbours:
            beside = last if (last.text, token.text) in neighbours else following
            joins = token.role in ("joiner", "with", "aside")
            return beside.role == "word" and (not joins or bool(last.skus & following.skus))
        if token.role == "article":  # the A of a type or a grade
            return last.role == "word" and following.role not in _NOUNS and not last.skus.isdisjoint(token.skus)
        compound = last.role == "word" and token.role != "particle" and is_hangul(token.text)
        return compound and bool(self.lexicon.containing(last.text + token.text))

    def _phrase(self, words: list[Token], at: int) -> tuple[Token, int]:
        known = _phrases()[words[at].text, words[at + 1].text]
        for end in range(at + LONGEST_PHRASE, at + 1, -1):
            if phrase := known.get(tuple([word.text for word in words[at:end]])):
                return self.words.word("".join([word.raw for word in words[at:end]]), phrase), end
        return words[at], at + 1

    def _read_number(self, first: Token, words: list[Token], at: int, before: list[Token]) -> tuple[Token, int]:
        """A number with all that belongs to it: more number words, a unit, a mark of description."""
        start, value, last = at, first.size.value, before[-1] if before else _END
        while (more := _continued(value, first, words[at], words[at + 1])) is not None:
            value, at = more, at + 1
        if at == start and first.role == "article" and words[at].role == "number":
            return first, at
        unit = self._unit(value, words[at])
        if not unit and "time" in words[at].roles and first.text[-1].isdecimal():
            return Token(first.raw + words[at].raw, first.text, "remark"), at + 1
        if not unit and at == start:
            if first.role not in ("number", "article"):  # a numeral only before a counter
                return first, at
            if "pronoun" in first.roles and last.role in (*_NOUNS, "size", "pointer", "reference", "number"):
                return self._recast(first, "pronoun"), at
        at += unit is not None
        if not unit and words[at].role == "unknown" and _is_a_counter(first, words[at], words[at + 1]):
            unit = Unit("container", words[at].text)  # of no known size
        side = _side_before(before)
        return self._number(first, tuple(words[start:at]), value, unit, side, *_context(words, at, last)), at

    def _unit(self, value: float, word: Token) -> Unit | None:
        unit = self.lexicon.unit(word.text) if word.role not in ("alias", "sku") else None
        if unit and word.raw[0].isspace() and ("grade" in word.roles or "filler" in word.roles):
            # The L of "2 L" and the in of "2 in" are units only if the catalog has such a size.
            size = Size(value, unit)
            is_size = self.lexicon.posted(("size", size.base, unit.name))
            return unit if is_size or (word.role == "word" and not word.skus) else None
        return unit

    def _make_number(
        self,
        first: Token,
        rest: tuple[Token, ...],
        value: float,
        unit: Unit | None,
        side: Size | None,
        shared: Unit | None,
        describes: bool,
        glued: bool,
        coded: bool,
    ) -> Token:
        size, lexicon = Size(value, unit or shared), self.lexicon
        counts = unit is not None and unit.kind in ("counter", "container")
        is_size = describes or (glued and not counts) or (unit is not None and unit.kind == "label")
        is_size = is_size or any("describing" in word.roles for word in rest)
        token = Token(first.raw + "".join(word.raw for word in rest), first.text, "size" if is_size else "number")
        token.size, token.roles = size, first.roles
        if first.role == "article" and not rest:
            token.role = "article"
        elif first.text[-1].isdecimal() or not first.text.isalpha() or (unit and not counts):
            token.skus, token.best = lexicon.size(size)
        if side and not counts:
            token.best = lexicon.pair(side, size)
            if glued and side.unit == size.unit:
                token.skus &= token.best | lexicon.pair(size, side)
        if unit and rest and rest[-1].skus:
            token.spellings = rest[-1].spellings
        if not rest and (sku := lexicon.skus.get(first.text)) and first.text.isdecimal():
            if coded:
                return Token(token.raw, token.text, "sku", frozenset([sku]))
            if len(first.text) >= SHORTEST_BARE_SKU:
                token.skus, token.best = token.skus | {sku}, token.best | {sku}
        return token

    def _with_aliases(self, text: str, aliases: dict[str, str]) -> list[Token]:
        folded, found = fold(text), []
        for phrase, sku in aliases.items():
            words = fold(phrase).split()
            for spelling in {" ".join(words), "".join(words)} if words and sku in self.lexicon.items else ():
                start = 0
                while (start := folded.find(spelling, start + 1)) > 0:
                    end = start + len(spelling)
                    end += folded[end : end + 1] == "s"
                    if not (_runs_on(folded[start - 1], spelling[0]) or _runs_on(folded[end : end + 1], "a")):
                        found.append((start, -end, phrase, sku))
        tokens, done = [], 0
        for start, minus_end, phrase, sku in sorted(found):
            if start >= done:
                before = self.words.of(text[done:start])
                done += sum(len(token.raw) for token in before)
                tokens += [*before, self._alias(text[done:-minus_end], phrase, sku)]
                done = -minus_end
        return tokens + self.words.of(text[done:])

    def _make_alias(self, raw: str, phrase: str, sku: str) -> Token:
        """A customer's own word prefers its item, but yields to a stated size or a fuller name."""
        words = [token for token in self(phrase) if token.role == "word"]
        plain = frozenset.intersection(*(word.skus for word in words)) if words else NONE
        token = Token(raw, fold(phrase), "alias", plain.union(self.lexicon.family(sku)), frozenset([sku]))
        token.spellings = tuple(spelling for word in words for spelling in word.spellings)
        return token


def _is_a_counter(number: Token, word: Token, following: Token) -> bool:
    ends = following.role not in _NOUNS and number.role != "article"
    return ends or "partitive" in following.roles


def _runs_on(neighbour: str, edge: str) -> bool:
    return neighbour.isalnum() and is_hangul(neighbour) == is_hangul(edge)


def _continued(value: float, first: Token, word: Token, following: Token) -> float | None:
    """The number with one more word, as in "2 hundred" or "twenty five"; None if it has ended."""
    if "multiplier" in word.roles and word.role != "particle":
        if known_unit(word.text) and not known_unit(following.text):  # "2 dozen", but "2 dozen boxes"
            return None
        factor = word.size.value or float(word.roles["multiplier"])
        return value - value % factor + value % factor * factor if value > factor > 12 else value * factor
    if word.size.value and word.text.isalpha() and first.text.isalpha() and word.role != "article":
        place = 100 if value % 100 == 0 else 10
        return value + word.size.value if value % place == 0 and 1 <= word.size.value < place else None
    return None


def _side_before(before: list[Token]) -> Size | None:
    """The number that this one follows, with or without an x between them."""
    if before and before[-1].role == "times":
        before = before[-2:-1]
    return before[-1].size if before and before[-1].role in ("number", "size") else None


def _context(words: list[Token], at: int, last: Token) -> tuple[Unit | None, bool, bool, bool]:
    """The unit that later sides lend to a number, and whether it describes, is a side, or is a code."""
    following, end = words[at], at
    while words[end].role == "times" and words[end + 1].role == "number" and end < at + 6:
        end += 2
    shared = known_unit(words[end].text) if end > at else None
    shared = shared if shared and shared.kind == "measure" else None
    glued = (end > at and following.raw in "xX×*") or (last.role == "times" and last.raw in "xX×*")
    return shared, "describing" in following.roles, glued or shared is not None, last.role == "code"
