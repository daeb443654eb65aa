"""The figures that a text writes, in words (English and Korean) or in digits, and what each may stand for."""

import re
from collections.abc import Callable, Iterable, Iterator
from decimal import Decimal
from functools import cache
from itertools import pairwise, repeat
from typing import NamedTuple

from harness.catalog.language import vocabulary

HALF = Decimal("0.5")
SMALL_SCALES = {"dozen": 12, "decade": 10, "hundred": 100, "century": 100, "centuries": 100}
SMALL_SCALES |= {"십": 10, "백": 100, "천": 1000}
LARGE_SCALES = {"thousand": 10**3, "lakh": 10**5, "million": 10**6, "crore": 10**7, "billion": 10**9}
LARGE_SCALES |= {"trillion": 10**12, "만": 10**4, "억": 10**8, "조": 10**12}
SCALES = SMALL_SCALES | LARGE_SCALES
IRREGULAR = {"zero": 0, "first": 1, "second": 2, "third": 3, "fifth": 5, "eighth": 8, "ninth": 9, "twelfth": 12}
IMPLIED: dict[Decimal | int, str] = {
    0: r"\bnil\b|\bgoalless",
    1: r"\b(?:an?|per|last|past|next) (?:year|month|week|day|hour|minute|mile|dollar|pound|per ?cent)|\bsingle|하루|첫",
    2: r"\b(?:twice|doubl(?:e|ed|ing)|pair|brace|fortnight)\b|이틀",
    3: r"\b(?:thrice|tripl(?:e|ed|ing)|trio|hat.trick)\b|사흘",
    4: r"\bquadrupl|나흘",
    7: r"\b(?:a|one) week|일주일",
    10: r"열흘",
    12: r"\b(?:noon|midday|midnight)|정오|자정",
    14: r"\bfortnight|\btwo weeks",
    15: r"보름",
    25: r"\b(?:a|one).quarter",
    30: r"\bhalf an hour|\bhalf.hour|시 반",
    33: r"\b(?:a|one).third",
    50: r"\bhal(?:f|ved)\b|절반",
    75: r"\bthree.quarters",
    250_000: r"\bquarter.(?:of a )?million",
}
# Most Korean numerals are also everyday syllables, so the short ones count only before a counter.
COUNTER = (
    r" ?(?:[명개곳번배살권대건채척장병잔달해차층회년원톤]|가지|마리|시간|사람|군데|차례|퍼센트|달러|킬로|미터)"
    r"| [시분초일주월]"
)

ENGLISH_WORD = rf"[a-z]+|\d[\s-]?(?:{'|'.join(SCALES)})|[^a-z\s-]"  # A figure in digits keeps its own scale.
KOREAN_AMOUNT = r"(?![십백천만억조])\w+(?: \w+)*[만억조](?= ?(?:원|명|달러|건|개))"
RATIO = r"\b(\w+)(?= (?:in|out of) (?:every )?(\w+)|[ -](third|quarter|fifth|sixth|eighth|tenth)s?\b)"

Term = Decimal | str  # a number, or the name of a scale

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

ValueReader = Callable[[re.Match[str]], Iterable[Decimal | int]]


class Figure(NamedTuple):
    start: int
    end: int
    value: Decimal


def _total(terms: Iterable[Term]) -> Decimal:
    """The value of numbers and scales in a row, such as 2, hundred, 5, thousand."""
    large = small = unscaled = Decimal(0)  # the parts before a large scale, before a small one, and after both
    for term in terms:
        if isinstance(term, Decimal):
            unscaled += term
        elif term in SMALL_SCALES:
            small += (unscaled or 1) * SMALL_SCALES[term]
            unscaled = Decimal(0)
        elif large and not (small or unscaled):  # a thousand million
            large *= LARGE_SCALES[term]
        else:
            large += (small + unscaled or 1) * LARGE_SCALES[term]
            small = unscaled = Decimal(0)
    return large + small + unscaled


def lowered(text: str) -> str:
    """In lower case, with every character in its place."""
    return text.replace("İ", "I").lower()


def in_words(text: str) -> Iterator[Figure]:
    """Each value that the words may stand for; several may share a start. `text` is in lower case."""
    english = list(_english(text))
    yield from english
    for low, high in pairwise(english):  # the two of "two to three million"
        scale = text[high.start : high.end].rpartition(" ")[2]
        if scale in SCALES and text[low.end : high.start] in (" to ", " and ", " or "):
            yield low._replace(value=low.value * SCALES[scale])
    if not text.isascii():
        yield from _korean(text)


def is_cardinal(text: str, figure: Figure) -> bool:
    """Whether these words plainly give a number, unlike "third", "a million", "two dozen" or the 이만 of 이만하면."""
    written = text[figure.start : figure.end]
    if not written.isascii():
        amount = re.compile(KOREAN_AMOUNT).match(text, figure.start, figure.end + 3)
        return amount is not None and amount.end() == figure.end
    first, *others = re.findall(r"[a-z]+", written)
    allowed = {"and", "a", "of", "hundred", *LARGE_SCALES, *_numbers("number")}
    return first in _numbers("number") and first != "couple" and allowed.issuperset(others)


def percentages(text: str) -> Iterator[int]:
    """The whole percentages that "one in five" or "two-thirds" come to. `text` is in lower case."""
    terms = _english_terms() | {"a": Decimal(1), "quarter": Decimal(4)}
    for part, whole, fraction in re.findall(RATIO, text):
        above, below = (Decimal(word) if word.isdecimal() else terms.get(word) for word in (part, whole or fraction))
        if isinstance(above, Decimal) and isinstance(below, Decimal) and above < below <= 100:
            yield from (int(100 * above / below), round(100 * above / below))


@cache
def _numbers(*roles: str) -> dict[str, Decimal]:
    return {word: Decimal(its[role]) for word, its in vocabulary().items() for role in roles if role in its}


@cache
def _english_terms() -> dict[str, Term]:
    cardinals: dict[str, Term] = {word: n for word, n in _numbers("number").items() if word.isascii()}
    cardinals |= {scale: scale for scale in SCALES}
    derived = {
        (word[:-1] + "ie" if word.endswith("ty") else word) + ending: term
        for word, term in cardinals.items()
        for ending in ("th", "s", "fold")
        if ending != "s" or word.endswith(("ty", "decade"))  # "thousands" states no number
    }
    return derived | cardinals | {word: Decimal(value) for word, value in IRREGULAR.items()}


def _english(text: str) -> Iterator[Figure]:
    known = _english_terms()
    if known.keys().isdisjoint(re.findall("[a-z]+", text)):
        return
    run: list[Term] = []
    start = end = 0
    for word in re.finditer(ENGLISH_WORD, text + "."):
        term = known.get(word[0])
        if run and word[0] in ("and", "a", "of"):
            if word[0] == "and":  # It may join two numbers, or the parts of one.
                yield Figure(start, end, _total(run))
            continue
        if run and not _continues(run, term):
            yield Figure(start, end, _total(run))
            run = []
        if run and term in ("decade", "century", "centuries"):
            yield Figure(start, end, _total(run))
        if term is not None:
            if not run:
                start = word.start()
            end = word.end()
            run.append(term)


def _continues(run: list[Term], term: Term | None) -> bool:
    last = run[-1]
    if term is None or len(run) > 20:
        return False
    return isinstance(term, str) or isinstance(last, str) or term == HALF or (last >= 20 and term < 10)


@cache
def _korean_terms() -> dict[str, Term]:
    native = {word: n for word, n in _numbers("number", "bound").items() if not word.isascii()}
    return {**native, **_numbers("digit"), **{scale: scale for scale in SCALES if not scale.isascii()}}


def _korean(text: str) -> Iterator[Figure]:
    terms = _korean_terms()
    term = "|".join(sorted(terms, key=len, reverse=True))
    for found in re.finditer(rf"(?<!\w)(?:{term})(?:(?:(?<=[만억조]) )?(?:{term})){{0,15}}", text):
        words = re.findall(term, found[0])
        is_counted = re.compile(COUNTER).match(text, found.end())
        if is_counted or words[0] in _numbers("number") or (len(words) > 1 and not SCALES.keys().isdisjoint(words)):
            yield Figure(*found.span(), _total(terms[word] for word in words))
            if len(words) > 1 and words[-1] in ("일", "이", "세"):  # also a day, a particle, an age
                yield Figure(found.start(), found.end() - 1, _total(terms[word] for word in words[:-1]))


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
def _readings() -> list[tuple[re.Pattern[str], ValueReader]]:
    return [(re.compile(pattern, re.IGNORECASE), read) for pattern, read in READINGS]


def _value(written: str) -> Decimal:
    terms: list[Term] = []
    for piece in re.findall(r"[\d.]+|hundred|thousand|[a-z]+|\w", written.casefold().replace(",", "")):
        scale = ABBREVIATIONS.get(piece, piece)
        if scale in SCALES:
            terms.append(scale)
        elif piece[-1].isdecimal():
            terms.append(Decimal(piece))
    return _total(terms) if terms[0] else Decimal(0)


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
READINGS: list[tuple[str, ValueReader]] = [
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
