"""A catalog's names as a customer would type them, and how readily one would."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cache

from harness.catalog.items import Item
from harness.catalog.units import known_unit
from harness.hunting.wording import HANGUL, Wording

MAX_NAME_CHARS = 28  # a longer name is an advertisement, or was cut short by the shop's system
RARE_SHARE = 0.02


class Speech:
    def __init__(self, wording: Wording) -> None:
        self._promotion = re.compile(f"(?i){wording.names['promotion']}|[!★☆♥※]")
        self._variant_words = set(wording.names["variant_words"].split())
        self._noise_words = set(wording.names["noise_words"].split())
        self._leading_words = set(wording.names["leading_words"].split())
        self.name = cache(self._name)
        self.family = cache(self._family)

    def _name(self, listed: str) -> str:
        """Without the shop window's words."""
        return spoken(self._promotion.sub(" ", listed)).strip(" -–,") or spoken(listed) or listed

    def _family(self, listed: str) -> str:
        """What kind of thing a name is, without its sizes and colours."""
        words = [word for word in self.name(listed).split() if word.casefold() not in self._variant_words]
        return " ".join(word for word in words if not any(map(str.isdigit, word)))

    def oddness(self, items: Sequence[Item], traits: list[int]) -> dict[str, int]:
        """For each SKU, how unlikely a customer is to type its name and traits."""
        looks = {item.sku: (self.name(item.name), *(item.attributes[at] for at in traits)) for item in items}
        twins = Counter(looks.values())
        noise = {name: self._noise(name) for name in {item.name for item in items}}
        values = Counter(value for look in looks.values() for value in look[1:])
        forms = Counter[str]()
        for value, count in values.items():
            forms[_form(value)] += count
        # In a large export, a size written as few others are is a slip of the pen.
        slips = {value for value in values if not _is_plain(value) or forms[_form(value)] < RARE_SHARE * len(items)}
        return {
            item.sku: noise[item.name] + len(slips.intersection(look[1:])) + 3 * (twins[look] > 1)
            for item, look in zip(items, looks.values(), strict=True)
        }

    def _noise(self, listed: str) -> int:
        name, family = self.name(listed).casefold(), self.family(listed).casefold()
        words = name.split()
        shorthand = [word for word in words if word.isascii() and word.isalpha() and not set(word) & set("aeiouy")]
        shorthand += [ending for ending in re.findall(r"\d([a-z]+)", name) if not known_unit(ending)]
        return (
            2 * (not _is_plain(name))
            + 2 * self._is_inverted(family.split())
            + 2 * len(set(shorthand) - self._variant_words)
            + 2 * len(self._noise_words.intersection(words))
            + (len(name) > MAX_NAME_CHARS or len(words) > 4 or len(set(words)) < len(words))
            + bool(re.search(r"\s[-–]\s+\D", listed))  # a shelf and what is on it: "Sandwiches - cold"
            + bool(re.search(r"[a-z]-[a-z]|[a-z]{14}", name))  # words run together to fit a column
            + 9 * (not family)
        )

    def _is_inverted(self, words: list[str]) -> bool:
        """Whether the thing comes before its description, as on a stock list: "cards everyday", "onions sweet"."""
        plural_first = any(re.search("[^su'’]s$", word) for word in words[:-1])
        return plural_first or not self._leading_words.isdisjoint(words[1:])


def spoken(text: str) -> str:
    """Without leading [tags], capitals, and the punctuation that would break up a list."""
    text = re.sub(r"^(?:\[[^\]]*\]\s*)+(?=.)", "", text)
    text = re.sub(r"[\[\]()|]|,(?!\d)|\s[-–]\s|(?<=[가-힣])(?=\d)", " ", text)
    shouted = text.isupper() and not HANGUL.search(text) and len(text) > 3
    return " ".join(word.lower() if _is_capitalised(word, shouted) else word for word in text.split())


def _is_capitalised(word: str, shouted: bool) -> bool:
    """Whether its capitals are the catalog's style. Those of "6A", "MCB" and "A형" belong to the word."""
    return word[1:2].isalpha() and not HANGUL.search(word) and (shouted or (word[0].isalpha() and word.istitle()))


def _is_plain(text: str) -> bool:
    return not re.search(r"[^\w .%&'’-]|(?<!\d)\.|\w\w&|&\w\w", text)


def _form(value: str) -> str:
    return re.sub(r"[\d.]+", "0", value)
