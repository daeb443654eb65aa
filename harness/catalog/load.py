"""From the user's table to a catalog, and back to a CSV of only the columns that were kept."""

from collections.abc import Iterator
from pathlib import Path

from harness.catalog.columns import Sheet, find_attributes, find_roles, find_sheet
from harness.catalog.headers import ROLES
from harness.catalog.items import Catalog, Item
from harness.catalog.table import CONTROLS, read_sheets, write_table
from harness.records import InputError, Json, hint

SETTINGS = (*ROLES, "attributes", "sheet")
TOTALS = ("total", "totals", "subtotal", "grand total", "합계", "총계", "소계", "계")
MAX_LISTED = 20
QUOTE = "put a cell that holds a comma or semicolon in quotes"
DAMAGE = (
    "a spreadsheet damaged a long number; format the SKU column as text, and export it from the source again"
)


def load_catalog(path: Path, mapping: Json, encoding: str | None) -> Catalog:
    """`mapping` is the `[catalog]` table of the settings."""
    if problems := [f"{path}: the setting {problem}" for problem in _mapping_problems(mapping)]:
        raise InputError(*problems)
    sheet = find_sheet(path, read_sheets(path, encoding), mapping)
    roles = find_roles(sheet, mapping)
    attributes = find_attributes(sheet, roles, mapping)
    items, notes = _read_items(sheet, roles, attributes)
    notes = [*_column_notes(sheet, roles, attributes), *notes]
    return Catalog(items, tuple(_tidy(sheet.header[at]) for at in attributes), tuple(notes))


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


def _read_items(
    sheet: Sheet, roles: dict[str, int], attributes: list[int]
) -> tuple[dict[str, Item], list[str]]:
    width = len(sheet.header)
    columns = [*(roles.get(role, width) for role in ROLES), *attributes]  # the cell at `width` is blank
    items: dict[str, Item] = {}
    lines: dict[str, int] = {}
    problems, skipped, nameless = [], [], []
    for line, cells in sheet.rows:
        cells = cells + [""] * (width + 1 - len(cells))
        sku, name, unit, pack, aliases, *values = [_tidy(cells[at]) for at in columns]
        if any(cells[width:]):
            problems.append((line, f"the row has more cells than the {width} headers; {QUOTE}"))
        elif _is_layout(sku, name, cells[:width], sheet.header):
            skipped.append(line)
        elif not sku:
            problems.append((line, f'"{name}" has no SKU; give it one, or delete the row'))
        elif sku in items:
            fix = DAMAGE if _is_damaged(sku) else "give each item its own SKU, or delete a row"
            problems.append((line, f'duplicate SKU "{sku}", on lines {lines[sku]} and {line}; {fix}'))
        else:
            others = tuple(filter(None, map(str.strip, aliases.split("|"))))
            items[sku], lines[sku] = Item(sku, name or sku, unit, pack, others, tuple(values)), line
            if not name:
                nameless.append(line)
    if problems or not items:
        raise _refusal(
            sheet, problems or [(sheet.line, "there is no item under the header; add a row an item")]
        )
    damaged = [sku for sku in items if _is_damaged(sku)]
    remarks = [
        (skipped, "headings, totals and other rows that hold no item were left out"),
        (nameless, "items with no name go by their SKU"),
        ([lines[sku] for sku in damaged], f"in SKUs such as {''.join(damaged[:1])}, {DAMAGE}"),
    ]
    return items, [f"{sheet.path.name}, {_places(found)}: {remark}" for found, remark in remarks if found]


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
    kept = [
        header[at] if header[at].casefold() == role else f"{header[at]} ({role})"
        for role, at in roles.items()
    ]
    left = len(header) - header.count("") - len({*roles.values(), *attributes})
    if left or not set(kept) <= set(header):
        note = f"{sheet.path.name}: kept the columns {', '.join([*kept, *(header[at] for at in attributes)])}"
        yield note + (f"; left out {left} more ([catalog] attributes names those to keep)" if left else "")
