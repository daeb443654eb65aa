"""Creating and opening run folders. None is ever overwritten."""

import os
import re
import time
from collections.abc import Container
from itertools import count
from pathlib import Path
from typing import BinaryIO, NamedTuple

from harness.files import lock, way_to, write_text
from harness.records import InputError
from harness.store.journal import Journal, Replies, format_row, read_journal
from harness.store.manifest import Manifest, now, read_manifest
from harness.suite.contents import Paths, Suite
from harness.suite.save import save_suite


class Run(NamedTuple):
    folder: Path
    manifest: Manifest
    replies: Replies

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

    def open_journal(self) -> Journal:
        return Journal(self.folder / "replies.jsonl")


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


def hold(folder: Path) -> BinaryIO:
    """Keep every other process from writing here until the returned file is closed."""
    return lock(folder / ".lock", f"{folder}: another harness process is working here; wait for it to end")


def create_run(folder: Path, manifest: Manifest, source: Paths, suite: Suite, replies: Replies) -> Run:
    located = {part: way_to(path, folder) for part, path in source._asdict().items()}
    manifest = manifest._replace(source=manifest.source | located, created=now())
    journal = folder / "replies.jsonl"
    if journal.exists():  # Another process claimed the same empty folder, and was quicker.
        raise InputError(f"{folder}: holds a run already; name a new folder")
    save_suite(suite, folder / "suite")
    write_text(journal, (format_row(at, *saved) for at, steps in replies.items() for saved in steps.items()))
    manifest.save(folder)  # Last: a folder with a run.json is whole.
    return Run(folder, manifest, replies)


def peek_run(folder: Path) -> Run:
    """A run without its replies."""
    return Run(folder, read_manifest(folder), {})


def open_run(folder: Path, only: Container[str] | None = None) -> Run:
    return Run(folder, read_manifest(folder), read_journal(folder / "replies.jsonl", only))
