"""The disputes that await a person's ruling, likeliest first."""

from collections.abc import Collection, Iterator, Sequence
from itertools import product
from typing import NamedTuple

from harness.grading.attempts import RULED_WRONG
from harness.grading.exam import Exam
from harness.grading.grader import read_reply
from harness.grading.key_audit import CONFLICT, RULINGS_CONFLICT
from harness.records import DISPUTED, OWNERS, Facts, Finding, Json, Owner, Reply, is_proven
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


class PendingDisputes:
    """What a person has still to go through. A ruling can settle or raise another dispute, such as its twin's."""

    def __init__(self, evidence: RunEvidence, disputes: Sequence[Dispute]) -> None:
        self._evidence = evidence
        # Last comes first, so that a dispute is taken off, dropped or replaced without going over the others.
        self._left = {(one.id, one.finding.owner): one for one in reversed(disputes)}
        self._shown: set[tuple[str, Owner]] = set()

    def __len__(self) -> int:
        return len(self._left)

    def first(self) -> Dispute:
        """The one to show. It stays first until it is skipped or ruled on."""
        name = next(reversed(self._left))
        self._shown.add(name)
        return self._left[name]

    def skip(self) -> None:
        self._left.popitem()

    def after_ruling(self, changed: Exam, id: str) -> None:
        ids = self._evidence.after_ruling(changed, id)
        disputes = queue(self._evidence, ids) + unaccepted_replies(self._evidence, ids)
        still_open = {(one.id, one.finding.owner): one for one in disputes}
        for name in product(ids, OWNERS):
            if name in still_open and name not in self._shown:
                self._left[name] = still_open[name]
            else:
                self._left.pop(name, None)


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
        if (witness := evidence.disputes.get(id)) and evidence.audit.can_dispute(exam.suite.cases[id]):
            audit = Audit((*witness.findings, *audit.findings), witness.fix)  # The witness's answer is the better fix.
        if audit.findings:
            yield _key_dispute(evidence, id, audit, vote, scores.get(id, 0))
        elif vote.is_agreement and not any(ruling["ruling"] in ("key", "model") for ruling in exam.rulings(id)):
            finding = Finding("key", "models_agree", _agreement(evidence, id, vote), certainty="suspected")
            yield Dispute(id, finding, scores[id], vote.fix)


def _key_dispute(evidence: RunEvidence, id: str, audit: Audit, vote: Vote, score: float) -> Dispute:
    findings = sorted(audit.findings, key=lambda finding: finding.certainty != "proven")
    details, fix = [_at_its_turn(evidence.exam, id, finding) for finding in findings], audit.fix or None
    if id in evidence.exam.suite.key and id not in evidence.exam.entries:  # It is only proposed.
        proposed = evidence.exam.suite.key[id].value
        fix = {name: value for name, value in proposed.items() if name not in ("id", "proposed")}
    elif vote.is_agreement:
        details, fix = [*details, _agreement(evidence, id, vote)], fix or vote.fix
    proven = is_proven(findings)
    # The audit's doubt is an even bet, which each model that backs the key wears down. A witness makes it three to one.
    odds = 3 if findings[0].kind == DISPUTED else 1
    score = 1 if proven else 1 - (1 - score) * (1 - odds / (odds + 1 + vote.backers))
    return Dispute(id, findings[0]._replace(facts=Facts("several", reasons=tuple(details))), score, fix, audit.settled)


def _at_its_turn(exam: Exam, id: str, finding: Finding) -> Facts:
    is_about_a_turn = exam.suite.cases[id].then and finding.kind not in (CONFLICT, RULINGS_CONFLICT)
    if is_about_a_turn and id in exam.entries:
        return Facts("at_turn", turn=finding.turn, what=finding.facts)
    return finding.facts


def _agreement(evidence: RunEvidence, id: str, vote: Vote) -> Facts:
    task = evidence.exam.task
    turns = evidence.exam.turns(evidence.exam.suite.cases[id], vote.fix or {})
    answer = Facts("turn_by_turn", answers=tuple(task.show(turn.entry) for turn in turns))
    backers = vote.backers or Facts("none")
    return Facts("models_agree", rivals=vote.rivals, models=vote.models, answer=answer, backers=backers)


def _about_the_grader(evidence: RunEvidence, ids: Collection[str]) -> Iterator[Dispute]:
    for id in ids:
        if any(attempt.doubts for attempt in evidence.attempts.get(id, ())):
            ruled = {grade for ruling in evidence.exam.rulings(id) for grade in ruling.get("grades", ())}
            doubts = [
                _grader_dispute(evidence.exam, attempt, doubt)
                for attempt in evidence.current_attempts(id)
                if attempt.grade_id(evidence.exam) not in ruled
                for doubt in attempt.doubts
                if doubt.kind != RULED_WRONG
            ]
            if doubts:
                yield max(doubts, key=lambda dispute: dispute.score)


def _grader_dispute(exam: Exam, attempt: SavedAttempt, doubt: Finding) -> Dispute:
    proven = doubt.certainty == "proven"
    _, answer = list(attempt.answers(exam))[: doubt.turn][-1]  # of its turn, or of the last that was answered
    doubt = doubt._replace(facts=_at_its_turn(exam, attempt.id, doubt))
    return Dispute(attempt.id, doubt, 1 if proven else SECOND_OPINION, None, proven, answer.reply)
