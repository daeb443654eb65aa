"""What a report says of the run named with `--against`."""

from collections.abc import Iterator, Sequence

from harness.analysis.changes import Changes, Move
from harness.analysis.summary import Summary, rank
from harness.records import Facts, Finding
from harness.reports import evidence
from harness.reports.document import Badge, Block, Point, Points, Table, Term, more
from harness.reports.wording import say


def document(summary: Summary, limit: int) -> Iterator[Block]:
    """With at most `limit` cases in each table."""
    if not (changes := summary.changes):
        return
    yield Points(say("heading_against", folder=changes.folder), list(map(Point, _totals(changes))))
    header = [Term("case"), Term("before"), Term("now")]
    if changes.worse:
        errors = _worst_errors(summary)
        rows = [[*_cells(move), evidence.title(errors[move.id])] for move in changes.worse[:limit]]
        yield Table(say("heading_worse"), [*header, Term("what happened")], rows, more(len(changes.worse), limit))
    if changes.better:
        rows = list(map(_cells, changes.better[:limit]))
        yield Table(say("heading_better"), header, rows, more(len(changes.better), limit))
    apart = [(move, why) for why, moves in changes.not_compared.items() for move in moves if _is_notable(move)]
    if apart:
        apart.sort(key=lambda pair: pair[0].after != "critical")
        rows = [[*_cells(move), say(f"apart_{why}")] for move, why in apart[:limit]]
        yield Table(say("heading_not_compared"), [*header, Term("why")], rows, more(len(apart), limit))


def _totals(changes: Changes) -> Iterator[str]:
    yield say("against_counts", worse=len(changes.worse), better=len(changes.better), same=changes.same)
    yield say("against_verdict", verdict=changes.verdict)
    if apart := changes.not_compared.items():
        counts = (Facts("apart_count", count=len(moves), why=Facts(f"apart_{why}")) for why, moves in apart)
        yield say("against_apart", counts=tuple(counts))
    if changes.differs:
        yield say("against_differs", parts=tuple(map(Facts, changes.differs)))


def _is_notable(move: Move) -> bool:
    """A case that goes wrong now, or did before, must not hide behind "not compared"."""
    return move.after is not None and (move.after != "clean" or move.before not in ("clean", None))


def _cells(move: Move) -> list[str]:
    outcomes: Sequence[str] = [Badge(one) if one else "-" for one in (move.before, move.after)]
    return [move.id, *outcomes]


def _worst_errors(summary: Summary) -> dict[str, Finding]:
    graded = (one for one in summary.findings["model"] if one.finding.severity)
    return {one.result.id: one.finding for one in sorted(graded, key=lambda one: -rank(one.finding))}
