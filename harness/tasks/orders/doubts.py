"""What the lenient reader has against an order, be it a key's or a reply's. A doubt is weighed, and never a proof."""

from collections.abc import Iterator
from functools import cached_property, lru_cache
from typing import NamedTuple

from harness.catalog.items import Catalog, Item
from harness.catalog.language import fold
from harness.catalog.units import can_ship, pack_of, rounded, selling_amount
from harness.reader.index import index_of
from harness.reader.lexicon import MAX_RIVALS
from harness.reader.mentions import Mention, Message
from harness.reader.tokens import Token
from harness.records import Facts
from harness.tasks.orders.baseline import confirmations, likeliest, options_of, quantity_of, question
from harness.tasks.orders.intents import intent_of
from harness.tasks.orders.item_facts import amount, named, quote, rivals, sold
from harness.tasks.orders.order import REQUESTS, Line, Order, as_quantity
from harness.tasks.orders.proofs import totals

# A doubt that is less than fair is not reported; it only tips the scales between two orders.
SLIGHT, SOME, FAIR, STRONG = 1, 2, 3, 6
REACH = 50  # In a longer list, a line is sought only this far from its own place.


class Doubt(NamedTuple):
    kind: str
    weight: int
    facts: Facts
    line: Line | None = None  # None: the order lacks a line, or its intent is in doubt
    mention: Mention | None = None
    instead: Line | None = None  # what the reader would put in the line's place


class Doubts:
    """One order set against one message."""

    def __init__(self, catalog: Catalog, message: Message, order: Order) -> None:
        self.catalog, self.message, self.order = catalog, message, order
        self.totals = totals(catalog, order)
        # All the lines that confirm one SKU count as one, as they ship.
        confirmed = {line.sku: line for line in reversed(order.lines) if line.confirmed}
        self.lines = [line for line in order.lines if not line.confirmed or confirmed[line.sku] is line]
        self.answered = _pair(self.lines, message.mentions)
        taken = {mention for mentions in self.answered for mention in mentions}
        self.spare = [mention for mention in message.mentions if mention not in taken]

    @cached_property
    def sure(self) -> dict[Mention, Line]:
        """What the baseline would confirm."""
        return confirmations(self.catalog, self.message)

    def __iter__(self) -> Iterator[Doubt]:
        for line, mentions in zip(self.lines, self.answered, strict=True):
            if line.confirmed and line.sku in self.totals:
                yield from self._of_confirmation(line, mentions)
            elif mentions and line.confirmed:  # The catalog rules it out.
                yield Doubt(
                    "unknown_sku",
                    STRONG,
                    Facts("unknown_sku", sku=line.sku),
                    line,
                    mentions[0],
                    self._answer(mentions[0], line, ""),
                )
            elif mentions:
                yield from self._of_question(line, mentions[0])
        for mention in self.spare:
            yield from self._of_omission(mention)
        if self.message.cues & REQUESTS and REQUESTS.isdisjoint(self.order.intents):
            yield Doubt("doubtful_intent", SLIGHT, Facts("request_cues"))

    def _of_confirmation(self, line: Line, mentions: list[Mention]) -> Iterator[Doubt]:
        item = self.catalog.items[line.sku]
        if not mentions:
            key = named(self.catalog, [line.sku])
            is_said = any(line.sku in token.skus for token in self.message.tokens if token.role == "word")
            yield Doubt("unsupported_item", FAIR if is_said else STRONG, Facts("not_ordered", item=key), line)
            return
        mention = mentions[0]
        found = [self._of_item(item, mention), self._of_amount(item, mentions), self._of_intent(mention)]
        for kind, weight, facts in filter(None, found):
            instead = None if kind == "doubtful_intent" else self._answer(mention, line, kind)
            told = Facts("confirmed_but", item=named(self.catalog, [line.sku]), doubt=facts)
            yield Doubt(kind, weight, told, line, mention, instead)

    def _of_item(self, item: Item, mention: Mention) -> tuple[str, int, Facts] | None:
        match, best = mention.match, likeliest(self.catalog, mention)
        if best == {item.sku} and match.named and not match.misfits:
            return None
        said = quote(mention.quote)
        if not match.fit:
            if "reference" in mention.cues or "past" in mention.sentence:
                return "bare_reference", FAIR, Facts("points_back", said=said)
            return "unsupported_item", FAIR, Facts("no_word_for_it", said=said)
        if item.sku not in match.fit:
            is_ruled_out = any(
                term.skus and item.sku not in term.skus for term in mention.terms if term not in match.misfits
            )
            is_near = any(item.sku in term.skus for term in mention.terms) and (mention.unknown or match.misfits)
            weight = STRONG if is_ruled_out and not is_near else FAIR
            return "contradicted_item", weight, Facts("fits", said=said, items=named(self.catalog, best))
        if item.sku not in best or len(best) > 1:
            others = (best if len(best) > 1 else match.fit) - {item.sku}
            words = [token for token in self.message.tokens if token not in mention.amounts]
            is_favoured = any(item.sku in word.skus and word.skus.isdisjoint(others) for word in words)
            is_hinted = "pointer" in mention.cues or any(others <= aside.skus for aside in mention.asides)
            weight = SLIGHT if is_favoured or is_hinted else FAIR
            if item.sku in best:
                return "ambiguous_item", weight, Facts("fits", said=said, items=rivals(self.catalog, best))
            return "contradicted_item", weight, Facts("is_rather", said=said, items=named(self.catalog, best))
        if misfits := [term for term in match.misfits if self._could_be_its_own(term, item)]:
            return "contradicted_item", FAIR, Facts("says", said=_words(misfits))
        if mention.unknown and not match.named:
            return "unsupported_item", SLIGHT, Facts("unexplained", said=_words(mention.unknown))
        return None

    def _could_be_its_own(self, term: Token, item: Item) -> bool:
        """Whether a term is a size, or fits one of the item's other sizes or colours."""
        lexicon = index_of(self.catalog).lexicon
        if term.value:
            return any(size.unit == term.unit for size in lexicon.sizes_of(item))
        return not term.skus.isdisjoint(lexicon.family(item.sku)) or "colour" in term.cues

    def _of_amount(self, item: Item, mentions: list[Mention]) -> tuple[str, int, Facts] | None:
        total = self.totals[item.sku]
        stated = [quantity_of(mention, item) for mention in mentions if mention.amounts]
        plainest = rounded(sum(filter(None, stated)))
        if total == plainest and can_ship(item, total):
            return None
        amounts = [number for mention in mentions for number in mention.amounts]
        topic = "other_amount" if amounts else "no_amount"
        facts = Facts(topic, said=_words(amounts), amount=amount(total, item.unit), sold=sold(item))
        if not can_ship(item, total):
            return "fraction_of_pack", FAIR, facts
        if total in self._other_readings(item, mentions, plainest):
            return "contradicted_quantity", SLIGHT if amounts else SOME, facts
        is_said = any(token.value == total for token in self.message.tokens if token not in mentions[0].withdrawn)
        return "contradicted_quantity", FAIR if is_said or not plainest else STRONG, facts

    def _other_readings(self, item: Item, mentions: list[Mention], plainest: float) -> Iterator[float | None]:
        """The quantities that a less plain reading gives."""
        mention, pack = mentions[0], pack_of(item)
        yield from (quantity_of(each, item) for each in mentions)
        if not mention.amounts and not mention.cues & {"reference", "pointer"} and not pack:
            yield 1
        for number in mention.amounts or [term for term in mention.terms if term.value]:
            if pack and not number.unit:
                yield number.value / pack.count
            if not plainest or not can_ship(item, plainest):  # A unit that does not convert may be slang.
                yield number.value
            for size in index_of(self.catalog).lexicon.sizes_of(item):  # 40 kg is two bags of 20 kg.
                if number.unit and size.unit and number.unit.name == size.unit.name:
                    yield rounded(number.value * number.unit.scale / size.base)
        if mention.amounts:  # "500 g, 3 bags"
            weights = (selling_amount(item, term.value, term.unit) for term in mention.match.misfits if term.unit)
            yield from (weight * mention.amounts[0].value for weight in weights if weight)
        loose = [each for each in self.spare if not each.has_noun or item.sku in each.match.fit]
        numbers = [token for each in loose for token in (*each.amounts, *each.terms, *each.asides) if token.value]
        numbers += [token for token in (*mention.asides, *mention.match.misfits) if token.value]
        extras = [selling_amount(item, number.value, number.unit) or number.value for number in numbers]
        yield plainest + sum(extras)
        yield from (number.value for each in loose for number in each.amounts if number.unit or not each.unknown)
        for extra in extras:
            yield from (plainest + extra, plainest - extra, plainest * extra)
        if mention.guessed or "each" in mention.cues or "reference" in mention.sentence:
            yield from (2 * plainest, *(plainest + number.value for number in mention.withdrawn))

    def _of_intent(self, mention: Mention) -> tuple[str, int, Facts] | None:
        sentence, intent = mention.sentence, intent_of(mention.sentence)
        if intent == "order" or intent in self.order.intents:
            return None
        # "Please cancel" orders nothing, and neither does "if I order".
        may_order = "order" in sentence and intent != "cancel" and "hedge" not in sentence
        is_plain = intent in sentence or (intent == "other" and not mention.amounts)
        weight = FAIR if is_plain and not may_order else SLIGHT
        return "doubtful_intent", weight, Facts("reads_as", said=quote(mention.quote), intent=Facts(intent))

    def _of_question(self, line: Line, mention: Mention) -> Iterator[Doubt]:
        best, said = likeliest(self.catalog, mention), quote(mention.quote)
        if len(best) == 1 and mention.amounts:
            item = self.catalog.items[min(best)]
            quantity = quantity_of(mention, item)
            is_sure = mention in self.sure
            if is_sure or not (mention.match.misfits or "hedge" in mention.sentence or (quantity and quantity % 1)):
                facts = Facts("key_asks_needlessly", said=said, item=named(self.catalog, best))
                yield Doubt(
                    "needless_ask", FAIR if is_sure else SLIGHT, facts, line, mention, self._answer(mention, line, "")
                )
        elif line.candidates and len(best) <= MAX_RIVALS and (omitted := best.difference(line.candidates)):
            facts = Facts("missing_candidate", said=said, items=named(self.catalog, omitted))
            instead = line._replace(candidates=(*line.candidates, *sorted(omitted)))
            yield Doubt("missing_candidate", SLIGHT if mention.unknown else FAIR, facts, line, mention, instead)

    def _of_omission(self, mention: Mention) -> Iterator[Doubt]:
        is_wanted = intent_of(mention.sentence) == "order" and self.message.cues.isdisjoint(REQUESTS)
        if is_wanted and (mention.amounts or "reference" in mention.sentence) and (mention.terms or mention.unknown):
            is_plain = mention.has_noun and mention.amounts and "hedge" not in mention.sentence
            is_new = mention.match.fit.isdisjoint(self.order.skus) or mention.match.named
            weight = FAIR if is_plain and is_new and (mention.match.named or not mention.unknown) else SLIGHT
            facts = Facts("omitted_line", said=quote(mention.quote))
            yield Doubt("omitted_line", weight, facts, None, mention, self._answer(mention, Line(False), ""))

    def _answer(self, mention: Mention, line: Line, kind: str) -> Line:
        """The reader's own line for a mention. It keeps the item of a line of which only the amount is in doubt."""
        keeps_item = kind in ("contradicted_quantity", "fraction_of_pack")
        best = frozenset([line.sku]) if keeps_item else likeliest(self.catalog, mention)
        item = self.catalog.items[min(best)] if len(best) == 1 and not mention.match.misfits else None
        # One line cannot stand for several that differ in their options.
        is_split = len({other.options for other in self.order.lines if other.confirmed and other.sku == line.sku}) > 1
        if item and not is_split and (quantity := quantity_of(mention, item)) and can_ship(item, quantity):
            options = line.options if line.confirmed else options_of(mention)
            return Line(True, item.sku, as_quantity(quantity), line.unit and item.unit, line.text, options=options)
        return question(mention)._replace(text=line.text)


def _words(tokens: list[Token]) -> str:
    return quote(" ".join(dict.fromkeys(token.raw.strip() for token in tokens)))


def _pair(lines: list[Line], mentions: list[Mention]) -> list[list[Mention]]:
    """The mentions that each line answers. The likeliest pairs are made first."""
    answered: list[list[Mention]] = [[] for _ in lines]
    places = {line.sku: at for at, line in enumerate(lines) if line.confirmed}
    free = []
    for mention in mentions:
        best = mention.match.best
        at = places.get(min(best)) if len(best) == 1 and mention.amounts else None
        if at is None or (answered[at] and intent_of(mention.sentence) != "order"):
            free.append(mention)
        else:
            answered[at].append(mention)
    if not free:
        return answered
    waiting = [at for at in range(len(lines)) if not answered[at]]
    pairs = [
        (_likeness(lines[at], mention), at, mention)
        for rank, at in enumerate(waiting)
        for mention in free[max(rank - REACH, 0) : rank + REACH]
    ]
    taken = set()
    for likeness, at, mention in sorted(pairs, key=lambda pair: pair[0], reverse=True):
        if not answered[at] and mention not in taken and (any(likeness) or mention.amounts):
            answered[at].append(mention)
            taken.add(mention)
    return answered


_folded = lru_cache(maxsize=4 * REACH)(fold)


def _likeness(line: Line, mention: Mention) -> tuple[bool, ...]:
    skus, match = {line.sku, *line.candidates}, mention.match
    same_amount = any(number.value == line.quantity for number in mention.amounts)
    keyed, said = _folded(line.text), _folded(mention.quote)
    is_quoted = bool(keyed) and (keyed in said or said in keyed)
    return (
        not skus.isdisjoint(match.fit) and bool(mention.amounts),
        not skus.isdisjoint(match.fit),
        is_quoted,
        same_amount,
        not skus.isdisjoint(match.best),
        any(not skus.isdisjoint(term.skus) for term in mention.terms),
        bool(mention.terms) or "reference" in mention.cues,
    )
