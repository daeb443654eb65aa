"""Words read together with their neighbours: phrases, names, numbers and learned aliases."""

from functools import cache, lru_cache

from harness.catalog.language import fold, is_hangul, stem, vocabulary
from harness.catalog.lexicon import NONE, Lexicon
from harness.catalog.numbers import LOOK_AHEAD, Numbers
from harness.catalog.words import NOUNS, Token, Words

LONGEST_PHRASE = 4
_EDGE = Token("", "", "stop")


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
        self.numbers = Numbers(lexicon)
        self._recast = lru_cache(maxsize=20_000)(lambda token, role: token.but(role=role))

    def __call__(self, text: str, aliases: dict[str, str] | None = None) -> list[Token]:
        """Tokens whose `raw` texts add up to a newline and `text`."""
        words = self._with_aliases("\n" + text, aliases) if aliases else self.words.of("\n" + text)
        count, phrases = len(words), _phrases()
        words += [_EDGE] * LOOK_AHEAD
        tokens, at, last = [_EDGE], 0, _EDGE
        while at < count:
            token, following = words[at], words[at + 1]
            end = at + 1
            if token.skus and token.role not in NOUNS and self._in_a_name(last, token, following):
                token = self._recast(token, "word")
            elif (token.text, following.text) in phrases:
                token, end = self._phrase(words, at)
            if token.size.value or token.role == "number":
                token, end = self.numbers.read(token, words, end, tokens)
            elif token.role == "correction" and "negation" in token.roles and following.role in NOUNS:
                token = self._recast(token, "negation")  # "no logo", but "no, 3"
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
            return last.role == "word" and following.role not in NOUNS and not last.skus.isdisjoint(token.skus)
        compound = last.role == "word" and token.role != "particle" and is_hangul(token.text)
        return compound and bool(self.lexicon.containing(last.text + token.text))

    def _phrase(self, words: list[Token], at: int) -> tuple[Token, int]:
        known = _phrases()[words[at].text, words[at + 1].text]
        for end in range(at + LONGEST_PHRASE, at + 1, -1):
            if phrase := known.get(tuple([word.text for word in words[at:end]])):
                return self.words.word("".join([word.raw for word in words[at:end]]), phrase), end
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


def _runs_on(neighbour: str, edge: str) -> bool:
    return neighbour.isalnum() and is_hangul(neighbour) == is_hangul(edge)
