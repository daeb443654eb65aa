"""`replies.jsonl`: each call's messages and raw reply, appended as it arrives and never changed.

The text that many calls share, such as the catalog, stands once in `shared.jsonl` beside it.
"""

import json
import os
import threading
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from operator import attrgetter, itemgetter
from pathlib import Path
from sys import intern
from typing import get_args

from harness.files import digest, dumps, to_bytes, write_text
from harness.records import Call, Finish, InputError, Json, Message, Reply, Step, Transcript

AttemptId = tuple[str, int]  # case id, repeat
STEPS = {step: step for step in get_args(Step)}
FINISHES = {finish: finish for finish in get_args(Finish)}
USAGE = ("tries", "seconds", "input_tokens", "cached_tokens", "output_tokens", "cache_write_tokens")
DETAILS = ("error", *USAGE, "tool_calls", "native", "reused")  # of a reply; a line has those that are not empty
details_of, SHARED, HAS_VALUE = attrgetter(*DETAILS), attrgetter("shared"), itemgetter(1)
DAMAGE = (ValueError, KeyError, TypeError, RecursionError)


@lru_cache(maxsize=16)
def _name_of(shared: str) -> str:
    return digest([shared])


def digest_of(messages: Sequence[Message], tools: Sequence[Json] = ()) -> str:
    parts, calls = list[str](), []
    for message in messages:
        parts += message.role, _name_of(message.shared), message.own
        if message.tool_calls or message.native:
            calls.append(dumps([message.tool_calls, message.native]))
    return digest(["\0".join([*parts, *calls, dumps(tools)] if tools else parts + calls)])


class Journal:
    """Read whole when it is opened. Any thread may append, and a kill cannot lose a line that was appended."""

    def __init__(self, path: Path, only: Container[str] | None = None) -> None:
        """`only` names the cases to keep in memory."""
        self.path, self._shared_path = path, path.with_name("shared.jsonl")
        self.transcripts: dict[AttemptId, list[Call]] = {}
        self._length = 0  # without a torn last line
        self._lock = threading.Lock()
        self._file: int | None = None
        self._is_closed = False
        self.shared: dict[str, str] = {}
        self._shared_texts = {""}  # those that are known to be saved
        self._read(only)

    def transcript(self, id: str, repeat: int) -> Transcript:
        return self.transcripts.get((id, repeat), ())

    def find(self, attempt: AttemptId, call: Call) -> Reply | None:
        """The saved reply to these very messages. A call whose messages were not recorded had them by its step."""
        for saved in self.transcripts.get(attempt, ()):
            is_same = _place(saved) == _place(call) and saved.session == call.session
            if is_same and saved.digest in (call.digest, "") and not saved.is_missing:
                return saved.reply
        return None

    def append(self, attempt: AttemptId, call: Call, messages: Sequence[Message], tools: Sequence[Json] = ()) -> bool:
        """False once the journal is closed."""
        reply, declared = call.reply, dumps(tools) if tools else ""
        row: Json = {"id": attempt[0], "repeat": attempt[1], "step": call.step}
        if call.turn > 1:
            row["turn"] = call.turn
        if call.round > 1:
            row["round"] = call.round
        if call.session:
            row["session"] = call.session
        row["reply"], row["finish"] = reply.text, reply.finish
        row.update(filter(HAS_VALUE, zip(DETAILS, details_of(reply), strict=True)))
        row["request"], row["messages"] = call.digest, list(map(_format_message, messages))
        line = to_bytes(dumps(row | {"tools": _name_of(declared)} if tools else row) + "\n")
        with self._lock:
            if self._is_closed:
                return False
            if tools or not self._shared_texts.issuperset(map(SHARED, messages)):
                self._save_shared([declared, *map(SHARED, messages)])
            offset = self._write(line)
            self._keep(attempt, Call(call.step, call.digest, reply, offset, call.turn, call.round, call.session))
        return True

    @contextmanager
    def reading(self) -> Iterator[Callable[[Call], bytes]]:
        """Gives a function that fetches a call's line."""
        with self.path.open("rb") as file:

            def line_of(call: Call) -> bytes:
                file.seek(call.offset)
                return file.readline()

            yield line_of

    def copy_from(self, other: "Journal") -> None:
        self._save_shared(other.shared.values())
        with other.reading() as line_of:
            for attempt, calls in other.transcripts.items():
                for call in calls:
                    line = line_of(call).rstrip(b"\r\n") + b"\n"
                    self._keep(attempt, call._replace(offset=self._write(line)))

    def close(self) -> None:
        with self._lock:
            self._is_closed = True
            if self._file is not None:
                file, self._file = self._file, None
                try:
                    os.fsync(file)
                finally:
                    os.close(file)

    def _read(self, only: Container[str] | None) -> None:
        if not self.path.is_file():
            raise InputError(f"{self.path}: the journal is missing; restore it, or start a new run")
        for number, line in enumerate(_lines(self.path), 1):
            try:
                if line.strip():
                    attempt, call = _parse_call(json.loads(line), self._length)
                    if only is None or attempt[0] in only:
                        self._keep(attempt, call)
            except DAMAGE as error:
                if not line.endswith(b"\n"):
                    break
                fix = "restore it, or remove that line to ask again"
                raise InputError(f"{self.path}:{number}: the journal is damaged ({error}); {fix}") from None
            self._length += len(line)
        try:
            rows = map(json.loads, _lines(self._shared_path)) if self._shared_path.is_file() else ()
            self.shared = {row["name"]: row["text"] for row in rows}
        except DAMAGE as error:
            raise InputError(f"{self._shared_path}: damaged ({error}); restore it, or delete it") from None

    def _keep(self, attempt: AttemptId, call: Call) -> None:
        """A call takes the place of one for the same step that brought nothing, or that had other messages."""
        calls = self.transcripts.setdefault(attempt, [])
        if call.session:  # The conversation may have started over.
            calls[:] = [earlier for earlier in calls if earlier.session in (call.session, "")]
        for earlier in calls:
            if _place(earlier) == _place(call):
                if earlier.digest == call.digest and not earlier.is_missing:
                    raise ValueError("it repeats an earlier line")
                calls.remove(earlier)
                break
        calls.append(call)

    def _save_shared(self, texts: Iterable[str]) -> None:
        if new := {_name_of(text): text for text in texts if text and _name_of(text) not in self.shared}:
            rows = [{"name": name, "text": text} for name, text in (self.shared | new).items()]
            write_text(self._shared_path, (dumps(row) + "\n" for row in rows))
            self.shared |= new
        self._shared_texts.update(self.shared.values())

    def _write(self, line: bytes) -> int:
        """Returns where the line starts."""
        try:
            if self._file is None:
                self._file = self._open()
            offset, self._length = self._length, self._length + len(line)
            while line:
                line = line[os.write(self._file, line) :]
        except OSError:
            self._is_closed = True  # A line after a torn one would damage the journal.
            raise
        return offset

    def _open(self) -> int:
        """The file, ready for a new line."""
        file = os.open(self.path, os.O_RDWR | getattr(os, "O_BINARY", 0))
        os.ftruncate(file, self._length)
        os.lseek(file, max(self._length - 1, 0), os.SEEK_SET)
        if os.read(file, 1) not in (b"", b"\n"):
            self._length += os.write(file, b"\n")
        return file


def _place(call: Call) -> tuple[Step, int, int]:
    return call.step, call.turn, call.round


def _lines(path: Path) -> Iterator[bytes]:
    with path.open("rb") as file:
        yield from file


def _format_message(message: Message) -> Json:
    row: Json = {"role": message.role}
    if message.shared:
        row["shared"] = _name_of(message.shared)
    if message.tool_calls:
        row["tool_calls"] = message.tool_calls
    row["text"] = message.own
    return row


def _parse_call(row: Json, offset: int) -> tuple[AttemptId, Call]:
    usage = {name: row[name] for name in USAGE if name in row}
    reply = Reply(row["reply"], FINISHES[row["finish"]], row.get("error", ""), **usage)
    if "tool_calls" in row:
        reply = reply._replace(tool_calls=tuple(map(dict, row["tool_calls"])))
    call = Call(STEPS[row["step"]], row.get("request", ""), reply, offset)
    if not row.keys().isdisjoint(("turn", "round", "session", "native", "reused")):
        reply = reply._replace(native=str(row.get("native", "")), reused=bool(row.get("reused")))
        place = int(row.get("turn", 1)), int(row.get("round", 1)), str(row.get("session", ""))
        call = Call(call.step, call.digest, reply, offset, *place)
    texts, numbers = (row["id"], reply.text, reply.error, call.digest), (row["repeat"], *usage.values())
    if not all(isinstance(text, str) for text in texts) or not all(type(number) in (int, float) for number in numbers):
        raise TypeError("a field has the wrong type")
    return (intern(row["id"]), row["repeat"]), call
