"""A mention: the words with which a message names one item, and how much of it."""

from collections.abc import Callable, Iterable

from harness.catalog.lexicon import NONE, Skus
from harness.catalog.matching import Match
from harness.catalog.words import Token

Matcher = Callable[..., Match]  # takes terms
NO_MATCH = Match()


def counts(number: Token) -> bool:
    """Whether a number has a counter, such as "boxes", and not a measure or nothing."""
    return number.size.unit is not None and number.size.unit.kind != "measure"


class Mention:
    def __init__(self, opener: str, sentence: set[str], start: int) -> None:
        self.opener = opener  # the role of what parts it from the words before
        self.sentence = sentence  # the roles in its sentence
        self.start = self.end = start
        self.terms: list[Token] = []  # what describes the item
        self.numbers: list[Token] = []  # sizes or amounts: `settle` decides
        self.unknown: list[Token] = []  # words that neither the catalog nor the language explains
        self.remarks: list[Token] = []  # what is said about it on the side
        self.cues: set[str] = set()  # the roles of its other words
        self.fit: Skus | None = None  # the items that fit every term so far
        self.leads = False  # its first number comes before its first word
        self.amounts: list[Token] = []
        self.match = NO_MATCH
        self.borrowed: tuple[Token, ...] = ()  # terms that it leaves to a neighbour to say
        self.withdrawn: list[Mention] = []  # what it corrects
        self.unsure = False  # the message may take it back or alter it

    def add(self, token: Token, start: int, end: int) -> None:
        if self.start == self.end:
            self.start = start
        self.end = end
        if token.role in ("number", "article"):
            if self.numbers and "another" in self.numbers[-1].roles:  # "another 3"
                self.cues.add("addition")
            self.leads |= not (self.terms or self.numbers or self.unknown)
            self.numbers.append(token)
        elif token.role == "unknown":
            self.unknown.append(token)
        elif token.role == "reference":
            self.cues.update(token.roles)
        else:
            self.add_term(token)

    def add_term(self, term: Token) -> None:
        self.terms.append(term)
        if term.skus or "colour" not in term.roles:  # A colour that the catalog lacks does not end the item.
            self.fit = term.skus if self.fit is None else self.fit & term.skus

    def fits(self, token: Token) -> bool:
        return bool(token.skus) and (self.fit is None or not self.fit.isdisjoint(token.skus))

    def cannot_be_size(self, number: Token) -> bool:
        return not self.fits(number) and (counts(number) or not number.size.unit)

    def adjoins(self, other: "Mention") -> bool:
        """Whether at most a mark or a particle parts the two, in one sentence."""
        return self.sentence is other.sentence and max(self.start - other.end, other.start - self.end) <= 1

    def shares_a_word(self, other: "Mention") -> bool:
        words = {term.text for term in self.terms if term.role == "word"}
        return any(term.text in words for term in other.terms)

    @property
    def has_amount(self) -> bool:
        return any(map(self.cannot_be_size, self.numbers))

    @property
    def is_a_bare_number(self) -> bool:
        return len(self.numbers) == 1 and self.terms in ([], self.numbers) and not self.numbers[0].size.unit

    @property
    def is_open_ended(self) -> bool:
        """Whether it may lean on a neighbour for part of its name."""
        match = self.match
        return not match.whole and (len(match.best) > 1 or not (self.borrowed or self.has_noun))

    @property
    def has_noun(self) -> bool:
        """Whether it has a word of the catalog other than a size or a colour."""
        return any(term.role != "size" and not term.size.value and not term.is_variant for term in self.terms)

    def absorb(self, other: "Mention") -> None:
        for term in other.terms:
            self.add_term(term)
        self.numbers += other.numbers
        self.unknown += other.unknown
        self.remarks += other.remarks
        self.cues |= other.cues
        if other.sentence is not self.sentence:
            self.sentence = self.sentence | other.sentence
        self.end = other.end

    def settle(self, match: Matcher, sold_by_measure: Callable[[Token, Skus], bool], among: Skus | None = None) -> None:
        """Tell sizes from amounts, and find the items. Numbers that fit the words describe, if an amount remains."""
        fit = match(*self.terms).fit if self.terms else among
        if fit is None and len(self.numbers) == 1 and "reference" in self.cues:
            fit = NONE  # "The usual, 10 kg" does not name whatever weighs 10 kg.
        opening = self._opening_count()
        sizes, rest = [], []
        for number in _least_like_an_amount_first(self.numbers, opening):
            if narrower := number.skus if fit is None else fit & number.skus:
                sizes.append(number)
                fit = narrower
            else:
                rest.append(number)
        self.amounts = _amounts_of(rest, fit, sold_by_measure) or (
            [opening] if opening else self._amount_among(sizes, fit)
        )
        described = self.numbers.copy()
        for amount in self.amounts:
            described.remove(amount)
        for number in described:
            if number.role != "article":
                self.terms.append(number)
        self.match = match(*self.terms) if self.terms else NO_MATCH

    def _opening_count(self) -> Token | None:
        """The bare number before an English noun, as in "6 large shirts"."""
        nouns = self.terms or self.unknown
        return (
            self.numbers[0]
            if self.leads and nouns and nouns[0].text.isascii() and not self.numbers[0].size.unit
            else None
        )

    def _amount_among(self, sizes: list[Token], fit: Skus | None) -> list[Token]:
        """The likeliest amount when every number fits as a size."""
        counted = [number for number in sizes if counts(number)]
        bare = [number for number in sizes if not number.size.unit]
        if counted or not bare:
            return counted[:1] if self.leads else counted[-1:]
        return bare[-1:] if fit and fit.isdisjoint(bare[-1].best) else []

    def borrow(self, terms: Iterable[Token], match: Matcher) -> tuple[Token, ...]:
        """Complete it with those of another's terms that agree with its own, and return them."""
        taken: list[Token] = []
        for term in sorted(terms, key=lambda term: bool(term.size.value)):
            # A size must also suit the item that its own sizes lead to: 250 after 300 is not 300x250.
            among = self.match.best if term.size.value or self.match.narrowly else self.match.fit
            if not among.isdisjoint(term.skus) and term not in self.terms:
                taken.append(term)
                self.match = match(*self.terms, *taken)
        return tuple(taken)


def _least_like_an_amount_first(numbers: list[Token], opening: Token | None) -> list[Token]:
    measures: list[Token] = []
    others: list[Token] = []
    openings: list[Token] = []
    for number in numbers:
        unit = number.size.unit
        (openings if number is opening else measures if unit and unit.kind == "measure" else others).append(number)
    return measures + others + openings


def _amounts_of(numbers: list[Token], fit: Skus | None, sold_by_measure: Callable[[Token, Skus], bool]) -> list[Token]:
    """Of numbers that are no size: those with a counter, else with no unit, else with a measure, else an article."""
    return (
        list(filter(counts, numbers))
        or [number for number in numbers if number.role != "article" and not number.size.unit]
        or [number for number in numbers if number.role != "article" and (not fit or sold_by_measure(number, fit))]
        or [number for number in numbers if number.role == "article"][:1]
    )
