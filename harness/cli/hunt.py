"""Search for the message that makes your bot ship the wrong goods.

Messages are written from your catalog, so their answers are known. Each misfire is shrunk to its shortest form.

examples:
  harness hunt --cases cases/orders.jsonl --model ollama:qwen3
  harness hunt --cases cases/orders.jsonl --model python:bot.py:answer --calls 1000 --seed 2 --json
  harness hunt --resume reports/my-hunt
"""

from argparse import ArgumentParser, Namespace

from harness.api.hunts import USUAL_CALLS, hunt
from harness.api.options import HuntKeywords
from harness.cli import console, options
from harness.cli.run import tell_interrupted, tell_missing
from harness.reports.wording import in_language, say


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--model", action="append", help=options.MODELS)
    add("--calls", metavar="N", help=f"never more than this, all told (default {USUAL_CALLS})")
    add("--seed", metavar="N", help="another number gives another hunt (default 0)")
    add("--out", metavar="DIR", help="a new folder (default: one under reports/)")
    add("--json", action="store_true", help="print JSON, with every misfire and hazard")
    add("--resume", metavar="DIR", help="go on with a hunt that was stopped")
    add("--max-cost", metavar="X", help="stop at this cost, with --prices; the hunt can be resumed")
    add("--prices", metavar="IN,OUT[,CACHED]", help="per million tokens")
    options.add_language(parser)
    options.add_suite(parser, required=False)
    options.add_calls(parser)
    options.add_grader(parser, advisers=False)


def main(args: Namespace) -> int:
    try:
        with console.Progress("calls") as progress:
            report = hunt(args.cases, progress=progress, **options.keywords(args, HuntKeywords.__annotations__))
    except (KeyboardInterrupt, OSError) as error:
        return tell_interrupted(error, args, "hunt")
    summary = report.catch.summary
    if args.json:
        console.show_json(report.to_json())
    else:
        console.show(report.blocks())
    if report.sheet:
        suite = options.suite_words(args) if args.cases else ["--cases", summary.graded.run.source.cases]
        command = console.command_line("add", report.sheet, *suite, "--reason", "found by a hunt")
        with in_language(report.lang):
            (console.warn if args.json else console.say)(f"{say('hunt_add')}\n  {command}")
    tell_missing([summary], args, "hunt")
    return report.exit_code
