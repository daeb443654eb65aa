"""Reword a case that holds what it should not, such as a customer's name or phone number.

The words that you take out also go from the case's other messages, the key's quotes, the rules and the timeline.
Rulings on the case stay in force. Run folders are listed, and never changed.

examples:
  harness redact tape --cases cases/orders.jsonl --text "2 boxes of clear tape, call [phone]" --dry-run
  harness redact tape --cases cases/orders.jsonl --words "Kim Minsu" --reason "a name" --source "read it" --yes
"""

from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from pathlib import Path

from harness.cli import approval, console, options
from harness.records import Case, InputError, hint
from harness.reports.wording import count
from harness.review.redaction import Redaction
from harness.suite.cases import messages_of


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("id", metavar="ID", help="the case")
    add("--text", help="the message as it should read")
    add("--message", type=int, metavar="N", help="of a conversation, counted from its start (default: its input)")
    add("--words", action="extend", nargs="+", default=[], metavar="TEXT", help="to take out of the whole suite")
    add("--runs", type=Path, nargs="+", default=[], metavar="DIR", help="where else to look for run folders")
    approval.add_arguments(parser)
    options.add_suite(parser)


def main(args: Namespace) -> int:
    if args.text is None and not args.words:
        raise InputError("give the new wording with --text, or what to take out with --words")
    if not all(text.strip() for text in (*args.words, args.text) if text is not None):
        raise InputError("--text and --words cannot be blank; to drop a case, delete its lines")
    exam = approval.open_for_change(args)
    if args.id not in (cases := exam.suite.cases):
        raise InputError(f'no case has the id "{args.id}"; {hint(args.id, cases)}')
    old = _chosen_message(cases[args.id], args.message)
    redaction = Redaction(exam, args.id, old, args.text or old, args.words, approval.from_flags(args))
    if redaction.changes:
        _tell_what_goes(redaction)
        approval.decide(args, redaction)
    else:
        console.say("Nothing in the suite or its timeline would change.")
    _tell_what_is_left(redaction, options.folders(args.runs))
    return 0


def _chosen_message(case: Case, number: int | None) -> str:
    messages = messages_of(case)
    if number is not None and not 1 <= number <= len(messages):
        listed = (f"{at}: {text:.80}" for at, text in enumerate(messages, 1))
        raise InputError(f'--message: case "{case.id}" has {count(len(messages), "message")}', *listed)
    return case.input if number is None else messages[number - 1]


def _tell_what_goes(redaction: Redaction) -> None:
    for old, new in redaction.scrubber.replacements.items():
        console.say(f'Taken out: "{old}", for "{new}"')
    for rule in redaction.rules.values():
        console.say(f"A rule would read: {rule}")
    if redaction.reworded:
        console.say(
            f"The timeline has those words in {count(len(redaction.reworded), 'event')}, which would lose them."
        )
    console.say("")


def _tell_what_is_left(redaction: Redaction, roots: Sequence[Path]) -> None:
    if others := redaction.other_cases():
        console.say(f"\nThese cases have some of the words too; --words takes a phrase out of all: {', '.join(others)}")
    if folders := redaction.run_folders_with_the_words(roots):
        console.say("\nThese run folders still hold the words, and are never changed. Delete them when you can:")
        console.say("\n".join(f"  {folder}" for folder in folders))
    if files := redaction.own_files_with_the_words():
        console.say(f"\nSo do these files, which are yours to edit: {', '.join(map(str, files))}")
    console.say(
        "\nIf the words were ever committed, git history still holds them, as does the file that they came from."
    )
