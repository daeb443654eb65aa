"""Words that a customer could use for a catalog's items, and which items those words name."""

import re
import tomllib
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from functools import cache
from itertools import count
from pathlib import Path
from random import Random
from typing import NamedTuple

from harness.catalog.headers import is_trait
from harness.catalog.items import Catalog, Item
from harness.catalog.language import fold
from harness.catalog.units import Unit, known_unit, unit_of
from harness.files import read_text
from harness.records import Json

MAX_TRIED = 300  # each try reads the whole catalog
MAX_OF_A_KIND = 2
RARE_SHARE = 0.02
MAX_NAME_CHARS = 28  # a longer name is an advertisement, or was cut short by the shop's system
HANGUL = re.compile("[가-힣]+")
TOKEN = re.compile(r"\d+(?:\.\d+)?|[^\W\d_가-힣]+")


class Mention(NamedTuple):
    words: str
    items: tuple[Item, ...]  # one if the words are exact; else the look-alikes that they fit


def phrasebook(catalog: Catalog) -> Json:
    """The sentences and words of the catalog's language."""
    korean = sum(bool(HANGUL.search(item.name)) for item in catalog.items.values())
    code = "ko" if 3 * korean >= len(catalog.items) else "en"  # Korean shops list many names in Latin letters.
    return tomllib.loads(read_text(Path(__file__).with_name(f"draft.{code}.toml")))


class Namer:
    """Decides by itself, and broadly, what words fit, so that a drafted key does not rest on the audit."""

    def __init__(self, catalog: Catalog, book: Json, random: Random, unsold: Collection[str]) -> None:
        self.book, self.headers, self.unsold = book, catalog.attributes, unsold
        self.variant_words = set(book["variant_words"].split())
        self.noise_words = set(book["noise_words"].split())
        self.leading_words = set(book["leading_words"].split())
        self.traits = [at for at, header in enumerate(self.headers) if is_trait(header)]
        self.items = random.sample(list(catalog.items.values()), len(catalog.items))
        self.rows = _by_text(self.items)
        self.names = {name: self._without_promotion(name) for name in {item.name for item in self.items}}
        self.stems = {name: self._stem(spoken) for name, spoken in self.names.items()}
        self.heads = Counter(stem.rpartition(" ")[2] for stem in set(self.stems.values()))
        self.offered = self._most_natural([item for item in self.items if item.sku not in unsold])

    def exact(self, items: list[Item]) -> Iterator[Mention]:
        """Words that fit one item only. Those that need more than its name and traits come last."""
        wordy = []
        for item in items[:MAX_TRIED]:
            if len(self._fitting(words := self._describe(item, self.traits))) == 1:
                yield Mention(words, (item,))
            else:
                wordy.append(item)
        yield from filter(None, map(self._single_out, wordy))

    def by_code(self) -> Iterator[Mention]:
        """For rows that nothing but their SKU tells apart."""
        for item in self.offered:
            yield Mention(self.book["by_code"].format(name=self.names[item.name], sku=item.sku), (item,))

    def vague(self) -> Iterator[Mention]:
        """Words that fit several items of one unit: a name without its size, or else its last word alone."""
        for words, kin in self._families()[:MAX_TRIED]:
            # A whole name means the rows that bear it, and no longer name: Latte, beside Chai Latte.
            named = [item for item in self._fitting(words) if self._is_called(item, words)]
            meant = [item for item in named if item in kin] if named else kin
            if sum(item.sku not in self.unsold for item in meant) > 1:
                yield Mention(words, tuple(meant))

    def _families(self) -> list[tuple[str, list[Item]]]:
        families: dict[tuple[str, Unit | None], list[Item]] = defaultdict(list)
        stems = set(self.stems.values())
        for item in self.items:
            stem, unit = self.stems[item.name], unit_of(item.unit)
            families[stem, unit].append(item)
            if (head := stem.rpartition(" ")[2]) not in stems and self.heads[head] > 1:
                families[head, unit].append(item)
        found = [(words, kin) for (words, _), kin in families.items() if words and len(kin) > 1]

        def oddness(family: tuple[str, list[Item]]) -> tuple[int, bool]:
            words, kin = family
            return self._noise(words) + (words not in stems) + _is_filed(kin[0].name), self._is_unusual(words)

        return sorted(found, key=oddness)

    def _most_natural(self, items: list[Item]) -> list[Item]:
        """Plain names and sizes first, items with look-alikes before others, and one of a kind in turn."""
        looks = {item.sku: self._look(item) for item in self.items}
        twins = Counter(looks.values())
        kin = Counter(self.stems[item.name] for item in self.items)
        noise = {name: self._noise(spoken) + _is_filed(name) for name, spoken in self.names.items()}
        forms = Counter(_form(value) for look in looks.values() for value in look[1:])

        @cache
        def oddness(name: str, look: tuple[str, ...]) -> tuple[int, bool, bool]:
            # In a large export, a size written as few others are is a slip of the pen.
            slips = sum(not _is_plain(v) or forms[_form(v)] < RARE_SHARE * len(self.items) for v in look[1:])
            stem = self.stems[name]
            return noise[name] + slips + 2 * (twins[look] > 1), kin[stem] == 1, self._is_unusual(stem)

        turns: dict[str, Iterator[int]] = defaultdict(count)
        ranked = sorted(((oddness(item.name, looks[item.sku]), item) for item in items), key=lambda pair: pair[0])
        dealt = [(odd[0], next(turns[self.stems[item.name]]) >= MAX_OF_A_KIND, item) for odd, item in ranked]
        return [item for *_, item in sorted(dealt, key=lambda row: row[:2])]

    def _is_unusual(self, stem: str) -> bool:
        """Names that end as several others do (cheese, sauce) are mostly goods, not brands or shelves."""
        return " " not in stem or self.heads[stem.rpartition(" ")[2]] < 4

    def _look(self, item: Item) -> tuple[str, ...]:
        return (self.names[item.name], *(item.attributes[at] for at in self.traits))

    def _is_called(self, item: Item, words: str) -> bool:
        return _parts(words) in map(_parts, (self.names[item.name], *item.aliases))

    def _single_out(self, item: Item) -> Mention | None:
        """The item's name and traits, and as few of its other attributes as leave no rival."""
        said, rivals = self.traits, len(self._fitting(self._describe(item, self.traits)))
        for at in range(len(self.headers)):
            if at not in said and (fewer := len(self._fitting(self._describe(item, [*said, at])))) < rivals:
                said, rivals = [*said, at], fewer
        return Mention(self._describe(item, said), (item,)) if rivals == 1 else None

    def _describe(self, item: Item, columns: list[int]) -> str:
        name, details = self.names[item.name], []
        for at in columns:
            value = _spoken(item.attributes[at])
            if value not in self.book["blank_values"] and not set(_parts(value)) <= set(_parts(name)):
                bare = value.replace(".", "").isdigit()  # It could be taken for the quantity.
                details.append(f"{_spoken(self.headers[at].replace('_', ' '))} {value}" if bare else value)
        return self.book["detail"].format(name=name, details=" ".join(details)) if details else name

    def _fitting(self, words: str) -> list[Item]:
        """Every item whose row holds all the words, in any column. A header's words fit any row."""
        headers = _parts(" ".join(self.headers))
        texts: Collection[str] = self.rows
        for part in sorted(_parts(words), key=len, reverse=True):
            texts = texts if part in headers else [text for text in texts if part in text]
        return [item for text in texts for item in self.rows[text]]

    def _without_promotion(self, name: str) -> str:
        words = _spoken(re.sub(f"(?i){self.book['promotion']}|[!★☆♥※]", " ", name))
        return words.strip(" -–,") or name

    def _stem(self, name: str) -> str:
        """What kind of thing a name is, without its sizes and colours."""
        words = [word for word in name.split() if word.casefold() not in self.variant_words]
        return " ".join(word for word in words if not any(map(str.isdigit, word)))

    def _noise(self, name: str) -> int:
        """How unlikely a customer is to type this."""
        words = name.casefold().split()
        shorthand = [w for w in words if w.isascii() and w.isalpha() and not set(w) & set("aeiouy")]
        shorthand += [ending for ending in re.findall(r"\d([a-z]+)", name.casefold()) if not known_unit(ending)]
        return (
            2 * (not _is_plain(name))
            + 2 * self._is_inverted(self._stem(name).casefold().split())
            + 2 * len(set(shorthand) - self.variant_words)
            + 2 * len(self.noise_words.intersection(words))
            + (len(name) > MAX_NAME_CHARS or len(words) > 4 or len(set(words)) < len(words))
            + 9 * (not self._stem(name))
        )

    def _is_inverted(self, words: list[str]) -> bool:
        """Whether the thing comes before its description, as on a stock list: "cards everyday", "onions sweet"."""
        plural_first = any(re.search("[^su'’]s$", word) for word in words[:-1])
        return plural_first or not self.leading_words.isdisjoint(words[1:])


@cache
def _spoken(name: str) -> str:
    """A name without its leading [tags], its brackets and its capitals."""
    name = re.sub(r"^(?:\[[^\]]*\]\s*)+(?=.)", "", name)
    name = re.sub(r"[\[\]()]|\s[-–]\s|(?<=[가-힣])(?=\d)", " ", name)
    shouted = name.isupper() and not HANGUL.search(name) and len(name) > 3
    return " ".join(w.lower() if w[1:2].isalpha() and (shouted or w.istitle()) else w for w in name.split())


def _is_plain(text: str) -> bool:
    return not re.search(r"[^\w .%&'’-]|(?<!\d)\.|\w\w&|&\w\w", text)


def _is_filed(name: str) -> bool:
    """Whether a name is a shelf and what is on it: "Sandwiches - cold"."""
    return bool(re.search(r"\s[-–]\s+\D", name))


@cache
def _form(value: str) -> str:
    return re.sub(r"[\d.]+", "0", value)


@cache
def _parts(text: str) -> list[str]:
    """What to look for: Hangul anywhere, since it compounds freely, and other words and numbers whole."""
    tokens = [
        str(float(token)) if token.isascii() and token[0].isdigit() else token[:2] + token[2:].removesuffix("s")
        for token in TOKEN.findall(fold(text))
    ]
    return [*HANGUL.findall(text), *(f" {token} " for token in tokens)]


def _by_text(items: list[Item]) -> dict[str, list[Item]]:
    """The items under the searchable text of their row, which many rows of a large export share."""
    rows = defaultdict(list)
    for item in items:
        rows["".join(map(_searchable, (item.name, item.pack, *item.aliases, *item.attributes)))].append(item)
    return rows


@cache
def _searchable(cell: str) -> str:
    return "".join(_parts(cell))
