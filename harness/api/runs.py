"""Making a run, and finishing one that was stopped."""

from collections.abc import Sequence
from contextlib import ExitStack
from functools import cached_property
from itertools import product
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

from harness.analysis.summary import EXIT_CODES, Summary, worst_verdict
from harness.api import plans
from harness.api.options import (
    FilePath,
    Options,
    RunKeywords,
    read_options,
    read_path,
)
from harness.grading.exam import Exam, open_copy
from harness.grading.grader import Grader
from harness.models import find_adapter
from harness.records import InputError, Json, Result, hint
from harness.reports import run as run_report
from harness.reports import terminal
from harness.reports.commands import GivenFlags
from harness.reports.document import Block
from harness.reports.wording import in_language
from harness.reports.wording.choice import choose_language
from harness.reports.write import summary_json, write_reports
from harness.running.execute import OpenRun, execute
from harness.running.pipelines import PIPELINES
from harness.store.folder import Run, claim, create_run, file_name, lock_folder, open_run
from harness.store.journal import Journal
from harness.store.manifest import Gate

if TYPE_CHECKING:
    from harness.analysis.changes import EarlierRun
    from harness.api.comparisons import ComparisonReport


class Report:
    """What came of a run, or of several that were made together. `str(report)` is the terminal's text."""

    def __init__(
        self, folder: Path, summaries: Sequence[Summary], lang: str, flags: Sequence[GivenFlags] = ({},)
    ) -> None:
        self.folder, self.summaries, self.lang = folder, summaries, lang
        self.flags = flags  # for each run; never written to a file
        self.verdict = worst_verdict(summary.verdict for summary in summaries)
        self.comparison: ComparisonReport | None = None

    @property
    def exit_code(self) -> int:
        return EXIT_CODES[self.verdict]

    @cached_property
    def results(self) -> list[Result]:
        return [result for summary in self.summaries for result in summary.graded.results]

    @cached_property
    def summary(self) -> Json:
        """As in `summary.json`; of the first run, if there are several."""
        return summary_json(self.summaries[0])

    def blocks(self) -> list[Block]:
        blocks: list[Block] = []
        with in_language(self.lang):
            for summary, flags in zip(self.summaries, self.flags, strict=True):
                blocks += run_report.at_a_terminal(summary, self.comparison is not None, flags)
        return blocks + (self.comparison.blocks() if self.comparison else [])

    def __repr__(self) -> str:
        return terminal.render(self.blocks(), colour=False)


class Unfinished(Exception):
    """The cause of a KeyboardInterrupt or OSError that ended some runs early. Every reply received is saved."""

    def __init__(self, runs: Sequence[Run], flags: Sequence[GivenFlags], lang: str) -> None:
        self.runs, self.flags, self.lang = runs, flags, lang


def run(cases: FilePath | None = None, **keywords: Unpack[RunKeywords]) -> Report:
    """Examine a model, and write a run folder. Several models or pipelines are compared."""
    options = read_options(keywords, RunKeywords.__annotations__)
    if options.resume:
        return _resume(options.resume, read_path(cases, "the cases file") if cases else None, options)
    exam, options, orphans = _prepare(cases, options)
    earlier, grader = open_earlier(options, exam), options.open_grader(exam)
    opened = [options.open_models(exam, spec) for spec in options.model]
    for models in opened:
        plans.check_carries(exam, models["answer"])
    budget, reuse = plans.budget_of(options, options.gate(Gate())), plans.reuse_of(options)
    planned = [
        (plans.manifest_of(options, exam, models, pipeline, orphans), models)
        for models, pipeline in product(opened, options.pipeline)
    ]
    flags = [plans.given_flags(options, spec) for spec, _ in product(options.model, options.pipeline)]
    out = claim(options.out, exam.suite.name)
    with ExitStack() as locks:
        runs = []
        for number, (manifest, models) in enumerate(planned, 1):
            name = f"{number}-{file_name(manifest.plan.model)}-{manifest.plan.pipeline}"
            folder = out if len(planned) == 1 else claim(out / name, name)
            locks.enter_context(lock_folder(folder))
            manifest = plans.with_named_files(manifest, options, folder)
            created, journal = create_run(folder, manifest, exam.suite.paths, exam.suite)
            runs.append(OpenRun(created, journal, models, budget, reuse))
        report = finish(out, runs, grader, options, earlier, flags)
    if len(runs) > 1:
        from harness.api.comparisons import compare_graded

        report.comparison = compare_graded(report.summaries, out, report.lang)
    return report


def dry_run(cases: FilePath, **keywords: Unpack[RunKeywords]) -> str:
    """What `run` would ask for: the calls, about how many tokens, and the first prompt. It calls nothing."""
    from harness.api.dry_runs import preview

    exam, options, _ = _prepare(cases, read_options(keywords, RunKeywords.__annotations__))
    open_earlier(options, exam)
    with in_language(choose_language(options.lang, exam.suite.settings)):
        return preview(exam, options)


def _prepare(cases: FilePath | None, options: Options) -> tuple[Exam, Options, int]:
    """The exam as narrowed, the options with their defaults, and how many of the key's entries have no case."""
    if options.resume:
        raise InputError("--resume finishes a run; drop --dry-run")
    if not cases:
        raise InputError("name the cases with --cases FILE, or a stopped run with --resume DIR")
    whole = Exam.load(read_path(cases, "the cases file"), options.overrides)
    only, tags, pipelines = (
        plans.split_at_commas(given, whole) for given in (options.only, options.tag, options.pipeline)
    )
    models = options.model or [options.default_model(whole)]
    options = options._replace(only=only, tag=tags, pipeline=pipelines or ["direct"], model=models)
    exam = whole.select(only, tags, options.shard)
    if unknown := [name for name in options.pipeline if name not in PIPELINES]:
        raise InputError(f'unknown pipeline "{unknown[0]}"; {hint(unknown[0], PIPELINES)}')
    if plans.has_tools(exam) and options.pipeline != ["direct"]:
        raise InputError("a suite with tools has only the direct pipeline")
    if options.reviewer and "review" not in options.pipeline:
        raise InputError("--reviewer needs --pipeline review")
    for spec in models:
        if isinstance(spec, str):
            find_adapter(spec)
    return exam, options, 0 if options.key else len(whole.suite.orphans)


def _resume(folder: Path, cases: Path | None, options: Options) -> Report:
    from harness.api import resuming

    if options.out or len(options.model) > 1 or len(options.pipeline) > 1:
        raise InputError("--resume finishes one run in its own folder; drop --out, --dry-run and further models")
    stored = open_run(folder)
    if stored.is_hunt:
        raise InputError(f"{folder}: is the folder of a hunt; finish it with `harness hunt --resume {folder}`")
    plan = stored.manifest.plan
    with lock_folder(folder):
        exam = open_copy(stored)
        journal = checked_journal(stored, exam)
        resuming.check_suite(stored, exam, cases, options)
        only, tags = plans.split_at_commas(options.only, exam), plans.split_at_commas(options.tag, exam)
        options = resuming.recall(options._replace(only=only, tag=tags), plan)
        models = options.open_models(exam, options.model[0])
        pipeline = options.pipeline[0] if options.pipeline else plan.pipeline
        resuming.check_plan(plan, plans.plan_of(options, exam, models, pipeline))
        earlier, grader = open_earlier(options, exam), options.open_grader(exam)
        resumed = Run(folder, stored.manifest._replace(gate=options.gate(stored.manifest.gate)))
        resumed.manifest.save(folder)
        budget, reuse = plans.budget_of(options, resumed.manifest.gate), plans.reuse_of(options)
        flags = [plans.given_flags(options, options.model[0])]
        return finish(folder, [OpenRun(resumed, journal, models, budget, reuse)], grader, options, earlier, flags)


def open_earlier(options: Options, exam: Exam) -> "EarlierRun | None":
    if not options.against:
        return None
    from harness.analysis.changes import EarlierRun

    return EarlierRun(options.against, exam)


def finish(
    folder: Path,
    runs: Sequence[OpenRun],
    grader: Grader,
    options: Options,
    earlier: "EarlierRun | None",
    flags: Sequence[GivenFlags],
) -> Report:
    """Make the calls that the runs lack, grade them, and write their reports."""
    lang = choose_language(options.lang, grader.exam.suite.settings)
    try:
        summaries = execute(runs, grader, options.concurrency, options.progress)
    except (KeyboardInterrupt, OSError) as error:
        raise error from Unfinished([one.run for one in runs], flags, lang)
    for summary in summaries:
        summary.changes = earlier.changes(summary.graded) if earlier else None
        write_reports(summary, lang)
    return Report(folder, summaries, lang, flags)


def checked_journal(stored: Run, exam: Exam) -> Journal:
    journal = stored.read_journal()
    for (id, repeat), _ in journal.transcripts():
        if id not in exam.suite.cases or not 1 <= repeat <= stored.manifest.plan.repeat:
            raise InputError(
                f'{stored.folder}: the journal is damaged: case "{id}", repeat {repeat} is not of this run'
            )
    return journal
