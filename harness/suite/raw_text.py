"""A user's file as they wrote it: reading and writing that keep its encoding, line ends, link and mode."""

import json
import os
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from harness.files import read_bytes, to_bytes

START_BYTES = 8192  # enough to tell the encoding and, mostly, the line end


class RawText(NamedTuple):
    """A file's text, or some lines of it between bytes that were never decoded."""

    text: str
    encoding: str
    newline: str
    before: bytes | memoryview = b""
    after: bytes | memoryview = b""

    @classmethod
    def of(cls, data: bytes) -> "RawText":
        encoding = json.detect_encoding(data)
        text = data.decode(encoding)
        first_line = text[: text.find("\n") + 1]
        return cls(text, encoding, _newline(to_bytes(first_line)))

    @classmethod
    def part_of(cls, data: bytes, start: int, end: int) -> "RawText":
        """`data` must be UTF-8."""
        whole = memoryview(data)
        return cls(data[start:end].decode(), "utf-8", _newline(data), whole[:start], whole[end:])

    def saying(self, text: str) -> "RawText":
        return self._replace(text=text)

    def with_lines(self, lines: Iterable[str]) -> "RawText":
        """With these at its end, after a line end for its own last line if that lacks one."""
        added = "".join(line + self.newline for line in lines)
        is_unended = added and self.text and not self.text.endswith("\n")
        return self.saying(self.text + (self.newline if is_unended else "") + added)


def is_utf8(data: bytes) -> bool:
    return json.detect_encoding(data).startswith("utf-8")


def _newline(data: bytes) -> str:
    first_line_end = max(data.find(b"\n"), 0)
    return "\r\n" if data.endswith(b"\r", 0, first_line_end) else "\n"


def bytes_in(path: Path) -> bytes:
    return read_bytes(path) if path.exists() else b""


def read_raw(path: Path) -> RawText:
    return RawText.of(bytes_in(path))


def write_raw(path: Path, raw: RawText) -> None:
    """Replace a file whole: a kill leaves the old one or the new one.

    A link is followed only to a file of its own kind: a suite is data, and must not reach a script.
    """
    target = path.resolve() if path.is_symlink() and path.resolve().suffix == path.suffix else path
    target.parent.mkdir(parents=True, exist_ok=True)
    partial = target.with_name(f".{target.name}.{os.getpid()}")
    try:
        with partial.open("wb") as file:
            file.writelines([raw.before, raw.text.encode(raw.encoding, "backslashreplace"), raw.after])
        if target.exists():
            partial.chmod(target.stat().st_mode)
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)


def write_lines(path: Path, lines: Iterable[str]) -> None:
    """In the place of all that the file holds."""
    write_raw(path, read_raw(path).saying("").with_lines(lines))


def append_lines(path: Path, lines: list[str]) -> None:
    """All of them or, after a kill, none."""
    if lines:
        write_raw(path, read_raw(path).with_lines(lines))


def append_in_place(path: Path, lines: list[str]) -> None:
    """At a cost that does not grow with the file. A kill may cut a line short; see `before_cut_line`."""
    if _is_ours_alone(path):
        with path.open("r+b") as file:
            start = file.read(START_BYTES)
            file.seek(-1, os.SEEK_END)
            if is_utf8(start) and b"\n" in start and file.read() == b"\n":
                file.write(to_bytes("".join(line + _newline(start) for line in lines)))
                return
    append_lines(path, lines)


def _is_ours_alone(path: Path) -> bool:
    """Whether it holds something, and can be written without changing a file of another name."""
    if path.is_symlink() or not os.access(path, os.W_OK):
        return False
    status = path.stat()
    return status.st_size > 0 and status.st_nlink == 1


def before_cut_line(path: Path) -> RawText | None:
    """The whole lines of a JSON Lines file that ends in half a record. None if it ends otherwise."""
    data = bytes_in(path)
    start = data.rfind(b"\n") + 1
    if not (start and data.startswith(b"{", start)):
        return None
    try:
        json.loads(data[start:])
    except (ValueError, RecursionError):
        return RawText.of(data[:start])
    return None
