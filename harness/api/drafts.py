"""Drafting an orders exam, from a catalog or for what a suite leaves untested."""

from collections.abc import Collection, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from harness.catalog.items import Catalog
from harness.catalog.load import not_for_sale, open_sheet, to_catalog
from harness.catalog.options import load_options
from harness.files import read_text, write_text
from harness.grading.exam import Exam
from harness.hunting.drafting import draft
from harness.hunting.suites import numbered, with_cases
from harness.records import InputError, Json
from harness.review.proposals import write_answered
from harness.suite.contents import Paths, Suite
from harness.suite.copying import copy_suites
from harness.suite.save import save_suite
from harness.suite.settings import read_settings
from harness.tasks.orders.coverage import keyed_options, untouched_groups
from harness.tasks.orders.task import Orders

CASES = Path("cases/orders.jsonl")
SHEET = Path("cases/drafted.csv")
FEWEST_FOR_SALE = 5  # Fewer items make too dull an exam.
DRAFT_NOTICE = """\
# A draft, made from sentence templates. Read it, and add your customers' real messages.
# It names no model, so that a CI job cannot pass on the baseline by accident: pass --model.

"""


class DraftSource(NamedTuple):
    exam: Exam
    unsold: Collection[str] = ()  # the SKUs that no drafted message should order
    notes: Sequence[str] = ()  # on how the files were read


def from_catalog(path: Path, options: Path | None, settings_file: Path | None, encoding: str | None) -> DraftSource:
    """An exam with no case yet."""
    settings = read_settings(settings_file) if settings_file else {}
    if settings.get("task", "orders") != "orders":
        raise InputError(f'{settings_file}: only an orders exam can be drafted; delete "task"')
    encoding = encoding or settings.get("encoding")
    catalog, unsold, notes = _load_catalog(path, settings.get("catalog", {}), encoding)
    table = options or path.with_suffix(".options.csv")
    if options or table.exists():
        catalog = catalog.with_options(load_options(table, encoding))
        notes.append(f"{table.name}: read as the options that a line may have")
    empty = Suite(Paths(CASES, Path(), path, Path()), settings, {}, {}, catalog, None)
    # Bad settings are refused under their own file's name, before anything is written.
    named = Exam.of(empty._replace(paths=empty.paths._replace(cases=settings_file or CASES)))
    return DraftSource(Exam(empty, named.task, {}, ()), unsold, notes)


def _load_catalog(path: Path, mapping: Json, encoding: str | None) -> tuple[Catalog, set[str], list[str]]:
    sheet = open_sheet(path, mapping, encoding)
    catalog = to_catalog(sheet, mapping)
    unsold = {sku: header for sku, header in not_for_sale(sheet, mapping).items() if sku in catalog.items}
    avoided = len(catalog.items) - len(unsold) >= FEWEST_FOR_SALE
    notes = list(catalog.notes)
    if unsold:
        columns = " and ".join(dict.fromkeys(unsold.values()))
        told = f"{path.name}: not for sale, by {columns}: {len(unsold):,} of {len(catalog.items):,} items"
        effect = "no drafted message orders them" if avoided else "with so few others, the draft orders them too"
        notes.append(f"{told}. They stay in the catalog, and {effect}.")
    return catalog, set(unsold) if avoided else set(), notes


def draft_suite(source: DraftSource, count: int, seed: int, conversations: bool) -> Suite:
    """Up to `count` new cases, about the look-alikes that the exam leaves untouched before any others."""
    exam = source.exam
    if not isinstance(task := exam.task, Orders):
        raise InputError(f"{exam.suite.paths.cases}: only an orders exam can be drafted")
    groups = untouched_groups(task.catalog, exam.entries) if exam.entries else []
    own = exam.suite.cases
    drafted = draft(
        task.catalog_to_order_from,
        seed=seed,
        count=count,
        unsold=source.unsold,
        wanted_skus=[group[0] for group in groups],
        conversations=conversations,
        known_messages={case.input for case in own.values()},
        pairs=keyed_options(exam.entries),
    )
    if not drafted:
        raise InputError(f"{exam.suite.paths.catalog}: no item can be named so that it is told from the others")
    return with_cases(exam.suite, numbered(drafted, own.keys() | exam.suite.key.keys()))


def write_draft(folder: Path, suite: Suite, with_sheet: bool) -> None:
    """Nothing is overwritten. The sheet takes the cases into another suite, once it is approved."""
    with TemporaryDirectory() as scratch:
        settings = save_suite(suite, Path(scratch)).with_suffix(".toml")
        write_text(settings, [DRAFT_NOTICE, read_text(settings)])
        if with_sheet:
            write_answered(Path(scratch) / SHEET, Exam.of(suite))
        copy_suites(Path(scratch), folder)
