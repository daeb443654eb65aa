"""Each provider's wire shape, against a stand-in."""

import json
import os

import pytest

from harness.models import open_model
from harness.models.base import CallOptions, Request
from harness.records import Case, InputError, Message

from model_exam import PROVIDERS, RIGHT, journal, knife_exam, owners, sit
from stub_server import Response, StubServer, completion, error
from support import ROOT, Run, environment, write_suite

KEY = "made-up-key-0123456789"
KEYS = dict.fromkeys(["OPENAI_API_KEY", "ANTHROPIC_API_KEY", "GEMINI_API_KEY", "OLLAMA_API_KEY"], KEY)
REQUEST = Request((Message("user", "own", "shared "),), Case("c", "own"), 1, "answer")


@pytest.fixture
def build(monkeypatch):
    """Open a model in this process. Opening calls nothing."""

    def build(spec, env=KEYS, **options):
        monkeypatch.setattr(os, "environ", environment(**env))
        return open_model(spec, CallOptions(str, **options))

    return build


@pytest.mark.parametrize(
    ("model", "path", "header", "fields"),
    [
        ("openai:m", "/v1/chat/completions", "Authorization", "model messages"),
        ("anthropic:m", "/v1/messages", "Authorization", "model messages max_tokens"),
        ("gemini:m", "/v1/models/m:generateContent", "x-goog-api-key", "contents"),
        ("ollama:m", "/api/chat", "Authorization", "model messages stream truncate shift"),
    ],
)
def test_a_request_holds_only_what_the_api_needs(tmp_path, model, path, header, fields):
    message = '케이크에 {{catalog}} $name {0} "써" \\ 주세요'
    cases = knife_exam(tmp_path, input=message, note="private note", tags=["private-tag"])
    with StubServer([RIGHT]) as server:
        run = Run(cases, "--model", model, "--base-url", server.url, env=KEYS)
    [call], [row] = server.calls, journal(run)
    assert (call.path, set(call.body)) == (path, set(fields.split()))
    assert call.headers[header].removeprefix("Bearer ") == KEY
    assert message in call.prompt and "케이크".encode() in call.raw and b"private" not in call.raw
    assert (row["reply"], row["input_tokens"], row["output_tokens"]) == (RIGHT, 100, 10)
    assert row.get("cached_tokens") == (None if model == "ollama:m" else 40)


@pytest.mark.parametrize(
    ("model", "param", "expected"),
    [
        ("openai:m", "seed=7", {"max_tokens": 50, "temperature": 0, "seed": 7}),
        ("anthropic:m", 'output_config.effort="low"', {"max_tokens": 50, "output_config": {"effort": "low"}}),
        (
            "gemini:m",
            'generationConfig={"seed": 7}',
            {"generationConfig": {"maxOutputTokens": 50, "temperature": 0, "seed": 7}},
        ),
        (
            "ollama:m",
            "options.num_ctx=9000",
            {"options": {"num_predict": 50, "temperature": 0, "num_ctx": 9000}},
        ),
    ],
)
def test_the_users_parameters_reach_their_place(tmp_path, model, param, expected):
    with StubServer([RIGHT]) as server:
        run = sit(tmp_path, server, "--max-tokens", 50, "--temperature", 0, "--param", param, model=model)
    assert run.code == 0
    assert {name: server.calls[0].body[name] for name in expected} == expected


def test_anthropic_caches_the_prefix_that_cases_share(tmp_path):
    with StubServer([RIGHT]) as server:
        sit(tmp_path, server, model="anthropic:m", size=2)
    first, second = (call.body["messages"][0]["content"] for call in server.calls)
    assert first[0] == second[0] and first[0]["cache_control"] == {"type": "ephemeral"}
    assert first[1] != second[1] and "cache_control" not in first[1]
    assert server.calls[0].headers["anthropic-version"]


@pytest.mark.parametrize(("name", "marked"), [("gpt-4.1", False), ("gpt-5.6", True), ("gpt-6-luna", True)])
def test_openai_itself_gets_the_new_limit_and_a_breakpoint_where_supported(build, name, marked):
    body = json.loads(build(f"openai:{name}", max_tokens=9).encode(REQUEST))
    assert body["max_completion_tokens"] == 9 and "max_tokens" not in body
    assert ("prompt_cache_breakpoint" in json.dumps(body)) == marked


def test_a_gateway_that_rejects_max_tokens_gets_the_new_name(tmp_path):
    complaint = error(400, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.")
    with StubServer(lambda call: complaint if "max_tokens" in call.body else RIGHT) as server:
        run = sit(tmp_path, server, "--max-tokens", 50, "--concurrency", 1, size=3)
    assert run.code == 0
    assert [call.body.get("max_completion_tokens") for call in server.calls] == [None, 50, 50, 50]


@pytest.mark.parametrize("model", PROVIDERS[:3])
def test_only_the_hosted_service_needs_a_key(build, model):
    with pytest.raises(InputError, match="API_KEY"):
        build(model, env={})
    assert build(model, env={}, base_url="http://127.0.0.1:1").name == model


@pytest.mark.parametrize(
    ("model", "variable", "value", "endpoint"),
    [
        (
            "openai:m",
            "OPENAI_BASE_URL",
            "http://localhost:1/api/v1/",
            "http://localhost:1/api/v1/chat/completions",
        ),
        (
            "openai:m",
            "OPENAI_BASE_URL",
            "http://[::1]/v1/chat/completions",
            "http://[::1]/v1/chat/completions",
        ),
        ("anthropic:m", "ANTHROPIC_BASE_URL", "http://localhost/v1", "http://localhost/v1/messages"),
        (
            "gemini:../x",
            "GOOGLE_GEMINI_BASE_URL",
            "http://localhost/v2",
            "http://localhost/v2/models/..%2Fx:generateContent",
        ),
        ("ollama:m", "OLLAMA_HOST", "", "http://127.0.0.1:11434/api/chat"),
        ("ollama:m", "OLLAMA_HOST", "0.0.0.0", "http://127.0.0.1:11434/api/chat"),
        ("ollama:m", "OLLAMA_HOST", ":9", "http://127.0.0.1:9/api/chat"),
        ("ollama:m", "OLLAMA_HOST", "[::1]/ai/", "http://[::1]:11434/ai/api/chat"),
        ("ollama:m", "OLLAMA_HOST", "http://localhost", "http://localhost/api/chat"),
    ],
)
def test_base_urls_as_people_write_them(build, model, variable, value, endpoint):
    assert build(model, env={variable: value}).address.shown == endpoint


@pytest.mark.parametrize(
    ("spec", "options", "words"),
    [
        ("opnai:m", {}, 'did you mean "openai"'),
        ("openai:", {}, "openai:NAME"),
        ("openai:m", {"base_url": "localhost:8000"}, "http://HOST"),
        ("openai:m", {"params": {"stream": True}}, "stream"),
        ("openai:m", {"params": {"messages": []}}, "--prompt"),
        ("anthropic:m", {"temperature": 0}, "--temperature"),
    ],
)
def test_bad_usage_names_its_fix(build, spec, options, words):
    with pytest.raises(InputError, match=words):
        build(spec, **options)


def choice(reason, **message):
    return {"choices": [{"message": message, "finish_reason": reason}]}


def candidate(reason, *parts):
    return {"candidates": [{"content": {"parts": parts}, "finishReason": reason}]}


@pytest.mark.parametrize(
    ("model", "body", "text", "finish"),
    [
        ("openai:m", choice("stop", content=None, refusal="no"), "no", "refused"),
        ("openai:m", choice("content_filter", content=""), "", "refused"),
        ("openai:m", choice("abort", content="a"), "a", "failed"),
        ("openai:m", choice("a-new-reason", content="a"), "a", "length"),
        ("openai:m", choice(None, content="a"), "a", "length"),
        (
            "openai:m",
            choice("stop", content=[{"type": "thinking"}, {"type": "text", "text": "a"}]),
            "a",
            "stop",
        ),
        ("openai:m", choice("stop", content=5), "", "failed"),
        ("openai:m", {"choices": []}, "", "failed"),
        ("openai:m", b"<html>Sign in</html>", "", "failed"),
        ("anthropic:m", {"content": [{"type": "thinking"}], "stop_reason": "max_tokens"}, "", "length"),
        ("anthropic:m", {"content": [], "stop_reason": "refusal"}, "", "refused"),
        (
            "anthropic:m",
            {"content": [{"type": "text", "text": "a"}], "stop_reason": "pause_turn"},
            "a",
            "length",
        ),
        (
            "gemini:m",
            candidate("STOP", {"text": "hm", "thought": True}, {"text": "a"}, {"text": "b"}),
            "ab",
            "stop",
        ),
        ("gemini:m", candidate("CONTINUATION", {"text": "a"}), "a", "length"),
        ("gemini:m", {"candidates": [{"finishReason": "SAFETY"}]}, "", "refused"),
        ("gemini:m", {"promptFeedback": {"blockReason": "OTHER"}}, "", "refused"),
        ("ollama:m", {"message": {"content": "aaa"}, "done": False}, "aaa", "length"),
    ],
)
def test_how_a_reply_ended(build, model, body, text, finish):
    with StubServer([Response(200, body)]) as server:
        opened = build(model, base_url=server.url, retries=0)
        reply = opened.ask(REQUEST)
        opened.close()
    assert (reply.text, reply.finish, bool(reply.error)) == (text, finish, finish != "stop")


@pytest.mark.parametrize("model", PROVIDERS)
def test_a_limit_spent_on_thinking_names_the_setting_and_is_not_retried(tmp_path, model):
    text = None if model == "openai:m" else ""
    with StubServer(lambda call: Response(200, completion(call.path, text, cut=True))) as server:
        run = sit(tmp_path, server, model=model)
    assert (run.code, len(server.calls), owners(run)) == (3, 1, {"provider"})
    assert "--max-tokens" in run.result("c0")["findings"][0]["detail"]


@pytest.mark.parametrize("body", [choice("stop", content=""), choice(None, content="The shop opens")])
def test_an_empty_or_unfinished_summary_is_unverified(tmp_path, body):
    cases = write_suite(tmp_path, [{"id": "c0", "input": "The shop opens at nine."}])
    with StubServer([Response(200, body)]) as server:
        run = Run(cases, "--task", "summaries", "--model", "openai:m", "--base-url", server.url, "--retries", 0)
    assert (run.code, run.result("c0")["status"], owners(run)) == (3, "unverified", {"provider"})


OVERFLOW = Response(400, {"error": "the input length exceeds the context length"})


@pytest.mark.parametrize(
    ("model", "marks", "fix"),
    [
        ("ollama:m", {}, "num_ctx"),
        ("openai:m", {"system_fingerprint": "fp_ollama"}, "OLLAMA_CONTEXT_LENGTH"),
        ("anthropic:m", {"id": "msg_" + "0a" * 12}, "OLLAMA_CONTEXT_LENGTH"),
    ],
)
def test_ollama_never_shortens_a_prompt_in_silence(tmp_path, model, marks, fix):
    def small_window(call):
        if call.body.get("truncate") is False and "knives!" in call.prompt:
            return OVERFLOW
        return Response(200, completion(call.path, RIGHT) | marks)

    with StubServer(small_window) as server:
        run = sit(tmp_path, server, model=model, size=2)
    assert (run.code, run.result("c0")["status"], owners(run, "c1")) == (3, "clean", {"provider"})
    assert fix in run.result("c1")["findings"][0]["detail"]


def test_an_old_ollama_that_cut_the_prompt_is_found_out(tmp_path):
    with StubServer([Response(200, completion("/api/chat", RIGHT) | {"prompt_eval_count": 4096})]) as server:
        run = sit(tmp_path, server, model="ollama:m")
    assert run.code == 3 and "num_ctx" in run.output


real_ollama = pytest.mark.skipif(
    "TEST_OLLAMA_URL" not in os.environ,
    reason="set TEST_OLLAMA_URL and TEST_OLLAMA_MODEL to use a real Ollama",
)


def sit_for_real(cases, out, kind, *arguments):
    model, url = f"{kind}:{os.environ['TEST_OLLAMA_MODEL']}", os.environ["TEST_OLLAMA_URL"]
    return Run(cases, "--model", model, "--base-url", url, "--concurrency", 1, *arguments, out=out)


@real_ollama
@pytest.mark.parametrize("kind", ["ollama", "openai", "anthropic"])
def test_the_english_sample_on_a_real_ollama(tmp_path, kind):
    run = sit_for_real(ROOT / "cases/bakery.jsonl", tmp_path / "run", kind, "--max-tokens", 20, "--temperature", 0)
    rows = journal(run)
    assert len(rows) == run.summary["cases"]
    for row in rows:
        assert row["finish"] in ("stop", "length") and row["input_tokens"] > 500
        assert row["finish"] == "stop" or "--max-tokens" in row["error"]
    assert (run.code == 0) == (run.summary["verdict"] == "pass")


@real_ollama
def test_a_real_ollama_refuses_a_prompt_over_its_window(tmp_path):
    run = sit_for_real(knife_exam(tmp_path), tmp_path / "run", "ollama", "--param", "options.num_ctx=256")
    assert run.code == 3 and "num_ctx" in journal(run)[0]["error"]
