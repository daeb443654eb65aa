"""Grading a run's saved replies, and saying whose each error is."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from harness.files import digest
from harness.grading.disputes import find_witness, hold
from harness.grading.exam import Exam
from harness.grading.grader import Grader, read_reply
from harness.grading.key_audit import KeyAudit
from harness.records import (
    ANSWERING,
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
    is_proven,
    reply_to,
    worst,
)
from harness.repair import Unreadable, extract
from harness.store.folder import Run
from harness.store.journal import Journal
from harness.tasks.base import CrossChecking, Findings, Shortlisting
from harness.tasks.judging import Judgeable

RULED_WRONG = "ruled_wrong"


class GradedRun(NamedTuple):
    run: Run
    journal: Journal
    exam: Exam
    results: Sequence[Result]

    def transcript(self, result: Result) -> Transcript:
        return self.journal.transcript(result.id, result.repeat)

    def answer(self, result: Result) -> Reply | None:
        return reply_to(self.transcript(result), "answer")

    def answers(self) -> Iterator[tuple[Case, Any, Any, Result]]:
        """Each verified attempt with its case and entry, and its reply read again."""
        for result in self.results:
            if result.status != "unverified":
                answer = read_reply(self.exam.task, self.answer(result)).answer
                yield self.exam.suite.cases[result.id], self.exam.entries[result.id], answer, result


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
        if case.has_turns:
            gap = Finding("grader", "unread_turns", Facts("unread_turns"), certainty="proven")
            return Result(case.id, repeat, "unverified", False, (gap,))
        exam, transcript = self.exam, self.journal.transcript(case.id, repeat)
        entry, reply, audit = exam.entries.get(case.id), _last_word(transcript), self.audit.faults.get(case.id)
        grade, gaps, repaired = self.grader.mark(case, entry, reply)
        findings = grade.findings
        if findings and isinstance(exam.task, Shortlisting) and not self.plan.own_catalog:
            findings, shifted = exam.task.shift_blame(case, entry, findings)
            gaps += shifted
        findings, held = self._hold(case, reply, findings) if reply and entry is not None else (findings, None)
        is_open = gaps or held or self.audit.proof(case.id)
        status: Status = "unverified" if is_open else "flawed" if worst(findings) else "clean"
        judged = None
        if reply and status != "unverified":
            judged, findings = self._judged(case, reply, reply_to(transcript, "judge"), findings)
            findings, status = _as_ruled(exam.rulings(case.id), self.plan.grader, reply, findings, status)
        findings += gaps + (audit.findings if audit else ())
        return Result(
            case.id, repeat, status, repaired, findings, *grade[1:], *self._draft(case, transcript), judged, held
        )

    def _hold(self, case: Case, reply: Reply, findings: Findings) -> tuple[Findings, Hold | None]:
        if proof := self.audit.proof(case.id):
            return hold(self.grader, case, reply, findings, proof)
        if findings and worst(findings) == "critical" and self.audit.can_dispute(case):
            second_reply = reply_to(self.journal.transcript(case.id, 1), "second_reader")
            if witness := find_witness(self.exam, self.plan, case, reply, second_reply):
                standing, held = hold(self.grader, case, reply, findings, witness)
                return standing + witness.findings, held
        return findings, None

    def _judged(
        self, case: Case, reply: Reply, judge: Reply | None, findings: Findings
    ) -> tuple[Judged | None, Findings]:
        task = self.exam.task
        if not (self.plan.judge and isinstance(task, Judgeable)):
            return None, findings
        is_whole = judge and judge.finish == "stop"
        opinion = task.judge_opinion(case, reply.text, judge.text, findings) if judge and is_whole else None
        if opinion is None:
            return "unchecked", findings
        return "disputes" if opinion.disputes else "agrees", findings + opinion.disputes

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


def _last_word(transcript: Transcript) -> Reply | None:
    """The answer, or else the step that stopped the attempt."""
    for call in reversed(transcript):
        if call.step in ANSWERING:
            return call.reply if call.step == "answer" or not call.reply.is_usable else None
    return None


def _approves(review: str) -> bool | None:
    """None: the review gives no verdict that can be read."""
    try:
        verdict = extract(review, lambda value: isinstance(value, dict) and "draft" in value).value.get("draft")
    except Unreadable:
        return None
    return {"right": True, "wrong": False}.get(str(verdict).strip().lower())


def grade_id(grader: str | None, reply: str, severity: Severity | None) -> str:
    """Names one grader's grade of one reply, so that a ruling on it lapses once the grader is mended."""
    return digest([grader or "", reply, severity or "clean"])


def _as_ruled(
    rulings: list[Json], grader: str | None, reply: Reply, findings: Findings, status: Status
) -> tuple[Findings, Status]:
    """A grade after a person's last word on it. A wrong grade says nothing of the model."""
    rulings = [one for one in rulings if grade_id(grader, reply.text, worst(findings)) in one.get("grades", ())]
    if not rulings:
        return findings, status
    ruling = rulings[-1]
    if ruling["ruling"] != "grader" or is_proven(findings):
        return tuple(finding for finding in findings if finding.certainty != "suspected"), status
    facts = Facts(RULED_WRONG, by=ruling["by"], grade=worst(findings) or "clean", reason=ruling["reason"])
    return (Finding("grader", RULED_WRONG, facts, certainty="proven"),), "unverified"
