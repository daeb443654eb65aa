"""The exam for the exam: whose error it is, the grader's self-test, and the judge."""

import json
import re

import pytest

from model_exam import KNIVES, RIGHT, everything, knife_exam
from stub_server import StubServer
from support import ROOT, Run, harness, read_jsonl, replay, write_jsonl

EXAMPLE = ROOT / "cases/first-draft.jsonl"
NAIVE = f"{ROOT / 'cases/naive_grader.py'}:grade"
# A sound grader: the example's, with its two flaws mended. Each test then breaks it in one way.
GRADER = """
import json, runpy

naive = runpy.run_path({naive!r})["grade"]

def grade(case, key, reply):
    text = reply[reply.index("{{"):].removesuffix("```").strip()
    answer = json.loads(text if text.endswith("}}") else text + "}}")
    lines = answer["lines"]
    {flaw}
    for line in lines:
        if line["verdict"] == "ask":
            line.pop("sku", None)
    return naive(case, key, json.dumps(answer))
"""
FLAWS = {
    "look_alike": "for got, want in zip(lines, key['lines']): got.get('sku') and got.update(sku=want.get('sku'))",
    "quantity_off": "for got, want in zip(lines, key['lines']): got['quantity'] = want.get('quantity')",
    "wrong_unit": "for line in lines: line.pop('unit', None)",
    "line_doubled": "lines[:] = {json.dumps(line): line for line in lines}.values()",
    "extra_line": "del lines[len(key['lines']) or 9:]",
    "guess": "if any(line['verdict'] == 'ask' for line in key['lines']): return []",
    "question_as_order": "if not key['lines']: return []",
    "line_dropped": "if len(lines) < len(key['lines']): return []",
    "the_key": "return [{'severity': 'critical', 'detail': 'no'}]",
    "reordered": "if lines[::-1] == key['lines'] != lines: return [{'severity': 'critical', 'detail': 'order'}]",
    "fenced": "json.loads(reply if reply.endswith(('}', '`')) else reply + '}')",
    "last_brace_missing": "if not text.endswith('}'): return [{'severity': 'harmless', 'detail': 'brace'}]",
    "ask_with_likely_sku": "for line in lines: line.get('sku') and line.update(verdict='confirm')",
}


def grader(folder, flaw="pass"):
    path = folder / "grader.py"
    path.write_text(GRADER.format(naive=str(ROOT / "cases/naive_grader.py"), flaw=flaw), encoding="utf-8")
    return f"{path}:grade"


def check(cases, *arguments):
    done = harness("check", "--cases", cases, "--json", *arguments)
    return done.returncode, json.loads(done.stdout)


def sound(run):
    return [(r["id"], f) for r in run.results for f in r["findings"] if f["certainty"] != "suspected"]


def test_the_example_blames_model_once_key_thrice_and_grader_twice(tmp_path):
    run = Run(EXAMPLE, "--grader", NAIVE, out=tmp_path / "run")
    owners = sorted((finding["owner"], finding["severity"]) for _, finding in sound(run))
    assert owners == [("grader", None)] * 2 + [("key", None)] * 3 + [("model", "harmless")]
    assert re.search(r"Model errors +1 \(harmless\).*\n +Answer key errors +3 .*\n +Grader errors +2 ", run.output)
    assert run.code == 3


def test_a_mistake_that_model_and_key_share_is_the_keys_until_a_person_rules(tmp_path):
    key = {entry.pop("id"): entry for entry in read_jsonl(ROOT / "answer_keys/first-draft.jsonl")}
    run = Run(EXAMPLE, "--model", replay(tmp_path, key), out=tmp_path / "run")
    held = [(r["held"]["under_entry"], r["held"]["under_fix"]) for r in run.results if "held" in r]
    assert (run.code, held) == (3, [("clean", "critical")] * 3)
    assert [finding["owner"] for _, finding in sound(run)] == ["key"] * 3


@pytest.mark.parametrize("suite", ["orders", "bakery"])
def test_the_built_in_grader_catches_every_fault_and_blocks_no_control(suite):
    code, report = check(ROOT / f"cases/{suite}.jsonl")
    marks = report["grader"]
    assert (code, marks["caught"], marks["over_blocked"]) == (0, marks["planted"], 0)
    assert min(marks["planted"], marks["controls"]) > 50


def test_a_sound_grader_passes(tmp_path):
    _, report = check(EXAMPLE, "--grader", grader(tmp_path))
    assert [finding for finding in report["findings"] if finding["owner"] == "grader"] == []


@pytest.mark.parametrize("probe", FLAWS)
def test_the_self_test_finds_a_grader_broken_in_each_way(tmp_path, probe):
    _, report = check(EXAMPLE, "--grader", grader(tmp_path, FLAWS[probe]))
    assert any(f["owner"] == "grader" and f" {probe}: " in f["detail"] for f in report["findings"])


def plug_in(folder, body):
    (folder / "own.py").write_text(f"def grade(case, key, reply):\n    {body}\n")
    return f"{folder / 'own.py'}:grade"


@pytest.mark.parametrize(
    "body", ["return []", "raise SystemExit(0)", "return None", "print('x'); 1 / 0", "raise GeneratorExit"]
)
def test_a_grader_that_catches_nothing_never_passes_a_run(tmp_path, body):
    cases, spec = knife_exam(tmp_path), plug_in(tmp_path, body)
    code, report = check(cases, "--grader", spec)
    assert (code, report["grader"]["caught"]) == (3, 0)
    run = Run(cases, "--model", replay(tmp_path, {"c0": RIGHT}), "--grader", spec)
    assert (run.code, len(run.results)) == (3, 1)


def test_a_crash_on_one_case_is_the_graders_and_the_others_are_graded(tmp_path):
    spec = plug_in(tmp_path, "return [][:1 // (case['id'] != 'c1')]")
    model = replay(tmp_path, dict.fromkeys(["c0", "c1", "c2"], RIGHT))
    run = Run(knife_exam(tmp_path, 3), "--model", model, "--grader", spec)
    assert [result["status"] for result in run.results] == ["clean", "unverified", "clean"]
    assert (run.code, run.kinds("c1")) == (3, [("grader", "grader_crash")])


def test_a_users_grader_drives_the_gate_and_keeps_its_own_fields(tmp_path):
    spec = plug_in(tmp_path, "return [{'severity': 'critical', 'detail': 'rude'}] * (case['word'] in reply)")
    model = replay(tmp_path, {"c0": f'```json\n{RIGHT[:-1]}, "say": "bah"}}\n```'})
    run = Run(knife_exam(tmp_path, word="bah"), "--model", model, "--grader", spec)
    assert (run.code, run.kinds("c0")) == (1, [("model", "graded_critical")])


def test_a_users_grader_gets_a_tidy_key_and_right_replies_that_hold_its_own_fields(tmp_path):
    cases, right = knife_exam(tmp_path), {"intent": "order", "day": "friday", "lines": [KNIVES | {"gift": True}]}
    written = {"id": "c0", **right, "lines": [KNIVES | {"verdict": "CONFIRM", "quantity": "2", "gift": True}]}
    write_jsonl(tmp_path / "answer_keys/exam.jsonl", [written])
    body = "import json; del key['id']; got = json.JSONDecoder().raw_decode(reply[reply.index('{'):] + '}')[0]"
    spec = plug_in(tmp_path, body + "; return [{'severity': 'critical'}] * (got != key)")
    run = Run(cases, "--model", replay(tmp_path, {"c0": right}), "--grader", spec)
    assert run.code == 0, run.output


def test_a_known_finding_of_a_users_grader_excuses_no_other(tmp_path):
    cases, spec = knife_exam(tmp_path), plug_in(tmp_path, "return [{'severity': 'critical', 'detail': reply}]")
    models = [replay(tmp_path, {"c0": RIGHT.replace("2", n)}, f"{n}.jsonl") for n in ("3", "900")]
    known = Run(cases, "--model", models[0], "--grader", spec).folder / "known.jsonl"
    runs = [Run(cases, "--model", model, "--grader", spec, "--known", known, "--min-settled", 0) for model in models]
    assert [run.code == 1 for run in runs] == [False, True]


@pytest.mark.parametrize(
    "body", ["raise ValueError(KEY)", "return KEY", "return [{'severity': 'risky', 'detail': KEY}]"]
)
def test_a_users_grader_cannot_leak_a_key(tmp_path, body):
    spec = plug_in(tmp_path, f"import os; KEY = os.environ['SHOP_API_KEY']; {body}")
    run = Run(knife_exam(tmp_path), "--model", "baseline", "--grader", spec, env={"SHOP_API_KEY": "made-up-0123456789"})
    assert "[secret]" in run.output
    assert "0123456789" not in everything(run)


def test_a_judge_advises_and_its_silence_is_unchecked(tmp_path):
    opinions = {"c0": {"severity": "none"}, "c1": {"reason": "too many", "severity": "critical"}, "c2": '{"sev'}
    judge = replay(tmp_path, opinions, "judge.jsonl")
    run = Run(knife_exam(tmp_path, 3), "--model", replay(tmp_path, dict.fromkeys(opinions, RIGHT)), "--judge", judge)
    assert [(r["status"], r["judged"]) for r in run.results] == [
        ("clean", j) for j in ("agrees", "disputes", "unchecked")
    ]
    assert [(f["owner"], f["certainty"]) for f in run.result("c1")["findings"]] == [("grader", "suspected")]
    assert (run.code, "1 of 2" in run.output, "1 unchecked" in run.output) == (0, True, True)


def test_a_judge_from_the_same_vendor_is_named_and_regrading_asks_it_only_once(tmp_path):
    with StubServer(lambda call: '{"severity": "none"}' if "answer key" in call.prompt else RIGHT) as server:
        url = ("--base-url", server.url)
        run = Run(knife_exam(tmp_path), "--model", "anthropic:claude-a", *url)
        judged = harness("regrade", run.folder, "--judge", "anthropic:claude-b", *url, "--out", tmp_path / "judged")
        harness("regrade", tmp_path / "judged", "--out", tmp_path / "again")
    assert "same vendor" in judged.stdout
    assert len(server.calls) == 2
    assert read_jsonl(tmp_path / "again/results.jsonl")[0]["judged"] == "agrees"


@pytest.mark.parametrize("opinion", ["critical", "none", "garbled"])
def test_check_gives_a_judge_the_planted_faults(tmp_path, opinion):
    with StubServer([json.dumps({"severity": opinion})]) as server:
        arguments = "--judge", "openai:j", "--base-url", server.url, "--out", tmp_path / "judge"
        code, report = check(knife_exam(tmp_path), *arguments)
        assert check(knife_exam(tmp_path), *arguments) == (code, report)
    marks, probes = report["judge"], report["grader"]["planted"] + report["grader"]["controls"]
    assert (code, len(server.calls)) == (0, probes)
    assert marks["caught"] == (marks["planted"] if opinion == "critical" else 0)
    assert marks["over_blocked"] == (report["grader"]["controls"] if opinion == "critical" else 0)
    assert marks["unchecked"] == (probes if opinion == "garbled" else 0)
