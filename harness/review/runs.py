"""Finding the runs to review or count, and the suite that each is of."""

from collections import Counter
from collections.abc import Hashable, Sequence
from functools import cache
from itertools import product
from pathlib import Path

from harness.files import read_jsonl
from harness.store.folder import Run, open_run
from harness.suite.fields import as_text

MAX_DEPTH = 4  # as in reports/NAME/MODEL/run.json


def find_runs(folders: Sequence[Path]) -> list[Run]:
    """The runs in or under these folders, without their replies."""
    found = {path.resolve(): path for folder in folders for path in _under(folder)}
    return [open_run(folder) for folder in found.values()]


def folders_with_replies(roots: Sequence[Path]) -> list[Path]:
    """Every run or check, finished or not, a few levels down from these folders."""
    found: dict[Path, Path] = {}
    for root, depth, name in product(roots, range(MAX_DEPTH), ("run.json", "judge.jsonl", "second_reader.jsonl")):
        for file in root.glob("[!.]*/" * depth + name):
            found.setdefault(file.parent.resolve(), file.parent)
    return sorted(found.values())


def latest_regrades(runs: Sequence[Run]) -> list[Run]:
    """The latest regrade stands in for its run."""
    latest: dict[Hashable, Run] = {}
    for run in runs:
        origin = run.manifest.origin
        latest[origin] = max(run, latest.get(origin, run), key=made_at)
    return list(latest.values())


def runs_of(cases: Path, runs: Sequence[Run]) -> list[Run]:
    return [run for run in runs if _are_one_suite(cases, run.cases)]


def by_suite(runs: Sequence[Run]) -> dict[str, list[Run]]:
    """The runs of each suite, under its name, or under its place where another suite has that name too."""
    suites: list[list[Run]] = []
    for run in runs:
        if suite := next((suite for suite in suites if any(_is_rerun(run, other) for other in suite)), None):
            suite.append(run)
        else:
            suites.append([run])
    labels = [(run.manifest.suite, str(run.source.cases), str(run.cases)) for run, *_ in suites]
    uses = Counter(label for choices in labels for label in choices)
    return {min(choices, key=uses.__getitem__): suite for choices, suite in zip(labels, suites, strict=True)}


def _is_rerun(run: Run, other: Run) -> bool:
    ours, theirs = ((one.manifest.suite, one.manifest.hashes["cases"]) for one in (run, other))
    return ours == theirs or _are_one_suite(run.cases, other.cases)


def _are_one_suite(cases: Path, other: Path) -> bool:
    """One name, and half the cases in common: suites grow and runs move, and every draft has the same name and ids."""
    if cases.stem != other.stem:
        return False
    ours, theirs = _messages(cases), _messages(other)
    return 2 * len(ours & theirs) >= min(len(ours), len(theirs))


@cache
def _messages(cases: Path) -> set[int]:
    return {hash((as_text(case.get("id")), str(case.get("input")))) for _, case in read_jsonl(cases, [])}


def _under(folder: Path) -> list[Path]:
    """A folder of runs yields those that are finished. Any other is taken for a run, and must prove to be one."""
    if (folder / "run.json").exists():
        return [folder]
    finished = (path.parent for depth in ("*", "*/*") for path in folder.glob(f"{depth}/results.jsonl"))
    return sorted(path for path in finished if (path / "run.json").exists()) or [folder]


def made_at(run: Run) -> tuple[str, int]:
    return run.manifest.created, (run.folder / "run.json").stat().st_mtime_ns
