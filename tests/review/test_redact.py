"""A redaction leaves the old words nowhere in the suite, and every ruling in force. All the people are made up."""

import json

import pytest

from shop import APPROVED, SIGNED, Shop, edit, order, snapshot
from support import CATALOG, harness, read_jsonl, write_suite

OLD = "Hi, this is Zelda Quill, 2 boxes of clear tape, call 010-5550-1234"
NEW = "Hi, this is [name], 2 boxes of clear tape, call [phone]"
PRIVATE = ("Zelda", "Quill", "5550")


def suite_text(folder):
    return "".join(file.read_text() for part in ("cases", "answer_keys") for file in (folder / part).iterdir())


def redact(cases, *arguments):
    return harness("redact", *arguments, "--cases", cases, *APPROVED, cwd=cases.parent.parent)


@pytest.fixture
def shop(tmp_path):
    shop = Shop(tmp_path)
    edit(shop.cases, '"2 boxes of clear tape"', f'"{OLD}", "note": "Zelda is a regular"')
    edit(shop.key, '"sku": "TAPE-48"', '"text": "Zelda Quill, 2 boxes of clear tape", "sku": "TAPE-48"')
    return shop


def test_the_words_go_from_everywhere_and_rulings_stay(shop):
    signed = ("--reason", "Zelda takes 48mm", "--source", "called 01055501234", "--yes")
    harness("review", "--cases", shop.cases, "--model-wrong", "tape", "--overrule", *signed)
    harness("ledger", "--cases", shop.cases, "--promote", "Zelda Quill always means 48mm tape.", *APPROVED)
    old_run, other_run = shop.run(), shop.run("--only", "knife", "--out", shop.folder / "reports/a/b")
    assert "tape" not in shop.findings()

    done = redact(shop.cases, "tape", "--text", NEW, "--reason", "it named Zelda")
    assert done.returncode == 0, done.stderr
    assert [word for word in PRIVATE if word in suite_text(shop.folder)] == []
    assert read_jsonl(shop.cases)[2] == {"id": "tape", "input": NEW, "note": "[redacted] is a regular"}
    assert shop.entry("tape")["lines"][0]["text"] == "[name], 2 boxes of clear tape"
    assert shop.cases.with_suffix(".rules.md").read_text() == "1. [name] always means 48mm tape.\n"
    assert sorted(event["ruling"] for event in read_jsonl(shop.timeline)) == ["model", "redact", "rule"]
    assert "tape" not in shop.findings()
    assert f"  {old_run.folder.name}\n" in done.stdout and "git history" in done.stdout
    assert other_run.code == 0 and "reports/a/b" in done.stdout.replace("\\", "/")  # Its copy has the rule.

    edit(shop.timeline, "takes 48mm", "takes 60mm")
    assert "history was altered" in harness("check", "--cases", shop.cases).stderr


def test_a_run_without_the_words_is_not_listed(shop):
    run = shop.run("--only", "knife")
    assert run.folder.name not in redact(shop.cases, "tape", "--text", NEW).stdout


@pytest.mark.parametrize(
    ("arguments", "code", "said"),
    [
        (["tape", "--text", NEW, *SIGNED], 0, "Nothing was written"),
        (["tape", "--text", OLD, *APPROVED], 0, "Nothing in the suite"),
        (["tape", "--text", NEW, "--yes"], 2, "needs a reason"),
        (["tape", "--text", " ", *APPROVED], 2, "cannot be blank"),
        (["tape", *APPROVED], 2, "--text"),
        (["tap", "--text", NEW, *APPROVED], 2, 'did you mean "tape"'),
        (["tape", "--text", NEW, "--message", "2", *APPROVED], 2, "has 1 message"),
        (["knife", "--text", "30 utility knives", *APPROVED], 2, "fails the audit"),
    ],
)
def test_nothing_is_written_without_the_gates_leave(shop, arguments, code, said):
    before = snapshot(shop.folder)
    done = harness("redact", *arguments, "--cases", shop.cases)
    assert (done.returncode, said in done.stdout + done.stderr) == (code, True), done.stderr
    assert snapshot(shop.folder) == before


def test_a_fault_that_the_entry_had_neither_stops_it_nor_is_silenced(shop):
    edit(shop.cases, OLD, "2 boxes of clear tape 010-5550-1234")
    edit(shop.key, "Zelda Quill, ", "")
    assert shop.findings()["tape"] == "suspected"
    assert redact(shop.cases, "tape", "--text", "2 boxes of clear tape").returncode == 0
    assert shop.findings()["tape"] == "proven"


def test_other_cases_lose_numbers_and_named_words_only(shop):
    edit(shop.cases, "3 utility knives please", "3 utility knives for Zelda on 010 5550 1234")
    assert "some of the words" not in redact(shop.cases, "wrap", "--text", "2 rolls of bubble wrap, thanks").stdout
    redact(shop.cases, "tape", "--text", NEW)
    assert read_jsonl(shop.cases)[0]["input"] == "3 utility knives for Zelda on [phone]"
    redact(shop.cases, "knife", "--words", "zelda")
    assert [word for word in PRIVATE if word in suite_text(shop.folder)] == []


def test_a_conversation_keeps_its_form_and_loses_the_words_in_every_turn(tmp_path):
    said = [("user", "김민수입니다"), ("assistant", "김민수님 안녕하세요"), ("user", "box cutter 2개요")]
    case = {"id": "a", "messages": [{"role": r, "content": text} for r, text in said], "then": ["김민수 앞으로 3개"]}
    later = order(("KNIFE", 3))
    later["lines"][0]["text"] = "김민수 앞으로 3개"
    cases = write_suite(tmp_path, [case], [{"id": "a", **order(("KNIFE", 2)), "then": [later]}], CATALOG)
    done = redact(cases, "a", "--message", "1", "--text", "[이름]입니다")
    assert done.returncode == 0, done.stderr
    [now] = read_jsonl(cases)
    assert [one["content"] for one in now["messages"]] == ["[이름]입니다", "[이름]님 안녕하세요", "box cutter 2개요"]
    assert now["then"] == ["[이름] 앞으로 3개"]
    assert not any(spelling in suite_text(tmp_path) for spelling in ("김민수", json.dumps("김민수")[1:-1]))


def test_a_label_is_never_taken_for_a_customers_word(tmp_path):
    cases = [{"id": "a", "input": "Refund for Zelda"}, {"id": "b", "input": "money back"}]
    key = [{"id": id, "target": "Refund"} for id in "ab"]
    suite = write_suite(tmp_path, cases, key, settings='task = "labels"')
    assert redact(suite, "a", "--text", "I want my money").returncode == 0
    assert read_jsonl(tmp_path / "answer_keys/exam.jsonl") == key


@pytest.mark.parametrize(
    ("said", "arguments", "now"),
    [
        ("010-5550-1234", ["--text", "1000 utility knives [phone]"], "[phone]"),
        ("010-5550-1234", ["--words", "010 5550 1234"], "[redacted]"),
        ("ring (105) 550-1234 first", ["--text", "1000 utility knives"], "[redacted]"),
    ],
)
def test_a_number_goes_from_the_users_own_fields_however_it_is_stored(tmp_path, said, arguments, now):
    number = int("".join(filter(str.isdigit, said)))

    def own(value, exact=None):
        return {"phone": value, "who": {"id": value, "lines": [exact or value]}, "table": 12, "paid": True}

    case = {"id": "a", "input": f"1000 utility knives {said}", **own(number, float(number))}
    entry = {"id": "a", **order(("KNIFE", 1000)), **own(number, str(number))}
    cases = write_suite(tmp_path, [case], [entry], CATALOG)
    assert redact(cases, "a", *arguments).returncode == 0
    assert read_jsonl(cases)[0].items() >= own(now).items()
    assert read_jsonl(tmp_path / "answer_keys/exam.jsonl") == [entry | own(now)]
    assert str(number) not in suite_text(tmp_path)


def test_a_house_number_is_not_taken_from_other_cases(tmp_path):
    draft = order(("KNIFE", 1200))
    other = {"id": "b", "input": "1,200", "tags": ["1200"], "draft": draft, "price": 1200}
    key = [{"id": "a", **order(("KNIFE", 2))}, {"id": "b", **draft}]
    cases = write_suite(
        tmp_path, [{"id": "a", "input": "2 utility knives to 1200 Elmwood Street"}, other], key, CATALOG
    )
    assert redact(cases, "a", "--words", "1200 Elmwood Street").returncode == 0
    assert read_jsonl(cases) == [{"id": "a", "input": "2 utility knives to [redacted]"}, other]


def test_an_amount_stays_when_the_same_number_is_taken_out(tmp_path):
    case = {"id": "a", "input": "A thousand utility knives, door code 1000", "door": 1000}
    key = [{"id": "a", **order(("KNIFE", 1000))}]
    cases = write_suite(tmp_path, [case], key, CATALOG)
    assert redact(cases, "a", "--words", "1000").returncode == 0
    assert (read_jsonl(cases)[0]["door"], read_jsonl(tmp_path / "answer_keys/exam.jsonl")) == ("[redacted]", key)
