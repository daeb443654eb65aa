"""Units, packs, and amounts in the unit that an item is sold by."""

import re
from functools import lru_cache
from typing import NamedTuple

from harness.catalog.items import Item
from harness.catalog.language import ATOM, figure, fold, roles_of, stem


class Unit(NamedTuple):
    kind: str  # counter, container, measure or label
    name: str  # the same for all synonyms; for a measure, the base unit
    scale: float = 1


class Pack(NamedTuple):
    count: float  # type: ignore[assignment]  # hides tuple.count
    unit: str  # as the catalog writes it; empty for a bare count


PIECE = Unit("counter", "piece")
SELLING_UNIT = Unit("counter", "unit")  # "3 units" of anything
# What may stand in a reply's unit and add nothing to it.
FILLERS = frozenset([*"()[]/,.-×x=", "of", "per", "a", "s", "es", "single", "whole", "짜리", "들이", "입", "단위"])
UNLISTED_COUNTERS = ("no", "nos", "nr", "drink", "order", "slice", "scoop", "glass")


@lru_cache(maxsize=4096)
def known_unit(word: str) -> Unit | None:
    roles = roles_of(word) or roles_of(word.removesuffix("s"))
    if "measure" in roles:
        scale, name = roles["measure"].split()
        return Unit("measure", name, float(scale))
    return next((Unit(kind, roles[kind]) for kind in ("counter", "container", "label") if kind in roles), None)


def _words(text: str) -> list[str]:
    return [atom for atom in ATOM.findall(fold(text)) if atom.isalpha() or known_unit(atom)]


@lru_cache(maxsize=4096)
def unit_of(text: str) -> Unit | None:
    """The unit in a cell or a reply, such as "Boxes" or "box (50)". An unlisted word is a counter."""
    words = ["roll"] if fold(text).strip() == "r/l" else _words(text)  # Korean stock lists' roll is no litre.
    if not words:
        return None
    unit = next(filter(None, map(known_unit, words)), Unit("counter", stem(words[0])))
    if unit.kind == "measure" and (pack := _read_pack(text, "")):  # sold by "100 g", or by the "5 kg bag"
        return known_unit(words[-1]) if len(words) > 1 else unit._replace(scale=unit.scale * pack.count)
    return unit


def pack_of(item: Item) -> Pack | None:
    """What one selling unit holds."""
    return _read_pack(item.pack, item.unit)


@lru_cache(maxsize=4096)
def _read_pack(cell: str, selling: str) -> Pack | None:
    if re.fullmatch(r"\d{1,3}(?: \d{3})+", cell):  # 1 000
        cell = cell.replace(" ", "")
    atoms = ATOM.findall(fold(cell.rpartition("=")[2]))
    packs = []
    for atom, after in zip(atoms, [*atoms[1:], ""], strict=False):
        if count := figure(atom):
            word = after.removesuffix("들이").removesuffix("입") if after.isalpha() else ""
            packs.append(Pack(int(count) if count.is_integer() else count, "" if word in ("x", "per") else word))
    sold_by = unit_of(selling)
    packs = [pack for pack in packs if not (sold_by and unit_of(pack.unit) == sold_by)]
    # Of "500 ml x 12", or of "100 sheets x 10 packs", the outer count is what a customer converts from.
    order = ("container", "counter", "measure", "label")
    return min(packs, key=lambda pack: order.index((unit_of(pack.unit) or PIECE).kind), default=None)


def is_divisible(item: Item) -> bool:
    """Whether a fraction of the selling unit can ship."""
    unit = unit_of(item.unit)
    return unit is not None and unit.kind == "measure"


def can_ship(item: Item, quantity: float) -> bool:
    return 0 < quantity < 10**15 and (quantity == int(quantity) or is_divisible(item))


def selling_quantity(item: Item, quantity: float, unit: str) -> float | None:
    """An amount in the item's selling unit, or None if `unit` cannot be converted. "" is the catalog's."""
    return selling_amount(item, quantity, unit_of(unit))


def selling_amount(item: Item, quantity: float, unit: Unit | None) -> float | None:
    rate = _rate(unit, item.unit, item.pack)
    return None if rate is None else rounded(quantity * rate[0] / rate[1])


def rounded(amount: float) -> float:
    """Without the noise of binary fractions. Most amounts are whole, and `round` is slow."""
    return round(amount, 9) if amount % 1 else amount


@lru_cache(maxsize=4096)
def _rate(unit: Unit | None, selling: str, pack_cell: str) -> tuple[float, float] | None:
    """The conversion as a fraction, so that whole packs come out whole."""
    sold_by, pack = unit_of(selling), _read_pack(pack_cell, selling)
    if unit is None or unit == SELLING_UNIT:
        return 1, 1
    if sold_by and unit.name == sold_by.name:
        return unit.scale, sold_by.scale
    if unit.name == "dozen":
        rate = _rate(PIECE, selling, pack_cell)
        return rate and (12 * rate[0], rate[1])
    if sold_by and sold_by.name == "dozen" and not pack:
        pack = Pack(12, "")
    if pack and (sold_by or unit != PIECE):
        inner = unit_of(pack.unit) or PIECE
        loosely = PIECE in (unit, inner) and unit.kind == "counter" and inner.kind in ("counter", "container")
        if unit.name == inner.name or loosely:
            return unit.scale, pack.count * inner.scale
    if sold_by is None:  # The catalog does not say, so any way of counting will do.
        return None if unit.kind == "measure" else (1, 1)
    # A generic counter stands for one thing, never for a container of things.
    generic = unit == PIECE or (sold_by in (PIECE, SELLING_UNIT) and unit.name != "pair")
    return (1, 1) if generic and unit.kind == sold_by.kind == "counter" else None


@lru_cache(maxsize=4096)
def plain_unit(item: Item, text: str) -> str | None:
    """A reply's unit without what only describes the item: "bag" for "10kg bag", and "" for the selling unit.

    None if it says anything else, as "10 bags" and "half bag" do.
    """
    atoms = ATOM.findall(fold(text))
    if atoms in ([], ATOM.findall(fold(item.unit)), ATOM.findall(fold(item.pack))):
        return ""
    sizes, words = _sizes_and_words(atoms)
    named = {stem(word) for word in _words(" ".join([item.label, item.unit, item.pack, *item.aliases]))}
    if any(not known_unit(word) and stem(word) not in named and word not in UNLISTED_COUNTERS for word in words):
        return None
    units = [word for word in words if known_unit(word) or unit_of(word) == unit_of(item.unit)]
    if len(set(map(unit_of, units))) > 1:
        return None
    unit = next(iter(units or words), "")
    is_selling_unit = selling_quantity(item, 1, unit) == 1
    for size in sizes:
        if not unit and len(sizes) == 1 and is_divisible(item) and size.unit:
            return text  # Goods sold by weight may be counted in "100 g".
        if not (is_selling_unit and _is_one_unit(item, size)) and not _is_size_of(item, size, alone=not unit):
            return None
    return unit


def _sizes_and_words(atoms: list[str]) -> tuple[list[Pack], list[str]]:
    """Each figure with the word that follows it, and the other words. The 1 of "1 bag" adds nothing."""
    sizes: list[Pack] = []
    words: list[str] = []
    awaits_word = False
    for atom in atoms:
        word = atom if known_unit(atom) else atom.removesuffix("짜리").removesuffix("들이").removesuffix("입")
        if (count := figure(atom)) is not None:
            sizes.append(Pack(count, ""))
        elif word and word not in FILLERS and awaits_word:
            sizes[-1] = sizes[-1]._replace(unit=word)
        elif word and word not in FILLERS:
            words.append(word)
        awaits_word = count is not None or (awaits_word and atom == "-")
    ones = [
        size for size in sizes if size.count == 1 and (unit_of(size.unit) or PIECE).kind in ("counter", "container")
    ]
    return [size for size in sizes if size not in ones], [*(one.unit for one in ones if one.unit), *words]


def _is_one_unit(item: Item, size: Pack) -> bool:
    """Whether this is what one selling unit holds."""
    pack = pack_of(item)
    if not pack or not size.unit:
        return pack is not None and size.count == pack.count
    return selling_quantity(item, size.count, size.unit) == 1


def _is_size_of(item: Item, size: Pack, alone: bool) -> bool:
    """Whether the catalog gives the item this measure. Alone, it may count what a pack holds."""
    unit = known_unit(size.unit)
    if not unit or unit.kind not in ("measure", "label") or (alone and item.pack):
        return False
    listed, _ = _sizes_and_words(ATOM.findall(fold(" , ".join([item.label, item.unit, item.pack]))))
    measures = ((one.count, known_unit(one.unit)) for one in listed)
    wanted = unit.name, rounded(size.count * unit.scale)
    return any(other and (other.name, rounded(count * other.scale)) == wanted for count, other in measures)
