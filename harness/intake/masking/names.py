"""The senders' names, where they are used as names: a customer may be called Rose, and order roses."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import takewhile

from harness.intake.masking.rules import COUNTER, UNIT
from harness.intake.masking.text import HANGUL, PhraseFinder, Span, follows, plain_line
from harness.intake.patterns import any_of, either

SURNAMES = (
    "김이박최정강조윤장임한오서신권황안송류유전홍고문양손배백허남심노하곽성차주우구민진지엄채원천방공현함변염여추도"
)
TITLE = any_of("사장 대표 고객 실장 팀장 과장 부장 대리 점장 선생 매니저")
HONORIFIC = re.compile(rf" ?(?:님|{TITLE}님|씨(?=[,!~께]))")  # "씨" alone is also seed
PARTICLE = any_of(
    "이 가 은 는 을 를 의 도 만 와 과 랑 아 야 네 께 에게 한테 요 예요 에요 이고 라고 으로 로 앞 드림 올림"
)
NAME_END = re.compile(rf"씨|{TITLE}|입니다|인데|{PARTICLE}{{0,3}}(?![^\W\d_])")
CLOSING = either(
    r"thank(?:s| you)(?: again| a lot| so much| very much| in advance)?",
    r"thx|cheers|regards|sincerely|best wishes|all the best|(?<![^\n])best(?=,)",
)
GREETING = re.compile(
    rf"(?i:\b{any_of('hi hello hey dear morning mr mrs ms miss dr attn name')}|this is|it['’]s"
    rf"|i['’]m|\b{CLOSING}|받는 ?(?:사람|분)|이름|성함|수령인)[\s,.:]{{1,3}}\Z|@\Z"
)
CLAUSE_END = re.compile(r"[,.!](?! ?\d{1,5} ?(?:[,.]|please|$))|\n|$")
NO_NAME = re.compile(rf"(?i:mr|mrs|ms|dr|the|and|of|ltd|inc|co|you)|{TITLE}님?|회원님")
# Someone who is no sender, but whom a message names in so many words.
WESTERN_NAME = r"[A-Z][a-z'’-]{1,20}(?: (?!I\b)[A-Z][A-Za-z'’-]{1,20}){0,2}"
NAME_LABEL = "(?:받는 ?(?:사람|분)|수령인|수취인|주문자|입금자|예금주|성함|성명|^이름)명?"
INTRODUCTION = re.compile(
    either(
        rf"{NAME_LABEL}(?: ?: ?| (?=..[^는을를요](?: ?[,/]| \d|$)))([{SURNAMES}][가-힣]{{1,2}})",
        rf"(?i:\bmy name is|^(?:name|attn|recipient) ?:) ({WESTERN_NAME})",
    ),
    re.MULTILINE,
)
AFTER_A_NAME = re.compile(r"[,.!\n]| and | \d|$")
# Names that are also dates, amounts or common words.
EVERYDAY = re.compile(
    either(
        UNIT,
        COUNTER,
        any_of("jan january february march april may june july august september october november december"),
        any_of("(?:mon|tues|wednes|thurs|fri|satur|sun)day will bill mark max one two three four five six ten half"),
        any_of("small medium large big little long short black white brown green gr[ae]y red blue new"),
        any_of("하나 둘 다섯 여섯 하루 오늘 내일 이번 우리 가을 여름 겨울 보리 대형 중형 소형 주문 배송 수량 정도"),
    )
)


class Names:
    def __init__(self, names: Iterable[str], is_goods: Callable[[str], bool]) -> None:
        senders = {plain_line(name) for name in names}
        whole = {name for name in senders if could_be_name(name)}
        parts = {part for name in senders for part in name_parts(name)}
        self._whole_names = {name.lower() for name in whole}
        self._finder = PhraseFinder(whole | parts)
        self._is_goods = is_goods

    def find(self, text: str) -> Iterator[Span]:
        return (span for span in self._finder.find(text) if self._is_name(text, *span))

    def are_in(self, label: str) -> bool:
        """For an id or a file's name, in which no sentence tells how a word is meant."""
        return any(end - start > 1 for start, end in self._finder.find(label))

    def _is_name(self, text: str, start: int, end: int) -> bool:
        if not stands_alone(text, start, end):
            return False
        if HONORIFIC.match(text, end):
            return True
        name = text[start:end]
        word, is_greeted = name.lower(), follows(GREETING, text, start)
        if EVERYDAY.fullmatch(word) or self._is_goods(word):  # "Hi Rose," but not "Hi, rose please"
            return is_greeted and CLAUSE_END.match(text, end) is not None
        is_short = len(name) < (3 if name.isascii() else 2)
        is_lower_part = name.islower() and word not in self._whole_names
        return is_greeted or not (is_short or is_lower_part)


def stands_alone(text: str, start: int, end: int) -> bool:
    """Whether the span is no part of a longer word."""
    name, before = text[start:end], text[start - 1 : start]
    is_korean = HANGUL.match(name) is not None
    if is_korean and len(name) > 2:  # no mistaking it, even with no spaces around
        return True
    if before.isalpha() and is_korean == bool(HANGUL.match(before)):
        return False
    return bool(HONORIFIC.match(text, end) or NAME_END.match(text, end))


def introduced(text: str, is_goods: Callable[[str], bool]) -> Iterator[str]:
    """A name ends where the order may begin, as in "My name is Dan Two Mochas", or else with its clause."""

    def is_name(word: str) -> bool:
        return not (EVERYDAY.fullmatch(word.lower()) or is_goods(word.lower()))

    for found in INTRODUCTION.finditer(text):
        first, *rest = (found[1] or found[2]).split()
        if len(rest) == 1 and not is_goods(rest[0].lower()) and AFTER_A_NAME.match(text, found.end()):
            yield f"{first} {rest[0]}"
        elif is_name(first) or found[2]:
            yield " ".join([first, *takewhile(is_name, rest)])


def could_be_name(name: str) -> bool:
    is_amount = re.fullmatch(rf"[\d. ]+(?i:{UNIT}|{COUNTER})", name)
    return any(map(str.isalpha, name)) and not is_amount and not NO_NAME.fullmatch(name)


def name_parts(name: str) -> Iterator[str]:
    """The words of a name, and of a Korean name also the given name."""
    if re.fullmatch("[가-힣] [가-힣]{2}", name):
        yield name.replace(" ", "")
    for word in re.findall(r"(?<![^\W_])[^\W\d_]{2,}(?:['’][^\W\d_]{2,})?|\b[OD]['’][A-Za-z]+", name):
        word = re.sub(rf"(?<=..){TITLE}?님$|(?<=..){TITLE}$", "", word)
        if not NO_NAME.fullmatch(word):
            yield word
            if len(word) == 3 and word[0] in SURNAMES:
                yield word[1:]
