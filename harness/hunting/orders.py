"""The words of a new order: its lines as a list, or laid out so that they share some words."""

from collections import Counter
from typing import NamedTuple

from harness.hunting.amounts import selling_unit
from harness.hunting.hazards import Slot
from harness.hunting.meaning import Hazard, Style, in_slot, require
from harness.hunting.naming import MAX_CANDIDATES
from harness.hunting.phrases import Phrase
from harness.hunting.wording import BREAK, nth
from harness.records import Json

NAMING_FIELDS = ("{item", "{kind", "line}", "line:", "{other_item", "{plain_item", "{plain_kind")


class Order(NamedTuple):
    text: str
    lines: list[Json]  # as the key has them


class _Words(NamedTuple):
    line: str
    before: str = ""  # a sentence that comes before the whole order
    after: str = ""


def listed(phrases: list[Phrase], style: Style) -> Order:
    wording = phrases[0].wording
    written = [_words_of(phrase, is_alone=len(phrases) == 1) for phrase in phrases]
    for phrase in phrases:
        if "no-quantity" in phrase.hazard_names:
            require(phrase is phrases[-1])  # or it might share the next line's amount
            require(nth(wording.styles["frame"], style.frame) != "{order}")  # a bare name may be a question
    texts = [words.line for words in written]
    separator = nth(wording.styles["separator"], style.separator)
    if "\n" in separator and len(texts) > 1:
        start = separator.removeprefix("\n")
        order = "\n".join(wording.fill(start, place=place) + text for place, text in enumerate(texts, 1))
        text = wording.fill(nth(wording.lines["list_frames"], style.frame), order=order)
    else:
        order = "".join(wording.fill(separator, line=text) for text in texts[:-1]) + texts[-1]
        text = wording.fill(nth(wording.styles["frame"], style.frame), order=order)
    # A line that a later sentence amends is not quoted, since the quotation would mislead.
    lines = [one.key_line("" if words.after else words.line) for one, words in zip(phrases, written, strict=True)]
    sentences = [*(words.before for words in written), text, *(words.after for words in written)]
    return Order(BREAK.join(filter(None, sentences)), lines)


def _words_of(phrase: Phrase, is_alone: bool) -> _Words:
    """Among other lines, a remark that does not name its item goes in brackets, straight after the line."""
    first, _, second = phrase.write().partition(BREAK)
    if not phrase.clause:
        return _Words(first)
    opening, _, remark = phrase.wording.template(phrase.clause).partition(BREAK)
    if phrase.clause.name == "stock-first":
        require(is_alone or is_about_its_item(opening))
        return _Words(second, before=first)
    require(is_alone or "{half_line}" not in opening)  # "for each site" could cover the lines before it
    if is_alone or is_about_its_item(remark):
        return _Words(first, after=second)
    require(not first.endswith(")"))
    second = second[0].lower() + second[1:] if second[1:2].islower() else second
    return _Words(phrase.wording.fill(phrase.wording.lines["bracketed"], line=first, remark=second))


def is_about_its_item(template: str) -> bool:
    """Whether a later sentence says which line it means. "Make it 3" will do only after a single line."""
    return not template or any(field in template for field in NAMING_FIELDS)


def laid_out(phrases: list[Phrase], hazard: Hazard) -> Order:
    first, wording = phrases[0], phrases[0].wording
    if hazard.name == "options-for-some":
        return _with_options_for_some(phrases, hazard)
    if hazard.name == "options-for-all":
        return _with_options_for_all(phrases, hazard)
    require(not any(phrase.naming or phrase.clause for phrase in phrases))
    lines = [phrase.key_line() for phrase in phrases]
    require(all(line["verdict"] == "confirm" for line in lines))
    fields = _headed(phrases) if hazard.name == "heading" else _shared(phrases, hazard.name)
    return Order(wording.fill(wording.template(hazard), first, **fields), lines)


def _with_options_for_some(phrases: list[Phrase], hazard: Hazard) -> Order:
    """Two lines of one item, said as their total and then the part that has options."""
    require(len(phrases) == 2)
    plain, some = phrases
    require(plain.goods == some.goods and not plain.meant.hazards and some.hazard_names == {"options"})
    total = plain.line_of(plain.item, plain.meant.quantity + some.meant.quantity)
    text = some.wording.fill(some.wording.template(hazard), some, total_line=total)
    return Order(text, [plain.key_line(), some.key_line()])


def _with_options_for_all(phrases: list[Phrase], hazard: Hazard) -> Order:
    first = phrases[0]
    require(len(phrases) > 1 and first.hazard_names == {"options"})
    require(all(phrase.meant.hazards == first.meant.hazards for phrase in phrases))
    order = first.joined([phrase.plain.line for phrase in phrases])
    text = first.wording.fill(first.wording.template(hazard), first, order=order)
    return Order(text, [phrase.key_line() for phrase in phrases])


def _headed(phrases: list[Phrase]) -> dict[str, str]:
    """Every line is left without an attribute that the first one needs."""
    require(phrases[0].name.details)
    heading, lines = phrases[0].name.details[-1], []
    for phrase in phrases:
        require(heading in phrase.namer.traits_of(phrase.goods))
        rest = tuple(detail for detail in phrase.name.details if detail != heading)
        lines.append(phrase.line_of(phrase.say(phrase.name._replace(details=rest)), phrase.meant.quantity))
    return {"heading": heading, "order": "\n".join(lines)}


def _shared(phrases: list[Phrase], layout: str) -> dict[str, str]:
    first, wording = phrases[0], phrases[0].wording
    require(len(phrases) > 1)
    if layout != "each":
        require(all(phrase.kind == first.kind for phrase in phrases))
    if layout == "name-heading":
        # A row that gives only a colour could be read with the size of the row above.
        require(len({tuple(detail[0].isdigit() for detail in phrase.name.details) for phrase in phrases}) == 1)
        rows = [phrase.fill(wording.lines["under_name"]) for phrase in phrases]
        return {"order": "\n".join(rows), "order_in_line": ", ".join(rows)}
    require(len({(phrase.meant.quantity, selling_unit(phrase.goods, wording)) for phrase in phrases}) == 1)
    require(not any(phrase.meant.hazards for phrase in phrases[1:]) and not in_slot(first.meant.hazards, Slot.UNIT))
    if layout == "both":
        require(len(first.namer.index.fitting(first.kind)) == len(phrases) == 2)
    items = ", ".join(phrase.item for phrase in phrases[:-1])
    return {"items": wording.fill(wording.lines["and"], first=items, last=phrases[-1].item)}


def keep_apart(phrases: list[Phrase], asides: list[Phrase]) -> None:
    """Lines may be of one family only where each names its item in full, and nothing else is said of it."""
    namer = phrases[0].namer
    identities = {(phrase.goods.sku, namer.catalog.options.identity(tuple(phrase.options))) for phrase in phrases}
    require(len(identities) == len(phrases))
    clauses = [phrase.wording.template(phrase.clause) for phrase in phrases if phrase.clause]
    remarks = [template for template in clauses if BREAK in template]
    require(len(set(remarks)) == len(remarks))  # Nobody makes one remark twice, and the two might disagree.
    strangers = [phrase.item for phrase in phrases if "unknown-item" in phrase.hazard_names]
    require(len(set(strangers)) == len(strangers))
    topics = [{namer.family(item) for item in (one.goods, *one.candidates[:MAX_CANDIDATES])} for one in phrases]
    others = [namer.family(item) for phrase in (*phrases, *asides) for item in phrase.mentioned]
    counts = Counter([*others, *(family for families in topics for family in families)])
    require(all(counts[family] == 1 for family in others))
    for phrase, families in zip(phrases, topics, strict=True):
        if phrase.clause or phrase.candidates != [phrase.goods]:
            require(all(counts[family] == 1 for family in families))
