"""An order, as a key entry expects it or as a reply means it."""

from typing import NamedTuple

from harness.records import Json

INTENTS = ("order", "change", "cancel", "inquiry", "other")


class Line(NamedTuple):
    confirmed: bool  # otherwise it asks
    sku: str = ""  # on a line that asks, only the likeliest item
    quantity: float | None = None
    unit: str = ""  # empty: the catalog's
    text: str = ""
    candidates: tuple[str, ...] = ()

    def to_json(self) -> Json:
        fields = {
            "text": self.text,
            "verdict": "confirm" if self.confirmed else "ask",
            "sku": self.sku,
            "candidates": list(self.candidates),
            "quantity": self.quantity,
            "unit": self.unit,
        }
        return {name: value for name, value in fields.items() if value not in ("", [], None)}


class Order(NamedTuple):
    intents: tuple[str, ...]
    lines: tuple[Line, ...] = ()
    whole: bool = True  # False for a reply of which some lines could not be read

    def to_json(self) -> Json:
        intent = self.intents[0] if len(self.intents) == 1 else list(self.intents)
        return {"intent": intent, "lines": [line.to_json() for line in self.lines]}
