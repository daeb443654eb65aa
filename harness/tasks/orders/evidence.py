"""The wording of evidence against a key entry."""

from collections.abc import Iterable
from heapq import nsmallest

from harness.catalog.items import Catalog, Item

SHOWN = 6  # items named in one finding
LONGEST_QUOTE = 120


def quoted(text: str) -> str:
    return f'"{text[:LONGEST_QUOTE]}{"…" * (len(text) > LONGEST_QUOTE)}"'


def amount(quantity: float | None, unit: str) -> str:
    return f"{quantity or 0:.10g} {unit}".strip()


def sold(item: Item) -> str:
    return f"{item.sku} is sold by the {item.unit or 'unit'}" + (f" ({item.pack})" if item.pack else "")


def named(catalog: Catalog, skus: Iterable[str]) -> str:
    skus = set(skus)
    shown = ", ".join(f"{sku} ({catalog.items[sku].label})" for sku in nsmallest(SHOWN, skus))
    return shown + (f" and {len(skus) - SHOWN:,} more" if len(skus) > SHOWN else "")


def rivals(catalog: Catalog, skus: frozenset[str]) -> str:
    return f"{len(skus):,} items: {named(catalog, skus)}; {_deciding(catalog, skus)}"


def _deciding(catalog: Catalog, skus: Iterable[str]) -> str:
    """What the customer would have to say to tell these items apart."""
    items = [catalog.items[sku] for sku in nsmallest(SHOWN, skus)]
    names = [item.name.split() for item in items]
    common = set(names[0]).intersection(*names)
    columns = {
        "name": [" ".join(word for word in name if word not in common) for name in names],
        **{header: [item.attributes[at] for item in items] for at, header in enumerate(catalog.attributes)},
    }
    columns = {header: cells for header, cells in columns.items() if len(set(cells)) > 1} or {
        "unit or pack": [f"{item.unit} {item.pack}".strip() for item in items]
    }
    header, cells = max(columns.items(), key=lambda column: len(set(column[1])))
    if len(set(cells)) == 1:
        return "only the SKU would decide"
    return f"the {header} would decide ({' or '.join(cell or 'none' for cell in dict.fromkeys(cells))})"
