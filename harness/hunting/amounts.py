"""How much of an item a line asks for, in the customer's words."""

import re
from typing import NamedTuple

from harness.catalog.items import Item
from harness.catalog.language import stem
from harness.catalog.units import can_ship, known_unit, pack_of, selling_quantity, unit_of
from harness.hunting.hazards import Slot
from harness.hunting.meaning import Hazard, Unclear, in_slot, require
from harness.hunting.wording import Wording, nth

UNCERTAIN = ("part-pack", "wrong-unit", "vague-quantity")
SIZE = re.compile(r"(\d+(?:\.\d+)?) ?(kg|lb|L)")
MAX_PIECES = 20_000


class Amount(NamedTuple):
    number: str
    unit: str  # singular; empty if there is none worth saying
    text: str


def amount_of(item: Item, quantity: float, hazards: tuple[Hazard, ...], wording: Wording) -> Amount:
    require(can_ship(item, quantity))
    counting, hazard = in_slot(hazards, Slot.UNIT), in_slot(hazards, Slot.NUMBER)
    if counting and counting.name == "total-measure":
        require(not hazard)
        return _total_measure(item, quantity, counting, wording)
    count, unit = _counted(item, quantity, counting, wording)
    if not hazard:
        return _amount(_digits(count), count, unit, wording)
    require(count % 1 == 0 and unit != "dozen")
    if hazard.name == "vague-quantity":
        require(not counting)
        number = wording.fill(wording.template(hazard), low=_digits(count), high=_digits(count + 1 + count // 5))
        return _amount(number, count + 1, unit, wording)
    measured = _is_measure(unit)
    if hazard.name == "dozens":
        require(not measured and _digits(count) in wording.numbers["dozens"])
        return _amount(wording.numbers["dozens"][_digits(count)], count, unit, wording)
    if measured:  # "three kilos", never "three kg"
        unit = nth(wording.units["synonyms"].get(unit, [unit]), 0)
    # From ten up, Korean also counts things with the words for measures.
    words = wording.spell(count, measured or (count >= 10 and hazard.number % 4 == 0))
    amount = _amount(words, count, unit, wording)
    return amount._replace(text=amount.text.replace(" ", wording.template(hazard)))


def _total_measure(item: Item, quantity: float, hazard: Hazard, wording: Wording) -> Amount:
    size = size_of(item, wording)
    if not size or quantity == 1:
        raise Unclear
    total = _amount(_digits(quantity * float(size[1])), 2, size[2].lower(), wording)
    return total._replace(text=wording.fill(wording.template(hazard), amount=total.text))


def size_of(item: Item, wording: Wording) -> re.Match[str] | None:
    """What one selling unit weighs or holds, if that is the only number about the item and is not in its name."""
    numbered = [value for value in (item.name, item.pack, *item.attributes) if any(map(str.isdigit, value))]
    is_filled = item.unit.casefold() in wording.units["filled"]
    return SIZE.fullmatch(numbered[0]) if is_filled and len(numbered) == 1 else None


def _amount(number: str, count: float, unit: str, wording: Wording) -> Amount:
    return Amount(number, unit, wording.amount(number, unit, plural=count != 1))


def _counted(item: Item, quantity: float, hazard: Hazard | None, wording: Wording) -> tuple[float, str]:
    """The number that the customer says, and of what."""
    unit = selling_unit(item, wording)
    if not hazard:
        return quantity, unit
    if hazard.name == "unit-synonym":
        synonym = nth(wording.units["synonyms"].get(unit, []), hazard.wording)
        require(selling_quantity(item, 1, synonym) == 1)
        return quantity, synonym
    if hazard.name == "wrong-unit":
        foreign = wording.template(hazard)
        require(item.unit and selling_quantity(item, 1, foreign) is None and quantity < 10)
        return quantity, foreign
    per_pack, inner = pack_contents(item, wording)
    count = quantity * per_pack + (per_pack // 2 if hazard.name == "part-pack" else 0)
    require(count <= MAX_PIECES and quantity % 1 == 0 and not _is_measure(unit))
    return count, inner


def selling_unit(item: Item, wording: Wording) -> str:
    unit, pack = wording.spoken_unit(item.unit), pack_of(item)
    holds_several = (pack and pack.count > 1) or re.search(wording.units["multipack"], item.label)
    if holds_several and not item.unit:  # A bare count could be of packs, or of what they hold.
        return str(wording.units["whole_pack"])
    return unit


def pack_contents(item: Item, wording: Wording) -> tuple[int, str]:
    """How many of what one selling unit holds."""
    pack = pack_of(item)
    if not (pack and item.unit and pack.count > 1 and pack.count % 1 == 0):
        raise Unclear
    inner = wording.spoken_unit(pack.unit) or wording.units["loose"]
    require(selling_quantity(item, pack.count, inner) == 1 and unit_of(inner) != unit_of(item.unit))
    return int(pack.count), stem(inner) if wording.plural(stem(inner)) == inner else inner


def _is_measure(unit: str) -> bool:
    known = known_unit(unit)
    return known is not None and known.kind == "measure"


def _digits(number: float) -> str:
    """Thousands are written both ways, by a rule that keeps one number the same throughout a message."""
    return f"{number:,.12g}" if number % 200 == 0 else f"{number:.12g}"
