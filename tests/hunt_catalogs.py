"""Catalogs for the tests of the generator and the search."""

from harness.catalog.items import Catalog, Item
from harness.catalog.load import load_catalog
from harness.catalog.options import Option, OptionTable

from support import ROOT


def catalog_of(*items, attributes=(), options=None):
    return Catalog({item.sku: item for item in items}, attributes, options=options)


def cafe():
    drinks = [
        Item(f"{name[:3].upper()}-{size[0]}", name, "cup", attributes=(size,))
        for name in ("Latte", "Mocha", "Americano")
        for size in ("small", "large")
    ]
    milks = [Option("whole milk", "milk", is_default=True), Option("oat milk", "milk", ("oat",)), Option("soy", "milk")]
    return catalog_of(*drinks, attributes=("size",), options=OptionTable([*milks, Option("iced")]))


CATALOGS = {
    "packaging": load_catalog(ROOT / "catalogs/orders.csv", {}, None),
    "bakery": load_catalog(ROOT / "catalogs/bakery.csv", {}, None),
    "electrical": load_catalog(ROOT / "tests/data/trades/catalogs/en-elec.csv", {}, None),
    "food": load_catalog(ROOT / "tests/data/trades/catalogs/ko-food.csv", {}, None),
    "cafe": cafe(),
}
