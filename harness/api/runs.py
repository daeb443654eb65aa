"""Making, finishing, regrading, joining and opening runs."""

import json
from collections.abc import Sequence
from contextlib import ExitStack
from functools import cached_property, partial
from itertools import product
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

from harness.analysis.summary import EXIT_CODES, Summary, Verdict
from harness.api import plans
from harness.api.options import (
    FilePath,
    GateKeywords,
    Options,
    RegradeKeywords,
    RunKeywords,
    read_options,
    read_path,
)
from harness.files import digest, read_text
from harness.grading.answers import answer_at
from harness.grading.attempts import GradedRun
from harness.grading.exam import Exam, open_copy
from harness.grading.grader import Grader
from harness.grading.key_audit import KeyAudit
from harness.grading.self_test import SelfTest
from harness.models import ModelSpec, find_adapter
from harness.records import ANSWERING, Facts, InputError, Json, Result, hint
from harness.reports import run as run_report
from harness.reports import terminal
from harness.reports.commands import Typed, flag
from harness.reports.document import Block
from harness.reports.wording import in_english, in_language
from harness.reports.wording.choice import choose_language
from harness.reports.write import summary_json, write_reports
from harness.running.execute import OpenRun, execute
from harness.running.pipelines import PIPELINES
from harness.store.folder import Run, claim, create_run, file_name, lock_folder, open_run, shard_problems
from harness.store.journal import Journal, digest_of
from harness.store.manifest import Gate, Plan
from harness.store.results import read_results
from harness.suite.load import Overrides
from harness.suite.settings import read_settings
from harness.tasks.base import Acting
from harness.tasks.judging import Judgeable

if TYPE_CHECKING:
    from harness.analysis.changes import EarlierRun
    from harness.api.comparisons import ComparisonReport


class Report:
    """What came of a run, or of several that were made together. `str(report)` is the terminal's text."""

    def __init__(self, folder: Path, summaries: Sequence[Summary], lang: str, typed: Sequence[Typed] = ({},)) -> None:
        self.folder, self.summaries, self.lang = folder, summaries, lang
        self.typed = typed  # for each run; never written to a file
        verdicts = {summary.verdict for summary in summaries}
        self.verdict: Verdict = (
            "fail" if "fail" in verdicts else "inconclusive" if "inconclusive" in verdicts else "pass"
        )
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
            for summary, typed in zip(self.summaries, self.typed, strict=True):
                blocks += run_report.at_a_terminal(summary, self.comparison is not None, typed)
        return blocks + (self.comparison.blocks() if self.comparison else [])

    def __repr__(self) -> str:
        return terminal.render(self.blocks(), colour=False)


class Unfinished(Exception):
    """The cause of a KeyboardInterrupt or OSError that ended some runs early. Every reply received is saved."""

    def __init__(self, runs: Sequence[Run], typed: Sequence[Typed], lang: str) -> None:
        self.runs, self.typed, self.lang = runs, typed, lang


def run(cases: FilePath | None = None, **keywords: Unpack[RunKeywords]) -> Report:
    """Examine a model, and write a run folder. Several models or pipelines are compared."""
    options = read_options(keywords, RunKeywords.__annotations__)
    if options.resume:
        return _resume(options.resume, read_path(cases, "the cases file") if cases else None, options)
    exam, options, orphans = _prepare(cases, options)
    earlier, grader = _open_earlier(options, exam), options.open_grader(exam)
    models = [options.open_models(exam, spec) for spec in options.model]
    for cast in models:
        plans.check_carries(exam, cast["answer"])
    spending = plans.spending(options, options.gate(Gate()))
    entrants = list(product(models, options.pipeline))
    manifests = [
        plans.manifest_of(options, exam, cast, plans.plan_of(options, cast, pipeline, _has_tools(exam)), orphans)
        for cast, pipeline in entrants
    ]
    out = claim(options.out, exam.suite.name)
    with ExitStack() as locks:
        runs = []
        for number, (manifest, (cast, pipeline)) in enumerate(zip(manifests, entrants, strict=True), 1):
            name = f"{number}-{file_name(manifest.plan.model)}-{pipeline}"
            folder = out if len(entrants) == 1 else claim(out / name, name)
            locks.enter_context(lock_folder(folder))
            located = plans.with_named_files(manifest, options, folder)
            created = create_run(folder, located, exam.suite.paths, exam.suite)
            runs.append(OpenRun(*created, cast, *spending))
        report = _finish(out, runs, grader, options, earlier)
    if len(runs) > 1:
        from harness.api.comparisons import compare_graded

        report.comparison = compare_graded(report.summaries, out, report.lang)
    return report


def dry_run(cases: FilePath, **keywords: Unpack[RunKeywords]) -> str:
    """What `run` would ask for: the calls, about how many tokens, and the first prompt. It calls nothing."""
    from harness.reports.dry_run import preview

    exam, options, _ = _prepare(cases, read_options(keywords, RunKeywords.__annotations__))
    _open_earlier(options, exam)
    gate, earlier = options.gate(Gate()), []
    reuse = plans.spending(options, gate)[1]
    for spec in options.model if options.reuse else ():  # Only now is a model opened, which may need its key.
        cast = options.open_models(exam, spec)
        earlier.append(plans.manifest_of(options, exam, cast, plans.plan_of(options, cast, "review", False), 0))
    attempts = len(options.model) * (options.repeat or 1)
    saved = [partial(reuse.find, one, repeat=repeat + 1) for one in earlier for repeat in range(options.repeat or 1)]
    with in_language(choose_language(options.lang, exam.suite.settings)):
        return preview(exam, options.pipeline, attempts, bool(options.judge), gate.prices, saved)


def regrade(folder: FilePath, **keywords: Unpack[RegradeKeywords]) -> Report:
    """Grade a run's saved replies again, into a new folder. Only a judge or a second reader is called."""
    options, old = read_options(keywords, RegradeKeywords.__annotations__), _open(folder)
    plans.require_grader(old.manifest.plan, options)
    exam = open_copy(old, _regrade_overrides(old, options))
    journal, grader, models = _journal_of(old, exam), options.open_grader(exam), options.open_models(exam, None)
    plan = plans.with_advisers(old.manifest.plan, options, models)
    manifest = old.manifest._replace(plan=plan, gate=options.gate(old.manifest.gate), hashes=exam.hashes)
    stored, examined = old.manifest, old.manifest.hashes
    if plan.only or plan.tag:  # The copy of an earlier release held the whole suite.
        examined = open_copy(old).hashes
        asked = {part: examined[part] if was == stored.hashes[part] else was for part, was in stored.asked.items()}
        manifest = manifest._replace(asked=asked)
    _drop_stale_advice(journal, exam, stored.plan, plan, is_unchanged=exam.hashes == examined)
    manifest = manifest._replace(orphans=0) if options.key else manifest
    source = old.source._replace(key=options.key or old.source.key, catalog=options.catalog or old.source.catalog)
    earlier = _open_earlier(options, exam)
    out = claim(options.out, f"{manifest.suite}-regraded")
    manifest = plans.with_named_files(manifest, options, out, old)
    with lock_folder(out):
        return _finish(
            out, [OpenRun(*create_run(out, manifest, source, exam.suite, [journal]), models)], grader, options, earlier
        )


def merge(*folders: FilePath, **keywords: Unpack[GateKeywords]) -> Report:
    """Join the shards of one run into a new folder, and grade them as one. No model is called."""
    options, shards = read_options(keywords, GateKeywords.__annotations__), list(map(_open, folders))
    if not shards:
        raise InputError("name the shards' folders, such as `harness merge shard-*`")
    if options.judge or options.second_reader:
        raise InputError("a merge calls no model; name a judge or second reader for the shards, or for a regrade")
    if problems := list(shard_problems(shards)):
        raise InputError(*problems)
    first = shards[0]
    plans.require_grader(first.manifest.plan, options)
    gate, *others = (options.gate(shard.manifest.gate) for shard in shards)
    if differing := [name for name in Gate._fields if any(getattr(one, name) != getattr(gate, name) for one in others)]:
        raise InputError(f"the shards differ in {' and '.join(map(flag, differing))}; name the one that decides")
    plan = first.manifest.plan._replace(shard=None, grader=options.grader_name)
    origin = digest(sorted(shard.manifest.origin for shard in shards))
    manifest = first.manifest._replace(plan=plan, gate=gate, origin=origin)
    exam = open_copy(first._replace(manifest=manifest))
    journals, grader = [_journal_of(shard, exam) for shard in shards], options.open_grader(exam)
    earlier = _open_earlier(options, exam)
    out = claim(options.out, f"{manifest.suite}-merged")
    manifest = plans.with_named_files(manifest, options, out, first)
    with lock_folder(out):
        return _finish(
            out, [OpenRun(*create_run(out, manifest, first.source, exam.suite, journals), {})], grader, options, earlier
        )


def load(folder: FilePath, lang: str | None = None) -> Report:
    """A finished run, with the grades and the verdict that it was given."""
    stored = _open(folder)
    results, exam = read_results(stored.folder), open_copy(stored)
    graded = GradedRun(stored, _journal_of(stored, exam), exam, results)
    try:
        record = json.loads(read_text(stored.folder / "summary.json"))
        summary = Summary(graded, KeyAudit(exam), SelfTest.from_counts(**record["grader"]), None)
        if record["verdict"] not in EXIT_CODES:
            raise ValueError("it has no verdict")
        # Today's rules might decide otherwise, and only the record knows why a run stopped early.
        summary.verdict = record["verdict"]
        summary.reasons = _recorded_reasons(record)
        if "against" in record:
            from harness.analysis.changes import Changes

            summary.changes = Changes.from_json(record["against"])
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(f"{folder}: its summary is damaged ({error}); `harness regrade` makes it anew") from None
    report = Report(stored.folder, [summary], choose_language(read_options({"lang": lang}).lang, exam.suite.settings))
    report.summary = record
    return report


def _recorded_reasons(record: Json) -> list[Facts]:
    """As facts, which any language can word, unless they would now say something else than was said."""
    facts = list(Facts.from_json(record.get("reason_facts", [])))
    if list(map(in_english, facts)) == record["reasons"]:
        return facts
    return [Facts("verbatim", text=reason) for reason in record["reasons"]]


def _open(folder: FilePath) -> Run:
    return open_run(read_path(folder, "a run folder"))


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
    if _has_tools(exam) and options.pipeline != ["direct"]:
        raise InputError("a suite with tools has only the direct pipeline")
    if options.reviewer and "review" not in options.pipeline:
        raise InputError("--reviewer needs --pipeline review")
    for spec in models:
        if isinstance(spec, str):
            find_adapter(spec)
    return exam, options, 0 if options.key else len(whole.suite.orphans)


def _has_tools(exam: Exam) -> bool:
    return bool(exam.suite.tools) or (isinstance(exam.task, Acting) and exam.task.has_roles)


def _resume(folder: Path, cases: Path | None, options: Options) -> Report:
    if options.out or len(options.model) > 1 or len(options.pipeline) > 1:
        raise InputError("--resume finishes one run in its own folder; drop --out, --dry-run and further models")
    stored = open_run(folder)
    if stored.is_hunt:
        raise InputError(f"{folder}: is the folder of a hunt; finish it with `harness hunt --resume {folder}`")
    plan = stored.manifest.plan
    with lock_folder(folder):
        exam = open_copy(stored)
        journal = _journal_of(stored, exam)
        plans.check_suite(stored, exam, cases, options)
        only, tags = plans.split_at_commas(options.only, exam), plans.split_at_commas(options.tag, exam)
        options = plans.recall(options._replace(only=only, tag=tags), plan)
        models = options.open_models(exam, options.model[0])
        plans.check_plan(
            plan,
            plans.plan_of(
                options, models, options.pipeline[0] if options.pipeline else plan.pipeline, _has_tools(exam)
            ),
        )
        earlier, grader = _open_earlier(options, exam), options.open_grader(exam)
        resumed = Run(folder, stored.manifest._replace(gate=options.gate(stored.manifest.gate)))
        resumed.manifest.save(folder)
        return _finish(
            folder,
            [OpenRun(resumed, journal, models, *plans.spending(options, resumed.manifest.gate))],
            grader,
            options,
            earlier,
        )


def _open_earlier(options: Options, exam: Exam) -> "EarlierRun | None":
    if not options.against:
        return None
    from harness.analysis.changes import EarlierRun

    return EarlierRun(options.against, exam)


def _finish(
    folder: Path, runs: Sequence[OpenRun], grader: Grader, options: Options, earlier: "EarlierRun | None"
) -> Report:
    lang = choose_language(options.lang, grader.exam.suite.settings)
    specs: Sequence[ModelSpec | None] = options.model or (None,)
    typed = [plans.as_typed(options, specs[number * len(specs) // len(runs)]) for number in range(len(runs))]
    try:
        summaries = execute(runs, grader, options.concurrency, options.progress)
    except (KeyboardInterrupt, OSError) as error:
        raise error from Unfinished([one.run for one in runs], typed, lang)
    for summary in summaries:
        summary.changes = earlier.changes(summary.graded) if earlier else None
        write_reports(summary, lang)
    return Report(folder, summaries, lang, typed)


def _journal_of(stored: Run, exam: Exam) -> Journal:
    journal = stored.read_journal()
    for id, repeat in journal.transcripts:
        if id not in exam.suite.cases or not 1 <= repeat <= stored.manifest.plan.repeat:
            raise InputError(
                f'{stored.folder}: the journal is damaged: case "{id}", repeat {repeat} is not of this run'
            )
    return journal


def _regrade_overrides(old: Run, options: Options) -> Overrides:
    settings = read_settings(options.settings) if options.settings else {}
    if options.catalog:
        settings = old.manifest.source["catalog_settings"] | settings
        settings["encoding"] = options.encoding or settings["encoding"]
    else:  # The run's copy of the catalog has its own headers and encoding.
        settings = {name: value for name, value in settings.items() if name not in ("catalog", "encoding")}
    return Overrides(options.key, options.catalog, None, settings, options.options)


def _drop_stale_advice(journal: Journal, exam: Exam, before: Plan, plan: Plan, is_unchanged: bool) -> None:
    """A judge's or second reader's reply stands only while the same model would be asked the very same."""
    task = exam.task
    if not (before.judge or before.second_reader):
        return
    for (id, _), calls in journal.transcripts.items():
        turns, asked = exam.turns(exam.suite.cases[id]), set()
        if plan.second_reader == before.second_reader:
            asked |= {("second_reader", digest_of(exam.blind_task.messages(turn.case))) for turn in turns}
        answer = answer_at(task, last := turns[-1], calls, plan.has_tools).reply
        if plan.judge == before.judge and answer and id in exam.entries and isinstance(task, Judgeable):
            asked.add(("judge", digest_of([task.judge_prompt(last.case, last.entry, answer.text)])))
        asked |= {(step, "") for step, _ in asked if is_unchanged}
        calls[:] = [call for call in calls if call.step in ANSWERING or (call.step, call.digest) in asked]
