"""What the model has been asked, what came of it, and how many calls are left."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import NamedTuple

from harness.hunting.writer import Written
from harness.records import Json


class Verdict(NamedTuple):
    kind: str | None  # of the critical finding, if there is one
    got: str = ""
    unverified: bool = False


# Takes cases, each with its entry and how often it has been asked before, and gives a verdict for each.
Examine = Callable[[list[tuple[Json, Json, int]]], list[Verdict]]


class Ledger:
    def __init__(self, examine: Examine, calls: int) -> None:
        self._examine = examine
        self.left = calls
        self.asked: dict[str, Written] = {}
        self._verdicts: dict[str, list[Verdict]] = defaultdict(list)

    def ask(self, batch: Sequence[Written]) -> None:
        """Asks as much of the batch as the calls allow."""
        sent: list[str] = []
        requests = []
        for written in batch:
            if written.calls <= self.left:
                self.left -= written.calls
                repeat = len(self.verdicts(written)) + sent.count(written.identity)
                requests.append((written.case, written.entry, repeat))
                sent.append(written.identity)
                self.asked.setdefault(written.identity, written)
        for identity, verdict in zip(sent, self._examine(requests) if requests else [], strict=True):
            self._verdicts[identity].append(verdict)

    def verdicts(self, written: Written) -> list[Verdict]:
        return self._verdicts[written.identity]

    def misfires(self, written: Written) -> list[Verdict]:
        return [verdict for verdict in self.verdicts(written) if verdict.kind]
