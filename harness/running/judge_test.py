"""The judge's own exam: the planted faults and controls that the grader gets."""

import threading
from pathlib import Path
from typing import Any

from harness.analysis.selftest import SelfTest, probes, sample
from harness.files import digest
from harness.models.base import Model, Request
from harness.records import Case
from harness.running.calls import Progress
from harness.running.pool import Pool
from harness.store.journal import Attempt, Journal, read_journal
from harness.tasks.base import Probe
from harness.tasks.exam import Exam


def examine_judge(
    exam: Exam, judge: Model, path: Path, concurrency: int | None, progress: Progress
) -> tuple[SelfTest, int]:
    """Its marks, and how many probes it left unchecked. Replies that `path` holds are not asked for again."""
    path.touch()
    saved, length = read_journal(path)
    planted = [(*_request(exam, judge, *one), one[2]) for one in probes(exam, sample(exam))]
    missing = {at: request for at, request, _ in planted if at not in saved or saved[at]["judge"].finish == "failed"}
    journal = Journal(path, length)

    def ask(attempt: Attempt, _: threading.Event) -> None:
        saved[attempt] = {"judge": (reply := judge.ask(missing[attempt]))}
        journal.append(attempt, "judge", reply)

    pool = Pool(ask, iter(missing))
    try:
        pool.run(concurrency or judge.concurrency, lambda: progress(pool.done, len(missing)))
    finally:
        journal.close()
        judge.close()
    test, unchecked = SelfTest(), 0
    for attempt, request, probe in planted:
        reply = saved[attempt]["judge"]
        opinion = exam.task.judge_opinion(request.case, probe.reply, reply.text, ()) if reply.finish == "stop" else None
        if opinion is None:
            unchecked += 1
            if probe.severity:  # Silence is no catch; nor does it pass a control.
                test.record(request.case, probe, "the judge gave no readable answer")
        else:
            right = bool(opinion.severity) == bool(probe.severity)
            test.record(request.case, probe, None if right else f"the judge said {opinion.severity or 'clean'}")
    return test, unchecked


def _request(exam: Exam, judge: Model, case: Case, entry: Any, probe: Probe) -> tuple[Attempt, Request]:
    prompt = exam.task.judge_prompt(case, entry, probe.reply)
    return (f"{case.id} {probe.kind} {digest([judge.name, *prompt])}", 1), Request(case, 1, "judge", prompt)
