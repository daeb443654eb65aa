"""Tables as people save them: CSV with commas, semicolons or tabs, and xlsx."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from types import SimpleNamespace

from harness import files
from harness.catalog.cells import Rows
from harness.records import InputError

MAX_LINE_CHARS = 1_000_000
MAX_LINES = 1_000_000
DELIMITERS = ",;\t"
SAMPLE_LINES = 40  # by which the delimiter is guessed
FORMULA_STARTS = ("=", "+", "-", "@")
# What a spreadsheet would take for a number, a date, a time or a truth value, and so rewrite.
MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}"
FIGURE = r"[\d\s.,:/%$£€₩()년월일-]"
REWRITTEN = (
    rf"(?i)(?!(?:0|[1-9]\d{{0,10}})(?:\.\d{{0,8}}[1-9])?\Z)(?=\D*\d){FIGURE}{{0,40}}(?:e[+-]?\d|{MONTH}|[ap]m)?{FIGURE}{{0,40}}"
    "|true|false"
)
WORKBOOKS = (".xlsx", ".xlsm")
OTHER_FORMATS = (".xls", ".xlsb", ".ods", ".numbers", ".pdf", ".json", ".jsonl", ".gz", ".zip")
ENCODING_FIX = "save it as CSV UTF-8, or name its encoding: --encoding cp949 (Korean Excel) or cp1252 (Western)"
CONTROLS = dict.fromkeys({*range(32), *range(127, 160)} - {ord("\t"), ord("\n")}, " ")


def read_sheets(path: Path, encoding: str | None) -> dict[str, Rows]:
    """The sheets that hold anything, by name. A text file is one sheet with no name."""
    suffix = path.suffix.lower()
    if suffix in OTHER_FORMATS:
        raise InputError(f"{path}: a {suffix} file cannot be read as a table; give it as CSV or xlsx")
    if suffix in WORKBOOKS:
        from harness.catalog.xlsx import read_workbook

        sheets = read_workbook(path)
    else:
        sheets = {"": list(_read_csv(path, encoding))}
    return {name: rows for name, rows in sheets.items() if rows}


def read_table(path: Path, encoding: str | None) -> Rows:
    """The first sheet that holds anything."""
    return next(iter(read_sheets(path, encoding).values()), [])


def write_table(path: Path, rows: Iterable[Sequence[str]]) -> None:
    """A CSV in which no cell is a formula to a spreadsheet or a command to a terminal."""
    writer = csv.writer(SimpleNamespace(write=str), lineterminator="\n")  # It then returns each line, and keeps none.
    lines = (writer.writerow(map(_guard, row)) for row in rows)
    files.write_text(path, lines, "utf-8-sig")  # Without the BOM, Excel reads an old code page.


def split_aliases(cell: str) -> tuple[str, ...]:
    return tuple(filter(None, map(str.strip, cell.split("|"))))


def as_text_cell(cell: str) -> str:
    """With an apostrophe before a text that a spreadsheet would rewrite, such as 0042 or 3/4. See `as_typed`."""
    return f"'{cell}" if re.fullmatch(REWRITTEN, cell.lstrip("'")) else cell


def as_typed(path: Path, cell: str) -> str:
    """A cell without our apostrophes, which a CSV still has after it was saved as a workbook."""
    if not cell.startswith("'"):
        return cell
    if re.fullmatch(REWRITTEN, cell.lstrip("'")):
        return cell[1:]
    return _unguard(cell) if path.suffix.lower() in WORKBOOKS else cell


def _guard(cell: str) -> str:
    cell = (cell if cell.isprintable() else cell.translate(CONTROLS)).strip()
    return f"'{cell}" if cell.lstrip("'").startswith(FORMULA_STARTS) else cell


def _unguard(cell: str) -> str:
    if cell.startswith('="') and cell.endswith('"'):  # how exports keep a spreadsheet from dropping zeros
        return cell[2:-1]
    return cell[1:] if cell[0] == "'" and cell.lstrip("'").startswith(FORMULA_STARTS) else cell


def _read_lines(path: Path, encoding: str | None) -> list[str]:
    lines = files.read_text(path, encoding, fix=ENCODING_FIX).split("\n", MAX_LINES)
    if len(lines) > MAX_LINES and lines.pop().strip(f"{DELIMITERS}\n"):
        raise InputError(f"{path}: the table is over the limit of {MAX_LINES:,} lines; split it")
    if len(longest := max(lines, key=len)) > MAX_LINE_CHARS:
        place = f"{path}:{lines.index(longest) + 1}"
        raise InputError(f"{place}: the line is over the limit of {MAX_LINE_CHARS:,} characters; shorten it")
    return lines


def _read_csv(path: Path, encoding: str | None) -> Iterator[tuple[int, list[str]]]:
    lines = _read_lines(path, encoding)
    csv.field_size_limit(files.MAX_FILE_BYTES)
    delimiter = max(DELIMITERS, key=lambda delimiter: _regularity(lines, delimiter))
    reader = csv.reader((f"{text}\n" for text in lines), delimiter=delimiter, skipinitialspace=True, strict=True)
    line = 1
    try:
        for row in reader:
            if reader.line_num > line and _swallows_rows(row, delimiter):
                raise csv.Error
            cells = [_unguard(cell) if cell and cell[0] in "'=" else cell for cell in map(str.strip, row)]
            if any(cells):
                yield line, cells
            line = reader.line_num + 1
    except csv.Error:
        raise InputError(
            f"{path}:{line}: a quote opens here and is not closed at the end of its cell; "
            'close it, and write a quote inside a cell twice ("")'
        ) from None


def _regularity(lines: list[str], delimiter: str) -> tuple[int, int]:
    """How many of the first lines lie in rows that this delimiter splits, and into how many cells most often.

    Lines are counted, and not rows, since a wrong delimiter makes many rows of one quoted cell of many lines.
    """
    reader = csv.reader(islice(filter(None, lines), SAMPLE_LINES), delimiter=delimiter, skipinitialspace=True)
    widths: Counter[int] = Counter()
    start = 0
    for row in reader:
        if len(row) > 1:
            widths[len(row)] += reader.line_num - start
        start = reader.line_num
    return widths.total(), max(widths, key=widths.__getitem__, default=0)


def _swallows_rows(row: list[str], delimiter: str) -> bool:
    """Whether an open quote ran on to a stray one further down its column, such as an inch mark."""
    for column, cell in enumerate(row):
        counts = [part.count(delimiter) for part in cell.split("\n")]
        if len(row) > 2 and counts == [len(row) - 1 - column, *[len(row) - 1] * (len(counts) - 2), column]:
            return True
    return False
