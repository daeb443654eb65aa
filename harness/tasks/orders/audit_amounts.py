"""Does the message hold the amount that a key confirms? Lines count as they would ship: summed per SKU."""

from collections.abc import Iterable, Iterator

from harness.catalog.items import Item
from harness.catalog.mentions import Mention, counts
from harness.catalog.units import PIECE, is_divisible, known_unit, pack_of, rounded, selling_quantity, unit_of
from harness.catalog.words import Token
from harness.tasks.orders.evidence import can_ship, converted, is_counted_singly, settled_quantity
from harness.tasks.orders.flaws import Flaw, Scene, amount, sold, words
from harness.tasks.orders.order import Line

FRACTION = "fraction_of_pack"  # proven by the catalog alone


def check_amount(scene: Scene, item: Item, lines: list[Line], mentions: list[Mention]) -> Flaw | None:
    """The flaw's fix stands for all of `lines`."""
    total = 0.0
    for line in lines:
        if (quantity := selling_quantity(item, line.quantity or 0, line.unit)) is None:
            detail = f"the key confirms {amount(line.quantity, line.unit)}, but {sold(item)}"
            settled = all(settled_quantity(mention, item) for mention in mentions)
            return Flaw("contradicted_unit", detail, settled, _fix(item, lines, mentions))
        total = rounded(total + quantity)
    if not can_ship(item, total) and (item.unit or item.pack):
        detail = f"the key confirms {amount(total, item.unit)}, but {sold(item)} and comes only whole"
        # A selling unit that the language lacks may be a measure, if the customer divides it too.
        unknown = not (item.pack or known_unit((unit_of(item.unit) or PIECE).name))
        may_divide = unknown and any(token.size.value % 1 for token in scene.message.tokens)
        return Flaw(FRACTION, detail, not may_divide, _fix(item, lines, mentions))
    if total == _stated(mentions, item):
        return None
    readings = [list(_readings(mention, item)) for mention in mentions]
    if any(total in each for each in readings) or total == sum(each[-1] for each in readings if each):
        return None
    return _unexplained(scene, item, lines, mentions, total)


def _stated(mentions: list[Mention], item: Item) -> float:
    """What the mentions order on their plainest reading."""
    total = 0.0
    for mention in mentions:
        total += next(_readings(mention, item), 0)
    return rounded(total)


def _readings(mention: Mention, item: Item) -> Iterator[float]:
    """What the mention may order, in selling units, the plainest reading first."""
    if not mention.amounts:  # Naming one thing orders one; "sand 10 kg" orders 10 kg.
        if is_counted_singly(item) and "reference" not in mention.cues:
            yield 1
        yield from _weights(mention, mention.terms, item)
        return
    found = []
    for number in mention.amounts:
        if (quantity := converted(mention, number, item)) is not None:
            yield quantity
            found.append(quantity)
    if len(found) > 1 and "hedge" not in mention.cues:
        yield rounded(sum(found))
    value, unit = mention.amounts[0].size
    if is_divisible(item):  # "500 g, 2 bags"
        yield from (rounded(weight * value) for weight in _weights(mention, mention.match.strays, item))
    pack = pack_of(item)
    if pack and unit is None and not (found[0] != value and can_ship(item, found[0])):
        yield from (value, rounded(value / pack.count))
    if pack and unit == PIECE and any(counts(term) and term.size.value == pack.count for term in mention.terms):
        yield value  # With the pack spelt out, a generic counter counts packs: "50 sheets, 3 pcs".


def _weights(mention: Mention, terms: Iterable[Token], item: Item) -> Iterator[float]:
    return filter(None, (converted(mention, term, item) for term in terms if term.size.unit))


def _unexplained(scene: Scene, item: Item, lines: list[Line], mentions: list[Mention], total: float) -> Flaw | None:
    loose = [spare for spare in scene.spare if spare.numbers and (not spare.match.whole or item.sku in spare.match.fit)]
    extra = [
        converted(spare, (spare.amounts or spare.numbers)[0], item) or 0 for spare in loose if _is_more(spare, item)
    ]
    stated = _stated(mentions, item)
    if extra and total in (stated + sum(extra), sum(extra)):
        return None  # "one with a logo and another without"
    fix = _fix(item, lines, mentions)
    key = f"the key confirms {amount(total, item.unit)} of {item.sku}"
    numbers = [number for mention in mentions for number in mention.amounts]
    firm = all(_is_firm(mention, item, total) and not any(map(mention.adjoins, loose)) for mention in mentions)
    proven = firm and not _may_make(loose, item, total, stated)
    if not numbers:
        referred = any("reference" in mention.cues for mention in mentions)
        detail = f"{key}, but {scene.said(mentions[0])} states no quantity"
        shared = "each" in scene.message.cues or any(token.size.value == total for token in scene.message.tokens)
        return Flaw("contradicted_quantity", detail, proven and (referred or total != 1) and not shared, fix)
    detail = f"{key}, but the message says {words(numbers)}"
    if withdrawn := [
        number for m in mentions for old in m.withdrawn for number in old.amounts if number not in numbers
    ]:
        detail += f", correcting {words(withdrawn)}"
    if any(number.size.unit and number.size.unit != unit_of(item.unit) for number in numbers):
        detail += f"; {sold(item)}"
    return Flaw("contradicted_quantity", detail, proven, fix)


def _is_more(spare: Mention, item: Item) -> bool:
    """Whether a mention that no line answers may order more of the item."""
    if spare.unknown or "past" in spare.sentence or not (spare.amounts or spare.is_a_bare_number):
        return False
    return item.sku in spare.match.fit or not spare.has_noun


def _may_make(loose: list[Mention], item: Item, total: float, stated: float) -> bool:
    """Whether the numbers that no line answers could replace, multiply, add to or take from the stated amount."""
    numbers = [(mention, number) for mention in loose for number in mention.numbers]
    if len(numbers) != 1:
        return bool(numbers)
    ((mention, number),) = numbers
    values = filter(None, (number.size.value, converted(mention, number, item)))
    return any(round(gap / value, 6) % 1 == 0 for value in values for gap in (total, total - stated))


def _is_firm(mention: Mention, item: Item, total: float) -> bool:
    """Whether no other reading of the mention could give `total`."""
    if (
        mention.unsure
        or len(mention.amounts) > 1
        or "hedge" in mention.cues | mention.sentence
        or _hides(mention, total)
    ):
        return False
    if not mention.amounts or mention.amounts[0].role == "article":
        return True
    value, unit = mention.amounts[0].size
    quantity = converted(mention, mention.amounts[0], item)
    if quantity is None:  # The catalog cannot convert the unit, but 5 pieces never fill 7 boxes.
        return unit == PIECE and total > value
    if unit is None:  # The item's name may serve as the unit: "60 shirts" are not 60 packs of shirts.
        return (total != value or quantity != value) and value >= 1 and not mention.match.strays
    if unit == PIECE and total == value:  # People do count boxes with a generic counter.
        return can_ship(item, quantity)
    return bool(item.unit or item.pack) or unit.kind != "container" or total % value != 0


def _hides(mention: Mention, total: float) -> bool:
    """Whether a size, a number on the side or an unknown word may be the amount, or multiply it."""
    aside = [token.size.value for token in (*mention.remarks, *mention.match.strays) if token.role != "article"]
    unknown = bool(mention.unknown) or any(remark.role == "unknown" for remark in mention.remarks)
    if any(value and total % value == 0 for value in aside) or ("each" in mention.cues and (aside or unknown)):
        return True
    sizes = [term.size for term in mention.terms if term.role == "number" and term.size.value == total]
    if not mention.amounts or mention.amounts[0].role == "article":
        return unknown or bool(sizes) or any(stray.size.unit for stray in mention.match.strays)
    return not mention.amounts[0].size.unit and any(not size.unit for size in sizes)


def _fix(item: Item, lines: list[Line], mentions: list[Mention]) -> tuple[Line, ...] | None:
    line = lines[0] if len(mentions) == 1 else lines[0]._replace(text="")
    quantities = [settled_quantity(mention, item) or _bare(mention, item) for mention in mentions]
    if all(quantities):
        return (line._replace(quantity=sum(quantities), unit=line.unit and item.unit),)
    if any(mention.unsure or (not mention.amounts and _stated([mention], item)) for mention in mentions):
        return None  # Confirming might be as right as asking.
    return (Line(False, text=line.text, candidates=(item.sku,)),)


def _bare(mention: Mention, item: Item) -> float:
    """A number without a unit, where it is too few to be anything but selling units."""
    pack = pack_of(item)
    value, unit = mention.amounts[0].size if len(mention.amounts) == 1 else (0, None)
    plain = unit is None and not mention.unsure and can_ship(item, value)
    return value if plain and not (pack and value >= pack.count) else 0
