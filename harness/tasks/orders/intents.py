"""What the baseline takes a message to be, and which of its mentions may be lines of a new order."""

from itertools import takewhile

from harness.catalog.language import roles_of
from harness.reader.mentions import BREAKS, STOPS, Mention, Message
from harness.reader.tokens import EDGE, Token

NOT_ORDERS = ("cancel", "change", "inquiry")


def intent_of(sentence: set[str]) -> str:
    """The intent that the cues in a sentence point to."""
    for intent in (*NOT_ORDERS, "order"):
        if intent in sentence:
            return intent
    return "inquiry" if "question" in sentence else "other" if "past" in sentence else "order"


def other_intents(message: Message) -> list[str]:
    others = sorted(message.cues.intersection(NOT_ORDERS), key=NOT_ORDERS.index)
    # A correction at the very start corrects something that this message does not hold.
    amends = any(mention.opener == "correction" and not mention.has_noun for mention in message.mentions[:1])
    amends_the_past = {"correction", "past"} <= message.cues
    return others or ["change"] * (amends or amends_the_past)


def beside_an_order(message: Message, others: list[str]) -> list[str]:
    """There, "I don't want it hot" is no cancellation. Calling it a change leaves it to a person."""
    if "cancel" not in others or _says_what_to_cancel(message.tokens):
        return others
    return list(dict.fromkeys("change" if intent == "cancel" else intent for intent in others))


def cancels_only_the_past(message: Message) -> bool:
    """Whether all that is cancelled is named goods of an earlier order, which the rest of the message does not name."""
    if "correction" in message.cues or not _says_what_to_cancel(message.tokens):
        return False
    cancelled = [mention for mention in message.mentions if "cancel" in mention.sentence]
    rest = (mention.match.fit for mention in message.mentions if "cancel" not in mention.sentence)
    ordered = frozenset().union(*rest)
    return bool(cancelled) and all(
        "past" in mention.sentence and mention.match.named and ordered.isdisjoint(mention.match.best)
        for mention in cancelled
    )


def may_hold_an_order(message: Message) -> bool:
    """Of a message with no line: whether some goods in it may be wanted all the same."""
    is_outright = any(map(_cancels_outright, message.tokens))
    return any(is_outright or (mention.amounts and "order" in mention.sentence) for mention in message.mentions)


def _cancels_outright(token: Token) -> bool:
    return token.role == "cancel" and roles_of(token.text).get("cancel") == "outright"


def _says_what_to_cancel(tokens: list[Token]) -> bool:
    """Whether the word "cancel" has goods in its phrase, or an earlier order in its sentence."""
    cancels = has_object = is_of_the_past = False
    for token in (*tokens, EDGE):
        if token.role in BREAKS:
            if cancels and (has_object or is_of_the_past):
                return True
            cancels = has_object = False
            is_of_the_past &= token.role not in STOPS
        is_of_the_past |= token.role == "past"
        cancels |= _cancels_outright(token)
        has_object |= token.role in ("word", "reference") or token.text in ("order", "주문")
    return False


def numbers_under_an_order(tokens: list[Token]) -> set[Token]:
    """Those that follow a request, such as the heading of a list, with no sign of another intent since."""
    under: set[Token] = set()
    outside: set[Token] = set()
    is_ordering = is_other = False
    for token in tokens:
        if token.role in (*NOT_ORDERS, "past", "hedge", "negation") or token.text == "?":
            is_ordering, is_other = False, token.role not in STOPS
        elif token.role in STOPS:
            is_other = False
        elif token.role == "order":
            is_ordering = not is_other
        elif token.role == "number":
            (under if is_ordering else outside).add(token)
    return under - outside


def wanted_mentions(message: Message, others: list[str]) -> list[Mention]:
    opening = set(_opening_order(message.tokens)) if others else set()
    return [
        mention
        for mention in message.mentions
        if _is_wanted(mention, others, message.cues)
        or (mention.has_noun and not opening.isdisjoint((*mention.amounts, *mention.withdrawn)))
    ]


def _opening_order(tokens: list[Token]) -> list[Token]:
    """The numbers in what is said in full before the first sign of a question, a change or the past."""
    opening = list(takewhile(lambda token: token.role not in (*NOT_ORDERS, "past"), tokens))
    ends = (
        at
        for at, token in enumerate(opening)
        if (token.role in STOPS and token.text != "?") or (token.role == "order" and at < len(opening) - 2)
    )
    return [token for token in opening[: max(ends, default=0)] if token.role == "number"]


def _is_wanted(mention: Mention, others: list[str], cues: set[str]) -> bool:
    """Whether the mention may be part of a new order. `cues` are the whole message's."""
    sentence = mention.sentence
    intent, asks_for = intent_of(sentence), "order" in sentence
    counted = any(amount.role == "number" for amount in mention.amounts)
    if intent == "inquiry":
        is_listed = counted and "inquiry" not in sentence and "order" in cues  # "Can I get this; and that?"
        return is_listed or (asks_for and (bool(mention.amounts) or mention.match.named))
    if "cancel" in others or "change" in others:
        return intent == "order" and (asks_for or counted) and "past" not in sentence and bool(mention.terms)
    if "reference" in mention.cues:
        return intent == "order" or bool(mention.amounts) or mention.opener == "joiner"
    if intent == "other":  # What is past may be only the order that another line refers to.
        return counted and "reference" in sentence
    return counted or asks_for or mention.match.named
