from harness.catalog.items import Catalog, Item
from harness.reader.index import index_of

from trade import ALIASES, CATALOG

INDEX = index_of(CATALOG)


def test_look_alikes_put_variants_before_other_kin():
    assert INDEX.look_alikes("T48") == ["T60", "GUN"]
    assert INDEX.look_alikes("GL-B")[-1] == "GX-K"
    assert INDEX.look_alikes("B250") == ["B300", "M250"]
    assert INDEX.look_alikes("ROPE") == INDEX.look_alikes("NOT-A-SKU") == []


def test_groups_are_the_variants_of_one_name():
    groups = INDEX.groups()
    assert ["T48", "T60"] in groups and ["D1", "D3"] in groups
    assert not any("ROPE" in group for group in groups)


def test_a_shortlist_keeps_look_alikes_and_what_was_corrected():
    assert INDEX.shortlist("2 boxes of 60mm clear tape", None, 2) == ["T60", "T48"]
    assert {"ROPE", "AIR30", "AIR50"} <= set(INDEX.shortlist("노끈 말고 에어캡 30cm", None, 10))
    assert INDEX.shortlist("house tape", ALIASES, 1) == ["T48"]
    assert INDEX.shortlist("hello", None, 10) == []


def test_a_crowd_of_twins_does_not_push_another_mention_off_a_shortlist():
    twins = {str(sku): Item(str(sku), "Potato chips") for sku in range(100_000, 105_000)}
    index = index_of(Catalog({**twins, "Z": Item("Z", "Salsa")}, ()))
    shortlist = index.shortlist("3 potato chips and 2 salsa and 1 of item 104321", None, 20)
    assert len(shortlist) == 20 and {"Z", "104321"} <= set(shortlist)
    assert len(index.look_alikes("104321")) <= 12
