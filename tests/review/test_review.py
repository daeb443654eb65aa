"""The queue, rulings and their approval, through the command line."""

import json
import os
import shlex
import shutil
import sys

import pytest

from shop import APPROVED, ASK_TAPE, SIGNED, Shop, edit, first_draft, order, queue, snapshot
from support import Run, at_terminal, harness, read_jsonl, replay, write_jsonl, write_suite

needs_pty = pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")


@pytest.fixture
def shop(tmp_path):
    return Shop(tmp_path)


def test_accepting_the_examples_fixes_and_regrading_ends_at_exit_0(tmp_path):
    run = first_draft(tmp_path)
    listed = [(one["owner"], one["settled_by"]) for one in queue(run.folder)]
    assert listed == [("key", "evidence")] * 3 + [("grader", "evidence")] * 2
    (tmp_path / "cases/first-draft.replies.jsonl").unlink()  # so that no model could be asked
    done = harness("review", run.folder, "--accept-proven", *APPROVED)
    assert "held → clean" in done.stdout
    regrade = next(line for line in done.stdout.splitlines() if "harness regrade" in line)
    assert harness(*shlex.split(regrade, posix=os.name == "posix")[1:], cwd=tmp_path).returncode == 0
    assert [one["owner"] for one in queue(run.folder)] == ["grader"] * 2
    assert queue(run.folder, tmp_path / "reports") == []  # The regrade stands in for its run.


@needs_pty
def test_the_same_at_a_terminal(tmp_path):
    run = first_draft(tmp_path)
    dialogue = [("[q] quit", "k"), ("Apply? [y] yes", "y")] * 3 + [("[q] quit", "q"), ("harness regrade", "")]
    assert at_terminal(["review", run.folder], dialogue)[0] == 0
    key = tmp_path / "answer_keys/first-draft.jsonl"
    assert harness("regrade", run.folder, "--key", key, "--grader", "builtin", cwd=tmp_path).returncode == 0
    assert all(event["reason"] and event["source"] for event in read_jsonl(key.with_suffix(".timeline.jsonl")))


@needs_pty
def test_a_terminal_takes_typed_answers_and_asks_before_overruling(shop):
    dialogue = [
        *[("[q] quit", "xt"), ("right answer", "TAPE-60\n"), ("has no quantity", "")],
        *[("[q] quit", "ㅅ"), ("right answer", "TAPE-60 2 box\n"), ("Reason", "전화로 확인\n"), ("Source", "a call\n")],
        *[("Overrule it?", "y"), ("[q] quit", "m\n")],
        *[("Reason", "slang\n"), ("Source", "me\n"), ("Apply?", "n"), ("[q] quit", "\x04")],
    ]
    assert at_terminal(["review", shop.run().folder], dialogue)[0] == 130
    [event] = read_jsonl(shop.timeline)
    assert (event["reason"], event["overruled"], event["after"]) == ("전화로 확인", True, shop.entry("tape"))
    assert shop.findings() == {"slang": "suspected"}


@needs_pty
def test_a_ruling_at_a_terminal_settles_its_twin_and_quotes_no_customer(shop):
    write_jsonl(shop.cases, [*read_jsonl(shop.cases), {"id": "twin", "input": "4 slicey things"}])
    write_jsonl(shop.key, [*read_jsonl(shop.key), {"id": "twin", **order(("KNIFE", 5))}])
    dialogue = [("3 to go", ""), ("[q] quit", "k"), ("Apply?", "y"), ("2 to go", ""), ("[q] quit", "k")]
    dialogue += [("Reason", "five\n"), ("Source", "me\n"), ("Apply?", "y"), ("1 to go", ""), ("[q] quit", "q")]
    code, shown = at_terminal(["review", "--cases", shop.cases], dialogue)
    assert (code, "conflicting_entries" in shown.partition("1 to go")[2]) == (0, False)
    assert "boxes of clear" not in shop.timeline.read_text()


def test_without_approval_nothing_is_written(shop):
    run = shop.run()
    before = snapshot(shop.folder)
    assert "Only a person can settle" in harness("review", run.folder).stdout
    done = harness("review", run.folder, "--accept-proven", *SIGNED, "--json")
    report = json.loads(done.stdout)
    assert (report["applied"], [change["id"] for change in report["changes"]]) == (False, ["tape"])
    assert snapshot(shop.folder) == before


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["--accept", "tape", "--source", "catalog"], "needs a reason"),
        (["--accept", "tape", "--reason", "two widths", "--source", " "], "needs a source"),
        (["--accept", "knife", "--answer", "KNIFE 30", *SIGNED], "fails the audit"),
        (["--accept", "knife", "--answer", '{"lines": []}', *SIGNED], '"intent" is missing'),
        (["--accept", "knife", "--answer", "KNIFE 3", *SIGNED], "says that already"),
        (["--accept", "knife", "--answer", "KNIFE 3 pieces", *SIGNED], "says that already"),
        (["--accept", "knife", *SIGNED], "no fix is proposed"),
        (["--accept", "knif", *SIGNED], 'did you mean "knife"'),
        (["--accept", "tape", "--model-wrong", "tape", *SIGNED], "named twice"),
        (["--model-wrong", "tape", *SIGNED], "--overrule"),
        (["--grader-wrong", "tape", *SIGNED], "no run named here"),
    ],
)
def test_the_gate_refuses(shop, arguments, said):
    before = snapshot(shop.folder)
    done = harness("review", "--cases", shop.cases, *arguments, "--yes")
    assert (done.returncode, said in done.stderr) == (2, True), done.stderr
    assert snapshot(shop.folder) == before


def test_a_ruling_holds_on_later_runs_and_their_copies(shop):
    first = shop.run()
    assert first.code == 3
    assert shop.rule(first.folder, "--model-wrong", "tape", "slang", "--overrule").returncode == 0
    assert queue(first.folder) == []
    later = shop.run()
    assert (later.code, later.kinds("tape"), later.kinds("slang")) == (0, [("model", "needless_ask")], [])
    assert harness("regrade", first.folder, cwd=shop.folder).returncode == 3
    assert harness("regrade", first.folder, "--key", shop.key, cwd=shop.folder).returncode == 0
    shutil.rmtree(shop.folder / "answer_keys")
    assert harness("regrade", later.folder, cwd=shop.folder).returncode == 0


@pytest.mark.parametrize(
    ("file", "old", "new", "lapses"),
    [
        ("cases/exam.jsonl", "of clear tape", "of clear tape, thanks", True),
        ("answer_keys/exam.jsonl", "TAPE-48", "TAPE-60", True),
        ("catalogs/exam.csv", "60mm", "72mm", True),
        ("catalogs/exam.csv", "Bubble wrap,roll,,", "Bubble wrap,roll,,bubbles", False),
        ("cases/exam.jsonl", '"id": "tape"', '"id": "tape", "note": "seen"', False),
    ],
)
def test_a_ruling_lapses_with_what_it_rests_on(shop, file, old, new, lapses):
    shop.rule("--model-wrong", "tape", "--overrule")
    edit(shop.folder / file, old, new)
    assert ("tape" in shop.findings()) == lapses


def test_a_grader_ruled_wrong_blames_no_model_until_it_is_mended(shop):
    grader = shop.folder / "grader.py"
    grader.write_text("def grade(case, key, reply):\n    return []\n")
    lax = ("--grader", f"{grader}:grade")
    run = shop.run(*lax, wrap=order(("WRAP", 9)))
    assert ("wrap", "grader", "suspected") in [(one["id"], one["owner"], one["certainty"]) for one in queue(run.folder)]
    assert "clean → unverified" in shop.rule(run.folder, "--grader-wrong", "wrap").stdout
    assert "wrap" not in [one["id"] for one in queue(run.folder)]
    again = shop.run(*lax, wrap=order(("WRAP", 9))).result("wrap")
    assert (again["status"], [one["certainty"] for one in again["findings"]]) == ("unverified", ["proven"])
    assert shop.run(*lax).result("wrap")["status"] == "clean"
    assert shop.run(wrap=order(("WRAP", 9))).kinds("wrap") == [("model", "wrong_quantity")]


def test_models_that_agree_are_suspected_and_each_counts_once(shop):
    def agreements(*runs):
        return [one for one in queue(*(run.folder for run in runs)) if one["kind"] == "models_agree"]

    dissent = {"wrap": order(("WRAP", 20))}
    same = [shop.run("--repeat", 3, **dissent), shop.run(**dissent)]
    assert agreements(*same) == []
    other = shop.run(model="other", **dissent)
    [found] = agreements(*same, other)
    assert (found["id"], found["certainty"], found["settled_by"]) == ("wrap", "suspected", "person")
    assert found["detail"].startswith("2 of 2 models")
    shop.rule(*(run.folder for run in (*same, other)), "--accept-proven")
    assert shop.entry("wrap")["lines"][0]["quantity"] == 2
    edit(shop.cases, "2 rolls of bubble wrap", "two rolls of bubble wrap")
    assert agreements(*same, other) == []


def test_a_proposed_entry_is_no_key_until_it_is_approved_by_name(shop):
    edit(shop.key, '"id": "knife"', '"id": "knife", "proposed": true')
    shop.rule("--accept-proven")
    assert shop.run().result("knife")["status"] == "unverified"
    shop.rule("--accept", "knife")
    assert shop.entry("knife") == {"id": "knife", **order(("KNIFE", 3))}


def test_an_entry_keeps_the_users_own_fields(shop):
    line = {"text": "2 boxes of clear tape", "verdict": "confirm", "sku": "TAPE-48", "quantity": 2, "invoice": 7}
    write_jsonl(
        shop.key, [*read_jsonl(shop.key)[:2], {"id": "tape", "owner": "sales", "intent": "order", "lines": [line]}]
    )
    shop.rule("--accept", "tape")
    entry = shop.entry("tape")
    assert (entry["owner"], entry["lines"][0]["invoice"]) == ("sales", 7)
    assert entry["lines"][0]["candidates"] == ASK_TAPE["lines"][0]["candidates"]


def test_a_typed_answer_keeps_the_quote_and_a_restated_one_changes_nothing(shop):
    def answer(text):
        return shop.rule("--accept", "tape", "--answer", text, "--overrule").returncode

    line = {"text": "2 boxes of clear tape", "verdict": "confirm", "sku": "TAPE-48", "quantity": 100, "unit": "roll"}
    write_jsonl(shop.key, [{"id": "tape", "intent": "order", "lines": [line]}])
    assert (answer("TAPE-48 2"), shop.timeline.exists()) == (2, False)
    assert (answer("TAPE-48 100"), shop.entry("tape")["lines"][0].get("unit")) == (0, None)  # boxes, not rolls
    assert [answer("TAPE-48 3 box"), answer("TAPE-48 4")] == [0, 0]
    assert shop.entry("tape")["lines"] == [line | {"quantity": 4, "unit": "box"}]


def test_a_fix_can_drop_a_false_quote(shop):
    edit(shop.key, '"sku": "WRAP"', '"text": "nine rolls of film", "sku": "WRAP"')
    assert shop.rule("--accept", "wrap").returncode == 0
    assert shop.entry("wrap") == {"id": "wrap", **order(("WRAP", 2))}


def test_a_malformed_proposal_can_be_answered(shop):
    write_jsonl(shop.key, [{"id": "knife", "proposed": True, "intent": "order", "lines": ["3 knives"]}])
    assert shop.rule("--accept", "knife", "--answer", "KNIFE 3").returncode == 0
    assert shop.entry("knife") == {"id": "knife", **order(("KNIFE", 3))}


def test_accepting_twice_says_that_nothing_is_left(shop):
    shop.rule("--accept-proven")
    again = shop.rule("--accept-proven")
    assert (again.returncode, again.stdout.startswith("Nothing is left to accept")) == (0, True)
    assert json.loads(shop.rule("--accept-proven", "--json").stdout) == {"applied": False, "changes": []}


def test_a_run_that_has_left_its_suite_is_listed_but_its_copy_is_never_changed(shop, tmp_path_factory):
    moved = shutil.move(shop.run().folder, tmp_path_factory.mktemp("elsewhere"))
    assert queue(moved)[0]["id"] == "tape"
    done = harness("review", moved, "--accept-proven", *APPROVED)
    assert (done.returncode, "--cases" in done.stderr) == (2, True)
    assert shop.rule(moved, "--accept-proven").returncode == 0
    assert "tape" not in shop.findings()


def test_dissent_ranks_higher_where_a_tags_disputed_keys_have_no_backer(tmp_path):
    ids = [f"{tag}-{n}" for tag in ("hard", "careless") for n in range(8)]
    cases = [{"id": id, "input": f"question {id}", "tags": [id.split("-")[0]]} for id in ids]
    suite = write_suite(tmp_path, cases, [{"id": id, "target": "A"} for id in ids], settings='task = "labels"')
    unanimous = dict.fromkeys(("hard-0", "careless-0", "careless-1", "careless-2"), "B")
    for model, on_hard in enumerate(("A", "The answer is A.", "B")):
        replies = {id: on_hard if "hard" in id else "A" for id in ids} | unanimous
        Run(suite, "--model", replay(tmp_path, replies, f"{model}.jsonl"))
    listed = queue(tmp_path)
    assert [one["id"] for one in listed] == ["careless-0", "careless-1", "careless-2", "hard-0"]
    assert listed[0]["fix"] == {"target": "B"}
    harness("review", tmp_path, "--model-wrong", "hard-0", *APPROVED)
    harness("review", tmp_path, "--accept", "careless-0", *APPROVED)
    assert [one["id"] for one in queue(tmp_path)] == ["careless-1", "careless-2"]


def test_a_summary_is_accepted_with_its_source_and_five_planted_changes_are_not(tmp_path):
    text = 'The shop sold 40 boxes in May. Its owner said "we ran out of tape twice".'
    cases = [{"id": id, "input": text} for id in ("sound", "invented")]
    suite = write_suite(tmp_path, cases, settings='task = "summaries"')
    run = Run(suite, "--model", replay(tmp_path, {"sound": "It sold 40 boxes.", "invented": "It sold 75 boxes."}))
    assert [one["id"] for one in json.loads(harness("review", run.folder, "--json").stdout)["offers"]] == ["sound"]

    def accept(*arguments):
        return harness("review", run.folder, *APPROVED, "--accept", *arguments).stderr

    assert "invented_number" in accept("invented")
    assert "misquote" in accept("sound", "--answer", 'The owner said "we never ran out of anything".')
    assert "needs a source" in accept("sound", "--source", "")
    assert 'needs "summary"' in accept("sound", "--answer", "{}")
    assert not (tmp_path / "answer_keys").exists()
    assert accept("sound") == ""
    edit(tmp_path / "answer_keys/exam.timeline.jsonl", "tester", "nobody")
    assert "history was altered" in accept("invented", "--answer", "It sold 40 boxes in May.")
    accepted = {"id": "sound", "summary": "It sold 40 boxes.", "source": "the customer"}
    assert read_jsonl(tmp_path / "answer_keys/exam.jsonl") == [accepted]
