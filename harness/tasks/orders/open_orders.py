"""A message about an order that is already open. Only the order that finally ships decides."""

from collections.abc import Callable, Iterator

from harness.records import Facts
from harness.tasks.base import Grade
from harness.tasks.orders.grade import MakeError
from harness.tasks.orders.order import REQUESTS, Line, Order

Lines = tuple[Line, ...]


def _confirmed(order: Order) -> Lines:
    return tuple(line for line in order.lines if line.confirmed)


def _asks(order: Order) -> Lines:
    return tuple(line for line in order.lines if not line.confirmed)


def _new(lines: Lines, whole: bool = True) -> Order:
    return Order(("order",), lines, whole)


def afterwards(standing: Lines, order: Order) -> Lines:
    """What ships once this entry or reply has taken effect."""
    confirmed = _confirmed(order)
    if REQUESTS.isdisjoint(order.intents):
        return standing + confirmed if "order" in order.intents else standing
    if confirmed:
        return tuple(line for line in confirmed if line.quantity != 0)
    return () if "cancel" in order.intents and not order.lines else standing


def grade_open(
    standing: Lines, key: Order, reply: Order, compare: Callable[[Order, Order], Grade], error: MakeError
) -> Grade:
    """`compare` grades two new orders."""
    wanted = afterwards(standing, key)
    due = int(bool(compare(_new(wanted), _new(standing)).findings))  # whether the key changes anything
    if not reply.whole:  # Its intent, or a line that was not read, may change all that ships.
        return Grade((), 0, due, len(key.lines))
    if _asks(reply) and not _confirmed(reply):
        findings = compare(_new(_asks(key)), _new(_asks(reply))).findings if _asks(key) else ()
        if due or not _asks(key):
            findings += (error("needless_ask", Facts("asked_about_open_order"), "", ""),)
    else:
        findings = compare(_new(wanted + _asks(key)), _new(afterwards(standing, reply) + _asks(reply))).findings
        open_skus = {line.sku for line in standing}
        findings = tuple(
            error("lost_goods", Facts("lost_goods", what=one.facts), one.subject, "")
            if one.kind == "missed_line" and one.subject in open_skus
            else one
            for one in findings
        )
    missed = sum(finding.kind == "missed_line" for finding in findings)
    return Grade(findings, due * (not findings), due, max(len(key.lines), missed), missed)


def faults(standing: Lines, key: Order) -> Iterator[tuple[str, str, Order]]:
    """Each fault's name, the kind of error that it is, and the reply."""
    wanted, asks = afterwards(standing, key), _asks(key)
    if not wanted:
        yield "cancellation_lost", "phantom_order", Order(("other",))
        return
    first = wanted[0]
    more = first._replace(quantity=(first.quantity or 0) + 1)
    yield "quantity_off", "wrong_quantity", Order(("change",), (more, *wanted[1:], *asks))
    if kept := [line.sku for line in wanted if any(line.sku == old.sku for old in standing)]:
        yield "false_cancel", "lost_goods", Order(("cancel",))
        if rest := tuple(line for line in wanted if line.sku != kept[0]):
            yield "standing_line_lost", "lost_goods", Order(("change",), rest)


def controls(standing: Lines, key: Order) -> Iterator[tuple[str, Order]]:
    yield "the_key", key
    if wanted := afterwards(standing, key):
        yield "whole_order_restated", Order(("change",), wanted + _asks(key))
