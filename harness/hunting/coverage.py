"""Which pairs of things the messages have had so far. A narrow weakness usually needs two at once."""

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from functools import cache
from itertools import combinations, pairwise

from harness.catalog.units import pack_of
from harness.hunting.hazards import HAZARDS, Slot
from harness.hunting.meaning import Hazard, Line, Meaning
from harness.hunting.naming import Namer

Pair = tuple[Hashable, ...]

PLAIN = Hazard("exact")  # stands for a line with no hazard
# A fault under these is likely to be about one item, so each is worth trying on every kind of goods.
ABOUT_THE_ITEM = frozenset(
    ("exact", "look-alike", "alias", "typo", "pack", "total-measure", "short-size", "unknown-size", "options")
)


class Coverage:
    def __init__(self, namer: Namer) -> None:
        self._namer = namer
        self._counts = Counter[Pair]()
        self._features = cache(self._features_of)

    def add(self, meaning: Meaning) -> None:
        for at in range(len(meaning.lines)):
            self._counts.update(self._pairs(meaning, at))

    def novelty(self, meaning: Meaning, at: int) -> float:
        """How much is new about one line, in its place. The rarest pairs decide, or lines with many would win."""
        rarities = sorted((1 / (1 + self._counts[pair]) ** 2 for pair in self._pairs(meaning, at)), reverse=True)
        return sum(rarity / (1 + rank) for rank, rarity in enumerate(rarities))

    def _pairs(self, meaning: Meaning, at: int) -> set[Pair]:
        lines, line = meaning.lines, meaning.lines[at]
        place = "alone" if len(lines) == 1 else "last" if at == len(lines) - 1 else min(at, 1)
        pairs: set[Pair] = set(combinations(sorted(hazard.name for hazard in line.hazards), 2))
        for hazard in line.hazards or (PLAIN,):
            pairs.update(self._of_hazard(hazard, line))
            pairs.add((hazard.name, "place", place))
            pairs.update((hazard.name, other.name) for other in meaning.hazards)
        if at == len(lines) - 1:  # The templates of the whole message are about the last line.
            pairs.update(pair for hazard in meaning.hazards for pair in self._of_hazard(hazard, line))
        for first, second in pairwise(lines[max(at - 1, 0) : at + 2]):
            pairs.update(self._of_neighbours(first, second))
        return pairs

    def _of_hazard(self, hazard: Hazard, line: Line) -> Iterator[Pair]:
        name, item = hazard.name, self._namer.catalog.items[line.sku]
        yield name, "wording", hazard.wording
        if HAZARDS[name] is Slot.ASIDE:
            return
        yield name, "quantity", _band(line.quantity)
        yield name, "is lowered", hazard.number > line.quantity
        yield from ((name, *feature) for feature in self._features(line.sku))
        if name in ABOUT_THE_ITEM:
            yield name, "kind", self._namer.kind(item)
        if name == "exact":
            yield name, "item", line.sku
        if hazard.options:
            yield name, "count", len(hazard.options)
            yield from ((name, "option", option) for option in hazard.options)
            yield from ((name, "options", *two) for two in combinations(sorted(hazard.options), 2))

    def _features_of(self, sku: str) -> Sequence[Pair]:
        """Its units, and the columns that tell it from its namesakes."""
        item = self._namer.catalog.items[sku]
        pack = pack_of(item)
        return [("units", item.unit, pack and pack.unit), ("columns", self._namer.telling_columns(item))]

    def _of_neighbours(self, first: Line, second: Line) -> Iterator[Pair]:
        one, other = (self._namer.catalog.items[line.sku] for line in (first, second))
        if self._namer.sound_alike(one, other):
            yield "similar", *sorted((self._namer.kind(one), self._namer.kind(other)))
        # An option may spread to the next line, if that has none.
        has_options = any(hazard.options for hazard in second.hazards)
        yield from (("before", option, has_options) for hazard in first.hazards for option in hazard.options)


def _band(quantity: float) -> Hashable:
    """Numbers that are written or read in one way."""
    if quantity % 1:
        return "fraction"
    return quantity if quantity <= 2 else (len(str(int(quantity))), quantity % 10 == 0, 10 < quantity < 20)
