"""Send one message to the model, and see its reply read against the catalog. Nothing is saved.

example:
  harness try "투명테이프 2박스요" --cases cases/orders.jsonl
"""

from argparse import ArgumentParser, Namespace
from contextlib import closing
from unicodedata import normalize

from harness.api.options import CallKeywords, SuiteKeywords, read_options
from harness.cli import console, options
from harness.grading.exam import Exam
from harness.grading.grader import read_reply
from harness.models.base import Request
from harness.records import Case, InputError
from harness.reports.evidence import trial


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("message", help="what a customer would send")
    parser.add_argument("--model", help=options.MODELS)
    options.add_suite(parser)
    options.add_calls(parser)


def main(args: Namespace) -> int:
    if not args.message.strip():
        raise InputError("the message is empty")
    given = read_options(options.keywords(args, [*SuiteKeywords.__annotations__, *CallKeywords.__annotations__]))
    exam, case = Exam.load(args.cases, given.overrides), Case("try", normalize("NFC", args.message))
    with closing(given.open_models(exam, args.model or given.default_model(exam))["answer"]) as model:
        reply = model.ask(Request((exam.task.prompt(case),), case))
    reading = read_reply(exam.task, reply)
    console.show(trial(exam.task, case, model, reply, reading))
    return 3 if reading.gaps else 0
