"""Simpler forms of a meaning, to find the least that still makes a model misfire."""

from collections.abc import Hashable, Iterator, Sequence

from harness.hunting.hazards import FORM_SLOTS, HAZARDS
from harness.hunting.meaning import Hazard, Line, Meaning, Style

PLAIN_QUANTITY = 2

# With the name of the step, so that one which cured the misfire is not tried again.
Simplification = tuple[Hashable, Meaning]


def simplifications(meaning: Meaning, plainest: Sequence[str]) -> Iterator[Simplification]:
    """The boldest come first, since each costs a call. `plainest` are the SKUs with the shortest names."""
    asides = tuple(hazard for hazard in meaning.hazards if HAZARDS[hazard.name] not in FORM_SLOTS)
    if asides and len(meaning.all_hazards) > 2:  # One call tells which half of a packed message to look in.
        rest = tuple(hazard for hazard in meaning.hazards if hazard not in asides)
        yield "asides", meaning._replace(hazards=rest)
        yield "all but asides", meaning._replace(lines=_bare(meaning.lines[-1:]), hazards=asides)
    yield from _fewer_lines(meaning)
    yield "style and quantities", _plain_quantities(meaning)._replace(style=Style())
    yield from _fewer_hazards(meaning)
    yield "style", meaning._replace(style=Style())
    yield "quantities", _plain_quantities(meaning)
    if len(plainest) >= len(meaning.lines):
        lines = tuple(line._replace(sku=sku) for line, sku in zip(meaning.lines, plainest, strict=False))
        yield "items", meaning._replace(lines=lines)
    for part in Style._fields:
        yield part, meaning._replace(style=meaning.style._replace(**{part: 0}))
    for hazard in meaning.all_hazards:
        yield ("wording", hazard.name), _replacing(meaning, hazard, hazard._replace(wording=0))
        if len(hazard.options) > 1:
            for option in hazard.options:
                fewer = tuple(other for other in hazard.options if other != option)
                yield ("option", option), _replacing(meaning, hazard, hazard._replace(options=fewer))


def _fewer_lines(meaning: Meaning) -> Iterator[Simplification]:
    lines, half = meaning.lines, len(meaning.lines) // 2
    if not half:
        return
    for kept in (tuple(line for line in lines if line.hazards), lines[half:], lines[:half]):
        if kept:
            yield ("keep", len(kept), kept[0].sku), meaning._replace(lines=kept)
    for at in reversed(range(len(lines))):
        yield ("drop", lines[at].sku), meaning._replace(lines=lines[:at] + lines[at + 1 :])


def _fewer_hazards(meaning: Meaning) -> Iterator[Simplification]:
    yield "hazards", meaning._replace(lines=_bare(meaning.lines), hazards=())
    if sum(len(line.hazards) for line in meaning.lines) > 1:
        yield "hazards of lines", meaning._replace(lines=_bare(meaning.lines))
    for hazard in meaning.all_hazards:
        yield ("hazard", hazard.name, hazard.sku, hazard.number), _replacing(meaning, hazard)


def _bare(lines: tuple[Line, ...]) -> tuple[Line, ...]:
    return tuple(Line(line.sku, line.quantity) for line in lines)


def _plain_quantities(meaning: Meaning) -> Meaning:
    return meaning._replace(lines=tuple(line._replace(quantity=PLAIN_QUANTITY) for line in meaning.lines))


def _replacing(meaning: Meaning, old: Hazard, *new: Hazard) -> Meaning:
    def replaced(hazards: tuple[Hazard, ...]) -> tuple[Hazard, ...]:
        return tuple(one for hazard in hazards for one in (new if hazard == old else (hazard,)))

    lines = tuple(line._replace(hazards=replaced(line.hazards)) for line in meaning.lines)
    return meaning._replace(lines=lines, hazards=replaced(meaning.hazards))
