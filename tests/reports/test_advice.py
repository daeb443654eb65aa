"""The top of a report, whose commands must work, and the evidence under it."""

import os
import re
import shlex

import pytest
from knife_exam import knife_exam, order, sit

from harness.reports.terminal import width

from stub_server import StubServer, error
from support import CATALOG, ROOT, Run, harness, replay, unwrapped, write_jsonl, write_suite


def advised(text):
    return [shlex.split(line, posix=os.name == "posix") for line in re.findall(r"(?m)^ {7}harness (.*)", text)]


def test_following_the_examples_advice_ends_in_a_pass(tmp_path):
    harness("init", tmp_path / "my shop")
    grader = f"{ROOT}/cases/naive_grader.py:grade"
    done = harness("run", "--cases", "my shop/cases/first-draft.jsonl", "--grader", grader, cwd=tmp_path)
    assert "INCONCLUSIVE  Do not go live yet" in done.stdout
    review, regrade = advised(done.stdout)
    assert advised(next(tmp_path.glob("reports/*/summary.md")).read_text("utf-8")) == [review, regrade]
    assert harness(*review, "--accept-proven", "--reason", "r", "--source", "s", "--yes", cwd=tmp_path).returncode == 0
    passed = harness(*regrade, cwd=tmp_path).stdout
    assert "PASS  By this exam, the bot may go live." in passed
    assert [harness(*words, cwd=tmp_path).returncode for words in advised(passed)] == [0]


def test_the_command_after_a_failure_sits_the_same_exam(tmp_path):
    cases = knife_exam(tmp_path, 4)
    key = (tmp_path / "answer_keys/exam.jsonl").rename(tmp_path / "other key.jsonl")
    run = sit(cases, "run", "m...", "m...", options=["--key", key, "--only", "c1,c2", "--fail-on", "missed"])
    assert "FAIL  Do not go live." in run.output
    [again] = advised(run.output)
    done = harness(*again, cwd=tmp_path)
    assert (done.returncode, "2 cases × 2 repeats" in done.stdout, "2 stayed the same" in done.stdout) == (
        1,
        True,
        True,
    )


def test_only_the_terminal_repeats_an_address(tmp_path):
    with StubServer([error(404)]) as server:
        run = Run(knife_exam(tmp_path, 1), "--model", "openai:m", "--base-url", server.url)
    written = (run.folder / "summary.md").read_text("utf-8")
    assert advised(run.output) == [["run", "--resume", str(run.folder), "--base-url", server.url]]
    assert advised(written) == [["run", "--resume", str(run.folder), "--base-url", "THE_SAME_BASE_URL"]]


def test_a_pass_on_part_of_the_exam_or_by_the_baseline_does_not_say_to_go_live(tmp_path):
    cases = knife_exam(tmp_path, 2)
    assert "Run all of it before going live" in sit(cases, "part", "..", options=["--only", "c1"]).output
    assert "still to be examined" in unwrapped(Run(cases, "--model", "baseline").output)


def test_check_advises_a_review_of_the_key_that_it_was_given(tmp_path):
    cases = knife_exam(tmp_path, 2)
    key = write_jsonl(tmp_path / "draft.jsonl", [{"id": f"c{n}", **order(1)} for n in (1, 2)])
    done = harness("check", "--cases", cases, "--key", key)
    assert (done.returncode, "INCONCLUSIVE  Do not go live" in done.stdout) == (3, True)
    assert "Utility knife (KNIFE) × 2" in harness(*advised(done.stdout)[0]).stdout


@pytest.mark.parametrize("lang", ["en", "ko"])
def test_the_verdict_wraps_with_a_line_for_each_reason(tmp_path, lang):
    options = "--grader", f"{ROOT}/cases/naive_grader.py:grade", "--lang", lang
    run = Run(ROOT / "cases/first-draft.jsonl", *options, out=tmp_path / "run", env={"COLUMNS": "50"})
    _, verdict, why, steps, *_ = run.output.split("\n\n")
    lines = [line for line in "\n".join([verdict, why, steps]).splitlines() if not advised(line)]
    assert 45 < max(map(width, lines)) <= 50
    assert why.count("\n  - ") == len(run.summary["reasons"]) == 4


def test_a_conversation_reads_as_a_chat_with_goods_by_name(tmp_path):
    case = {
        "id": "chat",
        "aliases": {"blade": "KNIFE"},
        "history": [{"sku": "WRAP", "quantity": 3}],
        "turns": [{"role": "customer", "text": "Hello"}, {"role": "shop", "text": "Go on"}],
        "input": "2 KNIFE",
        "then": ["make it 3"],
    }
    settings = '[reply.tools]\nadd = "confirm"\n'
    cases = write_suite(tmp_path, [case], [{"id": "chat", **order(2), "then": [order(3)]}], CATALOG, settings)
    call = {"name": "add", "arguments": {"sku": "KNIFE", "quantity": 2}}
    rows = [{"id": "chat", "turn": turn, "reply": "", "tool_calls": [call]} for turn in (1, 2)]
    run = Run(cases, "--model", f"replay:{write_jsonl(tmp_path / 'calls.jsonl', rows)}")
    told = """
        critical Would ship the wrong amount (wrong_quantity in case chat, turn 2)
        aliases blade = Utility knife (KNIFE)
        history Bubble wrap (WRAP) × 3
        customer Hello
        shop Go on
        customer 2 KNIFE
        tool call add({"sku": "KNIFE", "quantity": 2})
        expected order: Utility knife (KNIFE) × 2 piece
        got order: Utility knife (KNIFE) × 2 piece
        customer make it 3
        tool call add({"sku": "KNIFE", "quantity": 2})
        expected order: Utility knife (KNIFE) × 3 piece
        got order: Utility knife (KNIFE) × 4 piece
        reason would ship Utility knife (KNIFE)"""
    assert unwrapped(told) in unwrapped(run.output)
    assert "  - shop: Go on\n" in (run.folder / "report.md").read_text("utf-8")


def test_the_comment_is_short_and_notifies_nobody(tmp_path):
    ids = [f"c{n}" for n in range(200)]
    cases = [{"id": id, "input": f"@octocat #12 <b> https://example.com {id} " + "가" * 5000} for id in ids]
    suite = write_suite(tmp_path, cases, [{"id": id, "intent": "other", "lines": []} for id in ids], CATALOG)
    run = Run(suite, "--model", replay(tmp_path, dict.fromkeys(ids, order(1))))
    comment = (run.folder / "summary.md").read_text("utf-8")
    assert (comment.count("octocat"), len(comment) < 6000) == (5, True)
    assert not re.search(r"@octocat|#12|<b>|https://", comment)
