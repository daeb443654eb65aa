"""`openai-responses:NAME`: OpenAI's Responses API, at the addresses and with the keys of `openai:`."""

import re
from collections.abc import Sequence
from typing import ClassVar

from harness.models import azure
from harness.models.address import Address
from harness.models.base import CallOptions, as_text
from harness.models.openai import OpenAI
from harness.models.provider import Completion
from harness.models.tool_calls import declared, tool_call
from harness.models.turns import from_native, to_native, with_ids
from harness.records import Finish, Json, Message


class Responses(OpenAI):
    kind = "openai-responses"
    finishes: ClassVar[dict[str, Finish]] = {
        "completed": "stop",
        "max_output_tokens": "length",
        **dict.fromkeys(("content_filter", "refusal"), "refused"),
        **dict.fromkeys(("failed", "cancelled", "queued", "in_progress"), "failed"),
    }

    def __init__(self, model: str, options: CallOptions) -> None:
        super().__init__(model, options)
        self._limit_field = "max_output_tokens"

    def locate_at_azure(self, base: Address) -> Address:
        return azure.undated(base)

    def route(self) -> str:
        return "/responses"

    def body(self, messages: Sequence[Message], tools: Sequence[Json]) -> Json:
        # Unlike the chat API, this one makes a tool strict unless told otherwise, and so its optional fields required.
        flat = [{"type": "function", "strict": False, **declared(tool, "parameters", "strict")} for tool in tools]
        items = [item for message in with_ids(messages) for item in self._items(message)]
        return {
            "model": self.model,
            "input": items,
            "store": False,
            **self.settings(),
            "tools": flat or None,
            **self.mark_prefix(messages[0], items, "input_text"),
        }

    def _items(self, message: Message) -> list[Json]:
        if message.role == "tool":
            return [{"type": "function_call_output", "call_id": message.tool_calls[0]["id"], "output": message.text}]
        if output := from_native(self.kind, message):
            return list(output)
        calls = [
            {
                "type": "function_call",
                "call_id": call["id"],
                "name": call["name"],
                "arguments": as_text(call["arguments"]),
            }
            for call in message.tool_calls
        ]
        if calls and not message.text:
            return calls
        return [{"role": message.role, "content": message.text}, *calls]

    def read(self, document: Json) -> Completion:
        output, usage = document["output"] or (), document.get("usage") or {}
        parts = [part for item in output if item["type"] == "message" for part in item["content"]]
        refusal = "".join(part["refusal"] for part in parts if part["type"] == "refusal")
        calls = (item for item in output if item["type"] == "function_call")
        ending = (document.get("incomplete_details") or {}).get("reason") or document.get("status")
        details = usage.get("input_tokens_details") or {}
        return Completion(
            refusal or "".join(part["text"] for part in parts if part["type"] == "output_text"),
            "refusal" if refusal else ending,
            usage.get("input_tokens"),
            details.get("cached_tokens"),
            usage.get("output_tokens"),
            details.get("cache_write_tokens"),
            tuple(tool_call(call["name"], call.get("arguments"), call.get("call_id")) for call in calls),
            to_native(self.kind, _needed_back(output)),
        )

    def is_ollama(self, document: Json) -> bool:
        return not self.hosted and re.fullmatch(r"resp_\d{1,6}", str(document.get("id"))) is not None


def _needed_back(output: Sequence[Json]) -> list[Json]:
    """The whole output, if it holds more than text and calls: reasoning must return beside what it led to."""
    # Reasoning that is only an id would be looked up, and nothing is stored.
    items = [item for item in output if item["type"] != "reasoning" or item.get("encrypted_content")]
    while items and items[-1]["type"] == "reasoning":  # it led to nothing, which is an error to send
        items.pop()
    if any(item["type"] == "reasoning" for item in items):
        return items
    if len(items) < len(output):  # The ids would point to the reasoning that was dropped.
        items = [{name: value for name, value in item.items() if name != "id"} for item in items]
    return items if any(item.get("phase") for item in items) else []
