"""Goods by name. Facts hold SKUs, which programs need and a shop's owner does not know by heart."""

import re

from harness.catalog.items import Catalog
from harness.records import Facts, Text

# The facts that may hold a SKU, alone or at the start of each line, as in "KNIFE × 5 piece + WRAP × 1".
ABOUT_GOODS = frozenset({"sku", "skus", "items", "line", "lines", "have", "want", "what"})
AFTER_THE_SKU = re.compile(r" [×\[(]")


def by_name(catalog: Catalog | None, text: Text) -> Text:
    """The same facts, with each product's name before its SKU. A customer's words stay as they are."""
    if not (catalog and isinstance(text, Facts) and len(text) > 1):
        return text
    if text["topic"] == "labelled" and isinstance(text["label"], str):  # The label is the name.
        return line(catalog, text["line"])
    facts = {name: _named(catalog, value, name in ABOUT_GOODS) for name, value in text.items() if name != "topic"}
    return Facts(text["topic"], **facts)


def _named(catalog: Catalog, value: object, is_goods: bool) -> object:
    if isinstance(value, str):
        return " + ".join([line(catalog, one) for one in value.split(" + ")]) if is_goods else value
    if isinstance(value, tuple):
        return tuple([_named(catalog, one, is_goods) for one in value])
    return by_name(catalog, value) if isinstance(value, Facts) else value


def line(catalog: Catalog | None, text: str) -> str:
    """ "KNIFE × 5" as "Utility knife (KNIFE) × 5". What the catalog cannot name stays as it is."""
    items = catalog.items if catalog else {}
    for end in (len(text), *[found.start() for found in AFTER_THE_SKU.finditer(text)]):
        if (item := items.get(text[:end])) and item.name not in ("", item.sku):
            label = item.label
            return f"{label} ({item.sku}){text[end:].removeprefix(f' ({label})')}"
    return text
