"""Accounting for the prose around an answer. It may present the answer, repeat it, or be polite, and no more."""

import re
from collections.abc import Collection, Iterable, Sequence
from functools import cache
from unicodedata import normalize

from harness.repair import vocabulary
from harness.repair.parser import compiled

MAX_LENGTH = 2_000  # more than this is no lead-in or pleasantry
MAX_KOREAN_WORD = 30
SENTENCE_END = r"(?<=[.!?。])\s+|\n"
CLAUSE_END = r"[;:!?—]|[.,](?!\d)|\band\b"
# A word, a figure, or a symbol that is no punctuation.
TOKEN = r"[가-힣]+|[^\W_가-힣]+(?:'[a-z]+)?|[^\w\s!-~“”‘…–·•。→\u200b\ud800-\udfff\ufe0f\ufeff\ufffd]"
# Not inside a Latin word or a figure, nor after a minus.
BOUNDARY = r"(?!(?<=[a-z])[a-z]|(?<=[\d.,-])\d|(?<=\d)[.,]\d)"
PLACEHOLDER = " 상품"  # stands for a fact; being Korean, it can take over that fact's particle


def unexplained(prose: str, facts: Sequence[Collection[str]] = ()) -> str:
    """The first sentence that may alter the answer or take it back, or "" if there is none.

    Each of `facts` holds the words and figures for one thing that the answer says. A clause may repeat one of
    them, but not mix two: "5 knives" is no repetition of 2 knives and 5 rolls.
    """
    if len(prose) > MAX_LENGTH:
        return prose
    for sentence in compiled(SENTENCE_END).split(prose):
        for clause in map(str.strip, compiled(CLAUSE_END).split(_fold(sentence))):
            if not _is_harmless(clause) and not any(_is_harmless(_mask_fact(fact, clause)) for fact in facts):
                return sentence.strip()
    return ""


def _fold(text: str) -> str:
    return normalize("NFC", text).casefold().replace("’", "'")


def _mask_fact(fact: Collection[str], clause: str) -> str:
    """The clause with a placeholder for each of the fact's words and figures."""
    phrases = sorted({form for phrase in fact if phrase.strip() for form in _forms(_fold(phrase))}, key=len)
    choices = "|".join(r"\s?".join(map(re.escape, phrase.split())) for phrase in reversed(phrases))
    pattern = f"{BOUNDARY}(?:{choices}){BOUNDARY}"
    figures = [phrase for phrase in re.findall(pattern, clause) if phrase[:1].isdecimal()]
    if not phrases or len(set(figures)) < len(figures):  # "4 x 4" is not 4.
        return clause
    return re.sub(pattern, PLACEHOLDER, clause)


def _is_harmless(clause: str) -> bool:
    offer = compiled(vocabulary.OFFER).search(clause)
    clause = compiled(vocabulary.PHRASES).sub(lambda phrase: " " * len(phrase[0]), clause)
    for token in compiled(TOKEN).finditer(clause):
        in_offer = offer is not None and offer.start() <= token.start() < offer.end()
        if token[0] not in _harmless_words(in_offer) and not _is_korean_word(token[0], in_offer):
            return False
    return True


@cache
def _harmless_words(in_offer: bool) -> frozenset[str]:
    listed = vocabulary.WORDS + vocabulary.OFFER_WORDS if in_offer else vocabulary.WORDS
    return frozenset(form for word in listed.split() for form in _forms(word))


def _forms(word: str) -> Iterable[str]:
    """With its plural and possessive, if it ends in a Latin letter."""
    if not "a" <= word[-1] <= "z":
        return [word]
    return word, f"{word}s", f"{word}es", f"{word}'s", f"{word.removesuffix('y')}ies", f"{word.removesuffix('fe')}ves"


def _is_korean_word(token: str, in_offer: bool) -> bool:
    stems, endings = _korean_parts(in_offer)
    after_stems = _reachable(token, {0}, stems) - {0}
    return len(token) in _reachable(token, after_stems, endings)


@cache
def _korean_parts(in_offer: bool) -> tuple[frozenset[str], frozenset[str]]:
    stems = vocabulary.STEMS + vocabulary.OFFER_STEMS if in_offer else vocabulary.STEMS
    return frozenset(stems.split()), frozenset(vocabulary.ENDINGS.split())


def _reachable(token: str, starts: set[int], parts: frozenset[str]) -> set[int]:
    """The places in a token that a run of parts can reach from `starts`."""
    reached = set(starts)
    for end in range(1, min(len(token), MAX_KOREAN_WORD) + 1):
        if any(token[start:end] in parts for start in reached):
            reached.add(end)
    return reached
