"""Finding the one answer among a reply's prose, fences and reasoning."""

import re
from collections.abc import Callable, Iterator
from json import JSONDecodeError
from typing import Any, NamedTuple

from harness.files import canonical
from harness.repair.parser import FENCE, Parser, Path, compiled, parse_strictly

MAX_VALUES = 10_000  # a reply with more brackets at its top level is noise

TAG = r"(?i:think|thinking|thought|reasoning)"
LANDMARK = rf"[{{\[]|<(?P<closing>/?)(?P<tag>{TAG})>"
FIELD = r"""(\w{1,60})["']?\s{0,9}:"""
JSON_START = rf"""[\[\s]*\{{\s*(?:["']|{FIELD})|\[\s*[\[{{]"""
BRACKET = rf'"[^"\\\n]*(?:\\.[^"\\\n]*)*"?|(?P<opens>[{{\[])|(?P<closes>[}}\]])|(?P<tag></{TAG}>)'
MORE_FIELDS = r"""\s*,\s*["'][^"'\n]{0,60}["']\s*:"""
CLOSER = r"[\s,]*[}\]]"

Wanted = Callable[[Any], bool]


class Unreadable(Exception):
    """Why a reply has no answer. `cut`: it ended inside an open object or reasoning block."""

    def __init__(self, reason: str, cut: bool = False) -> None:
        super().__init__(reason)
        self.cut = cut


class Extracted(NamedTuple):
    """`open_at` is None if the value closed; else the path to the container or member in which the text ended.

    Containers left open keep their whole members. A scalar that may be unfinished is dropped with its key.
    """

    value: Any
    repaired: bool
    open_at: Path | None


def extract(text: str, wanted: Wanted) -> Extracted:
    """The one top-level value that `wanted` finds answer-shaped. Raises Unreadable rather than choose or guess."""
    bare = text.strip()
    # One fence around valid JSON is so common that it, too, skips the slow parser.
    if fenced := bare.startswith(FENCE) and bare.endswith(FENCE):
        bare = bare[3:-3].removeprefix("json")
    try:
        value = parse_strictly(bare)
    except JSONDecodeError:
        return _only(_search(text, wanted))
    except ValueError as error:
        raise _broken(str(error)) from None
    return _only([Extracted(value, fenced, None)] if wanted(value) else [])


def without_reasoning(text: str) -> str:
    """A plain-text reply from where its reasoning ends. Raises Unreadable if that never does."""
    if "<" not in text:
        return text
    start = 0
    while opening := compiled(rf"\s*<({TAG})>").match(text, start):
        start = _end_of_reasoning(text, opening[1], opening.end())
    if not start and (first := re.search(rf"<(/?){TAG}>", text)) and first[1]:
        start = first.end()  # The chat template opened the block.
    return text[start:]


def _end_of_reasoning(text: str, tag: str, start: int) -> int:
    if closing := compiled(f"(?i)</{tag}>").search(text, start):
        return closing.end()
    raise Unreadable("the reply ends inside its reasoning block", cut=True)


def _only(found: list[Extracted | Unreadable]) -> Extracted:
    answers = []
    for one in found:
        if isinstance(one, Unreadable):
            raise one
        answers.append(one)
    if not answers:
        raise Unreadable("the reply holds no JSON answer of the expected shape")
    if len(answers) == 1:
        return answers[0]
    if any(answer.open_at is not None for answer in answers):
        raise Unreadable("the reply holds several answers, and one is unfinished", cut=True)
    if len({canonical(answer.value) for answer in answers}) > 1:
        raise Unreadable("the reply holds several different answers")
    return answers[0]


def _search(text: str, wanted: Wanted) -> list[Extracted | Unreadable]:
    """Each answer outside the reasoning, and a refusal for each thing that may have been one."""
    found: list[Extracted | Unreadable] = []
    at, after_break = 0, False
    for _ in range(MAX_VALUES):
        mark = compiled(LANDMARK).search(text, at)
        if not mark:
            return found
        if mark["closing"]:  # The chat template opened the block, so all so far was reasoning.
            found, at, after_break = [], mark.end(), False
        elif mark["tag"]:
            at = _end_of_reasoning(text, mark["tag"], mark.end())
        elif (parsed := Parser(text, mark.start())).error:
            at, after_break = _end_of_broken(text, mark.start(), parsed), after_break or mark[0] == "{"
            if _may_be_answer(text[mark.start() : at], parsed.value, wanted):
                found.append(_broken(parsed.error))
        else:
            at = parsed.at
            found += _consider(text, mark.start(), parsed, wanted, after_break)
    raise Unreadable(f"the reply holds over {MAX_VALUES:,} bracketed pieces")


def _consider(
    text: str, start: int, parsed: Parser, wanted: Wanted, after_break: bool
) -> Iterator[Extracted | Unreadable]:
    if not wanted(parsed.value):
        if parsed.open_at is not None and "{" in text[start : parsed.at]:
            yield Unreadable("the reply ends inside an unfinished object", cut=True)
    elif compiled(MORE_FIELDS).match(text, parsed.at) or (after_break and compiled(CLOSER).match(text, parsed.at)):
        yield _broken("what looks like the answer is only a part of a larger object")
    else:
        yield Extracted(parsed.value, True, parsed.open_at)


def _end_of_broken(text: str, start: int, parsed: Parser) -> int:
    """Where broken JSON closes, so that nothing inside it is taken for the answer. Prose ends where it broke."""
    if not compiled(JSON_START).match(text, start):
        return parsed.at
    depth = parsed.depth
    for token in compiled(BRACKET).finditer(text, parsed.at):
        depth += bool(token["opens"]) - bool(token["closes"])
        if token["tag"] or not depth:
            return token.start()
    return len(text)


def _may_be_answer(broken: str, read_so_far: Any, wanted: Wanted) -> bool:
    names = dict.fromkeys(re.findall(rf"\b{FIELD}", broken))
    return bool(read_so_far and wanted(read_so_far)) or bool(names and (wanted(names) or wanted([names])))


def _broken(why: str) -> Unreadable:
    return Unreadable(f"the reply's JSON cannot be read without a guess: {why}")
