"""Tools files, and conversations with tools through each provider. All responses are made up."""

import json
import os

import pytest

from harness.models import open_model
from harness.models.base import CallOptions, Request
from harness.records import Case, InputError, Message
from harness.suite.tools import load_tools

from stub_server import SIGNATURE, Response, StubServer, calling, completion
from support import environment

KINDS = ("openai", "openai-responses", "anthropic", "gemini", "ollama")
KEY = "made-up-key-0123456789"
KEYS = dict.fromkeys(["OPENAI_API_KEY", "ANTHROPIC_API_KEY", "GEMINI_API_KEY", "OLLAMA_API_KEY"], KEY)
SCHEMA = {"type": "object", "properties": {"sku": {"type": "string"}}, "required": ["sku"]}
FUNCTION = {"name": "add_item", "description": "Add a line", "parameters": SCHEMA}
TOOL = {"type": "function", "function": FUNCTION}
CALL = {"name": "add_item", "arguments": {"sku": "LATTE"}}
CALLS = [("add_item", {"sku": "LATTE"}), ("add_item", {"sku": "MOCHA"})]
OPENING = (Message("system", "", "You take orders."), Message("user", "라떼 주세요"))


def load(tmp_path, document):
    path = tmp_path / "cafe.tools.json"
    path.write_text(document if isinstance(document, str) else json.dumps(document))
    return load_tools(path)


@pytest.mark.parametrize(
    "document",
    [
        [TOOL],
        {"tools": [TOOL]},
        [{"type": "function", **FUNCTION, "strict": None}],
        [{"name": "add_item", "description": "Add a line", "input_schema": SCHEMA}],
    ],
)
def test_every_shape_of_file_is_read_as_the_chat_shape(tmp_path, document):
    assert load(tmp_path, document) == (TOOL,)


@pytest.mark.parametrize(
    ("document", "problem"),
    [
        ("[\n{", ":2: not valid JSON"),
        ("[NaN]", "not valid JSON"),
        ([], "one or more tools"),
        ([{"type": "web_search"}], "not a function"),
        ([{"parameters": SCHEMA}], "no name"),
        ([{"name": "add item"}], "not allowed"),
        ([TOOL, TOOL], "an earlier tool"),
        ([{"name": "a", "parameters": {"type": "array"}}], "not an object schema"),
        ([{"name": "a", "parameters": SCHEMA | {"required": ["size"]}}], '"size"'),
        ([{"name": "a", "parameters": SCHEMA | {"properties": {"sku": {"items": {"required": ["x"]}}}}}], "sku[]"),
    ],
)
def test_a_bad_file_is_refused(tmp_path, document, problem):
    with pytest.raises(InputError) as caught:
        load(tmp_path, document)
    [said] = caught.value.args
    assert "cafe.tools.json" in said and problem in said


@pytest.fixture
def connect(monkeypatch):
    """A function that asks this kind of model at the server."""
    monkeypatch.setattr(os, "environ", environment(**KEYS))
    models = []

    def connect(kind, server):
        models.append(model := open_model(f"{kind}:m", CallOptions(base_url=server.url, retries=0)))
        assert model.takes_tools
        return lambda *messages: model.ask(Request(messages, Case("c", ""), tools=(TOOL,)))

    yield connect
    for model in models:
        model.close()


def answered(calls, text="", native=""):
    results = [Message("tool", "ok", tool_calls=(call,)) for call in calls]
    return [Message("assistant", text, "", tuple(calls), native), *results]


@pytest.mark.parametrize("kind", KINDS)
def test_thinking_goes_back_as_it_came_and_is_saved_without_secrets(connect, kind):
    with StubServer(lambda call: calling(call.path, CALLS, "네", f"saw {KEY}")) as server:
        ask = connect(kind, server)
        reply = ask(*OPENING)
        ask(*OPENING, *answered(reply.tool_calls, reply.text, reply.native))
    assert (reply.text, reply.finish, reply.input_tokens) == ("네", "stop", 100)
    assert [(call["name"], call["arguments"]) for call in reply.tool_calls] == CALLS
    assert "saw [secret]" in reply.native and KEY not in reply.native
    sent = server.calls[1].raw.decode()
    assert f"saw {KEY}" in sent and "tool_choice" not in sent and "toolConfig" not in sent
    assert (SIGNATURE in sent) == (SIGNATURE in reply.native) == (kind not in ("openai", "ollama"))
    assert sent.count('"id_2"') == (0 if kind == "ollama" else 2)


@pytest.mark.parametrize("kind", KINDS)
def test_a_plain_reply_has_no_native_and_a_foreign_one_is_ignored(connect, kind):
    with StubServer(lambda call: calling(call.path, CALLS)) as server:
        ask = connect(kind, server)
        for native in "", '{"other": [{"type": "thinking"}]}', "[1]", "{":
            assert ask(*OPENING, *answered([CALL], native=native)).native == ""
    assert len({call.raw for call in server.calls}) == 1


def test_equal_calls_without_ids_each_get_their_own(connect):
    with StubServer(["done"]) as server:
        connect("openai", server)(*OPENING, *answered([CALL, CALL]), *answered([CALL]))
    sent = server.calls[0].body["messages"]
    made = [call["id"] for message in sent for call in message.get("tool_calls", ())]
    assert made == [m["tool_call_id"] for m in sent if m["role"] == "tool"] == ["call00001", "call00002", "call00003"]


@pytest.mark.parametrize("kind", KINDS)
def test_cut_arguments_go_back_in_a_form_that_the_api_takes(connect, kind):
    with StubServer(lambda call: calling(call.path, [("add_item", '{"sku": "LAT')])) as server:
        reply = connect(kind, server)(*OPENING, *answered([CALL | {"arguments": '{"sku": "MOC'}]))
    assert reply.tool_calls[0]["arguments"] == '{"sku": "LAT'
    assert (b"MOC" in server.calls[0].raw) == kind.startswith("openai")


@pytest.mark.parametrize(
    ("kind", "turns", "parts"), [("anthropic", "messages", "content"), ("gemini", "contents", "parts")]
)
def test_neighbours_are_joined_and_nothing_empty_is_sent(connect, kind, turns, parts):
    said = [Message("assistant", "Hello"), Message("user", "a"), Message("assistant", ""), Message("user", "b")]
    with StubServer(["done"]) as server:
        connect(kind, server)(OPENING[0], *said, *answered([CALL, CALL]))
    assert [len(turn[parts]) for turn in server.calls[0].body[turns]] == [1, 2, 2, 2]
    assert b'"text": ""' not in server.calls[0].raw


def test_responses_stores_nothing_and_sends_back_no_reasoning_that_it_would_have_to_look_up(connect):
    cut = completion("/responses", "half", cut=True)
    cut["output"].insert(0, {"type": "reasoning", "id": "rs_1", "summary": []})
    with StubServer([Response(200, cut)]) as server:
        reply = connect("openai-responses", server)(*OPENING)
    assert (reply.text, reply.finish, reply.cached_tokens, reply.native) == ("half", "length", 40, "")
    assert (server.calls[0].path, server.calls[0].body["store"]) == ("/v1/responses", False)


def test_responses_at_azure_lies_under_no_deployment(monkeypatch):
    with StubServer(["done"]) as server:
        azure = {"AZURE_OPENAI_ENDPOINT": server.url, "AZURE_OPENAI_API_KEY": KEY, "OPENAI_API_VERSION": "2025-01-01"}
        monkeypatch.setattr(os, "environ", environment(**azure))
        model = open_model("openai-responses:m", CallOptions())
        model.ask(Request(OPENING, Case("c", "")))
        model.close()
    assert (server.calls[0].path, server.calls[0].headers["api-key"]) == ("/openai/v1/responses", KEY)


def test_the_check_of_ollamas_window_counts_the_tools(connect):
    marked = Response(200, completion("/chat/completions", "done") | {"system_fingerprint": "fp_ollama"})
    with StubServer([marked, "x"]) as server:
        connect("openai", server)(*OPENING, *answered([CALL]))
    assert (server.calls[1].path, server.calls[1].body["tools"]) == ("/api/chat", [TOOL])
