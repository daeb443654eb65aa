"""What got worse and better since an earlier run. A case counts only if both runs were set the very same task."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from harness.analysis.compare import ExamOutline
from harness.analysis.figures import by_case, outcome
from harness.grading.attempts import GradedRun
from harness.grading.exam import Exam, open_copy
from harness.records import OUTCOMES, InputError, Json, Result
from harness.store.folder import open_run
from harness.store.results import read_results, read_verdict

NOT_COMPARED = ("new", "case_differs", "key_differs", "grader_differs", "unverified", "absent")


class Move(NamedTuple):
    """A case's worst outcome in each run, or None where the run lacks the case."""

    id: str
    before: str | None
    after: str | None


class Changes(NamedTuple):
    folder: str  # of the earlier run
    verdict: str  # of the earlier run
    worse: list[Move]  # the worst now first
    better: list[Move]
    same: int
    not_compared: dict[str, list[Move]]  # by why
    differs: list[str]  # what else is not as it was, and may explain a move

    def to_json(self) -> Json:
        def listed(moves: list[Move]) -> list[Json]:
            return [move._asdict() for move in moves]

        apart = {why: listed(moves) for why, moves in self.not_compared.items()}
        return self._asdict() | {"worse": listed(self.worse), "better": listed(self.better), "not_compared": apart}

    @classmethod
    def from_json(cls, record: Json) -> "Changes":
        def moves(rows: list[Json]) -> list[Move]:
            return [Move(**row) for row in rows]

        apart = {why: moves(rows) for why, rows in record["not_compared"].items()}
        read: Json = {"worse": moves(record["worse"]), "better": moves(record["better"]), "not_compared": apart}
        return cls(**record | read)


class EarlierRun:
    """The little of it that is needed. It is read before any call, so that a wrong folder costs nothing."""

    def __init__(self, folder: Path, exam: Exam) -> None:
        """`exam` is that of the new run. Raises InputError."""
        try:
            run = open_run(folder)
            self.outcomes = _outcomes(read_results(folder))
            self.verdict, self.outline = read_verdict(folder), ExamOutline.of(open_copy(run))
        except InputError as error:
            raise InputError(*(f"--against {problem}" for problem in error.args)) from None
        self.folder, self.manifest = folder, run.manifest
        if self.outcomes.keys() != self.outline.cases.keys():
            raise InputError(f"--against {folder}: its results do not fit its cases; `harness regrade` it")
        if run.manifest.suite != exam.suite.name and not _share_a_case(self.outline, ExamOutline.of(exam)):
            raise InputError(
                f'--against {folder}: a run of "{run.manifest.suite}", which has no case in common with '
                f'"{exam.suite.name}"; name an earlier run of this suite'
            )

    def changes(self, graded: GradedRun) -> Changes:
        outline, now = ExamOutline.of(graded.exam), _outcomes(graded.results)
        # The worst of more repeats is worse by chance alone, so only those that both runs have are compared.
        repeats = min(self.manifest.plan.repeat, graded.run.manifest.plan.repeat)
        is_same_grader = self.manifest.plan.grader == graded.run.manifest.plan.grader
        groups: dict[str, list[Move]] = {name: [] for name in ("worse", "better", "same", *NOT_COMPARED)}
        for id in now | self.outcomes:
            before, after = (_worst(side.get(id, [])[:repeats]) for side in (self.outcomes, now))
            move = Move(id, before, after)
            groups[_group(move, self.outline, outline, is_same_grader)].append(move)
        for moves in groups.values():
            moves.sort(key=lambda move: OUTCOMES.index(move.after or "clean"))
        apart = {why: groups[why] for why in NOT_COMPARED if groups[why]}
        worse, better, same = groups["worse"], groups["better"], len(groups["same"])
        differs = self._differences(graded, outline)
        return Changes(self.folder.as_posix(), self.verdict, worse, better, same, apart, differs)

    def _differences(self, graded: GradedRun, outline: ExamOutline) -> list[str]:
        then, now = self.manifest, graded.run.manifest
        differing = {
            "models": then.plan.model != now.plan.model,
            "pipelines": then.plan.pipeline != now.plan.pipeline,
            "prompts": then.asked["prompt"] != now.asked["prompt"],
            "catalogs": then.hashes["catalog"] != now.hashes["catalog"],
            "severities": self.outline.severity != outline.severity,
            "repeats": then.plan.repeat != now.plan.repeat,
        }
        return [part for part, differs in differing.items() if differs]


def _share_a_case(then: ExamOutline, now: ExamOutline) -> bool:
    return any(id in then.cases and then.cases[id].question == case.question for id, case in now.cases.items())


def _outcomes(results: Iterable[Result]) -> dict[str, list[str]]:
    return {id: list(map(outcome, attempts)) for id, attempts in by_case(results).items()}


def _worst(outcomes: list[str]) -> str | None:
    return min(outcomes, key=OUTCOMES.index, default=None)


def _group(move: Move, then: ExamOutline, now: ExamOutline, is_same_grader: bool) -> str:
    id, before, after = move
    if not (before and after):
        return "new" if after else "absent"
    if why := then.cases[id].difference(now.cases[id]):
        return why
    if not is_same_grader:
        return "grader_differs"
    if "unverified" in (before, after):
        return "unverified"
    if before == after:
        return "same"
    return "worse" if OUTCOMES.index(after) < OUTCOMES.index(before) else "better"
