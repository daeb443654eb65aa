"""Words that a customer could use for an item: those that fit it alone, and those that leave a choice."""

import re
from collections.abc import Collection
from functools import cache
from typing import NamedTuple

from harness.catalog.headers import is_trait
from harness.catalog.items import Catalog, Item
from harness.catalog.units import known_unit, unit_of
from harness.hunting.index import Index, terms
from harness.hunting.speech import Speech, spoken
from harness.hunting.typos import misspellings
from harness.hunting.wording import HANGUL, Wording

MAX_CANDIDATES = 8  # no question could list more
MIN_BARE_SIZE = 20  # a smaller number could pass for a quantity
NUMBER = re.compile(r"\d+(?:\.\d+)?")


class Name(NamedTuple):
    kind: str  # "bread flour"
    details: tuple[str, ...] = ()  # "10kg"


def differences(one: Item, other: Item) -> int:
    return sum(ours != theirs for ours, theirs in zip(one.attributes, other.attributes, strict=True))


def _ends(name: str) -> frozenset[str]:
    """Its first and last word. Hangul runs its words together, so there they are two syllables."""
    words = [name[:2], name[-2:]] if HANGUL.search(name) else name.split()
    return frozenset(words[:1] + words[-1:])


class Namer:
    def __init__(self, catalog: Catalog, wording: Wording, unsold: Collection[str] = ()) -> None:
        self.catalog, self.wording, self.unsold = catalog, wording, frozenset(unsold)
        self.index = Index(catalog.items.values())
        self.speech = Speech(wording)
        self.traits = [at for at, header in enumerate(catalog.attributes) if is_trait(header)]
        self._columns = sorted(range(len(catalog.attributes)), key=lambda at: at not in self.traits)
        # A family can be thousands of rows, so what reads one is worked out once.
        self.exact = cache(self._exact)
        self.namesakes = cache(self._namesakes)
        self.look_alikes = cache(self._look_alikes)
        self.ends = cache(_ends)
        self.vague = cache(self._vague)
        self.rivals = cache(self._rivals)
        self.misspellings = cache(lambda kind: misspellings(kind, self.index))

    def kind(self, item: Item) -> str:
        return self.speech.name(item.name)

    def family(self, item: Item) -> str:
        return self.speech.family(item.name) or self.kind(item)

    def sound_alike(self, one: Item, other: Item) -> bool:
        """Whether their names begin or end alike, as "ice box" and "ice pack" do."""
        return not self.ends(self.family(one)).isdisjoint(self.ends(self.family(other)))

    def _exact(self, item: Item, kind: str = "") -> Name | None:
        """The item's name, or this alias, with as few attributes as leave no rival. None: only its SKU would."""
        kind = kind or self.kind(item)
        said: list[int] = []
        for at in self._columns:
            rivals = len(self._fitting(item, kind, said))
            if rivals > 1 and self._value(item, at) and len(self._fitting(item, kind, [*said, at])) < rivals:
                said.append(at)
        if self._fitting(item, kind, said) != [item]:
            return None
        for at in said[:-1]:  # A later attribute may have made an earlier one needless.
            fewer = [other for other in said if other != at]
            said = fewer if len(self._fitting(item, kind, fewer)) == 1 else said
        return Name(kind, tuple(self._detail(item, at) for at in said))

    def _fitting(self, item: Item, kind: str, columns: list[int]) -> list[Item]:
        return self.index.fitting(" ; ".join([kind, *(self._value(item, at) for at in columns)]))

    def _value(self, item: Item, at: int) -> str:
        value = spoken(item.attributes[at])
        return "" if value.casefold() in self.wording.names["blank_values"] else value

    def _detail(self, item: Item, at: int) -> str:
        value = self._value(item, at)
        if NUMBER.fullmatch(value):  # Alone, it could be taken for the quantity.
            return f"{spoken(self.catalog.attributes[at].replace('_', ' '))} {value}"
        return value

    def traits_of(self, item: Item) -> list[str]:
        """Its sizes, colours and the like, but for those that its name already gives."""
        named = set(terms(item.name))
        return [self._detail(item, at) for at in self.traits if not named.issuperset(terms(self._value(item, at)))]

    def aliases(self, item: Item) -> list[Name]:
        names = (self.exact(item, spoken(alias)) for alias in item.aliases)
        return [name for name in names if name]

    def _namesakes(self, kind: str) -> list[Item]:
        """The items that bear this very name or alias, and no longer one: Latte, but not Chai Latte."""
        called = terms(kind)
        return [item for item in self.index.fitting(kind) if called in map(terms, (self.kind(item), *item.aliases))]

    def _rivals(self, item: Item) -> list[Item]:
        """Its namesakes that differ from it least, and so are likeliest to be sent in its place."""
        others = [other for other in self.namesakes(self.kind(item))[:MAX_CANDIDATES] if other != item]
        least = min((differences(item, other) for other in others), default=0)
        return [other for other in others if differences(item, other) == least]

    def telling_columns(self, item: Item) -> tuple[int, ...]:
        """The attributes in which its rivals differ from it."""
        rivals = self.rivals(item)
        return tuple(at for at, ours in enumerate(item.attributes) if any(one.attributes[at] != ours for one in rivals))

    def _vague(self, item: Item) -> list[Name]:
        """Words that fit this item and others of its unit, so that nothing in the line decides."""
        kind, exact = self.kind(item), self.exact(item)
        names = [Name(kind), Name(self.family(item)), Name(self.family(item).rpartition(" ")[2])]
        names += [Name(spoken(alias)) for alias in item.aliases]
        if exact and len(exact.details) > 1:
            names += [Name(kind, (detail,)) for detail in exact.details]
        return [name for name in dict.fromkeys(names) if self.look_alikes(name, item.unit, self.family(item))]

    def _look_alikes(self, name: Name, unit: str, family: str) -> list[Item]:
        """The items among which these words leave a choice, or none if they do not."""
        fitting = self.index.fitting(" ; ".join([name.kind, *name.details]))
        if namesakes := {item.sku for item in self.namesakes(name.kind)}:
            meant = [item for item in fitting if item.sku in namesakes]
        elif name.kind == family:
            meant = [item for item in fitting if self.family(item) == family]
        elif len(fitting) <= MAX_CANDIDATES and not known_unit(name.kind):  # a last word, such as "flour"
            is_noun = all(self.family(item).endswith(name.kind) for item in fitting)
            meant = fitting if is_noun and len(set(map(self.family, fitting))) > 1 else []
        else:
            meant = []
        meant = [item for item in meant if unit_of(item.unit) == unit_of(unit)]
        return meant if sum(item.sku not in self.unsold for item in meant) > 1 else []

    def short_size(self, item: Item, name: Name) -> str | None:
        """The first number of its size, if that alone picks the item."""
        number = NUMBER.match(name.details[0]) if len(name.details) == 1 else None
        if not number or float(number[0]) < MIN_BARE_SIZE:
            return None
        return number[0] if self.index.fitting(f"{name.kind} ; {number[0]}") == [item] else None

    def respellings(self, item: Item, name: Name) -> list[Name]:
        """The name with its size or colour written in another way, which fits nothing else."""
        found = []
        for pattern, replacement in self.wording.names["respellings"]:
            details = tuple(re.sub(pattern, replacement, detail) for detail in name.details)
            if details != name.details and self.index.fitting(" ; ".join([name.kind, *details])) in ([], [item]):
                found.append(name._replace(details=details))
        return found

    def unknown_size(self, name: Name, step: int) -> Name | None:
        """The name with a size that nothing of its kind has, and too far off to be a rounding."""
        number = NUMBER.match(name.details[0]) if name.details else None
        if not number or "%" in name.details[0]:
            return None
        size = str(round(float(number[0]) * 1.4) + step)
        if self.index.fitting(f"{name.kind} ; {size}"):
            return None
        return Name(name.kind, (size + name.details[0][number.end() :], *name.details[1:]))
