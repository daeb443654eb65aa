"""What a run would ask for."""

from collections.abc import Callable, Sequence
from functools import cache
from itertools import product

from harness.grading.exam import Exam
from harness.models.base import Request
from harness.records import Case, Message, Reply, Step
from harness.reports import terminal
from harness.reports.document import Table, printable
from harness.running.conversation import converse
from harness.running.pipelines import PIPELINES
from harness.store.journal import digest_of
from harness.tasks.judging import Judgeable

NOT_YET = Reply("(an earlier step's reply)")


Saved = Callable[[Step, str], Reply | None]  # one attempt's earlier replies, by step and digest


def preview(
    exam: Exam,
    pipelines: Sequence[str],
    attempts: int,
    judged: bool,
    prices: Sequence[float] | None,
    saved: Sequence[Saved],
) -> str:
    """`attempts` counts those at each case, over all models and repeats. `saved` has one for each, or none."""
    shared_tokens, calls, reused, total = cache(_tokens), 0, 0, 0.0
    times = 1 if saved else attempts
    for pipeline, case, find in product(pipelines, exam.cases, saved or [lambda step, digest: None]):
        for messages, is_reused in _requests(exam, pipeline, case, judged, find):
            reused += is_reused
            if not is_reused:
                calls += times
                total += times * sum(shared_tokens(one.shared) + _tokens(one.own) for one in messages)
    rows = [("Cases", f"{len(exam.cases):,}"), ("Calls", f"{'at least ' * bool(exam.suite.tools)}{calls:,}")]
    rows += [("Saved by reuse", f"{reused:,}")] if saved else []
    rows.append(("Input tokens", f"about {total:,.0f}"))
    if prices:
        rows.append(("Cost of the input", f"about {total * prices[0] / 1e6:.4f}, before caching"))
    remark = "Tokenizers differ: a small model may count Korean at up to three times this."
    overview = terminal.render([Table("Dry run: nothing was called or written", (), rows, remark)], colour=False)
    first, _ = _requests(exam, pipelines[0], exam.cases[0], False, lambda step, digest: None)[0]
    return f"{overview}\n\nThe first prompt:\n\n{printable(Request(first, exam.cases[0]).text)}"


def _requests(
    exam: Exam, pipeline: str, case: Case, judged: bool, find: Saved
) -> list[tuple[tuple[Message, ...], bool]]:
    """The messages of each call, and whether its reply is saved."""
    requests, answers = [], []

    def send(request: Request) -> Reply:
        reply = find(request.step, digest_of(request.messages, request.tools))
        requests.append((request.messages, reply is not None))
        answers.append(reply or NOT_YET)
        return answers[-1]

    converse(exam.task, case, PIPELINES[pipeline], send)
    if judged and case.id in exam.entries and isinstance(exam.task, Judgeable):
        last = exam.turns(case)[-1]
        send(Request((exam.task.judge_prompt(last.case, last.entry, answers[-1].text),), case, step="judge"))
    return requests


def _tokens(text: str) -> float:
    """A rough count: four ASCII characters a token, and one token for any other."""
    plain = len(text.encode("ascii", "ignore"))
    return plain / 4 + len(text) - plain
