"""Comparing one value of a reply with what the key expects of it."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from harness.tasks.labels.scheme import Scheme
from harness.tasks.labels.target import ABSENT, Members, OneOf, Path
from harness.tasks.labels.values import fingerprint, is_wrapped, loosely, meaning, option_letter, other_answer, spell


class Slip(NamedTuple):
    kind: str
    detail: str
    value: str = ""  # a hash of the wrong value, if this kind has one


def slips(scheme: Scheme, path: Path, expected: OneOf | Members, given: Any) -> Iterator[Slip]:
    if given is ABSENT:
        if isinstance(expected, Members) or None not in expected.options:
            yield Slip("missing_field", f"expected {expected}, but the reply lacks it")
    elif isinstance(expected, Members):
        yield from _of_list(scheme, path, expected, given)
    elif expected.listed and (isinstance(given, list) or not expected.options):
        keyed = set(map(loosely, expected.values))
        others = tuple(one for one in _members(given) if loosely(one) not in keyed)
        yield from _of_list(scheme, path, Members(expected.values, others), given)
    elif kind := kind_of(scheme, path, expected, given):
        shown = "(abstain)" if given is None else spell(given)
        value = "" if kind in ("format_only", "needless_abstention") else fingerprint(given)
        yield Slip(kind, f"expected {expected}, got {shown:.200}", value)


def plain_slips(scheme: Scheme, expected: OneOf, reply: str, question: str) -> list[Slip] | None:
    """The slips of a reply in plain text. None: it cannot be read as one answer, so it is not known to be wrong."""
    found = list(slips(scheme, (), expected, reply))
    if not any(slip.value for slip in found):
        return found
    known = scheme.spellings(())
    answer = option_letter(reply, question, known) or other_answer(reply, expected.values, known)
    if answer is None:
        return None
    if answer == reply:
        return found
    return list(slips(scheme, (), expected, answer)) or [Slip("format_only", found[0].detail)]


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
            yield Slip("needless_abstention", f"expected {expected}, got (abstain)")
        return
    exact, loose = set(map(meaning, _members(given))), set(map(loosely, _members(given)))
    for member in expected.include:
        if loosely(member) not in loose:
            yield Slip("false_negative", f"lacks {spell(member)}", fingerprint(member))
        elif meaning(member) not in exact:
            yield Slip("format_only", f"spells {spell(member)} another way")
    for member in expected.exclude:
        if loosely(member) in loose:
            yield Slip("false_positive", f"holds {spell(member):.200}", fingerprint(member))
    if not isinstance(given, list):
        detail = f"expected a list, got {spell(given):.200}"
        if expected.exclude and loose.isdisjoint(map(loosely, expected.include)):
            yield Slip("wrong_answer", detail, fingerprint(given))  # Text may hide what is excluded.
        else:
            yield Slip("format_only", detail)
