"""`run.json`: how a run was made. It holds no secret, and nothing in it is ever executed.

Format 2 only adds fields to format 1, here and in the journal and the results. Each has a default that its reader
fills in, which is the whole migration.
"""

import json
import os
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from harness.files import read_text, write_text
from harness.records import SEVERITIES, Facts, InputError, Json, Severity, Text
from harness.version import __version__

FORMAT = 2


class Plan(NamedTuple):
    """What decides the replies. A resumed run and all shards of one run must agree on it."""

    model: str
    pipeline: str = "direct"
    reviewer: str | None = None
    judge: str | None = None
    grader: str | None = None
    repeat: int = 1
    only: Sequence[str] | None = None
    tag: Sequence[str] | None = None
    shard: Sequence[int] | None = None  # I, N
    max_tokens: int | None = None
    temperature: float | None = None
    param: Sequence[str] | None = None  # as typed, but for secrets
    body: str | None = None  # its hash
    base_url: bool = False  # whether a provider's calls went to another server than its own
    own_catalog: bool = False
    vendor: str = ""
    judge_vendor: str = ""
    second_reader: str | None = None
    has_tools: bool = False  # whether the model was able to call them


class Gate(NamedTuple):
    """What turns the grades into a verdict and a cost."""

    fail_on: Severity = "critical"
    min_settled: float = 50
    known: Sequence[Sequence[str]] | None = (
        None  # id, kind, subject, and the value unless a release before 0.2 wrote it
    )
    prices: Sequence[float] | None = None  # per million input, output and cached tokens
    max_missed: float = 5


class Manifest(NamedTuple):
    suite: str
    plan: Plan
    gate: Gate
    hashes: dict[str, str]  # of the suite's copy
    asked: dict[str, str]  # of the suite that the model saw; a regrade keeps these
    source: Json  # the suite's files, relative to the run folder, and the settings that they were read with
    remarks: Sequence[Text]
    origin: str  # shared by a run and its regrades
    created: str = ""
    orphans: int = 0  # the key's entries that have no case, unless the key was named
    plain_cases: bool = False  # whether conversations and open orders were asked as single messages

    def save(self, folder: Path) -> None:
        fields = self._asdict() | {"plan": self.plan._asdict(), "gate": self.gate._asdict()}
        record = {"format": FORMAT, "harness": __version__, **fields}
        write_text(folder / "run.json", [json.dumps(record, ensure_ascii=False, indent=2), "\n"])


def new_origin() -> str:
    return os.urandom(8).hex()


def now() -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())


def read_manifest(folder: Path) -> Manifest:
    path = folder / "run.json"
    if not path.is_file():
        raise InputError(f"{folder}: not a run folder (it has no run.json); name one that `harness run` wrote")
    try:
        record = json.loads(read_text(path))
        if record["format"] > FORMAT:
            raise InputError(f"{path}: written by a newer harness ({record.get('harness')}); upgrade to read it")
        record |= {"plan": Plan(**record["plan"]), "gate": Gate(**record["gate"])}
        record.setdefault("plain_cases", record["format"] == 1)
        record["remarks"] = Facts.from_json(record["remarks"])
        manifest = Manifest(**{name: record[name] for name in Manifest._fields if name in record})
        plain_name = Path(manifest.suite).name == manifest.suite
        if not (plain_name and manifest.plan.repeat >= 1 and manifest.gate.fail_on in SEVERITIES):
            raise ValueError("a setting is out of range")
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(f"{path}: damaged ({error}); restore it, or start a new run") from None
    return manifest
