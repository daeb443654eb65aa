"""Changing a user's file in place. All else in it stays as they wrote it, with its encoding and line ends."""

import json
from collections.abc import Iterable, Iterator
from itertools import zip_longest
from pathlib import Path
from typing import Any
from unicodedata import normalize

from harness.files import dumps, read_bytes, read_jsonl, write_text
from harness.records import InputError, Json
from harness.suite.fields import as_text


def find_records(path: Path, ids: Iterable[str]) -> dict[str, Json]:
    """Those records of a JSON Lines file or array that have one of these ids."""
    wanted, problems = set(ids), list[str]()
    records = read_jsonl(path, problems) if wanted and path.exists() else ()
    found = {id: record | {"id": id} for _, record in records if (id := as_text(record.get("id"))) and id in wanted}
    if problems:
        raise InputError(*problems)
    return found


def put_records(path: Path, records: dict[str, Json]) -> None:
    """Each record takes the place of the one with its id, or else goes last."""
    if not records:
        return
    text, encoding, newline = _read(path)
    parts, copied, end, new = [], 0, 0, dict(records)
    for start, end, old in _spans(text):
        if record := new.pop(normalize("NFC", as_text(old.get("id")) or ""), None):
            parts += [text[copied:start], dumps(_ordered_like(old, record) | {"id": old["id"]})]
            copied = end
    added = [dumps(record) for record in new.values()]
    if added and text.lstrip().startswith("["):
        last = end or text.index("[") + 1
        parts += [text[copied:last], "," * bool(end), newline, f",{newline}".join(added), text[last:]]
    else:
        parts += [text[copied:], *_after(text, added, newline)]
    _write(path, parts, encoding)


def append_lines(path: Path, lines: list[str]) -> None:
    """All of them or, after a kill, none."""
    if lines:
        text, encoding, newline = _read(path)
        _write(path, [text, *_after(text, lines, newline)], encoding)


def _read(path: Path) -> tuple[str, str, str]:
    """A file's text untouched, its encoding and its line end."""
    data = read_bytes(path) if path.exists() else b""
    encoding = json.detect_encoding(data)
    text = data.decode(encoding)
    return text, encoding, "\r\n" if "\r\n" in text else "\n"


def _write(path: Path, parts: list[str], encoding: str) -> None:
    """A link is followed only to a file of its own kind: a suite is data, and must not reach a script."""
    target = path.resolve() if path.resolve().suffix == path.suffix else path
    mode = target.stat().st_mode if target.exists() else None
    write_text(target, parts, encoding)
    if mode:
        target.chmod(mode)


def _after(text: str, lines: list[str], newline: str) -> list[str]:
    unfinished = bool(lines and text) and not text.endswith("\n")
    return [line + newline for line in [""] * unfinished + lines]


def _spans(text: str) -> Iterator[tuple[int, int, Json]]:
    decode, end = json.JSONDecoder().raw_decode, 0
    while (start := text.find("{", end)) >= 0:
        record, end = decode(text, start)
        yield start, end, record


def _ordered_like(old: Any, new: Any) -> Any:
    """`new` with its fields in the user's order, so that a diff shows only what changed."""
    if isinstance(old, dict) and isinstance(new, dict):
        return {name: _ordered_like(old.get(name), new[name]) for name in (*old, *new) if name in new}
    if isinstance(old, list) and isinstance(new, list):
        return [_ordered_like(*pair) for pair in zip_longest(old[: len(new)], new)]
    return new
