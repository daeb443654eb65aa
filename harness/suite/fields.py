"""Checks that cases and key entries share."""

from collections.abc import Hashable, Iterable
from functools import lru_cache
from typing import TypeVar, cast

Value = TypeVar("Value", bound=Hashable)


def as_text(value: object) -> str | None:
    """An id or SKU as text, which people also write as a whole number. None if it is neither."""
    if isinstance(value, str):
        return value.strip()
    return str(value) if type(value) is int else None


def shared(value: Value) -> Value:
    """One copy of what many records have alike, such as their tags or a popular line."""
    return cast(Value, _first_seen(value))


@lru_cache(8192, typed=True)
def _first_seen(value: Hashable) -> Hashable:
    return value


def misspelt(fields: Iterable[str], known: tuple[str, ...]) -> list[str]:
    """A problem for each field that is nearly a known one. Other fields are the user's own."""
    return list(_misspelt(tuple(fields), known))


@lru_cache(1024)
def _misspelt(fields: tuple[str, ...], known: tuple[str, ...]) -> list[str]:
    return [
        f'unknown field "{name}"; did you mean "{meant}"?'
        for name in fields
        if name not in known and (meant := nearest(name, known)) and meant not in fields
    ]


def nearest(name: str, known: Iterable[str], cutoff: float = 0.75) -> str | None:
    from difflib import get_close_matches

    return next(iter(get_close_matches(name.strip().casefold(), known, n=1, cutoff=cutoff)), None)
