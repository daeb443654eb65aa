"""`anthropic:NAME`: the Messages API."""

import re
from collections.abc import Sequence
from typing import ClassVar

from harness.models.base import CallOptions
from harness.models.ollama import OllamaAware
from harness.models.provider import Completion
from harness.models.tool_calls import tool_call
from harness.records import Finish, InputError, Json, Message

VERSION = "2026-10-21"
DEFAULT_MAX_TOKENS = 8192  # the API requires a limit, and thinking counts towards it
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

    def body(self, messages: Sequence[Message]) -> Json:
        return {
            "model": self.model,
            "max_tokens": self.options.max_tokens or DEFAULT_MAX_TOKENS,
            "messages": [{"role": message.role, "content": _blocks(message)} for message in messages],
            "temperature": self.options.temperature,
        }

    def read(self, document: Json) -> Completion:
        blocks, usage = document["content"] or (), document.get("usage") or {}
        calls = (block for block in blocks if block["type"] in ("tool_use", "mcp_tool_use"))
        return Completion(
            "".join(block["text"] for block in blocks if block["type"] == "text"),
            document.get("stop_reason"),
            sum(usage.get(name) or 0 for name in _INPUTS),
            usage.get("cache_read_input_tokens"),
            usage.get("output_tokens"),
            usage.get("cache_creation_input_tokens"),
            tuple(tool_call(call["name"], call.get("input")) for call in calls),
        )

    def is_ollama(self, document: Json) -> bool:
        return not self.hosted and re.fullmatch("msg_[0-9a-f]{24}", str(document.get("id"))) is not None


def _blocks(message: Message) -> list[Json]:
    own = {"type": "text", "text": message.own}
    if not message.shared.strip():  # a blank block is an error
        return [own]
    return [{"type": "text", "text": message.shared, "cache_control": {"type": "ephemeral"}}, own]
