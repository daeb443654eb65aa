"""What the baseline cannot account for in a message. Any of it may alter any line, so then it confirms none."""

from collections import Counter
from itertools import pairwise

from harness.catalog.items import Item
from harness.catalog.language import fold
from harness.reader.mentions import BREAKS, STOPS, Mention, Message
from harness.reader.tokens import EDGE, Token

UNREAD = frozenset(("unknown", "remark"))
SECOND_THOUGHTS = frozenset(("correction", "negation", "hedge"))
NUMBERED_THINGS = frozenset(("unit", "door", "gate", "job", "account", "room"))
LONGEST_RULED_OUT = 12  # in tokens


def has_loose_ends(message: Message) -> bool:
    padded = [EDGE, *message.tokens, EDGE, EDGE]
    return (
        _has_a_stray_number(message)
        or any(_is_an_unread_number(*padded[at : at + 4]) for at, token in enumerate(message.tokens) if token.value)
        or _keeps_what_it_takes_back(message)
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
    tokens = [EDGE, EDGE, *message.tokens]
    numbers = (
        token
        for first, second, token in zip(tokens, tokens[1:], tokens[2:], strict=False)
        if (token.role == "number" or (token.value and "addition" in token.cues))
        and ("correction" in message.cues or not _is_a_time_or_place(first, second, token))
    )
    return bool(Counter(token.raw for token in numbers) - placed)


def _is_a_time_or_place(first: Token, second: Token, number: Token) -> bool:
    """As in "deliver at 8", "leave it at unit 4", or the rest of a telephone number."""
    is_introduced = second.text in NUMBERED_THINGS or (first.text == "deliver" and second.text in ("at", "to", "by"))
    return not number.unit and (is_introduced or (second.role == "remark" and number.value >= 1000))


def _is_of_an_item(mention: Mention) -> bool:
    """One that the catalog lacks follows its amount in English, and comes before it in Korean. "One" is a pronoun."""
    if "addition" in mention.cues and all(token.role != "word" for token in mention.tokens):
        return False  # "plus another 4", where 4 is also a size
    if mention.match.fit:
        return True
    if not SECOND_THOUGHTS.isdisjoint(mention.sentence):
        return False
    is_pronoun = any(amount.text == "one" or "addition" in amount.cues for amount in mention.amounts)
    is_unlisted = bool(mention.unknown) and mention.leads == mention.unknown[0].text.isascii() and not is_pronoun
    return is_unlisted or ("reference" in mention.cues and "remark" not in mention.cues)


def _is_an_unread_number(before: Token, number: Token, link: Token, after: Token) -> bool:
    """Whether the words around a number make it something other than a plain amount or size."""
    if number.role == "word":  # "서른 개입니다" reads as a pack of thirty.
        return not number.skus and number.unit is not None and number.unit.kind == "counter"
    if number.role != "number":
        return False
    if not number.unit and link.role in UNREAD:  # "2트럭", "flour - 2 truckloads"
        return before.role in ("word", "number", "times") or _is_attached_korean(link)
    if not number.unit and link.unit and link.unit.kind == "measure" and link.raw.islower():  # "membrane x 400 m"
        return before.role in ("word", "number", "times") and after.role not in ("word", "number")
    if link.text == "to":  # "10 to 13 bags"
        return number.unit in (None, after.unit) and number.value < after.value
    if link.raw in ("x", "X", "×") and not number.unit:  # a size that the catalog lacks
        return after.value > 0 and after.raw[0].isdecimal()
    return link.text == "off" and after.role == "filler"  # "10 off that"


def _is_attached_korean(token: Token) -> bool:
    return not (token.raw.isascii() or token.raw[0].isspace())


def _keeps_what_it_takes_back(message: Message) -> bool:
    """Whether a line may still hold the word before a Korean "말고", or the number that a star corrects."""
    standing = {term.text for mention in message.mentions for term in mention.terms}
    for (before, token), after in zip(pairwise(message.tokens), [*message.tokens[2:], EDGE], strict=False):
        describes = before.role in ("word", "number") and bool(before.skus) and not before.counts
        if token.role == "correction" and not token.text.isascii() and describes:
            if before.text in standing or (len(message.mentions) > 1 and after.role != "number"):
                return True
        elif token.raw.strip() == "*" and before.role in STOPS and before.text != "\n":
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


def amount_is_doubtful(mention: Mention, item: Item) -> bool:
    """Whether what reads as a mention's amount is only a pronoun, an article or part of a name."""
    amount = mention.amounts[0]
    padded = [EDGE, *mention.tokens, EDGE]
    at = next((at for at, token in enumerate(padded) if token is amount), 0)  # 0 if another line lent it
    before, after = (padded[at - 1], padded[at + 1]) if at else (EDGE, EDGE)
    if amount.counts or (not amount.unit and after.role == "word"):  # "two pack epoxy", "3공 바인더"
        said = fold(amount.raw if amount.counts else amount.raw + after.raw).strip(" ([/")
        is_said_twice = any(term.value == amount.value for term in mention.terms)
        if not is_said_twice and any(said in fold(name) for name in (item.label, *item.aliases)):
            return True
    if amount.unit:
        return False
    is_pronoun = amount.text == "one" and before.value > 0  # "the 8ft one"
    is_article = amount.role == "article" and after.role == "filler" and not after.unit  # "a restock of"
    return is_pronoun or is_article or (after.role == "word" and _is_attached_korean(after))
