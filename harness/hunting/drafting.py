"""A first exam from a catalog alone."""

from collections.abc import Collection, Container, Iterable
from itertools import chain, islice

from harness.catalog.items import Catalog
from harness.hunting.composer import Composer
from harness.hunting.hazards import CONVERSATION_HAZARDS, OPEN_ORDER_HAZARDS
from harness.hunting.stock import Pairs
from harness.records import Json


def draft(
    catalog: Catalog,
    seed: int,
    count: int,
    unsold: Collection[str] = (),
    wanted_skus: Iterable[str] = (),
    conversations: bool = True,
    known_messages: Container[str] = (),
    pairs: Pairs = (),
) -> list[tuple[Json, Json]]:
    """Distinct cases with their key entries. Without `conversations`, each is one message with no open order."""
    without = frozenset() if conversations else CONVERSATION_HAZARDS | OPEN_ORDER_HAZARDS
    composer = Composer(catalog, seed, unsold, without, pairs)
    composer.stock.want(wanted_skus)
    cases = chain(composer.cover(count), composer.mixes())
    new = (written for written in cases if written.case["input"] not in known_messages)
    return [(written.case, written.entry) for written in islice(new, count)]
