"""Comparing runs."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from harness.analysis.compare import ComparedRun, Comparison, ExamOutline, open_compared
from harness.api.options import FilePath, read_options, read_path
from harness.grading.attempts import GradedRun
from harness.records import InputError, Json
from harness.reports import comparison as comparison_report
from harness.reports import terminal
from harness.reports.document import Block
from harness.reports.wording import in_language
from harness.reports.wording.choice import choose_language
from harness.store.folder import claim, open_run


class ComparisonReport:
    """`str(report)` is the terminal's text."""

    exit_code = 0  # with or without a winner

    def __init__(self, outcome: Comparison, folder: Path | None, lang: str) -> None:
        self.outcome, self.folder, self.lang = outcome, folder, lang
        self.winner = outcome.winner.name if outcome.winner else None
        self.p_value = outcome.p_value
        if folder:
            with in_language(lang):
                comparison_report.write(outcome, folder)

    def to_json(self) -> Json:
        with in_language("en"):
            return comparison_report.to_json(self.outcome)

    def blocks(self) -> list[Block]:
        with in_language(self.lang):
            return list(comparison_report.at_a_terminal(self.outcome, self.folder))

    def __repr__(self) -> str:
        return terminal.render(self.blocks(), colour=False)


def compare(
    *folders: FilePath | Sequence[FilePath], out: FilePath | None = None, lang: str | None = None
) -> ComparisonReport:
    """Compare finished runs case by case. `out` names a new folder for HTML, Markdown and JSON files."""
    groups = (some if isinstance(some, Iterable) and not isinstance(some, str) else [some] for some in folders)
    paths = [read_path(one, "a run folder") for group in groups for one in group]
    if len(paths) < 2:
        raise InputError("name two or more run folders, such as `harness compare reports/old reports/new`")
    named, outcome = read_options({"lang": lang}).lang, Comparison(open_compared(paths))
    lang = choose_language(named, open_run(paths[0]).settings())
    return ComparisonReport(outcome, claim(read_path(out, "--out"), "comparison") if out else None, lang)


def compare_graded(runs: Sequence[GradedRun], out: Path, lang: str) -> ComparisonReport:
    """Runs that were made together."""
    outline = ExamOutline.of(runs[0].exam)
    compared = (ComparedRun(one.run.folder.name, one.run, one.journal, one.results, outline) for one in runs)
    return ComparisonReport(Comparison(compared), out, lang)
