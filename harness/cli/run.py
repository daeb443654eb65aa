"""Examine a model: audit the suite, ask, save each reply, grade, and write a run folder.

examples:
  harness run --cases cases/orders.jsonl --model ollama:qwen3 --repeat 3
  harness run --cases cases/support.jsonl --model ollama:qwen3 --pipeline rewrite review
  harness run --resume reports/my-run
"""

import os
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from contextlib import ExitStack
from itertools import product
from pathlib import Path

from harness.analysis.attempts import open_exam
from harness.analysis.grader import open_grader
from harness.cli import console, options
from harness.cli.sitting import sit
from harness.files import digest
from harness.models import find_adapter
from harness.models.secrets import concealed
from harness.records import InputError, hint
from harness.running.calls import Sitting
from harness.running.cast import Cast, cast, grader_name
from harness.running.resume import check_plan, check_suite, flag, must_be_named
from harness.store.folder import claim, create_run, file_name, hold, open_run
from harness.store.manifest import Gate, Manifest, Plan, new_origin, read_manifest
from harness.tasks.exam import Exam
from harness.tasks.steps import PIPELINES


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--model", action="extend", nargs="+", help=f"{options.MODELS}; several are compared")
    add(
        "--pipeline",
        action="extend",
        nargs="+",
        help=f"{', '.join(PIPELINES)} (default direct); several are compared",
    )
    add("--reviewer", metavar="MODEL", help="for the review pipeline (default: the model itself)")
    add("--repeat", type=options.number(int, 1, 1000), metavar="N", help="attempts at each case (default 1)")
    add("--only", action="extend", nargs="+", metavar="IDS", help="just these cases, split by commas")
    add("--tag", action="extend", nargs="+", help="just the cases with any of these tags")
    add("--shard", type=_shard, metavar="I/N", help="part I of N, for `harness merge`")
    add("--dry-run", action="store_true", help="show the calls, tokens and first prompt; call nothing")
    add("--resume", type=Path, metavar="DIR", help="ask only for what this run lacks")
    options.add_suite(parser, required=False)
    options.add_calls(parser)
    options.add_grader(parser)
    options.add_gate(parser)


def _shard(text: str) -> list[int]:
    part, _, total = text.partition("/")
    if not (part.isdecimal() and total.isdecimal() and 1 <= int(part) <= int(total)):
        raise ArgumentTypeError("must be I/N with I from 1 to N, such as 1/4")
    return [int(part), int(total)]


def main(args: Namespace) -> int:
    if args.resume:
        return _resume(args)
    if not args.cases:
        raise InputError("name the cases with --cases FILE, or a stopped run with --resume DIR")
    exam = options.load_exam(args)
    args.only, args.tag = _split(args.only, exam), _split(args.tag, exam)
    exam.select(args.only or (), args.tag or (), args.shard)
    pipelines = _split(args.pipeline, exam) or ["direct"]
    if unknown := [name for name in pipelines if name not in PIPELINES]:
        raise InputError(f'unknown pipeline "{unknown[0]}"; {hint(unknown[0], PIPELINES)}')
    if args.reviewer and "review" not in pipelines:
        raise InputError("--reviewer needs --pipeline review")
    specs, gate = args.model or [options.default_model(exam)], options.gate(args, Gate())
    for spec in specs:
        find_adapter(spec)
    if args.dry_run:
        from harness.reports.dry_run import first_prompt, overview

        attempts, price = len(specs) * (args.repeat or 1), gate.prices[0] if gate.prices else None
        console.show([overview(exam, pipelines, attempts, bool(args.judge), price)])
        console.say(f"\nThe first prompt:\n\n{first_prompt(exam, pipelines[0])}")
        return 0
    grader = open_grader(exam, args.grader)
    casts = {spec: cast(spec, args.reviewer, args.judge, options.call_options(args, exam)) for spec in specs}
    entrants = list(product(specs, pipelines))
    out = claim(args.out, exam.suite.name)
    with ExitStack() as held:
        sittings = []
        for number, (spec, pipeline) in enumerate(entrants, 1):
            manifest = _manifest(args, exam, casts[spec], _plan(args, casts[spec], pipeline), gate)
            name = f"{number}-{file_name(manifest.plan.model)}-{pipeline}"
            folder = out if len(entrants) == 1 else claim(out / name, name)
            held.enter_context(hold(folder))
            sittings.append(Sitting(create_run(folder, manifest, exam.suite.paths, exam.suite, {}), casts[spec], spec))
        code, summaries = sit(args, grader, sittings)
    if len(summaries) > 1:
        from harness.cli.compare import present

        present([summary.graded for summary in summaries], out)
    return code


def _split(values: list[str] | None, exam: Exam) -> list[str] | None:
    """A comma splits a value, unless the whole of it is an id."""
    parts = ([value] if value in exam.suite.cases else value.split(",") for value in values or ())
    return [part.strip() for some in parts for part in some] or None


def _plan(args: Namespace, models: Cast, pipeline: str) -> Plan:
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
    )


def _manifest(args: Namespace, exam: Exam, models: Cast, plan: Plan, gate: Gate) -> Manifest:
    suite = exam.suite
    source = {
        "overrides": options.overrides(args).settings,
        "catalog_settings": {
            "catalog": suite.settings.get("catalog", {}),
            "encoding": suite.settings.get("encoding"),
        },
    }
    remarks = [*filter(None, [models["answer"].remark]), *(suite.catalog.notes if suite.catalog else ())]
    return Manifest(suite.name, plan, gate, exam.hashes, exam.hashes, source, remarks, new_origin())


def _resume(args: Namespace) -> int:
    if args.out or args.dry_run or len(args.model or ()) > 1 or len(args.pipeline or ()) > 1:
        raise InputError("--resume finishes one run in its own folder; drop --out, --dry-run and further models")
    stored = read_manifest(args.resume).plan
    with hold(args.resume):
        run = open_run(args.resume)
        exam = open_exam(run)
        check_suite(run, exam, args.cases, options.overrides(args))
        args.only, args.tag, args.model = (
            _split(args.only, exam),
            _split(args.tag, exam),
            args.model and args.model[0],
        )
        _recall(args, stored)
        models = cast(args.model, args.reviewer, args.judge, options.call_options(args, exam))
        check_plan(stored, _plan(args, models, args.pipeline[0] if args.pipeline else stored.pipeline))
        grader = open_grader(exam, args.grader)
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
    for name in (
        "model",
        "reviewer",
        "judge",
        "repeat",
        "only",
        "tag",
        "shard",
        "max_tokens",
        "temperature",
        "param",
    ):
        if getattr(args, name) is None:
            setattr(args, name, getattr(stored, name))
