"""What a run would ask for."""

from collections.abc import Sequence
from functools import cache

from harness.grading.exam import Exam
from harness.records import Case, Message, Reply, Step
from harness.reports import terminal
from harness.reports.document import Table, printable
from harness.running.pipelines import PIPELINES
from harness.tasks.judging import Judgeable

NOT_YET = Reply("(an earlier step's reply)")


def preview(exam: Exam, pipelines: Sequence[str], attempts: int, judged: bool, prices: Sequence[float] | None) -> str:
    """`attempts` counts those at each case, over all models and repeats."""
    shared_tokens, calls, total = cache(_tokens), 0, 0.0
    for pipeline in pipelines:
        for case in exam.cases:
            for prompt in _prompts(exam, pipeline, case, judged):
                calls += attempts
                total += attempts * (shared_tokens(prompt.shared) + _tokens(prompt.own))
    rows = [("Cases", f"{len(exam.cases):,}"), ("Calls", f"{calls:,}"), ("Input tokens", f"about {total:,.0f}")]
    if prices:
        rows.append(("Cost of the input", f"about {total * prices[0] / 1e6:.4f}, before caching"))
    remark = "Tokenizers differ: a small model may count Korean at up to three times this."
    overview = terminal.render([Table("Dry run: nothing was called or written", (), rows, remark)], colour=False)
    first = _prompts(exam, pipelines[0], exam.cases[0], False)[0]
    return f"{overview}\n\nThe first prompt:\n\n{printable(first.text)}"


def _prompts(exam: Exam, pipeline: str, case: Case, judged: bool) -> list[Message]:
    prompts = []

    def ask(step: Step, prompt: Message) -> Reply:
        prompts.append(prompt)
        return NOT_YET

    PIPELINES[pipeline](case, exam.task.prompt(case), ask)
    if judged and case.id in exam.entries and isinstance(exam.task, Judgeable):
        prompts.append(exam.task.judge_prompt(case, exam.entries[case.id], NOT_YET.text))
    return prompts


def _tokens(text: str) -> float:
    """A rough count: four ASCII characters a token, and one token for any other."""
    plain = len(text.encode("ascii", "ignore"))
    return plain / 4 + len(text) - plain
