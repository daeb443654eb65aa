"""Finding the one answer among a reply's prose, fences and reasoning."""

import re
from collections.abc import Callable
from json import JSONDecodeError
from typing import Any, NamedTuple

from harness.files import canonical
from harness.repair.parser import FENCE, JsonPath, Parser, Unreadable, compiled, parse_strictly
from harness.repair.reasoning import without_reasoning

MAX_VALUES = 10_000  # a reply with more brackets at its top level is noise

FIELD = r"""(\w{1,60})["']?\s{0,9}:"""
JSON_START = rf"""[\[\s]*\{{\s*(?:["']|{FIELD})|\[\s*[\[{{]"""
BRACKET = r'"[^"\\\n]*(?:\\.[^"\\\n]*)*"?|(?P<opens>[{\[])|(?P<closes>[}\]])'
MORE_FIELDS = r"""\s*,\s*["'][^"'\n]{0,60}["']\s*:"""
CLOSER = r"[\s,]*[}\]]"
FENCE_MARK = r"(?i)`{3,}(?:json[5c]?|javascript|js|python)?|`+\s*\Z"

Wanted = Callable[[Any], bool]


class Extracted(NamedTuple):
    """`open_at` is None if the value closed; else the path to the container or member in which the text ended.

    Containers left open keep their whole members. A scalar that may be unfinished is dropped with its key.
    """

    value: Any
    repaired: bool
    open_at: JsonPath | None


class Found(NamedTuple):
    """What `Extracted` holds, and all else that the reply says, apart from reasoning and fences."""

    value: Any
    repaired: bool
    open_at: JsonPath | None = None
    awaits_name: bool = False  # at `open_at`, another field had begun
    before: str = ""
    after: str = ""  # with any comments inside the JSON

    @property
    def prose(self) -> str:
        return f"{self.before}\n{self.after}".strip()


def extract(text: str, wanted: Wanted) -> Extracted:
    """The one top-level value that `wanted` finds answer-shaped. Raises Unreadable rather than choose or guess."""
    found = _find(text, wanted)
    return Extracted(found.value, found.repaired, found.open_at)


def find_answer(text: str, wanted: Wanted, cut: bool = False) -> Found:
    """Like `extract`, for a reply that is to be graded. `cut` says that the provider stopped it early."""
    found = _find(text, wanted)
    if cut and found.prose:  # It may be unmarked reasoning, and the JSON only a draft.
        raise Unreadable("cut_amid_prose", cut=True)
    if found.open_at == () and found.awaits_name:
        raise Unreadable("cut_at_a_field", cut=True)
    return found


def _find(text: str, wanted: Wanted) -> Found:
    if found := _valid_json(text, wanted):
        return found
    text = without_reasoning(text)
    if found := _valid_json(text, wanted):
        return found._replace(repaired=True)
    return _among_prose(text, _find_answers(text, wanted))


def _valid_json(text: str, wanted: Wanted) -> Found | None:
    bare = text.strip()
    # One fence around valid JSON is so common that it, too, skips the slow parser.
    is_fenced = bare.startswith(FENCE) and bare.endswith(FENCE)
    if is_fenced:
        bare = bare[3:-3].removeprefix("json")
    try:
        value = parse_strictly(bare)
    except JSONDecodeError:
        return None
    except ValueError as error:
        raise _broken(str(error)) from None
    if not wanted(value):
        raise Unreadable("no_answer")
    return Found(value, is_fenced)


def _among_prose(text: str, answers: list[Parser]) -> Found:
    if not answers:
        raise Unreadable("no_answer")
    if len(answers) > 1 and any(answer.open_at is not None for answer in answers):
        raise Unreadable("unfinished_rival", cut=True)
    if len({canonical(answer.value) for answer in answers}) > 1:
        raise Unreadable("several_answers")
    pieces, at = [], 0
    for answer in answers:
        pieces += [text[at : answer.start], *answer.comments]
        at = answer.at
    before, *after = (compiled(FENCE_MARK).sub("\n", piece).strip() for piece in (*pieces, text[at:]))
    first = answers[0]
    return Found(first.value, True, first.open_at, first.awaits_name, before, "\n".join(after).strip())


def _find_answers(text: str, wanted: Wanted) -> list[Parser]:
    """Each answer in the text. Raises Unreadable for anything that may have been one."""
    answers: list[Parser] = []
    at, follows_broken_object = 0, False
    for _ in range(MAX_VALUES):
        if not (bracket := compiled(r"[{\[]").search(text, at)):
            return answers
        parsed = Parser(text, bracket.start())
        if parsed.error:
            at = _end_of_broken(text, parsed)
            if bracket[0] == "{":
                follows_broken_object = True
            if _may_be_answer(text[parsed.start : at], parsed.value, wanted):
                raise _broken(parsed.error)
            continue
        at = parsed.at
        if not wanted(parsed.value):
            if parsed.open_at is not None and "{" in text[parsed.start : at]:
                raise Unreadable("cut_in_an_object", cut=True)
        elif compiled(MORE_FIELDS).match(text, at) or (follows_broken_object and compiled(CLOSER).match(text, at)):
            raise _broken("what looks like the answer is only a part of a larger object")
        else:
            answers.append(parsed)
    raise Unreadable("too_many_pieces", limit=MAX_VALUES)


def _end_of_broken(text: str, parsed: Parser) -> int:
    """Where broken JSON closes, so that nothing inside it is taken for the answer. Prose ends where it broke."""
    if not compiled(JSON_START).match(text, parsed.start):
        return parsed.at
    depth = parsed.depth
    for token in compiled(BRACKET).finditer(text, parsed.at):
        if token["opens"]:
            depth += 1
        elif token["closes"]:
            depth -= 1
        if not depth:
            return token.start()
    return len(text)


def _may_be_answer(broken: str, read_so_far: Any, wanted: Wanted) -> bool:
    if read_so_far and wanted(read_so_far):
        return True
    outline = dict.fromkeys(re.findall(rf"\b{FIELD}", broken))  # an object with the same field names
    return bool(outline) and (wanted(outline) or wanted([outline]))


def _broken(why: str) -> Unreadable:
    return Unreadable("broken_json", why=why)
