"""Loading a suite's files, with every problem gathered for one message."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import MappingProxyType
from typing import NamedTuple

from harness.catalog.items import Catalog
from harness.catalog.options import load_options
from harness.files import read_text
from harness.records import Case, Facts, InputError, Json, Text, hint
from harness.suite.cases import parse_case
from harness.suite.contents import KeyRow, Paths, Suite, root_of
from harness.suite.edit import edited_lines
from harness.suite.merging import standing_cases, standing_entries
from harness.suite.record_file import RecordFile
from harness.suite.settings import read_settings
from harness.suite.timeline import History, read_history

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
    paths = locate(cases_file, overrides) if cases_file.name else None
    # A kill may have cut the suite's first change short.
    if not (paths and (cases_file.is_file() or overrides.is_new or paths.pending.exists())):
        raise InputError(f"{cases_file}: no such cases file; {suggest_suite(cases_file)}")
    settings = (read_settings(paths.settings) if paths.settings.exists() else {}) | (overrides.settings or {})
    cases: dict[str, Case] = {}
    key: dict[str, KeyRow] = {}
    catalog, prompt, rules, history = None, None, "", History()
    with gathering(problems):  # First, since a change reaches it after the other files.
        history = read_history(paths)
    due = history.backlog.edits
    case_file = RecordFile(paths.cases, due.cases, history.events.values())
    with gathering(problems):
        if due.cases or not overrides.is_new:
            cases = _read_cases(case_file, problems, overrides.plain_cases)
    events = history.ordered(cases)
    key_file = RecordFile(paths.key, due.entries, events)
    with gathering(problems):
        if overrides.key or paths.key.exists() or due.entries:
            records = key_file.read(problems, lambda id, lines, events: standing_entries(lines, events, cases.get(id)))
            key = {id: KeyRow.of(entry, line) for line, id, entry in records}
    with gathering(problems):
        if overrides.catalog or paths.catalog.exists():
            catalog = _read_catalog(paths.catalog, settings)
        if catalog and (overrides.options or paths.options.exists()):
            catalog = catalog.with_options(load_options(overrides.options or paths.options, settings.get("encoding")))
    with gathering(problems):
        if overrides.prompt or paths.prompt.exists():
            prompt = _read_prompt(paths.prompt, "prompt")
    with gathering(problems):
        rules = read_text(paths.rules).strip() if paths.rules.exists() else ""
    system, tools = _read_own_bot(paths, overrides, problems)
    if system and prompt:
        problems.append(f"{paths.prompt}: a system prompt takes the place of this one; keep one of the two")
    rules = edited_lines(rules, due.rules).strip()
    frozen = MappingProxyType
    suite = Suite(paths, frozen(settings), frozen(cases), frozen(key), catalog, prompt, rules, events)
    noticed = (*_left_behind(suite), *case_file.remarks, *key_file.remarks)
    remarks: tuple[Text, ...] = (*(catalog.notes if catalog else ()), *noticed)
    backlog = history.backlog._replace(edits=due._replace(entries=key_file.edits, cases=case_file.edits))
    return suite._replace(system=system, tools=tools, remarks=remarks, rivals=key_file.rivals, backlog=backlog)


def _read_prompt(path: Path, noun: str) -> str:
    if not (text := read_text(path).strip()):
        raise InputError(f"{path}: the {noun} is empty; write one, or delete the file")
    return text


def _read_own_bot(paths: Paths, overrides: Overrides, problems: list[str]) -> tuple[str | None, tuple[Json, ...]]:
    """The user's system prompt and tools."""
    system = None
    with gathering(problems):
        if overrides.system or paths.system.exists():
            system = _read_prompt(overrides.system or paths.system, "system prompt")
    with gathering(problems):
        if overrides.tools or paths.tools.exists():
            from harness.suite.tools import load_tools

            return system, load_tools(overrides.tools or paths.tools)
    return system, ()


def _left_behind(suite: Suite) -> Iterator[Facts]:
    """Files of a kind that this suite lacks, and that belong to no other: it may have been renamed without them."""
    cases = suite.paths.cases
    for suffix, text in ((".rules.md", suite.rules), (".prompt.md", suite.prompt)):
        if text:
            continue
        for file in sorted(cases.parent.glob(f"*{suffix}")):
            if not file.with_name(file.name.removesuffix(suffix) + cases.suffix).exists():
                yield Facts("left_behind", file=file.name, name=cases.stem + suffix)


def suggest_suite(cases: Path) -> str:
    folders = (cases, cases / "cases", cases.parent, *Path().glob("*/cases"))
    found = (file for folder in folders for file in sorted(folder.glob("*.jsonl")) if "." not in file.stem)
    names = list(dict.fromkeys(file.as_posix() for file in found))
    return hint(cases.as_posix(), names) if names else "`harness init DIR` writes sample suites"


def locate(cases: Path, overrides: Overrides) -> Paths:
    root = root_of(cases)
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


def _read_cases(file: RecordFile, problems: list[str], plain: bool) -> dict[str, Case]:
    cases, before = {}, len(problems)
    for line, id, record in file.read(problems, lambda _, lines, events: standing_cases(lines, events, plain)):
        try:
            cases[id] = parse_case(record, plain)
        except InputError as error:
            problems += [f"{file.path}:{line}: {problem}" for problem in error.args]
    if not cases and len(problems) == before:
        problems.append(f'{file.path}: holds no case; add lines such as {{"id": "1", "input": "a message"}}')
    return cases
