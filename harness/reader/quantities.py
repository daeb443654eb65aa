"""What a stated amount may come to in an item's selling unit. A proof must allow for every reading."""

from harness.catalog.items import Item
from harness.catalog.units import PIECE, SELLING_UNIT, Unit, can_ship, pack_of, selling_amount, unit_of
from harness.reader.lexicon import Lexicon, Size

SOLD_SINGLY = ("piece", "unit", "cup", "bottle", "can", "jar", "tube", "roll", "loaf", "head", "serving", "copy")
PORTION = 6  # Where a catalog has no units, so many of a thing may be one portion of it.
DOZEN = Unit("container", "dozen")


def possible_quantities(lexicon: Lexicon, item: Item, amount: Size) -> frozenset[float]:
    """Every number of selling units that an amount may come to. None is known unless the catalog says how to count."""
    value, unit = amount
    sold_by, pack, converted = unit_of(item.unit), pack_of(item), selling_amount(item, value, unit)
    is_generic = unit in (None, PIECE, SELLING_UNIT)
    sizes = lexicon.sizes_of(item)
    is_sized_so = not is_generic and unit in [size.unit for size in sizes]  # "12 pack beer", beside a 6 pack
    if converted is None or is_sized_so or (unit != sold_by and _is_nested(lexicon, item)):
        found = set()
    elif unit and not is_generic and (unit in (sold_by, pack and unit_of(pack.unit)) or unit.kind == "measure"):
        found = {converted}
    elif unit and unit.name not in SOLD_SINGLY:
        found = set()
    elif pack and (unit_of(pack.unit) or PIECE).kind != "measure":  # People count packs, or the things in them.
        found = {value, max(value / pack.count, 1)} if value < pack.count or value % pack.count == 0 else set()
    elif sold_by is None or sold_by.name in SOLD_SINGLY:  # The name may hold a count: "Wings 6 pc".
        counts = [size.value for size in sizes if not size.unit or size.unit.kind != "measure"]
        if "dozen" in lexicon.cell(item.label).words:
            counts += [6, 12]
        if sold_by is None and value >= PORTION:
            counts.append(value)
        found = {value, *(value / count for count in counts if count)}
    else:
        found = set()
    return frozenset([quantity for quantity in found if can_ship(item, quantity)])


def _is_nested(lexicon: Lexicon, item: Item) -> bool:
    """Whether its pack holds packs."""
    pack = pack_of(item)
    return len(lexicon.cell(item.pack.rpartition("=")[2]).sizes) > 1 or bool(pack and unit_of(pack.unit) == DOZEN)
