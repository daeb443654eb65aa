"""Answerable and unanswerable cases apart, and what abstaining under a score would change."""

from bisect import bisect_left
from collections import Counter
from typing import NamedTuple

from harness.records import Table
from harness.stats import rate

OUTCOMES = ("right", "right but for format", "abstained", "wrong")
MAX_THRESHOLDS = 12


class Outcome(NamedTuple):
    id: str
    answerable: bool
    name: str  # one of OUTCOMES
    score: float | None  # of a reply that gave an answer


def by_answerability(outcomes: list[Outcome]) -> Table:
    rows = []
    for title, answerable in ("answerable", True), ("unanswerable", False):
        counts = Counter(outcome.name for outcome in outcomes if outcome.answerable is answerable)
        if total := counts.total():
            right = rate((one.id, one.name == "right", one.answerable is answerable) for one in outcomes)
            rows.append((title, str(right), *(f"{counts[name]:,} of {total:,}" for name in OUTCOMES[1:])))
    return Table("Answers", ("graded attempts", *OUTCOMES), rows)


def by_threshold(outcomes: list[Outcome]) -> list[Table]:
    scored = sorted((one.score, one) for one in outcomes if one.score is not None)
    groups = (
        [score for score, one in scored if one.name == "wrong" and not one.answerable],
        [score for score, one in scored if one.name == "wrong" and one.answerable],
        [score for score, one in scored if one.name != "wrong"],
    )
    scores = sorted({score for score, _ in scored})
    step = -(-len(scores) // MAX_THRESHOLDS) or 1
    rows = [
        (str(threshold), *(f"{bisect_left(group, threshold)} of {len(group)}" for group in groups))
        for threshold in reversed(scores[::-step])
    ]
    header = ("abstain below score", "unanswerable blocked", "other wrong blocked", "right answers lost")
    remark = "A threshold chosen on these cases will look better here than on new ones."
    return [Table("Abstention thresholds", header, rows, remark)] if rows else []
