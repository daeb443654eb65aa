"""What a mention settles about an order line. The audit and the baseline must agree on it."""

from harness.catalog.items import Catalog, Item
from harness.catalog.lexicon import Skus
from harness.catalog.matching import MAX_RIVALS
from harness.catalog.mentions import Mention
from harness.catalog.units import PIECE, is_divisible, pack_of, selling_amount, unit_of
from harness.catalog.words import Token
from harness.tasks.orders.order import MAX_QUANTITY, Line

NOT_ORDERS = ("cancel", "change", "inquiry")


def intent_of(sentence: set[str]) -> str:
    """The intent that the cues in a sentence point to."""
    for intent in NOT_ORDERS:
        if intent in sentence:
            return intent
    if "order" in sentence:
        return "order"
    return "inquiry" if "question" in sentence else "other" if "past" in sentence else "order"


def loose_words(mention: Mention) -> list[Token]:
    """The words about an item that nothing accounts for. Any of them could decide which is meant."""
    unknown = [token for token in mention.remarks if token.role == "unknown"]
    return [*mention.unknown, *mention.match.strays, *unknown]


def is_plain(mention: Mention) -> bool:
    """Whether the catalog accounts for all that is said of the item."""
    return not (mention.unsure or "pointer" in mention.cues or loose_words(mention))


def rivals(catalog: Catalog, mention: Mention) -> Skus:
    """The best items, less those that cannot be counted in the customer's unit."""
    best = mention.match.best
    if not (1 < len(best) <= MAX_RIVALS and mention.amounts and (unit := mention.amounts[0].size.unit)):
        return best
    sold_so = frozenset(sku for sku in best if unit_of(catalog.items[sku].unit) == unit)
    if sold_so and unit != PIECE:
        return sold_so
    return frozenset(sku for sku in best if selling_amount(catalog.items[sku], 1, unit) is not None) or best


def converted(mention: Mention, number: Token, item: Item) -> float | None:
    """One of the mention's numbers in the item's selling unit."""
    value, unit = number.size
    if unit is None and (pack := pack_of(item)) and (inner := unit_of(pack.unit)):
        # In "60 large shirts" the item's own name is the unit.
        unit = inner if mention.leads and any(term.text == inner.name for term in mention.terms) else None
    return selling_amount(item, value, unit)


def can_ship(item: Item, quantity: float) -> bool:
    return 0 < quantity < MAX_QUANTITY and (quantity == int(quantity) or is_divisible(item))


def settled_quantity(mention: Mention, item: Item) -> float | None:
    """The amount in selling units, if both the number and its unit are beyond doubt."""
    if len(mention.amounts) != 1 or mention.unsure or not mention.cues.isdisjoint(("hedge", "addition")):
        return None
    if "each" in mention.cues and not mention.sentence.isdisjoint(("unknown", "remark")):
        return None  # It may be so many for each of several places.
    amount = mention.amounts[0]
    quantity = converted(mention, amount, item)
    if quantity is None or not can_ship(item, quantity):
        return None
    if amount.size.unit is None and quantity == amount.size.value and not is_counted_singly(item):
        return None
    return int(quantity) if quantity == int(quantity) else quantity


def is_counted_singly(item: Item) -> bool:
    """Whether a number without a unit can mean only one thing."""
    unit, pack = unit_of(item.unit), pack_of(item)
    holds_several = pack is not None and (unit_of(pack.unit) or PIECE).kind != "measure"
    return not holds_several and (unit is None or unit.kind == "counter")


def question(mention: Mention, text: str, items: Skus | None = None) -> Line:
    """The line that asks about a mention. By default its candidates leave out no item that may be meant."""
    match = mention.match
    items = items or (match.fit if match.narrowly or not is_plain(mention) else match.best)
    return Line(False, text=text, candidates=tuple(sorted(items)) if len(items) <= MAX_RIVALS else ())
