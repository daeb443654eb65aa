"""What an exam leaves untested."""

from collections.abc import Mapping, Sequence

from harness.catalog.items import Catalog
from harness.reader.index import index_of
from harness.records import Case, Facts
from harness.tasks.orders.item_facts import SHOWN
from harness.tasks.orders.order import Order


def untested(catalog: Catalog, cases: Mapping[str, Case], entries: Mapping[str, Order]) -> list[Facts]:
    lines = [line for entry in entries.values() for line in entry.lines]
    intents = {intent for entry in entries.values() for intent in entry.intents}
    ordering = (cases[id] for id, entry in entries.items() if entry.lines and id in cases)
    gaps = _untouched(catalog, entries)
    absent = [intent for intent in ("inquiry", "change", "cancel") if intent not in intents]
    if intents <= {"order"}:
        gaps.append(Facts("no_non_orders"))
    elif absent:
        gaps.append(Facts("no_such_intent", intents=tuple(map(Facts, absent))))
    if not any(_corrects_itself(catalog, case) for case in ordering):
        gaps.append(Facts("no_correction"))
    if all(line.confirmed for line in lines):
        gaps.append(Facts("no_question"))
    return gaps


def tested_skus(entries: Mapping[str, Order]) -> set[str]:
    return {sku for entry in entries.values() for sku in entry.skus}


def keyed_options(entries: Mapping[str, Order]) -> list[tuple[str, str]]:
    """Each SKU with each option that the key confirms for it."""
    lines = (line for entry in entries.values() for line in entry.lines if line.confirmed)
    return sorted({(line.sku, option) for line in lines for option in line.options})


def untouched_groups(catalog: Catalog, entries: Mapping[str, Order]) -> list[Sequence[str]]:
    """The groups of look-alikes of which the key names none, the largest first."""
    tested = tested_skus(entries)
    return sorted((group for group in index_of(catalog).groups() if tested.isdisjoint(group)), key=len, reverse=True)


def _untouched(catalog: Catalog, entries: Mapping[str, Order]) -> list[Facts]:
    untouched = untouched_groups(catalog, entries)
    gaps = [
        Facts("untouched", name=catalog.items[group[0]].name, skus=(*group[:SHOWN], *["…"] * (len(group) > SHOWN)))
        for group in untouched[:20]
    ]
    if len(untouched) > len(gaps):
        gaps.append(Facts("untouched_in_all", part=len(untouched), total=len(index_of(catalog).groups())))
    return gaps


def _corrects_itself(catalog: Catalog, case: Case) -> bool:
    if case.is_generated and "self-correction" in case.tags:
        return True
    mentions = index_of(catalog).read(case.input, case.aliases).mentions
    return any(mention.withdrawn or mention.opener == "correction" for mention in mentions)
