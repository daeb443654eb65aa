"""`comparison.html`: the verdicts and tables, and every case on which the runs differ, with each run's replies."""

from collections.abc import Callable, Iterator, Sequence

from harness.analysis.compare import ComparedRun, Comparison
from harness.grading.attempts import GradedRun
from harness.records import Case, Json, Result
from harness.reports import comparison as report
from harness.reports.pages import case_list, charts, html
from harness.reports.pages.attempts import MAX_ATTEMPTS, Attempts
from harness.reports.pages.embedded import embed
from harness.reports.wording import say

Reopen = Callable[[ComparedRun, set[str]], GradedRun]  # a run with its replies to at least these cases


class ComparedAttempts(Attempts):
    def __init__(self, graded: GradedRun, on_page: int, place: int) -> None:
        super().__init__(graded, on_page)
        self.place = place  # of the run in the comparison

    def record(self, case: Case, result: Result) -> Json:
        return super().record(case, result) | {"run": self.place}


def render(comparison: Comparison, reopen: Reopen) -> Iterator[str]:
    runs, every = comparison.runs, comparison.cases()
    per_case = sum(run.manifest.plan.repeat for run in runs)
    ids = every[: max(MAX_ATTEMPTS // per_case, 1)]
    headings = report.headings(comparison)
    cases = [_case(comparison, headings, id) for id in ids]
    facts: Json = {"runs": list(headings.values()), "cases": cases, "shared": {}, "goods": {}}
    data = embed(_attempts(runs, set(ids), len(ids) * per_case, reopen, facts), facts)
    left_out = say("page_cases_left_out", count=len(ids), total=len(every)) if len(ids) < len(every) else ""
    body = [
        html.render(report.verdict(comparison)),
        charts.by_run({comparison.labels[run]: run.figures.outcomes for run in runs}),
        html.render(report.figures(comparison)),
        case_list.render(say("compare_cases"), [_filter(comparison)], [left_out]),
    ]
    return html.page(report.title(comparison), "", body, data, "comparison.js")


def _case(comparison: Comparison, headings: dict[ComparedRun, str], id: str) -> Json:
    cells = (report.cell(run.records[id]) if id in run.records else None for run in comparison.runs)
    better = comparison.better(id)
    note = [say("page_better_in", runs=tuple(headings[run] for run in better))] if better else []
    return {
        "id": id,
        "cells": [cell and {"level": cell.key, "text": cell} for cell in cells],
        "better": [comparison.runs.index(run) for run in better],
        "note": " ".join([*note, *report.why_left_out(comparison, id)]),
    }


def _attempts(runs: Sequence[ComparedRun], ids: set[str], on_page: int, reopen: Reopen, facts: Json) -> Iterator[str]:
    """One run at a time, since large ones do not fit in memory together. Adds to `facts` what its calls refer to."""
    for place, run in enumerate(runs):
        attempts = ComparedAttempts(reopen(run, ids), on_page, place)
        facts["shared"] |= attempts.shared()
        facts["goods"] |= attempts.goods()
        yield from attempts.rows(result for result in attempts.graded.results if result.id in ids)
        del attempts


def _filter(comparison: Comparison) -> str:
    options = {
        str(place): say("page_option", name=comparison.labels[run], count=len(comparison.flips[run]))
        for place, run in enumerate(comparison.runs)
    }
    return case_list.choice("better", say("compare_better_in"), options)
