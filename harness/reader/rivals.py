"""Which of the items that fit a line's words it may order, and which only the customer can tell apart."""

from collections.abc import Hashable, Mapping
from functools import lru_cache

from harness.catalog.language import fold, is_hangul, roles_of, stem, synonyms
from harness.catalog.units import PIECE, Unit, unit_of
from harness.reader.lexicon import Lexicon, read_cell

DEFAULT_WORDS = frozenset(("regular", "standard", "original", "plain", "classic", "normal", "일반", "기본", "보통"))


class Rivals:
    def __init__(self, lexicon: Lexicon) -> None:
        self.lexicon = lexicon
        self._reasons = lru_cache(maxsize=4096)(self._find_reasons)

    def weigh(
        self, quantities: Mapping[str, frozenset[float]], words: str, unit_word: str, unit: Unit | None, message: str
    ) -> tuple[set[str], set[str]]:
        """The choices and the equals among the items that fit. One is a choice unless another has all its reasons."""
        items = self.lexicon.items
        reasons = {
            sku: self._reasons(sku, words) | {(found, unit_of(items[sku].unit) == unit)}
            for sku, found in quantities.items()
        }
        unbeaten = {sku for sku in reasons if not any(reasons[sku] < other for other in reasons.values())}
        equals = {sku for sku in unbeaten if sum(reasons[sku] == reasons[other] for other in unbeaten) > 1}
        chosen = unbeaten - equals | {sku for sku in equals if self._is_the_plain_one(sku, equals)}
        # A list may say a word only once, and a unit may name the item: either keeps an item open.
        hints = {sku: self._reasons(sku, message) - self._reasons(sku, words) for sku in reasons}
        for sku in hints:
            if unit_word and unit_word in fold(items[sku].label):
                hints[sku] |= {"unit"}
        common = frozenset.intersection(*hints.values())
        chosen.update(sku for sku in hints if hints[sku] != common)
        chosen.update(sku for sku in equals if unit and unit != PIECE and not items[sku].unit)
        return chosen, equals

    def _is_the_plain_one(self, sku: str, equals: set[str]) -> bool:
        """Whether it is blank or "regular" where one of its variants has more to say, and so may go without saying."""

        def blanks(sku: str) -> set[int]:
            item = self.lexicon.items[sku]
            name = self.lexicon.cell(item.name)
            has_variant_in_name = name.sizes or any(map(synonyms, name.words))
            values = [item.name if has_variant_in_name else "", *item.attributes]
            return {at for at, value in enumerate(values) if not value or fold(value) in DEFAULT_WORDS}

        return any(blanks(sku) - blanks(variant) for variant in equals.intersection(self.lexicon.family(sku)))

    def _find_reasons(self, sku: str, message: str) -> frozenset[Hashable]:
        """All that some text says for an item."""
        lexicon, item = self.lexicon, self.lexicon.items[sku]
        said, numbers = _heard(message)
        reasons: set[Hashable] = {"code"} if fold(sku) in message else set()
        cells = [("name", item.name), *enumerate(item.attributes), *(("alias", alias) for alias in item.aliases)]
        for column, text in cells:
            sizes = lexicon.cell(text).sizes
            words = [word for word in lexicon.cell(text).words if word in said or word not in DEFAULT_WORDS]
            heard = [word for word in words if word in said or (is_hangul(word) and word in message)]
            sized = [at for at, size in enumerate(sizes) if size.value in numbers or size.base in numbers]
            reasons.update((column, word, word == words[-1]) for word in heard)
            reasons.update((column, "size", at) for at in range(min(sized, default=3), 3))  # The first counts most.
            reasons.update((column, sizes[at].base) for at in sized)
            if sizes and fold(text) in message:
                reasons.add((column, "to the letter"))
            if heard and len(heard) == len(words):
                reasons.add((column, "every word"))
            if sized and len(sized) == len(sizes):
                reasons.add((column, "every size"))
        return frozenset(reasons)


@lru_cache(maxsize=4)
def _heard(text: str) -> tuple[set[str], set[float]]:
    """The words of some text with their synonyms, and its numbers."""
    words, sizes = read_cell(text)
    numbers = {number for size in sizes for number in (size.value, size.base)}
    numbers.update(float(roles_of(word).get("number", 0)) for word in words)
    return {stem(word) for own in words for word in (own, *synonyms(own))}, numbers
