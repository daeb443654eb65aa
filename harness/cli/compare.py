"""Compare runs case by case. A winner is named only if an exact sign test shows one (p < 0.05).

examples:
  harness compare reports/old-prompt reports/new-prompt
  harness compare reports/small reports/medium reports/large --out reports/sizes
"""

from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from pathlib import Path

from harness.analysis.attempts import Graded
from harness.analysis.compare import Comparison, Entrant, open_entrants, paper_of
from harness.cli import console, options
from harness.records import InputError
from harness.reports import comparison as report
from harness.reports.document import Heading
from harness.store.folder import claim

TERMINAL_CASES = 12


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("folders", type=Path, nargs="+", metavar="DIR", help="two or more finished runs")
    parser.add_argument("--json", action="store_true", help="print JSON, with every case that flipped")
    parser.add_argument("--out", type=Path, metavar="DIR", help="a new folder for HTML, Markdown and JSON files")


def main(args: Namespace) -> int:
    args.folders = options.folders(args.folders)
    if len(args.folders) < 2:
        raise InputError("name two or more run folders, such as `harness compare reports/old reports/new`")
    comparison = Comparison(open_entrants(args.folders))
    page = report.write(comparison, claim(args.out, "comparison")) if args.out else None
    if args.json:
        console.show_json(comparison.to_json())
    else:
        _show(comparison, page)
    return 0


def present(runs: Sequence[Graded], out: Path) -> None:
    """Show the comparison of runs that were made together, and write it beside them."""
    paper = paper_of(runs[0].exam)
    comparison = Comparison(Entrant(run.folder.name, run, results, paper) for run, _, results in runs)
    _show(comparison, report.write(comparison, out))


def _show(comparison: Comparison, page: Path | None) -> None:
    console.show([Heading(report.title(comparison)), *report.document(comparison, TERMINAL_CASES)])
    if page:
        console.say(f"\nComparison: {page}")
