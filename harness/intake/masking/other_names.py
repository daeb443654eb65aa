"""Names that may as well be goods: the shop's own, such as Corner Coffee, and a word that signs a message."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import takewhile

from harness.catalog.language import roles_of, stem
from harness.intake.masking.names import (
    CLAUSE_END,
    CLOSING,
    EVERYDAY,
    GREETING,
    HONORIFIC,
    SURNAMES,
    could_be_name,
    name_parts,
    stands_alone,
)
from harness.intake.masking.rules import UNIT
from harness.intake.masking.text import PhraseFinder, Span, follows, plain_line, plain_text
from harness.intake.patterns import any_of, either

SIGNATURE = r"[A-ZÀ-Þ][a-zß-ÿ'’-]{1,20}(?:[A-Z][a-z]{1,20})?(?: [A-ZÀ-Þ][A-Za-zß-ÿ'’-]{0,20})?"
CONTACT = r"[+(]?\d(?:[-. ()]{0,2}\d){6}|\S+@|\[(?:phone|email)\]"
KISSES = r"(?: x{1,3}\b)?"
SIGN_OFF = re.compile(
    either(
        rf"\b(?i:{CLOSING})(?:, ?| |[,.!]? ?[-~] ?)({SIGNATURE}){KISSES}[^\w\n?]{{0,9}}(?:$|{CONTACT})",
        # On a line of its own, a word may be one more item, unless only the writer's details follow.
        rf"\b(?i:{CLOSING})[,.!]?\s*\n(?:[-~] ?)?({SIGNATURE}){KISSES}[^\w?]{{0,9}}(?:\Z|{CONTACT})",
        rf"(?:감사합니다|고맙습니다|부탁드립니다)\W{{1,9}}([{SURNAMES}][가-힣]{{1,2}}) ?(?:드림|올림)\W{{0,9}}$",
    ),
    re.MULTILINE,
)
FIRST_NAMES = ("will", "bill", "mark", "max")  # Of the everyday words, these are no amount, date or size.
NOBODY = re.compile(any_of("all everyone everybody both mate madam boss chef bye anyway so kind best many"))
NUMBER = either(r"(?<![\d-])\d{1,3}", rf"\b{any_of('a an one two three four five six seven eight nine ten twelve')}")
AMOUNT_BEFORE = re.compile(rf"(?i:{NUMBER} ?(?:{UNIT}|[a-z]+ of)? )\Z")
AMOUNT_AFTER = re.compile(r"[ :]{0,2}[x×*]? ?\d{1,3}(?![-. ]?\d)")


class OtherNames:
    """`staff` speak for the shop in a chat. None is masked where it may be what is ordered."""

    def __init__(self, staff: Iterable[str], texts: Iterable[str], is_goods: Callable[[str], bool]) -> None:
        self._is_goods = is_goods
        names = {plain_line(name) for name in staff} | {name for text in texts for name in self._signers(text)}
        whole = {name for name in names if could_be_name(name)}
        parts = {part for name in names for part in name_parts(name)}
        self._whole_names = {name.lower() for name in whole}
        self._finder = PhraseFinder(name for name in whole | parts if not self._may_be_ordered(name.lower()))

    def find(self, text: str) -> Iterator[Span]:
        return (span for span in self._finder.find(text) if self._is_name(text, *span))

    def _signers(self, text: str) -> Iterator[str]:
        for found in SIGN_OFF.finditer(plain_text(text)):
            words = found[found.lastindex or 1].split()
            if name := " ".join(takewhile(self._may_sign, words)):
                yield name

    def _may_sign(self, word: str) -> bool:
        return not (NOBODY.fullmatch(word.lower()) or self._may_be_ordered(word.lower()))

    def _may_be_ordered(self, words: str) -> bool:
        """Whether they are goods, or can say how many, which or when."""
        if self._is_goods(words) or self._is_goods(stem(words)):
            return True
        return words not in FIRST_NAMES and bool(EVERYDAY.fullmatch(words) or roles_of(words))

    def _is_name(self, text: str, start: int, end: int) -> bool:
        name = text[start:end]
        if not stands_alone(text, start, end):
            return False
        if HONORIFIC.match(text, end) or (follows(GREETING, text, start) and CLAUSE_END.match(text, end)):
            return True
        if name.lower() not in self._whole_names or name.lower() in FIRST_NAMES:
            return False
        is_common_word = name.islower() and " " not in name
        return not (is_common_word or follows(AMOUNT_BEFORE, text, start) or AMOUNT_AFTER.match(text, end))
