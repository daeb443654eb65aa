"""From the rows of a sheet to messages. One message may take several rows."""

import json
from pathlib import Path
from typing import NamedTuple

from harness.intake.cells import is_checked, plain_mark, read_turns
from harness.intake.columns import read_rows
from harness.intake.messages import Inbox, IncomingMessage, to_case
from harness.records import InputError, Json
from harness.suite.load import gathering
from harness.tasks.form import Form, Row


class RowGroup(NamedTuple):
    """The rows about one thing that a customer said."""

    line: int
    first: Row
    answers: list[Row]
    marks: list[str]  # under "checked", if the sheet has that column


Script = dict[str, RowGroup]  # by the cell under "script turn"; most messages have only "1"


def read_sheet(path: Path, encoding: str | None, form: Form, problems: list[str]) -> Inbox:
    rows, unread, senders = read_rows(path, encoding, form)
    scripts = _group(path, rows, form, problems)
    groups = [group for script in scripts for group in script.values()]
    is_answered = any(group.answers for group in groups)
    marks = {mark for group in groups for mark in group.marks}
    messages = []
    for script in scripts:
        with gathering(problems, f"{path}:{next(iter(script.values())).line}: "):
            messages.append(_message(script, is_answered, marks))
    return Inbox(messages, senders, unread)


def _group(path: Path, rows: list[tuple[int, Row]], form: Form, problems: list[str]) -> list[Script]:
    """A row with no id and no other message goes on from the one above."""
    scripts: dict[tuple[str, ...], Script] = {}
    group = None
    for line, row in rows:
        id, text, before = row.get("id", ""), row["message"], row.get("said before", "")
        if id or group is None or text not in ("", group.first["message"]) or (text and _has_other_turns(row, group)):
            script = scripts.setdefault((id,) if id else (text, before, row.get("context", "")), {})
            group = script.setdefault(row.get("script turn") or "1", RowGroup(line, row, [], []))
        answer = {column: row[column] for column in form.columns if column in row}
        is_answer = any(cell for column, cell in answer.items() if column not in form.aids)
        was_sent_twice = text and not id and answer in group.answers
        if text not in ("", group.first["message"]):
            problems.append(f'{path}:{line}: the id "{id}" has another message on line {group.line}; give each its own')
        elif before and _has_other_turns(row, group):
            problems.append(f'{path}:{line}: "said before" differs from that on line {group.line}; make both alike')
        elif is_answer and not was_sent_twice:
            group.answers.append(answer)
            if "checked" in row:
                group.marks.append(plain_mark(row["checked"]))
    return list(scripts.values())


def _has_other_turns(row: Row, group: RowGroup) -> bool:
    return row.get("said before") != group.first.get("said before")


def _message(script: Script, is_answered: bool, marks: set[str]) -> IncomingMessage:
    numbers = [str(number) for number in range(1, len(script) + 1)]
    if set(script) != set(numbers):
        raise InputError('under "script turn", number the messages of one id 1, 2, 3 and so on')
    first, *later = groups = [script[number] for number in numbers]
    if not all(group.first["message"] for group in groups):
        raise InputError("the message is blank; fill it in, or delete the row")
    if is_answered and not all(group.answers for group in groups):
        raise InputError("the message has no answer; fill it in, or delete the row")
    case = to_case(_fields(first.first, [group.first["message"] for group in later]))
    checked = {is_checked(mark, marks) for group in groups for mark in group.marks}
    answers = [group.answers for group in groups] if is_answered else []
    return IncomingMessage(first.line, case, answers, all(checked))


def _fields(row: Row, then: list[str]) -> Json:
    fields = {
        "id": row.get("id", ""),
        "input": row["message"],
        "turns": read_turns(row.get("said before", "")),
        "then": then,
        "tags": [tag for tag in map(str.strip, row.get("tags", "").replace("|", ",").split(",")) if tag],
        "note": row.get("note", ""),
    }
    filled = {name: value for name, value in fields.items() if value}
    try:
        return {**json.loads(row.get("context") or "{}", parse_constant=str), **filled}
    except (ValueError, TypeError, RecursionError):
        raise InputError('the context must be a JSON object, such as {"aliases": {"the usual": "SKU-1"}}') from None
