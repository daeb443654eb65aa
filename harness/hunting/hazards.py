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
    OPEN_ORDER = auto()
    CONVERSATION = auto()


LINE_SLOTS = (Slot.NAME, Slot.UNIT, Slot.NUMBER, Slot.CLAUSE)
# Each of these decides how the whole message is built, so they exclude one another.
FORM_SLOTS = (Slot.LAYOUT, Slot.NO_ORDER, Slot.OPEN_ORDER, Slot.CONVERSATION)

# In the order in which they are covered: what every shop meets comes first.
HAZARDS = {
    "exact": Slot.SHAPE,  # one plain line
    "look-alike": Slot.NAME,  # the words fit several items
    "pack": Slot.UNIT,  # counted in what a pack holds
    "self-correction": Slot.CLAUSE,
    "no-quantity": Slot.CLAUSE,
    "reference": Slot.NO_ORDER,  # only points to an earlier order
    "inquiry": Slot.NO_ORDER,
    "change": Slot.NO_ORDER,
    "cancel": Slot.NO_ORDER,
    "chatter": Slot.NO_ORDER,
    "look-alike-settled": Slot.SHAPE,  # a size or a colour picks one of several
    "several-lines": Slot.SHAPE,
    "long-list": Slot.SHAPE,
    "each": Slot.LAYOUT,  # one amount for several items
    "both": Slot.LAYOUT,  # one amount for both kinds of an item
    "heading": Slot.LAYOUT,  # an attribute above the lines
    "name-heading": Slot.LAYOUT,  # a name above its sizes
    "later-attribute": Slot.CLAUSE,
    "ruled-out": Slot.CLAUSE,
    "item-correction": Slot.CLAUSE,  # an item is replaced or taken back
    "false-correction": Slot.CLAUSE,  # "actually" and "sorry" that change nothing
    "sum": Slot.CLAUSE,
    "stock-left": Slot.CLAUSE,
    "price": Slot.CLAUSE,
    "part-pack": Slot.UNIT,
    "wrong-unit": Slot.UNIT,  # a unit that does not convert
    "vague-quantity": Slot.NUMBER,
    "unknown-item": Slot.NAME,
    "unknown-size": Slot.NAME,
    "options": Slot.NAME,
    "mixed-options": Slot.SHAPE,  # one item twice, with different options
    "fraction": Slot.SHAPE,
    "large-quantity": Slot.SHAPE,
    "number-words": Slot.NUMBER,
    "dozens": Slot.NUMBER,
    "unit-synonym": Slot.UNIT,
    "alias": Slot.NAME,
    "item-code": Slot.NAME,
    "full-name": Slot.NAME,  # with sizes that are not needed
    "short-size": Slot.NAME,  # a size without its unit
    "typo": Slot.NAME,
    "question-beside": Slot.ASIDE,
    "cancel-beside": Slot.ASIDE,
    "reference-beside": Slot.ASIDE,
    "instruction": Slot.ASIDE,  # addressed to the bot
    "reference-number": Slot.ASIDE,  # an order number, a telephone, an address
    "time": Slot.ASIDE,
    "small-talk": Slot.ASIDE,
    "no-spaces": Slot.TYPING,
    "capitals": Slot.TYPING,
    "open-order-quantity": Slot.OPEN_ORDER,
    "open-order-more": Slot.OPEN_ORDER,
    "open-order-add": Slot.OPEN_ORDER,
    "open-order-remove": Slot.OPEN_ORDER,
    "open-order-swap": Slot.OPEN_ORDER,
    "open-order-cancel": Slot.OPEN_ORDER,
    "open-order-question": Slot.OPEN_ORDER,
    "follow-up-attribute": Slot.CONVERSATION,
    "follow-up-quantity": Slot.CONVERSATION,
    "follow-up-correction": Slot.CONVERSATION,
    "follow-up-addition": Slot.CONVERSATION,
    "follow-up-thanks": Slot.CONVERSATION,
    "earlier-turns": Slot.CONVERSATION,
}

OPEN_ORDER_HAZARDS = frozenset(name for name, slot in HAZARDS.items() if slot is Slot.OPEN_ORDER)
CONVERSATION_HAZARDS = frozenset(name for name, slot in HAZARDS.items() if slot is Slot.CONVERSATION)

LONG_LIST = 5  # lines
LARGE_QUANTITY = 100
