"""Where a reply keeps its order: the `[reply]` settings, and writing an order in that shape."""

import json
from collections.abc import Iterable
from itertools import permutations
from typing import Any

from harness.files import dumps
from harness.records import InputError, Json, hint
from harness.tasks.orders.order import INTENTS, Line, Order

FieldPath = tuple[str, ...]  # field names, and the places in lists as digits
Tree = dict[str, "Tree"]  # paths as nested names; one ends where nothing is below it
PATHS = ("lines", "intent", "verdict", "sku", "quantity", "unit", "candidates", "text")
SETTINGS: dict[str, type] = {
    **dict.fromkeys((*PATHS, "options", "default_verdict", "default_intent", "prose"), str),
    **dict.fromkeys(("confirm", "ask", "ask_lists", "ignore", "ships"), list),
    **dict.fromkeys(("intents", "tools"), dict),
}


def word(value: object) -> str:
    """A verdict or intent as it is looked up. `true` and `1` stay apart."""
    return str(value).strip().casefold()


def dig(value: Any, path: FieldPath) -> Any:
    """The value at a path, or None."""
    for name in path:
        value = value.get(name) if type(value) is dict else dict(members_of(value)).get(name)
    return value


def members_of(value: Any) -> Iterable[tuple[str, Any]]:
    """What an object or a list holds, each with its name in a path."""
    if isinstance(value, list):
        return ((str(place), member) for place, member in enumerate(value))
    return value.items() if isinstance(value, dict) else ()


def within(path: FieldPath, outer: FieldPath) -> bool:
    return path[: len(outer)] == outer


def put(target: Json, path: FieldPath, value: Any) -> None:
    """Set the value at a path; None removes it."""
    for name in path[:-1]:
        if value is None and not isinstance(target.get(name), dict):
            return
        target = target.setdefault(name, {})
    if value is None:
        target.pop(path[-1], None)
    else:
        target[path[-1]] = value


def _split(path: object) -> FieldPath:
    return tuple(name for name in str(path).split(".") if name)


def _tree(paths: list[FieldPath]) -> Tree:
    return {
        first: {} if (first,) in paths else _tree([path[1:] for path in paths if path[:1] == (first,)])
        for first in {path[0] for path in paths if path}
    }


def _with_lists(value: Any) -> Any:
    """`put` makes an object for each step of a path, also where the step is a place in a list."""
    if isinstance(value, dict) and value and all(name.isdecimal() and len(name) < 3 for name in value):
        return [_with_lists(value.get(str(place), {})) for place in range(max(map(int, value)) + 1)]
    if isinstance(value, dict):
        return {name: _with_lists(member) for name, member in value.items()}
    return list(map(_with_lists, value)) if isinstance(value, list) else value


class Shape:
    def __init__(self, settings: Any) -> None:
        if problems := _problems(settings):
            raise InputError(*(f"[reply] {problem}" for problem in problems))
        self.settings: Json = settings
        self.paths = {name: _split(settings.get(name, name)) for name in (*PATHS, "options")}
        self.ask_lists = [_split(path) for path in settings.get("ask_lists", [])]
        self.graded = [self.paths["lines"], *self.ask_lists, self.paths["intent"]]
        self.ignored = [_split(path) for path in settings.get("ignore", [])]
        self.ignored += [(path,) for path in settings.get("ignore", []) if "." in str(path)]  # A name may hold dots.
        self.ignores_prose = settings.get("prose") == "ignore"
        self._map_fields()
        self.string_depth: int | None = None  # how far along the path to the lines a written reply turns into a string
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

    def _map_fields(self) -> None:
        lines = self.paths["lines"]
        in_line = [self.paths[name] for name in PATHS[2:]]
        ignored_in_line = [path[len(lines) :] if within(path, lines) else path for path in self.ignored]
        # Unless it is named here, `options` may be ignored or hold something else, such as the candidates.
        self.has_options = "options" in self.settings or all(p[:1] != ("options",) for p in in_line + ignored_in_line)
        if "options" in self.settings:
            in_line.append(self.paths["options"])
        self.reply_tree = _tree([*self.graded, *self.ignored])
        self.line_tree = _tree(in_line + ignored_in_line)
        # Most replies have only these, and need no walk through the trees.
        self.plain_reply_fields = {name for name, below in self.reply_tree.items() if not below}
        self.plain_line_fields = {name for name, below in self.line_tree.items() if not below}
        self._has_our_names = all(self.paths[name] == (name,) for name in PATHS[2:])
        self.is_flat = all(len(path) <= 1 for path in (*self.graded, *in_line))
        self.enters_lists = any(name.isdecimal() for path in (*self.graded, *in_line) for name in path)
        # Where an object or a list is expected, so that a string there holds JSON.
        self.containers = [lines, *self.ask_lists, self.paths["intent"][:-1]]
        self.containers += [(*lines, "*", *path[:-1]) for path in in_line if len(path) > 1]

    def line_fields(self, member: Any) -> Json:
        """What a line holds, under our own names."""
        if self._has_our_names and type(member) is dict:
            return member
        return {name: dig(member, self.paths[name]) for name in PATHS[2:]}

    def can_write(self, order: Order) -> bool:
        """A system with no verdicts has no way to ask, and a bare list has only one intent."""
        if not self.paths["lines"] and order.intents != (self.default_intent,):
            return False
        asks = any(not line.confirmed for line in order.lines)
        return not asks or self.has_verdicts or bool(self.ask_lists)

    def write(self, order: Order) -> Any:
        reply = self._write(order)
        if self.string_depth and (inner := dig(reply, path := self.paths["lines"][: self.string_depth])) is not None:
            put(reply, path, dumps(_with_lists(inner)))
        return _with_lists(reply) if self.enters_lists else reply

    def _write(self, order: Order) -> Any:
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
            if name != "options" or self.has_options:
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
    in_line += [("options", _split(settings["options"]))] if "options" in settings else []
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
    if settings.get("prose", "check") not in ("check", "ignore"):
        problems.append('prose must be "check" or "ignore"')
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
