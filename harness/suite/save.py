"""Writing a suite out in one plain form, and hashing what it holds."""

from collections.abc import Iterable
from itertools import chain
from pathlib import Path

from harness.catalog.options import save_options
from harness.files import digest, dumps, write_text
from harness.suite.contents import Paths, Suite, fingerprint
from harness.suite.settings import format_settings
from harness.suite.timeline import save_history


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
    grading = {k: v for k, v in suite.settings.items() if k not in ("model", "encoding", "catalog", "task", "lang")}
    rulings = [event["hash"] for event in suite.history if event.get("dismissed") or event.get("grades")]
    return {
        "cases": digest(f"{case.id}\0{fingerprint(case)}" for case in suite.cases.values()),
        "key": digest(chain((row.text for row in sorted(suite.key.values(), key=lambda row: row.data)), rulings)),
        "catalog": digest(
            map("\t".join, [catalog.header, *map(catalog.row, catalog.items.values()), *options]) if catalog else ()
        ),
        "prompt": digest([suite.system or prompt, suite.rules, *map(dumps, suite.tools)]),
        "settings": digest([format_settings(dict(sorted(grading.items())))]),
    }
