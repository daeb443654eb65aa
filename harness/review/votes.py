"""How the models voted on each key entry, and how much their dissent is worth.

Models share their mistakes, so votes alone mostly find hard questions. What tells the two apart is the company
that a case keeps: where a topic is hard, the models split and some still side with the key; where its keys were
written carelessly, a disputed key tends to have no backer at all.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping
from typing import NamedTuple

from harness.grading.exam import Exam, Turn
from harness.grading.grader import read_reply
from harness.records import Case, Json, Reply
from harness.review.evidence import RunEvidence, SavedAttempt
from harness.tasks.base import Disputable

PRIOR_CASES = 5  # A tag's rate starts as the whole suite's, with the weight of this many cases.
WITH_KEY, NO_ENTRY = "\0key", "\0none"  # votes that name no rival entry


class Vote(NamedTuple):
    models: int
    backers: int  # of the key
    rivals: int  # who agree on one other answer
    fix: Json | None  # the entry under which that answer is right

    @property
    def is_agreement(self) -> bool:
        return self.rivals >= max(2, self.backers)


def count_votes(evidence: RunEvidence, id: str) -> Vote:
    """Each model has one vote, whatever its repeats, pipelines and reruns: the answer that it gave most often."""
    exam, attempts = evidence.exam, [attempt for attempt in evidence.current_attempts(id) if attempt.verified]
    ballot = _Ballot(exam, exam.suite.cases[id])
    answers: dict[str, list[Hashable]] = defaultdict(list)
    for attempt in attempts:
        answers[attempt.run.manifest.plan.model].append(ballot.vote_of(attempt))
    votes = Counter(map(_usual, answers.values()))
    backers = votes.pop(WITH_KEY, 0)
    del votes[NO_ENTRY]
    rival = max(sorted(votes, key=repr), key=votes.__getitem__, default="")
    return Vote(len(answers), backers, votes[rival], ballot.fixes.get(rival))


def _usual(answers: list[Hashable]) -> Hashable:
    """A model that is torn between the key and another answer gives the key the benefit."""
    return max([WITH_KEY, NO_ENTRY, *answers], key=answers.count)


class _Ballot:
    """What each attempt at one case votes for. In a conversation, two agree only if they do at every turn."""

    def __init__(self, exam: Exam, case: Case) -> None:
        self.exam, self.case = exam, case
        self.fixes: dict[Hashable, Json | None] = {}  # the entry under which each rival answer is right
        self._meanings: dict[tuple[int, Reply], tuple[Hashable, Json | None]] = {}  # by turn and reply

    def vote_of(self, attempt: SavedAttempt) -> Hashable:
        votes = {}
        for turn, (reply, gaps) in attempt.answers(self.exam):
            if gaps or reply is None or reply.tool_calls:
                return NO_ENTRY
            if (turn.number, reply) not in self._meanings:
                self._meanings[turn.number, reply] = self._meaning(turn, reply)
            votes[turn.number] = self._meanings[turn.number, reply]
        meanings = tuple(meaning for meaning, _ in votes.values())
        if NO_ENTRY in meanings or len(meanings) <= len(self.case.then):
            return NO_ENTRY
        if not (fixes := {turn: fix for turn, (_, fix) in votes.items() if fix}):
            return WITH_KEY
        self.fixes[meanings] = self.exam.whole_fix(self.case, fixes)
        return meanings

    def _meaning(self, turn: Turn, reply: Reply) -> tuple[Hashable, Json | None]:
        """A reply sides with the key if an entry made to fit it would not grade it any better."""
        task, case = self.exam.task, turn.case
        if (answer := read_reply(task, reply).answer) is None or not isinstance(task, Disputable):
            return NO_ENTRY, None
        if not (errors := task.grade(case, turn.entry, answer).findings):
            return WITH_KEY, None
        if not all(error.severity for error in errors) or (fix := task.propose(answer)) is None:
            return NO_ENTRY, None
        fitted = task.parse(fix)
        if [error.kind for error in task.grade(case, fitted, answer).findings] == [error.kind for error in errors]:
            return WITH_KEY, None
        # Adding to an open order and stating it anew are one answer if the same goods ship.
        if case.open_order and not self.case.then:
            for meaning, other in self._meanings.values():
                if other and not task.grade(case, task.parse(other), answer).findings:
                    return meaning, other
        return task.meaning(fitted), fix


def weigh(votes: Mapping[str, Vote], cases: Mapping[str, Case]) -> dict[str, float]:
    """For each disputed key, a score under 1: the rivals' share, times how often its tags' disputes have no backer."""
    disputed = {id: vote for id, vote in votes.items() if vote.rivals and vote.models > 1}
    tagged = Counter(tag for id in disputed for tag in cases[id].tags)
    unbacked = Counter(tag for id, vote in disputed.items() if not vote.backers for tag in cases[id].tags)
    overall = (sum(not vote.backers for vote in disputed.values()) + 1) / (len(disputed) + 2)
    scores = {}
    for id, vote in disputed.items():
        rates = [(unbacked[tag] + PRIOR_CASES * overall) / (tagged[tag] + PRIOR_CASES) for tag in cases[id].tags]
        scores[id] = vote.rivals / (vote.models + 1) * (sum(rates) / len(rates) if rates else overall)
    return scores
