"""Findings on disk: a run's `results.jsonl` and `known.jsonl`, and the `disputes.json` of a check."""

import json
import os
from collections.abc import Callable, Iterable
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from harness.files import dumps, read_jsonl, read_text, way_to, write_text
from harness.records import Facts, Finding, Hold, InputError, Json, Result
from harness.suite.contents import Paths
from harness.suite.fields import as_text

Wording = Callable[[Facts], str]
DISPUTES = "disputes.json"


class SavedDispute(NamedTuple):
    """Where the second reader of a check differs from the key."""

    id: str
    version: str  # of the case and its entry at that time
    finding: Finding
    fix: Json | None


def finding_json(finding: Finding, word: Wording) -> Json:
    """`detail` is for people and scripts; we read back only the facts."""
    owner, kind, facts, severity, certainty, subject, value, turn = finding
    graded = {"owner": owner, "kind": kind, "severity": severity, "certainty": certainty}
    return graded | {"detail": word(facts), "subject": subject, "value": value, "turn": turn, "facts": facts}


def _parse_finding(row: Json) -> Finding:
    detail = row.pop("detail")
    row["facts"] = Facts.from_json(row["facts"]) if "facts" in row else Facts("verbatim", text=detail)
    return Finding(**row)


def write_results(folder: Path, results: Iterable[Result], word: Wording) -> None:
    write_text(folder / "results.jsonl", (_format_result(result, word) for result in results))


def _format_result(result: Result, word: Wording) -> str:
    """The id is set before the other fields, which most results have alike."""
    format_fields = _format_fields if result.findings or result.held else _format_usual_fields
    return f'{{"id": {dumps(result.id)}, {format_fields(result[1:], word)}}}\n'


def _format_fields(values: tuple[object, ...], word: Wording) -> str:
    """All of a result but its id, as the inside of a JSON object."""
    row: Json = {name: value for name, value in zip(Result._fields[1:], values, strict=True) if value is not None}
    row["findings"] = [finding_json(finding, word) for finding in row["findings"]]
    if held := row.get("held"):
        row["held"] = {"under_entry": held.under_entry, "under_fix": held.under_fix, "fix": held.fix}
    return dumps(row)[1:-1]


_format_usual_fields = lru_cache(256)(_format_fields)


def _parse_result(row: Json) -> Result:
    row["findings"] = tuple(map(_parse_finding, row["findings"]))
    if held := row.get("held"):
        row["held"] = Hold(held["under_entry"], held["under_fix"], dumps(held["fix"]))
    return Result(**row)


def read_results(folder: Path) -> list[Result]:
    path = folder / "results.jsonl"
    if not (path.is_file() and path.stat().st_size):
        raise InputError(f"{folder}: the run is not finished; finish it with `harness run --resume {folder}`")
    try:
        with path.open("rb") as file:
            return [_parse_result(json.loads(line)) for line in file]
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(f"{path}: damaged ({error}); `harness regrade {folder}` makes it anew") from None


def read_verdict(folder: Path) -> str:
    """The one that the run was given."""
    try:
        return str(json.loads(read_text(folder / "summary.json"))["verdict"])
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(f"{folder}: its summary is damaged ({error}); `harness regrade` makes it anew") from None


def write_known(folder: Path, known: Iterable[tuple[str, str, str, str]]) -> None:
    rows = ({"id": id, "kind": kind, "sku": sku, "value": value} for id, kind, sku, value in sorted(set(known)))
    write_text(folder / "known.jsonl", (dumps(row) + "\n" for row in rows))


def read_known(path: Path) -> list[list[str]]:
    problems: list[str] = []
    known = []
    for line, row in read_jsonl(path, problems):
        id, kind, sku = as_text(row.get("id")), as_text(row.get("kind")), as_text(row.get("sku") or "")
        if not id or not kind or sku is None:
            raise InputError(f'{path}:{line}: expected "id", "kind" and "sku"; use the known.jsonl of a run folder')
        known.append([id, kind, sku, str(row["value"])] if "value" in row else [id, kind, sku])
    if problems:
        raise InputError(*problems)
    return known


def write_disputes(
    folder: Path, suite: Paths, options: Path | None, disputes: Iterable[SavedDispute], word: Wording
) -> None:
    rows = [dispute._asdict() | {"finding": finding_json(dispute.finding, word)} for dispute in disputes]
    write_text(
        folder / DISPUTES,
        [
            dumps(
                {
                    "suite": [way_to(path, folder) for path in suite],
                    "options": options and way_to(options, folder),
                    "disputes": rows,
                }
            ),
            "\n",
        ],
    )


def read_disputes(folder: Path) -> tuple[Paths, Path | None, list[SavedDispute]]:
    """The suite that was checked, the options that a flag named, and the disputes."""
    try:
        record = json.loads(read_text(folder / DISPUTES))
        suite = Paths(*(Path(os.path.normpath(folder.resolve() / path)) for path in record["suite"]))
        options = folder / record["options"] if record.get("options") else None
        return (
            suite,
            options,
            [SavedDispute(**row | {"finding": _parse_finding(row["finding"])}) for row in record["disputes"]],
        )
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(f"{folder / DISPUTES}: damaged ({error}); `harness check --out {folder}` mends it") from None
