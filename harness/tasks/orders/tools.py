"""A bot that acts by calling tools: what each call does to the order, by the role that `[reply.tools]` gives it."""

import re
from collections.abc import Sequence
from typing import Any

from harness.catalog.language import fold
from harness.catalog.units import selling_quantity
from harness.files import dumps
from harness.records import Facts, Finding, InputError, Json, Reply, hint
from harness.repair import Unreadable, extract
from harness.tasks.base import CUT_OFF, Reading, arguments_of, unreadable
from harness.tasks.orders.open_orders import Lines, afterwards
from harness.tasks.orders.order import REQUESTS, Line, Order
from harness.tasks.orders.read import OrderReader
from harness.tasks.orders.shape import dig

ROLES = ("confirm", "set", "remove", "ask", "search", "cancel", "answer", "ignore")


def read_roles(settings: Json) -> dict[str, str]:
    roles: dict[str, Any] = settings.get("tools", {})
    if problems := [
        f'[reply.tools] {name} cannot be "{role}"; {hint(role, ROLES)}'
        for name, role in roles.items()
        if role not in ROLES
    ]:
        raise InputError(*problems)
    return roles


class Basket:
    """The order as the calls so far have left it."""

    def __init__(self, reader: OrderReader, roles: dict[str, str], standing: Lines) -> None:
        self._reader, self._roles, self._standing = reader, roles, standing
        self._lines = list(standing)
        self._gaps: list[Finding] = []
        self._was_emptied = False
        self._begin_turn()

    def _begin_turn(self) -> None:
        self._asks: list[Line] = []
        self._whole: Order | None = None
        self._has_acted = False
        self._changes_another_order = False  # It removed what this order does not hold.

    def after(self, turns: Sequence[Sequence[Reply]], key: Order | None) -> Reading[Order]:
        """What the last turn amounts to. Tools have no way to tell a question from thanks, so the key lends that."""
        for replies in turns:
            self._begin_turn()
            for reply in replies:
                for call in reply.tool_calls:
                    self._apply(call)
                if not reply.tool_calls and (name := self._called_in(reply.text)):
                    self._gaps.append(unreadable(Facts("call_in_text", name=name)))
        if self._gaps:
            return Reading(None, gaps=(self._gaps[0],))
        key = key or Order(("other",))
        if not any(reply.tool_calls for reply in turns[-1][-1:]) and not self._asks:
            self._asks = self._asked_in_words(key, turns[-1])
        elif self._asks and not (self._has_acted or self._standing or self._whole):
            self._put_in_question(key)
        return Reading(self._whole or self._order(key))

    def _called_in(self, text: str) -> str | None:
        """The tool that a text calls in some markup. Another server might have acted on it, so it is no mere talk."""
        called = re.findall(r"""([\w-]+)(?:["']?\s*[,:]\s*["'{]|\(|>|\[|\s*\{|"\s*\})""", text)
        return next((name for name in called if name in self._roles), None)

    def _asked_in_words(self, key: Order, replies: Sequence[Reply]) -> list[Line]:
        """Words ship nothing, so they are right for what the key only asks. After a change they may only report it."""
        words = "".join(reply.text for reply in replies).strip()
        roles = {self._roles.get(call["name"]) for reply in replies for call in reply.tool_calls}
        is_question = bool(words) if roles <= {"search", "ignore"} else "?" in fold(words)
        return [line for line in key.lines if not line.confirmed] if is_question else []

    def _put_in_question(self, key: Order) -> None:
        """A bot that asks before it changes the order has not yet shipped the lines that are to change."""
        goods = {(line.sku, line.quantity, self._identity(line)) for line in key.lines if line.confirmed}
        open_lines = [line for line in self._lines if (line.sku, line.quantity, self._identity(line)) not in goods]
        self._lines = [line for line in self._lines if line not in open_lines]
        self._asks += [Line(False, line.sku) for line in open_lines[len(self._asks) :]]

    def _identity(self, line: Line) -> frozenset[str]:
        return self._reader.catalog.options.identity(line.options)

    def _order(self, key: Order) -> Order:
        lines = (*self._lines, *self._asks)
        if self._was_emptied and not self._lines:
            return Order(("cancel",)) if self._standing or not lines else Order(("order", "cancel"), lines)
        if self._standing:
            return Order(("change",), lines if tuple(self._lines) != self._standing else tuple(self._asks))
        lent = tuple(intent for intent in key.intents if intent != "order" and intent not in REQUESTS)
        lent += ("change",) if self._changes_another_order else ()
        return Order(("order", *lent) if lines else lent or ("other",), lines)

    def _apply(self, call: Json) -> None:
        role, text = self._roles.get(call["name"]), arguments_of(call)
        had_lines = bool(self._lines)
        if role in ("confirm", "set", "remove", "cancel"):
            self._has_acted, self._whole = True, None
        if role in (None, "answer"):
            self._answer(call, role)
        elif role == "cancel":
            self._lines, self._was_emptied = [], True
        elif role in ("confirm", "set", "remove", "ask") and (line := self._line(text, role)):
            if role == "ask":
                self._asks.append(line)
            elif role == "confirm":
                self._lines.append(line)
            else:
                self._alter(line, role)
                self._was_emptied = had_lines and not self._lines

    def _answer(self, call: Json, role: str | None) -> None:
        order, _, gaps = self._reader.read(arguments_of(call), cut=False)
        if role is None and (order is None or gaps):
            facts = Facts("tool_without_role", name=dumps(call["name"][:80]), roles=ROLES)
            self._gaps.append(Finding("grader", "unread_tool_call", facts, certainty="proven"))
        elif order is None or gaps:
            self._gaps += gaps
        else:
            lines = list(afterwards(self._standing, order))
            if self._has_acted and (lost := {one.sku for one in self._lines} - {one.sku for one in lines}):
                self._gaps.append(unreadable(Facts("calls_disagree", sku=min(lost))))
            self._whole, self._lines = order, lines

    def _line(self, text: str, role: str) -> Line | None:
        try:
            arguments, _, open_at = extract(text, lambda value: isinstance(value, dict))
        except Unreadable as why:
            self._gaps.append(CUT_OFF if why.cut else unreadable(why.facts))
            return None
        if open_at is not None:
            self._gaps.append(CUT_OFF)
            return None
        if role == "ask":
            return self._reader.question(arguments, self._gaps)
        # A removal with no quantity takes all of the item.
        needs_quantity = role != "remove" or dig(arguments, self._reader.paths["quantity"]) is not None
        return self._reader.confirmation(arguments, self._gaps, needs_quantity)

    def _alter(self, line: Line, role: str) -> None:
        same = self._same_goods(line)
        self._changes_another_order |= role == "remove" and not self._lines
        self._lines = [one for one in self._lines if one not in same]
        if role == "set":
            options = line.options or (same[0].options if same else ())
            self._lines += [line._replace(options=options)] if line.quantity else []
        elif same and line.quantity is not None:
            left = sum(map(self._sold, same)) - self._sold(line)
            self._lines += [same[0]._replace(quantity=left, unit="")] if left > 0 else []

    def _same_goods(self, line: Line) -> list[Line]:
        """A call that names no options means the plain item, or else the item however it was ordered."""
        of_item = [one for one in self._lines if one.sku == line.sku]
        exact = [one for one in of_item if self._identity(one) == self._identity(line)]
        if exact or line.options:
            return exact
        if line.quantity and len(set(map(self._identity, of_item))) > 1:
            self._gaps.append(unreadable(Facts("which_options", sku=line.sku)))
        return of_item

    def _sold(self, line: Line) -> float:
        """In selling units."""
        item = self._reader.catalog.items.get(line.sku)
        sold = selling_quantity(item, line.quantity or 0, line.unit) if item else line.quantity
        if sold is None:
            self._gaps.append(unreadable(Facts("cannot_remove", line=line.facts)))
        return sold or 0
