"""Setting a key entry against the catalog and the message, alone or beside a reply. docs/audit.md lists the rules."""

from collections import Counter
from operator import attrgetter

from harness.catalog.items import Catalog
from harness.catalog.language import fold
from harness.reader.index import index_of
from harness.reader.mentions import Mention
from harness.records import DISPUTED, Case, Facts, Finding
from harness.suite.fields import shared
from harness.tasks.base import Audit
from harness.tasks.orders import proofs
from harness.tasks.orders.conversations import as_one_message, is_revised
from harness.tasks.orders.doubts import FAIR, SLIGHT, SOME, Doubt, Doubts
from harness.tasks.orders.grade import variants
from harness.tasks.orders.item_facts import quote
from harness.tasks.orders.option_doubts import option_doubts, with_mended_options
from harness.tasks.orders.order import Line, Order

SOUND = Audit()
OPTIONS_OF = attrgetter("options")
OMISSIONS = ("omitted_line", "omitted_option")


def audit(catalog: Catalog, case: Case, entry: Order) -> Audit:
    conversation, case = case, as_one_message(case)
    misquoted = [_misquotation(line) for line in entry.lines if not _is_quoted(case, line)]
    parse = _parse(catalog, case, entry)
    if parse and not misquoted and proofs.is_the_only_reading(catalog, case, parse, entry):
        return SOUND
    proven = list(proofs.against_catalog(catalog, entry))
    if parse:
        plain = proofs.settled_entry(catalog, case, parse)
        if plain and not proven and _agrees(catalog, plain, entry):
            return Audit(tuple(misquoted), _unquoted(case, entry).to_json()) if misquoted else SOUND
        # In a conversation, a later message may take back an earlier one without a word that says so.
        proven += () if case.turns else proofs.against_message(catalog, case, parse, entry)
        if plain and proven and not case.turns:
            fix = _mended(catalog, entry, plain, {proof.subject for proof in proven})
            return Audit((*proven, *misquoted), _unquoted(case, fix).to_json(), settled=True)
    weighed = Doubts(catalog, index_of(catalog).read(case.input, case.aliases), entry)
    doubts = _worth_telling(weighed)
    of_options = [doubt for doubt in option_doubts(weighed) if doubt.weight >= FAIR]
    if not (doubts or of_options or proven or misquoted):
        return SOUND
    if is_revised(catalog, conversation):
        doubts, of_options = ([one for one in some if one.kind not in OMISSIONS] for some in (doubts, of_options))
    told = {proof.subject for proof in proven}
    suspected = [_suspicion(doubt) for doubt in doubts + of_options if not (doubt.line and doubt.line.sku in told)]
    if not (findings := (*proven, *suspected, *misquoted)):
        return SOUND
    return Audit(findings, _unquoted(case, _proposal(catalog, entry, doubts, told, of_options)).to_json())


def plainly_adds(catalog: Catalog, case: Case, before: Order, entry: Order) -> bool:
    """Whether the entry is the one before, all confirmed, and then the only reading of the latest message."""
    kept, added = entry.lines[: len(before.lines)], Order(entry.intents, entry.lines[len(before.lines) :])
    if not (kept == before.lines and entry.intents == before.intents == ("order",)):
        return False
    if not all(line.confirmed and not line.options for line in kept) or not before.skus.isdisjoint(added.skus):
        return False
    parse = _parse(catalog, case, added) if all(_is_quoted(case, line) for line in added.lines) else None
    return parse is not None and proofs.is_the_only_reading(catalog, case, parse, added)


def _parse(catalog: Catalog, case: Case, entry: Order) -> proofs.Parse | None:
    """Options are outside the grammar: it would take "2 espresso" for two cups, where the key may mean two shots."""
    index = index_of(catalog)
    if any(map(OPTIONS_OF, entry.lines)) or not (parse := index.grammar.parse(case.input)):
        return None
    return None if catalog.options.listed and "option" in index.read(case.input, case.aliases).cues else parse


def _agrees(catalog: Catalog, plain: Order, entry: Order) -> bool:
    ordered = {line.sku: line.quantity for line in plain.lines if line.confirmed}
    if len(plain.lines) != len(entry.lines) or ordered != proofs.totals(catalog, entry):
        return False
    if len(ordered) == len(entry.lines):
        return True
    asked = ({frozenset(line.candidates) for line in order.lines if not line.confirmed} for order in (plain, entry))
    return next(asked) == next(asked)


def _mended(catalog: Catalog, entry: Order, plain: Order, wrong: set[str]) -> Order:
    """The entry with the message's own lines in the place of those proven wrong. Its other lines stay."""
    kept = [line for line in entry.lines if wrong.isdisjoint((line.sku, *line.candidates))]
    answered = Order(entry.intents, tuple(kept)).skus
    missing = [line for line in plain.lines if answered.isdisjoint((line.sku, *line.candidates))]
    lines = []
    for line in entry.lines:
        if line in kept:
            lines.append(line)
        elif missing:
            same_item = (new for new in missing if {new.sku, *new.candidates} & {line.sku, *line.candidates} - {""})
            missing.remove(new := next(same_item, missing[0]))
            lines.append(new._replace(text=line.text, unit=line.unit and new.unit))
    return Order(entry.intents, tuple(lines))


def _worth_telling(doubts: Doubts) -> list[Doubt]:
    """A line gets one finding, for its first doubt."""
    first: dict[object, Doubt] = {}
    for doubt in doubts:
        if doubt.weight >= FAIR:
            first.setdefault(doubt.line or doubt.mention, doubt)
    return list(first.values())


def _suspicion(doubt: Doubt) -> Finding:
    line = doubt.line or doubt.instead
    return shared(Finding("key", doubt.kind, doubt.facts, certainty="suspected", subject=line.sku if line else ""))


def _proposal(catalog: Catalog, entry: Order, doubts: list[Doubt], proven: set[str], of_options: list[Doubt]) -> Order:
    """The entry as the reader would have it. A line that is proven wrong, and that it cannot mend, asks."""
    by_line = {doubt.line.sku if doubt.line.confirmed else doubt.line: doubt for doubt in doubts if doubt.line}
    lines = []
    for line in entry.lines:
        if doubt := by_line.get(line.sku if line.confirmed else line):
            lines += [doubt.instead] if doubt.instead and doubt.line is line else []
        elif not proven.isdisjoint((line.sku, *line.candidates)):
            known = tuple(sku for sku in (line.sku, *line.candidates) if sku in catalog.items)
            lines.append(Line(False, text=line.text, candidates=known))
        else:
            lines.append(with_mended_options(line, of_options))
    lines += [doubt.instead for doubt in doubts if doubt.instead and not doubt.line]
    if not lines:
        told = (doubt.mention.sentence for doubt in doubts if doubt.mention)
        return Order(
            tuple(sorted({intent for cues in told for intent in cues & {"cancel", "change", "inquiry"}})) or ("other",)
        )
    return Order(entry.intents if "order" in entry.intents else ("order",), tuple(lines))


def _misquotation(line: Line) -> Finding:
    facts = Facts("misquoted_text", said=quote(line.text))
    return Finding("key", "misquoted_text", facts, certainty="suspected", subject=line.sku)


def _is_quoted(case: Case, line: Line) -> bool:
    """Whatever its letter case, spacing and marks."""
    if line.text in case.input:
        return True
    quote, message = ("".join(filter(str.isalnum, fold(text))) for text in (line.text, case.input))
    return quote in message


def _unquoted(case: Case, entry: Order) -> Order:
    return Order(
        entry.intents, tuple(line if _is_quoted(case, line) else line._replace(text="") for line in entry.lines)
    )


def witness(catalog: Catalog, case: Case, entry: Order, reply: Order) -> Audit:
    """Weigh the lines on which an entry and a reply differ, one mention at a time."""
    if is_revised(catalog, case):  # It would side with a model that missed the change.
        return SOUND
    case = as_one_message(case)
    if (parse := _parse(catalog, case, entry)) and proofs.is_the_only_reading(catalog, case, parse, entry):
        return SOUND  # A guess has no say against the message's only reading.
    message = index_of(catalog).read(case.input, case.aliases)
    key, other = Doubts(catalog, message, entry), Doubts(catalog, message, reply)
    against_key, against_reply = _weights(key), _weights(other)
    answering = {mention: line for line, some in zip(key.lines, key.answered, strict=True) for mention in some}
    conceded: dict[str, list[Line]] = {}  # the reply's SKU, and the key's lines that it replaces
    told = []
    key_options, reply_options = _option_weights(key), _option_weights(other)
    for line, mentions in zip(other.lines, other.answered, strict=True):
        if not (line.confirmed and line.sku in other.totals):
            continue
        if other.totals[line.sku] == key.totals.get(line.sku):
            # Here a tie goes to the key, or no option in words that we do not know could ever be wrong.
            if (
                mentions
                and reply_options[line.sku] < FAIR <= key_options[line.sku]
                and _differ(catalog, entry, reply, line.sku)
            ):
                conceded[line.sku] = []
                told.append(Facts("may_mean", said=quote(case.input), line=line.facts))
        elif reply_options[line.sku] < FAIR or reply_options[line.sku] <= key_options[line.sku]:
            ours, theirs = (
                sum(weights.get(mention, 0) for mention in mentions) for weights in (against_key, against_reply)
            )
            if mentions and _prevails(theirs, ours, line, mentions[0], entry):
                conceded[line.sku] = [answering[mention] for mention in mentions if mention in answering]
                told.append(shared(Facts("may_mean", said=quote(mentions[0].quote), line=line.facts)))
    intents = entry.intents
    if against_reply.get(None, 0) < against_key.get(None, 0) or (conceded and "order" not in intents):
        intents = reply.intents
        told.append(Facts("may_intend", intents=tuple(map(Facts, intents))))
    if not told:
        return SOUND
    replaced = [line for lines in conceded.values() for line in lines]
    skus = {*conceded, *(line.sku for line in replaced if line.confirmed)}
    lines = [line for line in entry.lines if line not in replaced and not (line.confirmed and line.sku in skus)]
    lines += [line for line in reply.lines if line.confirmed and line.sku in conceded]
    facts = Facts("message_sides_with_reply", reasons=tuple(told))
    finding = Finding("key", DISPUTED, facts, certainty="suspected", subject=min(conceded, default=""))
    return Audit((shared(finding),), Order(intents, tuple(lines) if "order" in intents else ()).to_json())


def _option_weights(doubts: Doubts) -> Counter[str]:
    weights: Counter[str] = Counter()
    for doubt in option_doubts(doubts):
        weights[doubt.line.sku if doubt.line else ""] += doubt.weight
    for line in doubts.order.lines:
        if line.options and doubts.catalog.options.clash(line.options):
            weights[line.sku] += FAIR
    return weights


def _differ(catalog: Catalog, entry: Order, reply: Order, sku: str) -> bool:
    return any(
        variant[0] == sku for variant in variants(catalog.options, entry).keys() ^ variants(catalog.options, reply)
    )


def _prevails(against_reply: int, against_key: int, line: Line, mention: Mention, entry: Order) -> bool:
    """Holding a real misfire costs little, so a near tie goes to the reply."""
    if against_reply < against_key:
        return against_reply <= FAIR
    if mention.unknown and line.sku in mention.match.fit and against_reply == against_key:
        return True  # A word that we do not know may decide.
    return "order" in entry.intents and against_reply <= min(against_key + SLIGHT, SOME)


def _weights(doubts: Doubts) -> dict[Mention | None, int]:
    """The weight of the doubts about each mention; under None, of those about the intent."""
    weights: dict[Mention | None, int] = {}
    for doubt in doubts:
        if doubt.mention or not doubt.line:
            weights[doubt.mention] = weights.get(doubt.mention, 0) + doubt.weight
    return weights
