"""Reading a message into mentions. The audit, the baseline, coverage and shortlists all start here."""

from functools import lru_cache, partial
from itertools import pairwise, takewhile
from typing import NamedTuple

from harness.catalog.language import fold, is_hangul
from harness.catalog.lexicon import Lexicon, Skus
from harness.catalog.matching import MAX_RIVALS, match
from harness.catalog.mentions import NO_MATCH, Mention
from harness.catalog.numbers import FEW
from harness.catalog.phrases import cut, gather
from harness.catalog.tokens import Tokenizer
from harness.catalog.units import selling_amount
from harness.catalog.words import Token

REACH = 20  # how many mentions away a correction or an "each" can refer
_fold_message = lru_cache(maxsize=1)(fold)  # once for all of its lines


class Message(NamedTuple):
    text: str
    mentions: list[Mention]
    tokens: list[Token]

    @property
    def cues(self) -> set[str]:
        """The roles of all its words."""
        return {token.role for token in self.tokens}

    def quote(self, mention: Mention) -> str:
        return " ".join(self.text[max(mention.start, 0) : mention.end].split())

    def overlapping(self, text: str) -> list[Mention]:
        """The mentions in which `text` is written, at least in part and in any letter case."""
        folded, text, reach = _fold_message(self.text), fold(text), len(text) - 1
        return [each for each in self.mentions if text in folded[max(each.start - reach, 0) : each.end + reach]]


class Reader:
    def __init__(self, lexicon: Lexicon) -> None:
        self.lexicon, self.items = lexicon, lexicon.items
        self.tokenize = Tokenizer(lexicon)
        self.match = lru_cache(maxsize=4096)(partial(match, lexicon))

    def __call__(self, text: str, aliases: dict[str, str] | None = None) -> Message:
        tokens = self.tokenize(text, aliases)
        mentions: list[Mention] = []
        for mention in gather(cut(tokens)):
            if mention.opener == "correction" and mentions:
                self._correct(mentions, mention)
            else:
                mention.settle(self.match, self._sold_by_measure)
                mentions.append(mention)
        if len(mentions) > 1:
            self._share_words(mentions)
            _share_amounts(mentions)
            for whole, part in pairwise(mentions):  # "Three, of which one..." as Korean links it
                if part.opener == "linking" and whole.amounts and not whole.match.fit.isdisjoint(part.match.fit):
                    whole.unsure = part.unsure = True
        return Message(text, mentions, tokens)

    def _sold_by_measure(self, number: Token, skus: Skus) -> bool:
        return len(skus) <= MAX_RIVALS and any(
            selling_amount(self.items[sku], *number.size) is not None for sku in skus
        )

    def _correct(self, mentions: list[Mention], new: Mention) -> None:
        """Put `new` in the place of the mention that it corrects."""
        self._settle_correction(new, mentions[-1])
        recent = mentions[: -REACH - 1 : -1]
        same = [old for old in recent if not old.match.best.isdisjoint(new.match.best)]
        akin = [old for old in recent if any(not new.match.fit.isdisjoint(term.skus) for term in old.terms)]
        old = (same or akin or recent)[0]
        if not new.terms:
            old = _amount_corrected(mentions, recent)
            new.terms, new.match = old.terms, old.match
            new.unsure |= not old.amounts or bool(new.unknown)
        elif same or (akin and (not new.match.whole or old.shares_a_word(new))):
            self._keep_terms(new, old)
        elif old.amounts:  # Another product may replace the last one, or come on top of it.
            old.unsure = new.unsure = True
            mentions.append(new)
            return
        new.start = old.start if old is mentions[-1] else new.start
        mentions[mentions.index(old, -REACH)] = new
        _inherit(new, old)

    def _keep_terms(self, new: Mention, old: Mention) -> None:
        """The old words that agree with the new ones stand, unless that would leave nothing corrected."""
        own = new.match
        kept = new.borrow(old.terms, self.match)
        if len(kept) == len(old.terms) and new.has_noun and not old.amounts:
            new.match, new.remarks = own, [*new.remarks, *kept]
        else:
            new.terms = [*kept, *new.terms]

    def _settle_correction(self, new: Mention, last: Mention) -> None:
        names = (term for term in last.terms if term.role in ("word", "alias", "sku"))
        new.settle(self.match, self._sold_by_measure, self.match(*names).fit)
        if last.amounts and new.is_a_bare_number and new.terms:
            new.unsure = True  # "Make it 12" may change the amount or the size.
            if new.terms[0].size.value < FEW:
                new.terms, new.amounts, new.match = [], new.terms, NO_MATCH

    def _share_words(self, mentions: list[Mention]) -> None:
        """Fill in the name that a list says only once: "shirts M 2, L 3"."""
        for at, mention in enumerate(mentions):
            if mention.match.whole:
                continue
            for other in (*mentions[max(at - 1, 0) : at], *mentions[at + 1 : at + 2]):
                if mention.is_open_ended and not _has_the_same_head(mention, other):
                    lent = [term for term in (*other.borrowed, *other.terms) if term.role != "sku"]
                    if any(self._is_name_of(term, mention.match.fit) for term in lent):
                        self._lend(lent, mention)

    def _is_name_of(self, term: Token, skus: Skus) -> bool:
        """Whether a term names one of the items. A colour or another attribute alone links no two lines."""
        if term.role not in ("word", "alias") or not (shared := term.skus & skus):
            return False
        item = self.items[min(shared)]
        names = " ".join(self.lexicon.name(name).family for name in (item.name, *item.aliases))
        return term.role == "alias" or any(spelling in names for spelling in term.spellings)

    def _lend(self, terms: list[Token], mention: Mention) -> None:
        own = mention.match
        mention.borrowed = mention.borrow([*mention.borrowed, *terms], self.match)
        if mention.has_noun and mention.match.best < own.best:  # Its own words may be all that was meant.
            mention.match = mention.match._replace(fit=own.fit, whole=False, narrowly=True)


def _has_the_same_head(mention: Mention, other: Mention) -> bool:
    """Whether both say the same noun, in Korean also at the end of a compound."""
    heads = {term.text[-2:] for term in mention.terms if term.role == "word" and is_hangul(term.text)}
    return mention.shares_a_word(other) or any(term.text[-2:] in heads for term in other.terms)


def _share_amounts(mentions: list[Mention]) -> None:
    """Hand an amount "each" to the items before it, or after it in "2 each of this and that"."""
    for at, mention in enumerate(mentions):
        if "each" in mention.cues and mention.amounts:
            forwards = mention.leads and mention.terms and mention.numbers[:1] == mention.amounts
            others = mentions[at + 1 : at + REACH] if forwards else mentions[max(at - REACH, 0) : at][::-1]
            for other in takewhile(lambda other: not other.amounts, others):
                other.amounts = mention.amounts


def _amount_corrected(mentions: list[Mention], recent: list[Mention]) -> Mention:
    """The mention whose amount a bare correction replaces."""
    last, *earlier = recent
    for old in earlier:  # "The shirts: not 10 but 7" repeats the line that it corrects.
        same_amount = [number.size for number in old.amounts] == [number.size for number in last.amounts]
        if same_amount and (not last.terms or old.match.best <= last.match.fit):
            mentions.pop()
            return old
    for mention in recent if any(old.terms for old in earlier) else ():
        mention.unsure = True  # Which line it corrects is a guess.
    return last


def _inherit(new: Mention, old: Mention) -> None:
    """What a correction does not restate stands."""
    if len(new.amounts) == 1 == len(old.amounts) and not new.amounts[0].size.unit:
        new.amounts = [new.amounts[0].but(size=new.amounts[0].size._replace(unit=old.amounts[0].size.unit))]
    new.amounts = new.amounts or old.amounts
    new.unsure |= old.unsure or "addition" in new.cues
    new.unknown += old.unknown[:REACH]
    new.cues |= old.cues
    new.sentence = new.sentence | old.sentence
    new.withdrawn = [*old.withdrawn[-REACH:], old]
