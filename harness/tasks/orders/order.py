"""An order, as a key entry expects it or as a reply means it."""

import json
import re
from typing import NamedTuple

from harness.records import Facts, Finding, Json, Text, grader_fault

INTENTS = ("order", "change", "cancel", "inquiry", "other")
REQUESTS = frozenset({"change", "cancel"})  # the intents that concern an earlier order
MAX_QUANTITY = 10**15  # past this, a float no longer holds every whole number
EMPTY: tuple[object, ...] = ("", [], None)
NUMBER = r"-?(?:[1-9][0-9]{0,2}(?:,[0-9]{3}){1,4}|[0-9]{1,15})(?:\.[0-9]+)?"


def as_quantity(value: object) -> float | None:
    """A number, also one in quotes. None for anything else, such as `true`."""
    if type(value) is int:
        return value if -MAX_QUANTITY < value < MAX_QUANTITY else None
    if isinstance(value, str) and re.fullmatch(NUMBER, value.strip()):
        value = float(value.replace(",", ""))
    if not isinstance(value, float) or not abs(value) < MAX_QUANTITY:
        return None
    return int(value) if value == int(value) else value


def unread(facts: Facts) -> Finding:
    """The gap for something in a reply that could change what ships, and that the grader cannot account for."""
    return grader_fault("unread_content", facts)


class Line(NamedTuple):
    confirmed: bool  # otherwise it asks
    sku: str = ""  # on a line that asks, only the likeliest item
    quantity: float | None = None
    unit: str = ""  # empty: the catalog's
    text: str = ""
    candidates: tuple[str, ...] = ()
    own: str = ""  # the user's own fields, as JSON; in a reply, those that the key uses too
    options: tuple[str, ...] = ()

    def __str__(self) -> str:
        amount = f" × {self.quantity} {self.unit}".rstrip() if self.quantity is not None else ""
        if self.confirmed:
            amount += f" [{', '.join(self.options)}]" if self.options else ""
            return f"{self.sku or '(no SKU)'}{amount}"
        return f"ask ({' or '.join(sorted(self.candidates))})" if self.candidates else "ask"

    @property
    def facts(self) -> Text:
        if not self.confirmed:
            return Facts("ask_among", skus=tuple(sorted(self.candidates))) if self.candidates else Facts("ask")
        return str(self) if self.sku else Facts("no_sku", amount=str(self).partition(")")[2])

    def to_json(self) -> Json:
        fields = {
            "text": self.text,
            "verdict": "confirm" if self.confirmed else "ask",
            "sku": self.sku,
            "candidates": list(self.candidates),
            "quantity": self.quantity,
            "unit": self.unit,
            "options": list(self.options),
        }
        return _load(self.own) | {name: value for name, value in fields.items() if value not in EMPTY}


class Order(NamedTuple):
    intents: tuple[str, ...]
    lines: tuple[Line, ...] = ()
    whole: bool = True  # False for a reply of which some lines could not be read
    own: str = ""

    @property
    def skus(self) -> set[str]:
        return {sku for line in self.lines for sku in (line.sku, *line.candidates) if sku}

    def to_json(self) -> Json:
        intent = self.intents[0] if len(self.intents) == 1 else list(self.intents)
        return {"intent": intent, "lines": [line.to_json() for line in self.lines], **_load(self.own)}


def _load(own: str) -> Json:
    return dict(json.loads(own)) if own else {}
