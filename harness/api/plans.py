"""From the options to what a run records and may spend."""

from collections.abc import Sequence
from pathlib import Path

from harness.api.options import Options
from harness.files import digest, way_to
from harness.grading.exam import Exam
from harness.models import ModelSpec
from harness.models.base import Model
from harness.models.secrets import concealed, holds_secret
from harness.records import BUILT_IN, Facts, InputError, Text
from harness.reports.commands import GivenFlags
from harness.running.calls import Models
from harness.running.spending import Budget, Reuse
from harness.store.folder import Run, open_run
from harness.store.manifest import Gate, Manifest, Plan, new_origin, read_manifest
from harness.suite.load import NAMED_FILES
from harness.tasks.base import Acting


def split_at_commas(values: Sequence[str] | None, exam: Exam) -> list[str] | None:
    """A comma splits a value, unless the whole of it is an id."""
    parts = ([value] if value in exam.suite.cases else value.split(",") for value in values or ())
    return [part.strip() for some in parts for part in some] or None


def has_tools(exam: Exam) -> bool:
    return bool(exam.suite.tools) or (isinstance(exam.task, Acting) and exam.task.has_roles)


def plan_of(options: Options, exam: Exam, models: Models, pipeline: str) -> Plan:
    model = models["answer"]
    plan = Plan(
        model.name,
        pipeline,
        reviewer=models["review"].name if options.reviewer and pipeline == "review" else None,
        repeat=options.repeat or 1,
        only=options.only,
        tag=options.tag,
        shard=options.shard,
        max_tokens=options.max_tokens,
        temperature=options.temperature,
        param=options.param and [concealed(param) for param in options.param],
        body=options.body and digest([options.body]),
        own_catalog=model.own_catalog,
        vendor=model.vendor,
        has_tools=model.takes_tools and has_tools(exam),
    )
    return with_advisers(plan, options, models)


def with_advisers(plan: Plan, options: Options, models: Models) -> Plan:
    """The plan with the grader, judge and second reader that are named now."""
    elsewhere = plan.base_url or any(model.elsewhere for model in models.values())
    plan = plan._replace(grader=options.grader_name, base_url=elsewhere)
    if judge := models.get("judge"):
        plan = plan._replace(judge=judge.name, judge_vendor=judge.vendor)
    if second := models.get("second_reader"):
        if second.name == plan.model:
            raise InputError(f"{second.name} cannot be its own second reader; name another model")
        plan = plan._replace(second_reader=second.name)
    return plan


def manifest_of(options: Options, exam: Exam, models: Models, pipeline: str, orphans: int = 0) -> Manifest:
    plan = plan_of(options, exam, models, pipeline)
    suite, model = exam.suite, models["answer"]
    source = {
        "overrides": options.overrides.settings,
        "catalog_settings": {"catalog": suite.settings.get("catalog", {}), "encoding": suite.settings.get("encoding")},
        "servers": {step: one.server for step, one in models.items() if one.server},
    }
    remarks: list[Text] = [model.remark, *suite.remarks] if model.remark else list(suite.remarks)
    if model.made_by and (model.made_by / "run.json").is_file():
        asked = read_manifest(model.made_by).asked
        if changed := tuple(Facts(part) for part in ("prompt", "catalog") if asked[part] != exam.hashes[part]):
            remarks.append(Facts("replayed_under_another", parts=changed))
    gate = options.gate(Gate())
    return Manifest(suite.name, plan, gate, exam.hashes, exam.hashes, source, remarks, new_origin(), orphans=orphans)


def with_named_files(manifest: Manifest, options: Options, folder: Path, earlier: Run | None = None) -> Manifest:
    """With the way from a new run folder to each file that a flag names now, or named for the `earlier` run."""
    files = {part: path for part in NAMED_FILES if (path := getattr(options, part))}
    files = earlier.named | files if earlier else files
    return manifest._replace(source=manifest.source | {part: way_to(path, folder) for part, path in files.items()})


def check_carries(exam: Exam, model: Model) -> None:
    """Refuse a model or a system prompt that would never be told part of a case."""
    template, uses_prompt = exam.task.template, not (model.own_catalog or model.instant)
    drops_open_order = uses_prompt and template.is_system and {"context", "open_order"}.isdisjoint(template.slots)
    for case in exam.cases:
        if case.turns or case.then or case.open_order:
            model.check_carries(case)
        if case.open_order and drops_open_order:
            raise InputError(
                f'the system prompt cannot carry the open order of case "{case.id}"; add {{{{open_order}}}}'
            )


def budget_of(options: Options, gate: Gate) -> Budget:
    if options.max_cost is not None and not gate.prices:
        raise InputError("--max-cost needs --prices")
    return Budget(options.max_calls, options.max_cost, gate.prices or ())


def reuse_of(options: Options) -> Reuse | None:
    return Reuse(list(map(open_run, options.reuse))) if options.reuse else None


def require_grader(stored: Plan, options: Options) -> None:
    if stored.grader and not options.grader:
        raise InputError(
            f"this run was graded by {stored.grader}, and a run folder cannot choose code; "
            f"name --grader again, or pass --grader {BUILT_IN}"
        )


def given_flags(options: Options, model: ModelSpec | None) -> GivenFlags:
    """For a command that repeats this one. A function, or what may hold a secret, is left blank."""
    given = options._asdict() | {"model": model}
    flags: dict[str, list[str]] = {"base_url": []}  # If it is not given, it is in the environment.
    for name in ("model", "reviewer", "judge", "second_reader", "base_url", "body", "grader", "param", "known"):
        if value := given[name]:
            values = value if isinstance(value, list) else [value]
            flags[name] = ["" if callable(one) or holds_secret(str(one)) else str(one) for one in values]
    return flags
