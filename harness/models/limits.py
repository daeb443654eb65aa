"""The bounds on any call: how long it may take, and how much it may bring back."""

from collections.abc import Callable
from queue import Empty, SimpleQueue
from threading import Thread
from typing import TypeVar

Value = TypeVar("Value")

MAX_REPLY_BYTES = 4 * 2**20
TOO_LARGE = f"the reply is over the limit of {MAX_REPLY_BYTES >> 20} MB"
EXIT_SECONDS = 5.0  # for a plug-in to finish once it is no longer needed
STOPPED = "the run was stopped before this call ended"


def too_slow(timeout: float) -> str:
    return f"timed out: no whole reply within {timeout:g} s; raise --timeout if the model needs longer"


def within(seconds: float, work: Callable[[], Value]) -> Value:
    """Wait for work that cannot be interrupted. On TimeoutError it is left to end by itself."""
    outcomes: SimpleQueue[Value | BaseException] = SimpleQueue()

    def run() -> None:
        try:
            outcomes.put(work())
        except BaseException as error:
            outcomes.put(error)

    Thread(target=run, daemon=True).start()
    try:
        outcome = outcomes.get(timeout=seconds)
    except Empty:
        raise TimeoutError("timed out") from None
    if isinstance(outcome, BaseException):
        raise outcome
    return outcome
