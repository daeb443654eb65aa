"""Which items each word and each number of a catalog belongs to. Nothing here scans the catalog."""

from collections import defaultdict
from collections.abc import Hashable, Iterable
from functools import cache, cached_property, lru_cache
from itertools import pairwise
from typing import NamedTuple

from harness.catalog.items import Catalog, Item
from harness.catalog.language import ATOM, figure, fold, is_fraction, is_hangul, roles_of, stem, synonyms, vocabulary
from harness.catalog.units import PIECE, Unit, known_unit, pack_of, unit_of
from harness.reader.spelling import Speller

Skus = frozenset[str]
NONE: Skus = frozenset()
MAX_RIVALS = 30  # more items than this are too many to offer a customer
GRAMMAR = frozenset(("times", "joiner", "aside", "code", "filler"))


class Size(NamedTuple):
    value: float
    unit: Unit | None

    @property
    def base(self) -> float:
        """The value in the unit's base, so that 1.5 kg is 1500 g."""
        return round(self.value * self.unit.scale, 6) if self.unit else self.value


class Cell(NamedTuple):
    words: tuple[str, ...]
    sizes: tuple[Size, ...]


def read_cell(text: str) -> Cell:
    atoms = ATOM.findall(fold(text))
    words: list[str] = []
    sizes: list[Size] = []
    last, sides = "", 0  # `sides` counts the numbers of 15x20 that still wait for their unit
    for atom in atoms:
        after_number = bool(last) and figure(last) is not None
        if after_number and is_fraction(atom):  # "1 1/2"
            sizes[-1] = Size(sizes[-1].value + (figure(atom) or 0), None)
        elif (value := figure(atom)) is not None:
            sides = sides + 1 if stem(last) == "x" else 1
            sizes.append(Size(value, None))
        elif after_number and (unit := known_unit(atom) or known_unit(atom.removesuffix("입"))):
            sizes[-sides:] = [Size(size.value, unit) for size in sizes[-sides:]]
            sides = 0
        elif words and "grade" in roles_of(phrase := f"{words[-1]} {atom}"):  # "extra large" is not "large"
            words[-1] = phrase
        elif atom[0].isalnum() or atom == "&":
            words.append(stem(atom))
            if after_number and len(atom) == 1 and is_hangul(atom):  # a label that the language lacks
                sizes[-1] = Size(sizes[-1].value, Unit("label", atom))
        last = last if atom == "-" else atom
    return Cell(tuple(word for word in words if word != "x" or not sizes), tuple(sizes))


class Name(NamedTuple):
    words: tuple[str, ...]  # all that a customer must say for the whole name
    family: str  # what its variants have in common


def _own_name(name: str) -> str:
    """A name without the [brand] that shops put in front of it."""
    return (name.startswith("[") and name.partition("]")[2]) or name


def _is_variant(word: str) -> bool:
    """Whether a word only tells the variants of one product apart."""
    return bool(synonyms(word)) or not word.isalpha()


class Lexicon:
    def __init__(self, catalog: Catalog) -> None:
        self.items, self.options = catalog.items, catalog.options
        self.cell = cache(read_cell)
        self.name = cache(self._name)
        self.skus_under = lru_cache(maxsize=4096)(self._skus_under)
        self.size = lru_cache(maxsize=1024)(self._size)
        self.sizes_of = lru_cache(maxsize=4096)(self._sizes_of)
        self._postings: dict[Hashable, list[str]] = defaultdict(list)
        self.words: dict[str, None] = {}
        self.whole_cells: set[str] = set()  # words that fill a cell alone
        self.neighbours: set[tuple[str, str]] = set()  # adjacent words, one of which the language knows too
        self.families: dict[str, list[str]] = defaultdict(list)
        self.units: dict[str, Unit] = {}  # the catalog's own words for units
        keys_of = cache(self._keys)
        for sku, item in self.items.items():
            keys = {key for cell in (item.name, *item.attributes) for key in keys_of(cell)}
            keys.update(self._row_keys(item))
            for alias in item.aliases:
                keys.update(("alias", key) if isinstance(key, str) else key for key in keys_of(alias))
            for key in keys:
                self._postings[key].append(sku)
            self.families[self.name(item.name).family].append(sku)
        for item in {(item.unit, item.pack): item for item in self.items.values()}.values():
            for unit in map(unit_of, (item.unit, pack.unit if (pack := pack_of(item)) else "")):
                if unit and not known_unit(unit.name) and unit.name not in self.words:
                    self.units[unit.name] = unit

    def _keys(self, text: str) -> list[Hashable]:
        words, sizes = self.cell(text)
        known = vocabulary()
        self.words.update(dict.fromkeys(words))
        self.neighbours.update(pair for pair in pairwise(words) if pair[0] in known or pair[1] in known)
        if len(words) == 1 and not sizes:
            self.whole_cells.add(words[0])
        return [*words, *(key for size in sizes for key in self._size_keys(size))]

    @staticmethod
    def _size_keys(size: Size) -> list[Hashable]:
        return [("number", size.value), ("size", size.base, size.unit.name if size.unit else "")]

    def _row_keys(self, item: Item) -> list[Hashable]:
        sizes = self._sizes_of(item)
        keys: list[Hashable] = [("leading", sizes[0].value)] if sizes else []
        keys += [("leading", size.base, name) for name, size in _first_in_each_unit(sizes)]
        for one, other in pairwise(sizes):
            keys += [("pair", one.value, other.value), ("pair", one.base, other.base)]
        if item.pack and (pack := pack_of(item)):
            unit = unit_of(pack.unit) or PIECE
            keys += self._size_keys(Size(pack.count, unit))
            keys += self._size_keys(Size(pack.count, PIECE)) if unit.kind != "measure" else []
            keys += [key for size in self.cell(item.pack).sizes if size.value != 1 for key in self._size_keys(size)]
        return keys

    def _name(self, name: str) -> Name:
        cell = self.cell(_own_name(name))
        words = tuple(word for word in cell.words if not GRAMMAR.issuperset(roles_of(word) or [""])) or cell.words
        return Name(words, "".join(word for word in words if not _is_variant(word)) or "".join(words) or name)

    def _skus_under(self, *keys: Hashable) -> Skus:
        return NONE.union(*(self._postings.get(key, ()) for key in keys)) or NONE  # Empty sets take room too.

    def unit(self, word: str) -> Unit | None:
        return known_unit(word) or self.units.get(word)

    def _sizes_of(self, item: Item) -> list[Size]:
        return [size for cell in (item.name, *item.attributes) for size in self.cell(cell).sizes]

    def name_of(self, sku: str) -> Name:
        return self.name(self.items[sku].name)

    def names_of(self, sku: str) -> list[tuple[str, ...]]:
        """The words of the item's name, and of each of its aliases."""
        names = (self.name(name).words for name in (self.items[sku].name, *self.items[sku].aliases))
        return [words for words in names if words]

    def skus_in_order(self, key: Hashable) -> list[str]:
        """The items under one key, in the catalog's order."""
        return self._postings.get(key, [])

    def family(self, sku: str) -> list[str]:
        """The items that have this one's name but for size and colour, itself included."""
        return self.families[self.name_of(sku).family]

    def containing(self, piece: str) -> list[str]:
        """The catalog's words that `piece` stands for: itself, and Korean compounds that hold it."""
        if len(piece) > 1 and is_hangul(piece):
            return [word for word in self._by_syllables.get(piece[:2], ()) if piece in word]
        return [piece] if piece in self.words else []

    def ending_in(self, syllable: str) -> list[str]:
        """Compounds whose head is a noun of one syllable."""
        return self._by_syllables.get(syllable, [])

    def word(self, words: list[str]) -> tuple[Skus, Skus]:
        """The items that any of the catalog's `words` fits, and those that it fits best.

        An alias also fits its item's variants, so that a stated size can beat it.
        """
        if not words:
            return NONE, NONE
        named, aliased = self.skus_under(*words), self.skus_under(*(("alias", word) for word in words))
        if not aliased:
            return named, NONE
        families = {id(family): family for family in map(self.family, aliased)}
        return named.union(*families.values()), named | aliased

    def _size(self, value: float, unit: Unit | None) -> tuple[Skus, Skus]:
        """The items that have this number, and those where it is the leading one."""
        if unit is None:
            if ("number", value) not in self._postings:  # Order numbers and the like would flood the cache.
                return NONE, NONE
            return self.skus_under(("number", value)), self.skus_under(("leading", value))
        size, names = Size(value, unit), ("mm", "ml") if unit.name == "milli" else ()
        keys = [(size.base, name) for name in (unit.name, *names)]
        keys += [(value, ""), (size.base, "")] if unit.kind in ("measure", "label") else []
        skus = self.skus_under(*(("size", *key) for key in keys))
        best = self.skus_under(*(("leading", *key) for key in keys))
        return skus, best & self.skus_under(("number", value)) or best  # 4 lb is rather "4 lb" than "64 oz"

    def sides(self, values: list[float], unit: Unit | None) -> Skus:
        """The items that have a size such as 15x20 cm."""
        pairs = pairwise(Size(value, unit) for value in values)
        postings = (
            self.skus_under(("pair", one.value, other.value), ("pair", one.base, other.base)) for one, other in pairs
        )
        return frozenset.intersection(*postings)

    def sku(self, folded: str) -> str | None:
        return self._skus.get(folded)

    @cached_property
    def _skus(self) -> dict[str, str]:
        return {fold(sku): sku for sku in self.items}

    @cached_property
    def speller(self) -> Speller:
        return Speller(self.words)

    @cached_property
    def _by_syllables(self) -> dict[str, list[str]]:
        """Korean words by each two adjacent syllables, and by their last one."""
        found = defaultdict(list)
        for word in filter(is_hangul, self.words):
            for syllables in {word[start : start + 2] for start in range(len(word))}:
                found[syllables].append(word)
        return found


def _first_in_each_unit(sizes: list[Size]) -> Iterable[tuple[str, Size]]:
    return {size.unit.name if size.unit else "": size for size in reversed(sizes)}.items()
