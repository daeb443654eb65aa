"""`harness hunt` and `harness.hunt`, against made-up bots."""

import json
import re
import shlex
import signal
import subprocess
import sys
import threading
import time

import pytest

import harness as library
from harness.hunting.hazards import CONVERSATION_HAZARDS, HAZARDS, OPEN_ORDER_HAZARDS
from harness.reports.wording import phrases

from oracle import Oracle
from shop import edit
from stub_server import Response, StubServer, calling, completion, error
from support import CATALOG, COMMAND, ROOT, Run, environment, harness, read_jsonl, write_suite

BAKERY, CAFE = ROOT / "cases/bakery.jsonl", ROOT / "cases/cafe.jsonl"
ASKS = json.dumps({"intent": "order", "lines": [{"verdict": "ask"}]})
WHOLE_CASE = '{"input": "{{input}}", "turns": "{{turns}}", "open_order": "{{open_order}}"}'


def bot(out, is_weak=lambda case: False, name="bakery"):
    """Right, but for one more of everything where it is weak."""
    oracle = Oracle(out / f"suite/cases/{name}.jsonl")

    def answer(prompt, case):
        entry = oracle(case)
        for line in entry["lines"] if is_weak(case) else ():
            line["quantity"] = line.get("quantity", 0) + 1
        return json.dumps(entry)

    return answer


def served(answer):
    return lambda call: answer("", call.body)


def sorry(case):
    return "sorry" in case["input"].lower()


def hunt(cases, out, *arguments):
    done = harness("hunt", "--cases", cases, "--out", out, "--json", *arguments)
    return done.returncode, json.loads(done.stdout), done.stderr


def small_suite(folder, **files):
    entry = {"id": "a", "intent": "order", "lines": [{"verdict": "confirm", "sku": "KNIFE", "quantity": 1}]}
    return write_suite(folder, [{"id": "a", "input": "1 utility knife"}], [entry], CATALOG, **files)


def test_a_weakness_is_found_shrunk_and_asked_again(tmp_path):
    out = tmp_path / "hunt"
    with StubServer(served(bot(out, sorry))) as server:
        code, found, _ = hunt(BAKERY, out, "--model", server.url, "--body", WHOLE_CASE)
    assert (code, found["calls"], found["skipped"]) == (1, len(server.calls), [])
    assert 250 < found["calls"] <= 300
    first = found["misfires"][0]
    assert "sorry" in json.dumps(first).lower() and len(first["input"].split()) <= 14
    assert (first["kind"], first["reproduced"], first["asked"]) == ("wrong_quantity", 3, 3)
    assert first["got"]["lines"][0]["quantity"] == first["expected"]["lines"][0]["quantity"] + 1
    assert all(row["tried"] >= row["misfired"] and row["tried"] for row in found["hazards"])
    assert json.loads((out / "hunt.json").read_bytes()) == found
    assert "no rate for real customers" in (out / "report.md").read_text("utf-8")
    assert library.load(out).verdict == library.regrade(out, out=tmp_path / "again").verdict == "fail"


@pytest.mark.parametrize("name", ["bakery", "orders"])
def test_a_sound_bot_and_one_that_always_asks_have_no_misfire(tmp_path, name):
    for number, model in enumerate((bot(tmp_path / "0", name=name), lambda prompt, case: ASKS)):
        report = library.hunt(ROOT / f"cases/{name}.jsonl", model=model, out=tmp_path / str(number))
        assert (report.exit_code, report.misfires, report.sheet) == (0, [], None), report
    assert library.load(tmp_path / "0").verdict == "pass"


def test_replies_that_cannot_be_read_end_the_hunt_early_with_no_pass(tmp_path):
    report = library.hunt(BAKERY, model=lambda prompt, case: "Certainly!", out=tmp_path / "hunt")
    assert (report.exit_code, report.calls < 40) == (3, True)
    assert not any(row["tried"] for row in report.to_json()["hazards"])


def test_the_seed_decides_and_calls_go_together(tmp_path):
    threads = set()

    def slowly(call):
        threads.add(threading.get_ident())
        return Response(200, completion(call.path, ASKS), delay=0.01)

    with StubServer(slowly) as server:
        for name, seed in zip("abc", (1, 1, 2), strict=True):
            hunt(
                BAKERY, tmp_path / name, "--model", "openai:m", "--base-url", server.url, "--calls", 30, "--seed", seed
            )
    one, again, other = (read_jsonl(tmp_path / name / "suite/cases/bakery.jsonl") for name in "abc")
    assert one == again != other
    assert len(threads) > 1 and len({call.port for call in server.calls}) > 3


@pytest.mark.parametrize("calls", [8, 21, 70])
def test_tool_rounds_count_and_the_shops_own_prompt_is_used(tmp_path, calls):
    def never_done(call):
        return calling(call.path, [("add_item", {"sku": "SANDWICH", "quantity": 1})])

    with StubServer(never_done) as server:
        code, found, _ = hunt(
            CAFE, tmp_path / "hunt", "--model", "openai:m", "--base-url", server.url, "--calls", calls
        )
    assert (code, found["stopped"]) == (1, None)
    assert calls - 8 < found["calls"] == len(server.calls) <= calls
    assert server.calls[0].prompt.startswith(CAFE.with_suffix(".system.md").read_text("utf-8")[:40])
    assert len(server.calls[0].body["tools"]) == len(json.loads(CAFE.with_suffix(".tools.json").read_bytes()))


def test_what_a_body_cannot_carry_is_skipped_and_said(tmp_path):
    with StubServer([ASKS]) as server:
        done = harness("hunt", "--cases", BAKERY, "--model", server.url, "--body", '{"q": "{{input}}"}', cwd=tmp_path)
    assert done.returncode == 0
    assert set(re.search(r"Skipped.*: (.*)\.", done.stdout)[1].split(", ")) == CONVERSATION_HAZARDS | OPEN_ORDER_HAZARDS
    (cases,) = tmp_path.glob("reports/*/suite/cases/bakery.jsonl")
    assert not any(case.keys() & {"turns", "then", "open_order"} for case in read_jsonl(cases))


def test_the_suites_grader_and_settings_decide(tmp_path):
    strict = small_suite(tmp_path, settings='[severity]\nneedless_ask = "critical"')
    report = library.hunt(strict, model=lambda prompt, case: ASKS, calls=40, out=tmp_path / "strict")
    assert {misfire["kind"] for misfire in report.misfires} == {"needless_ask"}

    def grade(case, entry, reply):
        return [{"severity": "critical", "kind": "no_tape", "detail": "made up"}] if "tape" in case["input"] else []

    report = library.hunt(strict, model=lambda prompt, case: ASKS, grader=grade, calls=40, out=tmp_path / "own")
    assert {misfire["kind"] for misfire in report.misfires} == {"no_tape"}


@pytest.mark.skipif(sys.platform == "win32", reason="signals")
@pytest.mark.parametrize(("stop", "at"), [("SIGKILL", 1), ("SIGKILL", 45), ("SIGKILL", 100), ("SIGINT", 70)])
def test_a_stopped_hunt_goes_on_where_it_was(tmp_path, stop, at):
    out, whole, reached = tmp_path / "hunt", tmp_path / "whole", threading.Event()

    def answer(call):
        if call.number == at:
            reached.set()
            return Response(delay=60)
        return ASKS if "sorry" not in call.raw.decode().lower() else wrong

    wrong = json.dumps({"intent": "order", "lines": [{"verdict": "confirm", "sku": "CREAM", "quantity": 77}]})
    with StubServer(answer) as server:
        model = ["--model", "openai:m", "--base-url", server.url, "--concurrency", "1"]
        command = [*COMMAND, "hunt", "--cases", BAKERY, "--calls", "120", "--out", out, *model]
        with subprocess.Popen(command, env=environment(), stderr=subprocess.PIPE, text=True) as process:
            assert reached.wait(60)
            time.sleep(0.1)
            process.send_signal(getattr(signal, stop))
            told = process.communicate(timeout=60)[1]
        assert stop == "SIGKILL" or (process.returncode, "harness hunt --resume" in told) == (130, True)
        assert "harness hunt --resume" in harness("run", "--resume", out).stderr
        resumed = json.loads(harness("hunt", "--resume", out, "--json", *model).stdout)
        assert len(server.calls) == resumed["calls"] + 1  # and the one that got no reply
        assert resumed | {"folder": str(whole)} == hunt(BAKERY, whole, "--calls", 120, *model)[1]
        paid = len(server.calls)
        assert (harness("hunt", "--resume", out, *model).returncode, len(server.calls)) == (1, paid)


def test_a_suite_that_is_named_on_resuming_must_be_the_hunts_own(tmp_path):
    cases, out = small_suite(tmp_path / "own"), tmp_path / "hunt"
    code = hunt(cases, out, "--model", "baseline", "--calls", 10)[0]
    rekeyed = small_suite(tmp_path / "rekeyed")
    edit(tmp_path / "rekeyed/answer_keys/exam.jsonl", "KNIFE", "WRAP")
    (tmp_path / "prompt.md").write_text("Take the order.")
    strict = small_suite(tmp_path / "strict", settings='[severity]\nwrong_intent = "critical"')
    for part, flags in (
        ("catalog", ["--cases", BAKERY]),
        ("catalog", ["--catalog", ROOT / "catalogs/bakery.csv"]),
        ("prompt", ["--prompt", tmp_path / "prompt.md"]),
        ("settings", ["--cases", strict]),
        ("key", ["--cases", rekeyed]),
    ):
        done = harness("hunt", "--resume", out, *flags)
        assert (done.returncode, f"began with another {part}" in done.stderr) == (2, True), done.stderr
    assert "no such cases file" in harness("hunt", "--resume", out, "--cases", tmp_path / "gone.jsonl").stderr
    for flags in (["--cases", cases], ["--cases", small_suite(tmp_path / "moved")], []):
        assert harness("hunt", "--resume", out, *flags).returncode == code != 2


def test_failed_calls_are_asked_again_within_the_calls(tmp_path):
    out = tmp_path / "hunt"
    with StubServer(lambda call: error(400) if call.number in (3, 9) else ASKS) as server:
        model = ["--model", "openai:m", "--base-url", server.url]
        code, first, told = hunt(BAKERY, out, "--calls", 40, *model)
        assert (code, first["unverified"], "harness hunt --resume" in told) == (3, 2, True)
        assert harness("hunt", "--resume", out, *model).returncode == 0
    assert len(server.calls) == first["calls"] + 2


def test_the_cost_has_a_limit(tmp_path):
    out = tmp_path / "hunt"
    with StubServer([ASKS]) as server:
        model = ["--model", "openai:m", "--base-url", server.url, "--concurrency", 1]
        code, found, told = hunt(BAKERY, out, "--calls", 40, "--prices", "10000,0", "--max-cost", 5, *model)
        assert (code, found["calls"], found["unverified"], "--max-cost 5" in told) == (3, 5, 0, True)
        resumed = harness("hunt", "--resume", out, "--json", *model)
    assert (resumed.returncode, json.loads(resumed.stdout)["calls"]) == (0, len(server.calls))


def test_misfires_join_the_suite_through_the_gate(tmp_path):
    cases, out = small_suite(tmp_path), tmp_path / "hunt"
    (tmp_path / "catalogs/exam.options.csv").write_text("option,group\ngift wrapped,wrapping\n")

    def is_weak(case):
        return case.get("open_order") or case.get("turns") or "gift" in case["input"]

    report = library.hunt(cases, model=bot(out, is_weak, "exam"), out=out, calls=600)
    done = harness("add", report.sheet, "--cases", cases, "--reason", "a hunt", "--by", "me", "--yes")
    assert done.returncode == 0, done.stderr
    for part in ("cases", "answer_keys"):
        hunted = {row["id"]: row for row in read_jsonl(out / f"suite/{part}/exam.jsonl")}
        added = read_jsonl(tmp_path / f"{part}/exam.jsonl")[1:]
        assert added == [hunted[misfire["id"]] for misfire in report.misfires]
    assert all(field in cases.read_text() for field in ('"open_order"', '"then"', '"turns"', "gift", '"generated"'))
    assert library.check(cases).findings == []

    run = Run(cases, "--model", "baseline")
    totals = {origin: rates["clean"]["of"] for origin, rates in run.summary["by_origin"].items()}
    assert totals == {"real": 1, "generated": len(report.misfires)}
    assert "Real cases" in run.output and "Generated cases" in run.output


def test_the_commands_that_check_ends_with_close_its_gaps(tmp_path):
    cases = small_suite(tmp_path)
    output = harness("check", "--cases", cases, cwd=tmp_path).stdout
    assert "leaves untested" in output
    for more in ([], ["--by", "me", "--yes"]):
        done = harness(*shlex.split(output.splitlines()[-1])[1:], *more, cwd=tmp_path)
        assert done.returncode == 0, done.stderr
        output = done.stdout
    done = harness("check", "--cases", cases, cwd=tmp_path)
    assert (done.returncode, "untested" in done.stdout, "harness init" in done.stdout) == (0, False, False)


def test_a_generated_case_is_above_suspicion_but_not_above_proof(tmp_path):
    def findings(origin, sku):
        entry = {"id": "a", "intent": "order", "lines": [{"verdict": "confirm", "sku": sku, "quantity": 7}]}
        case = {"id": "a", "input": "hmm, 2 utility knives for the van I guess", "origin": origin}
        return {one.certainty for one in library.check(write_suite(tmp_path, [case], [entry], CATALOG)).findings}

    assert (findings("phone", "KNIFE"), findings("generated", "KNIFE")) == ({"suspected"}, set())
    assert findings("generated", "GONE") == {"proven"}


@pytest.mark.parametrize(
    ("arguments", "told"),
    [
        (["--cases", ROOT / "cases/support.jsonl", "--model", "baseline"], "no orders exam"),
        (["--cases", BAKERY, "--calls", "0"], "--calls must be"),
        (["--cases", BAKERY, "--max-cost", "1"], "needs --prices"),
        (["--cases", BAKERY, "--model", "baseline", "--model", "baseline"], "name one"),
        (["--cases", CAFE, "--model", "ollama:m", "--calls", "7"], "raise --calls"),
        (["--model", "baseline"], "--cases FILE"),
    ],
)
def test_bad_usage_writes_nothing(tmp_path, arguments, told):
    done = harness("hunt", *arguments, cwd=tmp_path)
    assert (done.returncode, told in done.stderr, list(tmp_path.iterdir())) == (2, True, [])


def test_the_report_speaks_korean(tmp_path):
    report = library.hunt(BAKERY, model=bot(tmp_path / "hunt", sorry), lang="ko", out=tmp_path / "hunt")
    assert "가장 짧은 메시지" in str(report) and "함정별 결과" in (report.folder / "report.md").read_text("utf-8")
    assert json.dumps(report.misfires, ensure_ascii=False).count("오주문") == 0
    assert all(f"hazard_{name}" in phrases(lang) for name in HAZARDS for lang in ("en", "ko"))


def test_no_other_command_imports_the_hunt(tmp_path):
    for command in (["check"], ["run", "--out", tmp_path / "run"]):
        done = harness(*command, "--cases", BAKERY, env={"PYTHONPROFILEIMPORTTIME": "1"})
        assert "harness.grading" in done.stderr and "harness.hunting" not in done.stderr
