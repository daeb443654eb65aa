"""Copy the sample suites into a folder, or draft an exam there from your own catalog. Nothing is overwritten.

examples:
  harness init my-exam
  harness init my-exam --catalog products.xlsx --count 200
  harness init gaps --cases my-exam/cases/orders.jsonl
"""

import shutil
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from textwrap import fill

from harness.api.options import SuiteKeywords, read_options
from harness.catalog.items import Catalog
from harness.catalog.load import not_for_sale, open_sheet, to_catalog
from harness.catalog.options import load_options
from harness.cli import console, options
from harness.files import read_text, write_text
from harness.grading.exam import Exam
from harness.hunting.drafting import draft
from harness.hunting.suites import numbered, with_cases
from harness.records import InputError, Json
from harness.reports.commands import flag
from harness.review.proposals import write_answered
from harness.suite.contents import Paths, Suite
from harness.suite.merging import let_git_merge, record_files
from harness.suite.save import save_suite
from harness.suite.settings import read_settings
from harness.tasks.orders.coverage import keyed_options, untouched_groups
from harness.tasks.orders.task import Orders

PACKAGE = Path(__file__).parent.parent
FOLDERS = ("cases", "catalogs", "answer_keys")
CASES = Path("cases/orders.jsonl")
SHEET = Path("cases/drafted.csv")
FEWEST_FOR_SALE = 5  # Fewer items make too dull an exam.
USUAL_COUNT = 60  # room for every hazard in a case of its own
MAX_COUNT = 100_000
FOR_DRAFTING = ("settings", "encoding", "options", "seed", "count", "conversations")
FOR_A_SUITE = ("key", "prompt", "system", "tools", "task")
DRAFT_NOTICE = """\
# A draft, made from sentence templates. Read it, and add your customers' real messages.
# It names no model, so that a CI job cannot pass on the baseline by accident: pass --model.

"""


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
        _write_draft(args.folder, _first_draft(args))
        console.say("It is a draft: read it, and bring in real messages with `harness add`.")
        run += ["--model", "baseline"]
    else:
        _refuse(args, FOR_DRAFTING, "is for drafting; add --catalog FILE")
        packed = PACKAGE / "samples"  # in a wheel; a clone has them at its root
        _copy(packed if packed.is_dir() else PACKAGE.parent, args.folder)
        console.say(f"Copied the sample suites to {args.folder}.")
    let_git_merge(record_files(args.folder))
    console.say(f"\nNext:\n  {console.command_line('check', '--cases', cases)}\n  {console.command_line(*run)}")
    console.say("The baseline is a rule-based reader, no language model; --model names your own.")
    return 0


def _refuse(args: Namespace, names: Sequence[str], why: str) -> None:
    if given := options.keywords(args, names):
        raise InputError(*(f"{flag(name)} {why}" for name in given))


def _first_draft(args: Namespace) -> Suite:
    settings = read_settings(args.settings) if args.settings else {}
    if settings.get("task", "orders") != "orders":
        raise InputError(f'{args.settings}: only an orders exam can be drafted; delete "task"')
    encoding = args.encoding or settings.get("encoding")
    catalog, unsold = _load(args.catalog, settings.get("catalog", {}), encoding)
    table = args.options or args.catalog.with_suffix(".options.csv")
    if args.options or table.exists():
        catalog = catalog.with_options(load_options(table, encoding))
        console.say(f"{table.name}: read as the options that a line may have")
    empty = Suite(Paths(CASES, Path(), args.catalog, Path()), settings, {}, {}, catalog, None)
    # Bad settings are refused under their own file's name, before anything is written.
    exam = Exam.of(empty._replace(paths=empty.paths._replace(cases=args.settings or CASES)))
    return _drafted(args, exam, unsold)._replace(paths=empty.paths)


def _fill_gaps(args: Namespace) -> int:
    """The draft is a suite of its own, and a sheet that takes its cases into the other through the gate."""
    _refuse(args, ["settings"], "cannot go with --cases, which has its own")
    exam = Exam.load(args.cases, read_options(options.keywords(args, SuiteKeywords.__annotations__)).overrides)
    _write_draft(args.folder, _drafted(args, exam, set()), with_sheet=True)
    add = console.command_line(
        "add", args.folder / SHEET, *options.suite_words(args, "--catalog-encoding"), "--reason", "WHY"
    )
    console.say(f"Read them, and then take them into your suite:\n  {add}")
    return 0


def _drafted(args: Namespace, exam: Exam, unsold: set[str]) -> Suite:
    """New cases for the exam's catalog, about the look-alikes that it leaves untouched before any others."""
    if not isinstance(task := exam.task, Orders):
        raise InputError(f"{exam.suite.paths.cases}: only an orders exam can be drafted")
    groups = untouched_groups(task.catalog, exam.entries) if exam.entries else []
    count, own = args.count or USUAL_COUNT, exam.suite.cases
    drafted = draft(
        task.catalog_to_order_from,
        args.seed or 0,
        count,
        unsold,
        [group[0] for group in groups],
        bool(args.conversations),
        {case.input for case in own.values()},
        keyed_options(exam.entries),
    )
    if not drafted:
        raise InputError(f"{exam.suite.paths.catalog}: no item can be named so that it is told from the others")
    if len(drafted) < count:
        console.say(f"The catalog gives only {len(drafted):,} different cases.")
    return with_cases(exam.suite, numbered(drafted, own.keys() | exam.suite.key.keys()))


def _write_draft(folder: Path, suite: Suite, with_sheet: bool = False) -> None:
    with TemporaryDirectory() as scratch:
        settings = save_suite(suite, Path(scratch)).with_suffix(".toml")
        write_text(settings, [DRAFT_NOTICE, read_text(settings)])
        if with_sheet:
            write_answered(Path(scratch) / SHEET, Exam.of(suite))
        _copy(Path(scratch), folder)
    hazards = dict.fromkeys(tag for case in suite.cases.values() for tag in case.tags)
    console.say(f"Drafted {len(suite.cases):,} cases from templates, with their key, in {folder}. They try:")
    console.say(fill(", ".join(hazards), 110, initial_indent="  ", subsequent_indent="  ", break_on_hyphens=False))


def _load(path: Path, mapping: Json, encoding: str | None) -> tuple[Catalog, set[str]]:
    """The catalog, and the SKUs that no drafted message should order."""
    sheet = open_sheet(path, mapping, encoding)
    catalog = to_catalog(sheet, mapping)
    unsold = {sku: header for sku, header in not_for_sale(sheet, mapping).items() if sku in catalog.items}
    avoided = len(catalog.items) - len(unsold) >= FEWEST_FOR_SALE
    for note in catalog.notes:
        console.say(note)
    if unsold:
        columns = " and ".join(dict.fromkeys(unsold.values()))
        told = f"{path.name}: not for sale, by {columns}: {len(unsold):,} of {len(catalog.items):,} items"
        effect = "no drafted message orders them" if avoided else "with so few others, the draft orders them too"
        console.say(f"{told}. They stay in the catalog, and {effect}.")
    return catalog, set(unsold) if avoided else set()


def _copy(source: Path, folder: Path) -> None:
    """Copy the suites under `source`, all or nothing."""
    found = (file for name in FOLDERS for file in sorted((source / name).glob("[!.]*")) if file.is_file())
    targets = {file: folder / file.relative_to(source) for file in found}
    if taken := [target for target in targets.values() if target.exists()]:
        raise InputError(f"{taken[0]} already exists, and init never overwrites; name another folder")
    try:
        for name in FOLDERS:
            (folder / name).mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"{error.filename}: cannot be made a folder ({error.strerror}); name another") from None
    for file, target in targets.items():
        shutil.copyfile(file, target)
