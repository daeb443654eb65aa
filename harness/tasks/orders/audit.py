"""Checking a key entry against the catalog, the message and itself. docs/audit.md lists the rules."""

from harness.catalog.items import Catalog
from harness.catalog.mentions import Mention
from harness.catalog.message import Message
from harness.records import Case, Finding
from harness.tasks.base import Audit
from harness.tasks.orders.audit_amounts import FRACTION, check_amount
from harness.tasks.orders.audit_items import check_asked, check_confirmed
from harness.tasks.orders.baseline import confirmations
from harness.tasks.orders.evidence import intent_of, is_plain
from harness.tasks.orders.flaws import Flaw, Scene, amount, named, quoted
from harness.tasks.orders.order import Line, Order
from harness.tasks.orders.pairing import has_words_of, pair, quotes

SOUND = Audit()
MAX_REPAIRS = 3  # Mending a line's first mistake can bring its next to light.
Flaws = dict[tuple[int, ...], Flaw]  # by the positions of the lines concerned
Shipment = tuple[list[int], list[Line], list[Mention]]  # the lines that confirm one SKU, and what they answer


def audit(catalog: Catalog, case: Case, entry: Order) -> Audit:
    message = catalog.index.read(case.input, case.aliases)
    flaws = _examine(catalog, message, entry)
    if not flaws:
        return SOUND
    findings = tuple(
        Finding(
            "key",
            flaw.kind,
            flaw.detail,
            certainty="proven" if flaw.proven else "suspected",
            subject=flaw.subject or (entry.lines[at[0]].sku if at else ""),
        )
        for at, flaw in sorted(flaws.items())
    )
    fixed = _repair(catalog, message, entry, _proven(flaws) or flaws)
    return Audit(findings, fixed and fixed.to_json())


def _proven(flaws: Flaws) -> Flaws:
    return {at: flaw for at, flaw in flaws.items() if flaw.proven}


def _repair(catalog: Catalog, message: Message, entry: Order, flaws: Flaws) -> Order | None:
    """The entry with its flaws mended, if the evidence says how and nothing in the result is proven wrong."""
    for _ in range(MAX_REPAIRS):
        lines: list[tuple[Line, ...]] = [(line,) for line in entry.lines] + [()]
        for at, flaw in flaws.items():
            if flaw.fix is None:
                return None
            first, *rest = at or (-1,)
            lines[first] = flaw.fix
            for position in rest:
                lines[position] = ()
        mended = tuple(line for group in lines for line in group)
        if not mended:
            return None
        entry = Order(entry.intents if "order" in entry.intents else ("order",), mended)
        if not (flaws := _proven(_examine(catalog, message, entry))):
            return entry
    return None


def _examine(catalog: Catalog, message: Message, entry: Order) -> Flaws:
    paired = pair(catalog, message, entry.lines)
    answered = set(paired)
    scene = Scene(catalog, message, [mention for mention in message.mentions if mention not in answered])
    flaws: Flaws = {}
    shipments: dict[str, Shipment] = {}
    for at, line in enumerate(entry.lines):
        mention = paired[at]
        if flaw := _check_line(scene, line, mention):
            flaws[at,] = flaw
        if line.confirmed and mention and not (flaw and flaw.proven):
            positions, lines, mentions = shipments.setdefault(line.sku, ([], [], []))
            positions.append(at)
            lines.append(line)
            if mention not in mentions:
                mentions.append(mention)
    for sku, (positions, lines, mentions) in shipments.items():
        for spare in scene.spare:
            if spare.amounts and spare.match.best == {sku}:
                mentions.append(spare)
        if flaw := check_amount(scene, catalog.items[sku], lines, mentions):
            # A line gets one finding: a doubt about its item yields only to a proof that holds whatever the item.
            stands = flaw.proven and len(positions) == 1 and (sku in mentions[0].match.fit or flaw.kind == FRACTION)
            if stands or not any((at,) in flaws for at in positions):
                flaws[tuple(positions)] = flaw
    return flaws or _doubtful_intent(scene, entry, paired) or _omitted_lines(scene, entry)


def _check_line(scene: Scene, line: Line, mention: Mention | None) -> Flaw | None:
    for sku in (line.sku, *line.candidates):
        if sku not in scene.catalog.items and (sku or line.confirmed):
            return _unknown_sku(scene, line, mention, sku)
    flaw = (check_confirmed if line.confirmed else check_asked)(scene, line, mention)
    if quotes(scene.message, line.text):
        return flaw
    proven = not has_words_of(scene.message, line.text)  # A quotation may leave words out.
    supported = mention is not None and (not line.confirmed or bool(mention.match.fit))
    detail = f"the key quotes {quoted(line.text)}, which is not in the message"
    misquoted = Flaw("misquoted_text", detail, proven, (line._replace(text=""),) if supported else None)
    return misquoted if proven else flaw or misquoted


def _unknown_sku(scene: Scene, line: Line, mention: Mention | None, sku: str) -> Flaw:
    items = scene.catalog.items
    detail = f"{sku} is not in the catalog"
    fix: tuple[Line, ...] | None = None
    if not line.confirmed or line.sku in items:
        known = tuple(candidate for candidate in line.candidates if candidate in items)
        fix = (line._replace(sku=line.sku if line.sku in items else "", candidates=known),)
    elif mention and mention.match.best and is_plain(mention):
        detail += f"; {scene.said(mention)} fits {named(scene.catalog, mention.match.best)}"
        fix = scene.answer(mention, line)
    return Flaw("unknown_sku", detail, True, fix, sku)


def _doubtful_intent(scene: Scene, entry: Order, paired: list[Mention | None]) -> Flaws:
    """An intent rests on cue words, so a doubt about it is never a proof."""
    for at, mention in enumerate(paired):
        if mention and (line := entry.lines[at]).confirmed:
            cues, intent = mention.sentence, intent_of(mention.sentence)
            may_order = "order" in cues and intent != "cancel"  # "Please cancel" orders nothing.
            if intent in cues and intent not in entry.intents and not may_order:
                detail = f"the key confirms {line.sku}, but the words around {scene.said(mention)} read as {intent}"
                return {(at,): Flaw("doubtful_intent", detail, False)}
    return {}


def _omitted_lines(scene: Scene, entry: Order) -> Flaws:
    named_in_full = [mention for mention in scene.spare if mention.match.whole and mention.amounts]
    if not (named_in_full and (entry.lines or any("order" in mention.sentence for mention in named_in_full))):
        return {}
    keyed = entry.skus
    omitted = tuple(line for line in confirmations(scene.catalog, scene.message).values() if line.sku not in keyed)
    if not omitted:
        return {}
    line = omitted[0]
    detail = f"the key has no line for {quoted(line.text)}: {amount(line.quantity, line.unit)} of {line.sku}"
    return {(): Flaw("omitted_line", detail, False, omitted, line.sku)}
