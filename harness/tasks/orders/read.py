"""Reading a reply as an order, verdict first. What cannot be read is a gap, never a default."""

import re
from collections.abc import Container
from typing import Any
from unicodedata import normalize

from harness.files import dumps
from harness.records import Finding, Json
from harness.repair import Extracted, Unreadable, extract
from harness.suite.fields import as_text
from harness.tasks.base import CUT_OFF, Reading, unreadable
from harness.tasks.orders.order import NUMBER, Line, Order, as_quantity
from harness.tasks.orders.shape import Path, Shape, dig, within, word
from harness.tasks.orders.strays import Strays

Gaps = list[Finding]
OpenAt = tuple[str | int, ...]


class Reader:
    def __init__(self, shape: Shape, skus: Container[str], ours: bool) -> None:
        """`ours`: the prompt and the shape are our own, so the model was told the words to use."""
        self.ours = ours
        self.shape, self.paths, self.skus = shape, shape.paths, skus
        self.strays = Strays(shape, skus)
        self._top_fields = {path[0] for path in shape.graded if path}

    def extract(self, reply: str) -> Extracted:
        return extract(reply, self._is_answer)

    def _is_answer(self, value: Any) -> bool:
        if not self.paths["lines"]:
            return isinstance(value, list) and all(isinstance(member, dict) for member in value)
        return (isinstance(value, dict) and not self._top_fields.isdisjoint(value)) or self.strays.holds_a_line(value)

    def read(self, reply: str, cut: bool) -> Reading[Order]:
        try:
            value, repaired, open_at = self.extract(reply)
        except Unreadable as why:
            return Reading(None, gaps=(CUT_OFF if cut or why.cut else unreadable(str(why)),))
        gaps = [] if open_at is None or self._is_whole(value, open_at) else [CUT_OFF]
        if isinstance(value, dict):
            gaps += map(_stray, self.strays.in_reply(value))
        elif self.paths["lines"]:
            gaps.append(_no_meaning("unread_content", "a reply that is a bare list", 'lines = ""'))
        members = _members(value, self.paths["lines"], open_at, gaps)
        lines = [line for member in members if (line := self.line(member, gaps))]
        for path in self.shape.ask_lists:
            lines += map(self._question, _members(value, path, open_at, gaps))
        intents = self._intents(value, gaps)
        if self.ours and any(gap.owner == "model" for gap in gaps):  # No setting of ours could have read it.
            gaps = [gap for gap in gaps if gap.kind != "unread_content"]
        if self.shape.ships is not None and not any(intent in self.shape.ships for intent in intents):
            lines = [line for line in lines if not line.confirmed]
        return Reading(Order(intents, tuple(lines), not gaps), repaired, _one_of_each_kind(gaps))

    def _is_whole(self, value: Any, open_at: OpenAt) -> bool:
        """Whether a reply that was left open still has every graded field in full."""
        graded = self.shape.graded
        needed = [path for path in graded if self.shape.has_intents or path != self.paths["intent"]]
        if any(dig(value, path) is None for path in needed) or any(within(open_at, path) for path in graded):
            return False
        if any(within(open_at, path) for path in self.shape.ignored):
            return True
        # A comment is a scalar. Another list or object, had it gone on, might have held more goods.
        parent = max((path[:i] for path in graded for i in range(len(path)) if within(open_at, path[:i])), key=len)
        rest = open_at[len(parent) :]
        return not rest or not isinstance(dig(value, (*parent, str(rest[0]))), dict | list)

    def _intents(self, value: Any, gaps: Gaps) -> tuple[str, ...]:
        """Empty where they cannot be known."""
        shape, written, is_cut = self.shape, dig(value, self.paths["intent"]), CUT_OFF in gaps
        if written in (None, "", []):
            has_lines = dig(value, self.paths["lines"]) is not None
            if shape.default_intent and has_lines and not (shape.has_intents and is_cut):
                return (shape.default_intent,)
            if not gaps:
                gaps.append(unreadable("the reply has no intent (for a system without any, set default_intent)"))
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
            gaps.append(unreadable("a line is not an object"))
            return None
        verdict = dig(member, self.paths["verdict"])
        confirmed = self.shape.default_confirmed if verdict is None else self.shape.verdicts.get(word(verdict))
        if confirmed is not None:
            return self._confirmation(member, gaps) if confirmed else self._question(member)
        if verdict is None:
            gaps.append(unreadable("a line has no verdict (for a system without any, set default_verdict)"))
        else:  # Any word may ship goods somewhere, so not knowing it is ours.
            gaps.append(
                _unknown("verdict", verdict, "confirm or ask", not self.ours or isinstance(verdict, str | bool))
            )
        return None

    def _confirmation(self, member: Json, gaps: Gaps) -> Line | None:
        sku = _text(dig(member, self.paths["sku"]))
        quantity, unit = self._amount(member)
        if strays := self.strays.in_line(member, has_sku=bool(sku)):
            gaps += map(_stray, strays)
        elif quantity is None:
            gaps.append(unreadable(f"the confirmed line for {sku or 'no SKU'} has no readable quantity"))
        return Line(True, sku, quantity, unit, _text(dig(member, self.paths["text"]))) if sku or not strays else None

    def _question(self, member: Any) -> Line:
        written = dig(member, self.paths["candidates"]) or []
        candidates = tuple(filter(None, map(self._candidate, written if isinstance(written, list) else [written])))
        likeliest = self._candidate(dig(member, self.paths["sku"]))
        return Line(False, likeliest, *self._amount(member), _text(dig(member, self.paths["text"])), candidates)

    def _amount(self, member: Any) -> tuple[float | None, str]:
        written, unit = dig(member, self.paths["quantity"]), dig(member, self.paths["unit"])
        if unit is not None and not isinstance(unit, str):
            return None, ""
        unit = _text(unit)
        if isinstance(written, str) and (both := re.fullmatch(rf"({NUMBER}) ?([^\W\d]+)", _text(written))):
            return (as_quantity(both[1]), both[2]) if unit in ("", both[2]) else (None, unit)
        return as_quantity(written), unit

    def _candidate(self, written: Any) -> str:
        """A candidate's SKU, also out of "SKU name" or an object."""
        text = _text(dig(written, self.paths["sku"]) if isinstance(written, dict) else written)
        if not text or text in self.skus:
            return text
        starts = [text[: end.start()].lstrip("[(") for end in re.finditer(r"[\s:,|()\]]", text[:200])]
        bracketed = re.findall(r"[(\[]([^()\[\]]+)[)\]]", text[:200])
        return next((sku for sku in (*reversed(starts), *bracketed) if sku in self.skus), text)


def _members(value: Any, path: Path, open_at: OpenAt | None, gaps: Gaps) -> list[Any]:
    """The whole members of the list at `path`."""
    members = dig(value, path)
    if isinstance(members, list):
        cut_inside = open_at[len(path) :] if open_at and within(open_at, path) else ()
        return members[: int(cut_inside[0])] if cut_inside else members  # The line at the cut may have gone on.
    if members is not None and CUT_OFF not in gaps:
        gaps.append(unreadable(f'"{".".join(path)}" is not a list'))
    return []


def _text(value: object) -> str:
    return normalize("NFC", as_text(value) or "")


def _one_of_each_kind(gaps: Gaps) -> tuple[Finding, ...]:
    return tuple({gap.kind: gap for gap in reversed(gaps)}.values())[::-1] if gaps else ()


def _unknown(field: str, written: Any, setting: str, is_foreign: bool) -> Finding:
    """The grader's gap if it may be another system's word, and the model's if it is nonsense."""
    if is_foreign:
        return _no_meaning(f"unknown_{field}", f"the {field} {dumps(written):.80}", setting)
    return unreadable(f"the prompt offers no {field} {dumps(written):.80} (your own goes under [reply])")


def _stray(name: str) -> Finding:
    settings = "lines, sku, quantity, ask_lists or ignore"
    return _no_meaning("unread_content", f'the order-like field "{name:.80}"', settings)


def _no_meaning(kind: str, what: str, setting: str) -> Finding:
    detail = f"the grader has no meaning for {what}; give it one under [reply] ({setting})"
    return Finding("grader", kind, detail, certainty="proven")
