"""Comparing one value of a reply with what the key expects of it."""

from collections.abc import Iterator
from typing import Any

from harness.tasks.labels.scheme import Scheme
from harness.tasks.labels.target import ABSENT, Members, OneOf, Path
from harness.tasks.labels.values import is_wrapped, loosely, meaning, spell

Slip = tuple[str, str]  # a kind of error, and its evidence


def slips(scheme: Scheme, path: Path, expected: OneOf | Members, given: Any) -> Iterator[Slip]:
    if given is ABSENT:
        if isinstance(expected, Members) or None not in expected.options:
            yield "missing_field", f"expected {expected}, but the reply lacks it"
    elif isinstance(expected, Members):
        yield from _of_list(scheme, path, expected, given)
    elif expected.listed and (isinstance(given, list) or not expected.options):
        keyed = set(map(loosely, expected.values))
        others = tuple(one for one in _members(given) if loosely(one) not in keyed)
        yield from _of_list(scheme, path, Members(expected.values, others), given)
    elif kind := kind_of(scheme, path, expected, given):
        yield kind, f"expected {expected}, got {'(abstain)' if given is None else spell(given):.200}"


def kind_of(scheme: Scheme, path: Path, expected: OneOf, given: Any) -> str | None:
    if given is not None and meaning(given) in map(meaning, expected.values):
        return None
    is_other_label = spell(given) in scheme.closed_set(path)
    if given is not None and not is_other_label:
        rivals = scheme.spellings(path)
        if any(is_wrapped(given, option, rivals) for option in expected.values):
            return "format_only"
    if scheme.abstains(given, path):
        return None if None in expected.options else "needless_abstention"
    if not expected.values:
        return "guessed"
    flag = expected.values[0]
    if isinstance(flag, bool) and is_wrapped(given, not flag, ()):
        return "false_negative" if flag else "false_positive"
    return "wrong_answer"


def _members(given: Any) -> list[Any]:
    return given if isinstance(given, list) else [] if given is None else [given]


def _of_list(scheme: Scheme, path: Path, expected: Members, given: Any) -> Iterator[Slip]:
    if not isinstance(given, list) and scheme.abstains(given, path):
        if expected.include:
            yield "needless_abstention", f"expected {expected}, got (abstain)"
        return
    exact, loose = set(map(meaning, _members(given))), set(map(loosely, _members(given)))
    for member in expected.include:
        if loosely(member) not in loose:
            yield "false_negative", f"lacks {spell(member)}"
        elif meaning(member) not in exact:
            yield "format_only", f"spells {spell(member)} another way"
    for member in expected.exclude:
        if loosely(member) in loose:
            yield "false_positive", f"holds {spell(member):.200}"
    if not isinstance(given, list):
        if expected.exclude and loose.isdisjoint(map(loosely, expected.include)):
            yield "wrong_answer", f"expected a list, got {spell(given):.200}"  # Text may hide what is excluded.
        else:
            yield "format_only", f"expected a list, got {spell(given):.200}"
