"""A suite joined to its task, with its key parsed. An exam is never changed: narrowing one gives another."""

from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from copy import copy
from functools import cached_property
from itertools import count
from pathlib import Path
from types import MappingProxyType
from typing import Any, NamedTuple

from harness.files import digest, resolve_name
from harness.records import SEVERITIES, Case, InputError, Json, hint
from harness.store.folder import Run
from harness.suite.contents import KeyRow, Suite, fingerprint, updated
from harness.suite.events import by_case
from harness.suite.load import Overrides, gathering, load_suite
from harness.suite.save import hashes
from harness.suite.settings import COMMON
from harness.tasks import DEFAULT_TASK, TASKS
from harness.tasks.base import Accepting, AnyTask, Auditing


class Turn(NamedTuple):
    """One of the customer's messages, with all that they have said before it, and what the key expects then."""

    number: int
    case: Case
    entry: Any  # None if the key has none


def entry_at(written: Json, turn: int) -> Json:
    """The part of a conversation's entry that is about one turn."""
    part: Json = written if turn == 1 else written["then"][turn - 2]
    return {name: value for name, value in part.items() if name != "then"}


def without_id(written: Json) -> Json:
    return {name: value for name, value in written.items() if name != "id"}


def turn_entries(written: Json) -> list[Json]:
    later = written["then"] if isinstance(written.get("then"), list) else []
    return [entry_at(written, 1), *(one for one in later if isinstance(one, dict))]


class Exam:
    def __init__(self, suite: Suite, task: AnyTask, entries: Mapping[str, Any], cases: Iterable[Case]) -> None:
        self.suite, self.task = suite, task
        self.entries = entries  # by case id; an entry that is only proposed is not among them
        self.cases = tuple(cases)  # those examined
        self._later_entries: dict[KeyRow, list[Any]] = {}  # of conversations, once they have been parsed

    @classmethod
    def of(cls, suite: Suite, problems: Sequence[str] = ()) -> "Exam":
        """Raises InputError with `problems` and every other that it finds."""
        found = list(problems)
        with gathering(found):
            task = _open_task(suite, found)
            entries, later_entries = _parse_key(suite, task, found)
        if found:
            raise InputError(*found)
        if isinstance(task, Auditing):
            task.validate(entries)
        exam = cls(suite, task, MappingProxyType(entries), suite.cases.values())
        exam._later_entries = later_entries
        return exam

    @classmethod
    def load(cls, cases: Path, overrides: Overrides = Overrides()) -> "Exam":
        problems: list[str] = []
        return cls.of(load_suite(cases, problems, overrides), problems)

    def turns(self, case: Case, written: Json | None = None) -> list[Turn]:
        """`written` is an entry to take in the place of the key's."""
        if written is None and (not case.then or case.id not in self.entries):
            return [Turn(1, case, self.entries.get(case.id))]
        if written is not None and not case.then:
            return [Turn(1, case, self.task.parse(written))]
        if written is not None:
            entries = list(map(self.task.parse, turn_entries(self._written(case) | written)))
        else:
            entries = [self.entries[case.id], *self._parse_later(case)]
        return list(map(Turn, count(1), case.script(), entries))

    def _parse_later(self, case: Case) -> list[Any]:
        row = self.suite.key.get(case.id)
        if row is None:
            return [self.task.parse({})] * len(case.then)
        if row not in self._later_entries:
            self._later_entries[row] = list(map(self.task.parse, row.value.get("then", ())))
        return self._later_entries[row]

    def _written(self, case: Case) -> Json:
        """A conversation's entry. Where a task needs no key, there may be none."""
        row = self.suite.key.get(case.id)
        return row.value if row else {"then": [{}] * len(case.then)}

    def whole_fix(self, case: Case, fixes: Mapping[int, Json | None]) -> Json | None:
        """The entry, without its id, that has these fixes at their turns. None if one of them is."""
        if not case.then or None in fixes.values():
            return None if None in fixes.values() else fixes.get(1)
        written = without_id(self._written(case))
        first, *later = (fixes.get(turn) or entry_at(written, turn) for turn in range(1, len(case.then) + 2))
        return first | {"then": later}

    def meaning(self, case: Case) -> Hashable:
        return tuple(self.task.meaning(turn.entry) for turn in self.turns(case))

    @cached_property
    def blind_task(self) -> AnyTask:
        """For a second reader, which answers in text: without the user's system prompt and tools."""
        suite = self.suite
        return type(self.task)(suite._replace(system=None, tools=())) if suite.system or suite.tools else self.task

    def examining(self, cases: Iterable[Case]) -> "Exam":
        exam = copy(self)  # with all that was worked out about the suite
        exam.cases = tuple(cases)
        return exam

    def amended(self, suite: Suite, ids: Collection[str]) -> "Exam":
        """The exam of a suite that differs from ours in these cases. Where it can, it reads no other again."""
        if suite.cases is not self.suite.cases:
            return Exam.of(suite)
        part = suite._replace(
            cases={id: suite.cases[id] for id in ids}, key={id: suite.key[id] for id in ids if id in suite.key}
        )
        task, problems = copy(self.task), list[str]()
        task.suite = part
        entries, _ = _parse_key(part, task, problems)
        with gathering(problems):
            if isinstance(task, Auditing):
                task.validate(entries)
        written = (one for id, row in part.key.items() if id in entries for one in turn_entries(row.value))
        if problems or not all(map(task.knows, written)):
            return Exam.of(suite)
        exam = Exam(suite, self.task, updated(self.entries, entries), self.cases)
        exam.twins, exam.events = self.twins, self.events
        return exam

    def after(self, events: Sequence[Json]) -> "Exam":
        """With these events added to its timeline."""
        exam = Exam(self.suite._replace(history=(*self.suite.history, *events)), self.task, self.entries, self.cases)
        new = {id: [*self.events.get(id, ()), *some] for id, some in by_case(events).items()}
        exam.twins, exam.events = self.twins, updated(self.events, new)
        return exam

    @cached_property
    def twins(self) -> dict[str, list[str]]:
        """For each case that a model cannot tell from another, all of those."""
        first: dict[str, str] = {}
        twins: dict[str, list[str]] = {}
        for id, case in self.suite.cases.items():
            if (eldest := first.setdefault(fingerprint(case), id)) != id:
                twins[id] = twins.setdefault(eldest, [eldest])
                twins[id].append(id)
        return twins

    def select(self, only: Sequence[str] | None, tags: Sequence[str] | None, shard: Sequence[int] | None) -> "Exam":
        """A name that matches nothing is an error, never a smaller exam."""
        exam = self._narrowed(set(only or ()), set(tags or ())) if only or tags else self
        if shard:
            exam = exam.examining(exam.cases[shard[0] - 1 :: shard[1]])
        if not exam.cases:
            raise InputError("no case is left after --only, --tag and --shard; widen them")
        return exam

    def _narrowed(self, ids: set[str], tags: set[str]) -> "Exam":
        cases = self.suite.cases
        known = {tag for case in cases.values() for tag in case.tags}
        problems = [f'--only: no case has the id "{id}"; {hint(id, cases)}' for id in sorted(ids - cases.keys())]
        problems += [f'--tag: no case has "{tag}"; {hint(tag, sorted(known))}' for tag in sorted(tags - known)]
        if problems:
            raise InputError(*problems)
        chosen = [case for case in cases.values() if not ids or case.id in ids]
        chosen = [case for case in chosen if not tags or not tags.isdisjoint(case.tags)]
        return Exam(self._part(chosen), self.task, self.entries, chosen)

    def _part(self, chosen: Sequence[Case]) -> Suite:
        """The suite without the words of other customers. Identical cases stay, since their entries may conflict."""
        suite, seen = self.suite, set(map(fingerprint, chosen))
        cases = {id: case for id, case in suite.cases.items() if fingerprint(case) in seen}
        key = {}
        for id, row in suite.key.items():
            if id in cases:
                key[id] = row
            elif outline := self.task.outline(row.value):
                key[id] = KeyRow.of({"id": id, **outline})
        history = tuple(event for event in suite.history if event.get("id") in cases)
        return suite._replace(cases=MappingProxyType(cases), key=MappingProxyType(key), history=history)

    @cached_property
    def hashes(self) -> dict[str, str]:
        return hashes(self.suite, self.suite.prompt or self.task.instructions)

    def version_of(self, id: str) -> str:
        """A hash of all that a ruling on this case rests on: the case, its entry and the audit's evidence."""
        written = self.suite.key[id].text if id in self.suite.key else ""
        task = self.task
        evidence = task.evidence(self.entries[id]) if isinstance(task, Auditing) and id in self.entries else []
        return digest([fingerprint(self.suite.cases[id]), written, *evidence])

    def rulings(self, id: str) -> list[Json]:
        """The timeline's events on this case that have not lapsed, oldest first."""
        if id not in self.events:
            return []
        versions = {self.version_of(id)}
        for event in reversed(self.events[id]):  # A redaction keeps in force what was ruled on the old words.
            if "carries" in event and event["basis"] in versions:
                versions.add(event["carries"])
        return [event for event in self.events[id] if event.get("basis") in versions]

    @cached_property
    def events(self) -> Mapping[str, list[Json]]:
        return by_case(self.suite.history)


def open_copy(run: Run, overrides: Overrides = Overrides()) -> Exam:
    """A run's own copy of its suite, narrowed as it was examined."""
    plan = run.manifest.plan
    return Exam.load(run.cases, overrides._replace(plain_cases=run.manifest.plain_cases)).select(
        plan.only, plan.tag, plan.shard
    )


def open_source(run: Run, cases: Path | None, named: Overrides) -> Exam:
    """A run's suite as it is now: at `cases`, or else where it lay and with the files that the run was given."""
    if cases is None:
        found = (path if path.exists() else None for path in run.source[1:])
        key, catalog, prompt = (given or path for given, path in zip(named[:3], found, strict=True))
        named = named._replace(key=key, catalog=catalog, prompt=prompt)
        files: Json = {part: getattr(named, part) or path for part, path in run.named.items()}
        named = named._replace(**files)
    named = named._replace(plain_cases=run.manifest.plain_cases)
    settings = run.manifest.source["overrides"] | (named.settings or {})
    return Exam.load(cases or run.source.cases, named._replace(settings=settings))


def _open_task(suite: Suite, problems: list[str]) -> AnyTask:
    place, name = f"{suite.paths.settings}: ", suite.settings.get("task", DEFAULT_TASK)
    if name not in TASKS:
        raise InputError(f'{place}unknown task "{name}"; {hint(name, TASKS)}')
    task_class: type[AnyTask] = resolve_name(TASKS[name])
    known, kinds = [*COMMON, *task_class.own_settings], task_class.kinds
    problems += [f'{place}unknown setting "{one}"; {hint(one, known)}' for one in suite.settings if one not in known]
    for kind, level in suite.settings.get("severity", {}).items():
        if kind not in kinds:
            problems.append(f'{place}[severity] has no kind "{kind}"; {hint(kind, kinds)}')
        elif level not in SEVERITIES:
            problems.append(f'{place}[severity] {kind} cannot be "{level}"; {hint(level, SEVERITIES)}')
    if not (issubclass(task_class, Accepting) or suite.key or suite.paths.key.exists()):
        problems.append(f"{suite.paths.key}: no answer key; write it there, or name one with --key")
    return task_class(suite)


def parse_later_turns(task: AnyTask, case: Case, later: Any) -> list[Any]:
    """The entries for a conversation's later turns."""
    if not (isinstance(later, list) and len(later) == len(case.then) and all(isinstance(one, dict) for one in later)):
        raise InputError(f'"then" must list one entry for each later message of the case, which has {len(case.then)}')
    entries = []
    for turn, written in enumerate(later, 2):
        try:
            entries.append(task.parse(written))
        except InputError as error:
            raise InputError(*(f"turn {turn}: {problem}" for problem in error.args)) from None
    return entries


def _parse_key(suite: Suite, task: AnyTask, problems: list[str]) -> tuple[dict[str, Any], dict[KeyRow, list[Any]]]:
    """Each case's first entry, and the later entries of each conversation's row."""
    path, entries, later_entries = suite.paths.key, {}, {}
    if isinstance(task, Accepting):
        entries = dict.fromkeys(suite.cases, task.parse({}))
    for id, row in suite.key.items():
        written = row.value
        try:
            if not written.pop("proposed", False):
                if id in suite.cases and suite.cases[id].then:
                    later_entries[row] = parse_later_turns(task, suite.cases[id], written.pop("then", None))
                entries[id] = task.parse(written)
        except InputError as error:
            problems += [f"{path}:{row.line}: {problem}" for problem in error.args]
    return entries, later_entries
