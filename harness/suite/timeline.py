"""Who ruled what, when and why: a chain of hashed events beside the key, only ever appended to.

A small head file names the last event that the suite's files have caught up with. It is written last, so events
past it are approved but pending, and the events up to it cannot be cut off unseen.
"""

from collections.abc import Sequence
from typing import BinaryIO

from harness.files import canonical, digest, dumps, lock, read_jsonl, read_text, way_to, write_text
from harness.records import InputError, Json
from harness.suite.contents import Paths
from harness.suite.edit import append_lines, find_records, put_records

FORMAT = 1


def load_history(paths: Paths) -> tuple[Json, ...]:
    """The timeline's events, once the suite's files are level with them. Raises InputError if it was altered."""
    events, applied = _read(paths)
    if applied < len(events):
        with _hold(paths):
            events, applied = _read(paths)
            _level(paths, events, applied)
    return events


def record(paths: Paths, history: Sequence[Json], changes: Sequence[Json]) -> tuple[Json, ...]:
    """Append approved changes, then carry them out. `history` is the one that they were tried against."""
    with _hold(paths):
        events, applied = _read(paths)
        before = {change["id"]: change["before"] for change in changes if change.get("before")}
        on_disk = find_records(paths.key, (change["id"] for change in changes if "before" in change))
        if _head(events) != _head(history) or on_disk != before:
            raise InputError(f"{paths.key}: it has changed since the dry run; nothing was written, so try again")
        chain = list(events)
        for change in changes:
            event = {"format": FORMAT, **change, "suite": _way_to_cases(paths), "previous": _head(chain)["hash"]}
            chain.append(event | {"hash": _hash(event)})
        if not events:
            _write_head(paths, ())  # so that a timeline without a head is always a loss
        append_lines(paths.timeline, [dumps(event) for event in chain[len(events) :]])
        _level(paths, chain, applied)
    return tuple(chain)


def rechained(events: Sequence[Json]) -> tuple[Json, ...]:
    """Some of a timeline's events, as a timeline of their own."""
    chain: list[Json] = []
    for event in events:
        linked = event | {"previous": _head(chain)["hash"]}
        chain.append(linked | {"hash": _hash(linked)})
    return tuple(chain)


def save_history(paths: Paths, events: Sequence[Json]) -> None:
    """Write a copy, for a suite that is level with it."""
    write_text(paths.timeline, (dumps(event) + "\n" for event in events))
    _write_head(paths, events)


def _read(paths: Paths) -> tuple[tuple[Json, ...], int]:
    """The events, and how many of them are applied."""
    if not paths.has_history:
        return (), 0
    problems: list[str] = []
    # The head is read first: one that another process is writing is never ahead of the timeline.
    head = [row for _, row in read_jsonl(paths.head, problems)] if paths.head.exists() else []
    events: list[Json] = []
    for line, event in read_jsonl(paths.timeline, problems) if paths.timeline.exists() else ():
        if event.get("hash") != _hash(event):
            if type(event.get("format")) is int and event["format"] > FORMAT:
                raise InputError(f"{paths.timeline}:{line}: written by a newer harness; upgrade to read it")
            problems.append(f"{paths.timeline}:{line}: this entry does not match its hash")
        elif event.get("previous") != _head(events)["hash"]:
            problems.append(f"{paths.timeline}:{line}: an entry before this one was removed, moved or changed")
        events.append(event)
    applied = head[0].get("count") if head else None
    if not isinstance(applied, int):
        problems.append(f"{paths.head}: the timeline's head is missing or damaged")
    elif head == [_head(events[:applied])] and not problems:
        return tuple(events), applied
    problems.append(f"{paths.timeline}: entry {applied}, which {paths.head.name} names, was removed or replaced")
    raise InputError(
        f"{problems[0]}. The history was altered: restore {paths.timeline.name} and {paths.head.name} "
        "from version control, or move both away to start a new history without its rulings"
    )


def _level(paths: Paths, events: Sequence[Json], applied: int) -> None:
    """Carry out the pending events. Doing so twice changes nothing, and an entry edited by hand since is left alone."""
    pending = events[applied:]
    changes = [event for event in pending if "after" in event]
    entries, changed = find_records(paths.key, (event["id"] for event in changes)), {}
    for event in changes:
        if entries.get(event["id"]) == event["before"]:
            entries[event["id"]] = changed[event["id"]] = event["after"]
    put_records(paths.key, changed)
    if any(event["suite"] != _way_to_cases(paths) for event in pending if "case" in event or "rule" in event):
        return  # The key is lent to other cases, such as a run's copy. The rest waits for its own suite.
    cases = {event["id"]: event["case"] for event in pending if "case" in event}
    present = find_records(paths.cases, cases)
    put_records(paths.cases, {id: case for id, case in cases.items() if id not in present})
    if rules := [event["rule"] for event in pending if "rule" in event]:
        written = read_text(paths.rules).split("\n") if paths.rules.exists() else []
        append_lines(paths.rules, [rule for rule in rules if rule not in written])
    _write_head(paths, events)


def _hash(event: Json) -> str:
    return digest([canonical({name: value for name, value in event.items() if name != "hash"})])


def _head(events: Sequence[Json]) -> Json:
    return {"count": len(events), "hash": events[-1].get("hash") if events else ""}


def _write_head(paths: Paths, events: Sequence[Json]) -> None:
    write_text(paths.head, [dumps(_head(events)), "\n"])


def _way_to_cases(paths: Paths) -> str:
    return way_to(paths.cases, paths.key.parent)


def _hold(paths: Paths) -> BinaryIO:
    paths.key.parent.mkdir(exist_ok=True)
    busy = f"{paths.key}: another harness process is changing it; try again when that has ended"
    return lock(paths.key.with_name(f".{paths.key.stem}.lock"), busy)
