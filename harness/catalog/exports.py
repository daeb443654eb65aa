"""From a platform's export to a plain sheet: a row for each thing that can be ordered, and a column for each option."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import count, product
from math import prod
from typing import NamedTuple

from harness.catalog.cells import UnreadableCell
from harness.catalog.columns import Sheet, fold_header, is_total, tidy
from harness.catalog.headers import plain, without_point
from harness.catalog.layouts import Layout, RowFilter, spellings
from harness.catalog.option_cells import SYNTAXES, OptionSyntaxError, OptionValues
from harness.records import InputError, Json

MAX_COMBINATIONS = 2_000  # of one product
MAX_COMBINED_ITEMS = 200_000
MAX_OPTION_COLUMNS = 20  # Rarer options share one column, so that the table grows in step with the export.
UNNAMED_OPTION = "Option"


class Variant(NamedTuple):
    line: int
    cells: list[str]
    sku: str
    name: str
    options: list[tuple[str, str]]  # names and values


def read_export(sheet: Sheet, layout: Layout, mapping: Json) -> Sheet:
    export = Export(sheet, layout, mapping)
    variants = export.without_placeholders(export.variants())
    codes = export.codes(variants)
    option_header, option_cells = _option_columns(variants, reserved=export.role_headers())
    rows = []
    for variant, code, options in zip(variants, codes, option_cells, strict=True):
        cells = [*variant.cells, *options]
        cells[export.sku_column], cells[export.name_column] = code, variant.name
        rows.append((variant.line, cells))
    # An option takes the place of a column of the same name.
    replaced = set(map(fold_header, option_header))
    header = ["" if fold_header(name) in replaced else name for name in export.header]
    return sheet._replace(
        header=header + option_header,
        rows=rows,
        platform=layout.platform,
        roles=export.roles(),
        options=range(len(header), len(header) + len(option_header)),
        ignored=export.ignored(),
        remarks={**sheet.remarks, **export.remarks},
    )


class Export:
    def __init__(self, sheet: Sheet, layout: Layout, mapping: Json) -> None:
        self.sheet, self.layout, self.mapping = sheet, layout, mapping
        self.remarks: dict[str, list[int]] = defaultdict(list)
        self.header = sheet.header
        self.places = {plain(name): at for at, name in enumerate(self.header) if name}
        self.found: dict[str, int | None] = {}
        self.name_column = self.required("name", layout.name)
        self.sku_column = self.required("sku", layout.sku)
        self.option_columns = self.find_option_columns()
        self.rows = [(line, self.padded(line, cells)) for line, cells in sheet.rows]

    def find(self, column: str) -> int | None:
        if column not in self.found:
            self.found[column] = next((self.places[name] for name in spellings(column) if name in self.places), None)
        return self.found[column]

    def find_numbered(self, column: str) -> list[int]:
        """Option1, Option2 and so on, as far as they go; or the one column, if it has no number."""
        numbers = range(1, len(self.header) + 1) if "{n}" in column else [1]
        found = []
        for number in numbers:
            if (at := self.find(column.format(n=number))) is None:
                break
            found.append(at)
        return found

    def find_option_columns(self) -> list[tuple[int | None, int]]:
        """The columns of each option's name and value."""
        values = self.find_numbered(self.layout.option_value)
        return [(self.find(self.layout.option_name.format(n=n)), at) for n, at in enumerate(values, 1)]

    def required(self, role: str, column: str) -> int:
        """The settings' column for a role, or else the platform's, which is added if it was not exported."""
        for wanted in (self.mapping.get(role, ""), column):
            if (at := self.find(wanted)) is not None:
                return at
        self.header = [*self.header, column.partition("|")[0]]
        return len(self.header) - 1

    def roles(self) -> Json:
        columns = {"sku": self.sku_column, "name": self.name_column, "unit": self.find(self.layout.unit)}
        return {role: self.header[at] for role, at in columns.items() if at is not None}

    def role_headers(self) -> set[str]:
        named = [value for value in self.mapping.values() if isinstance(value, str)]
        return set(map(fold_header, [*self.roles().values(), *named]))

    def ignored(self) -> set[int]:
        """The columns that give the export its structure, and those that only look like traits."""
        layout = self.layout
        structure = [layout.parent, layout.variant_name, *(rows.column for rows in layout.left_out.values())]
        columns = [*map(self.find, structure), *(at for pair in self.option_columns for at in pair)]
        columns += [at for name, at in self.places.items() if any(stem in name for stem in layout.ignored.split())]
        return {at for at in columns if at is not None}

    def padded(self, line: int, cells: list[str]) -> list[str]:
        width = len(self.sheet.header)
        if any(cells[width:]):
            raise self.refusal(line, self.sheet.overflow_problem())
        cells = cells[:width] + [""] * (len(self.header) - min(width, len(cells)))
        for column, usual in self.layout.respelled.items():
            if (at := self.find(column)) is not None:
                cells[at] = usual.get(without_point(cells[at]), cells[at])
        return cells

    def refusal(self, line: int, problem: str) -> InputError:
        return InputError(f"{self.sheet.path}:{line}: {problem}")

    def read(self, line: int, cells: list[str], at: int | None) -> str:
        cell = "" if at is None else cells[at]
        if isinstance(cell, UnreadableCell):
            raise self.refusal(line, cell.problem)
        return cell

    def cell(self, cells: list[str], column: str) -> str:
        at = self.find(column)
        return "" if at is None else without_point(cells[at])

    def matches(self, cells: list[str], rows: RowFilter | None) -> bool:
        if rows is None:
            return False
        parts = self.cell(cells, rows.column).split(",")  # "simple, downloadable, virtual"
        return any(plain(part) in rows.words.split() for part in parts)

    def variants(self) -> list[Variant]:
        parents, combined = self.parents(), 0
        inherited = [at for column in self.layout.inherited for at in self.find_numbered(column)]
        variants: list[Variant] = []
        above: list[Variant] = []  # what the last row with an item gave
        for line, cells in self.rows:
            if kind := next((kind for kind, rows in self.layout.left_out.items() if self.matches(cells, rows)), None):
                self.remarks[f"{kind} were left out"].append(line)
                above = []
                continue
            parent = parents.get(_code(self.cell(cells, self.layout.parent)), cells)
            for at in inherited:
                cells[at] = cells[at] or parent[at]
            sku, name = _code(self.read(line, cells, self.sku_column)), self.read(line, cells, self.name_column)
            choices = self.choices(line, cells)
            if self.layout.continued and above and any(choices) and not (sku or name):
                above[0].options.extend(choices[0])
            elif self.is_item(cells, parent, any(choices)):
                # The product's name is without the options, which some platforms add to a variant's.
                name = self.read(line, parent, self.name_column) if any(choices) or not name else name
                above = [Variant(line, cells, sku, name or cells[self.name_column], options) for options in choices]
                variants += above
                combined += len(choices) - 1
            else:
                self.remarks["further images, headings and other rows with no item were left out"].append(line)
            if combined > MAX_COMBINED_ITEMS:
                raise self.refusal(line, f"the options give over {MAX_COMBINED_ITEMS:,} items; export fewer products")
        return variants

    def is_item(self, cells: list[str], parent: list[str], has_options: bool) -> bool:
        sku, name = cells[self.sku_column], cells[self.name_column]
        if parent is cells:
            # A platform writes no headings, so a name alone is a product that has no code.
            is_named = bool(name) and not is_total(name)
            return (is_named and not sku) or not self.sheet.holds_no_item(sku, name, cells)
        # A product's further row, with neither a code nor an option, only adds an image.
        is_further_row = self.cell(cells, self.layout.parent) == self.cell(parent, self.layout.parent)
        return bool(sku) or has_options or not is_further_row

    def parents(self) -> dict[str, list[str]]:
        """Each named row, under every key by which another may point to it."""
        parents: dict[str, list[str]] = {}
        for _, cells in self.rows:
            for prefix, column in self.layout.parent_keys:
                if cells[self.name_column] and (key := _code(self.cell(cells, column))):
                    parents.setdefault(prefix + key, cells)
        return parents

    def options(self, line: int, cells: list[str]) -> OptionValues:
        if self.matches(cells, self.layout.options_off):
            return []
        options: OptionValues = []
        for name_at, value_at in self.option_columns:
            if text := self.read(line, cells, value_at):
                try:
                    options += SYNTAXES[self.layout.syntax](self.read(line, cells, name_at), text)
                except OptionSyntaxError as fix:
                    raise self.refusal(line, f'the options in "{self.header[value_at]}" are unclear; {fix}') from None
        options = options or [("", [self.read(line, cells, self.find(self.layout.variant_name))])]
        tidied = [(tidy(name).strip(), _distinct(values)) for name, values in options]
        return [(name, values) for name, values in tidied if values]

    def choices(self, line: int, cells: list[str]) -> list[list[tuple[str, str]]]:
        """The options of each item that a row stands for."""
        options = self.options(line, cells)
        if "attributes" in self.mapping:  # A list that is not kept would only give items that nothing tells apart.
            kept = set(map(fold_header, self.mapping["attributes"]))
            options = [(name, values) for name, values in options if len(values) == 1 or fold_header(name) in kept]
        pairs = [[(name, value) for value in values] for name, values in options]
        if pairs and self.matches(cells, self.layout.options_uncombined):
            return [[pair] for option in pairs for pair in option]
        if prod(map(len, pairs)) > MAX_COMBINATIONS:
            raise self.refusal(line, f"the options give over {MAX_COMBINATIONS:,} combinations; split the product")
        return [list(choice) for choice in product(*pairs)]

    def without_placeholders(self, variants: list[Variant]) -> list[Variant]:
        """Of a product's only variant, "Regular" says nothing; beside "Large", it is a size."""
        siblings = Counter(map(self.product_code, variants))
        return [
            variant._replace(options=[option for option in variant.options if option[1] != self.layout.no_option])
            if siblings[self.product_code(variant)] == 1
            else variant
            for variant in variants
        ]

    def product_code(self, variant: Variant) -> str:
        return self.cell(variant.cells, self.layout.handle) or _slug(variant.name)

    def codes(self, variants: list[Variant]) -> list[str]:
        """Each item's own SKU, or a code of its product and options where that is blank or not its alone."""
        uses = Counter(variant.sku for variant in variants)
        taken = {sku for sku, times in uses.items() if times == 1}
        numbers: dict[str, Iterator[int]] = defaultdict(lambda: count(2))
        codes, made = [], {}
        for variant in variants:
            code = variant.sku
            if not code or uses[code] > 1:
                code = base = "-".join([self.product_code(variant), *(_slug(value) for _, value in variant.options)])
                while code in taken:
                    code = f"{base}-{next(numbers[base])}"
                taken.add(code)
                made[code] = variant.line
            codes.append(code)
        if made:
            handle = self.find(self.layout.handle)
            parts = f"{self.header[self.name_column if handle is None else handle]} and the options"
            remark = f"items with no SKU of their own were given codes made of {parts}, such as {next(iter(made))}"
            self.remarks[remark] = list(dict.fromkeys(made.values()))
        return codes


def _code(cell: str) -> str:
    """A code without the apostrophe that keeps a spreadsheet from dropping its zeros."""
    return re.sub(r"^'(?=\d)", "", tidy(cell))


def _distinct(values: list[str]) -> list[str]:
    return list(dict.fromkeys(filter(None, (tidy(value).strip() for value in values))))


def _slug(text: str) -> str:
    return "-".join(re.findall(r"\w+(?:\.\w+)*", text.lower())) or text


def _option_columns(variants: list[Variant], reserved: set[str]) -> tuple[list[str], list[list[str]]]:
    """A header with a column for each option's name, and each variant's cells under it."""
    names = [name for variant in variants for name, _ in variant.options]
    uses = Counter(map(fold_header, names))
    common = {name for name, _ in uses.most_common(MAX_OPTION_COLUMNS)} - reserved - {""}
    spelled = {fold_header(UNNAMED_OPTION): UNNAMED_OPTION}
    headers = {}
    for name in dict.fromkeys(names):
        folded = fold_header(name)
        headers[name] = spelled.setdefault(folded, name) if folded in common else UNNAMED_OPTION
    header = list(dict.fromkeys(headers.values()))
    rows = []
    for variant in variants:
        values = defaultdict(list)
        for name, value in variant.options:
            values[headers[name]].append(value)
        rows.append([" ".join(values.get(name, ())) for name in header])
    return header, rows
