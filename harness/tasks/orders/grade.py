"""Comparing what a reply would ship and ask with what the key expects."""

from collections.abc import Callable, Container, Iterator, Mapping
from operator import attrgetter, itemgetter
from typing import TypeVar
from unicodedata import name

from harness.catalog.items import Item
from harness.catalog.language import is_hangul
from harness.catalog.options import NO_OPTIONS, OptionTable, spelling
from harness.catalog.units import plain_unit, selling_quantity
from harness.files import canonical, digest
from harness.records import Facts, Finding, Text
from harness.suite.fields import shared
from harness.tasks.base import Grade
from harness.tasks.orders.order import REQUESTS, Line, Order

MakeError = Callable[[str, Facts, str, str], Finding]
Fault = tuple[str, Facts, str]  # a kind, its facts and a SKU
Told = TypeVar("Told", bound=Text)
Amount = dict[str, float]  # by unit: "" is the selling unit, and others could not be converted to it
Variant = tuple[str, frozenset[str]]  # a SKU and a set of options
SHIPS_WRONGLY = ("phantom_order", "wrong_item", "wrong_quantity", "wrong_option", "guessed")
IS_CONFIRMED, WHAT_SHIPS = attrgetter("confirmed"), attrgetter("confirmed", "sku", "quantity", "unit", "options")
MAX_SHOWN_DIGITS = 6  # a longer quantity may be a phone number


def shipment(order: Order) -> dict[str, list[Line]]:
    """The confirmed lines of each SKU."""
    shipped: dict[str, list[Line]] = {}
    for line in order.lines:
        if line.confirmed:
            shipped.setdefault(line.sku, []).append(line)
    return shipped


def variants(options: OptionTable, order: Order, plain: Container[str] = ()) -> dict[Variant, list[Line]]:
    """The confirmed lines of each SKU and set of options. The options of the SKUs in `plain` are left aside."""
    shipped: dict[Variant, list[Line]] = {}
    for line in order.lines:
        if line.confirmed:
            chosen = options.identity(() if line.sku in plain else line.options)
            shipped.setdefault((line.sku, chosen), []).append(line)
    return shipped


def amount_by_unit(item: Item | None, lines: list[Line]) -> Amount:
    total: Amount = {}
    for line in lines:
        quantity = line.quantity or 0
        # A line of zero or less is kept apart, so that it cannot cancel out another.
        sold = selling_quantity(item, quantity, _unit(item, line.unit)) if item and quantity > 0 else None
        unit = "" if sold is not None else line.unit.casefold() or "?"
        total[unit] = round(total.get(unit, 0) + (quantity if sold is None else sold), 9)
    return total


def _unit(item: Item, written: str) -> str:
    plain = plain_unit(item, written)
    return written if plain is None else plain


def grade(
    items: Mapping[str, Item],
    message: str,
    key: Order,
    reply: Order,
    error: MakeError,
    options: OptionTable = NO_OPTIONS,
) -> Grade:
    if _is_the_key(key, reply):
        due = sum(map(IS_CONFIRMED, key.lines))
        return Grade((), due, due, len(key.lines))
    unread = () if reply.whole else _short_of_options(options, key, reply)
    wanted, shipped = variants(options, key, unread), variants(options, reply, unread)
    due = sum(map(len, wanted.values()))
    expected = [line for line in key.lines if not line.confirmed]
    got = [line for line in reply.lines if not line.confirmed]
    faults = _take_wrong_options(items, wanted, shipped) if any(chosen for _, chosen in (*wanted, *shipped)) else []
    settled = 0
    for (sku, chosen), lines in wanted.items():
        if (sent := shipped.pop((sku, chosen), None)) is None:
            expected += lines
        elif len(sent) == len(lines) == 1 and (sent[0].quantity, sent[0].unit) == (lines[0].quantity, lines[0].unit):
            settled += 1
        elif not (sent := [line for line in sent if line.quantity is not None]):
            continue  # Already a gap in the reading.
        elif (want := amount_by_unit(items.get(sku), lines)) == (have := amount_by_unit(items.get(sku), sent)):
            settled += len(lines)
        elif (surplus := _surplus(have, want)) > 0 and (ask := _asking_about(sku, expected)):
            expected.remove(ask)
            faults.append(("guessed", Facts("confirmed_more", sku=sku, want=ask.facts), sku))
        elif surplus < 0 and (ask := _asking_about(sku, got)) and amount_by_unit(items.get(sku), [*sent, ask]) == want:
            got.remove(ask)
            faults.append(("needless_ask", Facts("asked_about_part", sku=sku), sku))
        elif surplus >= 0 or reply.whole:  # What is short may have stood in a line that was cut off.
            faults.append(("wrong_quantity", Facts("ships_instead", have=_all(sent), want=_all(lines)), sku))
    got += [line for lines in shipped.values() for line in lines]
    pairs = list(_pairs(message, expected, got)) if expected or got else []
    faults += [fault for want, have in pairs if (fault := _fault(want, have, items, key, reply))]
    if reply.intents and set(reply.intents) != set(key.intents):
        asks_more = any(want is None and have and not have.confirmed for want, have in pairs)
        faults.append(_intent_fault(key, reply, asks_more))
    if not faults:
        return Grade((), settled, due, len(key.lines))
    findings = tuple(shared(_finding(fault, items, reply, error)) for fault in dict.fromkeys(faults))
    return Grade(findings, settled, due, len(key.lines), missed=sum(kind == "missed_line" for kind, _, _ in faults))


def _is_the_key(key: Order, reply: Order) -> bool:
    """Most replies are, apart from their quotes, and need no weighing."""
    is_plain = all(map(IS_CONFIRMED, key.lines)) and reply.intents == key.intents
    return is_plain and list(map(WHAT_SHIPS, reply.lines)) == list(map(WHAT_SHIPS, key.lines))


def _short_of_options(options: OptionTable, key: Order, reply: Order) -> set[str]:
    """The SKUs whose missing options may stand in a part of the reply that was not read."""
    wanted, shipped = variants(options, key), variants(options, reply)
    return {sku for sku, have in shipped if any(sku == other and have < want for other, want in wanted)}


def _take_wrong_options(
    items: Mapping[str, Item], wanted: dict[Variant, list[Line]], shipped: dict[Variant, list[Line]]
) -> list[Fault]:
    """Where the right amount of an item ships with other options, takes those lines from both sides."""
    differing: dict[str, list[Variant]] = {}
    for variant in wanted | shipped:
        item = items.get(variant[0])
        if amount_by_unit(item, wanted.get(variant, [])) != amount_by_unit(item, shipped.get(variant, [])):
            differing.setdefault(variant[0], []).append(variant)
    faults = []
    for sku, some in differing.items():
        want, have = ([line for variant in some for line in side.get(variant, ())] for side in (wanted, shipped))
        if amount_by_unit(items.get(sku), want) == amount_by_unit(items.get(sku), have):
            faults.append(("wrong_option", Facts("ships_instead", have=_all(have), want=_all(want)), sku))
            for variant in some:
                wanted.pop(variant, None)
                shipped.pop(variant, None)
    return faults


def _finding(fault: Fault, items: Mapping[str, Item], reply: Order, error: MakeError) -> Finding:
    """Its subject and value reach known.jsonl, which users commit. So what is no SKU or amount is hashed."""
    kind, facts, sku = fault
    subject = sku if sku in items or not sku else digest([sku])
    if kind not in SHIPS_WRONGLY:
        return error(kind, facts, subject, "")
    sent = [line for line in reply.lines if line.confirmed and line.sku == sku]
    if kind == "wrong_option":
        chosen = {canonical(sorted(map(spelling, line.options))) for line in sent}
        return error(kind, facts, subject, digest(sorted(chosen)))
    total = amount_by_unit(items.get(sku), sent)
    figure = f"{total['']:f}".rstrip("0").removesuffix(".") if total.keys() == {""} else ""
    is_plain = 0 < len(figure.replace(".", "")) <= MAX_SHOWN_DIGITS and float(figure) == total[""]
    hashed = digest([canonical({unit: float(quantity) for unit, quantity in total.items()})])
    return error(kind, facts, subject, figure if is_plain else hashed)


def _surplus(have: Amount, want: Amount) -> float:
    """Zero where the units allow no comparison."""
    return have[""] - want[""] if have.keys() == want.keys() == {""} else 0


def _all(lines: list[Line]) -> str:
    return " + ".join(map(str, lines))


def _skus(line: Line) -> set[str]:
    return {line.sku} if line.confirmed else {line.sku, *line.candidates} - {""}


def _asking_about(sku: str, lines: list[Line]) -> Line | None:
    return next((line for line in lines if not line.confirmed and sku in _skus(line)), None)


def _pairs(message: str, expected: list[Line], got: list[Line]) -> Iterator[tuple[Line | None, Line | None]]:
    """Each expected line with the reply's line that is most like it, and then the lines left over."""
    wants, haves = ([(line, _skus(line), _span(message, line)) for line in side] for side in (expected, got))
    ranked = []
    for i, (want, want_skus, want_span) in enumerate(wants):
        for j, (have, have_skus, have_span) in enumerate(haves):
            shared = len(want_skus & have_skus) / (len(want_skus | have_skus) or 1)
            overlap = want_span.start < have_span.stop and have_span.start < want_span.stop
            if shared or overlap or not (want_span and have_span):  # Else they quote different parts.
                likeness = (
                    shared > 0,
                    overlap,
                    shared,
                    want.confirmed == have.confirmed,
                    want.quantity == have.quantity,
                    len({*want.options} & {*have.options}),
                )
                ranked.append((likeness, i, j))
    unanswered, unexpected = dict(enumerate(expected)), dict(enumerate(got))
    for _, i, j in sorted(ranked, key=itemgetter(0), reverse=True):
        if i in unanswered and j in unexpected:
            yield unanswered.pop(i), unexpected.pop(j)
    # One question covers all the key's lines for one item.
    asked = {line.sku for i, line in enumerate(expected) if line.confirmed and i not in unanswered}
    yield from ((line, None) for line in unanswered.values() if not (line.confirmed and line.sku in asked))
    yield from ((None, line) for line in unexpected.values())


def _span(message: str, line: Line) -> range:
    start = message.find(line.text) if line.text else -1
    return range(start, start + len(line.text)) if start >= 0 else range(0)


def _fault(want: Line | None, have: Line | None, items: Mapping[str, Item], key: Order, reply: Order) -> Fault | None:
    """What is wrong with one pair of lines."""
    if have is None:
        if want is None or not reply.whole:
            return None
        return "missed_line", Facts("left_out", want=_quoting(want.facts, want)), want.sku if want.confirmed else ""
    if have.confirmed:
        sku = have.sku
        label = items[sku].label if sku in items else _with_odd_characters(Facts("not_in_catalog"), sku)
        item = Facts("labelled", line=have.facts, label=label)
        if want and not want.confirmed:
            return "guessed", Facts("confirmed_instead", have=item, want=_quoting(want.facts, want)), sku
        if want and want.sku == sku:
            return "wrong_option", Facts("ships_instead", have=have.facts, want=want.facts), sku
        if want or (key.lines and have.sku not in items):
            facts = Facts("ships_instead", have=item, want=want.facts) if want else Facts("ships", have=item)
            return "wrong_item", facts, sku
        return "phantom_order", Facts("ships_unordered", have=item), sku
    if want is None:
        return "needless_ask", _quoting(Facts("asked_about_nothing"), have), ""
    right = {want.sku} if want.confirmed else set(want.candidates)
    # In a reply that lacks lines, a question with no item in common may be about something else.
    if have.candidates and (omitted := sorted(right - _skus(have))) and (reply.whole or right & _skus(have)):
        unknown = "".join(sku for sku in have.candidates if sku not in items)
        facts = _with_odd_characters(Facts("candidates_omit", skus=tuple(omitted)), unknown)
        return "misleading_candidates", facts, omitted[0]
    if want.confirmed and (reply.whole or want.sku in _skus(have)):
        return "needless_ask", Facts("asked_instead", want=want.facts), want.sku
    return None


def _quoting(facts: Told, line: Line) -> Told | Facts:
    return Facts("quoting", what=facts, said=line.text) if line.text else facts


def _with_odd_characters(facts: Facts, sku: str) -> Facts:
    """Names the characters that can make a SKU look like one that it is not."""
    odd = [one for one in dict.fromkeys(sku) if not (" " <= one <= "~" or is_hangul(one))]
    named = [f"U+{ord(one):04X} {name(one, '')}".strip() for one in odd[:3]]
    return Facts("written_with", what=facts, characters=tuple(named)) if named else facts


def _intent_fault(key: Order, reply: Order, asks_more: bool) -> Fault:
    """`asks_more`: the reply asks about something beyond the key's lines, so a person will look."""
    facts = Facts("read_as", have=tuple(map(Facts, reply.intents)), want=tuple(map(Facts, key.intents)))
    if "cancel" in reply.intents and "cancel" not in key.intents:
        return "false_cancel", facts, ""
    is_absent = not REQUESTS.isdisjoint(key.intents) and REQUESTS.isdisjoint(reply.intents)
    # In a reply that lacks lines, the question may be among them.
    return "lost_request" if is_absent and not asks_more and reply.whole else "wrong_intent", facts, ""
