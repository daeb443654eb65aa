"""Writing a suite out in one plain form, and hashing what it holds."""

from collections.abc import Iterable
from itertools import chain
from pathlib import Path

from harness.catalog.options import save_options
from harness.files import digest, dumps, write_text
from harness.suite.contents import Paths, Suite, fingerprint
from harness.suite.events import by_case, conflicting
from harness.suite.settings import format_settings
from harness.suite.timeline import save_history

NOT_GRADING = ("model", "encoding", "catalog", "task", "lang")  # settings that the hash of the settings leaves out


def save_suite(suite: Suite, folder: Path) -> Path:
    """Write the suite under `folder` and return its cases file. It names no model."""
    cases = folder / "cases" / f"{suite.name}.jsonl"
    paths = Paths(
        cases,
        folder / "answer_keys" / cases.name,
        folder / "catalogs" / f"{suite.name}.csv",
        cases.with_suffix(".prompt.md"),
    )
    settings = {name: value for name, value in suite.settings.items() if name not in ("model", "encoding")}
    _write_lines(paths.cases, (dumps(case.to_json()) for case in suite.cases.values()))
    _write_lines(paths.key, (row.text for row in suite.key.values()))
    if suite.catalog:
        from harness.catalog.load import save_catalog

        paths.catalog.parent.mkdir(exist_ok=True)
        settings["catalog"] = save_catalog(suite.catalog, paths.catalog)
        if suite.catalog.options.listed:
            save_options(suite.catalog.options, paths.options)
    write_text(paths.settings, [format_settings(settings)])
    texts = {paths.prompt: suite.prompt, paths.rules: suite.rules, paths.system: suite.system}
    texts[paths.tools] = dumps(suite.tools) if suite.tools else None
    for path, text in texts.items():
        if text:
            _write_lines(path, [text])
    if suite.history:
        save_history(paths, suite.history)
    return cases


def _write_lines(path: Path, lines: Iterable[str]) -> None:
    write_text(path, (line + "\n" for line in lines))


def hashes(suite: Suite, prompt: str) -> dict[str, str]:
    """One hash for each part. `prompt` is the one in force, which may be the task's own."""
    catalog = suite.catalog
    options = catalog.options.rows if catalog and catalog.options.listed else []
    table = [catalog.header, *map(catalog.row, catalog.items.values()), *options] if catalog else []
    grading = {name: value for name, value in suite.settings.items() if name not in NOT_GRADING}
    return {
        "cases": digest(f"{case.id}\0{fingerprint(case)}" for case in suite.cases.values()),
        "key": key_hash(suite),
        "catalog": digest(map("\t".join, table)),
        "prompt": digest([suite.system or prompt, suite.rules, *map(dumps, suite.tools)]),
        "settings": digest([format_settings(dict(sorted(grading.items())))]),
    }


def key_hash(suite: Suite, field: str = "hash") -> str:
    """Of the entries, and of one field of each ruling that bears on grades."""
    rulings = [event for event in suite.history if event.get("dismissed") or event.get("grades")]
    rulings += (one for id, some in by_case(suite.history).items() for one in conflicting(some, suite.cases.get(id)))
    entries = (row.text for row in sorted(suite.key.values(), key=lambda row: row.data))
    return digest(chain(entries, (event[field] for event in rulings)))
