"""Join the shards of one run into a new folder, and grade them as one. No model is called.

example:
  harness merge shard-1 shard-2 --out reports/whole
"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from harness.analysis.attempts import open_exam
from harness.analysis.grader import open_grader
from harness.cli import options
from harness.cli.sitting import sit
from harness.files import digest
from harness.records import InputError
from harness.running.calls import Sitting
from harness.running.cast import grader_name, require_grader
from harness.running.resume import flag
from harness.store.folder import claim, create_run, hold, open_run
from harness.store.manifest import Gate
from harness.store.shards import join


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("folders", type=Path, nargs="+", metavar="DIR", help="every shard's folder")
    options.add_grader(parser, judge=False)
    options.add_gate(parser)


def main(args: Namespace) -> int:
    shards = [open_run(folder) for folder in options.folders(args.folders)]
    replies, first = join(shards), shards[0]
    require_grader(first.manifest.plan.grader, args.grader)
    gate, *others = (options.gate(args, shard.manifest.gate) for shard in shards)
    if differing := [name for name in Gate._fields if any(getattr(o, name) != getattr(gate, name) for o in others)]:
        raise InputError(f"the shards differ in {' and '.join(map(flag, differing))}; name the one that decides")
    manifest = first.manifest._replace(
        plan=first.manifest.plan._replace(shard=None, grader=grader_name(args.grader)),
        gate=gate,
        origin=digest(sorted(shard.manifest.origin for shard in shards)),
    )
    exam = open_exam(first._replace(manifest=manifest, replies=replies))
    grader = open_grader(exam, args.grader)
    folder = claim(args.out, f"{manifest.suite}-merged")
    with hold(folder):
        return sit(args, grader, [Sitting(create_run(folder, manifest, first.source, exam.suite, replies), {})])[0]
