"""Compare runs case by case. A winner is named only if an exact sign test shows one (p < 0.05).

examples:
  harness compare reports/old-prompt reports/new-prompt
  harness compare reports/small reports/medium reports/large --out reports/sizes
"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from harness.api.comparisons import compare
from harness.cli import console, options


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("folders", type=Path, nargs="+", metavar="DIR", help="two or more finished runs")
    parser.add_argument("--json", action="store_true", help="print JSON, with every case that flipped")
    parser.add_argument("--out", type=Path, metavar="DIR", help="a new folder for HTML, Markdown and JSON files")
    options.add_language(parser)


def main(args: Namespace) -> int:
    report = compare(*options.folders(args.folders), out=args.out, lang=args.lang)
    console.show_report(report, args.json)
    return report.exit_code
