"""Draws meanings with given hazards, and keeps those that the writer can put clearly."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from random import Random

from harness.catalog.items import Catalog, Item
from harness.hunting.hazards import FORM_SLOTS, HAZARDS, LINE_CHANGES, LINE_SLOTS, LONG_LIST, Slot
from harness.hunting.meaning import Hazard, Line, Meaning, Style, Unclear, require
from harness.hunting.naming import Namer
from harness.hunting.stock import Pairs, Stock
from harness.hunting.wording import wording_for
from harness.hunting.writer import Written, write

TRIES_ALONE = 150  # before a hazard counts as one that the catalog cannot carry
TRIES_TOGETHER = 12
MAX_REFUSALS = 200  # mixes in a row, before the catalog counts as exhausted
WORDINGS_WITHOUT_TEMPLATES = 3  # a hazard such as a typo takes its words from the catalog
REFUSAL = 0.1  # of a use, so that a wording which never works gives way to the others
UNUSED_WEIGHT = 5  # how much each wording not yet used adds to the chance of its hazard
SHARE_WITH_OPTIONS = 0.4  # in a shop that has them, most real orders do
MAX_LINES = 12
MAX_RELATIVES = 200
SMALL, MIDDLING = range(1, 13), range(13, 100)
ROUND = (10, 15, 20, 24, 25, 30, 40, 50, 60)
LARGE = (100, 100, 101, 120, 144, 150, 200, 250, 300, 365, 500, 750, 1000, 1200, 1500, 2000)
# These vary in more than their wording, so there is always a form that has not been used.
ENDLESS = ("several-lines", "long-list", "large-quantity", "number-words")
NEED_TWO_LINES = (
    "several-lines",
    "each",
    "options-for-all",
    "open-order-add",
    "open-order-remove",
    "follow-up-addition",
    "follow-up-that",
)
UNSETTLED = ("look-alike", "look-alike", "look-alike", "vague-quantity", "no-quantity", "unknown-size")
NEED_OPTIONS = frozenset(
    (
        "mixed-options",
        "options-for-some",
        "options-for-all",
        "option-correction",
        "open-order-options",
        "follow-up-options",
        "follow-up-option-swap",
    )
)


class Composer:
    def __init__(
        self,
        catalog: Catalog,
        seed: int,
        unsold: Collection[str] = (),
        without: Collection[str] = (),
        pairs: Pairs = (),
    ):
        self.random = Random(seed)
        self.wording = wording_for(catalog)
        self.namer = Namer(catalog, self.wording, unsold)
        self.stock = Stock(self.namer, self.random, pairs)
        self.without = frozenset(without)
        self._seen: set[str] = set()
        self._uses: dict[str, list[float]] = defaultdict(list)  # of each wording, by hazard
        self.available = [name for name in HAZARDS if name not in self.without and self.find([name], TRIES_ALONE)]
        self._uses.clear()

    def cover(self, room: int) -> Iterator[Written]:
        """Cases that between them have every hazard: one in each, or more where `room` cases would not do."""
        missing = list(self.available)
        while missing:
            names = [missing.pop(0)]
            written = self.find(names, TRIES_ALONE * 4)
            for partner in reversed(missing):
                if len(missing) - len(names) + 1 < room or len(names) == 3:
                    break
                if together := self.find([*names, partner], TRIES_TOGETHER):
                    names, written = [*names, partner], together
            if written:
                # A shape comes about by chance in other cases, but deserves one of its own where there is room.
                covered = written.tags if len(missing) >= room else names
                missing = [name for name in missing if name not in covered]
                room -= 1
                yield self.keep(written)

    def mixes(self) -> Iterator[Written]:
        """Cases of one to three hazards, for as long as new ones can be found."""
        refusals = 0
        while self.available and refusals < MAX_REFUSALS:
            weights = list(map(self.weight, self.available))
            names = self.random.choices(self.available, weights, k=self.random.choice((1, 2, 2, 3, 3)))
            if "options" in self.available and self.random.random() < SHARE_WITH_OPTIONS:
                names.insert(1, "options")
            names = list(dict.fromkeys(names))
            while names and not (written := self.compose(names)):
                names.pop()
            refusals = 0 if names else refusals + 1
            if written:
                yield written

    def weight(self, name: str) -> int:
        unused = sum(uses < 1 for uses in self._uses[name]) + (name in ENDLESS)
        return 1 + UNUSED_WEIGHT * unused

    def compose(self, names: Sequence[str], item: Item | None = None) -> Written | None:
        """A new case with these hazards, and about this item if one is given."""
        written = self.find(names, TRIES_TOGETHER, item)
        return written and self.keep(written)

    def write(self, meaning: Meaning) -> Written | None:
        written = write(self.namer, meaning)
        return written if written and self.without.isdisjoint(written.tags) else None

    def write_new(self, meaning: Meaning) -> Written | None:
        written = self.write(meaning)
        return written if written and written.identity not in self._seen else None

    def find(self, names: Sequence[str], tries: int = TRIES_TOGETHER, item: Item | None = None) -> Written | None:
        if _exclude_each_other(names):
            return None
        for attempt in range(tries):
            try:
                meaning = self._draw(names, item, wanted=attempt < TRIES_TOGETHER // 2)
            except Unclear:
                continue
            written = self.write_new(meaning)
            if written and set(names) <= set(written.tags):
                return written
            if len(names) == 1:
                self._count(meaning, REFUSAL)
        return None

    def keep(self, written: Written) -> Written:
        self._seen.add(written.identity)
        self._count(written.meaning, 1)
        self.stock.strike(written.confirmed)
        return written

    def _count(self, meaning: Meaning, use: float) -> None:
        for hazard in meaning.all_hazards:
            uses = self._uses[hazard.name]
            uses[hazard.wording % len(uses)] += use

    def _draw(self, names: Sequence[str], item: Item | None, wanted: bool) -> Meaning:
        if not NEED_OPTIONS.isdisjoint(names):
            names = list(dict.fromkeys([*names, "options"]))
        if "no-questions" in names and set(UNSETTLED).isdisjoint(names):
            names = [*names, self.random.choice(UNSETTLED)]
        if "open-order-several" in names and set(LINE_CHANGES).isdisjoint(names):
            names = [*names, self.random.choice(LINE_CHANGES)]
        item = item or self.stock.pick(names, wanted)
        if not item:
            raise Unclear
        hazards = [self.hazard(name, item) for name in names if HAZARDS[name] is not Slot.SHAPE]
        of_line = tuple(hazard for hazard in hazards if HAZARDS[hazard.name] in LINE_SLOTS)
        line = Line(item.sku, self.quantity(names), of_line)
        same_amount = "each" in names or "both" in names
        lines = [
            Line(other.sku, line.quantity if same_amount else self.quantity())
            for other in self._companions(names, item, wanted)
        ]
        if "options-for-all" in names:
            lines = [other._replace(hazards=of_line) for other in lines]
        if "open-order-several" in names and lines:
            lines[-1] = lines[-1]._replace(hazards=(self.hazard(self.random.choice(LINE_CHANGES), item),))
        if "heading" in names or same_amount:
            at = 0
        elif any(HAZARDS[name] in FORM_SLOTS for name in names):
            at = len(lines)
        else:
            at = self.random.randint(0, len(lines))
        lines.insert(at, line)
        style = Style(*(self.random.randrange(len(self.wording.styles[part])) for part in Style._fields))
        return Meaning(tuple(lines), tuple(hazard for hazard in hazards if hazard not in of_line), style)

    def hazard(self, name: str, item: Item) -> Hazard:
        """With the wording that has been used least."""
        uses = self._uses[name]
        if not uses:
            uses += [0] * (len(self.wording.hazards.get(name, ())) or WORDINGS_WITHOUT_TEMPLATES)
        wording = min(range(len(uses)), key=lambda at: uses[at] + self.random.random() / 2)
        other = self.random.choice(self.stock.pool())
        choose = {
            "options": self._options,
            "option-refused": self._refused_option,
            "option-correction": self._old_option,
            "follow-up-option-swap": self._old_option,
        }.get(name)
        options = choose(item) if choose else ()
        return Hazard(name, wording, self.random.choice(SMALL), other.sku, options)

    def _options(self, item: Item) -> tuple[str, ...]:
        listed = [option for option in self.stock.options_for(item) if not option.is_default]
        require(listed)
        # Options of a group, such as a milk, suit most items; a lone one, such as "no onion", suits few.
        negative = self.wording.names["negative_option"]
        weights = [2 if option.group else 0.05 if re.search(negative, option.name) else 1 for option in listed]
        drawn = self.random.choices(listed, weights, k=self.random.choice((1, 1, 2, 3, 5)))
        chosen = {option.group or option.name: option for option in drawn}.values()  # one of a group
        return tuple(self.random.choice((option.name, option.name, *option.aliases)) for option in chosen)

    def _old_option(self, item: Item) -> tuple[str]:
        """One that another of its group can replace."""
        grouped = [option.name for option in self.stock.options_for(item) if option.group and not option.is_default]
        require(grouped)
        return (self.random.choice(grouped),)

    def _refused_option(self, item: Item) -> tuple[str]:
        """One whose refusal leaves the plain item, and is no option itself."""
        listed, suitable = self.namer.catalog.options.listed, self.stock.options_for(item)
        require(suitable)
        option, negative = self.random.choice(suitable), self.wording.names["negative_option"]
        has_default = not option.group or any(one.is_default and one.group == option.group for one in listed)
        mentions = [one.name for one in listed if option.name in one.name]
        require(has_default and not option.is_default and not any(re.search(negative, name) for name in mentions))
        return (option.name,)

    def quantity(self, names: Sequence[str] = ()) -> float:
        if "large-quantity" in names:
            return self.random.choice(LARGE)
        if "one-in-words" in names:
            return 1
        if "fraction" in names or "half-in-words" in names:
            return self.random.randrange(10) + self.random.choice((0.5, 0.5, 0.25))
        if "dozens" in names:
            require(self.wording.numbers["dozens"])
            return int(self.random.choice(list(self.wording.numbers["dozens"])))
        (choices,) = self.random.choices((SMALL, ROUND, MIDDLING, LARGE), (28, 6, 6, 1))
        return self.random.choice(choices)

    def _companions(self, names: Sequence[str], item: Item, wanted: bool) -> list[Item]:
        """The items of the other lines."""
        if "mixed-options" in names or "options-for-some" in names:
            return [item]
        if relatives := self._relatives(names, item):
            return self.random.sample(relatives, min(len(relatives), self.random.randint(1, 2)))
        if "long-list" in names:
            count = self.random.randint(LONG_LIST, MAX_LINES) - 1
        elif any(name in NEED_TWO_LINES or HAZARDS[name] is Slot.OPEN_ORDER for name in names):
            count = self.random.choice((1, 1, 2, 3))
        else:
            count = self.random.choice((0, 0, 0, 0, 1, 2))
        others = dict.fromkeys(self.stock.pick(wanted=wanted) for _ in range(4 * count))
        return [other for other in others if other and other != item][:count]

    def _relatives(self, names: Sequence[str], item: Item) -> list[Item]:
        """The items with which this one can share a layout's words."""
        name = self.namer.exact(item)
        found: list[Item] = []
        if "options-for-all" in names:
            options = self.stock.options_for(item)
            takers = self.stock.pool(("options",))[:MAX_RELATIVES]
            found = [other for other in takers if self.stock.options_for(other) == options]
            require(len(found) > 1)
        elif "each" in names:
            found = [other for other in self.stock.pool()[:MAX_RELATIVES] if other.unit == item.unit]
        elif name and name.details and "heading" in names:
            fitting = self.namer.index.fitting(name.details[-1])[:MAX_RELATIVES]
            found = [other for other in fitting if name.details[-1] in self.namer.traits_of(other)]
        elif "both" in names or "name-heading" in names or ("several-lines" in names and self.random.random() < 0.3):
            found = self.namer.namesakes(self.namer.kind(item))[:MAX_RELATIVES]
        return [other for other in found if self.stock.may_accompany(other, item)]


def _exclude_each_other(names: Sequence[str]) -> bool:
    """A quick test, which saves drawing meanings that the writer would refuse."""
    slots = [HAZARDS[name] for name in names]
    forms = [slot for slot in slots if slot in FORM_SLOTS]
    if len(forms) > 1 or any(slots.count(slot) > 1 for slot in (*LINE_SLOTS, Slot.TYPING)):
        return True
    return bool(forms) and (Slot.CLAUSE in slots or (Slot.ASIDE in slots and forms != [Slot.LAYOUT]))
