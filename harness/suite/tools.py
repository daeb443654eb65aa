"""Reading a file of tools, so that a mistake in it is found before any call is paid for."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from harness.files import dumps, read_text
from harness.records import InputError, Json

EXAMPLE = '{"type": "function", "function": {"name": …, "parameters": …}}'
NAME = r"[A-Za-z0-9_-]{1,64}"
FIELDS = ("name", "description", "parameters", "strict")
SCHEMA_NAMES = ("parameters", "input_schema", "inputSchema", "parametersJsonSchema", "parameters_json_schema")


def load_tools(path: Path) -> tuple[Json, ...]:
    """The tools of a file, in the shape of OpenAI's chat API whichever shape they were written in."""
    functions: list[Json] = []
    problems: list[str] = []
    for number, entry in enumerate(_entries(path), 1):
        if (function := _function(entry)) is None:
            problems.append(f"{path}: tool {number} is not a function; write it as {EXAMPLE}")
            continue
        name = function.get("name")
        place = f"{path}: tool {number}" + (f" ({dumps(name)})" if name else "")
        problems += (f"{place}: {problem}" for problem in _problems(function, functions))
        functions.append(function)
    if problems:
        raise InputError(*problems)
    return tuple({"type": "function", "function": function} for function in functions)


def _entries(path: Path) -> list[Any]:
    try:
        document = json.loads(read_text(path))
        json.dumps(document, allow_nan=False)
    except json.JSONDecodeError as error:
        raise InputError(f"{path}:{error.lineno}: not valid JSON ({error.msg}); write a list of tools") from None
    except ValueError:
        raise InputError(f"{path}: not valid JSON (a number is NaN or too large); use an ordinary one") from None
    except RecursionError:
        raise InputError(f"{path}: the file is nested too deeply; write a list of tools") from None
    entries = document.get("tools") if isinstance(document, dict) else document
    if not isinstance(entries, list) or not entries:
        raise InputError(f"{path}: expected a list of one or more tools, such as [{EXAMPLE}]")
    return entries


def _function(entry: Any) -> Json | None:
    """None: it is something else, such as a tool that runs at the provider."""
    if not isinstance(entry, dict):
        return None
    if entry.get("type") not in (None, "function") and "input_schema" not in entry:  # Anthropic's may be "custom"
        return None
    fields = entry.get("function", entry)
    if not isinstance(fields, dict):
        return None
    fields = fields | {"parameters": next((fields[name] for name in SCHEMA_NAMES if name in fields), None)}
    return {name: fields[name] for name in FIELDS if fields.get(name) is not None}


def _problems(function: Json, earlier: list[Json]) -> Iterator[str]:
    name, schema = function.get("name"), function.get("parameters")
    if not name:
        yield 'it has no name; add "name"'
    elif not isinstance(name, str) or not re.fullmatch(NAME, name):
        yield "the name is not allowed; use up to 64 of A-Z, a-z, 0-9, _ and -"
    elif any(other.get("name") == name for other in earlier):
        yield "an earlier tool has this name; rename or remove one"
    if not isinstance(function.get("description", ""), str):
        yield '"description" must be text'
    if not isinstance(function.get("strict", False), bool):
        yield '"strict" must be true or false'
    if isinstance(schema, dict) and schema.get("type") == "object":
        yield from _schema_problems(schema, "parameters")
    elif schema not in (None, {}):  # either means that it takes no arguments
        yield 'the parameters are not an object schema; write {"type": "object", "properties": {…}}'


def _schema_problems(schema: Any, place: str) -> Iterator[str]:
    if not isinstance(schema, dict):
        return
    properties, required = schema.get("properties", {}), schema.get("required", [])
    if not isinstance(properties, dict):
        yield f'"properties" in {place} must be an object, with a schema for each name'
        return
    if not isinstance(required, list) or not all(isinstance(name, str) for name in required):
        yield f'"required" in {place} must be a list of names'
    elif not schema.keys() & {"$ref", "allOf", "anyOf", "oneOf"}:  # these may bring properties of their own
        for name in required:
            if name not in properties:
                yield f'"required" in {place} names {dumps(name)}, which is not in "properties"; add or remove it'
    for name, member in properties.items():
        yield from _schema_problems(member, f"{place}.{name}")
    yield from _schema_problems(schema.get("items"), f"{place}[]")
