"""A cautious rule-based reader of orders: it confirms what the words settle, and asks about the rest."""

from collections import Counter

from harness.catalog.items import Catalog, Item
from harness.catalog.language import roles_of, stem
from harness.catalog.units import PIECE, can_ship, pack_of, rounded, selling_amount, unit_of
from harness.reader.index import index_of
from harness.reader.lexicon import MAX_RIVALS, Skus
from harness.reader.mentions import Mention, Message
from harness.reader.tokens import Token
from harness.records import Case
from harness.tasks.orders.conversations import is_revised, leaves_the_open_order
from harness.tasks.orders.loose_ends import amount_is_doubtful, has_loose_ends
from harness.tasks.orders.option_reading import options_are_clear
from harness.tasks.orders.order import REQUESTS, Line, Order, as_quantity

NOT_ORDERS = ("cancel", "change", "inquiry")


def read_order(catalog: Catalog, case: Case, has_options: bool = False) -> Order:
    """`has_options`: lines may have options, although the catalog has no table of them."""
    message = index_of(catalog).read(case.said, case.aliases)
    others = _other_intents(message)
    if case.open_order and not (REQUESTS.isdisjoint(others) and leaves_the_open_order(case, message)):
        return Order(("change",), (Line(False),))
    if is_revised(catalog, case):
        items = {mention.match.best for mention in message.mentions if mention.has_noun and mention.amounts}
        return Order(("order",), (Line(False),) * max(len(items), 1))
    confirmed = (
        confirmations(catalog, message) if not has_options or options_are_clear(catalog.options, message) else {}
    )
    wanted = (mention for mention in message.mentions if _is_wanted(mention, others, message.cues))
    lines = tuple(line for mention in wanted for line in _lines_for(mention, confirmed.get(mention)))
    if lines:
        return Order(("order", *_beside_an_order(message, others)), lines)
    if any("order" in mention.sentence and mention.amounts for mention in message.mentions):
        others = _beside_an_order(message, others)
    if "option" in message.cues and not others:
        return Order(("order",), (Line(False),))
    return Order(tuple(others[:1]) or ("inquiry" if "?" in message.text else "other",))


def confirmations(catalog: Catalog, message: Message) -> dict[Mention, Line]:
    """The mentions that surely order a known amount of a known item. One stray number could change any of them."""
    others = _other_intents(message)
    if "cancel" in others or "change" in others or has_loose_ends(message):
        return {}
    if catalog.options.listed and not options_are_clear(catalog.options, message):
        return {}
    goods = {
        mention: (mention.match.best, catalog.options.identity(options_of(mention))) for mention in message.mentions
    }
    named = Counter(goods.values())
    sure = (mention for mention in message.mentions if named[goods[mention]] == 1 and _is_ordered(mention, others))
    return {mention: line for mention in sure if (line := _confirm(catalog, mention))}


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


def intent_of(sentence: set[str]) -> str:
    """The intent that the cues in a sentence point to."""
    for intent in (*NOT_ORDERS, "order"):
        if intent in sentence:
            return intent
    return "inquiry" if "question" in sentence else "other" if "past" in sentence else "order"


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


def _other_intents(message: Message) -> list[str]:
    others = sorted(message.cues.intersection(NOT_ORDERS), key=NOT_ORDERS.index)
    # A correction at the very start corrects something that this message does not hold.
    amends = any(mention.opener == "correction" and not mention.has_noun for mention in message.mentions[:1])
    amends_the_past = {"correction", "past"} <= message.cues
    return others or ["change"] * (amends or amends_the_past)


def _beside_an_order(message: Message, others: list[str]) -> list[str]:
    """There, only "cancel" with what to cancel is unmistakable. Calling the rest a change leaves it to a person."""
    if any(roles_of(token.text).get("cancel") == "outright" for token in message.tokens) and any(
        "cancel" in mention.sentence and (mention.match.named or "past" in mention.sentence)
        for mention in message.mentions
    ):
        return others
    return list(dict.fromkeys("change" if intent == "cancel" else intent for intent in others))


def _is_wanted(mention: Mention, others: list[str], cues: set[str]) -> bool:
    """Whether the mention may be part of a new order. `cues` are the whole message's."""
    sentence = mention.sentence
    intent, asks_for = intent_of(sentence), "order" in sentence
    counted = any(amount.role == "number" for amount in mention.amounts)
    if intent == "inquiry":
        is_listed = counted and "inquiry" not in sentence and "order" in cues  # "Can I get this; and that?"
        return is_listed or (asks_for and (bool(mention.amounts) or mention.match.named))
    if "cancel" in others or "change" in others:
        return intent == "order" and (asks_for or counted) and "past" not in sentence and bool(mention.terms)
    if "reference" in mention.cues:
        return intent == "order" or bool(mention.amounts) or mention.opener == "joiner"
    if intent == "other":  # What is past may be only the order that another line refers to.
        return counted and "reference" in sentence
    return counted or asks_for or mention.match.named


def _is_ordered(mention: Mention, others: list[str]) -> bool:
    sentence = mention.sentence
    if not sentence.isdisjoint(("inquiry", "past", "hedge")):
        return False
    return "order" in sentence or not (others or sentence & {"remark", "unknown", "question"})


def _confirm(catalog: Catalog, mention: Mention) -> Line | None:
    match, best = mention.match, likeliest(catalog, mention)
    is_clear = not (mention.guessed or mention.unknown or match.misfits or mention.cues & {"pointer", "addition"})
    if not (is_clear and len(best) == len(mention.amounts) == 1) or amount_is_doubtful(mention):
        return None
    item = catalog.items[min(best)]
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


def _has_a_unit(mention: Mention, item: Item, quantity: float) -> bool:
    """Whether the amount can be counted in only one way."""
    stated, sold_by, pack = mention.amounts[0], unit_of(item.unit), pack_of(item)
    if stated.unit:  # Without a unit column, the catalog does not say how many a box holds.
        return bool(sold_by) or stated.unit.kind != "container" or stated.unit.name in ("pack", "dozen")
    if pack and (unit_of(pack.unit) or PIECE).kind != "measure":
        return quantity != stated.value and any(term.text == stem(pack.unit) for term in mention.terms)
    return sold_by is None or sold_by.kind == "counter"
