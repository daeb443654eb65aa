"""Reading an answer through its wrapping, and telling when two answers are the same."""

import re
from collections.abc import Container, Iterator, Sequence
from decimal import Decimal
from itertools import pairwise
from typing import Any, NamedTuple
from unicodedata import normalize

from harness.files import digest, dumps

NUMBER = re.compile(r"[-+]?(?:(?:[1-9]\d{0,2}(?:,\d{3})+|[1-9]\d*|0)(?:\.\d+)?|\.\d+)(?:e[-+]\d{1,3})?")  # not 007
BRACKETS = {'"': '"', "'": "'", "`": "`", "*": "*", "“": "”", "‘": "’", "「": "」", "(": ")", "[": "]", "$": "$"}
MARKUP = (
    r"(?s)\\(?:boxed|text|textbf|mathrm|mathbf)\{(.+)\}|\\\((.+)\\\)|\\\[(.+)\\\]"  # LaTeX
    r"|(?i:<answer>(.+)</answer>)|```(?:text|plaintext)\s(.+)```|#{1,6} (.+)|([A-Za-z])\)"
    r"|\*\*(.+)|(.+)\*\*"  # Bold may begin in a lead-in, or end in one.
)
FULL_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}
YES_OR_NO = {"yes": "true", "no": "false", "예": "true", "네": "true", "아니오": "false", "아니요": "false"}
LONGEST_WRAPPED = 400  # characters
LONGEST_PHRASE = 5  # words
ANSWER = r"(?:\b(?:answer|label|category|class|classification|intent|result|output)|정답|답변?|분류)"
LEAD_IN = (
    r"(?i)[:：](?:\*\*)?|\b(?:is|are|be|as|it['’]s|say|choose|pick)(?: an?| option)?(?=\s)"
    r"|^(?:option|sure[,!])(?= )|[은는](?= )"
    rf"|{ANSWER}(?: is)?[* ]*(?P<sign>[-=]>|[=→—]|[-–](?=\s)|\r?\n)"  # Elsewhere these may join two answers.
)
QUESTION_NUMBER = r"(?i)\b(?:question|problem|q) ?#?\d+(?![.,:]?\d)|\d+번 (?:문제|문항)|문제 ?\d+번"
HEDGE = (
    r"(?i)\b(?:not|no|never|cannot|n?either|n?or|another|alternative(?:ly)?|but|if|unless|except|least|opposite|than"
    r"|wrong|incorrect|false|maybe|perhaps|possibly|probably|may|might|could|unsure|unlikely|guess|excluded?"
    r"|eliminated?|ruled? out)\b|n['’]t\b|\?|아니|아닌|않|또는|혹은|아마|오답|틀린|제외"
    rf"|(?s:{ANSWER}.*\band\b|\band\b(?!.*{ANSWER}))"  # It joins two answers, unless the answer is yet to come.
)
THEREFORE = r"(?:(?:so|therefore|thus|hence|but|따라서|그러므로),? )"
STATEMENT = (  # The opening of a sentence that does nothing but give an answer.
    rf"(?im)(?:^|(?<=[.!?] )|(?<=[,;] )(?={THEREFORE}))[#>* ]{{0,9}}{THEREFORE}?\**"
    rf"(?:(?:(?:the|my|final|correct|right|best|최종) ){{0,3}}(?:{ANSWER}|(?<=t )(?:option|choice))\**"
    r"(?: is\b\**:?| ?[:：=]| [-–—](?= )|[은는](?= )| *(?=\r?$))(?: option(?= ))?"
    r"|(?:we (?:get|have) )?(?<!\\\[\n)(?<!\$\$\n)(?=(?:\${1,2}|\\[(\[])?\s?\\boxed)|(?=<answer>))"
)
EXPLANATION = r"\r?\n|[.,;:)]\s| [-–—(]| (?:because|since)\b"  # where one may begin
WORD = r"(?:(?<!\w)-(?=\d))?[^\W_]+(?:(?:[-_]|(?<=\d)[.,:/](?=\d))[^\W_]+)*"  # -1, 10:30 and non-stop are one each

Comparable = str | Decimal


def text_of(value: Any) -> str:
    return normalize("NFC", value).strip() if isinstance(value, str) else dumps(value)


def exact_form(value: Any) -> Comparable:
    """Equal for the same answer: numbers compare as numbers, and `true` is not 1."""
    text = text_of(value)
    return Decimal(text.replace(",", "")) if NUMBER.fullmatch(text) else text


def loose_form(value: Any) -> Comparable:
    """Equal also across letter case and width, spacing, quotes, markup and a closing full stop."""
    text = " ".join(text_of(value).replace("’", "'").split())
    return exact_form(_unwrap(text).casefold())


def answer_hash(value: Any) -> str:
    """Tells one wrong answer from another without holding anyone's words."""
    said = loose_form(value)
    return digest([str(said.normalize()) if isinstance(said, Decimal) else said])


def _unwrap(text: str) -> str:
    if not text.isascii():
        text = text.translate(FULL_WIDTH)
    text = text.strip()
    while len(text) < LONGEST_WRAPPED and (inside := _strip_wrapping(text).strip()) not in (text, ""):
        text = inside
    return text


def _strip_wrapping(text: str) -> str:
    """Without its outermost wrapping."""
    if text.isalnum():
        return text.removesuffix("입니다")
    if markup := re.fullmatch(MARKUP, text):
        return next(filter(None, markup.groups()))
    if len(text) > 2 and BRACKETS.get(text[0]) == text[-1]:
        is_notation = text[0] in "([" and NUMBER.search(text)  # a loss, an open interval
        if not is_notation:
            return text[1:-1]
    return text.removesuffix(".").removesuffix("입니다")


class Candidate(NamedTuple):
    """Words that may be a reply's answer."""

    text: str
    is_announced: bool = True  # it is the whole reply, or follows a word such as "answer"


def candidates(value: Any, known: Container[Comparable]) -> Iterator[Candidate]:
    """A value, then what is left as its working and its lead-ins are dropped.

    A lead-in that hedges, denies, holds a figure or names a rival answer stays.
    """
    text = text_of(value)
    yield Candidate(text)
    if not isinstance(value, str) or text.isalnum():
        return
    text = _unwrap(text)
    if statements := list(re.finditer(STATEMENT, text)):
        last = statements[-1]
        conclusion = text[last.end() :].strip()
        if set(_earlier_answers(text, statements, known)) - {loose_form(conclusion)}:
            return
        yield Candidate(conclusion)
        text = _unwrap(text[last.start() :])
    if len(text) > LONGEST_WRAPPED:
        return
    for lead in re.finditer(LEAD_IN, text):
        before = re.sub(QUESTION_NUMBER, "", text[: lead.start("sign" if lead["sign"] else 0)])
        words = [word for word in re.findall(r"[\w-]+", before) if word not in ("a", "I")]
        if re.search(HEDGE, before) or re.search(r"\d", before) or any(word.casefold() in known for word in words):
            return
        yield Candidate(text[lead.end() :].strip(), bool(re.search(f"(?i){ANSWER}", text[: lead.end()])))


def _earlier_answers(text: str, statements: list[re.Match[str]], known: Container[Comparable]) -> Iterator[Comparable]:
    """The answers that the working states before its last statement, or gives a line of their own."""
    lines = map(loose_form, text[: statements[-1].start()].split("\n"))
    yield from (line for line in lines if line in known)
    for statement, following in pairwise(statements):
        said = _opening(text[statement.end() : following.start()].strip("* \r\n"))
        may_be_a_step = re.search(r"(?i)result|output|categor|class", statement[0])
        if loose_form(said) in known or (_is_phrase(said) and not may_be_a_step):
            yield loose_form(said)


def _opening(text: str) -> str:
    """Up to where an explanation may begin."""
    return re.split(EXPLANATION, _unwrap(text), maxsplit=1)[0].removeprefix("(")


def readings(value: Any, known: Container[Comparable]) -> Iterator[Comparable]:
    return (loose_form(candidate.text) for candidate in candidates(value, known))


def other_answer(reply: str, right: Sequence[Any], known: Container[Comparable]) -> str | None:
    """The one answer that a plain reply gives in place of a right one. None: it cannot be read as one answer."""
    denials = {loose_form(f"not {text_of(one)}") for one in right}
    found = list(candidates(reply, known))
    for text, _ in found:
        if loose_form(text) in known or loose_form(text) in denials:
            return text
    rest = [candidate.text for candidate in found[1:] or found]  # without any working
    if any(_mentions(text, one) for text in rest for one in right):
        return None
    if len({word for text in rest for word in _words(text) if word in known}) > 1:
        return None
    text, is_announced = found[-1]
    if loose_form(_opening(text)) in known and not re.search(HEDGE, text[:LONGEST_WRAPPED]):
        return _opening(text)
    bare = _unwrap(text)
    return text if _is_phrase(bare) and (is_announced or _is_name_or_number(bare)) else None


def _words(text: str) -> list[Comparable]:
    return [loose_form(word) for word in re.findall(WORD, text) if word != "a" or text.startswith(word)]


def _mentions(text: str, answer: Any) -> bool:
    if not text_of(answer).isascii() and text_of(answer) in text:  # Korean joins particles to words.
        return True
    words, wanted = _words(text), _words(text_of(answer))
    if isinstance(answer, bool):
        words = [YES_OR_NO.get(str(word), word) for word in words]
    return bool(wanted) and any(words[at : at + len(wanted)] == wanted for at in range(len(words)))


def _is_phrase(text: str) -> bool:
    """Whether it is one word, or a few that neither list, hedge nor make a sentence."""
    words = text.split()
    if len(words) == 1:
        return bool(re.search(WORD, text))
    is_one_piece = not re.search(r"[,;:!]\s|\w{3}\.\s|\n", text) and not re.search(LEAD_IN + r"|^I\b|니다\b", text)
    return 1 < len(words) <= LONGEST_PHRASE and is_one_piece and not re.search(HEDGE, text)


def _is_name_or_number(text: str) -> bool:
    return text[0].isupper() or bool(re.search(r"\d", text))


def option_letter(reply: str, question: str, known: Container[Comparable]) -> str | None:
    """The B of "B) Paris", if the question lists that option under that letter."""
    for text, _ in candidates(reply, known):
        if option := re.fullmatch(r"\(?([A-Za-z])[).:]\** (.+)", _unwrap(text)):
            letter, words = option.groups()
            if re.search(rf"(?i)\b{letter}[).:] +{re.escape(_unwrap(words))}(?!\w)", question):
                return letter
    return None


def is_wrapped(given: Any, expected: Any, known: Container[Comparable]) -> bool:
    """Whether `given` is `expected` in all but its form."""
    wanted = loose_form(expected)
    for reading in readings(given, known):
        if isinstance(reading, str) and isinstance(expected, bool):
            reading = YES_OR_NO.get(reading, reading)
        elif isinstance(reading, str) and isinstance(wanted, Decimal):
            reading = exact_form(reading.lstrip("$€£₩").removesuffix("원"))
        if reading == wanted:
            return True
    return False
