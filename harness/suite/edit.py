"""Changing a user's file in place. All else in it stays as they wrote it, with its encoding and line ends."""

import json
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import zip_longest
from pathlib import Path
from typing import Any, NamedTuple
from unicodedata import normalize

from harness.files import canonical, composed, digest, dumps, read_jsonl, to_bytes
from harness.records import InputError, Json
from harness.suite.fields import as_text
from harness.suite.raw_text import RawText, bytes_in, is_utf8, read_raw, write_raw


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


class Rewrite:
    """A file of records as it will be after the edits that fit it. A new record goes last."""

    def __init__(self, path: Path, edits: Mapping[str, Edit]) -> None:
        self.path, self.edits = path, edits
        try:
            self._raw, found = _locate(bytes_in(path) if edits else b"", edits)
        except ValueError as error:
            raise InputError(f"{path}: not valid JSON ({error}); mend it, and try again") from None
        self._fitting = {
            id: spans for id, spans in found.items() if edits[id].fits([_as_read(id, span.record) for span in spans])
        }

    @property
    def all_fit(self) -> bool:
        return len(self._fitting) == len(self.edits)

    def save(self) -> None:
        """Making the same edits twice changes nothing."""
        if not self._fitting:
            return
        changes = [change for id, spans in self._fitting.items() if spans for change in self._changes(id, spans)]
        added = [dumps(self.edits[id].now) for id, spans in self._fitting.items() if not spans]
        text, parts, copied = self._raw.text, [], 0
        for start, end, new in sorted(changes):
            parts += [text[copied:start], new]
            copied = end
        write_raw(self.path, _with_records(self._raw.saying("".join([*parts, text[copied:]])), added))

    def _changes(self, id: str, spans: list[RecordSpan]) -> Iterator[tuple[int, int, str]]:
        """The start, end and new text of each. One line with the id is left."""
        now = self.edits[id].now
        kept = next((span for span in spans if _as_read(id, span.record) == now), None)
        if kept is None:
            kept = spans[0]
            yield kept.start, kept.end, dumps(_ordered_like(kept.record, now) | {"id": kept.record["id"]})
        yield from ((span.start, _past_line_end(self._raw.text, span.end), "") for span in spans if span is not kept)


def _with_records(raw: RawText, records: list[str]) -> RawText:
    """A file of JSON Lines, or of a JSON array, with these records at its end."""
    text, newline = raw.text, raw.newline
    if not (records and _is_array(text)):
        return raw.with_lines(records)
    if "}" in text:
        end, separator = text.rindex("}") + 1, ","
    else:
        end, separator = text.index("[") + 1, ""
    return raw.saying("".join([text[:end], separator, newline, f",{newline}".join(records), text[end:]]))


def _locate(data: bytes, ids: Collection[str]) -> tuple[RawText, dict[str, list[RecordSpan]]]:
    """Text that holds every record with these ids, and where they are in it. For one id, a few lines mostly do."""
    if len(ids) == 1 and is_utf8(data):
        [id] = ids
        with suppress(ValueError):  # A record takes several lines.
            if (raw := _lines_with(data, id)) is not None:
                found = _spans_by_id(raw.text, ids)
                if found[id] or not raw.text:
                    return raw, found
    raw = RawText.of(data)
    return raw, _spans_by_id(raw.text, ids)


def _lines_with(data: bytes, id: str) -> RawText | None:
    """From the first line that has the id to the last, or the file's end if none has. None if a search cannot tell."""
    spellings = {to_bytes(dumps(id)), to_bytes(json.dumps(id))}
    places = [at for one in spellings if (first := data.find(one)) >= 0 for at in (first, data.rfind(one))]
    if not places and re.fullmatch(r"[\w-]+", id, re.ASCII):  # It has one spelling, but may be a number or padded.
        places = [found.end() for found in re.finditer(rb'"id"\s*:\s*"?\s*%b\s*[",}]' % id.encode(), data)]
        if not places and data.startswith(b"{") and data.endswith(b"\n"):
            return RawText.part_of(data, len(data), len(data))
    if not places:
        return None
    start = data.rfind(b"\n", 0, min(places)) + 1
    end = data.find(b"\n", max(places)) + 1 or len(data)
    return RawText.part_of(data, start, end) if data.startswith(b"{", start) else None


def _spans_by_id(text: str, ids: Iterable[str]) -> dict[str, list[RecordSpan]]:
    spans: dict[str, list[RecordSpan]] = {id: [] for id in ids}
    for span in record_spans(text):
        if (id := normalize("NFC", as_text(span.record.get("id")) or "")) in spans:
            spans[id].append(span)
    return spans


def _as_read(id: str, record: Json) -> Json:
    return {**composed(record), "id": id}


def _past_line_end(text: str, end: int) -> int:
    found = re.compile(r"[ \t]*,?[ \t]*(\r?\n)?").match(text, end)
    return found.end() if found else end


def has_a_record_a_line(path: Path) -> bool:
    text, encoding, *_ = read_raw(path)
    is_plain = encoding.startswith("utf-8") and not _is_array(text)
    return is_plain and all(line[0] + line[-1] == "{}" for line in map(str.strip, text.split("\n")) if line)


def put_lines(path: Path, edits: Sequence[tuple[str, str]]) -> None:
    """See `Edits.rules`. Doing so twice changes nothing."""
    if edits:
        raw = read_raw(path)
        write_raw(path, raw.saying(edited_lines(raw.text, edits, raw.newline)))


def edited_lines(text: str, edits: Sequence[tuple[str, str]], newline: str = "\n") -> str:
    if replaced := {old: new for old, new in edits if old}:
        text = re.sub(r"[^\r\n]+", lambda line: replaced.get(line_hash(line[0]), line[0]), text)
    present = set(normalize("NFC", text).splitlines())
    added = [new for old, new in edits if not old and new not in present]
    return RawText(text, "utf-8", newline).with_lines(added).text


def line_hash(line: str) -> str:
    return digest([normalize("NFC", line.strip())])


def _is_array(text: str) -> bool:
    return bool(re.match(r"\s*\[", text))


def record_spans(text: str) -> Iterator[RecordSpan]:
    decode, end = json.JSONDecoder().raw_decode, 0
    while (start := text.find("{", end)) >= 0:
        record, end = decode(text, start)
        yield RecordSpan(start, end, record)


def _ordered_like(old: Any, new: Any) -> Any:
    """`new` with its fields in the user's order, so that a diff shows only what changed."""
    if isinstance(old, dict) and isinstance(new, dict):
        return {name: _ordered_like(old.get(name), new[name]) for name in (*old, *new) if name in new}
    if isinstance(old, list) and isinstance(new, list):
        return [_ordered_like(*pair) for pair in zip_longest(old[: len(new)], new)]
    return new
