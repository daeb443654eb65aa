"""Intervals and tests. The unit is always the case: repeats of one are not independent."""

from collections.abc import Iterable, Sequence
from math import ceil, comb, log, sqrt
from typing import NamedTuple

from harness.records import Facts

ALPHA = 0.05
POWER = 0.8
Z95 = 1.959963984540054


class Rate(NamedTuple):
    part: int
    total: int
    cases: int  # how many independent cases stand behind it

    @property
    def share(self) -> float:
        return self.part / self.total if self.total else 0

    @property
    def interval(self) -> tuple[float, float] | None:
        return wilson(self.share, self.cases) if self.total else None

    def facts(self, topic: str = "part_of") -> Facts:
        """`topic` words the count and the total."""
        counted = Facts(topic, part=self.part, total=self.total)
        if not (interval := self.interval):
            return counted
        return Facts("with_interval", counted=counted, share=self.share, low=interval[0], high=interval[1])

    def to_json(self) -> dict[str, object]:
        return {"count": self.part, "of": self.total, "interval": [round(end, 4) for end in self.interval or ()]}


def percent(share: float) -> str:
    """Rounding never turns a few into none, or nearly all into all."""
    share = round(share, 12)
    places = next((n for n in range(1, 8) if 0 < round(100 * share, n) < 100), 0)
    return f"{share:.{places}%}"


def rate(counts: Iterable[tuple[str, int, int]]) -> Rate:
    """From each attempt's case id, count and total."""
    count = total = 0
    cases = set()
    for id, part, whole in counts:
        if whole:
            count, total = count + part, total + whole
            cases.add(id)
    return Rate(count, total, len(cases))


def wilson(share: float, cases: int) -> tuple[float, float]:
    """The two-sided 95% score interval (Wilson, 1927)."""
    pull = Z95**2 / cases
    centre = (share + pull / 2) / (1 + pull)
    spread = sqrt(share * (1 - share) * pull + pull**2 / 4) / (1 + pull)
    return max(centre - spread, 0), min(centre + spread, 1)


def bound_for_none(cases: int) -> float:
    """The highest true rate that no event in so many cases allows (exact, one-sided 95%)."""
    return float(1 - ALPHA ** (1 / cases))


def cases_for_bound(rate: float) -> int:
    """How many cases with no event bring `bound_for_none` under `rate`."""
    return ceil(log(ALPHA) / log(1 - rate))


def sign_test(wins: int, losses: int) -> float:
    """The exact two-sided p-value: the chance of so uneven a split from a fair coin (Dixon and Mood, 1946)."""
    flips, fewer = wins + losses, min(wins, losses)
    tail, term = 0.0, comb(flips, fewer) / (1 << flips)
    for heads in range(fewer, -1, -1):  # Each term from the last: a sum of binomials would take quadratic time.
        tail += term
        term = term * heads / (flips - heads + 1)
    return 1.0 if abs(wins - losses) <= 1 else 2 * tail


def holm(p_values: Sequence[float]) -> list[float]:
    """The p-values, in their order, corrected for having been tried together (Holm, 1979)."""
    corrected, floor = list(p_values), 0.0
    for place, index in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        corrected[index] = floor = min(max(floor, (len(p_values) - place) * p_values[index]), 1.0)
    return corrected


def flips_to_decide(alpha: float) -> int:
    """The fewest cases, all flipping one way, that bring the sign test under `alpha`."""
    return int(log(2 / alpha, 2)) + 1


def cases_to_decide(wins: int, losses: int, cases: int, alpha: float) -> int:
    """About how many cases would show so large a lead with probability POWER. `wins` and `losses` must differ.

    This is Connor's (1987) size for paired proportions, with a correction for continuity.
    """
    from statistics import NormalDist

    z, flipped, lead = NormalDist().inv_cdf, (wins + losses) / cases, abs(wins - losses) / cases
    size = ((z(1 - alpha / 2) * sqrt(flipped) + z(POWER) * sqrt(flipped - lead**2)) / lead) ** 2
    return max(ceil(size + 1 / lead), flips_to_decide(alpha), cases + 1)
