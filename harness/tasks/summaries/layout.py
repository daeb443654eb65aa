"""Digits that claim nothing: list numbering, a summary's remarks on its own length, and names."""

import re
from collections.abc import Iterator

Span = tuple[int, int]

LINE_NUMBER = (
    r"(?im)^[ \t>*#_•-]{0,12}(?:\(?\d\d?(?:\.\d\.|[.)])(?=[\s*가-힣]|\Z|(?-i:[A-Z]))"
    r"|(?:step|point|part|passage|paragraph|article|summary|section) \d\d?\**[:.](?!\d))"
)
INLINE_NUMBER = r"(?<!\S)\(?(\d\d?)[.)](?=\s)"
LENGTH = (
    r"(?i)(?<!\d)(?:\d{1,4} ?(?:[-–~/]|to) ?)?\d{1,4}[ -]?(?:(?:key |main |short |bullet ){0,2}"
    r"(?:word|sentence|paragraph|character|bullet|takeaway)s?\b|(?:key|main) \w+"
    r"|자(?![리루녀])|단어|문장|줄|가지 (?:핵심|요점))"
)
ABOUT_ITSELF = r"(?i)summar|\bhere(?: is| are|['’]s)|\b(?:in|within|under|exactly) \d+ words|요약|정리"
ALONE = r"(?im)(?:^|[(\[])[\w ~:*]{0,20}?(?<!\d)\d{1,4} ?(?:words|단어|자)[ .*]{0,4}(?:$|[)\]])"
NO_CLAIM = (
    r"(?i:(?:(?:word|character) (?:count|limit)(?: is| of)?|(?:^|[(\[\n])words:)[:* ]{1,5}[\d/]+)"
    r"|(?i:\bcovid[ -]?19|\b24/7\b|https?://\S+)|\[\d\d?\]"
    r"|(?<![A-Za-z])(?!USD|EUR|GBP|KRW|AUD|Rs|RM|x\d)(?:[A-Za-z]{1,20}|[A-Z]{1,8}-)\d{1,3}(?![\d,.]?\d)"  # G7, F-16
    r"|\b\d[DG](?![A-Za-z])|(?<=\d:)00(?!\d)"
)


def list_numbers(text: str) -> Iterator[Span]:
    """Numbers that begin a line, and runs such as 1) … 2) … within one."""
    yield from (found.span() for found in re.finditer(LINE_NUMBER, text))
    run: list[Span] = []
    for found in re.finditer(INLINE_NUMBER, text):
        before = text[max(found.start() - 5, 0) : found.start()].rstrip()
        stands_apart = found[0].endswith(")") or not before[-1:].isalnum()
        if int(found[1]) == 1 and stands_apart:
            run = [found.span()]
        elif run and int(found[1]) == len(run) + 1:
            run.append(found.span())
            yield from run[-2:]


def claimless(summary: str) -> Iterator[Span]:
    yield from list_numbers(summary)
    for pattern in NO_CLAIM, ALONE:
        yield from (found.span() for found in re.finditer(pattern, summary))
    for found in re.finditer(LENGTH, summary):
        before = re.split(r"[.!?:]\s|\n", summary[max(found.start() - 150, 0) : found.start()])[-1]
        after = re.split(r"[.!?:]\s|\n", summary[found.start() : found.end() + 40])[0]
        if re.search(ABOUT_ITSELF, before + after):
            yield found.span()


class Mask:
    """The positions of a text that some spans cover."""

    def __init__(self, text: str, spans: Iterator[Span]) -> None:
        self._covered = bytearray(len(text))
        for start, end in spans:
            self._covered[start:end] = b"\1" * (end - start)

    def __contains__(self, position: int) -> bool:
        return bool(self._covered[position])
