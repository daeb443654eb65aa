"""A workbook's cells are what the spreadsheet shows."""

import pytest
from sheets import inline, workbook

from harness.catalog.load import load_catalog
from harness.catalog.number_formats import EPOCH_1904, UnknownFormatError, show_number, show_text
from harness.catalog.table import read_table
from harness.records import InputError

from support import ROOT

SAMPLES = ROOT / "tests/data/exports"


@pytest.fixture
def load(tmp_path):
    def load(sheet, *merges, formats=(), **mapping):
        merged = "".join(f'<mergeCell ref="{merge}"/>' for merge in merges)
        (tmp_path / "items.xlsx").write_bytes(workbook({"Items": sheet + merged}, formats=formats))
        return load_catalog(tmp_path / "items.xlsx", mapping, None)

    return load


def labels(catalog):
    return {sku: item.label for sku, item in catalog.items.items()}


@pytest.mark.parametrize(
    ("value", "code", "shown"),
    [
        (10001, "000-0000", "001-0001"),
        (123456789, "000-0000", "12345-6789"),
        (42, '"SKU_"000', "SKU_042"),
        (42, "A0000", "A0042"),
        (-5, "000", "-005"),
        (0.035, "0.0%", "3.5%"),
        (7, '0"%"', "7%"),
        (1.25, '0.0"kg"', "1.3kg"),
        (1.005, "0.00", "1.01"),
        (-0.04, "0.0", "0.0"),
        (0.5, "#.0#", ".5"),
        (50, "[$-412]0매", "50매"),
        (1234567, "[$₩-412]#,##0", "₩1,234,567"),
        (1500, '[>=1000]0.0,"kg";0"g"', "1.5kg"),
        (500, '[>=1000]0.0,"kg";0"g"', "500g"),
        (-3, "0;[Red](0)", "(3)"),
        (0, '_-* #,##0_-;\\-* #,##0_-;_-* "-"_-;_-@_-', "-"),
        (1.5, '# ?/?\\"', '1 1/2"'),
        (0.375, "# ??/??", "3/8"),
        (2, "# ?/?", "2"),
        (0.5, "# ?/8", "4/8"),
        (99999, "0.00E+00", "1.00E+05"),
        (0.00005, "General", "0.00005"),
        (50, 'General"mm"', "50mm"),
        (42, "@", "42"),
        (46024, 'm"월" d"일"', "1월 2일"),
        (46085.6, "ddd d-mmm-yy h:mm AM/PM", "Wed 4-Mar-26 2:24 PM"),
        (1.5, "[h]:mm", "36:00"),
    ],
)
def test_a_number_is_shown_by_its_format(value, code, shown):
    assert show_number(float(value), code) == shown


def test_text_takes_only_a_text_section():
    assert [show_text("48", code) for code in ('@"mm"', "0000", '0;0;0;"P-"@')] == ["48mm", "48", "P-48"]


def test_the_1904_calendar():
    assert show_number(1.0, "yyyy-mm-dd", EPOCH_1904) == "1904-01-02"


@pytest.mark.parametrize("code", ["[DBNum1]0", "[$-412]mmmm", "aaa", "ggge", "0mm", '0"', "[<5]0", "0" * 300])
def test_a_format_is_never_guessed(code):
    with pytest.raises(UnknownFormatError):
        show_number(46024.0, code)


@pytest.mark.parametrize(
    ("file", "sku", "label"),
    [
        ("dashed", "001-0001", "Hex bolt"),
        ("percent", "A0", "Rubbing alcohol 70%"),
        ("merged-header", "A0", "Hex bolt 10mm red"),
        ("merged-tworow-item", "A0", "Hex bolt"),
    ],
)
def test_the_samples_read_as_they_are_shown(file, sku, label):
    found = labels(load_catalog(SAMPLES / f"{file}.xlsx", {}, None))
    assert (len(found), found[sku]) == (6, label)


def test_formats_that_a_workbook_names_by_number():
    shown = {cells[1]: cells[2] for _, cells in read_table(SAMPLES / "formats.xlsx", None)}
    assert [shown["0.7 as 0%"], shown["2.5 as 0.00"], shown["2026-03-04 as d-mmm"]] == ["70%", "2.50", "4-Mar"]


def test_an_error_cell_is_named():
    with pytest.raises(InputError, match=r"errors.xlsx:3: the cell B3 holds the error #N/A"):
        load_catalog(SAMPLES / "errors.xlsx", {}, None)


@pytest.mark.parametrize(
    ("cell", "problem"),
    [
        ('<c t="e"><v>#REF!</v></c>', "C2 holds the error #REF!"),
        ('<c s="1"><v>5</v></c>', r"C2 has the number format \[DBNum1\]0"),
    ],
)
def test_an_unreadable_cell_is_refused_only_where_it_is_kept(load, cell, problem):
    sheet = inline(["sku", "name", "cost"]) + inline(["A", "Tape"]).replace("</row>", f"{cell}</row>")
    assert labels(load(sheet, formats=["[DBNum1]0"])) == {"A": "Tape"}
    with pytest.raises(InputError, match=problem):
        load(sheet, formats=["[DBNum1]0"], attributes=["cost"])


def test_a_groups_label_stays_where_it_matters(load):
    sheet = inline(
        ["SKU", "Name", "Inner", "", "Outer", "Cost", ""],
        ["", "", "Width", "Depth", "Width", "North", "South"],
        ["A", "Box", "10", "20", "12", "300", "400"],
    )
    catalog = load(sheet, "A1:A2", "B1:B2", "C1:D1", "F1:G1")
    assert catalog.attributes == ("Inner Width", "Depth", "Outer Width")


def test_a_header_whose_groups_are_above_the_sku(load):
    sheet = inline(["Goods", "", "Unit"], ["SKU", "Name", ""], ["A", "Tape", "box"])
    assert load(sheet, "A1:B1", "C1:C2").items["A"].unit == "box"


def test_one_label_over_two_columns(load):
    sheet = inline(["SKU", "Name", "", "Size", ""], ["A", "Tape", "", "48mm", "50m"])
    assert labels(load(sheet, "B1:C1", "B2:C2", "D1:E1")) == {"A": "Tape 48mm 50m"}


def test_rows_under_a_merged_sku_are_one_item(load):
    sheet = inline(["sku", "name", "aliases"], ["A", "Hex bolt", "bolt"], [], ["", "zinc", "hex"], ["B", "Nut"])
    catalog = load(sheet, "A2:A4")
    assert (labels(catalog), catalog.items["A"].aliases) == ({"A": "Hex bolt zinc", "B": "Nut"}, ("bolt", "hex"))
    assert "line 4: rows under a merged SKU" in catalog.notes[0]
