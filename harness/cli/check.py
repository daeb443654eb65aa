"""Examine the exam, with no model: audit the key, test the grader, and say what is left untested.

examples:
  harness check --cases cases/orders.jsonl
  harness check --cases cases/orders.jsonl --second-reader ollama:qwen3 --out reports/second
  harness check --cases cases/first-draft.jsonl --grader cases/naive_grader.py:grade
"""

from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from pathlib import Path

from harness.analysis.check import Check
from harness.analysis.grader import Grader, open_grader
from harness.cli import console, options
from harness.reports.check import document


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON, with every finding")
    parser.add_argument("--out", type=Path, metavar="DIR", help="where a judge's or second reader's replies are saved")
    options.add_suite(parser)
    options.add_grader(parser)
    options.add_calls(parser)


def main(args: Namespace) -> int:
    exam = options.load_exam(args)
    grader = open_grader(exam, args.grader, args.timeout)
    check = (
        _with_models(args, grader) if args.judge or args.second_reader else Check(grader, None, None, bool(args.key))
    )
    if args.json:
        console.show_json(check.to_json())
    else:
        console.show(document(check))
    return 0 if check.passed else 3


def _with_models(args: Namespace, grader: Grader) -> Check:
    from harness.analysis.disputes import check_second_reader, read_again
    from harness.analysis.judge_test import examine_judge
    from harness.models.base import Request
    from harness.records import Reply, Step
    from harness.running.cast import cast
    from harness.running.saved import ask_saved
    from harness.store.folder import claim, hold
    from harness.store.witnessed import save_disputes

    exam = grader.exam
    models = cast(None, None, args.judge, args.second_reader, options.call_options(args, exam))
    if args.second_reader:
        check_second_reader(exam, models["second_reader"].name, [])
    resumed = args.out and any((args.out / f"{step}.jsonl").exists() for step in ("judge", "second_reader"))
    folder = args.out if resumed else claim(args.out, f"{exam.suite.name}-check")
    console.warn(f"The replies are saved; --out {folder} uses them again.")

    def ask(step: Step, requests: Sequence[Request]) -> list[Reply]:
        with console.Progress() as progress:
            return ask_saved(models[step], requests, folder / f"{step}.jsonl", args.concurrency, progress)

    with hold(folder):
        judge = examine_judge(exam, lambda requests: ask("judge", requests)) if args.judge else None
        if not args.second_reader:
            return Check(grader, judge, None, bool(args.key))
        replies = ask(
            "second_reader",
            [Request(case._replace(draft=None), 1, "answer", exam.task.prompt(case)) for case in exam.cases],
        )
        second = read_again(exam, models["second_reader"].name, replies)
        disputes = [(id, exam.basis(id), audit.findings[0], audit.fix) for id, audit in second.disputes.items()]
        save_disputes(folder, exam.suite.paths, disputes)
        console.warn(f"To rule on what it disputes: {console.command_line('review', folder)}")
        return Check(grader, judge, second, bool(args.key))
