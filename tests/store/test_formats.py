"""What a release stored opens whole in every later one. The fixtures are never regenerated."""

import json
import shutil

import pytest

from support import ROOT, harness, read_jsonl


@pytest.fixture(params=sorted((ROOT / "tests/fixtures").glob("format-*")), ids=lambda path: path.name)
def stored(request, tmp_path):
    return shutil.copytree(request.param, tmp_path / "stored")


def grades(folder):
    return [
        (r["id"], r["status"], r["repaired"], r["judged"], [(f["owner"], f["kind"]) for f in r["findings"]])
        for r in read_jsonl(folder / "results.jsonl")
    ]


def test_a_stored_run_regrades_and_resumes_to_the_same_grades(stored):
    before = grades(stored / "run")
    assert [status for _, status, *_ in before] == ["clean", "flawed", "clean"]
    assert harness("regrade", "run", "--out", "again", cwd=stored).returncode == 1
    assert harness("run", "--resume", "run", cwd=stored).returncode == 1
    assert grades(stored / "again") == grades(stored / "run") == before
    compared = json.loads(harness("compare", "run", "again", "--json", cwd=stored).stdout)
    assert [(run["clean"], run["calls"]) for run in compared["runs"]] == [(2, 8)] * 2


def test_a_stored_run_is_reviewed_and_counted(stored):
    assert harness("review", "run", "--json", cwd=stored).returncode == 0
    assert "guessed" in harness("ledger", "run", cwd=stored).stdout


def test_a_stored_timeline_still_rules_and_can_grow(stored):
    check = harness("check", "--cases", "cases/shop.jsonl", cwd=stored)
    assert (check.returncode, "silenced the audit on 1 more case" in check.stdout) == (0, True)
    before = (stored / "answer_keys/shop.timeline.jsonl").read_bytes()
    rule = "--promote", "Count in boxes.", "--reason", "a test", "--source", "made up", "--yes"
    assert harness("ledger", "--cases", "cases/shop.jsonl", *rule, cwd=stored).returncode == 0
    assert (stored / "answer_keys/shop.timeline.jsonl").read_bytes().startswith(before)
    assert "2. Count in boxes." in (stored / "cases/shop.rules.md").read_text()


def test_the_example_report_is_what_its_replies_give(tmp_path):
    grader = f"{ROOT / 'cases/naive_grader.py'}:grade"
    assert harness("regrade", ROOT / "reports/example", "--grader", grader, "--out", tmp_path / "again").returncode == 3
    assert read_jsonl(tmp_path / "again/results.jsonl") == read_jsonl(ROOT / "reports/example/results.jsonl")
