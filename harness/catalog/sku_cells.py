"""SKUs in a sheet that people edit: their names beside them, and what a spreadsheet does to those that are digits."""

import re
from collections import defaultdict
from collections.abc import Iterable
from decimal import Decimal
from functools import cached_property

from harness.catalog.items import Catalog
from harness.records import InputError

NUMBER = re.compile(r"\d{1,40}(?:\.\d{1,20})?")
ROUNDED = re.compile(r"\d(?:[.,](\d{1,14}))?E\+\d\d", re.IGNORECASE)  # 8.80123E+12


class SkuCells:
    def __init__(self, catalog: Catalog) -> None:
        self._items = catalog.items
        self._by_number: dict[int | None, dict[Decimal, list[str]]] = {}

    def names(self, skus: Iterable[str]) -> str:
        return " | ".join(self._items[sku].label for sku in dict.fromkeys(skus) if sku in self._items)

    def is_other(self, name: str, sku: str) -> bool:
        """Whether the name is that of another item: one of the two cells was changed without the other."""
        return sku in self._items and name in self._labels and name != self._items[sku].label

    def recover(self, cell: str, name: str) -> str:
        """The one SKU that a spreadsheet would write as this cell, such as 00001 for 1; or else the cell."""
        if cell in self._items:
            return cell
        if rounded := ROUNDED.fullmatch(cell):
            fits = self._numbers(len(rounded[1] or "")).get(Decimal(cell.replace(",", ".")), [])
        elif NUMBER.fullmatch(cell):
            fits = self._numbers(None).get(Decimal(cell), [])
        else:
            return cell
        fits = [sku for sku in fits if self._items[sku].label == name] or fits
        if len(fits) > 1:
            raise InputError(
                f'a spreadsheet has made a number of the SKU "{cell}", which could be {" or ".join(fits[:5])}; '
                f"type it with an apostrophe first, as in '{fits[0]}"
            )
        return fits[0] if fits else cell

    @cached_property
    def _labels(self) -> set[str]:
        return {item.label for item in self._items.values()}

    def _numbers(self, decimals: int | None) -> dict[Decimal, list[str]]:
        """The SKUs that are numbers, by their value: whole, or rounded as in 8.80E+12."""
        if decimals not in self._by_number:
            found = self._by_number[decimals] = defaultdict(list)
            for sku in filter(NUMBER.fullmatch, self._items):
                found[Decimal(sku if decimals is None else f"{Decimal(sku):.{decimals}E}")].append(sku)
        return self._by_number[decimals]
