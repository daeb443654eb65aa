"""Paying once: --reuse, --max-calls and --max-cost. All replies are made up."""

import json
import re

import pytest

from stub_server import Response, StubServer, completion
from support import CATALOG, Run, harness, write_suite

KNIFE = {"intent": "order", "lines": [{"verdict": "confirm", "sku": "KNIFE", "quantity": 1}]}
RIGHT = json.dumps(KNIFE)


def exam(folder, last="Thanks"):
    """Three single messages and a conversation: five calls."""
    cases = [{"id": f"c{n}", "input": f"1 utility knife{'!' * n}"} for n in range(3)]
    key = [{"id": case["id"], **KNIFE} for case in cases]
    cases.append({"id": "chat", "input": "One utility knife", "then": [last]})
    return write_suite(folder, cases, [*key, {"id": "chat", **KNIFE, "then": [KNIFE]}], CATALOG)


def served(server, name="openai:m"):
    return "--model", name, "--base-url", server.url


def test_a_rerun_makes_no_call_and_an_edit_only_its_own(tmp_path):
    with StubServer([RIGHT]) as server:
        first = Run(exam(tmp_path), *served(server))
        second = Run(exam(tmp_path), *served(server), "--reuse", first.folder, "--prices", "1,1")
        assert (len(server.calls), second.code, second.results) == (5, 0, first.results)
        assert (second.summary["reused"], second.summary["calls"], second.summary["usage"]["cost"]) == (5, 0, None)
        edited = exam(tmp_path, last="Cheers")
        preview = Run(edited, *served(server), "--reuse", second.folder, "--dry-run").output
        assert re.search(r"Calls +1\n +Saved by reuse +4\n", preview), preview
        assert Run(edited, *served(server), "--reuse", second.folder).summary["reused"] == 4
    assert [call.body["messages"][-1]["content"] for call in server.calls[5:]] == ["Cheers"]


@pytest.mark.parametrize(
    ("change", "calls"),
    [(["--temperature", 1], 5), (["--max-tokens", 99], 5), (["--param", "seed=1"], 5), (["--repeat", 2], 5)],
)
def test_other_settings_are_asked_again(tmp_path, change, calls):
    with StubServer([RIGHT]) as server:
        first = Run(exam(tmp_path), *served(server))
        Run(exam(tmp_path), *served(server), "--reuse", first.folder, *change)
    assert len(server.calls) == 5 + calls


def test_another_model_is_asked_again_and_a_service_always(tmp_path):
    with StubServer([RIGHT]) as server:
        first = Run(exam(tmp_path), *served(server))
        assert Run(exam(tmp_path), *served(server, "openai:other"), "--reuse", first.folder).summary["reused"] == 0
        own = Run(exam(tmp_path), "--model", f"{server.url}/bot")
        assert Run(exam(tmp_path), "--model", f"{server.url}/bot", "--reuse", own.folder).summary["reused"] == 0
    assert len(server.calls) == 20


def test_failed_cut_and_empty_replies_are_never_reused(tmp_path):
    def flaky(call):
        trouble = {1: Response(400), 2: Response(200, completion(call.path, RIGHT, cut=True)), 3: ""}
        return trouble.get(call.number, RIGHT)

    with StubServer(flaky) as server:
        first = Run(exam(tmp_path), *served(server), "--concurrency", 1, "--retries", 0)
        second = Run(exam(tmp_path), *served(server), "--reuse", first.folder)
    assert (first.code, second.code, second.summary["reused"], len(server.calls)) == (3, 0, 2, 8)


@pytest.mark.parametrize("limit", [["--max-calls", 2], ["--max-cost", 200, "--prices", "1000000,0"]])
def test_a_limit_stops_the_run_and_resume_finishes_it(tmp_path, limit):
    with StubServer([RIGHT]) as server:
        run = Run(exam(tmp_path), *served(server), *limit, "--concurrency", 1)
        assert (run.code, len(server.calls), limit[0] in run.output) == (3, 2, True)
        assert harness("run", "--resume", run.folder, "--base-url", server.url).returncode == 0
    assert len(server.calls) == 5


def test_a_limit_that_is_just_enough_stops_nothing_and_hides_no_failure(tmp_path):
    with StubServer([RIGHT]) as server:
        assert Run(exam(tmp_path), *served(server), "--max-calls", 5).code == 0
    with StubServer([RIGHT.replace("1}", "9}")]) as server:
        assert Run(exam(tmp_path), *served(server), "--max-calls", 3).code == 1
    assert len(server.calls) == 3


def test_a_cost_needs_prices(tmp_path):
    run = Run(exam(tmp_path), "--model", "baseline", "--max-cost", 1)
    assert (run.code, "--prices" in run.output) == (2, True)
