"""Which mention of the message each line of a key entry answers."""

from harness.catalog.items import Catalog
from harness.catalog.language import ATOM, fold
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
    if len(lines) == len(message.mentions) == 1:
        return [message.mentions[0]]
    folded = fold(message.text)
    scopes = [_scope(message, folded, line.text) for line in lines]
    paired: list[Mention | None] = [None] * len(lines)
    taken: set[Mention] = set()
    for agrees in (_names, _fits, _shares_an_amount, _repeats, _is_related, _is_left):
        waiting = [at for at, mention in enumerate(paired) if mention is None]
        for at in sorted(waiting, key=lambda at: (len(scopes[at]), not lines[at].confirmed)):
            line, skus = lines[at], {lines[at].sku, *lines[at].candidates}
            free = scopes[at] if agrees is _repeats else [m for m in scopes[at] if m not in taken]
            if options := [mention for mention in free if agrees(line, skus, mention)]:
                chosen = options[0] if len(options) == 1 else max(options, key=lambda m: _rank(catalog, line, m))
                paired[at] = chosen
                taken.add(chosen)
    return paired


def _scope(message: Message, folded: str, text: str) -> list[Mention]:
    """The mentions that a quotation overlaps; all of them if there is none."""
    text = fold(text.strip())
    reach = len(text) - 1
    found = [m for m in message.mentions if text in folded[max(m.start - reach, 0) : m.end + reach]] if text else []
    return found or message.mentions


def _rank(catalog: Catalog, line: Line, mention: Mention) -> tuple[bool, int, bool, bool]:
    item, best = catalog.items.get(line.sku), mention.match.best
    same_amount = any(
        line.quantity in (amount.size.value, item and converted(mention, amount, item)) for amount in mention.amounts
    )
    shared = sum(line.sku in term.skus for term in mention.terms)
    suits = best == {line.sku} if line.confirmed else len(best) != 1
    return suits and same_amount, shared + suits, same_amount, bool(mention.terms or "reference" in mention.cues)


def _names(line: Line, skus: set[str], mention: Mention) -> bool:
    best = mention.match.best
    return best == {line.sku} if line.confirmed else best == set(line.candidates)


def _fits(line: Line, skus: set[str], mention: Mention) -> bool:
    return not skus.isdisjoint(mention.match.fit)


def _shares_an_amount(line: Line, skus: set[str], mention: Mention) -> bool:
    named = bool(mention.terms or mention.unknown or "reference" in mention.cues)
    return named and any(amount.size.value == line.quantity for amount in mention.amounts)


def _repeats(line: Line, skus: set[str], mention: Mention) -> bool:
    return not skus.isdisjoint(mention.match.best)


def _is_related(line: Line, skus: set[str], mention: Mention) -> bool:
    return any(not skus.isdisjoint(term.skus) for term in mention.terms)


def _is_left(line: Line, skus: set[str], mention: Mention) -> bool:
    return True
