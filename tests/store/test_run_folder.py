"""No paid reply is lost: the journal, resume, regrade and shards."""

import json
import random
import shlex
import signal
import subprocess
import sys
import threading
import time
from collections import Counter

import pytest

from harness.records import Call, InputError, Reply
from harness.store.journal import Journal

from model_exam import RIGHT, knife_exam
from stub_server import Response, StubServer, completion, error
from support import CATALOG, COMMAND, ROOT, Run, environment, harness, read_jsonl, replay, write_jsonl

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals and limits")


def case_of(call):
    return f"c{call.prompt.count('!')}"


def start(*arguments, **options):
    command = [*COMMAND, *map(str, arguments)]
    env = environment(PYTHONDONTWRITEBYTECODE="1")  # On a full disk, Python would leave torn bytecode behind.
    return subprocess.Popen(command, env=env, stderr=subprocess.PIPE, stdout=subprocess.DEVNULL, **options)


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.002)


def saved_ids(folder):
    return [id for (id, _), _ in Journal(folder / "replies.jsonl").transcripts()]


def new_run(folder, server, size):
    model = "--model", "openai:m", "--base-url", server.url
    return "run", "--cases", knife_exam(folder, size), *model, "--out", folder / "run"


def resume(folder, server):
    return "run", "--resume", folder / "run", "--base-url", server.url


def test_twenty_kills_at_random_moments_lose_nothing_and_count_nothing_twice(tmp_path):
    rng, folder, size = random.Random(4), tmp_path / "run", 300
    with StubServer(lambda call: Response(200, completion(call.path, RIGHT), delay=0.004)) as server:
        saved = []
        for kill in range(20):
            before, calls = len(server.calls), rng.randint(1, 10)
            with start(
                *(resume(tmp_path, server) if kill else new_run(tmp_path, server, size)), "--concurrency", 2
            ) as run:
                wait_until(lambda: len(server.calls) >= before + calls or run.poll() is not None)  # noqa: B023
                time.sleep(rng.uniform(0, 0.005))
                run.kill()
            time.sleep(0.02)  # for the server to take in what was already sent
            asked = {case_of(call) for call in server.calls[before:]}
            assert asked.isdisjoint(saved)
            assert len(asked - set(saved_ids(folder))) <= 2  # only calls in flight go unsaved
            assert saved_ids(folder)[: len(saved)] == saved
            saved = saved_ids(folder)
            if rng.random() < 0.3:
                with (folder / "replies.jsonl").open("ab") as journal:
                    journal.write('{"id": "c299", "repeat": 1, "reply": "한'.encode()[:-1])
        assert harness(*resume(tmp_path, server)).returncode == 0
    assert Counter(row["id"] for row in read_jsonl(folder / "replies.jsonl")) == {f"c{n}": 1 for n in range(size)}
    summary = json.loads((folder / "summary.json").read_bytes())
    assert (summary["clean"], summary["calls"]) == (size, size)


@posix
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_saves_and_prints_a_command_that_resumes(tmp_path, stop):
    with StubServer(lambda call: Response(delay=60) if call.number == 9 else RIGHT) as server:
        with start(*new_run(tmp_path, server, 12), "--concurrency", 1) as run:
            wait_until(lambda: len(server.calls) == 9)
            busy = harness(*resume(tmp_path, server))
            run.send_signal(stop)
            command = shlex.split(run.stderr.read().decode().splitlines()[-1])
        assert (busy.returncode, "another harness process" in busy.stderr) == (2, True)
        assert (run.returncode, len(saved_ids(tmp_path / "run"))) == (130, 8)
        assert harness(*command[1:]).returncode == 0
    assert len(server.calls) == 13


@posix
def test_a_full_disk_stops_the_run_and_resume_finishes_it(tmp_path):
    import resource

    def small_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (5000, 5000))

    with StubServer([RIGHT + " " * 500]) as server:
        with start(*new_run(tmp_path, server, 20), "--concurrency", 1, preexec_fn=small_disk) as run:
            assert b"--resume" in run.stderr.read()
        assert (run.returncode, len(server.calls) < 10) == (3, True)
        assert harness(*resume(tmp_path, server)).returncode == 0
    assert len(server.calls) == 21


@pytest.fixture
def stopped(tmp_path):
    """A run of three cases in which one call failed, and its server."""
    with StubServer([RIGHT, error(500), RIGHT]) as server:
        assert harness(*new_run(tmp_path, server, 3), "--retries", 0, "--concurrency", 1).returncode == 3
        yield server


def test_resume_asks_again_only_for_what_failed_and_other_line_ends_are_no_change(tmp_path, stopped):
    journal = (tmp_path / "run/replies.jsonl").read_bytes()
    for path in (tmp_path / "catalogs/exam.csv", tmp_path / "run/suite/cases/exam.jsonl"):
        path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    assert harness(*resume(tmp_path, stopped)).returncode == 0
    assert [case_of(call) for call in stopped.calls] == ["c0", "c1", "c2", "c1"]
    assert (tmp_path / "run/replies.jsonl").read_bytes().startswith(journal)


def damage(path, old, new):
    path.write_text(path.read_text("utf-8").replace(old, new, 1), "utf-8")


CHANGES = {
    "prompt": lambda folder: (folder / "cases/exam.prompt.md").write_text("Guess."),
    "catalog": lambda folder: (folder / "catalogs/exam.csv").write_text(CATALOG + "NEW,New,piece,,,\n"),
    "its catalog": lambda folder: damage(folder / "run/suite/catalogs/exam.csv", "48mm", "49mm"),
    "replies.jsonl:1": lambda folder: damage(folder / "run/replies.jsonl", '"id"', "id"),
    "not of this run": lambda folder: damage(folder / "run/replies.jsonl", "c0", "c9"),
    "run.json": lambda folder: damage(folder / "run/run.json", '"plan"', '"nalp"'),
    "newer harness": lambda folder: damage(folder / "run/run.json", '"format": 2', '"format": 99'),
    "--model again": lambda folder: damage(folder / "run/run.json", "openai:m", "command:touch marker"),
}


@pytest.mark.parametrize("message", CHANGES)
def test_resume_refuses_a_change(tmp_path, stopped, message):
    CHANGES[message](tmp_path)
    done = harness(*resume(tmp_path, stopped), cwd=tmp_path)
    assert (done.returncode, len(stopped.calls)) == (2, 3)
    assert message in done.stderr


def test_resume_refuses_another_model_and_needs_its_url_again(tmp_path, stopped):
    for change in (["--model", "openai:other"], ["--temperature", "1"]):
        done = harness(*resume(tmp_path, stopped), *change)
        assert (done.returncode, f"{change[0]} has changed" in done.stderr) == (2, True)
    done = harness("run", "--resume", tmp_path / "run")
    assert (done.returncode, "--base-url" in done.stderr) == (2, True)


def test_a_run_folder_is_never_overwritten(tmp_path):
    run = Run(knife_exam(tmp_path), "--model", "baseline")
    before = {path: path.read_bytes() for path in run.folder.rglob("*") if path.is_file()}
    assert Run(knife_exam(tmp_path), "--model", "baseline", out=run.folder).code == 2
    assert harness("regrade", run.folder, "--out", run.folder).returncode == 2
    assert before == {path: path.read_bytes() for path in run.folder.rglob("*") if path.is_file()}
    for _ in range(2):
        harness("run", "--cases", "cases/exam.jsonl", "--model", "baseline", cwd=tmp_path)
    assert len(list((tmp_path / "reports").iterdir())) == 2


@pytest.mark.parametrize("suite", sorted(path.stem for path in (ROOT / "cases").glob("*.toml")))
def test_grades_are_a_function_of_the_run_folder(tmp_path, suite):
    run = Run(ROOT / f"cases/{suite}.jsonl", out=tmp_path / "run")
    assert run.code == (3 if suite == "first-draft" else 0), run.output
    assert harness("regrade", run.folder, "--out", tmp_path / "again").returncode == run.code
    for name in ("results.jsonl", "summary.json", "report.md", "junit.xml", "replies.jsonl"):
        again, first = ((f / name).read_bytes().replace(bytes(f), b"DIR") for f in (tmp_path / "again", run.folder))
        assert again == first  # but for its own folder, in the commands that it advises


def test_regrade_uses_its_own_copy_but_for_the_files_named(tmp_path):
    run = Run(knife_exam(tmp_path), "--model", replay(tmp_path, {"c0": RIGHT.replace("lines", "items")}))
    key = write_jsonl(tmp_path / "answer_keys/exam.jsonl", [{"id": "c0", "intent": "inquiry"}])
    (tmp_path / "shape.toml").write_text('[reply]\nlines = "items"')
    settings = "--settings", tmp_path / "shape.toml"
    codes = [
        harness("regrade", run.folder, *a, cwd=tmp_path).returncode for a in ([], settings, [*settings, "--key", key])
    ]
    assert [run.code, *codes] == [3, 3, 0, 3]  # The message disputes the new key.


def test_shards_merge_into_the_whole_run_and_nothing_less(tmp_path):
    cases = knife_exam(tmp_path, 7)
    whole = Run(cases, "--model", "baseline")
    one, two, three = (Run(cases, "--model", "baseline", "--shard", f"{n}/3").folder for n in (1, 2, 3))
    foreign = Run(cases, "--model", "baseline", "--shard", "3/3", "--repeat", 2).folder
    out = tmp_path / "merged"
    wrong = {"missing": [one, two], "repeated": [one, two, two, three], "another run": [one, two, foreign]}
    for message, shards in (wrong | {"not a shard": [whole.folder]}).items():
        done = harness("merge", *shards, "--out", out)
        assert (done.returncode, message in done.stderr, out.exists()) == (2, True, False)
    strict = Run(cases, "--model", "baseline", "--shard", "3/3", "--fail-on", "missed").folder
    assert "differ in --fail-on" in harness("merge", one, two, strict, "--out", out).stderr
    assert harness("merge", three, one, two, "--out", out).returncode == 0
    assert read_jsonl(out / "results.jsonl") == whole.results


def test_a_dry_run_calls_and_writes_nothing(tmp_path):
    with StubServer([RIGHT]) as server:
        done = harness(*new_run(tmp_path, server, 4), "--repeat", 3, "--dry-run")
    assert (done.returncode, server.calls, (tmp_path / "run").exists()) == (0, [], False)
    assert ["Calls", "12"] in [line.split() for line in done.stdout.splitlines()]
    assert done.stdout.rstrip().endswith("2 utility knives")


def test_try_reads_one_reply_against_the_catalog(tmp_path):
    with StubServer([RIGHT.replace("KNIFE", "TAPE-48")]) as server:
        model = "--model", "openai:m", "--base-url", server.url
        done = harness("try", "2 boxes of clear tape", "--cases", knife_exam(tmp_path), *model, cwd=tmp_path)
    assert (done.returncode, (tmp_path / "reports").exists()) == (0, False)
    assert "Clear tape 48mm" in done.stdout
    assert "TAPE-60" in done.stdout  # the rival that the reply passed over


def test_a_mangled_journal_is_refused_or_holds_only_what_was_written(tmp_path):
    rng, path = random.Random(11), tmp_path / "replies.jsonl"
    written = {(str(n), 1): {"answer": Reply(f"답 {n}\u2028\ud83d\n", seconds=0.5)} for n in range(6)}
    path.touch()
    journal = Journal(path)
    threads = [
        threading.Thread(target=journal.append, args=(at, Call("answer", "", Reply(""), 0), r["answer"], ()))
        for at, r in written.items()
    ]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    journal.close()
    data = path.read_bytes()
    for end in range(len(data) + 1):
        path.write_bytes(data[:end])
        replies = {at: {call.step: call.reply for call in calls} for at, calls in Journal(path).transcripts()}
        assert len(replies) == data[: end + 1].count(b"\n")
        assert all(written[attempt] == saved for attempt, saved in replies.items())
    refused = 0
    for _ in range(500):
        at = rng.randrange(len(data))
        path.write_bytes(data[:at] + rng.choice([b"\0" * 9, b"\n", b"[" * 9000, b'"', b"\xff"]) + data[at + 1 :])
        try:
            assert len(list(Journal(path).transcripts())) <= len(written)
        except InputError:
            refused += 1
    assert refused > 300


def test_a_secret_parameter_is_not_stored_and_must_be_named_again(tmp_path):
    with StubServer(lambda call: error(400, call.raw.decode()[-200:]) if call.number == 1 else RIGHT) as server:
        params = "--param", "seed=7", "--param", "user_token=made-up-0123456789"
        stop = harness(*new_run(tmp_path, server, 1), *params, "--retries", 0)
        assert "--param again" in harness(*resume(tmp_path, server)).stderr
        assert harness(*resume(tmp_path, server), *params).returncode == 0
    stored = (tmp_path / "run/run.json").read_text()
    assert "seed=7" in stored
    assert "0123456789" not in stored + stop.stdout + stop.stderr + (tmp_path / "run/replies.jsonl").read_text()


def test_the_call_that_stops_a_run_is_reported_and_does_not_block_the_rest(tmp_path):
    with StubServer(lambda call: error(404, "no such shelf") if case_of(call) == "c1" else RIGHT) as server:
        assert harness(*new_run(tmp_path, server, 4), "--concurrency", 1).returncode == 3
        for report in ("summary.json", "results.jsonl", "report.md", "report.html", "junit.xml"):
            assert "no such shelf" in (tmp_path / "run" / report).read_text("utf-8")
        harness(*resume(tmp_path, server), "--concurrency", 1)
    assert [case_of(call) for call in server.calls] == ["c0", "c1", "c2", "c3", "c1"]


@pytest.mark.parametrize("on_import", [True, False])
def test_a_plug_in_that_changes_directory_does_not_move_the_run_folder(tmp_path, on_import):
    (tmp_path / "app").mkdir()
    (tmp_path / "app/reply.txt").write_text(RIGHT)
    move = "import os; os.chdir('app')"
    source = f"{move * on_import}\ndef read(prompt, case):\n    {move * (not on_import)}\n"
    (tmp_path / "own.py").write_text(source + "    return open('reply.txt').read()\n")
    done = harness("run", "--cases", knife_exam(tmp_path), "--model", "python:own.py:read", "--out", "o", cwd=tmp_path)
    assert (done.returncode, (tmp_path / "o/summary.json").exists(), (tmp_path / "app/o").exists()) == (0, True, False)
