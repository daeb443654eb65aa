"""Reading and writing text and JSON Lines, the same way everywhere."""

import json
import os
import re
import sys
from collections.abc import Iterable, Iterator
from hashlib import sha256
from importlib import import_module
from pathlib import Path
from typing import Any, BinaryIO, NoReturn
from unicodedata import is_normalized, normalize

from harness.records import InputError, Json

MAX_FILE_BYTES = 256 * 2**20
MAX_LINE_CHARS = 8_000_000
MAX_BAD_LINES = 20  # past this many, the file is not JSON Lines at all
UTF8_FIX = "save it as UTF-8"

dumps = json.JSONEncoder(ensure_ascii=False, check_circular=False).encode
canonical = json.JSONEncoder(ensure_ascii=False, check_circular=False, sort_keys=True).encode


def to_bytes(text: str) -> bytes:
    """UTF-8. Half a surrogate pair becomes its escape, which JSON reads back as it was."""
    return text.encode("utf-8", "backslashreplace")


def digest(parts: Iterable[str]) -> str:
    """A short hash of content, never of a file's bytes: other line ends are no change."""
    hashed = sha256()
    for part in parts:
        hashed.update(to_bytes(part + "\0"))
    return hashed.hexdigest()[:16]


def read_bytes(path: Path) -> bytes:
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise InputError(f"{path}: the file is over the limit of {MAX_FILE_BYTES >> 20} MB; split it")
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror}); check the path") from None


def read_text(path: Path, encoding: str | None = None, fix: str = UTF8_FIX) -> str:
    """A file's text, with Hangul composed and every line end a newline."""
    return normalize("NFC", _decode_file(path, encoding, fix))


def _decode_file(path: Path, encoding: str | None, fix: str) -> str:
    data = read_bytes(path)
    try:
        text = data.decode(encoding or json.detect_encoding(data))
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(f"{path}:{line}: the text is not {encoding or 'UTF-8'}; {fix}") from None
    except LookupError:
        raise InputError(f'{path}: unknown encoding "{encoding}"; try cp949 or cp1252') from None
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def write_text(path: Path, parts: Iterable[str], encoding: str = "utf-8") -> None:
    """Replace a file whole: a kill leaves the old one or the new one."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        with partial.open("w", encoding=encoding, errors="backslashreplace", newline="") as file:
            file.writelines(parts)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def way_to(path: Path, folder: Path) -> str:
    """A path as a file in `folder` keeps it: relative where it can be, so that a project can move."""
    path, folder = path.resolve(), folder.resolve()
    return Path(os.path.relpath(path, folder) if path.drive == folder.drive else path).as_posix()


def lock(path: Path, busy: str) -> BinaryIO:
    """Hold a lock until the returned file is closed or the process dies."""
    file = path.open("ab")
    try:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(file.fileno(), msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except (BlockingIOError, PermissionError):
        file.close()
        raise InputError(busy) from None
    return file


class RepeatedField(ValueError):
    """A JSON object gives one field two values."""


def unique_fields(pairs: list[tuple[str, Any]]) -> Json:
    """A JSON decoder's hook for objects. Left alone, the decoder would keep a field's last value in silence."""
    fields = dict(pairs)
    if len(fields) < len(pairs):
        written: dict[str, str] = {}  # as text, since True == 1
        for name, value in pairs:
            text = canonical(value)
            if written.setdefault(name, text) != text:
                raise RepeatedField(f'"{name[:40]}" is given twice, with different values')
    return fields


def _no_constant(name: str) -> NoReturn:
    raise ValueError(f"{name} is not a JSON value; use a number or null")


_decode = json.JSONDecoder(object_pairs_hook=unique_fields, parse_constant=_no_constant).raw_decode
_next_value = re.compile(r"[^\s,\ufeff]").search  # A merge can repeat the first line, with its byte order mark.


def read_jsonl(path: Path, problems: list[str]) -> Iterator[tuple[int, Json]]:
    """Each object of a JSON Lines file or a JSON array, with its line. What is bad goes to `problems`."""
    text = _decode_file(path, None, UTF8_FIX)
    # Values are composed, never the JSON itself, where an accent could join the "n" of an escape.
    is_composed = is_normalized("NFC", text)
    start, stop, line, counted, bad = 0, len(text), 1, 0, 0
    if opening := re.match(r"\s*\[", text):
        start, stop = opening.end(), len(text.rstrip().removesuffix("]"))
    while (found := _next_value(text, start, stop)) and bad < MAX_BAD_LINES:
        start = found.start()
        line, counted = line + text.count("\n", counted, start), start
        try:
            value, end = _decode(text, start)
            if not isinstance(value, dict):
                raise ValueError('expected an object, such as {"id": …}')
            if end - start > MAX_LINE_CHARS:
                raise ValueError(f"the record is over the limit of {MAX_LINE_CHARS:,} characters; shorten it")
        except (ValueError, RecursionError) as error:
            problems.append(f"{path}:{line}: {_explain(error)}")
            start, bad = text.find("\n{", start) + 1 or len(text), bad + 1
        else:
            yield line, value if is_composed and text.find("\\u", start, end) < 0 else composed(value)
            start = end


def composed(value: Any) -> Any:
    """A JSON value with its Hangul composed, as it reads back from a file."""
    if isinstance(value, dict):
        return {normalize("NFC", name): composed(member) for name, member in value.items()}
    if isinstance(value, list):
        return [composed(member) for member in value]
    return normalize("NFC", value) if isinstance(value, str) else value


def _explain(error: Exception) -> str:
    if isinstance(error, json.JSONDecodeError):
        near = error.doc[max(error.pos - 20, 0) : error.pos + 10]
        return f"not valid JSON ({error.msg.removesuffix(' at')} near {near!r}); write one JSON object a line"
    if isinstance(error, RepeatedField):
        return f"{error}; keep one"
    return "the record is nested too deeply" if isinstance(error, RecursionError) else str(error)


def resolve_name(name: str) -> Any:
    """What MODULE:NAME stands for. Importing `pkgutil` for its call of this name would slow every command."""
    module, _, attribute = name.partition(":")
    return getattr(import_module(module), attribute)
