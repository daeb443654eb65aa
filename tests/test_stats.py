import random
from fractions import Fraction
from math import comb

import pytest

from harness.stats import (
    bound_for_none,
    cases_for_bound,
    cases_to_decide,
    flips_to_decide,
    holm,
    percent,
    sign_test,
    wilson,
)


@pytest.mark.parametrize(
    ("part", "total", "low", "high"),  # the worked examples of Newcombe (1998)
    [(81, 263, 0.2553, 0.3662), (15, 148, 0.0624, 0.1605), (0, 20, 0, 0.1611), (1, 29, 0.0061, 0.1718)],
)
def test_wilson_intervals(part, total, low, high):
    assert wilson(part / total, total) == pytest.approx((low, high), abs=5e-5)


def test_what_no_misfire_allows():
    assert bound_for_none(29) == pytest.approx(0.0981, abs=5e-5)
    assert cases_for_bound(0.01) == 299
    assert bound_for_none(299) < 0.01 < bound_for_none(298)


@pytest.mark.parametrize(
    ("wins", "losses", "p_value"),
    [(0, 0, 1), (3, 3, 1), (2, 1, 1), (5, 0, 0.0625), (0, 6, 0.03125), (8, 2, 0.109375), (15, 5, 0.04139)],
)
def test_sign_test_values(wins, losses, p_value):
    assert sign_test(wins, losses) == pytest.approx(p_value, abs=5e-6)


def test_the_sign_test_is_the_exact_binomial_sum():
    for flips in (*range(60), 1500):
        for wins in range(0, flips // 2 + 1, 1 + flips // 60):
            exact = min(Fraction(2 * sum(comb(flips, k) for k in range(wins + 1)), 2**flips), 1)
            assert sign_test(wins, flips - wins) == pytest.approx(float(exact), rel=1e-9, abs=1e-300)


def test_the_sign_test_holds_for_large_exams():
    assert sign_test(50_310, 49_690) == pytest.approx(0.0503, abs=1e-4)  # z = 1.957
    assert sign_test(100_000, 0) == 0


def test_holm_keeps_the_order_and_never_lowers_a_later_value():
    assert holm([0.01, 0.04, 0.03, 0.005]) == pytest.approx([0.03, 0.06, 0.06, 0.02])
    assert holm([0.6, 0.7]) == [1, 1]
    assert holm([0.03]) == [0.03]


@pytest.mark.parametrize("alpha", [0.05, 0.05 / 3, 0.05 / 45])
def test_the_fewest_flips_that_can_decide(alpha):
    flips = flips_to_decide(alpha)
    assert sign_test(flips, 0) < alpha <= sign_test(flips - 1, 0)


@pytest.mark.parametrize(("wins", "losses", "cases"), [(2, 1, 5), (4, 0, 30), (9, 4, 50)])
def test_the_cases_that_it_would_take_do_decide_four_times_in_five(wins, losses, cases):
    needed, dice = cases_to_decide(wins, losses, cases, 0.05), random.Random(7)
    exams = (dice.choices("wlt", (wins, losses, cases - wins - losses), k=needed) for _ in range(1000))
    assert 750 <= sum(sign_test(exam.count("w"), exam.count("l")) < 0.05 for exam in exams) <= 920


@pytest.mark.parametrize(
    ("share", "text"), [(0, "0%"), (1, "100%"), (0.5, "50.0%"), (1e-5, "0.001%"), (0.99999, "99.999%")]
)
def test_rounding_never_hides_a_few(share, text):
    assert percent(share) == text
