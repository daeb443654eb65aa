"""The lines that a hunt must not leave to chance: each is a hazard that only one item or group can carry."""

from collections.abc import Collection, Hashable, Iterator
from typing import NamedTuple

from harness.catalog.items import Item
from harness.catalog.units import pack_of
from harness.hunting.naming import Namer
from harness.hunting.stock import Stock

MAX_ITEMS = 200  # of a large catalog
ON_AN_ATTRIBUTE = ("attribute-ruled-out", "later-attribute", "attribute-correction")


class Task(NamedTuple):
    hazard: str
    sku: str
    wording: int | None = None  # None: any


def agenda(stock: Stock, available: Collection[str]) -> list[Task]:
    """The most pressing come last, to be taken off the end."""
    tasks: dict[Hashable, Task] = {}
    for item in stock.pool()[:MAX_ITEMS]:
        for subject, task in _tasks_for(item, stock.namer):
            if task.hazard in available and stock.suits(item.sku, task.hazard):
                tasks.setdefault((task.hazard, subject), task)
    shuffled = stock.random.sample(list(tasks.values()), len(tasks))
    return sorted(shuffled, key=lambda task: task.hazard == "look-alike")


def _tasks_for(item: Item, namer: Namer) -> Iterator[tuple[Hashable, Task]]:
    """Each with what it is about. One task will do for all the items that share that."""
    kind, pack = namer.kind(item), pack_of(item)
    for wording, name in enumerate(namer.vague(item)):
        yield name, Task("look-alike", item.sku, wording)
    for wording, name in enumerate(namer.aliases(item)):
        yield name.kind, Task("alias", item.sku, wording)
    for hazard in ("pack", "total-measure", "typo"):
        yield kind, Task(hazard, item.sku)
    yield (item.unit, pack and pack.unit), Task("part-pack", item.sku)
    yield item.unit, Task("unit-synonym", item.sku)
    if columns := namer.telling_columns(item):
        for hazard in ON_AN_ATTRIBUTE:
            yield (kind, columns) if hazard == "attribute-ruled-out" else columns, Task(hazard, item.sku)
