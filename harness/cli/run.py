"""Examine a model: audit the suite, ask, save each reply, grade, and write a run folder.

examples:
  harness run --cases cases/orders.jsonl --model ollama:qwen3 --repeat 3
  harness run --cases cases/support.jsonl --model ollama:qwen3 --pipeline rewrite review
  harness run --resume reports/my-run
"""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Sequence

from harness.analysis.summary import Summary
from harness.api import runs
from harness.api.options import RunKeywords
from harness.cli import console, options
from harness.reports import commands
from harness.reports.wording import say
from harness.running.pipelines import PIPELINES
from harness.store.folder import Run


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--model", action="extend", nargs="+", help=f"{options.MODELS}; several are compared")
    add("--pipeline", action="extend", nargs="+", help=f"{', '.join(PIPELINES)} (default direct); several are compared")
    add("--reviewer", metavar="MODEL", help="for the review pipeline (default: the model itself)")
    add("--repeat", metavar="N", help="attempts at each case (default 1)")
    add("--only", action="extend", nargs="+", metavar="IDS", help="just these cases, split by commas")
    add("--tag", action="extend", nargs="+", help="just the cases with any of these tags")
    add("--shard", metavar="I/N", help="part I of N, for `harness merge`")
    add("--dry-run", action="store_true", help="show the calls, tokens and first prompt; call nothing")
    add("--resume", metavar="DIR", help="ask only for what this run lacks")
    add("--reuse", action="extend", nargs="+", metavar="DIR", help="take the replies that these runs were given")
    add("--max-calls", metavar="N", help="stop after so many calls; the run can be resumed")
    add("--max-cost", metavar="X", help="likewise, with --prices")
    options.add_suite(parser, required=False)
    options.add_calls(parser)
    options.add_grader(parser)
    options.add_gate(parser)


def main(args: Namespace) -> int:
    keywords = options.keywords(args, RunKeywords.__annotations__)
    if not args.dry_run:
        return present(args, lambda progress: runs.run(args.cases, progress=progress, **keywords))
    console.say(runs.dry_run(args.cases, **keywords))
    return 0


def present(args: Namespace, make: Callable[[console.Progress], runs.Report]) -> int:
    """Show the report that `make` returns, and how to go on if calls are still missing."""
    console.speak(args.lang)
    try:
        with console.Progress() as progress:
            report = make(progress)
    except (KeyboardInterrupt, OSError) as error:
        return tell_interrupted(error)
    console.speak(report.lang)
    console.show(report.blocks())
    tell_missing(report.summaries, report.flags)
    return report.exit_code


def tell_interrupted(error: KeyboardInterrupt | OSError) -> int:
    """Returns the exit code. An error that left nothing to resume is raised again."""
    if not isinstance(unfinished := error.__cause__, runs.Unfinished):
        raise error
    console.speak(unfinished.lang)
    why = say("could_not_save", error=error.strerror) if isinstance(error, OSError) else say("interrupted")
    _tell_resume(why, unfinished.runs, unfinished.flags)
    return 3 if isinstance(error, OSError) else 130


def tell_missing(summaries: Sequence[Summary], flags: Sequence[commands.GivenFlags]) -> None:
    stopped = summaries[0].stopped
    if stopped or any(summary.figures.failed_calls for summary in summaries):
        why = say("stopped", why=stopped.rstrip(".")) if stopped else say("some_calls_failed")
        _tell_resume(why, [summary.graded.run for summary in summaries], flags)


def _tell_resume(why: str, unfinished: Sequence[Run], flags: Sequence[commands.GivenFlags]) -> None:
    console.warn(f"\n{why}\n{say('to_resume')}")
    for run, words in zip(unfinished, flags, strict=True):
        console.warn(f"  {commands.resume(run, words)}")
