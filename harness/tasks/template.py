"""Filling a prompt's slots, once: text that looks like a slot stays as the customer wrote it."""

import re

from harness.records import Prompt

HEADINGS = {"catalog": "Catalog", "rules": "Rules", "context": "About this customer", "input": "Message"}
SLOT = re.compile(r"\{\{\s*(catalog|rules|context|input)\s*\}\}")


class Template:
    def __init__(self, text: str, **fixed: str) -> None:
        """`fixed` holds the values that all cases share."""
        pieces = SLOT.split(text.rstrip())
        self.fixed = fixed
        # Each part is (text, slot, heading); a slot that the prompt lacks is appended under its heading.
        self.parts = [(before, slot, "") for before, slot in zip(pieces[::2], [*pieces[1::2], ""], strict=True)]
        self.parts += [("", slot, f"\n\n## {title}\n") for slot, title in HEADINGS.items() if slot not in pieces[1::2]]
        self._shared: dict[tuple[str, ...], tuple[str, int]] = {}

    def fill(self, **own: str) -> Prompt:
        slots = tuple(own)
        if slots not in self._shared:
            split = next(i for i, (_, slot, _) in enumerate(self.parts) if slot in own)
            self._shared[slots] = self._join(self.parts[:split], self.fixed) + self.parts[split][0], split
        shared, split = self._shared[slots]
        return Prompt(shared, self._join([("", *self.parts[split][1:]), *self.parts[split + 1 :]], self.fixed | own))

    @staticmethod
    def _join(parts: list[tuple[str, str, str]], values: dict[str, str]) -> str:
        return "".join(text + heading + values[slot] if values.get(slot) else text for text, slot, heading in parts)
