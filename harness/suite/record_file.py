"""Reading a cases or key file, in which a kill or a merge may have left lines that no longer hold."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from sys import intern

from harness.files import read_jsonl
from harness.records import Facts, Json
from harness.suite.edit import Edit, find_versions, record_hash
from harness.suite.events import by_case
from harness.suite.fields import as_text, misspelt

Standing = Callable[[str, Sequence[Json], Sequence[Json]], list[Json]]  # from an id, its lines and its events


class RecordFile:
    def __init__(self, path: Path, due: Mapping[str, Edit], events: Iterable[Json]) -> None:
        """`due` holds the edits that were approved, but that a kill may have kept from the file."""
        self.path, self.due, self.events = path, due, events
        self.edits: dict[str, Edit] = {}  # that would make the file say what was read
        self.rivals: dict[str, list[Json]] = {}
        self.remarks: list[Facts] = []

    def read(self, problems: list[str], standing: Standing) -> Iterator[tuple[int, str, Json]]:
        """Each record with its line and id. One whose id comes again takes the place of the first."""
        path = self.path
        first: dict[str, int] = {}  # the line of each id
        again: dict[str, int] = {}  # a later line, for each id that has several
        for line, record in read_jsonl(path, problems) if path.exists() or not self.due else ():
            if not (id := as_text(record.get("id"))):
                why = misspelt(record, ("id",)) or ['"id" must be a text or a whole number; give each record one']
                problems.append(f"{path}:{line}: {why[0]}")
            elif id in first:
                again[id] = line
            else:
                record["id"] = id = intern(id)  # One copy serves cases, key and replies.
                first[id] = line
                yield line, id, record
        versions = find_versions(path, [*again, *self.due], [])
        self.edits = {id: edit for id, edit in self.due.items() if edit.fits(versions.get(id, ()))}
        events = by_case(self.events) if again else {}
        left_over = []
        for id in (id for id in again if id not in self.edits):
            lines = {record_hash(one): one for one in versions[id]}
            kept = list(lines.values()) if len(lines) == 1 else standing(id, list(lines.values()), events.get(id, ()))
            if not kept:
                problems.append(f'{path}:{again[id]}: the id "{id}" is also on line {first[id]}; give each its own')
            elif len(kept) > 1:
                self.rivals[id] = kept[1:]
                yield first[id], id, kept[0]
            else:
                self.edits[id] = Edit(list(lines), kept[0])
                left_over.append(id)
        yield from ((first.get(id, 0), id, edit.now) for id, edit in self.edits.items())
        if left_over:
            self.remarks.append(Facts("left_by_a_merge", file=path.name, ids=tuple(left_over[:10])))
