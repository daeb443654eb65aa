"""`replies.jsonl`: each call's raw reply, appended as it arrives and never changed."""

import json
import os
import threading
from collections import deque
from collections.abc import Container, Iterator
from pathlib import Path
from sys import intern
from typing import get_args

from harness.files import dumps, to_bytes
from harness.records import Finish, InputError, Reply, Step

Attempt = tuple[str, int]  # case id, repeat
Replies = dict[Attempt, dict[Step, Reply]]

STEPS = {step: step for step in get_args(Step)}
FINISHES = {finish: finish for finish in get_args(Finish)}
DAMAGE = (ValueError, KeyError, TypeError, RecursionError)
USAGE = ("tries", "seconds", "input_tokens", "cached_tokens", "output_tokens", "cache_write_tokens")


def format_row(attempt: Attempt, step: Step, reply: Reply) -> str:
    row = {"id": attempt[0], "repeat": attempt[1], "step": step, "reply": reply.text, "finish": reply.finish}
    return dumps(row | {name: v for name, v in zip(Reply._fields[2:], reply[2:], strict=True) if v}) + "\n"


def _parse_row(line: bytes) -> tuple[Attempt, Step, Reply]:
    row = json.loads(line)
    usage = {name: row[name] for name in USAGE if name in row}
    reply = Reply(row["reply"], FINISHES[row["finish"]], row.get("error", ""), **usage)
    if "tool_calls" in row:
        reply = reply._replace(tool_calls=tuple(map(dict, row["tool_calls"])))
    texts, numbers = (row["id"], reply.text, reply.error), (row["repeat"], *usage.values())
    if not all(isinstance(text, str) for text in texts) or not all(type(n) in (int, float) for n in numbers):
        raise TypeError("a field has the wrong type")
    return (intern(row["id"]), row["repeat"]), STEPS[row["step"]], reply


def read_journal(path: Path, only: Container[str] | None = None) -> Replies:
    """The replies (to `only` these cases), less a torn last line."""
    replies: Replies = {}
    for number, line in enumerate(_lines(path), 1):
        try:
            if line.strip():
                attempt, step, reply = _parse_row(line)
                saved = replies.setdefault(attempt, {}) if only is None or attempt[0] in only else {}
                if step in saved and not saved[step].is_missing:
                    raise ValueError("it repeats an earlier line")
                saved[step] = reply
        except DAMAGE as error:
            if not line.endswith(b"\n"):
                break
            raise InputError(
                f"{path}:{number}: the journal is damaged ({error}); restore it, or remove that line to ask again"
            ) from None
    return replies


def _lines(path: Path) -> Iterator[bytes]:
    if not path.is_file():
        raise InputError(f"{path}: the journal is missing; restore it, or start a new run")
    with path.open("rb") as file:
        yield from file


class Journal:
    """Appends from any thread. Each line reaches the system at once, so a kill cannot lose it."""

    def __init__(self, path: Path) -> None:
        """A last line that a kill has torn is dropped."""
        last = next(iter(deque(_lines(path), maxlen=1)), b"\n")
        self._file = path.open("ab", buffering=0)
        self._lock = threading.Lock()
        if not last.endswith(b"\n"):
            try:
                _parse_row(last)
                self._file.write(b"\n")
            except DAMAGE:
                self._file.truncate(path.stat().st_size - len(last))

    def append(self, attempt: Attempt, step: Step, reply: Reply) -> bool:
        """False once the journal is closed."""
        data = to_bytes(format_row(attempt, step, reply))
        with self._lock:
            if self._file.closed:
                return False
            try:
                while data:
                    data = data[self._file.write(data) :]
            except OSError:
                self._file.close()  # A line after a torn one would damage the journal.
                raise
        return True

    def close(self) -> None:
        with self._lock:
            if not self._file.closed:
                with self._file:
                    os.fsync(self._file.fileno())
