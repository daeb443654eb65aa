"""What must be the same for a stopped run to go on."""

from pathlib import Path

from harness.analysis.attempts import open_source
from harness.models import is_data
from harness.models.secrets import HIDDEN
from harness.records import InputError
from harness.store.folder import Run
from harness.store.manifest import Plan
from harness.suite.load import Overrides
from harness.tasks.exam import Exam

SEEN_BY_THE_MODEL = ("cases", "catalog", "prompt")


def flag(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def must_be_named(plan: Plan) -> list[str]:
    """The options that a run folder cannot supply: it is data, and so chooses no code and no address."""
    models = [
        name for name in ("model", "reviewer", "judge", "second_reader") if not is_data(getattr(plan, name) or "")
    ]
    hidden = ["param"] if any(param.startswith(HIDDEN) for param in plan.param or ()) else []
    return models + [name for name in ("base_url", "body", "grader") if getattr(plan, name)] + hidden


def check_plan(stored: Plan, now: Plan) -> None:
    if stored.base_url and not now.base_url:
        raise InputError("name --base-url again: a run folder is data, and cannot choose a URL")
    if problems := [
        f"{flag(name)} has changed ({was} before, {value} now); resume as before, or start a new run"
        for name, was, value in zip(Plan._fields, stored, now, strict=True)
        if was != value and name not in ("own_catalog", "vendor", "judge_vendor")
    ]:
        raise InputError(*problems)


def check_suite(run: Run, copy: Exam, cases: Path | None, named: Overrides) -> None:
    """Neither the run's copy, nor the suite that it came from, nor files named now may differ from what was asked."""
    plan = run.manifest.plan
    whole = Exam.load(run.cases) if plan.only or plan.tag else copy
    if changed := _changed(run.manifest.asked, whole, SEEN_BY_THE_MODEL):
        raise InputError(f"{run.folder}: its {changed} is not what the model was given; start a new run")
    parts = (*SEEN_BY_THE_MODEL, "key") if named.key else SEEN_BY_THE_MODEL  # A key mended since is for `regrade`.
    moved = cases is None and not run.source.cases.exists()
    source = open_source(run, run.cases if moved else cases, named).select(plan.only or (), plan.tag or (), None)
    if changed := _changed(copy.hashes, source, parts):
        raise InputError(
            f"the {changed} has changed since this run began; start a new run, "
            f"or finish this one as it was with --cases {run.cases}"
        )


def _changed(hashes: dict[str, str], exam: Exam, parts: tuple[str, ...]) -> str:
    return " and ".join(part for part in parts if exam.hashes[part] != hashes[part])
