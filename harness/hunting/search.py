"""The hunt: ask widely, shrink what misfires, and look around it. The seed and the grades decide every step."""

from collections import Counter
from collections.abc import Collection, Hashable, Iterable, Iterator
from itertools import chain, takewhile
from typing import NamedTuple

from harness.catalog.items import Catalog
from harness.hunting.call_log import CallLog, Examine
from harness.hunting.causes import Cause, cause_of, explains
from harness.hunting.composer import Composer
from harness.hunting.meaning import Meaning
from harness.hunting.option_pairs import likely_pairs
from harness.hunting.packing import Packer
from harness.hunting.shrinking import simplifications
from harness.hunting.stock import Pairs
from harness.hunting.writer import Written
from harness.records import Json

BATCH = 16
REPEATS = 2  # of each shortest form, after the call that found it
COVER_SHARE = 1 / 5  # of the calls, for short messages that between them have every hazard
NEAR_EVERY = 8  # messages
CALLS_PER_MISFIRE = 16  # what it usually takes to shrink one and ask again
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


class HazardTally(NamedTuple):
    name: str
    tried: int  # distinct cases with this hazard whose reply could be graded
    misfired: int


class SearchResult(NamedTuple):
    calls: int
    misfires: list[Misfire]  # one for each cause, shortest first
    hazards: list[HazardTally]  # all that the catalog can carry
    unverified: int  # grades


def search(
    catalog: Catalog,
    seed: int,
    calls: int,
    examine: Examine,
    untested_skus: Iterable[str] = (),
    without_hazards: Collection[str] = (),
    max_rounds: int = 1,
    pairs: Pairs = (),
) -> SearchResult:
    composer = Composer(catalog, seed, without=without_hazards, pairs=likely_pairs(catalog, pairs))
    untested, ranked = set(untested_skus), [item.sku for item in composer.stock.ranked]
    composer.stock.want(sorted(ranked, key=lambda sku: sku not in untested))
    return _Search(composer, CallLog(examine, calls, max_rounds)).run()


class _Search:
    def __init__(self, composer: Composer, log: CallLog) -> None:
        self.composer, self.log, self.calls = composer, log, log.left
        self.plainest = [item.sku for item in composer.stock.plainest()]
        self.pending: list[Written] = []  # misfires that nothing found so far explains
        self.shrunk: list[Written] = []
        self.shortest: dict[Cause, Written] = {}

    def run(self) -> SearchResult:
        packer = Packer(self.composer, self._is_known)
        self._explore(self.composer.cover(room=int(self.calls * COVER_SHARE)))
        for written in self.log.asked.values():
            packer.coverage.add(written.meaning)
        packed = packer.messages()
        self._explore(takewhile(lambda _: self.composer.stock.wanted, packed))
        self._shrink_pending()
        rest = self._with_neighbours(packed)
        while self._ask_batch(rest, CALLS_PER_MISFIRE):
            self._shrink_pending()
        # The reserve went unused. A plain message needs no shrinking, so only the calls to ask again are kept.
        plain = packer.messages(["plain"])
        while self._ask_batch(plain, REPEATS):
            self._shrink_pending()
        return self._result()

    def _explore(self, cases: Iterator[Written]) -> None:
        while self._ask_batch(cases, CALLS_PER_MISFIRE * (1 + len(self.pending))):
            pass

    def _ask_batch(self, cases: Iterator[Written], reserve: int) -> bool:
        """False when the cases have run out, or only the reserve is left."""
        room = min(BATCH, self.log.left - min(reserve, int(self.calls * RESERVED_SHARE)))
        batch = []
        while room > 0 and (written := next(cases, None)):
            if not self.log.grades(written):  # Shrinking may have come by it already.
                batch.append(written)
                room -= written.turns
        spent = self.log.spent
        self.log.ask(batch)
        self.pending += filter(self.log.misfires, batch)
        return self.log.spent > spent

    def _with_neighbours(self, packed: Iterator[Written]) -> Iterator[Written]:
        """Once something has gone wrong, a few cases are near it. The rest look for other causes."""
        for count, written in enumerate(packed, 1):
            yield written
            if self.shortest and count % NEAR_EVERY == 0 and (near := self._near_a_misfire()):
                yield near

    def _near_a_misfire(self) -> Written | None:
        """Its item under another hazard."""
        random = self.composer.random
        misfire = random.choice(list(self.shortest.values()))
        item = self.composer.namer.catalog.items[random.choice(misfire.meaning.lines).sku]
        return self.composer.compose([random.choice(self.composer.available)], item)

    def _is_known(self, meaning: Meaning) -> bool:
        """Whether it holds a cause that is found. One that is every plain message leaves nothing else to ask."""
        causes = (known.meaning for cause, known in self.shortest.items() if cause.hazards or cause.aspects)
        return any(explains(cause, meaning, self.plainest) for cause in causes)

    def _shrink_pending(self) -> None:
        """Shrinks each new misfire, the shortest first, and asks again about each new cause."""
        for misfire in sorted(self.pending, key=lambda written: written.length):
            if not any(self._explains(known, misfire) for known in self.shrunk):
                self._record(misfire, can_shrink=self.log.left > REPEATS * misfire.turns)
        self.pending = []

    def _explains(self, known: Written, misfire: Written) -> bool:
        has_hazards = bool(known.meaning.all_hazards)
        is_alike = has_hazards or self._kind(known) == self._kind(misfire)
        return is_alike and explains(known.meaning, misfire.meaning, self.plainest)

    def _record(self, misfire: Written, can_shrink: bool) -> None:
        kind = self._kind(misfire)
        if can_shrink:
            misfire = self._shrink(misfire)
        is_cut_short = self.log.left <= (REPEATS + 1) * misfire.turns
        if is_cut_short and any(known.kind == kind for known in self.shortest):
            return  # Plain messages misfire in this way too, and no call is left to tell the two apart.
        self.shrunk.append(misfire)
        cause = cause_of(misfire.meaning, self._kind(misfire), self.plainest)
        if any(known != cause and known.includes(cause) for known in self.shortest):
            return
        if cause not in self.shortest or misfire.length < self.shortest[cause].length:
            self.shortest = {known: case for known, case in self.shortest.items() if not cause.includes(known)}
            self.shortest[cause] = misfire
            self.log.ask([misfire] * (1 + REPEATS - len(self.log.grades(misfire))))

    def _shrink(self, misfire: Written) -> Written:
        floor = max(self.log.left - MAX_SHRINKING_CALLS, REPEATS * misfire.turns)
        tried: set[Hashable] = set()
        while simpler := self._simpler(misfire, tried, floor):
            misfire = simpler
        return misfire

    def _simpler(self, misfire: Written, tried: set[Hashable], floor: int) -> Written | None:
        """The first simpler form that still misfires."""
        opening = [("opening", misfire.opening)] if misfire.opening else []
        for step, meaning in chain(opening, simplifications(misfire.meaning, self.plainest)):
            written = None if step in tried or meaning == misfire.meaning else self.composer.write(meaning)
            if not written:
                continue
            keeps_hazards = 0 < len(meaning.all_hazards) == len(misfire.meaning.all_hazards)
            if keeps_hazards and written.length[0] > misfire.length[0]:
                continue  # plainer, but no shorter and no nearer to the cause
            if not self.log.grades(written) and self.log.left - written.turns >= floor:
                self.log.ask([written])
            tried.add(step)
            if self.log.misfires(written):
                return written
        return None

    def _kind(self, misfire: Written) -> str:
        return self.log.misfires(misfire)[0].kind or ""

    def _result(self) -> SearchResult:
        asked = self.log.asked.values()
        tried = Counter(tag for written in asked if self.log.is_graded(written) for tag in written.tags)
        misfired = Counter(tag for written in asked if self.log.misfires(written) for tag in written.tags)
        shortest = sorted(self.shortest.values(), key=lambda written: written.length)
        return SearchResult(
            calls=self.log.spent,
            misfires=list(map(self._misfire, shortest)),
            hazards=[HazardTally(name, tried[name], misfired[name]) for name in self.composer.available],
            unverified=sum(grade.unverified for written in asked for grade in self.log.grades(written)),
        )

    def _misfire(self, written: Written) -> Misfire:
        grades, misfires = self.log.grades(written), self.log.misfires(written)
        return Misfire(
            written.case,
            written.entry,
            self._kind(written),
            written.tags,
            asked=len(grades),
            reproduced=len(misfires),
            first=grades.index(misfires[0]),
        )
