"""What a run would ask for."""

from collections.abc import Sequence
from functools import cache

from harness.records import Reply, Step, Table
from harness.tasks.exam import Exam
from harness.tasks.steps import prompt_for, steps

NOT_YET: dict[Step, Reply] = dict.fromkeys(("draft", "review", "answer"), Reply("(an earlier step's reply)"))


def tokens(text: str) -> float:
    """A rough count: four ASCII characters a token, and one token for any other."""
    plain = len(text.encode("ascii", "ignore"))
    return plain / 4 + len(text) - plain


def estimate(exam: Exam, pipeline: str, judged: bool) -> tuple[int, float]:
    """The calls and input tokens of one attempt at every case."""
    shared_tokens, calls, total = cache(tokens), 0, 0.0
    for case in exam.cases:
        judge: tuple[Step, ...] = ("judge",) if judged and exam.sound_entry(case.id) is not None else ()
        for step in (*steps(pipeline, case), *judge):
            prompt = prompt_for(exam, pipeline, case, step, NOT_YET)
            calls, total = calls + 1, total + shared_tokens(prompt.shared) + tokens(prompt.own)
    return calls, total


def overview(exam: Exam, pipelines: Sequence[str], attempts: int, judged: bool, price: float | None) -> Table:
    """`attempts` counts those at each case, over all models and repeats."""
    estimates = [estimate(exam, pipeline, judged) for pipeline in pipelines]
    calls, total = (attempts * sum(column) for column in zip(*estimates, strict=True))
    rows = [
        ("Cases", f"{len(exam.cases):,}"),
        ("Calls", f"{calls:,}"),
        ("Input tokens", f"about {total:,.0f}"),
    ]
    if price is not None:
        rows.append(("Cost of the input", f"about {total * price / 1e6:.4f}, before caching"))
    remark = "Tokenizers differ: a small model may count Korean at up to three times this."
    return Table("Dry run: nothing was called or written", (), rows, remark)


def first_prompt(exam: Exam, pipeline: str) -> str:
    case = exam.cases[0]
    return prompt_for(exam, pipeline, case, steps(pipeline, case)[0], {}).text
