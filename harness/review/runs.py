"""Finding the runs to review or count."""

from collections.abc import Hashable, Sequence
from pathlib import Path

from harness.store.folder import Run
from harness.store.manifest import read_manifest


def find_runs(folders: Sequence[Path]) -> tuple[list[Run], int]:
    """The runs in or under these folders, without their replies, and how many a later regrade stands in for."""
    found = {path.resolve(): path for folder in folders for path in _under(folder)}
    runs = [Run(folder, read_manifest(folder), {}, 0) for folder in found.values()]
    latest: dict[Hashable, Run] = {}
    for run in runs:
        origin = run.manifest.origin
        latest[origin] = max(run, latest.get(origin, run), key=_age)
    return list(latest.values()), len(runs) - len(latest)


def is_copy(path: Path) -> bool:
    """Whether this file of a suite lies in a run folder."""
    suite = path.resolve().parent.parent
    return suite.name == "suite" and (suite.parent / "run.json").exists()


def _under(folder: Path) -> list[Path]:
    """A folder of runs yields those that are finished. Any other is taken for a run, and must prove to be one."""
    if (folder / "run.json").exists():
        return [folder]
    finished = (path.parent for depth in ("*", "*/*") for path in folder.glob(f"{depth}/results.jsonl"))
    return sorted(path for path in finished if (path / "run.json").exists()) or [folder]


def _age(run: Run) -> tuple[str, int]:
    return run.manifest.created, (run.folder / "run.json").stat().st_mtime_ns
