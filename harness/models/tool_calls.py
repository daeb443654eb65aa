"""Tool calls in the one shape that is saved: `{"name": …, "arguments": …}`."""

import json
from collections.abc import Iterable
from typing import Any

from harness.records import Json


def tool_call(name: Any, arguments: Any) -> Json:
    if not isinstance(name, str):
        raise TypeError("a tool call needs a name")
    if isinstance(arguments, str):
        arguments = _parsed(arguments)
    return {"name": name, "arguments": {} if arguments is None else arguments}


def calls_in(message: Json) -> tuple[Json, ...]:
    """The calls of a message in OpenAI's shape, new or old, or in our own."""
    calls: Iterable[Json] = message.get("tool_calls") or filter(None, [message.get("function_call")])
    bodies = (call.get("function") or call.get("custom") or call for call in calls)
    return tuple(tool_call(body.get("name"), body.get("arguments", body.get("input"))) for body in bodies)


def _parsed(arguments: str) -> Any:
    """The object that the text holds. Text that is cut, or that reading would change, is kept as it came."""
    try:
        value = json.loads(arguments or "{}", object_pairs_hook=_unique_fields)
        json.dumps(value, allow_nan=False)
    except (ValueError, RecursionError):
        return arguments
    return value if isinstance(value, dict) else arguments


def _unique_fields(pairs: list[tuple[str, Any]]) -> Json:
    fields = dict(pairs)
    if len(fields) < len(pairs):
        raise ValueError("a field is given twice")
    return fields
