"""A table's rows, and a workbook's odd cells: unreadable ones, and merged ones in a header or an item."""

from bisect import bisect_left, bisect_right
from collections import Counter
from itertools import pairwise, zip_longest
from typing import Self

from harness.catalog.headers import is_private

Rows = list[tuple[int, list[str]]]  # each row that holds anything, with its line number
Position = tuple[int, int]  # the column, from 0, and the line


class UnreadableCell(str):
    """A workbook's cell whose value cannot be told. That is a problem only where the cell is kept."""

    problem: str

    def __new__(cls, text: str, problem: str) -> Self:
        cell = super().__new__(cls, text)
        cell.problem = problem
        return cell


class MergedDown(str):
    """A cell that is merged with the one above it, and repeats its text."""


class MergedAcross(str):
    """A blank cell that is merged with the one to its left."""


def mark_merged(rows: Rows, first: Position, last: Position) -> int:
    """Marks the cells that one merge covers, and returns how many. One name beside three sizes belongs to each."""
    (left, top), (right, bottom) = first, last
    start, end = bisect_left(rows, top, key=_line), bisect_right(rows, bottom, key=_line)
    if start >= end or rows[start][0] != top or not 0 <= left < len(rows[start][1]):
        return 0
    if not (text := rows[start][1][left]):
        return 0
    beside = [MergedAcross()] * (min(right, len(rows[start][1]) - 1) - left)
    for line, cells in rows[start:end]:
        cells[left] = text if line == top or isinstance(text, UnreadableCell) else MergedDown(text)
        cells[left + 1 : left + 1 + len(beside)] = beside
    return (end - start) * (1 + len(beside))


def _line(row: tuple[int, list[str]]) -> int:
    return row[0]


def merge_second_row(rows: Rows, at: int, key_columns: list[int]) -> bool:
    """Gives a header of two rows its merges again, which a CSV loses. Returns whether row `at` starts one.

    The second row has no SKU and no name, and labels a group: a column, and one beside it that had no label.
    """
    if not key_columns or at + 1 == len(rows):
        return False
    pairs = list(zip_longest(rows[at][1], rows[at + 1][1], fillvalue=""))
    has_group = any(left and label and not above for (_, left), (above, label) in pairwise(pairs))
    if not has_group or any(pairs[column][1] for column in key_columns):
        return False
    beside = [False, *(bool(left and label) for (_, left), (_, label) in pairwise(pairs))]
    rows[at][1][:] = [
        above or (MergedAcross() if is_beside else "") for (above, _), is_beside in zip(pairs, beside, strict=True)
    ]
    rows[at + 1][1][:] = [label or MergedDown(above) for above, label in pairs]
    return True


def split_header(rows: Rows, at: int, key_columns: list[int]) -> tuple[list[str], Rows]:
    """The header of which row `at` is a part, as one row, and the rows under it."""
    start, end = at, at + 1
    while start and any(isinstance(cell, MergedDown) for cell in rows[start][1]):
        start -= 1
    while end < len(rows) and _continues_header(rows[end][1], key_columns):
        end += 1
    body = rows[end:]
    levels = [_spread(cells) for _, cells in rows[start:end]]
    labels = [list(dict.fromkeys(filter(None, column))) for column in zip(*levels, strict=True)]
    for column, own in enumerate(rows[end - 1][1]):
        if isinstance(own, MergedAcross) and not any(cells[column] for _, cells in body):
            labels[column] = []  # The merge only widens its neighbour.
    return _name_columns(labels), body


def _continues_header(cells: list[str], key_columns: list[int]) -> bool:
    return any(isinstance(cell, MergedDown) for column, cell in enumerate(cells) if column in key_columns)


def _spread(cells: list[str]) -> list[str]:
    spread: list[str] = []
    for cell in cells:
        spread.append(spread[-1] if isinstance(cell, MergedAcross) else " ".join(cell.split()))
    return spread


def _name_columns(labels: list[list[str]]) -> list[str]:
    """A column goes by its lowest label, unless that is not its own or would hide a group such as "Cost"."""
    lowest = Counter(column[-1] for column in labels if column)
    names = []
    for column in labels:
        needs_group = bool(column) and (lowest[column[-1]] > 1 or any(map(is_private, column[:-1])))
        names.append(" ".join(column if needs_group else column[-1:]))
    numbered, place = names[:1], 1
    for before, name in pairwise(names):
        place = place + 1 if name == before else 1
        numbered.append(f"{name} ({place})" if name and place > 1 else name)
    return numbered


def join_rows(rows: Rows, sku_column: int, aliases_columns: list[int]) -> tuple[Rows, list[int]]:
    """Each run of rows under one merged SKU as one row, and the lines that were joined to the row above."""
    runs: list[Rows] = []
    for row in rows:
        if runs and isinstance(row[1][sku_column], MergedDown):
            runs[-1].append(row)
        else:
            runs.append([row])
    joined = [_join_run(run, aliases_columns) if len(run) > 1 else run[0] for run in runs]
    return joined, [line for run in runs for line, _ in run[1:]]


def _join_run(run: Rows, aliases_columns: list[int]) -> tuple[int, list[str]]:
    joined = []
    for at, cells in enumerate(zip(*(cells for _, cells in run), strict=True)):
        unreadable = [cell for cell in cells if isinstance(cell, UnreadableCell)]
        separator = "|" if at in aliases_columns else " "
        joined.append(unreadable[0] if unreadable else separator.join(dict.fromkeys(filter(None, cells))))
    return run[0][0], joined
