"""List the disputes in runs, likeliest first, and rule on them. At a terminal, one key rules on each.

A ruling goes into the timeline beside the key, then into the key. Without a terminal or --yes, none is written.

examples:
  harness review reports/run-a reports/run-b
  harness review reports/run-a --accept-proven --reason "the words fit several items" --source catalog --yes
  harness review reports/run-a --accept tape --answer "TAPE-60 2" --reason "they meant 60mm" --source "phone call" --yes
  harness review reports/run-a --model-wrong slang --reason "our customers say so" --source "shop owner" --yes
"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from harness.cli import approval, console, options
from harness.cli.interactive_review import review_interactively
from harness.records import InputError
from harness.reports import commands
from harness.reports import review as report
from harness.reports.wording import say
from harness.review.approval import ChangePreview
from harness.review.evidence import RunEvidence
from harness.review.opening import open_suite, why_read_only
from harness.review.queue import queue, unaccepted_replies
from harness.review.rulings import NamedRulings, changes_for
from harness.review.runs import find_runs, latest_regrades, runs_of
from harness.store.folder import Run
from harness.store.results import DISPUTES, SavedDispute, read_disputes


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("folders", type=Path, nargs="*", metavar="DIR", help="runs or checks of one suite")
    parser.add_argument("--json", action="store_true", help="print JSON: the whole queue, or the changes")
    add = parser.add_argument_group("rulings").add_argument
    add("--accept-proven", action="store_true", help="take every fix that a proof fully settles")
    for flags, meaning in {
        ("--accept", "--key-wrong"): "the key is wrong: take the proposed fix, entry or summary, or --answer",
        ("--model-wrong",): "the model is wrong: the entry and the grade stand, and the alarm is silenced",
        ("--grader-wrong",): "the grader is wrong about this case's reply",
    }.items():
        add(*flags, action="extend", nargs="+", default=[], metavar="ID", help=meaning)
    add("--answer", metavar="TEXT", help='for --accept: a label, a summary, "SKU 2; ask SKU|SKU 5", or a JSON entry')
    options.add_language(parser)
    approval.add_arguments(parser)
    options.add_suite(parser, required=False)


def main(args: Namespace) -> int:
    runs, saved = _read_folders(args)
    named = NamedRulings(args.accept, args.model_wrong, args.grader_wrong, args.answer, args.accept_proven)
    is_ruling = bool(named.ids or args.accept_proven)
    if not (runs or args.cases):
        raise InputError("name one or more run folders, or a suite with --cases")
    if args.answer is not None and not args.accept:
        raise InputError("--answer needs --accept ID")
    if args.yes and not is_ruling:
        raise InputError("--yes approves a ruling; name one, such as --accept-proven or --accept ID")
    exam = approval.open_for_change(args, runs) if is_ruling else open_suite(args.cases, options.overrides(args), runs)
    console.speak(args.lang, exam.suite.settings)
    evidence = RunEvidence(exam, runs, named.ids, saved)
    changed = _rule(args, evidence, named) if is_ruling else _go_through(args, evidence)
    if changed and runs and not args.json:
        _tell_regrade(evidence, args.options)
    return 0


def _read_folders(args: Namespace) -> tuple[list[Run], list[SavedDispute]]:
    """The runs, and the disputes that checks saved. The suite's flags that were not given are set from them."""
    folders = options.folders(args.folders)
    checks = [read_disputes(folder) for folder in folders if (folder / DISPUTES).is_file()]
    runs = latest_regrades(find_runs([folder for folder in folders if not (folder / DISPUTES).is_file()]))
    if checks and not (runs or args.cases):
        paths, _, _ = checks[0]
        args.cases, args.key = paths.cases, args.key or paths.key
        args.catalog = args.catalog or (paths.catalog if paths.catalog.exists() else None)
    if args.cases:  # A folder of runs may hold other suites' too.
        runs = runs_of(args.cases, runs) or runs
    option_files = [*(run.named.get("options") for run in runs), *(file for _, file, _ in checks)]
    args.options = args.options or next((file for file in option_files if file and file.exists()), None)
    return runs, [dispute for _, _, disputes in checks for dispute in disputes]


def _go_through(args: Namespace, evidence: RunEvidence) -> bool:
    """Whether the person made a ruling. With nobody to ask, the queue is only listed."""
    disputes, unaccepted = queue(evidence), unaccepted_replies(evidence)
    if why := why_read_only(args.cases, options.overrides(args), evidence.runs, evidence.exam):
        console.warn(say("no_ruling", why=why))
    elif approval.is_attended(args) and (disputes or unaccepted):
        return review_interactively(evidence, disputes + unaccepted, approval.from_flags(args))
    if args.json:
        console.show_json(
            {
                "queue": [report.dispute_json(one) for one in disputes],
                "offers": [report.dispute_json(one) for one in unaccepted],
            }
        )
    else:
        console.show(report.listing(evidence, disputes, unaccepted))
        if disputes or unaccepted:
            console.tell("how_to_rule")
    return False


def _rule(args: Namespace, evidence: RunEvidence, named: NamedRulings) -> bool:
    changes = changes_for(evidence, named)
    if not changes and not args.json:
        console.tell("nothing_to_accept")
        return False
    return approval.decide(args, ChangePreview(evidence.exam, changes, approval.from_flags(args)), evidence)


def _tell_regrade(evidence: RunEvidence, named_options: Path | str | None) -> None:
    exam, paths = evidence.exam, evidence.exam.suite.paths
    options_file = Path(named_options or paths.options)
    console.tell("to_regrade")
    for run in evidence.runs:
        flags = ["--key", paths.key]
        if run.manifest.hashes["catalog"] != exam.hashes["catalog"]:
            flags += ["--catalog", paths.catalog]
            if options_file.exists():
                flags += ["--options", options_file]
        console.say(f"  {commands.regrade(run, *flags)}")
    if any(run.manifest.plan.grader for run in evidence.runs):
        console.tell("that_uses_the_built_in")
