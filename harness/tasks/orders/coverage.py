"""What an exam leaves untested."""

from harness.catalog.items import Catalog
from harness.records import Case
from harness.tasks.orders.order import Order


def untested(catalog: Catalog, cases: dict[str, Case], entries: dict[str, Order]) -> list[str]:
    asks = any(not line.confirmed for entry in entries.values() for line in entry.lines)
    return [] if asks else ["No case whose right answer is to ask."]
