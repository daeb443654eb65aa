"""Format 1 of the timeline: one chain through the whole file, with cases and entries written out in full."""

import re
from collections.abc import Iterable, Iterator, Mapping

from harness.files import canonical, digest
from harness.records import Case, Json
from harness.suite.cases import parse_case, words_of
from harness.suite.edit import Edit, Edits, record_hash
from harness.suite.events import FORMAT, LEFT_OUT, case_hash, without_words

OUR_SOURCE = "the evidence shown in review"  # came with a reason of our making, which quoted the message


def is_intact(event: Json) -> bool:
    return event.get("hash") == digest([canonical({name: value for name, value in event.items() if name != "hash"})])


def still_due(events: Iterable[Json]) -> Edits:
    """What the events past the head were to do to the suite's files."""
    edits = Edits({}, {}, [])
    for event in events:
        id = event.get("id", "")
        if "after" in event:
            was = [record_hash(event["before"])] if event["before"] else []
            edits.entries[id] = Edit(was + (edits.entries[id].was if id in edits.entries else []), event["after"])
        if "case" in event:
            edits.cases[id] = Edit([], event["case"])
        if "rule" in event:
            edits.rules.append(("", event["rule"]))
    return edits


def migrated(events: Iterable[Json], cases: Mapping[str, Case]) -> Iterator[Json]:
    """Each keeps its hash as its name, so runs still match, and two branches that both migrate write the same."""
    latest: dict[str, list[str]] = {}
    for number, old in enumerate(events, 1):
        id = old.get("id", "")
        event = {name: value for name, value in old.items() if name not in ("suite", "case", "previous", "hash")}
        event |= {"format": FORMAT, "number": number, "reason": _reason(old, cases.get(id))}
        if "case" in old:
            event["case"] = case_hash(cases.get(id) or parse_case(old["case"], plain=True))
        if "after" in old:
            event |= {side: old[side] and without_words(old[side], cases.get(id)) for side in ("before", "after")}
            event["entry"] = record_hash(old["after"])
            event["replaces"] = [record_hash(old["before"])] if old["before"] else []
        yield event | {"previous": latest.get(id, []), "hash": old["hash"]}
        latest[id] = [old["hash"]]


def _reason(event: Json, case: Case | None) -> str:
    """Without its quotes from the message."""
    reason: str = event["reason"]
    if event["source"] == OUR_SOURCE:
        return re.sub(r'(?s)".*"', f'"{LEFT_OUT}"', reason)
    words = words_of(case) if case else ""
    reason = reason.replace(f'"{case.input}"', f'"{LEFT_OUT}"') if case else reason  # It may hold an inch mark.
    return re.sub(r'"([^"]+)"', lambda quote: f'"{LEFT_OUT}"' if quote[1].casefold() in words else quote[0], reason)
