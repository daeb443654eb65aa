import pytest

from harness.catalog.items import Item
from harness.catalog.units import Pack, is_divisible, pack_of, plain_unit, selling_quantity


def item(unit, pack=""):
    return Item("A", "Thing", unit, pack)


@pytest.mark.parametrize(
    ("cell", "pack"),
    [
        ("50 sheets", Pack(50, "sheets")),
        ("50매", Pack(50, "매")),
        ("1박스=50매", Pack(50, "매")),
        ("1박스 50매", Pack(50, "매")),
        ("1,000개입", Pack(1000, "개")),
        ("box of 24", Pack(24, "")),
        ("50/box", Pack(50, "")),
        ("500ml x 12", Pack(12, "")),
        ("100매*10팩", Pack(10, "팩")),
        ("2.5kg", Pack(2.5, "kg")),
        ("낱개", None),
        ("0", None),
        ("", None),
    ],
)
def test_reads_a_pack_cell(cell, pack):
    assert pack_of(item("box", cell)) == pack


@pytest.mark.parametrize(
    ("unit", "pack", "quantity", "stated", "expected"),
    [
        ("box", "", 5, "", 5),
        ("box", "", 5, "BOXES", 5),
        ("박스", "", 5, "상자", 5),
        ("박스", "", 5, "box(es)", 5),
        ("box", "", 5, "units", 5),
        ("박스", "50매", 100, "장", 2),
        ("박스", "50매", 5, "개", 0.1),
        ("박스", "", 5, "개", None),
        ("box", "50 rolls", 2, "pallets", None),
        ("box", "50 rolls", 2, "kg", None),
        ("case", "12 x 500ml", 24, "bottles", 2),
        ("roll", "50m", 3, "ea", 3),
        ("개", "", 3, "pcs", 3),
        ("개", "", 3, "박스", None),
        ("each", "", 2, "dozen", 24),
        ("dozen", "", 24, "pcs", 2),
        ("each", "", 1, "pair", None),
        ("kg", "", 300, "g", 0.3),
        ("kg", "", 3, "개", None),
        ("100g", "", 0.5, "kg", 5),
        ("포", "20kg", 60, "키로", 3),
        ("skein", "", 2, "Skeins", 2),
        ("", "", 2, "개", 2),
        ("", "", 2, "cups", 2),
        ("", "", 2, "kg", None),
    ],
)
def test_converts_to_the_selling_unit(unit, pack, quantity, stated, expected):
    assert selling_quantity(item(unit, pack), quantity, stated) == expected


@pytest.mark.parametrize("unit", ["box", "50매 묶음", "100g", "5 kg bag", "box (10 kg)", "1/2 case", "-", "롤(50m)"])
def test_the_catalogs_own_unit_always_converts(unit):
    assert selling_quantity(item(unit), 3, unit) == 3


def test_only_measures_come_in_fractions():
    units = ["kg", "리터", "lb", "m", "box", "개", "5 kg bag", ""]
    assert [unit for unit in units if is_divisible(item(unit))] == ["kg", "리터", "lb", "m"]


FLOUR = Item("RYE-10", "Rye flour", "bag", attributes=("10kg",))
TAPE = Item("TAPE-48", "Clear tape", "box", "50 rolls", attributes=("48mm",))
ZIP = Item("ZIP", "지퍼백", "팩", "50매")
WATER = Item("WATER", "Water", "case", "12 x 500ml")
KNIFE = Item("KNIFE", "Utility knife", "piece")
RAISINS = Item("RAISIN", "Raisins", "kg")


@pytest.mark.parametrize(
    ("goods", "one_is", "units"),
    [
        (
            FLOUR,
            1,
            "bags|Bag(s)|1 bag|per bag|10kg bag|10 kg bags|10-kg bag|bag (10kg)|10kg|bags of rye flour|10kg짜리 봉지",
        ),
        (TAPE, 1, "50 rolls|box of 50|box (50 rolls)|50 rolls/box|50-roll box|box x 50|박스(box)|48mm box"),
        (TAPE, 0.02, "rolls|48mm rolls|rolls of tape"),
        (ZIP, 1, "팩|50매|팩(50매)|50매입 팩|1팩=50매"),
        (WATER, 1, "12 x 500ml|case of 12|case (12 x 500ml)"),
        (KNIFE, 1, "ea.|pcs|no.|knife|개"),
        (RAISINS, 0.1, "100 g"),
    ],
)
def test_a_replys_unit_may_describe_the_item(goods, one_is, units):
    for unit in units.split("|"):
        assert (plain := plain_unit(goods, unit)) is not None, unit
        assert selling_quantity(goods, 1, plain) == one_is, unit


@pytest.mark.parametrize(
    ("goods", "units"),
    [
        (
            FLOUR,
            "10 bags|bag x 10|10x bag|half bag|½ bag|hundred bags|1000|10|50kg bag|10lb bag|dozen bags|big bag|bag²",
        ),
        (FLOUR, "bag + 1|two bags|열 봉지|반봉지|bags per week|10 x 10kg bag"),
        (TAPE, "50 boxes|box of 100|box (40 rolls)|48 boxes|roll x 50|60mm box|box of boxes of 2"),
        (ZIP, "10팩|50팩|팩(100매)"),
        (WATER, "500ml|case of 24|case of 500"),
        (KNIFE, "hundred|gross|half|k|10 pcs|twinpack"),
        (RAISINS, "half kg|kg x 10"),
    ],
)
def test_a_replys_unit_may_say_nothing_else(goods, units):
    assert [unit for unit in units.split("|") if plain_unit(goods, unit) is not None] == []
