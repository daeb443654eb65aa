"""The catalog's index: reading a message, look-alikes and shortlists."""

from collections import Counter
from functools import lru_cache
from heapq import nsmallest
from itertools import chain, islice, zip_longest
from weakref import WeakKeyDictionary

from harness.catalog.items import Catalog
from harness.catalog.language import is_hangul
from harness.reader.grammar import Grammar
from harness.reader.lexicon import Lexicon
from harness.reader.mentions import Mention, MessageReader

MAX_LOOK_ALIKES = 12
SAMPLE = 48  # how many items of a long list are weighed as look-alikes


class Index:
    def __init__(self, catalog: Catalog) -> None:
        self.items = catalog.items
        self.lexicon = Lexicon(catalog)
        self.read = MessageReader(self.lexicon)
        self.grammar = Grammar(self.lexicon)
        self.look_alikes = lru_cache(maxsize=4096)(self._look_alikes)

    def _look_alikes(self, sku: str) -> list[str]:
        """Other SKUs, nearest first: variants, then names that share a word, then the same leading number."""
        if sku not in self.items:
            return []
        lexicon, item = self.lexicon, self.items[sku]
        scores = Counter(dict.fromkeys(lexicon.family(sku)[:SAMPLE], 100))
        for word in lexicon.name(item.name).words:
            kin = lexicon.containing(word[-2:]) if is_hangul(word) else []  # compounds with the same head
            scores.update(lexicon.skus_in_order(word)[:SAMPLE])
            scores.update(islice(chain.from_iterable(map(lexicon.skus_in_order, kin)), SAMPLE))
        sizes = lexicon.sizes_of(item)
        scores.update(lexicon.skus_in_order(("leading", sizes[0].value))[:SAMPLE] if sizes else ())
        del scores[sku]

        def distance(other: str) -> tuple[int, int]:
            return -scores[other], sum(map(str.__ne__, item.attributes, self.items[other].attributes))

        return sorted(scores, key=distance)[:MAX_LOOK_ALIKES]

    def groups(self) -> list[list[str]]:
        """The items that share a name but for size, colour or another attribute."""
        return [family for family in self.lexicon.families.values() if len(family) > 1]

    def shortlist(self, text: str, aliases: dict[str, str] | None, size: int) -> list[str]:
        """At most `size` items for a prompt. Each mention gets its turn, equal rivals before the rest."""
        message = self.read(text, aliases)
        mentions = message.mentions
        words = sorted({token.skus for token in message.tokens if token.role == "word"}, key=len)
        chosen: dict[str, None] = {}
        for tier in (
            (nsmallest(size, mention.match.best) for mention in mentions),
            (nsmallest(size, mention.match.fit) for mention in mentions),
            (self._variants(mention, size) for mention in mentions),
            ([sku] for sku in (aliases or {}).values() if sku in self.items),
            (nsmallest(size, skus) for skus in words),
            (self.look_alikes(min(mention.match.best)) for mention in mentions if mention.match.best),
        ):
            if len(chosen) < size:
                chosen.update(dict.fromkeys(filter(None, chain.from_iterable(zip_longest(*tier)))))
        return list(chosen)[:size]

    def _variants(self, mention: Mention, size: int) -> list[str]:
        families = {id(family): family for family in map(self.lexicon.family, nsmallest(size, mention.match.best))}
        return list(islice(chain.from_iterable(families.values()), size))


_indexes: WeakKeyDictionary[Catalog, Index] = WeakKeyDictionary()


def index_of(catalog: Catalog) -> Index:
    """Built when it is first needed, and kept for as long as the catalog is."""
    return _indexes.get(catalog) or _indexes.setdefault(catalog, Index(catalog))
