"""Which items to write about: those still wanted first, and else those that a customer would readily name."""

from collections import Counter, OrderedDict
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from itertools import islice
from random import Random

from harness.catalog.items import Item
from harness.catalog.options import Option
from harness.catalog.units import is_divisible, pack_of
from harness.hunting.amounts import size_of
from harness.hunting.naming import Namer

Pairs = Iterable[tuple[str, str]]  # each a SKU, and an option that it is known to take

FEWEST_CHOICES = 40  # odd names are used only to make up this many
NEXT_WANTED = 12  # how far down the wanted items to look for one that suits a hazard
MAX_SEARCHED = 2000
MAX_COMPARED = 200
NEED_NAMESAKES = (
    "look-alike-settled",
    "both",
    "heading",
    "name-heading",
    "later-attribute",
    "attribute-ruled-out",
    "attribute-correction",
    "short-size",
    "size-respelt",
    "unknown-size",
    "follow-up-attribute",
    "follow-up-size",
    "open-order-size",
)


class Stock:
    def __init__(self, namer: Namer, random: Random, pairs: Pairs = ()) -> None:
        self.namer, self.random = namer, random
        self._known_options: dict[str, list[Option]] = {}
        for sku, name in pairs:
            option = namer.catalog.options.find(name)
            if option and not option.is_default and sku in namer.catalog.items:
                self._known_options.setdefault(sku, []).append(option)
        items = list(namer.catalog.items.values())
        self._oddness = namer.speech.oddness(items, namer.traits)
        sold = [item for item in items if item.sku not in namer.unsold]
        self.ranked = sorted(random.sample(sold, len(sold)), key=lambda item: self._oddness[item.sku])
        self.wanted: OrderedDict[str, Item] = OrderedDict()
        self._pools: dict[tuple[str, ...], list[Item]] = {}
        self._needs = self._list_needs(sold)
        self.similar = cache(self._similar)

    def _list_needs(self, sold: list[Item]) -> dict[str, Callable[[Item], object]]:
        """A quick test of whether an item may suit a hazard, so that a rare one is found. The writer has the say."""
        namer = self.namer
        kinds = Counter(map(namer.kind, sold))
        endings = Counter(namer.family(item).rpartition(" ")[2] for item in sold)
        units = Counter(item.unit for item in sold)

        def takes_options(item: Item) -> bool:
            """Only a key says so. Without one: in a cafe, most rows are drinks and so are most options."""
            return item.sku in self._known_options if self._known_options else units[item.unit] == max(units.values())

        return {
            **dict.fromkeys(NEED_NAMESAKES, lambda item: kinds[namer.kind(item)] > 1),
            "both": lambda item: kinds[namer.kind(item)] == 2,
            "look-alike": lambda item: endings[namer.family(item).rpartition(" ")[2]] > 1,
            "pack": pack_of,
            "part-pack": pack_of,
            "pack-size": pack_of,
            "half-in-words": is_divisible,
            "no-unit": lambda item: not pack_of(item),
            "total-measure": lambda item: size_of(item, namer.wording),
            "fraction": is_divisible,
            "alias": lambda item: item.aliases,
            **dict.fromkeys(("options", "option-refused"), takes_options),
        }

    def options_for(self, item: Item) -> Sequence[Option]:
        """Those that the key gives this item, or all if the key has none for any item."""
        return self._known_options.get(item.sku, ()) if self._known_options else self.namer.catalog.options.listed

    def want(self, skus: Iterable[str]) -> None:
        items = self.namer.catalog.items
        self.wanted.update((sku, items[sku]) for sku in skus if sku in items and sku not in self.namer.unsold)

    def strike(self, skus: Iterable[str]) -> None:
        for sku in skus:
            self.wanted.pop(sku, None)

    def pick(self, hazards: Iterable[str] = (), wanted: bool = True) -> Item | None:
        """An item that may suit all these hazards."""
        needs = tuple(name for name in hazards if name in self._needs)
        waiting = [item for item in islice(self.wanted.values(), NEXT_WANTED) if self._suits(item, needs)]
        if wanted and waiting:
            return waiting[min(self.random.randrange(len(waiting)) for _ in range(3))]
        pool = self.pool(needs)
        return self.random.choice(pool) if pool else None

    def suits(self, sku: str, hazard: str) -> bool:
        return hazard not in self._needs or bool(self._needs[hazard](self.namer.catalog.items[sku]))

    def _similar(self, sku: str) -> list[Item]:
        """Items whose names could be mixed up with this one's."""
        item = self.namer.catalog.items[sku]
        return [other for other in self.pool()[:MAX_COMPARED] if other != item and self.namer.sound_alike(item, other)]

    def _suits(self, item: Item, needs: tuple[str, ...]) -> bool:
        return all(self._needs[name](item) for name in needs)

    def pool(self, needs: tuple[str, ...] = ()) -> list[Item]:
        if needs not in self._pools:
            suitable = list(islice((item for item in self.ranked if self._suits(item, needs)), MAX_SEARCHED))
            if "look-alike" not in needs:  # Items that only a SKU tells apart are a last resort.
                suitable = [item for item in suitable if self.namer.exact(item)] or suitable
            limit = max((self._oddness[item.sku] for item in suitable[:FEWEST_CHOICES]), default=0)
            self._pools[needs] = [item for item in suitable if self._oddness[item.sku] <= limit]
        return self._pools[needs]

    def may_accompany(self, other: Item, item: Item) -> bool:
        """Whether it is for sale, and has a name that is certain and hardly odder."""
        is_plain = self._oddness[other.sku] <= self._oddness[item.sku] + 1
        return other != item and other.sku not in self.namer.unsold and is_plain and bool(self.namer.exact(other))

    def plainest(self) -> list[Item]:
        """The items with the shortest words, to stand in for those that a misfire does not depend on."""

        def length(item: Item) -> tuple[int, int]:
            name = self.namer.exact(item)
            words = " ".join([name.kind, *name.details]) if name else item.label
            return len(words.split()), len(words)

        return sorted(self.pool(), key=length)
