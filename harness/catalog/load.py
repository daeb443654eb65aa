"""From the user's table to a catalog, and back to a CSV of only the columns that were kept."""

from collections.abc import Iterator
from pathlib import Path

from harness.catalog.columns import Sheet, find_attributes, find_roles, find_sheet
from harness.catalog.headers import ROLES, plain, withdrawing_values
from harness.catalog.items import Catalog, Item
from harness.catalog.table import CONTROLS, read_sheets, write_table
from harness.records import InputError, Json, hint

SETTINGS = (*ROLES, "attributes", "sheet")
TOTALS = ("total", "totals", "subtotal", "grand total", "합계", "총계", "소계", "계")
MAX_LISTED = 20
MAX_NAMELESS_SHARE = 0.1
DAMAGE = "a spreadsheet damaged a long number; format the SKU column as text, and export it from the source again"


def load_catalog(path: Path, mapping: Json, encoding: str | None) -> Catalog:
    """`mapping` is the `[catalog]` table of the settings."""
    return to_catalog(open_sheet(path, mapping, encoding), mapping)


def open_sheet(path: Path, mapping: Json, encoding: str | None) -> Sheet:
    if problems := [f"{path}: the setting {problem}" for problem in _mapping_problems(mapping)]:
        raise InputError(*problems)
    return find_sheet(path, read_sheets(path, encoding), mapping)


def to_catalog(sheet: Sheet, mapping: Json) -> Catalog:
    roles = find_roles(sheet, mapping)
    attributes = find_attributes(sheet, roles, mapping)
    rows = _read_rows(sheet, roles, attributes)
    if faults := sorted(_row_problems(sheet, rows)):
        raise _refusal(sheet, faults)
    items = {item.sku: item if item.name else item._replace(name=item.sku) for item in rows.values()}
    notes = (*_column_notes(sheet, roles, attributes), *_row_notes(sheet, rows))
    return Catalog(items, tuple(_tidy(sheet.header[at]) for at in attributes), notes)


def not_for_sale(sheet: Sheet, mapping: Json) -> dict[str, str]:
    """The SKUs that a status column takes off sale, each with that column's header."""
    skus = sheet.column(find_roles(sheet, mapping)["sku"])
    return {
        _tidy(sku): header
        for at, header in enumerate(sheet.header)
        if (values := withdrawing_values(header))
        for sku, cell in zip(skus, sheet.column(at), strict=True)
        if plain(cell) in values
    }


def save_catalog(catalog: Catalog, path: Path) -> Json:
    """Returns the `[catalog]` settings under which the file loads back the same."""
    taken = {name.casefold() for name in catalog.attributes}
    roles = {role: f"{role} (catalog)" if role in taken else role for role in ROLES}
    write_table(path, [[*roles.values(), *catalog.attributes], *map(catalog.row, catalog.items.values())])
    return {
        **{role: name for role, name in roles.items() if name != role},
        "attributes": [*catalog.attributes],
    }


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
        elif not isinstance(value, str):
            yield f"[catalog] {name} must be one name, in quotes"


def _tidy(cell: str) -> str:
    """One line, with single spaces and nothing invisible."""
    if not cell.isprintable():
        cell = cell.translate(CONTROLS).replace("\u200b", "").replace("\ufeff", "")
    elif "  " not in cell:
        return cell
    return " ".join(cell.split())


def _read_rows(sheet: Sheet, roles: dict[str, int], attributes: list[int]) -> dict[int, Item]:
    """Each row that stands for an item, by its line. Its SKU or its name may be missing."""
    width = len(sheet.header)
    columns = [*(roles.get(role, width) for role in ROLES), *attributes]  # The cell at `width` is blank.
    # Shopify names a product on its first row only; its other variants share that row's handle.
    handle = sheet.header.index("Handle") if "Handle" in sheet.header else None
    names: dict[str, str] = {}
    rows = {}
    for line, cells in sheet.rows:
        cells = cells + [""] * (width + 1 - len(cells))
        sku, name, unit, pack, aliases, *values = [_tidy(cells[at]) for at in columns]
        if handle is not None and sku:
            name = names[cells[handle]] = name or names.get(cells[handle], "")
        if not _is_layout(sku, name, cells[:width], sheet.header):
            others = tuple(filter(None, map(str.strip, aliases.split("|"))))
            rows[line] = Item(sku, name, unit, pack, others, tuple(values))
    return rows


def _row_problems(sheet: Sheet, rows: dict[int, Item]) -> Iterator[tuple[int, str]]:
    width = len(sheet.header)
    for line, cells in sheet.rows:
        if any(cells[width:]):
            yield line, f"the row has more cells than the {width} headers; put a cell with a comma in quotes"
    if not rows:
        yield sheet.line, "there is no item under the header; add a row for each"
    # A large export always has a few nameless rows. Many mean a wrong column, or blanks that say "ditto".
    too_many_nameless = sum(not item.name for item in rows.values()) > MAX_NAMELESS_SHARE * len(rows)
    first: dict[str, int] = {}
    for line, item in rows.items():
        if not item.sku:
            yield line, f'"{item.name}" has no SKU; give it one, or delete the row'
        elif first.setdefault(item.sku, line) != line:
            fix = DAMAGE if _is_damaged(item.sku) else "give each item its own SKU, or delete a row"
            yield line, f'duplicate SKU "{item.sku}", on lines {first[item.sku]} and {line}; {fix}'
        elif too_many_nameless and not item.name:
            yield line, f'"{item.sku}" has no name; fill it in, or set [catalog] name to another column'


def _row_notes(sheet: Sheet, rows: dict[int, Item]) -> Iterator[str]:
    damaged = [line for line, item in rows.items() if _is_damaged(item.sku)]
    remarks = {
        "headings, totals and other rows with no item were left out": [
            line for line, _ in sheet.rows if line not in rows
        ],
        "items with no name go by their SKU": [line for line, item in rows.items() if not item.name],
        f"in the SKU {rows[damaged[0]].sku if damaged else ''}, {DAMAGE}": damaged,
    }
    return (f"{sheet.path.name}, {_places(lines)}: {remark}" for remark, lines in remarks.items() if lines)


def _is_layout(sku: str, name: str, cells: list[str], header: list[str]) -> bool:
    """Whether a row is a section's heading, a total, a footnote or the header again."""
    if sku and name:
        return cells == header
    lone = len(header) > 2 and cells.count("") == len(cells) - 1
    return lone or (sku or name).casefold().rstrip(":") in ("", *TOTALS)


def _is_damaged(sku: str) -> bool:
    mantissa, _, exponent = sku.upper().partition("E+")
    return exponent.isdigit() and mantissa.replace(",", "").replace(".", "").isdigit()


def _refusal(sheet: Sheet, problems: list[tuple[int, str]]) -> InputError:
    listed = [f"{sheet.path}:{line}: {problem}" for line, problem in problems[:MAX_LISTED]]
    if len(problems) > MAX_LISTED:
        listed.append(f"{sheet.path}: and {len(problems) - MAX_LISTED:,} more rows with such problems")
    return InputError(*listed)


def _places(lines: list[int]) -> str:
    more = f" and {len(lines) - 3:,} more" if len(lines) > 3 else ""
    return f"line{'s' * (len(lines) > 1)} {', '.join(map(str, lines[:3]))}{more}"


def _column_notes(sheet: Sheet, roles: dict[str, int], attributes: list[int]) -> Iterator[str]:
    """Which columns were kept, unless all were and each goes by its own name."""
    header = sheet.header
    kept = [header[at] if header[at].casefold() == role else f"{header[at]} ({role})" for role, at in roles.items()]
    left = len(header) - header.count("") - len({*roles.values(), *attributes})
    if left or not set(kept) <= set(header):
        note = f"{sheet.path.name}: kept the columns {', '.join([*kept, *(header[at] for at in attributes)])}"
        yield note + (f"; left out {left} more ([catalog] attributes names those to keep)" if left else "")
