"""The hunt: ask widely, shrink what misfires, and look around it. The seed and the verdicts decide every step."""

from collections import Counter
from collections.abc import Collection, Hashable, Iterable, Iterator
from itertools import takewhile
from typing import NamedTuple

from harness.catalog.items import Catalog
from harness.hunting.causes import Cause, cause_of, explains
from harness.hunting.composer import Composer
from harness.hunting.ledger import Examine, Ledger
from harness.hunting.shrinking import simplifications
from harness.hunting.stock import Pairs
from harness.hunting.writer import Written
from harness.records import Json

BATCH = 16
REPEATS = 2  # of each shortest form, after the call that found it
CALLS_PER_MISFIRE = 12  # what it usually takes to shrink one and ask again
MAX_SHRINKING_CALLS = 30
RESERVED_SHARE = 1 / 3  # of the calls, at most


class Misfire(NamedTuple):
    case: Json
    entry: Json
    kind: str
    hazards: list[str]
    asked: int  # how often this very message was
    reproduced: int  # how often it misfired
    first: int  # how often it had been asked before it first did


class Tally(NamedTuple):
    name: str
    tried: int  # distinct cases with this hazard whose reply could be graded
    misfired: int


class Outcome(NamedTuple):
    calls: int
    misfires: list[Misfire]  # one for each cause, shortest first
    hazards: list[Tally]  # all that the catalog can carry
    unverified: int  # verdicts


def hunt(
    catalog: Catalog,
    seed: int,
    calls: int,
    examine: Examine,
    untested_skus: Iterable[str] = (),
    without_hazards: Collection[str] = (),
    max_rounds: int = 1,
    pairs: Pairs = (),
) -> Outcome:
    composer = Composer(catalog, seed, without=without_hazards, pairs=pairs)
    untested, ranked = set(untested_skus), [item.sku for item in composer.stock.ranked]
    composer.stock.want(sorted(ranked, key=lambda sku: sku not in untested))
    return _Search(composer, Ledger(examine, calls, max_rounds)).run()


class _Search:
    def __init__(self, composer: Composer, ledger: Ledger) -> None:
        self.composer, self.ledger, self.calls = composer, ledger, ledger.left
        self.plainest = [item.sku for item in composer.stock.plainest()]
        self.pending: list[Written] = []  # misfires that nothing found so far explains
        self.shrunk: list[Written] = []
        self.shortest: dict[Cause, Written] = {}

    def run(self) -> Outcome:
        mixes = self.composer.mixes()
        self._explore(self.composer.cover(room=self.calls // 2))
        self._explore(takewhile(lambda _: self.composer.stock.wanted, mixes))
        self._settle()
        onward = self._onward(mixes)
        while self._ask_batch(onward):
            self._settle()
        return self._outcome()

    def _explore(self, cases: Iterator[Written]) -> None:
        while self._ask_batch(cases):
            pass

    def _ask_batch(self, cases: Iterator[Written]) -> bool:
        """False when the cases have run out, or only the reserve is left."""
        reserve = min(CALLS_PER_MISFIRE * (1 + len(self.pending)), int(self.calls * RESERVED_SHARE))
        room = min(BATCH, self.ledger.left - reserve)
        batch = []
        while room > 0 and (written := next(cases, None)):
            if not self.ledger.verdicts(written):  # Shrinking may have come by it already.
                batch.append(written)
                room -= written.turns
        spent = self.ledger.spent
        self.ledger.ask(batch)
        self.pending += filter(self.ledger.misfires, batch)
        return self.ledger.spent > spent

    def _onward(self, mixes: Iterator[Written]) -> Iterator[Written]:
        """Once something has gone wrong, every other case is near it. The rest still look for other causes."""
        for written in mixes:
            yield written
            if self.shortest and (near := self._near_a_misfire()):
                yield near

    def _near_a_misfire(self) -> Written | None:
        """Its item under another hazard, or one of its hazards beside another."""
        random = self.composer.random
        misfire = random.choice(list(self.shortest.values()))
        other = random.choice(self.composer.available)
        if misfire.tags and random.random() < 0.5:
            return self.composer.compose(list(dict.fromkeys([random.choice(misfire.tags), other])))
        sku = random.choice(misfire.meaning.lines).sku
        return self.composer.compose([other], self.composer.namer.catalog.items[sku])

    def _settle(self) -> None:
        """Shrinks each new misfire, the shortest first, and asks again about each new cause."""
        for misfire in sorted(self.pending, key=lambda written: written.length):
            if not any(self._explains(known, misfire) for known in self.shrunk):
                self._report(misfire, can_shrink=self.ledger.left > REPEATS * misfire.turns)
        self.pending = []

    def _explains(self, known: Written, misfire: Written) -> bool:
        has_hazards = bool(known.meaning.all_hazards)
        is_alike = has_hazards or self._kind(known) == self._kind(misfire)
        return is_alike and explains(known.meaning, misfire.meaning, self.plainest)

    def _report(self, misfire: Written, can_shrink: bool) -> None:
        kind = self._kind(misfire)
        if can_shrink:
            misfire = self._shrink(misfire)
        elif any(known.kind == kind for known in self.shortest):
            return  # Plain messages misfire in this way too, and no call is left to tell the two apart.
        self.shrunk.append(misfire)
        cause = cause_of(misfire.meaning, self._kind(misfire), self.plainest)
        if any(known != cause and known.includes(cause) for known in self.shortest):
            return
        if cause not in self.shortest or misfire.length < self.shortest[cause].length:
            self.shortest = {known: case for known, case in self.shortest.items() if not cause.includes(known)}
            self.shortest[cause] = misfire
            self.ledger.ask([misfire] * (1 + REPEATS - len(self.ledger.verdicts(misfire))))

    def _shrink(self, misfire: Written) -> Written:
        floor = max(self.ledger.left - MAX_SHRINKING_CALLS, REPEATS * misfire.turns)
        tried: set[Hashable] = set()
        while simpler := self._simpler(misfire, tried, floor):
            misfire = simpler
        return misfire

    def _simpler(self, misfire: Written, tried: set[Hashable], floor: int) -> Written | None:
        """The first simpler form that still misfires."""
        for step, meaning in simplifications(misfire.meaning, self.plainest):
            written = None if step in tried or meaning == misfire.meaning else self.composer.write(meaning)
            if not written:
                continue
            if written.length[0] > misfire.length[0] and meaning.all_hazards and _same_hazards(written, misfire):
                continue  # plainer, but no shorter and no nearer to the cause
            if not self.ledger.verdicts(written) and self.ledger.left - written.turns >= floor:
                self.ledger.ask([written])
            tried.add(step)
            if self.ledger.misfires(written):
                return written
        return None

    def _kind(self, misfire: Written) -> str:
        return self.ledger.misfires(misfire)[0].kind or ""

    def _outcome(self) -> Outcome:
        asked = self.ledger.asked.values()
        tried = Counter(tag for written in asked if self.ledger.is_graded(written) for tag in written.tags)
        misfired = Counter(tag for written in asked if self.ledger.misfires(written) for tag in written.tags)
        shortest = sorted(self.shortest.values(), key=lambda written: written.length)
        return Outcome(
            calls=self.ledger.spent,
            misfires=list(map(self._misfire, shortest)),
            hazards=[Tally(name, tried[name], misfired[name]) for name in self.composer.available],
            unverified=sum(verdict.unverified for written in asked for verdict in self.ledger.verdicts(written)),
        )

    def _misfire(self, written: Written) -> Misfire:
        verdicts, misfires = self.ledger.verdicts(written), self.ledger.misfires(written)
        counts = len(verdicts), len(misfires), verdicts.index(misfires[0])
        return Misfire(written.case, written.entry, self._kind(written), written.tags, *counts)


def _same_hazards(one: Written, other: Written) -> bool:
    return len(one.meaning.all_hazards) == len(other.meaning.all_hazards)
