"""The ways in which a message can be hard, and the part of it that each one takes up."""

from enum import Enum, auto


class Slot(Enum):
    """Hazards combine, but a line or a message has one to a slot. Only asides can be several."""

    SHAPE = auto()  # follows from the items and quantities alone
    NAME = auto()  # how a line names its item
    UNIT = auto()  # what a line counts in
    NUMBER = auto()  # how a line writes its number
    CLAUSE = auto()  # what is said around a line
    LAYOUT = auto()  # words that several lines share
    ASIDE = auto()  # a sentence beside the order
    TYPING = auto()  # how the whole message is typed
    NO_ORDER = auto()  # the message orders nothing that can ship
    OPEN_ORDER = auto()  # what is to become of a line of an open order
    CONVERSATION = auto()


WORDING_SLOTS = (Slot.NAME, Slot.UNIT, Slot.NUMBER, Slot.CLAUSE)
LINE_SLOTS = (*WORDING_SLOTS, Slot.OPEN_ORDER)
# Each of these decides how the whole message is built, so they exclude one another.
FORM_SLOTS = (Slot.LAYOUT, Slot.NO_ORDER, Slot.OPEN_ORDER, Slot.CONVERSATION)

# In the order in which they are covered: what every shop meets comes first.
# The reports' wording says what each one is.
HAZARDS = {
    "exact": Slot.SHAPE,
    "look-alike": Slot.NAME,
    "pack": Slot.UNIT,
    "self-correction": Slot.CLAUSE,
    "no-quantity": Slot.CLAUSE,
    "reference": Slot.NO_ORDER,
    "inquiry": Slot.NO_ORDER,
    "change": Slot.NO_ORDER,
    "cancel": Slot.NO_ORDER,
    "chatter": Slot.NO_ORDER,
    "look-alike-settled": Slot.SHAPE,
    "several-lines": Slot.SHAPE,
    "long-list": Slot.SHAPE,
    "each": Slot.LAYOUT,
    "both": Slot.LAYOUT,
    "heading": Slot.LAYOUT,
    "name-heading": Slot.LAYOUT,
    "later-attribute": Slot.CLAUSE,
    "ruled-out": Slot.CLAUSE,
    "attribute-ruled-out": Slot.CLAUSE,
    "attribute-correction": Slot.CLAUSE,
    "item-correction": Slot.CLAUSE,
    "false-correction": Slot.CLAUSE,
    "sum": Slot.CLAUSE,
    "stock-left": Slot.CLAUSE,
    "stock-first": Slot.CLAUSE,
    "pack-size": Slot.CLAUSE,
    "price": Slot.CLAUSE,
    "fallback": Slot.CLAUSE,
    "part-pack": Slot.UNIT,
    "total-measure": Slot.UNIT,
    "wrong-unit": Slot.UNIT,
    "vague-quantity": Slot.NUMBER,
    "unknown-item": Slot.NAME,
    "unknown-size": Slot.NAME,
    "options": Slot.NAME,
    "mixed-options": Slot.SHAPE,
    "options-for-some": Slot.LAYOUT,
    "options-for-all": Slot.LAYOUT,
    "option-correction": Slot.CLAUSE,
    "option-refused": Slot.CLAUSE,
    "fraction": Slot.SHAPE,
    "large-quantity": Slot.SHAPE,
    "number-words": Slot.NUMBER,
    "dozens": Slot.NUMBER,
    "one-in-words": Slot.CLAUSE,
    "half-in-words": Slot.CLAUSE,
    "no-unit": Slot.CLAUSE,
    "unit-synonym": Slot.UNIT,
    "alias": Slot.NAME,
    "item-code": Slot.NAME,
    "full-name": Slot.NAME,
    "short-size": Slot.NAME,
    "size-respelt": Slot.NAME,
    "typo": Slot.NAME,
    "question-beside": Slot.ASIDE,
    "plan-beside": Slot.ASIDE,
    "cancel-beside": Slot.ASIDE,
    "reference-beside": Slot.ASIDE,
    "instruction": Slot.ASIDE,
    "no-questions": Slot.ASIDE,
    "reference-number": Slot.ASIDE,
    "time": Slot.ASIDE,
    "small-talk": Slot.ASIDE,
    "no-spaces": Slot.TYPING,
    "capitals": Slot.TYPING,
    "open-order-quantity": Slot.OPEN_ORDER,
    "open-order-more": Slot.OPEN_ORDER,
    "open-order-less": Slot.OPEN_ORDER,
    "open-order-add": Slot.OPEN_ORDER,
    "open-order-remove": Slot.OPEN_ORDER,
    "open-order-swap": Slot.OPEN_ORDER,
    "open-order-size": Slot.OPEN_ORDER,
    "open-order-options": Slot.OPEN_ORDER,
    "open-order-cancel": Slot.OPEN_ORDER,
    "open-order-question": Slot.OPEN_ORDER,
    "open-order-several": Slot.SHAPE,
    "follow-up-attribute": Slot.CONVERSATION,
    "follow-up-quantity": Slot.CONVERSATION,
    "follow-up-correction": Slot.CONVERSATION,
    "follow-up-more": Slot.CONVERSATION,
    "follow-up-less": Slot.CONVERSATION,
    "follow-up-size": Slot.CONVERSATION,
    "follow-up-options": Slot.CONVERSATION,
    "follow-up-option-swap": Slot.CONVERSATION,
    "follow-up-addition": Slot.CONVERSATION,
    "follow-up-removal": Slot.CONVERSATION,
    "follow-up-swap": Slot.CONVERSATION,
    "follow-up-that": Slot.CONVERSATION,
    "follow-up-thanks": Slot.CONVERSATION,
    "earlier-turns": Slot.CONVERSATION,
}

OPEN_ORDER_HAZARDS = frozenset(name for name in HAZARDS if name.startswith("open-order-"))
# The others are about the whole order, so they stand alone.
LINE_CHANGES = tuple(
    f"open-order-{change}" for change in ("quantity", "more", "less", "add", "remove", "swap", "size", "options")
)
CONVERSATION_HAZARDS = frozenset(name for name, slot in HAZARDS.items() if slot is Slot.CONVERSATION)
FOLLOW_UP_HAZARDS = CONVERSATION_HAZARDS - {"earlier-turns"}
REQUEST_HAZARDS = OPEN_ORDER_HAZARDS | {"change", "cancel", "cancel-beside"}  # a right reply needs an intent

LONG_LIST = 5  # lines
LARGE_QUANTITY = 100
