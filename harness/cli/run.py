"""Examine a model: audit the suite, ask, save each reply, grade, and write a run folder.

examples:
  harness run --cases cases/orders.jsonl --model ollama:qwen3 --repeat 3
  harness run --cases cases/support.jsonl --model ollama:qwen3 --pipeline rewrite review
  harness run --resume reports/my-run
"""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from contextlib import ExitStack
from itertools import product
from pathlib import Path

from harness.analysis.disputes import check_second_reader
from harness.analysis.grader import open_grader
from harness.cli import console, options
from harness.cli.plan import manifest_of, plan_of, split
from harness.cli.sitting import sit
from harness.models import find_adapter
from harness.records import InputError, hint
from harness.running.calls import Sitting
from harness.running.cast import cast
from harness.store.folder import claim, create_run, file_name, hold
from harness.store.manifest import Gate
from harness.tasks.exam import Exam
from harness.tasks.steps import PIPELINES


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--model", action="extend", nargs="+", help=f"{options.MODELS}; several are compared")
    add("--pipeline", action="extend", nargs="+", help=f"{', '.join(PIPELINES)} (default direct); several are compared")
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
        from harness.cli.resume import resume

        return resume(args)
    if not args.cases:
        raise InputError("name the cases with --cases FILE, or a stopped run with --resume DIR")
    exam = options.load_exam(args)
    args.only, args.tag = split(args.only, exam), split(args.tag, exam)
    args.orphans = 0 if args.key else len(exam.suite.orphans)
    exam = exam.select(args.only or (), args.tag or (), args.shard)
    pipelines = split(args.pipeline, exam) or ["direct"]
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
    return _examine(args, exam, list(product(specs, pipelines)), gate)


def _examine(args: Namespace, exam: Exam, entrants: list[tuple[str, str]], gate: Gate) -> int:
    """One run for each model and pipeline, and past one, their comparison."""
    grader, calls = open_grader(exam, args.grader, args.timeout), options.call_options(args, exam)
    casts = {spec: cast(spec, args.reviewer, args.judge, args.second_reader, calls) for spec in dict(entrants)}
    for models in casts.values():
        if "second_reader" in models:
            check_second_reader(exam, models["second_reader"].name, [one["answer"].name for one in casts.values()])
    out = claim(args.out, exam.suite.name)
    with ExitStack() as held:
        sittings = []
        for number, (spec, pipeline) in enumerate(entrants, 1):
            manifest = manifest_of(args, exam, casts[spec], plan_of(args, casts[spec], pipeline), gate, args.orphans)
            name = f"{number}-{file_name(manifest.plan.model)}-{pipeline}"
            folder = out if len(entrants) == 1 else claim(out / name, name)
            held.enter_context(hold(folder))
            sittings.append(Sitting(create_run(folder, manifest, exam.suite.paths, exam.suite, {}), casts[spec], spec))
        code, summaries = sit(args, grader, sittings)
    if len(summaries) > 1:
        from harness.cli.compare import present

        present([summary.graded for summary in summaries], out)
    return code
