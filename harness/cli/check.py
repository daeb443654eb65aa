"""Examine the exam, with no model: audit the key, test the grader, and say what is left untested.

examples:
  harness check --cases cases/orders.jsonl
  harness check --cases cases/orders.jsonl --second-reader ollama:qwen3 --out reports/second
  harness check --cases cases/first-draft.jsonl --grader cases/naive_grader.py:grade
"""

from argparse import ArgumentParser, Namespace

from harness.api.checks import check
from harness.api.options import CheckKeywords
from harness.cli import console, options


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON, with every finding")
    parser.add_argument("--out", metavar="DIR", help="where a judge's or second reader's replies are saved")
    options.add_language(parser)
    options.add_suite(parser)
    options.add_grader(parser)
    options.add_calls(parser)


def main(args: Namespace) -> int:
    with console.Progress() as progress:
        report = check(args.cases, progress=progress, **options.keywords(args, CheckKeywords.__annotations__))
    if args.json:
        console.show_json(report.to_json())
    else:
        console.show(report.blocks())
    if report.folder:
        console.warn(f"The replies are saved; --out {report.folder} uses them again.")
    if report.folder and args.second_reader:
        console.warn(f"To rule on what the second reader disputes: {console.command_line('review', report.folder)}")
    return report.exit_code
