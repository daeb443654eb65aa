"""Two JSON parsers that refuse the same things: the standard one, and one that forgives slips of syntax."""

import json
import math
import re
from collections.abc import Callable
from functools import cache
from typing import Any, NoReturn

from harness.files import unique_fields
from harness.records import Facts, Json

MAX_DEPTH = 64
MAX_DIGITS = 300  # more would not fit a float
TOO_DEEP = f"it is nested more than {MAX_DEPTH} deep"
LITERALS = {"true": True, "false": False, "null": None, "True": True, "False": False, "None": None}
FENCE = "```"

# Patterns are compiled on first use, which a run of valid replies never reaches.
compiled: Callable[[str], re.Pattern[str]] = cache(re.compile)
SPACE = r"(?:\s+|//[^\n]*|#[^\n]*|/\*[^*]*\*/)*"
STRING = r'(?s)"[^"\\]*(?:\\.[^"\\]*)*"' r"|'[^'\\]*(?:\\.[^'\\]*)*'"
OPENS_QUOTATION = r'(?<=[\s(\[`=]")(?!\s*(?:[,:}\]"]|```|\Z))'
END_OF_FIELD = r'(?<!\\)"(?=\s*\}|\s*,\s*"\w+"\s*:)|(?P<unsafe>"\s*:|\Z)'
NUMBER = r"-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?(?:[eE][-+]?[0-9]+)?"

JsonPath = tuple[str | int, ...]


class Unreadable(Exception):
    """Why a reply has no answer. `cut`: it ended inside an open object or reasoning block."""

    def __init__(self, topic: str, cut: bool = False, **facts: object) -> None:
        super().__init__(topic)
        self.facts, self.cut = Facts(topic, **facts), cut


def _number(written: str) -> int | float:
    if len(written) <= MAX_DIGITS and written.isdecimal():
        return int(written)
    if len(written) > MAX_DIGITS or math.isinf(float(written)):
        raise ValueError(f"the number {written[:12]}… is absurdly long or large")
    return int(written) if written.lstrip("-").isdecimal() else float(written)


def _reject_word(name: str) -> NoReturn:
    raise ValueError(f"{name} is not a JSON value")


_decode = json.JSONDecoder(
    object_pairs_hook=unique_fields, parse_int=_number, parse_float=_number, parse_constant=_reject_word
).decode


def parse_strictly(text: str) -> Any:
    """Raises JSONDecodeError for bad syntax, and another ValueError for a value that cannot be trusted."""
    try:
        value = _decode(text)
    except RecursionError:
        raise ValueError(TOO_DEEP) from None
    if text.count("{") + text.count("[") > MAX_DEPTH and _depth(value) > MAX_DEPTH:
        raise ValueError(TOO_DEEP)
    return value


def _depth(value: Any) -> int:
    depth, level = 0, [value]
    while level := [one for one in level if isinstance(one, dict | list)]:
        depth += 1
        level = [member for one in level for member in (one.values() if isinstance(one, dict) else one)]
    return depth


def _unquote(written: str) -> str:
    body = written[1:-1]
    if "\\" not in body:
        return body
    quotes = {"\\'": "'", '"': '\\"'}
    escaped = re.sub(r'(?s)\\.|"', lambda found: quotes.get(found[0], found[0]), body)
    try:
        return str(json.loads(f'"{escaped}"', strict=False))
    except ValueError:  # Its writer was not escaping: beside \( or C:\d, the \t of \times is no tab.
        return body.replace("\\" + written[0], written[0])


class Parser:
    """Reads the object or list at `start`, as far as it can be read with no guess.

    It forgives raw newlines, stray backslashes, quotations in prose, single quotes, bare keys, Python's literals,
    comments, trailing commas, a comma missing at a line's end, and a brace missing before a list's bracket.
    """

    def __init__(self, text: str, start: int) -> None:
        self.text, self.start, self.at = text, start, start
        self.value: Any = {} if text[start] == "{" else []
        self.depth = 0  # containers open where it stopped
        self.open_at: JsonPath | None = None  # where the text ended, if it did
        self.awaits_name = False  # whether another field had begun there, but not shown its name
        self.comments: list[str] = []
        self.error = ""  # why it stopped, if the text is broken
        self._path: list[str | int] = []
        try:
            self._fill(self.value)
        except EOFError:
            self.open_at = tuple(self._path)
        except ValueError as error:
            self.error = str(error)

    def _fill(self, container: Any) -> None:
        """Members are added as they are read, so that a cut keeps the whole ones."""
        self.at += 1
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise ValueError(TOO_DEEP)
        is_object = isinstance(container, dict)
        closers = "}" if is_object else "]"
        if is_object and self._path and isinstance(self._path[-1], int):
            closers += "]"  # A list's last object may lack its brace.
        while self._peek() not in closers:
            if is_object:
                self._field(container)
            else:
                self._path.append(len(container))
                self._member(container)
            self._path.pop()
            self._separator(closers)
            self.awaits_name = is_object
        self.awaits_name = False
        if self.text[self.at] == closers[0]:  # Another closer is the parent's.
            self.at += 1
        self.depth -= 1

    def _field(self, fields: Json) -> None:
        name = self._string() if self._peek() in "\"'" else self._take(r"[^\W\d]\w*", "a field's name")
        self._path.append(name)
        self.awaits_name = False
        earlier = [(name, fields.pop(name))] if name in fields else []  # A repeat that is cut may have differed.
        self._peek()
        self._take(":", "a colon")
        read: list[Any] = []
        try:
            self._member(read)
        finally:
            if read:  # A list or an object is kept even if it is cut.
                fields[name] = read[0]
        if earlier:
            unique_fields([*earlier, (name, fields[name])])

    def _member(self, members: list[Any]) -> None:
        first = self._peek()
        if first in "{[":
            members.append({} if first == "{" else [])
            self._fill(members[-1])
        else:
            members.append(self._string() if first in "\"'" else self._word())

    def _separator(self, closers: str) -> None:
        before = self.at
        following = self._peek()
        if following == ",":
            self.at += 1
        elif following not in closers:
            starts_a_line = following in '"{' and "\n" in self.text[before : self.at]
            if not starts_a_line:
                raise self._expected("a comma")

    def _string(self) -> str:
        found = compiled(STRING).match(self.text, self.at)
        if not found:
            self.at = len(self.text)
            raise EOFError
        self.at = found.end()
        if compiled(OPENS_QUOTATION).match(self.text, self.at) and len(found[0].split()) > 2:
            self._skip_quotations()
        return _unquote(self.text[found.start() : self.at])

    def _skip_quotations(self) -> None:
        """Prose that quotes without escaping runs to the field's end, if its quotes pair up and hide no field."""
        end = next(compiled(END_OF_FIELD).finditer(self.text, self.at))
        inside = self.text[self.at - 1 : end.start()]
        self.at = end.end()
        bare_quotes = inside.count('"') - inside.count('\\"')
        if end["unsafe"] is not None or bare_quotes % 2:
            raise ValueError(f"a text has unescaped quotes near {inside[:30]!r}")

    def _word(self) -> Any:
        word = self._take(r"[-+.\w]+", "a value")
        if word in LITERALS:
            return LITERALS[word]
        if compiled(r"\s*\Z").match(self.text, self.at):
            raise EOFError  # 1 may have been 15.
        if not compiled(NUMBER).fullmatch(word):
            _reject_word(word[:40])
        return _number(word)

    def _peek(self) -> str:
        """The next character that matters. A closing fence ends the text as well."""
        if self.text[self.at : self.at + 1] not in ('"', ":", ",", "{", "}"):
            self.comments += self._take(SPACE, "space").strip().splitlines()
        if FENCE.startswith(self.text[self.at : self.at + 3]):
            raise EOFError
        return self.text[self.at]

    def _take(self, pattern: str, what: str) -> str:
        found = compiled(pattern).match(self.text, self.at)
        if not found:
            raise self._expected(what)
        self.at = found.end()
        return found[0]

    def _expected(self, what: str) -> ValueError:
        return ValueError(f"expected {what} near {self.text[max(self.at - 20, 0) : self.at + 15]!r}")
