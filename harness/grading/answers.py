"""What a model answered at one turn. Where it acted by tools, that is the text which says the same."""

from collections.abc import Sequence
from typing import NamedTuple

from harness.grading.exam import Turn
from harness.records import ANSWERING, Finding, Reply, Transcript
from harness.tasks.base import CUT_OFF, MAX_ROUNDS, Acting, AnyTask, arguments_of


class TurnReply(NamedTuple):
    reply: Reply | None  # or the call that stopped the attempt; None: it was never asked for
    gaps: tuple[Finding, ...] = ()  # in its tool calls


def answer_at(task: AnyTask, turn: Turn, transcript: Transcript, has_tools: bool) -> TurnReply:
    """`has_tools`: the model was able to call them."""
    for call in reversed(transcript):
        if call.step in ANSWERING and call.turn == turn.number:
            break
    else:
        return TurnReply(None)
    if call.step != "answer":
        return TurnReply(None if call.reply.is_usable else call.reply)
    if not (has_tools or call.reply.tool_calls):
        return TurnReply(call.reply)
    replies = [
        [call.reply for call in transcript if call.step == "answer" and call.turn == number]
        for number in range(1, turn.number + 1)
    ]
    return from_replies(task, turn, replies, has_tools)


def from_replies(task: AnyTask, turn: Turn, replies: Sequence[Sequence[Reply]], has_tools: bool) -> TurnReply:
    """`replies` holds those of each turn so far."""
    last, rounds = replies[-1][-1], len(replies[-1])
    if not (has_tools and isinstance(task, Acting) and task.has_roles):
        return TurnReply(_whole_answer(task, last) or last)
    if not (last.is_usable or last.closes(rounds)):
        return TurnReply(last)
    if last.finish == "length":  # More calls may have been coming.
        return TurnReply(last, (CUT_OFF,))
    if task.goes_on(last) and rounds < MAX_ROUNDS:
        return TurnReply(None)
    text, _, gaps = task.enact(turn.case, turn.entry, replies)
    return TurnReply(last if text is None else Reply(text), gaps)


def _whole_answer(task: AnyTask, reply: Reply) -> Reply | None:
    """The arguments of a reply's one call, if they are an answer by themselves."""
    if len(reply.tool_calls) != 1 or not reply.is_usable:
        return None
    text = arguments_of(reply.tool_calls[0])
    gaps = task.read(text, reply.finish == "length").gaps
    return Reply(text, reply.finish, reply.error) if all(gap == CUT_OFF for gap in gaps) else None
