"""Every proof against an order's key entry: from the catalog alone, or from a message that the grammar consumed."""

from collections.abc import Iterator

from harness.catalog.items import Catalog
from harness.catalog.units import rounded, selling_quantity
from harness.reader.grammar import PlainLine
from harness.records import Case, Finding
from harness.tasks.orders import evidence
from harness.tasks.orders.order import Line, Order

Parse = list[list[PlainLine]]  # every reading of each line of a message


def _proof(kind: str, detail: str, sku: str) -> Finding:
    return Finding("key", kind, detail, certainty="proven", subject=sku)


def against_catalog(catalog: Catalog, entry: Order) -> Iterator[Finding]:
    for line in entry.lines:
        if unknown := [sku for sku in (line.sku, *line.candidates) if sku and sku not in catalog.items]:
            yield _proof("unknown_sku", f"{unknown[0]} is not in the catalog", unknown[0])
        elif line.confirmed and line.unit and selling_quantity(catalog.items[line.sku], 1, line.unit) is None:
            stated, item = evidence.amount(line.quantity, line.unit), catalog.items[line.sku]
            yield _proof("contradicted_unit", f"the key confirms {stated}, but {evidence.sold(item)}", line.sku)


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
    family = catalog.index.lexicon.family
    # A customer's own names are outside the grammar, and part of a name may be slang for another product.
    aliased = {sku for named in (case.aliases or {}).values() if named in catalog.items for sku in family(named)}
    partial = [reading.kin for line in parse for reading in line if reading.kin is not None]
    for sku, total in totals(catalog, entry).items():
        lines = [found for line in parse if (found := _quantities(line, sku))]
        if len(lines) > 1 or any(total in each or not each for line in lines for each in line) or sku in aliased:
            continue  # Two lines for one item may add up, or the second may replace the first.
        if all(sku in kin or _is_answered(parse, kin, entry) for kin in partial) or lines:
            yield _contradiction(catalog, case, parse, sku, total)


def _quantities(line: list[PlainLine], sku: str) -> list[frozenset[float]]:
    return [choice.quantities for reading in line for choice in reading.choices if choice.sku == sku]


def _is_answered(parse: Parse, kin: frozenset[str], entry: Order) -> bool:
    return not kin.isdisjoint(entry.skus) and sum(any(one.kin == kin for one in line) for line in parse) == 1


def _contradiction(catalog: Catalog, case: Case, parse: Parse, sku: str, total: float) -> Finding:
    readings, said, item = [one for line in parse for one in line], evidence.quoted(case.input), catalog.items[sku]
    if quantities := [quantity for each in _quantities(readings, sku) for quantity in each]:
        stated = " or ".join(evidence.amount(quantity, item.unit) for quantity in sorted(set(quantities)))
        detail = f"the key confirms {evidence.amount(total, item.unit)} of {sku}, but {said} orders {stated}"
        return _proof("contradicted_quantity", detail, sku)
    if equals := next((reading.equals for reading in readings if sku in reading.equals), None):
        return _proof(
            "ambiguous_item", f"the key confirms {sku}, but {said} fits {evidence.rivals(catalog, equals)}", sku
        )
    if not (fitting := frozenset().union(*map(_items, readings))):
        detail = f"the key confirms {sku}, but {said} only points to an earlier order, and names no item"
        return _proof("bare_reference", detail, sku)
    detail = f"the key confirms {evidence.named(catalog, [sku])}, but {said} names {evidence.named(catalog, fitting)}"
    return _proof("contradicted_item", detail, sku)


def _items(reading: PlainLine) -> frozenset[str]:
    return reading.equals.union(choice.sku for choice in reading.choices)


def settled_entry(catalog: Catalog, case: Case, parse: Parse) -> Order | None:
    """The one entry that the message allows, if there is only one."""
    lines = [_settled_line(catalog, readings) for readings in parse]
    settled = tuple(line for line in lines if line)
    skus = [sku for line in settled for sku in (line.sku, *line.candidates) if sku]
    if len(settled) < len(lines) or len(set(skus)) < len(skus):
        return None
    return None if case.aliases or catalog.index.grammar.is_a_question(case.input) else Order(("order",), settled)


def _settled_line(catalog: Catalog, readings: list[PlainLine]) -> Line | None:
    if len(readings) > 1:
        return None
    stated, choices, equals, _ = readings[0]
    if not choices:
        return Line(False, quantity=_tidy(stated.value) or None, candidates=tuple(sorted(equals)))
    if equals or len(choices) > 1 or len(choices[0].quantities) != 1:
        return None
    sku, (quantity,) = choices[0]
    return Line(True, sku, _tidy(quantity), catalog.items[sku].unit)


def _tidy(quantity: float) -> float:
    return int(quantity) if quantity == int(quantity) else quantity
