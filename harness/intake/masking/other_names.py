"""Names that may as well be goods: the shop's own, such as Corner Coffee, and a word that signs a message."""

import re
from collections.abc import Callable, Iterable, Iterator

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
from harness.intake.masking.text import PhraseFinder, Span, follows, plain_line
from harness.intake.patterns import any_of, either

SIGNATURE = r"[A-ZÀ-Þ][a-zß-ÿ'’-]{1,20}(?:[A-Z][a-z]{1,20})?(?: [A-ZÀ-Þ][A-Za-zß-ÿ'’-]{0,20})?"
CONTACT = r"[+(]?\d(?:[-. ()]{0,2}\d){6}|\S+@|\[(?:phone|email)\]"
KISSES = r"(?: x{1,3}\b)?"
# A closing begins a sentence after the message itself. Elsewhere it may lead to goods: "No thanks, Earl Grey".
CLOSES = rf"(?<=\S)(?:[.!?] +|[.!?]?\s{{0,9}}\n)(?i:(?:many |kind |best )?{CLOSING})"
SIGN_OFF = re.compile(
    either(
        rf"{CLOSES}(?:, ?| |[,.!]? ?[-~] ?)({SIGNATURE}){KISSES}[^\w\n?]{{0,9}}(?:$|{CONTACT})",
        # On a line of its own, a word may be one more item, unless only the writer's details follow.
        rf"{CLOSES},\s{{0,9}}\n(?:[-~] ?)?({SIGNATURE}){KISSES}[^\w?]{{0,9}}(?:\Z|{CONTACT})",
        rf"(?:감사합니다|고맙습니다|부탁드립니다)\W{{1,9}}([{SURNAMES}][가-힣]{{1,2}}) ?(?:드림|올림)\W{{0,9}}$",
    ),
    re.MULTILINE,
)
FIRST_NAMES = ("will", "bill", "mark", "max")  # Of the everyday words, these are no amount, date or size.
NOBODY = re.compile(any_of("all everyone everybody both mate madam boss chef bye anyway so kind best many"))


class OtherNames:
    """Each is masked only where it signs a message or addresses someone. Anywhere else it may be what is ordered."""

    def __init__(self, staff: Iterable[str], is_goods: Callable[[str], bool]) -> None:
        """`staff` speak for the shop in a chat."""
        self._is_goods = is_goods
        names = {plain_line(name) for name in staff}
        whole = {name for name in names if could_be_name(name)}
        parts = {part for name in names for part in name_parts(name)}
        self._staff = PhraseFinder(name for name in whole | parts if not self._may_be_ordered(name.lower()))

    def find(self, text: str) -> Iterator[Span]:
        yield from (span for span in self._staff.find(text) if _is_addressed(text, *span))
        for found in SIGN_OFF.finditer(text):
            signature = found.lastindex or 1
            if all(map(self._may_sign, found[signature].split())):
                yield found.span(signature)

    def _may_sign(self, word: str) -> bool:
        return not (NOBODY.fullmatch(word.lower()) or self._may_be_ordered(word.lower()))

    def _may_be_ordered(self, words: str) -> bool:
        """Whether they are goods, or can say how many, which or when."""
        if self._is_goods(words) or self._is_goods(stem(words)):
            return True
        return words not in FIRST_NAMES and bool(EVERYDAY.fullmatch(words) or roles_of(words))


def _is_addressed(text: str, start: int, end: int) -> bool:
    is_greeted = follows(GREETING, text, start) and CLAUSE_END.match(text, end)
    return stands_alone(text, start, end) and bool(is_greeted or HONORIFIC.match(text, end))
