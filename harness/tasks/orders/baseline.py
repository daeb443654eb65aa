"""A cautious rule-based reader of orders."""

from harness.catalog.items import Catalog
from harness.records import Case
from harness.tasks.orders.order import Line, Order


def read_order(catalog: Catalog, case: Case) -> Order:
    candidates = catalog.index.shortlist(case.input, case.aliases, 12)
    return Order(("order",), (Line(False, candidates=tuple(candidates)),))
