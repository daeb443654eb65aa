"""Facts about items and amounts, as the evidence of a finding. Findings about one item share them."""

from collections.abc import Iterable
from functools import lru_cache
from heapq import nsmallest

from harness.catalog.items import Catalog, Item
from harness.records import Facts, Text

SHOWN = 6  # items named in one finding
LONGEST_QUOTE = 120


def quote(text: str) -> str:
    return f"{text[:LONGEST_QUOTE]}…" if len(text) > LONGEST_QUOTE else text


@lru_cache(1024)
def format_amount(quantity: float | None, unit: str) -> str:
    return f"{quantity or 0:.10g} {unit}".strip()


@lru_cache(1024)
def sold(item: Item) -> Facts:
    return Facts(
        "sold_in_packs" if item.pack else "sold_by", sku=item.sku, unit=item.unit or Facts("unit"), pack=item.pack
    )


def named(catalog: Catalog, skus: Iterable[str]) -> Facts:
    skus = set(skus)
    return _named(len(skus), *[catalog.items[sku] for sku in nsmallest(SHOWN, skus)])


@lru_cache(1024)
def _named(count: int, *first: Item) -> Facts:
    shown = tuple(f"{item.sku} ({item.label})" for item in first)
    return Facts("items", items=shown) if count <= SHOWN else Facts("many_items", items=shown, more=count - SHOWN)


def rivals(catalog: Catalog, skus: frozenset[str]) -> Facts:
    return Facts("rivals", count=len(skus), items=named(catalog, skus), deciding=_deciding(catalog, skus))


def _deciding(catalog: Catalog, skus: Iterable[str]) -> Facts:
    """What the customer would have to say to tell these items apart."""
    items = [catalog.items[sku] for sku in nsmallest(SHOWN, skus)]
    names = [item.name.split() for item in items]
    common = set(names[0]).intersection(*names)
    columns: dict[Text, list[str]] = {
        Facts("name"): [" ".join(word for word in name if word not in common) for name in names],
        **{header: [item.attributes[at] for item in items] for at, header in enumerate(catalog.attributes)},
    }
    columns = {header: cells for header, cells in columns.items() if len(set(cells)) > 1} or {
        Facts("unit_or_pack"): [f"{item.unit} {item.pack}".strip() for item in items]
    }
    header, cells = max(columns.items(), key=lambda column: len(set(column[1])))
    if len(set(cells)) == 1:
        return Facts("sku_decides")
    return Facts("column_decides", column=header, values=tuple(cell or Facts("none") for cell in dict.fromkeys(cells)))
