"""Order-like content in places that the reply's shape does not read. Passing over it could hide goods that ship."""

from collections.abc import Container, Iterator
from typing import Any

from harness.records import Json
from harness.tasks.orders.order import EMPTY, as_quantity
from harness.tasks.orders.shape import Path, Shape, dig, within, word

SKU_WORDS = frozenset({"sku", "상품코드", "품목코드"})
QUANTITY_WORDS = frozenset({"quantity", "qty", "수량"})
UNIT_WORDS = frozenset({"unit", "units", "uom", "단위"})
# Too common to mean an order alone, but they do in pairs.
ITEM_WORDS = SKU_WORDS | {"item", "product", "name", "code", "id", "상품", "상품명", "품목", "품명"}
AMOUNT_WORDS = QUANTITY_WORDS | {"count", "amount", "개수"}


class Strays:
    def __init__(self, shape: Shape, skus: Container[str]) -> None:
        lines = shape.paths["lines"]
        self.shape, self.skus = shape, skus
        own = {name: _plain(path[-1]) for name, path in shape.paths.items() if path}
        self.order_words = SKU_WORDS | QUANTITY_WORDS | {own["sku"], own["quantity"]}
        self.item_words, self.amount_words = ITEM_WORDS | {own["sku"]}, AMOUNT_WORDS | {own["quantity"]}
        self.verdict_word = own["verdict"]
        self.reply_fields = _tree([*shape.graded, *shape.ignored])
        read = [path for name, path in shape.paths.items() if name not in ("lines", "intent")]
        self.line_fields = _tree(read + [path[len(lines) :] if within(path, lines) else path for path in shape.ignored])

    def in_reply(self, reply: Json) -> list[str]:
        """Where the lines are absent, any other list of objects may be them."""
        has_lines = dig(reply, self.shape.paths["lines"]) is not None
        return [
            name
            for name, member in _rest(reply, self.reply_fields)
            if self._is_order_like({name: member})
            or (not has_lines and isinstance(member, list) and any(isinstance(one, dict) for one in member))
        ]

    def in_line(self, line: Json, has_sku: bool) -> list[str]:
        """Beside a SKU that we read, a bare other one is a remark, such as the runner-up."""
        return [
            name
            for name, member in _rest(line, self.line_fields)
            if (member not in EMPTY and _plain(name) in self.order_words | UNIT_WORDS)
            or (not (has_sku and isinstance(member, str)) and self._is_order_like({name: member}))
        ]

    def holds_a_line(self, value: Any) -> bool:
        """Whether goods are named with an amount or a verdict, and not only mentioned."""
        if not isinstance(value, dict):
            return isinstance(value, list) and any(map(self.holds_a_line, value))
        names = set(map(_plain, value))
        is_counted = self.verdict_word in names or not names.isdisjoint(self.amount_words)
        return (
            (is_counted and not names.isdisjoint(self.item_words))
            or any(name in self.skus and as_quantity(member) for name, member in value.items())
            or any(map(self.holds_a_line, value.values()))
        )

    def _is_order_like(self, value: Any) -> bool:
        return self._names_goods(value) or self.holds_a_line(value)

    def _names_goods(self, value: Any) -> bool:
        if isinstance(value, dict):
            return any(
                (member not in EMPTY and (_plain(name) in self.order_words or name in self.skus))
                or self._names_goods(member)
                for name, member in value.items()
            )
        if isinstance(value, list):
            return any(map(self._names_goods, value))
        return isinstance(value, str) and value in self.skus


def _plain(name: str) -> str:
    """A field's name without its case or its number: "SKU_2" is a SKU."""
    return word(name).rstrip("0123456789_ ")


def _tree(paths: list[Path]) -> Json:
    """Paths as nested names; None marks the end of one."""
    return {
        first: None if (first,) in paths else _tree([path[1:] for path in paths if path[:1] == (first,)])
        for first in {path[0] for path in paths if path}
    }


def _rest(value: Json, known: Json) -> Iterator[tuple[str, Any]]:
    """The fields that no known path reads."""
    for name, member in value.items():
        if name not in known or (known[name] and not isinstance(member, dict)):
            yield name, member
        elif known[name]:
            yield from _rest(member, known[name])
