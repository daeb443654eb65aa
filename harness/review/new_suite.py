"""Starting a suite from its first sheet."""

from pathlib import Path

from harness.catalog.load import save_catalog
from harness.catalog.options import save_options
from harness.files import read_text, resolve_name, write_text
from harness.grading.exam import Exam
from harness.records import InputError
from harness.review.approval import ChangePreview
from harness.suite.contents import Suite
from harness.suite.load import TABLE_SUFFIXES, Overrides, load_suite, suggest_suite
from harness.suite.settings import format_settings
from harness.tasks import DEFAULT_TASK, TASKS


def is_new(cases: Path) -> bool:
    return not cases.exists() or (cases.is_file() and not read_text(cases).strip())


def open_new(cases: Path, overrides: Overrides) -> Exam:
    """An exam with no case. Something must say what kind it is, so that a slip in the path starts nothing."""
    problems: list[str] = []
    suite = load_suite(cases, problems, overrides._replace(is_new=True))
    if problems:
        raise InputError(*problems)
    if not (suite.catalog or "task" in suite.settings):
        raise InputError(
            f"{cases}: no such suite; start one with --catalog FILE or --task labels, or else: {suggest_suite(cases)}"
        )
    if cases.suffix != ".jsonl" or cases.absolute().parent.name != "cases":
        raise InputError(f"{cases}: a new suite's files lie side by side; name it such as my-exam/cases/orders.jsonl")
    task = suite.settings.get("task", DEFAULT_TASK)
    if suite.key or task not in TASKS:
        return Exam.of(suite)
    return Exam(suite, resolve_name(TASKS[task])(suite), {}, ())


class FirstChanges(ChangePreview):
    """They also write what the flags said of the suite, so that later commands need only --cases."""

    def apply(self) -> Exam:
        self.validate()
        _write_catalog_and_settings(self.suite)
        return super().apply()


def _write_catalog_and_settings(suite: Suite) -> None:
    """Nothing is overwritten."""
    paths, settings = suite.paths, dict(suite.settings)
    paths.cases.parent.mkdir(parents=True, exist_ok=True)
    if paths.settings.exists():  # It speaks of the catalog as that is, and not of a copy.
        return
    tables = [paths.options.with_name(suite.name + suffix) for suffix in TABLE_SUFFIXES]
    if suite.catalog and not any(table.exists() for table in tables):
        settings.pop("encoding", None)
        settings["catalog"] = save_catalog(suite.catalog, tables[0])
    if suite.catalog and suite.catalog.options.listed and not paths.options.exists():
        save_options(suite.catalog.options, paths.options)
    if settings:
        write_text(paths.settings, [format_settings(settings)])
