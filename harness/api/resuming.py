"""Holding a resumed run or hunt to what it began with."""

import os
from pathlib import Path

from harness.api.options import Options
from harness.grading.exam import Exam, open_source
from harness.records import InputError
from harness.reports.commands import flag
from harness.running.recall import RECALLED, must_be_named
from harness.store.folder import Run
from harness.store.manifest import Plan
from harness.suite.load import Overrides
from harness.suite.save import key_hash

SEEN_BY_THE_MODEL = ("cases", "catalog", "prompt")


def recall(options: Options, stored: Plan) -> Options:
    """The options, with what the run folder can supply in the place of what was not named again."""
    needed = [name for name in must_be_named(stored) if name != "base_url"]  # It may be in the environment.
    model = os.environ.get("HARNESS_MODEL") if "model" in needed else stored.model
    if model and not options.model:
        options = options._replace(model=[model])
    if missing := [flag(name) for name in needed if not getattr(options, name)]:
        raise InputError(f"name {' and '.join(missing)} again: a run folder is data, and cannot choose code or a URL")
    return options._replace(**{name: getattr(stored, name) for name in RECALLED if getattr(options, name) is None})


def check_plan(stored: Plan, now: Plan) -> None:
    if stored.base_url and not now.base_url:
        raise InputError("name --base-url again: a run folder is data, and cannot choose a URL")
    if problems := [
        f"{flag(name)} has changed ({was} before, {value} now); resume as before, or start a new run"
        for name, was, value in zip(Plan._fields, stored, now, strict=True)
        if was != value and name not in ("own_catalog", "vendor", "judge_vendor")
    ]:
        raise InputError(*problems)


def check_suite(run: Run, copy: Exam, cases: Path | None, options: Options) -> None:
    """Neither the run's copy, nor the suite that it came from, nor files named now may differ from what was asked."""
    plan = run.manifest.plan
    whole = Exam.load(run.cases, Overrides(plain_cases=run.manifest.plain_cases)) if plan.only or plan.tag else copy
    if changed := _changed(run.manifest.asked, whole):
        raise InputError(f"{run.folder}: its {changed} is not what the model was given; start a new run")
    has_moved = cases is None and not run.source.cases.exists()
    source = open_source(run, run.cases if has_moved else cases, options.overrides).select(plan.only, plan.tag, None)
    # A key mended since is for `regrade`. Release 0.1 gave the rulings in a narrowed copy other hashes.
    has_new_key = options.key and key_hash(copy.suite, "basis") != key_hash(source.suite, "basis")
    if changed := _changed(copy.hashes, source) or ("key" if has_new_key else ""):
        raise InputError(
            f"the {changed} has changed since this run began; start a new run, "
            f"or finish this one as it was with --cases {run.cases}"
        )


def _changed(hashes: dict[str, str], exam: Exam) -> str:
    return " and ".join(part for part in SEEN_BY_THE_MODEL if exam.hashes[part] != hashes[part])
