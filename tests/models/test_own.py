"""The user's own systems (a command, a function, a service), saved replies and the baseline."""

import json
import signal
import socket
import subprocess
import sys

import pytest

from harness.models import is_data, open_model
from harness.models.base import CallOptions, Request
from harness.models.command import split
from harness.records import Case, Message
from harness.reports.wording import word

from model_exam import RIGHT, journal, knife_exam, owners, sit
from stub_server import Response, StubServer, error
from support import COMMAND, Run, environment, write_jsonl

VISIBLE = {"input": '칼 2개 "{{prompt}}" \\', "aliases": {"칼": "KNIFE"}}


def script(folder, source):
    path = folder / "my system" / "own.py"
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"import json, os, subprocess, sys, time\nRIGHT = {RIGHT!r}\n{source}\n", encoding="utf-8")
    return path


def command(folder, source, arguments=""):
    return f'command:"{sys.executable}" "{script(folder, source)}" {arguments}'


def request(id="c", repeat=1, step="answer"):
    return Request((Message("user", "hello", ""),), Case(id, "hello", ("tag",), "note", extra={"x": 1}), repeat, step)


def test_only_harmless_specs_are_data():
    assert all(map(is_data, ["baseline", "replay:r.jsonl", "openai:m", "ollama:a:b"]))
    assert not any(map(is_data, ["command:x", " Python:x.py:f", "http://localhost", "HTTPS://localhost"]))


def test_the_baseline_sees_only_what_a_model_sees():
    model = open_model("baseline", CallOptions(repr))
    assert model.ask(request()).text == repr(Case("", "hello")) and "no language model" in word(model.remark)


def test_names_tell_systems_apart_without_showing_arguments(tmp_path):
    specs = [command(tmp_path, "", "alpha"), command(tmp_path, "", "beta")]
    specs += [
        "http://localhost/a",
        "http://localhost/b",
        "http://localhost/b?alpha",
        "http://localhost/b?beta",
    ]
    names = {open_model(spec, CallOptions(str)).name for spec in specs}
    assert len(names) == len(specs) and not any("alpha" in name for name in names)


def test_a_command_gets_utf8_and_no_shell(tmp_path):
    model = command(
        tmp_path, "print(json.dumps([sys.stdin.read(), sys.argv[1:]], ensure_ascii=False))", "$HOME ; '#a b'"
    )
    run = Run(knife_exam(tmp_path, **VISIBLE), "--model", model, env={"PYTHONIOENCODING": "cp1252"})
    prompt, arguments = json.loads(journal(run)[0]["reply"])
    assert VISIBLE["input"] in prompt and arguments == ["$HOME", ";", "#a b"]


def test_backslashes_are_kept_on_windows():
    line = r'C:\tools\ask.cmd "C:\my files\a.txt"'
    assert split(line, windows=True) == [r"C:\tools\ask.cmd", r"C:\my files\a.txt"]


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("print(RIGHT); sys.exit('out of memory')", "status 1: out of memory"),
        ("while True: print('y' * 9999)", "4 MB"),
        ("os.write(1, '주문'.encode('cp949'))", "UTF-8"),
    ],
)
def test_a_commands_failure_is_the_providers(tmp_path, source, words):
    run = Run(knife_exam(tmp_path), "--model", command(tmp_path, source))
    assert (run.code, owners(run)) == (3, {"provider"}) and words in journal(run)[0]["error"]


@pytest.mark.skipif(sys.platform == "win32", reason="sends SIGINT")
@pytest.mark.parametrize(("timeout", "code"), [(1.5, 3), (60, 130)])
def test_a_timeout_or_an_interrupt_leaves_no_orphan(tmp_path, timeout, code):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.settimeout(20)
        child = f"import socket; socket.create_connection({listener.getsockname()}).recv(1)"
        model = command(tmp_path, f"subprocess.run([sys.executable, '-c', {child!r}])")
        arguments = ["--cases", knife_exam(tmp_path), "--out", tmp_path / "run", "--timeout", str(timeout)]
        process = subprocess.Popen([*COMMAND, "run", *arguments, "--model", model], env=environment())
        with process, listener.accept()[0] as lifeline:
            if code == 130:
                process.send_signal(signal.SIGINT)
            lifeline.settimeout(20)
            assert lifeline.recv(1) == b""  # the grandchild is gone
    assert process.returncode == code


@pytest.mark.parametrize("keyword", ["def", "async def"])
def test_a_function_gets_the_visible_case_and_its_siblings(tmp_path, keyword):
    path = script(tmp_path, f"import sibling\n{keyword} ask(prompt, case): return [sibling.X, prompt, case]")
    path.with_name("sibling.py").write_text("X = 7")
    run = Run(knife_exam(tmp_path, note="private", **VISIBLE), "--model", f"python:{path}:ask")
    number, prompt, case = json.loads(journal(run)[0]["reply"])
    assert (number, case) == (7, VISIBLE) and VISIBLE["input"] in prompt


@pytest.mark.parametrize(
    ("trouble", "words"),
    [
        ("1 / 0", "ZeroDivisionError: division by zero (own.py, line 3)"),
        ("sys.exit(0)", "SystemExit"),
        ("time.sleep(600)", "--timeout"),
        ("None", "None"),
        ("object()", "return text"),
    ],
)
def test_a_functions_failure_costs_one_case(tmp_path, trouble, words):
    path = script(tmp_path, f"def ask(prompt, case): return RIGHT if '!' in case['input'] else {trouble}")
    run = Run(knife_exam(tmp_path, 2), "--model", f"python:{path}:ask", "--timeout", 0.5)
    assert (run.code, owners(run), run.summary["clean"]) == (3, {"provider"}, 1)
    assert words in journal(run)[0]["error"]


@pytest.mark.parametrize(
    ("source", "model", "words"),
    [
        ("def answer(): ...", "python:{}:answr", 'did you mean "answer"'),
        ("def ask(:", "python:{}:ask", "SyntaxError"),
        ("sys.exit(0)", "python:{}:ask", "cannot be imported"),
        ("", "python:{}", "FILE.py:FUNCTION"),
        ("", "command:no-such-program", "no-such-program"),
        ("", "command:a 'b", "quotes"),
    ],
)
def test_code_that_cannot_run_is_bad_usage(tmp_path, source, model, words):
    run = Run(knife_exam(tmp_path), "--model", model.format(script(tmp_path, source)))
    assert run.code == 2 and words in run.output and not run.folder.exists()


def test_a_service_gets_its_own_body_and_headers(tmp_path):
    body = '{"q": [{"text": "say: {{input}}"}], "known": "{{aliases}}", "past": "{{history}}", "n": 1}'
    with StubServer([RIGHT]) as server:
        env = {"HARNESS_HEADER_X_API_KEY": "abc", "OPENAI_API_KEY": "not-for-the-service"}
        run = Run(knife_exam(tmp_path, **VISIBLE), "--model", f"{server.url}/read?v=2", "--body", body, env=env)
    [call] = server.calls
    assert call.body == {
        "q": [{"text": f"say: {VISIBLE['input']}"}],
        "known": {"칼": "KNIFE"},
        "past": None,
        "n": 1,
    }
    assert (call.path, call.headers["X-Api-Key"], call.headers["Authorization"]) == ("/read?v=2", "abc", None)
    assert journal(run)[0]["reply"] == RIGHT


@pytest.mark.parametrize(
    ("response", "reply"),
    [
        (Response(200, "환불"), "환불"),
        (Response(200, "환불".encode("euc-kr"), {"Content-Type": "text/plain; charset=euc-kr"}), "환불"),
        (Response(200, "환불".encode("euc-kr")), ""),
        (Response(200, {"error": None, "answer": None}), '{"error": null, "answer": null}'),
    ],
)
def test_a_services_response_is_the_reply(tmp_path, response, reply):
    with StubServer([response]) as server:
        assert journal(Run(knife_exam(tmp_path), "--model", server.url))[0]["reply"] == reply


@pytest.mark.parametrize(
    ("body", "words"), [('{"a": {{input}}}', "in quotes"), ('["{{inptu}}"]', '"input"'), ("{}", "no case")]
)
def test_a_bad_body_calls_nothing(tmp_path, body, words):
    with StubServer([RIGHT]) as server:
        run = Run(knife_exam(tmp_path), "--model", server.url, "--body", body)
    assert (run.code, server.calls) == (2, []) and words in run.output


def test_replay_serves_the_most_specific_row(tmp_path):
    rows = [
        {"id": 7, "reply": {"any": "한"}},
        {"id": "7", "reply": {"any": "한"}},
        {"id": "7", "repeat": 2, "reply": "second", "finish": "length"},
        {"id": "7", "step": "judge", "reply": "judged", "model": "mine"},
    ]
    model = open_model(f"replay:{write_jsonl(tmp_path / 'r.jsonl', rows)}", CallOptions(str))
    assert model.ask(request("7", 3, "draft"))[:2] == ('{"any": "한"}', "stop")
    assert model.ask(request("7", 2))[:2] == ("second", "length")
    assert model.ask(request("7", 2, "judge")).text == "judged"
    assert model.ask(request("8")).finish == "failed"


def test_replay_reports_every_bad_row(tmp_path):
    rows = [
        {"id": "c0", "reply": "a"},
        {"id": "c0", "reply": "b"},
        {"id": True, "reply": "a"},
        {"id": "c1"},
        {"id": "c2", "reply": "a", "repeat": 0},
        {"id": "c3", "reply": "a", "finish": "lenght"},
        {"id": "c4", "reply": "a", "finish_reason": "length"},
    ]
    run = Run(knife_exam(tmp_path), "--model", f"replay:{write_jsonl(tmp_path / 'r.jsonl', rows)}")
    assert run.code == 2
    assert [line for line in range(1, 8) if f"r.jsonl:{line}:" in run.output] == [2, 3, 4, 5, 6, 7]


def test_a_runs_own_journal_replays(tmp_path):
    with StubServer([error(400), error(400), RIGHT]) as server:
        first = sit(tmp_path, server, "--concurrency", 1, size=3)
    rows = [*journal(first), journal(first)[2] | {"id": "c1"}]  # as a resume would append it
    again = Run(knife_exam(tmp_path, 3), "--model", f"replay:{write_jsonl(tmp_path / 'r.jsonl', rows)}")
    assert [result["status"] for result in again.results] == ["unverified", "clean", "clean"]
    assert again.result("c0") == first.result("c0")
