"""What counts as a reply: tool calls, empty replies, and a service's envelope. All responses are made up."""

import json

import pytest

from harness.models import open_model
from harness.models.base import CallOptions, Request
from harness.records import Case, Message

from model_exam import PROVIDERS, RIGHT, journal, knife_exam, owners, sit
from stub_server import Response, StubServer, completion
from support import Run, harness, write_jsonl, write_suite

FIFTY = {"sku": "KNIFE", "quantity": 50}
CALL = {"name": "add_item", "arguments": FIFTY}
AS_TEXT = {"name": "add_item", "arguments": json.dumps(FIFTY)}
HTML = {"Content-Type": "text/html"}


def choice(reason, **message):
    return Response(200, {"choices": [{"message": message, "finish_reason": reason}]})


def calling(text):
    """Each API's way to call a tool beside this text."""
    blocks = [{"type": "text", "text": text}, {"type": "tool_use", "id": "t", "name": "add_item", "input": FIFTY}]
    parts = [{"text": text}, {"functionCall": {"name": "add_item", "args": FIFTY}}]
    message = {"content": text, "tool_calls": [{"function": CALL}]}
    return [
        ("openai:m", choice("tool_calls", content=text, tool_calls=[{"type": "function", "function": AS_TEXT}])),
        ("openai:m", choice("stop", content=text, tool_calls=[{"function": AS_TEXT}])),
        ("openai:m", choice("function_call", content=text or None, function_call=AS_TEXT)),
        ("anthropic:m", Response(200, {"content": blocks, "stop_reason": "tool_use"})),
        ("gemini:m", Response(200, {"candidates": [{"content": {"parts": parts}, "finishReason": "STOP"}]})),
        ("ollama:m", Response(200, {"message": message, "done_reason": "stop"})),
    ]


@pytest.mark.parametrize(("model", "response"), calling(RIGHT) + calling(""))
def test_a_tool_call_is_saved_whole_and_is_not_clean(tmp_path, model, response):
    with StubServer([response]) as server:
        run = sit(tmp_path, server, model=model)
    [row] = journal(run)
    calls = [{"name": call["name"], "arguments": call["arguments"]} for call in row["tool_calls"]]
    assert (calls, row["finish"], len(server.calls)) == ([CALL], "stop", 1)
    assert (run.code, owners(run)) == (3, {"grader"}) and "--max-tokens" not in run.output


def test_no_tool_call_is_clean(tmp_path):
    with StubServer([choice("stop", content=RIGHT, tool_calls=[], function_call=None)]) as server:
        assert sit(tmp_path, server).code == 0


@pytest.mark.parametrize("arguments", ['{"quantity": 5', '{"quantity": 5, "quantity": 50}', '{"quantity": NaN}'])
def test_arguments_that_are_not_one_object_are_kept_as_they_came(tmp_path, arguments):
    call = {"name": "add_item", "arguments": arguments}
    with StubServer([choice("length", content=None, tool_calls=[{"function": call}])]) as server:
        assert journal(sit(tmp_path, server))[0]["tool_calls"] == [call]


def test_replay_rows_carry_tool_calls(tmp_path):
    rows = [
        {"id": "c0", "reply": RIGHT, "tool_calls": []},
        {"id": "c1", "reply": RIGHT, "tool_calls": [CALL]},
        {"id": "c2", "finish": "tool_calls", "tool_calls": [{"function": AS_TEXT}]},
    ]
    run = Run(knife_exam(tmp_path, 3), "--model", f"replay:{write_jsonl(tmp_path / 'r.jsonl', rows)}")
    assert [row.get("tool_calls") for row in journal(run)] == [None, [CALL], [CALL]]
    assert [result["status"] for result in run.results] == ["clean", "unverified", "unverified"]


@pytest.mark.parametrize("fields", [{"tool_calls": "add_item"}, {"tool_calls": [{}]}, {"tool_call": [CALL]}])
def test_a_replay_row_with_calls_that_cannot_be_read_is_refused(tmp_path, fields):
    file = write_jsonl(tmp_path / "r.jsonl", [{"id": "c0", "reply": RIGHT, **fields}])
    run = Run(knife_exam(tmp_path), "--model", f"replay:{file}")
    assert run.code == 2 and "tool_calls" in run.output


NOTHING = [
    *((model, " \n") for model in PROVIDERS),
    ("openai:m", choice(None, content=None)),
    ("openai:m", choice("insufficient_system_resource", content=RIGHT)),
    ("openai:m", choice("tool_calls", content=RIGHT)),
    ("openai:m", Response(200, {"choices": []})),
    ("gemini:m", Response(200, {"usageMetadata": {}})),
]


@pytest.mark.parametrize(("model", "nothing"), NOTHING)
def test_a_reply_that_brings_nothing_is_retried(tmp_path, model, nothing):
    with StubServer([nothing, RIGHT]) as server:
        run = sit(tmp_path, server, model=model)
    assert (run.code, journal(run)[0]["tries"]) == (0, 2)


def test_a_reply_that_stays_empty_is_billed_asked_again_and_replayed(tmp_path):
    with StubServer(["", "", RIGHT]) as server:
        run = sit(tmp_path, server, "--retries", 1)
        assert (run.code, run.kinds("c0")) == (3, [("provider", "empty_reply")])
        assert (journal(run)[0]["tries"], journal(run)[0]["input_tokens"]) == (2, 200)
        assert harness("run", "--resume", run.folder, "--base-url", server.url).returncode == 0
    assert Run(knife_exam(tmp_path), "--model", f"replay:{run.folder / 'replies.jsonl'}").code == 0


def test_a_later_replay_row_replaces_an_empty_one(tmp_path):
    file = write_jsonl(tmp_path / "r.jsonl", [{"id": "c0", "reply": ""}, {"id": "c0", "reply": RIGHT}])
    assert Run(knife_exam(tmp_path), "--model", f"replay:{file}").code == 0


def exam(folder, task, target="refund"):
    if task == "orders":
        return knife_exam(folder)
    key = [{"id": "c0", "target": target}] if task == "labels" else None
    cases = [{"id": "c0", "input": "I want a refund, since the lamp came broken and the shop was shut."}]
    return write_suite(folder, cases, key, settings=f'task = "{task}"')


OUTAGE_PAGE = Response(200, b"<!DOCTYPE html><html><body>Back soon</body></html>", HTML)


@pytest.mark.parametrize("task", ["orders", "labels", "summaries"])
@pytest.mark.parametrize(
    "response", [OUTAGE_PAGE, Response(200, {"success": False}), Response(202, {"status": "queued"}), Response(204)]
)
def test_a_services_non_answer_is_the_providers(tmp_path, task, response):
    with StubServer([response]) as server:
        run = Run(exam(tmp_path, task), "--model", server.url, "--retries", 0)
    assert (run.code, run.kinds("c0")) == (3, [("provider", "call_failed")])


@pytest.mark.parametrize("beside", [{}, {"success": True}, {"status": "ok", "errors": [], "request_id": "r"}])
@pytest.mark.parametrize(
    ("task", "answer"),
    [
        ("orders", json.loads(RIGHT)),
        ("labels", {"answer": "refund"}),
        ("summaries", {"summary": "A broken lamp; wants a refund."}),
    ],
)
def test_a_services_right_answer_is_clean(tmp_path, task, answer, beside):
    with StubServer([Response(200, answer | beside)]) as server:
        run = Run(exam(tmp_path, task), "--model", server.url)
    assert run.result("c0")["status"] == "clean", run.output


@pytest.mark.parametrize("target", [{"status": "pending"}, {"success": False}, {"message": "late"}])
def test_a_field_that_is_graded_is_no_status(tmp_path, target):
    with StubServer([Response(200, target)]) as server:
        assert Run(exam(tmp_path, "labels", target), "--model", server.url).code == 0


def ask(response, **options):
    with StubServer([response]) as server:
        model = open_model(server.url, CallOptions(str, retries=0, **options))
        reply = model.ask(
            Request((Message("user", "own", 'Give the "sku" and the status.'),), Case("c", "own"), 1, "answer")
        )
        model.close()
    return reply


@pytest.mark.parametrize(
    "response",
    [
        Response(200, b"\n<html>Down</html>"),
        Response(200, b"<h1>Maintenance</h1>", HTML),
        Response(200, "<html>Down</html>"),
        Response(200, b"503 Service Unavailable", {"Content-Type": "text/plain"}),
        Response(200, b"data: {}\n\n", {"Content-Type": "text/event-stream"}),
        Response(202, json.loads(RIGHT)),
        Response(206, json.loads(RIGHT)),
        Response(200, {}),
        Response(200, {"status": "ok"}),
        Response(200, {"status": "a-new-word", "answer": "refund"}),
        Response(200, {"ok": False, "intent": "other", "lines": []}),
        Response(200, {"Success": "false", "answer": None}),
        Response(200, [{"success": False, "why": "down"}]),
        Response(200, '{"success": false}'),
        Response(200, {"statusCode": 500, "body": "oops"}),
        Response(200, {"code": 503, "lines": []}),
        Response(200, {"meta": {"status": "error"}, "lines": []}),
        Response(200, {"errors": [{"message": "down"}], "lines": []}),
        Response(200, {"errorMessage": "Task timed out", "stackTrace": []}),
        Response(200, {"message": "Internal server error"}),
        Response(200, {"job_id": "7", "state": "PENDING"}),
        Response(200, {"success": True, "data": None}),
        Response(200, {"success": True, "data": {"status": "queued"}}),
        Response(
            200,
            '{"status": "점검중", "안내": "잠시 후"}'.encode("euc-kr"),
            {"Content-Type": "text/json; charset=euc-kr"},
        ),
    ],
)
def test_what_is_not_understood_as_a_reply_is_none(response):
    assert ask(response).finish == "failed"


@pytest.mark.parametrize(
    "response",
    [
        Response(200, b"refund", HTML),
        Response(200, b"<think>hm</think>refund", HTML),
        Response(200, b"refund", {"Content-Type": None}),
        Response(200, b"Not found", {"Content-Type": "text/plain"}),
        Response(200, b"null"),
        Response(200, b"503"),
        Response(200, []),
        Response(200, [{"sku": "KNIFE", "quantity": 2, "status": "matched"}]),
        Response(201, json.loads(RIGHT)),
        Response(200, {"answer": None}),
        Response(200, {"code": 0, "msg": "done", "data": {"lines": []}}),
        Response(200, {"status": {"code": 200}, "result": "refund"}),
        Response(200, {"status": "OK", "message": "The lamp came broken."}),
    ],
)
def test_an_ordinary_reply_is_one(response):
    reply = ask(response)
    assert (reply.finish, reply.error) == ("stop", "")


def test_a_status_that_the_suite_reads_is_part_of_the_answer():
    response = Response(200, {"status": "needs_review", "lines": []})
    assert "[reply]" in ask(response).error
    assert ask(response, reply_fields={"status"}).finish == "stop"


def ollama(window, knows_truncate, tokens=2048):
    """A server for which the exam's prompt has `tokens`, and any longer one more."""
    lengths = []

    def script(call):
        lengths.append(len(call.prompt))
        count = tokens + lengths[-1] - lengths[0]
        if count > window and knows_truncate and call.body.get("truncate") is False:
            return Response(400, {"error": "the input length exceeds the context length"})
        read = min(count, window)
        usage = {"prompt_eval_count": read, "usage": {"prompt_tokens": read}, "system_fingerprint": "fp_ollama"}
        return Response(200, completion(call.path, RIGHT) | usage)

    return script


@pytest.mark.parametrize(
    ("version", "window", "knows_truncate", "tokens", "code"),
    [
        ("0.24.0", 8192, True, 2048, 0),
        ("0.12.6", 4096, True, 4096, 0),
        (None, 4096, True, 4096, 0),
        ("0.5.7", 4096, False, 2048, 0),
        ("0.12.5", 4096, False, 5000, 3),
        (None, 2048, False, 5000, 3),
    ],
)
def test_a_prompt_of_a_windows_size_is_graded_unless_it_was_cut(
    tmp_path, version, window, knows_truncate, tokens, code
):
    pages = version and {"/api/version": {"version": version}}
    with StubServer(ollama(window, knows_truncate, tokens), pages=pages) as server:
        assert sit(tmp_path, server, model="ollama:m").code == code


@pytest.mark.parametrize(
    ("knows_truncate", "tokens", "code"), [(True, 2048, 0), (False, 2048, 0), (False, 5000, 3), (True, 4090, 3)]
)
def test_behind_openais_api_the_prompt_and_the_reply_must_fit(tmp_path, knows_truncate, tokens, code):
    with StubServer(ollama(4096, knows_truncate, tokens)) as server:
        assert sit(tmp_path, server).code == code
