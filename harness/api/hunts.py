"""Searching for the message that makes a model ship the wrong goods."""

from collections.abc import Iterator
from contextlib import closing
from functools import cached_property
from pathlib import Path
from typing import Unpack

from harness.analysis.summary import EXIT_CODES
from harness.api import plans, resuming
from harness.api.options import FilePath, HuntKeywords, Options, read_options, read_path
from harness.api.runs import Unfinished
from harness.grading.exam import Exam, open_copy, open_source
from harness.grading.grader import Grader
from harness.hunting.examiner import Examiner
from harness.hunting.hazards import FOLLOW_UP_HAZARDS, OPEN_ORDER_HAZARDS, REQUEST_HAZARDS
from harness.hunting.outcome import HuntOutcome
from harness.hunting.plan import HuntPlan, read_plan
from harness.hunting.search import search
from harness.hunting.suites import with_cases
from harness.models.base import Model
from harness.records import Case, Facts, InputError, Json
from harness.reports import hunt as hunt_report
from harness.reports import terminal
from harness.reports.commands import GivenFlags
from harness.reports.document import Block
from harness.reports.wording import in_language
from harness.reports.wording.choice import choose_language
from harness.review.proposals import write_answered
from harness.running.execute import OpenRun, execute
from harness.running.spending import Budget
from harness.store.folder import Run, claim, create_run, lock_folder, open_run
from harness.store.journal import Journal
from harness.store.manifest import Gate, Plan
from harness.suite.load import load_suite
from harness.tasks.base import MAX_ROUNDS
from harness.tasks.orders.coverage import keyed_options, tested_skus
from harness.tasks.orders.order import Order
from harness.tasks.orders.task import Orders

USUAL_CALLS = 300
# Only a misfire fails a hunt. Its messages are chosen to be hard, so shares of them mean nothing.
MISFIRES_ONLY = Gate(min_settled=0, max_missed=100)
# For each part that a case may have, a case with it and the hazards that need it.
SAMPLE_CASES = (
    (Case("", "", turns=[{"role": "customer", "text": ""}]), {"earlier-turns"}),
    (Case("", "", then=("",)), FOLLOW_UP_HAZARDS),
    (Case("", "", open_order=[{"sku": ""}]), OPEN_ORDER_HAZARDS),
)


class HuntReport:
    """`str(report)` is the terminal's text."""

    def __init__(self, outcome: HuntOutcome, lang: str, flags: GivenFlags) -> None:
        self.outcome, self.lang, self.flags = outcome, lang, flags
        self.folder, self.calls, self.verdict = outcome.folder, outcome.calls, outcome.verdict
        self.exit_code = EXIT_CODES[outcome.verdict]
        self.sheet = outcome.sheet

    @cached_property
    def misfires(self) -> list[Json]:
        """One for each cause, the shortest first, as in the JSON."""
        return list(self.to_json()["misfires"])

    def to_json(self) -> Json:
        return hunt_report.to_json(self.outcome)

    def blocks(self) -> list[Block]:
        with in_language(self.lang):
            return list(hunt_report.at_a_terminal(self.outcome))

    def __repr__(self) -> str:
        return terminal.render(self.blocks(), colour=False)


def hunt(cases: FilePath | None = None, **keywords: Unpack[HuntKeywords]) -> HuntReport:
    """Ask a model generated messages, shrink those that it misfires on, and write a run folder."""
    options = read_options(keywords, HuntKeywords.__annotations__)
    if len(options.model) > 1:
        raise InputError("a hunt follows one model's errors; name one")
    if options.resume:
        return _resume(options.resume, read_path(cases, "the cases file") if cases else None, options)
    if not cases:
        raise InputError("name the suite with --cases FILE, or a stopped hunt with --resume DIR")
    source = Exam.load(read_path(cases, "the cases file"), options.overrides)
    _orders_task(source)  # Any other task is refused before a model is opened.
    exam, grader = Exam.of(with_cases(source.suite, ())), options.open_grader(source)
    options = options._replace(model=options.model or [options.default_model(source)])
    models = options.open_models(exam, options.model[0])
    skipped = sorted(set(_unfit_hazards(exam, models["answer"])))
    tested, pairs = sorted(tested_skus(source.entries)), keyed_options(source.entries)
    plan = HuntPlan(options.seed or 0, options.calls or USUAL_CALLS, tested, skipped, pairs)
    manifest = plans.manifest_of(options, exam, models, "direct")
    manifest = manifest._replace(gate=options.gate(MISFIRES_ONLY), remarks=[Facts("hunt_steered"), *manifest.remarks])
    if plan.calls < (rounds := _max_rounds(exam, manifest.plan)):
        raise InputError(f"with tools, one message may take {rounds} calls; raise --calls")
    budget = _budget(options, manifest.gate, plan.calls)
    out = claim(options.out, f"{exam.suite.name}-hunt")
    with lock_folder(out):
        plan.save(out)
        manifest = plans.with_named_files(manifest, options, out)
        created, journal = create_run(out, manifest, source.suite.paths, exam.suite)
        return _finish(plan, OpenRun(created, journal, models, budget), exam, grader, options)


def _resume(folder: Path, cases: Path | None, options: Options) -> HuntReport:
    """The folder's own copy of the catalog, prompt and settings is used, so later changes to the suite do no harm."""
    stored, plan = open_run(folder), read_plan(folder)
    if options.out or options.calls not in (None, plan.calls) or options.seed not in (None, plan.seed):
        raise InputError("--resume finishes a hunt in its own folder, with its own --calls and --seed; drop them")
    if cases or any(options.overrides):
        _check_named_suite(stored, plan, open_source(stored, cases, options.overrides))
    with lock_folder(folder):
        exam = _saved_exam(stored)
        options = resuming.recall(options, stored.manifest.plan)
        models = options.open_models(exam, options.model[0])
        resuming.check_plan(stored.manifest.plan, plans.plan_of(options, exam, models, "direct"))
        if any(exam.hashes[part] != stored.manifest.asked[part] for part in ("catalog", "prompt")):
            raise InputError(f"{folder}: its catalog or prompt is not what the model was given; start a new hunt")
        resumed = Run(folder, stored.manifest._replace(gate=options.gate(stored.manifest.gate)))
        journal = resumed.read_journal()
        budget = _budget(options, resumed.manifest.gate, plan.calls - _answered(journal))
        return _finish(plan, OpenRun(resumed, journal, models, budget), exam, options.open_grader(exam), options)


def _check_named_suite(run: Run, plan: HuntPlan, named: Exam) -> None:
    """A suite that is named again must give the same hunt, or naming it would do nothing."""
    _orders_task(named)
    hashes = Exam.of(with_cases(named.suite, ())).hashes
    changed = [part for part in ("catalog", "prompt", "settings") if hashes[part] != run.manifest.asked[part]]
    if tested_skus(named.entries) != set(plan.tested) or set(keyed_options(named.entries)) != set(plan.pairs):
        changed.append("key")
    if changed:
        raise InputError(
            f"{named.suite.paths.cases}: this hunt began with another {' and '.join(changed)}; "
            "resume it without --cases and the suite's other flags, or start a new hunt"
        )


def _saved_exam(run: Run) -> Exam:
    """A hunt that was killed before its first call has no case yet, which in any other suite is an error."""
    return open_copy(run) if run.cases.stat().st_size else Exam.of(load_suite(run.cases, []))


def _finish(plan: HuntPlan, run: OpenRun, exam: Exam, grader: Grader, options: Options) -> HuntReport:
    catalog, tested = _orders_task(exam).catalog_to_order_from, set(plan.tested)
    examiner = Examiner(run, exam.suite, grader, options.concurrency, options.progress, plan.calls)
    untested = [sku for sku in catalog.items if sku not in tested]
    rounds = _max_rounds(exam, run.run.manifest.plan)
    lang, flags = choose_language(options.lang, exam.suite.settings), plans.given_flags(options, options.model[0])
    try:
        with closing(run.journal), closing(run.models["answer"]):
            found = search(catalog, plan.seed, plan.calls, examiner, untested, plan.skipped, rounds, plan.pairs)
    except (KeyboardInterrupt, OSError) as error:
        raise error from Unfinished([run.run], [flags], lang)
    if not run.run.cases.stat().st_size:
        raise InputError(f"{exam.suite.paths.catalog}: no item can be named so that it is told from the others")
    # From here on it is a run like any other, which is graded from its folder alone.
    exam = open_copy(run.run)
    finished = Run(run.run.folder, run.run.manifest._replace(hashes=exam.hashes, asked=exam.hashes))
    finished.manifest.save(finished.folder)
    (summary,) = execute([OpenRun(finished, run.journal, {})], grader.for_exam(exam), None, lambda done, total: None)
    summary.stopped = examiner.stopped
    report = HuntReport(HuntOutcome(plan, found, summary), lang, flags)
    hunt_report.write(report.outcome, report.lang)
    if report.sheet:
        write_answered(report.sheet, exam.examining(misfire.case for misfire in report.outcome.misfires))
    return report


def _orders_task(exam: Exam) -> Orders:
    if not isinstance(exam.task, Orders):
        raise InputError(f"{exam.suite.paths.cases}: a hunt writes orders from a catalog, and this is no orders exam")
    return exam.task


def _max_rounds(exam: Exam, plan: Plan) -> int:
    return MAX_ROUNDS if plan.has_tools and _orders_task(exam).has_roles else 1


def _unfit_hazards(exam: Exam, model: Model) -> Iterator[str]:
    """The hazards that would never reach the model, or whose right answer its replies have no place for."""
    for case, hazards in SAMPLE_CASES:
        try:
            plans.check_carries(exam.examining([case]), model)
        except InputError:
            yield from hazards
    if not _orders_task(exam).shape.can_write(Order(("change", "cancel"))):
        yield from REQUEST_HAZARDS


def _answered(journal: Journal) -> int:
    return sum(not call.is_missing for call in journal.calls())


def _budget(options: Options, gate: Gate, calls: int) -> Budget:
    """The search keeps within its calls by itself. This holds too where a resumed one takes another way."""
    return plans.budget_of(options._replace(max_calls=max(calls, 0)), gate)
