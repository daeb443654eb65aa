"""What the model has been asked, what came of it, and how many calls are left."""

from collections import defaultdict, deque
from collections.abc import Callable, Sequence
from typing import NamedTuple

from harness.hunting.writer import Written
from harness.records import Json

MAX_UNGRADED = 30  # If none of so many replies can be graded, further calls would be wasted.
USUAL_ROUNDS = 2  # with tools: one call that acts, and one that answers its result


class Grade(NamedTuple):
    kind: str | None  # of the critical finding, if there is one
    unverified: bool = False
    calls: int | None = None  # None: one for each of the customer's messages


# Takes cases, each with its entry and how often it has been asked before, and gives a grade for each.
# None is for a case that was not asked to its end, and ends the hunt.
Examine = Callable[[list[tuple[Json, Json, int]]], Sequence[Grade | None]]


class CallLog:
    """`max_rounds` is the most calls that one message can take, which with tools is more than one."""

    def __init__(self, examine: Examine, calls: int, max_rounds: int = 1) -> None:
        self._examine, self._calls, self._max_rounds = examine, calls, max_rounds
        self.spent = self._turns = 0
        self._has_ended = False
        self.asked: dict[str, Written] = {}
        self._grades: dict[str, list[Grade]] = defaultdict(list)

    @property
    def left(self) -> int:
        """About how many more messages can be asked; exactly, where each takes one call."""
        rounds = self.spent / self._turns if self._turns else USUAL_ROUNDS
        spare = 0 if self._has_ended else self._calls - self.spent - (self._max_rounds - 1)
        return max(0, int(spare / min(max(rounds, 1), self._max_rounds) + 0.5))

    def ask(self, batch: Sequence[Written]) -> None:
        """Asks as much of the batch as the calls allow. No case is begun that might have to be cut short."""
        waiting = deque(batch)
        while waiting and not self._has_ended:
            room, wave = self._calls - self.spent, []
            while waiting and (most := waiting[0].turns * self._max_rounds) <= room:
                room -= most
                wave.append(waiting.popleft())
            if wave:
                self._ask_together(wave)
            else:
                waiting.popleft()

    def _ask_together(self, wave: list[Written]) -> None:
        requests = [
            (written.case, written.entry, len(self.grades(written)) + wave[:at].count(written))
            for at, written in enumerate(wave)
        ]
        for written, grade in zip(wave, self._examine(requests), strict=True):
            if grade is None:
                self._has_ended = True
                continue
            self.spent += grade.calls or written.turns
            self._turns += written.turns
            self.asked.setdefault(written.identity, written)
            self._grades[written.identity].append(grade)
        if len(self.asked) >= MAX_UNGRADED and not any(map(self.is_graded, self.asked.values())):
            self._has_ended = True

    def grades(self, written: Written) -> list[Grade]:
        return self._grades[written.identity]

    def is_graded(self, written: Written) -> bool:
        return any(grade.kind or not grade.unverified for grade in self.grades(written))

    def misfires(self, written: Written) -> list[Grade]:
        return [grade for grade in self.grades(written) if grade.kind]
