"""Reading a reply as an order, verdict first. What cannot be read is a gap, never a default."""

import re
from collections.abc import Container, Iterator
from typing import Any
from unicodedata import normalize

from harness.files import dumps
from harness.records import Finding, Json
from harness.repair import Extracted, Unreadable, extract
from harness.suite.fields import as_text
from harness.tasks.base import CUT_OFF, Reading, unreadable
from harness.tasks.orders.order import NUMBER, Line, Order, as_quantity
from harness.tasks.orders.shape import Path, Shape, dig, word

ORDER_WORDS = frozenset({"sku", "quantity", "qty", "수량", "상품코드", "품목코드"})
Gaps = list[Finding]


def _no_meaning(kind: str, what: str, setting: str) -> Finding:
    detail = f"the grader has no meaning for {what}; give it one under [reply] ({setting})"
    return Finding("grader", kind, detail, certainty="proven")


def _text(value: object) -> str:
    return normalize("NFC", as_text(value) or "")


class Reader:
    def __init__(self, shape: Shape, skus: Container[str]) -> None:
        self.shape, self.skus, paths = shape, skus, shape.paths
        self.lists = [paths["lines"], *shape.ask_lists]
        self.graded = [*self.lists, paths["intent"]]
        self.order_words = ORDER_WORDS | {word(paths[name][-1]) for name in ("sku", "quantity")}
        self.known_in_reply = _tree([*self.graded, *shape.ignored])
        in_line = [path for name, path in paths.items() if name not in ("lines", "intent")]
        self.known_in_line = _tree(
            [
                *in_line,
                *(p[len(paths["lines"]) :] if _within(p, paths["lines"]) else p for p in shape.ignored),
            ]
        )

    def extract(self, reply: str) -> Extracted:
        return extract(reply, self._is_answer)

    def _is_answer(self, value: Any) -> bool:
        if not self.shape.paths["lines"]:
            return isinstance(value, list) and all(isinstance(member, dict) for member in value)
        return (isinstance(value, dict) and any(path[0] in value for path in self.graded)) or self._is_order_like(value)

    def read(self, reply: str, cut: bool) -> Reading[Order]:
        try:
            value, repaired, open_at = self.extract(reply)
        except Unreadable as why:
            return Reading(None, gaps=(CUT_OFF if cut or why.cut else unreadable(str(why)),))
        gaps = [] if open_at is None or self._is_whole(value, open_at) else [CUT_OFF]
        if self.shape.paths["lines"]:
            gaps += self._unread(value, self.known_in_reply)
        lines = [line for path in self.lists for line in self._lines(value, path, open_at, gaps)]
        whole = not gaps
        intents = self._intents(value, gaps)
        if self.shape.ships is not None and not any(intent in self.shape.ships for intent in intents):
            lines = [line for line in lines if not line.confirmed]
        return Reading(Order(intents, tuple(lines), whole and bool(intents)), repaired, tuple(dict.fromkeys(gaps)))

    def _is_whole(self, value: Any, open_at: tuple[str | int, ...]) -> bool:
        """Whether a reply that was left open still has every graded field in full."""
        needed = self.graded if self.shape.has_intents else self.lists
        if any(dig(value, path) is None for path in needed) or any(_within(open_at, p) for p in self.graded):
            return False
        if any(_within(open_at, path) for path in self.shape.ignored):
            return True
        # A comment is a scalar. Another list or object, had it gone on, might have held more goods.
        parent = max(
            (path[:i] for path in self.graded for i in range(len(path)) if _within(open_at, path[:i])),
            key=len,
        )
        rest = open_at[len(parent) :]
        return not rest or not isinstance(dig(value, (*parent, str(rest[0]))), dict | list)

    def _intents(self, value: Any, gaps: Gaps) -> tuple[str, ...]:
        written = dig(value, self.shape.paths["intent"])
        if written in (None, "", []):
            has_lines = dig(value, self.shape.paths["lines"]) is not None
            if self.shape.default_intent and has_lines and not (self.shape.has_intents and CUT_OFF in gaps):
                return (self.shape.default_intent,)
            if not gaps:
                gaps.append(unreadable("the reply has no intent (for a system without any, set default_intent)"))
            return ()
        words = written if isinstance(written, list) else [written]
        if unknown := [one for one in words if word(one) not in self.shape.intents]:
            gaps.append(_no_meaning("unknown_intent", f"the intent {dumps(unknown[0])}", "intents"))
            return ()
        return (
            ()
            if CUT_OFF in gaps and isinstance(written, list)
            else tuple(dict.fromkeys(self.shape.intents[word(one)] for one in words))
        )

    def _lines(self, value: Any, path: Path, open_at: tuple[str | int, ...] | None, gaps: Gaps) -> Iterator[Line]:
        members = dig(value, path)
        if members is None:
            return
        if not isinstance(members, list):
            gaps.append(CUT_OFF if CUT_OFF in gaps else unreadable(f'"{".".join(path)}" is not a list'))
            return
        if open_at and _within(open_at, path) and len(open_at) > len(path):
            members = members[: int(open_at[len(path)])]  # The line at the cut may have gone on.
        for member in members:
            if path != self.shape.paths["lines"]:
                yield self._question(member if isinstance(member, dict) else {}, member)
            elif not isinstance(member, dict):
                gaps.append(unreadable("a line is not an object"))
            elif line := self.line(member, gaps):
                yield line

    def line(self, member: Json, gaps: Gaps) -> Line | None:
        paths = self.shape.paths
        verdict = dig(member, paths["verdict"])
        confirmed = self.shape.default_confirmed if verdict is None else self.shape.verdicts.get(word(verdict))
        if confirmed is None:
            gaps.append(
                unreadable("a line has no verdict (for a system without any, set default_verdict)")
                if verdict is None
                else _no_meaning("unknown_verdict", f"the verdict {dumps(verdict)}", "confirm or ask")
            )
            return None
        if not confirmed:
            return self._question(member, dig(member, paths["text"]))
        unread = self._unread(member, self.known_in_line, in_line=True)
        sku = dig(member, paths["sku"])
        if sku is None and not unread:
            unread = [_unread_field(n) for n, v in _rest(member, self.known_in_line) if _text(v) in self.skus]
        gaps += unread
        if sku is None and unread:
            return None
        quantity, unit = self._amount(member)
        if quantity is None and not unread:
            gaps.append(unreadable(f"the confirmed line for {_text(sku) or 'no SKU'} has no readable quantity"))
        return Line(True, _text(sku), quantity, unit, _text(dig(member, paths["text"])))

    def _question(self, member: Json, text: object) -> Line:
        written = dig(member, self.shape.paths["candidates"]) or []
        candidates = tuple(filter(None, map(self._candidate, written if isinstance(written, list) else [written])))
        likeliest = self._candidate(dig(member, self.shape.paths["sku"]))
        return Line(False, likeliest, *self._amount(member), _text(text), candidates)

    def _amount(self, member: Json) -> tuple[float | None, str]:
        written, unit = dig(member, self.shape.paths["quantity"]), dig(member, self.shape.paths["unit"])
        if unit is not None and not isinstance(unit, str):
            return None, ""
        unit = _text(unit)
        if isinstance(written, str) and (both := re.fullmatch(rf"({NUMBER}) ?([^\W\d]+)", _text(written))):
            return (as_quantity(both[1]), both[2]) if unit in ("", both[2]) else (None, unit)
        return as_quantity(written), unit

    def _candidate(self, written: Any) -> str:
        """A candidate's SKU, also out of "SKU name" or an object."""
        text = _text(dig(written, self.shape.paths["sku"]) if isinstance(written, dict) else written)
        if not text or text in self.skus:
            return text
        starts = [text[: end.start()].lstrip("[(") for end in re.finditer(r"[\s:,|()\]]", text[:200])]
        bracketed = re.findall(r"[(\[]([^()\[\]]+)[)\]]", text[:200])
        return next((sku for sku in (*reversed(starts), *bracketed) if sku in self.skus), text)

    def _unread(self, value: Any, known: Json, in_line: bool = False) -> Gaps:
        """Order-like content in a place that the shape does not read."""
        if not isinstance(value, dict):
            return [_unread_field("")]
        return [
            _unread_field(name)
            for name, member in _rest(value, known)
            if self._is_order_like({name: member})
            and not (in_line and _text(member) in self.skus and word(name) not in self.order_words)
        ]

    def _is_order_like(self, value: Any) -> bool:
        if isinstance(value, dict):
            return any(
                (member not in (None, "", [], {}) and (word(name) in self.order_words or name in self.skus))
                or self._is_order_like(member)
                for name, member in value.items()
            )
        if isinstance(value, list):
            return any(map(self._is_order_like, value))
        return isinstance(value, str) and value in self.skus


def _unread_field(name: str) -> Finding:
    place = f'the order-like field "{name}"' if name else "a reply that is a bare list"
    return _no_meaning("unread_content", place, "lines, sku, quantity, ask_lists or ignore")


def _within(path: tuple[str | int, ...], outer: Path) -> bool:
    return path[: len(outer)] == outer


def _tree(paths: list[Path]) -> Json:
    """Paths as nested names; None marks the end of one."""
    firsts = {path[0] for path in paths if path}
    return {
        first: None if (first,) in paths else _tree([path[1:] for path in paths if path[:1] == (first,)])
        for first in firsts
    }


def _rest(value: Json, known: Json) -> Iterator[tuple[str, Any]]:
    """The fields that no known path reads."""
    for name, member in value.items():
        if name not in known or (known[name] and not isinstance(member, dict)):
            yield name, member
        elif known[name]:
            yield from _rest(member, known[name])
