"""From a meaning to a case and its key entry. What could be read two ways is refused, not written."""

import re
from typing import NamedTuple

from harness.catalog.units import known_unit
from harness.files import dumps
from harness.hunting.hazards import (
    FOLLOW_UP_HAZARDS,
    FORM_SLOTS,
    HAZARDS,
    LARGE_QUANTITY,
    LINE_CHANGES,
    LONG_LIST,
    OPEN_ORDER_HAZARDS,
    Slot,
)
from harness.hunting.meaning import Hazard, Line, Meaning, Unclear, in_slot, require
from harness.hunting.naming import Namer, differences
from harness.hunting.orders import is_about_its_item, keep_apart, laid_out, listed
from harness.hunting.phrases import Phrase
from harness.hunting.wording import BREAK, join_sentences
from harness.records import Json

INTENT_OF_ASIDE = {"question-beside": "inquiry", "cancel-beside": "cancel"}
# These come last, so that a remark on the order cannot be taken for one on them.
OTHER_BUSINESS = ("question-beside", "plan-beside", "cancel-beside", "instruction")
# Of the hazards that decide a message's form, those whose line may have options, which must then survive.
WITH_OPTIONS = (OPEN_ORDER_HAZARDS | FOLLOW_UP_HAZARDS) - {"follow-up-attribute", "follow-up-quantity"}
# Spaces that can go without joining two numbers, or two English words.
NEEDLESS_SPACE = re.compile(r"(?<=[가-힣]) (?=\w)|(?<=\w) (?=[가-힣])|(?<=[^\W\d][,.]) ")
NUMBER_AND_WORD = re.compile(r"(?<![\w.])\d+ ([a-z]{3,}|kg)")


def identity_of(case: Json) -> str:
    """Equal for two cases that a model cannot tell apart."""
    return dumps([value for field, value in case.items() if field != "tags"])


class Written(NamedTuple):
    meaning: Meaning
    case: Json
    entry: Json
    opening: Meaning | None = None  # of a conversation: its first message alone

    @property
    def tags(self) -> list[str]:
        return list(self.case["tags"])

    @property
    def turns(self) -> int:
        return 1 + len(self.case.get("then", ()))

    @property
    def identity(self) -> str:
        return identity_of(self.case)

    @property
    def length(self) -> tuple[int, int]:
        """In words, and in characters."""
        text = " ".join([self.case["input"], *self.case.get("then", ())])
        return len(text.split()), len(text)

    @property
    def confirmed(self) -> list[str]:
        """The SKUs that the customer orders in so many words."""
        lines = [] if "open_order" in self.case else self.entry["lines"]
        return [line["sku"] for line in lines if line["verdict"] == "confirm"]


def write(namer: Namer, meaning: Meaning) -> Written | None:
    try:
        return _Writer(namer, meaning).write()
    except Unclear:
        return None


class _Writer:
    def __init__(self, namer: Namer, meaning: Meaning) -> None:
        self.namer, self.wording, self.meaning = namer, namer.wording, meaning
        self.changes = [in_slot(line.hazards, Slot.OPEN_ORDER) for line in meaning.lines]
        self.lines = list(map(Line.without, meaning.lines, self.changes))
        self.phrases = [self._phrase(line) for line in self.lines]
        asides = (hazard for hazard in meaning.hazards if HAZARDS[hazard.name] is Slot.ASIDE)
        self.asides = sorted(asides, key=lambda aside: aside.name in OTHER_BUSINESS)
        self.other_phrases: list[Phrase] = []
        self.opening: Meaning | None = None

    def write(self) -> Written:
        first_change = tuple(filter(None, self.changes))[:1]
        form = in_slot(self.meaning.hazards + first_change, *FORM_SLOTS)
        if not form or HAZARDS[form.name] is Slot.LAYOUT:
            case, entry = self._order(form)
        else:
            require(not self.asides)
            writers = {
                Slot.NO_ORDER: self._no_order,
                Slot.OPEN_ORDER: self._open_order,
                Slot.CONVERSATION: self._conversation,
            }
            case, entry = writers[HAZARDS[form.name]](form)
        keep_apart(self.phrases, self.other_phrases)
        case["input"] = join_sentences(case["input"])
        if typing := in_slot(self.meaning.hazards, Slot.TYPING):
            self._retype(typing, case, entry)
        return Written(self.meaning, {**case, "tags": self._tags(form), "origin": "generated"}, entry, self.opening)

    def _phrase(self, line: Line, hazard: Hazard | None = None) -> Phrase:
        return Phrase(self.namer, line, self.meaning.style, hazard)

    def _about(self, line: Line, hazard: Hazard) -> Phrase:
        """The source of the fields in a template that is a whole sentence."""
        self.other_phrases.append(self._phrase(line, hazard))
        return self.other_phrases[-1]

    def _sentence(self, line: Line, hazard: Hazard) -> str:
        """A hazard's own template, which must show whatever else is hard about the line."""
        phrase, template = self._about(line, hazard), self.wording.template(hazard)
        require(_is_settled(phrase) and "total-measure" not in phrase.hazard_names)
        require(not phrase.options or hazard.name in WITH_OPTIONS)
        require(sum(other.sku == line.sku for other in self.lines) == 1)  # or its name would not say which
        require(all(_shows(template, HAZARDS[name]) for name in phrase.hazard_names - {"options"}))
        return phrase.fill(template)

    def _order(self, layout: Hazard | None) -> tuple[Json, Json]:
        text, lines = laid_out(self.phrases, layout) if layout else listed(self.phrases, self.meaning.style)
        intents = ["order"]
        for aside in self.asides:
            text = self.wording.fill(self.wording.template(aside), self._about(self.lines[-1], aside), message=text)
            if aside.name in INTENT_OF_ASIDE:
                intents.append(INTENT_OF_ASIDE[aside.name])
            elif aside.name == "reference-beside":
                lines.append({"verdict": "ask"})
            elif aside.name == "no-questions":
                require(any(line["verdict"] == "ask" for line in lines))
        return {"input": text}, {"intent": intents if len(intents) > 1 else "order", "lines": lines}

    def _no_order(self, hazard: Hazard) -> tuple[Json, Json]:
        require(len(self.phrases) == 1)
        text = self._sentence(self.lines[0], hazard)
        if hazard.name == "reference":  # It asks, whatever the history holds: the customer may have phoned since.
            return {"input": text, "history": self._standing(self.meaning.lines)}, _entry("order", [{"verdict": "ask"}])
        return {"input": text}, _entry("other" if hazard.name == "chatter" else hazard.name, [])

    def _open_order(self, hazard: Hazard) -> tuple[Json, Json]:
        """The message is about the lines that have a change. The others stand, and must still stand afterwards."""
        texts, before, after = [], [], []
        for line, change in zip(self.lines, self.changes, strict=True):
            if change:
                texts.append(self._sentence(line, change))
            else:
                require(all(one.name == "options" for one in line.hazards))
            was, becomes = self._changed(line, change) if change else ([line], [line])
            before += was
            after += becomes
        if len(texts) > 1:
            for change in filter(None, self.changes):
                is_only_change = re.search(self.wording.names["only_change"], self.wording.template(change))
                require(change.name in LINE_CHANGES and not is_only_change)
        require(before and after)
        turn = hazard.number % len(before)  # so that the order is not always in the message's sequence
        case = {"input": BREAK.join(texts), "open_order": self._standing((*before[turn:], *before[:turn]))}
        if intent := {"open-order-cancel": "cancel", "open-order-question": "inquiry"}.get(hazard.name):
            return case, _entry(intent, [])
        return case, _entry("change", [self._phrase(one).key_line() for one in after])

    def _changed(self, line: Line, change: Hazard) -> tuple[list[Line], list[Line]]:
        """What the open order has in this line's place, before the message and after it."""
        earlier = line._replace(quantity=change.number)
        match change.name:
            case "open-order-quantity":
                require(earlier != line)
                return [earlier], [line]
            case "open-order-more":
                return [earlier], [line._replace(quantity=change.number + line.quantity)]
            case "open-order-less":
                return [line._replace(quantity=line.quantity + change.number)], [line]
            case "open-order-size":
                return [self._in_another_size(line, change)], [line]
            case "open-order-options":
                return [self._without_options(line)], [line]
            case "open-order-add":
                return [], [line]
            case "open-order-remove":
                return [line], []
            case "open-order-swap":
                return [Line(change.sku, change.number)], [line]
        return [line], [line]

    def _standing(self, lines: tuple[Line, ...]) -> list[Json]:
        keyed = (self._phrase(line).key_line() for line in lines)
        return [{name: line[name] for name in ("sku", "quantity", "options") if name in line} for line in keyed]

    def _without_options(self, line: Line) -> Line:
        require([hazard.name for hazard in line.hazards] == ["options"])
        return line._replace(hazards=())

    def _in_another_size(self, line: Line, hazard: Hazard) -> Line:
        """The line as it was before one attribute changed. No other line may be of its kind."""
        phrase = self._about(line, hazard)
        goods, rival, family = phrase.goods, phrase.rival, self.namer.family
        require(differences(goods, rival) == 1 and (goods.name, goods.unit) == (rival.name, rival.unit))
        require(phrase.rival_item and sum(family(other.goods) == family(goods) for other in self.phrases) == 1)
        return phrase.meant._replace(sku=rival.sku)

    def _conversation(self, hazard: Hazard) -> tuple[Json, Json]:
        """The meaning is what stands at the end. The first message falls short of it in its last line."""
        *others, line = self.lines
        texts = self._sentence(line, hazard).split(BREAK)
        require(all(map(_is_settled, self.phrases)))
        final = _entry("order", [phrase.key_line() for phrase in self.phrases])
        if hazard.name == "earlier-turns":
            require(not others)
            turns = [{"role": "customer", "text": texts[0]}, {"role": "shop", "text": texts[1]}]
            return {"turns": turns, "input": texts[2]}, final
        require(not others or hazard.name == "follow-up-thanks" or is_about_its_item(self.wording.template(hazard)))
        require(hazard.number != line.quantity)
        self.opening = Meaning((*others, *self._at_first(hazard)), style=self.meaning.style)
        phrases = [self._phrase(one) for one in self.opening.lines]
        require(phrases)
        first, later = listed(phrases, self.meaning.style), [final]
        keep_apart(phrases, [])
        if hazard.name == "follow-up-attribute":  # The answer gives only the details, so the name must be said.
            require(phrases[-1].item == self.phrases[-1].kind)
        if hazard.name == "follow-up-that":
            added = self._phrase(line._replace(quantity=hazard.number)).key_line()
            later.insert(0, _entry("order", [*final["lines"][:-1], added]))
        return {"input": first.text, "then": texts}, {**_entry("order", first.lines), "then": later}

    def _at_first(self, hazard: Hazard) -> list[Line]:
        """What the first message of a conversation has in the place of the last line."""
        line = self.meaning.lines[-1]
        match hazard.name:
            case "follow-up-attribute":
                return [line._replace(hazards=(Hazard("look-alike"),))]
            case "follow-up-quantity":
                return [line._replace(hazards=(Hazard("no-quantity"),))]
            case "follow-up-correction":
                return [line._replace(quantity=hazard.number)]
            case "follow-up-more":
                return [line._replace(quantity=self._about(line, hazard).part)]
            case "follow-up-less":
                return [line._replace(quantity=line.quantity + hazard.number)]
            case "follow-up-size":
                return [self._in_another_size(line, hazard)]
            case "follow-up-options":
                return [self._without_options(line)]
            case "follow-up-option-swap":
                return [self._about(line, hazard).with_old_option]
            case "follow-up-removal":
                other = Line(hazard.sku, hazard.number)
                return [line, other] if hazard.number % 2 else [other, line]
            case "follow-up-swap":
                return [Line(hazard.sku, hazard.number)]
            case "follow-up-thanks":
                return [line]
        return []

    def _retype(self, hazard: Hazard, case: Json, entry: Json) -> None:
        def retyped(text: str) -> str:
            return text.upper() if hazard.name == "capitals" else _run_together(text)

        if hazard.name == "capitals":
            require(self.wording.grammar["has_capitals"])
        else:  # Run together, "커터칼 이십 개" could be ten knives, and a code could swallow a count.
            require(not any(one.name in ("number-words", "item-code", "no-unit") for one in self.meaning.all_hazards))
        require(retyped(case["input"]) != case["input"])
        case["input"] = retyped(case["input"])
        for line in entry["lines"]:
            if "text" in line and (text := retyped(line.pop("text"))) in case["input"]:
                line["text"] = text

    def _tags(self, form: Hazard | None) -> list[str]:
        names = {hazard.name for hazard in self.meaning.all_hazards}
        if not form or HAZARDS[form.name] is Slot.LAYOUT:
            names |= self._shapes()
        if sum(map(bool, self.changes)) > 1:
            names.add("open-order-several")
        return [name for name in HAZARDS if name in names]

    def _shapes(self) -> set[str]:
        lines = self.meaning.lines
        certain = [phrase for phrase in self.phrases if phrase.key_line()["verdict"] == "confirm"]
        names = [self.namer.exact(phrase.goods) for phrase in certain if "item-code" not in phrase.hazard_names]
        shapes = {
            "exact": len(lines) == 1 and not self.meaning.all_hazards,
            "look-alike-settled": any(name and name.details for name in names),
            "several-lines": 1 < len(lines) < LONG_LIST,
            "long-list": len(lines) >= LONG_LIST,
            "mixed-options": len({line.sku for line in lines}) < len(lines),
            "fraction": any(phrase.meant.quantity % 1 for phrase in certain),
            "large-quantity": any(phrase.meant.quantity >= LARGE_QUANTITY for phrase in certain),
        }
        return {name for name, holds in shapes.items() if holds}


def _is_settled(phrase: Phrase) -> bool:
    return not phrase.clause and phrase.key_line()["verdict"] == "confirm"


def _shows(template: str, slot: Slot) -> bool:
    """Whether the template has the words that a hazard in this slot changes."""
    has_item, has_amount = "{item" in template, "{amount" in template
    shown = {Slot.NAME: has_item, Slot.NUMBER: has_amount}.get(slot, has_item and has_amount)
    return shown or "{line" in template


def _run_together(text: str) -> str:
    text = NEEDLESS_SPACE.sub("", text)
    return NUMBER_AND_WORD.sub(lambda found: found[0].replace(" ", "") if known_unit(found[1]) else found[0], text)


def _entry(intent: str, lines: list[Json]) -> Json:
    return {"intent": intent, "lines": lines}
