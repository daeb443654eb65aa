"""Count findings across runs by distinct case, and promote a rule into the suite's prompts.

Recurring model errors are offered as candidates. A rule is yours to word, and none is ever promoted for you.

examples:
  harness ledger
  harness ledger reports/run-a reports/run-b --json
  harness ledger --cases cases/orders.jsonl --promote "Ask for the width of tape." --reason "guessed in 4 cases" \\
      --source "ledger" --yes
"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from harness.cli import approval, console, options
from harness.records import InputError
from harness.reports import review as report
from harness.review.approval import Change, ChangePreview
from harness.review.ledger import Ledger
from harness.review.runs import find_runs, latest_regrades, runs_of
from harness.store.folder import Run

REPORTS = Path("reports")


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "folders", type=Path, nargs="*", metavar="DIR", help="runs or folders of them (default reports)"
    )
    parser.add_argument("--json", action="store_true", help="print JSON")
    parser.add_argument("--promote", metavar="RULE", help="a sentence to add, numbered, to cases/NAME.rules.md")
    options.add_language(parser)
    approval.add_arguments(parser)
    options.add_suite(parser, required=False)


def main(args: Namespace) -> int:
    if args.promote is not None:
        return _promote(args)
    ledger = Ledger(_runs(args))
    console.speak(args.lang, ledger.runs[0].settings() if len(ledger.history) == 1 else None)
    if args.json:
        console.show_json(report.ledger_json(ledger))
        return 0
    console.show(report.ledger(ledger))
    if ledger.candidates():
        same_runs = console.command_line("ledger", *args.folders, *(["--cases", args.cases] if args.cases else []))
        console.tell("to_promote", command=same_runs)
    return 0


def _runs(args: Namespace) -> list[Run]:
    if not args.folders and not any(REPORTS.glob("**/results.jsonl")):
        raise InputError(f"there is no finished run under {REPORTS}/; name the runs' folders")
    runs = find_runs(options.folders(args.folders) or [REPORTS])
    if args.cases and not (runs := runs_of(args.cases, runs)):
        raise InputError(f"none of the runs is of {args.cases}; name one that is, or drop --cases")
    return runs


def _promote(args: Namespace) -> int:
    exam = approval.open_for_change(args, [] if args.cases and not args.folders else latest_regrades(_runs(args)))
    console.speak(args.lang, exam.suite.settings)
    if args.promote.isdecimal() or args.promote in exam.task.kinds:
        raise InputError('--promote takes the rule in your own words, such as "Ask when the size is not stated."')
    approval.decide(args, ChangePreview(exam, [Change("rule", rule=args.promote)], approval.from_flags(args)))
    return 0
