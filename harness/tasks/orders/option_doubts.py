"""What the lenient reader has against an order's options. Like its other doubts, these prove nothing."""

from collections.abc import Iterator

from harness.catalog.language import ATOM, fold, is_hangul, roles_of, stem
from harness.reader.mentions import Mention
from harness.records import Facts
from harness.tasks.orders.doubts import FAIR, SLIGHT, Doubt, Doubts
from harness.tasks.orders.item_facts import quote
from harness.tasks.orders.order import Line

TAKING_BACK = frozenset(("correction", "negation", "cancel", "change", "inquiry", "hedge", "past"))
LIKE = 4  # Words that share so many first letters may be one word: "decaf", "decaffeinated".


def option_doubts(doubts: Doubts) -> Iterator[Doubt]:
    """Each doubt's `instead` is its line with that one option mended."""
    table, message = doubts.catalog.options, doubts.message
    if not table.listed:
        return
    anywhere = table.identity(tuple(token.text for token in message.tokens if token.role == "option"))
    keyed = table.identity(tuple(name for line in doubts.order.lines for name in table.plain(line.options)))
    sure = doubts.sure
    is_plain = bool(sure) and len(sure) == len(message.mentions)
    for first, mentions in zip(doubts.lines, doubts.answered, strict=True):
        if not (first.confirmed and mentions):
            continue
        lines = [line for line in doubts.order.lines if line.confirmed and line.sku == first.sku]
        stated = {token.text: mention for mention in mentions for token in mention.options}
        for line in lines:
            for name in table.plain(line.options):
                if table.identity((name,)) <= table.identity(tuple(stated)):
                    continue
                is_hinted = table.identity((name,)) <= anywhere or _may_be_said(name, doubts)
                facts = Facts("unstated_option", line=line.facts, option=name, said=quote(message.text))
                instead = line._replace(options=tuple(one for one in table.plain(line.options) if one != name))
                yield Doubt(
                    "unstated_option", SLIGHT if is_hinted and not is_plain else FAIR, facts, line, mentions[0], instead
                )
        own = table.identity(tuple(name for line in lines for name in table.plain(line.options)))
        for name, mention in stated.items():
            if not table.identity((name,)) <= own:
                is_open = table.identity((name,)) <= keyed or _may_be_withdrawn(name, mention, lines, doubts)
                facts = Facts("omitted_option", line=lines[0].facts, option=name, said=quote(message.text))
                instead = lines[0]._replace(options=(*lines[0].options, name))
                yield Doubt(
                    "omitted_option", SLIGHT if is_open and not is_plain else FAIR, facts, lines[0], mention, instead
                )
        if is_plain and len(lines) > 1 and own == table.identity(tuple(stated)):
            said = [sure[mention] for mention in mentions]
            if {table.identity(line.options) for line in said} != {table.identity(line.options) for line in lines}:
                facts = Facts("misplaced_option", sku=first.sku, lines=tuple(line.facts for line in said))
                yield Doubt("misplaced_option", FAIR, facts, first, mentions[0], first)


def with_mended_options(line: Line, doubts: list[Doubt]) -> Line:
    """The line with every option mended that is in doubt."""
    versions = [doubt.instead.options for doubt in doubts if doubt.line is line and doubt.instead]
    dropping = [
        doubt.instead.options
        for doubt in doubts
        if doubt.line is line and doubt.instead and doubt.kind == "unstated_option"
    ]
    kept = [name for name in (dropping or [line.options])[0] if all(name in options for options in dropping)]
    added = [options[-1] for options in versions if len(options) > len(line.options)]
    return line._replace(options=(*kept, *added))


def _may_be_said(name: str, doubts: Doubts) -> bool:
    """Whether the message points to an earlier order, or has a loose word that is like one of the option's."""
    if "reference" in doubts.message.cues:
        return True
    option = doubts.catalog.options.find(name)
    words = [stem(word) for word in ATOM.findall(fold(" ".join((name, *(option.aliases if option else ())))))]
    named = {term for mention in doubts.message.mentions for term in mention.terms if term not in mention.match.misfits}
    loose = [
        token.text
        for token in doubts.message.tokens
        if token.role in ("unknown", "word", "remark") and token not in named
    ]
    return any(_is_like(word, other) for word in words if word.isalpha() and not roles_of(word) for other in loose)


def _is_like(word: str, other: str) -> bool:
    length = min(len(word), len(other), LIKE)
    return word == other or (length >= (2 if is_hangul(word) else 3) and word[:length] == other[:length])


def _may_be_withdrawn(name: str, mention: Mention, lines: list[Line], doubts: Doubts) -> bool:
    table, tokens = doubts.catalog.options, doubts.message.tokens
    at = max(at for at, token in enumerate(tokens) if token.role == "option" and token.text == name)
    later = [token.text for token in tokens[at + 1 :] if token.role == "option"]
    is_replaced = any(table.clash((name, other)) for other in later) or bool(
        later and any(token.text == "instead" for token in tokens)
    )
    is_in_a_longer_one = any(name in other and _may_be_said(other, doubts) for line in lines for other in line.options)
    cues = mention.sentence - {"correction"} | {token.role for token in tokens[at:]}
    return is_replaced or is_in_a_longer_one or not TAKING_BACK.isdisjoint(cues)
