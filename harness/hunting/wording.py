"""A language's templates, and the little grammar that fills them: plurals, particles and number words."""

import re
import tomllib
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from string import Formatter
from typing import TypeVar

from harness.catalog.items import Catalog
from harness.catalog.language import fold
from harness.catalog.particles import with_particle
from harness.files import read_text
from harness.hunting.meaning import Hazard, require
from harness.records import Json

HANGUL = re.compile("[가-힣]+")
BREAK = " | "  # between two sentences of a template

T = TypeVar("T")


def wording_for(catalog: Catalog) -> "Wording":
    korean = sum(bool(HANGUL.search(item.name)) for item in catalog.items.values())
    return _load("ko" if 3 * korean >= len(catalog.items) else "en")  # Korean shops list many names in Latin letters.


@cache
def _load(language: str) -> "Wording":
    return Wording(tomllib.loads(read_text(Path(__file__).with_name(f"wording.{language}.toml"))))


def nth(choices: Sequence[T], number: int) -> T:
    """Any number picks a choice, as long as there is one."""
    require(choices)
    return choices[number % len(choices)]


class Wording:
    def __init__(self, tables: Json) -> None:
        self.names: Json = tables["names"]
        self.units: Json = tables["units"]
        self.numbers: Json = tables["numbers"]
        self.lines: Json = tables["lines"]
        self.grammar: Json = tables["grammar"]
        self.styles: dict[str, list[str]] = tables["styles"]
        self.hazards: dict[str, list[str]] = tables["hazards"]

    def template(self, hazard: Hazard) -> str:
        return nth(self.hazards[hazard.name], hazard.wording)

    def fill(self, template: str, source: object = None, **fields: object) -> str:
        """A field that is not given is an attribute of `source`, so it is worked out only where it is used."""
        pieces = []
        for literal, field, particle, _ in Formatter().parse(template):
            pieces.append(literal)
            if field:
                text = str(fields[field] if field in fields else getattr(source, field))
                pieces.append(with_particle(text, particle) if particle else text)
        return "".join(pieces)

    def spoken_unit(self, unit: str) -> str:
        """The unit as a customer says it. Of "case of 12" or "박스(50매)" that is the first word."""
        spoken: dict[str, str] = self.units["spoken"]
        whole = fold(unit).strip()
        word = whole if whole in spoken else re.split(r"[\s(/]", whole)[0].rstrip(".")
        return spoken.get(word, word if word.isalpha() else "") or self.units["default"]

    def amount(self, number: str, unit: str, plural: bool) -> str:
        """A number, in digits or in words, with its unit."""
        template = self.units["after_digits" if number[-1].isdigit() else "after_words"]
        return self.fill(template, number=number, unit=self.plural(unit) if plural else unit).strip()

    def plural(self, unit: str) -> str:
        plurals: dict[str, str] = self.grammar["plurals"]
        endings = [ending for ending in plurals if unit.endswith(ending)]
        if not unit or not endings or unit in self.units["invariant"]:
            return unit
        ending = max(endings, key=len)
        return unit.removesuffix(ending) + plurals[ending]

    def spell(self, quantity: float, measured: bool) -> str:
        """A number in words. Korean counts things with one set of words, and measures with another."""
        require(quantity % 1 == 0)
        words = self.numbers["counted"] | (self.numbers["measured"] if measured else {})
        if whole := words["whole"].get(str(int(quantity))):
            return str(whole)
        require(quantity < 100)
        tens, ones = divmod(int(quantity), 10)
        parts = [words["tens"][tens], words["ones"][ones]]
        return str(words["joiner"]).join(filter(None, parts))


def join_sentences(text: str) -> str:
    """Turns each break into a new line in a message that has lines, and else into a full stop."""
    if "\n" in text:
        return text.replace(BREAK, "\n")
    *sentences, last = text.split(BREAK)
    ended = [sentence + "." if sentence[-1].isalnum() or sentence[-1] in ")]%" else sentence for sentence in sentences]
    return " ".join([*ended, last])
