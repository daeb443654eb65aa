"""Examine the exam, with no model: audit the key, test the grader, and say what is left untested.

examples:
  harness check --cases cases/orders.jsonl
  harness check --cases cases/first-draft.jsonl --grader cases/naive_grader.py:grade
"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from harness.analysis.check import Check
from harness.analysis.grader import open_grader
from harness.analysis.selftest import SelfTest
from harness.cli import console, options
from harness.reports.check import document
from harness.tasks.exam import Exam


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON, with every finding")
    parser.add_argument("--out", type=Path, metavar="DIR", help="where --judge saves replies, or has saved them")
    options.add_suite(parser)
    options.add_grader(parser)
    options.add_calls(parser)


def main(args: Namespace) -> int:
    exam = options.load_exam(args)
    grader = open_grader(exam, args.grader)
    check = Check(grader, _examine_judge(args, exam) if args.judge else None)
    if args.json:
        console.show_json(check.to_json())
    else:
        console.show(document(check))
    return 0 if check.passed else 3


def _examine_judge(args: Namespace, exam: Exam) -> tuple[SelfTest, int]:
    from harness.analysis.judge_test import examine_judge
    from harness.models import open_model
    from harness.running.saved import ask_saved
    from harness.store.folder import claim, hold

    judge = open_model(args.judge, options.call_options(args, exam))
    resumed = args.out and (args.out / "judge.jsonl").exists()
    folder = args.out if resumed else claim(args.out, f"{exam.suite.name}-judge")
    console.warn(f"The judge's replies are saved; --out {folder} uses them again.")
    journal = folder / "judge.jsonl"
    with hold(folder), console.Progress() as progress:
        return examine_judge(exam, lambda asks: ask_saved(judge, asks, journal, args.concurrency, progress))
