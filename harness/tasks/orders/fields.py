"""The fields of a reply that `[reply]` does not read: which are known to ship nothing, and which are left unread."""

import re
from collections.abc import Iterator
from functools import cached_property, lru_cache
from typing import Any

from harness.catalog.items import Catalog, Item
from harness.catalog.language import ATOM, fold, stem
from harness.records import Json
from harness.tasks.orders.order import Line, as_quantity
from harness.tasks.orders.shape import FieldPath, Shape, Tree, members_of, within

# A field is known by its name. One word of the name must say what it holds, and any other must be a qualifier.
TEXTS = """
reason reasoning rationale explanation justification why thought thinking analysis interpretation assumption evidence
note remark comment memo description summary name title label category tag text message reply response answer quote
phrase input source question clarification prompt warning ambiguity alternative suggestion runner greeting say speech
language lang locale currency model role author reviewer difficulty customer address phone email date time sentiment
이유 사유 근거 설명 비고 메모 참고 요약 이름 상품명 품목명 품명 제품명 원문 메시지 답변 응답 안내 질문 고객 주소
연락처 배송지
"""
MEASUREMENTS = """
confidence certainty probability score price subtotal timestamp created date time duration latency elapsed usage token
index version fingerprint 신뢰도 확신도 단가 가격
"""
FLAGS = "clarification review ambiguous confident certain"
QUALIFIERS = """
a the to for of is at in up need needs require required item product line order catalog matched match sku intent
verdict ask asking clarifying follow followup original raw source user customer shop assistant bot short brief overall
internal friendly display detected parsed normalized suggested level step delivery shipping ms total schema
system 상품 고객 확인 판단 배송
"""
# These are known only by their whole name. Most are what services put around an answer.
WHOLE_NAMES = """
id request_id trace_id order_id line_id message_id session_id conversation_id customer_id response_id case_id line
line_no line_number object finish_reason stop_reason done_reason service_tier usage_metadata eval_count
prompt_eval_count eval_duration prompt_eval_duration load_duration unit_price
"""
FIXED_VALUES = {
    "status": ("ok", "success", "completed", "200"),
    "status_code": ("200",),
    "code": ("ok", "success", "200"),
    "type": ("message", "text", "output_text"),
    **dict.fromkeys(("ok", "success", "done"), ("true",)),
    "needs_confirmation": ("true", "false"),
}
# These may repeat what the catalog says of a line's item.
ITEM_WORDS = "item product catalog matched sku code id size pack colour color brand spec variant 상품 품목 규격"
# A question's own account of what is open.
QUESTION_WORDS = "option choice missing unclear issue likely likeliest best guess 선택지 후보"
GROUPS = ("meta", "metadata", "debug")  # judged by their members


class Fields:
    def __init__(self, shape: Shape, catalog: Catalog) -> None:
        self.shape, self.catalog = shape, catalog

    def unread_in_reply(self, reply: Any) -> dict[FieldPath, Any]:
        if not self.shape.paths["lines"] or (isinstance(reply, dict) and reply.keys() <= self.shape.plain_reply_fields):
            return {}
        rest = ((path, value) for path, value in _rest(reply, self.shape.reply_tree) if not is_remark(path, value))
        # What stands in the way of the lines is a gap of its own.
        return {path: value for path, value in rest if not within(self.shape.paths["lines"], path)}

    def unread_in_line(self, member: Json, line: Line) -> dict[FieldPath, Any]:
        if member.keys() <= self.shape.plain_line_fields:
            return {}
        rest = _rest(member, self.shape.line_tree)
        return {path: value for path, value in rest if not self._ships_nothing(path, value, line)}

    def _ships_nothing(self, path: FieldPath, value: Any, line: Line) -> bool:
        words = _words(path[-1])
        if not line.confirmed:
            return is_remark(path, value) or (_is_named(words, QUESTION_WORDS) and _is_text(value))
        if isinstance(value, str) and value != line.sku and value in self.catalog.items:
            # Another item is no remark, but a line's number can be a SKU by chance.
            return bool(line.sku) and value.isdecimal() and is_remark(path, value)
        item = self.catalog.items.get(line.sku)
        return is_remark(path, value) or (item is not None and words <= self._item_words and _describes(value, item))

    @cached_property
    def _item_words(self) -> frozenset[str]:
        return _listed(ITEM_WORDS).union(*map(_words, self.catalog.attributes))


def is_remark(path: FieldPath, value: Any) -> bool:
    """Whether a field is empty, or is known by its name and its kind of value to ship nothing."""
    if value is None or value in ("", [], {}):
        return True
    name, words = _snake_case(path[-1]), _words(path[-1])
    if isinstance(value, dict):
        if name in GROUPS or words == {"customer"}:
            return all(is_remark((inner,), member) for inner, member in value.items())
        return "usage" in words and all(map(_counts_tokens, value))
    if name in FIXED_VALUES:
        return str(value).casefold() in FIXED_VALUES[name]
    if isinstance(value, bool):
        return _is_named(words, FLAGS)
    if not isinstance(value, list) and (name in WHOLE_NAMES.split() or _is_named(words, MEASUREMENTS)):
        return not _holds_json(value)
    return _is_named(words, TEXTS) and _is_text(value)


def _is_named(words: frozenset[str], listed: str) -> bool:
    return not words.isdisjoint(_listed(listed)) and words <= _listed(f"{listed} {TEXTS} {QUALIFIERS}")


def _is_text(value: Any) -> bool:
    """Words, or a list of them. A bare number may be an amount, and JSON may be a second answer."""
    texts = value if isinstance(value, list) else [value]
    return all(isinstance(text, str) and not _holds_json(text) for text in texts) and as_quantity(value) is None


def _holds_json(value: Any) -> bool:
    return isinstance(value, str) and "{" in value and bool(re.search(r"""\{\s*["']?[\w-]+["']?\s*:""", value))


def _counts_tokens(name: str) -> bool:
    return not _words(name).isdisjoint(("token", "time", "cost", "cache", "tier"))


def _describes(value: Any, item: Item) -> bool:
    cells = " ".join([item.sku, item.label, item.pack, *item.aliases])
    return not isinstance(value, dict | list) and _atoms(str(value)) <= _atoms(f"{cells} {item.unit}")


def _atoms(text: str) -> set[str]:
    return {stem(atom) for atom in ATOM.findall(fold(text)) if atom not in "(),-"}


@lru_cache(maxsize=1024)
def _snake_case(name: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])|[\s-]+", "_", name).casefold().strip("_")


@lru_cache(maxsize=1024)
def _words(name: str) -> frozenset[str]:
    return frozenset(map(stem, _snake_case(name).split("_")))


@lru_cache
def _listed(words: str) -> frozenset[str]:
    return frozenset(map(stem, words.split()))


def _rest(value: Any, known: Tree, path: FieldPath = ()) -> Iterator[tuple[FieldPath, Any]]:
    """The fields that no known path reads or ignores."""
    for name, member in members_of(value):
        if name not in known or (known[name] and not isinstance(member, dict | list)):
            yield (*path, name), member
        elif known[name]:
            yield from _rest(member, known[name], (*path, name))
