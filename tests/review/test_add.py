"""Bringing in real messages."""

import json

import pytest

from shop import APPROVED, SIGNED, Shop, edit, order, snapshot
from support import harness, read_jsonl, replay, write_jsonl, write_suite

SHEET = """id,message,intent,sku,quantity,unit,verdict
a,"5 utility knives, and 1 roll of bubble wrap",order,KNIFE,5,piece,confirm
,,,WRAP,1,roll,confirm
b,3 boxes of clear tape,order,TAPE-48|TAPE-60,3,,ask
c,How much is bubble wrap?,inquiry,,,,
"""
KOREAN = """주문 내역

번호;메시지;의도;상품코드;수량;단위;판정;고객
a;5 utility knives, and 1 roll of bubble wrap;주문;KNIFE;5.0;piece;확정;가게
b;3 boxes of clear tape;주문;TAPE-48 | TAPE-60;3;;질문
a;5 utility knives, and 1 roll of bubble wrap;주문;WRAP;1;roll;확정
c;How much is bubble wrap?;문의
"""


@pytest.fixture
def shop(tmp_path):
    return Shop(tmp_path)


def add(shop, name, text, *arguments, encoding="utf-8"):
    if text is not None:
        (shop.folder / name).write_text(text, encoding=encoding)
    return harness("add", shop.folder / name, "--cases", shop.cases, *arguments)


@pytest.mark.parametrize(("text", "encoding"), [(SHEET, "utf-8"), (KOREAN, "cp949")])
def test_a_sheet_becomes_cases_and_entries_once(shop, text, encoding):
    dry_run = add(shop, "new.csv", text, *SIGNED, "--encoding", encoding, encoding=encoding)
    assert ("not read: 고객" in dry_run.stdout) == (text == KOREAN)
    assert not shop.timeline.exists()
    assert add(shop, "new.csv", None, *APPROVED, "--encoding", encoding).returncode == 0
    assert [case["id"] for case in read_jsonl(shop.cases)[4:]] == ["a", "b", "c"]
    assert [(line["sku"], line["quantity"]) for line in shop.entry("a")["lines"]] == [("KNIFE", 5), ("WRAP", 1)]
    assert shop.entry("b")["lines"] == [{"verdict": "ask", "candidates": ["TAPE-48", "TAPE-60"], "quantity": 3}]
    assert shop.entry("c") == {"id": "c", "intent": "inquiry", "lines": []}
    before = snapshot(shop.folder)
    assert "Nothing to add" in add(shop, "new.csv", None, *APPROVED, "--encoding", encoding).stdout
    assert snapshot(shop.folder) == before


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("KNIFE,5", "KNIFE,50", "fails the audit"),
        ("KNIFE,5", "KNIFE,", 'new.csv:2: order line 1: "quantity"'),
        ("piece,confirm", "piece,", '"verdict" is missing'),
        ("inquiry", "order", "new.csv:5: an order needs a line"),
        ("inquiry", "", "new.csv:5: the message has no answer"),
        ("c,How", "b,How", "another message on line 4"),
        ("c,How", "knife,How", 'another message with the id "knife"'),
        ("quantity", "qauntity", 'did you mean "quantity"'),
        ("id,message", "id,words", 'no column is headed "message"'),
        ("wrap?,inquiry,,,,", "wrap, please?,inquiry,,,,ask", "more cells than the header"),
    ],
)
def test_a_flawed_sheet_adds_nothing_and_says_why(shop, old, new, said):
    done = add(shop, "new.csv", SHEET.replace(old, new), *APPROVED)
    assert (done.returncode, said in done.stderr) == (2, True), done.stderr
    assert not shop.timeline.exists()


def test_adding_again_never_undoes_a_later_correction(shop):
    add(shop, "new.csv", SHEET, *APPROVED)
    shop.rule("--accept", "c", "--answer", "other")
    assert "another answer for c" in add(shop, "new.csv", None, *APPROVED).stdout
    assert shop.entry("c")["intent"] == "other"


@pytest.mark.parametrize("name", ["new.txt", "new.csv", "new.jsonl"])
def test_bare_messages_become_a_sheet_to_correct_and_then_entries(shop, name):
    messages = ["6 utility knives", "=2*3 얼마예요?", "6 utility knives", "3 utility knives please"]
    lines = [json.dumps({"message": text}) for text in messages] if name.endswith("jsonl") else messages
    key = shop.key.read_bytes()
    assert add(shop, name, "\n".join(lines), *APPROVED).returncode == 0
    assert shop.key.read_bytes() == key
    sheet = shop.folder / "new.proposed.csv"
    assert sheet.read_bytes().startswith(b"\xef\xbb\xbf") and ",'=2*3 얼마예요?," in sheet.read_text(encoding="utf-8")
    edit(sheet, "inquiry", "other")
    assert "your corrections" in add(shop, name, None).stderr
    assert add(shop, sheet.name, None, *APPROVED).returncode == 0
    assert [case["input"] for case in read_jsonl(shop.cases)[4:]] == messages[:2]
    assert [entry["intent"] for entry in read_jsonl(shop.key)[4:]] == ["order", "other"]


def test_a_lone_column_keeps_its_commas_and_a_title_is_no_header(shop):
    add(shop, "bare.csv", 'Message\n1 utility knife, please; thanks\n"2 utility knives, please"\n')
    add(shop, "bare.proposed.csv", None, *APPROVED)
    add(shop, "new.csv", f"Messages\n{SHEET}", *APPROVED)
    added = [case["input"] for case in read_jsonl(shop.cases)[4:]]
    assert (added[:2], len(added)) == (["1 utility knife, please; thanks", "2 utility knives, please"], 5)


def test_200_messages_keep_their_context_through_the_sheet(shop):
    extra = {"tags": ["real", "may"], "aliases": {"blades": "KNIFE"}, "channel": "chat"}
    cases = [{"id": f"m{n}", "input": f"{n} blades\nthanks", **extra} for n in range(1, 201)]
    write_jsonl(shop.folder / "new.jsonl", cases)
    add(shop, "new.jsonl", None)
    assert add(shop, "new.proposed.csv", None, *APPROVED).returncode == 0
    assert read_jsonl(shop.cases)[4:] == cases
    assert [entry["lines"][0]["quantity"] for entry in read_jsonl(shop.key)[4:]] == list(range(1, 201))


def test_replies_that_were_paid_for_survive_a_kill(shop):
    asked, model = shop.folder / "asked", shop.folder / "model.py"
    model.write_text(
        "import os\n"
        "def reply(prompt, case):\n"
        f"    with open({str(asked)!r}, 'a') as log:\n"
        "        log.write(case['input'][0])\n"
        f"    if os.path.getsize({str(asked)!r}) == 3:\n"
        "        os.kill(os.getppid(), 2); __import__('time').sleep(60)\n"
        f"    return 'no idea' if case['input'][0] == '8' else {json.dumps(order(('KNIFE', 5)))!r}\n"
    )
    arguments = ("--model", f"python:{model}:reply", "--concurrency", 1)
    assert add(shop, "new.txt", "".join(f"{n} utility knives\n" for n in "5678"), *arguments).returncode == 130
    assert "3 have a remark" in add(shop, "new.txt", None, *arguments).stdout
    assert asked.read_text() == "56778"
    assert "has no answer" in add(shop, "new.proposed.csv", None, *APPROVED).stderr


@pytest.mark.parametrize(
    ("task", "key", "field", "answer"),
    [("labels", [{"id": "1", "target": "refund"}], "target", "=refund"), ("summaries", None, "summary", "It broke.")],
)
def test_other_tasks_have_one_cell_for_the_answer(tmp_path, task, key, field, answer):
    cases = write_suite(tmp_path, [{"id": "1", "input": "Money back, please"}], key, settings=f'task = "{task}"')
    bare = write_jsonl(tmp_path / "new.jsonl", [{"id": "2", "input": "It broke. I want my money."}])
    harness("add", bare, "--cases", cases, "--model", replay(tmp_path, {"2": answer}))
    sheet = tmp_path / "new.proposed.csv"
    assert "{" not in sheet.read_text(encoding="utf-8")
    assert harness("add", sheet, "--cases", cases, *APPROVED).returncode == 0
    assert read_jsonl(tmp_path / "answer_keys/exam.jsonl")[-1][field] == answer


def test_a_preview_needs_no_reason_and_the_real_change_does(shop):
    preview, real = add(shop, "new.csv", SHEET), add(shop, "new.csv", None, "--yes")
    assert (preview.returncode, "will need a reason" in preview.stdout) == (0, True)
    assert (real.returncode, "needs a reason" in real.stderr) == (2, True)
    assert not shop.timeline.exists()
