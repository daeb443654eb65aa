"""When the key may be wrong: witnesses against an entry, and what still stands against the model meanwhile."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from harness.grading.exam import Exam, Turn
from harness.grading.grader import Grader, read_reply
from harness.grading.key_audit import KeyAudit, first_appearances
from harness.records import BASELINE, DISPUTED, Case, Facts, Finding, Hold, Reply, is_proven, worst
from harness.store.manifest import Plan
from harness.tasks.base import Audit, Disputable


def find_witness(exam: Exam, plan: Plan, turn: Turn, reply: Reply, second_reply: Reply | None) -> Audit | None:
    """The word of a witness that sides with a reply which is critical under the entry."""
    task, case, entry = exam.task, turn.case, turn.entry
    answer = read_reply(task, reply).answer

    def misfires(under: Any) -> set[str]:
        return {error.subject for error in task.grade(case, under, answer).findings if error.severity == "critical"}

    witnesses = [second_opinion(exam, turn, plan.second_reader or "", second_reply)]
    if isinstance(task, Disputable) and plan.model != BASELINE:
        witnesses.append(task.witness(case, entry, answer))
    for witness in witnesses:
        if witness and (fix := witness.fix) and misfires(entry) - misfires(task.parse(fix)):
            return witness
    return None


def second_opinion(exam: Exam, turn: Turn, model: str, reply: Reply | None) -> Audit | None:
    """A second reader's answer as a fix, if it really differs from the entry. None: it gave no whole answer."""
    task = exam.task
    answer, _, gaps = read_reply(task, reply)
    if gaps or not isinstance(task, Disputable) or (fix := task.propose(answer)) is None:
        return None
    errors = task.grade(turn.case, turn.entry, answer).findings
    if not all(error.severity for error in errors):
        return None
    if not (real := [error for error in errors if error.kind not in task.cosmetic_kinds]):
        return Audit()
    facts = Facts("second_reader_differs", model=model, answer=task.show(answer))
    return Audit((Finding("key", DISPUTED, facts, certainty="suspected", subject=real[0].subject),), fix)


def hold(
    grader: Grader, case: Case, reply: Reply, findings: tuple[Finding, ...], challenge: Audit
) -> tuple[tuple[Finding, ...], Hold]:
    """The findings that stand under both the entry and the proposed fix, and how the attempt fares under each."""
    others = tuple(finding for finding in findings if not finding.severity)
    if (fix := challenge.fix) is None:
        return others, Hold(worst(findings) or "clean", None, "null")
    grade, gaps, _ = grader.mark(case, grader.task.parse(fix), reply)
    # Where a proof leaves the right answer open, the fix only asks, and a right reply is a guess under it.
    is_firm = challenge.settled or not is_proven(challenge.findings)

    def identity(finding: Finding) -> tuple[str | None, str]:
        return finding.severity if is_firm else finding.kind, finding.subject

    under_fix = set(map(identity, grade.findings))
    standing = tuple(finding for finding in findings if finding.severity and identity(finding) in under_fix)
    faultless = "unverified" if gaps else "clean"
    held = Hold(worst(findings) or faultless, worst(grade.findings) or faultless, challenge.fix_text)
    return standing + others, held


class SecondReading(NamedTuple):
    """What a second reader made of a whole exam."""

    model: str
    disputes: dict[str, Audit]
    asked: int
    unread: int
    failed: int


def read_again(audit: KeyAudit, model: str, replies: Sequence[Reply]) -> SecondReading:
    """`replies` holds one for each turn of each case."""
    exam, unread = audit.exam, 0
    turns = (turn for case in exam.cases for turn in exam.turns(case))
    differing: dict[str, dict[int, Audit]] = {}
    for turn, reply in zip(turns, replies, strict=True):
        if not reply.is_missing and audit.can_dispute(turn.case):
            if (opinion := second_opinion(exam, turn, model, reply)) is None:
                unread += 1
            elif opinion.findings:
                differing.setdefault(turn.case.id, {})[turn.number] = opinion
    disputes = {
        id: Audit(
            first_appearances({turn: one.findings for turn, one in opinions.items()}),
            exam.whole_fix(exam.suite.cases[id], {turn: one.fix for turn, one in opinions.items()}),
        )
        for id, opinions in differing.items()
    }
    return SecondReading(model, disputes, len(replies), unread, sum(reply.is_missing for reply in replies))
