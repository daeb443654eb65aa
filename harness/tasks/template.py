"""A prompt with slots, split where the part that all cases share ends."""

import re
from functools import cache
from typing import NamedTuple

from harness.files import dumps
from harness.records import Case, Message
from harness.suite.contents import Suite

HEADINGS = {"catalog": "Catalog", "rules": "Rules", "context": "About this customer", "input": "Message"}
SLOT = re.compile(r"\{\{\s*(catalog|rules|context|open_order|input)\s*\}\}")


class Part(NamedTuple):
    text: str
    slot: str  # what follows the text
    heading: str = ""  # before the slot's value, if it has one


class Template:
    """A prompt whose slots are filled once: text that looks like a slot stays as the customer wrote it."""

    def __init__(self, suite: Suite, default: str, **fixed: str) -> None:
        """`fixed` holds the values that all cases share."""
        pieces = SLOT.split((suite.system or suite.prompt or default).rstrip())
        self.slots, self.is_system = pieces[1::2], bool(suite.system)
        self.fixed = fixed | {"rules": suite.rules}
        # A slot that a prompt lacks is appended, but never to a system prompt.
        self.parts = [Part(before, slot) for before, slot in zip(pieces[::2], [*self.slots, ""], strict=True)]
        lacking = () if self.is_system else (slot for slot in HEADINGS if slot not in self.slots)
        self.parts += [Part("", slot, f"\n\n## {HEADINGS[slot]}\n") for slot in lacking]
        self._split = cache(self._split_at)

    def fill(self, case: Case, advice: str = "", **own: str) -> Message:
        """For a conversation it is a system message, without the customer's words. `advice` joins the context."""
        is_apart = self.is_system or case.turns or case.then
        own["context"] = self._context(case, advice) if case.aliases or case.history or case.open_order else advice
        own["input"] = "" if is_apart else case.input
        own["open_order"] = dumps(case.open_order) if case.open_order else "[]"
        shared, rest = self._split(*own)
        return Message("system" if is_apart else "user", self._join(rest, self.fixed | own), shared)

    def _split_at(self, *own: str) -> tuple[str, list[Part]]:
        """The text before the first of these slots, and the parts from there on."""
        split = next((at for at, part in enumerate(self.parts) if part.slot in own), len(self.parts) - 1)
        shared = self._join(self.parts[:split], self.fixed) + self.parts[split].text
        return shared, [self.parts[split]._replace(text=""), *self.parts[split + 1 :]]

    def _context(self, case: Case, advice: str) -> str:
        known = {"Names that this customer has used for items": case.aliases, "Earlier orders": case.history}
        known["Open order"] = None if "open_order" in self.slots else case.open_order
        return "\n".join([*(f"{title}: {dumps(value)}" for title, value in known.items() if value), advice]).strip()

    @staticmethod
    def _join(parts: list[Part], values: dict[str, str]) -> str:
        return "".join([text + head + values[slot] if values.get(slot) else text for text, slot, head in parts])
