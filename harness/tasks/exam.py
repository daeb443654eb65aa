"""A suite joined to its task: checked, parsed and audited."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from harness.files import digest
from harness.records import SEVERITIES, Case, Finding, InputError, Json, hint
from harness.suite.contents import KeyRow, Suite, fingerprint
from harness.suite.load import Overrides, gathering, load_suite
from harness.suite.save import hashes
from harness.suite.settings import COMMON
from harness.tasks import DEFAULT_TASK, TASKS, find_task
from harness.tasks.base import Audit, Task


def is_proven(findings: Sequence[Finding]) -> bool:
    return any(finding.certainty == "proven" for finding in findings)


class Exam:
    def __init__(self, suite: Suite, problems: Sequence[str] = ()) -> None:
        """Raises InputError with `problems` and every other that it finds."""
        self.suite = suite
        self.cases = list(suite.cases.values())  # those examined; see `select`
        self.entries: dict[str, Any] = {}  # as the key has them
        self.proposed: set[str] = set()
        found = list(problems)
        with gathering(found):
            self.task = _open_task(suite, found)
            self._parse_key(found)
        if found:
            raise InputError(*found)
        self.task.vet(self.entries)

    @classmethod
    def load(cls, cases: Path, overrides: Overrides = Overrides()) -> "Exam":
        problems: list[str] = []
        return cls(load_suite(cases, problems, overrides), problems)

    def _parse_key(self, problems: list[str]) -> None:
        path = self.suite.paths.key
        for id, row in self.suite.key.items():
            written = row.value
            try:
                if written.pop("proposed", False):
                    self.proposed.add(id)
                else:
                    self.entries[id] = self.task.parse(written)
            except InputError as error:
                problems += [f"{path}:{row.line}: {problem}" for problem in error.args]
        if not self.task.needs_key:
            self.entries = dict.fromkeys(self.suite.cases, self.task.parse({})) | self.entries
        elif not path.exists() and not self.suite.key:
            problems.append(f"{path}: no answer key; write it there, or name one with --key")

    def select(self, only: Sequence[str], tags: Sequence[str], shard: Sequence[int] | None) -> "Exam":
        """The exam narrowed. A name that matches nothing is an error, never a smaller exam."""
        cases = self.suite.cases
        known_tags = {tag for case in cases.values() for tag in case.tags} if tags else set()
        problems = [f'--only: no case has the id "{id}"; {hint(id, cases)}' for id in only if id not in cases]
        problems += [f'--tag: no case has "{t}"; {hint(t, sorted(known_tags))}' for t in tags if t not in known_tags]
        ids = set(only)
        chosen = [
            case
            for case in cases.values()
            if (not ids or case.id in ids) and (not tags or any(tag in case.tags for tag in tags))
        ]
        examined = chosen[shard[0] - 1 :: shard[1]] if shard else chosen
        if problems or not examined:
            raise InputError(*problems or ["no case is left after --only, --tag and --shard; widen them"])
        exam = Exam(self._part(chosen)) if only or tags else self
        exam.cases = examined
        return exam

    def _part(self, chosen: Sequence[Case]) -> Suite:
        """The suite without the words of other customers. Identical cases stay, since their entries may conflict."""
        from harness.suite.timeline import rechained

        suite, seen = self.suite, set(map(fingerprint, chosen))
        cases = {id: case for id, case in suite.cases.items() if fingerprint(case) in seen}
        outlines = ((id, self.task.outline(row.value)) for id, row in suite.key.items() if id not in cases)
        key = {id: KeyRow.of({"id": id, **outline}) for id, outline in outlines if outline}
        key = {id: key.get(id, row) for id, row in suite.key.items() if id in cases or id in key}
        history = rechained([event for event in suite.history if event.get("id") in cases])
        return suite._replace(cases=cases, key=key, history=history)

    @cached_property
    def hashes(self) -> dict[str, str]:
        return hashes(self.suite, self.suite.prompt or self.task.default_prompt)

    @cached_property
    def audits(self) -> dict[str, Audit]:
        """What is wrong with the key, for those examined cases where something is."""
        audits = {case.id: audit for case in self.cases if (audit := self.audit(case)).findings}
        examined = {case.id for case in self.cases}
        audits |= {id: audit for id, audit in self._contradictions() if id in examined}
        return {id: audit for id, audit in audits.items() if not self._is_dismissed(id, audit)}

    def audit(self, case: Case) -> Audit:
        """One entry's audit, apart from its twins and from rulings."""
        if case.id in self.entries:
            return Audit() if case.has_turns else self.task.audit(case, self.entries[case.id])
        if case.id in self.proposed:
            kind, detail = "proposed_entry", "its entry is only a proposal; approve it with `harness review`"
        else:
            kind, detail = "missing_entry", f"{self.suite.paths.key.name} has no entry with this id"
        return Audit((Finding("key", kind, detail, certainty="proven"),))

    def basis(self, id: str) -> str:
        """A hash of all that a ruling on this case rests on: the case, its entry and their catalog rows."""
        written = self.suite.key[id].text if id in self.suite.key else ""
        rows = self.task.basis(self.entries[id]) if id in self.entries else []
        return digest([fingerprint(self.suite.cases[id]), written, *rows])

    def rulings(self, id: str) -> list[Json]:
        """The timeline's events on this case that have not lapsed, oldest first."""
        if id not in self._events:
            return []
        basis = self.basis(id)
        return [event for event in self._events[id] if event.get("basis") == basis]

    @cached_property
    def _events(self) -> dict[str, list[Json]]:
        events = defaultdict(list)
        for event in self.suite.history:
            events[event.get("id", "")].append(event)
        return events

    def _is_dismissed(self, id: str, audit: Audit) -> bool:
        """Whether a person has ruled that the entry stands. A twin that they have not seen is news."""
        upheld = [ruling for ruling in self.rulings(id) if ruling["ruling"] == "model" or ruling.get("overruled")]
        if not upheld or id not in self.entries:
            return False
        has_twin = any(finding.kind == "conflicting_entries" for finding in audit.findings)
        return not has_twin or any("conflicting_entries" in ruling.get("dismissed", ()) for ruling in upheld)

    def _contradictions(self) -> list[tuple[str, Audit]]:
        """Identical cases whose entries differ, even after what the audit can mend."""
        if not self.task.needs_key:
            return []  # Such an entry is one accepted answer of many.
        first: dict[str, Case] = {}
        twins: dict[str, list[Case]] = defaultdict(list)
        for case in self.suite.cases.values():
            if case.id in self.entries and (eldest := first.setdefault(fingerprint(case), case)) is not case:
                twins[eldest.id].append(case)
        found = []
        for id, others in twins.items():
            if any(self.entries[other.id] != self.entries[id] for other in others):
                found += self._contradiction([self.suite.cases[id], *others])
        return found

    def _contradiction(self, twins: list[Case]) -> list[tuple[str, Audit]]:
        audits = {case.id: self.audit(case) for case in twins}
        meanings = {id: self.task.show_entry(self.entries[id]) for id in audits if not is_proven(audits[id].findings)}
        holders = {meaning: id for id, meaning in reversed(meanings.items())}
        found = []
        for id, meaning in meanings.items():
            if rival := next((other for other in holders if other != meaning), None):
                detail = f'case "{holders[rival]}" is identical, but its entry says: {rival}'
                finding = Finding("key", "conflicting_entries", detail, certainty="proven")
                fix = {name: value for name, value in self.suite.key[holders[rival]].value.items() if name != "id"}
                found.append((id, Audit((finding, *audits[id].findings), fix)))
        return found

    def proof(self, id: str) -> Audit | None:
        """The entry's audit, if that proves it wrong."""
        audit = self.audits.get(id)
        return audit if audit and is_proven(audit.findings) else None

    def sound_entry(self, id: str) -> Any | None:
        """The entry, unless there is none or it is proven wrong."""
        return None if self.proof(id) else self.entries[id]

    def can_dispute(self, case: Case) -> bool:
        """A witness has no say against a proof, a person's ruling, or a case that was written from its answer."""
        is_generated = (case.extra or {}).get("origin") == "generated"
        is_ruled = any(ruling["ruling"] in ("key", "model") for ruling in self.rulings(case.id))
        return self.task.needs_key and not (is_generated or is_ruled or self.proof(case.id))

    def entry_json(self, id: str, entry: Any) -> Json:
        """An entry for this case as a user's grader expects it, with their own fields."""
        written = self.suite.key[id].value if id in self.suite.key else {"id": id}
        return written | self.task.dump(entry)


def _open_task(suite: Suite, problems: list[str]) -> Task[Any, Any]:
    place, name = f"{suite.paths.settings}: ", suite.settings.get("task", DEFAULT_TASK)
    if name not in TASKS:
        raise InputError(f'{place}unknown task "{name}"; {hint(name, TASKS)}')
    kind = find_task(name)
    known = [*COMMON, *kind.own_settings]
    problems += [f'{place}unknown setting "{n}"; {hint(n, known)}' for n in suite.settings if n not in known]
    for name, level in suite.settings.get("severity", {}).items():
        if name not in kind.kinds:
            problems.append(f'{place}[severity] has no kind "{name}"; {hint(name, kind.kinds)}')
        elif level not in SEVERITIES:
            problems.append(f'{place}[severity] {name} cannot be "{level}"; {hint(level, SEVERITIES)}')
    if kind.needs_catalog and not suite.catalog and not suite.paths.catalog.exists():
        problems.append(
            f"{suite.paths.catalog}: no catalog; put it there, name one with --catalog, "
            "or name another kind of exam with --task"
        )
    try:
        return kind(suite)
    except InputError as error:
        raise InputError(*(place + problem for problem in error.args)) from None
