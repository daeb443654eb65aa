"""A hunt's messages: as many hazards as one can carry, chosen for the pairs that no earlier message had.

A call costs the same however much it tests, and shrinking finds the short form afterwards.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence

from harness.catalog.items import Item
from harness.hunting.agenda import Task, agenda
from harness.hunting.composer import MAX_REFUSALS, Composer
from harness.hunting.coverage import Coverage
from harness.hunting.hazards import FORM_SLOTS, HAZARDS, LINE_CHANGES, WORDING_SLOTS, Slot
from harness.hunting.meaning import Hazard, Line, Meaning, Unclear
from harness.hunting.writer import Written

# The kinds of message, in turn. Some weaknesses show only in a short one, or in one that is no new order.
ROTA = ("list", "form", "short", "list", "form", "changes", "list", "form", "short", "list", "form", "list", "form")
LIST_LENGTHS = (3, 3, 4, 4, 4, 5, 5, 5, 9)
FORM_LENGTHS = (1, 2, 3, 3, 4)
FURTHER_CHANGES = (0, 1, 1, 2, 2)  # to an open order
OPENINGS = 3  # drawn for each message, of which the newest is kept
CHOICES = 10  # drawn for each step
MAX_DELAYS = 4  # of a task that fits no message
SHARE_SIMILAR = 0.25  # of the items drawn for a further line
SHARE_FROM_AGENDA = 0.55  # of further lines, while it lasts
SHARE_PLAIN = 0.15  # of further lines
SHARE_WITH_OPTIONS = 0.4
SHARE_WITH_SECOND_HAZARD = 0.5
SHARE_RETYPED = 0.12

Change = tuple[Meaning, int]  # and the line that changed


class Packer:
    """`is_known` says whether a meaning holds a cause that is already found, and would only hide any other."""

    def __init__(self, composer: Composer, is_known: Callable[[Meaning], bool]) -> None:
        self.composer, self.random, self.is_known = composer, composer.random, is_known
        self.coverage = Coverage(composer.namer)
        self.agenda = agenda(composer.stock, composer.available)
        self.put_off: Counter[Task] = Counter()
        self.line_hazards = self._available(*WORDING_SLOTS)
        self.asides, self.typings = self._available(Slot.ASIDE), self._available(Slot.TYPING)
        self.changes = [name for name in LINE_CHANGES if name in composer.available]
        self.forms = self._available(*FORM_SLOTS)
        self.openings = self._available(Slot.SHAPE, Slot.ASIDE, *WORDING_SLOTS)

    def _available(self, *slots: Slot) -> list[str]:
        return [name for name in self.composer.available if HAZARDS[name] in slots]

    def messages(self, rota: Sequence[str] = ROTA) -> Iterator[Written]:
        """For as long as new ones can be found."""
        refusals = turn = 0
        while self.openings and refusals < MAX_REFUSALS:
            written = self._message(rota[turn % len(rota)])
            turn += 1
            refusals = 0 if written else refusals + 1
            if written:
                self.coverage.add(written.meaning)
                yield self.composer.keep(written)

    def _message(self, kind: str) -> Written | None:
        written = self._opening({"form": self.forms, "changes": self.changes}.get(kind) or self.openings)
        if not written or kind == "plain":
            return written
        if "open_order" in written.case:
            written = self._lengthened(written, len(written.meaning.lines) + self.random.choice(FURTHER_CHANGES))
        elif kind != "short":
            written = self._lengthened(written, self.random.choice(LIST_LENGTHS if kind == "list" else FORM_LENGTHS))
        for at in range(len(written.meaning.lines)):
            if self.random.random() < SHARE_WITH_SECOND_HAZARD:
                written = self._newest(written, self._line_hazards(written.meaning, at))
        for _ in range(self.random.choice((1, 1, 2) if kind == "list" else (0, 0, 1))):
            written = self._newest(written, self._message_hazards(written.meaning, self.asides))
        if self.random.random() < SHARE_RETYPED:
            written = self._newest(written, self._message_hazards(written.meaning, self.typings))
        return written

    def _lengthened(self, written: Written, length: int) -> Written:
        while len(written.meaning.lines) < length:
            is_due = _is_a_list(written.meaning) and self.agenda and self.random.random() < SHARE_FROM_AGENDA
            longer = self._with_next_task(written) if is_due else written
            if longer is written:
                longer = self._newest(written, self._further_lines(written.meaning))
            if longer is written:
                break
            written = longer
        return written

    def _with_next_task(self, written: Written) -> Written:
        """A task that does not fit this message waits for another."""
        task, meaning = self.agenda.pop(), written.meaning
        changes = []
        for _ in range(OPENINGS):
            if line := self._with(Line(task.sku, 0), [task.hazard]):
                if task.wording is not None:
                    line = line._replace(hazards=(line.hazards[0]._replace(wording=task.wording),))
                changes.append(_inserted(meaning, self.random.randint(0, len(meaning.lines)), line))
        longer = self._newest(written, changes)
        if longer is written and self.put_off[task] < MAX_DELAYS:
            self.put_off[task] += 1
            self.agenda.insert(max(len(self.agenda) - CHOICES, 0), task)
        return longer

    def _opening(self, names: list[str]) -> Written | None:
        """A message with one hazard, most likely one that has wordings left to use."""
        chosen = self.random.choices(names, [self.composer.weight(name) ** 2 for name in names])
        with_options = [*chosen, "options"] if "options" in self.line_hazards else chosen
        found = []
        for _ in range(OPENINGS):
            hazards = with_options if self.random.random() < 0.5 else chosen
            written = self.composer.find(list(dict.fromkeys(hazards)))
            if written and not self.is_known(written.meaning):
                found.append(written)
        return max(found, key=self._novelty, default=None)

    def _novelty(self, written: Written) -> float:
        return max(self.coverage.novelty(written.meaning, at) for at in range(len(written.meaning.lines)))

    def _newest(self, written: Written, changes: Iterable[Change]) -> Written:
        """The change that covers most and can be put clearly, or else the message as it was."""
        for meaning, _ in sorted(changes, key=lambda change: -self.coverage.novelty(*change)):
            if not self.is_known(meaning) and (changed := self.composer.write_new(meaning)):
                return changed
        return written

    def _further_lines(self, meaning: Meaning) -> Iterator[Change]:
        slots = {HAZARDS[hazard.name] for hazard in meaning.all_hazards}
        if Slot.NO_ORDER in slots or Slot.LAYOUT in slots:
            return
        names = self._hazards_for_a_line(slots)
        for _ in range(CHOICES):
            chosen = [self.random.choice(names)] if names else []
            # A conversation goes on about its last line.
            at = self.random.randrange(len(meaning.lines) + (Slot.CONVERSATION not in slots))
            item = self._item(chosen, beside=meaning.lines[max(at - 1, 0)])
            if item and (line := self._with(Line(item.sku, 0), chosen)):
                yield _inserted(meaning, at, line)

    def _hazards_for_a_line(self, slots: set[Slot]) -> list[str]:
        chance = self.random.random()
        if chance < SHARE_PLAIN:
            return []
        if Slot.OPEN_ORDER in slots:
            return self.changes
        return ["options"] if "options" in self.line_hazards and chance > 1 - SHARE_WITH_OPTIONS else self.line_hazards

    def _item(self, names: list[str], beside: Line) -> Item | None:
        stock = self.composer.stock
        similar = stock.similar(beside.sku)
        if similar and self.random.random() < SHARE_SIMILAR:
            return self.random.choice(similar)
        return stock.pick(names, wanted=self.random.random() < 0.8)

    def _line_hazards(self, meaning: Meaning, at: int) -> Iterator[Change]:
        line = meaning.lines[at]
        taken = {HAZARDS[hazard.name] for hazard in line.hazards}
        if not _is_a_list(meaning):
            taken.add(Slot.CLAUSE)
        stock = self.composer.stock
        names = [name for name in self.line_hazards if HAZARDS[name] not in taken and stock.suits(line.sku, name)]
        for name in self.random.sample(names, min(len(names), CHOICES // 2)):
            if harder := self._with(line, [name]):
                yield meaning._replace(lines=(*meaning.lines[:at], harder, *meaning.lines[at + 1 :])), at

    def _with(self, line: Line, names: list[str]) -> Line | None:
        """The line with these hazards too, and a quantity that suits them all."""
        try:
            hazards = (*line.hazards, *(self._hazard(name, line) for name in names))
            return Line(line.sku, self.composer.quantity([hazard.name for hazard in hazards]), hazards)
        except Unclear:
            return None

    def _hazard(self, name: str, line: Line) -> Hazard:
        return self.composer.hazard(name, self.composer.namer.catalog.items[line.sku])

    def _message_hazards(self, meaning: Meaning, names: list[str]) -> Iterator[Change]:
        taken = {hazard.name for hazard in meaning.hazards}
        names = [name for name in names if name not in taken]
        for name in self.random.sample(names, min(len(names), CHOICES // 2)):
            harder = meaning._replace(hazards=(*meaning.hazards, self._hazard(name, meaning.lines[-1])))
            yield harder, len(meaning.lines) - 1


def _is_a_list(meaning: Meaning) -> bool:
    return all(HAZARDS[hazard.name] not in FORM_SLOTS for hazard in meaning.all_hazards)


def _inserted(meaning: Meaning, at: int, line: Line) -> Change:
    return meaning._replace(lines=(*meaning.lines[:at], line, *meaning.lines[at:])), at
