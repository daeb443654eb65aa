"""What a report says, apart from how a format shows it. All text in here is plain text."""

import re
from collections.abc import Sequence
from typing import NamedTuple, Self

from harness.reports.wording import say, term

# Control characters, half surrogates, and the marks that reorder or break a line. Few runs need it compiled.
UNPRINTABLE = r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"


class Heading(NamedTuple):
    text: str


class Paragraph(NamedTuple):
    text: str
    badge: str = ""  # a verdict, severity or certainty, shown before the text


class Card(NamedTuple):
    """One finding, with its evidence."""

    badge: str
    title: str
    fields: Sequence[tuple[str, str]]
    case: str = ""  # its id, for a format that can link to it
    kind: str = ""  # in English, for small type
    repeat: int = 1  # the attempt that shows it
    place: str = ""  # such as "in case tape, turn 2"

    @property
    def small_type(self) -> str:
        return f"{self.kind} {self.place}".strip()


class Table(NamedTuple):
    """A table with no rows is a titled remark."""

    title: str
    header: Sequence[str] = ()
    rows: Sequence[Sequence[str]] = ()
    remark: str = ""


class Point(NamedTuple):
    text: str
    command: str = ""  # to be pasted into a shell, so never wrapped


class Points(NamedTuple):
    """A list with one point to a line, such as the reasons for a verdict."""

    title: str
    points: Sequence[Point]
    is_numbered: bool = False


class Term(str):
    """One of our own words in the reader's language, such as the name of a card's field. `key` is its English."""

    key: str

    def __new__(cls, key: str, detail: str = "") -> Self:
        shown = super().__new__(cls, f"{term(key)} {detail}".rstrip())
        shown.key = key
        return shown


class Badge(Term):
    """A verdict, outcome or certainty, which is coloured by its key. It may be a table's cell."""


Block = Heading | Paragraph | Points | Card | Table

TONES = {
    **dict.fromkeys(("pass", "clean", "winner"), "good"),
    **dict.fromkeys(("fail", "critical", "proven", "caution"), "bad"),
    **dict.fromkeys(("inconclusive", "risky", "missed", "unverified", "held"), "warn"),
    "unready": "warn",  # a winner that did not pass
}


def tone(badge: str) -> str:
    key = badge.key if isinstance(badge, Term) else badge
    return TONES.get(key.lower().partition(" ")[0], "quiet")


def printable(text: str) -> str:
    """Text that cannot steer a terminal or break a file. Tabs and newlines stay."""
    is_plain = text.replace("\n", "").isprintable()
    return text if is_plain else re.sub(UNPRINTABLE, lambda found: ascii(found[0])[1:-1], text)


def escape(text: str) -> str:
    """Text that is inert in HTML and XML, between tags or between double quotes."""
    return printable(text).replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;").replace('"', "&quot;")


def one_line(text: str) -> str:
    return printable(text).replace("\n", " ⏎ ").replace("\t", " ")


def clip(text: str, limit: int) -> str:
    return text if len(text) <= limit else say("clipped", text=text[:limit], count=len(text) - limit)


def more(total: int, limit: int) -> str:
    """The remark under a table that shows only its first rows."""
    return say("more_in_the_summary", count=total - limit) if total > limit else ""
