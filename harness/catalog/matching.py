"""Which items some words mean."""

from collections.abc import Iterable
from typing import NamedTuple

from harness.catalog.language import is_hangul
from harness.catalog.lexicon import NONE, Lexicon, Skus
from harness.catalog.words import Token

MAX_RIVALS = 30  # more than this are too many to offer a customer
MAX_SEEDS = 8


class Match(NamedTuple):
    fit: Skus = NONE  # the items that fit every term but the strays
    best: Skus = NONE  # those that no other item beats: equal rivals, if there are several
    strays: tuple[Token, ...] = ()  # terms that no item has together with the rest
    whole: bool = False  # the terms hold a whole name, an alias or a SKU
    narrowly: bool = False  # the best won on a hint, so the rest of `fit` may still be meant


def match(lexicon: Lexicon, *terms: Token) -> Match:
    """Where the terms disagree, the reading that keeps a whole name, or else the most of them, wins."""
    if not any(term.skus for term in terms):
        return Match(strays=terms)
    strength = sorted(terms, key=lambda term: (term.role != "sku", term.role in ("number", "size"), len(term.skus)))
    first = _grow(lexicon, terms, strength)
    if not first.strays:
        return first
    seeds = [term for term in first.strays if term.skus and term.role in ("word", "alias")][:MAX_SEEDS]
    readings = [first, *(_grow(lexicon, terms, [seed, *strength]) for seed in seeds)]
    return max(readings, key=lambda reading: (reading.whole, -sum(len(term.text) for term in reading.strays)))


def _grow(lexicon: Lexicon, terms: tuple[Token, ...], order: list[Token]) -> Match:
    fit = next(term.skus for term in order if term.skus)
    for term in order:
        fit = fit & term.skus or fit
    strays = tuple(term for term in terms if fit.isdisjoint(term.skus))
    kept = [term for term in terms if term not in strays]
    strays = tuple(term for term in strays if "grade" in term.roles or not term.unit)
    best = fit
    for term in sorted(kept, key=lambda term: term.role != "alias"):
        best = best & term.best or best
        if term.role == "alias" and best != term.best:  # A stated size picks among the variants of its item.
            best = best.intersection(lexicon.family(min(term.best))) or best
    if any(term.role == "sku" or (term.role == "alias" and best == term.best) for term in kept):
        return Match(fit, best, strays, whole=True)
    return _by_whole_name(lexicon, Match(fit, best, strays), kept)


def _by_whole_name(lexicon: Lexicon, found: Match, terms: list[Token]) -> Match:
    """A row's whole name beats longer names that contain it, and a whole alias beats both."""
    said = sorted({spelling for term in terms for spelling in term.spellings}, key=len, reverse=True)
    numbers = {term.size.value for term in terms}
    items = [lexicon.items[sku] for sku in found.best]
    names = {name for name in {item.name for item in items} if _is_said(lexicon, name, said, numbers)}
    names = {name for name in names if all(size.value in numbers for size in lexicon.cell(name).sizes)} or names
    named = {item.sku for item in items if item.name in names}
    aliased, only_aliased = set(), set()
    for item in items:
        for alias in map(lexicon.cell, item.aliases):
            if _covers(said, alias.words) and numbers.issuperset(size.value for size in alias.sizes):
                aliased.add(item.sku)
                if all(term.text in "".join(alias.words) or term.typo for term in terms if term.role == "word"):
                    only_aliased.add(item.sku)
    best = frozenset(only_aliased or named | aliased)
    if not best:
        if any(lexicon.sku(term.text) in found.best for term in terms):
            return found._replace(whole=True)
        # "Shirt" is more likely a kind of shirt than a shirt hanger.
        heads = frozenset(item.sku for item in items if lexicon.name(item.name).family.endswith(tuple(said)))
        return found._replace(best=heads or found.best, narrowly=0 < len(heads) < len(items))
    # With its size unsaid, a name does not beat a variant that goes on where it ends.
    sizes = {size.value for name in names for size in lexicon.cell(name).sizes}
    stems = tuple(lexicon.name(name).family for name in names) if sizes and sizes.isdisjoint(numbers) else ()
    longer = any(item.sku not in best and lexicon.name(item.name).family.startswith(stems) for item in items)
    return found._replace(best=best, whole=True, narrowly=longer and not aliased)


def _is_said(lexicon: Lexicon, name: str, said: list[str], numbers: set[float]) -> bool:
    """A size at the end of a name may go unsaid; a number that opens one is part of it."""
    opening = lexicon.cell(name).sizes[:1] if name[:1].isdecimal() else ()
    return _covers(said, lexicon.name(name).words) and all(size.value in numbers for size in opening)


def _covers(said: list[str], words: Iterable[str]) -> bool:
    """Whether nothing is left of a name once the words said are taken out, also from inside compounds."""
    left = [word for word in words if word not in said]
    if not all(map(is_hangul, left)):
        return False
    rest = " ".join(left)
    for spelling in said:
        rest = rest.replace(spelling, " ")
    return not rest.strip()
