"""Where a suite's lines keep their options, and whether it uses any."""

from copy import deepcopy
from typing import Any, NamedTuple

from harness.catalog.items import Catalog
from harness.catalog.options import NO_OPTIONS, Option, OptionTable, spelling
from harness.files import dumps, to_bytes
from harness.records import InputError, Json
from harness.suite.contents import Suite
from harness.tasks.orders.shape import FieldPath, Shape, dig, put

OURS: FieldPath = ("options",)


class OptionField(NamedTuple):
    table: OptionTable = NO_OPTIONS
    path: FieldPath = OURS  # empty where `options` is ignored, or is a field of the user's own
    keyed: tuple[str, ...] = ()  # the options that the key names
    is_declared: bool = False  # by a table or by `[reply]`

    @property
    def in_use(self) -> bool:
        return bool(self.path and (self.is_declared or self.keyed))

    def for_the_audit(self, catalog: Catalog) -> Catalog:
        """Without a table, the options that the key names anywhere are those that a message may state."""
        if catalog.options.listed or not self.keyed:
            return catalog
        return catalog.with_options(OptionTable(map(Option, {spelling(name): name for name in self.keyed}.values())))

    def read(self, written: Any) -> tuple[str, ...] | None:
        """None for a value of another shape."""
        return () if written in (None, "") else self.table.read(written)

    def read_in_reply(self, written: Any) -> tuple[str, ...] | None:
        """None also where it cannot be told whether an option is wanted, unless the key has those very words."""
        options = self.read(written)
        return None if any(self.table.is_doubtful(one) and one not in self.keyed for one in options or ()) else options

    def take(self, line: Json) -> tuple[tuple[str, ...], Json]:
        """A key line's options, and the line without them. What we propose has them under our own name."""
        found: tuple[str, ...] = ()
        for path in dict.fromkeys((self.path, OURS)) if self.path else ():
            if path[0] not in line:
                continue
            if (options := self.read(dig(line, path))) is None and self.is_declared and path == self.path:
                raise InputError(f'"{".".join(path)}" must be a list of texts, such as ["no onion"], or an object')
            if options:
                found, line = (*found, *options), deepcopy(line)
                put(line, path, None)
        return found, line

    def renamed(self, entry: Json) -> Json:
        """An entry of our own making, with its options where the suite keeps them."""
        for line in entry["lines"] if self.path not in ((), OURS) else ():
            if isinstance(line.get("options"), list):
                put(line, self.path, line.pop("options"))
        return entry


AS_TEXT = OptionField()


def option_field(suite: Suite, shape: Shape, table: OptionTable) -> OptionField:
    if not shape.has_options:
        return OptionField(table, ())
    path = shape.paths["options"]
    field = OptionField(table, path, is_declared=bool(table.listed) or "options" in shape.settings)
    name = to_bytes(dumps(path[0]))
    lists = (row.value.get("lines") for row in suite.key.values() if name in row.data)
    found = [field.read(dig(line, path)) for lines in lists if isinstance(lines, list) for line in lines]
    if None in found and not field.is_declared:
        return OptionField(table, ())
    return field._replace(keyed=tuple(sorted({option for options in found for option in options or ()})))
