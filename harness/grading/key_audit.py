"""What is wrong with an exam's key, after the rulings that people have made on it."""

from collections.abc import Hashable, Iterator, Mapping
from functools import cached_property
from itertools import chain
from typing import Any

from harness.grading.exam import Exam
from harness.records import Case, Facts, Finding, is_proven
from harness.suite.contents import fingerprint
from harness.tasks.base import Audit, Auditing, Disputable, Findings

CONFLICT = "conflicting_entries"


class KeyAudit:
    def __init__(self, exam: Exam) -> None:
        self.exam = exam

    @cached_property
    def faults(self) -> dict[str, Audit]:
        """The audit of each examined case in which something is wrong. A run works it out while its calls wait."""
        exam = self.exam
        audits = {case.id: audit for case in exam.cases if (audit := audit_entry(exam, case)).findings}
        examined = {case.id for case in exam.cases}
        audits |= {id: audit for id, audit in _conflicts(exam) if id in examined}
        return {id: audit for id, audit in audits.items() if not self._is_upheld(id, audit)}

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
    audits = {turn.number: one for turn in exam.turns(case) if (one := _audit(task, turn.case, turn.entry)).findings}
    findings = first_appearances({turn: audit.findings for turn, audit in audits.items()})
    fix = exam.whole_fix(case, {turn: audit.fix for turn, audit in audits.items()})
    return Audit(findings, fix, all(audit.settled for audit in audits.values())) if findings else Audit()


def _audit(task: Auditing[Any], case: Case, entry: Any) -> Audit:
    """A case that was written from its answer is above suspicion. A proof still counts: its catalog may change."""
    audit = task.audit(case, entry)
    if not case.is_generated:
        return audit
    proofs = tuple(finding for finding in audit.findings if finding.certainty == "proven")
    return audit._replace(findings=proofs) if proofs else Audit()


def first_appearances(by_turn: Mapping[int, Findings]) -> Findings:
    """Each reply states the whole order, so one error may show at every later turn."""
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
    first: dict[str, Case] = {}
    twins: dict[str, list[Case]] = {}
    for case in exam.suite.cases.values():
        if case.id in exam.entries and (eldest := first.setdefault(fingerprint(case), case)) is not case:
            twins.setdefault(eldest.id, [eldest]).append(case)
    for cases in twins.values():
        if cases[0].then or any(exam.entries[case.id] != exam.entries[cases[0].id] for case in cases):
            yield from _conflict(exam, cases)


def _conflict(exam: Exam, twins: list[Case]) -> Iterator[tuple[str, Audit]]:
    audits = {case.id: audit_entry(exam, case) for case in twins}
    meanings = {case.id: exam.meaning(case) for case in twins if not is_proven(audits[case.id].findings)}
    holders = {meaning: id for id, meaning in reversed(meanings.items())}
    for id, meaning in meanings.items():
        if rival := next((holder for other, holder in holders.items() if other != meaning), None):
            facts = Facts(CONFLICT, twin=rival, entry=exam.task.show(exam.entries[rival]))
            fix = {name: value for name, value in exam.suite.key[rival].value.items() if name != "id"}
            yield id, Audit((Finding("key", CONFLICT, facts, certainty="proven"), *audits[id].findings), fix)
