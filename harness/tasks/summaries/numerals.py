"""The values that a text writes in words, in English and Korean."""

import re
from collections.abc import Iterable, Iterator
from decimal import Decimal
from functools import cache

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

Term = Decimal | str  # a number, or the name of a scale


def total(terms: Iterable[Term]) -> Decimal:
    """The value of numbers and scales in a row, such as 2, hundred, 5, thousand."""
    done = group = unit = Decimal(0)
    for term in terms:
        if isinstance(term, Decimal):
            unit += term
        elif term in SMALL_SCALES:
            group, unit = group + (unit or 1) * SMALL_SCALES[term], Decimal(0)
        elif not (group or unit) and done:  # a thousand million
            done *= LARGE_SCALES[term]
        else:
            done, group, unit = done + (group + unit or 1) * LARGE_SCALES[term], Decimal(0), Decimal(0)
    return done + group + unit


def in_words(text: str) -> Iterator[Decimal]:
    """`text` is in lower case."""
    yield from _english(text)
    if not text.isascii():
        yield from _korean(text)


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


def _english(text: str) -> Iterator[Decimal]:
    known = _english_terms()
    scales = "|".join(SCALES)
    words = re.findall(rf"[a-z]+|\d[\s-]?(?:{scales})|[^a-z\s-]", text + ".")  # A figure keeps its own scale.
    run: list[Term] = []
    for word in () if known.keys().isdisjoint(words) else words:
        term = known.get(word)
        if run and word in ("and", "a", "of"):
            if word == "and":  # It may join two numbers, or the parts of one.
                yield total(run)
            continue
        if run and not _continues(run, term):
            yield total(run)
            run = []
        if run and term in ("decade", "century", "centuries"):
            yield total(run)
        if term is not None:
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


def _korean(text: str) -> Iterator[Decimal]:
    terms = _korean_terms()
    term = "|".join(sorted(terms, key=len, reverse=True))
    for found in re.finditer(rf"(?<!\w)(?:{term})(?:(?:(?<=[만억조]) )?(?:{term})){{0,15}}", text):
        words = re.findall(term, found[0])
        is_counted = re.compile(COUNTER).match(text, found.end())
        if is_counted or words[0] in _numbers("number") or (len(words) > 1 and not SCALES.keys().isdisjoint(words)):
            yield total(terms[word] for word in words)
            if len(words) > 1 and words[-1] in ("일", "이", "세"):  # also a day, a particle, an age
                yield total(terms[word] for word in words[:-1])
