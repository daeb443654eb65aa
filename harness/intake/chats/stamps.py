"""Dates and times as chat apps write them, in any locale."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from itertools import pairwise

from harness.intake.patterns import either

DATE_ORDERS = ("dmy", "mdy", "ymd")
MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
MONTH = rf"(?i:{either(*MONTHS)}[a-z]{{0,6}}\.?)"
KOREAN_DATE = r"\d{4}년 \d\d?월 \d\d?일"
ENGLISH_DATE = either(rf"{MONTH} \d\d?, \d{{4}}", rf"\d\d? {MONTH} \d{{4}}")
NUMERIC_DATE = r"\d{1,4}[./-] ?\d\d?[./-] ?\d{1,4}\.?"
ANY_DATE = either(KOREAN_DATE, ENGLISH_DATE, NUMERIC_DATE)
MORNING = r"(?:오전|午前|上午|(?i:a\.? ?m\.?|vorm\.))"
AFTERNOON = r"(?:오후|午後|下午|(?i:p\.? ?m\.?|nachm\.))"
HALF = either(MORNING, AFTERNOON)
CLOCK = rf"(?:{HALF} ?)?\d\d?[:.]\d\d(?:[:.]\d\d)?(?: ?{HALF})?"
AT = r",? (?:(?:at|klo|kl\.|um|à|às) )?"
TIME = rf"(?P<time>{CLOCK})"
DAY = rf"(?:[A-Z][a-z]+day, )?(?P<date>{KOREAN_DATE}|{ENGLISH_DATE})(?: .요일)?"


def date_numbers(date: str) -> tuple[int, ...]:
    """A date's three numbers. They come as year, month and day wherever the date declares its order."""
    numbers = [int(number) for number in re.findall(r"\d+", date)]
    if month := re.search(MONTH, date):
        return numbers[1], MONTHS.index(month[0][:3].casefold()) + 1, numbers[0]
    return tuple(numbers)


def _moment(date: str, time: str, order: str) -> datetime:
    numbers = date_numbers(date)
    parts = dict(zip("ymd" if numbers[0] > 31 else order, numbers, strict=True))
    hour, minute, *_ = map(int, re.findall(r"\d+", time))
    if re.search(HALF, time):
        hour = hour % 12 + (12 if re.search(AFTERNOON, time) else 0)
    year = parts["y"] + 2000 if parts["y"] < 100 else parts["y"]
    return datetime(year, parts["m"], parts["d"], hour, minute)


def moments(stamps: Sequence[tuple[str, str]]) -> list[datetime]:
    """The moment of each date and time, up to the first that is written unlike those before it.

    No export declares its order of day and month. Of those that make every date real, the right one jumps about least.
    """
    readings = (_read_in_order(stamps, order) for order in DATE_ORDERS)
    return min(readings, key=lambda reading: (-len(reading), _seconds_jumped(reading)))


def _read_in_order(stamps: Sequence[tuple[str, str]], order: str) -> list[datetime]:
    reading = []
    with suppress(ValueError):
        for date, time in stamps:
            reading.append(_moment(date, time, order))
    return reading


def _seconds_jumped(reading: list[datetime]) -> float:
    return sum(abs(later - earlier).total_seconds() for earlier, later in pairwise(reading))
