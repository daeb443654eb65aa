"""Copy the sample suites into a folder, or draft an exam there from your own catalog. Nothing is overwritten.

examples:
  harness init my-exam
  harness init my-exam --catalog products.xlsx
"""

import shutil
from argparse import ArgumentParser, Namespace
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

from harness.catalog.items import Catalog
from harness.catalog.load import not_for_sale, open_sheet, to_catalog
from harness.cli import console
from harness.files import dumps, read_text, to_bytes, write_text
from harness.grading.exam import Exam
from harness.records import InputError, Json
from harness.suite.contents import KeyRow, Paths, Suite
from harness.suite.merging import let_git_merge, record_files
from harness.suite.save import save_suite
from harness.suite.settings import read_settings
from harness.tasks.orders.draft import draft

PACKAGE = Path(__file__).parent.parent
FOLDERS = ("cases", "catalogs", "answer_keys")
CASES = Path("cases/orders.jsonl")
FEWEST_FOR_SALE = 5  # Fewer items make too dull an exam.
DRAFT_NOTICE = """\
# A draft, made from sentence templates. Read it, and add your customers' real messages.
# It names no model, so that a CI job cannot pass on the baseline by accident: pass --model.

"""


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("folder", type=Path, metavar="DIR", help="made if it is not there")
    add("--catalog", type=Path, metavar="FILE", help="your products, as CSV or xlsx")
    add("--settings", type=Path, metavar="FILE", help="TOML with [catalog], [reply] or [severity]")
    add("--encoding", help="of the catalog, such as cp949; default: Unicode")
    add("--seed", type=int, metavar="N", help="another number gives another draft (default 0)")


def main(args: Namespace) -> int:
    cases = args.folder / CASES
    run = ["run", "--cases", cases]
    if args.catalog:
        _write_draft(args)
        run += ["--model", "baseline"]
    elif args.settings or args.encoding or args.seed is not None:
        raise InputError("--settings, --encoding and --seed are for drafting; add --catalog FILE")
    else:
        packed = PACKAGE / "samples"  # in a wheel; a clone has them at its root
        _copy(packed if packed.is_dir() else PACKAGE.parent, args.folder)
        console.say(f"Copied the sample suites to {args.folder}.")
    let_git_merge(record_files(args.folder))
    console.say(f"\nNext:\n  {console.command_line('check', '--cases', cases)}\n  {console.command_line(*run)}")
    console.say("The baseline is a rule-based reader, no language model; --model names your own.")
    return 0


def _write_draft(args: Namespace) -> None:
    suite = _drafted_suite(args)
    if args.settings:  # Bad ones are refused under their own file's name, before anything is written.
        Exam.of(suite._replace(paths=suite.paths._replace(cases=args.settings)))
    with TemporaryDirectory() as scratch:
        settings = save_suite(suite, Path(scratch)).with_suffix(".toml")
        write_text(settings, [DRAFT_NOTICE, read_text(settings)])
        _copy(Path(scratch), args.folder)
    kinds = Counter(tag for case in suite.cases.values() for tag in case.tags)
    console.say(f"Drafted {len(suite.cases)} cases from templates, with their key, in {args.folder}:")
    console.say("  " + ", ".join(f"{count} {tag}" for tag, count in kinds.items()))
    console.say("It is a draft: read it, and bring in real messages with `harness add`.")


def _drafted_suite(args: Namespace) -> Suite:
    settings = read_settings(args.settings) if args.settings else {}
    if settings.get("task", "orders") != "orders":
        raise InputError(f'{args.settings}: only an orders exam can be drafted; delete "task"')
    catalog, unsold = _load(args.catalog, settings.get("catalog", {}), args.encoding or settings.get("encoding"))
    drafted = draft(catalog, args.seed or 0, unsold)
    cases = {case.id: case for case, _ in drafted}
    key = {case.id: KeyRow(0, to_bytes(dumps({"id": case.id, **entry.to_json()}))) for case, entry in drafted}
    return Suite(Paths(CASES, Path(), args.catalog, Path()), settings, cases, key, catalog, None)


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
