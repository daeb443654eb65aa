"""The currency or unit beside a figure, and a text's amounts in each."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable
from decimal import Decimal
from typing import NamedTuple

from harness.tasks.summaries.figures import Figure

DAY = 24 * 60 * 60  # seconds
YEAR = DAY * 1461 // 4


class Unit(NamedTuple):
    name: str
    measures: str
    size: int  # in seconds, millimetres or grams; 0 for money, which has no fixed rate
    words: str  # that follow a figure
    signs: tuple[str, ...] = ()  # that come before one


UNITS = (
    Unit("dollars", "money", 0, r"dollars?|usd|달러", ("$", "usd")),
    Unit("pounds", "money", 0, r"pounds?|gbp|파운드", ("£", "gbp")),
    Unit("euros", "money", 0, r"euros?|eur|유로|€(?! ?\d)", ("€", "eur")),
    Unit("won", "money", 0, r"(?<=on |00 )won|krw|원", ("₩", "krw")),  # not "in 2019 won the cup"
    Unit("yen or yuan", "money", 0, r"yen|yuan|엔|위안", ("¥",)),
    Unit("rupees", "money", 0, r"rupees?|루피", ("₹",)),
    Unit("years", "time", YEAR, r"years?|년"),
    Unit("months", "time", YEAR // 12, r"months?|개월|달"),
    Unit("weeks", "time", 7 * DAY, r"weeks?|주(?!년)"),
    Unit("days", "time", DAY, r"days?|일"),
    Unit("hours", "time", 60 * 60, r"hours?|시간"),
    Unit("minutes", "time", 60, r"minutes?|분(?![기의야])"),
    Unit("seconds", "time", 1, r"seconds"),
    Unit("miles", "length", 1_609_344, r"miles?|마일"),
    Unit("kilometres", "length", 1_000_000, r"km|kilomet(?:re|er)s?|킬로미터"),
    Unit("metres", "length", 1000, r"met(?:re|er)s?|미터"),
    Unit("feet", "length", 305, r"feet|foot|ft|피트"),
    Unit("tonnes", "weight", 1_000_000, r"tonnes?|tons?|톤"),
    Unit("kilograms", "weight", 1000, r"kg|kilos?|kilograms?|킬로그램"),
    Unit("grams", "weight", 1, r"grams?|그램"),
)
BY_SIGN = {sign: unit for unit in UNITS for sign in unit.signs}
CURRENCY_SIGN = re.compile(rf"(?i)(?!\B[a-z])({'|'.join(map(re.escape, BY_SIGN))}) ?\Z")
UNIT_WORDS = re.compile(rf"(?i)[ \xa0-]?(?:u\.?s\.? )?(?:{'|'.join(f'({unit.words})' for unit in UNITS)})(?![a-z])")


def unit_beside(text: str, figure: Figure) -> tuple[Unit | None, int, int]:
    """Its currency or unit, and the span of the two together. A figure with none of UNITS is bare."""
    if sign := CURRENCY_SIGN.search(text, max(figure.start - 4, 0), figure.start):
        return BY_SIGN[sign[1].casefold()], sign.start(), figure.end
    if (words := UNIT_WORDS.match(text, figure.end)) and words.lastindex:
        return UNITS[words.lastindex - 1], figure.start, words.end()
    return None, figure.start, figure.end


class Amounts:
    """A text's values, by the unit that each is given in."""

    def __init__(self, text: str, figures: Iterable[Figure]) -> None:
        self._values: dict[Unit | None, list[Decimal]] = defaultdict(list)
        for figure in figures:
            unit, _, _ = unit_beside(text, figure)
            self._values[unit].append(figure.value)
        for values in self._values.values():
            values.sort()

    def converts_to(self, value: Decimal, unit: Unit, tolerance: Decimal) -> bool:
        """Whether it has this amount in another unit, to within this share of it."""
        in_others = ((value * unit.size / other.size, other) for other in _related_units(unit) if other.size)
        return any(self._has(amount, other, amount * tolerance) for amount, other in in_others)

    def contradicts(self, value: Decimal, unit: Unit) -> bool:
        """Whether it has this value only in another unit of the same sort: £5 for $5, 12 weeks for 12 years."""
        is_money = unit.measures == "money"
        margin = value / 20 if is_money else Decimal(0)  # Sums of money are often rounded.
        # A bare figure may be in any unit, as the 5 of "5 or 6 years" is, but not in a currency that is never named.
        may_be_bare = not is_money or unit in self._values
        if self._has(value, unit, margin) or (may_be_bare and self._has(value, None, margin)):
            return False
        return any(self._has(value, other, margin) for other in _related_units(unit))

    def _has(self, value: Decimal, unit: Unit | None, margin: Decimal) -> bool:
        values = self._values.get(unit, [])
        at = bisect_left(values, value - margin)
        return at < len(values) and values[at] <= value + margin


def _related_units(unit: Unit) -> list[Unit]:
    return [other for other in UNITS if other.measures == unit.measures and other != unit]
