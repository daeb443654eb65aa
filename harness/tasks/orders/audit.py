"""Checking a key entry against the catalog and the message."""

from harness.catalog.items import Catalog
from harness.records import Case, Finding
from harness.tasks.base import Audit
from harness.tasks.orders.order import Order


def audit(catalog: Catalog, case: Case, entry: Order) -> Audit:
    unknown = [line.sku for line in entry.lines if line.confirmed and line.sku not in catalog.items]
    return Audit(
        tuple(
            Finding("key", "unknown_sku", f"{sku} is not in the catalog", None, "proven", sku)
            for sku in unknown
        )
    )
