"""Intervals for rates. The unit is always the case: repeats of one are not independent."""

from math import ceil, log, sqrt

Z95 = 1.959963984540054


def wilson(share: float, cases: int) -> tuple[float, float]:
    """The two-sided 95% score interval (Wilson, 1927)."""
    pull = Z95**2 / cases
    centre = (share + pull / 2) / (1 + pull)
    spread = sqrt(share * (1 - share) * pull + pull**2 / 4) / (1 + pull)
    return max(centre - spread, 0), min(centre + spread, 1)


def bound_for_none(cases: int) -> float:
    """The highest true rate that no event in so many cases allows (exact, one-sided 95%)."""
    return float(1 - 0.05 ** (1 / cases))


def cases_for_bound(rate: float) -> int:
    """How many cases with no event bring `bound_for_none` under `rate`."""
    return ceil(log(0.05) / log(1 - rate))
