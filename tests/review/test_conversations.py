"""Review of conversations, open orders, options and tool calls. The replies are made up."""

import json
import shutil

import pytest

from shop import APPROVED, ASK_TAPE, edit, order, queue
from support import CATALOG, ROOT, Run, harness, read_jsonl, write_jsonl, write_suite

WIDE = order(("TAPE-60", 2))


def talk(cases, model, id, *replies, options=()):
    """A run of one case, with a reply or a list of tool calls for each turn."""
    rows = [
        {"id": id, "turn": turn}
        | ({"reply": "", "tool_calls": one} if isinstance(one, list) else {"reply": json.dumps(one)})
        for turn, one in enumerate(replies, 1)
    ]
    file = write_jsonl(cases.parent.parent / f"{model}.jsonl", rows)
    return Run(cases, "--model", f"replay:{file}", "--only", id, *options)


def entry(cases, id):
    return next(one for one in read_jsonl(cases.parent.parent / "answer_keys" / cases.name) if one["id"] == id)


def rule(*arguments):
    done = harness("review", *arguments, *APPROVED, "--json")
    assert done.returncode == 0, done.stderr
    return [(move["from"], move["to"]) for move in json.loads(done.stdout)["changes"][0]["regraded"]]


@pytest.fixture
def chat(tmp_path):
    later = order(("TAPE-48", 2)) | {"checked_by": "sales"}
    later["lines"][0]["text"] = "the usual one"
    cases = [{"id": "tape", "input": "2 boxes of clear tape", "then": ["the usual one"]}]
    return write_suite(tmp_path, cases, [{"id": "tape", **ASK_TAPE, "then": [later]}], CATALOG)


@pytest.fixture
def samples(tmp_path):
    for part in ("cases", "answer_keys", "catalogs"):
        shutil.copytree(ROOT / part, tmp_path / part)
    return tmp_path


def test_models_vote_on_every_turn_and_the_fix_changes_only_the_turn_at_issue(chat):
    runs = [talk(chat, model, "tape", ASK_TAPE, WIDE).folder for model in "ab"]
    [dispute] = queue(*runs)
    assert "2 of 2 models" in dispute["detail"] and "TAPE-60 × 2" in dispute["detail"]
    assert rule(*runs, "--accept", "tape")[0][1] == "clean"
    now = entry(chat, "tape")
    assert (now["lines"], now["then"][0]["checked_by"]) == (ASK_TAPE["lines"], "sales")
    assert now["then"][0]["lines"][0]["sku"] == "TAPE-60"


def test_models_that_differ_at_a_later_turn_do_not_agree(chat):
    runs = [talk(chat, "a", "tape", WIDE, WIDE).folder, talk(chat, "b", "tape", WIDE, order(("TAPE-60", 9))).folder]
    assert not any("2 of 2" in one["detail"] for one in queue(*runs))


def test_a_typed_answer_has_a_part_for_each_turn(chat):
    def refusal(text):
        return harness("review", "--cases", chat, "--accept", "tape", "--answer", text, *APPROVED).stderr

    assert "has 2 turns" in refusal("TAPE-60 2")
    assert "says that already" in refusal("-> TAPE-48 2")
    assert '"then" must list' in refusal(json.dumps(ASK_TAPE | {"then": []}))
    run = talk(chat, "a", "tape", ASK_TAPE, order(("TAPE-48", 2)))
    assert rule(run.folder, "--accept", "tape", "--answer", "-> TAPE-48 3", "--overrule") == [("clean", "critical")]
    now = entry(chat, "tape")
    assert (now["lines"], now["then"][0]["lines"][0]["text"]) == (ASK_TAPE["lines"], "the usual one")


def test_a_proof_at_the_first_turn_is_accepted_and_the_later_turn_stays(chat):
    later = entry(chat, "tape")["then"]
    write_jsonl(chat.parent.parent / "answer_keys/exam.jsonl", [{"id": "tape", **WIDE, "then": later}])
    run = talk(chat, "a", "tape", ASK_TAPE, order(("TAPE-48", 2)))
    assert queue(run.folder)[0]["detail"].startswith("turn 1: ")
    assert rule(run.folder, "--accept-proven") == [("held", "clean")]
    assert (entry(chat, "tape")["lines"][0]["verdict"], entry(chat, "tape")["then"]) == ("ask", later)


def test_a_ruling_on_a_grade_is_about_the_whole_conversation(chat):
    def status(*replies):
        return talk(chat, "a", "tape", *replies).result("tape")["status"]

    rule("--cases", chat, "--model-wrong", "tape")
    rule(talk(chat, "a", "tape", ASK_TAPE, WIDE).folder, "--grader-wrong", "tape")
    assert (status(ASK_TAPE, WIDE), status(ASK_TAPE, order(("TAPE-60", 9)))) == ("unverified", "flawed")


def test_tool_calls_vote_and_are_regraded(samples):
    cafe = samples / "cases/cafe.jsonl"
    call = [{"name": "add_item", "arguments": {"sku": "LATTE-L", "quantity": 1, "options": ["oat milk"]}}]
    runs = [talk(cafe, model, "plain-drink", call).folder for model in "ab"]
    assert [one["fix"]["lines"][0]["options"] for one in queue(*runs)] == [["oat milk"]]
    assert rule(runs[0], "--grader-wrong", "plain-drink")[0][0] == "critical"
    assert talk(cafe, "a", "plain-drink", call).kinds("plain-drink") == [("grader", "ruled_wrong")]
    typed = ("--answer", "LATTE-L 1 [oat milk]", "--overrule")
    assert rule(*runs, "--accept", "plain-drink", *typed) == [("critical", "clean")]


def test_answers_that_ship_the_same_goods_agree_on_an_open_order(tmp_path):
    case = {"id": "more", "input": "a few more knives", "open_order": [{"sku": "KNIFE", "quantity": 2}]}
    cases = write_suite(tmp_path, [case], [{"id": "more", **order(("KNIFE", 3))}], CATALOG)
    replies = {"a": order(("KNIFE", 4)), "b": order(("KNIFE", 6)) | {"intent": "change"}}
    runs = [talk(cases, model, "more", reply).folder for model, reply in replies.items()]
    assert "2 of 2 models" in queue(*runs)[0]["detail"]
    assert rule(*runs, "--accept", "more", "--answer", "change; KNIFE 6") == [("critical", "clean")]
    assert entry(cases, "more")["lines"] == order(("KNIFE", 6))["lines"]
    assert "(KNIFE) × 2" in harness("review", *runs, "--model-wrong", "more").stdout


def test_a_runs_options_are_remembered(samples):
    cafe, table = samples / "cases/cafe.jsonl", samples / "extras.csv"
    (samples / "catalogs/cafe.options.csv").rename(table)
    edit(samples / "answer_keys/cafe.jsonl", '["iced", "almond milk"', '["iced", "soy milk", "almond milk"')
    run, again = Run(cafe, "--options", table), samples / "deep/er/again"
    harness("regrade", run.folder, "--out", again)
    for arguments in ([run.folder], [again], [run.folder, "--cases", cafe]):
        assert "conflicting_options" in [one["kind"] for one in queue(*arguments)]
    edit(samples / "catalogs/cafe.csv", "Latte", "Caffe latte")
    assert f"--options {table}" in harness("review", again, "--model-wrong", "plain-drink", *APPROVED).stdout


def test_each_turns_summary_is_accepted(tmp_path):
    said = ["The shop sold 40 boxes in May.", "The shop sold 50 boxes in June."]
    cases = write_suite(tmp_path, [{"id": "a", "input": said[0], "then": said[1:]}], settings='task = "summaries"')
    rule(Run(cases, "--model", "baseline").folder, "--accept", "a")
    accepted = entry(cases, "a")
    assert [accepted["summary"], accepted["then"][0]["summary"]] == said
