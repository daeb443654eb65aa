"""Which items some words could mean. It errs towards too many, so that words which fit one item are certain."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property, lru_cache

from harness.catalog.items import Item
from harness.catalog.language import ATOM, figure, fold, is_hangul, roles_of, stem, synonyms
from harness.catalog.units import known_unit


class Index:
    def __init__(self, items: Iterable[Item]) -> None:
        alike = defaultdict(list)  # Many rows of a large export differ only in their SKU.
        for item in items:
            alike[item.name, item.pack, *item.aliases, *item.attributes].append(item)
        self._items = list(alike.values())
        self._hangul: list[str] = []
        self._rows: dict[str, set[int]] = defaultdict(set)
        self._found: dict[str, list[Item]] = {}
        for row, cells in enumerate(alike):
            read = [_read_cell(cell) for cell in cells if cell]
            self._hangul.append(" ".join(hangul for _, hangul in read))
            for keys, _ in read:
                for key in keys:
                    self._rows[key].add(row)

    def fitting(self, words: str) -> list[Item]:
        """Every item whose row holds all the words, in any column. Hangul compounds freely, so it fits anywhere."""
        if words not in self._found:
            runs = [term for term in terms(words) if is_hangul(term)]
            keys = [key for term in terms(words) for key in (_syllables(term) if is_hangul(term) else [term])]
            smallest, *others = sorted((self._rows.get(key, set()) for key in keys), key=len) or [set()]
            rows = [row for row in smallest.intersection(*others) if all(run in self._hangul[row] for run in runs)]
            self._found[words] = [item for row in sorted(rows) for item in self._items[row]]
        return self._found[words]

    @cached_property
    def words_by_initial(self) -> dict[str, list[str]]:
        words = defaultdict(list)
        for key in filter(str.isalpha, self._rows):
            words[key[0]].append(key)
        return words


@lru_cache(maxsize=50_000)
def terms(text: str) -> tuple[str, ...]:
    """Words and numbers in one spelling. A number and its unit are one term, so 1 l and 1000 ml are equal."""
    atoms = [atom for atom in ATOM.findall(fold(text)) if atom != "fl"]  # "12 fl oz" is "12 oz"
    found: list[str] = []
    number: float | None = None
    for atom in atoms:
        unit = known_unit(atom) if number is not None and atom.isascii() else None
        if number is not None and unit:
            found[-1] = f"{number * unit.scale:.12g}{unit.name}"
        elif (value := figure(atom)) is not None:
            found.append(f"{value:.12g}")
        elif atom[0].isalnum():
            found.append(stem(atom))
        number = figure(atom)
    return tuple(found)


@lru_cache(maxsize=50_000)
def _read_cell(cell: str) -> tuple[frozenset[str], str]:
    """A cell's keys and its Hangul. It also answers to its bare numbers, and to other names of a colour or origin."""
    own = terms(cell)
    others = [word for term in own if roles_of(term).keys() & {"colour", "origin"} for word in synonyms(term)]
    hangul = " ".join(["".join(filter(is_hangul, own)), *filter(is_hangul, others)]).strip()
    numbers = [f"{value:.12g}" for value in map(figure, ATOM.findall(fold(cell))) if value is not None]
    return frozenset([*own, *others, *numbers, *_syllables(hangul)]), hangul


def _syllables(text: str) -> list[str]:
    """Each syllable, and each pair of neighbours."""
    return [*text, *(text[at : at + 2] for at in range(len(text) - 1))]
