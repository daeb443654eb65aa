"""`anthropic:NAME`: the Messages API."""

import re
from collections.abc import Sequence
from typing import ClassVar

from harness.models.base import CallOptions
from harness.models.ollama import OllamaAware
from harness.models.provider import Completion, given
from harness.models.tool_calls import arguments_object, declared, tool_call
from harness.models.turns import from_native, grouped, to_native, with_ids
from harness.records import Finish, InputError, Json, Message

VERSION = "2026-10-21"
DEFAULT_MAX_TOKENS = 8192  # the API requires a limit, and thinking counts towards it
_ROLES = {"user": "user", "assistant": "assistant", "tool": "user"}
_INPUTS = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")


class Anthropic(OllamaAware):
    kind = vendor = "anthropic"
    home = "https://api.anthropic.com"
    url_variable = "ANTHROPIC_BASE_URL"
    key_variables = ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN")
    finishes: ClassVar[dict[str, Finish]] = {
        **dict.fromkeys(("end_turn", "stop_sequence"), "stop"),
        **dict.fromkeys(("max_tokens", "model_context_window_exceeded"), "length"),
        "refusal": "refused",
        "schema_enforcement_failed": "failed",
    }
    calling = ("tool_use",)

    def __init__(self, model: str, options: CallOptions) -> None:
        super().__init__(model, options)
        if self.hosted and options.temperature is not None:
            raise InputError("Anthropic's API rejects a temperature on every model; leave out --temperature")

    def route(self) -> str:
        return "/v1/messages"

    def headers(self, key: str) -> dict[str, str]:
        return super().headers(key) | {"anthropic-version": VERSION}

    def body(self, messages: Sequence[Message], tools: Sequence[Json]) -> Json:
        groups = grouped(list(with_ids(messages)), self._blocks)
        sent = [{"role": _ROLES[role], "content": blocks} for role, blocks in groups if role != "system"]
        return {
            "model": self.model,
            "max_tokens": self.options.max_tokens or DEFAULT_MAX_TOKENS,
            **given(system=dict(groups).get("system")),
            "messages": sent,
            "temperature": self.options.temperature,
            **given(tools=[declared(tool, "input_schema", "strict") for tool in tools] or None),
        }

    def _blocks(self, message: Message) -> list[Json]:
        if message.role == "tool":
            return [{"type": "tool_result", "tool_use_id": message.tool_calls[0]["id"], "content": message.text}]
        blocks = from_native(self.kind, message) or [
            {"type": "text", "text": message.shared, "cache_control": {"type": "ephemeral"}},
            {"type": "text", "text": message.own},
            *map(_tool_use, message.tool_calls),
        ]
        return [block for block in blocks if block["type"] != "text" or block["text"].strip()]  # a blank is an error

    def read(self, document: Json) -> Completion:
        blocks, usage = document["content"] or (), document.get("usage") or {}
        calls = (block for block in blocks if block["type"] in ("tool_use", "mcp_tool_use"))
        is_plain = all(block["type"] in ("text", "tool_use") for block in blocks)  # else it must return unchanged
        return Completion(
            "".join(block["text"] for block in blocks if block["type"] == "text"),
            document.get("stop_reason"),
            sum(usage.get(name) or 0 for name in _INPUTS),
            usage.get("cache_read_input_tokens"),
            usage.get("output_tokens"),
            usage.get("cache_creation_input_tokens"),
            tuple(tool_call(call["name"], call.get("input"), call.get("id")) for call in calls),
            "" if is_plain else to_native(self.kind, blocks),
        )

    def is_ollama(self, document: Json) -> bool:
        return not self.hosted and re.fullmatch("msg_[0-9a-f]{24}", str(document.get("id"))) is not None


def _tool_use(call: Json) -> Json:
    return {"type": "tool_use", "id": call["id"], "name": call["name"], "input": arguments_object(call)}
