"""`disputes.json`: where the second reader of a `check` differs from the key, kept for `review`."""

import json
import os
from collections.abc import Iterable
from pathlib import Path

from harness.files import dumps, read_text, way_to, write_text
from harness.records import Finding, InputError, Json
from harness.store.results import finding_json
from harness.suite.contents import Paths

Witnessed = tuple[str, str, Finding, Json | None]  # a case's id, a hash of it and its entry, the finding, and the fix
FILE = "disputes.json"


def is_a_check(folder: Path) -> bool:
    return (folder / FILE).is_file()


def save_disputes(folder: Path, suite: Paths, disputes: Iterable[Witnessed]) -> None:
    rows = [{"id": id, "basis": basis, "finding": finding_json(one), "fix": fix} for id, basis, one, fix in disputes]
    write_text(folder / FILE, [dumps({"suite": [way_to(path, folder) for path in suite], "disputes": rows}), "\n"])


def read_disputes(folder: Path) -> tuple[Paths, list[Witnessed]]:
    try:
        record = json.loads(read_text(folder / FILE))
        suite = Paths(*(Path(os.path.normpath(folder.resolve() / path)) for path in record["suite"]))
        return suite, [(row["id"], row["basis"], Finding(**row["finding"]), row["fix"]) for row in record["disputes"]]
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(f"{folder / FILE}: damaged ({error}); `harness check --out {folder}` makes it anew") from None
