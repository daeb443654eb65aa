"""`--against`, the ledger's rates run by run, and the workflow in the docs."""

import json
import os
import re
import shutil
import subprocess
import sys
from textwrap import dedent
from xml.etree import ElementTree

import pytest
from knife_exam import knife_exam, order, sit

import harness as library

from stub_server import StubServer
from support import ROOT, Run, environment, harness, read_jsonl, write_jsonl

WORKFLOW = re.search(r"(?ms)^```yaml\n(.*?)^```", (ROOT / "docs/ci.md").read_text("utf-8"))[1]
ACTIONLINT = os.environ.get("TEST_ACTIONLINT") or shutil.which("actionlint")


def ids(moves):
    return [move["id"] for move in moves]


def test_worse_and_better_are_in_every_format_and_change_no_verdict(tmp_path):
    cases = knife_exam(tmp_path, 6)
    before = sit(cases, "before", ".hxx.u")
    run = sit(cases, "now", "hx.x..", options=["--against", before.folder])
    against = run.summary["against"]
    assert against["worse"][0] == {"id": "c2", "before": "harmless", "after": "critical"}
    assert (ids(against["worse"]), ids(against["better"]), against["same"]) == (["c2", "c1"], ["c3"], 2)
    assert (ids(against["not_compared"]["unverified"]), against["verdict"], run.code) == (["c6"], "fail", 1)
    files = ((run.folder / name).read_text("utf-8") for name in ("report.md", "summary.md", "report.html"))
    for text in (run.output, str(library.load(run.folder)), *files):
        assert "2 cases got worse, 1 got better, and 2 stayed the same." in text
    properties = ElementTree.parse(run.folder / "junit.xml").iter("property")
    assert [one.get("value") for one in properties][1:] == ["c2, c1", "c3"]


def test_a_case_that_changed_or_is_in_one_run_is_not_compared_and_hides_no_misfire(tmp_path):
    cases = knife_exam(tmp_path, 5)
    before = sit(cases, "before", ".....", options=["--only", "c1,c2,c3,c4"])
    rows, key = read_jsonl(cases), read_jsonl(tmp_path / "answer_keys/exam.jsonl")
    rows[0]["input"], key[1]["intent"] = "1 box cutter please", ["order", "inquiry"]
    write_jsonl(cases, rows), write_jsonl(tmp_path / "answer_keys/exam.jsonl", key)
    run = sit(cases, "now", "x...x", options=["--only", "c1,c2,c3,c5", "--against", before.folder])
    apart = {why: ids(moves) for why, moves in run.summary["against"]["not_compared"].items()}
    assert apart == {"case_differs": ["c1"], "key_differs": ["c2"], "absent": ["c4"], "new": ["c5"]}
    assert run.summary["against"]["worse"] == []
    assert re.search(r"c5 +- +critical +only in this run", run.output)


def test_more_repeats_do_not_make_a_run_look_worse(tmp_path):
    cases = knife_exam(tmp_path, 2)
    run = sit(cases, "now", "..", "x.", options=["--against", sit(cases, "before", "..").folder])
    assert (run.summary["against"]["worse"], "repeats" in run.summary["against"]["differs"]) == ([], True)


def test_regrade_and_merge_take_it_too(tmp_path):
    cases = knife_exam(tmp_path, 2)
    before = sit(cases, "before", "x.").folder
    shards = [Run(cases, "--model", "baseline", "--shard", f"{part}/2").folder for part in (1, 2)]
    merged = library.merge(*shards, against=before, out=tmp_path / "merged")
    assert ids(merged.summary["against"]["better"]) == ["c1"]
    assert "1 case got worse" in harness("regrade", before, "--against", merged.folder, cwd=tmp_path).stdout


@pytest.mark.parametrize("fault", ["not a run folder", "not finished", "damaged", "no case in common"])
def test_a_bad_folder_is_refused_before_any_call(tmp_path, fault):
    cases = knife_exam(tmp_path, 1)
    folder = sit(cases, "before", ".").folder
    if fault == "no case in common":
        folder = Run(ROOT / "cases/bakery.jsonl", out=tmp_path / "bakery").folder
    elif fault == "damaged":
        (folder / "summary.json").write_text("{")
    else:
        (folder / ("results.jsonl" if fault == "not finished" else "run.json")).unlink()
    with StubServer(["{}"]) as server:
        run = Run(cases, "--model", "openai:m", "--base-url", server.url, "--against", folder)
    assert (run.code, server.calls, run.folder.exists()) == (2, [], False)
    assert re.search(f"error: --against .*{fault}", run.output)


def test_the_ledger_shows_each_suites_rates_run_by_run(tmp_path):
    sit(knife_exam(tmp_path, 4), "z-first", "xx..")
    sit(knife_exam(tmp_path, 5), "a-second", "h....")
    shown = harness("ledger", tmp_path).stdout
    assert re.search(r"z-first .* FAIL +2/4 \(50\.0%\) +2/4 .*\)\n.*a-second .* PASS +4/5 .*other cases or key", shown)
    runs = json.loads(harness("ledger", tmp_path, "--json").stdout)["suites"]["exam"]
    assert [(one["verdict"], one["misfires"]["count"]) for one in runs] == [("fail", 2), ("pass", 0)]


@pytest.mark.skipif(not ACTIONLINT, reason="set TEST_ACTIONLINT, or put actionlint on the PATH")
def test_actionlint_accepts_the_workflow():
    done = subprocess.run([ACTIONLINT, "-"], input=WORKFLOW, capture_output=True, text=True, check=False)
    assert (done.returncode, done.stdout) == (0, "")


@pytest.mark.skipif(os.name != "posix" or not shutil.which("bash"), reason="needs bash")
def test_the_workflow_works_on_a_first_run_a_pull_request_and_a_fork(tmp_path):
    script = f'harness() {{ "{sys.executable}" -m harness "$@"; }}\n'
    script += dedent(re.search(r"run: \|\n((?: {10}.*\n)+)", WORKFLOW)[1])
    now = tmp_path / "reports/now"

    def examine(size, secret):
        shutil.rmtree(now, ignore_errors=True)
        given = {"CASES": str(knife_exam(tmp_path, size)), "HARNESS_MODEL": "openai:m", "OPENAI_API_KEY": secret}
        env, before = environment(**given, OPENAI_BASE_URL=server.url), len(server.calls)
        done = subprocess.run(["bash", "-ec", script], cwd=tmp_path, env=env, capture_output=True, check=False)
        return done.returncode, len(server.calls) - before, "Since the run" in (now / "summary.md").read_text("utf-8")

    with StubServer([json.dumps(order(1))]) as server:
        assert examine(1, "") == (3, 0, False)
        assert examine(1, "made-up-key") == (0, 1, False)
        now.rename(now.with_name("main"))
        assert examine(1, "") == (0, 0, True)
        assert examine(2, "") == (3, 0, True)
        assert examine(2, "made-up-key") == (1, 1, True)
