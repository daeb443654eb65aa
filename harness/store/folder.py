"""Creating and opening run folders. None is ever overwritten."""

import os
import re
import time
from collections.abc import Container, Iterator, Sequence
from itertools import count
from pathlib import Path
from typing import BinaryIO, NamedTuple

from harness.files import lock, way_to
from harness.records import InputError, Json
from harness.store.journal import Journal
from harness.store.manifest import Manifest, Plan, now, read_manifest
from harness.suite.contents import Paths, Suite
from harness.suite.load import NAMED_FILES
from harness.suite.save import save_suite
from harness.suite.settings import read_settings

HUNT_PLAN = "hunt-plan.json"  # only a hunt's folder has it


class Run(NamedTuple):
    folder: Path
    manifest: Manifest

    @property
    def cases(self) -> Path:
        """The cases file of the run's own copy of the suite."""
        return self.folder / "suite" / "cases" / f"{self.manifest.suite}.jsonl"

    @property
    def key(self) -> Path:
        return self.folder / "suite" / "answer_keys" / self.cases.name

    @property
    def source(self) -> Paths:
        """Where the suite lay when the run was made."""
        here = self.folder.resolve()
        return Paths(*(Path(os.path.normpath(here / self.manifest.source[part])) for part in Paths._fields))

    @property
    def is_hunt(self) -> bool:
        return (self.folder / HUNT_PLAN).exists()

    def settings(self) -> Json:
        """Those of its copy of the suite."""
        path = self.cases.with_suffix(".toml")
        return read_settings(path) if path.exists() else {}

    @property
    def named(self) -> dict[str, Path]:
        """The further files that flags named, such as the options."""
        source, here = self.manifest.source, self.folder.resolve()
        return {part: Path(os.path.normpath(here / source[part])) for part in NAMED_FILES if part in source}

    def read_journal(self, only: Container[str] | None = None) -> Journal:
        return Journal(self.folder / "replies.jsonl", only)


def file_name(text: str) -> str:
    """Text cut down to a name that every system allows."""
    return re.sub(r"[^\w-]+", "-", text).strip("-")[:60] or "run"


def claim(out: Path | None, name: str) -> Path:
    """Make the folder `out`, which must hold nothing, or else a new one under reports/."""
    stem = f"{time.strftime('%Y%m%d-%H%M%S')}-{file_name(name)}"
    for number in count(1):
        folder = out or Path("reports", stem if number == 1 else f"{stem}-{number}")
        try:
            folder.mkdir(parents=True)
        except FileExistsError:
            if not out:
                continue
            if not out.is_dir() or any(out.iterdir()):
                raise InputError(
                    f"{out}: exists already, and a run is never overwritten; name a new folder, or use --resume"
                ) from None
        except OSError as error:
            raise InputError(f"{folder}: cannot be made ({error.strerror}); name another with --out") from None
        break
    return folder


def lock_folder(folder: Path) -> BinaryIO:
    """Keep every other process from writing here until the returned file is closed."""
    return lock(folder / ".lock", f"{folder}: another harness process is working here; wait for it to end")


def create_run(
    folder: Path, manifest: Manifest, source: Paths, suite: Suite, earlier: Sequence[Journal] = ()
) -> tuple[Run, Journal]:
    """A new run, which starts with the calls of the `earlier` journals."""
    located = {part: way_to(path, folder) for part, path in source._asdict().items()}
    run = Run(folder, manifest._replace(source=manifest.source | located, created=now()))
    try:
        (folder / "replies.jsonl").touch(exist_ok=False)
    except FileExistsError:  # Another process claimed the same empty folder, and was quicker.
        raise InputError(f"{folder}: holds a run already; name a new folder") from None
    save_suite(suite, folder / "suite")
    journal = run.read_journal()
    for other in earlier:
        journal.copy_from(other)
    run.manifest.save(folder)  # Last: a folder with a run.json is whole.
    return run, journal


def open_run(folder: Path) -> Run:
    return Run(folder, read_manifest(folder))


def shard_problems(shards: Sequence[Run]) -> Iterator[str]:
    """Each missing, repeated or foreign shard."""
    first, total = shards[0], 0
    seen: dict[int, Path] = {}
    for run in shards:
        if not (shard := run.manifest.plan.shard):
            yield f"{run.folder}: not a shard; only runs made with --shard can be merged"
        elif differences := list(_differences(first, run)):
            yield f"{run.folder}: a shard of another run than {first.folder} (other {', '.join(differences)})"
        elif shard[0] in seen:
            yield f"{run.folder}: shard {shard[0]}/{shard[1]} is repeated; {seen[shard[0]]} has it too"
        else:
            seen[shard[0]], total = run.folder, shard[1]
    for number in range(1, total + 1):
        if number not in seen:
            yield f"shard {number}/{total} is missing; name its folder too"


def _differences(one: Run, other: Run) -> Iterator[str]:
    ours, theirs = one.manifest, other.manifest
    if ours.plan.shard and theirs.plan.shard and ours.plan.shard[1] != theirs.plan.shard[1]:
        yield "number of shards"
    for name, a, b in zip(Plan._fields, ours.plan, theirs.plan, strict=True):
        if name != "shard" and a != b:
            yield name.replace("_", " ")
    for part in ours.hashes:
        if (ours.hashes[part], ours.asked[part]) != (theirs.hashes[part], theirs.asked[part]):
            yield part
