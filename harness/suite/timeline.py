"""Who ruled what, when and why: sealed events beside the key, and the one way that a suite's files change.

The head file lists every event, so that none can be removed or reworded unseen. An approved change is first saved
whole in a pending file, which is deleted once every other file has it. A kill thus leaves all of it or none.
"""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO, NamedTuple

from harness.files import dumps, lock, read_jsonl, way_to, write_text
from harness.records import Case, InputError, Json
from harness.suite import old_timeline
from harness.suite.contents import Backlog, Paths, Suite
from harness.suite.edit import Edit, Edits, Rewrite, put_lines, record_spans
from harness.suite.events import FORMAT, in_order, seal
from harness.suite.merging import let_git_merge
from harness.suite.raw_text import append_in_place, before_cut_line, write_lines, write_raw

STAMP_BYTES = 128  # hold the last hash, which tells two branches of one length apart


class History(NamedTuple):
    events: Mapping[str, Json] = {}  # by hash, each in its latest wording
    old_events: Sequence[Json] = ()  # in format 1
    backlog: Backlog = Backlog()

    def ordered(self, cases: Mapping[str, Case]) -> tuple[Json, ...]:
        migrated = {event["hash"]: event for event in old_timeline.migrated(self.old_events, cases)}
        return in_order({**migrated, **self.events})


def read_history(paths: Paths) -> History:
    """Raises InputError if it was altered."""
    if not paths.has_history:
        return History()
    while True:
        stamp = _stamp(paths)
        try:
            return _read(paths, stamp)
        except InputError:
            if stamp == _stamp(paths):  # Otherwise another process was writing it.
                raise


def _read(paths: Paths, stamp: str) -> History:
    problems: list[str] = []
    pending, edits, owners = _read_pending(paths)
    head = [row for _, row in _read_lines(paths.head, bool(pending), problems)]
    listed = {(row["event"], row.get("seal", row["event"])) for row in head if isinstance(row.get("event"), str)}
    lines = _read_lines(paths.timeline, bool(pending), problems)
    current, old = list(pending), list[Json]()
    for line, event in lines:
        version, name = event.get("format"), str(event.get("hash"))
        if type(version) is int and version > FORMAT:
            raise InputError(f"{paths.timeline}:{line}: written by a newer harness; upgrade to read it")
        if version == 1 and old_timeline.is_intact(event):
            if event["previous"] != (old[-1]["hash"] if old else ""):
                problems.append(f"{paths.timeline}:{line}: an entry before this one was removed, moved or changed")
            old.append(event)
        elif (sealed := seal(event)) == name or (name, sealed) in listed:
            current.append(event)
        else:
            problems.append(f"{paths.timeline}:{line}: this entry does not match its hash")
    events = {event["hash"]: event for event in sorted(current, key=lambda event: event.get("redactions", 0))}

    old_heads = [row for row in head if isinstance(row.get("count"), int)]
    if paths.timeline.exists() and not (listed or old_heads):
        problems.append(f"{paths.head}: the timeline's head is missing or damaged")
    applied = {name for name, _ in listed}
    needed = {*applied, *(str(row.get("hash")) for row in old_heads if row["count"])}
    needed.update(name for event in events.values() for name in event["previous"])
    if lost := needed - events.keys() - {event["hash"] for event in old}:
        problems.append(f"{paths.timeline}: the entry {min(lost)} was removed or replaced")
    if problems:
        raise InputError(
            f"{problems[0]}. The history was altered: restore {paths.timeline.name} and {paths.head.name} "
            "from version control, or move both away to start a new history without its rulings"
        )

    done = max((number for number, event in enumerate(old, 1) if event["hash"] in needed), default=0)
    if due := old[done:]:
        edits, owners = old_timeline.still_due(due), {event["suite"] for event in due}
    is_for_other_cases = bool(edits.cases or edits.rules) and owners != {_cases_from_key(paths)}
    is_tidy = not (old or pending) and len(lines) == len(events) == len(applied)
    if is_for_other_cases:
        edits = Edits(edits.entries, {}, [])
    return History(events, old, Backlog(stamp, edits, is_tidy, bool(pending or due), is_for_other_cases))


def _read_lines(path: Path, is_pending: bool, problems: list[str]) -> list[tuple[int, Json]]:
    """Without half a line that a kill left, which the pending file has whole."""
    with suppress(ValueError):  # More is amiss, which `read_jsonl` explains.
        if is_pending and (whole := before_cut_line(path)):
            return list(enumerate((span.record for span in record_spans(whole.text)), 1))
    return list(read_jsonl(path, problems)) if path.exists() else []


def _read_pending(paths: Paths) -> tuple[list[Json], Edits, set[str]]:
    """The events of a change that a kill cut short, its edits, and the cases file that they are for."""
    if not paths.pending.exists():
        return [], Edits({}, {}, []), set()
    try:
        [(_, change)] = read_jsonl(paths.pending, [])
        entries, cases = ({id: Edit(*edit) for id, edit in change[part].items()} for part in ("entries", "cases"))
        events = [event | {"hash": event["hash"], "previous": event["previous"]} for event in change["events"]]
        return events, Edits(entries, cases, [(old, new) for old, new in change["rules"]]), {change["suite"]}
    except (ValueError, KeyError, TypeError, AttributeError):
        raise InputError(f"{paths.pending}: damaged; delete it, and make the last change again") from None


def catch_up(suite: Suite) -> bool:
    """Finish a change that a kill cut short. Returns whether there was one."""
    if not suite.backlog.was_cut_short or suite.backlog.is_for_other_cases:
        return False
    with _lock_suite(suite.paths):
        _clear_backlog(suite)
    return True


def record_changes(suite: Suite, events: Sequence[Json], edits: Edits, reworded: Sequence[Json] = ()) -> Backlog:
    """Carry out approved changes to the suite as it was loaded. `reworded` events take the place of its own."""
    paths = suite.paths
    with _lock_suite(paths):
        _clear_backlog(suite)
        key, cases = Rewrite(paths.key, edits.entries), Rewrite(paths.cases, edits.cases)
        if not (key.all_fit and cases.all_fit):
            raise _changed_meanwhile(paths)
        change = {"suite": _cases_from_key(paths), "events": [*reworded, *events], **edits._asdict()}
        write_text(paths.pending, [dumps(change), "\n"])
        key.save()
        cases.save()
        put_lines(paths.rules, edits.rules)
        append_in_place(paths.head, list(map(_head_line, change["events"])))
        if reworded:
            latest = {event["hash"]: event for event in (*suite.history, *reworded, *events)}
            write_lines(paths.timeline, map(dumps, latest.values()))
        else:
            append_in_place(paths.timeline, list(map(dumps, events)))
        paths.pending.unlink()
        let_git_merge([paths.cases, paths.key])
        return Backlog(_stamp(paths))


def save_history(paths: Paths, events: Sequence[Json]) -> None:
    """Write a copy, for a suite that is level with it."""
    write_lines(paths.timeline, map(dumps, events))
    write_lines(paths.head, map(_head_line, events))


def _clear_backlog(suite: Suite) -> None:
    """Make the files say just what was loaded from them. They load the same after each step."""
    paths, backlog = suite.paths, suite.backlog
    if backlog.stamp != _stamp(paths):
        raise _changed_meanwhile(paths)
    if backlog.is_for_other_cases:
        raise InputError(f"{paths.key}: a change to another cases file was cut short; make that change again first")
    Rewrite(paths.key, backlog.edits.entries).save()
    Rewrite(paths.cases, backlog.edits.cases).save()
    put_lines(paths.rules, backlog.edits.rules)
    if not backlog.is_tidy:
        for path in (paths.head, paths.timeline):
            if whole := before_cut_line(path):
                write_raw(path, whole)
        put_lines(paths.head, [("", _head_line(event)) for event in suite.history])
        write_lines(paths.timeline, map(dumps, suite.history))
    paths.pending.unlink(missing_ok=True)


def _head_line(event: Json) -> str:
    sealed = seal(event)
    return dumps({"event": event["hash"]} | ({} if sealed == event["hash"] else {"seal": sealed}))


def _stamp(paths: Paths) -> str:
    """Differs after every change, since each one lengthens the head. Only the end of each file is read."""
    stamps = []
    for path in (paths.pending, paths.head, paths.timeline):
        with suppress(FileNotFoundError, NotADirectoryError), path.open("rb") as file:
            size = path.stat().st_size
            file.seek(max(size - STAMP_BYTES, 0))
            stamps.append(f"{path.suffix} {size} {file.read().hex()}")
    return " ".join(stamps)


def _changed_meanwhile(paths: Paths) -> InputError:
    return InputError(f"{paths.key}: it has changed since the dry run; nothing was written, so try again")


def _cases_from_key(paths: Paths) -> str:
    return way_to(paths.cases, paths.key.parent)


def _lock_suite(paths: Paths) -> BinaryIO:
    paths.key.parent.mkdir(exist_ok=True)
    busy = f"{paths.key}: another harness process is changing it; try again when that has ended"
    return lock(paths.key.with_name(f".{paths.key.stem}.lock"), busy)
