"""Copy the sample suites into a folder, or draft an exam there from your own catalog. Nothing is overwritten.

examples:
  harness init my-exam
  harness init my-exam --catalog products.xlsx --count 200
  harness init gaps --cases my-exam/cases/orders.jsonl
"""

from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from pathlib import Path
from textwrap import fill

from harness.api.drafts import CASES, SHEET, DraftSource, draft_suite, from_catalog, write_draft
from harness.cli import console, options
from harness.grading.exam import Exam
from harness.records import InputError
from harness.reports.commands import flag
from harness.suite.copying import copy_samples
from harness.suite.merging import let_git_merge, record_files

USUAL_COUNT = 60  # room for every hazard in a case of its own
MAX_COUNT = 100_000
FOR_DRAFTING = ("settings", "encoding", "options", "seed", "count", "conversations")
FOR_A_SUITE = ("key", "prompt", "system", "tools", "task")


def add_arguments(parser: ArgumentParser) -> None:
    parser.conflict_handler = "resolve"  # Here, --catalog and --cases each ask for a draft.
    options.add_suite(parser, required=False)
    parser.add_argument("folder", type=Path, metavar="DIR", help="made if it is not there")
    add = parser.add_argument_group("drafting").add_argument
    add("--catalog", type=Path, metavar="FILE", help="your products, as CSV or xlsx")
    add("--options", type=Path, metavar="FILE", help="their options; default: NAME.options.csv beside the catalog")
    add("--cases", type=Path, metavar="FILE", help="draft for what this suite leaves untested")
    add("--settings", type=Path, metavar="FILE", help="TOML with [catalog], [reply] or [severity]")
    add("--count", type=int, metavar="N", help=f"how many cases (default {USUAL_COUNT})")
    add("--seed", type=int, metavar="N", help="another number gives another draft (default 0)")
    add("--conversations", action="store_true", default=None, help="also draft follow-ups and open orders")


def main(args: Namespace) -> int:
    if args.count is not None and not 1 <= args.count <= MAX_COUNT:
        raise InputError(f"--count must be a whole number from 1 to {MAX_COUNT:,}")
    if args.cases:
        return _fill_gaps(args)
    _refuse(args, FOR_A_SUITE, "is about a suite that you have; add --cases FILE")
    cases = args.folder / CASES
    run = ["run", "--cases", cases]
    if args.catalog:
        _draft(args, from_catalog(args.catalog, args.options, args.settings, args.encoding))
        console.say("It is a draft: read it, and bring in real messages with `harness add`.")
        run += ["--model", "baseline"]
    else:
        _refuse(args, FOR_DRAFTING, "is for drafting; add --catalog FILE")
        copy_samples(args.folder)
        console.say(f"Copied the sample suites to {args.folder}.")
    let_git_merge(record_files(args.folder))
    console.say(f"\nNext:\n  {console.command_line('check', '--cases', cases)}\n  {console.command_line(*run)}")
    console.say("The baseline is a rule-based reader, no language model; --model names your own.")
    return 0


def _refuse(args: Namespace, names: Sequence[str], why: str) -> None:
    if given := options.keywords(args, names):
        raise InputError(*(f"{flag(name)} {why}" for name in given))


def _fill_gaps(args: Namespace) -> int:
    """The draft is a suite of its own, and a sheet that takes its cases into the other once approved."""
    _refuse(args, ["settings"], "cannot go with --cases, which has its own")
    _draft(args, DraftSource(Exam.load(args.cases, options.overrides(args))), with_sheet=True)
    suite_words = options.suite_words(args, "--catalog-encoding")
    add = console.command_line("add", args.folder / SHEET, *suite_words, "--reason", "WHY")
    console.say(f"Read them, and then take them into your suite:\n  {add}")
    return 0


def _draft(args: Namespace, source: DraftSource, with_sheet: bool = False) -> None:
    for note in source.notes:
        console.say(note)
    count = args.count or USUAL_COUNT
    suite = draft_suite(source, count, args.seed or 0, bool(args.conversations))
    if len(suite.cases) < count:
        console.say(f"The catalog gives only {len(suite.cases):,} different cases.")
    write_draft(args.folder, suite, with_sheet)
    hazards = dict.fromkeys(tag for case in suite.cases.values() for tag in case.tags)
    console.say(f"Drafted {len(suite.cases):,} cases from templates, with their key, in {args.folder}. They try:")
    console.say(fill(", ".join(hazards), 110, initial_indent="  ", subsequent_indent="  ", break_on_hyphens=False))
