"""What a command line says about a run, as its folder keeps it."""

from argparse import Namespace
from pathlib import Path

from harness.cli import options
from harness.files import digest
from harness.models.secrets import concealed
from harness.running.cast import Cast, grader_name
from harness.store.manifest import Gate, Manifest, Plan, new_origin, read_manifest
from harness.tasks.exam import Exam


def split(values: list[str] | None, exam: Exam) -> list[str] | None:
    """A comma splits a value, unless the whole of it is an id."""
    parts = ([value] if value in exam.suite.cases else value.split(",") for value in values or ())
    return [part.strip() for some in parts for part in some] or None


def plan_of(args: Namespace, models: Cast, pipeline: str) -> Plan:
    model, judge = models["answer"], models.get("judge")
    return Plan(
        model.name,
        pipeline,
        models["review"].name if args.reviewer and pipeline == "review" else None,
        judge.name if judge else None,
        grader_name(args.grader),
        args.repeat or 1,
        args.only,
        args.tag,
        args.shard,
        args.max_tokens,
        args.temperature,
        args.param and [concealed(param) for param in args.param],
        args.body and digest([args.body]),
        any(one.elsewhere for one in models.values()),
        model.own_catalog,
        model.vendor,
        judge.vendor if judge else "",
        models["second_reader"].name if "second_reader" in models else None,
    )


def _replayed(plan: Plan, exam: Exam) -> list[str]:
    """Whether a run's journal is replayed as the answers to other questions."""
    folder = Path(plan.model.removeprefix("replay:")).expanduser().parent
    if not (plan.model.startswith("replay:") and (folder / "run.json").is_file()):
        return []
    asked = read_manifest(folder).asked
    changed = " and ".join(part for part in ("prompt", "catalog") if asked[part] != exam.hashes[part])
    return [f"These replies were given under another {changed}, so they say nothing of this one."] if changed else []


def manifest_of(args: Namespace, exam: Exam, models: Cast, plan: Plan, gate: Gate, orphans: int) -> Manifest:
    suite = exam.suite
    source = {
        "overrides": options.overrides(args).settings,
        "catalog_settings": {"catalog": suite.settings.get("catalog", {}), "encoding": suite.settings.get("encoding")},
    }
    remarks = [*filter(None, [models["answer"].remark]), *suite.remarks, *_replayed(plan, exam)]
    return Manifest(suite.name, plan, gate, exam.hashes, exam.hashes, source, remarks, new_origin(), orphans=orphans)
