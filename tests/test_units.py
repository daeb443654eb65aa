import pytest

from harness.catalog.items import Item
from harness.catalog.units import Pack, is_divisible, pack_of, selling_quantity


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
