"""The orders task, put together from its parts."""

import re
from collections.abc import Hashable, Iterator, Mapping, Sequence
from copy import copy
from functools import cache, cached_property, partial
from operator import attrgetter
from typing import ClassVar

from harness.catalog.items import Catalog
from harness.catalog.options import NO_OPTIONS
from harness.files import dumps
from harness.reader.index import index_of
from harness.records import (
    Case,
    Facts,
    FigureTable,
    InputError,
    Json,
    Message,
    Reply,
    Severity,
    Text,
    grader_fault,
)
from harness.suite.contents import Suite
from harness.tasks.base import (
    Acting,
    Audit,
    Auditing,
    Disputable,
    Findings,
    Grade,
    HasBaseline,
    Probe,
    Reading,
    Restating,
    Shortlisting,
    Tabulating,
    Task,
    arguments_of,
)
from harness.tasks.form import Form, HasForm
from harness.tasks.judging import Judgeable, grading_prompt
from harness.tasks.orders import open_orders, plant, proofs
from harness.tasks.orders.audit import audit, plainly_adds, witness
from harness.tasks.orders.entry import own_field_names, parse_entry
from harness.tasks.orders.grade import amount_by_unit, grade, shipment, variants
from harness.tasks.orders.option_field import option_field
from harness.tasks.orders.order import REQUESTS, Line, Order, as_quantity
from harness.tasks.orders.prompt import (
    GRADING_RULES,
    INSTRUCTIONS,
    OPEN_ORDER_RULES,
    OPTION_RULES,
    advice_on,
    format_catalog,
    instructions_with,
)
from harness.tasks.orders.read import OrderReader
from harness.tasks.orders.shape import Shape, dig, put
from harness.tasks.orders.tools import Basket, read_roles
from harness.tasks.orders.unchecked import differing_fields, unread_units
from harness.tasks.template import Template

WHOLE_CATALOG_ROWS = 500  # past this, each prompt gets a shortlist
SHORTLIST_ROWS = 60
SEARCH_ROWS = 10
OWN_FIELDS = attrgetter("own")


class Orders(
    Task[Order, Order],
    Auditing[Order],
    Disputable[Order, Order],
    Shortlisting[Order],
    Restating[Order],
    Tabulating[Order, Order],
    Acting[Order],
    Judgeable[Order],
    HasBaseline,
    HasForm,
):
    instructions = INSTRUCTIONS
    kinds: ClassVar[dict[str, Severity]] = {
        "phantom_order": "critical",
        "wrong_item": "critical",
        "wrong_quantity": "critical",
        "wrong_option": "critical",
        "guessed": "critical",
        "lost_request": "critical",
        "false_cancel": "critical",
        "lost_goods": "critical",
        "misleading_candidates": "risky",
        "missed_line": "missed",
        "needless_ask": "harmless",
        "wrong_intent": "harmless",
    }
    own_settings = ("reply",)
    cosmetic_kinds = ("wrong_intent", "misleading_candidates")

    def __init__(self, suite: Suite) -> None:
        super().__init__(suite)
        if not suite.catalog and not suite.paths.catalog.exists():
            raise InputError(
                f"{suite.paths.catalog}: no catalog; put it there, name one with --catalog, "
                "or name another kind of exam with --task"
            )
        self.catalog = suite.catalog or Catalog({}, ())  # One that failed to load has been reported.
        self.shortlisted = len(self.catalog.items) > WHOLE_CATALOG_ROWS
        with suite.reading_settings():
            self.shape = Shape(suite.settings.get("reply", {}))
            self.roles = read_roles(self.shape.settings)
        self.has_roles = bool(self.roles)
        self.has_open_orders = any(case.open_order for case in suite.cases.values())
        self.reply_fields = set(re.findall(r"\w+", dumps(self.shape.settings)))
        is_ours = not (suite.prompt or suite.system) and "reply" not in suite.settings
        keyed = self._keyed_fields = cache(lambda: own_field_names(row.value for row in suite.key.values()))
        self.options = option_field(suite, self.shape, self.catalog.options)
        self.audited = self.options.for_the_audit(self.catalog)
        if self.options.in_use:
            self.instructions = instructions_with(self.catalog.options)
        self.reader = OrderReader(self.shape, self.catalog, is_ours, keyed, self.options)
        self.has_user_grader = False

    @property
    def catalog_to_order_from(self) -> Catalog:
        """For generated cases: without its options, if a reply has no place for them."""
        return self.catalog if self.options.in_use else self.catalog.with_options(NO_OPTIONS)

    def parse(self, entry: Json) -> Order:
        return parse_entry(entry, self.options, self.has_open_orders)

    def knows(self, entry: Json) -> bool:
        options = {option for line in self.parse(entry).lines for option in line.options}
        is_listed = bool(self.catalog.options.listed) or options.issubset(self.options.keyed)
        own = own_field_names([entry])
        return is_listed and (not own or own <= self._keyed_fields())

    def tidy(self, entry: Order) -> Json:
        return self.options.renamed(entry.to_json())

    def validate(self, entries: Mapping[str, Order]) -> None:
        is_foreign = all(entry.skus.isdisjoint(self.catalog.items) for entry in entries.values())
        if is_foreign and len({sku for entry in entries.values() for sku in entry.skus}) > 1:
            paths = self.suite.paths
            raise InputError(
                f"{paths.key}: none of its SKUs is in {paths.catalog}, so it is another catalog's key; "
                f"draft an exam for this one with `harness init DIR --catalog {paths.catalog}`"
            )
        if self.has_open_orders and (problems := list(self._open_order_problems(entries))):
            raise InputError(*problems)

    def _open_order_problems(self, entries: Mapping[str, Order]) -> Iterator[str]:
        for id, case in self.suite.cases.items():
            place = f'{self.suite.paths.cases}: case "{id}"'
            try:
                unknown = {line.sku for line in self._standing(case)} - self.catalog.items.keys()
            except InputError as error:
                yield from (f"{place}: open {problem}" for problem in error.args)
                continue
            yield from (f"{place}: its open order has {sku}, which is not in the catalog" for sku in sorted(unknown))
            if not case.open_order and id in entries and entries[id].lines and "order" not in entries[id].intents:
                yield f'{place} has no open order, so its entry has lines only with the intent "order"'

    def _standing(self, case: Case) -> open_orders.Lines:
        if not case.open_order:
            return ()
        lines = [{**line, "verdict": "confirm"} for line in case.open_order]
        return tuple(line._replace(own="") for line in self.parse({"intent": "order", "lines": lines}).lines)

    @cached_property
    def template(self) -> Template:
        whole = "" if self.shortlisted else format_catalog(self.catalog, self.catalog.items)
        return Template(self.suite, self.instructions, catalog=whole)

    def prompt(self, case: Case) -> Message:
        own = {"catalog": format_catalog(self.catalog, self._shortlist(case))} if self.shortlisted else {}
        return self.template.fill(case, "" if self.suite.prompt or self.suite.system else advice_on(case), **own)

    def _shortlist(self, case: Case) -> list[str]:
        found = index_of(self.catalog).shortlist(case.said, case.aliases, SHORTLIST_ROWS)
        earlier = [
            str(line.get("sku")) for line in (*(case.history or ()), *(case.open_order or ())) if isinstance(line, dict)
        ]
        return list(dict.fromkeys([*found, *(sku for sku in earlier if sku in self.catalog.items)]))

    def shift_blame(self, case: Case, entry: Order, findings: Findings) -> tuple[Findings, Findings]:
        absent = sorted(entry.skus.difference(self._shortlist(case))) if self.shortlisted else []
        # Only what the model could have got right without those rows stays its own.
        kinds = ("guessed", "wrong_quantity", "wrong_option", "lost_request", "false_cancel", "lost_goods")
        own = tuple(f for f in findings if f.kind in kinds)
        if not absent or own == findings:
            return findings, ()
        facts = Facts("shortlist_miss", skus=tuple(absent))
        return own, (grader_fault("shortlist_miss", facts, absent[0]),)

    def read(self, reply: str, cut: bool) -> Reading[Order]:
        return self.reader.read(reply, cut)

    def grade(self, case: Case, entry: Order, answer: Order) -> Grade:
        if case.open_order:
            return open_orders.grade_open(self._standing(case), entry, answer, partial(self._compare, case), self.error)
        return self._compare(case, entry, answer)

    def _compare(self, case: Case, entry: Order, answer: Order) -> Grade:
        graded = grade(self.catalog.items, case.said, entry, answer, self.error, self.catalog.options)
        if not answer.whole:
            return graded
        # A finding with no severity is a gap that only the key can show.
        gaps = unread_units(self.catalog, entry, answer) if graded.settled else []
        if not self.has_user_grader and (answer.own or any(map(OWN_FIELDS, entry.lines + answer.lines))):
            gaps += differing_fields(self.reader.fields, entry, answer)
        return graded._replace(findings=(*graded.findings, gaps[0])) if gaps else graded

    def for_a_grader(self) -> list["Orders"]:
        """A path does not say where a reply holds JSON in a string, so there is a form for each place."""
        steps = len(self.shape.paths["lines"])
        forms = []
        for depth in (None, *range(1, steps + 1)) if steps > 1 else (None,):
            form = copy(self)
            form.has_user_grader, form.shape = True, Shape(self.shape.settings)
            form.shape.string_depth = depth
            forms.append(form)
        return forms

    def audit(self, case: Case, entry: Order) -> Audit:
        if case.open_order:  # Its entry holds goods that the message need not name.
            return Audit(tuple(proofs.against_catalog(self.audited, entry)))
        return audit(self.audited, case, entry)

    def plainly_adds(self, case: Case, before: Order, entry: Order) -> bool:
        return not case.open_order and plainly_adds(self.audited, case, before, entry)

    def witness(self, case: Case, entry: Order, answer: Order) -> Audit:
        return Audit() if case.open_order else witness(self.audited, case, entry, answer)

    def result_of(self, call: Json) -> str:
        if self.roles.get(call["name"]) != "search":
            return "ok"
        arguments = call["arguments"]
        words = " ".join(map(str, arguments.values())) if isinstance(arguments, dict) else arguments_of(call)
        return format_catalog(self.catalog, index_of(self.catalog).shortlist(words, None, SEARCH_ROWS)[:SEARCH_ROWS])

    def goes_on(self, reply: Reply) -> bool:
        roles = {self.roles.get(call["name"]) for call in reply.tool_calls}
        return bool(roles) and roles.isdisjoint((None, "ask", "answer")) and reply.finish == "stop"

    def enact(self, case: Case, entry: Order | None, turns: Sequence[Sequence[Reply]]) -> Reading[str]:
        order, _, gaps = Basket(self.reader, self.roles, self._standing(case)).after(turns, entry)
        return Reading(None if order is None else self._write(order), gaps=gaps)

    def probes(self, case: Case, entry: Order) -> Iterator[Probe]:
        faults = plant.faults(self.catalog, entry, len(case.input), self.options.in_use)
        controls = plant.controls(self.catalog, entry, self.options.in_use)
        if standing := self._standing(case):
            faults, controls = open_orders.faults(standing, entry), open_orders.controls(standing, entry)
        for name, kind, order in faults:
            if self.shape.can_write(order):
                yield Probe(name, self._write(order), self.severity[kind])
        if self.shape.can_write(entry):
            yield from (Probe(name, self._write(order)) for name, order in controls)
            right = self._write(entry)
            yield Probe("fenced", f"```json\n{right}\n```")
            if right.endswith("}"):
                yield Probe("last_brace_missing", right[:-1])

    def sort_of(self, entry: Order) -> Hashable:
        lines = frozenset([(line.confirmed, len(line.options[:2])) for line in entry.lines])
        return lines, len(entry.lines) > 1, not REQUESTS.isdisjoint(entry.intents)

    def restate(self, entry: Order, reply: str) -> str:
        """Bare JSON with plain values, in the key's order. Fields that we do not read stay as they are."""
        value = self.reader.find(reply).value
        if self.shape.string_depth or self.shape.enters_lists:  # Such a reply cannot be rewritten in place.
            return reply.strip()
        members = dig(value, self.shape.paths["lines"]) or []
        places = {sku: i for i, line in enumerate(entry.lines) for sku in (line.sku, *line.candidates)}
        identity = self.catalog.options.identity
        keyed = {(line.sku, identity(line.options)): line for line in entry.lines if line.confirmed}
        place_of = {}
        for member in members:
            if line := self.reader.line(member, []):
                if line.sku:
                    put(member, self.shape.paths["sku"], None)
                self.shape.write_line(self._plain(line, keyed.get((line.sku, identity(line.options)))), member)
                place_of[id(member)] = places.get(next(iter(line.candidates), line.sku), len(entry.lines))
        members.sort(key=lambda member: place_of[id(member)])
        if dig(value, self.shape.paths["intent"]) and (order := self.read(reply, False).answer):
            self.shape.write_intents(entry if set(entry.intents) == set(order.intents) else order, value)
        return dumps(value)

    def _plain(self, line: Line, keyed: Line | None) -> Line:
        if not line.confirmed:
            named = (*line.candidates, line.sku) if line.candidates and line.sku else line.candidates
            return line._replace(sku="", candidates=tuple(dict.fromkeys(named)))
        item = self.catalog.items.get(line.sku)
        line = line._replace(options=keyed.options) if keyed and line.options else line
        if (
            keyed
            and amount_by_unit(item, [line]) == amount_by_unit(item, [keyed])
            and (line.unit or keyed.quantity != line.quantity)
        ):
            return line._replace(quantity=keyed.quantity, unit=keyed.unit or (item.unit if item else ""))
        return line

    def baseline(self, case: Case) -> str:
        from harness.tasks.orders.baseline import read_order

        return self._write(read_order(self.catalog, case, self.options.in_use))

    def _write(self, order: Order) -> str:
        return dumps(self.shape.write(order))

    def show(self, value: Order) -> Text:
        intents = tuple(map(Facts, sorted(value.intents)))
        lines = tuple(line.facts for line in self._summed(value))
        return Facts("order_shown" if intents and lines else "part_shown", intents=intents, lines=lines)

    def meaning(self, entry: Order) -> str:
        return ": ".join(filter(None, [" + ".join(sorted(entry.intents)), ", ".join(map(str, self._summed(entry)))]))

    def means_the_same(self, one: Order, other: Order) -> bool:
        """Most turns of a conversation add an item, which shows without summing either order."""
        return shipment(one).keys() == shipment(other).keys() and super().means_the_same(one, other)

    def _summed(self, order: Order) -> list[Line]:
        """One line for each item and set of options that ships, in its selling unit, and each question."""
        lines = [line for line in order.lines if not line.confirmed]
        for (sku, _), confirmed in variants(self.catalog.options, order).items():
            item, options = self.catalog.items.get(sku), self.catalog.options.plain(confirmed[0].options)
            total = amount_by_unit(item, confirmed)
            lines += (
                [Line(True, sku, as_quantity(total[""]), item.unit, options=options)]
                if item and total.keys() == {""}
                else confirmed
            )
        return sorted(lines, key=str)

    def judge_prompt(self, case: Case, entry: Order, reply: str) -> Message:
        # Only the rules that this case needs, so that a judge's saved replies to plain cases still stand.
        rules = GRADING_RULES + OPTION_RULES * self.options.in_use + OPEN_ORDER_RULES * bool(case.open_order)
        kinds = {kind: level for kind, level in self.severity.items() if f"{kind}:" in rules}
        return grading_prompt(rules, kinds, self.messages(case), self.meaning(entry), reply)

    def glossary(self, entry: Order) -> list[tuple[str, Text]]:
        items = self.catalog.items
        return [(sku, items[sku].label if sku in items else Facts("not_in_catalog")) for sku in sorted(entry.skus)]

    def propose(self, answer: Order) -> Json | None:
        lines = tuple(line if line.confirmed else line._replace(sku="") for line in answer.lines)
        entry = self.tidy(Order(answer.intents, lines))
        try:
            self.parse(entry)
        except InputError:
            return None
        return entry if answer.whole else None

    def evidence(self, entry: Order) -> list[str]:
        known = sorted(entry.skus & self.catalog.items.keys())
        rivals = {rival for sku in known for rival in index_of(self.catalog).look_alikes(sku)}
        return [dumps(self.catalog.items[sku]) for sku in sorted({*known, *rivals})]

    def form(self) -> Form:
        from harness.tasks.orders.form import OrderForm

        return OrderForm(self, self.options)

    def untested(self, entries: Mapping[str, Order]) -> list[Facts]:
        from harness.tasks.orders.coverage import untested

        return untested(self.catalog, self.suite.cases, entries)

    def tables(self, graded: object) -> list[FigureTable]:
        remark = Facts("shortlisted", limit=WHOLE_CATALOG_ROWS, rows=SHORTLIST_ROWS)
        return [FigureTable(Facts("shortlists"), remark=remark)] if self.shortlisted else []
