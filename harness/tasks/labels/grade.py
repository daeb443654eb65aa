"""Comparing a value of a reply with what the key expects, and making up values whose right grade is known."""

from collections.abc import Iterator
from decimal import Decimal
from itertools import chain, islice
from typing import Any, NamedTuple

from harness.records import Facts
from harness.tasks.labels.answers import (
    answer_hash,
    exact_form,
    is_wrapped,
    loose_form,
    option_letter,
    other_answer,
    text_of,
)
from harness.tasks.labels.key import ABSENT, FieldPath, Members, OneOf, Schema


class Mistake(NamedTuple):
    kind: str
    facts: Facts
    value: str = ""  # a hash of the wrong value, if this kind has one


def mistakes(schema: Schema, path: FieldPath, expected: OneOf | Members, given: Any) -> Iterator[Mistake]:
    if given is ABSENT:
        if isinstance(expected, Members) or None not in expected.options:
            yield Mistake("missing_field", Facts("field_absent", want=expected.facts))
    elif isinstance(expected, Members):
        yield from _mistakes_in_list(schema, path, expected, given)
    elif expected.listed and (isinstance(given, list) or not expected.options):
        keyed = set(map(loose_form, expected.values))
        others = tuple(one for one in _members(given) if loose_form(one) not in keyed)
        yield from _mistakes_in_list(schema, path, Members(expected.values, others), given)
    elif kind := _mistake_kind(schema, path, expected, given):
        shown = Facts("abstention") if given is None else text_of(given)[:200]
        value = "" if kind in ("format_only", "needless_abstention") else answer_hash(given)
        yield Mistake(kind, Facts("got_instead", want=expected.facts, have=shown), value)


def mistakes_in_text(schema: Schema, expected: OneOf, reply: str, question: str) -> list[Mistake] | None:
    """The mistakes of a reply in plain text. None: it cannot be read as one answer, so it is not known to be wrong."""
    found = list(mistakes(schema, (), expected, reply))
    if not any(mistake.value for mistake in found):
        return found
    known = schema.spellings(())
    answer = option_letter(reply, question, known) or other_answer(reply, expected.values, known)
    if answer is None:
        return None
    if answer == reply:
        return found
    return list(mistakes(schema, (), expected, answer)) or [Mistake("format_only", found[0].facts)]


def _mistake_kind(schema: Schema, path: FieldPath, expected: OneOf, given: Any) -> str | None:
    if given is not None and exact_form(given) in map(exact_form, expected.values):
        return None
    may_be_wrapped = given is not None and text_of(given) not in schema.closed_set(path)
    if may_be_wrapped and any(is_wrapped(given, option, schema.spellings(path)) for option in expected.values):
        return "format_only"
    if schema.abstains(given, path):
        return None if None in expected.options else "needless_abstention"
    if not expected.values:
        return "guessed"
    flag = expected.values[0]
    if isinstance(flag, bool) and is_wrapped(given, not flag, ()):
        return "false_negative" if flag else "false_positive"
    return "wrong_answer"


def _members(given: Any) -> list[Any]:
    if isinstance(given, list):
        return given
    return [] if given is None else [given]


def _mistakes_in_list(schema: Schema, path: FieldPath, expected: Members, given: Any) -> Iterator[Mistake]:
    if not isinstance(given, list) and schema.abstains(given, path):
        if expected.include:
            yield Mistake("needless_abstention", Facts("got_instead", want=expected.facts, have=Facts("abstention")))
        return
    members = _members(given)
    exact, loose = set(map(exact_form, members)), set(map(loose_form, members))
    for member in expected.include:
        if loose_form(member) not in loose:
            yield Mistake("false_negative", Facts("lacks_member", member=text_of(member)), answer_hash(member))
        elif exact_form(member) not in exact:
            yield Mistake("format_only", Facts("respells_member", member=text_of(member)))
    for member in expected.exclude:
        if loose_form(member) in loose:
            yield Mistake("false_positive", Facts("holds_member", member=text_of(member)[:200]), answer_hash(member))
    if not isinstance(given, list):
        facts = Facts("got_no_list", have=text_of(given)[:200])
        if expected.exclude and loose.isdisjoint(map(loose_form, expected.include)):
            yield Mistake("wrong_answer", facts, answer_hash(given))  # Text may hide what is excluded.
        else:
            yield Mistake("format_only", facts)


def right_value(expected: OneOf | Members) -> Any:
    if isinstance(expected, Members):
        return list(expected.include)
    return list(expected.values) if expected.listed else expected.options[0]


def wrong_values(schema: Schema, path: FieldPath, expected: OneOf | Members) -> Iterator[tuple[str, str, Any]]:
    """Each fault's name, the kind of error that it is, and the value."""
    if isinstance(expected, Members) or expected.listed:
        right = right_value(expected)
        if right:
            yield "member_dropped", "false_negative", [one for one in right if loose_form(one) != loose_form(right[0])]
        if isinstance(expected, Members) and expected.exclude:
            yield "excluded_member", "false_positive", [*right, expected.exclude[0]]
        return
    if expected.values and None not in expected.options:
        yield "abstained", "needless_abstention", None
    for name, kind, value in _likely_faults(schema, path, expected):
        if _is_wrong(schema, path, expected, value):
            yield name, kind, value


def _is_wrong(schema: Schema, path: FieldPath, expected: OneOf, value: Any) -> bool:
    return not schema.abstains(value, path) and not any(is_wrapped(value, one, ()) for one in expected.values)


def _likely_faults(schema: Schema, path: FieldPath, expected: OneOf) -> Iterator[tuple[str, str, Any]]:
    known = chain(islice(schema.spellings(path).values(), 20), ["something else"])
    other = next((label for label in known if _is_wrong(schema, path, expected, label)), None)
    if not expected.values:
        yield "answered_the_unanswerable", "guessed", other
    elif isinstance(right := expected.values[0], bool):
        yield "flag_flipped", "false_negative" if right else "false_positive", not right
    else:
        yield "other_answer", "wrong_answer", other
        yield "denied", "wrong_answer", f"not {text_of(right)}"
        yield "hedged", "wrong_answer", f"{text_of(right)} or {other}"
        if isinstance(number := exact_form(right), Decimal):
            yield "digit_added", "wrong_answer", f"2{abs(number)}"
            yield "sign_flipped", "wrong_answer", str(-number)
