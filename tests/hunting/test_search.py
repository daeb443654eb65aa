import random
import re

import pytest

from harness.catalog.items import Item
from harness.hunting.call_log import Grade
from harness.hunting.hazards import CONVERSATION_HAZARDS, OPEN_ORDER_HAZARDS
from harness.hunting.option_pairs import likely_pairs
from harness.hunting.search import search

from hunt_catalogs import CATALOGS, catalog_of


class Bot:
    """Misfires where `weakness` holds for the case and the lines that its key confirms."""

    def __init__(self, weakness):
        self.weakness, self.asked = weakness, []

    def __call__(self, batch):
        assert batch
        self.asked += batch
        return [self.verdict(case, entry) for case, entry, _ in batch]

    def verdict(self, case, entry):
        lines = [line for line in entry["lines"] if line["verdict"] == "confirm"]
        return Grade("wrong_item") if self.weakness(case, lines) else Grade(None)

    @property
    def calls(self):
        return sum(1 + len(case.get("then", ())) for case, _, _ in self.asked)


def tagged(*names):
    return lambda case, lines: set(names) <= set(case["tags"])


def says(pattern):
    return lambda case, lines: re.search(pattern, case["input"])


def orders(test):
    return lambda case, lines: any(map(test, lines))


WEAKNESSES = {
    "packs": tagged("pack"),
    "typos": tagged("typo"),
    "a follow-up": tagged("follow-up-correction"),
    "an open order": tagged("open-order-remove"),
    "scratch that": says("Scratch that"),
    "a PO number": says(r"PO no\."),
    "a time stamp": says(r"^\[\d+:"),
    "a price": says("£"),
    "a bullet": says("•"),
    "a polite question": says("Could you send"),
    "teens in words": says("teen|eleven|twelve|ty-"),
    "one item": orders(lambda line: line["sku"] == "YEAST-D"),
    "one unit": orders(lambda line: line["unit"] == "kg"),
    "one": orders(lambda line: line["quantity"] == 1),
    "the forties": orders(lambda line: 41 <= line["quantity"] <= 49),
    "hundreds": orders(lambda line: line["quantity"] > 100),
    "the third line": lambda case, lines: len(lines) >= 3,
    "the seventh line": lambda case, lines: len(lines) >= 7,
    "long messages": lambda case, lines: len(case["input"]) > 300,
    "a correction in a list": lambda case, lines: "self-correction" in case["tags"] and len(lines) > 1,
}


@pytest.mark.parametrize("seed", [0])
def test_narrow_weaknesses_are_found_and_most_shown_in_few_words(seed):
    outcomes = [search(CATALOGS["bakery"], seed, 300, Bot(weakness)) for weakness in WEAKNESSES.values()]
    words = [len(outcome.misfires[0].case["input"].split()) for outcome in outcomes if outcome.misfires]
    assert len(words) >= 18
    assert sum(count <= 14 for count in words) >= 14


@pytest.mark.parametrize("name", CATALOGS)
def test_a_sound_bot_meets_every_hazard_and_every_item(name):
    bot = Bot(lambda case, lines: False)
    outcome = search(CATALOGS[name], 0, 300, bot)
    assert (outcome.misfires, outcome.unverified, outcome.calls) == ([], 0, bot.calls)
    assert outcome.calls > 280
    assert all(tally.tried and not tally.misfired for tally in outcome.hazards)
    assert {line.get("sku") for _, entry, _ in bot.asked for line in entry["lines"]} >= set(CATALOGS[name].items)


@pytest.mark.parametrize("calls", [0, 1, 2, 3, 5, 13, 60, 150])
@pytest.mark.parametrize("chance", [0, 0.3, 1])
def test_the_calls_are_never_exceeded_and_no_request_is_sent_twice(calls, chance):
    draw = random.Random(calls)
    bot = Bot(lambda case, lines: draw.random() < chance)
    outcome = search(CATALOGS["packaging"], calls, calls, bot)
    assert calls // 2 <= outcome.calls == bot.calls <= calls
    assert len({repr((case, repeat)) for case, _, repeat in bot.asked}) == len(bot.asked)
    assert bool(outcome.misfires) == any(tally.misfired for tally in outcome.hazards)


def test_the_seed_and_the_verdicts_decide_every_request():
    bots = [Bot(tagged("sum")) for _ in range(3)]
    outcomes = [search(CATALOGS["food"], seed, 200, bot) for seed, bot in zip((1, 1, 2), bots, strict=True)]
    assert outcomes[0] == outcomes[1]
    assert bots[0].asked == bots[1].asked != bots[2].asked


@pytest.mark.parametrize("seed", range(3))
def test_each_cause_is_reported_once_and_asked_again(seed):
    bot = Bot(lambda case, lines: {"pack", "stock-left"} & set(case["tags"]))
    outcome = search(CATALOGS["packaging"], seed, 300, bot)
    causes = sorted(set(misfire.hazards) - {"look-alike-settled"} for misfire in outcome.misfires)
    assert causes in ([{"pack"}, {"stock-left"}], [{"stock-left"}, {"pack"}])
    assert {(one.kind, one.reproduced, one.asked) for one in outcome.misfires} == {("wrong_item", 3, 3)}


@pytest.mark.parametrize("name", ["one item", "one unit", "hundreds", "the third line"])
def test_a_cause_that_is_no_hazard_is_reported_once(name):
    assert len(search(CATALOGS["bakery"], 0, 300, Bot(WEAKNESSES[name])).misfires) == 1


def test_a_bot_that_is_always_wrong_is_shown_the_plainest_order():
    (misfire,) = search(CATALOGS["bakery"], 0, 300, Bot(lambda case, lines: True)).misfires
    assert misfire.case["input"] == "2 kg of raisins please"


def test_a_misfire_that_does_not_come_again_says_so():
    def examine(batch):
        return [Grade("guessed" if "typo" in case["tags"] and not repeat else None) for case, _, repeat in batch]

    assert [(one.reproduced, one.asked) for one in search(CATALOGS["bakery"], 0, 300, examine).misfires] == [(1, 3)]


def test_unverified_replies_are_counted_and_are_no_misfires():
    outcome = search(CATALOGS["bakery"], 0, 40, lambda batch: [Grade(None, True)] * len(batch))
    assert (outcome.misfires, outcome.unverified > 20) == ([], True)


def test_untested_items_come_first():
    items = [Item(f"S{n}", "Hex bolt", "box", attributes=(f"{n + 1}mm",)) for n in range(3000)]
    untested = [f"S{n}" for n in range(2000, 2040)]
    bot = Bot(lambda case, lines: False)
    search(catalog_of(*items, attributes=("size",)), 0, 150, bot, untested)
    assert {line.get("sku") for _, entry, _ in bot.asked for line in entry["lines"]} >= set(untested)


def test_hazards_can_be_switched_off():
    without = CONVERSATION_HAZARDS | OPEN_ORDER_HAZARDS | {"long-list"}
    bot = Bot(tagged("pack"))
    outcome = search(CATALOGS["bakery"], 0, 300, bot, without_hazards=without)
    assert not without & {tally.name for tally in outcome.hazards}
    assert not any(without & set(case["tags"]) for case, _, _ in bot.asked)


def test_most_lines_come_in_packed_messages_and_some_messages_stay_short():
    bot = Bot(lambda case, lines: False)
    search(CATALOGS["bakery"], 0, 300, bot)
    assert sum(len(entry["lines"]) >= 3 and len(case["tags"]) >= 4 for case, entry, _ in bot.asked) >= 70
    assert sum(len(case["input"].split()) <= 14 for case, _, _ in bot.asked) >= 60
    asked_about = {tuple(line.get("candidates", ())) for _, entry, _ in bot.asked for line in entry["lines"]}
    assert asked_about >= {
        ("BREAD-10", "BREAD-25"),
        ("EGG-L", "EGG-M"),
        ("BOARD-10", "BOARD-8"),
        ("CHOC-54", "CHOC-70"),
    }


def test_a_cause_that_is_found_is_not_asked_about_again():
    bot = Bot(tagged("typo"))
    search(CATALOGS["bakery"], 0, 300, bot)
    assert sum("typo" in case["tags"] for case, _, _ in bot.asked[-100:]) <= 2


def test_like_goods_share_their_options():
    pairs = likely_pairs(CATALOGS["cafe"], [("LAT-s", "oat"), ("MOC-s", "iced")])
    assert {("LAT-l", "iced"), ("MOC-l", "oat milk"), ("LAT-s", "soy")} <= set(pairs)
    assert not any(sku.startswith("AME") for sku, _ in pairs)
