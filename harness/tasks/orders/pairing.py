"""Which mention of the message each line of a key entry answers."""

from harness.catalog.items import Catalog
from harness.catalog.language import ATOM, fold
from harness.catalog.lexicon import Skus
from harness.catalog.mentions import Mention
from harness.catalog.message import Message
from harness.tasks.orders.evidence import converted
from harness.tasks.orders.order import Line


def quotes(message: Message, text: str) -> bool:
    """Whether `text` is in the message, whatever its letter case, spacing and marks."""
    return text in message.text or (_letters(text) in _letters(message.text) and has_words_of(message, text))


def has_words_of(message: Message, text: str) -> bool:
    atoms, letters = set(ATOM.findall(fold(message.text))), _letters(message.text)
    wanted = (atom for atom in ATOM.findall(fold(text)) if atom[-1].isalnum())
    return all(atom in atoms or (not atom[0].isdecimal() and _letters(atom) in letters) for atom in wanted)


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, fold(text)))


def pair(catalog: Catalog, message: Message, lines: tuple[Line, ...]) -> list[Mention | None]:
    """A mention for each line. Lines that agree with one choose first; None if nothing is left for a line."""
    if len(lines) == len(message.mentions) and (len(lines) == 1 or all(map(_names, lines, message.mentions))):
        return list(message.mentions)
    scopes = [_scope(message, line.text.strip()) for line in lines]
    paired: list[Mention | None] = [None] * len(lines)
    taken: set[Mention] = set()
    waiting = sorted(range(len(lines)), key=lambda at: (len(scopes[at]), not lines[at].confirmed))
    for agrees in (_names, _fits, _shares_an_amount, _repeats, _is_related, _is_left):
        for at in waiting:
            line = lines[at]
            free = scopes[at] if agrees is _repeats else [m for m in scopes[at] if m not in taken]
            if options := [mention for mention in free if agrees(line, mention)]:
                chosen = options[0] if len(options) == 1 else max(options, key=lambda m: _rank(catalog, line, m))
                paired[at] = chosen
                taken.add(chosen)
        if not (waiting := [at for at in waiting if paired[at] is None]):
            break
    return paired


def _scope(message: Message, text: str) -> list[Mention]:
    """The mentions that a quotation overlaps; all of them if there is none."""
    return (text and message.overlapping(text)) or message.mentions


def _rank(catalog: Catalog, line: Line, mention: Mention) -> tuple[bool, int, bool, bool]:
    item, best = catalog.items.get(line.sku), mention.match.best
    same_amount = any(
        line.quantity in (amount.size.value, item and converted(mention, amount, item)) for amount in mention.amounts
    )
    shared = sum(line.sku in term.skus for term in mention.terms)
    suits = best == {line.sku} if line.confirmed else len(best) != 1
    return suits and same_amount, shared + suits, same_amount, bool(mention.terms or "reference" in mention.cues)


def _is_among(line: Line, skus: Skus) -> bool:
    return line.sku in skus or not skus.isdisjoint(line.candidates)


def _names(line: Line, mention: Mention) -> bool:
    best = mention.match.best
    return best == {line.sku} if line.confirmed else best == set(line.candidates)


def _fits(line: Line, mention: Mention) -> bool:
    return _is_among(line, mention.match.fit)


def _shares_an_amount(line: Line, mention: Mention) -> bool:
    named = bool(mention.terms or mention.unknown or "reference" in mention.cues)
    return named and any(amount.size.value == line.quantity for amount in mention.amounts)


def _repeats(line: Line, mention: Mention) -> bool:
    return _is_among(line, mention.match.best)


def _is_related(line: Line, mention: Mention) -> bool:
    return any(_is_among(line, term.skus) for term in mention.terms)


def _is_left(line: Line, mention: Mention) -> bool:
    return True
