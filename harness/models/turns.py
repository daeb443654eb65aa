"""A conversation's earlier turns, made ready to go back to a provider."""

import json
from collections.abc import Callable, Iterator, Sequence
from itertools import count
from typing import Any

from harness.records import Json, Message


def to_native(kind: str, needed: Any) -> str:
    """In ASCII, so that composing a saved file's Hangul cannot alter a text that is signed."""
    return json.dumps({kind: needed}) if needed else ""


def from_native(kind: str, message: Message) -> Any:
    """What this kind of API asked to have back with the message. None: nothing, or it is another's."""
    try:
        return json.loads(message.native).get(kind) if message.native else None
    except (ValueError, AttributeError, RecursionError):
        return None


def with_ids(messages: Sequence[Message]) -> Iterator[Message]:
    """Calls that have no id are numbered in order, and each result gets the id of its call."""
    taken = {call.get("id") for message in messages for call in message.tool_calls}
    # Nine letters and digits: Mistral's servers accept no other form.
    fresh = (made for number in count(1) if (made := f"call{number:05}") not in taken)
    waiting: list[tuple[Json, str]] = []
    for message in messages:
        calls = []
        for call in message.tool_calls:
            if not call.get("id"):
                answered = next((pair for pair in waiting if pair[0] == call), None)
                if message.role == "tool" and answered:
                    waiting.remove(answered)
                    made = answered[1]
                else:
                    made = next(fresh)
                    waiting.append((call, made))
                call = call | {"id": made}
            calls.append(call)
        yield message._replace(tool_calls=tuple(calls)) if calls else message


def grouped(messages: Sequence[Message], parts_of: Callable[[Message], list[Json]]) -> list[tuple[str, list[Json]]]:
    """Each role with its parts. Neighbours of one role are joined, as the results of parallel calls must be.

    A message with no parts is left out, since an empty one is an error.
    """
    groups: list[tuple[str, list[Json]]] = []
    for message in messages:
        parts = parts_of(message)
        if groups and groups[-1][0] == message.role:
            groups[-1][1].extend(parts)
        elif parts:
            groups.append((message.role, parts))
    return groups
