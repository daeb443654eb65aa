"""A suite's settings file."""

from pathlib import Path
from typing import Any

from harness.files import dumps, read_text
from harness.records import LANGUAGES, InputError, Json, hint

COMMON = {"task": str, "model": str, "encoding": str, "lang": str, "catalog": dict, "severity": dict}


def read_settings(path: Path) -> Json:
    import tomllib

    try:
        settings = tomllib.loads(read_text(path))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(
            f'{path}: not valid TOML ({error}); write name = "value", with straight quotes and plain spaces'
        ) from None
    problems = []
    for name, kind in COMMON.items():
        if name in settings and not isinstance(settings[name], kind):
            expected = "a text in quotes" if kind is str else f"a table, written [{name}]"
            problems.append(f'{path}: "{name}" must be {expected}')
    if problems:
        raise InputError(*problems)
    if (lang := settings.get("lang", "en")) not in LANGUAGES:
        raise InputError(f'{path}: "lang" cannot be "{lang}"; {hint(lang, LANGUAGES)}')
    return settings


def format_settings(settings: Json) -> str:
    """TOML, which the standard library reads but does not write."""
    tables = {name: value for name, value in settings.items() if isinstance(value, dict)}
    lines = [_pair(name, value) for name, value in settings.items() if name not in tables]
    for name, table in tables.items():
        lines += ["", f"[{_name(name)}]", *(_pair(*pair) for pair in table.items())]
    return "\n".join(lines).lstrip() + "\n"


def _pair(name: str, value: Any) -> str:
    return f"{_name(name)} = {_value(value)}"


def _name(name: str) -> str:
    return name if name.isascii() and name.isidentifier() else _value(name)


def _value(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(_pair(*pair) for pair in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(_value, value)) + "]"
    return dumps(value).replace("\x7f", "\\u007f") if isinstance(value, str | bool) else str(value)
