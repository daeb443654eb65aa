"""Masking all that comes in with a message and may be written to a file."""

import re
from collections.abc import Collection, Iterable, Iterator
from functools import cache
from itertools import chain
from pathlib import Path
from typing import Any

from harness.catalog.items import Catalog
from harness.files import digest
from harness.intake.masking.masker import Masker
from harness.intake.messages import Inbox, IncomingMessage, own_id
from harness.records import Case
from harness.suite.cases import messages_of
from harness.tasks.form import Row

# How the apps name an export after the other party, which may be a group and so no sender.
NAMED_AFTER_A_PARTY = re.compile(r"(?i)whatsapp[ _-]chat[ _]|chats?[ _]with[ _]|님과")


class Privacy:
    def __init__(self, inbox: Inbox, catalog: Catalog | None, worded: Collection[str]) -> None:
        """`worded` are the answer's columns that may repeat a customer's words."""
        cases = [message.case for message in inbox.messages]
        goods = _goods(catalog) if catalog else ()
        aliases = (text for case in cases for pair in (case.aliases or {}).items() for text in pair)
        texts = {text for case in cases for text in messages_of(case)}
        self._masker = Masker(inbox.senders, chain(goods, aliases), texts, inbox.staff)
        self._worded = worded
        self.counts = self._masker.counts
        self.text = cache(self._masker.mask)  # A message comes again among the turns of later ones, and counts once.

    def file_name(self, name: Path, ids: Iterable[str]) -> Path:
        """The name as a sheet and the timeline may repeat it. One that is personal is made anew from the ids."""
        if NAMED_AFTER_A_PARTY.search(name.stem) or self._masker.is_personal(name.stem):
            return name.with_stem(f"messages-{digest(ids)[:6]}")
        return name

    def mask(self, message: IncomingMessage) -> IncomingMessage:
        if message.case.is_generated:  # No person wrote it, and its numbers are part of the test.
            return message
        answers = [[self._row(row) for row in rows] for rows in message.answers]
        return message._replace(case=self._case(message.case), answers=answers)

    def _row(self, row: Row) -> Row:
        return {name: self.text(cell) if name in self._worded else cell for name, cell in row.items()}

    def _case(self, case: Case) -> Case:
        masked = case._replace(
            input=self.text(case.input),
            turns=case.turns and [turn | {"text": self.text(turn["text"])} for turn in case.turns],
            then=tuple(map(self.text, case.then)),
            tags=tuple(dict.fromkeys(map(self.text, case.tags))),
            note=self.text(case.note),
            draft=case.draft and self.text(case.draft),
            history=self._within(case.history),
            open_order=self._within(case.open_order),
            extra=self._within(case.extra),
        )
        if case.id != own_id(case):
            if not self._masker.is_personal(case.id):
                return masked
            self.counts["id"] += 1
        return masked._replace(id=own_id(masked))

    def _within(self, value: Any, field: str = "") -> Any:
        """Every text and number in a JSON value. A field's name is evidence, as in "phone": "2025550123"."""
        if isinstance(value, dict):
            return {name: member if name == "sku" else self._within(member, name) for name, member in value.items()}
        if isinstance(value, list):
            return [self._within(member, field) for member in value]
        if type(value) not in (str, int):
            return value
        label = " ".join(re.findall(r"[^\W\d_]+", field))
        masked = self.text(f"{label}: {value}").partition(": ")[2]
        return value if masked == str(value) else masked


def _goods(catalog: Catalog) -> Iterator[str]:
    for item in catalog.items.values():
        yield from (item.sku, item.name, item.unit, item.pack, *item.aliases, *item.attributes)
    for option in catalog.options.listed:
        yield from (option.name, *option.aliases)
