"""Who ruled what, when and why: a chain of hashed events beside the key, only ever appended to.

A small head file names the last event that the suite's files have caught up with. It is written last, so events
past it are approved but pending, and the events up to it cannot be cut off unseen.
"""

from collections.abc import Container, Mapping, Sequence
from typing import BinaryIO, NamedTuple

from harness.files import canonical, digest, dumps, lock, read_jsonl, read_text, way_to, write_text
from harness.records import InputError, Json
from harness.suite.contents import Paths
from harness.suite.edit import append_lines, find_records, put_records

FORMAT = 1


class History(NamedTuple):
    events: tuple[Json, ...] = ()
    applied: int = 0  # how many of them the suite's files have caught up with

    @property
    def pending(self) -> tuple[Json, ...]:
        return self.events[self.applied :]


class Changes(NamedTuple):
    entries: dict[str, Json]
    cases: dict[str, Json]
    rules: list[str]
    complete: bool  # False if the key is lent to other cases, such as a run's copy: the rest waits for its own suite


def catch_up(paths: Paths) -> None:
    """Finish a change that was approved, but that a kill kept from reaching the suite's files."""
    if read_history(paths).pending:
        with _hold(paths):
            _catch_up(paths, read_history(paths))


def record(paths: Paths, history: Sequence[Json], changes: Sequence[Json]) -> tuple[Json, ...]:
    """Append approved changes, then carry them out. `history` is the one that they were tried against."""
    with _hold(paths):
        events, applied = found = read_history(paths)
        if found.pending:
            _catch_up(paths, found)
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
        _catch_up(paths, History(tuple(chain), applied))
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


def read_history(paths: Paths) -> History:
    """Raises InputError if it was altered."""
    if not paths.has_history:
        return History()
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
        return History(tuple(events), applied)
    problems.append(f"{paths.timeline}: entry {applied}, which {paths.head.name} names, was removed or replaced")
    raise InputError(
        f"{problems[0]}. The history was altered: restore {paths.timeline.name} and {paths.head.name} "
        "from version control, or move both away to start a new history without its rulings"
    )


def changes_due(
    paths: Paths, pending: Sequence[Json], entries: Mapping[str, Json], case_ids: Container[str], rules: str
) -> Changes:
    """What the files still lack. An entry that was edited by hand since is left alone."""
    changed: dict[str, Json] = {}
    for event in pending:
        if "after" in event and changed.get(event["id"], entries.get(event["id"])) == event["before"]:
            changed[event["id"]] = event["after"]
    additions = [event for event in pending if "case" in event or "rule" in event]
    if any(event["suite"] != _way_to_cases(paths) for event in additions):
        return Changes(changed, {}, [], complete=False)
    cases = {event["id"]: event["case"] for event in additions if "case" in event and event["id"] not in case_ids}
    new_rules = [event["rule"] for event in additions if "rule" in event and event["rule"] not in rules.split("\n")]
    return Changes(changed, cases, new_rules, complete=True)


def _catch_up(paths: Paths, history: History) -> None:
    """Carry out the pending events. Doing so twice changes nothing."""
    entries = find_records(paths.key, (event["id"] for event in history.pending if "after" in event))
    cases = find_records(paths.cases, (event["id"] for event in history.pending if "case" in event))
    rules = read_text(paths.rules) if paths.rules.exists() else ""
    changes = changes_due(paths, history.pending, entries, cases, rules)
    put_records(paths.key, changes.entries)
    put_records(paths.cases, changes.cases)
    append_lines(paths.rules, changes.rules)
    if changes.complete:
        _write_head(paths, history.events)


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
