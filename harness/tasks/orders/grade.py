"""Comparing what a reply would ship and ask with what the key expects."""

import re
from collections.abc import Callable, Iterator, Mapping

from harness.catalog.items import Item
from harness.catalog.units import selling_quantity
from harness.files import digest
from harness.records import Finding
from harness.tasks.base import Grade
from harness.tasks.orders.order import Line, Order

Flaw = Callable[[str, str, str], Finding]
Amount = dict[str, float]  # by unit: "" is the selling unit, and others could not be converted to it
REQUESTS = {"change", "cancel"}


def shipment(order: Order) -> dict[str, list[Line]]:
    """The confirmed lines of each SKU."""
    shipped: dict[str, list[Line]] = {}
    for line in order.lines:
        if line.confirmed:
            shipped.setdefault(line.sku, []).append(line)
    return shipped


def amount(item: Item | None, lines: list[Line]) -> Amount:
    total: Amount = {}
    for line in lines:
        quantity = line.quantity or 0
        # A line of zero or less is kept apart, so that it cannot cancel out another.
        sold = selling_quantity(item, quantity, line.unit) if item and quantity > 0 else None
        unit = "" if sold is not None else line.unit.casefold() or "?"
        total[unit] = round(total.get(unit, 0) + (quantity if sold is None else sold), 9)
    return total


def grade(items: Mapping[str, Item], message: str, key: Order, reply: Order, flaw: Flaw) -> Grade:
    wanted, shipped = shipment(key), shipment(reply)
    expected = [line for line in key.lines if not line.confirmed]
    got = [line for line in reply.lines if not line.confirmed]
    findings, settled = [], 0
    for sku, lines in wanted.items():
        if (sent := shipped.pop(sku, None)) is None:
            expected += lines
        elif len(sent) == len(lines) == 1 and (sent[0].quantity, sent[0].unit) == (lines[0].quantity, lines[0].unit):
            settled += 1
        elif not (sent := [line for line in sent if line.quantity is not None]):
            continue  # Already a gap in the reading.
        elif (want := amount(items.get(sku), lines)) == (have := amount(items.get(sku), sent)):
            settled += len(lines)
        elif (surplus := _surplus(have, want)) > 0 and (ask := _asking_about(sku, expected)):
            expected.remove(ask)
            findings.append(flaw("guessed", f"confirmed more of {sku} where the key says: {ask}", sku))
        elif surplus < 0 and (ask := _asking_about(sku, got)) and amount(items.get(sku), [*sent, ask]) == want:
            got.remove(ask)
            findings.append(flaw("needless_ask", f"asked about part of {sku}, which the key confirms", sku))
        elif surplus >= 0 or reply.whole:  # What is short may have stood in a line that was cut off.
            findings.append(flaw("wrong_quantity", f"would ship {_all(sent)}, not {_all(lines)}", sku))
    got += [line for lines in shipped.values() for line in lines]
    if expected or got:
        faults = (_fault(want, have, items, key, reply) for want, have in _pairs(message, expected, got))
        findings += dict.fromkeys(flaw(*fault) for fault in faults if fault)
    if reply.intents and set(reply.intents) != set(key.intents):
        findings.append(flaw(*_intent_fault(key, reply)))
    return Grade(tuple(findings), settled, sum(map(len, wanted.values())))


def _surplus(have: Amount, want: Amount) -> float:
    """Zero where the units allow no comparison."""
    return have[""] - want[""] if have.keys() == want.keys() == {""} else 0


def _all(lines: list[Line]) -> str:
    return " + ".join(map(str, lines))


def _skus(line: Line) -> set[str]:
    return {line.sku} if line.confirmed else {line.sku, *line.candidates} - {""}


def _asking_about(sku: str, lines: list[Line]) -> Line | None:
    return next((line for line in lines if not line.confirmed and sku in _skus(line)), None)


def _pairs(message: str, expected: list[Line], got: list[Line]) -> Iterator[tuple[Line | None, Line | None]]:
    """Each expected line with the reply's line that is most like it, and then the lines left over."""
    wants, haves = ([(line, _skus(line), _span(message, line)) for line in side] for side in (expected, got))
    ranked = []
    for i, (want, want_skus, want_span) in enumerate(wants):
        for j, (have, have_skus, have_span) in enumerate(haves):
            shared = len(want_skus & have_skus) / (len(want_skus | have_skus) or 1)
            overlap = want_span.start < have_span.stop and have_span.start < want_span.stop
            if shared or overlap or not (want_span and have_span):  # Else they quote different parts.
                likeness = (
                    shared > 0,
                    overlap,
                    shared,
                    want.confirmed == have.confirmed,
                    want.quantity == have.quantity,
                )
                ranked.append((likeness, -i, -j))
    left, spare = dict(enumerate(expected)), dict(enumerate(got))
    for _, i, j in sorted(ranked, reverse=True):
        if -i in left and -j in spare:
            yield left.pop(-i), spare.pop(-j)
    # One question covers all the key's lines for one item.
    asked = {line.sku for i, line in enumerate(expected) if line.confirmed and i not in left}
    yield from ((line, None) for line in left.values() if not (line.confirmed and line.sku in asked))
    yield from ((None, line) for line in spare.values())


def _span(message: str, line: Line) -> range:
    start = message.find(line.text) if line.text else -1
    return range(start, start + len(line.text)) if start >= 0 else range(0)


def _fault(
    want: Line | None, have: Line | None, items: Mapping[str, Item], key: Order, reply: Order
) -> tuple[str, str, str] | None:
    """The kind, detail and SKU of what is wrong with one pair of lines."""
    if have is None:
        if want is None or not reply.whole:
            return None
        return "missed_line", f"left out {want}{_quote(want)}", want.sku if want.confirmed else ""
    if have.confirmed:
        # What is no SKU may be the customer's words, which a subject must not hold.
        sku = have.sku if have.sku in items or re.fullmatch(r"[!-~]{0,32}", have.sku) else digest([have.sku])
        item = f"{have} ({items[have.sku].label if have.sku in items else 'not in the catalog'})"
        if want and not want.confirmed:
            return "guessed", f"confirmed {item} where the key says: {want}{_quote(want)}", sku
        if want or (key.lines and have.sku not in items):
            return "wrong_item", f"would ship {item}" + (f", not {want}" if want else ""), sku
        return "phantom_order", f"would ship {item}, which was not ordered", sku
    if want is None:
        return "needless_ask", f"asked about something that was not ordered{_quote(have)}", ""
    right = {want.sku} if want.confirmed else set(want.candidates)
    # In a reply that lacks lines, a question with no item in common may be about something else.
    if have.candidates and (omitted := sorted(right - _skus(have))) and (reply.whole or right & _skus(have)):
        return "misleading_candidates", f"its candidates leave out {', '.join(omitted)}", omitted[0]
    if want.confirmed and (reply.whole or want.sku in _skus(have)):
        return "needless_ask", f"asked where the key confirms {want}", want.sku
    return None


def _quote(line: Line) -> str:
    return f' for "{line.text}"' if line.text else ""


def _intent_fault(key: Order, reply: Order) -> tuple[str, str, str]:
    meant, read = set(key.intents), set(reply.intents)
    lost = (meant - read) & REQUESTS and not (read - meant) & {"order", *REQUESTS}
    detail = f"read as {' + '.join(reply.intents)}, but it is {' + '.join(key.intents)}"
    return "lost_request" if lost else "wrong_intent", detail, ""
