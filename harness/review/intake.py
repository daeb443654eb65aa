"""Reading real messages, with or without their answers, from a sheet, a text file or JSON Lines."""

import json
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from harness.catalog.cells import Rows
from harness.catalog.headers import plain
from harness.catalog.table import ENCODING_FIX, read_table
from harness.files import digest, read_jsonl, read_text
from harness.records import Case, InputError, Json
from harness.suite.cases import parse_case
from harness.suite.contents import fingerprint
from harness.suite.fields import as_text, misspelt
from harness.suite.load import gathering
from harness.tasks.form import Form, Row

# Each column with its other headers. Those after a slash serve only if no column has one of the first.
COLUMNS = {
    "id": "caseid messageid 아이디 주문번호 / no 번호",
    "message": "messages input customermessage 메시지 메세지 원문 고객메시지 주문메시지 / text 내용 문장 입력",
    "tags": "tag 태그",
    "note": "notes 메모 비고",
    "context": "",  # the case's other fields, as JSON
    "check": "",  # our remarks on a proposal
}
TITLE_ROWS = 10


class Message(NamedTuple):
    line: int
    case: Case
    entry: Json | None = None  # None: the message is bare


def own_id(case: Case) -> str:
    """The id of a message that came without one. It is the same each time, and no spreadsheet reads it as a number."""
    return f"msg-{digest([fingerprint(case)])[:10]}"


def read_messages(path: Path, encoding: str | None, form: Form) -> tuple[list[Message], list[str]]:
    """The messages, all with an entry or all bare, and the headers that mean nothing to us. Raises InputError."""
    problems: list[str] = []
    unread: list[str] = []
    if path.suffix.lower() in (".jsonl", ".json"):
        groups = [(line, _named(record), list[Row]()) for line, record in read_jsonl(path, problems)]
    elif path.suffix.lower() == ".txt":
        lines = enumerate(read_text(path, encoding, ENCODING_FIX).split("\n"), 1)
        groups = [(line, {"input": text}, []) for line, text in lines if text.strip()]
    else:
        rows, unread = _read_sheet(path, encoding, form)
        groups = _group(path, rows, form, problems)
    answered = any(answers for _, _, answers in groups)
    messages: dict[str, Message] = {}
    for line, fields, answers in groups:
        with gathering(problems, f"{path}:{line}: "):
            if answered and not answers:
                raise InputError("the message has no answer; fill it in, or delete the row")
            message = Message(line, _case(fields), _entry(form, answers) if answers else None)
            if (first := messages.setdefault(message.case.id, message)).case != message.case:
                raise InputError(f'the id "{first.case.id}" is also on line {first.line}; give each its own')
    if problems or not messages:
        raise InputError(*problems or [f"{path}: holds no message"])
    return list(messages.values()), unread


def _named(record: Json) -> Json:
    name = next((name for name in ("input", "message", "text") if name in record), "")
    return {"input" if field == name else field: value for field, value in record.items()}


def _case(fields: Json) -> Case:
    if (id := as_text(fields.get("id", ""))) is None:
        raise InputError('"id" must be a text or a whole number')
    case = parse_case(fields | {"id": id})
    case = case._replace(input=case.input.strip())
    return case._replace(id=id or own_id(case))


def _entry(form: Form, rows: list[Row]) -> Json:
    entry = form.from_rows(rows)
    form.task.parse(entry)  # Here, the line can be named.
    return entry


def _read_sheet(path: Path, encoding: str | None, form: Form) -> tuple[list[tuple[int, Row]], list[str]]:
    """The rows under the header, and the headers that are not read."""
    known, table = {**COLUMNS, **form.columns}, read_table(path, encoding)
    (line, header), *body = _from_header(path, table, known)
    places = _places(known, header, f"{path}:{line}")
    wide = {line for line, cells in body if any(cells[len(header) :])}
    if wide and (len(header) > 1 or path.suffix.lower() != ".csv"):
        raise InputError(f"{path}:{min(wide)}: the row has more cells than the header; put the message in quotes")
    if wide:  # In a lone column, a comma is the customer's.
        lines = read_text(path, encoding).split("\n")
        body = [(line, [lines[line - 1]] if line in wide else cells) for line, cells in body]
    rows = [
        (line, {name: cells[at] if at < len(cells) else "" for name, at in places.items()})
        for line, cells in body
        if cells != header
    ]
    return rows, [cell for at, cell in enumerate(header) if cell and at not in places.values()]


def _from_header(path: Path, table: Rows, known: dict[str, str]) -> Rows:
    """The table without the titles above it. One column of messages needs no header."""
    if starts := [at for at, (_, cells) in enumerate(table[:TITLE_ROWS]) if _claims("message", known, cells)]:
        return table[max(starts, key=lambda at: sum(bool(_claims(name, known, table[at][1])) for name in known)) :]
    if wide := next((line for line, cells in table if any(cells[1:])), None):
        raise InputError(
            f'{path}:{wide}: no column is headed "message"; add a header row, as `harness add --help` shows'
        )
    return [(0, ["message"]), *table]


def _claims(name: str, known: dict[str, str], header: list[str]) -> list[int]:
    cells = [plain(cell.partition("(")[0]) if len(cell) < 40 else "" for cell in header]
    tiers = (name, *known[name].split("/"))
    return next(filter(None, ([at for at, cell in enumerate(cells) if cell in tier.split()] for tier in tiers)), [])


def _places(known: dict[str, str], header: list[str], place: str) -> dict[str, int]:
    places, free = {}, list(header)
    for name in known:
        match _claims(name, known, free):
            case [at]:
                places[name], free[at] = at, ""
            case [one, other, *_]:
                raise InputError(f'{place}: both "{header[one]}" and "{header[other]}" could be the {name}; rename one')
    if problems := misspelt([*places, *filter(None, free)], tuple(known.keys() - COLUMNS.keys())):
        raise InputError(*(f"{place}: {problem}" for problem in problems))
    return places


def _group(
    path: Path, rows: list[tuple[int, Row]], form: Form, problems: list[str]
) -> list[tuple[int, Json, list[Row]]]:
    """Each message's first line, fields and answer rows. A row with no id and no other message goes on from above."""
    firsts: dict[tuple[str, ...], tuple[int, Row]] = {}
    answers: dict[tuple[str, ...], list[Row]] = defaultdict(list)
    name: tuple[str, ...] = ()
    for line, row in rows:
        id, text = row.get("id", ""), row["message"]
        if id or not name or text not in ("", firsts[name][1]["message"]):
            name = (id,) if id else (text, row.get("context", ""))
        first_line, first = firsts.setdefault(name, (line, row))
        answer = {column: row[column] for column in form.columns if column in row}
        if text not in ("", first["message"]):
            problems.append(f'{path}:{line}: the id "{id}" has another message on line {first_line}; give each its own')
        elif any(answer.values()) and not (text and not id and answer in answers[name]):  # or it was sent twice
            answers[name].append(answer)
    groups = []
    for name, (line, row) in firsts.items():
        with gathering(problems, f"{path}:{line}: "):
            groups.append((line, _fields(row), answers[name]))
    return groups


def _fields(row: Row) -> Json:
    if not row["message"]:
        raise InputError("the message is blank; fill it in, or delete the row")
    tags = [tag for tag in map(str.strip, row.get("tags", "").replace("|", ",").split(",")) if tag]
    fields = {"id": row.get("id", ""), "input": row["message"], "tags": tags, "note": row.get("note", "")}
    try:
        return {**json.loads(row.get("context") or "{}", parse_constant=str), **{n: v for n, v in fields.items() if v}}
    except (ValueError, TypeError, RecursionError):
        raise InputError('the context must be a JSON object, such as {"aliases": {"the usual": "SKU-1"}}') from None
