"""What a loaded suite holds, and where its files lie."""

import json
import os
from collections import ChainMap
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from harness.catalog.items import Catalog
from harness.files import canonical, to_bytes
from harness.records import Case, InputError, Json, Text
from harness.suite.edit import Edits

Value = TypeVar("Value")
_decode = json.JSONDecoder().raw_decode  # for our own JSON, which needs no check for text around it


def root_of(cases: Path) -> Path:
    """The folder that holds `cases/`, `answer_keys/` and `catalogs/`."""
    return Path(os.path.normpath(cases.parent / ".."))


class Paths(NamedTuple):
    cases: Path
    key: Path
    catalog: Path
    prompt: Path

    @property
    def settings(self) -> Path:
        return self.cases.with_suffix(".toml")

    @property
    def system(self) -> Path:
        return self.cases.with_suffix(".system.md")

    @property
    def tools(self) -> Path:
        return self.cases.with_suffix(".tools.json")

    @property
    def rules(self) -> Path:
        return self.cases.with_suffix(".rules.md")

    @property
    def options(self) -> Path:
        return root_of(self.cases) / "catalogs" / f"{self.cases.stem}.options.csv"

    @property
    def timeline(self) -> Path:
        return self.key.with_suffix(".timeline.jsonl")

    @property
    def head(self) -> Path:
        return self.key.with_suffix(".timeline.head")

    @property
    def pending(self) -> Path:
        return self.key.with_suffix(".timeline.pending")

    @property
    def has_history(self) -> bool:
        return self.pending.exists() or self.timeline.exists() or self.head.exists()


class Backlog(NamedTuple):
    """How the files differ from the suite that was loaded from them. The next change makes them level."""

    stamp: str = ""  # of the timeline, as it was read
    edits: Edits = Edits({}, {}, [])  # left by a kill or a merge
    is_tidy: bool = True  # whether the timeline has each event once, and in today's format
    was_cut_short: bool = False  # whether a kill left a change unfinished
    is_for_other_cases: bool = False  # whether that change was to other cases with this key, as a run's copy has


class KeyRow(NamedTuple):
    """A key entry as canonical JSON in UTF-8, which takes a fifth of the memory of the parsed object."""

    line: int
    data: bytes

    @classmethod
    def of(cls, entry: Json, line: int = 0) -> "KeyRow":
        return cls(line, to_bytes(canonical(entry)))

    @property
    def text(self) -> str:
        return self.data.decode()

    @property
    def value(self) -> Json:
        value: Json = _decode(self.data.decode())[0]
        return value


class Suite(NamedTuple):
    """Never changed once it is loaded."""

    paths: Paths
    settings: Mapping[str, Any]
    cases: Mapping[str, Case]
    key: Mapping[str, KeyRow]
    catalog: Catalog | None
    prompt: str | None  # None: the task's own
    rules: str = ""
    history: tuple[Json, ...] = ()  # the timeline's events
    remarks: tuple[Text, ...] = ()  # what loading decided or noticed, for the user to see
    system: str | None = None  # the user's own system prompt, in the place of any other
    tools: tuple[Json, ...] = ()
    rivals: Mapping[str, list[Json]] = {}  # the key's further lines for a case whose rulings conflict
    backlog: Backlog = Backlog()

    @property
    def name(self) -> str:
        return self.paths.cases.stem

    @property
    def orphans(self) -> list[str]:
        """The ids of the key's entries that have no case."""
        return [id for id in self.key if id not in self.cases]

    @contextmanager
    def reading_settings(self) -> Iterator[None]:
        """Puts the settings file's name before each problem that is raised inside."""
        try:
            yield
        except InputError as error:
            raise InputError(*(f"{self.paths.settings}: {problem}" for problem in error.args)) from None


def fingerprint(case: Case) -> str:
    """Equal for two cases exactly when a model sees the same in both."""
    if not (case.aliases or case.history or case.turns or case.then or case.open_order) and case.draft is None:
        return case.input
    seen = case.visible() | {"then": case.then} if case.then else case.visible()
    return "\0" + canonical(seen)


def updated(old: Mapping[str, Value], new: Mapping[str, Value]) -> Mapping[str, Value]:
    """With the new values laid over it, or the very same mapping if there are none. Only changes are copied."""
    if not new:
        return old
    changes, loaded = old.maps if isinstance(old, ChainMap) else ({}, old)
    return ChainMap({**changes, **new}, loaded)  # type: ignore[arg-type]  # Nothing writes to it.
