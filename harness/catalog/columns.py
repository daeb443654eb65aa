"""Where a catalog lies in a table, and which of its columns to keep."""

from collections import Counter
from pathlib import Path
from typing import NamedTuple

from harness.catalog import headers
from harness.catalog.headers import ROLES
from harness.catalog.table import Rows
from harness.files import dumps
from harness.records import InputError, Json, hint

REQUIRED = ("sku", "name")
MAX_TITLE_ROWS = 30
WIDE = 12  # columns; past this, a column must earn its place
MAX_ATTRIBUTE_CHARS = 80  # on average; longer cells are prose


class Sheet(NamedTuple):
    path: Path
    line: int  # the header's
    header: list[str]
    rows: Rows

    def column(self, index: int) -> list[str]:
        return [cells[index] if index < len(cells) else "" for _, cells in self.rows]

    def problem(self, text: str) -> str:
        return f"{self.path}:{self.line}: {text}"


def find_sheet(path: Path, sheets: dict[str, Rows], mapping: Json) -> Sheet:
    """The one sheet that holds the catalog, from its header down."""
    if "sheet" in mapping and "" not in sheets:
        if mapping["sheet"] not in sheets:
            raise InputError(f'{path}: there is no sheet "{mapping["sheet"]}"; {hint(mapping["sheet"], sheets)}')
        sheets = {mapping["sheet"]: sheets[mapping["sheet"]]}
    if not sheets:
        raise InputError(f"{path}: the catalog is empty; it needs a header with sku and name, and a row an item")
    found = {name: _below_titles(path, rows, mapping) for name, rows in sheets.items()}
    fitting = [name for name, sheet in found.items() if _has_required(sheet.header, mapping)]
    if len(fitting) > 1:
        cause = f"the sheets {_listed(fitting)} each look like a catalog"
        raise InputError(f"{path}: {cause}; {_setting(mapping | {'sheet': fitting[0]})}")
    return found[fitting[0]] if fitting else max(found.values(), key=lambda sheet: len(sheet.rows))


def _below_titles(path: Path, rows: Rows, mapping: Json) -> Sheet:
    """The header is the first row that names the required columns, or else the first that is nearly full."""
    top = [cells for _, cells in rows[: MAX_TITLE_ROWS + 1]]
    at = next((at for at, cells in enumerate(top) if _has_required(cells, mapping)), None)
    if at is None:
        filled = [len(cells) - cells.count("") for cells in top]
        at = next(at for at, count in enumerate(filled) if count >= 0.75 * max(filled))
    return Sheet(path, rows[at][0], [" ".join(cell.split()) for cell in top[at]], rows[at + 1 :])


def _has_required(header: list[str], mapping: Json) -> bool:
    return all(_claims(role, header, mapping) for role in REQUIRED)


def _claims(role: str, header: list[str], mapping: Json) -> list[int]:
    """The columns that could play a role. One that the settings give another job is not among them."""
    if role in mapping:
        return _named(mapping[role], header)
    named = [*(mapping[other] for other in ROLES if other in mapping), *mapping.get("attributes", ())]
    taken = {column for name in named for column in _named(name, header)}
    return headers.columns_for(role, ["" if at in taken else cell for at, cell in enumerate(header)])


def _named(name: str, header: list[str]) -> list[int]:
    return [column for column, cell in enumerate(header) if cell and _fold(cell) == _fold(name)]


def _fold(header: str) -> str:
    return " ".join(header.casefold().split())


def find_roles(sheet: Sheet, mapping: Json) -> dict[str, int]:
    """The column of each role that has one. Where that is in doubt, the user gets a setting to paste."""
    if problems := _header_problems(sheet, mapping):
        raise InputError(*problems)
    claims = {role: _claims(role, sheet.header, mapping) for role in ROLES}
    roles = {role: columns[0] for role, columns in claims.items() if len(columns) == 1}
    causes, proposed = [], {}
    for role, columns in claims.items():
        if len(columns) > 1:
            causes.append(f"each of {_listed([sheet.header[at] for at in columns])} could be the {role}")
        elif not columns and role in REQUIRED:
            causes.append(f"no header is known as the {role}")
            columns = [at for at, name in enumerate(sheet.header) if name and not headers.is_private(name)]
        if role not in roles and columns:
            free = [at for at in columns if at not in roles.values()] or columns
            roles[role] = max(free, key=lambda at: _promise(role, sheet.column(at)))
            proposed[role] = sheet.header[roles[role]]
    if causes:
        seen = f"the headers are {_listed(sheet.header)}"
        raise InputError(sheet.problem(f"{' and '.join(causes)} ({seen}); {_setting(mapping | proposed)}"))
    return roles


def _header_problems(sheet: Sheet, mapping: Json) -> list[str]:
    counts = Counter(_fold(cell) for cell in sheet.header if cell)
    named = [(role, mapping[role]) for role in ROLES if mapping.get(role)]
    named += [("attributes", name) for name in mapping.get("attributes", ())]
    return [
        sheet.problem(f'{count} columns are named "{name}"; rename or delete all but one')
        for name, count in counts.items()
        if count > 1
    ] + [
        sheet.problem(f'[catalog] {setting} names "{name}", which is no header here; {hint(name, counts)}')
        for setting, name in named
        if _fold(name) not in counts
    ]


def _promise(role: str, cells: list[str]) -> int:
    """How well a column would serve: SKUs differ from row to row, and names are words as well."""
    return sum(role == "sku" or _is_words(cell) for cell in set(cells) - {""})


def _is_words(cell: str) -> bool:
    return sum(map(str.isalpha, cell)) > sum(map(str.isdigit, cell))


def _listed(names: list[str]) -> str:
    return ", ".join(f'"{name[:40]}"' for name in names[:15] if name) + (", …" if len(names) > 15 else "")


def _setting(values: Json) -> str:
    lines = "".join(f"\n{name} = {dumps(value)}" for name, value in values.items())
    return f"if this is right, put it in the settings (for init, a file named by --settings):\n[catalog]{lines}"


def find_attributes(sheet: Sheet, roles: dict[str, int], mapping: Json) -> list[int]:
    """The columns that tell items apart: those that the user names, or else all that are safe and of use."""
    if "attributes" in mapping:
        return list(dict.fromkeys(_named(name, sheet.header)[0] for name in mapping["attributes"]))
    safe = [
        at
        for at, name in enumerate(sheet.header)
        if at not in roles.values()
        and not (headers.is_private(name) or headers.is_clerical(name))
        and _describes(name, set(sheet.column(at)) - {""})
    ]
    return safe if len(sheet.header) - sheet.header.count("") <= WIDE else _deciding(sheet, roles, safe)


def _describes(header: str, values: set[str]) -> bool:
    """Whether a column holds short descriptions, and not money, links, markup or prose."""
    if headers.is_trait(header):
        return bool(values)
    foreign = sum(_is_money(value) or "://" in value or "</" in value for value in values)
    return 2 * foreign < len(values) and sum(map(len, values)) <= MAX_ATTRIBUTE_CHARS * len(values)


def _is_money(cell: str) -> bool:
    """A number with a currency, with cents or with its thousands marked."""
    amount = cell.removesuffix("원").strip("$₩€£¥\\")
    return not amount.strip("0123456789., ") and (amount != cell or "." in cell[-3:-2] or "," in cell[-4:-2])


def _deciding(sheet: Sheet, roles: dict[str, int], columns: list[int]) -> list[int]:
    """Of a wide export, the traits such as size, and any worded column that parts items still alike."""
    kept = [at for at in columns if headers.is_trait(sheet.header[at])]
    known = [*(at for role, at in roles.items() if role != "sku"), *kept]
    looks = list(zip(*map(sheet.column, known), strict=True))
    # A column with few values is a property; one with many is more likely a text about each item.
    for at in sorted(set(columns) - set(kept), key=lambda at: (len(set(sheet.column(at))), at)):
        cells = sheet.column(at)
        worded = {(look, cell) for look, cell in zip(looks, cells, strict=True) if cell[1:] and _is_words(cell)}
        if len(worded) > len({look for look, _ in worded}):
            kept.append(at)
            looks = [(*look, cell) for look, cell in zip(looks, cells, strict=True)]
    return sorted(kept)
