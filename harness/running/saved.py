"""Calls outside a run, saved as they arrive so that none is paid for twice."""

import threading
from collections.abc import Callable, Sequence
from itertools import accumulate
from pathlib import Path

from harness.files import digest
from harness.models.base import Model, Request
from harness.records import Reply
from harness.running.pool import Pool
from harness.store.journal import Attempt, Journal, read_journal

Progress = Callable[[int, int], None]  # calls done, calls in all


def ask_saved(
    model: Model, requests: Sequence[Request], path: Path, concurrency: int | None, progress: Progress
) -> list[Reply]:
    """A reply to each request. Those that the journal at `path` holds, for this model and prompt, are not asked."""
    path.touch()
    saved = read_journal(path)
    named = [((f"{request.case.id} {digest([model.name, *request.prompt])}", 1), request) for request in requests]
    missing = {at: request for at, request in named if at not in saved or saved[at][request.step].is_missing}
    journal = Journal(path)

    def ask(attempt: Attempt, _: threading.Event) -> None:
        step, reply = missing[attempt].step, model.ask(missing[attempt])
        journal.append(attempt, step, reply)
        saved[attempt] = {step: reply}

    pool = Pool(ask, iter(missing))
    try:
        for done in accumulate(map(len, pool.run(concurrency or model.concurrency))):
            progress(done, len(missing))
    finally:
        pool.stopped.set()
        journal.close()
        model.close()
    return [saved[at][request.step] for at, request in named]
