"""`results.jsonl` and `known.jsonl`: the grades, and the findings that a later run may excuse."""

import json
from collections.abc import Iterable
from pathlib import Path

from harness.files import dumps, read_jsonl, write_text
from harness.records import Finding, Hold, InputError, Json, Result
from harness.suite.fields import as_text


def finding_json(finding: Finding) -> Json:
    owner, kind, detail, severity, certainty, subject, value = finding
    return {
        "owner": owner,
        "kind": kind,
        "severity": severity,
        "certainty": certainty,
        "detail": detail,
        "subject": subject,
        "value": value,
    }


def write_results(folder: Path, results: Iterable[Result]) -> None:
    write_text(folder / "results.jsonl", map(_format_result, results))


def _format_result(result: Result) -> str:
    row: Json = {name: value for name, value in zip(Result._fields, result, strict=True) if value is not None}
    row["findings"] = [finding_json(finding) for finding in result.findings]
    if held := result.held:
        row["held"] = {"under_entry": held.under_entry, "under_fix": held.under_fix, "fix": held.fix}
    return dumps(row) + "\n"


def _parse_result(row: Json) -> Result:
    row["findings"] = tuple(Finding(**finding) for finding in row["findings"])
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
