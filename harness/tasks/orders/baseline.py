"""A cautious rule-based reader of orders: it confirms what the words settle, and asks about the rest."""

from collections import Counter

from harness.catalog.items import Catalog, Item
from harness.catalog.language import stem
from harness.catalog.units import PIECE, can_ship, pack_of, rounded, selling_amount, unit_of
from harness.reader.index import index_of
from harness.reader.lexicon import MAX_RIVALS, NONE, Skus
from harness.reader.mentions import Mention, Message
from harness.reader.tokens import Token
from harness.records import Case
from harness.tasks.orders.conversations import is_revised, leaves_the_open_order
from harness.tasks.orders.intents import (
    beside_an_order,
    cancels_only_the_past,
    may_hold_an_order,
    numbers_under_an_order,
    other_intents,
    wanted_mentions,
)
from harness.tasks.orders.loose_ends import amount_is_doubtful, has_loose_ends
from harness.tasks.orders.option_reading import options_are_clear
from harness.tasks.orders.order import REQUESTS, Line, Order, as_quantity


def read_order(catalog: Catalog, case: Case, has_options: bool = False) -> Order:
    """`has_options`: lines may have options, although the catalog has no table of them."""
    message = index_of(catalog).read(case.said, case.aliases)
    others = other_intents(message)
    if case.open_order and not (REQUESTS.isdisjoint(others) and leaves_the_open_order(case, message)):
        return Order(("change",), (Line(False),))
    if is_revised(catalog, case):
        items = {mention.match.best for mention in message.mentions if mention.has_noun and mention.amounts}
        return Order(("order",), (Line(False),) * max(len(items), 1))
    confirmed = (
        confirmations(catalog, message) if not has_options or options_are_clear(catalog.options, message) else {}
    )
    wanted = wanted_mentions(message, others)
    lines = tuple(line for mention in wanted for line in _lines_for(mention, confirmed.get(mention)))
    if lines:
        return Order(("order", *beside_an_order(message, others)), lines)
    if may_hold_an_order(message):
        others = beside_an_order(message, others)
    asks_for_something = {"order", "unknown"} <= message.cues and not message.cues.isdisjoint(("number", "hedge"))
    if ("option" in message.cues or (asks_for_something and "past" not in message.cues)) and not others:
        return Order(("order",), (Line(False),))
    return Order(tuple(others[:1]) or ("inquiry" if "?" in message.text else "other",))


def confirmations(catalog: Catalog, message: Message) -> dict[Mention, Line]:
    """The mentions that surely order a known amount of a known item. One stray number could change any of them."""
    others = other_intents(message)
    if "change" in others or ("cancel" in others and not cancels_only_the_past(message)) or has_loose_ends(message):
        return {}
    if catalog.options.listed and not options_are_clear(catalog.options, message):
        return {}
    goods = {
        mention: (mention.match.best, catalog.options.identity(options_of(mention))) for mention in message.mentions
    }
    named = Counter(goods.values())
    listed = numbers_under_an_order(message.tokens) if others else set()
    sure = (
        mention for mention in message.mentions if named[goods[mention]] == 1 and _is_ordered(mention, others, listed)
    )
    lines = {mention: line for mention in sure if (line := _confirm(catalog, mention))}
    reopened = frozenset().union(*(_may_be_about(mention) for mention in message.mentions if mention not in lines))
    return {mention: line for mention, line in lines.items() if line.sku not in reopened}


def _may_be_about(mention: Mention) -> Skus:
    """The items whose own lines an unsettled mention may repeat or amend: its choices, and what else it names."""
    best, words = mention.match.best, [term.skus for term in mention.match.misfits if not term.value]
    is_a_choice = 1 < len(best) <= MAX_RIVALS and (mention.amounts or "hedge" in mention.cues)
    others = frozenset.intersection(*words) if words else NONE
    return (best if is_a_choice else NONE) | (others if len(others) <= MAX_RIVALS else NONE)


def options_of(mention: Mention) -> tuple[str, ...]:
    return tuple(dict.fromkeys(token.text for token in mention.options))


def question(mention: Mention) -> Line:
    items = (
        mention.match.best if mention.match.named and not (mention.unknown or mention.guessed) else mention.match.fit
    )
    return Line(False, text=mention.quote, candidates=tuple(sorted(items)) if len(items) <= MAX_RIVALS else ())


def _lines_for(mention: Mention, confirmed: Line | None) -> list[Line]:
    """One mention may stand for several lines: "both kinds of tape", or an item and then "the usual"."""
    asked = question(mention)
    if not confirmed and {"each", "pointer"} <= mention.cues and len(mention.match.best) <= MAX_RIVALS:
        return [asked] * max(len(mention.match.best), 1)
    return [confirmed or asked]


def likeliest(catalog: Catalog, mention: Mention) -> Skus:
    """The best items, less those that cannot be counted in the customer's unit."""
    best = mention.match.best
    if not (1 < len(best) <= MAX_RIVALS and mention.amounts and (unit := mention.amounts[0].unit)):
        return best
    sold_so = frozenset(sku for sku in best if unit_of(catalog.items[sku].unit) == unit != PIECE)
    return sold_so or frozenset(sku for sku in best if selling_amount(catalog.items[sku], 1, unit)) or best


def quantity_of(mention: Mention, item: Item) -> float | None:
    """What the mention most plainly orders, in selling units. None if it has no amount that converts."""
    quantities = [_converted(mention, amount, item) for amount in mention.amounts]
    return rounded(sum(filter(None, quantities))) if quantities and all(quantities) else None


def _converted(mention: Mention, amount: Token, item: Item) -> float | None:
    pack = pack_of(item)
    if not amount.unit and pack and mention.leads and amount.value % pack.count == 0 < pack.count - 1:
        return amount.value / pack.count  # "50 elbows" counts elbows, not bags of them.
    return selling_amount(item, amount.value, amount.unit)


def _is_ordered(mention: Mention, others: list[str], listed: set[Token]) -> bool:
    sentence = mention.sentence
    if not sentence.isdisjoint(("inquiry", "past", "hedge", "cancel")):
        return False
    is_in_doubt = bool(others) and listed.isdisjoint(mention.amounts)
    return "order" in sentence or not (is_in_doubt or sentence & {"remark", "unknown", "question"})


def _confirm(catalog: Catalog, mention: Mention) -> Line | None:
    match, best = mention.match, likeliest(catalog, mention)
    is_clear = not (mention.guessed or mention.unknown or match.misfits or mention.cues & {"pointer", "addition"})
    if not (is_clear and len(best) == len(mention.amounts) == 1):
        return None
    item = catalog.items[min(best)]
    if amount_is_doubtful(mention, item) or _may_be_another_size(catalog, mention, item):
        return None
    is_named = match.named or (match.fit == best and mention.has_noun and "guessed" not in mention.terms[0].cues)
    has_rival = any(catalog.items[sku].label != item.label for sku in match.best) or any(
        item.sku not in aside.skus and not match.fit.isdisjoint(aside.skus) for aside in mention.asides
    )
    quantity = quantity_of(mention, item)
    if is_named and not has_rival and quantity and can_ship(item, quantity) and _has_a_unit(mention, item, quantity):
        is_shared = "reference" in mention.sentence - mention.cues or (
            "each" in mention.cues and not mention.sentence.isdisjoint(("unknown", "remark"))
        )
        line = Line(True, item.sku, as_quantity(quantity), item.unit, mention.quote, options=options_of(mention))
        return None if is_shared else line
    return None


def _may_be_another_size(catalog: Catalog, mention: Mention, item: Item) -> bool:
    """A whole name beats longer ones, but not if its size goes unsaid: those may be its other sizes."""
    is_sized = any(map(str.isdecimal, item.name))
    is_settled = any(term.value or "named" in term.cues or not term.text.isalpha() for term in mention.terms)
    if is_settled or not is_sized:
        return False
    lexicon, longer = index_of(catalog).lexicon, mention.match.fit - mention.match.best
    return bool(longer.intersection(*(lexicon.word([word])[0] for word in lexicon.name(item.name).words)))


def _has_a_unit(mention: Mention, item: Item, quantity: float) -> bool:
    """Whether the amount can be counted in only one way."""
    stated, sold_by, pack = mention.amounts[0], unit_of(item.unit), pack_of(item)
    if stated.unit:  # Without a unit column, the catalog does not say how many a box holds.
        return bool(sold_by) or stated.unit.kind != "container" or stated.unit.name in ("pack", "dozen")
    if pack and (unit_of(pack.unit) or PIECE).kind != "measure":
        return quantity != stated.value and any(term.text == stem(pack.unit) for term in mention.terms)
    return sold_by is None or sold_by.kind == "counter"
