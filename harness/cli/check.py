"""Examine the exam, with no model: audit the key, test the grader, and say what is left untested.

examples:
  harness check --cases cases/orders.jsonl
  harness check --cases cases/orders.jsonl --second-reader ollama:qwen3 --out reports/second
  harness check --cases cases/first-draft.jsonl --grader cases/naive_grader.py:grade
"""

from argparse import ArgumentParser, Namespace
from itertools import count
from pathlib import Path

from harness.analysis.check import Check
from harness.api.checks import check
from harness.api.options import CheckKeywords
from harness.cli import console, options
from harness.reports.wording import say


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
    console.speak(report.lang)
    console.show_report(report, args.json)
    if not args.json:
        _tell_how_to_draft(args, report.outcome)
    if report.folder:
        console.warn(say("replies_are_saved", folder=str(report.folder)))
    if report.folder and args.second_reader:
        console.warn(say("to_rule_on_the_second_reader", command=console.command_line("review", report.folder)))
    return report.exit_code


def _tell_how_to_draft(args: Namespace, outcome: Check) -> None:
    """Only an exam with a catalog can be drafted. An entry with no case is no gap that a draft could fill."""
    suite = outcome.exam.suite
    if suite.catalog and any(gap["topic"] != "orphans" for gap in outcome.untested):
        places = (Path("drafts", f"{suite.name}-{number}") for number in count(1))
        folder = next(place for place in places if not place.exists())
        console.say(f"{say('draft_for_gaps')}\n  {console.command_line('init', folder, *options.suite_words(args))}")
