"""Every proof against an order's key entry: from the catalog alone, or from a message that the grammar consumed."""

from collections.abc import Iterator, Set

from harness.catalog.items import Catalog
from harness.catalog.units import rounded, selling_quantity
from harness.reader.grammar import PlainLine, is_a_question
from harness.reader.index import index_of
from harness.records import Case, Facts, Finding
from harness.tasks.orders.item_facts import format_amount, named, quote, rivals, sold
from harness.tasks.orders.order import Line, Order, as_quantity

Parse = list[list[PlainLine]]  # every reading of each line of a message


def _proof(kind: str, sku: str, **facts: object) -> Finding:
    return Finding("key", kind, Facts(kind, sku=sku, **facts), certainty="proven", subject=sku)


def against_catalog(catalog: Catalog, entry: Order) -> Iterator[Finding]:
    for line in entry.lines:
        item = catalog.items.get(line.sku)
        if line.sku and not item:
            yield _proof("unknown_sku", line.sku)
        elif line.candidates and (unknown := [sku for sku in line.candidates if sku and sku not in catalog.items]):
            yield _proof("unknown_sku", unknown[0])
        elif item and line.confirmed and selling_quantity(item, 1, line.unit) is None:
            yield _proof("contradicted_unit", line.sku, amount=format_amount(line.quantity, line.unit), sold=sold(item))
        if line.confirmed and line.options and (clash := catalog.options.clash(line.options)):
            yield _proof("conflicting_options", line.sku, options=tuple(clash))


def totals(catalog: Catalog, entry: Order) -> dict[str, float]:
    """What the entry would ship of each SKU, in selling units. Lines that the catalog rules out are left out."""
    shipped: dict[str, float] = {}
    for line in entry.lines:
        item = catalog.items.get(line.sku) if line.confirmed else None
        if item and (quantity := selling_quantity(item, line.quantity or 0, line.unit)) is not None:
            shipped[line.sku] = rounded(shipped.get(line.sku, 0) + quantity)
    return shipped


def against_message(catalog: Catalog, case: Case, parse: Parse, entry: Order) -> Iterator[Finding]:
    """A proof for each confirmation that is in none of the message's readings."""
    family = index_of(catalog).lexicon.family
    # A customer's own names are outside the grammar.
    aliased = {sku for named in (case.aliases or {}).values() if named in catalog.items for sku in family(named)}
    shipped = totals(catalog, entry)
    for sku, total in shipped.items():
        if sku not in aliased and not _may_order(parse, sku, total, shipped.keys()):
            yield _contradiction(catalog, case, parse, sku, total)


def _may_order(parse: Parse, sku: str, total: float, keyed: Set[str]) -> bool:
    readings = [reading for line in parse for reading in line]
    if any(not reading.choices[sku] or total in reading.choices[sku] for reading in readings if sku in reading.choices):
        return True
    if sum(any(sku in reading.choices for reading in line) for line in parse) > 1:
        return True  # Two lines for one item may add up, or the second may replace the first.
    if any(not reading.fit.named and sku not in reading.fit.kin for reading in readings):
        return True  # Part of one product's name may be slang for another.
    # One line may be filled from several rows, as 18 wings are by a 6 and a 12.
    return any(sku in reading.fit.skus and len(keyed & reading.fit.skus) > 1 for reading in readings)


def _contradiction(catalog: Catalog, case: Case, parse: Parse, sku: str, total: float) -> Finding:
    readings, said, item = [one for line in parse for one in line], quote(case.input), catalog.items[sku]
    if quantities := {quantity for reading in readings for quantity in reading.choices.get(sku, ())}:
        ordered = tuple(format_amount(quantity, item.unit) for quantity in sorted(quantities))
        return _proof("contradicted_quantity", sku, amount=format_amount(total, item.unit), said=said, ordered=ordered)
    if equals := next((reading.equals for reading in readings if sku in reading.equals), None):
        return _proof("ambiguous_item", sku, said=said, rivals=rivals(catalog, equals))
    if fitting := {other for reading in readings for other in (*reading.choices, *reading.equals)}:
        return _proof("contradicted_item", sku, item=named(catalog, [sku]), said=said, items=named(catalog, fitting))
    return _proof("bare_reference", sku, said=said)


def is_the_only_reading(catalog: Catalog, case: Case, parse: Parse, entry: Order) -> bool:
    """Whether the entry confirms the only reading of each line, in order and in the catalog's units. Most do."""
    if len(parse) != len(entry.lines) or case.aliases or is_a_question(case.input):
        return False
    skus = set()
    for readings, line in zip(parse, entry.lines, strict=True):
        reading, sku = readings[0], line.sku
        is_settled = len(readings) == 1 and not reading.equals and reading.choices == {sku: {line.quantity}}
        if not (is_settled and line.confirmed and not line.candidates and line.unit in ("", catalog.items[sku].unit)):
            return False
        skus.add(sku)
    return len(skus) == len(parse)


def settled_entry(catalog: Catalog, case: Case, parse: Parse) -> Order | None:
    """The one entry that the message allows, if there is only one."""
    lines = []
    skus: list[str] = []
    for readings in parse:
        if not (line := _settled_line(catalog, readings)):
            return None
        lines.append(line)
        skus += line.candidates or filter(None, [line.sku])
    if len(set(skus)) < len(skus) or case.aliases or is_a_question(case.input):
        return None
    return Order(("order",), tuple(lines))


def _settled_line(catalog: Catalog, readings: list[PlainLine]) -> Line | None:
    if len(readings) > 1:
        return None
    stated, choices, equals, _ = readings[0]
    if not choices:
        return Line(False, quantity=as_quantity(stated.value) or None, candidates=tuple(sorted(equals)))
    sku = min(choices)
    if equals or len(choices) > 1 or len(choices[sku]) != 1:
        return None
    return Line(True, sku, as_quantity(min(choices[sku])), catalog.items[sku].unit)
