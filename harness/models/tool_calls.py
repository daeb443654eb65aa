"""Tool calls in the one shape that is saved: `{"name": …, "arguments": …}`, with an `"id"` if it has one."""

import json
from collections.abc import Iterable
from typing import Any

from harness.files import unique_fields
from harness.records import Json


def tool_call(name: Any, arguments: Any, call_id: Any = None) -> Json:
    if not isinstance(name, str):
        raise TypeError("a tool call needs a name")
    if isinstance(arguments, str):
        arguments = _parsed(arguments)
    call = {"name": name, "arguments": {} if arguments is None else arguments}
    if call_id and isinstance(call_id, str):
        call["id"] = call_id
    return call


def calls_in(message: Json) -> tuple[Json, ...]:
    """The calls of a message in OpenAI's shape, new or old, or in our own."""
    calls: Iterable[Json] = message.get("tool_calls") or filter(None, [message.get("function_call")])
    return tuple(map(_read_call, calls))


def arguments_object(call: Json) -> Json:
    """For an API that takes only an object. Arguments that were cut go back as none."""
    return call["arguments"] if isinstance(call["arguments"], dict) else {}


def declared(tool: Json, schema_name: str, *also: str) -> Json:
    """A tool's name, description and `also` fields, with its schema under an API's own name."""
    function = tool["function"]
    fields = {name: function[name] for name in ("name", "description", *also) if name in function}
    return fields | {schema_name: function.get("parameters") or {"type": "object", "properties": {}}}


def _read_call(call: Json) -> Json:
    body = call.get("function") or call.get("custom") or call
    return tool_call(body.get("name"), body.get("arguments", body.get("input")), call.get("call_id") or call.get("id"))


def _parsed(arguments: str) -> Any:
    """The object that the text holds. Text that is cut, or that reading would change, is kept as it came."""
    try:
        value = json.loads(arguments or "{}", object_pairs_hook=unique_fields)
        json.dumps(value, allow_nan=False)  # It raises for NaN, and for a number that became infinite.
    except (ValueError, RecursionError):
        return arguments
    return value if isinstance(value, dict) else arguments
