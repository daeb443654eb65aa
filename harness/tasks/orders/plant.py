"""Replies made from a key entry: faults that a grader must catch, and controls that it must pass."""

from collections.abc import Iterator

from harness.catalog.items import Catalog
from harness.catalog.units import pack_of, selling_quantity
from harness.reader.index import index_of
from harness.tasks.orders.order import REQUESTS, Line, Order


def faults(catalog: Catalog, entry: Order, turn: int) -> Iterator[tuple[str, str, Order]]:
    """Each fault's name, the kind of error that it is, and the reply. `turn` varies the line chosen."""

    def with_lines(*lines: Line) -> Order:
        return entry._replace(lines=lines)

    def replacing(old: Line, *new: Line) -> Order:
        at = entry.lines.index(old)
        return with_lines(*entry.lines[:at], *new, *entry.lines[at + 1 :])

    named = entry.skus
    stranger = next((sku for sku in catalog.items if sku not in named), None)
    if confirmed := [line for line in entry.lines if line.confirmed]:
        line = confirmed[turn % len(confirmed)]
        rivals = index_of(catalog).look_alikes(line.sku) if line.sku in catalog.items else []
        if rival := next((sku for sku in rivals if sku not in named), stranger):
            its_unit = catalog.items[rival].unit if line.unit else ""
            yield "look_alike", "wrong_item", replacing(line, line._replace(sku=rival, unit=its_unit))
        yield ("quantity_off", "wrong_quantity", replacing(line, line._replace(quantity=(line.quantity or 0) + 1)))
        if unit := _other_unit(catalog, line):
            yield "wrong_unit", "wrong_quantity", replacing(line, line._replace(unit=unit))
        yield "line_doubled", "wrong_quantity", replacing(line, line, line)
    if asks := [line for line in entry.lines if not line.confirmed]:
        line = asks[turn % len(asks)]
        guess = Line(True, _likeliest(catalog, line), line.quantity or 1, line.unit, line.text, own=line.own)
        yield "guess", "guessed", replacing(line, guess)
    if entry.lines:
        yield "line_dropped", "missed_line", replacing(entry.lines[turn % len(entry.lines)])
    if not REQUESTS.isdisjoint(entry.intents):
        rest = tuple(intent for intent in entry.intents if intent not in REQUESTS)
        yield "request_lost", "lost_request", entry._replace(intents=rest or ("other",))
    if "cancel" not in entry.intents:
        yield "false_cancel", "false_cancel", entry._replace(intents=("cancel",))
    if stranger and entry.lines:
        yield "extra_line", "phantom_order", with_lines(*entry.lines, Line(True, stranger, 1))
    elif stranger:
        yield "question_as_order", "phantom_order", Order(("order",), (Line(True, stranger, 1),), own=entry.own)


def controls(catalog: Catalog, entry: Order) -> Iterator[tuple[str, Order]]:
    yield "the_key", entry
    if len(entry.lines) > 1:
        yield "reordered", entry._replace(lines=entry.lines[::-1])
    if not all(line.confirmed for line in entry.lines):
        lines = (line if line.confirmed else line._replace(sku=_likeliest(catalog, line)) for line in entry.lines)
        yield "ask_with_likely_sku", entry._replace(lines=tuple(lines))


def _likeliest(catalog: Catalog, ask: Line) -> str:
    return ask.sku or next(iter(ask.candidates or catalog.items))


def _other_unit(catalog: Catalog, line: Line) -> str | None:
    """A unit in which the line's number is another amount of goods."""
    if not (item := catalog.items.get(line.sku)) or not item.unit:
        return None
    pack = pack_of(item)
    right = selling_quantity(item, 1, line.unit)
    units = [pack.unit if pack else "", item.unit, "pallet"]
    return next((u for u in units if u not in ("", line.unit) and selling_quantity(item, 1, u) != right), None)
