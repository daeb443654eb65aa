"""When the key may be wrong: held attempts, witnesses and rulings. All replies here are made up."""

import json

import pytest
from benchmarks.disputes import measure_all

from shop import APPROVED, order, queue
from stub_server import StubServer
from support import CATALOG, ROOT, Run, harness, read_jsonl, replay, write_suite

CORRECTED = "3 utility knives and 2 rolls of bubble wrap. Sorry, make that 4 rolls"
SLANG = "4 slicey things"


def suite(folder, message, entry, **fields):
    return write_suite(folder, [{"id": "a", "input": message, **fields}], [{"id": "a", **entry}], CATALOG)


def sit(cases, reply, *arguments):
    return Run(cases, "--model", replay(cases.parent.parent, {"a": reply}), *arguments)


def second_reader(folder, reply):
    return "--second-reader", replay(folder, {"a": reply}, "second.jsonl")


@pytest.mark.parametrize(("quantity", "under"), [(3, ["critical", "clean"]), (4, ["clean", "critical"])])
def test_a_proof_holds_the_attempt_whatever_the_reply(tmp_path, quantity, under):
    run = sit(suite(tmp_path, "3 utility knives", order(("KNIFE", 4))), order(("KNIFE", quantity)))
    result = run.result("a")
    assert (run.code, result["status"], run.kinds("a")) == (3, "unverified", [("key", "contradicted_quantity")])
    assert [result["held"]["under_entry"], result["held"]["under_fix"]] == under
    assert f"{under[0]} under the key, {under[1]} under the proposed fix" in run.output


def test_what_is_wrong_under_both_the_entry_and_the_fix_stands(tmp_path):
    assert sit(suite(tmp_path, "3 utility knives", order(("KNIFE", 4))), order(("KNIFE", 30))).code == 1


def test_a_proof_that_settles_nothing_blames_no_right_reply_and_hides_no_other_line(tmp_path):
    cases = suite(tmp_path, f"{SLANG} and 2 rolls of bubble wrap", order(("GONE", 4), ("WRAP", 2)))
    assert sit(cases, order(("KNIFE", 4), ("WRAP", 2))).code == 3
    assert sit(cases, order(("KNIFE", 4), ("WRAP", 9))).code == 1


def test_the_message_can_side_with_the_reply_on_one_line_and_not_on_another(tmp_path):
    cases = suite(tmp_path, CORRECTED, order(("KNIFE", 3), ("WRAP", 2)))
    held = sit(cases, order(("KNIFE", 3), ("WRAP", 4)))
    assert (held.code, held.summary["held"], held.summary["errors"]["model"]) == (3, 1, 0)
    assert ("key", "disputed_entry") in held.kinds("a")
    assert 'errors="1"' in (held.folder / "junit.xml").read_text()
    both = sit(cases, order(("KNIFE", 30), ("WRAP", 4)))
    assert both.code == 1
    assert [f["subject"] for f in both.result("a")["findings"] if f["owner"] == "model"] == ["KNIFE"]


def test_a_suspicion_alone_changes_no_grade(tmp_path):
    cases = suite(tmp_path, SLANG, order(("KNIFE", 4)))
    assert [sit(cases, order((sku, 4))).code for sku in ("KNIFE", "WRAP")] == [0, 1]


def test_the_rules_are_no_witness_for_the_baseline_or_against_a_generated_case(tmp_path):
    message, entry = "Please send 2 utility knives. No, make it 4", order(("KNIFE", 2))
    assert sit(suite(tmp_path, message, entry), order(("KNIFE", 4))).code == 3
    assert Run(suite(tmp_path, message, entry), "--model", "baseline").code == 1
    generated = suite(tmp_path, message, entry, origin="generated")
    assert sit(generated, order(("KNIFE", 4)), *second_reader(tmp_path, order(("KNIFE", 4)))).code == 1


@pytest.mark.parametrize(("ruling", "code"), [("--accept", 0), ("--model-wrong", 1)])
def test_a_ruling_settles_a_dispute_in_later_runs_too(tmp_path, ruling, code):
    cases, reply = suite(tmp_path, CORRECTED, order(("KNIFE", 3), ("WRAP", 2))), order(("KNIFE", 3), ("WRAP", 4))
    run = sit(cases, reply)
    assert [(one["kind"], one["settled_by"]) for one in queue(run.folder)] == [("disputed_entry", "person")]
    assert "Nothing is left" in harness("review", run.folder, "--accept-proven", *APPROVED).stdout
    assert harness("review", run.folder, ruling, "a", *APPROVED).returncode == 0
    key = tmp_path / "answer_keys/exam.jsonl"
    assert harness("regrade", run.folder, "--key", key, "--out", tmp_path / "again").returncode == code
    assert (sit(cases, reply).code, queue(run.folder)) == (code, [])


@pytest.mark.parametrize(("witnessed", "code"), [(order(("WRAP", 4)), 3), (order(("KNIFE", 4)), 1), ("?", 1)])
def test_a_second_reader_holds_only_the_reply_that_it_sides_with(tmp_path, witnessed, code):
    run = sit(suite(tmp_path, SLANG, order(("KNIFE", 4))), order(("WRAP", 4)), *second_reader(tmp_path, witnessed))
    assert run.code == code
    assert harness("regrade", run.folder, "--out", tmp_path / "again").returncode == code


def test_a_run_asks_the_second_reader_blind_once_and_only_about_critical_replies(tmp_path):
    ids = {"right": "2 sharp things", "wrong": SLANG}
    key = [{"id": id, **order(("KNIFE", int(text[0])))} for id, text in ids.items()]
    cases = write_suite(tmp_path, [{"id": id, "input": text} for id, text in ids.items()], key, CATALOG)
    model = replay(tmp_path, {"right": order(("KNIFE", 2)), "wrong": order(("WRAP", 7731))})
    with StubServer([json.dumps(order(("WRAP", 7731)))]) as server:
        second = "--second-reader", "openai:witness", "--base-url", server.url
        run = Run(cases, "--model", model, "--repeat", 3, *second)
        assert harness("run", "--resume", run.folder, "--base-url", server.url).returncode == 3
    (call,) = server.calls
    assert SLANG in call.prompt and "7731" not in call.prompt
    assert (run.code, run.summary["held"]) == (3, 3)
    assert [row["step"] for row in read_jsonl(run.folder / "replies.jsonl")].count("second_reader") == 1


def test_a_model_cannot_be_its_own_second_reader(tmp_path):
    run = Run(suite(tmp_path, SLANG, order(("KNIFE", 4))), "--model", "baseline", "--second-reader", "baseline")
    assert (run.code, run.folder.exists()) == (2, False)


def test_check_saves_the_second_readers_answers_and_review_proposes_them(tmp_path):
    texts = {"same": "환불해 주세요", "cased": "Je veux un remboursement", "other": "Bitte umtauschen"}
    answers = {"same": "refund", "cased": "Refund.", "other": "exchange"}
    cases = [{"id": id, "input": text} for id, text in texts.items()]
    cases = write_suite(tmp_path, cases, [{"id": id, "target": "refund"} for id in texts], settings='task = "labels"')
    with StubServer(lambda call: next(answers[id] for id in texts if texts[id] in call.prompt)) as server:
        arguments = "--second-reader", "openai:witness", "--base-url", server.url, "--out", tmp_path / "second"
        first, again = (harness("check", "--cases", cases, "--json", *arguments) for _ in range(2))
    assert (first.returncode, first.stdout, len(server.calls)) == (0, again.stdout, 3)
    found = [(one["id"], one["kind"], one["certainty"]) for one in json.loads(first.stdout)["findings"]]
    assert found == [("other", "disputed_entry", "suspected")]
    assert [(one["id"], one["fix"]) for one in queue(tmp_path / "second")] == [("other", {"target": "exchange"})]
    assert harness("review", tmp_path / "second", "--accept", "other", *APPROVED).returncode == 0
    assert (read_jsonl(tmp_path / "answer_keys/exam.jsonl")[2]["target"], queue(tmp_path / "second")) == (
        "exchange",
        [],
    )


def test_a_check_whose_second_reader_never_answered_is_inconclusive(tmp_path):
    silent = "--second-reader", replay(tmp_path, {"another": "{}"}), "--out", tmp_path / "second"
    assert harness("check", "--cases", suite(tmp_path, SLANG, order(("KNIFE", 4))), *silent).returncode == 3


def test_on_natural_messages_the_blame_falls_rightly():
    counts = measure_all(ROOT / f"tests/data/trades/cases/{name}.jsonl" for name in ("en-elec", "ko-food"))
    entries = counts["entries"]
    assert counts["right replies critical under the wrong key"] <= 0.05 * entries
    assert counts["wrong replies clean"] == counts["right entries proven wrong"] == 0
    assert counts["wrong replies that stay critical"] >= 0.85 * counts["wrong replies critical under the right key"]
    assert counts["right entries suspected"] <= 0.08 * entries
    assert counts["wrong entries flagged with a second reader"] >= 0.97 * entries
