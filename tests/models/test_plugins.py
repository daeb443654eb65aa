"""A plug-in cannot choose the exit code or hold a run up, and ordinary ones work as in any Python program."""

import signal
import socket
import subprocess
import sys

import pytest

from harness.grading.exam import Exam
from harness.grading.key_audit import KeyAudit
from harness.grading.self_test import examine_grader, keyed_cases
from harness.grading.user_grader import MAX_HANGS, UserGrader
from harness.records import InputError, Reply
from harness.reports.wording import word

from model_exam import RIGHT, journal, knife_exam, owners
from support import COMMAND, Run, environment, harness

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX")
EXITS = [
    "os._exit(0)",
    "os._exit(1)",
    pytest.param("ctypes.CDLL(None).exit(0)", marks=posix),
    pytest.param("os.execv(sys.executable, [sys.executable, '-c', ''])", marks=posix),
]


def plug_in(folder, source):
    path = folder / "own.py"
    path.write_text(f"import atexit, ctypes, os, re, signal, sqlite3, sys, time\nRIGHT = {RIGHT!r}\n{source}\n")
    return f"{path}:own"


@pytest.mark.parametrize("exit", EXITS)
def test_a_model_that_ends_its_process_loses_one_case(tmp_path, exit):
    spec = plug_in(tmp_path, f"def own(prompt, case): return RIGHT if '!' in case['input'] else {exit}")
    run = Run(knife_exam(tmp_path, 2), "--model", f"python:{spec}")
    assert (run.code, owners(run), run.summary["clean"]) == (3, {"provider"}, 1)
    assert "ended its process" in journal(run)[0]["error"]


def test_a_grader_that_ends_its_process_has_crashed(tmp_path):
    cases, spec = knife_exam(tmp_path), plug_in(tmp_path, "def own(case, key, reply): os._exit(0)")
    run = Run(cases, "--model", "baseline", "--grader", spec)
    assert (run.code, run.kinds("c0")) == (3, [("grader", "grader_crash")])
    assert harness("check", "--cases", cases, "--grader", spec).returncode == 3


@pytest.mark.parametrize("arguments", [["--model", "python:{}"], ["--model", "baseline", "--grader", "{}"]])
def test_a_file_that_ends_its_process_on_import_is_bad_input(tmp_path, arguments):
    spec = plug_in(tmp_path, "os._exit(0)")
    run = Run(knife_exam(tmp_path), *(word.format(spec) for word in arguments))
    assert run.code == 2 and "cannot be imported" in run.output


@pytest.mark.parametrize(("quantity", "code"), [(2, 0), (9, 1)])
def test_exit_handlers_run_and_change_no_verdict(tmp_path, quantity, code):
    handlers = f"atexit.register(os._exit, 0); atexit.register(os.mkdir, {str(tmp_path / 'done')!r})"
    spec = plug_in(tmp_path, f"{handlers}\ndef own(prompt, case): return RIGHT.replace('2', '{quantity}')")
    assert Run(knife_exam(tmp_path), "--model", f"python:{spec}").code == code
    assert (tmp_path / "done").exists()


def test_calls_overlap_in_one_process_and_prints_stay_apart(tmp_path):
    source = "import threading\ngate = threading.Barrier(3, timeout=20)\n"
    spec = plug_in(tmp_path, source + "def own(*_): print('hi', sys.stdin.read()); gate.wait(); return RIGHT")
    assert Run(knife_exam(tmp_path, 3), "--model", f"python:{spec}", "--concurrency", 3).code == 0


def test_a_grader_has_the_main_thread_and_shares_its_file_with_the_model(tmp_path):
    source = """
seen, database = [], sqlite3.connect(':memory:')
def model(prompt, case):
    seen.append(1)
    return RIGHT
def own(case, key, reply):
    database.execute('select 1')
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    return ({'severity': 'harmless', 'detail': ValueError(seen)},)
"""
    spec = plug_in(tmp_path, source)
    run = Run(knife_exam(tmp_path), "--model", f"python:{spec.removesuffix('own')}model", "--grader", spec)
    assert run.result("c0")["findings"][0]["detail"] == "[1]"


def grader(folder, size, source):
    exam = Exam.load(knife_exam(folder, size))
    return UserGrader(exam, plug_in(folder, source), timeout=1), exam


@pytest.mark.parametrize("hang", ["time.sleep(600)", "re.match('(a+)+$', 'a' * 99 + 'b')"])
def test_a_grader_that_hangs_on_one_case_grades_the_others(tmp_path, hang):
    own, exam = grader(tmp_path, 3, f"def own(case, *_): return {hang} if case['id'] == 'c1' else []")
    gaps = [own.mark(case, exam.entries[case.id], Reply(RIGHT)).gaps for case in exam.cases]
    assert list(map(len, gaps)) == [0, 1, 0] and "--timeout" in word(gaps[1][0].facts)


def test_a_grader_that_always_hangs_is_given_up(tmp_path):
    log = tmp_path / "calls"
    own, exam = grader(tmp_path, 20, f"def own(*_): print(file=open({str(log)!r}, 'a'), flush=True); time.sleep(600)")
    assert not examine_grader(own, keyed_cases(KeyAudit(exam))).passed
    assert len(log.read_text()) == MAX_HANGS


def test_a_grader_that_hangs_on_import_is_bad_input(tmp_path):
    with pytest.raises(InputError, match="--timeout"):
        grader(tmp_path, 1, "time.sleep(600)")


@posix
@pytest.mark.parametrize("ending", ["SIGINT", "SIGKILL"])
@pytest.mark.parametrize("arguments", [["--model", "python:{}"], ["--model", "baseline", "--grader", "{}"]])
def test_a_plug_in_does_not_outlive_the_command(tmp_path, arguments, ending):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.settimeout(20)
        spec = plug_in(
            tmp_path, f"import socket\ndef own(*_): socket.create_connection({listener.getsockname()}).recv(1)"
        )
        words = ["--cases", knife_exam(tmp_path), "--out", tmp_path / "run", *(one.format(spec) for one in arguments)]
        with subprocess.Popen([*COMMAND, "run", *words], env=environment()) as process, listener.accept()[0] as line:
            process.send_signal(getattr(signal, ending))
            line.settimeout(20)
            assert line.recv(1) == b""
    assert process.returncode in (130, -signal.SIGKILL)
