"""Regrading, joining and opening runs whose replies are saved."""

import json
from typing import Unpack

from harness.analysis.changes import Changes
from harness.analysis.summary import EXIT_CODES, Summary
from harness.api import plans
from harness.api.options import (
    FilePath,
    GateKeywords,
    Options,
    RegradeKeywords,
    read_options,
    read_path,
)
from harness.api.runs import Report, checked_journal, finish, open_earlier
from harness.files import digest, read_text
from harness.grading.answers import answer_at
from harness.grading.attempts import GradedRun
from harness.grading.exam import Exam, open_copy
from harness.grading.key_audit import KeyAudit
from harness.grading.self_test import SelfTest
from harness.records import ANSWERING, Facts, InputError, Json
from harness.reports.commands import flag
from harness.reports.wording import in_english
from harness.reports.wording.choice import choose_language
from harness.running.execute import OpenRun
from harness.store.folder import Run, claim, create_run, lock_folder, open_run, shard_problems
from harness.store.journal import Journal, digest_of
from harness.store.manifest import Gate, Plan
from harness.store.results import read_results
from harness.suite.load import Overrides
from harness.suite.settings import read_settings
from harness.tasks.judging import Judgeable


def regrade(folder: FilePath, **keywords: Unpack[RegradeKeywords]) -> Report:
    """Grade a run's saved replies again, into a new folder. Only a judge or a second reader is called."""
    options, old = read_options(keywords, RegradeKeywords.__annotations__), _open(folder)
    plans.require_grader(old.manifest.plan, options)
    exam = open_copy(old, _regrade_overrides(old, options))
    journal, grader, models = checked_journal(old, exam), options.open_grader(exam), options.open_models(exam, None)
    plan = plans.with_advisers(old.manifest.plan, options, models)
    manifest = old.manifest._replace(plan=plan, gate=options.gate(old.manifest.gate), hashes=exam.hashes)
    stored, examined = old.manifest, old.manifest.hashes
    if plan.only or plan.tag:  # The copy of an earlier release held the whole suite.
        examined = open_copy(old).hashes
        asked = {part: examined[part] if was == stored.hashes[part] else was for part, was in stored.asked.items()}
        manifest = manifest._replace(asked=asked)
    _drop_stale_advice(journal, exam, stored.plan, plan, is_unchanged=exam.hashes == examined)
    if options.key:  # It may hold entries for other suites' cases.
        manifest = manifest._replace(orphans=0)
    source = old.source._replace(key=options.key or old.source.key, catalog=options.catalog or old.source.catalog)
    earlier = open_earlier(options, exam)
    out = claim(options.out, f"{manifest.suite}-regraded")
    manifest = plans.with_named_files(manifest, options, out, old)
    with lock_folder(out):
        created, copied = create_run(out, manifest, source, exam.suite, [journal])
        flags = [plans.given_flags(options, None)]
        return finish(out, [OpenRun(created, copied, models)], grader, options, earlier, flags)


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
    journals, grader = [checked_journal(shard, exam) for shard in shards], options.open_grader(exam)
    earlier = open_earlier(options, exam)
    out = claim(options.out, f"{manifest.suite}-merged")
    manifest = plans.with_named_files(manifest, options, out, first)
    with lock_folder(out):
        created, joined = create_run(out, manifest, first.source, exam.suite, journals)
        flags = [plans.given_flags(options, None)]
        return finish(out, [OpenRun(created, joined, {})], grader, options, earlier, flags)


def load(folder: FilePath, lang: str | None = None) -> Report:
    """A finished run, with the grades and the verdict that it was given."""
    stored = _open(folder)
    results, exam = read_results(stored.folder), open_copy(stored)
    graded = GradedRun(stored, checked_journal(stored, exam), exam, results)
    try:
        record = json.loads(read_text(stored.folder / "summary.json"))
        summary = Summary(graded, KeyAudit(exam), SelfTest.from_counts(**record["grader"]), None)
        if record["verdict"] not in EXIT_CODES:
            raise ValueError("it has no verdict")
        # Today's rules might decide otherwise, and only the record knows why a run stopped early.
        summary.verdict = record["verdict"]
        summary.reasons = _recorded_reasons(record)
        if "against" in record:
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
    for (id, repeat), calls in journal.transcripts():
        turns, asked = exam.turns(exam.suite.cases[id]), set()
        if plan.second_reader == before.second_reader:
            asked |= {("second_reader", digest_of(exam.blind_task.messages(turn.case))) for turn in turns}
        last = turns[-1]
        answer = answer_at(task, last, calls, plan.has_tools).reply
        if plan.judge == before.judge and answer and id in exam.entries and isinstance(task, Judgeable):
            asked.add(("judge", digest_of([task.judge_prompt(last.case, last.entry, answer.text)])))
        if is_unchanged:  # An earlier release recorded no digest.
            asked |= {(step, "") for step, _ in asked}
        standing = (call for call in calls if call.step in ANSWERING or (call.step, call.digest) in asked)
        journal.keep_only((id, repeat), standing)
