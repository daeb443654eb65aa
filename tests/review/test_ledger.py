"""Counting findings across runs, and promoting rules."""

import json
import shutil

import pytest
from knife_exam import knife_exam, sit

from shop import APPROVED, SIGNED, Shop, first_draft, order
from support import CATALOG, Run, harness, read_jsonl, replay, write_suite


@pytest.fixture
def shop(tmp_path):
    return Shop(tmp_path)


def ledger(*arguments, cwd=None):
    return json.loads(harness("ledger", *arguments, "--json", cwd=cwd).stdout)


def counts(record):
    return {(row["owner"], row["kind"]): row["cases"] for row in record["findings"] if row["cases"]}


def test_cases_count_once_and_unverified_attempts_not_at_all(shop):
    wrong = {"knife": order(("KNIFE", 9)), "wrap": order(("WRAP", 9))}
    shop.run("--repeat", 3, **wrong)
    cut = json.dumps(order(("KNIFE", 9), ("WRAP", 1)))[:-20]
    run = shop.run(model="other", **wrong, slang=cut)
    assert ("model", "wrong_quantity") in run.kinds("slang")
    harness("regrade", run.folder, cwd=shop.folder)
    record = ledger(shop.folder)
    assert counts(record) == {("model", "wrong_quantity"): 2, ("key", "ambiguous_item"): 1}
    assert (record["runs"], record["left_out"]) == (2, {"unverified_attempts": 1, "regraded_runs": 1})
    assert [(one["kind"], one["cases"]) for one in record["candidates"]] == [("wrong_quantity", 2)]
    assert record["caution"] is None
    assert ledger(cwd=shop.folder)["runs"] == 1  # those under reports/


def test_planted_faults_are_not_counted(tmp_path):
    assert sum(counts(ledger(first_draft(tmp_path).folder)).values()) == 1 + 3 + 2


def test_one_kind_that_is_nearly_all_casts_doubt_on_the_measure(tmp_path):
    ids = [str(n) for n in range(1, 11)]
    key = [{"id": id, **order(("KNIFE", int(id)))} for id in ids]
    cases = write_suite(tmp_path, [{"id": id, "input": f"{id} utility knives"} for id in ids], key, CATALOG)
    run = Run(cases, "--model", replay(tmp_path, dict.fromkeys(ids, order(("KNIFE", 99)))))
    assert "Check the measure first" in harness("ledger", run.folder).stdout
    assert not cases.with_suffix(".rules.md").exists()


def test_only_an_approved_rule_reaches_the_prompt(shop):
    def promote(rule, *arguments):
        return harness("ledger", "--cases", shop.cases, "--promote", rule, *arguments).returncode

    rules = shop.cases.with_suffix(".rules.md")
    assert [promote("Ask.", *SIGNED), promote("Ask.", "--yes"), promote("guessed", *APPROVED)] == [0, 2, 2]
    assert not rules.exists()
    rules.write_text("7. Be brief.")
    assert [promote("Ask for\nthe width.", *APPROVED) for _ in range(2)] == [0, 2]
    assert "7. Be brief.\n8. Ask for the width." in shop.run("--dry-run").output
    assert [event["rule"] for event in read_jsonl(shop.timeline)] == ["8. Ask for the width."]


def test_with_no_runs_it_says_so(tmp_path):
    assert harness("ledger", cwd=tmp_path).returncode == 2


def test_suites_of_one_name_and_the_same_ids_are_told_apart(tmp_path):
    ours, theirs = knife_exam(tmp_path / "ours", 2), knife_exam(tmp_path / "theirs", 2, input="{} box cutters".format)
    runs = [sit(ours, "run", "x.").folder, sit(theirs, "run", ".x").folder]
    record = ledger(*runs)
    assert (record["cases"], record["candidates"]) == (4, [])
    grown = sit(knife_exam(tmp_path / "ours", 3), "grown", ".x.").folder
    runs.append(shutil.move(grown, tmp_path / "downloaded"))
    record = ledger(*runs)
    assert (record["cases"], [one["suite"] for one in record["candidates"]]) == (5, [str(ours.resolve())])
    assert [ledger(*runs, "--cases", cases)["runs"] for cases in (ours, theirs)] == [2, 1]
    assert "several suites" in harness("review", *runs).stderr
