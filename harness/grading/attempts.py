"""Grading a run's saved replies, and saying whose each error is."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from harness.files import digest, dumps
from harness.grading.answers import answer_at
from harness.grading.disputes import find_witness, hold
from harness.grading.exam import Exam, Turn, entry_at
from harness.grading.grader import Grader, Marks, read_reply
from harness.grading.key_audit import KeyAudit, first_appearances
from harness.records import (
    OUTCOMES,
    Case,
    Facts,
    Finding,
    Hold,
    Json,
    Judged,
    Reply,
    Result,
    Severity,
    Status,
    Transcript,
    grader_fault,
    is_proven,
    reply_to,
    worst,
)
from harness.repair import Unreadable, extract
from harness.store.folder import Run
from harness.store.journal import Journal
from harness.tasks.base import Audit, CrossChecking, Findings, Grade, Shortlisting
from harness.tasks.judging import Judgeable

RULED_WRONG = "ruled_wrong"


class GradedRun(NamedTuple):
    run: Run
    journal: Journal
    exam: Exam
    results: Sequence[Result]

    def transcript(self, result: Result) -> Transcript:
        return self.journal.transcript(result.id, result.repeat)

    def answer(self, result: Result, turn: int = 1) -> Reply | None:
        at = self.exam.turns(self.exam.suite.cases[result.id])[:turn][-1]
        return answer_at(self.exam.task, at, self.transcript(result), self.run.manifest.plan.has_tools).reply

    def answers(self) -> Iterator[tuple[Case, Any, Any, Result]]:
        """Each verified attempt with its case and entry, and its reply read again."""
        for result in self.results:
            if result.status != "unverified":
                answer = read_reply(self.exam.task, self.answer(result)).answer
                yield self.exam.suite.cases[result.id], self.exam.entries[result.id], answer, result


class GradedTurn(NamedTuple):
    turn: Turn
    reply: Reply | None
    grade: Grade  # with only the findings that stand
    gaps: Findings
    repaired: bool
    held: Hold | None


class Gradebook:
    """A run's grades. An attempt can be graded as soon as its replies are saved, and again when more is known."""

    def __init__(self, run: Run, journal: Journal, grader: Grader, audit: KeyAudit) -> None:
        self.run, self.journal, self.grader, self.audit = run, journal, grader, audit
        self.exam, self.plan = audit.exam, run.manifest.plan
        self._repeats: list[dict[str, Result]] = [{} for _ in range(self.plan.repeat)]

    def result(self, case: Case, repeat: int) -> Result:
        graded = self._repeats[repeat - 1]
        if case.id not in graded:
            graded[case.id] = self._grade(case, repeat)
        return graded[case.id]

    def forget(self, case: Case) -> None:
        for graded in self._repeats:
            graded.pop(case.id, None)

    def finish(self) -> GradedRun:
        results = [self.result(case, repeat) for case in self.exam.cases for repeat in range(1, self.plan.repeat + 1)]
        if isinstance(task := self.exam.task, CrossChecking):
            for repeat in range(1, self.plan.repeat + 1):
                graded = GradedRun(self.run, self.journal, self.exam, [one for one in results if one.repeat == repeat])
                gaps = task.across_cases((case, answer) for case, _, answer, _ in graded.answers())
                results = [_with_gap(one, gaps.get(one.id)) if one.repeat == repeat else one for one in results]
        return GradedRun(self.run, self.journal, self.exam, results)

    def _grade(self, case: Case, repeat: int) -> Result:
        transcript, audit = self.journal.transcript(case.id, repeat), self.audit.faults.get(case.id)
        proof = self.audit.proof(case.id) if audit else None
        turns = []
        for turn in self.exam.turns(case):
            turns.append(last := self._grade_turn(turn, transcript, proof))
            if not (turn.case.then and last.reply and last.reply.is_usable):
                break
        _, reply, grade, gaps, repaired, held = turns[0]
        findings, settled_at, judged = grade.findings, None, None
        if case.then:
            findings = first_appearances({one.turn.number: one.grade.findings for one in turns})
            gaps = first_appearances({one.turn.number: one.gaps for one in turns})
            repaired = any(one.repaired for one in turns)
            held, settled_at = self._held_as_a_whole(case, turns), self._settled_at(turns)
        status: Status = "unverified" if gaps or held or proof else "flawed" if worst(findings) else "clean"
        if reply and status != "unverified":
            if self.plan.judge:
                judged, disputes = self._judged(last, transcript)
                findings += disputes
            if rulings := self.exam.rulings(case.id):
                replies = [one.reply for one in turns]
                findings, status = _as_ruled(rulings, self.plan.grader, replies, findings, status)
        findings += gaps + (audit.findings if audit else ())
        draft = self._draft(case, transcript)
        return Result(case.id, repeat, status, repaired, findings, *last.grade[1:], *draft, judged, held, settled_at)

    def _grade_turn(self, turn: Turn, transcript: Transcript, proof: Audit | None) -> GradedTurn:
        task, (_, case, entry), held = self.exam.task, turn, None
        reply, tool_gaps = answer_at(task, turn, transcript, self.plan.has_tools)
        grade, gaps, repaired = Marks(Grade(), tool_gaps) if tool_gaps else self.grader.mark(case, entry, reply)
        if not (grade.findings or proof):
            return GradedTurn(turn, reply, grade, gaps, repaired, held)
        if grade.findings and isinstance(task, Shortlisting) and not self.plan.own_catalog:
            findings, shifted = task.shift_blame(case, entry, grade.findings)
            grade, gaps = grade._replace(findings=findings), gaps + shifted
        if reply and entry is not None and (challenge := self._challenge(turn, reply, grade.findings, proof)):
            findings, held = hold(self.grader, case, reply, grade.findings, challenge)
            witnessed = () if is_proven(challenge.findings) else challenge.findings
            grade = grade._replace(findings=findings + witnessed)
        return GradedTurn(turn, reply, grade, gaps, repaired, held)

    def _challenge(self, turn: Turn, reply: Reply, findings: Findings, proof: Audit | None) -> Audit | None:
        """A proof against the entry, or else a witness that sides with a critical reply."""
        case = self.exam.suite.cases[turn.case.id]
        if proof:
            fix = proof.fix if case.then else None
            return Audit(proof.findings, entry_at(fix, turn.number), proof.settled) if fix else proof
        if not (worst(findings) == "critical" and self.audit.can_dispute(case)):
            return None
        second_reply = reply_to(self.journal.transcript(case.id, 1), "second_reader", turn.number)
        return find_witness(self.exam, self.plan, turn, reply, second_reply)

    def _held_as_a_whole(self, case: Case, turns: list[GradedTurn]) -> Hold | None:
        if not (holds := {one.turn.number: one.held for one in turns if one.held}):
            return None
        others = [worst(one.grade.findings) or "clean" for one in turns if not one.held]
        under_entry = min([*(one.under_entry for one in holds.values()), *others], key=OUTCOMES.index)
        under_fix = min([*(one.under_fix or "clean" for one in holds.values()), *others], key=OUTCOMES.index)
        fix = self.exam.whole_fix(case, {turn: one.fix for turn, one in holds.items()})
        return Hold(under_entry, under_fix if fix else None, dumps(fix))

    def _settled_at(self, turns: list[GradedTurn]) -> int | None:
        """The turn from which the model had the final answer, if the conversation reached its end."""
        last, means_the_same, settled_at = turns[-1], self.exam.task.means_the_same, None
        for one in () if last.turn.case.then else reversed(turns):
            due, settled = one.grade.due, one.grade.settled
            is_right = due and settled == due and not (one.gaps or one.grade.findings)
            if not is_right or (one is not last and not means_the_same(one.turn.entry, last.turn.entry)):
                break
            settled_at = one.turn.number
        return settled_at

    def _judged(self, last: GradedTurn, transcript: Transcript) -> tuple[Judged | None, Findings]:
        """A judge is asked about the last turn."""
        task = self.exam.task
        if not (isinstance(task, Judgeable) and last.reply):
            return None, ()
        judge = reply_to(transcript, "judge", last.turn.number)
        if judge is None or judge.finish != "stop":
            return "unchecked", ()
        opinion = task.judge_opinion(last.turn.case, last.reply.text, judge.text, last.grade.findings)
        if opinion is None:
            return "unchecked", ()
        disputes = tuple(finding._replace(turn=last.turn.number) for finding in opinion.disputes)
        return "disputes" if disputes else "agrees", disputes

    def _draft(self, case: Case, transcript: Transcript) -> tuple[bool | None, bool | None]:
        """Whether the draft was right, and whether its reviewer said so."""
        draft = reply_to(transcript, "draft") if case.draft is None else Reply(case.draft)
        if draft is None or draft.finish == "failed" or self.audit.proof(case.id):
            return None, None
        grade, gaps, _ = self.grader.mark(case, self.exam.entries[case.id], draft)
        if any(gap.owner == "grader" for gap in gaps):
            return None, None
        is_right = not gaps and not worst(grade.findings)
        approves = _approves(review.text) if (review := reply_to(transcript, "review")) else None
        return is_right, None if approves is None else approves == is_right


def _with_gap(result: Result, gap: Finding | None) -> Result:
    return result._replace(status="unverified", findings=(*result.findings, gap)) if gap else result


def _approves(review: str) -> bool | None:
    """None: the review gives no verdict that can be read."""
    try:
        verdict = extract(review, lambda value: isinstance(value, dict) and "draft" in value).value.get("draft")
    except Unreadable:
        return None
    return {"right": True, "wrong": False}.get(str(verdict).strip().lower())


def grade_id(grader: str | None, replies: Sequence[Reply | None], severity: Severity | None) -> str:
    """Names one grader's grade of a reply at each turn, so that a ruling lapses once the grader is mended."""
    return digest([grader or "", *(reply.text if reply else "" for reply in replies), severity or "clean"])


def _as_ruled(
    rulings: list[Json], grader: str | None, replies: Sequence[Reply | None], findings: Findings, status: Status
) -> tuple[Findings, Status]:
    """A grade after a person's last word on it. A wrong grade says nothing of the model."""
    rulings = [one for one in rulings if grade_id(grader, replies, worst(findings)) in one.get("grades", ())]
    if not rulings:
        return findings, status
    ruling = rulings[-1]
    if ruling["ruling"] != "grader" or is_proven(findings):
        return tuple(finding for finding in findings if finding.certainty != "suspected"), status
    facts = Facts(RULED_WRONG, by=ruling["by"], grade=worst(findings) or "clean", reason=ruling["reason"])
    return (grader_fault(RULED_WRONG, facts),), "unverified"
