"""When two values are the same answer, and when they differ only in their wrapping."""

import re
from collections.abc import Container, Iterator
from decimal import Decimal
from typing import Any
from unicodedata import normalize

from harness.files import dumps

NUMBER = re.compile(r"[-+]?(?:(?:[1-9]\d{0,2}(?:,\d{3})+|[1-9]\d*|0)(?:\.\d+)?|\.\d+)(?:e[-+]\d{1,3})?")  # not 007
BRACKETS = {'"': '"', "'": "'", "`": "`", "*": "*", "“": "”", "‘": "’", "「": "」", "(": ")", "[": "]"}
YES_OR_NO = {"yes": "true", "no": "false", "예": "true", "네": "true", "아니오": "false", "아니요": "false"}
LONGEST_WRAPPED = 400
ANSWER = r"(?:\b(?:answer|label|category|class|classification|intent|result|output)|정답|답변?|분류)"
LEAD_IN = (
    r"(?i)[:：](?:\*\*)?|\b(?:is|are|be|as|it['’]s|say|choose|pick)(?: an?| option)?(?=\s)"
    r"|^(?:option|sure[,!])(?= )|[은는](?= )"
    rf"|{ANSWER}(?: is)?[* ]*(?P<sign>[-=]>|[=→—]|[-–](?=\s)|\r?\n)"  # Elsewhere these may join two answers.
)
QUESTION_NUMBER = r"(?i)\b(?:question|problem|q) ?#?\d+(?![.,:]?\d)|\d+번 (?:문제|문항)|문제 ?\d+번"
HEDGE = (
    r"(?i)\b(?:not|no|never|cannot|n?either|n?or|another|alternative(?:ly)?|but|if|unless|except|least|opposite|than|wrong|incorrect|false"
    r"|maybe|perhaps|possibly|probably|may|might|could|unsure|unlikely|guess|excluded?|eliminated?|ruled? out)\b"
    r"|n['’]t\b|[\d?]|아니|아닌|않|또는|혹은|아마|오답|틀린|제외"
    rf"|(?s:{ANSWER}.*\band\b|\band\b(?!.*{ANSWER}))"  # It joins two answers, unless the answer is yet to come.
)

Meaning = str | Decimal


def spell(value: Any) -> str:
    return normalize("NFC", value).strip() if isinstance(value, str) else dumps(value)


def meaning(value: Any) -> Meaning:
    """Equal for the same answer: numbers compare as numbers, and `true` is not 1."""
    text = spell(value)
    return Decimal(text.replace(",", "")) if NUMBER.fullmatch(text) else text


def loosely(value: Any) -> Meaning:
    """Equal also across letter case, spacing, quotes and a closing full stop."""
    text = " ".join(spell(value).casefold().replace("’", "'").split())
    text = re.sub(r"^```(?:text|plaintext) ", "```", text)
    while len(text) < LONGEST_WRAPPED and (bare := _unwrap(text)) not in (text, ""):
        text = bare
    return meaning(text)


def _unwrap(text: str) -> str:
    if len(text) > 2 and BRACKETS.get(text[0]) == text[-1] and not (text[0] in "([" and NUMBER.search(text)):
        return text[1:-1].strip()  # Brackets around figures mean something: a loss, an open interval.
    return text.removesuffix(".").removesuffix("입니다").strip()


def readings(value: Any, rivals: Container[Meaning]) -> Iterator[Meaning]:
    """What a value may say once a lead-in is dropped. One that hedges, denies or names a rival answer stays."""
    yield loosely(value)
    text = spell(value)
    if not isinstance(value, str) or len(text) > LONGEST_WRAPPED:
        return
    for lead in re.finditer(LEAD_IN, text):
        before = re.sub(QUESTION_NUMBER, "", text[: lead.start("sign" if lead["sign"] else 0)])
        words = [word for word in re.findall(r"[\w-]+", before) if word not in ("a", "I")]
        if re.search(HEDGE, before) or any(word.casefold() in rivals for word in words):
            return
        yield loosely(text[lead.end() :])


def is_wrapped(given: Any, expected: Any, rivals: Container[Meaning]) -> bool:
    """Whether `given` is `expected` in all but its form."""
    wanted = loosely(expected)
    for reading in readings(given, rivals):
        if isinstance(reading, str) and isinstance(expected, bool):
            reading = YES_OR_NO.get(reading, reading)
        elif isinstance(reading, str) and isinstance(wanted, Decimal):
            reading = meaning(reading.lstrip("$€£₩").removesuffix("원"))
        if reading == wanted:
            return True
    return False
