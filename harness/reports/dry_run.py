"""What a run would ask for."""

from harness.grading.exam import Exam
from harness.reports import terminal
from harness.reports.document import Table, printable
from harness.reports.wording import say


def render(exam: Exam, calls: int, reused: int | None, tokens: float, cost: float | None, first_prompt: str) -> str:
    rows = [
        (say("figure_cases"), f"{len(exam.cases):,}"),
        (say("figure_calls"), say("calls_at_least" if exam.suite.tools else "usage_calls", calls=calls)),
    ]
    if reused is not None:
        rows.append((say("figure_saved"), f"{reused:,}"))
    rows.append((say("figure_tokens"), say("tokens_about", count=tokens)))
    if cost is not None:
        rows.append((say("figure_cost"), say("cost_about", cost=cost)))
    overview = terminal.render([Table(say("heading_dry_run"), (), rows, say("tokenizers_differ"))], colour=False)
    return f"{overview}\n\n{say('the_first_prompt')}\n\n{printable(first_prompt)}"
