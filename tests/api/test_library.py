"""The program as a library, called in the test's own process."""

import asyncio
import gc
import json
import os
import re
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

import harness

from support import CATALOG, ROOT, environment, read_jsonl, write_jsonl, write_suite
from support import harness as command

ORDERS = {"knife": ("3 utility knives", "KNIFE", 3), "wrap": ("2 rolls of bubble wrap", "WRAP", 2)}


def order(sku, quantity):
    return {"intent": "order", "lines": [{"verdict": "confirm", "sku": sku, "quantity": quantity}]}


def good(prompt, case):
    return next(order(sku, quantity) for text, sku, quantity in ORDERS.values() if text == case["input"])


def bad(prompt, case):
    return order("KNIFE", 3)


def approve(prompt, case):
    return {"severity": "none"}


def lenient(case, key, reply):
    return []


def broken(*arguments):
    raise RuntimeError("out of order")


def asynchronous(function):
    async def later(*arguments):
        await asyncio.sleep(0)
        return function(*arguments)

    return later


class Spy:
    def __init__(self, function):
        self.function, self.prompts = function, []

    def __call__(self, prompt, case):
        self.prompts.append(prompt)
        return self.function(prompt, case)


def statuses(report):
    return [result.status for result in report.results]


def kinds(report):
    return {(finding.owner, finding.kind) for result in report.results for finding in result.findings}


def files(folder):
    return {path: path.is_file() and (path.read_bytes(), path.stat().st_mtime_ns) for path in folder.rglob("*")}


@pytest.fixture
def cases(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("HARNESS_MODEL", raising=False)
    history = [{"sku": "WRAP", "quantity": 1}]
    rows = [{"id": id, "input": text, "tags": [id], "history": history} for id, (text, *_) in ORDERS.items()]
    return write_suite(tmp_path, rows, [{"id": id, **order(*line)} for id, (_, *line) in ORDERS.items()], CATALOG)


@pytest.fixture
def stuck():
    """A function that returns only once the test is over."""
    over = threading.Event()
    yield lambda *arguments: over.wait()
    over.set()


def test_a_good_function_passes(cases, tmp_path):
    report = harness.run(cases, model=good, repeat=2, out=tmp_path / "run")
    assert (report.verdict, report.exit_code, report.comparison) == ("pass", 0, None)
    assert sorted((one.id, one.repeat) for one in report.results) == [(id, n) for id in ORDERS for n in (1, 2)]
    assert report.folder == tmp_path / "run"
    assert report.summary == json.loads((report.folder / "summary.json").read_bytes())


def test_a_bad_function_fails_with_its_findings(cases):
    report = harness.run(cases, model=bad)
    assert (report.verdict, report.exit_code, statuses(report)) == ("fail", 1, ["clean", "flawed"])
    finding = next(one for one in report.results[1].findings if one.severity == "critical")
    assert (finding.owner, finding.certainty, "topic" in finding.facts) == ("model", None, True)
    assert report.folder.parent.name == "reports"


def test_a_report_reads_as_the_terminal_does(cases):
    printed = command("run", "--cases", cases, "--model", "baseline", "--out", "typed").stdout
    assert str(harness.run(cases, model="baseline", out="coded")).strip() == printed.replace("typed", "coded").strip()


@pytest.mark.parametrize(
    ("plain", "text"),
    [
        ({"repeat": 2}, {"repeat": "2"}),
        ({"tag": ["knife", "wrap"]}, {"tag": "knife,wrap"}),
        ({"only": {"wrap", "knife"}}, {"only": "knife,wrap"}),
        ({"shard": (1, 2)}, {"shard": "1/2"}),
        ({"prices": [2.5, 10]}, {"prices": "2.5,10"}),
        ({"param": {"seed": 7}}, {"param": "seed=7"}),
    ],
)
def test_a_keyword_takes_a_plain_value_or_the_text_of_its_flag(cases, plain, text):
    folders = [harness.run(cases, model=good, **keywords).folder for keywords in (plain, text, {})]
    one, other, default = ((r["plan"], r["gate"]) for r in (json.loads((f / "run.json").read_bytes()) for f in folders))
    assert one == other != default


def test_several_functions_are_compared(cases):
    report = harness.run(cases, model=[lambda *given: good(*given), lambda *given: bad(*given)])
    assert (report.verdict, len(report.results)) == ("fail", 4)
    runs = report.comparison.to_json()["runs"]
    assert sorted(run["clean"] for run in runs) == [1, 2]
    assert len({run["name"] for run in runs}) == 2


def test_resume_asks_only_for_what_failed(cases):
    model = Spy(lambda prompt, case: good(prompt, case) if "knives" in case["input"] else broken())
    assert harness.run(cases, model=model, out="run").exit_code == 3
    with pytest.raises(harness.InputError, match="name --model again"):
        harness.run(resume="run")
    model = Spy(good)
    assert harness.run(resume="run", model=model).verdict == "pass"
    assert len(model.prompts) == 1


def test_regrade_takes_another_key_and_calls_no_model(cases, tmp_path):
    model = Spy(bad)
    first = harness.run(cases, model=model)
    key = write_jsonl(tmp_path / "key.jsonl", [{"id": id, **order("KNIFE", 3)} for id in ORDERS])
    assert harness.regrade(first.folder).results == first.results
    assert harness.regrade(first.folder, key=key).results != first.results
    assert len(model.prompts) == 2


def test_merge_gives_the_grades_of_a_whole_run(cases):
    shards = [harness.run(cases, model=bad, shard=(number, 2)).folder for number in (1, 2)]
    assert harness.merge(*shards).results == harness.run(cases, model=bad).results
    with pytest.raises(harness.InputError, match="2/2 is missing"):
        harness.merge(shards[0])
    with pytest.raises(harness.InputError, match="calls no model"):
        harness.merge(*shards, judge=approve)


@pytest.mark.parametrize(
    "keywords", [{"model": good}, {"model": broken}, {"model": bad, "judge": approve}, {"model": bad, "repeat": 2}]
)
def test_load_gives_the_report_back(cases, keywords):
    report = harness.run(cases, **keywords)
    loaded = harness.load(report.folder)
    assert (loaded.verdict, loaded.results, loaded.summary) == (report.verdict, report.results, report.summary)
    assert str(loaded) == str(report)


def test_load_keeps_the_recorded_verdict_with_its_reasons(cases):
    path = harness.run(cases, model=good).folder / "summary.json"
    record = json.loads(path.read_bytes()) | {"verdict": "inconclusive", "reasons": ["An older rule said so."]}
    path.write_text(json.dumps(record))
    loaded = harness.load(path.parent)
    assert (loaded.exit_code, loaded.summary, "An older rule said so." in str(loaded)) == (3, record, True)
    path.write_text(json.dumps(record | {"verdict": "maybe"}))
    with pytest.raises(harness.InputError, match="damaged"):
        harness.load(path.parent)


def test_check_finds_a_wrong_key(cases, tmp_path):
    assert harness.check(cases).verdict == "pass"
    rows = [{"id": "knife", **order("KNIFE", 3)}, {"id": "wrap", **order("NOTHING", 2)}]
    report = harness.check(cases, key=write_jsonl(tmp_path / "key.jsonl", rows))
    assert (report.verdict, report.exit_code) == ("inconclusive", 3)
    assert {(one.id, one.owner, one.certainty) for one in report.findings} == {("wrap", "key", "proven")}
    assert report.to_json()["findings"][0]["detail"] == report.findings[0].detail
    assert "NOTHING" in str(report)


def test_check_examines_functions(cases):
    assert {one.owner for one in harness.check(cases, grader=lenient).findings} == {"grader"}
    judge, reader = Spy(approve), Spy(good)
    assert harness.check(cases, judge=judge, second_reader=reader).folder.is_dir()
    assert judge.prompts
    assert len(reader.prompts) == 2


def test_compare_takes_folders_or_a_list_of_them(cases, tmp_path):
    folders = [harness.run(cases, model=model).folder for model in (good, bad)]
    report = harness.compare(*folders)
    assert (report.winner, report.p_value, report.folder) == (None, 1, None)  # Two cases show nothing.
    assert harness.compare(folders, out="both").to_json() == report.to_json()
    assert {path.suffix for path in (tmp_path / "both").iterdir()} == {".html", ".json", ".md"}


def test_a_dry_run_shows_the_prompt_and_calls_nothing(cases):
    model = Spy(good)
    assert "3 utility knives" in harness.dry_run(cases, model=model)
    assert not model.prompts


def test_progress_ends_at_the_total(cases):
    seen = []
    harness.run(cases, model=good, repeat=3, progress=lambda *counts: seen.append(counts))
    assert (seen[-1], seen) == ((6, 6), sorted(seen))


def test_a_model_sees_only_the_visible_case_and_one_call_at_a_time(cases):
    seen, busy = [], threading.Lock()

    def model(prompt, case):
        assert busy.acquire(blocking=False)
        seen.append(set(case))
        threading.Event().wait(0.01)
        busy.release()
        return good(prompt, case)

    assert harness.run(cases, model=model, repeat=2).verdict == "pass"
    assert seen == [{"input", "history"}] * 4


def test_concurrency_overlaps_calls(cases):
    both = threading.Barrier(2, timeout=30)
    assert harness.run(cases, model=lambda *given: (both.wait(), good(*given))[1], concurrency=2).verdict == "pass"


@pytest.mark.parametrize("wrap", [lambda function: function, asynchronous], ids=["plain", "async"])
def test_functions_are_model_judge_and_grader(cases, wrap):
    judged = harness.run(cases, model=wrap(bad), judge=wrap(approve))
    assert (statuses(judged), [one.judged for one in judged.results]) == (["clean", "flawed"], ["agrees", "disputes"])
    graded = harness.run(cases, model=good, grader=wrap(lambda *_: [{"severity": "critical", "kind": "rude"}]))
    assert ("model", "rude") in kinds(graded)


def test_async_functions_work_inside_a_running_loop(cases):
    async def caller():
        return harness.run(cases, model=asynchronous(good))

    assert asyncio.run(caller()).verdict == "pass"


def test_async_functions_share_one_loop_across_runs(cases):
    loops = set()
    model = asynchronous(lambda *given: loops.add(asyncio.get_running_loop()) or good(*given))
    assert [harness.run(cases, model=model).verdict for _ in range(2)] == ["pass"] * 2
    assert len(loops) == 1


@pytest.fixture(params=["raises", "raises async", "exits", "returns nothing", "hangs"])
def failing(request, stuck):
    """A function that fails, the keywords that it needs, and what a report says of it."""
    return {
        "raises": (broken, {}, "out of order"),
        "raises async": (asynchronous(broken), {}, "out of order"),
        "exits": (lambda *_: sys.exit(9), {}, "SystemExit"),
        "returns nothing": (lambda *_: None, {}, "None"),
        "hangs": (stuck, {"timeout": 0.05}, "0.05 s"),
    }[request.param]


def test_a_failing_model_is_inconclusive(cases, failing):
    function, keywords, why = failing
    report = harness.run(cases, model=function, **keywords)
    assert (report.verdict, statuses(report)) == ("inconclusive", ["unverified"] * 2)
    assert why in " ".join(str(report).split())


def test_a_failing_judge_changes_no_grade(cases, failing):
    function, keywords, _ = failing
    report = harness.run(cases, model="baseline", judge=function, **keywords)
    assert [(one.status, one.judged) for one in report.results] == [("clean", "unchecked")] * 2


def test_a_failing_grader_takes_the_blame(cases, failing):
    function, keywords, why = failing
    report = harness.run(cases, model="baseline", grader=function, **keywords)
    assert (report.verdict, {owner for owner, _ in kinds(report)}) == ("inconclusive", {"grader"})
    assert why in " ".join(str(report).split())


def test_functions_cannot_change_the_suite_through_their_arguments(cases):
    lengths = set()

    def spoiling(function):
        def spoil(*arguments):
            value = function(*arguments)
            for given in filter(lambda one: isinstance(one, dict), arguments):
                lengths.add(len(members := given.get("history", given.get("lines"))))
                members.clear()
                given.clear()
            return value

        return spoil

    plain = {"model": bad, "judge": approve, "grader": lenient}
    report = harness.run(cases, repeat=2, **{role: spoiling(function) for role, function in plain.items()})
    assert (lengths, report.results) == ({1}, harness.run(cases, repeat=2, **plain).results)


def test_nothing_is_printed_and_the_process_is_left_alone(cases, capfd):
    def settings():
        handlers = signal.getsignal(signal.SIGINT), signal.getsignal(signal.SIGTERM), sys.stdout, sys.excepthook
        limits = gc.isenabled(), gc.get_threshold(), gc.get_freeze_count(), sys.getswitchinterval()
        return handlers, limits, sys.getrecursionlimit(), list(sys.path), dict(os.environ), cases.cwd()

    before = settings()
    shards = [harness.run(cases, model=bad, judge=broken, shard=(number, 2)).folder for number in (1, 2)]
    merged = harness.merge(*shards).folder
    harness.compare(merged, harness.regrade(merged, grader=broken).folder, out="both")
    harness.load(merged)
    harness.check(cases, judge=approve)
    harness.dry_run(cases, model=good)
    assert (settings(), capfd.readouterr()) == (before, ("", ""))


def test_loading_writes_nothing(cases, tmp_path):
    key = tmp_path / "answer_keys/exam.jsonl"
    ruling = "--accept", "knife", "--answer", "KNIFE 4", "--overrule", "--reason", "a test", "--source", "made up"
    unruled = key.read_bytes()
    assert command("review", "--cases", cases, *ruling, "--yes").returncode == 0
    key.write_bytes(unruled + key.read_bytes())  # As after a merge: the key has lines that no longer hold.
    suite = files(key.parent)
    folders = [harness.run(cases, model=model).folder for model in (good, bad)]
    before = files(tmp_path)
    str(harness.check(cases)), harness.dry_run(cases, model=good)
    str(harness.load(folders[0])), str(harness.compare(folders))
    assert (files(tmp_path), files(key.parent)) == (before, suite)


def test_two_threads_run_at_once(cases):
    both = threading.Barrier(2, timeout=30)

    def examine(model):
        report = harness.run(cases, model=lambda *given: (both.wait(), model(*given))[1], repeat=3)
        return report.folder, [report.verdict, harness.regrade(report.folder).verdict, harness.check(cases).verdict]

    with ThreadPoolExecutor(2) as pool:
        (one, passed), (other, failed) = pool.map(examine, (good, bad))
    assert (one != other, passed, failed) == (True, ["pass"] * 3, ["fail", "fail", "pass"])


def test_a_second_thread_cannot_resume_a_run_under_way(cases):
    def model(prompt, case):
        with pytest.raises(harness.InputError, match="working here"):
            harness.run(resume="run", model=model)
        return good(prompt, case)

    assert harness.run(cases, model=model, out="run").verdict == "pass"


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"repaet": 2}, 'did you mean "repeat"'),
        ({"repeat": 0}, "--repeat must be"),
        ({"repeat": 1.5}, "--repeat must be"),
        ({"timeout": float("nan")}, "--timeout must be"),
        ({"fail_on": "bad"}, "--fail-on cannot be"),
        ({"shard": (3, 2)}, "--shard must be"),
        ({"param": {"seed": object()}}, "--param"),
        ({"model": 7}, "--model must be text or a function"),
        ({"model": "nothing"}, "unknown model"),
        ({"model": []}, "--model is empty"),
        ({"only": []}, "--only is empty"),
        ({"only": "nobody"}, "nobody"),
        ({"pipeline": "twice"}, "unknown pipeline"),
        ({"judge": [approve]}, "--judge must be text or a function"),
        ({"grader": 7}, "--grader must be text or a function"),
        ({"progress": True}, "--progress must be a function"),
        ({"body": {"text": "{{input}}"}}, "--body must be text"),
        ({"encoding": "nothing"}, "nothing"),
        ({"key": 7}, "--key must be a path"),
        ({"known": "nothing.jsonl"}, "nothing.jsonl"),
        ({"out": "cases"}, "exists already"),
    ],
)
def test_a_bad_keyword_is_refused_before_anything_is_called_or_written(cases, tmp_path, keywords, message):
    model, before = Spy(good), files(tmp_path)
    with pytest.raises(harness.InputError, match=message):
        harness.run(cases, **{"model": model} | keywords)
    assert (model.prompts, files(tmp_path)) == ([], before)


@pytest.mark.parametrize("name", ["run", "dry_run", "check", "regrade", "merge", "compare", "load"])
@pytest.mark.parametrize("path", ["nothing", "cases", 7, None])
def test_a_bad_path_is_refused(cases, name, path):
    with pytest.raises(harness.InputError):
        getattr(harness, name)(*[path] * (2 if name == "compare" else 1))


def test_each_function_refuses_what_it_cannot_use(cases):
    folder = harness.run(cases, model=good).folder
    for call in (
        lambda: harness.check(cases, model=good),
        lambda: harness.regrade(folder, repeat=2),
        lambda: harness.dry_run(cases, model=good, resume=folder),
        lambda: harness.compare(folder),
        harness.merge,
    ):
        with pytest.raises(harness.InputError):
            call()


def test_the_journal_holds_each_request_as_sent_and_the_shared_text_once(cases):
    model, judge = Spy(good), Spy(approve)
    folder = harness.run(cases, model=model, judge=judge, pipeline="review", repeat=2).folder
    rows, texts = read_jsonl(folder / "replies.jsonl"), read_jsonl(folder / "shared.jsonl")
    shared = {row["name"]: row["text"] for row in texts}
    sent = ["".join(shared[one["shared"]] + one["text"] for one in row["messages"]) for row in rows]
    assert (len(sent), sent) == (16, model.prompts + judge.prompts)
    requests = [row["request"] for row in rows]
    assert len(set(requests)) == len(set(sent)) == len(set(zip(requests, sent, strict=True))) == 8
    assert [row["text"].count("TAPE-60") for row in texts] == [1, 1]  # for the model, and for the judge
    assert b"TAPE-60" not in (folder / "replies.jsonl").read_bytes()
    again = harness.regrade(folder).folder
    assert read_jsonl(again / "shared.jsonl") == texts
    assert sorted(row["request"] for row in read_jsonl(again / "replies.jsonl")) == sorted(requests)


SHOP = """
def take_order(prompt, case):
    sku = "KNIFE" if "knives" in case["input"] else "WRAP"
    return {"intent": "order", "lines": [{"verdict": "confirm", "sku": sku, "quantity": int(case["input"][0]) * %d}]}
"""


@pytest.mark.parametrize(("factor", "code", "shown"), [(1, 0, ["1 passed"]), (10, 1, ["FAIL", "3 utility knives"])])
def test_the_example_in_the_docs_runs_under_pytest(cases, tmp_path, factor, code, shown):
    example = re.search(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text(encoding="utf-8"), re.DOTALL)[1]
    assert len([line for line in example.splitlines() if line]) <= 5
    for path in list(tmp_path.glob("*/exam.*")):
        path.rename(path.with_stem("orders"))
    (tmp_path / "test_bot.py").write_text(example)
    (tmp_path / "shop.py").write_text(SHOP % factor)
    arguments = [sys.executable, "-m", "pytest", "--basetemp", "scratch", "test_bot.py"]
    done = subprocess.run(arguments, env=environment(), capture_output=True, encoding="utf-8", timeout=120)
    errors = "\n".join(line for line in done.stdout.splitlines() if not code or line.startswith("E "))
    assert (done.returncode, [text for text in shown if text in errors]) == (code, shown), done.stdout


def test_a_report_holds_no_secret_from_its_flags(tmp_path, monkeypatch):
    secret = "zq81k3v0madeup77"
    monkeypatch.setenv("SHOP_API_KEY", secret)
    cases = write_suite(tmp_path, [{"id": "a", "input": "Hi"}], [{"id": "a", "intent": "other"}], CATALOG)
    report = harness.run(cases, model=f'command:"{sys.executable}" -c 0 {secret}', retries=0, out=tmp_path / "run")
    monkeypatch.delenv("SHOP_API_KEY")
    assert "THE_SAME_MODEL" in str(report)
    assert secret not in f"{report} {report.flags}"
