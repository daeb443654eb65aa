"""Does the message name the item that a line confirms, or leave open what a line asks?"""

from itertools import pairwise

from harness.catalog.items import Item
from harness.catalog.language import is_hangul, roles_of
from harness.catalog.lexicon import Lexicon, Skus
from harness.catalog.matching import MAX_RIVALS
from harness.catalog.mentions import Mention, counts
from harness.catalog.words import Token
from harness.tasks.orders.baseline import confirmations
from harness.tasks.orders.evidence import (
    NOT_ORDERS,
    converted,
    intent_of,
    is_plain,
    loose_words,
    question,
    rivals,
    settled_quantity,
)
from harness.tasks.orders.flaws import Flaw, Scene, amount, deciding, named, words
from harness.tasks.orders.order import Line


def check_confirmed(scene: Scene, line: Line, mention: Mention | None) -> Flaw | None:
    if mention is None:
        return _unmentioned(scene, line)
    match = mention.match
    if match.strays and (flaw := _contradicted(scene, line, mention)):
        return flaw
    if line.sku not in match.fit:
        return _other_item(scene, line, mention) if match.fit else _unnamed(scene, line, mention)
    is_best = line.sku in match.best
    if (match.narrowly and (match.whole or not is_best)) or (is_best and len(match.best) > 1):
        return _ambiguous(scene, line, mention)
    if not is_best:
        return _other_item(scene, line, mention)
    if not match.whole and mention.unknown and len(mention.terms) == 1:
        detail = f"{scene.said(mention)} is only in part {named(scene.catalog, [line.sku])}"
        return Flaw("unsupported_item", detail + _unless(mention), False)
    return None


def _unless(mention: Mention) -> str:
    loose = loose_words(mention)
    return f"; the catalog does not explain {words(loose)}" if loose else ""


def _side_words(scene: Scene, mention: Mention) -> list[Token]:
    """The words and numbers that were not taken to describe the item, but might."""
    sizes = [number for number in mention.amounts if number.size.unit or scene.spare]
    return [*mention.remarks, *sizes, *(token for spare in scene.spare for token in (*spare.terms, *spare.amounts))]


def _is_open(scene: Scene) -> bool:
    """Whether the message has words left over that could name any item."""
    return any(spare.unknown or not spare.match.fit for spare in scene.spare if spare.amounts)


def _ambiguous(scene: Scene, line: Line, mention: Mention) -> Flaw | None:
    catalog, match = scene.catalog, mention.match
    equals = match.best if len(match.best) > 1 and line.sku in match.best else match.fit
    by_unit = rivals(catalog, mention) == {line.sku}
    if by_unit and len({catalog.items[sku].label for sku in equals}) == 1:
        return None  # One product in several units, and the customer named the unit.
    proven = is_plain(mention) and not (
        by_unit
        or _may_be_meant(scene, line.sku, mention, equals)
        or _is_closest(scene, line.sku, mention, equals - {line.sku})
    )
    detail = (
        f"the key confirms {line.sku}, but {scene.said(mention)} fits {len(equals):,} items: "
        f"{named(catalog, equals)}; {deciding(catalog, equals)}{_unless(mention)}"
    )
    return Flaw("ambiguous_item", detail, proven, (question(mention, line.text, equals),))


def _may_be_meant(scene: Scene, sku: str, mention: Mention, equals: Skus) -> bool:
    """Whether anything said beside the item's name could favour it over its rivals."""
    asides = [spare for spare in scene.spare if spare.terms and not spare.amounts]
    remarks = (*mention.remarks, *(term for aside in asides for term in aside.terms))
    if any(not equals.isdisjoint(remark.skus) and not equals <= remark.skus for remark in remarks):
        return True  # also by ruling a rival out
    if any(term.is_variant for aside in asides if not aside.has_noun for term in aside.terms):
        return True  # "Large ones, please."
    if any(sku in token.skus and not equals <= token.skus for token in _side_words(scene, mention)):
        return True
    if any(spare.numbers and not spare.match.fit and mention.adjoins(spare) for spare in scene.spare):
        return True  # It may be a size in words or units that the catalog lacks: "bulbs, 3000K".
    counters = (word for number in mention.amounts for word in number.spellings if word.isascii())
    return equals & scene.catalog.index.lexicon.posted(*counters) == {sku}  # The counter is the item: "200 bags".


def _is_closest(scene: Scene, sku: str, mention: Mention, others: Skus) -> bool:
    """Whether the words are nearer to how the catalog writes this item than to how it writes the others."""
    items, lexicon, message = scene.catalog.items, scene.catalog.index.lexicon, scene.message
    label, labels = items[sku].label, {items[other].label for other in others}
    quoted = (each for each in labels if len(each) >= len(label) and mention in message.overlapping(each))
    if mention in message.overlapping(label) and not any(quoted):
        return True  # to the letter: 14.50 oz beside 14.5 oz
    family, own = lexicon.name_of(sku).family, set(label.split())
    if all(family in kin and family != kin for kin in (lexicon.name_of(other).family for other in others)):
        return True  # But for its size and colour, its name is inside theirs.
    return mention.match.whole and all(own < set(each.split()) for each in labels)  # They have something more.


def _other_item(scene: Scene, line: Line, mention: Mention) -> Flaw:
    catalog, best = scene.catalog, mention.match.best
    against = [term for term in mention.terms if line.sku not in term.skus]
    excuses = (
        _is_open(scene) and not line.text,
        "hedge" in mention.cues and any(line.sku in term.skus for term in mention.terms),  # It may rule a word out.
        any(term.typo for term in against) and not mention.match.whole,
        bool(mention.borrowed) and not against,
        not mention.amounts
        and any(converted(mention, term, catalog.items[line.sku]) for term in against if term.role == "number"),
        any(line.sku in token.skus for token in _side_words(scene, mention) if token.role == "word"),
    )
    detail = (
        f"the key confirms {named(catalog, [line.sku])}, but {scene.said(mention)} "
        f"{'is' if len(best) == 1 else 'is one of'} {named(catalog, best)}"
    )
    proven = _rules_out(catalog.index.lexicon, line.sku, mention, bool(against)) and not any(excuses)
    return Flaw("contradicted_item", detail + _unless(mention) * (not proven), proven, scene.answer(mention, line))


def _rules_out(lexicon: Lexicon, sku: str, mention: Mention, contradicts: bool) -> bool:
    """Whether the mention's words cannot be slang for this item."""
    match = mention.match
    if not contradicts:
        return is_plain(mention)
    keyed, meant = lexicon.name_of(sku), lexicon.name_of(min(match.best))
    if keyed.family == meant.family:  # A stated size or colour is not undone by an unknown word beside it.
        return not mention.unsure and not any(sku in stray.skus for stray in match.strays)
    if match.whole:
        return not (mention.unsure or mention.unknown or match.strays or "pointer" in mention.cues)
    return is_plain(mention) and (len(mention.terms) > 1 or not set(keyed.words).isdisjoint(meant.words))


def _contradicted(scene: Scene, line: Line, mention: Mention) -> Flaw | None:
    """The customer states a size or colour in which the catalog does not have the keyed item."""
    item, lexicon = scene.catalog.items[line.sku], scene.catalog.index.lexicon
    if not any(line.sku in term.skus for term in mention.terms if term.role in ("word", "alias")):
        return None
    for stray in mention.match.strays:
        restates_amount = converted(mention, stray, item) == line.quantity and (stray.size.unit or not mention.amounts)
        if line.sku not in stray.skus and not restates_amount and _differs(lexicon, stray, item):
            detail = f"the key confirms {named(scene.catalog, [line.sku])}, but the message says {words([stray])}"
            # A second size or colour beside the right one may be a second item.
            doubled = any(_is_like(stray, term) and line.sku in term.skus for term in mention.terms)
            comparable = all(_differs(lexicon, size, item) for size in mention.match.strays if size.size.unit)
            doubts = (mention.unsure, mention.unknown, doubled, _is_total(lexicon, stray, item, line))
            proven = comparable and not any(doubts)
            return Flaw("contradicted_item", detail, proven, (Line(False, text=line.text),))
    return None


def _is_total(lexicon: Lexicon, stray: Token, item: Item, line: Line) -> bool:
    """Whether a measure is what the keyed amount comes to: 200 m, for two drums of 100 m."""
    return any(size.unit and size.base * (line.quantity or 0) == stray.size.base for size in lexicon.sizes_of(item))


def _is_like(one: Token, other: Token) -> bool:
    if one.size.value:
        return one.role == other.role == "number" and one.size.unit == other.size.unit
    return any(kind in one.roles and kind in other.roles for kind in ("colour", "grade"))


def _differs(lexicon: Lexicon, stray: Token, item: Item) -> bool:
    """Whether the item has a size or colour of the same sort as `stray`, so that the two can be compared."""
    value, unit = stray.size
    if value:
        sizes = lexicon.sizes_of(item)
        if any(value * scale == size.value for size in sizes for scale in (0.001, 0.1, 10, 100, 1000) if not unit):
            return False
        return any(size.unit == unit if unit else len(f"{size.value:g}") == len(f"{value:g}") for size in sizes)
    own = [roles_of(word) or roles_of(word[:2] * is_hangul(word)) for word in lexicon.cell(item.label).words]
    if colour := stray.roles.get("colour"):
        hues = {_hue(roles["colour"]) for roles in own if "colour" in roles}
        return bool(hues) and _hue(colour) not in hues
    return "grade" in stray.roles and any("grade" in roles for roles in own)


def _hue(colour: str) -> str:
    """Colours that people call by each other's names have one hue."""
    return roles_of(colour).get("hue", colour)


def _unnamed(scene: Scene, line: Line, mention: Mention) -> Flaw | None:
    if mention.cues.isdisjoint(("reference", "past")):
        name = scene.catalog.index.lexicon.name_of(line.sku).words
        if not mention.unknown and any(number.spellings == name for number in mention.amounts):
            return None  # The counter is the item's whole name: "2 kegs".
        detail = f"nothing in {scene.said(mention)} is the catalog's word for {named(scene.catalog, [line.sku])}"
        return Flaw("unsupported_item", detail, False)
    elsewhere = any(line.sku in token.skus for token in _side_words(scene, mention) if token.role == "word")
    elsewhere = elsewhere or any(line.sku in number.best and not counts(number) for number in mention.amounts)
    proven = not (loose_words(mention) or elsewhere or any(spare.unknown for spare in scene.spare))
    detail = (
        f"the key confirms {line.sku}, but {scene.said(mention)} points to an earlier order and names no item; "
        f"only the customer can say which is meant{_unless(mention)}"
    )
    return Flaw("bare_reference", detail, proven, (Line(False, text=line.text),))


def _unmentioned(scene: Scene, line: Line) -> Flaw | None:
    message = scene.message
    for number, word in (pair for mention in message.mentions for pair in pairwise(mention.remarks)):
        if number.size.value == line.quantity and word.role == "word" and word.skus == {line.sku}:
            return None  # "3 jars with 3 lids"
    understood = message.mentions and message.cues.isdisjoint(("unknown", "pointer", "reference", "each"))
    proven = bool(understood) and not any(line.sku in t.skus for t in message.tokens if t.role != "number")
    detail = f"the key confirms {named(scene.catalog, [line.sku])}, which the message does not name"
    return Flaw("unsupported_item", detail, proven, () if proven else None)


def check_asked(scene: Scene, line: Line, mention: Mention | None) -> Flaw | None:
    if mention is None:
        return None
    catalog, match = scene.catalog, mention.match
    if not match.best or len(match.best) > MAX_RIVALS or mention.unknown or match.strays:
        return None
    sure = is_plain(mention) and "reference" not in mention.cues and not (mention.borrowed or match.narrowly)
    sure = sure and not any(not match.best.isdisjoint(remark.skus) for remark in mention.remarks)
    if len(match.best) == 1 and (flaw := _needless(scene, line, mention, sure)):
        return flaw
    omitted = rivals(catalog, mention).difference(line.candidates)
    if match.narrowly or not (line.candidates and omitted):
        return None
    detail = f"{scene.said(mention)} also fits {named(catalog, omitted)}, which the key's candidates omit"
    fix = line._replace(candidates=(*line.candidates, *sorted(match.best.difference(line.candidates))))
    proven = sure and not match.best.isdisjoint(line.candidates)
    return Flaw("missing_candidate", detail, proven, (fix,), min(omitted))


def _needless(scene: Scene, line: Line, mention: Mention, sure: bool) -> Flaw | None:
    match, sentence = mention.match, mention.sentence
    item = scene.catalog.items[min(match.best)]
    quantity = settled_quantity(mention, item)
    if not quantity or match.narrowly or intent_of(sentence) in NOT_ORDERS or "hedge" in sentence:
        return None
    stated = mention.amounts[0]
    has_unit = stated.size.unit is not None or (mention.leads and stated.text.isascii())
    all_named = match.whole or len(mention.terms) > 1 or line.candidates == (item.sku,)
    # An ask is proven needless only where even the cautious baseline confirms.
    proven = sure and has_unit and all_named and not (mention.remarks or "hedge" in scene.message.cues)
    proven = proven and mention in confirmations(scene.catalog, scene.message)
    detail = (
        f"the key asks, but {scene.said(mention)} settles item, quantity and unit: "
        f"{amount(quantity, item.unit)} of {named(scene.catalog, [item.sku])}"
    )
    return Flaw("needless_ask", detail, proven, (Line(True, item.sku, quantity, "", line.text),), item.sku)
