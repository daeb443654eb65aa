"""Checking one keyword's value, which may be the flag's text. A ValueError's message follows the flag's name."""

import json
import os
from collections.abc import Callable, Iterable, Mapping, Set
from functools import partial
from pathlib import Path
from typing import Any

from harness.records import LANGUAGES, SEVERITIES, InputError, hint
from harness.tasks import TASKS


def as_path(value: Any) -> Path:
    if not isinstance(value, str | os.PathLike):
        raise ValueError(f"must be a path, not {type(value).__name__}")
    return Path(value)


def _text(value: Any) -> str:
    if not isinstance(value, str):
        raise ValueError(f"must be text, not {type(value).__name__}")
    return value


def _function(value: Any) -> Any:
    if not callable(value):
        raise ValueError(f"must be a function, not {type(value).__name__}")
    return value


def _text_or_function(value: Any) -> Any:
    if not (isinstance(value, str) or callable(value)):
        raise ValueError(f"must be text or a function, not {type(value).__name__}")
    return value


def _number(kind: type[int] | type[float], low: float, high: float, written: object) -> float:
    try:
        if low <= (value := kind(str(written))) <= high:
            return value
    except ValueError:
        pass
    noun = "whole number" if kind is int else "number"
    raise ValueError(f"must be a {noun} from {low:,} to {high:,}")


def _one_of(choices: Iterable[str], value: str) -> str:
    if value not in choices:
        raise ValueError(f'cannot be "{value}"; {hint(value, choices)}')
    return value


def _listed(value: Any) -> list[Any]:
    if isinstance(value, Set):
        return sorted(value, key=str)  # A resumed run must be given the same order.
    return list(value) if isinstance(value, list | tuple) else [value]


def _some(read: Callable[[Any], object], value: Any) -> list[object]:
    """An empty list must not stand for the default, which is every case, or a model that the caller did not name."""
    if not (values := _listed(value)):
        raise ValueError("is empty; name one or more, or leave it out")
    return list(map(read, values))


def _texts(value: Any) -> list[str]:
    return list(map(str, _listed(value)))


def _shard(value: Any) -> list[int]:
    part, _, total = "/".join(_texts(value)).partition("/")
    if not (part.isdecimal() and total.isdecimal() and 1 <= int(part) <= int(total)):
        raise ValueError("must be I/N with I from 1 to N, such as 1/4")
    return [int(part), int(total)]


def _prices(value: Any) -> list[float]:
    prices = [_number(float, 0, 10**9, price) for price in ",".join(_texts(value)).split(",")]
    if len(prices) not in (2, 3):
        raise ValueError("must be two or three prices, such as 2.5,10 or 2.5,10,0.25")
    return prices if len(prices) == 3 else [*prices, prices[0]]  # Cached tokens then cost the same as others.


def _parameters(value: Any) -> list[str]:
    return [f"{name}={json.dumps(value[name])}" for name in value] if isinstance(value, Mapping) else _texts(value)


def parse_parameter(text: str) -> tuple[str, Any]:
    name, equals, value = text.partition("=")
    if not (name and equals):
        raise InputError("--param must be KEY=VALUE, such as seed=7")
    try:
        return name, json.loads(value, parse_constant=str)
    except ValueError:
        return name, value


READERS: dict[str, Callable[[Any], object]] = {
    **dict.fromkeys(("key", "catalog", "options", "prompt", "system", "tools", "settings"), as_path),
    **dict.fromkeys(("resume", "out", "known", "against"), as_path),
    **dict.fromkeys(("pipeline", "only", "tag"), partial(_some, str)),
    **dict.fromkeys(("encoding", "base_url", "body"), _text),
    **dict.fromkeys(("reviewer", "judge", "second_reader", "grader"), _text_or_function),
    **dict.fromkeys(("min_settled", "max_missed", "temperature"), partial(_number, float, 0, 100)),
    "model": partial(_some, _text_or_function),
    "progress": _function,
    "reuse": lambda folders: list(map(as_path, _listed(folders))),
    "max_calls": partial(_number, int, 0, 10**9),
    "max_cost": partial(_number, float, 0, 10**9),
    "calls": partial(_number, int, 1, 10**6),
    "seed": partial(_number, int, 0, 10**18),
    "task": partial(_one_of, TASKS),
    "lang": partial(_one_of, LANGUAGES),
    "fail_on": partial(_one_of, SEVERITIES),
    "repeat": partial(_number, int, 1, 1000),
    "max_tokens": partial(_number, int, 1, 10**7),
    "concurrency": partial(_number, int, 1, 1024),
    "timeout": partial(_number, float, 0.001, 86400),
    "retries": partial(_number, int, 0, 100),
    "shard": _shard,
    "prices": _prices,
    "param": _parameters,
}
