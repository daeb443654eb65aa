"""What is wrong with an exam's key, after the rulings that people have made on it."""

from collections.abc import Collection, Hashable, Iterator, Mapping
from functools import cached_property
from itertools import chain
from typing import Any

from harness.grading.exam import Exam, without_id
from harness.records import Case, Facts, Finding, InputError, Json, is_proven
from harness.suite.edit import record_hash
from harness.suite.events import conflicting, is_whole
from harness.tasks.base import Audit, Auditing, Disputable, Findings

CONFLICT = "conflicting_entries"
RULINGS_CONFLICT = "conflicting_rulings"


class KeyAudit:
    def __init__(self, exam: Exam) -> None:
        self.exam = exam

    @cached_property
    def faults(self) -> dict[str, Audit]:
        """The audit of each examined case in which something is wrong. A run works it out while its calls wait."""
        ruled = (case for case in self.exam.cases if case.id in self.exam.events)
        return self.entry_faults() | {case.id: audit for case in ruled if (audit := _rulings_conflict(self.exam, case))}

    def entry_faults(self) -> dict[str, Audit]:
        """Apart from rulings that conflict."""
        exam = self.exam
        audits = {case.id: audit for case in exam.cases if (audit := audit_entry(exam, case)).findings}
        examined = {case.id for case in exam.cases}
        audits |= {id: audit for id, audit in _conflicts(exam) if id in examined}
        return {id: audit for id, audit in audits.items() if not self._is_upheld(id, audit)}

    def after(self, exam: Exam, ids: Collection[str]) -> "KeyAudit":
        """The audit of an exam that differs from ours only in these cases, among which are their twins."""
        audit, again = KeyAudit(exam), KeyAudit(exam.examining(exam.suite.cases[id] for id in ids))
        audit.faults = self.faults.copy()
        for id in ids:
            audit.faults.pop(id, None)
        audit.faults.update(again.faults)
        return audit

    def proof(self, id: str) -> Audit | None:
        """The entry's audit, if that proves it wrong."""
        audit = self.faults.get(id)
        return audit if audit and is_proven(audit.findings) else None

    def can_dispute(self, case: Case) -> bool:
        """A witness has no say against a proof, a person's ruling, or a case that was written from its answer."""
        is_ruled = any(ruling["ruling"] in ("key", "model") for ruling in self.exam.rulings(case.id))
        return isinstance(self.exam.task, Disputable) and not (case.is_generated or is_ruled or self.proof(case.id))

    def _is_upheld(self, id: str, audit: Audit) -> bool:
        """Whether a person has ruled that the entry stands. A twin that they have not seen is news."""
        rulings = [one for one in self.exam.rulings(id) if one["ruling"] == "model" or one.get("overruled")]
        if not rulings or id not in self.exam.entries:
            return False
        has_twin = any(finding.kind == CONFLICT for finding in audit.findings)
        return not has_twin or any(CONFLICT in ruling.get("dismissed", ()) for ruling in rulings)


def audit_entry(exam: Exam, case: Case) -> Audit:
    """One entry's audit, apart from its twins and from rulings."""
    if case.id not in exam.entries:
        kind = "proposed_entry" if case.id in exam.suite.key else "missing_entry"
        return Audit((Finding("key", kind, Facts(kind, file=exam.suite.paths.key.name), certainty="proven"),))
    if not isinstance(task := exam.task, Auditing):
        return Audit()
    if not case.then:
        return _audit(task, case, exam.entries[case.id])
    audits: dict[int, Audit] = {}
    before = None
    for number, at_turn, entry in exam.turns(case):
        is_sound = before is not None and not audits and task.plainly_adds(at_turn, before, entry)
        if not is_sound and (audit := _audit(task, at_turn, entry)).findings:
            audits[number] = audit
        before = entry
    if not audits:
        return Audit()
    findings = first_appearances({turn: audit.findings for turn, audit in audits.items()})
    fix = exam.whole_fix(case, {turn: audit.fix for turn, audit in audits.items()})
    return Audit(findings, fix, all(audit.settled for audit in audits.values()))


def _audit(task: Auditing[Any], case: Case, entry: Any) -> Audit:
    """A case that was written from its answer is above suspicion. A proof still counts: its catalog may change."""
    audit = task.audit(case, entry)
    if not (audit.findings and case.is_generated):
        return audit
    proofs = tuple(finding for finding in audit.findings if finding.certainty == "proven")
    return Audit(proofs, audit.fix, audit.settled) if proofs else Audit()


def first_appearances(by_turn: Mapping[int, Findings]) -> Findings:
    """Each reply states the whole order, so one error may show at every later turn."""
    if not any(by_turn.values()):
        return ()
    first: dict[Hashable, Findings] = {}
    for turn, findings in by_turn.items():
        new = [one for one in findings if _identity(one) not in first]
        for one in new:
            first[_identity(one)] = (*first.get(_identity(one), ()), one._replace(turn=turn))
    return tuple(chain.from_iterable(first.values()))


def _identity(finding: Finding) -> Hashable:
    return finding.owner, finding.kind, finding.subject, finding.value


def _conflicts(exam: Exam) -> Iterator[tuple[str, Audit]]:
    """Identical cases whose entries differ, although neither is proven wrong by itself."""
    groups = {ids[0]: ids for case in exam.cases if (ids := exam.twins.get(case.id))}
    for ids in groups.values():
        if len(cases := [exam.suite.cases[id] for id in ids if id in exam.entries]) < 2:
            continue
        if cases[0].then or any(exam.entries[case.id] != exam.entries[cases[0].id] for case in cases):
            yield from _conflict(exam, cases)


def _conflict(exam: Exam, twins: list[Case]) -> Iterator[tuple[str, Audit]]:
    audits = {case.id: audit_entry(exam, case) for case in twins}
    meanings = {case.id: exam.meaning(case) for case in twins if not is_proven(audits[case.id].findings)}
    holders = {meaning: id for id, meaning in reversed(meanings.items())}
    for id, meaning in meanings.items():
        if rival := next((holder for other, holder in holders.items() if other != meaning), None):
            facts = Facts(CONFLICT, twin=rival, entry=exam.task.show(exam.entries[rival]))
            fix = without_id(exam.suite.key[rival].value)
            yield id, Audit((Finding("key", CONFLICT, facts, certainty="proven"), *audits[id].findings), fix)


def _rulings_conflict(exam: Exam, case: Case) -> Audit | None:
    """Two branches ruled otherwise on one case. The fix is the entry of the side that the key does not follow."""
    if not (rulings := conflicting(exam.events[case.id], case)):
        return None
    sides = tuple(Facts("ruled_by", by=one["by"], ruling=one["ruling"], reason=one["reason"]) for one in rulings)
    finding = Finding("key", RULINGS_CONFLICT, Facts(RULINGS_CONFLICT, sides=sides), certainty="proven")
    rival = next(iter(exam.suite.rivals.get(case.id, ())), None) or _other_entry(exam, case.id, rulings)
    return Audit((finding,), without_id(rival) if rival and _parses(exam, case.id, rival) else None)


def _other_entry(exam: Exam, id: str, rulings: list[Json]) -> Json | None:
    """One that a ruling left standing, as far as the timeline shows it, and that is no longer in the key."""
    shown: dict[str | None, Json] = {}
    for event in exam.events[id]:
        if "after" in event:
            shown |= {event["entry"]: event["after"]} | dict.fromkeys(event["replaces"][:1], event["before"])
    ours = id in exam.suite.key and record_hash(exam.suite.key[id].value)
    others = (shown.get(ruling.get("entry")) for ruling in rulings if ruling.get("entry") != ours)
    return next((entry for entry in others if entry and is_whole(entry)), None)


def _parses(exam: Exam, id: str, entry: Json) -> bool:
    try:
        return bool(exam.turns(exam.suite.cases[id], entry))
    except InputError:
        return False
