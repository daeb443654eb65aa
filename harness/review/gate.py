"""The one way into a suite: a dry run, then approval, then the timeline, then the files."""

import re
from collections.abc import Sequence
from functools import cached_property
from typing import Literal, NamedTuple
from unicodedata import normalize

from harness.files import composed
from harness.records import Case, Finding, InputError, Json
from harness.store.manifest import now
from harness.suite.contents import KeyRow, Suite
from harness.suite.load import gathering
from harness.suite.timeline import record
from harness.tasks.exam import Exam, is_proven

NO_CHANGE = "the key says that already; to rule that it stands, use --model-wrong"


class Change(NamedTuple):
    ruling: Literal["key", "model", "grader", "add", "rule"]  # who is wrong, or what is new
    id: str = ""
    entry: Json | None = None  # to stand in the key
    case: Case | None = None  # to join the cases
    grades: Sequence[str] = ()  # those ruled on; see `grade_id`
    rule: str = ""


class Warrant(NamedTuple):
    by: str
    reason: str
    source: str  # where the knowledge comes from
    overrule: bool = False  # the person knows better than the audit's proof

    def lacks(self) -> list[str]:
        needs = (
            (self.reason, "a reason; say why with --reason"),
            (self.source, "a source; say how you know with --source, such as the catalog or the customer"),
            (self.by, "a name; say who you are with --by"),
        )
        return [need for given, need in needs if not given.strip()]


class Trial:
    """Changes tried out in memory. Raises InputError for one that is malformed; `vet` raises for the rest."""

    def __init__(self, exam: Exam, changes: Sequence[Change], warrant: Warrant) -> None:
        self.exam, self.warrant = exam, warrant
        problems: list[str] = []
        self.changes = []
        for change in changes:
            with gathering(problems, f'case "{change.id}": ' if change.id else ""):
                self.changes.append(self._complete(change))
        if problems:
            raise InputError(*problems)
        self.suite = _changed(exam.suite, self.changes)
        self._tried = self._examine(self.suite)

    def _complete(self, change: Change) -> Change:
        exam, id = self.exam, change.id
        if change.ruling == "rule":
            return change._replace(rule=_numbered(change.rule, exam.suite.rules))
        if change.entry is None:
            if change.ruling == "model" and id not in exam.entries:
                raise InputError("it has no entry that could stand; give one with --accept and --answer")
            return change
        old = exam.suite.key[id].value if id in exam.suite.key else {}
        cites = not exam.task.needs_key and self.warrant.source.strip()  # An accepted answer says where it is from.
        new = composed(change.entry | ({"source": cites} if cites else {}))
        exam.task.parse(new)  # Alone, so that the old entry cannot fill in what it lacks.
        entry = {"id": id} | exam.task.form().merge(old, new | {"id": id})
        entry.pop("proposed", None)
        exam.task.parse(entry)
        if entry == old and not change.case:
            raise InputError(NO_CHANGE)
        return change._replace(entry=entry)

    def _examine(self, suite: Suite) -> Exam:
        exam = Exam(suite)
        exam.cases = [suite.cases[change.id] for change in self.changes if change.id]
        return exam

    def objections(self, change: Change) -> tuple[Finding, ...]:
        """What the audit finds in the entry that this change leaves standing."""
        audit = self._tried.audits.get(change.id) if change.ruling != "grader" else None
        return audit.findings if audit else ()

    @property
    def needs_overruling(self) -> bool:
        return any(is_proven(self.objections(change)) for change in self.changes)

    def vet(self, preview: bool = False) -> None:
        """Raise InputError with every ground for refusing the changes. A preview needs no warrant."""
        refusals = [] if preview else [f"a change needs {need}" for need in self.warrant.lacks()]
        for change in () if self.warrant.overrule else self.changes:
            if proofs := [f"{f.kind}: {f.detail}" for f in self.objections(change) if f.certainty == "proven"]:
                refusals.append(
                    f'case "{change.id}" fails the audit ({"; ".join(proofs)}); mend it, or insist with --overrule'
                )
        if refusals:
            raise InputError(*refusals)

    @cached_property
    def events(self) -> list[Json]:
        """The changes as the timeline keeps them."""
        by, reason, source, _ = self.warrant
        signed = composed({"at": now(), "by": by, "reason": reason, "source": source})
        return [signed | self._event(change) for change in self.changes]

    def _event(self, change: Change) -> Json:
        id, objections = change.id, self.objections(change)
        overruled = is_proven(objections)
        event = {
            "ruling": change.ruling,
            "id": id,
            "rule": change.rule,
            "case": change.case and change.case.to_json(),
            "grades": list(change.grades),
            "overruled": overruled,
            "dismissed": sorted({one.kind for one in objections if overruled or change.ruling == "model"}),
            "basis": id and self._tried.basis(id),
        }
        old = self.exam.suite.key.get(id)
        diff = {"before": old and old.value, "after": change.entry} if change.entry else {}
        return {name: value for name, value in event.items() if value} | diff

    @cached_property
    def outcome(self) -> Exam:
        """The changed cases as a run would examine them afterwards."""
        return self._examine(self.suite._replace(history=(*self.suite.history, *self.events)))

    def apply(self) -> Exam:
        """Call it once a person has approved. Returns the exam as it then is."""
        self.vet()
        return Exam(self.suite._replace(history=record(self.suite.paths, self.suite.history, self.events)))


def restates(exam: Exam, id: str, entry: Json) -> bool:
    """Whether an entry means what the key says already, in whatever words and units."""
    task = exam.task
    return id in exam.entries and task.show_entry(task.parse(entry)) == task.show_entry(exam.entries[id])


def _changed(suite: Suite, changes: Sequence[Change]) -> Suite:
    return suite._replace(
        cases=suite.cases | {change.id: change.case for change in changes if change.case},
        key=suite.key | {change.id: KeyRow.of(change.entry) for change in changes if change.entry},
    )


def _numbered(rule: str, rules: str) -> str:
    rule = normalize("NFC", " ".join(rule.split()))
    earlier = {text: int(number) for number, text in re.findall(r"(?m)^(\d{1,9})\. +(.*)", rules)}
    if not rule:
        raise InputError("the rule is empty; write what the model should do")
    if rule in earlier:
        raise InputError(f"that is rule {earlier[rule]} already")
    return f"{max(earlier.values(), default=0) + 1}. {rule}"
