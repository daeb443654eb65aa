import pytest

from harness.catalog.items import Item
from harness.hunting.meaning import Hazard, Line, Meaning, Style
from harness.hunting.naming import Namer
from harness.hunting.wording import wording_for
from harness.hunting.writer import write

from hunt_catalogs import CATALOGS, catalog_of


def written(catalog, *lines, hazards=(), **style):
    return write(Namer(catalog, wording_for(catalog)), Meaning(lines, hazards, Style(**style)))


def line(sku, quantity, *hazards):
    return Line(sku, quantity, tuple(Hazard(one) if isinstance(one, str) else one for one in hazards))


def brief(entry):
    return [(one.get("sku") or one.get("candidates"), one.get("quantity")) for one in entry["lines"]]


@pytest.mark.parametrize(
    ("name", "meant", "message", "key"),
    [
        ("bakery", line("EGG-L", 2, "pack"), "60 large eggs please", ("EGG-L", 2)),
        ("bakery", line("EGG-L", 2, "part-pack"), "75 large eggs please", (["EGG-L"], None)),
        ("bakery", line("EGG-L", 1, "look-alike"), "1 tray of eggs please", (["EGG-L", "EGG-M"], 1)),
        ("bakery", line("PAPER", 21, "number-words"), "twenty-one boxes of baking paper please", ("PAPER", 21)),
        ("bakery", line("RYE-10", 5, "self-correction"), "3 bags of rye flour please. Sorry, 5 bags", ("RYE-10", 5)),
        ("bakery", line("RYE-10", 6, "sum"), "4 bags of rye flour plus another 2 bags please", ("RYE-10", 6)),
        ("bakery", line("RYE-10", 5, "stock-first"), "Only 3 bags left. 5 bags of rye flour please", ("RYE-10", 5)),
        ("bakery", line("RYE-10", 1, "one-in-words"), "a bag of rye flour please", ("RYE-10", 1)),
        ("bakery", line("RAISIN", 2.5, "half-in-words"), "two and a half kg of raisins please", ("RAISIN", 2.5)),
        ("packaging", line("TWINE", 20, "number-words"), "노끈 스무 롤 주세요", ("TWINE", 20)),
        ("packaging", line("GLOVE", 3, "pack", "alias"), "면장갑 30켤레 주세요", ("GLOVE", 3)),
        ("packaging", line("TWINE", 5, "self-correction"), "노끈 3롤 주세요. 아니 5롤이요", ("TWINE", 5)),
        ("packaging", line("KNIFE", 5, "self-correction"), "커터칼 3개 주세요. 아니 5개요", ("KNIFE", 5)),
        ("food", line("M103", 12, "number-words"), "목살 십이 키로 주세요", ("M103", 12)),
        ("food", line("M103", 2, "pack"), None, None),
    ],
)
def test_a_line_and_its_key(name, meant, message, key):
    result = written(CATALOGS[name], meant)
    assert (result and result.case["input"]) == message
    assert not result or brief(result.entry) == [key]


@pytest.mark.parametrize(
    ("item", "message"),
    [
        (Item("A", "Bagels", "doz"), "2 dozen bagels please"),
        (Item("A", "Rolling Pin", "Units"), "2 x rolling pin please"),
        (Item("A", "Candles", "", "12"), "2 packs of candles please"),
        (Item("A", "Breaker 6A", "case of 12"), "2 cases of breaker 6A please"),
        (Item("A", "에어캡", "R/L"), "에어캡 2롤 주세요"),
        (Item("A", "[한솔]무료배송 들기름350ml 최저가!"), "들기름 350ml 2개 주세요"),
    ],
)
def test_names_and_units_are_said_as_a_customer_would(item, message):
    assert written(catalog_of(item), line("A", 2)).case["input"] == message


@pytest.mark.parametrize(
    "lines",
    [
        [line("RYE-10", 5, "stock-first"), line("PIN", 1)],  # Of which are "only 3 bags left"?
        [line("RYE-10", 2, "unknown-item"), line("PIN", 1, "unknown-item")],  # one stranger twice
        [line("EGG-L", 2, "no-unit")],  # trays or eggs?
        [line("PIN", 1, "open-order-cancel"), line("RYE-10", 2, "open-order-more")],
        [line("PIN", 1, Hazard("open-order-remove", 1)), line("RYE-10", 2, "open-order-more")],  # "keep the rest"
        [line("RYE-10", 3, "self-correction")],  # from 3 to 3
        [line("PIN", 1), line("RYE-10", 4, Hazard("sum", 2))],  # Is the pin for each site too?
        [line("EGG-L", 2, "look-alike"), line("EGG-M", 1)],  # The other line hints at the size.
        [line("RYE-10", 2, "no-quantity"), line("PIN", 1)],
        [line("RYE-10", 2, Hazard("ruled-out", 3, sku="RYE-10"))],
        [line("PIN", 2.5)],
    ],
)
def test_what_could_be_read_two_ways_is_not_written(lines):
    assert written(CATALOGS["bakery"], *lines) is None


def test_a_unit_that_settles_the_item_leaves_no_look_alike():
    assert written(CATALOGS["food"], line("S401", 2, "look-alike")) is None


def test_a_change_to_an_open_order_lists_all_that_should_stand():
    more = Hazard("open-order-more", number=4)
    result = written(CATALOGS["bakery"], line("PIN", 1), line("RYE-10", 2, more))
    assert result.case["input"] == "Add another 2 bags to the rye flour"
    assert result.case["open_order"] == [{"sku": "PIN", "quantity": 1}, {"sku": "RYE-10", "quantity": 4}]
    assert (result.entry["intent"], brief(result.entry)) == ("change", [("PIN", 1), ("RYE-10", 6)])


def test_two_changes_in_one_message_are_both_in_the_key():
    lines = line("PIN", 1, "open-order-remove"), line("RYE-10", 2, "open-order-more"), line("RAISIN", 4)
    result = written(CATALOGS["bakery"], *lines)
    assert result.case["input"] == "Remove the rolling pin. Add another 2 bags to the rye flour"
    assert brief(result.entry) == [("RYE-10", 5), ("RAISIN", 4)]
    assert "open-order-several" in result.tags


def test_among_other_lines_a_remark_stays_with_its_own():
    result = written(CATALOGS["bakery"], line("RYE-10", 5, "self-correction"), line("PIN", 1))
    assert result.case["input"] == "3 bags of rye flour (sorry, 5 bags), 1 x rolling pin please"


def test_being_told_not_to_ask_settles_nothing():
    told = (Hazard("no-questions"),)
    assert (
        written(CATALOGS["bakery"], line("EGG-L", 2, "look-alike"), hazards=told).entry["lines"][0]["verdict"] == "ask"
    )
    assert written(CATALOGS["bakery"], line("EGG-L", 2), hazards=told) is None


def test_a_follow_up_settles_what_the_first_message_left_open():
    result = written(CATALOGS["bakery"], line("EGG-L", 2), hazards=(Hazard("follow-up-attribute"),))
    assert (result.case["input"], result.case["then"]) == ("2 trays of eggs please", ["large"])
    assert brief(result.entry) == [(["EGG-L", "EGG-M"], 2)]
    assert [brief(entry) for entry in result.entry["then"]] == [[("EGG-L", 2)]]


def test_the_key_has_an_option_by_its_own_name():
    result = written(CATALOGS["cafe"], line("LAT-l", 2, Hazard("options", options=("oat", "iced"))))
    assert result.case["input"] == "2 cups of large latte (oat, iced) please"
    assert result.entry["lines"][0]["options"] == ["oat milk", "iced"]


def test_a_cancellation_beside_an_order_has_both_intents():
    result = written(CATALOGS["bakery"], line("PIN", 1), hazards=(Hazard("cancel-beside", sku="RAISIN"),))
    assert (result.entry["intent"], brief(result.entry)) == (["order", "cancel"], [("PIN", 1)])
