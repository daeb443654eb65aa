"""The lenient reader: any message as its mentions of items and amounts. It guesses, so it can prove nothing."""

from functools import cached_property, lru_cache, partial
from itertools import takewhile
from typing import NamedTuple

from harness.catalog.units import selling_amount
from harness.reader.lexicon import MAX_RIVALS, Lexicon, Skus
from harness.reader.matching import Match, match
from harness.reader.tokens import Token, Tokenizer

LONGEST_MENTION, LONGEST_AMENDED = 40, 120  # in tokens
REACH = 20  # how many mentions away a correction or an "each" can refer
STOPS = frozenset(("stop", "ending"))
OPENERS = frozenset(("joiner", "correction", "negation"))
BREAKS = STOPS | OPENERS | {"comma", "linking"}
CUES_OF_AN_AMOUNT = frozenset(("addition", "each"))
NO_MATCH = Match()
GAP = Token(" ", "", "filler")  # stands for the break between two phrases of one mention


class Mention:
    """The words with which a message names one item, and how much of it."""

    def __init__(self, opener: str, sentence: set[str]) -> None:
        self.opener = opener  # the role of what parts it from the words before
        self.sentence = sentence  # the roles in its sentence
        self.tokens: list[Token] = []
        self.terms: list[Token] = []  # what describes the item
        self.amounts: list[Token] = []  # they add up; until `_settle`, sizes are here too
        self.unknown: list[Token] = []  # words that neither the catalog nor the language explains
        self.asides: list[Token] = []  # words and numbers after "for", "with" or "not"
        self.options: list[Token] = []
        self.cues: set[str] = set()  # the roles of its other words
        self.fit: Skus | None = None  # the items that fit every term so far
        self.leads = False  # whether its first number comes before its first word
        self.match = NO_MATCH
        self.withdrawn: list[Token] = []  # the terms and amounts that the customer corrected
        self.guessed = False  # whether another way to put it together is nearly as likely

    @cached_property
    def quote(self) -> str:
        """For use once the whole message is read."""
        content = [at for at, token in enumerate(self.tokens) if token.role not in ("filler", "order", "particle")]
        quoted = self.tokens[content[0] : content[-1] + 1] if content else self.tokens
        return " ".join("".join(token.raw for token in quoted).split())

    @property
    def has_noun(self) -> bool:
        """Whether it has a word of the catalog other than a size or a colour."""
        return any(not term.value and term.cues.isdisjoint(("colour", "grade")) for term in self.terms)

    @property
    def has_amount(self) -> bool:
        return any(map(self.must_count, self.amounts))

    def fits(self, token: Token) -> bool:
        return bool(token.skus) and (self.fit is None or not self.fit.isdisjoint(token.skus))

    def must_count(self, number: Token) -> bool:
        """Whether a number cannot be a size of the item."""
        return not self.fits(number) and (number.counts or not number.unit or bool(self.terms))

    def add(self, token: Token) -> None:
        if token.role == "word":
            self.terms.append(token)
            if self.fits(token):
                self.fit = token.skus if self.fit is None else self.fit & token.skus
        elif token.role == "unknown":
            self.unknown.append(token)
        else:
            self.leads |= not (self.terms or self.amounts or (self.unknown and not self.unknown[0].text.isascii()))
            self.amounts.append(token)

    def absorb(self, other: "Mention") -> None:
        for token in (*other.terms, *other.amounts, *other.unknown):
            self.add(token)
        self.tokens += [GAP, *other.tokens]
        self.asides += other.asides
        self.options += other.options
        self.cues |= other.cues
        self.sentence = self.sentence | other.sentence


class ParsedMessage(NamedTuple):
    text: str
    tokens: list[Token]
    mentions: list[Mention]
    cues: set[str]  # the roles of its tokens


class MessageReader:
    def __init__(self, lexicon: Lexicon) -> None:
        self.items = lexicon.items
        self.tokenize = Tokenizer(lexicon)
        self.match = lru_cache(maxsize=4096)(partial(match, lexicon))
        self._recent = lru_cache(maxsize=8)(self._read)  # Several checks of one case read the same text.

    def __call__(self, text: str, aliases: dict[str, str] | None = None) -> ParsedMessage:
        """The result may be shared, and is not to be changed."""
        return self._read(text, aliases) if aliases else self._recent(text)

    def _read(self, text: str, aliases: dict[str, str] | None = None) -> ParsedMessage:
        tokens = self.tokenize(text, aliases)
        mentions: list[Mention] = []
        cues = {token.role for token in tokens}
        for mention in _gather(_cut(tokens, shares="each" in cues)):
            self._settle(mention, mentions[-1] if mentions else None)
            if not (mentions and self._amend(mentions, mention)):
                mentions.append(mention)
        for at, mention in enumerate(mentions if len(mentions) > 1 else ()):
            self._share_words(mention, [*mentions[max(at - 1, 0) : at], *mentions[at + 1 : at + 2]])
            _share_amount(mention, mentions[max(at - REACH, 0) : at], mentions[at + 1 : at + REACH])
        return ParsedMessage(text, tokens, mentions, cues)

    def _settle(self, mention: Mention, before: Mention | None) -> None:
        """Tell sizes from amounts, and find the items. A number that fits the words is a size, if an amount remains."""
        fit = self.match(*mention.terms).fit if mention.terms else None
        numbers = [number for number in mention.amounts if number.role == "number"]
        sizes: list[Token] = []
        for number in sorted(numbers, key=partial(_is_like_an_amount, mention)):
            narrower = number.skus if fit is None else fit & number.skus
            if not narrower:
                continue
            is_last = len(sizes) == len(mention.amounts) - 1
            is_only_amount = is_last and (_is_like_an_amount(mention, number) > 1 or not (sizes or mention.terms))
            if not is_only_amount or _resizes(mention, number, before) or _is_listed(mention):
                sizes.append(number)
                fit = narrower
        rest = _without(numbers, sizes)
        amounts = (
            [number for number in rest if number.counts]
            or [number for number in rest if not number.unit][:: 1 if mention.leads else -1][:1]
            or [number for number in rest if self._is_sold_by(number, fit)]
            or [number for number in mention.amounts if number.role == "article"][:1]
            or rest[-1:]
        )
        mention.terms += _without(numbers, amounts)
        mention.amounts = amounts
        mention.match = self.match(*mention.terms) if mention.terms else NO_MATCH

    def _is_sold_by(self, measure: Token, skus: Skus | None) -> bool:
        if not skus or len(skus) > MAX_RIVALS:
            return not skus
        return any(selling_amount(self.items[sku], measure.value, measure.unit) is not None for sku in skus)

    def _amend(self, mentions: list[Mention], new: Mention) -> bool:
        """Fold a correction, an addition or a total into the mention that it is about. False if it is none."""
        recent = [old for old in mentions[: -REACH - 1 : -1] if len(old.tokens) < LONGEST_AMENDED]
        if not recent:
            new.guessed = True
            return False
        corrects = new.opener == "correction"
        if new.terms and not corrects:
            return False
        if new.terms:
            same = (old for old in recent if not old.match.best.isdisjoint(new.match.best))
            akin = (old for old in recent if any(not new.match.fit.isdisjoint(term.skus) for term in old.terms))
            self._correct_item(next(same, None) or next(akin, recent[0]), new)
            return True
        old = next((old for old in recent if old.terms), recent[0])
        is_bare = not (new.unknown or "reference" in new.cues) and new.sentence.isdisjoint(
            ("past", "remark", "inquiry")
        )
        if (
            not new.amounts
            or not (is_bare or (corrects and not new.unknown) or "total" in new.cues)
            or (new.asides and new.opener == "joiner")
        ):
            return False
        if not (corrects or new.cues & {"total", "addition"} or new.amounts[0].unit or not old.amounts):
            return False
        amounts = [
            amount._replace(unit=amount.unit or old.amounts[0].unit) if old.amounts else amount
            for amount in new.amounts
        ]
        old.guessed |= not old.amounts and corrects
        for twin in recent:  # "The shirts: not 10 but 7" repeats the line that it corrects.
            if corrects and twin is not old and twin.match.best == old.match.best:
                old.withdrawn += twin.amounts
                mentions.remove(twin)
        if "total" in new.cues or not ("addition" in new.cues or new.opener == "joiner"):
            old.withdrawn += old.amounts
            old.amounts = []
        old.amounts = old.amounts + amounts
        is_one_of_several = len(mentions) > 1 and old.sentence is mentions[-2].sentence
        old.guessed |= not corrects or "addition" in new.cues or is_one_of_several
        old.tokens += [GAP, *new.tokens]
        old.asides += new.asides
        old.options += new.options
        old.guessed |= bool(new.options)  # "two lattes, make one iced"
        if "total" in new.cues:  # What lies between are its parts.
            del mentions[mentions.index(old) + 1 :]
        return True

    def _correct_item(self, old: Mention, new: Mention) -> None:
        """What a correction does not restate, or contradict, stands."""
        kept = self._agreeing(new, old.terms)
        if not new.match.named and (new.unknown or not kept):  # "make it extra hot"
            old.asides += [*new.terms, *new.amounts, *new.unknown]
            old.guessed = True
            return
        # Another product may also come on top, and a bare number may be the amount.
        old.guessed |= bool(old.amounts) and (not kept or not (new.terms[0].unit or new.amounts or new.has_noun))
        old.withdrawn += [term for term in old.terms if term not in kept] + (old.amounts if new.amounts else [])
        old.terms, old.amounts = [*kept, *new.terms], new.amounts or old.amounts
        old.match = self.match(*old.terms)
        old.tokens += [GAP, *new.tokens]
        old.unknown += new.unknown
        old.asides += new.asides
        old.guessed |= bool(old.options)  # The correction may keep them, or not.
        old.options += new.options
        old.sentence = old.sentence | new.sentence

    def _agreeing(self, mention: Mention, terms: list[Token]) -> list[Token]:
        """Those of another mention's terms that narrow this one's items, or leave them as they are."""
        taken: list[Token] = []
        found = mention.match
        for term in sorted(terms, key=lambda term: bool(term.value)):
            if not (found.best if term.value else found.fit).isdisjoint(term.skus):
                taken.append(term)
                found = self.match(*mention.terms, *taken)
        return taken

    def _share_words(self, mention: Mention, neighbours: list[Mention]) -> None:
        """Fill in the name that a list says only once: "shirts M 2, L 3"."""
        for other in neighbours:
            if (own := mention.match).named or not mention.terms:
                return
            is_open = len(own.best) > 1 or not mention.has_noun
            repeats = any(term.text == word.text for term in other.terms for word in mention.terms if not word.value)
            if is_open and not repeats:
                taken = self._agreeing(mention, other.terms)
                if any(not term.value and term.cues.isdisjoint(("colour", "grade")) for term in taken):
                    mention.guessed |= mention.has_noun
                    mention.terms += taken
                    mention.match = self.match(*mention.terms)


def _without(tokens: list[Token], taken: list[Token]) -> list[Token]:
    """By identity: two numbers may be written alike."""
    ids = set(map(id, taken))
    return [token for token in tokens if id(token) not in ids]


def _is_like_an_amount(mention: Mention, number: Token) -> int:
    """From 0 to 3. The bare number before an English noun is one, as in "6 large shirts"."""
    if number.counts:
        return 3
    if number.unit:
        return 0
    opens = mention.leads and number is mention.amounts[0] and mention.tokens[-1].text.isascii()
    return 2 if opens and (mention.terms or mention.unknown) else 1


def _resizes(mention: Mention, number: Token, before: Mention | None) -> bool:
    """Whether a correction gives another size of the item before it, as in "sorry, the 60mm"."""
    if mention.opener != "correction" or number.counts or not before:
        return False
    return all(not number.skus.isdisjoint(term.skus) for term in before.terms if not term.value)


def _is_listed(mention: Mention) -> bool:
    """Whether another mention will hand it an amount "each"."""
    return "each" in mention.sentence and "each" not in mention.cues


def _share_amount(mention: Mention, earlier: list[Mention], later: list[Mention]) -> None:
    """Hand an amount "each" to the items before it, or after it in "2 each of this and that"."""
    if "reference" in mention.cues and mention.terms and not mention.amounts and earlier:  # "same for the blue"
        mention.amounts, mention.guessed = earlier[-1].amounts, True
    elif "each" in mention.cues and mention.amounts:
        for others in (earlier[::-1], later if mention.leads else []):
            for other in takewhile(lambda other: other.terms and not other.amounts, others):
                other.amounts = mention.amounts


def _cut(tokens: list[Token], shares: bool) -> list[Mention]:
    """A phrase ends at every mark and conjunction, and where a second amount begins."""
    phrases = [Mention("stop", set())]
    aside = False
    for at, token in enumerate(tokens):
        phrase, role, cues = phrases[-1], token.role, token.cues
        if "correction" in cues or (cues and "*" in token.raw):
            role = _role(tokens, at)
        phrase.sentence.add(role)
        if role in BREAKS:
            phrase.sentence.update(cues & {"question"})
            sentence, aside = set() if role in STOPS else phrase.sentence, False
            if _has_content(phrase) or phrase.cues - {"filler"}:
                phrases.append(phrase := Mention(role, sentence))
            elif role in OPENERS or phrase.opener not in OPENERS:  # "no, wait..." still opens a correction
                phrase.opener = role
            phrase.sentence = sentence
            continue
        if role == "option":
            (phrase.asides if phrase.opener == "negation" else phrase.options).append(token)
        elif role not in ("word", "number", "article", "unknown"):
            phrase.cues.update(cues, [role])
            aside = role == "aside" or (aside and role != "order")
        elif aside and not token.counts and (phrase.terms or not _names_an_item(tokens[at : at + 4])):
            phrase.asides.append(token)
        else:
            if _begins_another(phrase, token, shares):
                is_between = tokens[at - 1].role == "option"  # It may belong to either item.
                phrase.guessed |= is_between
                phrases.append(phrase := Mention("", phrase.sentence))
                phrase.guessed = is_between
            phrase.add(token)
            phrase.cues |= cues & CUES_OF_AN_AMOUNT
            aside = False
        phrase.tokens.append(token)
    return phrases


def _role(tokens: list[Token], at: int) -> str:
    """A token's role beside its neighbours: "no logo" rules out where "no, 3" corrects, and so does a star."""
    token, following = tokens[at], tokens[at + 1 : at + 2]
    if {"negation", "correction"} <= token.cues and following and following[0].role in ("word", "unknown", "option"):
        return "negation"
    return "correction" if token.raw.strip() == "*" and tokens[at - 1].text == "\n" and at > 1 else token.role


def _names_an_item(tokens: list[Token]) -> bool:
    """Whether the words after a preposition are the order itself, as in "an order for 2 lattes"."""
    return any(token.role == "word" for token in tokens)


def _has_content(phrase: Mention) -> bool:
    return bool(phrase.terms or phrase.amounts or phrase.unknown or phrase.asides or phrase.options)


def _begins_another(phrase: Mention, token: Token, shares: bool) -> bool:
    """Whether `token` starts the next item of a list without commas. `shares`: the list has an amount "each"."""
    if len(phrase.tokens) >= LONGEST_MENTION:
        return True
    if not (phrase.terms or phrase.unknown):
        return False
    is_listed = shares or phrase.tokens[-1].role == "order"
    if is_listed and phrase.terms and token.role == "word" and not phrase.fits(token):
        return True
    if not phrase.amounts:
        return False
    if phrase.leads and phrase.has_amount:  # amount, item, amount
        return token.role in ("number", "article") and not phrase.fits(token) and (token.counts or not token.unit)
    last = next(each for each in reversed(phrase.tokens) if each.role in ("word", "number", "article", "unknown"))
    if last is not phrase.amounts[-1]:
        return False
    if token.role in ("number", "article"):  # item, amount, the next item's size
        return last.counts and not phrase.fits(last)
    return phrase.must_count(last) or (token.role == "word" and not phrase.fits(token))


def _gather(phrases: list[Mention]) -> list[Mention]:
    """Rejoin the phrases that are about one item."""
    mentions: list[Mention] = []
    early: list[Token] = []  # options before the first item, as in "an iced, decaf latte"
    for phrase in phrases:
        last = mentions[-1] if mentions else None
        is_mention = phrase.terms or "reference" in phrase.cues or any(n.role == "number" for n in phrase.amounts)
        if phrase.opener == "negation" or not (is_mention or (phrase.amounts and phrase.unknown)):
            if not last:
                early += phrase.options
            else:
                last.options += phrase.options
                # "And a decaf" may be another drink, and after several items it is open which one is meant.
                is_open = bool(phrase.amounts) or (
                    len(mentions) > 1 and (phrase.sentence is not last.sentence or phrase.opener == "correction")
                )
                last.guessed |= bool(phrase.options) and is_open
                last.asides += [*phrase.terms, *phrase.amounts, *phrase.asides]
                last.asides += phrase.unknown if phrase.sentence is last.sentence else []
                last.cues |= phrase.cues & {"hedge", "pointer"}
                last.guessed |= phrase.opener == "correction" and bool(phrase.unknown)
        elif last and _belongs(last, phrase):
            last.absorb(phrase)
        else:
            if last and phrase.opener == "linking" and last.amounts:  # "three, of which one..." as Korean links it
                last.guessed = phrase.guessed = True
            phrase.options, early = [*early, *phrase.options], []
            mentions.append(phrase)
    return mentions


def _belongs(mention: Mention, phrase: Mention) -> bool:
    """Whether a phrase gives the mention before it its amount, or says more about its item."""
    if "reference" in phrase.cues and not (mention.terms or mention.amounts or phrase.terms):
        return True  # one reference, in several words
    if phrase.opener in OPENERS or len(mention.tokens) >= LONGEST_MENTION:
        return False
    if not all(map(mention.fits, phrase.terms)) or any(
        t.text == own.text for t in phrase.terms for own in mention.terms
    ):
        return False
    is_later = mention.sentence is not phrase.sentence
    is_only_a_reference = "reference" in phrase.cues and not (phrase.terms or phrase.amounts)
    is_about_the_last = not phrase.cues.isdisjoint(("remark", "pointer"))  # "the usual one"
    if is_only_a_reference and not is_about_the_last and mention.amounts and phrase.opener in STOPS:
        return False  # "Our usual too" is a line of its own.
    if phrase.terms and is_later and (not mention.terms or (phrase.amounts and mention.unknown)):
        return False
    if "each" in phrase.sentence and mention.amounts and phrase.amounts and mention.fits(phrase.amounts[0]):
        return False  # "12 oz, 16 oz, a box each"
    if mention.has_amount and phrase.amounts:  # Only a size can follow.
        sizes = all(mention.fits(number) and not number.counts for number in phrase.amounts)
        return sizes and len(phrase.amounts) == 1 and not phrase.has_noun
    return True
