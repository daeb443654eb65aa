"""Where a reply keeps its order: the `[reply]` settings, and writing an order in that shape."""

import json
from itertools import permutations
from typing import Any

from harness.records import InputError, Json, hint
from harness.tasks.orders.order import INTENTS, Line, Order

Path = tuple[str, ...]
PATHS = ("lines", "intent", "verdict", "sku", "quantity", "unit", "candidates", "text")
SETTINGS: dict[str, type] = {
    **dict.fromkeys((*PATHS, "default_verdict", "default_intent"), str),
    **dict.fromkeys(("confirm", "ask", "ask_lists", "ignore", "ships"), list),
    "intents": dict,
}


def word(value: object) -> str:
    """A verdict or intent as it is looked up. `true` and `1` stay apart."""
    return str(value).strip().casefold()


def dig(value: Any, path: Path) -> Any:
    """The value at a path, or None."""
    for name in path:
        value = value.get(name) if isinstance(value, dict) else None
    return value


def within(path: tuple[str | int, ...], outer: Path) -> bool:
    return path[: len(outer)] == outer


def put(target: Json, path: Path, value: Any) -> None:
    """Set the value at a path; None removes it."""
    for name in path[:-1]:
        if value is None and not isinstance(target.get(name), dict):
            return
        target = target.setdefault(name, {})
    if value is None:
        target.pop(path[-1], None)
    else:
        target[path[-1]] = value


def _split(path: object) -> Path:
    return tuple(name for name in str(path).split(".") if name)


class Shape:
    def __init__(self, settings: Any) -> None:
        if problems := _problems(settings):
            raise InputError(*(f"[reply] {problem}" for problem in problems))
        self.paths = {name: _split(settings.get(name, name)) for name in PATHS}
        self.ask_lists = [_split(path) for path in settings.get("ask_lists", [])]
        self.graded = [self.paths["lines"], *self.ask_lists, self.paths["intent"]]
        self.ignored = [_split(path) for path in settings.get("ignore", [])]
        self.ships: list[str] | None = settings.get("ships")  # None: lines ship under every intent
        self.default_confirmed = {"confirm": True, "ask": False}.get(settings.get("default_verdict", ""))
        self.default_intent: str | None = settings.get("default_intent")
        self.has_verdicts = self.default_confirmed is None or bool({"verdict", "confirm", "ask"} & set(settings))
        self.has_intents = self.default_intent is None or bool({"intent", "intents"} & set(settings))
        # The user's words come first, so they are the ones written; the usual words are still read.
        self._verdict_words = {
            True: [*settings.get("confirm", []), "confirm"],
            False: [*settings.get("ask", []), "ask"],
        }
        self._intent_words = {name: [*_listed(settings.get("intents", {}).get(name, [])), name] for name in INTENTS}
        self.verdicts = _meanings(self._verdict_words)
        self.intents = _meanings(self._intent_words)

    def can_write(self, order: Order) -> bool:
        """A system with no verdicts has no way to ask."""
        asks = any(not line.confirmed for line in order.lines)
        return not asks or self.has_verdicts or bool(self.ask_lists)

    def write(self, order: Order) -> Any:
        apart = [] if self.has_verdicts else [line for line in order.lines if not line.confirmed]
        lines = [self.write_line(line, {}) for line in order.lines if line not in apart]
        if not self.paths["lines"]:
            return lines
        reply: Json = json.loads(order.own or "{}")
        if self.has_intents or order.intents != (self.default_intent,):
            self.write_intents(order, reply)
        put(reply, self.paths["lines"], lines)
        for path in self.ask_lists:
            put(reply, path, [self.write_line(line, {}) for line in apart])
            apart = []
        return reply

    def write_intents(self, order: Order, reply: Json) -> None:
        words = [self._intent_words[intent][0] for intent in order.intents]
        put(reply, self.paths["intent"], words[0] if len(words) == 1 else words)

    def write_line(self, line: Line, target: Json) -> Json:
        fields = line.to_json()
        fields["verdict"] = self._verdict_words[line.confirmed][0] if self.has_verdicts else None
        for name, value in fields.items():
            put(target, self.paths.get(name, (name,)), value)
        return target


def _listed(words: Any) -> list[Any]:
    return words if isinstance(words, list) else [words]


def _meanings(words: dict[Any, list[Any]]) -> dict[str, Any]:
    usual = {word(listed[-1]): meaning for meaning, listed in words.items()}
    return usual | {word(own): meaning for meaning, listed in words.items() for own in listed[:-1]}


def _overlaps(settings: Json) -> list[str]:
    """Two things cannot be read from one place."""
    in_line = [(name, _split(settings.get(name, name))) for name in PATHS[2:]]
    in_reply = [(name, path) for name in PATHS[:2] if (path := _split(settings.get(name, name)))]
    in_reply += [("ask_lists", _split(path)) for path in settings.get("ask_lists", [])]
    pairs = (pair for fields in (in_line, in_reply) for pair in permutations(fields, 2))
    clashes = {tuple(sorted((one, other))) for (one, path), (other, outer) in pairs if outer and within(path, outer)}
    return [f"{one} and {other} name the same field, or one lies inside the other" for one, other in sorted(clashes)]


def _problems(settings: Any) -> list[str]:
    if not isinstance(settings, dict):
        return ["must be a table, with the settings on the lines below it"]
    forms: dict[type, str] = {
        str: "a text in quotes",
        list: "a list in brackets",
        dict: 'a table such as {order = ["new"]}',
    }
    problems = []
    for name, value in settings.items():
        if name not in SETTINGS:
            problems.append(f'has no setting "{name}"; {hint(name, SETTINGS)}')
        elif not isinstance(value, SETTINGS[name]):
            problems.append(f"{name} must be {forms[SETTINGS[name]]}")
        elif name != "lines" and isinstance(value, str) and not _split(value):
            problems.append(f"{name} is empty; name a field, or remove the setting")
    if problems:
        return problems
    intents = [*settings.get("intents", {}), *settings.get("ships", []), settings.get("default_intent", "order")]
    problems += [f'has no intent "{name}"; {hint(name, INTENTS)}' for name in intents if name not in INTENTS]
    if settings.get("default_verdict", "ask") not in ("confirm", "ask"):
        problems.append('default_verdict must be "confirm" or "ask"')
    if not all(map(_split, [*settings.get("ask_lists", []), *settings.get("ignore", [])])):
        problems.append("ask_lists and ignore cannot hold an empty name")
    if not _split(settings.get("lines", "lines")) and "default_intent" not in settings:
        problems.append('a reply that is a bare list has no intent; add default_intent = "order"')
    problems += _overlaps(settings)
    for groups in ([settings.get("confirm", []), settings.get("ask", [])], settings.get("intents", {}).values()):
        if not all(isinstance(one, str | int) for group in groups for one in _listed(group)):
            problems.append("a verdict or intent must be a word in quotes, a whole number, true or false")
        words = [one for group in groups for one in {*map(word, _listed(group))}]
        problems += [f'gives "{one}" two meanings; keep one' for one in sorted({*words}) if words.count(one) > 1]
    return problems
