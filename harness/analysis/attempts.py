"""Grading a run's saved replies, and saying whose each error is."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from harness.analysis.disputes import dispute, hold
from harness.analysis.grader import Grader, read_reply
from harness.files import digest
from harness.records import Case, Finding, InputError, Json, Judged, Reply, Result, Severity, Status, Step, worst
from harness.store.folder import Run
from harness.suite.load import Overrides
from harness.tasks.exam import Exam, is_proven
from harness.tasks.steps import can_judge, draft_of, is_usable, reviewer_approves, steps

RULED_WRONG = "ruled_wrong"


class Graded(NamedTuple):
    run: Run
    exam: Exam
    results: list[Result]

    def saved(self, result: Result) -> Mapping[Step, Reply]:
        return self.run.replies.get((result.id, result.repeat), {})


def open_exam(run: Run, overrides: Overrides = Overrides()) -> Exam:
    """The run's own copy of the suite, narrowed as it was examined."""
    exam, plan = Exam.load(run.cases, overrides), run.manifest.plan
    exam = exam.select(plan.only or (), plan.tag or (), plan.shard)
    for id, repeat in run.replies:
        if id not in exam.suite.cases or not 1 <= repeat <= plan.repeat:
            raise InputError(f'{run.folder}: the journal is damaged: case "{id}", repeat {repeat} is not of this run')
    return exam


def open_source(run: Run, cases: Path | None, named: Overrides) -> Exam:
    """The suite as it is now: at `cases`, or else where it lay and with the files that the run was given."""
    if cases is None:
        found = (path if path.exists() else None for path in run.source[1:])
        key, catalog, prompt = (given or path for given, path in zip(named[:3], found, strict=True))
        named = named._replace(key=key, catalog=catalog, prompt=prompt)
    settings = run.manifest.source["overrides"] | (named.settings or {})
    return Exam.load(cases or run.source.cases, named._replace(settings=settings))


class Grading:
    """A run's grades. An attempt can be graded as soon as its replies are saved."""

    def __init__(self, run: Run, grader: Grader) -> None:
        self._run, self._grader = run, grader
        self._repeats: list[dict[str, Result]] = [{} for _ in range(run.manifest.plan.repeat)]

    def grade(self, case: Case, repeat: int) -> Result:
        done = self._repeats[repeat - 1]
        if case.id not in done:
            done[case.id] = _grade(self._run, self._grader, case, repeat)
        return done[case.id]

    def awaiting_a_second_reader(self) -> list[Case]:
        """The cases with a reply that is critical under an entry that a witness may dispute."""
        exam, results = self._grader.exam, self.finish().results
        levels = ((one.id, one.held.under_entry if one.held else worst(one.findings)) for one in results)
        critical = {id for id, level in levels if level == "critical"}
        return [case for case in exam.cases if case.id in critical and exam.can_dispute(case)]

    def forget(self, case: Case) -> None:
        """Grade the case anew, since more is known of it."""
        for done in self._repeats:
            done.pop(case.id, None)

    def finish(self) -> Graded:
        exam, repeats = self._grader.exam, range(1, len(self._repeats) + 1)
        results = [self.grade(case, repeat) for case in exam.cases for repeat in repeats]
        for repeat in repeats:
            if gaps := exam.task.across_cases(self._answers(results, repeat)):
                results = [_with_gap(one, gaps.get(one.id)) if one.repeat == repeat else one for one in results]
        return Graded(self._run, exam, results)

    def _answers(self, results: list[Result], repeat: int) -> Iterator[tuple[Case, Any]]:
        exam = self._grader.exam
        for result in results:
            if result.repeat == repeat and result.status != "unverified":
                reply = self._run.replies[result.id, repeat]["answer"]
                yield exam.suite.cases[result.id], read_reply(exam.task, reply).answer


def _with_gap(result: Result, gap: Finding | None) -> Result:
    return result._replace(status="unverified", findings=(*result.findings, gap)) if gap else result


def _grade(run: Run, grader: Grader, case: Case, repeat: int) -> Result:
    exam, plan = grader.exam, run.manifest.plan
    saved = run.replies.get((case.id, repeat), {})
    entry, reply, held = exam.entries.get(case.id), _final(plan.pipeline, case, saved), None
    if case.has_turns:
        gap = Finding(
            "grader", "unread_turns", "the case has earlier chat turns, which this exam does not send", None, "proven"
        )
        return Result(case.id, repeat, "unverified", False, (gap,))
    grade, gaps, repaired = grader.mark(case, entry, reply)
    findings, settled, due, lines, missed = grade
    if findings and not plan.own_catalog:
        standing, _, excuses = exam.task.excuse(case, entry, findings)
        findings, gaps = standing or (), gaps + excuses
    proof = exam.proof(case.id)
    if reply and entry is not None and (challenge := proof or dispute(run, exam, case, reply, findings)):
        findings, held = hold(grader, case, reply, findings, challenge)
        gaps += () if proof else challenge.findings
    status: Status = "unverified" if gaps or proof else "flawed" if worst(findings) else "clean"
    judged = None
    if plan.judge and status != "unverified":
        judged, disputes = _judged(exam, case, saved, findings)
        findings += disputes
    if exam.suite.history and status != "unverified":
        findings, status = _as_ruled(exam.rulings(case.id), plan.grader, saved["answer"].text, findings, status)
    findings += gaps + (exam.audits[case.id].findings if case.id in exam.audits else ())
    draft = _draft(grader, case, saved)
    return Result(case.id, repeat, status, repaired, findings, settled, due, *draft, judged, lines, missed, held)


def grade_id(grader: str | None, reply: str, severity: Severity | None) -> str:
    """Names one grader's grade of one reply, so that a ruling on it lapses once the grader is mended."""
    return digest([grader or "", reply, severity or "clean"])


def _as_ruled(
    rulings: list[Json], grader: str | None, reply: str, findings: tuple[Finding, ...], status: Status
) -> tuple[tuple[Finding, ...], Status]:
    """A grade after a person's last word on it. A wrong grade says nothing of the model."""
    rulings = [ruling for ruling in rulings if grade_id(grader, reply, worst(findings)) in ruling.get("grades", ())]
    if not rulings:
        return findings, status
    ruling, certain = rulings[-1], tuple(finding for finding in findings if finding.certainty != "suspected")
    if ruling["ruling"] != "grader" or is_proven(findings):
        return certain, status
    detail = f"{ruling['by']} ruled that this reply is not {worst(findings) or 'clean'}: {ruling['reason']}"
    return (Finding("grader", RULED_WRONG, detail, certainty="proven"),), "unverified"


def _final(pipeline: str, case: Case, saved: Mapping[Step, Reply]) -> Reply | None:
    """The answer, or else the step that stopped the attempt."""
    if "answer" in saved:
        return saved["answer"]
    return next((saved.get(step) for step in steps(pipeline, case) if not is_usable(saved.get(step))), None)


def _judged(
    exam: Exam, case: Case, saved: Mapping[Step, Reply], findings: tuple[Finding, ...]
) -> tuple[Judged, tuple[Finding, ...]]:
    judge = saved.get("judge")
    if judge and judge.finish == "stop" and can_judge(exam, case, saved):
        opinion = exam.task.judge_opinion(case, saved["answer"].text, judge.text, findings)
        if opinion:
            return "disputes" if opinion.disputes else "agrees", opinion.disputes
    return "unchecked", ()


def _draft(grader: Grader, case: Case, saved: Mapping[Step, Reply]) -> tuple[bool | None, bool | None]:
    """Whether the draft was right, and whether its reviewer said so."""
    draft = draft_of(case, saved)
    if draft is None or draft.finish == "failed" or (entry := grader.exam.sound_entry(case.id)) is None:
        return None, None
    grade, gaps, _ = grader.mark(case, entry, draft)
    if any(gap.owner == "grader" for gap in gaps):
        return None, None
    right = not gaps and not worst(grade.findings)
    approves = reviewer_approves(saved["review"].text) if "review" in saved else None
    return right, None if approves is None else approves == right
