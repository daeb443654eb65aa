"""Send one message to the model, and see its reply read against the catalog. Nothing is saved.

example:
  harness try "투명테이프 2박스요" --cases cases/orders.jsonl
"""

from argparse import ArgumentParser, Namespace
from contextlib import closing
from unicodedata import normalize

from harness.analysis.grader import read_reply
from harness.cli import console, options
from harness.models import open_model
from harness.models.base import Request
from harness.records import Case, InputError, Table
from harness.reports.document import Paragraph


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("message", help="what a customer would send")
    parser.add_argument("--model", help=options.MODELS)
    options.add_suite(parser)
    options.add_calls(parser)


def main(args: Namespace) -> int:
    if not args.message.strip():
        raise InputError("the message is empty")
    exam = options.load_exam(args)
    task, case = exam.task, Case("try", normalize("NFC", args.message))
    with closing(open_model(args.model or options.default_model(exam), options.call_options(args, exam))) as model:
        reply = model.ask(Request(case, 1, "answer", task.prompt(case)))
    answer, repaired, gaps = read_reply(task, reply)
    rows = [("message", case.input), ("reply", reply.text)]
    if answer is not None:
        rows += [("read as", task.show_answer(answer) + " (repaired)" * repaired), *task.explain(answer)]
        # The audit that holds a key against the message and the catalog can hold a reply too.
        if (entry := task.propose(answer)) is not None:
            rows += [("doubt", finding.detail) for finding in task.audit(case, task.parse(entry)).findings]
    rows += [(f"{gap.owner} error", gap.detail) for gap in gaps]
    console.show([Table(model.name, (), rows), *([Paragraph(model.remark)] if model.remark else [])])
    return 3 if gaps else 0
