"""What a run would ask for."""

from collections.abc import Callable, Sequence
from functools import cache
from itertools import product

from harness.grading.exam import Exam
from harness.models.base import Request
from harness.records import Case, Message, Reply, Step
from harness.reports import terminal
from harness.reports.document import Table, printable
from harness.reports.wording import say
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
    rows = [(say("figure_cases"), f"{len(exam.cases):,}")]
    rows.append((say("figure_calls"), say("calls_at_least" if exam.suite.tools else "usage_calls", calls=calls)))
    rows += [(say("figure_saved"), f"{reused:,}")] if saved else []
    rows.append((say("figure_tokens"), say("tokens_about", count=total)))
    if prices:
        rows.append((say("figure_cost"), say("cost_about", cost=total * prices[0] / 1e6)))
    overview = terminal.render([Table(say("heading_dry_run"), (), rows, say("tokenizers_differ"))], colour=False)
    first, _ = _requests(exam, pipelines[0], exam.cases[0], False, lambda step, digest: None)[0]
    return f"{overview}\n\n{say('the_first_prompt')}\n\n{printable(Request(first, exam.cases[0]).text)}"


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
