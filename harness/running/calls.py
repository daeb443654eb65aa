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
    reusable: Callable[[str], Reply | None] = lambda digest: None,
) -> Reply:
    """Raises Halt if no further call can succeed, and Unanswered if the run has stopped."""
    session = request.session if request.case.then or request.turn > 1 else ""
    call = Call(step, digest_of(request.messages, request.tools), NO_REPLY, 0, request.turn, request.round, session)
    if saved := journal.find(attempt, call):
        return saved
    halt = None
    if (reply := reusable(call.digest)) is None:
        budget.allow_call()
        try:
            reply = model.ask(request)
        except Halt as error:
            reply, halt = Reply("", "failed", str(error)), error
    if not journal.append(attempt, Call(step, call.digest, reply, *call[3:]), request.messages, request.tools):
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
    replies: dict[int, Reply] = {}
    first_turns = {case.id: case for case, _ in reversed(prompts)}

    def ask_one(at: int, _: threading.Event) -> None:
        case, messages = prompts[at]
        attempt = f"{case.id} {digest([model.name, *(part for one in messages for part in (one.shared, one.own))])}", 1
        turn = 1 + len(case.turns or ()) - len(first_turns[case.id].turns or ())
        replies[at] = ask(
            model, journal, attempt, step, Request(tuple(messages), case._replace(draft=None), 1, step, turn)
        )

    with closing(Journal(path)) as journal, closing(model), closing(Pool(ask_one, iter(range(len(prompts))))) as pool:
        for done in accumulate(map(len, pool.run(0 if model.instant else concurrency or model.concurrency))):
            progress(done, len(prompts))
    return [replies[at] for at in range(len(prompts))]
