"""From the user's table to a catalog, and back to a CSV of only the columns that were kept."""

from collections.abc import Iterator
from operator import itemgetter
from pathlib import Path

from harness.catalog.cells import UnreadableCell
from harness.catalog.columns import Sheet, find_attributes, find_roles, find_sheet, is_tidy, recognise, tidy
from harness.catalog.headers import ROLES, plain_value, withdrawing_values
from harness.catalog.items import Catalog, Item
from harness.catalog.table import read_sheets, split_aliases, write_table
from harness.records import InputError, Json, hint

SETTINGS = (*ROLES, "attributes", "sheet", "plain")
FORMULA_ERRORS = {"#N/A", "#REF!", "#VALUE!", "#NAME?", "#DIV/0!", "#NUM!", "#NULL!", "#SPILL!", "#CALC!"}
MAX_LISTED = 20
MAX_LINES_NAMED = 20
MAX_NAMELESS_SHARE = 0.1
DAMAGED_SKU = "a spreadsheet damaged a long number; format the SKU column as text, and export it from the source again"
ALIKE = "nothing but the SKU tells these items from another; name a column that does in [catalog] attributes"

ItemRows = dict[int, Item]  # each row that stands for an item, by its place among the sheet's rows


def load_catalog(path: Path, mapping: Json, encoding: str | None) -> Catalog:
    """`mapping` is the `[catalog]` table of the settings."""
    return to_catalog(open_sheet(path, mapping, encoding), mapping)


def open_sheet(path: Path, mapping: Json, encoding: str | None) -> Sheet:
    if problems := [f"{path}: the setting {problem}" for problem in _mapping_problems(mapping)]:
        raise InputError(*problems)
    sheet = find_sheet(path, read_sheets(path, encoding), mapping)
    if layout := recognise(sheet.header, mapping):
        from harness.catalog.exports import read_export

        return read_export(sheet, layout, mapping)
    return sheet


def to_catalog(sheet: Sheet, mapping: Json) -> Catalog:
    roles = find_roles(sheet, mapping)
    attributes = find_attributes(sheet, roles, mapping)
    rows = _read_rows(sheet, roles, attributes)
    kept = [*roles.values(), *attributes]
    if faults := sorted(set(_cell_problems(sheet, rows, kept))) or sorted(_row_problems(sheet, rows)):
        raise _refusal(sheet, faults)
    items = {item.sku: item if item.name else item._replace(name=item.sku) for item in rows.values()}
    notes = (*_column_notes(sheet, roles, attributes), *_row_notes(sheet, rows))
    return Catalog(items, tuple(tidy(sheet.header[at]) for at in attributes), notes)


def not_for_sale(sheet: Sheet, mapping: Json) -> dict[str, str]:
    """The SKUs that a status column takes off sale, each with that column's header."""
    skus = sheet.column(find_roles(sheet, mapping)["sku"])
    return {
        tidy(sku): header
        for at, header in enumerate(sheet.header)
        if (values := withdrawing_values(header))
        for sku, cell in zip(skus, sheet.column(at), strict=True)
        if plain_value(cell) in values
    }


def save_catalog(catalog: Catalog, path: Path) -> Json:
    """Returns the `[catalog]` settings under which the file loads back the same."""
    taken = {name.casefold() for name in catalog.attributes}
    roles = {role: f"{role} (catalog)" if role in taken else role for role in ROLES}
    write_table(path, [[*roles.values(), *catalog.attributes], *map(catalog.row, catalog.items.values())])
    renamed = {role: name for role, name in roles.items() if name != role}
    return {**renamed, "attributes": list(catalog.attributes)}


def _mapping_problems(mapping: object) -> Iterator[str]:
    if not isinstance(mapping, dict):
        yield '"catalog" must be a table, [catalog]; name the file itself with --catalog'
        return
    for name, value in mapping.items():
        if name not in SETTINGS:
            yield f'[catalog] "{name}" is unknown; {hint(name, SETTINGS)}'
        elif name == "attributes":
            if not (isinstance(value, list) and all(isinstance(header, str) for header in value)):
                yield '[catalog] attributes must be a list of headers, such as ["size", "color"]'
        elif name == "plain":
            if not isinstance(value, bool):
                yield "[catalog] plain must be true or false, without quotes"
        elif not isinstance(value, str):
            yield f"[catalog] {name} must be one name, in quotes"


def _read_rows(sheet: Sheet, roles: dict[str, int], attributes: list[int]) -> ItemRows:
    """An item's SKU or its name may be missing."""
    width = len(sheet.header)
    pick = itemgetter(*(roles.get(role, width) for role in ROLES), *attributes)  # The cell at `width` is blank.
    rows = {}
    for place, (_, cells) in enumerate(sheet.rows):
        kept = pick(cells[:width] + [""] * max(1, width + 1 - len(cells)))
        if not is_tidy("|".join(kept)):  # Nearly every row is, and one look at it all is quicker.
            kept = tuple(map(tidy, kept))
        sku, name, unit, pack, aliases = kept[: len(ROLES)]
        if not sheet.holds_no_item(sku, name, cells):
            rows[place] = Item(sku, name, unit, pack, split_aliases(aliases) if aliases else (), kept[len(ROLES) :])
    return rows


def _cell_problems(sheet: Sheet, rows: ItemRows, kept: list[int]) -> Iterator[tuple[int, str]]:
    if sheet.path.suffix.lower() == ".csv":  # Its cells are only text.
        return
    for place in rows:
        line, cells = sheet.rows[place]
        yield from (
            (line, cell.problem) for at, cell in enumerate(cells) if isinstance(cell, UnreadableCell) and at in kept
        )


def _row_problems(sheet: Sheet, rows: ItemRows) -> Iterator[tuple[int, str]]:
    width = len(sheet.header)
    for line, cells in sheet.rows:
        if len(cells) > width and any(cells[width:]):
            yield line, sheet.overflow_problem()
    if not rows:
        yield sheet.line, "there is no item under the header; add a row for each"
    # A large export always has a few nameless rows. Many mean a wrong column, or blanks that say "ditto".
    too_many_nameless = sum(not item.name for item in rows.values()) > MAX_NAMELESS_SHARE * len(rows)
    first: dict[str, int] = {}
    for place, item in rows.items():
        line = sheet.rows[place][0]
        if not item.sku:
            yield line, f'"{item.name}" has no SKU; give it one, or delete the row'
        elif first.setdefault(item.sku, line) != line:
            fix = DAMAGED_SKU if _is_damaged(item.sku) else "give each item its own SKU, or delete a row"
            yield line, f'duplicate SKU "{item.sku}", on lines {first[item.sku]} and {line}; {fix}'
        elif too_many_nameless and not item.name:
            yield line, f'"{item.sku}" has no name; fill it in, or set [catalog] name to another column'


def _row_notes(sheet: Sheet, rows: ItemRows) -> Iterator[str]:
    damaged = [place for place, item in rows.items() if "+" in item.sku and _is_damaged(item.sku)]
    remarks = {
        "headings, totals and other rows with no item were left out": [
            place for place in range(len(sheet.rows)) if place not in rows
        ],
        "items with no name go by their SKU": [place for place, item in rows.items() if not item.name],
        f"in the SKU {rows[damaged[0]].sku if damaged else ''}, {DAMAGED_SKU}": damaged,
        "a formula's error, such as #N/A, stands for a SKU or a name; mend it in the spreadsheet": [
            place for place, item in rows.items() if item.sku in FORMULA_ERRORS or item.name in FORMULA_ERRORS
        ],
        ALIKE: _alike(rows),
    }
    lines = {remark: [sheet.rows[place][0] for place in places] for remark, places in remarks.items()}
    for remark, found in {**sheet.remarks, **lines}.items():
        if found:
            yield f"{sheet.path.name}, {_line_numbers(found)}: {remark}"


def _alike(rows: ItemRows) -> list[int]:
    """The rows that differ from another in nothing but their SKU."""
    first: dict[tuple[object, ...], int] = {}
    alike: set[int] = set()
    for place, item in rows.items():
        if item.name and (earlier := first.setdefault(item[1:], place)) != place:
            alike.update((earlier, place))
    return sorted(alike)


def _is_damaged(sku: str) -> bool:
    mantissa, _, exponent = sku.upper().partition("E+")
    return exponent.isdigit() and mantissa.replace(",", "").replace(".", "").isdigit()


def _refusal(sheet: Sheet, problems: list[tuple[int, str]]) -> InputError:
    listed = [f"{sheet.path}:{line}: {problem}" for line, problem in problems[:MAX_LISTED]]
    if len(problems) > MAX_LISTED:
        listed.append(f"{sheet.path}: and {len(problems) - MAX_LISTED:,} more rows with such problems")
    return InputError(*listed)


def _line_numbers(lines: list[int]) -> str:
    lines = list(dict.fromkeys(lines))
    more = f" and {len(lines) - MAX_LINES_NAMED:,} more" if len(lines) > MAX_LINES_NAMED else ""
    noun = "lines" if len(lines) > 1 else "line"
    return f"{noun} {', '.join(map(str, lines[:MAX_LINES_NAMED]))}{more}"


def _column_notes(sheet: Sheet, roles: dict[str, int], attributes: list[int]) -> Iterator[str]:
    """Which columns were kept, unless all were and each goes by its own name."""
    header = sheet.header
    if sheet.platform:
        yield f"{sheet.path.name}: read as an export from {sheet.platform}"
    kept = [header[at] if header[at].casefold() == role else f"{header[at]} ({role})" for role, at in roles.items()]
    left = len(header) - header.count("") - len({*roles.values(), *attributes})
    if left or not set(kept) <= set(header):
        note = f"{sheet.path.name}: kept the columns {', '.join([*kept, *(header[at] for at in attributes)])}"
        yield note + (f"; left out {left} more ([catalog] attributes names those to keep)" if left else "")
