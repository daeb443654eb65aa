"""Asking a model to propose entries for bare messages."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from harness.api.options import Options
from harness.grading.exam import Exam
from harness.models.base import Request
from harness.records import Case, Reply
from harness.review.proposals import write_proposals
from harness.running.calls import OnProgress, ask_each


class Proposed(NamedTuple):
    remarks: int  # how many messages have one
    errors: list[str]  # of the calls that failed


class Proposer:
    def __init__(self, exam: Exam, model: str, options: Options, sheet: Path) -> None:
        self._exam, self._sheet, self._concurrency = exam, sheet, options.concurrency
        self._model = options.open_models(exam, model)["answer"]
        # Where replies are kept, so that none is paid for twice.
        self.journal = None if self._model.instant else sheet.with_suffix(".replies.jsonl")

    def write_sheet(self, cases: Sequence[Case], progress: OnProgress) -> Proposed:
        replies = self._ask([turn for case in cases for turn in case.script()], progress)
        remarks = write_proposals(self._sheet, self._exam, cases, replies)
        return Proposed(remarks, [reply.error for reply in replies if reply.finish == "failed"])

    def _ask(self, cases: list[Case], progress: OnProgress) -> list[Reply]:
        prompts = ((case, self._exam.blind_task.messages(case)) for case in cases)
        if self.journal:
            return ask_each(self._model, "answer", list(prompts), self.journal, self._concurrency, progress)
        return [self._model.ask(Request(tuple(messages), case)) for case, messages in prompts]
