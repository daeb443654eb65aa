"""Bring real messages into a suite, or start one with them.

A KakaoTalk or WhatsApp export, a bot's log or a list of bare messages changes nothing: entries are proposed in a
sheet. Correct it, mark each row under "checked", and then add it.

A sheet (CSV or xlsx) with answers becomes cases and key entries. For orders it has one row for each order line:
id, message, intent, sku, quantity, unit, verdict. For other tasks: id, message, answer. The source is the file,
unless you name another.

Names, phone numbers, addresses and the like are masked on the way in.

examples:
  harness add chat.txt --shop "Corner Supplies" --cases cases/orders.jsonl --model ollama:qwen3
  harness add chat.proposed.csv --cases cases/orders.jsonl --reason "last week's orders, checked" --yes
  harness add tickets.csv --cases new/cases/tickets.jsonl --task labels --reason "sorted by the support team" --yes
"""

from argparse import ArgumentParser, Namespace
from collections import Counter
from pathlib import Path

from harness.api.options import CallKeywords, read_options
from harness.api.proposing import Proposer
from harness.cli import approval, console, options
from harness.grading.exam import Exam
from harness.intake.messages import Inbox
from harness.records import Case
from harness.reports.wording import count
from harness.review.additions import Additions
from harness.review.message_file import MessageFile
from harness.review.opening import open_or_start
from harness.review.proposals import check_can_propose

MAX_NOTES = 20
MASKED_NOUNS = {
    "name": ("name",),
    "phone": ("phone number",),
    "email": ("e-mail address", "e-mail addresses"),
    "address": ("street address", "street addresses"),
    "card": ("card number",),
    "account": ("account number",),
    "resident": ("resident number",),
    "id": ("id",),
}


def add_arguments(parser: ArgumentParser) -> None:
    parser.conflict_handler = "resolve"  # Here, --encoding is the file's.
    add = parser.add_argument
    add("file", type=Path, metavar="FILE", help="the messages")
    add(
        "--shop", action="append", default=[], metavar="NAME", help="who speaks for the shop in a chat; may be repeated"
    )
    add("--keep-personal", action="store_true", help="mask nothing")
    add("--model", default="baseline", help="proposes entries for bare messages (default baseline)")
    add("--out", type=Path, metavar="FILE", help="the sheet of proposals (default: NAME.proposed.csv beside FILE)")
    approval.add_arguments(parser)
    options.add_suite(parser)
    add = parser.add_argument_group("encodings").add_argument
    add("--encoding", dest="file_encoding", metavar="ENCODING", help="of FILE, such as cp949; default: Unicode")
    add("--catalog-encoding", dest="encoding", metavar="ENCODING", help="default: the suite's setting")
    options.add_calls(parser)


def main(args: Namespace) -> int:
    exam = open_or_start(args.cases, options.overrides(args), may_write=args.yes)
    if not exam.suite.cases:
        _tell_new_suite(args, exam)
    file = MessageFile(exam, args.file, args.file_encoding, args.shop, args.keep_personal)
    additions = file.additions
    _tell_what_was_read(args, file.inbox, additions)
    if not (additions.bare or additions.changes):
        console.say("Nothing to add.")
        return 0
    signed = file.signed(approval.from_flags(args))
    if file.privacy:
        _tell_masked(file.privacy.counts)
    if additions.bare:
        return _propose(args, additions.exam, additions.bare, args.out or file.sheet)
    approval.decide(args, file.preview(signed))
    if unchecked := sum(change.is_proposal for change in additions.changes):
        console.say(
            f'Not marked under "checked", and so only proposed: {count(unchecked, "message")}. Nothing is graded '
            "against a proposal.\nMark all its rows and add the sheet again, or approve it with `harness review`."
        )
    return 0


def _tell_new_suite(args: Namespace, exam: Exam) -> None:
    console.say(f"{args.cases} will be a new suite, once a sheet is approved.")
    for note in exam.suite.catalog.notes if exam.suite.catalog else ():
        console.say(note)


def _tell_what_was_read(args: Namespace, inbox: Inbox, additions: Additions) -> None:
    if inbox.layout:
        console.say(f"{args.file.name} ({inbox.layout}): {count(len(inbox.messages), 'message')} from customers.")
    if inbox.marked:
        lines = ", ".join(map(str, inbox.marked[:MAX_NOTES])) + (", …" if len(inbox.marked) > MAX_NOTES else "")
        console.say(f"Lines that were kept, but may be notices of the app's own: {lines}")
    if inbox.unread:
        console.say(f"Columns that are not read: {', '.join(inbox.unread)}")
    for note in additions.notes[:MAX_NOTES]:
        console.say(note)
    if len(additions.notes) > MAX_NOTES:
        console.say(f"… and {len(additions.notes) - MAX_NOTES:,} more such cells.")
    if additions.known:
        console.say(f"Already in the suite, and left as they are: {count(additions.known, 'message')}.")
    if ids := ", ".join(additions.differing):
        console.say(f"The key has another answer for {ids}; change it with `harness review --accept`.")


def _tell_masked(counts: Counter[str]) -> None:
    told = ", ".join(count(counts[kind], *noun) for kind, noun in MASKED_NOUNS.items() if counts[kind])
    console.say(
        f"Masked {told or 'nothing'}. Masking misses things, so a person must still read each message before it is "
        "shared or committed."
    )


def _propose(args: Namespace, exam: Exam, cases: list[Case], sheet: Path) -> int:
    check_can_propose(sheet, exam)
    if args.dry_run:
        console.say(f"This would ask {args.model} about {count(len(cases), 'message')}, and write {sheet}.")
        return 0
    proposer = Proposer(exam, args.model, read_options(options.keywords(args, CallKeywords.__annotations__)), sheet)
    if journal := proposer.journal:
        console.warn(f"Replies are saved in {journal}; if this stops, the same command asks only for the rest.")
    with console.Progress() as progress:
        remarks, failed = proposer.write_sheet(cases, progress)
    console.say(
        f'Wrote proposals for {count(len(cases), "message")} to {sheet}; {remarks:,} have a remark under "check".\n'
        'None is a key yet. Correct the sheet, write yes under "checked" on each row that is right, and then:\n'
        f"  {console.command_line('add', sheet, *_repeated_flags(args), '--reason', 'WHY')}"
    )
    if failed:
        console.warn(f"{count(len(failed), 'call')} failed ({failed[0]}). To ask again for those, delete the sheet.")
    return 3 if failed else 0


def _repeated_flags(args: Namespace) -> list[object]:
    """Those that the sheet must be added with too."""
    words = options.suite_words(args, "--catalog-encoding")
    return [*words, "--keep-personal"] if args.keep_personal else words
