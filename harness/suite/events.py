"""A timeline's events: how they are sealed and linked, and what they may hold.

An event links to the latest ones on its own case, so the order of lines means nothing and two branches join by
keeping the lines of both. It names cases and entries by their hashes, and holds none of a customer's words.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from math import inf
from typing import Any

from harness.catalog.options import NO_OPTIONS, OptionTable
from harness.files import canonical, digest, dumps
from harness.records import Case, Json
from harness.suite.cases import words_of
from harness.suite.contents import fingerprint

FORMAT = 2
LEFT_OUT = "…"
NESTING_FIELDS = ("lines", "then")  # of an entry; each holds a list of objects with fields of their own
# The fields of an entry that hold the shop's terms. Any other may hold a customer's words.
PLAIN_FIELDS = (
    *NESTING_FIELDS,
    "id",
    "proposed",
    "intent",
    "verdict",
    "sku",
    "candidates",
    "quantity",
    "unit",
)


def seal(event: Json) -> str:
    """The hash of an event as it is worded now. Its `hash` is its name, which outlasts migration and redaction."""
    return digest([str(FORMAT), canonical({name: value for name, value in event.items() if name != "hash"})])


def linked(event: Json, earlier: Sequence[Json]) -> Json:
    """A new event, after the `earlier` ones on its case."""
    event = {"format": FORMAT, **event, "previous": [one["hash"] for one in _latest(earlier)]}
    return event | {"hash": seal(event)}


def case_hash(case: Case) -> str:
    return digest([fingerprint(case)])


def by_case(events: Iterable[Json]) -> dict[str, list[Json]]:
    """Rules are under the empty id."""
    groups = defaultdict(list)
    for event in events:
        groups[event.get("id", "")].append(event)
    return dict(groups)


def in_order(events: Mapping[str, Json]) -> tuple[Json, ...]:
    """By time, each after those that it links to, and in the same order whichever way two branches were merged."""
    followers, waits = defaultdict(list), {name: len(event["previous"]) for name, event in events.items()}
    for name, event in events.items():
        for earlier in event["previous"]:
            followers[earlier].append(name)
    ordered = [name for name, count in waits.items() if not count]
    places = {name: (events[name]["at"], 0) for name in ordered}
    for name in ordered:  # It grows as events become ready.
        for follower in followers.get(name, ()):
            waits[follower] -= 1
            if not waits[follower]:
                time, depth = max(places[earlier] for earlier in events[follower]["previous"])
                places[follower] = max(time, events[follower]["at"]), depth + 1  # Two people's clocks may differ.
                ordered.append(follower)
    ordered.sort(key=lambda name: (events[name].get("number", inf), places[name], name))  # Format 1 was numbered.
    return tuple(events[name] for name in ordered)


def _latest(events: Sequence[Json]) -> list[Json]:
    followed = {name for event in events for name in event["previous"]}
    return [event for event in events if event["hash"] not in followed]


def branch_tips(events: Sequence[Json], case: Case | None) -> list[Json]:
    """The latest event on a case from each branch. Another case may have had its id on one of them."""
    wordings = {None, case and case_hash(case), *(event.get("replaces_case") for event in events)}
    return [event for event in _latest(events) if event.get("case") in wordings]


def conflicting(events: Sequence[Json], case: Case | None) -> list[Json]:
    """The rulings on one case that were made unaware of each other, unless they come to the same."""
    last = branch_tips(events, case) if len(events) > 1 else []
    return last if len({(event.get("entry"), event["ruling"] == "grader") for event in last}) > 1 else []


def without_words(entry: Json, case: Case | None, options: OptionTable = NO_OPTIONS) -> Json:
    """An entry as an event shows it."""

    def shown(name: str, value: Any) -> Any:
        if name == "options":  # One that the shop does not list may be free text, such as a name for the cup.
            read = options.read(value)
            return LEFT_OUT if read is None else [one if options.find(one) else LEFT_OUT for one in read]
        if name == "target":
            return _unless_quoted(value, words_of(case) if case else None)
        if name not in PLAIN_FIELDS:
            return LEFT_OUT
        if name not in NESTING_FIELDS:
            return value
        if isinstance(value, list):
            return [without_words(one, case, options) if isinstance(one, dict) else LEFT_OUT for one in value]
        return LEFT_OUT

    return {name: shown(name, value) for name, value in entry.items() if name != "text"}


def is_whole(shown: Json) -> bool:
    """Whether an entry in an event lacks nothing but its quotes."""
    return dumps(LEFT_OUT) not in dumps(shown)


def _unless_quoted(value: Any, words: str | None) -> Any:
    """A label is the shop's term, but an extracted name or number is the customer's."""
    if isinstance(value, dict):
        return {name: _unless_quoted(member, words) for name, member in value.items()}
    if isinstance(value, list):
        return [_unless_quoted(member, words) for member in value]
    if value is None or isinstance(value, bool) or len(text := _letters_and_digits(str(value))) < 2:
        return value
    return LEFT_OUT if words is None or text in _letters_and_digits(words) else value


def _letters_and_digits(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold()))
