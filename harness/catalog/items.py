"""A catalog in memory."""

from typing import NamedTuple

from harness.catalog.options import OptionTable


class Item(NamedTuple):
    sku: str
    name: str
    unit: str = ""  # the selling unit
    pack: str = ""  # what one unit holds, as the catalog writes it
    aliases: tuple[str, ...] = ()
    attributes: tuple[str, ...] = ()  # one for each of `Catalog.attributes`, maybe empty

    @property
    def label(self) -> str:
        """The item as a person would name it in full."""
        return " ".join([self.name, *[value for value in self.attributes if value not in self.name]])


class Catalog:
    def __init__(
        self,
        items: dict[str, Item],
        attributes: tuple[str, ...],
        notes: tuple[str, ...] = (),
        options: OptionTable | None = None,
    ):
        self.items = items  # by SKU
        self.attributes = attributes  # the headers of the columns that tell items apart
        self.notes = notes  # what loading decided, for the user to see
        self.options = options or OptionTable()

    def with_options(self, options: OptionTable) -> "Catalog":
        return Catalog(self.items, self.attributes, self.notes, options)

    @property
    def header(self) -> list[str]:
        return ["sku", "name", "unit", "pack", "aliases", *self.attributes]

    @staticmethod
    def row(item: Item) -> list[str]:
        return [item.sku, item.name, item.unit, item.pack, "|".join(item.aliases), *item.attributes]
