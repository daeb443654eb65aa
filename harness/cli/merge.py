"""Join the shards of one run into a new folder, and grade them as one. No model is called.

example:
  harness merge shard-1 shard-2 --out reports/whole
"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from harness.api.options import GateKeywords
from harness.api.saved_runs import merge
from harness.cli import options
from harness.cli.run import present


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("folders", type=Path, nargs="+", metavar="DIR", help="every shard's folder")
    options.add_grader(parser, advisers=False)
    options.add_gate(parser)


def main(args: Namespace) -> int:
    keywords = options.keywords(args, GateKeywords.__annotations__)
    return present(args, lambda _: merge(*options.folders(args.folders), **keywords))
