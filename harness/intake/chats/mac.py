"""KakaoTalk for Mac exports a table, which a spreadsheet may have saved again."""

import csv
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from harness.catalog.cells import Rows
from harness.intake.chats.layouts import MAC, MAC_COLUMNS
from harness.intake.chats.posts import Post, sender_name
from harness.records import InputError

TITLE_ROWS = 10
SHEET_FIX = 'if it is a sheet of messages, rename its "User" column'


def posts_in_text(path: Path, lines: list[str], shop: Sequence[str]) -> list[Post] | None:
    """None if no header has the Mac's columns."""
    for start, line in enumerate(lines[:TITLE_ROWS]):
        for delimiter in ",;\t":
            if _is_header([cell.strip(' "') for cell in line.split(delimiter)]):
                return posts_in_table(path, list(_rows(path, lines, start, delimiter)), shop)
    return None


def posts_in_table(path: Path, rows: Rows, shop: Sequence[str]) -> list[Post] | None:
    start = next((at for at, (_, cells) in enumerate(rows[:TITLE_ROWS]) if _is_header(cells)), None)
    if start is None:
        return None
    line, header = rows[start][0], [cell.lower() for cell in rows[start][1]]
    if not shop and set(header) - {*MAC_COLUMNS, ""}:
        raise InputError(f"{path}:{line}: if this is a chat from {MAC.name}, give --shop NAME; {SHEET_FIX}")
    return list(_posts(path, header, (row for row in rows[start:] if not _is_header(row[1]))))


def _is_header(cells: list[str]) -> bool:
    return set(MAC_COLUMNS) <= {cell.lower() for cell in cells}


def _rows(path: Path, lines: list[str], start: int, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    """Not `read_table`, which takes a message of several lines with commas in them for an open quote."""
    reader = csv.reader(
        (f"{line}\n" for line in lines[start:]), delimiter=delimiter, skipinitialspace=True, strict=True
    )
    number = start + 1
    try:
        for cells in reader:
            yield number, [cell.strip() for cell in cells]
            number = start + reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"{path}:{number}: the row is not valid CSV ({error}); export the chat again") from None


def _posts(path: Path, header: list[str], rows: Iterable[tuple[int, list[str]]]) -> Iterator[Post]:
    for number, cells in rows:
        if any(cells[len(header) :]):
            raise InputError(f"{path}:{number}: the row has more cells than the header; export the chat again")
        row = dict(zip(header, cells, strict=False))
        date, user, text = (row.get(name, "") for name in MAC_COLUMNS)
        stamp = MAC.post.match(date)
        if stamp and user:
            yield Post(number, stamp["date"], stamp["time"], sender_name(user), text)
        elif not stamp and (date or user):  # The app's own rows have neither.
            raise InputError(
                f'{path}:{number}: "{date[:40]}" is no date and time of {MAC.name}; export the chat again; {SHEET_FIX}'
            )
