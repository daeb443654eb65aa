"""Finding a catalog's options in a message."""

import re
from collections import Counter
from collections.abc import Iterator

from harness.catalog.language import fold, roles_of, stem
from harness.catalog.options import OptionTable, spelling
from harness.reader.lexicon import Lexicon

DEGREES = ("extra", "double", "hot", "cold", "warm", "fresh")  # Alone, these do not say what they are about.
KINDS = ("syrup", "sauce", "flavor", "flavour", "flavoring", "sweetener", "topping", "추가")  # as in "vanilla syrup"


class OptionPhrases:
    def __init__(self, lexicon: Lexicon, options: OptionTable) -> None:
        phrases = {text: name for text, name in _phrases(options).items() if stem(text) not in lexicon.whole_cells}
        self._names = {_key(text): name for text, name in phrases.items()}
        self._groups = {one.name: stem(one.group) for one in options.listed}
        # The "chocolate" of "hot chocolate" is no option, so such names are matched too, and passed over.
        any_option = re.compile(_any_of(list(phrases)))
        names = {fold(name) for item in lexicon.items.values() for name in (item.name, *item.aliases)}
        items = [name for name in names if any_option.search(name)]
        self._names |= dict.fromkeys(map(_key, items), "")
        self._pattern = re.compile(rf" *(?<![a-z\d])({_any_of([*phrases, *items])})s?(?![a-z])")

    def find(self, text: str) -> Iterator[tuple[int, int, str]]:
        """Where each option starts and ends, and its name."""
        folded, done = fold(text), 0
        while found := self._pattern.search(folded, done):
            done = found.end()
            if name := self._names.get(_key(found[1])):
                kinds = "|".join(map(re.escape, filter(None, (*KINDS, self._groups[name]))))
                if kind := re.compile(rf"[ -]?(?:{kinds})s?(?![a-z])").match(folded, done):
                    done = kind.end()
                yield found.start(), done, name


def _phrases(options: OptionTable) -> dict[str, str]:
    """Each way to say an option: its name, an alias, or the name without its kind, as "oat" is for "oat milk"."""
    named = {fold(text): one.name for one in options.listed for text in (*one.aliases, one.name)}
    kinds = {*KINDS, *(stem(one.group) for one in options.listed)}
    cut = ((*text.rpartition(" ")[::2], name) for text, name in named.items())
    short = {(start, name) for start, last, name in cut if start and stem(last) in kinds}
    uses = Counter(start for start, _ in short)
    return {
        start: name for start, name in short if uses[start] == 1 and not (roles_of(start) or start in DEGREES)
    } | named


def _key(text: str) -> str:
    return spelling(text).replace("-", "")


def _any_of(phrases: list[str]) -> str:
    """The longest first. Spaces and hyphens are free."""
    parts = (re.split(r"[\s-]+", phrase) for phrase in sorted(filter(_key, phrases), key=len, reverse=True))
    return "|".join("[ -]?".join(map(re.escape, words)) for words in parts) or "(?!)"
