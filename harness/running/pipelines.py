"""The ways to get an answer from a model. Each is a plain function of the calls that it makes."""

from collections.abc import Callable

from harness.records import Case, Message, Reply, Step

Ask = Callable[[Step, Message], Reply]  # It raises, and so ends the attempt, if no later step could use the reply.
Pipeline = Callable[[Case, Message, Ask], Reply]

REVIEW = """Do not answer the task yourself. Check the draft against the instructions above, and reply with \
one JSON object: {"comment": "what is wrong, if anything", "draft": "right" or "wrong"}"""
REVISE = """Give the final answer, in the form that the instructions above ask for. \
Keep the draft if it is right, and correct it if it is wrong."""


def direct(case: Case, prompt: Message, ask: Ask) -> Reply:
    return ask("answer", prompt)


def rewrite(case: Case, prompt: Message, ask: Ask) -> Reply:
    return ask("answer", _add(_with_draft(case, prompt, ask), "What to do", REVISE))


def review(case: Case, prompt: Message, ask: Ask) -> Reply:
    drafted = _with_draft(case, prompt, ask)
    comment = ask("review", _add(drafted, "What to do", REVIEW))
    return ask("answer", _add(_add(drafted, "Review of the draft", comment.text), "What to do", REVISE))


PIPELINES: dict[str, Pipeline] = {"direct": direct, "rewrite": rewrite, "review": review}


def _with_draft(case: Case, prompt: Message, ask: Ask) -> Message:
    """A case that carries no draft has the model write one first."""
    return _add(prompt, "Draft answer", ask("draft", prompt).text if case.draft is None else case.draft)


def _add(prompt: Message, title: str, text: str) -> Message:
    return prompt._replace(own=f"{prompt.own}\n\n## {title}\n{text}")
