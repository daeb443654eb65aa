"""Two people change one suite on real git branches."""

import json
import shutil
import subprocess

import pytest

from shop import APPROVED, Shop, edit, order, queue
from support import ROOT, environment, harness, read_jsonl

pytestmark = pytest.mark.skipif(not shutil.which("git"), reason="needs git")
WAYS = ("merge ann into bob", "merge bob into ann", "rebase")


def git(folder, *arguments):
    person = ("-c", "user.name=tester", "-c", "user.email=tester@example.com")
    env = environment(GIT_CONFIG_GLOBAL=str(folder / "none"), GIT_CONFIG_NOSYSTEM="1")
    done = subprocess.run(["git", *person, *arguments], cwd=folder, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def join(folder, ann, bob, way=WAYS[0]):
    """Each works on a branch of their own, and then the branches are joined with no help."""
    git(folder, "init", "-b", "base")
    for name, work in (("base", None), ("ann", ann), ("bob", bob)):
        if work:
            git(folder, "switch", "-c", name, "base")
            work()
        git(folder, "add", "-A")
        git(folder, "commit", "-m", name)
    if way == WAYS[1]:
        git(folder, "switch", "ann")
    git(folder, "rebase" if way == "rebase" else "merge", "bob" if way == WAYS[1] else "ann")


def do(*arguments):
    done = harness(*arguments, *APPROVED)
    assert done.returncode == 0, done.stderr


def add(cases, id, quantity):
    sheet = cases.parent.parent / "new.csv"
    sheet.write_text(f"id,message,sku,quantity\n{id},{quantity} utility knives,KNIFE,{quantity}\n")
    do("add", sheet, "--cases", cases)
    sheet.unlink()


def answer(shop, id, text):
    do("review", "--cases", shop.cases, "--accept", id, "--answer", text, "--overrule")


def kinds(cases):
    done = harness("check", "--cases", cases, "--json")
    assert done.returncode != 2, done.stderr
    return {finding["id"]: finding["kind"] for finding in json.loads(done.stdout)["findings"]}


@pytest.fixture
def shop(tmp_path):
    return Shop(tmp_path)


STYLES = {
    "plain": lambda data: data,
    "no final newline": lambda data: data.rstrip(),
    "windows": lambda data: b"\xef\xbb\xbf" + data.replace(b"\n", b"\r\n"),
}


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("style", STYLES)
def test_two_peoples_additions_and_rulings_all_survive(shop, way, style):
    def ann():
        add(shop.cases, "anns", 7)
        answer(shop, "knife", "KNIFE 30")
        do("review", "--cases", shop.cases, "--accept-proven")

    def bob():
        add(shop.cases, "bobs", 8)
        answer(shop, "wrap", "WRAP 20")  # between the two lines that Ann changes
        do("review", "--cases", shop.cases, "--model-wrong", "slang")

    for path in (shop.cases, shop.key):
        path.write_bytes(STYLES[style](path.read_bytes()))
    join(shop.folder, ann, bob, way)
    right = {"anns": order(("KNIFE", 7)), "bobs": order(("KNIFE", 8)), "knife": order(("KNIFE", 30))}
    run = shop.run(**right, wrap=order(("WRAP", 20)))
    assert [result["status"] for result in run.results] == ["clean"] * 6
    assert "exam.jsonl has repeated or replaced lines" in run.output
    assert (kinds(shop.cases), len(read_jsonl(shop.timeline))) == ({}, 6)

    add(shop.cases, "later", 9)
    assert shop.key.read_text("utf-8-sig").count('"id"') == 7
    assert "replaced lines" not in harness("check", "--cases", shop.cases).stdout
    assert shop.run(**right, wrap=order(("WRAP", 20)), later=order(("KNIFE", 9))).code == 0


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("ruling", ["--accept", "--model-wrong"])
def test_two_answers_to_one_case_hold_it_until_review_settles_them(shop, way, ruling):
    join(shop.folder, lambda: answer(shop, "slang", "KNIFE 5"), lambda: answer(shop, "slang", "WRAP 4"), way)
    result = shop.run().result("slang")
    assert (result["status"], result["findings"][-1]["kind"]) == ("unverified", "conflicting_rulings")
    do("review", "--cases", shop.cases, "--accept-proven")  # It is for a person to settle, and it outlasts others.
    [dispute] = queue("--cases", shop.cases)
    assert (dispute["certainty"], dispute["settled_by"]) == ("proven", "person")
    assert "settle that first" in harness("redact", "slang", "--cases", shop.cases, "--text", "4 things").stderr

    do("review", "--cases", shop.cases, ruling, "slang", "--overrule")
    [entry] = [entry for entry in read_jsonl(shop.key) if entry["id"] == "slang"]
    assert (entry["lines"] == dispute["fix"]["lines"]) == (ruling == "--accept")
    assert entry["lines"] in (order(("KNIFE", 5))["lines"], order(("WRAP", 4))["lines"])
    assert "conflicting_rulings" not in kinds(shop.cases).values()


def test_a_change_conflicts_with_a_ruling_that_the_entry_stands(shop):
    join(shop.folder, lambda: answer(shop, "slang", "KNIFE 5"), lambda: shop.rule("--model-wrong", "slang"))
    assert kinds(shop.cases)["slang"] == "conflicting_rulings"
    do("review", "--cases", shop.cases, "--accept", "slang")
    assert shop.entry("slang") == {"id": "slang", **order(("KNIFE", 4))}
    assert kinds(shop.cases).get("slang") != "conflicting_rulings"


def test_the_same_ruling_twice_is_no_conflict(shop):
    join(shop.folder, lambda: shop.rule("--accept-proven"), lambda: shop.rule("--accept", "tape", "--reason", "mine"))
    assert "tape" not in kinds(shop.cases)


def test_two_new_cases_with_one_id_both_stay_and_are_refused_until_one_is_renamed(shop):
    join(shop.folder, lambda: add(shop.cases, "new", 7), lambda: add(shop.cases, "new", 8))
    done = harness("check", "--cases", shop.cases)
    assert (done.returncode, 'the id "new" is also on line 5' in done.stderr) == (2, True)
    for path in (shop.cases, shop.key):
        path.write_text(path.read_text().replace('"new"', '"other"', 1))
    assert kinds(shop.cases).keys() == {"tape", "slang"}


def test_a_hand_edit_that_a_merge_doubles_is_refused(shop):
    join(shop.folder, lambda: edit(shop.key, '"quantity": 3', '"quantity": 6'), lambda: answer(shop, "wrap", "WRAP 20"))
    done = harness("check", "--cases", shop.cases)
    assert (done.returncode, 'the id "knife" is also on line' in done.stderr) == (2, True)


def test_words_that_a_merge_brings_back_are_not_used_and_go_with_the_next_change(shop):
    edit(shop.cases, "4 slicey things", "4 slicey things for Zelda")
    harness("review", "--cases", shop.cases, "--model-wrong", "slang", *APPROVED, "--reason", "Zelda says so")
    redact = ("redact", "slang", "--cases", shop.cases, "--text", "4 slicey things")
    join(shop.folder, lambda: do(*redact), lambda: add(shop.cases, "bobs", 8))
    assert "Zelda" in shop.cases.read_text()
    assert kinds(shop.cases).keys() == {"tape"}
    assert not any(b"Zelda" in file.read_bytes() for file in shop.run().folder.rglob("*") if file.is_file())
    do(*redact)
    assert "Zelda" not in shop.cases.read_text() + shop.timeline.read_text()


@pytest.mark.parametrize("way", WAYS)
def test_two_branches_that_each_migrate_a_released_timeline_merge(tmp_path, way):
    folder = shutil.copytree(ROOT / "tests/fixtures/format-2", tmp_path / "shop")
    cases, timeline = folder / "cases/shop.jsonl", folder / "answer_keys/shop.timeline.jsonl"
    released = {event["hash"] for event in read_jsonl(timeline)}
    join(folder, lambda: add(cases, "anns", 7), lambda: add(cases, "bobs", 8), way)
    events = {event["hash"] for event in read_jsonl(timeline)}
    assert (kinds(cases), len(events), released < events) == ({}, 5, True)


def test_init_marks_its_suites_and_keeps_the_users_lines(tmp_path):
    own = "*.png binary\ncases/bakery.jsonl -merge"
    (tmp_path / ".gitattributes").write_text(own)
    assert harness("init", tmp_path).returncode == 0
    text = (tmp_path / ".gitattributes").read_text()
    assert text.startswith(own + "\n") and "/cases/bakery.jsonl" not in text and "replies" not in text
    for pattern in ("/cases/orders.jsonl", "/answer_keys/orders.jsonl", "*.timeline.jsonl", "*.timeline.head"):
        assert text.splitlines().count(f"{pattern} merge=union") == 1


def test_a_key_whose_records_take_several_lines_is_left_to_an_ordinary_merge(shop):
    shop.key.write_text(json.dumps(read_jsonl(shop.key), indent=2))
    shop.rule("--accept-proven")
    text = (shop.folder / ".gitattributes").read_text()
    assert ("/cases/exam.jsonl" in text, "/answer_keys/exam.jsonl" in text) == (True, False)
