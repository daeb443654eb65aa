"""Grade a run's saved replies again, into a new folder. Only --judge and --second-reader make calls.

The run's own copy of the suite is used, but for the files named here.

example:
  harness regrade reports/my-run --key answer_keys/orders.jsonl
"""

from argparse import ArgumentParser, Namespace

from harness.api.options import RegradeKeywords
from harness.api.saved_runs import regrade
from harness.cli import options
from harness.cli.run import present


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("folder", metavar="DIR", help="the run")
    parser.add_argument("--key", metavar="FILE", help="another answer key")
    parser.add_argument("--catalog", metavar="FILE", help="another catalog")
    parser.add_argument("--options", metavar="FILE", help="another table of options")
    parser.add_argument("--encoding", help="of that catalog, such as cp949")
    parser.add_argument("--settings", metavar="FILE", help="other settings, such as a mended [reply]")
    options.add_grader(parser)
    options.add_gate(parser)
    options.add_calls(parser)


def main(args: Namespace) -> int:
    keywords = options.keywords(args, RegradeKeywords.__annotations__)
    return present(args, lambda progress: regrade(args.folder, progress=progress, **keywords))
