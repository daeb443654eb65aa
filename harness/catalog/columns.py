"""Where a catalog lies in a table, and which of its columns to keep."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from harness.catalog import headers
from harness.catalog.cells import Rows, join_rows, merge_second_row, split_header
from harness.catalog.headers import ROLES
from harness.catalog.table import CONTROLS
from harness.files import dumps
from harness.records import InputError, Json, hint

if TYPE_CHECKING:
    from harness.catalog.layouts import Layout

REQUIRED = ("sku", "name")
TOTALS = ("total", "totals", "subtotal", "grand total", "합계", "총계", "소계", "계")
MAX_TITLE_ROWS = 30
WIDE = 12  # columns; past this, and in any platform's export, a column must earn its place
MAX_CODE_WORDS = 2
MAX_ATTRIBUTE_CHARS = 80  # on average; longer cells are prose


class Sheet(NamedTuple):
    path: Path
    line: int  # the header's
    header: list[str]
    rows: Rows  # Several may come from one line of an export.
    remarks: Mapping[str, list[int]] = {}  # what was done to get these rows, and to which lines
    # Of a platform's export:
    platform: str = ""
    roles: Mapping[str, str] = {}  # the headers of the roles that it fixes
    options: Collection[int] = ()  # the columns that were made of its options
    ignored: Collection[int] = ()  # the columns that describe no item

    def column(self, index: int) -> list[str]:
        return [cells[index] if index < len(cells) else "" for _, cells in self.rows]

    def problem(self, text: str) -> str:
        return f"{self.path}:{self.line}: {text}"

    def overflow_problem(self) -> str:
        return f"the row has more cells than the {len(self.header)} headers; put a cell with a comma in quotes"

    def holds_no_item(self, sku: str, name: str, cells: list[str]) -> bool:
        """Whether a row is a section's heading, a total, a footnote or the header again."""
        width = len(self.header)
        if sku and name:
            return cells[0] == self.header[0] and cells[:width] == self.header
        lone = width > 2 and sum(map(bool, cells[:width])) == 1
        is_sentence = len(sku.split()) > MAX_CODE_WORDS  # such as the time at which it was exported
        return lone or is_sentence or not (sku or name).rstrip(":") or is_total(sku or name)


def is_total(cell: str) -> bool:
    return cell.casefold().rstrip(":") in TOTALS


def tidy(cell: str) -> str:
    """One line, with single spaces and nothing invisible."""
    if is_tidy(cell):
        return cell
    cell = cell.translate(CONTROLS).replace("\u200b", "").replace("\ufeff", "")
    return " ".join(cell.split())


def is_tidy(text: str) -> bool:
    return text.isprintable() and "  " not in text


def find_sheet(path: Path, sheets: dict[str, Rows], mapping: Json) -> Sheet:
    """The one sheet that holds the catalog, from its header down."""
    if "sheet" in mapping and "" not in sheets:
        if mapping["sheet"] not in sheets:
            raise InputError(f'{path}: there is no sheet "{mapping["sheet"]}"; {hint(mapping["sheet"], sheets)}')
        sheets = {mapping["sheet"]: sheets[mapping["sheet"]]}
    if not sheets:
        raise InputError(f"{path}: the catalog is empty; it needs a header with sku and name, and a row an item")
    found = {name: _below_titles(path, rows, mapping, is_workbook=bool(name)) for name, rows in sheets.items()}
    fitting = [name for name, sheet in found.items() if _is_header(sheet.header, mapping)]
    if len(fitting) > 1:
        cause = f"the sheets {_listed(fitting)} each look like a catalog"
        raise InputError(f"{path}: {cause}; {_suggested_setting(mapping | {'sheet': fitting[0]})}")
    return found[fitting[0]] if fitting else max(found.values(), key=lambda sheet: len(sheet.rows))


def _below_titles(path: Path, rows: Rows, mapping: Json, is_workbook: bool) -> Sheet:
    """The header is the first row that names the required columns, or else the first that is nearly full."""
    top = [cells for _, cells in rows[: MAX_TITLE_ROWS + 1]]
    at = next((at for at, cells in enumerate(top) if _is_header(cells, mapping)), None)
    if at is None:
        filled = [len(cells) - cells.count("") for cells in top]
        at = next(at for at, count in enumerate(filled) if count >= 0.75 * max(filled))
    line, cells = rows[at]
    key_columns = [column for role in REQUIRED for column in _claims(role, cells, mapping)]
    if not (merge_second_row(rows, at, key_columns) or is_workbook):
        return Sheet(path, line, [" ".join(cell.split()) for cell in cells], rows[at + 1 :])
    header, body = split_header(rows, at, key_columns)
    return _with_joined_rows(path, line, header, body, mapping) if is_workbook else Sheet(path, line, header, body)


def _with_joined_rows(path: Path, line: int, header: list[str], body: Rows, mapping: Json) -> Sheet:
    """A workbook's sheet, in which each item may take several rows."""
    if not (skus := _claims("sku", header, mapping)):
        return Sheet(path, line, header, body)
    body, joined = join_rows(body, skus[0], _claims("aliases", header, mapping))
    return Sheet(path, line, header, body, {"rows under a merged SKU were joined to the item above": joined})


def _is_header(cells: list[str], mapping: Json) -> bool:
    return all(_claims(role, cells, mapping) for role in REQUIRED) or bool(recognise(cells, mapping))


def recognise(header: list[str], mapping: Json) -> "Layout | None":
    """The platform whose export has this header. A catalog that we saved is none, whatever columns it kept."""
    saved = tuple(cell.removesuffix(" (catalog)") for cell in header[: len(ROLES)]) == ROLES
    marked = set(headers.PLATFORM_HEADERS.split()).intersection(map(headers.plain, header))
    if saved or not marked or mapping.get("plain"):
        return None
    from harness.catalog.layouts import find_layout

    return find_layout(header)


def _claims(role: str, header: list[str], mapping: Json) -> list[int]:
    """The columns that could play a role. One that the settings give another job is not among them."""
    if role in mapping:
        return _columns_named(mapping[role], header)
    named = [*(mapping[other] for other in ROLES if other in mapping), *mapping.get("attributes", ())]
    taken = {column for name in named for column in _columns_named(name, header)}
    return headers.columns_for(role, ["" if at in taken else cell for at, cell in enumerate(header)])


def _columns_named(name: str, header: list[str]) -> list[int]:
    return [column for column, cell in enumerate(header) if cell and fold_header(cell) == fold_header(name)]


def fold_header(header: str) -> str:
    return " ".join(header.casefold().split())


def find_roles(sheet: Sheet, mapping: Json) -> dict[str, int]:
    """The column of each role that has one. Where that is in doubt, the user gets a setting to paste."""
    if problems := _header_problems(sheet, mapping):
        raise InputError(*problems)
    unclaimed = ["" if at in sheet.options else name for at, name in enumerate(sheet.header)]
    settled = {**sheet.roles, **mapping}
    claims = {role: _claims(role, sheet.header if role in settled else unclaimed, settled) for role in ROLES}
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
            roles[role] = max(free, key=lambda at: _suitability(role, sheet.column(at)))
            proposed[role] = sheet.header[roles[role]]
    if causes:
        seen = f"the headers are {_listed(sheet.header)}"
        raise InputError(sheet.problem(f"{' and '.join(causes)} ({seen}); {_suggested_setting(mapping | proposed)}"))
    return roles


def _header_problems(sheet: Sheet, mapping: Json) -> list[str]:
    counts = Counter(fold_header(cell) for cell in sheet.header if cell)
    named = [(role, mapping[role]) for role in ROLES if mapping.get(role)]
    named += [("attributes", name) for name in mapping.get("attributes", ())]
    repeated = [
        sheet.problem(f'{count} columns are named "{name}"; rename or delete all but one')
        for name, count in counts.items()
        if count > 1
    ]
    missing = [
        sheet.problem(f'[catalog] {setting} names "{name}", which is no header here; {hint(name, counts)}')
        for setting, name in named
        if fold_header(name) not in counts
    ]
    return repeated + missing


def _suitability(role: str, cells: list[str]) -> int:
    """How well a column would serve: SKUs differ from row to row, and names are words as well."""
    return sum(role == "sku" or _is_words(cell) for cell in set(cells) - {""})


def _is_words(cell: str) -> bool:
    return sum(map(str.isalpha, cell)) > sum(map(str.isdigit, cell))


def _listed(names: list[str]) -> str:
    return ", ".join(f'"{name[:40]}"' for name in names[:15] if name) + (", …" if len(names) > 15 else "")


def _suggested_setting(values: Json) -> str:
    lines = "".join(f"\n{name} = {dumps(value)}" for name, value in values.items())
    return f"if this is right, put it in the settings (for init, a file named by --settings):\n[catalog]{lines}"


def find_attributes(sheet: Sheet, roles: dict[str, int], mapping: Json) -> list[int]:
    """The columns that tell items apart: those that the user names, or else all that are safe and of use."""
    if "attributes" in mapping:
        return list(dict.fromkeys(_columns_named(name, sheet.header)[0] for name in mapping["attributes"]))
    options = [at for at in sheet.options if at not in roles.values()]
    spoken_for = {*roles.values(), *sheet.options, *sheet.ignored}
    safe = [
        at
        for at, name in enumerate(sheet.header)
        if at not in spoken_for
        and not (headers.is_private(name) or headers.is_clerical(name))
        and _describes(name, set(sheet.column(at)) - {""})
    ]
    width = len(sheet.header) - sheet.header.count("") - len(sheet.options)
    return options + (safe if width <= WIDE and not sheet.platform else _distinguishing(sheet, roles, options, safe))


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


def _distinguishing(sheet: Sheet, roles: dict[str, int], options: list[int], columns: list[int]) -> list[int]:
    """Of a wide export, the traits such as size, and any column that parts items still alike."""
    kept = [at for at in columns if headers.is_trait(sheet.header[at])]
    cells = {at: sheet.column(at) for at in (*roles.values(), *options, *columns)}
    # A column with few values is a property; one with many is more likely a text about each item.
    others = sorted(set(columns) - set(kept), key=lambda at: (len(set(cells[at])), at))
    others = [at for at in others if not _is_status(sheet.header[at], cells[at])]
    named = [roles["name"], *options]
    described = [*(at for role, at in roles.items() if role != "sku"), *options]
    # The likeliest first: headers that speak of a trait, then words, then whatever else differs.
    for known, candidates in (
        (named, {at: cells[at] for at in others if headers.mentions_trait(sheet.header[at])}),
        (described, {at: [cell if cell[1:] and _is_words(cell) else None for cell in cells[at]] for at in others}),
        (described, {at: cells[at] for at in others}),
    ):
        looks = list(zip(*(cells[at] for at in (*known, *kept)), strict=True))
        for at, values in candidates.items():
            if _tells_apart(looks, values):
                kept.append(at)
                looks = [(*look, cell) for look, cell in zip(looks, cells[at], strict=True)]
    return sorted(kept)


def _is_status(header: str, cells: list[str]) -> bool:
    withdrawing = headers.withdrawing_values(header)
    return bool(withdrawing) and any(headers.plain_value(cell) in withdrawing for cell in set(cells))


def _tells_apart(looks: list[tuple[str, ...]], values: Sequence[str | None]) -> bool:
    """Whether two rows that look alike have different values. None is no value."""
    pairs = {(look, value) for look, value in zip(looks, values, strict=True) if value is not None}
    return len(pairs) > len({look for look, _ in pairs})
