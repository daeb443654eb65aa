"""Changing a user's file in place. All else in it stays as they wrote it, with its encoding and line ends."""

import json
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import zip_longest
from pathlib import Path
from typing import Any, NamedTuple
from unicodedata import normalize

from harness.files import canonical, composed, digest, dumps, read_bytes, read_jsonl, write_text
from harness.records import InputError, Json
from harness.suite.fields import as_text


class RecordSpan(NamedTuple):
    """A record, and where it lies in its file's text."""

    start: int
    end: int
    record: Json


class Edit(NamedTuple):
    """One record in the place of the lines with its id."""

    was: list[str]  # their hashes
    now: Json

    def fits(self, versions: Sequence[Json]) -> bool:
        """False once a line was edited or deleted by hand, which is never undone."""
        known = {*self.was, record_hash(self.now)}
        return known.issuperset(map(record_hash, versions)) if versions else not self.was


class Edits(NamedTuple):
    entries: dict[str, Edit]
    cases: dict[str, Edit]
    rules: list[tuple[str, str]]  # the hash of a line, or nothing for a new one, and what it is to be


def record_hash(record: Json) -> str:
    return digest([canonical(record)])


def find_versions(path: Path, ids: Iterable[str], problems: list[str]) -> dict[str, list[Json]]:
    """Those records of a JSON Lines file or array that have one of these ids. A merge can leave several with one."""
    wanted, found = set(ids), defaultdict(list)
    for _, record in read_jsonl(path, problems) if wanted and path.exists() else ():
        if (id := as_text(record.get("id"))) and id in wanted:
            found[id].append(record | {"id": id})
    return dict(found)


def find_records(path: Path, ids: Iterable[str]) -> dict[str, Json]:
    problems: list[str] = []
    found = find_versions(path, ids, problems)
    if problems:
        raise InputError(*problems)
    return {id: versions[0] for id, versions in found.items()}


def edits_fit(path: Path, edits: Mapping[str, Edit]) -> bool:
    return not edits or len(_fitting(path, _read(path)[0], edits)) == len(edits)


def put_records(path: Path, edits: Mapping[str, Edit]) -> None:
    """Carry out the edits that fit. A new record goes last. Doing so twice changes nothing."""
    if not edits:
        return
    text, encoding, newline = _read(path)
    fitting, changes, added = _fitting(path, text, edits), [], []
    for id, spans in fitting.items():
        if not spans:
            added.append(dumps(edits[id].now))
            continue
        kept = next((span for span in spans if _as_read(id, span.record) == edits[id].now), None)
        if kept is None:
            kept = spans[0]
            record = _ordered_like(kept.record, edits[id].now) | {"id": kept.record["id"]}
            changes.append((kept.start, kept.end, dumps(record)))
        changes += [(span.start, _past_line_end(text, span.end), "") for span in spans if span is not kept]
    parts, copied = [], 0
    for start, end, new in sorted(changes):
        parts += [text[copied:start], new]
        copied = end
    text = "".join([*parts, text[copied:]])
    _write(path, _with_records(text, added, newline), encoding)


def _with_records(text: str, records: list[str], newline: str) -> list[str]:
    """The parts of a file of JSON Lines, or of a JSON array, with these records at its end."""
    if not (records and _is_array(text)):
        return [text, *_to_append(text, records, newline)]
    if "}" in text:
        end, separator = text.rindex("}") + 1, ","
    else:
        end, separator = text.index("[") + 1, ""
    return [text[:end], separator, newline, f",{newline}".join(records), text[end:]]


def _fitting(path: Path, text: str, edits: Mapping[str, Edit]) -> dict[str, list[RecordSpan]]:
    """Where the records of each edit that fits are."""
    spans: dict[str, list[RecordSpan]] = {id: [] for id in edits}
    try:
        for span in _quick_spans(text, edits) or _spans(text):
            if (id := normalize("NFC", as_text(span.record.get("id")) or "")) in spans:
                spans[id].append(span)
    except ValueError as error:
        raise InputError(f"{path}: not valid JSON ({error}); mend it, and try again") from None
    return {id: some for id, some in spans.items() if edits[id].fits([_as_read(id, one.record) for one in some])}


def _as_read(id: str, record: Json) -> Json:
    return {**composed(record), "id": id}


def _past_line_end(text: str, end: int) -> int:
    found = re.compile(r"[ \t]*,?[ \t]*(\r?\n)?").match(text, end)
    return found.end() if found else end


def has_a_record_a_line(path: Path) -> bool:
    text, encoding, _ = _read(path)
    is_plain = encoding.startswith("utf-8") and not _is_array(text)
    return is_plain and all(line[0] + line[-1] == "{}" for line in map(str.strip, text.split("\n")) if line)


def put_lines(path: Path, edits: Sequence[tuple[str, str]]) -> None:
    """See `Edits.rules`. Doing so twice changes nothing."""
    if edits:
        text, encoding, newline = _read(path)
        text = with_lines(text, edits, newline)
        _write(path, [text], encoding)


def with_lines(text: str, edits: Sequence[tuple[str, str]], newline: str = "\n") -> str:
    if replaced := {old: new for old, new in edits if old}:
        text = re.sub(r"[^\r\n]+", lambda line: replaced.get(line_hash(line[0]), line[0]), text)
    present = set(normalize("NFC", text).splitlines())
    return "".join([text, *_to_append(text, [new for old, new in edits if not old and new not in present], newline)])


def line_hash(line: str) -> str:
    return digest([normalize("NFC", line.strip())])


def write_lines(path: Path, lines: Iterable[str]) -> None:
    """In the place of all that the file holds."""
    _, encoding, newline = _read(path)
    _write(path, [line + newline for line in lines], encoding)


def append_lines(path: Path, lines: list[str]) -> None:
    """All of them or, after a kill, none."""
    if lines:
        text, encoding, newline = _read(path)
        _write(path, [text, *_to_append(text, lines, newline)], encoding)


def _read(path: Path) -> tuple[str, str, str]:
    """A file's text untouched, its encoding and its line end."""
    data = read_bytes(path) if path.exists() else b""
    encoding = json.detect_encoding(data)
    text = data.decode(encoding)
    first_line_end = max(text.find("\n"), 0)
    return text, encoding, "\r\n" if text.endswith("\r", 0, first_line_end) else "\n"


def _write(path: Path, parts: list[str], encoding: str) -> None:
    """A link is followed only to a file of its own kind: a suite is data, and must not reach a script."""
    target = path.resolve() if path.resolve().suffix == path.suffix else path
    mode = target.stat().st_mode if target.exists() else None
    write_text(target, parts, encoding)
    if mode:
        target.chmod(mode)


def _to_append(text: str, lines: list[str], newline: str) -> list[str]:
    """The lines with their ends, after one for the text's own last line if that lacks it."""
    ended = [line + newline for line in lines]
    return [newline, *ended] if lines and text and not text.endswith("\n") else ended


def _is_array(text: str) -> bool:
    return bool(re.match(r"\s*\[", text))


def _spans(text: str) -> Iterator[RecordSpan]:
    decode, end = json.JSONDecoder().raw_decode, 0
    while (start := text.find("{", end)) >= 0:
        record, end = decode(text, start)
        yield RecordSpan(start, end, record)


def _quick_spans(text: str, ids: Collection[str]) -> list[RecordSpan]:
    """A single ruling's lines, without parsing the others. Empty where a search of the text cannot tell."""
    if len(ids) != 1 or _is_array(text):
        return []
    [id], spans = ids, {}
    for spelling in {dumps(id), json.dumps(id)}:
        for found in re.finditer(re.escape(spelling), text):
            if text[start := text.rfind("\n", 0, found.start()) + 1] != "{":
                return []
            record, end = json.JSONDecoder().raw_decode(text, start)
            if record.get("id") == id:
                spans[start] = RecordSpan(start, end, record)
    return sorted(spans.values())


def _ordered_like(old: Any, new: Any) -> Any:
    """`new` with its fields in the user's order, so that a diff shows only what changed."""
    if isinstance(old, dict) and isinstance(new, dict):
        return {name: _ordered_like(old.get(name), new[name]) for name in (*old, *new) if name in new}
    if isinstance(old, list) and isinstance(new, list):
        return [_ordered_like(*pair) for pair in zip_longest(old[: len(new)], new)]
    return new
