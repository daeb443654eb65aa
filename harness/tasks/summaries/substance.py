"""What makes a reply a summary of its source: it is about the source, and it is not the source."""

import re
from collections import Counter

from harness.tasks.summaries.framing import body_start
from harness.tasks.summaries.quotes import WORD, language, words_of
from harness.tasks.summaries.source import Source

LONG_SOURCE = 240  # characters; a shorter one may be its own summary
COPIED = 0.9  # of a source
EXCERPTED = 0.8  # of a source, at most, so that an excerpt is never taken for a copy
CONVINCING_CLAIMS = 3  # So many true figures and quotations are no coincidence.
SHARED = 0.2  # of a summary's telling words, at least
SAMPLED = 400  # characters
TELLING_WORD = re.compile(r"[^\W\d_]{3,}|[^\W\x00-\x7f]+")
FEWEST_WORDS_TO_COMPARE = 7  # A faithful paraphrase of fewer may share none of them.
SENTENCE_END = re.compile(r"""(?:[a-z]{3}|[^\x00-\x7f])["”’']?[.!?。]["”’']?(?=\s)""")
CLAUSE_END = re.compile(r"[^\W\d]{2}(?=,? (?:the|in|to|that|with|for|is|was) )|[^\x00-\x7f][은는을를](?= )|\S(?=\n)")
FUNCTION_WORDS = frozenset(
    re.findall(
        r"\w+",
        "the and but for not nor are was were been being has have had will would can cant could may might should "
        "this that these those there here with without from into about over than then also its his her their they "
        "them she you your our who which what when where while because any all some more most such only very does did",
    )
)


def why_no_summary(reply: str, source: Source, borne_out: int) -> str | None:
    """None: it is a summary. `borne_out` counts its figures and quotations that the source has."""
    if _is_copy(reply, source.text):
        return "the reply is the source, copied whole"
    if not _is_about(reply[body_start(reply) :], source, borne_out):
        return "the reply shares too few words with the source, and is no sentence in another language"
    return None


def _is_about(text: str, source: Source, borne_out: int) -> bool:
    if borne_out >= CONVINCING_CLAIMS:
        return True
    stems = _stems(text)
    shared = borne_out + sum(stem in source.lower for stem in stems)
    shares_enough = shared > 0 and shared >= SHARED * len(stems)
    if shares_enough and (shared > 1 or _is_sentence(text)):
        return True
    if len(_stems(source.text)) < FEWEST_WORDS_TO_COMPARE:
        return shared > 0 or _is_sentence(text)
    return language(text) != source.language and _is_sentence(text)


def _stems(text: str) -> set[str]:
    """The beginnings of its first telling words, so that endings and particles do not matter."""
    words = set(TELLING_WORD.findall(text[:SAMPLED].lower()))
    return set(map(_stem, words - FUNCTION_WORDS))


def _stem(word: str) -> str:
    if not word.isascii():
        return word[:2] if word[0] >= "\u1100" else word[:5]  # From Hangul on, a character is a syllable.
    return word[:5] if len(word) > 6 else word[:4]


def _is_sentence(text: str) -> bool:
    """A few words with a closing mark, or a longer run. A word outside ASCII counts for more, as it carries more."""
    length = sum(1 if word.isascii() else max(2, len(word) // 2) for word in WORD.findall(text[:SAMPLED]))
    return length >= 8 or (length >= 4 and bool(re.search(r"[.!?。](?!\w)", text)))


def _is_copy(reply: str, source: str) -> bool:
    if len(source) < LONG_SOURCE or len(reply) < COPIED * len(source):
        return False
    original = _triples(source)
    return (original & _triples(reply)).total() > COPIED * original.total()


def _triples(text: str) -> Counter[tuple[str, str, str]]:
    words = words_of(text)
    return Counter(zip(words, words[1:], words[2:], strict=False))


def excerpt(source: str, length: int) -> str:
    """Its first sentences, to the end of the one that passes `length`, but never the whole of a long source."""
    source = source.strip()
    limit = len(source) if len(source) < LONG_SOURCE else int(EXCERPTED * len(source))
    if end := SENTENCE_END.search(source, length, limit):
        return source[: end.end()]
    if limit == len(source):
        return source
    for boundary in SENTENCE_END, CLAUSE_END, re.compile(r"\S(?=\s)"):
        if ends := [end.end() for end in boundary.finditer(source, limit // 4, limit)]:
            return source[: ends[-1]]
    return source[:limit]
