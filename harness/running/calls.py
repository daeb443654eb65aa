"""One call: found in the journal, or else asked for and saved before anything else is done with it."""

import threading
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from itertools import accumulate
from pathlib import Path

from harness.files import digest
from harness.models.base import Model, Request
from harness.records import Case, Halt, Message, Reply, Step
from harness.running.pool import Pool
from harness.store.journal import AttemptId, Journal, digest_of

Models = Mapping[Step, Model]  # which model takes which step; a step without one is not asked for
OnProgress = Callable[[int, int], None]  # how many are done, and how many there are


class Unanswered(Exception):
    """A call gave nothing that a later step could build on."""


def ask(model: Model, journal: Journal, attempt: AttemptId, step: Step, request: Request) -> Reply:
    """Raises Halt if no further call can succeed, and Unanswered if the run has stopped."""
    request_digest = digest_of(request.messages)
    if saved := journal.find(attempt, step, request_digest):
        return saved
    halt = None
    try:
        reply = model.ask(request)
    except Halt as error:
        reply, halt = Reply("", "failed", str(error)), error
    if not journal.append(attempt, step, request.messages, request_digest, reply):
        raise Unanswered
    if halt:
        raise halt
    return reply


def ask_each(
    model: Model,
    step: Step,
    prompts: Sequence[tuple[Case, Message]],
    path: Path,
    concurrency: int | None,
    progress: OnProgress,
) -> list[Reply]:
    """Calls outside a run. Those that the journal at `path` holds, for this model and prompt, are not made again."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.touch()
    replies: dict[int, Reply] = {}

    def ask_one(at: int, _: threading.Event) -> None:
        case, prompt = prompts[at]
        attempt = f"{case.id} {digest([model.name, prompt.shared, prompt.own])}", 1
        replies[at] = ask(model, journal, attempt, step, Request((prompt,), case._replace(draft=None), 1, step))

    with closing(Journal(path)) as journal, closing(model), closing(Pool(ask_one, iter(range(len(prompts))))) as pool:
        for done in accumulate(map(len, pool.run(0 if model.instant else concurrency or model.concurrency))):
            progress(done, len(prompts))
    return [replies[at] for at in range(len(prompts))]
