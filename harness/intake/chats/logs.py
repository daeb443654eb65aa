"""A bot's log: JSON Lines of OpenAI-style messages."""

from collections import defaultdict
from pathlib import Path
from typing import Any

from harness.files import read_jsonl
from harness.intake.chats.exchanges import CUSTOMER, SHOP, Chat, ChatMessage, ChatTurn, add_turn, customer_messages
from harness.records import InputError, Json

MAX_PROBLEMS = 30
CASE_FIELDS = ("input", "then", "open_order")  # With one of these, a record is a case.
ROLES = {"user": CUSTOMER, "assistant": SHOP}
OPENING_ROLES = ("system", "developer")
UNSPOKEN_ROLES = (*OPENING_ROLES, "tool", "function")
TEXT_PARTS = ("text", "input_text", "output_text")
THREAD_FIELDS = ("conversation_id", "thread_id", "session_id", "chat_id", "user_id")


def read_log(path: Path) -> Chat | None:
    problems: list[str] = []
    records = list(read_jsonl(path, problems))
    if not any(_is_logged(record) for _, record in records):
        return None
    exchanges: list[list[ChatTurn]] = []
    senders: dict[str, None] = {}
    for conversation in _conversations(records):
        exchanges.append([])
        for line, entry in conversation:
            try:
                turn = _logged_turn(line, entry)
            except InputError as error:
                problems.append(f"{path}:{line}: {error}")
                continue
            if turn:
                add_turn(exchanges[-1], turn)
                if turn.role == CUSTOMER and isinstance(entry.get("name"), str):
                    senders[entry["name"]] = None
    if problems:
        raise InputError(*list(dict.fromkeys(problems))[:MAX_PROBLEMS])
    # A log of requests repeats the conversation so far on every line.
    firsts: dict[object, ChatMessage] = {}
    for turns in exchanges:
        for message in customer_messages(turns):
            firsts.setdefault((message.text, message.turns), message)
    return Chat("OpenAI-style log", list(senders), sorted(firsts.values(), key=lambda message: message.line))


def _is_logged(record: Json) -> bool:
    return record.keys().isdisjoint(CASE_FIELDS) and ("messages" in record or {"role", "content"} <= record.keys())


def _conversations(records: list[tuple[int, Json]]) -> list[list[tuple[int, Any]]]:
    """A list of messages is one. Lone messages belong together by their id, or else up to the next system prompt."""
    conversations: dict[object, list[tuple[int, Any]]] = defaultdict(list)
    opening = 0
    for at, (line, record) in enumerate(records):
        if isinstance(record.get("messages"), list):
            conversations["whole", at] = [(line, entry) for entry in record["messages"]]
            continue
        if str(record.get("role")).strip().lower() in OPENING_ROLES:
            opening = at
        thread = next((str(record[field]) for field in THREAD_FIELDS if record.get(field) is not None), opening)
        conversations[thread].append((line, record))
    return list(conversations.values())


def _logged_turn(line: int, entry: Any) -> ChatTurn | None:
    if not isinstance(entry, dict) or not isinstance(role := entry.get("role"), str):
        raise InputError('expected a "messages" list, or one message such as {"role": "user", "content": "…"}')
    if (role := role.strip().lower()) in UNSPOKEN_ROLES:
        return None
    if role not in ROLES:
        raise InputError(f'unknown role "{role}"; use one of: {", ".join([*ROLES, *UNSPOKEN_ROLES])}')
    if role == "user" and "content" not in entry:
        raise InputError('the message has no "content"; put its text there')
    text = _content(entry.get("content")).strip()
    return ChatTurn(line, ROLES[role], [text]) if text else None


def _content(content: Any) -> str:
    if content is None or isinstance(content, str):
        return content or ""
    if isinstance(content, list) and all(isinstance(part, dict) and "type" in part for part in content):
        texts = [part.get("text") for part in content if part["type"] in TEXT_PARTS]
        if all(isinstance(text, str) for text in texts):
            return "\n".join(texts)
    raise InputError('"content" must be a text, or a list of parts such as {"type": "text", "text": "…"}')
