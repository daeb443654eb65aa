"""Shop platforms' exports, and other tables with more in them than a list of items."""

import subprocess
import sys

import pytest
from sheets import as_csv, inline, workbook

from harness.catalog import headers
from harness.catalog.layouts import LAYOUTS, spellings
from harness.catalog.load import load_catalog, not_for_sale, open_sheet, save_catalog
from harness.catalog.units import pack_of
from harness.records import InputError

from support import ROOT, harness

SAMPLES = ROOT / "tests/data/exports"
EXPORTS = ["shopify.csv", "woocommerce.csv", "odoo.csv", "cafe24-options.csv"]
CAFE24 = ["상품코드", "상품명", "옵션사용", "품목 구성방식", "옵션입력"]


@pytest.fixture
def load(tmp_path):
    def load(*rows, **mapping):
        (tmp_path / "items.csv").write_text(as_csv(rows), "utf-8")
        return load_catalog(tmp_path / "items.csv", mapping, None)

    return load


def sample(file):
    return load_catalog(SAMPLES / file, {}, None)


def labels(catalog):
    return {sku: item.label for sku, item in catalog.items.items()}


def notes(catalog):
    return "\n".join(catalog.notes)


def test_shopify():
    catalog = sample("shopify.csv")
    assert labels(catalog) == {
        "BREAD-10": "Bread flour 10kg",
        "BREAD-25": "Bread flour 25kg",
        "0801": "Cake board 8 inch Silver",
        "0802": "Cake board 8 inch Gold",
        "1001": "Cake board 10 inch Silver",
        "1002": "Cake board 10 inch Gold",
        "eggs-medium": "Eggs Medium",
        "eggs-large": "Eggs Large",
        "CHOC-54": "Dark chocolate 54%",
        "dark-chocolate-70": "Dark chocolate 70%",
        "rolling-pin": "Rolling pin",
        "dough-scraper": "Dough scraper",
        "pastry-pin": "Pastry pin, tapered",
    }
    assert f"```text\n{notes(catalog)}\n```" in (ROOT / "docs/own-catalog.md").read_text("utf-8")


def test_shopifys_new_headers(tmp_path):
    text = (SAMPLES / "shopify.csv").read_text("utf-8")
    for old, new in {"Handle": "URL handle", "Variant SKU": "SKU", " Name": " name", " Value": " value"}.items():
        text = text.replace(old, new)
    (tmp_path / "new.csv").write_text(text, "utf-8")
    assert load_catalog(tmp_path / "new.csv", {}, None).items == sample("shopify.csv").items


def test_an_image_row_that_repeats_the_title_is_no_item(load):
    catalog = load(["Handle", "Title", "Option1 Value", "SKU"], ["mug", "Mug", "Red", "M"], ["mug", "Mug", "", ""])
    assert labels(catalog) == {"M": "Mug Red"}


def test_woocommerce_gives_only_what_can_ship():
    catalog = sample("woocommerce.csv")
    assert len(catalog.items) == 10
    assert not {"BREAD", "VANILLA", "RECIPES", "KIT"} & set(catalog.items)
    assert labels(catalog)["VANILLA-05"] == "Vanilla extract 0,5 l"
    assert labels(catalog)["cake-board-8-inch-gold"] == "Cake board 8 inch Gold"
    assert "lines 2, 3, 11, 15: parents" in notes(catalog)
    assert set(not_for_sale(open_sheet(SAMPLES / "woocommerce.csv", {}, None), {})) == {"RYE-10", "dough-scraper"}


def test_odoo(load):
    found = labels(sample("odoo.csv"))
    assert (len(found), found["0802"]) == (10, "Cake board 8 inch Gold")
    header = ["id", "default_code", "name", "product_template_variant_value_ids"]
    catalog = load(header, ["x.1", "V", "Vanilla", "Volume: 0,5 l,Grade: A"])
    assert (catalog.attributes, catalog.items["V"].attributes) == (("Volume", "Grade"), ("0,5 l", "A"))


def test_square(load):
    catalog = load(
        ["Token", "Item Name", "Variation Name", "SKU", "Option Name 1", "Option Value 1", "Weight (lb)"],
        ["T1", "Latte", "Regular", "", "", "", "1"],
        ["T2", "Latte", "Large", "L", "", "", "2"],
        ["T3", "Scone", "Regular", "", "", "", "1"],
        ["T4", "Mug", "Mug in red", "M", "Colour", "Red", "1"],
    )
    assert labels(catalog) == {"latte-regular": "Latte Regular", "L": "Latte Large", "scone": "Scone", "M": "Mug Red"}


def test_cafe24(load):
    found = labels(sample("cafe24-options.csv"))
    assert (len(found), found["P000000B-회색-250x350"]) == (33, "택배봉투 250x350 회색")
    assert found["P000000I"] == "송장라벨"
    catalog = load(CAFE24, ["A", "끈", "N", "", "색{청|홍}"], ["B", "세트", "Y", "F", "컵{대|소}//뚜껑{평}"])
    assert list(catalog.items) == ["A", "B-대", "B-소", "B-평"]


def test_naver_smartstore(tmp_path):
    sheet = inline(
        ["상품 기본정보"],
        ["판매자 상품코드", "상품명", "옵션형태", "옵션명", "옵션값"],
        ["비필수", "필수", "비필수", "조건부필수", "조건부필수"],
        ["BAG", "봉투", "조합형", "색상\n수량", "회색,분홍\n500매,1,000매"],
        ["", "노끈"],
    )
    (tmp_path / "naver.xlsx").write_bytes(workbook({"일괄등록": sheet}))
    found = labels(load_catalog(tmp_path / "naver.xlsx", {}, None))
    assert (len(found), found["BAG-분홍-1-000매"], found["노끈"]) == (5, "봉투 분홍 1,000매", "노끈")


@pytest.mark.parametrize(
    ("options", "problem"),
    [("색상{회색|분홍", "are unclear; write them as"), ("//".join(["a{1|2|3}"] * 40), "over 2,000 combinations")],
)
def test_bad_options_are_refused_with_their_line(load, options, problem):
    with pytest.raises(InputError, match=f":2: the options .*{problem}"):
        load(CAFE24, ["A", "봉투", "Y", "T", options])


def test_a_made_up_code_is_never_another_items(load):
    rows = [["tee", "Tee", "S", ""], ["tee", "", "S+", ""], ["cap", "Cap", "", "tee-s"]]
    assert list(load(["Handle", "Title", "Option1 Value", "SKU"], *rows).items) == ["tee-s-2", "tee-s-3", "tee-s"]


def test_options_of_any_name_and_number_are_kept_in_a_few_columns(load, tmp_path):
    names = ["Quantity", "Unit", "Vendor", "SKU", "Pack size", *(f"Trait {n}" for n in range(50))]
    rows = [[f"h{n}", "Mug", "North", name, f"v{n}", f"S{n}"] for n, name in enumerate(names)]
    catalog = load(["Handle", "Title", "Vendor", "Option1 Name", "Option1 Value", "SKU"], *rows)
    assert list(labels(catalog).values()) == [f"Mug v{n}" for n in range(len(names))]
    assert len(catalog.attributes) <= 21
    assert load_catalog(tmp_path / "c.csv", save_catalog(catalog, tmp_path / "c.csv"), None).items == catalog.items


def test_the_settings_come_before_the_layout(load):
    rows = CAFE24, ["A", "봉투", "Y", "T", "색상{회색|분홍}"]
    assert list(load(*rows, plain=True).items) == list(load(*rows, attributes=[]).items) == ["A"]
    with pytest.raises(InputError, match='sku names "품번", which is no header'):
        load(*rows, sku="품번")


def test_a_shops_own_table_is_no_export(load):
    catalog = load(["SKU", "Name", "Internal Reference"], ["A", "Tape", "77"])
    assert (list(catalog.items), "export" in notes(catalog)) == (["A"], False)


def test_a_saved_catalog_is_no_export_whatever_it_kept(load, tmp_path):
    header = ["SKU", "Name", "Type", "Parent", "ID"]
    catalog = load(header, ["A", "Tape", "variable", "", "1"], plain=True, attributes=header[2:])
    assert load_catalog(tmp_path / "c.csv", save_catalog(catalog, tmp_path / "c.csv"), None).items == catalog.items


@pytest.mark.parametrize("file", [*EXPORTS, "erp-13-columns.xlsx", "percent.xlsx", "merged-header.xlsx"])
def test_a_sample_gives_a_sound_draft_and_a_copy_that_loads_the_same(tmp_path, file):
    assert harness("init", tmp_path / "exam", "--catalog", SAMPLES / file).returncode == 0
    assert harness("check", "--cases", tmp_path / "exam/cases/orders.jsonl").returncode == 0
    assert "option" not in (tmp_path / "exam/cases/orders.jsonl").read_text("utf-8").lower()
    catalog = sample(file)
    copy = load_catalog(tmp_path / "copy.csv", save_catalog(catalog, tmp_path / "copy.csv"), None)
    assert (copy.items, copy.attributes, copy.notes) == (catalog.items, catalog.attributes, ())


@pytest.mark.parametrize("layout", LAYOUTS, ids=lambda layout: layout.platform)
def test_each_layout_has_a_mark_that_loads_the_layouts(layout):
    assert any(set(spellings(mark)) <= set(headers.PLATFORM_HEADERS.split()) for mark in layout.marks)


def test_a_plain_csv_loads_nothing_for_exports_or_workbooks():
    script = (
        "import sys, pathlib; from harness.catalog.load import load_catalog;"
        "load_catalog(pathlib.Path('catalogs/bakery.csv'), {}, None); print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", script], cwd=ROOT, text=True).split()
    assert not {f"harness.catalog.{name}" for name in ("layouts", "exports", "merges", "xlsx")} & set(loaded)


def test_a_wide_table_keeps_the_column_that_parts_like_items(load):
    assert sample("erp-13-columns.xlsx").attributes == ("규격정보",)
    filler = [f"field {n}" for n in range(12)]
    catalog = load(
        ["sku", "name", "사용", "bore", *filler],
        ["A", "Pipe", "YES", "15", *"1" * 12],
        ["B", "Pipe", "NO", "22", *"1" * 12],
    )
    assert catalog.attributes == ("bore",)


def test_items_that_nothing_tells_apart_are_reported_within_bounds(load):
    catalog = load(["sku", "name"], ["X", "Glue"], *([f"S{n}", "Tape"] for n in range(30)))
    assert notes(catalog).startswith("items.csv, lines 3, 4, 5, ")
    assert "22 and 10 more: nothing but the SKU tells" in notes(catalog)


def test_a_formulas_error_in_a_csv_is_pointed_out(load):
    assert "line 2: a formula's error" in notes(load(["sku", "name"], ["A", "#N/A"]))


def test_an_export_keeps_the_same_columns_whatever_its_width(tmp_path):
    lines = (SAMPLES / "odoo.csv").read_text("utf-8").splitlines()
    (tmp_path / "odoo.csv").write_text("\n".join([f"{lines[0]},Remarks", *(f"{line},seen" for line in lines[1:])]))
    assert load_catalog(tmp_path / "odoo.csv", {}, None).items == sample("odoo.csv").items


def test_ids_and_flags_that_a_script_saved_with_a_point(load, tmp_path):
    catalog = load(
        ["ID", "Type", "SKU", "Name", "Published", "Parent", "Attribute 1 name", "Attribute 1 value(s)"],
        ["102.0", "variable", "", "Board", "1.0", "", "Size", "S, L"],
        ["103.0", "variation", "B-S", "Board - S", "0.0", "id:102", "Size", "S"],
        ["104.0", "variation", "B-L", "Board - L", "-1.0", "id:102", "Size", "L"],
    )
    assert [item.name for item in catalog.items.values()] == ["Board", "Board"]
    assert list(not_for_sale(open_sheet(tmp_path / "items.csv", {}, None), {})) == ["B-S", "B-L"]


def test_a_footer_is_no_item_whatever_stands_beside_it(load):
    items = [[f"A{n}", f"Bolt {n}", "seen"] for n in range(20)]
    catalog = load(["sku", "name", "remarks"], *items, ["2026/11/03 (화) 오후 6:02:11", "", "seen"])
    assert (len(catalog.items), "line 22: headings, totals" in notes(catalog)) == (20, True)


def test_a_header_of_two_rows_that_lost_its_merges(load):
    catalog = load(
        ["SKU", "Name", "Spec", "", "Cost", "", "Unit"],
        ["", "", "Size", "Color", "Old", "New"],
        ["A0", "Bolt", "10mm", "red", "3", "4", "box"],
        ["A1", "Nut"],
    )
    assert (catalog.attributes, labels(catalog)) == (("Size", "Color"), {"A0": "Bolt 10mm red", "A1": "Nut"})
    assert catalog.items["A0"].unit == "box"


def test_a_pack_with_a_space_between_its_thousands(load):
    assert pack_of(load(["sku", "name", "pack"], ["A", "Bag", "1 000"]).items["A"]).count == 1000
