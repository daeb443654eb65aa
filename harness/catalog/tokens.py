"""Words read together with their neighbours: phrases, names, numbers and learned aliases."""

from functools import cache, lru_cache

from harness.catalog.language import fold, is_hangul, stem, vocabulary
from harness.catalog.lexicon import NONE, Lexicon
from harness.catalog.numbers import LOOK_AHEAD, Numbers
from harness.catalog.words import NOUNS, Token, Words

LONGEST_PHRASE = 4
_CUES = ("order", "inquiry", "change", "cancel")
_EDGE = Token("", "", "stop")


@cache
def _phrases() -> dict[str, dict[str, dict[tuple[str, ...], str]]]:
    """The language's phrases of several words, under their first word and then their second."""
    found: dict[str, dict[str, dict[tuple[str, ...], str]]] = {}
    for phrase in vocabulary():
        if " " in phrase:
            words = tuple(map(stem, phrase.split()))
            found.setdefault(words[0], {}).setdefault(words[1], {})[words] = phrase
    return found


class Tokenizer:
    def __init__(self, lexicon: Lexicon) -> None:
        self.lexicon = lexicon
        self.words = Words(lexicon)
        self._alias = lru_cache(maxsize=4096)(self._make_alias)
        self.numbers = Numbers(lexicon)

    def __call__(self, text: str, aliases: dict[str, str] | None = None) -> list[Token]:
        """Tokens whose `raw` texts add up to a newline and `text`."""
        words = self._with_aliases("\n" + text, aliases) if aliases else self.words.of("\n" + text)
        count, phrases, listed = len(words), _phrases(), self.lexicon.words
        words += [_EDGE] * LOOK_AHEAD
        tokens, at = [_EDGE], 0
        while at < count:
            token = words[at]
            at += 1
            if token.skus and token.role not in NOUNS and self._in_a_name(tokens[-1], token, words[at]):
                token = _recast(token, "word")
            elif token.text in phrases and words[at].text in phrases[token.text]:
                token, at = self._phrase(tokens[-1], words, at - 1)
            elif token.text + words[at].text in listed and _are_halves(token, words[at]):
                token, at = self.words.word(token.raw + words[at].raw, token.text + words[at].text), at + 1
            if token.role == "number" or token.size.value:
                token, at = self.numbers.read(token, words, at, tokens)
            elif token.role in ("correction", "times"):
                token = self._ruling_out(tokens[-1], token, words[at])
            tokens.append(token)
        return tokens

    def _ruling_out(self, last: Token, token: Token, following: Token) -> Token:
        if "negation" in token.roles and following.role in NOUNS:  # "no logo", but "no, 3"
            return _recast(token, "negation")
        if token.role == "times" and last.role == "word" and is_hangul(last.text) and not following.size.value:
            return _recast(token, "unknown")  # Korean crosses a word out with an X.
        return token

    def _in_a_name(self, last: Token, token: Token, following: Token) -> bool:
        """Whether a word of the language stands beside the same word as it does in the catalog."""
        neighbours = self.lexicon.neighbours
        if last.role == "number" and token.role == "article" and not token.raw[0].isspace():  # the A of 7A
            return True
        if (last.text, token.text) in neighbours or (token.text, following.text) in neighbours:
            beside = last if (last.text, token.text) in neighbours else following
            joins = token.role in ("joiner", "with", "aside")
            return beside.role == "word" and (not joins or bool(last.skus & following.skus))
        if token.role in _CUES:  # "2 switches", "a wall switch"
            return last.role == "number" or (last.role == "word" and not last.skus.isdisjoint(token.skus))
        if token.role == "article":  # the A of a type or a grade
            return last.role == "word" and following.role not in NOUNS and not last.skus.isdisjoint(token.skus)
        compound = last.role == "word" and token.role != "particle" and is_hangul(token.text)
        return compound and bool(self.lexicon.containing(last.text + token.text))

    def _phrase(self, before: Token, words: list[Token], at: int) -> tuple[Token, int]:
        if _multiplies(before, words[at], words[at + 1]):
            return words[at], at + 1
        texts = tuple([word.text for word in words[at : at + LONGEST_PHRASE]])
        known = _phrases()[texts[0]][texts[1]]
        for end in range(at + LONGEST_PHRASE, at + 1, -1):
            if phrase := known.get(texts[: end - at]):
                token = self.words.word("".join([word.raw for word in words[at:end]]), phrase)
                last, following = words[end - 1 : end + 1]
                # "A single socket" keeps the catalog's word.
                if token.role == "word" or last.role != "word" or last.skus.isdisjoint(following.skus):
                    return token, end
        return words[at], at + 1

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


@lru_cache(maxsize=4096)
def _recast(token: Token, role: str) -> Token:
    return token.but(role=role)


def _are_halves(one: Token, other: Token) -> bool:
    """Whether two English words may be one that the catalog writes without a space."""
    spelt_out = all(len(word.text) > 2 and word.text.isascii() and not word.size.value for word in (one, other))
    return spelt_out and one.skus.isdisjoint(other.skus)


def _multiplies(last: Token, token: Token, following: Token) -> bool:
    """Whether an x belongs to the count before it: "3 x large" is not "3 x-large"."""
    return token.role == "times" and last.role == "number" and not last.size.unit and following.raw[0].isspace()


def _runs_on(neighbour: str, edge: str) -> bool:
    return neighbour.isalnum() and is_hangul(neighbour) == is_hangul(edge)
