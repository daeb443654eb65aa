"""Replies made from a key entry: faults that a grader must catch, and controls that it must pass."""

from collections.abc import Iterator

from harness.catalog.items import Catalog
from harness.catalog.options import OptionTable
from harness.catalog.units import pack_of, selling_quantity
from harness.reader.index import index_of
from harness.tasks.orders.order import REQUESTS, Line, Order


def faults(catalog: Catalog, entry: Order, turn: int, with_options: bool = False) -> Iterator[tuple[str, str, Order]]:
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
        if with_options:
            line = line if line.options else next((one for one in confirmed if one.options), line)
            for name, options in _other_options(catalog.options, line, turn):
                yield name, "wrong_option", replacing(line, line._replace(options=options))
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


def controls(catalog: Catalog, entry: Order, with_options: bool = False) -> Iterator[tuple[str, Order]]:
    yield "the_key", entry
    if len(entry.lines) > 1:
        yield "reordered", entry._replace(lines=entry.lines[::-1])
    if not all(line.confirmed for line in entry.lines):
        lines = (line if line.confirmed else line._replace(sku=_likeliest(catalog, line)) for line in entry.lines)
        yield "ask_with_likely_sku", entry._replace(lines=tuple(lines))
    if any(len(line.options) > 1 for line in entry.lines):
        turned = tuple(line._replace(options=line.options[::-1]) for line in entry.lines)
        yield "options_reordered", entry._replace(lines=turned)
    if (
        with_options
        and (stated := tuple(_with_a_default(catalog.options, line) for line in entry.lines)) != entry.lines
    ):
        yield "default_stated", entry._replace(lines=stated)


def _other_options(table: OptionTable, line: Line, turn: int) -> Iterator[tuple[str, tuple[str, ...]]]:
    own = table.plain(line.options)
    names = [one.name for one in table.listed if not one.is_default] or ["gift wrap", "no gift wrap"]
    others = [name for name in names if table.identity((*own, name)) != table.identity(own)]
    if free := [name for name in others if not table.clash((*own, name))]:
        yield "option_added", (*own, free[turn % len(free)])
    if own:
        chosen = own[turn % len(own)]
        rest = tuple(name for name in own if name != chosen)
        yield "option_dropped", rest
        if rivals := [name for name in others if table.clash((chosen, name))] or free:
            yield "option_swapped", (*rest, rivals[turn % len(rivals)])


def _with_a_default(table: OptionTable, line: Line) -> Line:
    more = ((*line.options, one.name) for one in table.listed if one.is_default and one.name not in line.options)
    return line._replace(options=next((options for options in more if not table.clash(options)), line.options))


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
