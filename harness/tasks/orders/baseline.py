"""A cautious rule-based reader of orders: it confirms what the words settle, and asks about the rest."""

from collections import Counter
from itertools import pairwise

from harness.catalog.items import Catalog, Item
from harness.catalog.mentions import Mention
from harness.catalog.message import Message
from harness.records import Case
from harness.tasks.orders.evidence import NOT_ORDERS, intent_of, is_plain, question, rivals, settled_quantity
from harness.tasks.orders.order import Line, Order


def read_order(catalog: Catalog, case: Case) -> Order:
    message = catalog.index.read(case.input, case.aliases)
    others = _other_intents(message)
    confirmed = confirmations(catalog, message)
    lines = tuple(
        confirmed.get(mention) or question(mention, message.quote(mention))
        for mention in message.mentions
        if _is_wanted(mention, others)
    )
    if lines:
        return Order(("order", *others), lines)
    return Order(tuple(others[:1]) or ("inquiry" if "?" in message.text else "other",))


def confirmations(catalog: Catalog, message: Message) -> dict[Mention, Line]:
    """The mentions that surely order a known amount of a known item."""
    others = _other_intents(message)
    wanted = [mention for mention in message.mentions if _is_wanted(mention, others)]
    # An item named twice, or an amount of nothing after it, may add to the first amount or replace it.
    named = Counter(mention.match.best for mention in wanted)
    followed = {mention for mention, following in pairwise(message.mentions) if _is_bare_amount(following)}
    sure = (m for m in wanted if named[m.match.best] == 1 and m not in followed and _is_ordered(m, others))
    return {mention: line for mention in sure if (line := _confirm(catalog, mention, message.quote(mention)))}


def _other_intents(message: Message) -> list[str]:
    others = sorted(message.cues.intersection(NOT_ORDERS), key=NOT_ORDERS.index)
    # A correction at the very start corrects something that this message does not hold.
    amends = any(mention.opener == "correction" and not mention.has_noun for mention in message.mentions[:1])
    return others or ["change"] * (amends and not message.mentions[0].withdrawn)


def _is_wanted(mention: Mention, others: list[str]) -> bool:
    """Whether the mention may be part of a new order."""
    sentence = mention.sentence
    intent, asks_for = intent_of(sentence), "order" in sentence
    if intent == "inquiry":
        return asks_for and bool(mention.amounts)
    if "cancel" in others or "change" in others:
        return intent == "order" and asks_for and "past" not in sentence and bool(mention.terms)
    if "reference" in mention.cues:
        return intent == "order" or bool(mention.amounts) or "pronoun" in mention.cues
    counted = any(amount.role == "number" for amount in mention.amounts)
    if intent == "other":  # What is past may be only the order that another line refers to.
        return counted and "reference" in sentence
    return counted or asks_for or mention.match.whole


def _is_bare_amount(mention: Mention) -> bool:
    if any("another" in amount.roles or "pronoun" in amount.roles for amount in mention.amounts):
        return not mention.match.fit
    bare = len(mention.numbers) == 1 and all(term in mention.numbers and not term.size.unit for term in mention.terms)
    return bare and not (mention.unknown or mention.borrowed or "reference" in mention.cues)


def _is_ordered(mention: Mention, others: list[str]) -> bool:
    """Whether the mention is surely part of a new order."""
    sentence = mention.sentence
    if "cancel" in others or "change" in others or not sentence.isdisjoint(("inquiry", "past", "hedge")):
        return False
    if "negation" in sentence and any(each.size.value and not mention.fits(each) for each in mention.remarks):
        return False  # "5 instead of 3" may amend an earlier order.
    return "order" in sentence or not (others or sentence & {"remark", "unknown"})


def _confirm(catalog: Catalog, mention: Mention, text: str) -> Line | None:
    item = _sure_item(catalog, mention)
    quantity = item and settled_quantity(mention, item)
    if not (item and quantity):
        return None
    unit = mention.amounts[0].size.unit
    if not item.unit and unit and unit.kind == "container" and unit.name != "pack":
        return None  # The catalog does not say how many a box holds.
    return Line(True, item.sku, quantity, item.unit, text)


def _sure_item(catalog: Catalog, mention: Mention) -> Item | None:
    match, best = mention.match, rivals(catalog, mention)
    unexplained = mention.unknown or match.strays or "pointer" in mention.cues
    if len(best) != 1 or unexplained or match.narrowly or (mention.borrowed and mention.has_noun):
        return None
    item = catalog.items[min(best)]
    doubts = (
        any(catalog.items[sku].label != item.label for sku in match.best),  # Only the unit tells them apart.
        not match.whole and not (is_plain(mention) and _is_enough(mention)),
        any(item.sku not in remark.skus and not match.fit.isdisjoint(remark.skus) for remark in mention.remarks),
    )
    return None if any(doubts) else item


def _is_enough(mention: Mention) -> bool:
    """Whether part of a name will do: not a colour or a number alone, and not a guess at a typo."""
    terms = [*mention.terms, *mention.borrowed]
    return len(terms) > 1 or (mention.has_noun and not terms[0].typo)
