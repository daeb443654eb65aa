"""How the commands that write a run folder end: with their report, and how to resume if calls are missing."""

from argparse import Namespace
from collections.abc import Callable, Sequence

from harness.analysis.summary import Summary
from harness.api import runs
from harness.cli import console
from harness.reports import commands
from harness.reports.wording import say
from harness.store.folder import Run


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
