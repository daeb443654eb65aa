"""Bring real messages into a suite.

A sheet (CSV or xlsx) with answers becomes cases and key entries. For orders it has one row for each order line:
id, message, intent, sku, quantity, unit, verdict. For other tasks: id, message, answer. The source is the file,
unless you name another.

Bare messages (one column, a .txt file or JSON Lines) change nothing: entries are proposed in such a sheet, for you
to correct and then add.

examples:
  harness add messages.txt --cases cases/orders.jsonl --model ollama:qwen3
  harness add messages.proposed.csv --cases cases/orders.jsonl --reason "last week's orders, checked" --yes
"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from harness.api.options import CallKeywords, read_options
from harness.cli import approval, console, options
from harness.grading.exam import Exam
from harness.models.base import Request
from harness.records import Case, InputError, Reply
from harness.reports.wording import count
from harness.review.additions import sort_out, write_proposals
from harness.review.gate import Change, ChangePreview
from harness.review.intake import read_messages
from harness.running.calls import ask_each
from harness.tasks.base import Proposing
from harness.tasks.form import form_of


def add_arguments(parser: ArgumentParser) -> None:
    parser.conflict_handler = "resolve"  # Here, --encoding is the file's.
    add = parser.add_argument
    add("file", type=Path, metavar="FILE", help="the messages")
    add("--model", default="baseline", help="proposes entries for bare messages (default baseline)")
    add("--out", type=Path, metavar="FILE", help="the sheet of proposals (default: NAME.proposed.csv beside FILE)")
    approval.add_arguments(parser)
    options.add_suite(parser)
    add = parser.add_argument_group("encodings").add_argument
    add("--encoding", dest="file_encoding", metavar="ENCODING", help="of FILE, such as cp949; default: Unicode")
    add("--catalog-encoding", dest="encoding", metavar="ENCODING", help="default: the suite's setting")
    options.add_calls(parser)


def main(args: Namespace) -> int:
    exam = approval.open_for_change(args, [])
    messages, unread = read_messages(args.file, args.file_encoding, form_of(exam.task))
    new, differing = sort_out(exam, args.file, messages)
    if unread:
        console.say(f"Columns that are not read: {', '.join(unread)}")
    if len(new) < len(messages):
        console.say(f"Already in the suite, and left as they are: {count(len(messages) - len(new), 'message')}.")
    if differing:
        console.say(f"The key has another answer for {', '.join(differing)}; change it with `harness review --accept`.")
    if not new:
        console.say("Nothing to add.")
    elif new[0].entry is None:
        return _propose(args, exam, [message.case for message in new])
    else:
        changes = [Change("add", c.id, entry, None if c.id in exam.suite.cases else c) for _, c, entry in new]
        signed = approval.from_flags(args)._replace(source=args.source or args.file.name)
        approval.decide(args, ChangePreview(exam, changes, signed))
    return 0


def _propose(args: Namespace, exam: Exam, cases: list[Case]) -> int:
    if not isinstance(exam.task, Proposing):
        raise InputError("this task cannot make an entry from a reply; give each message its entry, as JSON")
    sheet = args.out or args.file.with_suffix(".proposed.csv")
    if sheet.suffix.lower() != ".csv":
        raise InputError(f"{sheet}: the proposals are written as CSV; name a .csv file")
    if sheet.exists():
        raise InputError(f"{sheet}: exists already, and may hold your corrections; delete it, or name another --out")
    if args.dry_run:
        console.say(f"This would ask {args.model} about {count(len(cases), 'message')}, and write {sheet}.")
        return 0
    replies = _ask(args, exam, cases, sheet.with_suffix(".replies.jsonl"))
    remarks = write_proposals(sheet, exam, cases, replies)
    console.say(
        f'Wrote proposals for {count(len(cases), "message")} to {sheet}; {remarks:,} have a remark under "check".\n'
        "None is a key yet. Correct the sheet, and then:\n"
        f"  {console.command_line('add', sheet, '--cases', args.cases, '--reason', 'WHY')}"
    )
    if failed := [reply.error for reply in replies if reply.finish == "failed"]:
        console.warn(f"{count(len(failed), 'call')} failed ({failed[0]}). To ask again for those, delete the sheet.")
    return 3 if failed else 0


def _ask(args: Namespace, exam: Exam, cases: list[Case], journal: Path) -> list[Reply]:
    given = read_options(options.keywords(args, CallKeywords.__annotations__))
    model = given.open_models(exam, args.model)["answer"]
    prompts = [(case, exam.blind_task.messages(case)) for case in cases]
    if model.instant:
        return [model.ask(Request(tuple(messages), case)) for case, messages in prompts]
    console.warn(f"Replies are saved in {journal}; if this stops, the same command asks only for the rest.")
    with console.Progress() as progress:
        return ask_each(model, "answer", prompts, journal, given.concurrency, progress)
