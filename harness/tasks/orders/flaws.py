"""What the audit finds in one line, and the wording of its evidence."""

from collections.abc import Iterable
from heapq import nsmallest
from typing import NamedTuple

from harness.catalog.items import Catalog, Item
from harness.catalog.lexicon import Size
from harness.catalog.mentions import Mention
from harness.catalog.message import Message
from harness.catalog.words import Token
from harness.tasks.orders.evidence import question, settled_quantity
from harness.tasks.orders.order import Line

SHOWN = 6  # items named in one finding
LONGEST_QUOTE = 120


class Flaw(NamedTuple):
    kind: str
    detail: str
    proven: bool
    fix: tuple[Line, ...] | None = None  # what should stand in the line's place; None: nothing is known to be right
    subject: str = ""


class Scene(NamedTuple):
    """Everything that a check of one line can see."""

    catalog: Catalog
    message: Message
    spare: list[Mention]  # the mentions that no line answers

    def said(self, mention: Mention) -> str:
        return quoted(self.message.quote(mention) or self.message.text)

    def answer(self, mention: Mention, line: Line) -> tuple[Line, ...] | None:
        """What the mention supports in the place of a line that confirms the wrong item."""
        match = mention.match
        if mention.unsure or match.strays or (match.narrowly and len(match.best) == 1):
            return None  # Confirming might be as right as asking.
        if len(match.best) == 1:
            item = self.catalog.items[min(match.best)]
            stated = [amount.size for amount in mention.amounts] or [Size(1, None)]
            quantity = settled_quantity(mention, item) or (stated == [(line.quantity, None)] and line.quantity)
            if quantity:
                return (Line(True, item.sku, quantity, line.unit and item.unit, line.text),)
        return (question(mention, line.text, match.best),)


def quoted(text: str) -> str:
    return f'"{text[:LONGEST_QUOTE]}{"…" * (len(text) > LONGEST_QUOTE)}"'


def words(tokens: Iterable[Token]) -> str:
    return quoted(" ".join(dict.fromkeys(token.raw.strip() for token in tokens)))


def amount(quantity: float | None, unit: str) -> str:
    return f"{quantity or 0:.10g} {unit}".strip()


def sold(item: Item) -> str:
    return f"{item.sku} is sold by the {item.unit or 'unit'}" + (f" ({item.pack})" if item.pack else "")


def named(catalog: Catalog, skus: Iterable[str]) -> str:
    skus = set(skus)
    shown = ", ".join(f"{sku} ({catalog.items[sku].label})" for sku in nsmallest(SHOWN, skus))
    return shown + (f" and {len(skus) - SHOWN:,} more" if len(skus) > SHOWN else "")


def deciding(catalog: Catalog, skus: Iterable[str]) -> str:
    """What the customer would have to say to tell these items apart."""
    items = [catalog.items[sku] for sku in nsmallest(SHOWN, skus)]
    names = [item.name.split() for item in items]
    common = set(names[0]).intersection(*names)
    columns = {
        "name": [" ".join(word for word in name if word not in common) for name in names],
        **{header: [item.attributes[at] for item in items] for at, header in enumerate(catalog.attributes)},
    }
    columns = {header: cells for header, cells in columns.items() if len(set(cells)) > 1} or {
        "unit or pack": [f"{item.unit} {item.pack}".strip() for item in items]
    }
    header, cells = max(columns.items(), key=lambda column: len(set(column[1])))
    if len(set(cells)) == 1:
        return "only the SKU would decide"
    return f"the {header} would decide ({' or '.join(cell or 'none' for cell in dict.fromkeys(cells))})"
