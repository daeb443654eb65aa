"""Which items some words mean."""

from collections.abc import Iterable
from typing import NamedTuple

from harness.catalog.language import is_hangul
from harness.reader.lexicon import NONE, Lexicon, Skus
from harness.reader.tokens import Token

MAX_SEEDS = 8


class Match(NamedTuple):
    fit: Skus = NONE  # the items that fit every term but the misfits
    best: Skus = NONE  # those that no other item beats: equal rivals, if there are several
    misfits: tuple[Token, ...] = ()  # terms that no item has together with the rest
    named: bool = False  # the terms hold a whole name, an alias or a SKU


def match(lexicon: Lexicon, *terms: Token) -> Match:
    """Where the terms disagree, the reading that keeps a whole name, or else the most of them, wins."""
    rarest = sorted((term for term in terms if term.skus), key=lambda term: (bool(term.value), len(term.skus)))
    if not rarest:
        return Match(misfits=terms)
    first = _narrow(lexicon, terms, rarest)
    seeds = [term for term in first.misfits if term.skus and not term.value][:MAX_SEEDS]
    readings = [first, *(_narrow(lexicon, terms, [seed, *rarest]) for seed in seeds)]
    return max(readings, key=lambda reading: (reading.named, -sum(len(term.text) for term in reading.misfits)))


def _narrow(lexicon: Lexicon, terms: tuple[Token, ...], order: list[Token]) -> Match:
    fit = order[0].skus
    for term in order:
        fit = fit & term.skus or fit
    kept = [term for term in terms if not fit.isdisjoint(term.skus)]
    # A word such as "bags" may only be the unit.
    misfits = tuple(
        term for term in terms if term not in kept and (term.value or "grade" in term.cues or not term.unit)
    )
    best = fit
    for term in sorted(kept, key=lambda term: bool(term.value)):
        best = best & term.best or best
    if any("named" in term.cues or (term.value and lexicon.sku(term.text) in best) for term in kept):
        return Match(fit, best, misfits, named=True)
    said = sorted({spelling for term in kept for spelling in term.spellings}, key=len, reverse=True)
    numbers = {term.value for term in kept}
    ranks = {sku: _rank(lexicon, sku, said, numbers) for sku in best}
    top = max(ranks.values())
    return Match(fit, frozenset(sku for sku in best if ranks[sku] == top), misfits, named=top[0])


def _rank(lexicon: Lexicon, sku: str, said: list[str], numbers: set[float]) -> tuple[bool, bool]:
    """A whole name beats longer ones that contain it. Of parts, "shirt" is rather a shirt than a shirt hanger."""
    name = lexicon.items[sku].name
    if not any(_covers(said, words) for words in lexicon.names_of(sku)):
        return False, lexicon.name(name).family.endswith(tuple(said))
    sizes = lexicon.cell(name).sizes
    return True, bool(sizes) and all(size.value in numbers for size in sizes)


def _covers(said: list[str], words: Iterable[str]) -> bool:
    """Whether nothing is left of a name once the words said are taken out, also from inside Korean compounds."""
    left = [word for word in words if word not in said]
    if not all(map(is_hangul, left)):
        return False
    rest = " ".join(left)
    for spelling in said:
        rest = rest.replace(spelling, " ")
    return not rest.strip()
