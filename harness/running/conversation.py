"""The calls of one attempt: each of the customer's messages in turn, and the tools that the model uses on the way."""

from collections.abc import Callable

from harness.models.base import Request
from harness.records import Case, Json, Message, Reply, Step
from harness.running.pipelines import Pipeline
from harness.tasks.base import MAX_ROUNDS, Acting, AnyTask, as_message

Send = Callable[[Request], Reply]  # It raises, and so ends the attempt, if nothing could be built on the reply.


class Conversation:
    def __init__(
        self, task: AnyTask, case: Case, pipeline: Pipeline, send: Send, repeat: int = 1, session: str = ""
    ) -> None:
        self._task, self._pipeline, self._send = task, pipeline, send
        self._repeat, self._session = repeat, session
        self._turns: list[Json] = case.turns or []  # as a function gets them
        self._history = list(map(as_message, self._turns))  # as an API gets them
        self._said = ""  # by the customer, last
        self.replies: list[list[Reply]] = []  # of each turn

    def say(self, scripted: Case) -> None:
        """`scripted` is the case at this turn: it holds what the customer has said, but none of the model's words."""
        task, shown = self._task, scripted
        if self.replies:  # A reply joins the history only now, since most conversations end after one.
            self._remember(last := self.replies[-1][-1])
            self._turns = [*self._turns, {"role": "customer", "text": self._said}, {"role": "shop", "text": last.text}]
            shown = scripted._replace(turns=self._turns)
        prompt, self._said = task.prompt(scripted), scripted.input
        if prompt.role == "system":
            self._history.append(Message("user", scripted.input))
        self.replies.append(replies := [])
        while True:
            replies.append(reply := self._round(shown, (prompt, *self._history)))
            goes_on = reply.tool_calls and isinstance(task, Acting) and task.goes_on(reply)
            if not goes_on or len(replies) == MAX_ROUNDS:
                return
            self._remember(reply)

    def _remember(self, reply: Reply) -> None:
        """Adds a reply to the history, with the results of its tool calls."""
        if reply.is_usable:
            self._history.append(Message("assistant", reply.text, "", reply.tool_calls, reply.native))
        for call in reply.tool_calls:
            result = self._task.result_of(call) if isinstance(self._task, Acting) else "ok"
            self._history.append(Message("tool", result, tool_calls=(call,)))

    def _round(self, case: Case, messages: tuple[Message, ...]) -> Reply:
        turn, round, tools = len(self.replies), len(self.replies[-1]) + 1, self._task.suite.tools

        def ask(step: Step, last: Message) -> Reply:
            return self._send(
                Request((*messages[:-1], last), case, self._repeat, step, turn, round, tools, self._session)
            )

        return self._pipeline(case, messages[-1], ask)


def converse(task: AnyTask, case: Case, pipeline: Pipeline, send: Send, repeat: int = 1, session: str = "") -> None:
    conversation = Conversation(task, case, pipeline, send, repeat, session)
    for scripted in case.script():
        conversation.say(scripted)
