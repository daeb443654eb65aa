"""Parsing a key entry, strictly: a slip here must never read as "no order"."""

from collections.abc import Iterable
from sys import intern

from harness.files import dumps
from harness.records import InputError, Json, hint
from harness.suite.fields import as_text, misspelt, shared
from harness.tasks.orders.option_field import AS_TEXT, OptionField
from harness.tasks.orders.order import EMPTY, INTENTS, REQUESTS, Line, Order, as_quantity

ENTRY_FIELDS = ("id", "intent", "lines")
LINE_FIELDS = ("text", "verdict", "sku", "quantity", "unit", "candidates")
VERDICTS = ("confirm", "ask")


def parse_entry(entry: Json, field: OptionField = AS_TEXT, restates: bool = False) -> Order:
    """`restates`: a change or a cancellation may list the order as it should stand."""
    if problems := misspelt(entry, ENTRY_FIELDS):
        raise InputError(*problems)
    if "intent" not in entry:
        fix = 'for labels, set task = "labels" or pass --task' if "target" in entry else hint("", INTENTS)
        raise InputError(f'"intent" is missing; {fix}')
    written = entry["intent"] if isinstance(entry["intent"], list) and entry["intent"] else [entry["intent"]]
    intents = shared(tuple(dict.fromkeys(str(intent).strip().lower() for intent in written)))
    problems = [f'unknown intent "{intent}"; {hint(intent, INTENTS)}' for intent in intents if intent not in INTENTS]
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
            options, rest = field.take(line)
            parsed.append(_parse_line(rest, options))
        except InputError as error:
            problems += [f"order line {number}: {problem}" for problem in error.args]
    if problems:
        raise InputError(*problems)
    return Order(intents, tuple(parsed), own=_own(entry, ENTRY_FIELDS))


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
    if not blank and all(map(known.__contains__, written)):
        return ""
    rest = {name: value for name, value in written.items() if name not in known or (blank and value in EMPTY)}
    return dumps(rest) if rest else ""


def _holds_objects(value: object) -> bool:
    return isinstance(value, list) and any(isinstance(member, dict) for member in value)


def _parse_line(line: Json, options: tuple[str, ...]) -> Line:
    if problems := misspelt(line, LINE_FIELDS):
        raise InputError(*problems)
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
    if not isinstance(candidates, list) or not all(map(as_text, candidates)):
        problems.append('"candidates" must be a list of SKUs')
    if problems:
        raise InputError(*problems)
    return Line(
        verdict == "confirm",
        intern(sku),
        quantity,
        intern(unit.strip()),
        intern(text),
        tuple(str(c).strip() for c in candidates) if candidates else (),
        _own(line, LINE_FIELDS, blank=not all(line.values())),
        options,
    )
