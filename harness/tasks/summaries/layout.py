"""Digits that claim nothing: list numbering, names, and a summary's remarks on itself."""

import re
from collections.abc import Iterable, Iterator

Span = tuple[int, int]

LINE_NUMBER = (
    r"(?im)^[ \t>*#_•-]{0,12}(?:\(?\d\d?(?:\.\d\.|[.)])(?=[\s*가-힣]|\Z|(?-i:[A-Z]))"
    r"|(?:(?:key |main )?point|step|part|passage|paragraph|article|summary|section) \d\d?\**[:.](?!\d))"
)
INLINE_NUMBER = r"(\d(?<![^\s(*#]\d)\d?)(?:\.|(?P<plainly>\)|(?:단계)?\**:|/| [-–—](?= \D)))(?=[\s*])"
LENGTH = (
    r"(?i)(?<!\d)(?:\d{1,4} ?(?:[-–~/]|to) ?)?\d{1,4}[ -]?(?:(?:key |main |short |bullet ){0,2}"
    r"(?:word|sentence|paragraph|character|bullet|takeaway|line)s?\b|(?:key|main) \w+"
    r"|자(?![리루녀])|단어|문장|줄|가지 (?:핵심|요점))"
)
ABOUT_ITSELF = (
    r"(?i)summar|\btl;? ?dr|\bhere(?: is| are|['’]s)|\b(?:in|within|under|exactly) \d+ words|요약|정리"
    r"|^\W*in \d+ \w+(?: \w+)?(?:[,:*]|$)|\bas (?:requested|instructed)|\b(?:this|response) is .*words"
    r"|^\W*(?:top )?\d+ (?:key|main) (?:point|takeaway|fact)s\W*$"
)
LENGTH_ALONE = (
    r"(?im)(?:^|[(\[]|(?<=[.!?] )(?=\d+ words))(?:\d+ sentences?, )?[\w ~:*-]{0,25}?(?:approx\. )?(?<!\d)\d{1,4} ?"
    r"(?:words|sentences|characters|단어|자)(?: (?:long|total|in total))?[ .*]{0,4}(?:$|[)\]])"
)
COUNT_OF_TEXTS = (  # It counts the texts that were run together in the source, not the members of a list.
    r"(?i)\b(?:passage|text|article|source)s? (?:[a-z]+ ){1,5}"
    r"(?:2 (?:different|separate|distinct|unrelated)|\d (?:[a-z]+ )?(?:topics|stories|subjects|passages))\b"
)
NO_CLAIM = (
    r"(?i:(?:(?:word|character) ?(?:count|limit)(?: is| of)?|(?:^|[(\[\n*]|total )words:|(?:글자|단어) ?수)"
    r"[-–=:*~ ]{1,6}(?:about |approx[a-z.]* |약 )?[\d/]+|\b(?:passage|paragraph|summary) \d\b(?![.,]?\d|%))"
    r"|(?i:\bcovid[ -]?19|\b24/7\b|https?://\S+)|\[\d\d?\]|\d\ufe0f?\u20e3"
    r"|(?<![A-Za-z])(?!USD|EUR|GBP|KRW|AUD|Rs|RM|x\d)(?:[A-Za-z]{1,20}|[A-Z]{1,8}-)\d{1,3}(?![\d,.]?\d)"  # G7, F-16
    r"|\b\d[DG](?![A-Za-z])|(?<=\d:)00(?!\d)"
)
REMARK = (
    r"(?i)^\W*(?:please )?(?:note|n\.b|참고)\b.*(?:summar|instruct|request|prompt|\bI\b|요약|지시|요청)"
    r"|\b(?:as (?:requested|instructed)|you (?:asked|requested)|your (?:instruction|request|prompt))|요청하신"
)
LINE_REACH = 200  # characters


class Mask:
    """The positions of a text that some spans cover."""

    def __init__(self, text: str, spans: Iterable[Span]) -> None:
        self._covered = bytearray(len(text))
        for start, end in spans:
            self._covered[start:end] = b"\1" * (end - start)

    def __contains__(self, position: int) -> bool:
        return bool(self._covered[position])


def list_numbers(text: str) -> Iterator[Span]:
    """Numbers that begin a line, and runs such as 1) … 2) or Step 1: … Step 2: anywhere."""
    yield from (found.span() for found in re.finditer(LINE_NUMBER, text))
    run: list[Span] = []
    for found in re.finditer(INLINE_NUMBER, text):
        before = text[max(found.start() - 5, 0) : found.start()].rstrip()
        stands_apart = found["plainly"] or not before[-1:].isalnum()
        if int(found[1]) == 1 and stands_apart:
            run = [found.span()]
        elif run and int(found[1]) == len(run) + 1:
            run.append(found.span())
            yield from run[-2:]


def layout_of(summary: str) -> Mask:
    return Mask(summary, _layout_spans(summary))


def _layout_spans(summary: str) -> Iterator[Span]:
    yield from list_numbers(summary)
    for pattern in NO_CLAIM, LENGTH_ALONE, COUNT_OF_TEXTS:
        yield from (found.span() for found in re.finditer(pattern, summary))
    for found in re.finditer(LENGTH, summary):
        before = re.split(r"[.!?:]\s|\n", summary[max(found.start() - 150, 0) : found.start()])[-1]
        after = re.split(r"[.!?:]\s|\n", summary[found.start() : found.end() + 40])[0]
        if re.search(ABOUT_ITSELF, before + after) or re.search(REMARK, "".join(line_around(summary, *found.span()))):
            yield found.span()


def line_around(text: str, start: int, end: int) -> tuple[str, str]:
    """What its line holds before a span, and after it."""
    return text[max(start - LINE_REACH, 0) : start].rpartition("\n")[2], text[end : end + LINE_REACH].partition("\n")[0]
