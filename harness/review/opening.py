"""Opening the suite that a command names, or that some runs were made with, to read it or to change it."""

from collections.abc import Sequence
from pathlib import Path

from harness.grading.exam import Exam, open_source
from harness.records import InputError
from harness.review.new_suite import is_new, open_new
from harness.review.runs import by_suite
from harness.store.folder import Run
from harness.suite.load import Overrides
from harness.suite.timeline import catch_up


def open_suite(cases: Path | None, overrides: Overrides, runs: Sequence[Run]) -> Exam:
    """The suite as it is now, or else a run's copy of it. It takes a cases file, a run, or both."""
    if cases:
        return open_source(runs[0], cases, overrides) if runs else Exam.load(cases, overrides)
    if len({run.source.cases for run in runs}) > 1 and len(suites := by_suite(runs)) > 1:
        raise InputError(f"the runs are of several suites ({', '.join(suites)}); name one with --cases")
    return open_source(runs[0], None, overrides) if runs[0].source.cases.exists() else Exam.load(runs[0].cases)


def open_for_change(cases: Path | None, overrides: Overrides, runs: Sequence[Run], may_write: bool) -> Exam:
    """With `may_write`, a change that a kill cut short is finished first."""
    exam = open_suite(cases, overrides, runs)
    if why := why_read_only(cases, overrides, runs, exam):
        raise InputError(why)
    return open_suite(cases, overrides, runs) if may_write and catch_up(exam.suite) else exam


def open_or_start(cases: Path, overrides: Overrides, may_write: bool) -> Exam:
    """For a change that may be a suite's first. Then the exam has no case."""
    if not is_new(cases):
        return open_for_change(cases, overrides, (), may_write)
    exam = open_new(cases, overrides)
    return open_or_start(cases, overrides, may_write) if may_write and catch_up(exam.suite) else exam


def why_read_only(cases: Path | None, overrides: Overrides, runs: Sequence[Run], exam: Exam) -> str | None:
    paths = exam.suite.paths
    if _is_copy(paths.cases) or _is_copy(paths.key):
        return "only a run's copy of the suite was found, and that is never changed; name yours with --cases"
    if not cases and len({(run.source.cases, overrides.key or run.source.key) for run in runs}) > 1:
        return "the runs were made with different cases or key files; name the suite to change with --cases"
    return None


def _is_copy(path: Path) -> bool:
    """Whether this file of a suite lies in a run folder."""
    suite = path.resolve().parent.parent
    return suite.name == "suite" and (suite.parent / "run.json").exists()
