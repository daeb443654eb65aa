"""Replacing what the rules find, unless it belongs to the order."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from functools import cache, partial
from itertools import accumulate, chain

from harness.intake.masking.addresses import ADDRESS_RULES
from harness.intake.masking.names import Names, introduced
from harness.intake.masking.numbers import NUMBER_KINDS, NUMBER_RULES, REFERENCE
from harness.intake.masking.other_names import OtherNames
from harness.intake.masking.text import PhraseFinder, follows, occurs, plain_line, plain_text

RULES = (*NUMBER_RULES, *ADDRESS_RULES)
PLACEHOLDERS = [f"[{kind}]" for kind in ("name", "email", "address", *NUMBER_KINDS)]
MAX_PASSES = 8  # keeps the time linear; only as many values in a row, with no space between, need more


class Masker:
    """Replaces personal data with placeholders such as [phone], and counts them by kind.

    `names` are the senders. `keep` are the texts that must survive: the catalog's SKUs, names and sizes.
    A name that one of `texts` introduces, as in "Attn: Jane", is masked in all. `staff` speak for the shop.
    """

    def __init__(
        self, names: Iterable[str], keep: Iterable[str], texts: Collection[str] = (), staff: Iterable[str] = ()
    ) -> None:
        self.counts: Counter[str] = Counter()
        kept = {plain_line(text) for text in keep}
        self._kept = PhraseFinder([*kept, *PLACEHOLDERS])
        self._is_goods = cache(partial(occurs, "\n".join(kept).lower()))
        others = {name for text in texts for name in introduced(text, self._is_goods)}
        self._names = Names([*names, *others], self._is_goods)
        self._other_names = OtherNames(staff, self._is_goods)

    def mask(self, text: str) -> str:
        # A placeholder can bare a value that was run together with the one it replaced.
        for _ in range(MAX_PASSES):
            if (masked := self._mask_once(text)) == text:
                break
            text = masked
        return text

    def is_personal(self, label: str) -> bool:
        """Whether an id or a file's name holds personal data, however its words are joined. Nothing is counted."""
        plain = plain_text(label)
        spaced = re.sub(r"_|(?<=[^\W\d])-?(?=\d)|(?<=\d)-?(?=[^\W\d])", " ", plain)
        found = (one for text in {plain, spaced} for one in chain(self._values(text), self._names.find(text)))
        return self._names.are_in(plain) or any(found)

    def _mask_once(self, text: str) -> str:
        plain = plain_text(text)
        reach = cache(partial(self._reach, plain))
        taken = bytearray(len(text))
        masks = []
        for kind, start, end in self._find(plain):
            if not any(taken[start:end]) and not _cuts_goods(reach(), kind, start, end):
                taken[start:end] = b"\1" * (end - start)
                masks.append((start, end, kind))
        pieces, done = [], 0
        for start, end, kind in sorted(masks):
            pieces += [text[done:start], f"[{kind}]"]
            done = end
            self.counts[kind] += 1
        return "".join(pieces) + text[done:]

    def _find(self, text: str) -> Iterator[tuple[str, int, int]]:
        """What looks personal, the surest first."""
        yield from self._values(text)
        names = {*self._names.find(text), *self._other_names.find(text)}
        for start, end in sorted(names, key=lambda span: (span[0], -span[1])):
            yield "name", start, end

    def _values(self, text: str) -> Iterator[tuple[str, int, int]]:
        """Numbers and addresses."""
        for rule in RULES:
            for found in rule.pattern.finditer(text):
                start, end = found.span("it")
                if rule.check(found["it"]) and not self._is_ordered(rule.kind, text, start, end):
                    yield rule.kind, start, end

    def _is_ordered(self, kind: str, text: str, start: int, end: int) -> bool:
        """Whether it belongs to the order after all, as in "PO 555-123-4567" and "2 Rocky Road"."""
        if kind == "address":
            amount, _, goods = text[start:end].partition(" ")
            return amount.isdecimal() and self._is_goods(goods.lower())
        return kind in NUMBER_KINDS and follows(REFERENCE, text, start)

    def _reach(self, text: str) -> list[int]:
        """For each place, the furthest end of the kept texts that start there or before."""
        ends = [0] * len(text)
        for start, end in self._kept.find(text):
            ends[start] = max(ends[start], end)
        return list(accumulate(ends, max))


def _cuts_goods(reach: list[int], kind: str, start: int, end: int) -> bool:
    """Whether a kept text is the span, or sticks out of it. One inside is chance, as size 12 in a house number."""
    sticks_out = (start > 0 and reach[start - 1] > start) or reach[end - 1] > end
    return sticks_out or (kind != "name" and reach[start] == end)  # A name has been weighed by its setting.
