"""What a customer means, and the choices that turn it into one exact message."""

from typing import NamedTuple

from harness.hunting.hazards import HAZARDS, Slot


class Unclear(Exception):
    """This meaning cannot be put so that a careful clerk reads it one way."""


def require(condition: object) -> None:
    if not condition:
        raise Unclear


class Hazard(NamedTuple):
    name: str
    wording: int = 0  # which of its templates
    number: int = 3  # for a template with a number that is not the line's quantity
    sku: str = ""  # for a template with an item that is not ordered
    options: tuple[str, ...] = ()  # as the customer says them


class Line(NamedTuple):
    sku: str
    quantity: float  # in the catalog's unit, after any correction
    hazards: tuple[Hazard, ...] = ()

    def without(self, hazard: Hazard | None) -> "Line":
        return self._replace(hazards=tuple(one for one in self.hazards if one != hazard))


class Style(NamedTuple):
    """Which template to take from each of the wording's lists. The first is the plainest."""

    frame: int = 0
    separator: int = 0
    line: int = 0
    name: int = 0


class Meaning(NamedTuple):
    lines: tuple[Line, ...]
    hazards: tuple[Hazard, ...] = ()  # those of the whole message
    style: Style = Style()

    @property
    def all_hazards(self) -> list[Hazard]:
        return [*self.hazards, *(hazard for line in self.lines for hazard in line.hazards)]


def in_slot(hazards: tuple[Hazard, ...], *slots: Slot) -> Hazard | None:
    """The one hazard that takes up these slots, if any does."""
    found = [hazard for hazard in hazards if HAZARDS[hazard.name] in slots]
    require(len(found) <= 1)
    return found[0] if found else None
