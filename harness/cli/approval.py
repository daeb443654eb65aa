"""What `review`, `add` and `ledger` share: the suite that changes, the dry run, and a person's approval."""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence

from harness.api.options import SuiteKeywords, read_options
from harness.cli import console, options
from harness.cli.keyboard import confirm
from harness.grading.exam import Exam, open_source
from harness.records import InputError
from harness.reports import review as report
from harness.reports.wording import say
from harness.review.approval import Approval, ChangePreview
from harness.review.evidence import RunEvidence
from harness.review.runs import by_suite, is_copy
from harness.store.folder import Run
from harness.suite.timeline import catch_up


def add_arguments(parser: ArgumentParser) -> None:
    parser.set_defaults(json=False)  # for a command without that flag
    add = parser.add_argument_group("approval").add_argument
    add("--reason", default="", metavar="TEXT", help="why; kept in the timeline")
    add("--source", default="", metavar="TEXT", help="how you know, such as the catalog or a call to the customer")
    add("--by", metavar="NAME", help="who approves (default: your login name)")
    add("--overrule", action="store_true", help="go ahead although the audit proves an entry wrong")
    when = parser.add_mutually_exclusive_group().add_argument
    when("--yes", "-y", action="store_true", help="approve; without it or a terminal, this is a dry run")
    when("--dry-run", action="store_true", help="write nothing and ask nothing, even at a terminal")


def from_flags(args: Namespace) -> Approval:
    from getpass import getuser

    try:
        by = getuser() if args.by is None else args.by
    except (KeyError, OSError, ImportError):  # a container's user may have no name
        by = ""
    return Approval(by, args.reason, args.source, args.overrule)


def open_suite(args: Namespace, runs: Sequence[Run]) -> Exam:
    """The suite as it is now, or else a run's copy of it."""
    overrides = read_options(options.keywords(args, SuiteKeywords.__annotations__)).overrides
    if not runs:
        return Exam.load(args.cases, overrides)
    if not args.cases and len({run.source.cases for run in runs}) > 1 and len(suites := by_suite(runs)) > 1:
        raise InputError(f"the runs are of several suites ({', '.join(suites)}); name one with --cases")
    if args.cases or runs[0].source.cases.exists():
        return open_source(runs[0], args.cases, overrides)
    return Exam.load(runs[0].cases)


def obstacle(args: Namespace, runs: Sequence[Run], exam: Exam) -> str | None:
    """Why this suite can be read but not changed."""
    paths = exam.suite.paths
    if any(is_copy(path) for path in (paths.cases, paths.key)):
        return "only a run's copy of the suite was found, and that is never changed; name yours with --cases"
    if not args.cases and len({(run.source.cases, str(args.key or run.source.key)) for run in runs}) > 1:
        return "the runs were made with different cases or key files; name the suite to change with --cases"
    return None


def open_for_change(args: Namespace, runs: Sequence[Run]) -> Exam:
    exam = open_suite(args, runs)
    if why := obstacle(args, runs, exam):
        raise InputError(why)
    return open_suite(args, runs) if args.yes and catch_up(exam.suite) else exam


def is_attended(args: Namespace) -> bool:
    """Whether a person is there to be asked."""
    return not (args.dry_run or args.json) and bool(sys.stdin) and sys.stdin.isatty() and sys.stdout.isatty()


def decide(args: Namespace, preview: ChangePreview, evidence: RunEvidence | None = None) -> bool:
    """Show the dry run, and apply it if approved. Returns whether it was."""
    if not args.json:
        console.show(report.dry_run(preview, evidence))
    is_dry = not (preview.changes and (args.yes or is_attended(args)))
    preview.validate(is_dry)
    if approved := not is_dry and (args.yes or confirm(say("ask_apply"))):
        preview.apply()
    if args.json:
        console.show_json({"applied": approved, "changes": report.dry_run_json(preview, evidence)})
    elif approved:
        console.tell("applied", file=str(preview.suite.paths.timeline))
    else:
        console.tell("nothing_was_written")
        for need in preview.approval.lacks():
            console.tell("change_will_need", need=need)
    return approved
