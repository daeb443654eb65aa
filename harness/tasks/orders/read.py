"""Reading a reply as an order, verdict first. What cannot be read is a gap, never a default."""

import re
from collections.abc import Callable, Container
from typing import Any
from unicodedata import normalize

from harness.catalog.items import Catalog
from harness.files import dumps
from harness.records import Facts, Finding, InputError, Json, grader_fault
from harness.repair import Found, Unreadable, find_answer, unexplained
from harness.suite.fields import as_text
from harness.tasks.base import CUT_OFF, Reading, unreadable
from harness.tasks.orders.embedded import open_strings
from harness.tasks.orders.fields import Fields, is_remark
from harness.tasks.orders.mapping import as_toml, holds_an_order, suggest_settings
from harness.tasks.orders.option_field import AS_TEXT, OptionField
from harness.tasks.orders.order import NUMBER, Line, Order, as_quantity, unread
from harness.tasks.orders.repeats import repeatable
from harness.tasks.orders.shape import FieldPath, Shape, dig, within, word

Gaps = list[Finding]


class OrderReader:
    def __init__(
        self,
        shape: Shape,
        catalog: Catalog,
        ours: bool,
        keyed: Callable[[], Container[str]],
        options: OptionField = AS_TEXT,
    ) -> None:
        """`ours`: the prompt and the shape are our own, so the model was told the words to use.

        `keyed` gives the names of the key's own fields. A reply's fields with those names are kept for grading.
        """
        self.shape, self.catalog, self.ours, self.keyed = shape, catalog, ours, keyed
        self.paths, self.skus = shape.paths, catalog.items
        self.fields, self.options = Fields(shape, catalog), options
        self._bare_fields = shape.plain_line_fields - set(options.path[:1])
        self._top_fields = {path[0] for path in shape.graded if path}

    def find(self, reply: str, cut: bool = False) -> Found:
        found = find_answer(reply, self._is_answer, cut)
        if self.shape.is_flat and isinstance(dig(found.value, self.paths["lines"]), list):
            return found
        return open_strings(found, self.shape.containers)

    def _is_answer(self, value: Any) -> bool:
        if self.paths["lines"]:
            has_shape = isinstance(value, dict) and not self._top_fields.isdisjoint(value)
        else:
            has_shape = isinstance(value, list) and all(isinstance(member, dict) for member in value)
        return has_shape or holds_an_order(value, self.shape, self.skus)

    def read(self, reply: str, cut: bool) -> Reading[Order]:
        try:
            found = self.find(reply, cut)
        except Unreadable as why:
            return Reading(None, gaps=(CUT_OFF if cut or why.cut else unreadable(why.facts),))
        order, gaps = self._order(found)
        if not gaps:
            return Reading(order, found.repaired)
        if CUT_OFF not in gaps and (unmapped := self._unmapped(reply, found)):
            return Reading(None, found.repaired, (unmapped,))
        # No setting could have read a reply that is cut, or that breaks the shape which we asked for.
        if CUT_OFF in gaps or (self.ours and any(gap.owner == "model" for gap in gaps)):
            gaps = [gap for gap in gaps if gap.kind != "unread_content"]
        return Reading(order, found.repaired, _one_of_each_kind(gaps))

    def _unmapped(self, reply: str, found: Found) -> Finding | None:
        """The grader's gap, if the reply can be read under other settings."""
        changes = suggest_settings(found.value, self.shape, self.skus)
        # A model that was given this very shape, and left a field out, has only itself to blame.
        was_given_the_shape = self.ours or bool(self.shape.settings)
        if not changes or (was_given_the_shape and all(name.startswith("default_") for name in changes)):
            return None
        settings = self.shape.settings | changes
        try:
            reader = OrderReader(Shape(settings), self.catalog, False, self.keyed, self.options)
            _, gaps = reader._order(reader.find(reply))
        except (InputError, Unreadable):
            return None
        if any(gap.owner == "model" for gap in gaps):
            return None
        return unread(Facts("another_shape", settings=as_toml(settings)))

    def _order(self, found: Found) -> tuple[Order, Gaps]:
        value = found.value
        gaps = [] if found.open_at is None or self._is_whole(found) else [CUT_OFF]
        fields = self.fields.unread_in_reply(value)
        own = self._keep_keyed(fields, gaps) if fields else ""
        members = _members(found, self.paths["lines"], gaps)
        lines = [line for member in members if (line := self.line(member, gaps))]
        for path in self.shape.ask_lists:
            lines += (self.question(member, gaps) for member in _members(found, path, gaps))
        intents = self._intents(value, gaps)
        if self.shape.ships is not None and not any(intent in self.shape.ships for intent in intents):
            lines = [line for line in lines if not line.confirmed]
        if found.repaired or found.after:
            gaps += self._unread_prose(found.prose, Order(intents, tuple(lines)))
        return Order(intents, tuple(lines), not gaps, own), gaps

    def _unread_prose(self, prose: str, order: Order) -> Gaps:
        if (
            not prose
            or self.shape.ignores_prose
            or not (sentence := unexplained(prose, repeatable(order, self.catalog)))
        ):
            return []
        return [unread(Facts("unread_prose", sentence=dumps(sentence[:160])))]

    def _keep_keyed(self, fields: dict[FieldPath, Any], gaps: Gaps) -> str:
        """Those of the unread fields that the key uses too, as JSON. The others are a gap."""
        own = {path[0]: value for path, value in fields.items() if len(path) == 1 and path[0] in self.keyed()}
        if names := [".".join(path)[:80] for path in fields if path[0] not in own][:8]:
            gaps.append(unread(Facts("unread_fields", names=tuple(map(dumps, names)))))
        return dumps(own) if own else ""

    def _is_whole(self, found: Found) -> bool:
        """Whether a reply that was left open has every graded field in full, and had begun no unknown one."""
        graded, open_at = self.shape.graded, tuple(map(str, found.open_at or ()))
        needed = [path for path in graded if self.shape.has_intents or path != self.paths["intent"]]
        if any(dig(found.value, path) is None for path in needed) or any(within(open_at, path) for path in graded):
            return False
        if any(within(open_at, path) for path in self.shape.ignored):
            return True
        if any(within(path, open_at) for path in graded):
            return not found.awaits_name
        # A list or object, had it gone on, might have held more goods.
        return dig(found.value, open_at) is None and is_remark(open_at, "some text")

    def _intents(self, value: Any, gaps: Gaps) -> tuple[str, ...]:
        """Empty where they cannot be known."""
        shape, written, is_cut = self.shape, dig(value, self.paths["intent"]), CUT_OFF in gaps
        if isinstance(written, str) and written and written in shape.intents:
            return (shape.intents[written],)
        if written in (None, "", []):
            has_lines = dig(value, self.paths["lines"]) is not None
            if shape.default_intent and has_lines and not (shape.has_intents and is_cut):
                return (shape.default_intent,)
            if not gaps:
                gaps.append(unreadable(Facts("no_intent")))
            return ()
        words = written if isinstance(written, list) else [written]
        if unknown := [one for one in words if word(one) not in shape.intents]:
            is_foreign = not self.ours or (isinstance(unknown[0], str) and any(gap.owner == "grader" for gap in gaps))
            gaps.append(_unknown("intent", unknown[0], "intents", is_foreign))
        if unknown or (is_cut and isinstance(written, list)):
            return ()
        return tuple(dict.fromkeys([shape.intents[word(one)] for one in words]))

    def line(self, member: Any, gaps: Gaps) -> Line | None:
        if not isinstance(member, dict):
            gaps.append(unreadable(Facts("line_is_no_object")))
            return None
        verdict = self.shape.line_fields(member).get("verdict")
        confirmed = self.shape.default_confirmed if verdict is None else self.shape.verdicts.get(word(verdict))
        if confirmed:
            return self.confirmation(member, gaps)
        if confirmed is not None:
            return self.question(member, gaps)
        if verdict is None:
            gaps.append(unreadable(Facts("no_verdict")))
        else:  # Any word may ship goods somewhere, so not knowing it is ours.
            gaps.append(
                _unknown("verdict", verdict, "confirm or ask", not self.ours or isinstance(verdict, str | bool))
            )
        return None

    def confirmation(self, member: Json, gaps: Gaps, needs_quantity: bool = True) -> Line | None:
        named, gaps_before = self.shape.line_fields(member), len(gaps)
        sku, (quantity, unit) = _text(named.get("sku")), _amount(named)
        line = self._with_own(member, Line(True, sku, quantity, unit, _quote(named, gaps)), gaps)
        if named.get("candidates"):
            self._candidates(named, gaps)
        if len(gaps) > gaps_before:  # What the line lacks may be in a field that was not read.
            return line if sku else None
        if quantity is None and needs_quantity:
            gaps.append(unreadable(Facts("no_quantity", sku=sku or Facts("without_sku"))))
        return line

    def question(self, member: Any, gaps: Gaps) -> Line:
        named = self.shape.line_fields(member)
        likeliest, (quantity, unit) = self._candidate(named.get("sku")), _amount(named)
        line = Line(False, likeliest, quantity, unit, _quote(named, gaps), self._candidates(named, gaps))
        return self._with_own(member, line, gaps) if isinstance(member, dict) else line

    def _with_own(self, member: Json, line: Line, gaps: Gaps) -> Line:
        """With its options, and the fields of the user's own."""
        if member.keys() <= self._bare_fields:
            return line
        fields = self.fields.unread_in_line(member, line)
        path = self.options.path
        # Where a suite has no options, those of a question are the choices that it offers.
        if path and (line.confirmed or self.options.in_use) and (written := dig(member, path)) is not None:
            if (options := self.options.read_in_reply(written)) is not None:
                line = line._replace(options=options)
                fields.pop(path, None)
            elif line.confirmed and self.options.in_use:
                gaps.append(unread(Facts("unread_options", options=dumps(written)[:160])))
                fields.pop(path, None)
        return line._replace(own=self._keep_keyed(fields, gaps)) if fields else line

    def _candidates(self, named: Json, gaps: Gaps) -> tuple[str, ...]:
        written = named.get("candidates") or []
        candidates = [self._candidate(one) for one in (written if isinstance(written, list) else [written]) if one]
        if not all(candidates):
            gaps.append(unread(Facts("candidate_without_sku")))
        return tuple(filter(None, candidates))

    def _candidate(self, written: Any) -> str:
        """A candidate's SKU, also out of "SKU name" or an object."""
        text = _text(dig(written, self.paths["sku"]) if isinstance(written, dict) else written)
        if not text or text in self.skus:
            return text
        starts = [text[: end.start()].lstrip("[(") for end in re.finditer(r"[\s:,|()\]]", text[:200])]
        bracketed = re.findall(r"[(\[]([^()\[\]]+)[)\]]", text[:200])
        return next((sku for sku in (*reversed(starts), *bracketed) if sku in self.skus), text)


def _members(found: Found, path: FieldPath, gaps: Gaps) -> list[Any]:
    """The whole members of the list at `path`."""
    members = dig(found.value, path)
    if isinstance(members, list):
        if found.open_at and len(found.open_at) > len(path) and within(tuple(map(str, found.open_at)), path):
            return members[: int(found.open_at[len(path)])]  # The line at the cut may have gone on.
        return members
    on_the_way = (dig(found.value, path[:depth]) for depth in range(len(path)))
    is_blocked = any(not isinstance(step, dict | list | None) for step in on_the_way)
    if (members is not None or is_blocked) and CUT_OFF not in gaps:
        gaps.append(unreadable(Facts("no_list", path=".".join(path))))
    return []


def _quote(named: Json, gaps: Gaps) -> str:
    written = named.get("text")
    if isinstance(written, (dict, list)) and not is_remark(("text",), written):
        gaps.append(unreadable(Facts("text_is_no_quote")))
    return _text(written)


def _amount(named: Json) -> tuple[float | None, str]:
    written, unit = named.get("quantity"), named.get("unit")
    if unit is not None and not isinstance(unit, str):
        return None, ""
    unit = _text(unit)
    if isinstance(written, str) and (both := re.fullmatch(rf"({NUMBER}) ?([^\W\d]+)", _text(written))):
        return (as_quantity(both[1]), both[2]) if unit in ("", both[2]) else (None, unit)
    return as_quantity(written), unit


def _text(value: object) -> str:
    return normalize("NFC", value.strip()) if isinstance(value, str) else as_text(value) or ""


def _one_of_each_kind(gaps: Gaps) -> tuple[Finding, ...]:
    return tuple({gap.kind: gap for gap in reversed(gaps)}.values())[::-1]


def _unknown(field: str, written: Any, setting: str, is_foreign: bool) -> Finding:
    """The grader's gap if it may be another system's word, and the model's if it is nonsense."""
    shown = f"{dumps(written):.80}"
    if is_foreign:
        facts = Facts("unknown_word", field=field, word=shown, setting=setting)
        return grader_fault(f"unknown_{field}", facts)
    return unreadable(Facts("word_not_offered", field=field, word=shown))
