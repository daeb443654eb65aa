"""Reading real messages from any file that `add` takes."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from harness.catalog.headers import plain
from harness.catalog.table import ENCODING_FIX
from harness.files import read_jsonl, read_text
from harness.intake.chats.exchanges import ChatMessage
from harness.intake.chats.read import JSON_FILES, read_chat
from harness.intake.messages import SENDER_FIELDS, Inbox, IncomingMessage, to_case
from harness.intake.sheets import read_sheet
from harness.records import InputError, Json
from harness.suite.load import gathering
from harness.tasks.form import Form


def read_messages(path: Path, encoding: str | None, shop: Sequence[str], form: Form) -> Inbox:
    """`shop` holds the senders who speak for the shop in a chat. Raises InputError."""
    problems: list[str] = []
    if chat := read_chat(path, shop, encoding):
        inbox = _unanswered(path, map(_from_chat, chat.messages), problems)
        inbox = inbox._replace(senders=chat.senders, layout=chat.layout, staff=shop, marked=chat.marked)
    elif shop:
        raise InputError(f"{path}: this is no KakaoTalk or WhatsApp export; if it is a list or a sheet, drop --shop")
    elif path.suffix.lower() in JSON_FILES:
        records = ((line, _with_input(record)) for line, record in read_jsonl(path, problems))
        inbox = _unanswered(path, records, problems)
    elif path.suffix.lower() == ".txt":
        lines = enumerate(read_text(path, encoding, ENCODING_FIX).split("\n"), 1)
        inbox = _unanswered(path, ((line, {"input": text}) for line, text in lines if text.strip()), problems)
    else:
        inbox = read_sheet(path, encoding, form, problems)
    if problems:
        raise InputError(*problems)
    if not inbox.messages:
        raise InputError(f"{path}: holds no message")
    named = (name for message in inbox.messages for name in _senders_in(message.case.extra or {}))
    return inbox._replace(senders=[*inbox.senders, *named])


def _senders_in(fields: Json) -> Iterator[str]:
    """As in {"customer": "…"} and {"customer": {"name": "…"}}."""
    for name, value in fields.items():
        if plain(name) in SENDER_FIELDS and isinstance(value, str | dict):
            yield from _senders_in(value) if isinstance(value, dict) else [value]


def _unanswered(path: Path, records: Iterable[tuple[int, Json]], problems: list[str]) -> Inbox:
    messages = []
    for line, record in records:
        with gathering(problems, f"{path}:{line}: "):
            messages.append(IncomingMessage(line, to_case(record)))
    return Inbox(messages)


def _from_chat(message: ChatMessage) -> tuple[int, Json]:
    turns = [{"role": role, "text": text} for role, text in message.turns]
    return message.line, {"input": message.text} | ({"turns": turns} if turns else {})


def _with_input(record: Json) -> Json:
    """The record with its message under "input", whatever it calls that."""
    name = next((name for name in ("input", "message", "text") if name in record), "")
    return {"input" if field == name else field: value for field, value in record.items()}
