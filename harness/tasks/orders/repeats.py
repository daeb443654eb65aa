"""What the prose around an order may repeat of it."""

from harness.catalog.items import Catalog
from harness.catalog.language import vocabulary
from harness.tasks.orders.order import Line, Order

CONFIRMING = (
    "confirm, confirmed, confirming, ship, shipped, send, sent, deliver, delivered, delivery, 확정, 배송, 발송, 보내"
)
ASKING = (
    "confirm, confirmation, clarify, clarification, ambiguous, unclear, several, multiple, mean, meant, prefer, "
    "which one, not specify, not specified, not say, not clear, not in the catalog, doesn't specify, didn't specify, "
    "doesn't say, didn't say, wasn't specified, 규격, 선택, 중"
)
NO_GOODS = "no order, no line, no item, not an order, not a new order, empty"
INTENTS = {
    "order": "new order",
    "change": "change, changed, 변경, 수정",
    "cancel": "cancel, cancelled, canceled, cancellation, 취소",
    "inquiry": "inquiry, enquiry, about, price, stock, 가격, 재고",
    "other": "other, greeting, 인사",
}


def repeatable(order: Order, catalog: Catalog) -> list[list[str]]:
    """The words for each line, and for the intents."""
    of_intents = [INTENTS[intent] for intent in order.intents] + ([] if order.lines else [NO_GOODS])
    return [*(_of_line(line, catalog) for line in order.lines), ", ".join(of_intents).split(", ")]


def _of_line(line: Line, catalog: Catalog) -> list[str]:
    words = [*(CONFIRMING if line.confirmed else ASKING).split(", "), *catalog.attributes]
    if line.quantity is not None:
        number = str(line.quantity)
        words += [number, "x", "×"]
        words += [word for word, roles in vocabulary().items() if roles.get("number") == number]
    for sku in (line.sku, *line.candidates):
        if item := catalog.items.get(sku):
            cells = [sku, item.name, *item.name.split(), *item.aliases, *item.attributes, line.unit or item.unit]
            words += [cell for cell in cells if not cell.isdecimal()]  # A bare number would pass for the quantity.
    return words
