"""Send one message to the model, and see its reply read against the catalog. Nothing is saved.

At a terminal, the conversation goes on until you give an empty message.

example:
  harness try "투명테이프 2박스요" --cases cases/orders.jsonl
"""

import os
import sys
from argparse import ArgumentParser, Namespace
from contextlib import closing
from unicodedata import normalize

from harness.api.options import CallKeywords, SuiteKeywords, read_options
from harness.cli import console, options
from harness.grading.answers import from_replies
from harness.grading.exam import Exam, Turn
from harness.grading.grader import read_reply
from harness.records import Case, InputError
from harness.reports.try_message import document
from harness.reports.wording import say
from harness.running.conversation import Conversation
from harness.running.pipelines import direct
from harness.tasks.base import Reading


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("message", help="what a customer would send")
    parser.add_argument("--model", help=options.MODELS)
    options.add_language(parser)
    options.add_suite(parser)
    options.add_calls(parser)


def main(args: Namespace) -> int:
    if not args.message.strip():
        raise InputError("the message is empty")
    given = read_options(options.keywords(args, [*SuiteKeywords.__annotations__, *CallKeywords.__annotations__]))
    exam = Exam.load(args.cases, given.overrides)
    console.speak(args.lang, exam.suite.settings)
    is_chat = sys.stdin.isatty() and sys.stdout.isatty()
    # At a terminal there may always be a next message.
    case, session = Case("try", normalize("NFC", args.message), then=("",) * is_chat), os.urandom(8).hex()
    with closing(given.open_models(exam, args.model or given.default_model(exam))["answer"]) as model:
        talk = Conversation(exam.task, case, direct, model.ask, session=session)
        while True:
            talk.say(case)
            turn, last = Turn(len(talk.replies), case, None), talk.replies[-1][-1]
            reply, gaps = from_replies(exam.task, turn, talk.replies, model.takes_tools)
            reading = Reading(None, gaps=gaps) if gaps else read_reply(exam.task, reply)
            console.show(document(exam, case, model, talk.replies[-1], reading))
            if not (is_chat and last.finish != "failed" and (message := _next_message())):
                return 3 if reading.gaps else 0
            case = case._replace(then=(message, "")).script()[1]


def _next_message() -> str:
    try:
        return normalize("NFC", input(f"\n{say('your_next_message')}: ").strip())
    except EOFError:
        return ""
