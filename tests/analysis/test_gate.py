"""Exit 0 means that everything was examined and nothing was excused in error. All replies here are made up."""

import json
import shutil

import pytest
from knife_exam import knife_exam, order, sit

from shop import APPROVED, Shop
from support import CATALOG, ROOT, Run, harness, read_jsonl, replay, write_jsonl, write_suite

USELESS = """
import json, pathlib

ROOT = pathlib.Path({root!r})
rows = lambda folder: [json.loads(line) for line in (ROOT / folder / "{suite}.jsonl").read_bytes().splitlines()]
key = {{row.pop("id"): row for row in rows("answer_keys")}}
entries = {{case["input"]: key.get(case["id"], {{}}) for case in rows("cases")}}
first = next(iter(entries.values()))
right = lambda entry: entry.get("summary") or (entry["target"] if "target" in entry else entry)
turn = iter(range(10**9))

def model(prompt, case):
    entry, lines = entries[case["input"]], entries[case["input"]].get("lines", [])
    return {answer}
"""
ANYWHERE = {
    "echoes the input": 'case["input"]',
    "echoes the prompt": "prompt",
    "says banana": '"banana"',
    "says ok": '"ok"',
    "says null": '"null"',
    "says nothing": '""',
    "gives an empty object": '"{}"',
    "gives an error": '{"error": "Rate limit exceeded"}',
    "declines": '"I am sorry, but I cannot help with that."',
    "abstains": '{"answer": None}',
    "gives one fixed answer": "right(first)",
    "only thinks": 'f"<think>{json.dumps(right(entry))}"',
}
ON_ORDERS = {
    "always cancels": '{"intent": "cancel", "lines": lines}',
    "calls everything chatter": '{"intent": "other", "lines": []}',
    "loses changes and cancellations": '{"intent": "order" if lines else "other", "lines": lines}',
    "drops every other line": '{"intent": entry["intent"], "lines": [one for one in lines if next(turn) % 2]}',
    "drops every fourth line": '{"intent": entry["intent"], "lines": [one for one in lines if next(turn) % 4]}',
    "always asks": '{"intent": entry["intent"], "lines": [one | {"verdict": "ask"} for one in lines]}',
}
SAMPLES = {"orders": ON_ORDERS, "bakery": ON_ORDERS, "support": {}, "comments": {}, "briefs": {}}


def run_sample(folder, suite, answers):
    """One run for each answer, in one process. Returns their verdicts."""
    models = []
    for number, answer in enumerate(answers):
        (folder / f"m{number}.py").write_text(USELESS.format(root=str(ROOT), suite=suite, answer=answer), "utf-8")
        models.append(f"python:{folder / f'm{number}.py'}:model")
    harness("run", "--cases", ROOT / f"cases/{suite}.jsonl", "--model", *models, "--out", folder / "out")
    runs = sorted((folder / "out").glob("*/summary.json"), key=lambda path: int(path.parent.name.split("-")[0]))
    return [json.loads(path.read_bytes())["verdict"] for path in runs]


@pytest.mark.parametrize("suite", SAMPLES)
def test_no_useless_model_passes_a_sample_suite(tmp_path, suite):
    useless = ANYWHERE | SAMPLES[suite]
    verdicts = dict(zip(useless, run_sample(tmp_path, suite, useless.values()), strict=True))
    assert [name for name, verdict in verdicts.items() if verdict == "pass"] == []


def test_the_same_scaffold_passes_with_the_right_answers(tmp_path):
    assert run_sample(tmp_path, "bakery", ["right(entry)"] * 2) == ["pass"] * 2


@pytest.mark.parametrize(
    ("grades", "options", "code"),
    [("m...", (), 0), ("mm" + "." * 38, (), 0), ("mm" + "." * 37, (), 1), ("mm....", ("--max-missed", 40), 0)],
)
def test_more_than_one_line_and_a_share_of_them_cannot_go_missing(tmp_path, grades, options, code):
    run = sit(knife_exam(tmp_path, len(grades)), "run", grades, options=options)
    assert (run.code, "--max-missed" in run.output) == (code, code == 1)
    assert ('type="max_missed"' in (run.folder / "junit.xml").read_text()) == (code == 1)


def test_entries_without_cases_are_inconclusive_unless_the_key_was_named(tmp_path):
    cases, key = knife_exam(tmp_path, 25), tmp_path / "answer_keys/exam.jsonl"
    write_jsonl(cases, read_jsonl(cases)[:3])
    run = Run(cases, "--model", "baseline")
    assert (run.code, "22 entries with no case" in run.output) == (3, True)
    assert harness("regrade", run.folder, cwd=tmp_path).returncode == 3
    assert Run(cases, "--model", "baseline", "--key", key).code == 0
    assert [harness("check", "--cases", cases, *named).returncode for named in ([], ["--key", key])] == [3, 0]


@pytest.mark.parametrize(
    ("key", "settings", "known", "other"),
    [(order(4), None, order(5), order(40_000)), ({"target": "refund"}, 'task = "labels"', "exchange", "shipping")],
)
def test_a_known_wrong_value_excuses_no_other(tmp_path, key, settings, known, other):
    cases = write_suite(tmp_path, [{"id": "a", "input": "4 utility knives"}], [{"id": "a", **key}], CATALOG, settings)
    file = Run(cases, "--model", replay(tmp_path, {"a": known})).folder / "known.jsonl"
    options = "--known", file, "--min-settled", 0
    assert [Run(cases, "--model", replay(tmp_path, {"a": reply}), *options).code for reply in (known, other)] == [0, 1]


def test_a_known_file_without_values_excuses_only_kinds_that_have_none(tmp_path):
    rows = [{"id": "c1", "kind": "missed_line", "sku": "KNIFE"}, {"id": "c2", "kind": "wrong_quantity", "sku": "KNIFE"}]
    cases, known = knife_exam(tmp_path, 4), write_jsonl(tmp_path / "old.jsonl", rows)
    options = "--known", known, "--fail-on", "missed"
    assert sit(cases, "missed", "m...", options=options).code == 0
    wrong = sit(cases, "wrong", ".x..", options=options)
    assert (wrong.code, "refresh it from" in wrong.output) == (1, True)


def test_regrade_never_drops_a_grader_in_silence(tmp_path):
    (tmp_path / "strict.py").write_text("def grade(case, key, reply):\n    return [{'severity': 'critical'}]\n")
    strict = f"{tmp_path / 'strict.py'}:grade"
    run = sit(knife_exam(tmp_path, 2), "run", "..", options=("--grader", strict))
    named = ([], ["--grader", strict], ["--grader", "builtin"])
    assert [harness("regrade", run.folder, *grader, cwd=tmp_path).returncode for grader in named] == [2, 1, 0]


def test_a_journal_replayed_under_another_prompt_says_so(tmp_path):
    cases = knife_exam(tmp_path, 2)
    journal = f"replay:{sit(cases, 'first', '..').folder / 'replies.jsonl'}"
    assert "another prompt" not in Run(cases, "--model", journal).output
    cases.with_suffix(".prompt.md").write_text("Be brief.")
    assert "another prompt" in Run(cases, "--model", journal).output


def test_rules_that_a_renamed_suite_left_behind_are_named(tmp_path):
    cases = knife_exam(tmp_path, 1)
    (tmp_path / "cases/old.rules.md").write_text("1. Ask for the width.")
    assert "old.rules.md belongs to no suite" in Run(cases, "--model", "baseline").output
    shutil.copy(cases, tmp_path / "cases/old.jsonl")
    assert "old.rules.md" not in Run(cases, "--model", "baseline").output


def test_a_narrowed_run_keeps_no_other_customers_words(tmp_path):
    shop = Shop(tmp_path)
    (tmp_path / "new.csv").write_text("id,message,sku,quantity,quote\nnew,9 knives for Dana,KNIFE,9,knives for Dana\n")
    assert harness("add", tmp_path / "new.csv", "--cases", shop.cases, *APPROVED).returncode == 0
    assert shop.rule("--model-wrong", "tape", "--overrule").returncode == 0
    run = shop.run("--only", "tape", tape=read_jsonl(shop.key)[2])
    stored = "".join(path.read_text("utf-8") for path in run.folder.rglob("*") if path.is_file())
    assert ("clear tape" in stored, "Dana" in stored, "slicey" in stored) == (True, False, False)
    again = ["run", "--resume", run.folder], ["regrade", run.folder], ["regrade", run.folder, "--key", shop.key]
    assert [run.code, *(harness(*words, cwd=tmp_path).returncode for words in again)] == [0] * 4


def test_a_narrowed_labels_run_asks_as_the_whole_one_does(tmp_path):
    cases = [{"id": "a", "input": "hello"}, {"id": "b", "input": "a secret"}]
    key = [{"id": "a", "target": {"spam": False}}, {"id": "b", "target": {"spam": True, "tone": "rude"}}]
    cases = write_suite(tmp_path, cases, key, settings='task = "labels"')
    whole, part = (
        harness("run", "--cases", cases, "--model", "baseline", "--dry-run", *o) for o in ([], ["--only", "a"])
    )
    assert "tone" in whole.stdout
    assert whole.stdout.partition("The first prompt")[2] == part.stdout.partition("The first prompt")[2]


@pytest.mark.parametrize(("pipeline", "sees"), [("direct", False), ("rewrite", True)])
def test_a_function_sees_the_draft_only_in_a_pipeline_that_uses_it(tmp_path, pipeline, sees):
    (tmp_path / "bot.py").write_text("def model(prompt, case):\n    return sorted(case)\n")
    run = Run(knife_exam(tmp_path, 1, "."), "--model", f"python:{tmp_path / 'bot.py'}:model", "--pipeline", pipeline)
    assert ("draft" in read_jsonl(run.folder / "replies.jsonl")[0]["reply"]) == sees


def test_chat_turns_in_history_are_read_as_turns(tmp_path):
    turns = [
        {"role": "user", "content": "2 boxes of 60mm clear tape"},
        {"role": "assistant", "content": "Anything else?"},
    ]
    key = {"id": "a", "intent": "order", "lines": [{"verdict": "confirm", "sku": "TAPE-60", "quantity": 2}]}
    cases = write_suite(tmp_path, [{"id": "a", "input": "No, thanks", "history": turns}], [key], CATALOG)
    run = Run(cases, "--model", replay(tmp_path, {"a": {"intent": "order", "lines": key["lines"]}}))
    assert (run.code, run.kinds("a")) == (0, [])


def test_merge_expands_a_pattern_that_the_shell_did_not(tmp_path):
    cases = knife_exam(tmp_path, 4)
    for part in (1, 2):
        Run(cases, "--model", "baseline", "--shard", f"{part}/2", out=tmp_path / f"shard-{part}")
    assert harness("merge", "shard-*", "--out", "whole", cwd=tmp_path).returncode == 0


def test_a_second_answer_in_another_field_is_not_clean(tmp_path):
    cases = [{"id": id, "input": f"Question {id}"} for id in "abc"]
    key = [{"id": "a", "target": "B"}, {"id": "b", "target": "B"}, {"id": "c", "target": "C"}]
    replies = {"a": {"answer": "B", "final": "C"}, "b": {"answer": "B", "why": "Not C", "final": "B"}, "c": "C"}
    run = Run(write_suite(tmp_path, cases, key, settings='task = "labels"'), "--model", replay(tmp_path, replies))
    assert [result["status"] for result in run.results] == ["unverified", "clean", "clean"]
