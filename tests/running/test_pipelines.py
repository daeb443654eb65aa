"""Drafts, reviews, and several models or pipelines in one run."""

import json
import re

from knife_exam import knife_exam, replies, reply

from stub_server import Response, StubServer, completion, error
from support import ROOT, Run, harness, read_jsonl

APPROVAL = '{"comment": "made-up review", "draft": "right"}'


def is_review(call):
    return "Do not answer the task yourself" in call.prompt


def number(call):
    return int(re.search(r"(\d+) utility knife please", call.prompt)[1])


def model(call):
    """It approves every draft, and then answers rightly."""
    return APPROVAL if is_review(call) else reply(number(call), ".")


def served(server, *models):
    return "--model", *(models or ["openai:m"]), "--base-url", server.url, "--concurrency", 1, "--retries", 0


def saved(folder):
    return [(row["id"], row["step"], row["finish"]) for row in read_jsonl(folder / "replies.jsonl")]


def test_both_pipelines_end_on_the_same_instruction(tmp_path):
    cases = knife_exam(tmp_path, 1, drafts="x")
    with StubServer(model) as server:
        runs = [Run(cases, *served(server), "--pipeline", name) for name in ("direct", "rewrite", "review")]
    direct, rewrite, review, revision = (call.prompt for call in server.calls)
    assert [run.summary["calls"] for run in runs] == [1, 1, 2]
    assert reply(1, "x") not in direct
    assert all(prompt.startswith(direct) and reply(1, "x") in prompt for prompt in (rewrite, review, revision))
    assert revision.replace(f"\n\n## Review of the draft\n{APPROVAL}", "") == rewrite != revision


def test_a_case_without_a_draft_has_the_model_write_one(tmp_path):
    with StubServer([reply(1, "x"), APPROVAL, reply(1, ".")]) as server:
        run = Run(knife_exam(tmp_path, 1), *served(server), "--pipeline", "review")
    assert saved(run.folder) == [("c1", step, "stop") for step in ("draft", "review", "answer")]
    assert (run.summary["drafts_fixed"], run.summary["drafts_kept"]) == (1, 0)


def test_resume_starts_at_the_failed_step(tmp_path):
    with StubServer([APPROVAL, error(500), reply(1, ".")]) as server:
        run = Run(knife_exam(tmp_path, 1, drafts="x"), *served(server), "--pipeline", "review")
        assert run.code == 3
        assert harness("run", "--resume", run.folder, "--base-url", server.url).returncode == 0
    assert [is_review(call) for call in server.calls] == [True, False, False]
    assert server.calls[1].prompt == server.calls[2].prompt
    assert saved(run.folder) == [("c1", "review", "stop"), ("c1", "answer", "failed"), ("c1", "answer", "stop")]


def test_the_reviewer_is_another_model_and_is_marked_apart(tmp_path):
    def script(call):
        return "no verdict here" if is_review(call) and number(call) == 4 else model(call)

    with StubServer(script) as server:
        cases = knife_exam(tmp_path, 4, drafts="xx..")
        run = Run(cases, *served(server), "--pipeline", "rewrite", "review", "--reviewer", "openai:critic")
    assert {(call.body["model"], is_review(call)) for call in server.calls} == {("m", False), ("critic", True)}
    rewrite, review = json.loads((run.folder / "comparison.json").read_bytes())["runs"]
    assert (review["drafts_fixed"], review["drafts_kept"], review["calls"], rewrite["calls"]) == (2, 2, 8, 4)
    verdicts = review["rates"]["reviews_right"]
    assert (verdicts["count"], verdicts["of"], review["reviews_unread"]) == (1, 3, 1)
    assert re.search(r"Wrong drafts called wrong +- +0/2", run.output)


def test_several_models_share_inputs_take_turns_and_have_their_cold_call_apart(tmp_path):
    def slow_to_start(call):
        return Response(200, completion(call.path, model(call)), delay=0.2 * (call.number <= 2))

    with StubServer(slow_to_start) as server:
        run = Run(knife_exam(tmp_path, 4), *served(server, "openai:a", "openai:b"))
    assert "".join(call.body["model"] for call in server.calls) == "abbaabba"
    assert all(len(call.body["messages"]) == 1 for call in server.calls)
    assert len({call.prompt for call in server.calls}) == 4
    found = json.loads((run.folder / "comparison.json").read_bytes())
    for entrant in found["runs"]:
        assert (run.folder / entrant["name"] / "report.html").is_file()
        assert entrant["usage"]["cold_seconds"] >= 0.2
        assert (entrant["usage"]["input_tokens"], entrant["usage"]["output_tokens"]) == (400, 40)
    assert "First call (cold)" in run.output
    again = harness("compare", *(run.folder / entrant["name"] for entrant in found["runs"]), "--json")
    assert json.loads(again.stdout) == found


def test_the_sample_suite_asks_in_one_command_whether_the_review_is_worth_it(tmp_path):
    run = Run(ROOT / "cases/support.jsonl", "--pipeline", "rewrite", "review", out=tmp_path / "both")
    rewrite, review = json.loads((run.folder / "comparison.json").read_bytes())["runs"]
    assert review["calls"] == 2 * rewrite["calls"] >= 40
    assert all(review["rates"][name]["of"] >= 5 for name in ("drafts_fixed", "drafts_kept"))


def test_one_failing_model_fails_the_whole_command(tmp_path):
    models = replies(tmp_path / "good.jsonl", ".."), replies(tmp_path / "bad.jsonl", ".x")
    run = Run(knife_exam(tmp_path, 2), "--model", *models)
    assert run.code == 1
    assert "NO WINNER" in run.output


def test_the_judges_calls_are_not_the_models(tmp_path):
    models = replies(tmp_path / "a.jsonl", ".."), replies(tmp_path / "b.jsonl", "..")
    run = Run(knife_exam(tmp_path, 2), "--model", *models, "--judge", models[0])
    assert [entrant["calls"] for entrant in json.loads((run.folder / "comparison.json").read_bytes())["runs"]] == [2, 2]
