"""What a release stored opens whole in every later one. The fixtures are never regenerated."""

import json
import re
import shutil

import pytest

from harness import load

from support import ROOT, harness, read_jsonl, write_jsonl


@pytest.fixture(params=sorted((ROOT / "tests/fixtures").glob("format-*")), ids=lambda path: path.name)
def stored(request, tmp_path):
    return shutil.copytree(request.param, tmp_path / "stored")


def grades(folder):
    return [
        (r["id"], r["status"], r["repaired"], r["judged"], [(f["owner"], f["kind"]) for f in r["findings"]])
        for r in read_jsonl(folder / "results.jsonl")
    ]


def test_a_stored_run_regrades_and_resumes_to_the_same_grades(stored):
    before, journal = grades(stored / "run"), (stored / "run/replies.jsonl").read_bytes()
    assert [status for _, status, *_ in before] == ["clean", "flawed", "clean"]
    assert harness("regrade", "run", "--out", "again", cwd=stored).returncode == 1
    assert harness("run", "--resume", "run", cwd=stored).returncode == 1
    assert grades(stored / "again") == grades(stored / "run") == before
    assert (stored / "run/replies.jsonl").read_bytes() == journal
    compared = json.loads(harness("compare", "run", "again", "--json", cwd=stored).stdout)
    assert [(run["clean"], run["calls"]) for run in compared["runs"]] == [(2, 8)] * 2


def calls(folder):
    return sorted(
        (row["id"], row["step"], row["reply"], row.get("request")) for row in read_jsonl(folder / "replies.jsonl")
    )


def derive(stored, name, keep, **plan):
    """An unfinished copy of the stored run, with some of its calls and another plan."""
    folder = shutil.copytree(stored / "run", stored / name)
    write_jsonl(folder / "replies.jsonl", filter(keep, read_jsonl(folder / "replies.jsonl")))
    manifest = json.loads((folder / "run.json").read_bytes())
    manifest["plan"] |= plan
    (folder / "run.json").write_text(json.dumps(manifest))
    for result in ("results.jsonl", "summary.json"):
        (folder / result).unlink()
    return folder


def test_a_stored_run_loads_as_it_is(stored):
    def files():
        return {path: path.read_bytes() for path in stored.rglob("*") if path.is_file()}

    before, report = files(), load(stored / "run")
    assert (report.verdict, [result.status for result in report.results]) == ("fail", ["clean", "flawed", "clean"])
    assert report.summary == json.loads((stored / "run/summary.json").read_bytes())
    assert re.search(r"confirmed .*TAPE-48\)? × 3", str(report))
    assert files() == before


@pytest.mark.parametrize("saved", [0, 1, 4, 9])
def test_a_stopped_run_asks_only_for_what_it_lacks(stored, saved):
    rows = read_jsonl(stored / "run/replies.jsonl")
    kept = sorted(rows, key=lambda row: row["step"] == "judge")[:saved]
    journal = derive(stored, "stopped", kept.__contains__) / "replies.jsonl"
    before = journal.read_bytes()
    journal.write_bytes(before + b'{"id": "torn')
    assert harness("run", "--resume", "stopped", cwd=stored).returncode == 1
    assert journal.read_bytes().startswith(before)
    assert [call[:3] for call in calls(journal.parent)] == [call[:3] for call in calls(stored / "run")]
    assert all(row["messages"] for row in read_jsonl(journal)[saved:])
    assert grades(journal.parent) == grades(stored / "run")


def test_stored_shards_merge(stored):
    derive(stored, "one", lambda row: row["id"] != "tape", shard=[1, 2])
    derive(stored, "two", lambda row: row["id"] == "tape", shard=[2, 2])
    assert harness("merge", "one", "two", "--out", "whole", cwd=stored).returncode == 1
    assert (grades(stored / "whole"), calls(stored / "whole")) == (grades(stored / "run"), calls(stored / "run"))


@pytest.mark.parametrize("only", [None, ["tape"]])
def test_a_regrade_keeps_what_the_judge_said(stored, only):
    """In format 1, the copy of a narrowed run holds the whole suite."""
    folder = derive(stored, "part", lambda row: not only or row["id"] in only, only=only)
    assert harness("regrade", "part", "--out", "again", cwd=stored).returncode == 1
    assert calls(stored / "again") == calls(folder)
    assert grades(stored / "again") == [grade for grade in grades(stored / "run") if not only or grade[0] in only]


def test_the_page_shows_a_prompt_only_if_it_was_recorded(stored):
    harness("regrade", "run", "--out", "again", cwd=stored)
    page, is_recorded = (stored / "again/report.html").read_text("utf-8"), (stored / "run/shared.jsonl").exists()
    assert ("Read the order" in page, '"messages": [' in page) == (is_recorded, is_recorded)


def test_a_stored_run_is_reviewed_and_counted(stored):
    assert harness("review", "run", "--json", cwd=stored).returncode == 0
    assert "guessed" in harness("ledger", "run", cwd=stored).stdout


def test_a_stored_timeline_still_rules_and_can_grow(stored):
    check = harness("check", "--cases", "cases/shop.jsonl", cwd=stored)
    assert (check.returncode, "silenced the audit on 1 more case" in check.stdout) == (0, True)
    timeline = stored / "answer_keys/shop.timeline.jsonl"
    before = [(event["hash"], event["reason"]) for event in read_jsonl(timeline)]
    rule = "--promote", "Count in boxes.", "--reason", "a test", "--source", "made up", "--yes"
    assert harness("ledger", "--cases", "cases/shop.jsonl", *rule, cwd=stored).returncode == 0
    assert [(event["hash"], event["reason"]) for event in read_jsonl(timeline)][:-1] == before
    assert {event["format"] for event in read_jsonl(timeline)} == {2}
    assert harness("check", "--cases", "cases/shop.jsonl", cwd=stored).stdout == check.stdout
    harness("regrade", "run", "--key", "answer_keys/shop.jsonl", "--out", "again", cwd=stored)
    hashes = [json.loads((stored / name / "run.json").read_bytes())["hashes"]["key"] for name in ("run", "again")]
    assert hashes[0] == hashes[1]
    assert "2. Count in boxes." in (stored / "cases/shop.rules.md").read_text()


def test_the_example_report_is_what_its_replies_give(tmp_path):
    grader = f"{ROOT / 'cases/naive_grader.py'}:grade"
    assert harness("regrade", ROOT / "reports/example", "--grader", grader, "--out", tmp_path / "again").returncode == 3
    assert read_jsonl(tmp_path / "again/results.jsonl") == read_jsonl(ROOT / "reports/example/results.jsonl")
