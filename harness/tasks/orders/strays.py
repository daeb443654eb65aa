"""Order-like content in places that the reply's shape does not read. Passing over it could hide goods that ship."""

from collections.abc import Container, Iterator
from typing import Any

from harness.records import Json
from harness.tasks.orders.shape import Path, Shape, within, word

ORDER_WORDS = frozenset({"sku", "quantity", "qty", "수량", "상품코드", "품목코드"})


class Strays:
    def __init__(self, shape: Shape, skus: Container[str]) -> None:
        lines = shape.paths["lines"]
        self.skus = skus
        self.order_words = ORDER_WORDS | {word(shape.paths[name][-1]) for name in ("sku", "quantity")}
        self.reply_fields = _tree([*shape.graded, *shape.ignored])
        read = [path for name, path in shape.paths.items() if name not in ("lines", "intent")]
        self.line_fields = _tree(read + [path[len(lines) :] if within(path, lines) else path for path in shape.ignored])

    def in_reply(self, reply: Json) -> list[str]:
        return [name for name, member in _rest(reply, self.reply_fields) if self.is_order_like({name: member})]

    def in_line(self, line: Json, has_sku: bool) -> list[str]:
        """Beside a SKU that we read, a bare other one is a remark, such as the runner-up."""
        return [
            name
            for name, member in _rest(line, self.line_fields)
            if self.is_order_like({name: None if has_sku and self._is_remark(name, member) else member})
        ]

    def _is_remark(self, name: str, member: Any) -> bool:
        return isinstance(member, str) and word(name) not in self.order_words

    def is_order_like(self, value: Any) -> bool:
        if isinstance(value, dict):
            return any(
                (member not in (None, "", [], {}) and (word(name) in self.order_words or name in self.skus))
                or self.is_order_like(member)
                for name, member in value.items()
            )
        if isinstance(value, list):
            return any(map(self.is_order_like, value))
        return isinstance(value, str) and value in self.skus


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
