"""Whether the baseline can be sure of a message's options."""

from collections import Counter

from harness.catalog.language import fold, roles_of
from harness.catalog.options import OptionTable
from harness.reader.mentions import STOPS, ParsedMessage
from harness.reader.tokens import EDGE, Token
from harness.tasks.orders.loose_ends import NUMBERED_THINGS

MULTIPLES = ("double", "triple", "quadruple")
OF_GOODS = frozenset(("word", "option", "negation", "correction", "hedge"))
OF_OTHER_MATTERS = frozenset(("remark", "past", "reference", "code"))
DELIVERY_WORDS = NUMBERED_THINGS | {"deliver"}


def options_are_clear(table: OptionTable, message: ParsedMessage) -> bool:
    """Where lines have options, any word that is not accounted for may be one, or may take one back."""
    mentions, tokens = message.mentions, message.tokens
    placed = Counter(token for mention in mentions for token in (*mention.terms, *mention.options, *mention.withdrawn))
    content = Counter(token for token in _without_small_talk(tokens) if token.role in ("word", "option", "unknown"))
    if content - placed or "negation" in message.cues:
        return False
    if any(table.clash(token.text for token in mention.options) for mention in mentions):
        return False
    if not (stated := [at for at, token in enumerate(tokens) if token.role == "option"]):
        return True
    for at in stated:
        before, word = tokens[at - 1], fold(tokens[at].raw).strip()
        if before.role == "pointer" or ("addition" in before.cues and before.text != "add"):
            return False  # "light vanilla", "more sugar"
        if word in MULTIPLES and any(token.role == "option" for token in tokens[at + 1 : at + 2]):
            return False  # "double caramel" may be one wish or two
        if roles_of(f"{before.text} {word}"):
            return False  # "a single latte"
    if any(mention.options and mention.tokens[0].role == "aside" for mention in mentions[1:]):
        return False  # "a latte, with a double shot of espresso"
    is_revised = any(token.role == "correction" or token.text == "instead" for token in tokens[stated[0] :])
    is_shared = len(mentions) > 1 and any("each" in token.cues or token.text == "them" for token in tokens)
    # A later sentence may only say the line again.
    sayings = {(mention.match.best, id(mention.sentence)) for mention in mentions}
    has_a_twin = len(sayings) > len({best for best, _ in sayings})
    is_several = any(amount.value > 1 for mention in mentions for amount in mention.amounts)
    is_of_a_part = is_several and any(token.text == "one" or "addition" in token.cues for token in tokens)
    return not (is_revised or is_shared or has_a_twin or is_of_a_part or any(mention.guessed for mention in mentions))


def _without_small_talk(tokens: list[Token]) -> list[Token]:
    """Less the sentences that name no goods, if they come before any or are about a time, a place or the past."""
    kept: list[Token] = []
    sentence: list[Token] = []
    for token in (*tokens, EDGE):
        sentence.append(token)
        if token.role in STOPS:
            roles = {word.role for word in sentence}
            is_elsewhere = not OF_OTHER_MATTERS.isdisjoint(roles) or any(
                word.text in DELIVERY_WORDS for word in sentence
            )
            if not OF_GOODS.isdisjoint(roles) or (kept and not is_elsewhere):
                kept += sentence
            sentence = []
    return kept
