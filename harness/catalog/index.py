"""The catalog's index."""

from harness.catalog.items import Catalog
from harness.catalog.language import ATOM, fold


class Index:
    def __init__(self, catalog: Catalog) -> None:
        self.items = catalog.items
        self._families: dict[tuple[str, ...], list[str]] = {}
        for sku in self.items:
            self._families.setdefault(self._name(sku), []).append(sku)

    def _name(self, sku: str) -> tuple[str, ...]:
        return tuple(atom for atom in ATOM.findall(fold(self.items[sku].name)) if atom.isalpha())

    def look_alikes(self, sku: str) -> list[str]:
        return [other for other in self._families[self._name(sku)][:9] if other != sku]

    def groups(self) -> list[list[str]]:
        return [family for family in self._families.values() if len(family) > 1]

    def shortlist(self, text: str, aliases: dict[str, str] | None, size: int) -> list[str]:
        said = set(ATOM.findall(fold(text)))
        return [sku for name, family in self._families.items() if said & set(name) for sku in family][:size]
