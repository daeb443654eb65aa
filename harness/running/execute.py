"""A run from start to finish: ask for every missing call, and grade each attempt while the others wait."""

import os
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, suppress
from functools import cache, partial
from typing import NamedTuple

from harness.analysis.summary import Summary
from harness.grading.answers import answer_at
from harness.grading.attempts import Gradebook
from harness.grading.grader import Grader
from harness.grading.key_audit import KeyAudit
from harness.grading.self_test import examine_grader, sample
from harness.models.base import Request
from harness.records import ANSWERING, Case, Halt, Reply, Step, worst
from harness.running.calls import NO_LIMIT, Models, OnProgress, Unanswered, ask
from harness.running.conversation import converse
from harness.running.pipelines import PIPELINES
from harness.running.pool import Pool
from harness.running.spending import Budget, Reuse
from harness.store.folder import Run
from harness.store.journal import Journal
from harness.tasks.judging import Judgeable


class OpenRun(NamedTuple):
    run: Run
    journal: Journal
    models: Models
    budget: Budget = NO_LIMIT
    reuse: Reuse | None = None


class Attempt(NamedTuple):
    grades: Gradebook
    run: OpenRun
    case: Case
    repeat: int


def execute(runs: Sequence[OpenRun], grader: Grader, concurrency: int | None, progress: OnProgress) -> list[Summary]:
    """The runs share their exam, and are summarised even if the calls had to stop early."""
    audit, stopped = KeyAudit(grader.exam), None
    self_test = cache(lambda: examine_grader(grader, sample(audit, grader.sample_size)))
    books = [(Gradebook(one.run, one.journal, grader, audit), one) for one in runs]
    total, done = len(audit.exam.cases) * sum(one.run.manifest.plan.repeat for one in runs), 0
    with ExitStack() as resources:
        for one in runs:
            for model in set(one.models.values()):
                resources.callback(model.close)
            resources.callback(one.journal.close)
        try:
            # With several runs, each model's cold call goes alone, so that it can be timed apart.
            alone = len(runs) if len(runs) > 1 else 0
            for batch in _work(_answer, _in_turns(books), ANSWERING, runs, concurrency, alone):
                self_test()  # With the audit, while the first calls wait.
                for attempt in batch:
                    attempt.grades.result(attempt.case, attempt.repeat)
                progress(done := done + len(batch), total)
            for step, choose, advise in ADVISERS:
                attempts = [one for grades, run in books if step in run.models for one in choose(grades, run)]
                for attempt in attempts:
                    attempt.grades.forget(attempt.case)
                for _ in _work(advise, iter(attempts), (step,), runs, concurrency):
                    progress(done, total)
        except Halt as halt:
            stopped = str(halt)
    return [Summary(grades.finish(), audit, self_test(), stopped) for grades, _ in books]


def answer_each(grades: Gradebook, run: OpenRun, concurrency: int | None) -> Iterator[list[Attempt]]:
    """Ask for the answers that the gradebook's cases lack, and leave the run open for more. Raises Halt."""
    return _work(_answer, _in_turns([(grades, run)]), ANSWERING, [run], concurrency)


def _work(
    do: Callable[[Attempt, threading.Event], None],
    attempts: Iterator[Attempt],
    steps: Iterable[Step],
    runs: Sequence[OpenRun],
    concurrency: int | None,
    alone: int = 0,
) -> Iterator[list[Attempt]]:
    """The attempts that are done, every few moments. The first `alone` of them go one at a time."""
    models = [one.models[step] for one in runs for step in steps if step in one.models]
    waiting = [model.concurrency for model in models if not model.instant]
    if models:
        with closing(Pool(do, attempts)) as pool:
            pool.work(limit=alone)
            yield from pool.run(concurrency or min(waiting) if waiting else 0)


def _in_turns(books: Sequence[tuple[Gradebook, OpenRun]]) -> Iterator[Attempt]:
    """The runs take turns at going first, so that none gains from a warm cache or a quiet server."""
    turns, first = list(books), books[0][0]
    first.exam.task.prompt(first.exam.cases[0])  # What every call needs is built once, and not by each thread.
    failed_before = []  # They go last: a case that stops the run must not keep it from the others.
    for repeat in range(1, first.plan.repeat + 1):
        for case in first.exam.cases:
            for grades, run in turns:
                attempt = Attempt(grades, run, case, repeat)
                saved = grades.journal.transcript(case.id, repeat)
                if saved and any(call.is_missing for call in saved):
                    failed_before.append(attempt)
                else:
                    yield attempt
            turns.append(turns.pop(0))
    yield from failed_before


def _call(attempt: Attempt, stopped: threading.Event, step: Step, request: Request) -> Reply:
    _, (run, journal, models, budget, reuse), case, repeat = attempt
    if stopped.is_set():
        raise Unanswered
    reusable = partial(reuse.find, run.manifest, step, repeat=repeat) if reuse else None
    reply = ask(models[step], journal, (case.id, repeat), step, request, budget, reusable)
    if not (reply.is_usable or reply.closes(request.round)):
        raise Unanswered
    return reply


def _answer(attempt: Attempt, stopped: threading.Event) -> None:
    grades, run, case, repeat = attempt

    def send(request: Request) -> Reply:
        return _call(attempt, stopped, request.step, request)

    pipeline = grades.plan.pipeline
    shown = case._replace(draft=None) if case.draft and pipeline == "direct" else case
    session = _session(attempt) if run.models["answer"].keeps_state else ""
    try:
        converse(grades.exam.task, shown, PIPELINES[pipeline], send, repeat, session)
    except Unanswered:
        return


def _session(attempt: Attempt) -> str:
    """A model that may keep state cannot take up a conversation half way, so an unfinished one gets a new session."""
    grades, _, case, repeat = attempt
    for call in grades.journal.transcript(case.id, repeat):
        if call.step == "answer" and call.turn > len(case.then) and call.reply.is_usable:
            return call.session
    return os.urandom(8).hex()


def _misfired(grades: Gradebook, run: OpenRun) -> list[Attempt]:
    """Once for each case with a reply that is critical under an entry that a witness may dispute."""
    levels = ((one.id, one.held.under_entry if one.held else worst(one.findings)) for one in grades.finish().results)
    critical = {id for id, level in levels if level == "critical"}
    cases = (case for case in grades.exam.cases if case.id in critical and grades.audit.can_dispute(case))
    return [Attempt(grades, run, case, 1) for case in cases]


def _read_again(attempt: Attempt, stopped: threading.Event) -> None:
    exam = attempt.grades.exam
    with suppress(Unanswered):
        for number, case, _ in exam.turns(attempt.case._replace(draft=None)):
            request = Request(tuple(exam.blind_task.messages(case)), case, turn=number)
            _call(attempt, stopped, "second_reader", request)


def _graded(grades: Gradebook, run: OpenRun) -> list[Attempt]:
    judged = (result for result in grades.finish().results if result.judged)
    return [Attempt(grades, run, grades.exam.suite.cases[result.id], result.repeat) for result in judged]


def _judge(attempt: Attempt, stopped: threading.Event) -> None:
    grades, _, case, repeat = attempt
    task, last = grades.exam.task, grades.exam.turns(case)[-1]
    answer = answer_at(task, last, grades.journal.transcript(case.id, repeat), grades.plan.has_tools).reply
    if answer and isinstance(task, Judgeable):
        prompt = task.judge_prompt(last.case, last.entry, answer.text)
        with suppress(Unanswered):
            _call(attempt, stopped, "judge", Request((prompt,), last.case, repeat, "judge", last.number))


class Adviser(NamedTuple):
    """A model that is asked once the answers are graded."""

    step: Step
    choose: Callable[[Gradebook, OpenRun], list[Attempt]]
    ask: Callable[[Attempt, threading.Event], None]


ADVISERS = (Adviser("second_reader", _misfired, _read_again), Adviser("judge", _graded, _judge))
