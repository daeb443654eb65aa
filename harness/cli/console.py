"""All printing. Users' text cannot steer the terminal, and no output can change the exit code."""

import io
import json
import os
import sys
import time
from collections.abc import Iterable
from typing import TextIO

from harness.reports import terminal
from harness.reports.document import Block, printable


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


def show(blocks: Iterable[Block]) -> None:
    # The old Windows console prints colour codes as text; Windows Terminal sets WT_SESSION.
    capable = "WT_SESSION" in os.environ if sys.platform == "win32" else os.environ.get("TERM") != "dumb"
    colour = sys.stdout.isatty() and capable and not os.environ.get("NO_COLOR")
    _write(sys.stdout, terminal.render(blocks, colour) + "\n")


def show_json(value: object) -> None:
    _write(sys.stdout, json.dumps(value, indent=2) + "\n")  # ASCII, so that any pipe carries it


def command_line(*words: object) -> str:
    """A command that can be pasted into the user's shell."""
    import shlex
    import subprocess

    join = subprocess.list2cmdline if sys.platform == "win32" else shlex.join
    return join(["harness", *map(str, words)])


class Progress:
    """A line that rewrites itself on a terminal, and one every half minute in a log."""

    def __init__(self, unit: str = "attempts") -> None:
        self.unit = unit
        self.live = sys.stderr.isatty()
        self.started = self.shown = time.monotonic()

    def __call__(self, done: int, total: int) -> None:
        now = time.monotonic()
        if now - self.shown >= (0.5 if self.live else 30):
            self.shown = now
            line = f"{done:,} of {total:,} {self.unit}, {now - self.started:.0f} s"
            _write(sys.stderr, f"\r{line}" if self.live else f"{line}\n")

    def __enter__(self) -> "Progress":
        return self

    def __exit__(self, *_: object) -> None:
        if self.live and self.shown > self.started:
            _write(sys.stderr, f"\r{'':50}\r")
