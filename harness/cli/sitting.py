"""What `run`, `regrade` and `merge` share: make the calls that are missing, then grade and report."""

from argparse import Namespace
from collections.abc import Sequence
from contextlib import chdir, closing
from functools import cache
from itertools import takewhile
from pathlib import Path

from harness.analysis.attempts import Grading
from harness.analysis.grader import Grader
from harness.analysis.selftest import sample, self_test
from harness.analysis.summary import EXIT_CODES, Summary
from harness.cli import console
from harness.records import Halt
from harness.reports import run as report
from harness.reports.document import Heading, Paragraph
from harness.reports.write import write_reports
from harness.running.calls import Sitting, ask_all, ask_second_reader, attempts
from harness.running.resume import flag, must_be_named

TERMINAL_FINDINGS = 5  # of each owner


def sit(args: Namespace, grader: Grader, sittings: Sequence[Sitting]) -> tuple[int, list[Summary]]:
    """The exit code and each run's summary."""
    try:
        with chdir(Path.cwd()):  # A plug-in may move, and the run folder's path is relative.
            summaries, stopped = _ask_and_grade(args, grader, sittings)
    except OSError as error:
        _tell_resume(f"Stopped: a reply could not be saved ({error.strerror}).", args, sittings)
        return 3, []
    except KeyboardInterrupt:
        _tell_resume("Interrupted.", args, sittings)
        return 130, []
    for summary in summaries:
        write_reports(summary)
        blocks = report.document(summary, 1 if stopped else TERMINAL_FINDINGS)
        if len(summaries) > 1:  # The comparison follows, with the figures.
            blocks = takewhile(lambda block: isinstance(block, Paragraph), blocks)
        console.show([Heading(report.title(summary)), *blocks])
        console.say(f"\nReport: {summary.graded.run.folder / 'report.html'}" + "\n" * (len(sittings) > 1))
    codes = {EXIT_CODES[summary.verdict] for summary in summaries}
    if stopped or any(summary.figures.failed_calls for summary in summaries):
        _tell_resume(stopped or "Some calls failed.", args, sittings)
    return 1 if 1 in codes else max(codes), summaries


def _ask_and_grade(args: Namespace, grader: Grader, sittings: Sequence[Sitting]) -> tuple[list[Summary], str | None]:
    """The summaries, and why the calls stopped early if they did."""
    exam, stopped, done = grader.exam, None, 0
    gradings = {sitting.run.folder: Grading(sitting.run, grader) for sitting in sittings}
    test = cache(lambda: self_test(grader, sample(exam, grader.sample_size)))
    try:
        if any(sitting.models for sitting in sittings):
            with console.Progress() as progress, closing(ask_all(exam, sittings, args.concurrency)) as batches:
                for batch in batches:
                    test()  # With the audit, while the first calls wait.
                    for job in batch:
                        gradings[job.sitting.run.folder].grade(job.case, job.repeat)
                    progress(done := done + len(batch), attempts(exam, sittings))
        for sitting in (one for one in sittings if "second_reader" in one.models):
            grading = gradings[sitting.run.folder]
            cases = grading.awaiting_a_second_reader()
            for case in cases:
                grading.forget(case)
            ask_second_reader(exam, sitting, cases, args.concurrency)
    except Halt as halt:
        stopped = f"Stopped: {str(halt).rstrip('.')}."
    return [Summary(grading.finish(), test(), stopped) for grading in gradings.values()], stopped


def _tell_resume(why: str, args: Namespace, sittings: Sequence[Sitting]) -> None:
    from harness.models.secrets import holds_secret

    console.warn(f"\n{why}\nEvery reply received is saved. To ask for the rest, with the same model and settings:")
    for sitting in sittings:
        words = ["run", "--resume", str(sitting.run.folder)]
        for name in must_be_named(sitting.run.manifest.plan):
            given = sitting.spec if name == "model" else getattr(args, name, None)
            if name == "base_url" and not given:
                continue  # It came from the environment.
            for value in given if isinstance(given, list) else [given]:
                words += [flag(name), value if value and not holds_secret(value) else f"THE_SAME_{name.upper()}"]
        console.warn(f"  {console.command_line(*words)}")
