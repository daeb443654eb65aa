"""The calls that make one attempt, and the prompt of each."""

from collections.abc import Mapping

from harness.records import Case, Prompt, Reply, Step
from harness.repair import Unreadable, extract
from harness.tasks.exam import Exam

PIPELINES: dict[str, tuple[Step, ...]] = {
    "direct": ("answer",),
    "rewrite": ("draft", "answer"),
    "review": ("draft", "review", "answer"),
}
REVIEW = """Do not answer the task yourself. Check the draft against the instructions above, and reply with \
one JSON object: {"comment": "what is wrong, if anything", "draft": "right" or "wrong"}"""
REVISE = """Give the final answer, in the form that the instructions above ask for. \
Keep the draft if it is right, and correct it if it is wrong."""


def steps(pipeline: str, case: Case) -> tuple[Step, ...]:
    """A case that carries no draft has the model write one first."""
    return tuple(step for step in PIPELINES[pipeline] if step != "draft" or case.draft is None)


def is_usable(reply: Reply | None) -> bool:
    """Whether a later step can build on this reply."""
    return reply is not None and reply.finish in ("stop", "length") and bool(reply.text.strip())


def can_judge(exam: Exam, case: Case, saved: Mapping[Step, Reply]) -> bool:
    return is_usable(saved.get("answer")) and saved["answer"].finish == "stop" and exam.sound_entry(case.id) is not None


def draft_of(case: Case, saved: Mapping[Step, Reply]) -> Reply | None:
    return saved.get("draft") if case.draft is None else Reply(case.draft)


def prompt_for(exam: Exam, pipeline: str, case: Case, step: Step, saved: Mapping[Step, Reply]) -> Prompt:
    """`saved` holds the attempt's earlier steps."""
    if step == "judge":
        return exam.task.judge_prompt(case, exam.entries[case.id], saved["answer"].text)
    prompt = exam.task.prompt(case)
    if pipeline == "direct" or step in ("draft", "second_reader") or not (draft := draft_of(case, saved)):
        return prompt
    sections = {"Draft answer": draft.text}
    if step == "answer" and "review" in saved:
        sections["Review of the draft"] = saved["review"].text
    sections["What to do"] = REVIEW if step == "review" else REVISE
    return prompt._replace(own=prompt.own + "".join(f"\n\n## {title}\n{text}" for title, text in sections.items()))


def reviewer_approves(review: str) -> bool | None:
    """None: the review gives no verdict that can be read."""
    try:
        verdict = extract(review, lambda value: isinstance(value, dict) and "draft" in value).value.get("draft")
    except Unreadable:
        return None
    return {"right": True, "wrong": False}.get(str(verdict).strip().lower())
