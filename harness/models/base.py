"""The protocol that every model adapter meets."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection
from pathlib import Path
from typing import Any, NamedTuple

from harness.files import dumps
from harness.records import Case, Json, Message, Reply, Step, Text

SPEAKERS = {"user": "Customer: ", "assistant": "Shop: "}


class Request(NamedTuple):
    messages: tuple[Message, ...]
    case: Case  # only `case.visible()` may reach a model
    repeat: int = 1
    step: Step = "answer"
    turn: int = 1  # which of the customer's messages it answers
    round: int = 1  # which call of that turn it is; a tool's result leads to another
    tools: tuple[Json, ...] = ()  # in the shape of OpenAI's chat API: {"type": "function", "function": {…}}
    session: str = ""  # new each time that an attempt starts or starts over

    @property
    def text(self) -> str:
        """For a model that takes one text."""
        if len(self.messages) == 1:
            return self.messages[0].text
        return "\n\n".join(SPEAKERS.get(message.role, "") + message.text for message in self.messages)


class CallOptions(NamedTuple):
    """What the user says about calls. None: the user did not set it."""

    baseline: Callable[[Case], str] | None = None  # the task's rule-based reader
    base_url: str | None = None
    body: str | None = None
    max_tokens: int | None = None
    temperature: float | None = None
    params: Json | None = None  # passed through into the request body
    timeout: float = 120.0
    retries: int = 3
    reply_fields: Collection[str] = ()  # names that the suite reads or ignores in a reply


class Model(ABC):
    """Built from its spec and CallOptions. That raises InputError for bad usage, and calls nothing."""

    name: str  # the spec as it may be stored and shown: without secrets
    vendor = ""  # who made the model, where that is known
    remark: Text = ""  # what a reader of the report must know about this model
    made_by: Path | None = None  # the folder that its saved replies lie in
    elsewhere = False  # a provider's API at another address than its default
    instant = False  # answers without waiting, so threads would only slow it
    keeps_state = False  # it may remember a conversation by itself
    server = ""  # a hash of a provider's address; only a provider's replies can be reused
    takes_tools = False  # whether `tools` reach it
    own_catalog = False  # the user's pipeline, which does not depend on our prompt
    concurrency = 8  # calls in flight, unless the user says otherwise

    @abstractmethod
    def ask(self, request: Request) -> Reply:
        """One call with its retries, from any thread. A failure is a Reply; only Halt is raised."""

    def check_carries(self, case: Case) -> None:  # noqa: B027 (most adapters carry all)
        """Raises InputError if part of this case could not reach the model."""

    def close(self) -> None:  # noqa: B027 (most adapters hold nothing)
        """End waits and child processes, from any thread. Calls in flight may then fail."""


def as_text(value: Any) -> str:
    """Text as it is, null as nothing, and any other value as JSON."""
    if value is None:
        return ""
    return value if isinstance(value, str) else dumps(value)
