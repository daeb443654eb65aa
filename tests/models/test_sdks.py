"""Our request for a second turn with tool results equals the official SDK's, against the same stand-in.

Set TEST_SDK_PYTHON to an interpreter that has openai, anthropic, google-genai and ollama.
"""

import json
import os
import subprocess

import pytest

from harness.models import open_model
from harness.models.base import CallOptions, Request
from harness.records import Case, Message

from stub_server import StubServer, calling
from support import environment

PYTHON = os.environ.get("TEST_SDK_PYTHON")
pytestmark = pytest.mark.skipif(not PYTHON, reason="TEST_SDK_PYTHON is not set")

SYSTEM, SAID = "You take orders.", "라떼 둘, 모카 하나"
SCHEMA = {"type": "object", "properties": {"sku": {"type": "string", "description": "품번"}}, "required": ["sku"]}
FUNCTION = {"name": "add_item", "description": "Add a line", "parameters": SCHEMA}
CALLS = [("add_item", {"sku": "라떼"}), ("add_item", {"sku": "MOCHA"})]
PRELUDE = """
import json, sys
url, system, said, function = json.load(sys.stdin)
tool = {"type": "function", "function": function}
messages = [{"role": "system", "content": system}, {"role": "user", "content": said}]
"""
# Each hands the SDK's own reply objects back to it, as its documentation does.
PROGRAMS = {
    "openai": """
import openai
ask = lambda: openai.OpenAI(base_url=url + "/v1", api_key="k").chat.completions.create(
    model="m", messages=messages, tools=[tool])
reply = ask().choices[0].message
messages += [reply, *({"role": "tool", "tool_call_id": call.id, "content": "ok"} for call in reply.tool_calls)]
ask()
""",
    "openai-responses": """
import openai
ask = lambda: openai.OpenAI(base_url=url + "/v1", api_key="k").responses.create(
    model="m", input=messages, tools=[{"type": "function", "strict": False, **function}], store=False)
output = ask().output
calls = [item for item in output if item.type == "function_call"]
messages += [*output, *({"type": "function_call_output", "call_id": call.call_id, "output": "ok"} for call in calls)]
ask()
""",
    "anthropic": """
import anthropic
function["input_schema"] = function.pop("parameters")
messages = [{"role": "user", "content": [{"type": "text", "text": said}]}]
ask = lambda: anthropic.Anthropic(base_url=url, api_key="k").messages.create(
    model="m", max_tokens=8192, messages=messages, tools=[function],
    system=[{"type": "text", "text": system, "cache_control": {"type": "ephemeral"}}])
blocks = ask().content
results = [{"type": "tool_result", "tool_use_id": b.id, "content": "ok"} for b in blocks if b.type == "tool_use"]
messages += [{"role": "assistant", "content": blocks}, {"role": "user", "content": results}]
ask()
""",
    "gemini": """
from google import genai
from google.genai import types
function["parameters_json_schema"] = function.pop("parameters")
client = genai.Client(api_key="k", http_options={"base_url": url})
config = {"system_instruction": system, "tools": [types.Tool(function_declarations=[function])]}
chat = client.chats.create(model="m", config=config)
results = [
    types.Part(function_response=types.FunctionResponse(id=call.id, name=call.name, response={"output": "ok"}))
    for call in chat.send_message(said).function_calls
]
chat.send_message(results)
""",
    "ollama": """
import ollama
ask = lambda: ollama.Client(url).chat("m", messages, tools=[tool])
reply = ask().message
messages += [reply, *({"role": "tool", "tool_name": call.function.name, "content": "ok"} for call in reply.tool_calls)]
ask()
""",
}
ONLY_OURS = {"ollama": {"truncate": False, "shift": False}}  # the SDK cannot ask for a long prompt to be refused
ONLY_THEIRS = {"gemini": {"generationConfig": {}}}


@pytest.mark.parametrize("kind", PROGRAMS)
@pytest.mark.parametrize(("text", "thought"), [("", ""), ("잠시만요", "두 가지다")])
def test_a_second_turn_is_what_the_sdk_sends(monkeypatch, kind, text, thought):
    monkeypatch.setattr(os, "environ", environment())
    with StubServer(lambda call: calling(call.path, CALLS, text, thought)) as server:
        given = json.dumps([server.url, SYSTEM, SAID, FUNCTION])
        command = [PYTHON, "-c", PRELUDE + PROGRAMS[kind]]
        subprocess.run(command, input=given, text=True, env=environment(), check=True, timeout=120)
        model = open_model(f"{kind}:m", CallOptions(base_url=server.url))
        messages = (Message("system", "", SYSTEM), Message("user", SAID))
        request = Request(messages, Case("c", SAID), tools=({"type": "function", "function": FUNCTION},))
        reply = model.ask(request)
        messages += (Message("assistant", reply.text, "", reply.tool_calls, reply.native),)
        messages += tuple(Message("tool", "ok", tool_calls=(call,)) for call in reply.tool_calls)
        model.ask(request._replace(messages=messages))
        model.close()
    assert len(server.calls) == 4
    for theirs, ours in zip(server.calls[:2], server.calls[2:], strict=True):
        assert ours.path == theirs.path
        assert ONLY_THEIRS.get(kind, {}) | ours.body == ONLY_OURS.get(kind, {}) | theirs.body
