import csv
import io
import random
import tomllib
import unicodedata

import pytest
from sheets import as_csv, inline, workbook

from harness.catalog import table, xlsx
from harness.catalog.items import Catalog, Item
from harness.catalog.load import load_catalog, save_catalog
from harness.records import InputError

ROWS = [
    ["sku", "name", "unit", "pack", "aliases", "size"],
    ["0042", "투명테이프", "박스", "50롤", "테이프|박스테이프", "48mm"],
    ["42", 'Pizza box, 12"', "case", "", "", "1,5"],
    ["NA", "Knife; small", "piece", "", "", ""],
]
ITEMS = [
    Item("0042", "투명테이프", "박스", "50롤", ("테이프", "박스테이프"), ("48mm",)),
    Item("42", 'Pizza box, 12"', "case", "", (), ("1,5",)),
    Item("NA", "Knife; small", "piece", "", (), ("",)),
]


@pytest.fixture
def load(tmp_path):
    def load(content, file="items.csv", encoding=None, **mapping):
        path = tmp_path / file
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return load_catalog(path, mapping, encoding)

    return load


@pytest.fixture
def refusal(load):
    def refusal(*arguments, **options):
        with pytest.raises(InputError) as caught:
            load(*arguments, **options)
        return str(caught.value)

    return refusal


def pasted(message):
    return tomllib.loads(message[message.index("[catalog]\n") :])["catalog"]


SAVED_AS = {
    "clean": as_csv(ROWS),
    "bom and crlf": as_csv(ROWS, lineterminator="\r\n").encode("utf-8-sig"),
    "utf-16 with tabs": as_csv(ROWS, delimiter="\t").encode("utf-16"),
    "decomposed": unicodedata.normalize("NFD", as_csv(ROWS)),
    "semicolons": "sep=;\n" + as_csv(ROWS, delimiter=";"),
    "all quoted": as_csv(ROWS, quoting=csv.QUOTE_ALL),
    "titles": "Price list, spring\nPrinted: today,,,\n\n" + as_csv(ROWS),
    "empty rows": as_csv([ROWS[0], [], ROWS[1], [""] * 6, *ROWS[2:], [], []]),
    "stray spaces": as_csv([[f" {cell}\xa0" for cell in row] for row in ROWS]),
    "capitals": as_csv([[cell.upper() for cell in ROWS[0]], *ROWS[1:]]),
    "korean headers": as_csv([["품목 코드", "품명", "판매단위", "입수(박스당)", "별칭", "규격"], *ROWS[1:]]),
    "english headers": as_csv([["Item #", "Product_Name", "UOM", "Case Pack", "AKA", "Size"], *ROWS[1:]]),
    "margins": as_csv([["", *row, ""] for row in ROWS]),
    "sections": as_csv([ROWS[0], ["Tapes"], ROWS[1], ROWS[0], *ROWS[2:], ["합계", "", "3"]]),
    "guarded zeros": as_csv(ROWS).replace("0042", '="0042"'),
    "line separator": as_csv(ROWS).replace("; ", ";\u2028"),
}


@pytest.mark.parametrize("form", SAVED_AS)
def test_a_table_loads_the_same_however_it_was_saved(load, form):
    assert list(load(SAVED_AS[form]).items.values()) == ITEMS


def test_a_cp949_catalog_names_the_option_that_then_works(load, refusal):
    content = as_csv(ROWS).encode("cp949")
    assert "--encoding cp949" in refusal(content)
    assert list(load(content, encoding="cp949").items.values()) == ITEMS


def test_a_sku_that_a_spreadsheet_damaged_stays_text_and_is_pointed_out(load, refusal):
    catalog = load("sku,name\n0042,a\n42,b\n8.81E+12,c\n")
    assert list(catalog.items) == ["0042", "42", "8.81E+12"]
    assert "line 4: in the SKU 8.81E+12, a spreadsheet damaged" in catalog.notes[0]
    assert "a spreadsheet damaged" in refusal("sku,name\n8.81E+12,a\n8.81E+12,b\n")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("sku,name\n", ":1: there is no item"),
        ('sku,name\nA,a\nB,"b\nC,c\n', ":3: a quote opens here"),
        ('sku,name,unit\nA,"Tape,box\nB,Box 12",case\n', ":2: a quote opens here"),
        ("sku,name,Size,size \nA,a,1,2\n", ':1: 2 columns are named "size"'),
        ('sku,name\nA,"two\nlines"\n\nA,b\n', 'duplicate SKU "A", on lines 2 and 5'),
        ("sku,name,unit\nA,Tape, clear,box\n", ":2: the row has more cells"),
        ("sku,name,unit\nA,a,box\n,Tape,box\n", ':3: "Tape" has no SKU'),
        ("sku,name,size\nA,Tape,48\nB,,60\n", ':3: "B" has no name'),
    ],
)
def test_a_doubtful_table_is_refused_with_its_line(refusal, content, message):
    assert message in refusal(content)


def test_all_bad_rows_are_reported_together_up_to_a_limit(refusal):
    lines = refusal("sku,name\n" + "A,a\n" * 31).splitlines()
    assert len(lines) == 21
    assert "10 more" in lines[-1]


def test_a_rare_nameless_row_goes_by_its_sku(load):
    catalog = load("sku,name,unit\nX,,box\n" + "".join(f"S{n},Tape {n},box\n" for n in range(20)))
    assert catalog.items["X"].name == "X"
    assert "line 2: items with no name" in catalog.notes[0]


@pytest.mark.parametrize(
    ("content", "setting"),
    [
        ("Our range\nkey,kind,what\n1,box,Tape\n2,box,Glue\n", {"sku": "key", "name": "what"}),
        ("상품코드,품목코드,상품명\nA,,테이프\nB,7,풀\n", {"sku": "상품코드"}),
    ],
)
def test_doubt_about_a_column_yields_a_setting_that_works(load, refusal, content, setting):
    assert pasted(refusal(content)) == setting
    assert len(load(content, **setting).items) == 2


@pytest.mark.parametrize(
    ("mapping", "message"),
    [
        ({"nmae": "name"}, 'did you mean "name"?'),
        ({"name": 2}, "must be one name"),
        ({"attributes": "size"}, "must be a list"),
        ({"attributes": ["sise"]}, 'did you mean "size"?'),
    ],
)
def test_a_bad_setting_is_explained(refusal, mapping, message):
    assert message in refusal(as_csv(ROWS), **mapping)


PRIVATE = (
    "cost|Unit Cost ($)|unitCost|COSTPRICE|margin %|Supplier|supplier_sku|Vendor|Price|Qty on hand|stock|"
    "Size (supplier)|원가|매입가|공급가(VAT별도)|판매가|마진율|공급사|거래처|매입처|재고수량|단가"
)


@pytest.mark.parametrize("header", PRIVATE.split("|"))
def test_the_shops_own_business_is_left_out_unless_named(load, header):
    content = as_csv([["sku", "name", header, "roast", "제조국가"], ["A", "Beans", "secret", "dark", "페루"]])
    catalog = load(content)
    assert catalog.items["A"].attributes == ("dark", "페루")
    assert "kept the columns sku, name, roast, 제조국가; left out 1" in catalog.notes[0]
    assert load(content, attributes=[header]).items["A"].attributes == ("secret",)


def test_money_is_left_out_under_any_header(load):
    catalog = load('sku,name,ours,theirs,도착,thickness\nA,Film,$4,12.50,"3,000",0.05\n')
    assert catalog.attributes == ("thickness",)


def test_a_wide_export_is_cut_to_what_tells_items_apart(load):
    filler = [f"field {n}" for n in range(12)]
    rows = [
        ["sku", "name", "color", "roast", "slogan", "supplier", *filler],
        ["A", "Beans", "", "dark", "Wake up", "North", *"1" * 12],
        ["B", "Beans", "", "light", "So bright", "South", *"2" * 12],
        ["C", "Mug", "red", "dark", "Hold me", "South", *"3" * 12],
    ]
    assert load(as_csv(rows)).attributes == ("color", "roast")


def test_shopify_variants_take_their_products_name(load):
    catalog = load("Handle,Title,Option1 Value,Variant SKU,Image Src\nmug,Mug,Red,M-R,\nmug,,Blue,M-B,\nmug,,,,b.png\n")
    assert [item.label for item in catalog.items.values()] == ["Mug Red", "Mug Blue"]


def test_a_saved_catalog_is_inert_and_loads_back_the_same(tmp_path):
    draw = random.Random(5)

    def text():
        return "".join(draw.choices("=+-@'\",;a가1", k=draw.randint(1, 6)))

    for _ in range(100):
        items = [Item(f"{text()}{n}", text(), text(), "", (text(),), (text(), text())) for n in range(4)]
        catalog = Catalog({item.sku: item for item in items}, ("Name", "cost"))
        path = tmp_path / "saved.csv"
        loaded = load_catalog(path, save_catalog(catalog, path), None)
        assert (loaded.items, loaded.attributes) == (catalog.items, catalog.attributes)
        cells = [cell for row in csv.reader(io.StringIO(path.read_text("utf-8"))) for cell in row]
        assert not any(cell.startswith(("=", "+", "-", "@")) for cell in cells)


def test_a_written_table_holds_no_control_characters(tmp_path):
    table.write_table(tmp_path / "t.csv", [["a\x1b[2Jb\x00", "two\nlines", "\t=2*3"]])
    assert table.read_table(tmp_path / "t.csv", None) == [(1, ["a [2Jb", "two\nlines", "=2*3"])]


def test_xlsx_cells_read_as_the_sheet_shows_them(load):
    sheet = inline(["Price list"], ["sku", "name", "unit", "pack", "size"]) + (
        '<row r="4"><c r="A4" s="1"><v>42</v></c><c r="B4" t="s"><v>0</v></c>'
        '<c r="D4" s="2"><v>50</v></c></row>'
        '<row r="5"><c r="A5"><v>8.801234567891E12</v></c><c r="E5"><v>0.30000000000000004</v></c>'
        '<c r="H5" t="str"><f>A1</f><v>a remark beside the table</v></c></row><mergeCell ref="B4:B5"/>'
    )
    strings = "<si><r><t>투명</t></r><r><t>테이프_x000D_</t></r><rPh><t>guide</t></rPh></si>"
    catalog = load(workbook({"Items": sheet}, strings, ["0000", '0"매"']), "items.xlsx")
    assert list(catalog.items.values()) == [
        Item("0042", "투명테이프", "", "50매", (), ("",)),
        Item("8801234567891", "투명테이프", "", "", (), ("0.3",)),
    ]


def test_the_catalogs_sheet_is_found_or_asked_for(load, refusal):
    sheets = {"Cover": inline(["Hello"]), "Old": inline(ROWS[0], "Xy"), "New": inline(*ROWS)}
    assert list(load(workbook(sheets, hidden=["Old"]), "items.xlsx").items.values()) == ITEMS
    assert pasted(refusal(workbook(sheets), "items.xlsx")) == {"sheet": "Old"}
    assert list(load(workbook(sheets), "items.xlsx", sheet="New").items.values()) == ITEMS


def test_other_formats_are_named(refusal):
    assert "CSV or xlsx" in refusal(b"\xd0\xcf\x11\xe0", "items.xls")
    assert "not a readable xlsx" in refusal(as_csv(ROWS), "items.xlsx")
    assert "not a readable xlsx" in refusal(workbook({"Items": "<row>"}), "items.xlsx")


def test_input_past_a_limit_is_refused(refusal):
    assert ":2: the line is over the limit" in refusal("sku,name\nA," + "x" * table.MAX_LINE_CHARS)
    assert "1,000,000 lines" in refusal("sku,name\n" + "A,a\n" * table.MAX_LINES)
    far = "".join(f'<row><c r="XFD{n}"><v>1</v></c></row>' for n in range(1, 700))
    assert "10,000,000 cells" in refusal(workbook({"Items": far}), "items.xlsx")
    bomb = bytearray(workbook({"Items": inline(*ROWS)}))
    size = bomb.index(b"PK\x01\x02") + 24  # where the zip's directory states a part's unpacked size
    bomb[size : size + 4] = (xlsx.MAX_UNPACKED_BYTES + 1).to_bytes(4, "little")
    assert "unpacked, the workbook is over the limit" in refusal(bytes(bomb), "items.xlsx")


@pytest.mark.parametrize("delimiter", ",;\t")
@pytest.mark.parametrize("lines", [4, 100])
def test_delimiters_inside_a_cell_of_many_lines_do_not_win_the_guess(load, delimiter, lines):
    markup = "\n".join(['<li style="color: red; margin: 0;">one,\ttwo</li>'] * lines)
    rows = [["sku", "name", "description"], *([f"A{n}", f"Mug {n}", markup] for n in range(6))]
    assert len(load(as_csv(rows, delimiter=delimiter)).items) == 6
