"""The figures that a text writes in digits, and each value that they may stand for."""

import re
from collections.abc import Callable, Iterable, Iterator
from decimal import Decimal
from functools import cache
from itertools import repeat

from harness.tasks.summaries.numerals import SCALES, Figure, Term, total

DIGITS = r"(?:\d{1,3}(?:,\d{2}){0,4}(?:,\d{3}){1,9}(?!\d)|\d{1,40})(?:\.\d{1,40})?|(?<![\w.)])\.\d{1,40}"
ABBREVIATIONS = {"k": "thousand", "m": "million", "mn": "million", "mil": "million", "mln": "million"}
ABBREVIATIONS |= {"b": "billion", "bn": "billion", "bln": "billion", "t": "trillion", "tn": "trillion"}
SCALE = (
    r"(?:[ \n\xa0-]?(?:hundred|thousand|lakh|crore|[mb]illion|trillion)(?![a-z])){1,2}"
    r"|(?:[십백천]?[만억조]|[십백천])|(?P<unsure> ?(?:" + "|".join(ABBREVIATIONS) + r")(?![a-z\d])| [십백천]?[만억조])"
)
FIGURE = re.compile(rf"(?i)(?=[\d.])(?P<digits>{DIGITS})(?P<scale>{SCALE})?")
PLAIN_WORD = r" (?!hundred|thousand|[a-z]+illion|lakh|crore|dozen|decade|cent|pence)[a-z]{4}"  # It alters no figure.
# Where another reading may begin: at any figure but a whole number before a plain word.
OPENING = (
    r"(?=[\d.½¼¾])(?:[½¼¾]|(?<!\w)\.(?=\d)|(?<=['’‘])\d"
    rf"|(?<!\d)\d(?!\d{{0,40}}(?:,\d{{3}}){{0,9}}{PLAIN_WORD}))"
)
DASH = r" ?(?:--?|[–—~/]|to|and|or|에서) ?"
VULGAR = {"½": "0.5", "¼": "0.25", "¾": "0.75"}

Reader = Callable[[re.Match[str]], Iterable[Decimal | int]]


def value_of(figure: re.Match[str]) -> Decimal:
    return _value(figure[0]) if figure["scale"] else Decimal(figure[0].replace(",", ""))


def other_readings(text: str) -> Iterator[Figure]:
    """What else one figure, or several together, may mean."""
    openings = [found.start() for found in re.finditer(OPENING, text)]
    for pattern, read in _readings():
        end = 0
        for found in filter(None, map(pattern.match, repeat(text), openings)):  # Far faster than a search.
            if found.start() >= end:
                end = found.end()
                yield from (Figure(*found.span("it"), Decimal(value)) for value in read(found))


@cache
def _readings() -> list[tuple[re.Pattern[str], Reader]]:
    return [(re.compile(pattern, re.IGNORECASE), read) for pattern, read in READINGS]


def _value(written: str) -> Decimal:
    terms: list[Term] = []
    for piece in re.findall(r"[\d.]+|hundred|thousand|[a-z]+|\w", written.casefold().replace(",", "")):
        scale = ABBREVIATIONS.get(piece, piece)
        if scale in SCALES:
            terms.append(scale)
        elif piece[-1].isdecimal():
            terms.append(Decimal(piece))
    return total(terms) if terms[0] else Decimal(0)


def _scaled(number: str, found: re.Match[str]) -> list[Decimal]:
    return [_value(number + (found["scale"] or ""))]


def _unscaled(found: re.Match[str]) -> list[Decimal]:
    """5m may be metres, and 3조 an article."""
    is_money = found.string.endswith(tuple("$£€₩¥"), 0, found.start()) and " " not in found[0]
    return [_value(found["n"])] if (found["unsure"] and not is_money) or found["scale"] == "조" else []


def _full_year(found: re.Match[str]) -> list[int]:
    first = int(found["year"])
    return [first + (int(found["it"]) - first) % 100]


def _centuries(found: re.Match[str]) -> list[int]:
    return [int(found["it"]) + 1900, int(found["it"]) + 2000]


START = r"(?<![\d.,])"
TAIL = rf"(?P<scale>{SCALE})?"
CLOCK = r" ?(?:[ap]\.?m\b|gmt|bst|utc)"
READINGS: list[tuple[str, Reader]] = [
    (rf"(?P<it>(?P<n>{DIGITS})(?P<scale>{SCALE}))", _unscaled),
    (  # 1, 250, 000 and 1 250 000 and 1.250.000
        rf"{START}(?P<it>(?P<n>\d{{1,3}}(?:(?: ?, |[ .'\xa0\u202f\u2009])\d{{3}}(?!\d)){{1,6}}){TAIL})",
        lambda found: _scaled(re.sub(r"\D", "", found["n"]), found),
    ),
    (  # 3. 5 and 3,5
        rf"{START}(?P<it>(?P<whole>\d{{1,9}})(?: ?\. |,(?!\d{{3}}))(?P<part>\d{{1,9}}){TAIL})",
        lambda found: _scaled(f"{found['whole']}.{found['part']}", found),
    ),
    (  # the 5 of 5 to 6 million
        rf"{START}(?P<it>{DIGITS})(?={DASH}[$£€₩]? ?(?:{DIGITS})(?P<scale>{SCALE}))",
        lambda found: _scaled(found["it"], found),
    ),
    (  # 1억 2천만
        rf"{START}(?P<it>(?:(?:{DIGITS})[십백천만억조]{{1,2}} ?){{1,6}}(?:{DIGITS})[십백천만억조]{{0,2}})",
        lambda found: [_value(found["it"])],
    ),
    (rf"{START}(?P<it>(?:{DIGITS}) (?:dozen|decade))", lambda found: [_value(found["it"])]),
    (rf"(?P<year>[12]\d{{3}})(?={DASH}(?P<it>\d\d)(?!\d))", _full_year),  # 2007-08
    (r"(?<!\d)(?P<it>[12]\d{3})(?=\.\d\d?(?![\d%]))", lambda found: [int(found["it"])]),  # a year, then no space
    (r"(?<=['’‘])(?<!\d.)(?P<it>\d\d)(?!\d)", _centuries),
    (r"(?<!\d)(?P<it>\d0)(?='?s\b|년대)", _centuries),
    (r"(?<!\d)\d\d?[/.]\d\d?[/.](?P<it>\d\d)(?!\d)", _centuries),
    (  # 2024.03.05
        r"(?<![\d.])(?P<it>\d{1,4}\.\d\d?\.\d{1,4})",
        lambda found: map(int, found["it"].split(".")),
    ),
    (  # 15:00 is 3 o'clock
        r"(?<![\d:])(?P<it>1[3-9]|2[0-3])(?=:\d\d|시(?!간))",
        lambda found: [int(found["it"]) - 12],
    ),
    (rf"{START}(?P<it>\d\d?\.\d\d)(?={CLOCK})", lambda found: map(int, found["it"].split("."))),
    (rf"{START}(?P<it>(?P<h>\d\d?):(?P<m>\d\d))", lambda found: [Decimal(f"{found['h']}.{found['m']}")]),
    (rf"{START}(?P<it>\d\d?)(?= ?(?:cents?|pence|p)\b)", lambda found: [Decimal(found["it"]) / 100]),
    (  # 2 1/2
        rf"{START}(?P<it>(?:(?P<whole>\d{{1,9}})[ -])?(?P<above>[13])/(?P<below>[24]))(?![\d/])",
        lambda found: [int(found["whole"] or 0) + Decimal(found["above"]) / int(found["below"])],
    ),
    (
        rf"{START}(?P<it>(?P<whole>\d{{0,9}}) ?(?P<part>[½¼¾]))",
        lambda found: [int(found["whole"] or 0) + Decimal(VULGAR[found["part"]])],
    ),
]
