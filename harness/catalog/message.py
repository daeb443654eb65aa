"""Reading a message into mentions. The audit, the baseline, coverage and shortlists all start here."""

from functools import lru_cache, partial
from typing import NamedTuple

from harness.catalog.lexicon import Lexicon, Skus
from harness.catalog.matching import MAX_RIVALS, match
from harness.catalog.mentions import NO_MATCH, Mention, counts
from harness.catalog.tokens import Tokenizer
from harness.catalog.units import selling_amount
from harness.catalog.words import Token

_TERMS = frozenset(("word", "size", "alias", "sku"))
_NUMBERS = frozenset(("number", "article"))
_BREAKS = frozenset(("stop", "thanks", "ending", "linking", "comma", "joiner", "correction", "negation"))
_SILENT = frozenset(("filler", "particle", "times", "code", "adverbial", "describing"))
_STRONG_OPENERS = ("joiner", "correction", "negation")
LONGEST_MENTION = 40  # in terms and numbers
FEW = 20  # a bare number below this is more likely an amount than a size
REACH = 20  # how many mentions back a correction or an "each" can refer


class Message(NamedTuple):
    text: str
    mentions: list[Mention]
    cues: set[str]  # the roles of all its words
    tokens: list[Token]

    def quote(self, mention: Mention) -> str:
        return " ".join(self.text[max(mention.start, 0) : mention.end].split())


class Reader:
    def __init__(self, lexicon: Lexicon) -> None:
        self.items = lexicon.items
        self.tokenize = Tokenizer(lexicon)
        self.match = lru_cache(maxsize=4096)(partial(match, lexicon))

    def __call__(self, text: str, aliases: dict[str, str] | None = None) -> Message:
        tokens = self.tokenize(text, aliases)
        mentions: list[Mention] = []
        for mention in _gather(_phrases(tokens)):
            if mention.opener == "correction" and mentions:
                self._correct(mentions, mention)
            else:
                mention.settle(self.match, self._sold_by_measure)
                mentions.append(mention)
        if len(mentions) > 1:
            self._share(mentions)
        return Message(text, mentions, {token.role for token in tokens}, tokens)

    def _sold_by_measure(self, number: Token, skus: Skus) -> bool:
        return len(skus) <= MAX_RIVALS and any(
            selling_amount(self.items[sku], *number.size) is not None for sku in skus
        )

    def _correct(self, mentions: list[Mention], new: Mention) -> None:
        """Put `new` in the place of the mention that it corrects; what it does not restate stands."""
        recent = mentions[: -REACH - 1 : -1]
        names = tuple(term for term in recent[0].terms if term.role in ("word", "alias", "sku"))
        new.settle(self.match, self._sold_by_measure, self.match(names).fit)
        if recent[0].amounts and new.terms == new.numbers and len(new.terms) == 1 and not new.terms[0].size.unit:
            new.unsure = True  # "Make it 12" may change the amount or the size.
            if new.terms[0].size.value < FEW:
                new.terms, new.amounts, new.match = [], new.terms, NO_MATCH
        same = [old for old in recent if not old.match.best.isdisjoint(new.match.best)]
        akin = [old for old in recent if any(not new.match.fit.isdisjoint(term.skus) for term in old.terms)]
        old = (same or akin or recent)[0]
        if not new.terms:
            old = _amount_corrected(mentions, recent)
            new.terms, new.match = old.terms, old.match
            new.unsure |= not old.amounts or bool(new.unknown)
            recent = mentions[: -REACH - 1 : -1]
        elif same or (akin and not new.match.whole) or (akin and _shares_a_word(old, new)):
            new.terms = [*new.borrow(old.terms, self.match), *new.terms]
        elif old.amounts:  # Another product may replace the last one, or come on top of it.
            old.unsure = new.unsure = True
            mentions.append(new)
            return
        if len(new.amounts) == 1 == len(old.amounts) and not new.amounts[0].size.unit:
            size = new.amounts[0].size._replace(unit=old.amounts[0].size.unit)
            new.amounts = [new.amounts[0].but(size=size)]
        new.amounts = new.amounts or old.amounts
        new.unsure |= "addition" in new.cues
        new.unknown += old.unknown[:REACH]
        new.cues |= old.cues
        new.sentence = new.sentence | old.sentence
        new.unsure |= old.unsure
        new.withdrawn = [*old.withdrawn[-REACH:], old]
        new.start = old.start if old is mentions[-1] else new.start
        mentions[len(mentions) - 1 - recent.index(old)] = new

    def _share(self, mentions: list[Mention]) -> None:
        """Fill in what a list says only once: "gloves M 2, L 3", or "48 and 60, 2 boxes each"."""
        for at, mention in enumerate(mentions):
            for other in (*mentions[max(at - 1, 0) : at], *mentions[at + 1 : at + 2]):
                open_ended = (
                    len(mention.match.best) > 1 or mention.match.narrowly or not (mention.borrowed or mention.has_noun)
                )
                if open_ended and not mention.match.whole and not _shares_a_word(mention, other):
                    lent = [term for term in (*other.borrowed, *other.terms) if term.role != "sku"]
                    if any(t.role in ("word", "alias") and not t.skus.isdisjoint(mention.match.fit) for t in lent):
                        mention.borrowed = mention.borrow([*mention.borrowed, *lent], self.match)
            if "each" in mention.cues and mention.amounts:
                later = (
                    mention.leads and mention.terms and mention.numbers[:1] == mention.amounts
                )  # "2 boxes each of this and that"
                for other in mentions[at + 1 : at + REACH] if later else reversed(mentions[max(at - REACH, 0) : at]):
                    if other.amounts:
                        break
                    other.amounts = mention.amounts


def _amount_corrected(mentions: list[Mention], recent: list[Mention]) -> Mention:
    """The mention whose amount a bare correction replaces."""
    last, *earlier = recent
    for old in earlier:  # "The twine: not 10 but 7" repeats the line that it corrects.
        same_amount = [number.size for number in old.amounts] == [number.size for number in last.amounts]
        if same_amount and (not last.terms or old.match.best <= last.match.fit):
            mentions.pop()
            return old
    for mention in recent if any(old.terms for old in earlier) else ():
        mention.unsure = True  # Which line it corrects is a guess.
    return last


def _shares_a_word(one: Mention, other: Mention) -> bool:
    words = {term.text for term in one.terms if term.role == "word"}
    return any(term.text in words for term in other.terms)


def _phrases(tokens: list[Token]) -> list[Mention]:
    """The message cut at every mark, conjunction and second amount. `_gather` rejoins what belongs together."""
    sentence: set[str] = set()
    phrase, phrases = Mention("stop", sentence, 0), []
    at, aside, last = -1, "", ""
    for token in tokens:
        role, start = token.role, at
        at += len(token.raw)
        if role in _SILENT:
            continue
        sentence.add(role)
        if role in _BREAKS:
            opener = phrase.opener
            if phrase.start < phrase.end or phrase.cues:
                phrases.append(phrase)
                opener = ""
            if role in ("stop", "thanks", "ending"):
                sentence.update(token.roles)
                sentence = set()
            keep = (opener in _STRONG_OPENERS or opener == "thanks") and role not in _STRONG_OPENERS
            phrase, aside, last = Mention(opener if keep else role, sentence, at), "", ""
            continue
        if role in _TERMS or role in _NUMBERS or role == "unknown" or role == "reference":
            if aside and _is_aside(phrase, token, aside):
                if role != "unknown" or aside == "with":
                    phrase.remarks.append(token)
                else:
                    sentence.add("remark")
                continue
            if phrase.numbers and _begins_another(phrase, token, last, aside):
                phrases.append(phrase)
                phrase = Mention("", sentence, start)
            if phrase.start == phrase.end:
                phrase.start = start
            phrase.end, aside, last = at, "", role
        if role in _TERMS:
            phrase.add_term(token)
        elif role in _NUMBERS:
            phrase.leads |= not (phrase.terms or phrase.numbers or phrase.unknown)
            phrase.numbers.append(token)
            if last == "number" and len(phrase.numbers) > 1 and "another" in phrase.numbers[-2].roles:
                phrase.cues.add("addition")
        elif role == "unknown":
            phrase.unknown.append(token)
        elif role in ("aside", "with"):
            aside = role if aside != "with" else aside
        else:
            phrase.cues.update(token.roles, (role,))
            aside = "" if role == "order" else aside
    return [*phrases, phrase]


def _is_aside(phrase: Mention, token: Token, aside: str) -> bool:
    if token.role == "reference" or counts(token):
        return False
    return token.role == "unknown" or bool(phrase.terms or (aside == "with" and phrase.numbers))


def _begins_another(phrase: Mention, token: Token, last: str, aside: str) -> bool:
    if len(phrase.terms) + len(phrase.numbers) >= LONGEST_MENTION:
        return True
    named = bool(phrase.terms or phrase.unknown)
    if token.role in _NUMBERS:
        is_amount = not phrase.fits(token) and (counts(token) or not token.size.unit)
        if is_amount and phrase.has_amount and (phrase.leads or aside) and named:
            return True
        return last == "number" and counts(phrase.numbers[-1]) and named and not phrase.leads and phrase.has_amount
    if last != "number" or (phrase.leads and not named and (len(phrase.numbers) == 1 or token.text.isascii())):
        return False
    number = phrase.numbers[-1]
    if not phrase.fits(number):
        return counts(number) or not number.size.unit or not phrase.fits(token)
    return counts(number) and token.role in _TERMS and not phrase.fits(token)


def _gather(phrases: list[Mention]) -> list[Mention]:
    mentions: list[Mention] = []
    pointing = False
    for phrase in phrases:
        last = mentions[-1] if mentions else None
        numbers = [n for n in phrase.numbers if n.role != "article" or phrase.opener != "correction"]
        if phrase.opener == "negation" or not (phrase.terms or numbers or "reference" in phrase.cues):
            pointing |= "pointer" in phrase.cues or ("pronoun" in phrase.cues and bool(phrase.unknown))
            if last:
                _remark(last, phrase)
        elif last and _belongs(last, phrase):
            last.absorb(phrase)
        else:
            mentions.append(phrase)
    for mention in mentions if pointing else ():
        mention.cues.add("pointer")
    return mentions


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


def _belongs(mention: Mention, phrase: Mention) -> bool:
    if not (mention.terms or mention.numbers or phrase.terms) and "reference" in phrase.cues:
        return True  # One reference, in several words.
    if phrase.opener in _STRONG_OPENERS or _shares_a_word(mention, phrase):
        return False
    if len(mention.terms) + len(mention.numbers) >= LONGEST_MENTION:
        return False
    if mention.fit is not None and phrase.fit is not None and mention.fit.isdisjoint(phrase.fit):
        return False
    if phrase.terms and not mention.terms and (mention.unknown or mention.sentence is not phrase.sentence):
        return False
    if mention.has_amount and phrase.numbers:  # Only a size can follow.
        return (
            not any(map(counts, phrase.numbers))
            and all(mention.fits(n) and (n.size.unit or len(phrase.numbers) == 1) for n in phrase.numbers)
            and not (phrase.terms and not phrase.numbers[0].size.unit)
        )
    return True
