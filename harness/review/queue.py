"""The disputes that await a person's ruling, likeliest first."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

from harness.grading.attempts import RULED_WRONG
from harness.grading.exam import Exam
from harness.grading.grader import read_reply
from harness.grading.key_audit import CONFLICT, RULINGS_CONFLICT
from harness.records import DISPUTED, Facts, Finding, Json, Reply, is_proven
from harness.review.evidence import RunEvidence, SavedAttempt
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


def queue(evidence: RunEvidence, ids: Collection[str] = ()) -> list[Dispute]:
    """About these cases, or else all."""
    ids = ids or evidence.exam.suite.cases
    disputes = [*_about_the_key(evidence, ids), *_about_the_grader(evidence, ids)]
    return sorted(disputes, key=lambda one: (-one.score, one.finding.owner != "key", not one.settled))


def unaccepted_replies(evidence: RunEvidence, ids: Collection[str] = ()) -> list[Dispute]:
    """A clean reply to each case that has no accepted answer yet, for a person to check."""
    finding = Finding("key", "not_yet_accepted", Facts("not_yet_accepted"))
    unaccepted = (id for id in ids or evidence.exam.suite.cases if id not in evidence.exam.suite.key)
    return [Dispute(id, finding, 0, fix) for id in unaccepted if (fix := accepted_from(evidence, id, clean=True))]


def accepted_from(evidence: RunEvidence, id: str, clean: bool) -> Json | None:
    """The entry that would make the runs' best reply the accepted one."""
    task, attempts = evidence.exam.task, [one for one in evidence.attempts.get(id, ()) if one.verified]
    best = [one for one in attempts if not (one.severity or one.doubts)] or ([] if clean else attempts)
    if not (best and isinstance(task, Accepting)):
        return None
    answers = best[0].answers(evidence.exam)
    fixes = {turn.number: task.propose(read_reply(task, reply).answer) for turn, (reply, _) in answers}
    return evidence.exam.whole_fix(evidence.exam.suite.cases[id], fixes)


def _about_the_key(evidence: RunEvidence, ids: Collection[str]) -> Iterator[Dispute]:
    exam = evidence.exam
    task, voted_on = exam.task, [id for id in ids if id in evidence.attempts and id in exam.entries]
    votes = {id: count_votes(evidence, id) for id in voted_on} if isinstance(task, Disputable) else {}
    scores = weigh(votes, exam.suite.cases)
    for id in ids:
        vote = votes.get(id, NO_VOTE)
        audit = evidence.audit.faults.get(id, Audit())
        if id in evidence.disputes and evidence.audit.can_dispute(
            exam.suite.cases[id]
        ):  # The witness's answer is the better fix.
            audit = Audit((*evidence.disputes[id].findings, *audit.findings), evidence.disputes[id].fix)
        if audit.findings:
            yield _audited(evidence, id, audit, vote, scores.get(id, 0))
        elif vote.is_agreement and not any(ruling["ruling"] in ("key", "model") for ruling in exam.rulings(id)):
            finding = Finding("key", "models_agree", _tell(evidence, id, vote), certainty="suspected")
            yield Dispute(id, finding, scores[id], vote.fix)


def _audited(evidence: RunEvidence, id: str, audit: Audit, vote: Vote, score: float) -> Dispute:
    findings = sorted(audit.findings, key=lambda finding: finding.certainty != "proven")
    details, fix = [_at_its_turn(evidence.exam, id, finding) for finding in findings], audit.fix or None
    if id in evidence.exam.suite.key and id not in evidence.exam.entries:  # It is only proposed.
        fix = {
            name: value for name, value in evidence.exam.suite.key[id].value.items() if name not in ("id", "proposed")
        }
    elif vote.is_agreement:
        details, fix = [*details, _tell(evidence, id, vote)], fix or vote.fix
    proven = is_proven(findings)
    # The audit's doubt is an even bet, which each model that backs the key wears down. A witness makes it three to one.
    odds = 3 if findings[0].kind == DISPUTED else 1
    score = 1 if proven else 1 - (1 - score) * (1 - odds / (odds + 1 + vote.backers))
    return Dispute(id, findings[0]._replace(facts=Facts("several", reasons=tuple(details))), score, fix, audit.settled)


def _at_its_turn(exam: Exam, id: str, finding: Finding) -> Facts:
    is_about_a_turn = exam.suite.cases[id].then and finding.kind not in (CONFLICT, RULINGS_CONFLICT)
    return (
        Facts("at_turn", turn=finding.turn, what=finding.facts)
        if is_about_a_turn and id in exam.entries
        else finding.facts
    )


def _tell(evidence: RunEvidence, id: str, vote: Vote) -> Facts:
    task = evidence.exam.task
    turns = evidence.exam.turns(evidence.exam.suite.cases[id], vote.fix or {})
    answer = Facts("turn_by_turn", answers=tuple(task.show(turn.entry) for turn in turns))
    return Facts(
        "models_agree", rivals=vote.rivals, models=vote.models, answer=answer, backers=vote.backers or Facts("none")
    )


def _about_the_grader(evidence: RunEvidence, ids: Collection[str]) -> Iterator[Dispute]:
    for id in ids:
        if any(attempt.doubts for attempt in evidence.attempts.get(id, ())):
            ruled = {grade for ruling in evidence.exam.rulings(id) for grade in ruling.get("grades", ())}
            doubts = [
                _doubted(evidence.exam, attempt, doubt)
                for attempt in evidence.current(id)
                if attempt.grade_id(evidence.exam) not in ruled
                for doubt in attempt.doubts
                if doubt.kind != RULED_WRONG
            ]
            if doubts:
                yield max(doubts, key=lambda dispute: dispute.score)


def _doubted(exam: Exam, attempt: SavedAttempt, doubt: Finding) -> Dispute:
    proven, (_, answer) = doubt.certainty == "proven", list(attempt.answers(exam))[: doubt.turn][-1]
    doubt = doubt._replace(facts=_at_its_turn(exam, attempt.id, doubt))
    return Dispute(attempt.id, doubt, 1 if proven else SECOND_OPINION, None, proven, answer.reply)
