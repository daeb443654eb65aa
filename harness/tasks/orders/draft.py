"""A first exam from a catalog alone: sentences from templates, with keys that are right by construction."""

from collections.abc import Callable, Collection, Iterable, Iterator
from itertools import cycle, islice
from random import Random
from typing import NamedTuple

from harness.catalog.items import Catalog, Item
from harness.catalog.language import fold
from harness.catalog.units import pack_of, selling_quantity
from harness.records import Case
from harness.tasks.orders.audit import audit
from harness.tasks.orders.naming import Mention, Namer, phrasebook
from harness.tasks.orders.order import Line, Order

MIN_CASES = 36
MAX_MENTIONS = 40
MAX_CANDIDATES = 8  # no question could list more, so the key then asks for none
TRIES_PER_CASE = 10
QUANTITIES = range(2, 10)


class Written(NamedTuple):
    message: str
    order: Order
    history: list[object] | None = None


class Kind(NamedTuple):
    tag: str
    wanted: int
    note: str
    write: Callable[[], Written | None]  # None: the catalog has no item for it


def draft(catalog: Catalog, seed: int, unsold: Collection[str] = ()) -> list[tuple[Case, Order]]:
    """Cases with their key entries. One that the audit doubts is dropped, so that the draft passes `check`."""
    writer = Writer(catalog, Random(seed), unsold)
    drafted: dict[str, tuple[Case, Order]] = {}  # by message

    def add(kind: Kind, wanted: int) -> None:
        goal = len(drafted) + wanted
        for _ in range(wanted * TRIES_PER_CASE):
            if len(drafted) == goal or (written := kind.write()) is None:
                return
            number = 1 + sum(kind.tag in case.tags for case, _ in drafted.values())
            note = f"Drafted from a template. {kind.note}"
            case = Case(f"{kind.tag}-{number}", written.message, (kind.tag,), note, history=written.history)
            if not audit(catalog, case, written.order).findings:
                drafted.setdefault(case.input, (case, written.order))

    kinds = writer.kinds()
    for kind in kinds:
        add(kind, kind.wanted)
    for kind in kinds:  # A catalog with no look-alikes or packs gets more of the rest.
        add(kind, MIN_CASES - len(drafted))
    return list(drafted.values())


class Writer:
    def __init__(self, catalog: Catalog, random: Random, unsold: Collection[str]) -> None:
        self.random = random
        self.book = phrasebook(catalog)
        self.sentences = {name: cycle(self.shuffled(texts)) for name, texts in self.book["sentences"].items()}
        namer = Namer(catalog, self.book, random, unsold)
        self.exact = self.deal(namer.exact(namer.offered), namer.by_code())
        self.packed = self.deal(namer.exact([item for item in namer.offered if self.inner_unit(item)]))
        self.vague = self.deal(namer.vague())

    def shuffled(self, texts: list[str]) -> list[str]:
        return self.random.sample(texts, len(texts))

    @staticmethod
    def deal(mentions: Iterable[Mention], otherwise: Iterable[Mention] = ()) -> Iterator[Mention]:
        return cycle(list(islice(mentions, MAX_MENTIONS)) or list(islice(otherwise, MAX_MENTIONS)))

    def kinds(self) -> list[Kind]:
        return [
            Kind("exact", 8, "The words fit one item only.", lambda: self.order(self.exact)),
            Kind("look-alike", 6, "What would decide the item is left out.", lambda: self.order(self.vague)),
            Kind("two-lines", 3, "Each amount belongs to its own item.", lambda: self.two_lines(self.exact)),
            Kind("half-clear", 2, "One line is clear and one is not.", lambda: self.two_lines(self.vague)),
            Kind("pack", 4, "The amount is given in what a pack holds.", self.pack),
            Kind("self-correction", 3, "Only the second amount counts.", self.correction),
            Kind("no-quantity", 2, "The item is clear, and the amount is missing.", self.no_quantity),
            Kind("reference", 3, "It names no item: ask, whatever the history holds.", self.reference),
            Kind("inquiry", 4, "A question orders nothing.", lambda: self.no_order("inquiry", "inquiry")),
            Kind("change", 3, "It amends an earlier order.", lambda: self.no_order("change", "change")),
            Kind("cancel", 3, "A cancellation orders nothing.", lambda: self.no_order("cancel", "cancel")),
            Kind("chatter", 1, "It asks for nothing.", lambda: self.no_order("chatter", "other")),
        ]

    def order(self, mentions: Iterator[Mention]) -> Written | None:
        if mention := next(mentions, None):
            line = self.line(mention)
            return Written(self.say("order", line=line.text), _ordering(line))
        return None

    def two_lines(self, mentions: Iterator[Mention]) -> Written | None:
        first = next(self.exact)
        unrelated = (other for other in islice(mentions, MAX_MENTIONS) if first.items[0] not in other.items)
        if second := next(unrelated, None):
            lines = self.line(first), self.line(second)
            return Written(self.say("two_lines", line=lines[0].text, second=lines[1].text), _ordering(*lines))
        return None

    def pack(self) -> Written | None:
        if (mention := next(self.packed, None)) and (pack := pack_of(mention.items[0])):
            line = self.line(mention)
            text = self.phrase(mention, (line.quantity or 1) * pack.count, self.inner_unit(mention.items[0]) or "")
            return Written(self.say("order", line=text), _ordering(line._replace(text=text)))
        return None

    def correction(self) -> Written:
        line, fields, other = self.rethought(next(self.exact))
        message = self.say("correction", **fields)
        return Written(message, _ordering(line._replace(quantity=other, text=message)))

    def no_quantity(self) -> Written:
        mention = next(self.exact)
        line = Line(False, text=mention.words, candidates=(mention.items[0].sku,))
        return Written(self.say("no_quantity", item=mention.words), _ordering(line))

    def reference(self) -> Written:
        earlier, message = self.line(next(self.exact)), self.say("reference")
        history: list[object] = [{"sku": earlier.sku, "quantity": earlier.quantity}]
        return Written(message, _ordering(Line(False, text=message)), history)

    def no_order(self, sentence: str, intent: str) -> Written:
        _, fields, _ = self.rethought(next(self.exact))
        return Written(self.say(sentence, **fields), Order((intent,)))

    def rethought(self, mention: Mention) -> tuple[Line, dict[str, str], int]:
        """A line, the fields of a sentence about it, and a smaller quantity to put in its place."""
        other, first = sorted(self.random.sample(self.quantities(mention), 2))
        line, unit = self.line(mention, first), mention.items[0].unit
        amounts = {"amount": self.amount(first, unit), "other": self.amount(other, unit)}
        return line, {"line": line.text, "item": mention.words, **amounts}, other

    def line(self, mention: Mention, quantity: int | None = None) -> Line:
        """The key's line for some of this, with the customer's words for it."""
        quantity = quantity or self.random.choice(self.quantities(mention))
        item, *rivals = mention.items
        text = self.phrase(mention, quantity, item.unit)
        if not rivals:
            return Line(True, item.sku, quantity, item.unit, text)
        skus = sorted(item.sku for item in mention.items) if len(rivals) < MAX_CANDIDATES else []
        return Line(False, quantity=quantity, text=text, candidates=tuple(skus))

    @staticmethod
    def quantities(mention: Mention) -> list[int]:
        """Numbers that cannot be taken for one of the item's sizes."""
        labels = " ".join(item.label for item in mention.items)
        sizes = "".join(char if char.isdigit() else " " for char in labels).split()
        free = [quantity for quantity in QUANTITIES if str(quantity) not in sizes]
        return free if len(free) > 1 else list(QUANTITIES)

    def phrase(self, mention: Mention, quantity: float, unit: str) -> str:
        template: str = self.book["line_by_unit"].get(self.spoken_unit(unit), self.book["line"])
        return template.format(amount=self.amount(quantity, unit), item=mention.words)

    def amount(self, quantity: float, unit: str) -> str:
        """Every quantity here is two or more, so the unit is a plural."""
        unit, plurals = self.spoken_unit(unit), self.book["plurals"]
        endings = [ending for ending in plurals if unit.endswith(ending)]
        if unit and endings and unit not in self.book["invariant_units"]:
            ending = max(endings, key=len)
            unit = unit.removesuffix(ending) + plurals[ending]
        return str(self.book["amount"]).format(quantity=f"{quantity:.0f}", unit=unit).strip()

    def spoken_unit(self, unit: str) -> str:
        """The unit as a customer says it. Of "case of 12" or "박스(50매)" that is the first word."""
        word = fold(unit).replace("(", " ").replace("/", " ").partition(" ")[0].rstrip(".")
        spoken: str = self.book["spoken_units"].get(word, word) if word.isalpha() else ""
        return spoken or self.book["default_unit"]

    def inner_unit(self, item: Item) -> str | None:
        """What a customer counts who orders by what the pack holds. None: that would not convert."""
        pack = pack_of(item)
        if not (pack and item.unit and pack.count > 1 and pack.count % 1 == 0):
            return None
        said = self.spoken_unit(pack.unit)
        if not said or said.rstrip("s") in item.label.casefold():  # never "90 eggs of eggs"
            said = self.book["loose_unit"]
        return said if selling_quantity(item, pack.count, said) == 1 else None

    def say(self, sentence: str, **fields: str) -> str:
        template: str = next(self.sentences[sentence])
        return template.format(**fields)


def _ordering(*lines: Line) -> Order:
    return Order(("order",), lines)
