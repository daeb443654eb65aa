"""The disputes that await a person's ruling, likeliest first."""

from collections.abc import Iterator
from typing import NamedTuple

from harness.analysis.attempts import RULED_WRONG
from harness.analysis.grader import read_reply
from harness.records import DISPUTED, Finding, Json, Reply
from harness.review.docket import Docket
from harness.review.votes import Vote, count_votes, weigh
from harness.store.results import finding_json
from harness.tasks.base import Audit
from harness.tasks.exam import is_proven

SECOND_OPINION = 0.25  # the score of a judge's or another grader's word against a grade
NO_VOTE = Vote(0, 0, 0, None)


class Dispute(NamedTuple):
    id: str
    finding: Finding
    score: float  # orders the queue; 1 is proven
    fix: Json | None = None  # the proposed entry
    settled: bool = False  # whether the evidence says what is right, or only a person can know
    reply: Reply | None = None  # the one whose grade is disputed

    def to_json(self) -> Json:
        ranked = {"score": round(self.score, 4), "settled_by": "evidence" if self.settled else "person"}
        return {"id": self.id, **finding_json(self.finding), **ranked, "fix": self.fix}


def queue(docket: Docket) -> list[Dispute]:
    disputes = [*_about_the_key(docket), *_about_the_grader(docket)]
    return sorted(disputes, key=lambda one: (-one.score, one.finding.owner != "key", not one.settled))


def offers(docket: Docket) -> list[Dispute]:
    """A clean reply to each case that has no accepted answer yet, for a person to check."""
    finding = Finding("key", "not_yet_accepted", "the reply is clean, but only a person can check its sense")
    unaccepted = (id for id in docket.exam.suite.cases if id not in docket.exam.suite.key)
    return [Dispute(id, finding, 0, fix) for id in unaccepted if (fix := accepted_from(docket, id, clean=True))]


def accepted_from(docket: Docket, id: str, clean: bool) -> Json | None:
    """Where a task needs no key: the entry that would make the runs' best reply the accepted one."""
    task, attempts = docket.exam.task, [one for one in docket.attempts.get(id, ()) if one.verified]
    best = [one for one in attempts if not (one.severity or one.doubts)] or ([] if clean else attempts)
    return task.propose(read_reply(task, best[0].reply).answer) if best and not task.needs_key else None


def _about_the_key(docket: Docket) -> Iterator[Dispute]:
    exam = docket.exam
    votes = {id: count_votes(docket, id) for id in docket.attempts if id in exam.entries and exam.task.needs_key}
    scores = weigh(votes, exam.suite.cases)
    for id in exam.suite.cases:
        vote = votes.get(id, NO_VOTE)
        audit = exam.audits.get(id, Audit())
        if id in docket.disputes and exam.can_dispute(exam.suite.cases[id]):  # The witness's answer is the better fix.
            audit = Audit((*docket.disputes[id].findings, *audit.findings), docket.disputes[id].fix)
        if audit.findings:
            yield _audited(docket, id, audit, vote, scores.get(id, 0))
        elif vote.is_agreement and not any(ruling["ruling"] in ("key", "model") for ruling in exam.rulings(id)):
            finding = Finding("key", "models_agree", _tell(docket, vote), certainty="suspected")
            yield Dispute(id, finding, scores[id], vote.fix)


def _audited(docket: Docket, id: str, audit: Audit, vote: Vote, score: float) -> Dispute:
    findings = sorted(audit.findings, key=lambda finding: finding.certainty != "proven")
    details, fix = [finding.detail for finding in findings], audit.fix or None
    if id in docket.exam.proposed:
        fix = {name: value for name, value in docket.exam.suite.key[id].value.items() if name not in ("id", "proposed")}
    elif vote.is_agreement:
        details, fix = [*details, _tell(docket, vote)], fix or vote.fix
    proven = is_proven(findings)
    # The audit's doubt is an even bet, which each model that backs the key wears down. A witness makes it three to one.
    odds = 3 if findings[0].kind == DISPUTED else 1
    score = 1 if proven else 1 - (1 - score) * (1 - odds / (odds + 1 + vote.backers))
    return Dispute(id, findings[0]._replace(detail="; ".join(details)), score, fix, audit.settled)


def _tell(docket: Docket, vote: Vote) -> str:
    task = docket.exam.task
    answer = task.show_entry(task.parse(vote.fix or {}))
    return f"{vote.rivals} of {vote.models} models agree on {answer}, and {vote.backers or 'none'} with the key"


def _about_the_grader(docket: Docket) -> Iterator[Dispute]:
    for id, attempts in docket.attempts.items():
        if any(attempt.doubts for attempt in attempts):
            ruled = {grade for ruling in docket.exam.rulings(id) for grade in ruling.get("grades", ())}
            doubts = [
                _doubted(id, doubt, attempt.reply)
                for attempt in docket.current(id)
                if attempt.grade_id not in ruled
                for doubt in attempt.doubts
                if doubt.kind != RULED_WRONG
            ]
            if doubts:
                yield max(doubts, key=lambda dispute: dispute.score)


def _doubted(id: str, doubt: Finding, reply: Reply) -> Dispute:
    proven = doubt.certainty == "proven"
    return Dispute(id, doubt, 1 if proven else SECOND_OPINION, None, proven, reply)
