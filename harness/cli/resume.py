"""`harness run --resume`."""

import os
from argparse import Namespace

from harness.analysis.attempts import open_exam
from harness.analysis.grader import open_grader
from harness.cli import options
from harness.cli.plan import plan_of, split
from harness.cli.sitting import sit
from harness.records import InputError
from harness.running.calls import Sitting
from harness.running.cast import cast
from harness.running.resume import check_plan, check_suite, flag, must_be_named
from harness.store.folder import hold, open_run
from harness.store.manifest import Plan, read_manifest

RECALLED = (
    "model",
    "reviewer",
    "judge",
    "second_reader",
    "repeat",
    "only",
    "tag",
    "shard",
    "max_tokens",
    "temperature",
    "param",
)


def resume(args: Namespace) -> int:
    if args.out or args.dry_run or len(args.model or ()) > 1 or len(args.pipeline or ()) > 1:
        raise InputError("--resume finishes one run in its own folder; drop --out, --dry-run and further models")
    stored = read_manifest(args.resume).plan
    with hold(args.resume):
        run = open_run(args.resume)
        exam = open_exam(run)
        check_suite(run, exam, args.cases, options.overrides(args))
        args.only, args.tag = split(args.only, exam), split(args.tag, exam)
        args.model = args.model and args.model[0]
        _recall(args, stored)
        models = cast(args.model, args.reviewer, args.judge, args.second_reader, options.call_options(args, exam))
        check_plan(stored, plan_of(args, models, args.pipeline[0] if args.pipeline else stored.pipeline))
        grader = open_grader(exam, args.grader, args.timeout)
        if (gate := options.gate(args, run.manifest.gate)) != run.manifest.gate:
            run = run._replace(manifest=run.manifest._replace(gate=gate))
            run.manifest.save(run.folder)
        return sit(args, grader, [Sitting(run, models, args.model)])[0]


def _recall(args: Namespace, stored: Plan) -> None:
    """Fill in from the run folder what was not named again."""
    needed = [name for name in must_be_named(stored) if name != "base_url"]  # It may be in the environment.
    if "model" in needed:
        args.model = args.model or os.environ.get("HARNESS_MODEL")
    if missing := [flag(name) for name in needed if not getattr(args, name)]:
        raise InputError(f"name {' and '.join(missing)} again: a run folder is data, and cannot choose code or a URL")
    for name in RECALLED:
        if getattr(args, name) is None:
            setattr(args, name, getattr(stored, name))
