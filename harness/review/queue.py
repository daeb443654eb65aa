"""The disputes that await a person's ruling, likeliest first."""

from collections.abc import Iterator
from typing import NamedTuple

from harness.grading.attempts import RULED_WRONG
from harness.grading.grader import read_reply
from harness.records import DISPUTED, Facts, Finding, Json, Reply, is_proven
from harness.review.evidence import RunEvidence
from harness.review.votes import Vote, count_votes, weigh
from harness.tasks.base import Accepting, Audit, Disputable

SECOND_OPINION = 0.25  # the score of a judge's or another grader's word against a grade
NO_VOTE = Vote(0, 0, 0, None)


class Dispute(NamedTuple):
    id: str
    finding: Finding
    score: float  # orders the queue; 1 is proven
    fix: Json | None = None  # the proposed entry
    settled: bool = False  # whether the evidence says what is right, or only a person can know
    reply: Reply | None = None  # the one whose grade is disputed


def queue(evidence: RunEvidence) -> list[Dispute]:
    disputes = [*_about_the_key(evidence), *_about_the_grader(evidence)]
    return sorted(disputes, key=lambda one: (-one.score, one.finding.owner != "key", not one.settled))


def unaccepted_replies(evidence: RunEvidence) -> list[Dispute]:
    """A clean reply to each case that has no accepted answer yet, for a person to check."""
    finding = Finding("key", "not_yet_accepted", Facts("not_yet_accepted"))
    unaccepted = (id for id in evidence.exam.suite.cases if id not in evidence.exam.suite.key)
    return [Dispute(id, finding, 0, fix) for id in unaccepted if (fix := accepted_from(evidence, id, clean=True))]


def accepted_from(evidence: RunEvidence, id: str, clean: bool) -> Json | None:
    """The entry that would make the runs' best reply the accepted one."""
    task, attempts = evidence.exam.task, [one for one in evidence.attempts.get(id, ()) if one.verified]
    best = [one for one in attempts if not (one.severity or one.doubts)] or ([] if clean else attempts)
    return task.propose(read_reply(task, best[0].reply).answer) if best and isinstance(task, Accepting) else None


def _about_the_key(evidence: RunEvidence) -> Iterator[Dispute]:
    exam = evidence.exam
    task, voted_on = exam.task, [id for id in evidence.attempts if id in exam.entries]
    votes = {id: count_votes(evidence, id) for id in voted_on} if isinstance(task, Disputable) else {}
    scores = weigh(votes, exam.suite.cases)
    for id in exam.suite.cases:
        vote = votes.get(id, NO_VOTE)
        audit = evidence.audit.faults.get(id, Audit())
        if id in evidence.disputes and evidence.audit.can_dispute(
            exam.suite.cases[id]
        ):  # The witness's answer is the better fix.
            audit = Audit((*evidence.disputes[id].findings, *audit.findings), evidence.disputes[id].fix)
        if audit.findings:
            yield _audited(evidence, id, audit, vote, scores.get(id, 0))
        elif vote.is_agreement and not any(ruling["ruling"] in ("key", "model") for ruling in exam.rulings(id)):
            finding = Finding("key", "models_agree", _tell(evidence, vote), certainty="suspected")
            yield Dispute(id, finding, scores[id], vote.fix)


def _audited(evidence: RunEvidence, id: str, audit: Audit, vote: Vote, score: float) -> Dispute:
    findings = sorted(audit.findings, key=lambda finding: finding.certainty != "proven")
    details, fix = [finding.facts for finding in findings], audit.fix or None
    if id in evidence.exam.suite.key and id not in evidence.exam.entries:  # It is only proposed.
        fix = {
            name: value for name, value in evidence.exam.suite.key[id].value.items() if name not in ("id", "proposed")
        }
    elif vote.is_agreement:
        details, fix = [*details, _tell(evidence, vote)], fix or vote.fix
    proven = is_proven(findings)
    # The audit's doubt is an even bet, which each model that backs the key wears down. A witness makes it three to one.
    odds = 3 if findings[0].kind == DISPUTED else 1
    score = 1 if proven else 1 - (1 - score) * (1 - odds / (odds + 1 + vote.backers))
    return Dispute(id, findings[0]._replace(facts=Facts("several", reasons=tuple(details))), score, fix, audit.settled)


def _tell(evidence: RunEvidence, vote: Vote) -> Facts:
    task = evidence.exam.task
    answer = task.show(task.parse(vote.fix or {}))
    return Facts(
        "models_agree", rivals=vote.rivals, models=vote.models, answer=answer, backers=vote.backers or Facts("none")
    )


def _about_the_grader(evidence: RunEvidence) -> Iterator[Dispute]:
    for id, attempts in evidence.attempts.items():
        if any(attempt.doubts for attempt in attempts):
            ruled = {grade for ruling in evidence.exam.rulings(id) for grade in ruling.get("grades", ())}
            doubts = [
                _doubted(id, doubt, attempt.reply)
                for attempt in evidence.current(id)
                if attempt.grade_id not in ruled
                for doubt in attempt.doubts
                if doubt.kind != RULED_WRONG
            ]
            if doubts:
                yield max(doubts, key=lambda dispute: dispute.score)


def _doubted(id: str, doubt: Finding, reply: Reply) -> Dispute:
    proven = doubt.certainty == "proven"
    return Dispute(id, doubt, 1 if proven else SECOND_OPINION, None, proven, reply)
