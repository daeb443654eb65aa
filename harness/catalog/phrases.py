"""Grouping tokens into mentions: cut wherever an item may end, then rejoin what belongs together."""

from harness.catalog.mentions import Mention, counts
from harness.catalog.words import Token

LONGEST_MENTION = 40  # in terms and numbers
_TERMS = frozenset(("word", "size", "alias", "sku"))
_NUMBERS = frozenset(("number", "article"))
_CONTENT = _TERMS | _NUMBERS | {"unknown", "reference"}
_STOPS = frozenset(("stop", "thanks", "ending"))
_STRONG_OPENERS = frozenset(("joiner", "correction", "negation"))
_BREAKS = _STOPS | _STRONG_OPENERS | {"linking", "comma"}
_SILENT = frozenset(("filler", "particle", "times", "code", "adverbial", "describing"))


def cut(tokens: list[Token]) -> list[Mention]:
    """A phrase ends at every mark and conjunction, and where a second amount begins."""
    phrases: list[Mention] = []
    phrase = Mention("stop", set(), 0)
    at, aside, last = -1, "", ""  # `aside` is the preposition in force; `last` is the last content's role
    for token in tokens:
        role, start = token.role, at
        at += len(token.raw)
        if role in _SILENT:
            continue
        phrase.sentence.add(role)
        if role in _BREAKS:
            phrase = _after_break(phrases, phrase, token, at)
            aside = last = ""
        elif role not in _CONTENT:
            phrase.cues.update(token.roles, (role,))
            aside = role if role in ("aside", "with") and aside != "with" else "" if role == "order" else aside
        elif aside and _is_aside(phrase, token, aside):
            if role == "unknown" and aside != "with":  # a time, a place or a person
                phrase.sentence.add("remark")
            else:
                phrase.remarks.append(token)
        else:
            if phrase.numbers and _begins_another(phrase, token, last, aside):
                phrases.append(phrase)
                phrase = Mention("", phrase.sentence, start)
            phrase.add(token, start, at)
            aside, last = "", role
    if phrase.start != phrase.end or phrase.cues:
        phrases.append(phrase)
    return phrases


def _after_break(phrases: list[Mention], phrase: Mention, mark: Token, at: int) -> Mention:
    """The next phrase. An empty one serves again, so that "no, wait..." still opens a correction."""
    opener, sentence = mark.role, phrase.sentence
    if opener in _STOPS:
        sentence.update(mark.roles)
        sentence = set()
    if phrase.start != phrase.end or phrase.cues:
        phrases.append(phrase)
        return Mention(opener, sentence, at)
    if opener in _STRONG_OPENERS or not (phrase.opener in _STRONG_OPENERS or phrase.opener == "thanks"):
        phrase.opener = opener
    phrase.sentence, phrase.start, phrase.end = sentence, at, at
    return phrase


def _is_aside(phrase: Mention, token: Token, aside: str) -> bool:
    if token.role == "reference" or counts(token):
        return False
    return token.role == "unknown" or bool(phrase.terms or (aside == "with" and phrase.numbers))


def _begins_another(phrase: Mention, token: Token, last: str, aside: str) -> bool:
    """Whether `token` starts the next item of a list without commas. The phrase has a number."""
    if len(phrase.terms) + len(phrase.numbers) >= LONGEST_MENTION:
        return True
    if last != "number" and token.role not in _NUMBERS:
        return False
    named, number = bool(phrase.terms or phrase.unknown), phrase.numbers[-1]
    if token.role in _NUMBERS:
        # "Amount, item, amount", or else "item, amount, the next item's size".
        turns = phrase.cannot_be_size(token) if phrase.leads or aside else last == "number" and counts(number)
        return turns and named and phrase.has_amount
    if phrase.leads and not named and (len(phrase.numbers) == 1 or token.text.isascii()):
        return False
    if phrase.fits(number):  # It is a size, unless the next word is of another item.
        return counts(number) and token.role in _TERMS and not phrase.fits(token)
    return phrase.cannot_be_size(number) or not phrase.fits(token)


def gather(phrases: list[Mention]) -> list[Mention]:
    mentions: list[Mention] = []
    pointing = False  # as in "the wide one", which may be said of any mention
    for phrase in phrases:
        last = mentions[-1] if mentions else None
        recalls = not last and phrase.cues >= {"pronoun", "past"}  # "the ones we had"
        if phrase.opener == "negation" or not (recalls or _names_or_counts(phrase)):
            pointing |= "pointer" in phrase.cues or ("pronoun" in phrase.cues and bool(phrase.unknown))
            if last:
                _remark(last, phrase)
            else:
                pointing |= bool(phrase.terms or phrase.numbers)
        elif last and _belongs(last, phrase):
            last.absorb(phrase)
        else:
            mentions.append(phrase)
    for mention in mentions if pointing else ():
        mention.cues.add("pointer")
    return mentions


def _names_or_counts(phrase: Mention) -> bool:
    if phrase.terms or "reference" in phrase.cues:
        return True
    return any(number.role != "article" or phrase.opener != "correction" for number in phrase.numbers)


def _remark(mention: Mention, phrase: Mention) -> None:
    """Words that name no item may still qualify, or take back, the mention before them."""
    mention.remarks += phrase.terms + phrase.numbers + phrase.remarks
    mention.cues |= phrase.cues & {"hedge", "each"}
    # A later sentence counts only if it is a fragment, and no signature.
    fragment = len(phrase.unknown) <= 2 and phrase.opener != "thanks" and phrase.sentence <= {"unknown", "stop"}
    if fragment or phrase.sentence is mention.sentence:
        mention.remarks += phrase.unknown
    if phrase.opener == "correction" and (phrase.unknown or phrase.cues - {"order"}):
        mention.unsure = True
    if phrase.opener == "negation" and any(map(mention.fits, phrase.terms)):
        mention.unsure = True


def _are_listed(mention: Mention, one: Token, other: Token) -> bool:
    """Whether two numbers are of two items: "12 oz, 16 oz", "3 kg, 1 kg" or "12, 16, a box each"."""
    if one.size.unit != other.size.unit or not one.skus.isdisjoint(other.skus):
        return False
    return bool(one.size.unit) or ("each" in mention.sentence and mention.fits(one) and mention.fits(other))


def _belongs(mention: Mention, phrase: Mention) -> bool:
    if not (mention.terms or mention.numbers or phrase.terms) and "reference" in phrase.cues:
        return True  # One reference, in several words.
    if phrase.opener in _STRONG_OPENERS or mention.shares_a_word(phrase):
        return False
    if len(mention.terms) + len(mention.numbers) >= LONGEST_MENTION:
        return False
    if mention.fit is not None and phrase.fit is not None and mention.fit.isdisjoint(phrase.fit):
        return False
    if phrase.terms and not mention.terms and (mention.unknown or mention.sentence is not phrase.sentence):
        return False
    if phrase.numbers and "past" in phrase.sentence and "past" not in mention.sentence and mention.numbers:
        return False
    if any(_are_listed(mention, own, other) for own in mention.numbers for other in phrase.numbers):
        return False
    if mention.has_amount and phrase.numbers:  # Only a size can follow.
        # A word that all the items have may be the size's unit.
        narrows = any(not (mention.fit and mention.fit <= term.skus) for term in phrase.terms)
        return (
            not any(map(counts, phrase.numbers))
            and all(mention.fits(n) and (n.size.unit or len(phrase.numbers) == 1) for n in phrase.numbers)
            and not (narrows and not phrase.numbers[0].size.unit)
        )
    return True
