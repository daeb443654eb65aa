"""What an exam leaves untested."""

from harness.catalog.items import Catalog
from harness.reader.index import index_of
from harness.records import Case
from harness.tasks.orders.evidence import SHOWN
from harness.tasks.orders.order import Order


def untested(catalog: Catalog, cases: dict[str, Case], entries: dict[str, Order]) -> list[str]:
    lines = [line for entry in entries.values() for line in entry.lines]
    intents = {intent for entry in entries.values() for intent in entry.intents}
    keyed = {sku for line in lines for sku in (line.sku, *line.candidates)}
    ordering = (cases[id] for id, entry in entries.items() if entry.lines and id in cases)
    gaps = _untouched(catalog, keyed)
    absent = [intent for intent in ("inquiry", "change", "cancel") if intent not in intents]
    if intents <= {"order"}:
        gaps.append("No non-orders: add a question that names a product, a change and a cancellation.")
    elif absent:
        gaps.append(f"No case with the intent {' or '.join(absent)}: add one that names a product.")
    if not any(_corrects_itself(catalog, case) for case in ordering):
        gaps.append('No self-correction: add an order such as "5 boxes / no, make it 3".')
    if all(line.confirmed for line in lines):
        gaps.append("No case whose right answer is to ask: add an order that leaves its item open.")
    return gaps


def _untouched(catalog: Catalog, keyed: set[str]) -> list[str]:
    groups = index_of(catalog).groups()
    untouched = sorted((group for group in groups if keyed.isdisjoint(group)), key=len, reverse=True)
    gaps = [
        f"No case touches the look-alike group {catalog.items[group[0]].name}: "
        f"{', '.join(group[:SHOWN])}{', …' * (len(group) > SHOWN)}."
        for group in untouched[:20]
    ]
    if len(untouched) > len(gaps):
        gaps.append(f"In all, {len(untouched):,} of {len(groups):,} look-alike groups are untouched.")
    return gaps


def _corrects_itself(catalog: Catalog, case: Case) -> bool:
    mentions = index_of(catalog).read(case.input, case.aliases).mentions
    return any(mention.withdrawn or mention.opener == "correction" for mention in mentions)
