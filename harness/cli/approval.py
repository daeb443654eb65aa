"""What the commands that change a suite share: the dry run, and a person's approval."""

from argparse import ArgumentParser, Namespace
from collections.abc import Sequence

from harness.cli import console, options
from harness.cli.keyboard import confirm, is_terminal
from harness.grading.exam import Exam
from harness.reports import review as report
from harness.reports.wording import say
from harness.review import opening
from harness.review.approval import Approval, ChangePreview
from harness.review.evidence import RunEvidence
from harness.store.folder import Run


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


def open_for_change(args: Namespace, runs: Sequence[Run] = ()) -> Exam:
    return opening.open_for_change(args.cases, options.overrides(args), runs, may_write=args.yes)


def is_attended(args: Namespace) -> bool:
    """Whether a person is there to be asked."""
    return not (args.dry_run or args.json) and is_terminal()


def decide(args: Namespace, preview: ChangePreview, evidence: RunEvidence | None = None) -> bool:
    """Show the dry run, and apply it if approved. Returns whether it was."""
    if not args.json:
        console.show(report.dry_run(preview, evidence))
    is_dry = not (preview.changes and (args.yes or is_attended(args)))
    preview.validate(is_dry)
    approved = not is_dry and (args.yes or confirm(say("ask_apply")))
    if approved:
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
