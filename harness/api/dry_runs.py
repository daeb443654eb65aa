"""Counting the calls and tokens of a run without making it."""

from collections.abc import Callable
from functools import cache, partial
from itertools import product

from harness.api import plans
from harness.api.options import Options
from harness.grading.exam import Exam
from harness.models.base import Request
from harness.records import Case, Message, Reply, Step
from harness.reports.dry_run import render
from harness.running.conversation import converse
from harness.running.pipelines import PIPELINES
from harness.store.journal import digest_of
from harness.store.manifest import Gate
from harness.tasks.judging import Judgeable

NOT_YET = Reply("(an earlier step's reply)")

Saved = Callable[[Step, str], Reply | None]  # one attempt's earlier replies, by step and digest


def preview(exam: Exam, options: Options) -> str:
    gate = options.gate(Gate())
    plans.budget_of(options, gate)  # to refuse what the run would refuse
    saved = _saved_replies(exam, options)
    # With nothing to reuse, all attempts at a case are alike, so one is counted for all.
    times = 1 if saved else len(options.model) * (options.repeat or 1)
    shared_tokens = cache(_tokens)
    calls, reused, tokens = 0, 0, 0.0
    for pipeline, case, find in product(options.pipeline, exam.cases, saved or [_nothing_saved]):
        for messages, is_reused in _requests(exam, pipeline, case, bool(options.judge), find):
            if is_reused:
                reused += 1
            else:
                calls += times
                tokens += times * sum(shared_tokens(one.shared) + _tokens(one.own) for one in messages)
    cost = tokens * gate.prices[0] / 1e6 if gate.prices else None
    first, _ = _requests(exam, options.pipeline[0], exam.cases[0], False, _nothing_saved)[0]
    return render(exam, calls, reused if saved else None, tokens, cost, Request(first, exam.cases[0]).text)


def _saved_replies(exam: Exam, options: Options) -> list[Saved]:
    """For each model and repeat. Only for --reuse is a model opened, which may need its key."""
    if not (reuse := plans.reuse_of(options)):
        return []
    repeats = range(1, (options.repeat or 1) + 1)
    manifests = (plans.manifest_of(options, exam, options.open_models(exam, spec), "review") for spec in options.model)
    return [partial(reuse.find, manifest, repeat=repeat) for manifest in manifests for repeat in repeats]


def _nothing_saved(step: Step, digest: str) -> None:
    return None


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
