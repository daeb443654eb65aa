"""What a shrunk misfire depends on, so that misfires with one cause are reported once."""

from collections.abc import Sequence
from typing import NamedTuple

from harness.hunting.meaning import Meaning, Style
from harness.hunting.shrinking import PLAIN_QUANTITY


class Cause(NamedTuple):
    hazards: frozenset[str]
    kind: str = ""  # With no hazard to blame: the finding,
    aspects: frozenset[str] = frozenset()  # and what else about the message could not be made plain.

    def includes(self, other: "Cause") -> bool:
        """Whether the other is this cause, with or without more besides."""
        if self.hazards:
            return self.hazards <= other.hazards
        return self.kind == other.kind and self.aspects <= other.aspects


def cause_of(meaning: Meaning, kind: str, plainest: Sequence[str]) -> Cause:
    if hazards := _hazards(meaning):
        return Cause(hazards)
    return Cause(hazards, kind, frozenset(aspect for aspect, _ in _particulars(meaning, plainest)))


def explains(shrunk: Meaning, meaning: Meaning, plainest: Sequence[str]) -> bool:
    """Whether a meaning holds all that is left of a shrunk one, so that shrinking it would find nothing new."""
    if hazards := _hazards(shrunk):
        return hazards <= _hazards(meaning)
    particulars = {pair for pair in _particulars(shrunk, plainest) if pair[0] != "lines"}
    return len(shrunk.lines) <= len(meaning.lines) and particulars <= _particulars(meaning, plainest)


def _hazards(meaning: Meaning) -> frozenset[str]:
    return frozenset(hazard.name for hazard in meaning.all_hazards)


def _particulars(meaning: Meaning, plainest: Sequence[str]) -> set[tuple[str, object]]:
    """Each aspect in which a meaning is not the plainest, with its value."""
    lines = meaning.lines
    found: set[tuple[str, object]] = {pair for pair in zip(Style._fields, meaning.style, strict=True) if pair[1]}
    found |= {("quantity", line.quantity) for line in lines if line.quantity != PLAIN_QUANTITY}
    found |= {("item", line.sku) for line in lines if line.sku not in plainest[: len(lines)]}
    if len(lines) > 1:
        found.add(("lines", len(lines)))
    return found
