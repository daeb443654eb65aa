"""What is left open when a reply ships the right amount of an item: a unit that says more, or the key's own fields."""

import json
from collections import Counter
from collections.abc import Iterator
from typing import Any

from harness.catalog.items import Catalog, Item
from harness.catalog.units import plain_unit
from harness.files import canonical, dumps
from harness.records import Facts, Finding, Json, Text
from harness.tasks.orders.fields import Fields
from harness.tasks.orders.grade import amount_by_unit, shipment
from harness.tasks.orders.order import Line, Order, unread


def unread_units(catalog: Catalog, key: Order, reply: Order) -> list[Finding]:
    """A unit such as "10 bags" may multiply the quantity, or only describe the item."""
    gaps = []
    for line in reply.lines:
        item = catalog.items.get(line.sku)
        if not item or line.unit in ("", item.unit) or not line.confirmed or plain_unit(item, line.unit) is not None:
            continue
        if not any((keyed.sku, keyed.unit) == (line.sku, line.unit) for keyed in key.lines):
            gaps.append(unread(Facts("unread_unit", unit=dumps(line.unit[:80]), sku=line.sku)))
    return gaps


def differing_fields(fields: Fields, key: Order, reply: Order) -> Iterator[Finding]:
    """A field of the user's own, such as "modifiers", is accounted for only where reply and key agree on it."""
    keyed = json.loads(key.own or "{}")
    for name, value in json.loads(reply.own or "{}").items():
        if _plain(value) != _plain(keyed.get(name)):
            yield _difference([name], dumps({name: value})[:160], dumps({name: keyed.get(name)}))
    shipped = shipment(reply)
    for sku, wanted in shipment(key).items():
        item, sent = fields.catalog.items.get(sku), shipped.get(sku, [])
        if amount_by_unit(item, wanted) != amount_by_unit(item, sent):
            continue  # That is a finding already.
        wants, haves = ([(line, _own(fields, line)) for line in lines] for lines in (wanted, sent))
        if _variants(item, wants) != _variants(item, haves):
            names = sorted({name for _, own in (*wants, *haves) for name in own})
            have, want = (" + ".join(dumps(own) for _, own in side) for side in (haves, wants))
            yield _difference(names, Facts("fields_of", fields=have[:160], sku=sku), want)


def _own(fields: Fields, line: Line) -> Json:
    """Without remarks, and what `[reply]` ignores."""
    own = json.loads(line.own or "{}")
    return {path[0]: own[path[0]] for path in fields.unread_in_line(own, line)}


def _variants(item: Item | None, lines: list[tuple[Line, Json]]) -> Counter[tuple[str, str]]:
    """How much ships with each set of values."""
    total: Counter[tuple[str, str]] = Counter()
    for line, own in lines:
        values = canonical({name: _plain(value) for name, value in own.items()})
        total.update({(values, unit): quantity for unit, quantity in amount_by_unit(item, [line]).items()})
    return total


def _plain(value: Any) -> str:
    """The order of a list is free."""
    return canonical(sorted(map(canonical, value)) if isinstance(value, list) else value)


def _difference(names: list[str], have: Text, want: str) -> Finding:
    return unread(Facts("fields_differ", have=have, want=want[:160], names=dumps(names)))
