"""Loading a suite's files, with every problem gathered for one message."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from sys import intern
from types import MappingProxyType
from typing import NamedTuple

from harness.catalog.items import Catalog
from harness.catalog.options import load_options
from harness.files import read_jsonl, read_text
from harness.records import Case, Facts, InputError, Json, hint
from harness.suite.cases import parse_case
from harness.suite.contents import KeyRow, Paths, Suite
from harness.suite.fields import as_text, misspelt
from harness.suite.settings import read_settings
from harness.suite.timeline import History, changes_due, read_history

NAMED_FILES = ("options", "system", "tools")  # A run records where these lay only if a flag named them.
TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx")


class Overrides(NamedTuple):
    """What the command line names in place of the suite's own files and settings."""

    key: Path | None = None
    catalog: Path | None = None
    prompt: Path | None = None
    settings: Json | None = None
    options: Path | None = None
    system: Path | None = None
    tools: Path | None = None
    plain_cases: bool = False
    is_new: bool = False  # `add` is starting the suite, which has no case yet


@contextmanager
def gathering(problems: list[str], place: str = "") -> Iterator[None]:
    try:
        yield
    except InputError as error:
        problems += [place + problem for problem in error.args]


def load_suite(cases_file: Path, problems: list[str], overrides: Overrides = Overrides()) -> Suite:
    """What can be loaded. Nothing is written, and whether a task can do without a key or a catalog is not decided."""
    if not (cases_file.is_file() or overrides.is_new):
        raise InputError(f"{cases_file}: no such cases file; {nearby(cases_file)}")
    paths = locate(cases_file, overrides)
    settings = (read_settings(paths.settings) if paths.settings.exists() else {}) | (overrides.settings or {})
    cases: dict[str, Case] = {}
    key: dict[str, KeyRow] = {}
    catalog, prompt, rules, history = None, None, "", History()
    with gathering(problems):  # First, since its head is written after the other files.
        history = read_history(paths)
    with gathering(problems):
        cases = {} if overrides.is_new else _read_cases(cases_file, problems, overrides.plain_cases)
    with gathering(problems):
        if overrides.key or paths.key.exists():
            key = {id: KeyRow.of(entry, line) for line, id, entry in _identified(paths.key, problems)}
    with gathering(problems):
        if overrides.catalog or paths.catalog.exists():
            catalog = _read_catalog(paths.catalog, settings)
        if catalog and (overrides.options or paths.options.exists()):
            catalog = catalog.with_options(load_options(overrides.options or paths.options, settings.get("encoding")))
    with gathering(problems):
        if (overrides.prompt or paths.prompt.exists()) and not (prompt := read_text(paths.prompt).strip()):
            problems.append(f"{paths.prompt}: the prompt is empty; write one, or delete the file")
    with gathering(problems):
        rules = read_text(paths.rules).strip() if paths.rules.exists() else ""
    system, tools = _read_own_bot(paths, overrides, problems)
    if system and prompt:
        problems.append(f"{paths.prompt}: a system prompt takes the place of this one; keep one of the two")
    if history.pending:  # Changes that were approved, but that a kill kept from reaching the files.
        changes = changes_due(paths, history.pending, {id: row.value for id, row in key.items()}, cases, rules)
        key |= {id: KeyRow.of(entry) for id, entry in changes.entries.items()}
        cases |= {id: parse_case(case) for id, case in changes.cases.items()}
        rules = "\n".join([rules, *changes.rules]).strip()
    frozen = MappingProxyType
    suite = Suite(paths, frozen(settings), frozen(cases), frozen(key), catalog, prompt, rules, history.events)
    return suite._replace(
        system=system, tools=tools, remarks=(*(catalog.notes if catalog else ()), *_left_behind(suite))
    )


def _read_own_bot(paths: Paths, overrides: Overrides, problems: list[str]) -> tuple[str | None, tuple[Json, ...]]:
    """The user's system prompt and tools."""
    system, system_file = None, overrides.system or paths.system
    with gathering(problems):
        if (overrides.system or system_file.exists()) and not (system := read_text(system_file).strip()):
            problems.append(f"{system_file}: the system prompt is empty; write one, or delete the file")
    with gathering(problems):
        if overrides.tools or paths.tools.exists():
            from harness.suite.tools import load_tools

            return system, load_tools(overrides.tools or paths.tools)
    return system, ()


def _left_behind(suite: Suite) -> Iterator[Facts]:
    """Files of a kind that this suite lacks, and that belong to no other: it may have been renamed without them."""
    cases = suite.paths.cases
    for suffix, text in ((".rules.md", suite.rules), (".prompt.md", suite.prompt)):
        for file in () if text else sorted(cases.parent.glob(f"*{suffix}")):
            if not file.with_name(file.name.removesuffix(suffix) + cases.suffix).exists():
                yield Facts("left_behind", file=file.name, name=cases.stem + suffix)


def nearby(cases: Path) -> str:
    folders = (cases, cases / "cases", cases.parent, *Path().glob("*/cases"))
    found = (file for folder in folders for file in sorted(folder.glob("*.jsonl")) if "." not in file.stem)
    names = list(dict.fromkeys(file.as_posix() for file in found))
    return hint(cases.as_posix(), names) if names else "`harness init DIR` writes sample suites"


def locate(cases: Path, overrides: Overrides) -> Paths:
    root = Path(os.path.normpath(cases.parent / ".."))
    tables = [root / "catalogs" / (cases.stem + suffix) for suffix in TABLE_SUFFIXES]
    found = [overrides.catalog] if overrides.catalog else [table for table in tables if table.exists()]
    if len(found) > 1:
        raise InputError(f"both {found[0]} and {found[1]} exist; keep one, or name one with --catalog")
    return Paths(
        cases,
        overrides.key or root / "answer_keys" / f"{cases.stem}.jsonl",
        (found or tables)[0],
        overrides.prompt or cases.with_suffix(".prompt.md"),
    )


def _read_catalog(path: Path, settings: Json) -> Catalog:
    from harness.catalog.load import load_catalog

    return load_catalog(path, settings.get("catalog", {}), settings.get("encoding"))


def _identified(path: Path, problems: list[str]) -> Iterator[tuple[int, str, Json]]:
    """The records that have an id of their own."""
    seen: dict[str, int] = {}
    for line, record in read_jsonl(path, problems):
        if not (id := as_text(record.get("id"))):
            why = misspelt(record, ("id",)) or ['"id" must be a text or a whole number; give each record one']
            problems.append(f"{path}:{line}: {why[0]}")
        elif id in seen:
            problems.append(f'{path}:{line}: the id "{id}" is also on line {seen[id]}; give each its own')
        else:
            record["id"] = id = intern(id)  # One copy serves cases, key and replies.
            seen[id] = line
            yield line, id, record


def _read_cases(path: Path, problems: list[str], plain: bool) -> dict[str, Case]:
    cases, before = {}, len(problems)
    for line, id, record in _identified(path, problems):
        try:
            cases[id] = parse_case(record, plain)
        except InputError as error:
            problems += [f"{path}:{line}: {problem}" for problem in error.args]
    if not cases and len(problems) == before:
        problems.append(f'{path}: holds no case; add lines such as {{"id": "1", "input": "a message"}}')
    return cases
