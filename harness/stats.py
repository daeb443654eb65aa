"""Intervals and tests. The unit is always the case: repeats of one are not independent."""

from collections.abc import Sequence
from math import ceil, comb, log, sqrt

ALPHA = 0.05
POWER = 0.8
Z95 = 1.959963984540054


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
