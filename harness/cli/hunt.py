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
    console.speak(args.lang)
    try:
        with console.Progress("hunt_progress") as progress:
            report = hunt(args.cases, progress=progress, **options.keywords(args, HuntKeywords.__annotations__))
    except (KeyboardInterrupt, OSError) as error:
        return tell_interrupted(error)
    console.speak(report.lang)
    if args.json:
        console.show_json(report.to_json())
    else:
        console.show(report.blocks())
    tell_missing([report.outcome.summary], [report.flags])
    return report.exit_code
