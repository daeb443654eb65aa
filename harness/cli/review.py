"""List the disputes in runs, likeliest first, and rule on them. At a terminal, one key rules on each.

A ruling goes into the timeline beside the key, then into the key. Without a terminal or --yes, none is written.

examples:
  harness review reports/run-a reports/run-b
  harness review reports/run-a --accept-proven --reason "the words fit several items" --source catalog --yes
  harness review reports/run-a --accept tape --answer "TAPE-60 2" --reason "they meant 60mm" --source "phone call" --yes
  harness review reports/run-a --model-wrong slang --reason "our customers say so" --source "shop owner" --yes
"""

from argparse import ArgumentParser, Namespace
from collections import Counter
from pathlib import Path

from harness.cli import approval, console, options
from harness.cli.interactive_review import review_interactively
from harness.records import InputError, hint
from harness.reports import commands
from harness.reports import review as report
from harness.reports.wording import say
from harness.review import rulings
from harness.review.approval import Change, ChangePreview
from harness.review.evidence import RunEvidence
from harness.review.queue import queue, unaccepted_replies
from harness.review.runs import find_runs, runs_of, standing
from harness.store.results import DISPUTES, read_disputes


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
    folders = options.folders(args.folders)
    checks = [read_disputes(folder) for folder in folders if (folder / DISPUTES).is_file()]
    runs = standing(find_runs([folder for folder in folders if not (folder / DISPUTES).is_file()]))
    if checks and not (runs or args.cases):
        paths = checks[0][0]
        args.cases, args.key = paths.cases, args.key or paths.key
        args.catalog = args.catalog or (paths.catalog if paths.catalog.exists() else None)
    if args.cases:  # A folder of runs may hold other suites' too.
        runs = runs_of(args.cases, runs) or runs
    used = [*(run.named.get("options") for run in runs), *(file for _, file, _ in checks)]
    args.options = args.options or next((file for file in used if file and file.exists()), None)
    named = [*args.accept, *args.model_wrong, *args.grader_wrong]
    ruling = bool(named or args.accept_proven)
    if not (runs or args.cases):
        raise InputError("name one or more run folders, or a suite with --cases")
    if args.answer is not None and not args.accept:
        raise InputError("--answer needs --accept ID")
    if args.yes and not ruling:
        raise InputError("--yes approves a ruling; name one, such as --accept-proven or --accept ID")
    exam = (approval.open_for_change if ruling else approval.open_suite)(args, runs)
    console.speak(args.lang, exam.suite.settings)
    evidence = RunEvidence(exam, runs, named, [dispute for *_, disputes in checks for dispute in disputes])
    changed = _rule(args, evidence, named) if ruling else _go_through(args, evidence)
    if changed and runs and not args.json:
        _tell_regrade(evidence, args.options)
    return 0


def _go_through(args: Namespace, evidence: RunEvidence) -> bool:
    """Whether the person made a ruling. With nobody to ask, the queue is only listed."""
    disputes, clean = queue(evidence), unaccepted_replies(evidence)
    if why := approval.obstacle(args, evidence.runs, evidence.exam):
        console.warn(say("no_ruling", why=why))
    elif approval.is_attended(args) and (disputes or clean):
        return review_interactively(evidence, disputes + clean, approval.from_flags(args))
    if args.json:
        console.show_json(
            {
                "queue": [report.dispute_json(one) for one in disputes],
                "offers": [report.dispute_json(one) for one in clean],
            }
        )
    else:
        console.show(report.listing(evidence, disputes, clean))
        if disputes or clean:
            console.tell("how_to_rule")
    return False


def _rule(args: Namespace, evidence: RunEvidence, named: list[str]) -> bool:
    changes = _changes(args, evidence, named)
    if not changes and not args.json:
        console.tell("nothing_to_accept")
        return False
    return approval.decide(args, ChangePreview(evidence.exam, changes, approval.from_flags(args)), evidence)


def _changes(args: Namespace, evidence: RunEvidence, named: list[str]) -> list[Change]:
    cases = evidence.exam.suite.cases
    problems = [f'no case has the id "{id}"; {hint(id, cases)}' for id in named if id not in cases]
    problems += [f'case "{id}" is named twice; rule on it once' for id, times in Counter(named).items() if times > 1]
    if problems:
        raise InputError(*problems)
    fixable = [one for one in queue(evidence) if one.fix]
    fixes = {one.id: one.fix for one in fixable}
    proven = [one.id for one in fixable if args.accept_proven and one.settled and one.id not in named]
    return [
        *(Change("key", id, fixes[id]) for id in proven),
        *(rulings.key_wrong(evidence, id, fixes.get(id), args.answer) for id in args.accept),
        *(rulings.model_wrong(evidence, id) for id in args.model_wrong),
        *(rulings.grader_wrong(evidence, id) for id in args.grader_wrong),
    ]


def _tell_regrade(evidence: RunEvidence, named_options: Path | str | None) -> None:
    exam, paths = evidence.exam, evidence.exam.suite.paths
    options_file = Path(named_options or paths.options)
    console.tell("to_regrade")
    for run in evidence.runs:
        catalog = ["--catalog", paths.catalog] if run.manifest.hashes["catalog"] != exam.hashes["catalog"] else []
        catalog += ["--options", options_file] if catalog and options_file.exists() else []
        console.say(f"  {commands.regrade(run, '--key', paths.key, *catalog)}")
    if any(run.manifest.plan.grader for run in evidence.runs):
        console.tell("that_uses_the_built_in")
