"""Opening the JSON that a reply holds inside strings, where a `[reply]` path leads into one."""

from typing import Any

from harness.repair import Found, Unreadable, find_answer
from harness.tasks.orders.shape import FieldPath, members_of


def in_string(text: str) -> Found | None:
    """The JSON in a string, if it has any. Raises Unreadable if that is broken, or there are two answers."""
    if "{" not in text and text.strip() != "[]":
        return None
    return find_answer(text, lambda value: isinstance(value, dict) or _is_objects(value))


def _is_objects(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(member, dict) for member in value)


def open_strings(found: Found, paths: list[FieldPath]) -> Found:
    """`found` with the strings along `paths` replaced, in place, by the JSON in them. "*" is every member."""
    root = {"": found.value}
    opened: list[tuple[tuple[str | int, ...], Found]] = []
    for path in paths:
        _open(root, ("", *path), (), opened)
    for place, inner in opened:
        found = found._replace(repaired=found.repaired or inner.repaired, after=f"{found.after}\n{inner.prose}".strip())
        if inner.open_at is not None:
            if found.open_at is not None:
                raise Unreadable("cut_twice", cut=True)
            found = found._replace(open_at=(*place[1:], *inner.open_at), awaits_name=inner.awaits_name)
    return found._replace(value=root[""])


def _open(
    parent: Any, path: FieldPath, place: tuple[str | int, ...], opened: list[tuple[tuple[str | int, ...], Found]]
) -> None:
    for name, member in list(members_of(parent)) if path else ():
        if path[0] in (name, "*"):
            key = int(name) if isinstance(parent, list) else name
            if isinstance(member, str) and (inner := in_string(member)):
                parent[key] = inner.value
                opened.append(((*place, key), inner))
            _open(parent[key], path[1:], (*place, key), opened)
