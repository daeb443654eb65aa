"""From a shop's files to an exam, through the command. Every name, number and message here is made up."""

import csv
import json
import re
import shutil
import zipfile

import pytest
from sheets import as_csv, inline, workbook

from shop import APPROVED, Shop, order, queue, snapshot
from support import CATALOG, ROOT, Run, harness, read_jsonl, replay, write_jsonl

CHATS = ROOT / "tests/data/chats"
PERSONAL = re.compile("길동|샘플로|0000-0000|gildong|Jane|jane|Placeholder|900123|Example Street")
DIGITS = "sku,name,unit\n00001,Hex bolt,box\n02,Wood screw,box\n002,Washer,box\n8801234567890,Glue,tube\n"
HEADER = ["id", "message", "sku", "quantity"]


@pytest.fixture
def shop(tmp_path):
    return Shop(tmp_path / "exam")


@pytest.fixture
def add(shop):
    def add(name, text, *arguments):
        if text is not None:
            (shop.folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return harness("add", shop.folder / name, "--cases", shop.cases, *arguments)

    return add


@pytest.fixture
def start(tmp_path):
    """Adds a sheet to a suite that is not there yet."""

    def start(text, *arguments, catalog=DIGITS, cases="new/cases/orders.jsonl"):
        (tmp_path / "sheet.csv").write_text(text, "utf-8")
        (tmp_path / "products.csv").write_text(catalog or "", "utf-8")
        named = ("--catalog", "products.csv") if catalog else ()
        return harness("add", "sheet.csv", "--cases", cases, *named, *arguments, cwd=tmp_path)

    return start


def rows_of(sheet):
    with sheet.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def fill(sheet, **cells):
    rows = [row | cells for row in rows_of(sheet)]
    sheet.write_text(as_csv([rows[0], *(row.values() for row in rows)], lineterminator="\r\n"), "utf-8", newline="")


def added(shop):
    return read_jsonl(shop.cases)[4:]


def written(folder):
    """The names and contents of the files in a folder."""
    return "\n".join(f"{path.name}\n{data.decode()}" for path, data in snapshot(folder).items())


@pytest.mark.parametrize(("app", "name"), [("kakao", "가나포장"), ("whatsapp", "Example Supplies")])
def test_each_apps_exports_give_the_same_cases_and_leave_nothing_personal(tmp_path, app, name):
    found = []
    for chat in sorted(CHATS.glob(f"{app}-*")):
        shop = Shop(tmp_path / chat.stem)
        sheet = shop.folder / "sheet.csv"
        done = harness("add", chat, "--cases", shop.cases, "--shop", name, "--out", sheet)
        assert "Masked 1 name, 1 phone number, 1 e-mail address, 1 street address" in done.stdout
        assert "a person must still read" in done.stdout
        assert harness("add", sheet, "--cases", shop.cases, *APPROVED).returncode == 0
        assert not PERSONAL.search(written(shop.folder))
        found.append(added(shop))
        assert "Nothing to add" in harness("add", sheet, "--cases", shop.cases, *APPROVED).stdout
    assert len(found) > 1 and all(cases == found[0] for cases in found)
    assert sorted([turn["role"] for turn in case.get("turns", ())] for case in found[0]) == [
        [],
        [],
        ["customer", "shop"],
    ]


@pytest.mark.parametrize("name", ["WhatsApp Chat - Jane Placeholder.zip", "jane_march.zip", "+44 7700 900123.zip"])
def test_no_file_that_we_write_repeats_a_name_from_the_exports_own(shop, name):
    export = shop.folder / name
    with zipfile.ZipFile(export, "w") as archive:
        archive.write(CHATS / "whatsapp-ios.txt", "_chat.txt")
    (shop.folder / "echo.py").write_text("def reply(prompt, case):\n    return str([prompt, case])\n")
    model = f"python:{shop.folder / 'echo.py'}:reply"
    harness("add", export, "--cases", shop.cases, "--shop", "Example Supplies", "--model", model)
    export.unlink()
    shutil.rmtree(shop.folder / "__pycache__", ignore_errors=True)
    assert "[phone]" in next(shop.folder.glob("messages-*.proposed.replies.jsonl")).read_text("utf-8")
    assert not PERSONAL.search(written(shop.folder))


def test_a_sheet_is_masked_in_its_ids_notes_quotes_and_source(shop, add):
    rows = [
        ["id", "customer", "message", "sku", "quantity", "quote", "note", "context"],
        ["jane-1", "Jane Placeholder", "Jane here, 6 utility knives", "KNIFE", "6", "Jane here, 6 utility knives"],
        ["07700900123", "", "7 utility knives", "KNIFE", "7", "", "ring 07700 900123", '{"tel": "2025550123"}'],
    ]
    assert "2 ids" in add("Jane.csv", as_csv(rows), "--reason", "from jane@example.com", "--yes").stdout
    (shop.folder / "Jane.csv").unlink()
    assert not PERSONAL.search(written(shop.folder))
    assert [(case["input"], case.get("tel")) for case in added(shop)] == [
        ("[name] here, 6 utility knives", None),
        ("7 utility knives", "[phone]"),
    ]


def test_keep_personal_masks_nothing_and_a_later_default_adds_no_twin(shop, add):
    text = "6 utility knives, ring 07700 900123"
    assert "--keep-personal --reason" in add("new.txt", text, "--keep-personal").stdout
    fill(shop.folder / "new.proposed.csv", checked="yes")
    add("new.proposed.csv", None, "--keep-personal", "--overrule", *APPROVED)
    assert [case["input"] for case in added(shop)] == [text]
    assert "Nothing to add" in add("new.txt", None).stdout


def test_messages_that_masking_makes_the_same_are_one(shop, add):
    rows = [HEADER[1:], *([f"6 utility knives\n07700 90012{n}", "KNIFE", "6"] for n in (1, 2))]
    assert "with another answer" in add("new.csv", as_csv([*rows[:2], [*rows[2][:2], "7"]]), *APPROVED).stderr
    add("new.csv", as_csv(rows), *APPROVED)
    assert [case["input"] for case in added(shop)] == ["6 utility knives\n[phone]"]


def test_a_sku_that_looks_like_a_phone_number_is_kept(start, tmp_path):
    start(
        as_csv([HEADER, ["a", "2 of 010-1111-2222", "010-1111-2222", "2"]]),
        *APPROVED,
        catalog="sku,name\n010-1111-2222,Nut",
    )
    assert read_jsonl(tmp_path / "new/cases/orders.jsonl") == [{"id": "a", "input": "2 of 010-1111-2222"}]


def test_a_chat_needs_its_shop_and_a_list_has_none(shop, add):
    before = snapshot(shop.folder)
    done = harness("add", CHATS / "kakao-mac.csv", "--cases", shop.cases)
    assert (done.returncode, '"홍길동" (8), "가나포장" (3)' in done.stderr) == (2, True)
    assert snapshot(shop.folder) == before
    done = add("new.txt", "Ann: 6 utility knives\nShop: OK", "--shop", "Shop")
    assert (done.returncode, "no KakaoTalk or WhatsApp export" in done.stderr) == (2, True)


def test_a_mac_export_that_was_saved_as_a_workbook_is_still_a_chat(shop, add):
    rows = [["Date", "User", "Message"], ["2025-03-04 9:12", "Ann", "6 knives"], ["2025-03-04 9:13", "Shop", "OK"]]
    add("chat.xlsx", workbook({"Sheet1": inline(*rows)}), "--shop", "Shop")
    assert [row["message"] for row in rows_of(shop.folder / "chat.proposed.csv")] == ["6 knives"]


def test_a_log_comes_in_as_a_chat_does(shop, add):
    said = [("system", "Take orders."), ("user", "knives"), ("assistant", "How many?"), ("user", "6")]
    add("log.jsonl", json.dumps({"messages": [{"role": role, "content": text} for role, text in said]}))
    found = {row["message"]: row["said before"] for row in rows_of(shop.folder / "log.proposed.csv")}
    assert found == {"knives": "", "6": "customer: knives\nshop: How many?"}


def test_conversations_and_open_orders_survive_the_sheet(shop, add):
    turns = [
        {"role": "customer", "text": 'hello\nshop: no turn\n\n  indented, "quoted"'},
        {"role": "shop", "text": "=Yes?"},
    ]
    cases = [
        {"id": "a", "input": "6 utility knives", "turns": turns},
        {"id": "b", "input": "2 boxes of clear tape", "then": ["48mm", "48mm"]},
        {"id": "c", "input": "cancel the knives", "open_order": [{"sku": "KNIFE", "quantity": 2}]},
    ]
    write_jsonl(shop.folder / "new.jsonl", cases)
    add("new.jsonl", None)
    assert add("new.proposed.csv", None, *APPROVED).returncode == 0
    assert sorted(added(shop), key=lambda case: case["id"]) == cases
    assert len(shop.entry("b")["then"]) == 2
    assert "Nothing to add" in add("new.proposed.csv", None, *APPROVED).stdout


def test_text_stays_text_in_a_spreadsheet(shop, add):
    texts = ["=1+1", "+2 more", "@here", "007", "3/4", "1e5", "TRUE", "12345678901234567", "'007", "Mar-1", "6"]
    write_jsonl(shop.folder / "new.jsonl", [{"id": f"0{n}", "input": text} for n, text in enumerate(texts)])
    add("new.jsonl", None)
    rows = rows_of(shop.folder / "new.proposed.csv")
    assert {(row["id"][0], row["message"]) for row in rows} == {("'", f"'{text}") for text in texts[:-1]} | {("'", "6")}
    add("saved.xlsx", workbook({"Sheet1": inline(rows[0], *(row.values() for row in rows))}), *APPROVED)
    assert {case["id"]: case["input"] for case in added(shop)} == {f"0{n}": text for n, text in enumerate(texts)}


def test_doubtful_rows_come_first_and_products_are_named(shop, add):
    asks = {"intent": "order", "lines": [{"verdict": "ask", "candidates": ["TAPE-48", "TAPE-60"]}]}
    replies = {"sure": order(("KNIFE", 6)), "asks": asks, "doubted": order(("KNIFE", 70)), "unread": "no idea"}
    texts = ["6 utility knives", "some clear tape", "7 utility knives", "hm"]
    write_jsonl(shop.folder / "new.jsonl", [{"id": id, "input": text} for id, text in zip(replies, texts, strict=True)])
    add("new.jsonl", None, "--model", replay(shop.folder, replies))
    assert [(row["id"], row["product"]) for row in rows_of(shop.folder / "new.proposed.csv")] == [
        ("unread", ""),
        ("doubted", "Utility knife"),
        ("asks", "Clear tape 48mm | Clear tape 60mm"),
        ("sure", "Utility knife"),
    ]


def test_unmarked_rows_are_proposals_until_they_are_marked(shop, add):
    def sheet(*marks):
        rows = [["a", "6 utility knives", "KNIFE", "6"], ["b", "1 utility knife, 1 bubble wrap", "KNIFE", "1"]]
        rows += [["", "", "WRAP", "1"], ["wrong", "7 utility knives", "KNIFE", "70"]]
        return as_csv([[*HEADER, "checked"], *([*row, mark] for row, mark in zip(rows, marks, strict=True))])

    def proposed():
        return [entry["id"] for entry in read_jsonl(shop.key) if entry.get("proposed")]

    assert "neither yes nor no" in add("new.csv", sheet("soon", "", "", ""), *APPROVED).stderr
    assert "only proposed: 2 messages" in add("new.csv", sheet("x", "Yes", "", ""), *APPROVED).stdout
    assert proposed() == ["b", "wrong"]
    assert {"b", "wrong"} <= {dispute["id"] for dispute in queue("--cases", shop.cases)}
    assert "fails the audit" in add("new.csv", sheet("x", "x", "x", "x"), *APPROVED).stderr
    add("new.csv", sheet("", "O", "O", "X"), *APPROVED)
    assert proposed() == ["wrong"]


@pytest.mark.parametrize(
    ("row", "said"),
    [
        ('a,2.5 rolls of bubble wrap,WRAP,"2,5",', 'the quantity "2,5" has a decimal comma; write 2.5'),
        ("a,2.5 rolls of bubble wrap,WRAP,2,5", 'the quantity "2,5" has a decimal comma; write 2.5'),
        ("a,2.5 rolls of bubble wrap,WRAP,2,5,roll", "write a number such as 2,5 as 2.5"),
        ("a,2 rolls of bubble wrap,WRAP,2 rolls,", 'the quantity "2 rolls" is no plain number'),
    ],
)
def test_a_quantity_that_is_no_number_is_named(add, row, said):
    done = add("new.csv", f"id,message,sku,quantity,unit\n{row}\n", *APPROVED)
    assert (done.returncode, "new.csv:2: " in done.stderr, said in done.stderr) == (2, True, True)


@pytest.mark.parametrize(
    ("cell", "product", "sku"),
    [("1", "", "00001"), ("1.0", "", "00001"), ("2", "Washer", "002"), ("8.80123E+12", "", "8801234567890")],
)
def test_a_sku_that_a_spreadsheet_made_a_number_is_recovered(start, tmp_path, cell, product, sku):
    done = start(as_csv([[*HEADER, "product"], ["a", "3 of the usual", cell, "3", product]]), *APPROVED)
    assert f'"{cell}" was read as {sku}' in done.stdout
    assert read_jsonl(tmp_path / "new/answer_keys/orders.jsonl")[0]["lines"][0]["sku"] == sku


def test_a_number_that_fits_two_skus_is_refused(start):
    done = start(as_csv([HEADER, ["a", "3 washers", "2", "3"]]), *APPROVED)
    assert (done.returncode, "02 or 002" in done.stderr, "overrule" in done.stderr) == (2, True, False)


def test_a_product_that_is_not_the_skus_is_pointed_out(add):
    done = add("new.csv", as_csv([[*HEADER, "product"], ["a", "6 of those", "KNIFE", "6", "Bubble wrap"]]))
    assert 'KNIFE is "Utility knife", not "Bubble wrap"' in done.stdout


def test_an_error_cell_is_refused_by_name_only_where_it_is_read(add):
    error = '<c t="e"><v>#N/A</v></c></row>'
    for header, code in (([*HEADER, "note"], 2), ([*HEADER, "price"], 0)):
        rows = inline(header) + inline(["a", "6 utility knives", "KNIFE", "6"]).replace("</row>", error)
        done = add("new.xlsx", workbook({"Sheet1": rows}))
        assert (done.returncode, "the cell E2 holds the error #N/A" in done.stderr) == (code, bool(code))


def test_a_sheet_and_a_catalog_start_a_suite(start, tmp_path):
    sheet = as_csv([HEADER, ["a", "6 utility knives", "KNIFE", "6"]])
    assert "new suite" in start(sheet, catalog=CATALOG).stdout
    assert not (tmp_path / "new").exists()
    start(sheet, *APPROVED, catalog=CATALOG)
    run = Run(tmp_path / "new/cases/orders.jsonl", "--model", "baseline")
    assert (run.code, len(run.results)) == (0, 1)


def test_a_sheet_alone_starts_a_suite_of_labels(start, tmp_path):
    start(
        "message,label\nMoney back please,refund\nWhere is it?,tracking\n", "--task", "labels", *APPROVED, catalog=None
    )
    cases = tmp_path / "new/cases/orders.jsonl"
    answers = dict(zip((case["id"] for case in read_jsonl(cases)), ["refund", "tracking"], strict=True))
    assert Run(cases, "--model", replay(tmp_path, answers)).code == 0


@pytest.mark.parametrize(
    ("options", "said"), [({"catalog": None}, "no such suite"), ({"cases": "orders.jsonl"}, "my-exam/cases/")]
)
def test_a_slip_in_the_path_starts_no_suite(start, tmp_path, options, said):
    done = start(as_csv([HEADER, ["a", "3 hex bolts", "00001", "3"]]), *APPROVED, **options)
    assert (done.returncode, said in done.stderr) == (2, True)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["products.csv", "sheet.csv"]


def test_an_export_and_a_catalog_become_a_gate_in_three_commands(tmp_path):
    (tmp_path / "products.csv").write_text(CATALOG)
    (tmp_path / "chat.txt").write_text("13/03/2025, 14:30 - Ann: 6 utility knives\n13/03/2025, 14:31 - Shop: OK")
    suite = ("--cases", "exam/cases/orders.jsonl", "--catalog", "products.csv")
    harness("add", "chat.txt", "--shop", "Shop", *suite, cwd=tmp_path)
    fill(tmp_path / "chat.proposed.csv", checked="yes")
    harness("add", "chat.proposed.csv", *suite, "--reason", "checked", "--yes", cwd=tmp_path)
    cases = tmp_path / "exam/cases/orders.jsonl"
    misfire = replay(tmp_path, {read_jsonl(cases)[0]["id"]: order(("KNIFE", 60))})
    assert [Run(cases, "--model", model).code for model in ("baseline", misfire)] == [0, 1]
