"""Finding the summary in a reply, and telling whether it is one: about the source, and not a copy of it."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from harness.records import Facts
from harness.repair import Unreadable, extract
from harness.tasks.summaries.quotes import WORD, language, words_of
from harness.tasks.summaries.source import Source

LONGEST_FRAME = 600  # characters
FRAME = re.compile(  # one sentence or heading that says nothing of the source
    r"(?i)[\W_]{0,20}(?:sure(?: thing)?|certainly|of course|okay|ok|absolutely|(?:i['’]m )?sorry"
    r"|죄송합니다|네|물론입니다|알겠습니다"
    r"|(?:(?:sure|certainly|of course|okay|based on [^,\n]{1,60}),? )?"
    r"(?:here(?: is| are|['’]s)|below is|the following is|i(?: will|['’]ll| can|['’]d be happy to)) [^.:\n]{0,80}?"
    r"(?:summar[a-z]+|key points)(?: (?:of|in|within|under|for|based|covering|that|you|it|this|the)\b"
    r"(?:[^.:\n]{0,150}(?=:)|[^.,:\n]{0,150}))?"
    r"|(?:(?:an?|the|concise|brief|short|text|article|\d+-word) ){0,3}(?:summary|tl;? ?dr|key points)"
    r"(?: of the \w+)?(?: in \d+ \w+)?"
    r"|(?:let me know|i hope th(?:is|at) helps|would you like)[^.:\n]{0,100}"
    r"|(?:(?:word count|words)[:* ]+\d+|\d+ words)"
    r"|(?:네, )?(?:(?:다음은|아래는)[^.:\n]{0,60}?|(?:\w{1,8} ){0,3}?)요약"
    r"(?:문|본|한| 내용| 결과|입니다|하면|은| 다음과 같습니다|하겠습니다|해 ?드리겠습니다| 것)*"
    r")(?: ?\([^()\n]{0,20}\))?[*_)\] ]*(?:[.!?:：]+[*_]*|\n|\Z)\s*"
)
REFUSAL = re.compile(
    r"(?i)\W{0,5}(?:(?:(?:i(?:['’]m| am) )?(?:sorry|afraid)|i apologi[sz]e|unfortunately|as an ai[\w ]{0,30})"
    r"[,.!]? (?:but )?){0,2}"
    r"(?:i(?: can(?:not|['’]t| not)| won['’]t(?: be able to)?| will not|(?:['’]m| am) (?:unable|not able) to) "
    r"(?:(?:help|assist|comply|do|fulfill?|complete|provide|answer)(?: you)?(?: with)?"
    r"(?: (?:that|this|it|your request|the request)\b|[.!]|\Z)|(?:\w+ ){0,4}summar)"
    r"|(?:unable to|cannot) summar"
    r"|(?:please provide|i (?:do not|don['’]t) see|there is no) (?:\w+ ){0,2}(?:text|passage|article)[^.]{0,60}summar)"
    r"|(?:죄송|미안|유감)[^\n]{0,80}?(?:도와|도움|요약|답변|요청|응답)[^.\n]{0,30}(?:없|어렵|못)"
    r"|(?:\w{1,8} ){0,4}(?:도와 ?드릴|요약해 ?드릴|요약할) (?:수[가는]?|내용이) 없(?:습니다|어요)"
)
ANYWAY = r"(?i)(?:\bhowever|하지만|다만|대신)[^\n]{0,100}(?:passage|text|article|본문|원문)|[:：]\W*\w"
JSON_OPENING = re.compile(r"""(?:```\w*\s*)?(?:\[\s*)?\{\s*["']""")
CLOSING = dict(zip("\"“'‘「«", "\"”'’」»", strict=True))
INNER_MARK = r"""(?<![\s(])["”」»]|(?<=[,.!?])['’]\s|(?P<opens>["“「«‘]|(?<=\s)')"""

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


def is_refusal(reply: str) -> bool:
    """It declines, and does not go on to summarise all the same."""
    refusal = REFUSAL.match(reply)
    return refusal is not None and not re.search(ANYWAY, reply[refusal.end() :])


def body_start(text: str, start: int = 0) -> int:
    """Where any announcements and headings end."""
    at = start
    while at - start < LONGEST_FRAME and (frame := FRAME.match(text, at)):
        at = frame.end()
    return at


def is_blank(text: str, start: int = 0) -> bool:
    """Whether it holds nothing but a frame from here on."""
    return not re.search(r"[^\W_]", text[body_start(text, start) :])


def as_reply(excerpt: str) -> str:
    """A source's own words, introduced if they could be taken for a refusal, a bare heading or JSON."""
    is_mistakable = is_refusal(excerpt) or is_blank(excerpt) or JSON_OPENING.match(excerpt, body_start(excerpt))
    return f"The text begins:\n{excerpt}" if is_mistakable else excerpt


def json_fields(reply: str) -> list[tuple[str, str]] | None:
    """Each text of a reply that is a JSON object, with the path to it. Raises Unreadable if the object was cut."""
    start = body_start(reply) if "{" in reply else 0
    if not JSON_OPENING.match(reply, start) or ("}" in reply and not is_blank(reply, reply.rindex("}"))):
        return None
    try:
        value, _, open_at = extract(reply, lambda one: isinstance(one, dict | list))
    except Unreadable as why:
        if why.cut:
            raise
        return None
    if open_at:
        raise Unreadable("cut_in_the_summary", cut=True)
    return list(_json_texts(value, ()))


def _json_texts(value: Any, path: tuple[str, ...]) -> Iterator[tuple[str, str]]:
    if isinstance(value, dict):
        for name, member in value.items():
            yield from _json_texts(member, (*path, name))
    elif isinstance(value, list):
        for member in value:
            yield from _json_texts(member, path)
    elif isinstance(value, str):
        yield ".".join(path), value
    elif value is not None and not isinstance(value, bool):
        label = path[-1].replace("_", " ") if path else ""
        yield ".".join(path), f"{label}: {value}"


def unquoted(summary: str) -> str:
    """With spaces for the quotation marks that some models put around their whole summary."""
    start = body_start(summary)
    if not (closer := CLOSING.get(summary[start : start + 1])):
        return summary
    end = summary.rfind(closer)
    inside = summary[start + 1 : end]
    first = re.search(INNER_MARK, inside)
    is_one_quotation = (not first or first["opens"]) and sum(map(inside.count, '"“”')) % 2 == 0
    if end <= start or not is_one_quotation or not is_blank(summary, end + 1):
        return summary
    return f"{summary[:start]} {inside} {summary[end + 1 :]}"


def why_no_summary(reply: str, source: Source, true_claims: int) -> Facts | None:
    """None: it is a summary. `true_claims` counts its figures and quotations that the source has."""
    if _is_copy(reply, source.text):
        return Facts("source_copied")
    if not _is_about(reply[body_start(reply) :], source, true_claims):
        return Facts("off_topic")
    return None


def _is_about(text: str, source: Source, true_claims: int) -> bool:
    if true_claims >= CONVINCING_CLAIMS:
        return True
    stems = _stems(text)
    shared = true_claims + sum(stem in source.lower for stem in stems)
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
