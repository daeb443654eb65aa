"""Comparing runs."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from harness.analysis.compare import ComparedRun, Comparison, ExamOutline, open_compared, reopen
from harness.analysis.summary import Summary
from harness.api.options import FilePath, read_options, read_path
from harness.files import write_text
from harness.records import InputError, Json
from harness.reports import comparison as comparison_report
from harness.reports import markdown, terminal
from harness.reports.document import Block
from harness.reports.pages import comparison as page
from harness.reports.wording import in_language
from harness.reports.wording.choice import choose_language
from harness.reports.write import write_json
from harness.store.folder import claim, open_run

MARKDOWN_CASES = 100


class ComparisonReport:
    """`str(report)` is the terminal's text."""

    exit_code = 0  # with or without a winner

    def __init__(self, outcome: Comparison, folder: Path | None, lang: str, reopen: page.Reopen) -> None:
        self.outcome, self.folder, self.lang = outcome, folder, lang
        self.winner = outcome.winner.name if outcome.winner else None
        self.p_value = outcome.p_value
        if folder:
            self._write(folder, reopen)

    def _write(self, folder: Path, reopen: page.Reopen) -> None:
        write_json(folder / "comparison.json", self.to_json())
        with in_language(self.lang):
            document = comparison_report.document(self.outcome, MARKDOWN_CASES)
            write_text(folder / "comparison.md", [markdown.render(comparison_report.title(self.outcome), document)])
            write_text(folder / "comparison.html", page.render(self.outcome, reopen))

    def to_json(self) -> Json:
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
    options = read_options({"lang": lang})
    outcome = Comparison(open_compared(paths))
    lang = choose_language(options.lang, open_run(paths[0]).settings())
    return ComparisonReport(outcome, claim(read_path(out, "--out"), "comparison") if out else None, lang, reopen)


def compare_graded(summaries: Sequence[Summary], out: Path, lang: str) -> ComparisonReport:
    """Runs that were made together."""
    outline, graded = ExamOutline.of(summaries[0].graded.exam), {}
    for summary in summaries:
        run, journal, _, results = summary.graded
        graded[ComparedRun(run.folder.name, run, journal, results, outline, summary.verdict)] = summary.graded
    return ComparisonReport(Comparison(graded), out, lang, lambda run, _: graded[run])
