"""Working out the `[reply]` settings for a reply whose order is not where the present ones look."""

from collections.abc import Callable, Container, Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

from harness.files import dumps
from harness.records import Json
from harness.repair import Unreadable
from harness.tasks.orders.embedded import in_string
from harness.tasks.orders.fields import is_remark
from harness.tasks.orders.order import as_quantity
from harness.tasks.orders.shape import FieldPath, Shape, dig, members_of, within, word

MAX_PLACES = 2_000
MAX_DEPTH = 12
# What other systems call our fields.
NAMES = {
    "lines": ("lines", "items", "order_lines", "line_items", "order_items", "products", "orders", "order", "품목"),
    "intent": ("intent", "의도"),
    "verdict": ("verdict", "status", "decision", "action", "판정"),
    "sku": (
        "sku",
        "code",
        "product_id",
        "item_id",
        "item",
        "product",
        "상품코드",
        "품목코드",
        "상품",
        "상품명",
        "품명",
    ),
    "quantity": ("quantity", "qty", "count", "amount", "수량", "개수"),
    "unit": ("unit", "units", "uom", "단위"),
    "candidates": ("candidates", "후보"),
}

Places = dict[FieldPath, Any]


def holds_an_order(value: Any, shape: Shape, skus: Container[str]) -> bool:
    """Whether an intent, or goods with an amount or a verdict, are anywhere in a value."""
    return any(
        _is_line(member, shape, skus) or _is_intent(path, member, shape) or _is_empty_order(path, member)
        for path, member in _places(value).items()
    )


def suggest_settings(value: Any, shape: Shape, skus: Container[str]) -> Json:
    """Settings for those parts of an order that the shape does not find, and the reply has elsewhere."""
    places, settings = _places(value), {}
    lines = _find_lines(places, shape, skus)
    if lines is None:
        return {}
    if lines != shape.paths["lines"]:
        settings["lines"] = ".".join(lines)
    if shape.paths["intent"] not in places:
        outside = {path: member for path, member in places.items() if not within(path, lines)}
        if intent := _find(outside, "intent", lambda member: word(member) in shape.intents):
            settings["intent"] = intent
        elif not shape.default_intent:
            settings["default_intent"] = "order"
    members = [member for member in places.get(lines) or [] if isinstance(member, dict)]
    return settings | _line_settings(members, shape, skus)


def as_toml(value: Any) -> str:
    if not isinstance(value, dict):
        return dumps(value)
    return "{" + ", ".join(f"{name} = {as_toml(member)}" for name, member in value.items()) + "}"


def _find_lines(places: Places, shape: Shape, skus: Container[str]) -> FieldPath | None:
    lists = {path: members for path, members in places.items() if isinstance(members, list)}
    if shape.paths["lines"] in lists:
        return shape.paths["lines"]
    with_goods = (path for path, members in lists.items() if any(_is_line(one, shape, skus) for one in members))
    named = (path for path in lists if path and word(path[-1]) in NAMES["lines"])
    beside_intent = ((*path[:-1], "lines") for path, member in places.items() if _is_intent(path, member, shape))
    absent = (path for path in beside_intent if path not in places)
    return next((path for paths in (with_goods, named, absent) for path in paths if path not in shape.ask_lists), None)


def _line_settings(members: list[Json], shape: Shape, skus: Container[str]) -> Json:
    places = {path: value for member in members[:20] for path, value in _places(member).items() if value is not None}
    free = {path: value for path, value in places.items() if path and path[:1] not in shape.paths.values()}
    tests: dict[str, Callable[[Any], bool]] = {
        "verdict": lambda value: word(value) in shape.verdicts,
        "candidates": lambda value: isinstance(value, list) and any(str(one) in skus for one in value),
        "sku": lambda value: isinstance(value, str) and value in skus,
        "unit": lambda value: False,
    }
    is_foreign = shape.paths["sku"] not in places
    numbers = [path for path, value in free.items() if as_quantity(value) and not is_remark(path, value)]
    tests["quantity"] = lambda value: is_foreign and len(numbers) == 1 and value is places[numbers[0]]
    settings = {}
    for field, fits in tests.items():
        if shape.paths[field] not in places and (found := _find(free, field, fits)):
            settings[field] = found
            free = {path: value for path, value in free.items() if not within(path, tuple(found.split(".")))}
    has_verdicts = "verdict" in settings or any(dig(member, shape.paths["verdict"]) is not None for member in members)
    if members and not has_verdicts and shape.default_confirmed is None:
        settings["default_verdict"] = "confirm"
    return settings


def _find(places: Places, field: str, fits: Callable[[Any], bool]) -> str:
    """The dotted path of a field: by its value if possible, and else by its name."""
    leaves = [path for path, value in places.items() if path and not isinstance(value, dict)]
    leaves = [path for path in leaves if not path[-1].isdecimal()]
    fitting = [path for path in leaves if fits(places[path])]
    named = [path for path in leaves if word(path[-1]) in NAMES[field]]
    both = [path for path in fitting if path in named]
    return ".".join(next(iter(both or fitting or named), ()))


def _is_line(value: Any, shape: Shape, skus: Container[str]) -> bool:
    if not isinstance(value, dict):
        return False
    names = set(map(word, value))

    def has(field: str) -> bool:
        return not names.isdisjoint(NAMES[field]) or dig(value, shape.paths[field]) is not None

    has_goods = has("sku") or any(isinstance(member, str) and member in skus for member in value.values())
    has_number = any(as_quantity(member) and not is_remark((name,), member) for name, member in value.items())
    by_sku = any(name in skus and as_quantity(member) for name, member in value.items())
    return by_sku or "verdict" in names or (has_goods and has_number) or (has("quantity") and "name" in names)


def _is_intent(path: FieldPath, value: Any, shape: Shape) -> bool:
    return bool(path) and word(path[-1]) in (*NAMES["intent"], shape.paths["intent"][-1]) and bool(value)


def _is_empty_order(path: FieldPath, value: Any) -> bool:
    return value == [] and bool(path) and word(path[-1]) in NAMES["lines"]


def _places(value: Any) -> Places:
    return dict(islice(_walk(value, ()), MAX_PLACES))


def _walk(value: Any, path: FieldPath) -> Iterator[tuple[FieldPath, Any]]:
    """Every value with its path, outermost first, also inside JSON that strings hold."""
    with suppress(Unreadable):
        if isinstance(value, str) and (found := in_string(value)):
            value = found.value
    yield path, value
    for name, member in members_of(value) if len(path) < MAX_DEPTH else ():
        yield from _walk(member, (*path, name))
