"""The one way into a suite: a dry run, then approval, then the timeline, then the files."""

import re
from collections.abc import Sequence
from functools import cached_property
from itertools import chain, repeat
from typing import Literal, NamedTuple
from unicodedata import normalize

from harness.catalog.options import NO_OPTIONS
from harness.files import composed
from harness.grading.exam import Exam, parse_later_turns, turn_entries
from harness.grading.key_audit import KeyAudit
from harness.records import Case, Finding, InputError, Json, is_proven
from harness.reports.wording import word
from harness.store.manifest import now
from harness.suite.contents import KeyRow, Suite, updated
from harness.suite.edit import Edit, Edits, record_hash
from harness.suite.events import case_hash, conflicting, linked, without_words
from harness.suite.load import gathering
from harness.suite.timeline import record_changes
from harness.tasks.base import Accepting, Audit
from harness.tasks.form import form_of

NO_CHANGE = "the key says that already; to rule that it stands, use --model-wrong"


class Change(NamedTuple):
    ruling: Literal["key", "model", "grader", "add", "rule", "redact"]  # who is wrong, or what is new
    id: str = ""
    entry: Json | None = None  # to stand in the key
    case: Case | None = None  # to join the cases, or to stand for the one with its id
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

    reworded: Sequence[Json] = ()  # earlier events, as a redaction leaves them

    def __init__(self, exam: Exam, changes: Sequence[Change], approval: Approval) -> None:
        self.exam, self.approval = exam, approval
        problems: list[str] = []
        self.changes = []
        for change in changes:
            with gathering(problems, f'case "{change.id}": ' if change.id else ""):
                self.changes.append(self._complete(change))
        if problems:
            raise InputError(*problems)
        self.suite = _with_changes(exam.suite, self.changes)
        ids = [change.id for change in self.changes if change.id]
        self._amended = exam.amended(self.suite, ids).examining(self.suite.cases[id] for id in ids)
        self._faults = KeyAudit(self._amended).entry_faults()

    def _complete(self, change: Change) -> Change:
        exam, id = self.exam, change.id
        if change.ruling == "rule":
            return change._replace(rule=_numbered(change.rule, exam.suite.rules))
        if change.entry is None:
            return self._upheld(change)
        old = exam.suite.key[id].value if id in exam.suite.key else {}
        case = change.case or exam.suite.cases[id]
        if case.then:
            new = {"then": old.get("then")} | change.entry  # An entry without later turns leaves them as they are.
            parse_later_turns(exam.task, case, new["then"])
            olds = chain(turn_entries(old), repeat({}))
            first, *later = map(self._merged, olds, turn_entries(new), case.script())
            entry = first | {"then": later}
        else:
            entry = self._merged(old, change.entry, case)
        entry = {"id": id} | {name: value for name, value in entry.items() if name not in ("id", "proposed")}
        if change.is_proposal:
            entry["proposed"] = True
        if entry == old and not change.case:
            raise InputError(NO_CHANGE)
        return change._replace(entry=entry)

    def _merged(self, old: Json, new: Json, case: Case) -> Json:
        """The entry for one turn, with what still holds of the old one."""
        task, source = self.exam.task, self.approval.source.strip()
        if source and isinstance(task, Accepting) and not (old and new == old):
            new = task.cite(new, source)
        new = composed(new)
        task.parse(new)  # Alone, so that the old entry cannot fill in what it lacks.
        entry = form_of(task).merge(old, new, case)
        task.parse(entry)
        return entry

    def _upheld(self, change: Change) -> Change:
        """A ruling that leaves the entry as it is."""
        exam, id = self.exam, change.id
        if change.ruling == "model" and id not in exam.entries:
            raise InputError("it has no entry that could stand; give one with --accept and --answer")
        rulings = conflicting(exam.events.get(id, ()), exam.suite.cases[id])
        if change.ruling != "model" and len({ruling.get("entry") for ruling in rulings}) > 1:
            raise InputError("two rulings disagree about its entry; settle that first, with --accept or --model-wrong")
        grades = {*change.grades, *(grade for ruling in rulings for grade in ruling.get("grades", ()))}
        return change._replace(grades=sorted(grades))

    def objections(self, change: Change) -> tuple[Finding, ...]:
        """What the audit finds in the entry that this change leaves standing."""
        is_audited = change.ruling != "grader" and not change.is_proposal
        return self._faults.get(change.id, Audit()).findings if is_audited else ()

    @property
    def needs_overruling(self) -> bool:
        return any(is_proven(self.objections(change)) for change in self.changes)

    def validate(self, is_dry: bool = False) -> None:
        """Raise InputError with every ground for refusing the changes. A dry run needs no approval."""
        refusals = [] if is_dry else [f"a change needs {need}" for need in self.approval.lacks()]
        for change in self.changes:
            proofs = [finding for finding in self.objections(change) if finding.certainty == "proven"]
            if proofs and not self.approval.overrule:
                why = "; ".join(f"{proof.kind}: {word(proof.facts)}" for proof in proofs)
                refusals.append(f'case "{change.id}" fails the audit ({why}); mend it, or insist with --overrule')
        if refusals:
            raise InputError(*refusals)

    @cached_property
    def events(self) -> list[Json]:
        """The changes in full. The timeline keeps them without the customer's words."""
        by, reason, source, _ = self.approval
        approved = composed({"at": now(), "by": by, "reason": reason, "source": source})
        return [approved | self._event(change) for change in self.changes]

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
            "basis": id and self._amended.version_of(id),
        }
        old = self.exam.suite.key.get(id)
        diff = {"before": old and old.value, "after": change.entry} if change.entry else {}
        return {name: value for name, value in event.items() if value} | diff

    @cached_property
    def _recorded(self) -> list[Json]:
        return [linked(self._without_words(one), self.exam.events.get(one.get("id", ""), ())) for one in self.events]

    def _without_words(self, event: Json) -> Json:
        if not (id := event.get("id")):
            return event
        key, case, old_case = self.suite.key, self.suite.cases[id], self.exam.suite.cases.get(id)
        event = event | {"case": case_hash(case), "entry": record_hash(key[id].value) if id in key else None}
        if id in self.edits.entries:
            event["replaces"] = self.edits.entries[id].was
        if "after" in event:
            options = self.suite.catalog.options if self.suite.catalog else NO_OPTIONS
            event["before"] = event["before"] and without_words(event["before"], old_case or case, options)
            event["after"] = without_words(event["after"], case, options)
        return event

    @cached_property
    def edits(self) -> Edits:
        """To the suite's files. Any ruling on a case deletes the lines of the rulings that it settles."""
        old, edits = self.exam.suite, Edits({}, {}, [])
        for change in self.changes:
            id, entry = change.id, change.entry
            if entry or id in old.rivals:
                lines = [old.key[id].value, *old.rivals.get(id, ())] if id in old.key else []
                edits.entries[id] = Edit(list(map(record_hash, lines)), entry or lines[0])
            if change.case:
                edits.cases[id] = Edit([], composed(change.case.to_json()))
            if change.rule:
                edits.rules.append(("", change.rule))
        return edits

    @cached_property
    def outcome(self) -> KeyAudit:
        """The changed cases as a run would examine them afterwards."""
        return KeyAudit(self._amended.after(self._recorded))

    def apply(self) -> Exam:
        """Call it once a person has approved. Returns the exam as it then is."""
        self.validate()
        backlog = record_changes(self.exam.suite, self._recorded, self.edits, self.reworded)
        has_same_cases = self.suite.cases is self.exam.suite.cases
        exam = self.outcome.exam.examining(self.exam.cases if has_same_cases else self.suite.cases.values())
        rivals = {id: lines for id, lines in self.suite.rivals.items() if id not in self.edits.entries}
        exam.suite = exam.suite._replace(rivals=rivals, backlog=backlog)
        return exam


def restates(exam: Exam, id: str, entry: Json) -> bool:
    """Whether an entry means what the key says already, in whatever words and units."""
    task, new = exam.task, exam.task.parse(entry)
    if id not in exam.entries:
        return False
    if (case := exam.suite.cases[id]).then:
        return tuple(task.meaning(turn.entry) for turn in exam.turns(case, entry)) == exam.meaning(case)
    if new == exam.entries[id]:
        return True
    meaning = task.meaning(new)  # An entry with none, such as an accepted summary, is restated only by itself.
    return meaning is not None and meaning == task.meaning(exam.entries[id])


def _with_changes(suite: Suite, changes: Sequence[Change]) -> Suite:
    return suite._replace(
        cases=updated(suite.cases, {one.id: one.case for one in changes if one.case}),
        key=updated(suite.key, {one.id: KeyRow.of(one.entry) for one in changes if one.entry}),
    )


def _numbered(rule: str, rules: str) -> str:
    rule = normalize("NFC", " ".join(rule.split()))
    earlier = {text: int(number) for number, text in re.findall(r"(?m)^(\d{1,9})\. +(.*)", rules)}
    if not rule:
        raise InputError("the rule is empty; write what the model should do")
    if rule in earlier:
        raise InputError(f"that is rule {earlier[rule]} already")
    return f"{max(earlier.values(), default=0) + 1}. {rule}"
