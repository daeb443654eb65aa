"""Where the messages lie in a table, and what each column holds."""

from pathlib import Path

from harness.catalog.cells import Rows, UnreadableCell
from harness.catalog.headers import plain
from harness.catalog.table import as_typed, read_table
from harness.files import read_text
from harness.intake.messages import SENDER_FIELDS
from harness.records import InputError
from harness.suite.fields import misspelt
from harness.tasks.form import Form, Row

# Each column with its other headers. Those after a slash serve only if no column has one of the first.
COLUMNS = {
    "id": "caseid messageid 아이디 주문번호 / no 번호",
    "message": "messages input customermessage 메시지 메세지 원문 고객메시지 주문메시지 / text 내용 문장 입력",
    "said before": "saidbefore 이전대화",
    "script turn": "scriptturn",
    "checked": "확인여부 확인완료 검수 검수완료 / 확인",
    "tags": "tag 태그",
    "note": "notes 메모 비고",
    "context": "",  # the case's other fields, as JSON
    "check": "",  # our remarks on a proposal
}
TITLE_ROWS = 10
COMMA_FIX = "put a cell with a comma in quotes, and write a number such as 2,5 as 2.5"


def read_rows(path: Path, encoding: str | None, form: Form) -> tuple[list[tuple[int, Row]], list[str], list[str]]:
    """The rows under the header, the headers that are not read, and the senders' names under those."""
    known, table = {**COLUMNS, **form.columns}, read_table(path, encoding)
    (line, header), *body = _from_header(path, table, known)
    places = _places(known, header, form, f"{path}:{line}")
    body = [(line, cells + [""] * (len(header) - len(cells))) for line, cells in body if cells != header]
    body = _without_overflow(path, encoding, body, len(header))
    read = ((line, cells[at]) for line, cells in body for at in places.values())
    if problems := [f"{path}:{line}: {cell.problem}" for line, cell in read if isinstance(cell, UnreadableCell)]:
        raise InputError(*problems)
    rows = [(line, {name: as_typed(path, cells[at]) for name, at in places.items()}) for line, cells in body]
    unread = [at for at, cell in enumerate(header) if cell and at not in places.values()]
    senders = [cells[at] for at in unread if plain(header[at]) in SENDER_FIELDS for _, cells in body]
    return rows, [header[at] for at in unread], senders


def _without_overflow(path: Path, encoding: str | None, body: Rows, width: int) -> Rows:
    """In a lone column, a comma is the customer's. Elsewhere it shifts the cells."""
    if not (wide := {line for line, cells in body if any(cells[width:])}):
        return body
    if width > 1 or path.suffix.lower() != ".csv":
        raise InputError(f"{path}:{min(wide)}: the row has more cells than the header; {COMMA_FIX}")
    lines = read_text(path, encoding).split("\n")
    return [(line, [lines[line - 1]] if line in wide else cells) for line, cells in body]


def _from_header(path: Path, table: Rows, known: dict[str, str]) -> Rows:
    """The table without the titles above it. One column of messages needs no header."""
    if starts := [at for at, (_, cells) in enumerate(table[:TITLE_ROWS]) if _claims("message", known, cells)]:
        start = max(starts, key=lambda at: sum(bool(_claims(name, known, table[at][1])) for name in known))
        return table[start:]
    if wide := next((line for line, cells in table if any(cells[1:])), None):
        raise InputError(
            f'{path}:{wide}: no column is headed "message"; add a header row, as `harness add --help` shows'
        )
    return [(0, ["message"]), *table]


def _claims(name: str, known: dict[str, str], header: list[str]) -> list[int]:
    """The columns with the best claim to a name. More than one is an ambiguity."""
    cells = [plain(cell.partition("(")[0]) if len(cell) < 40 else "" for cell in header]
    for tier in (name, *known[name].split("/")):
        if found := [at for at, cell in enumerate(cells) if cell in tier.split()]:
            return found
    return []


def _places(known: dict[str, str], header: list[str], form: Form, place: str) -> dict[str, int]:
    places, free = {}, list(header)
    for name in known:
        match _claims(name, known, free):
            case [at]:
                places[name], free[at] = at, ""
            case [one, other, *_]:
                raise InputError(f'{place}: both "{header[one]}" and "{header[other]}" could be the {name}; rename one')
    if problems := misspelt([*places, *filter(None, free)], tuple(form.columns.keys() - form.aids)):
        raise InputError(*(f"{place}: {problem}" for problem in problems))
    return places
