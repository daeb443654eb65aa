"""`replies.jsonl`: each call's messages and raw reply, appended as it arrives and never changed.

The text that many calls share, such as the catalog, stands once in `shared.jsonl` beside it.
"""

import json
import os
import threading
from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from itertools import compress
from operator import attrgetter
from pathlib import Path
from sys import intern
from typing import BinaryIO, get_args

from harness.files import digest, dumps, to_bytes, write_text
from harness.records import Call, Finish, InputError, Json, Message, Reply, Step, Transcript

AttemptId = tuple[str, int]  # case id, repeat
STEPS = {step: step for step in get_args(Step)}
FINISHES = {finish: finish for finish in get_args(Finish)}
USAGE = ("tries", "seconds", "input_tokens", "cached_tokens", "output_tokens", "cache_write_tokens")
DETAILS = ("error", *USAGE, "tool_calls", "native", "reused")  # of a reply; a line has those that are not empty
details_of = attrgetter(*DETAILS)
_place = attrgetter("step", "turn", "round")
DAMAGE = (ValueError, KeyError, TypeError, RecursionError)


@lru_cache(maxsize=16)
def _name_of(shared: str) -> str:
    return digest([shared])


def digest_of(messages: Sequence[Message], tools: Sequence[Json] = ()) -> str:
    parts: list[str] = []
    calls = []
    for role, own, shared, tool_calls, native in messages:
        parts += role, _name_of(shared), own
        if tool_calls or native:
            calls.append(dumps([tool_calls, native]))
    return digest(["\0".join([*parts, *calls, dumps(tools)] if tools else parts + calls)])


class Journal:
    """Read whole when it is opened. Any thread may append."""

    def __init__(self, path: Path, only: Container[str] | None = None) -> None:
        """`only` names the cases to keep in memory."""
        self.path, self._shared_path = path, path.with_name("shared.jsonl")
        self._repeats: dict[int, dict[str, Transcript]] = defaultdict(dict)  # each with its cases
        self._length = 0  # without a torn last line
        self._lock = threading.Lock()
        self._file: BinaryIO | None = None
        self._is_closed = False
        self.shared: dict[str, str] = {}
        self._read(only)

    def transcript(self, id: str, repeat: int) -> Transcript:
        return self._repeats[repeat].get(id, ())

    def transcripts(self) -> Iterator[tuple[AttemptId, Transcript]]:
        return (((id, repeat), calls) for repeat, cases in self._repeats.items() for id, calls in cases.items())

    def calls(self) -> list[Call]:
        return [call for cases in self._repeats.values() for calls in cases.values() for call in calls]

    def keep_only(self, attempt: AttemptId, calls: Iterable[Call]) -> None:
        """Forget the attempt's other calls. The file stays as it is."""
        id, repeat = attempt
        self._repeats[repeat][id] = tuple(calls)

    def find(self, attempt: AttemptId, call: Call) -> Reply | None:
        """The saved reply to these very messages. A call whose messages were not recorded had them by its step."""
        for saved in self.transcript(*attempt):
            is_same = _place(saved) == _place(call) and saved.session == call.session
            if is_same and saved.digest in (call.digest, "") and not saved.is_missing:
                return saved.reply
        return None

    def append(
        self,
        attempt: AttemptId,
        asked: Call,
        reply: Reply,
        messages: Sequence[Message],
        tools: Sequence[Json] = (),
        is_free: bool = False,
    ) -> bool:
        """Saves the reply to a call that was `asked`. False once the journal is closed.

        A kill cannot lose the reply, unless it `is_free` to ask for again.
        """
        step, turn, round, session = asked.step, asked.turn, asked.round, asked.session
        row: Json = {"id": attempt[0], "repeat": attempt[1], "step": step}
        if turn > 1:
            row["turn"] = turn
        if round > 1:
            row["round"] = round
        if session:
            row["session"] = session
        row["reply"], row["finish"] = reply.text, reply.finish
        details = details_of(reply)
        row.update(compress(zip(DETAILS, details, strict=True), details))
        row["request"], row["messages"] = asked.digest, [self._with_shared_saved(message) for message in messages]
        if tools:
            row["tools"] = self._share(dumps(tools))
        line = to_bytes(dumps(row) + "\n")
        with self._lock:
            if self._is_closed:
                return False
            offset = self._write(line, flush=not is_free)
            self._keep(attempt, Call(step, asked.digest, reply, offset, turn, round, session))
        return True

    @contextmanager
    def reading(self) -> Iterator[Callable[[Call], bytes]]:
        """Gives a function that fetches a call's line. The journal must be closed, or only have been read."""
        with self.path.open("rb") as file:

            def line_of(call: Call) -> bytes:
                file.seek(call.offset)
                return file.readline()

            yield line_of

    def copy_from(self, other: "Journal") -> None:
        for text in other.shared.values():
            self._share(text)
        with other.reading() as line_of:
            for attempt, calls in other.transcripts():
                for call in calls:
                    line = line_of(call).rstrip(b"\r\n") + b"\n"
                    self._keep(attempt, call._replace(offset=self._write(line, flush=True)))

    def close(self) -> None:
        with self._lock:
            self._is_closed = True
            if self._file is not None:
                file, self._file = self._file, None
                with file:
                    file.flush()
                    os.fsync(file.fileno())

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
        kept = []
        for earlier in self.transcript(*attempt):
            if call.session and earlier.session not in (call.session, ""):
                continue  # The conversation has started over.
            if _place(earlier) != _place(call):
                kept.append(earlier)
            elif earlier.digest == call.digest and not earlier.is_missing:
                raise ValueError("it repeats an earlier line")
        self.keep_only(attempt, (*kept, call))

    def _with_shared_saved(self, message: Message) -> Json:
        """The message as its call's line has it, with the name of its shared text."""
        role, own, shared, tool_calls, _ = message
        row: Json = {"role": role}
        if shared:
            row["shared"] = self._share(shared)
        if tool_calls:
            row["tool_calls"] = tool_calls
        row["text"] = own
        return row

    def _share(self, text: str) -> str:
        """The name under which the text is saved."""
        if (name := _name_of(text)) not in self.shared:
            with self._lock:
                if not (self._is_closed or name in self.shared):
                    shared = self.shared | {name: text}
                    write_text(self._shared_path, (dumps({"name": n, "text": t}) + "\n" for n, t in shared.items()))
                    self.shared = shared
        return name

    def _write(self, line: bytes, flush: bool) -> int:
        """Returns where the line starts."""
        try:
            if self._file is None:
                self._file = self._open()
            self._file.write(line)
            if flush:
                self._file.flush()
        except OSError:
            self._is_closed = True  # A line after a torn one would damage the journal.
            raise
        offset, self._length = self._length, self._length + len(line)
        return offset

    def _open(self) -> BinaryIO:
        """The file, ready for a new line."""
        with self.path.open("r+b") as file:
            file.truncate(self._length)
            file.seek(max(self._length - 1, 0))
            if file.read(1) not in (b"", b"\n"):
                self._length += file.write(b"\n")
        return self.path.open("ab")


def _lines(path: Path) -> Iterator[bytes]:
    with path.open("rb") as file:
        yield from file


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
