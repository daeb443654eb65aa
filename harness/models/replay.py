"""`replay:FILE`: saved replies, written by hand or by an earlier run."""

from collections import defaultdict
from functools import cache
from pathlib import Path
from sys import intern
from typing import Any, get_args

from harness.files import read_jsonl
from harness.models.base import CallOptions, Model, Request, as_text
from harness.models.tool_calls import calls_in
from harness.records import Facts, Finish, InputError, Json, Reply, Step, hint
from harness.suite import fields

Scope = tuple[int | None, str | None, int, int]  # a repeat and a step, where None serves all; a turn and a round
Saved = str | Reply  # a whole reply is kept as its bare text, which takes less memory

FIELDS = ("id", "reply", "repeat", "step", "finish", "error", "tool_calls", "turn", "round")
FINISHES = (*get_args(Finish), "tool_calls")
STEPS = get_args(Step)


class Replay(Model):
    remark = Facts("replayed")
    instant = takes_tools = True

    def __init__(self, file: str, _: CallOptions) -> None:
        self.name = f"replay:{file}"
        self._saved: dict[Scope, dict[str, Saved]] = defaultdict(dict)
        path = Path(file).expanduser()
        self.made_by = path.parent
        problems: list[str] = []
        for line, row in read_jsonl(path, problems):
            try:
                self._add(row)
            except ValueError as error:
                problems.append(f"{path}:{line}: {error}")
        if problems or not self._saved:
            raise InputError(*problems or [f'{path}: holds no replies; write {{"id": …, "reply": …}} a line'])

    def _add(self, row: Json) -> None:
        _check_spelling(tuple(row))
        id, saved = _id(row), _saved(row)
        replies = self._saved[_scope(row)]
        earlier = replies.get(id, saved)
        if earlier != saved and not _as_reply(earlier).is_missing and "session" not in row:
            raise ValueError(f'"{id}" already has another reply; keep one, or give each its own "repeat"')
        replies[id] = saved

    def ask(self, request: Request) -> Reply:
        id, repeat, step, turn, round = request.case.id, request.repeat, request.step, request.turn, request.round
        for of_repeat, of_step in (repeat, step), (None, step), (repeat, None), (None, None):
            if (rows := self._saved.get((of_repeat, of_step, turn, round))) and id in rows:
                return _as_reply(rows[id])
        if round > 1:  # One row may hold all the calls of its turn.
            return Reply("")
        at = f", turn {turn}" if turn > 1 else ""
        return Reply("", "failed", f"the replay file has no row for this case (repeat {repeat}, step {step}{at})")

    def close(self) -> None:
        self._saved.clear()  # A large run's reports need the room.


def _as_reply(saved: Saved) -> Reply:
    return Reply(saved) if isinstance(saved, str) else saved


@cache
def _check_spelling(names: tuple[str, ...]) -> None:
    """Other fields are welcome, but a misspelt "finish" would pass a cut reply off as whole."""
    absent = [field for field in FIELDS if field not in names]
    for name in names:
        # Stricter than for a case's fields, or "run" would be taken for "round", and "stop" for "step".
        if name not in FIELDS and (meant := fields.nearest(name.lower().removesuffix("_reason"), absent, cutoff=0.8)):
            raise ValueError(f'unknown field "{name}"; did you mean "{meant}"?')


def _id(row: Json) -> str:
    if not (id := fields.as_text(row.get("id"))):
        raise ValueError('"id" must be the id of a case, as text or a whole number')
    return intern(id)


def _scope(row: Json) -> Scope:
    if row.keys().isdisjoint(("repeat", "step", "turn", "round")):
        return None, None, 1, 1
    return _count(row, "repeat"), _choice(row, "step", STEPS), _count(row, "turn") or 1, _count(row, "round") or 1


def _count(row: Json, field: str) -> int | None:
    number = row.get(field)
    if number is not None and (type(number) is not int or number < 1):
        raise ValueError(f'"{field}" must be a whole number from 1, or be left out')
    return number


def _choice(row: Json, field: str, choices: tuple[str, ...]) -> Any:
    value = row.get(field)
    if value is not None and value not in choices:
        raise ValueError(f'unknown {field} "{value}"; {hint(value, choices)}')
    return value


def _saved(row: Json) -> Saved:
    reply, error = row.get("reply"), str(row.get("error") or "")
    calls = _calls(row) if "tool_calls" in row or "function_call" in row else ()
    finish = _choice(row, "finish", FINISHES)
    if finish is None:
        finish = "failed" if error and not reply and not calls else "stop"
    elif finish == "tool_calls":
        finish = "stop" if calls else "failed"
    if "reply" not in row and finish == "stop" and not calls:
        raise ValueError('the row has no "reply"; add the text that the model gave')
    text = as_text(reply)
    return text if finish == "stop" and not error and not calls else Reply(text, finish, error, tool_calls=calls)


def _calls(row: Json) -> tuple[Json, ...]:
    try:
        return calls_in(row)
    except (TypeError, AttributeError):
        raise ValueError('"tool_calls" must be a list of {"name": …, "arguments": …}') from None
