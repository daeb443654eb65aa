"""One line of a meaning in words. The properties of a `Phrase` are the fields that templates use."""

import re
from collections.abc import Sequence
from functools import cached_property

from harness.catalog.items import Item
from harness.catalog.options import Option
from harness.catalog.units import is_divisible, pack_of
from harness.hunting.amounts import UNCERTAIN, Amount, amount_of, pack_contents, selling_unit
from harness.hunting.hazards import Slot
from harness.hunting.index import terms
from harness.hunting.meaning import Hazard, Line, Style, Unclear, in_slot, require
from harness.hunting.naming import MAX_CANDIDATES, Name, Namer
from harness.hunting.wording import nth
from harness.records import Json

UNKNOWN = ("unknown-item", "unknown-size")


class Phrase:
    """`hazard` is the one whose template is being filled, and gives the other number and the other item."""

    def __init__(self, namer: Namer, line: Line, style: Style, hazard: Hazard | None = None) -> None:
        self.namer, self.wording, self.meant, self.style = namer, namer.wording, line, style
        self.goods = namer.catalog.items[line.sku]
        self.naming = in_slot(line.hazards, Slot.NAME)
        self.clause = in_slot(line.hazards, Slot.CLAUSE)
        self.hazard = hazard or self.clause or Hazard("exact")
        self.hazard_names = {hazard.name for hazard in line.hazards}
        self.mentioned: list[Item] = []  # other items that the words have named

    def fill(self, template: str) -> str:
        return self.wording.fill(template, self)

    def write(self) -> str:
        """The line, and after a break any sentence that follows the order."""
        if "total-measure" in self.hazard_names:  # Beside a size or another amount, it could be taken for a size.
            require(not (self.naming or self.clause or self.name.details))
        if not self.clause:
            return self.line
        require(self.hazard_names.isdisjoint(UNCERTAIN + UNKNOWN))
        if self.clause.name == "no-quantity":
            require(not in_slot(self.meant.hazards, Slot.UNIT, Slot.NUMBER))
        return self.fill(self.wording.template(self.clause))

    def key_line(self, text: str = "") -> Json:
        line: Json = {"text": text} if text else {}
        has_quantity = self.hazard_names.isdisjoint(("no-quantity", *UNCERTAIN, *UNKNOWN))
        if has_quantity and len(self.candidates) == 1:
            line |= {"verdict": "confirm", "sku": self.goods.sku, "quantity": self.meant.quantity}
            line |= {"unit": self.goods.unit} if self.goods.unit else {}
        else:
            line["verdict"] = "ask"
            if 0 < len(self.candidates) <= MAX_CANDIDATES:
                line["candidates"] = sorted(item.sku for item in self.candidates)
            line |= {"quantity": self.meant.quantity} if has_quantity else {}
        return line | ({"options": self.options} if self.options else {})

    @property
    def candidates(self) -> list[Item]:
        if "look-alike" in self.hazard_names:
            return self.namer.look_alikes(self._vague_name, self.goods.unit, self.namer.family(self.goods))
        return [self.goods] if self.hazard_names.isdisjoint(UNKNOWN) else []

    @property
    def options(self) -> list[str]:
        found = map(self.namer.catalog.options.find, self.naming.options if self.naming else ())
        return [option.name for option in found if option]

    # The item

    @cached_property
    def item(self) -> str:
        hazard = self.naming
        if not hazard:
            return self._words_for(self.goods)
        if hazard.name == "item-code":
            require(not self.goods.sku.isdigit() or "{kind}" in self.wording.template(hazard))
            require(len(self.goods.sku) <= 14 and not self.goods.sku.isalpha())
            return self._by_code(self.goods, hazard.wording)
        if hazard.name == "options":
            options = self.wording.lines["between_options"].join(hazard.options)
            item = self._words_for(self.goods)
            return self.wording.fill(self.wording.template(hazard), self, item=item, options=options)
        if hazard.name == "short-size":
            size = self.namer.short_size(self.goods, self.name)
            require(size and selling_unit(self.goods, self.wording))
            return self.wording.fill(self.wording.template(hazard), kind=self.name.kind, size=size)
        return self.say(self._other_name(hazard))

    def _other_name(self, hazard: Hazard) -> Name:
        if hazard.name == "look-alike":
            return self._vague_name
        if hazard.name == "alias":
            return nth(self.namer.aliases(self.goods), hazard.wording)
        if hazard.name == "typo":
            return self.name._replace(kind=nth(self.namer.misspellings(self.name.kind), hazard.wording))
        if hazard.name == "full-name":
            details = tuple(dict.fromkeys([*self.namer.traits_of(self.goods), *self.name.details]))
            require(len(details) > len(self.name.details))
            return self.name._replace(details=details)
        if hazard.name == "size-respelt":
            return nth(self.namer.respellings(self.goods, self.name), hazard.wording)
        if hazard.name == "unknown-size":
            if unknown := self.namer.unknown_size(self.name, step=1 + hazard.wording):
                return unknown
            raise Unclear
        stranger = self.wording.template(hazard)
        require(not any(map(self.namer.index.fitting, stranger.split())))
        return Name(stranger)

    @cached_property
    def _vague_name(self) -> Name:
        return nth(self.namer.vague(self.goods), (self.naming or self.hazard).wording)

    @property
    def name(self) -> Name:
        if name := self.namer.exact(self.goods):
            return name
        raise Unclear

    def say(self, name: Name) -> str:
        if not name.details:
            return name.kind
        template = nth(self.wording.styles["name"], self.style.name)
        return self.wording.fill(template, kind=name.kind, details=" ".join(name.details))

    def _words_for(self, item: Item) -> str:
        name = self.namer.exact(item)
        return self.say(name) if name else self._by_code(item, 0)

    def _by_code(self, item: Item, wording: int) -> str:
        template = self.wording.template(Hazard("item-code", wording))
        return self.wording.fill(template, kind=self.namer.kind(item), sku=item.sku)

    # Its name and what tells it from its namesakes, for templates that say them apart

    @property
    def kind(self) -> str:
        require(not self.naming and self.name.details and len(self.namer.namesakes(self.name.kind)) > 1)
        return self.name.kind

    @property
    def details(self) -> str:
        details = " ".join(self.name.details)
        require(self.kind and not re.search(self.wording.units["multipack"], details))  # "8개" would read as an amount
        return details

    @property
    def rival(self) -> Item:
        rivals = self.namer.rivals(self.goods)
        require(self.plain_kind and rivals)
        return rivals[self.hazard.number % len(rivals)]

    @property
    def rival_item(self) -> str:
        return self.say(Name(self.plain_kind, (self.plain.rival_details,)))

    @property
    def rival_details(self) -> str:
        rival = self.namer.exact(self.rival)
        if not (rival and rival.kind == self.kind):
            raise Unclear
        require(rival.details and not set(terms(" ".join(rival.details))) <= set(terms(self.goods.label)))
        return " ".join(rival.details)

    @property
    def rival_line(self) -> str:
        """In a unit that suits both."""
        require(self.details and self.rival.unit == self.goods.unit and not in_slot(self.meant.hazards, Slot.UNIT))
        return self.line_of(self.rival_item, self.meant.quantity)

    @property
    def only_rival_details(self) -> str:
        """Ruling these out leaves the item."""
        require(len(self.namer.index.fitting(self.kind)) == 2)
        return self.rival_details

    # The item apart from its options, and those apart from the item

    @cached_property
    def plain(self) -> "Phrase":
        require(not self.naming or self.options)
        return Phrase(self.namer, Line(self.meant.sku, self.meant.quantity), self.style, self.hazard)

    @property
    def plain_item(self) -> str:
        return self.plain.item

    @property
    def plain_kind(self) -> str:
        return self.plain.kind

    @property
    def plain_details(self) -> str:
        return self.plain.details

    @property
    def item_with_options(self) -> str:
        """As it is said aloud: "iced latte with oat milk"."""
        options, names = self.naming.options if self.naming else (), self.wording.names
        require(not any(re.search(names["option_phrase"], option) for option in options))
        before = [option for option in options if re.search(names["option_adjective"], option)]
        after = [option for option in options if option not in before]
        item = " ".join([*before, self.plain_item])
        return self.wording.fill(self.wording.lines["with"], item=item, options=self.joined(after)) if after else item

    @property
    def option_words(self) -> str:
        """Those that the clause refuses, or else the line's own."""
        hazard = self.clause or self.naming
        if not (hazard and hazard.options):
            raise Unclear
        if hazard is self.clause:
            refused = self.namer.catalog.options.find(hazard.options[0])
            require(refused and refused.name not in self.options)
        return self.joined(hazard.options)

    @property
    def grouped_option(self) -> Option:
        """The first of the line's options that is one of a choice, such as a milk."""
        found = map(self.namer.catalog.options.find, self.options)
        return nth([option for option in found if option and option.group], 0)

    @property
    def new_option(self) -> str:
        return self.grouped_option.name

    @property
    def old_option(self) -> str:
        """Another of that choice, which the customer asked for at first."""
        new, old = self.grouped_option, map(self.namer.catalog.options.find, self.hazard.options)
        return nth([one.name for one in old if one and one.group == new.group and one != new], 0)

    @property
    def with_old_option(self) -> Line:
        options = tuple(self.old_option if option == self.new_option else option for option in self.options)
        return Line(self.meant.sku, self.meant.quantity, ((self.naming or self.hazard)._replace(options=options),))

    @property
    def old_option_line(self) -> str:
        return self.line_of(Phrase(self.namer, self.with_old_option, self.style).item, self.meant.quantity)

    def joined(self, words: Sequence[str]) -> str:
        *others, last = words
        return self.wording.fill(self.wording.lines["and"], first=", ".join(others), last=last) if others else last

    # Amounts

    def _amount(self, quantity: float) -> Amount:
        if "unknown-item" in self.hazard_names:  # It has no unit of ours.
            require(not in_slot(self.meant.hazards, Slot.UNIT))
            return amount_of(Item("", ""), quantity, self.meant.hazards, self.wording)
        return amount_of(self.goods, quantity, self.meant.hazards, self.wording)

    @property
    def amount(self) -> str:
        return self._amount(self.meant.quantity).text

    @property
    def number(self) -> str:
        """The amount without its unit."""
        require(not in_slot(self.meant.hazards, Slot.UNIT, Slot.NUMBER))
        return self._amount(self.meant.quantity).number

    @property
    def bare_number(self) -> str:
        """For a line with no unit, which could then be of nothing but selling units."""
        holds_several = pack_of(self.goods) or re.search(self.wording.units["multipack"], self.goods.label)
        require(not (holds_several or is_divisible(self.goods) or self.unit == "dozen"))
        require(not re.search(r"^\d|\d\)?$|\bx\b", self.item))  # It could run into a size,
        require(self.goods not in self.namer.index.fitting(self.number))  # or be taken for one.
        return self.number

    @property
    def unit(self) -> str:
        unit = selling_unit(self.goods, self.wording)
        require(unit)
        return unit

    @property
    def single_unit(self) -> str:
        """For a template that says "one" in its own way. "A" must suit it."""
        require(self.number == "1" and self.unit[0] not in "aeiou" and self.unit not in self.wording.units["invariant"])
        return self.unit

    @property
    def single_item(self) -> str:
        require(self.bare_number == "1" and self.item[0] not in "aeiou" and not self.plain_item.endswith("s"))
        return self.item

    @property
    def plural_item(self) -> str:
        require(self.bare_number != "1" and selling_unit(self.goods, self.wording) in self.wording.units["servings"])
        require(self.item.endswith(self.name.kind) and self.item[-1].isalpha() and self.item[-1] not in "sy")
        return self.wording.plural(self.item)

    @property
    def whole_amount(self) -> str:
        """For a template that adds the half."""
        require(self.number.endswith(".5") and self.meant.quantity > 1 and self.unit)
        return self._amount(self.meant.quantity // 1).text

    @property
    def whole_number(self) -> str:
        require(self.whole_amount)
        return self.wording.spell(self.meant.quantity // 1, measured=True)

    @property
    def units(self) -> str:
        return self.wording.plural(self.unit)

    @property
    def pack_contents(self) -> str:
        require(not in_slot(self.meant.hazards, Slot.UNIT) and self.candidates == [self.goods])
        count, inner = pack_contents(self.goods, self.wording)
        return self.wording.amount(str(count), inner, plural=True)

    @property
    def number_in_words(self) -> str:
        return self.wording.spell(self.meant.quantity, measured=False)

    @property
    def other_number(self) -> int:
        require(self.hazard.number != self.meant.quantity)
        return self.hazard.number

    @property
    def other_amount(self) -> str:
        return self._amount(self.other_number).text

    @property
    def part(self) -> int:
        require(self.meant.quantity > 1 and self.meant.quantity % 1 == 0)
        return 1 + self.hazard.number % int(self.meant.quantity - 1)

    @property
    def part_amount(self) -> str:
        return self._amount(self.part).text

    @property
    def rest_amount(self) -> str:
        return self._amount(self.meant.quantity - self.part).text

    # Items with their amounts

    def line_of(self, item: str, quantity: float) -> str:
        amount, lines = self._amount(quantity), self.wording.lines
        plural = self.wording.plural(amount.unit)
        if amount.unit == "dozen":
            template = lines["adjoining"]
        elif self.hazard_names & {"pack", "part-pack"} and lines["adjoining"] and plural in item.split():
            template, amount = lines["adjoining"], amount._replace(text=amount.number)  # never "60 eggs of eggs"
        elif "total-measure" in self.hazard_names:
            template = self.wording.styles["line"][0]
        elif in_slot(self.meant.hazards, Slot.NUMBER):
            template = self.wording.styles["line"][0] if amount.unit else lines["spelled_without_unit"]
        else:
            template = nth(self.wording.styles["line"] if amount.unit else lines["without_unit"], self.style.line)
        require(quantity != 1 or amount.unit or template not in lines["plural_only"])
        # With no unit, a count could run into a size: "3 8 inch boards", "tape 48 x 3".
        runs_on = "{amount} {item}" in template and item[0].isdigit() and amount.text[-1].isdigit()
        require(not runs_on and (amount.unit or not re.search(r"\d$|\d ?x|\bx\b", item) or template.endswith("{item}")))
        return self.wording.fill(template, item=item, amount=amount.text)

    @property
    def line(self) -> str:
        return self.line_of(self.item, self.meant.quantity)

    @property
    def kind_line(self) -> str:
        return self.line_of(self.kind, self.meant.quantity)

    @property
    def other_amount_line(self) -> str:
        return self.line_of(self.item, self.other_number)

    @property
    def part_line(self) -> str:
        return self.line_of(self.item, self.part)

    @property
    def rest_line(self) -> str:
        return self.line_of(self.item, self.meant.quantity - self.part)

    @property
    def half_line(self) -> str:
        require(self.meant.quantity % 2 == 0)
        return self.line_of(self.item, self.meant.quantity // 2)

    @property
    def excess_line(self) -> str:
        """Too many by the other amount."""
        return self.line_of(self.item, self.meant.quantity + self.other_number)

    # An item that is not ordered

    @cached_property
    def _other(self) -> "Phrase":
        other = Phrase(self.namer, Line(self.hazard.sku, self.hazard.number), self.style)
        self.mentioned.append(other.goods)
        return other

    @property
    def other_item(self) -> str:
        return self._other.item

    @property
    def other_line(self) -> str:
        return self._other.line

    # Numbers that are no amounts

    @property
    def serial(self) -> int:
        return 1000 + self.hazard.number * 2731 % 9000

    @property
    def hour(self) -> int:
        return 7 + self.hazard.number % 5

    @property
    def day(self) -> int:
        return 13 + self.hazard.number % 8

    @property
    def price(self) -> int:
        return 4 + self.hazard.number * 7 % 45
