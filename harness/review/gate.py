"""The one way into a suite: a dry run, then approval, then the timeline, then the files."""

import re
from collections.abc import Sequence
from functools import cached_property
from types import MappingProxyType
from typing import Literal, NamedTuple
from unicodedata import normalize

from harness.files import composed
from harness.grading.exam import Exam
from harness.grading.key_audit import KeyAudit
from harness.records import Case, Finding, InputError, Json, is_proven
from harness.reports.wording import word
from harness.store.manifest import now
from harness.suite.contents import KeyRow, Suite
from harness.suite.load import gathering
from harness.suite.timeline import record
from harness.tasks.base import Accepting
from harness.tasks.form import form_of

NO_CHANGE = "the key says that already; to rule that it stands, use --model-wrong"


class Change(NamedTuple):
    ruling: Literal["key", "model", "grader", "add", "rule"]  # who is wrong, or what is new
    id: str = ""
    entry: Json | None = None  # to stand in the key
    case: Case | None = None  # to join the cases
    grades: Sequence[str] = ()  # those ruled on; see `grade_id`
    rule: str = ""
    is_proposal: bool = False  # nobody has checked the entry, so nothing is graded against it


class Approval(NamedTuple):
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


class ChangePreview:
    """Changes tried out in memory. Raises InputError for one that is malformed; `validate` raises for the rest."""

    def __init__(self, exam: Exam, changes: Sequence[Change], approval: Approval) -> None:
        self.exam, self.approval = exam, approval
        problems: list[str] = []
        self.changes = []
        for change in changes:
            with gathering(problems, f'case "{change.id}": ' if change.id else ""):
                self.changes.append(self._complete(change))
        if problems:
            raise InputError(*problems)
        self.suite = _changed(exam.suite, self.changes)
        self._tried = self._audit(self.suite)

    def _complete(self, change: Change) -> Change:
        exam, id = self.exam, change.id
        if change.ruling == "rule":
            return change._replace(rule=_numbered(change.rule, exam.suite.rules))
        if change.entry is None:
            if change.ruling == "model" and id not in exam.entries:
                raise InputError("it has no entry that could stand; give one with --accept and --answer")
            return change
        old = exam.suite.key[id].value if id in exam.suite.key else {}
        source = self.approval.source.strip()
        new = composed(
            exam.task.cite(change.entry, source) if source and isinstance(exam.task, Accepting) else change.entry
        )
        exam.task.parse(new)  # Alone, so that the old entry cannot fill in what it lacks.
        entry = {"id": id} | form_of(exam.task).merge(old, new | {"id": id})
        entry.pop("proposed", None)
        exam.task.parse(entry)
        entry |= {"proposed": True} if change.is_proposal else {}
        if entry == old and not change.case:
            raise InputError(NO_CHANGE)
        return change._replace(entry=entry)

    def _audit(self, suite: Suite) -> KeyAudit:
        return KeyAudit(Exam.of(suite).examining(suite.cases[change.id] for change in self.changes if change.id))

    def objections(self, change: Change) -> tuple[Finding, ...]:
        """What the audit finds in the entry that this change leaves standing."""
        audit = self._tried.faults.get(change.id) if change.ruling != "grader" and not change.is_proposal else None
        return audit.findings if audit else ()

    @property
    def needs_overruling(self) -> bool:
        return any(is_proven(self.objections(change)) for change in self.changes)

    def validate(self, is_dry: bool = False) -> None:
        """Raise InputError with every ground for refusing the changes. A dry run needs no approval."""
        refusals = [] if is_dry else [f"a change needs {need}" for need in self.approval.lacks()]
        for change in () if self.approval.overrule else self.changes:
            if proofs := [f"{f.kind}: {word(f.facts)}" for f in self.objections(change) if f.certainty == "proven"]:
                refusals.append(
                    f'case "{change.id}" fails the audit ({"; ".join(proofs)}); mend it, or insist with --overrule'
                )
        if refusals:
            raise InputError(*refusals)

    @cached_property
    def events(self) -> list[Json]:
        """The changes as the timeline keeps them."""
        by, reason, source, _ = self.approval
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
            "basis": id and self._tried.exam.version_of(id),
        }
        old = self.exam.suite.key.get(id)
        diff = {"before": old and old.value, "after": change.entry} if change.entry else {}
        return {name: value for name, value in event.items() if value} | diff

    @cached_property
    def outcome(self) -> KeyAudit:
        """The changed cases as a run would examine them afterwards."""
        return self._audit(self.suite._replace(history=(*self.suite.history, *self.events)))

    def apply(self) -> Exam:
        """Call it once a person has approved. Returns the exam as it then is."""
        self.validate()
        return Exam.of(self.suite._replace(history=record(self.suite.paths, self.suite.history, self.events)))


def restates(exam: Exam, id: str, entry: Json) -> bool:
    """Whether an entry means what the key says already, in whatever words and units."""
    task, new = exam.task, exam.task.parse(entry)
    if id not in exam.entries:
        return False
    if (case := exam.suite.cases[id]).then:
        return tuple(task.meaning(turn.entry) for turn in exam.turns(case, entry)) == exam.meaning(case)
    # An entry with no meaning of its own, such as an accepted summary, is restated only by itself.
    return new == exam.entries[id] or task.meaning(new) == task.meaning(exam.entries[id]) is not None


def _changed(suite: Suite, changes: Sequence[Change]) -> Suite:
    return suite._replace(
        cases=MappingProxyType({**suite.cases, **{one.id: one.case for one in changes if one.case}}),
        key=MappingProxyType({**suite.key, **{one.id: KeyRow.of(one.entry) for one in changes if one.entry}}),
    )


def _numbered(rule: str, rules: str) -> str:
    rule = normalize("NFC", " ".join(rule.split()))
    earlier = {text: int(number) for number, text in re.findall(r"(?m)^(\d{1,9})\. +(.*)", rules)}
    if not rule:
        raise InputError("the rule is empty; write what the model should do")
    if rule in earlier:
        raise InputError(f"that is rule {earlier[rule]} already")
    return f"{max(earlier.values(), default=0) + 1}. {rule}"
