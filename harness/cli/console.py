"""All printing. Users' text cannot steer the terminal, and no output can change the exit code."""

import io
import json
import os
import sys
import time
from collections.abc import Iterable, Mapping
from typing import Any, Protocol, TextIO

from harness.reports import terminal, wording
from harness.reports.document import Block, printable
from harness.reports.wording.choice import choose_language


class Showable(Protocol):
    def blocks(self) -> Iterable[Block]: ...
    def to_json(self) -> object: ...


def prepare() -> None:
    sys.stdout, sys.stderr = (stream or io.StringIO() for stream in (sys.stdout, sys.stderr))  # None if closed
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=_encoding_for(stream), errors="backslashreplace")


def _encoding_for(stream: io.TextIOWrapper) -> str:
    """A pipe on Windows gets the system's old code page. Its reader expects that only if Korean fits in it."""
    holds_korean = "한".encode(stream.encoding, "ignore")
    return stream.encoding if holds_korean or stream.isatty() else "utf-8"


def _write(stream: TextIO, text: str) -> None:
    try:
        stream.write(text)
        stream.flush()
    except OSError:  # The reader has gone, as `head` does.
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def say(text: str) -> None:
    _write(sys.stdout, printable(text) + "\n")


def warn(text: str) -> None:
    _write(sys.stderr, printable(text) + "\n")


def tell(topic: str, /, **facts: object) -> None:
    """A phrase, in the reader's language."""
    say(wording.say(topic, **facts))


def speak(named: str | None, settings: Mapping[str, Any] | None = None) -> None:
    """Choose the language for the rest of the command."""
    wording.use_language(choose_language(named, settings))


def command_line(*words: object) -> str:
    from harness.reports import commands  # `--help` has no need of what it imports.

    return commands.command_line(*words)


def show(blocks: Iterable[Block]) -> None:
    # The old Windows console prints colour codes as text; Windows Terminal sets WT_SESSION.
    capable = "WT_SESSION" in os.environ if sys.platform == "win32" else os.environ.get("TERM") != "dumb"
    colour = sys.stdout.isatty() and capable and not os.environ.get("NO_COLOR")
    _write(sys.stdout, terminal.render(blocks, colour, screen_columns()) + "\n")


def screen_columns() -> int | None:
    if not (sys.stdout.isatty() or "COLUMNS" in os.environ):
        return None
    from shutil import get_terminal_size

    return get_terminal_size().columns


def show_json(value: object) -> None:
    _write(sys.stdout, json.dumps(value, indent=2) + "\n")  # ASCII, so that any pipe carries it


def show_report(report: Showable, as_json: bool) -> None:
    if as_json:
        show_json(report.to_json())
    else:
        show(report.blocks())


class Progress:
    """A line that rewrites itself on a terminal, and one every half minute in a log."""

    def __init__(self, topic: str = "progress") -> None:
        self.topic = topic
        self.live = sys.stderr.isatty()
        self.started = self.shown = time.monotonic()

    def __call__(self, done: int, total: int) -> None:
        now = time.monotonic()
        if now - self.shown >= (0.5 if self.live else 30):
            self.shown = now
            line = wording.say(self.topic, done=done, total=total, seconds=now - self.started)
            _write(sys.stderr, f"\r{line}" if self.live else f"{line}\n")

    def __enter__(self) -> "Progress":
        return self

    def __exit__(self, *_: object) -> None:
        if self.live and self.shown > self.started:
            _write(sys.stderr, f"\r{'':50}\r")
