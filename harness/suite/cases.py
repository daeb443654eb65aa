"""One line of a cases file, and the words in it."""

from collections.abc import Callable
from typing import Any

from harness.files import dumps
from harness.records import Case, InputError, Json
from harness.suite.fields import as_text, misspelt, shared

CASE_FIELDS = ("id", "input", "tags", "note", "aliases", "history", "draft")
USUAL_FIELDS = frozenset(("id", "input", "tags", "note"))
SPEAKERS = {"customer": "customer", "user": "customer", "shop": "shop", "assistant": "shop"}
LISTS_OF_TURNS = ("turns", "history", "messages", "input")


def parse_case(record: Json, plain: bool = False) -> Case:
    """`plain` leaves conversations and open orders as the user's own fields, as release 0.1 did."""
    if plain or (isinstance(record.get("input"), str) and USUAL_FIELDS.issuperset(record)):
        return _parse_plain(record)
    record = dict(record)
    turns = _take_turns(record)
    then = record.pop("then") if _is_list_of(record.get("then"), _is_message) else ()
    open_order = record.pop("open_order") if _is_list_of(record.get("open_order"), _is_order_line) else None
    return _parse_plain(record)._replace(turns=turns or None, then=tuple(then), open_order=open_order)


def messages_of(case: Case) -> list[str]:
    """All that is said in a case, by either side and in order."""
    return [*(turn["text"] for turn in case.turns or ()), case.input, *case.then]


def words_of(case: Case) -> str:
    return "\n".join(messages_of(case)).casefold()


def _take_turns(record: Json) -> list[Json]:
    """Takes the earlier turns out of the record, and leaves the customer's last message as its `input`."""
    names = [name for name in LISTS_OF_TURNS if _is_list_of(record.get(name), _has_a_role)]
    turns = [_turn(name, turn) for name in names for turn in record.pop(name)]
    if turns and record.get("input") is None:
        if turns[-1]["role"] != "customer":
            raise InputError(f'"{names[-1]}" must end with the customer\'s message, or the case needs an "input"')
        record["input"] = turns.pop()["text"]
    return turns


def _turn(field: str, turn: Json) -> Json:
    role, text = turn["role"].strip().lower(), turn.get("text", turn.get("content"))
    if role not in SPEAKERS:
        fix = "put it in NAME.system.md" if role in ("system", "developer") else 'use "customer" or "shop"'
        raise InputError(f'"{field}" has a message with the role "{role:.40}"; {fix}')
    if not _is_message(text):
        raise InputError(f'each message in "{field}" needs its "text"')
    return {"role": SPEAKERS[role], "text": text}


def _is_list_of(value: Any, fits: Callable[[Any], bool]) -> bool:
    """A field of another shape is the user's own."""
    return isinstance(value, list) and bool(value) and all(map(fits, value))


def _is_message(value: Any) -> bool:
    return isinstance(value, str) and bool(value.strip())


def _has_a_role(value: Any) -> bool:
    return (
        isinstance(value, dict)
        and isinstance(value.get("role"), str)
        and not value.keys().isdisjoint(("text", "content"))
    )


def _is_order_line(value: Any) -> bool:
    return isinstance(value, dict) and "sku" in value


def _parse_plain(record: Json) -> Case:
    is_usual = USUAL_FIELDS.issuperset(record)
    problems = [] if is_usual else misspelt(record, CASE_FIELDS)
    _, text, tags, note, aliases, history, draft = map(record.get, CASE_FIELDS)
    tags = () if tags is None else tuple(dict.fromkeys(map(as_text, tags if isinstance(tags, list) else [tags])))
    may_be_misspelt = text is None and problems
    if not (_is_message(text) or may_be_misspelt):
        problems.append('"input" is missing, empty or not a text; give the message or source')
    if None in tags:
        problems.append('"tags" must be a list of words, such as ["trap"]')
    if aliases is not None and not (isinstance(aliases, dict) and all(map(as_text, aliases.values()))):
        problems.append('"aliases" must map words to SKUs, such as {"the usual": "SKU-1"}')
    if history is not None and not isinstance(history, list):
        problems.append('"history" must be a list, such as [{"sku": "SKU-1", "quantity": 5}]')
    if problems:
        raise InputError(*problems)
    return Case(
        record["id"],
        record["input"],
        shared(tags),
        "" if note is None else str(note),
        {words: str(sku).strip() for words, sku in aliases.items()} if aliases else None,
        history or None,
        draft if draft is None or isinstance(draft, str) else dumps(draft),
        None if is_usual else {name: value for name, value in record.items() if name not in CASE_FIELDS} or None,
    )
