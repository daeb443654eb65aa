"""How a person writes a key entry: as rows of a sheet, or typed on one line."""

import json
from abc import ABC, abstractmethod
from collections.abc import Mapping
from contextlib import suppress

from harness.files import dumps
from harness.records import Case, Facts, InputError, Json
from harness.tasks.base import AnyTask, Proposing

Row = dict[str, str]  # the cells of those columns that the sheet has


class Form:
    """One cell, which holds a right reply or else the entry as JSON. That suits most tasks."""

    # Each column, with its other headers.
    columns: Mapping[str, str] = {"answer": "target label expected summary 정답 답 라벨 분류 요약"}
    worded: tuple[str, ...] = ("answer",)  # the columns that may repeat a customer's words
    aids: tuple[str, ...] = ()  # the columns that only help a person to read the others
    example = "as a model should reply, or the entry as JSON"

    def __init__(self, task: AnyTask) -> None:
        self.task = task

    def to_rows(self, entry: Json) -> list[Row]:
        words = next(iter(entry.values()))
        with suppress(InputError):
            if isinstance(words, str) and self.typed(words) == entry:
                return [{"answer": words}]
        return [{"answer": dumps(entry)}]

    def is_unsure(self, entry: Json) -> bool:
        """Whether a proposal may only mean that its author could not read the message."""
        return False

    def doubts(self, entry: Json) -> list[Facts]:
        """What a person should look at in a proposal, besides what the audit finds."""
        return []

    def mend(self, row: Row) -> tuple[Row, list[str]]:
        """A row without its aids and with a spreadsheet's damage undone, and what a person should know of that."""
        return row, []

    def from_rows(self, rows: list[Row]) -> Json:
        answers = {row["answer"] for row in rows if row["answer"]}
        if len(answers) != 1:
            raise InputError("the message has several answers; keep one")
        return self.typed(answers.pop())

    def typed(self, text: str) -> Json:
        """The entry, without its id, that a person means. Raises InputError."""
        if not text.strip():
            raise InputError(f"the answer is empty; write it {self.example}")
        if not text.lstrip().startswith("{"):
            return self.from_words(text.strip())
        try:
            entry: Json = json.loads(text, parse_constant=str)
        except (ValueError, RecursionError) as error:
            raise InputError(f"the answer is not valid JSON ({error}); write it {self.example}") from None
        return entry

    def from_words(self, text: str) -> Json:
        if not isinstance(self.task, Proposing):
            raise InputError("this task cannot make an entry from an answer; write the entry as JSON")
        answer, _, gaps = self.task.read(text, False)
        if gaps or (entry := self.task.propose(answer)) is None:
            raise InputError(f"the answer cannot be read; write it {self.example}")
        return entry

    def merge(self, old: Json, new: Json, case: Case) -> Json:
        """`new`, with the fields of `old` that are the user's own."""
        return old | new


class HasForm(ABC):
    """A task whose entries take more than one cell."""

    @abstractmethod
    def form(self) -> Form: ...


def form_of(task: AnyTask) -> Form:
    return task.form() if isinstance(task, HasForm) else Form(task)
