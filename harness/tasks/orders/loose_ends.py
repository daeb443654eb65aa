"""What the baseline cannot account for in a message. Any of it may alter any line, so then it confirms none."""

from collections import Counter
from itertools import pairwise

from harness.reader.mentions import BREAKS, STOPS, Mention, Message
from harness.reader.tokens import EDGE, Token

UNREAD = frozenset(("unknown", "remark"))
SECOND_THOUGHTS = frozenset(("correction", "negation", "hedge"))
LONGEST_RULED_OUT = 12  # in tokens


def has_loose_ends(message: Message) -> bool:
    return (
        _has_a_stray_number(message)
        or _has_an_unread_number(message.tokens)
        or _has_an_unread_correction(message)
        or _rules_out_its_own_item(message)
        or _repeats_an_amount(message)
    )


def _has_a_stray_number(message: Message) -> bool:
    """Whether a number is neither an item's size, nor an item's amount, nor one that the customer took back."""
    placed = Counter(
        token.raw
        for mention in filter(_is_of_an_item, message.mentions)
        for token in (*mention.terms, *mention.amounts, *mention.withdrawn)
        if token not in mention.match.misfits
    )
    numbers = (
        token for token in message.tokens if token.role == "number" or (token.value and "addition" in token.cues)
    )
    return bool(Counter(token.raw for token in numbers) - placed)


def _is_of_an_item(mention: Mention) -> bool:
    """One that the catalog lacks follows its amount in English, and comes before it in Korean. "One" is a pronoun."""
    if all(term.role == "number" for term in mention.terms) and "addition" in mention.cues:
        return False  # "plus another 4", where 4 is also a size
    if mention.match.fit:
        return True
    if not SECOND_THOUGHTS.isdisjoint(mention.sentence):
        return False
    is_pronoun = any(amount.text == "one" or "addition" in amount.cues for amount in mention.amounts)
    is_unlisted = bool(mention.unknown) and mention.leads == mention.unknown[0].text.isascii() and not is_pronoun
    return is_unlisted or "reference" in mention.cues


def _has_an_unread_number(tokens: list[Token]) -> bool:
    """Whether a number has an unknown unit, ends a range, or is one side of a size that the catalog lacks."""
    for before, number, after in zip(tokens, tokens[1:], tokens[2:], strict=False):
        if number.role == "number" and not number.unit and after.role in UNREAD:
            is_attached = not (after.raw[0].isspace() or after.raw.isascii())
            if is_attached or before.role in ("word", "times"):  # "2트럭", "flour - 2 truckloads"
                return True
    for first, link, second in zip(tokens, tokens[1:], tokens[2:], strict=False):
        if first.value and second.value and first.role != "article" != second.role:
            is_range = link.text == "to" and first.unit in (None, second.unit) and first.value < second.value
            is_size = link.raw in ("x", "X", "×") and not first.unit and second.raw[0].isdecimal()
            if is_range or is_size:
                return True
    return False


def _has_an_unread_correction(message: Message) -> bool:
    """A correction is read only if it gives a new amount or size of one line, and says nothing else."""
    if "correction" not in message.cues:
        return False
    corrects = has_goods = has_more = False
    for token in (*message.tokens, EDGE):
        if token.role == "correction":
            corrects = True
        elif token.role in STOPS:
            if has_goods and has_more:
                return True
            corrects &= not (has_goods or has_more)  # "Sorry. The 60mm" goes on in the next sentence.
            has_goods = has_more = False
        elif corrects:
            has_goods |= token.role in ("word", "number")
            has_more |= token.role in UNREAD or token.role == "hedge" or token.text == "off"
    # One product for another: the first may have a line of its own, or a neighbour may be taken for it.
    return len(message.mentions) > 1 and any(map(_is_another_product, message.mentions))


def _is_another_product(mention: Mention) -> bool:
    words = (term for term in mention.withdrawn if term.role == "word" and not term.value)
    return any(mention.match.fit.isdisjoint(word.skus) for word in words)


def _rules_out_its_own_item(message: Message) -> bool:
    """Whether the words after "not" or "forget" fit an item that the message also orders."""
    if "negation" not in message.cues and not any("negation" in token.cues for token in message.tokens):
        return False
    ordered = frozenset().union(*(mention.match.best for mention in message.mentions if mention.amounts))
    for at, token in enumerate(message.tokens):
        if "negation" in token.cues:
            words = _words_of_a_phrase(message.tokens[at + 1 : at + LONGEST_RULED_OUT])
            if words and words[0].skus.intersection(ordered, *(word.skus for word in words)):
                return True
    return False


def _words_of_a_phrase(tokens: list[Token]) -> list[Token]:
    end = next((at for at, token in enumerate(tokens) if token.role in BREAKS), len(tokens))
    return [token for token in tokens[:end] if token.role == "word"]


def _repeats_an_amount(message: Message) -> bool:
    """Whether an amount "each" has no list of items to go round, so that it goes round days or places."""
    if "each" not in message.cues:
        return False
    is_counted_again = any("bound" in token.cues and token.role == "filler" for token in message.tokens)
    return is_counted_again or (len(message.mentions) == 1 and any(token.text == "씩" for token in message.tokens))


def amount_is_doubtful(mention: Mention) -> bool:
    """Whether what reads as a mention's amount is only a pronoun or an article."""
    amount = mention.amounts[0]
    if amount.unit:
        return False
    for before, token in pairwise([EDGE, *mention.tokens]):
        if token is amount and token.text == "one" and before.value:
            return True  # "the 8ft one"
        if before is amount and amount.role == "article" and token.role == "filler" and not token.unit:
            return True  # "a restock of"
    return False
