import json
import random
import re

import pytest

from harness.catalog.items import Item
from harness.catalog.units import can_ship
from harness.hunting.composer import Composer
from harness.hunting.drafting import draft
from harness.hunting.hazards import CONVERSATION_HAZARDS, HAZARDS, OPEN_ORDER_HAZARDS
from harness.hunting.index import Index

from hunt_catalogs import CATALOGS, catalog_of

BASICS = {"exact", "self-correction", "no-quantity", "reference", "inquiry", "change", "cancel"}
GOODS = ["Teapot", "Kettle", "Ladle", "Whisk", "Grater", "Sieve", "Apron", "Skillet"]
SMALL_CATALOGS = {
    "one item": catalog_of(Item("A", "Teapot")),
    "no look-alikes": catalog_of(Item("1", "사과즙"), Item("2", "들기름"), Item("3", "[특가]현미 누룽지")),
    "alike but for the id": catalog_of(*(Item(f"R{n}", "GREEN TEA") for n in range(5))),
    "odd names": catalog_of(Item("A", "{x} | y"), Item("B", "!!!"), Item("C", "42"), Item("D", "(")),
}


def tags_of(drafted):
    return {tag for case, _ in drafted for tag in case["tags"]}


def lines_of(drafted, verdict):
    return [line for _, entry in drafted for line in entry["lines"] if line["verdict"] == verdict]


@pytest.mark.parametrize("name", CATALOGS)
@pytest.mark.parametrize("seed", range(3))
def test_cases_are_distinct_and_their_entries_sound(name, seed):
    catalog = CATALOGS[name]
    drafted = draft(catalog, seed, 500)
    assert len({json.dumps({**case, "tags": None}) for case, _ in drafted}) == 500
    for case, entry in drafted:
        assert case["origin"] == "generated"
        assert case["tags"]
        assert not re.search(r"[{}|]|  ", case["input"])
        assert len(case.get("then", ())) == len(entry.get("then", ()))
        assert bool(entry["lines"]) == ("order" in entry["intent"]) or "open_order" in case
        for line in (line for turn in (entry, *entry.get("then", ())) for line in turn["lines"]):
            assert line.get("text", "") in case["input"]
            assert set(line.get("candidates", ())) <= set(catalog.items)
            assert line["verdict"] == "ask" or can_ship(catalog.items[line["sku"]], line["quantity"])
            assert not catalog.options.clash(line.get("options", ()))


@pytest.mark.parametrize("name", CATALOGS)
@pytest.mark.parametrize("seed", range(5))
def test_forty_cases_cover_every_hazard_that_needs_no_conversation(name, seed):
    drafted = draft(CATALOGS[name], seed, 40, conversations=False)
    available = set(Composer(CATALOGS[name], seed).available)
    assert tags_of(drafted) == available - CONVERSATION_HAZARDS - OPEN_ORDER_HAZARDS
    assert not any(case.keys() & {"then", "turns", "open_order"} for case, _ in drafted)


def test_every_hazard_and_every_template_can_be_written():
    used, listed = set(), set()
    for catalog in CATALOGS.values():
        composer = Composer(catalog, 0)
        mixes = composer.mixes()
        meanings = [next(mixes).meaning for _ in range(1500)]
        templates = composer.wording.hazards
        listed |= {template for name in composer.available for template in templates.get(name, ())}
        hazards = [hazard for meaning in meanings for hazard in meaning.all_hazards if hazard.name in templates]
        used |= set(map(composer.wording.template, hazards))
        used |= set(composer.available)
    assert (listed | set(HAZARDS)) - used == set()


@pytest.mark.parametrize("name", SMALL_CATALOGS)
def test_a_small_catalog_still_gives_an_exam(name):
    drafted = draft(SMALL_CATALOGS[name], 0, 40, conversations=False)
    assert len(drafted) == 40
    assert tags_of(drafted) >= BASICS
    assert not tags_of(drafted) & {"pack", "options", "alias"}


def test_with_nothing_for_sale_there_is_nothing_to_draft():
    assert draft(SMALL_CATALOGS["one item"], 0, 40, unsold={"A"}) == []


def test_the_seed_decides_the_draft():
    first, again, other = (draft(CATALOGS["bakery"], seed, 80) for seed in (1, 1, 2))
    assert first == again != other


@pytest.mark.parametrize("seed", range(5))
def test_an_order_names_one_item_and_a_question_all_that_fit(seed):
    draw = random.Random(seed)
    names, sizes = ["OLIVE OIL", "CORN OIL", "RICE", "BROWN RICE"], ["8 OZ", "8.0 OZ", "12 OZ", "20 OZ", "32 OZ"]
    rows = {f"S{n}": (draw.choice(names), draw.choice(sizes)) for n in range(18)}
    items = (Item(sku, name, attributes=(size,)) for sku, (name, size) in rows.items())
    drafted = draft(catalog_of(*items, attributes=("size",)), seed, 200, conversations=False)
    same = {sku: (name, size.replace(".0", "")) for sku, (name, size) in rows.items()}
    for line in lines_of(drafted, "confirm"):
        assert list(same.values()).count(same[line["sku"]]) == 1
    questions = [line["candidates"] for line in lines_of(drafted, "ask") if len(line.get("candidates", ())) > 1]
    assert questions
    for candidates in questions:
        asked = {rows[sku][0] for sku in candidates}
        assert set(candidates) == {sku for sku in rows if rows[sku][0] in asked}


@pytest.mark.parametrize("seed", range(3))
def test_what_is_not_for_sale_is_not_ordered(seed):
    unsold = {"BREAD-10", "EGG-L", "PIN", "CHOC-54"}
    drafted = draft(CATALOGS["bakery"], seed, 300, unsold, wanted_skus=["PIN"])
    assert not unsold & {line["sku"] for line in lines_of(drafted, "confirm")}


@pytest.mark.parametrize("seed", range(3))
def test_wanted_items_are_ordered(seed):
    items = [Item(f"S{n}", GOODS[n % 8], attributes=(f"{n + 1}mm",)) for n in range(4000)]
    wanted = [f"S{n}" for n in range(3000, 3015)]
    drafted = draft(catalog_of(*items, attributes=("size",)), seed, 40, wanted_skus=wanted)
    assert set(wanted) <= {line["sku"] for line in lines_of(drafted, "confirm")}


def test_the_one_pack_in_a_large_catalog_is_found():
    items = [Item(f"S{n}", GOODS[n % 8], "box", attributes=(f"{n + 1}mm",)) for n in range(4000)]
    packed = Item("P", "Candle", "box", "12", attributes=("",))
    assert "pack" in tags_of(draft(catalog_of(*items, packed, attributes=("size",)), 0, 40))


def test_names_that_read_as_plain_words_come_first():
    odd = ["Pears Bosc", "Garlic Dried", "Rope Cut&Coil", "Soup - Leek", "Glue 50mlHD"]
    plain = [f"{material} {thing}" for material in ("Steel", "Copper", "Enamel", "Camping", "Hotel") for thing in GOODS]
    drafted = draft(catalog_of(*(Item(f"S{n}", name) for n, name in enumerate(odd + plain))), 0, 40)
    assert not any(name.split()[0].lower() in case["input"] for case, _ in drafted for name in odd)


@pytest.mark.parametrize(
    ("words", "skus"),
    [
        ("에어캡 50cm x 50m", ["AIR-50"]),
        ("에어캡 0.5m", ["AIR-50"]),
        ("뽁뽁이", ["AIR-30", "AIR-50", "AIR-100"]),
        ("봉투 핑크", ["MAIL-320-PK"]),
        ("망원경", []),
        ("", []),
    ],
)
def test_the_index_finds_what_words_fit(words, skus):
    assert [item.sku for item in Index(CATALOGS["packaging"].items.values()).fitting(words)] == skus


def test_an_item_gets_only_the_options_that_the_key_gives_it():
    pairs = {("MOC-l", "oat milk"), ("MOC-s", "oat milk")}  # A change of size keeps the options.
    drafted = draft(CATALOGS["cafe"], 0, 200, pairs=sorted(pairs))
    lines = [line for _, entry in drafted for line in entry["lines"] if line["verdict"] == "confirm"]
    assert {(line["sku"], option) for line in lines for option in line.get("options", ())} == pairs
