"""The commands that a report advises, ready to paste."""

import shlex
import sys
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from harness.records import BUILT_IN, InputError, Json
from harness.running.recall import RECALLED, must_be_named
from harness.store.folder import Run
from harness.store.manifest import Gate, Plan
from harness.suite.contents import Paths
from harness.suite.load import NAMED_FILES, Overrides, locate

GivenFlags = Mapping[str, Sequence[str]]  # as the user gave them, the options that a run folder cannot supply
BLANK = "THE_SAME_"  # starts a word that the user must replace


def flag(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def command_line(*words: object) -> str:
    """A command that can be pasted into the user's shell."""
    texts = ["harness", *map(str, words)]
    if sys.platform == "win32":
        from subprocess import list2cmdline

        return list2cmdline(texts)
    return shlex.join(texts)


def resume(run: Run, flags: GivenFlags) -> str:
    return command_line("hunt" if run.is_hunt else "run", "--resume", run.folder, *_named_again(run, flags))


def rerun(run: Run, flags: GivenFlags) -> str:
    """The same exam again, set against this run."""
    plan, gate, named = run.manifest.plan, run.manifest.gate, must_be_named(run.manifest.plan)
    given = {name: getattr(plan, name) for name in ("model", "pipeline", *RECALLED) if name not in named}
    given |= {name: getattr(gate, name) for name in ("fail_on", "min_settled", "max_missed")}
    given["shard"] = plan.shard and "/".join(map(str, plan.shard))
    defaults = Plan._field_defaults | Gate._field_defaults
    words: list[object] = []
    for name, value in given.items():
        if value != defaults.get(name):
            for one in value if isinstance(value, list) else [value]:
                words += [flag(name), one]
    if gate.known is not None:
        words += _as_given("known", flags)
    return command_line("run", *suite_of(run), *words, *_named_again(run, flags), "--against", run.folder)


def regrade(run: Run, *more: object) -> str:
    """With the built-in grader, which needs no code to be named."""
    grader = ["--grader", BUILT_IN] if run.manifest.plan.grader else []
    return command_line("regrade", run.folder, *more, *grader)


def check(run: Run) -> str:
    return command_line("check", *suite_of(run))


def suite_of(run: Run) -> list[object]:
    """The flags that name the suite which a run was made from, or else its copy."""
    if not run.source.cases.exists():
        return ["--cases", run.cases]
    given: Json = {"settings": run.manifest.source.get("overrides"), **run.named}
    return suite_flags(run.source, Overrides(**given))


def suite_flags(paths: Paths, overrides: Overrides) -> list[object]:
    """The cases, and whatever is not found from them."""
    try:
        usual = locate(paths.cases, Overrides())
    except InputError:  # There are two catalogs, so ours must be named.
        usual = locate(paths.cases, Overrides(catalog=Path()))
    files = {part: path for part, path, found in zip(Paths._fields, paths, usual, strict=True) if path != found}
    files = {"cases": paths.cases, **files, **{part: getattr(overrides, part) for part in NAMED_FILES}}
    given = {part: nearby(path) for part, path in files.items() if path and (part == "cases" or path.exists())}
    return [word for name, value in (given | (overrides.settings or {})).items() for word in (flag(name), value)]


def nearby(path: Path) -> Path:
    """From the working folder, if it lies under it."""
    here = Path.cwd()
    return path.relative_to(here) if path.is_relative_to(here) else path


def _named_again(run: Run, flags: GivenFlags) -> Iterator[str]:
    return (word for name in must_be_named(run.manifest.plan) for word in _as_given(name, flags))


def _as_given(name: str, flags: GivenFlags) -> list[str]:
    return [word for value in flags.get(name, [""]) for word in (flag(name), value or BLANK + name.upper())]
