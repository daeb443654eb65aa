"""Asking for every missing step, saving each reply before anything else is done with it."""

import threading
from collections import deque
from collections.abc import Generator, Iterator, Sequence
from typing import NamedTuple

from harness.models.base import Request
from harness.records import Case, Halt, Reply
from harness.running.cast import Cast
from harness.running.pool import Pool
from harness.store.folder import Run
from harness.store.journal import Journal
from harness.tasks.exam import Exam
from harness.tasks.steps import can_judge, is_usable, prompt_for, steps


class Sitting(NamedTuple):
    """One run, and the model that takes each step. A step without a model is not asked for."""

    run: Run
    models: Cast
    spec: str = ""  # the model as the user named it, for the command that resumes


class Job(NamedTuple):
    sitting: Sitting
    journal: Journal
    case: Case
    repeat: int


def ask_all(exam: Exam, sittings: Sequence[Sitting], concurrency: int | None) -> Generator[list[Job], None, None]:
    """The attempts whose replies are saved, every few moments, so that the caller can work while calls wait.

    Raises Halt or OSError if it had to stop early. Close it to stop: all that arrived is saved.
    """
    models = {model for sitting in sittings for step, model in sitting.models.items() if step != "second_reader"}
    waiting = [model.concurrency for model in models if not model.instant]
    journals = [sitting.run.open_journal() for sitting in sittings]
    pool = Pool(lambda job, stopped: _attempt(exam, job, stopped), _jobs(exam, sittings, journals))
    # What every call needs is built once, here, and not by each thread.
    exam.task.prompt(exam.cases[0])
    if any("judge" in sitting.models for sitting in sittings):
        exam.sound_entry(exam.cases[0].id)
    try:
        if len(sittings) > 1:
            pool.work(limit=len(sittings))  # Each model's cold call goes alone, so that it can be timed apart.
        yield from pool.run(min(concurrency or min(waiting), attempts(exam, sittings)) if waiting else 0)
    finally:
        pool.stopped.set()
        for journal in journals:
            journal.close()
        for model in models:
            model.close()


def ask_second_reader(exam: Exam, sitting: Sitting, cases: Sequence[Case], concurrency: int | None) -> None:
    """Have it answer these cases blind, once each whatever the repeats."""
    run, model = sitting.run, sitting.models["second_reader"]
    journal = run.open_journal()

    def ask(case: Case, _: threading.Event) -> None:
        saved = run.replies.setdefault((case.id, 1), {})
        if "second_reader" not in saved or saved["second_reader"].is_missing:
            saved["second_reader"] = model.ask(Request(case._replace(draft=None), 1, "answer", exam.task.prompt(case)))
            journal.append((case.id, 1), "second_reader", saved["second_reader"])

    pool = Pool(ask, iter(cases))
    try:
        deque(pool.run(min(concurrency or model.concurrency, len(cases))), maxlen=0)
    finally:
        pool.stopped.set()
        journal.close()


def attempts(exam: Exam, sittings: Sequence[Sitting]) -> int:
    return len(exam.cases) * sum(sitting.run.manifest.plan.repeat for sitting in sittings)


def _jobs(exam: Exam, sittings: Sequence[Sitting], journals: Sequence[Journal]) -> Iterator[Job]:
    """The runs take turns at going first, so that none gains from a warm cache or a quiet server."""
    turns = list(zip(sittings, journals, strict=True))
    failed_before = []  # They go last: a case that stops the run must not keep it from the others.
    for repeat in range(1, sittings[0].run.manifest.plan.repeat + 1):
        for case in exam.cases:
            for sitting, journal in turns:
                job, saved = Job(sitting, journal, case, repeat), sitting.run.replies.get((case.id, repeat))
                if saved and any(reply.is_missing for reply in saved.values()):
                    failed_before.append(job)
                else:
                    yield job
            turns.append(turns.pop(0))
    yield from failed_before


def _attempt(exam: Exam, job: Job, stopped: threading.Event) -> None:
    (run, models, _), journal, case, repeat = job
    pipeline = run.manifest.plan.pipeline
    saved = run.replies.setdefault((case.id, repeat), {})
    shown = case._replace(draft=None) if pipeline == "direct" and case.draft else case
    for step in (*steps(pipeline, case), "judge"):
        if step not in saved or saved[step].is_missing:
            if step not in models or stopped.is_set() or (step == "judge" and not can_judge(exam, case, saved)):
                return
            request, halt = Request(shown, repeat, step, prompt_for(exam, pipeline, case, step, saved)), None
            try:
                reply = models[step].ask(request)
            except Halt as error:
                reply, halt = Reply("", "failed", str(error)), error
            if not journal.append((case.id, repeat), step, reply):
                return
            saved[step] = reply
            if halt:
                raise halt
        if not is_usable(saved[step]):
            return
