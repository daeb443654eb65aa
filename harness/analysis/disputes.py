"""When the key may be wrong: witnesses against an entry, and what still stands against the model meanwhile."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from harness.analysis.grader import Grader, read_reply
from harness.files import dumps
from harness.records import BASELINE, DISPUTED, Case, Finding, Hold, InputError, Json, Reply, worst
from harness.store.folder import Run
from harness.tasks.base import Audit
from harness.tasks.exam import Exam, is_proven


def check_second_reader(exam: Exam, name: str, examined: Sequence[str]) -> None:
    if not exam.task.needs_key:
        raise InputError("--second-reader answers cases to set against the key, and this task has none; try --judge")
    if name in examined:
        raise InputError(f"{name} cannot be its own second reader; name another model")


def dispute(run: Run, exam: Exam, case: Case, reply: Reply, findings: Sequence[Finding]) -> Audit | None:
    """The word of a witness that sides with a reply which is critical under the entry."""
    if worst(findings) != "critical" or not exam.can_dispute(case):
        return None
    task, plan, entry = exam.task, run.manifest.plan, exam.entries[case.id]
    answer = read_reply(task, reply).answer
    misfires = _misfires(task.grade(case, entry, answer).findings)

    def sides_with_the_reply(witness: Audit | None) -> bool:
        if witness is None or witness.fix is None:
            return False
        return bool(misfires - _misfires(task.grade(case, task.parse(witness.fix), answer).findings))

    second = second_opinion(
        exam, case, plan.second_reader or "", run.replies.get((case.id, 1), {}).get("second_reader")
    )
    if sides_with_the_reply(second):
        return second
    rules = task.witness(case, entry, answer) if plan.model != BASELINE else None
    return rules if sides_with_the_reply(rules) else None


def _misfires(findings: Sequence[Finding]) -> set[str]:
    return {finding.subject for finding in findings if finding.severity == "critical"}


def second_opinion(exam: Exam, case: Case, model: str, reply: Reply | None) -> Audit | None:
    """A second reader's answer as a fix, if it really differs from the entry. None: it gave no whole answer."""
    task = exam.task
    answer, _, gaps = read_reply(task, reply)
    if gaps or (fix := task.propose(answer)) is None:
        return None
    errors = task.grade(case, exam.entries[case.id], answer).findings
    if not (real := [error for error in errors if error.kind not in task.cosmetic_kinds]):
        return Audit()
    detail = f"the second reader, {model}, answers: {task.show_answer(answer)}"
    return Audit((Finding("key", DISPUTED, detail, certainty="suspected", subject=real[0].subject),), fix)


def hold(
    grader: Grader, case: Case, reply: Reply, findings: tuple[Finding, ...], challenge: Audit
) -> tuple[tuple[Finding, ...], Hold]:
    """The findings that stand under both the entry and the proposed fix, and how the attempt fares under each."""
    under_entry = worst(findings) or "clean"
    others = tuple(finding for finding in findings if finding.owner != "model")
    if challenge.fix is None:
        return others, Hold(under_entry, None, "null")
    grade, gaps, _ = grader.mark(case, grader.task.parse(challenge.fix), reply)
    # Where a proof leaves the right answer open, the fix only asks, and a right reply is a guess under it.
    is_firm = challenge.settled or not is_proven(challenge.findings)

    def identity(finding: Finding) -> tuple[Any, str]:
        return finding.severity if is_firm else finding.kind, finding.subject

    under_fix = {identity(finding) for finding in grade.findings}
    standing = tuple(finding for finding in findings if finding.owner == "model" and identity(finding) in under_fix)
    whole = "unverified" if gaps else "clean"
    return standing + others, Hold(worst(findings) or whole, worst(grade.findings) or whole, dumps(challenge.fix))


class SecondReading(NamedTuple):
    """What a second reader made of a whole exam."""

    model: str
    disputes: dict[str, Audit]
    asked: int
    unread: int
    failed: int

    def to_json(self) -> Json:
        return self._asdict() | {"disputes": {id: audit.fix for id, audit in self.disputes.items()}}


def read_again(exam: Exam, model: str, replies: Sequence[Reply]) -> SecondReading:
    """`replies` holds one for each case."""
    answered = [(case, reply) for case, reply in zip(exam.cases, replies, strict=True) if not reply.is_missing]
    opinions = {case.id: second_opinion(exam, case, model, reply) for case, reply in answered if exam.can_dispute(case)}
    disputes = {id: opinion for id, opinion in opinions.items() if opinion and opinion.findings}
    unread = sum(opinion is None for opinion in opinions.values())
    return SecondReading(model, disputes, len(replies), unread, len(replies) - len(answered))
