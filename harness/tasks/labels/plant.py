"""Made-up answers whose right grade is known."""

from collections.abc import Iterator
from decimal import Decimal
from itertools import chain, islice
from typing import Any

from harness.tasks.labels.scheme import Scheme
from harness.tasks.labels.target import Members, OneOf, Path
from harness.tasks.labels.values import is_wrapped, loosely, meaning, spell


def right_value(expected: OneOf | Members) -> Any:
    if isinstance(expected, Members):
        return list(expected.include)
    return list(expected.values) if expected.listed else expected.options[0]


def wrong_values(scheme: Scheme, path: Path, expected: OneOf | Members) -> Iterator[tuple[str, str, Any]]:
    """Each fault's name, the kind of error that it is, and the value."""
    if isinstance(expected, Members) or expected.listed:
        right = right_value(expected)
        if right:
            yield "member_dropped", "false_negative", [one for one in right if loosely(one) != loosely(right[0])]
        if isinstance(expected, Members) and expected.exclude:
            yield "excluded_member", "false_positive", [*right, expected.exclude[0]]
        return
    if expected.values and None not in expected.options:
        yield "abstained", "needless_abstention", None
    for name, kind, value in _rivals(scheme, path, expected):
        if _is_wrong(scheme, path, expected, value):
            yield name, kind, value


def _is_wrong(scheme: Scheme, path: Path, expected: OneOf, value: Any) -> bool:
    return not scheme.abstains(value, path) and not any(is_wrapped(value, one, ()) for one in expected.values)


def _rivals(scheme: Scheme, path: Path, expected: OneOf) -> Iterator[tuple[str, str, Any]]:
    known = chain(islice(scheme.spellings(path).values(), 20), ["something else"])
    other = next((label for label in known if _is_wrong(scheme, path, expected, label)), None)
    if not expected.values:
        yield "answered_the_unanswerable", "guessed", other
    elif isinstance(right := expected.values[0], bool):
        yield "flag_flipped", "false_negative" if right else "false_positive", not right
    else:
        yield "other_answer", "wrong_answer", other
        yield "denied", "wrong_answer", f"not {spell(right)}"
        yield "hedged", "wrong_answer", f"{spell(right)} or {other}"
        if isinstance(number := meaning(right), Decimal):
            yield "digit_added", "wrong_answer", f"2{abs(number)}"
            yield "sign_flipped", "wrong_answer", str(-number)
