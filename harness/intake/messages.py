"""A real message on its way into a suite."""

from collections.abc import Sequence
from typing import NamedTuple

from harness.catalog.table import CONTROLS
from harness.files import digest
from harness.records import Case, InputError, Json
from harness.suite.cases import parse_case
from harness.suite.contents import fingerprint
from harness.suite.fields import as_text
from harness.tasks.form import Row

# The columns and fields that say who wrote a message, so that the name can be masked in it.
SENDER_FIELDS = {"name", "customer", "customername", "sender", "from", "user", "username"}
SENDER_FIELDS |= {"이름", "성명", "고객", "고객명", "주문자", "주문자명", "보낸사람"}


class IncomingMessage(NamedTuple):
    line: int
    case: Case
    answers: Sequence[list[Row]] = ()  # the sheet's rows for each turn of the script; none if the message is bare
    is_checked: bool = True


class Inbox(NamedTuple):
    """What one file holds. Its messages are all answered, or all bare."""

    messages: list[IncomingMessage]
    senders: Sequence[str] = ()
    unread: Sequence[str] = ()  # the headers that mean nothing to us
    layout: str = ""  # of a chat
    staff: Sequence[str] = ()  # who speaks for the shop in it
    marked: Sequence[int] = ()  # its lines that were kept although they look like the app's own


def own_id(case: Case) -> str:
    """The id of a message that came without one. It is the same each time, and no spreadsheet reads it as a number."""
    return f"msg-{digest([fingerprint(case)])[:10]}"


def to_case(fields: Json) -> Case:
    if (id := as_text(fields.get("id", ""))) is None:
        raise InputError('"id" must be a text or a whole number')
    case = parse_case(fields | {"id": id})
    turns = case.turns and [turn | {"text": as_cell(turn["text"])} for turn in case.turns]
    case = case._replace(input=as_cell(case.input), turns=turns, then=tuple(map(as_cell, case.then)))
    return case._replace(id=id or own_id(case))


def as_cell(text: str) -> str:
    """The text as it will come back from a sheet."""
    return text.replace("\r\n", "\n").translate(CONTROLS).strip()
