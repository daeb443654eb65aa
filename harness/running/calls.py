"""One call: found in the journal, or else asked for and saved before anything else is done with it."""

import threading
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from itertools import accumulate
from pathlib import Path

from harness.files import digest
from harness.models.base import Model, Request
from harness.records import Call, Case, Halt, Message, Reply, Step
from harness.running.pool import Pool
from harness.running.spending import Budget
from harness.store.journal import AttemptId, Journal, digest_of

Models = Mapping[Step, Model]  # which model takes which step; a step without one is not asked for
OnProgress = Callable[[int, int], None]  # how many are done, and how many there are
NO_REPLY = Reply("")
NO_LIMIT = Budget()


class Unanswered(Exception):
    """A call gave nothing that a later step could build on."""


def ask(
    model: Model,
    journal: Journal,
    attempt: AttemptId,
    step: Step,
    request: Request,
    budget: Budget = NO_LIMIT,
    reusable: Callable[[str], Reply | None] | None = None,
) -> Reply:
    """Raises Halt if no further call can succeed, and Unanswered if the run has stopped."""
    messages, case, _, _, turn, round, tools, session = request
    call = Call(step, digest_of(messages, tools), NO_REPLY, 0, turn, round, session if case.then or turn > 1 else "")
    if saved := journal.find(attempt, call):
        return saved
    halt, reply = None, reusable(call.digest) if reusable else None
    if reply is None:
        budget.allow_call()
        try:
            reply = model.ask(request)
        except Halt as error:
            reply, halt = Reply("", "failed", str(error)), error
    if not journal.append(attempt, call, reply, messages, tools, is_free=model.instant):
        raise Unanswered
    if halt:
        raise halt
    if not reply.reused:
        budget.pay(model, reply)
    return reply


def ask_each(
    model: Model,
    step: Step,
    prompts: Sequence[tuple[Case, Sequence[Message]]],
    path: Path,
    concurrency: int | None,
    progress: OnProgress,
) -> list[Reply]:
    """Calls outside a run. Those that the journal at `path` holds, for this model and prompt, are not made again."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.touch()
    names = [f"{case.id} {_digest(model, messages)}" for case, messages in prompts]
    distinct = dict(zip(names, prompts, strict=True))
    first_turns = {case.id: case for case, _ in reversed(prompts)}
    replies: dict[str, Reply] = {}

    def ask_one(name: str, _: threading.Event) -> None:
        case, messages = distinct[name]
        turn = 1 + len(case.turns or ()) - len(first_turns[case.id].turns or ())
        request = Request(tuple(messages), case._replace(draft=None), step=step, turn=turn)
        replies[name] = ask(model, journal, (name, 1), step, request)

    with closing(Journal(path)) as journal, closing(model), closing(Pool(ask_one, iter(distinct))) as pool:
        for done in accumulate(map(len, pool.run(0 if model.instant else concurrency or model.concurrency))):
            progress(done, len(distinct))
    return [replies[name] for name in names]


def _digest(model: Model, messages: Sequence[Message]) -> str:
    return digest([model.name, *(part for message in messages for part in (message.shared, message.own))])
