"""Parsing a key entry, strictly: a slip here must never read as "no order"."""

from collections.abc import Iterable
from functools import lru_cache
from sys import intern

from harness.files import dumps
from harness.records import InputError, Json, hint
from harness.suite.fields import as_text, misspelt, shared
from harness.tasks.orders.option_field import AS_TEXT, OptionField
from harness.tasks.orders.order import EMPTY, INTENTS, REQUESTS, Line, Order, as_quantity

ENTRY_FIELDS = ("id", "intent", "lines")
LINE_FIELDS = ("text", "verdict", "sku", "quantity", "unit", "candidates")
KNOWN_IN_ENTRY, KNOWN_IN_LINE = frozenset(ENTRY_FIELDS), frozenset(LINE_FIELDS)
VERDICTS = ("confirm", "ask")


def parse_entry(entry: Json, field: OptionField = AS_TEXT, restates: bool = False) -> Order:
    """`restates`: a change or a cancellation may list the order as it should stand."""
    has_own = not KNOWN_IN_ENTRY.issuperset(entry)
    if has_own and (problems := misspelt(entry, ENTRY_FIELDS)):
        raise InputError(*problems)
    if "intent" not in entry:
        fix = 'for labels, set task = "labels" or pass --task' if "target" in entry else hint("", INTENTS)
        raise InputError(f'"intent" is missing; {fix}')
    written = entry["intent"]
    intents, unknown = _intents(*map(str, written)) if isinstance(written, list) and written else _intents(str(written))
    problems = list(unknown)
    lines = entry.get("lines")
    if lines is None and "order" not in intents and not any(map(_holds_objects, entry.values())):
        lines = []
    if not isinstance(lines, list) or not all(isinstance(line, dict) for line in lines):
        raise InputError(*problems, '"lines" must be a list of objects, or [] when nothing is ordered')
    if lines and "order" not in intents and not problems and not (restates and REQUESTS.intersection(intents)):
        problems.append('only new orders have lines; empty them, or add "order" to the intent')
    parsed = []
    for number, line in enumerate(lines, 1):
        try:
            parsed.append(_parse_line(line, field))
        except InputError as error:
            problems += [f"order line {number}: {problem}" for problem in error.args]
    if problems:
        raise InputError(*problems)
    if len(parsed) == 1 or len(set(parsed)) == len(parsed):  # The audit tells equal lines apart by identity.
        parsed = list(map(shared, parsed))
    return Order(intents, tuple(parsed), own=_own(entry, ENTRY_FIELDS) if has_own else "")


@lru_cache(256)
def _intents(*written: str) -> tuple[tuple[str, ...], list[str]]:
    """With a problem for each that is unknown."""
    intents = tuple(dict.fromkeys(intent.strip().lower() for intent in written))
    return intents, [f'unknown intent "{one}"; {hint(one, INTENTS)}' for one in intents if one not in INTENTS]


def own_field_names(entries: Iterable[Json]) -> set[str]:
    """The names of the user's own fields, in entries and in their lines."""
    names: set[str] = set()
    for entry in entries:
        names.update(entry.keys() - ENTRY_FIELDS)
        lines = entry["lines"] if isinstance(entry.get("lines"), list) else []
        names.update(name for line in lines if isinstance(line, dict) for name in line.keys() - LINE_FIELDS)
    return names


def _own(written: Json, known: tuple[str, ...], blank: bool = False) -> str:
    """The fields that we make no use of: the user's own and, with `blank`, ours that are empty."""
    rest = {name: value for name, value in written.items() if name not in known or (blank and value in EMPTY)}
    return dumps(rest) if rest else ""


def _holds_objects(value: object) -> bool:
    return isinstance(value, list) and any(isinstance(member, dict) for member in value)


def _parse_line(line: Json, field: OptionField) -> Line:
    options: tuple[str, ...] = ()
    own, problems = "", []
    if field.is_declared or not (KNOWN_IN_LINE.issuperset(line) and all(line.values())):
        options, line = field.take(line)
        own = _own(line, LINE_FIELDS, blank=True)
        if misspellings := misspelt(line, LINE_FIELDS):
            raise InputError(*misspellings)
    verdict = str(line.get("verdict", "")).strip().lower()
    sku, quantity = as_text(line.get("sku")) or "", as_quantity(line.get("quantity"))
    unit, text, candidates = line.get("unit") or "", line.get("text") or "", line.get("candidates") or []
    if verdict not in VERDICTS:
        problems.append(f'"verdict" is missing or unknown; {hint(verdict, VERDICTS)}')
    if verdict == "confirm" and not sku:
        problems.append('a confirmed line needs a "sku"; give it, or make the verdict "ask"')
    if (verdict == "confirm" or line.get("quantity") is not None) and not (quantity and quantity > 0):
        problems.append('"quantity" must be a number above zero')
    if not isinstance(unit, str) or not isinstance(text, str):
        problems.append('"unit" and "text" must be texts')
    if candidates and not (isinstance(candidates, list) and all(map(as_text, candidates))):
        problems.append('"candidates" must be a list of SKUs')
    if problems:
        raise InputError(*problems)
    return Line(
        verdict == "confirm",
        intern(sku),
        quantity,
        intern(unit.strip()),
        text,
        tuple(str(c).strip() for c in candidates) if candidates else (),
        own,
        options,
    )
