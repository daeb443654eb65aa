"""`openai:NAME`: Chat Completions, at OpenAI, at Azure or at any compatible server."""

import os
import re
from collections.abc import Sequence
from typing import Any, ClassVar

from harness.models import azure
from harness.models.address import Address
from harness.models.base import CallOptions, Request, as_text
from harness.models.credentials import read_secret
from harness.models.failures import Cause, Failure
from harness.models.ollama import OllamaAware
from harness.models.provider import Completion, given
from harness.models.tool_calls import calls_in
from harness.models.turns import from_native, to_native, with_ids
from harness.records import Finish, Json, Message, Reply

_SCOPES = {"OpenAI-Organization": "OPENAI_ORG_ID", "OpenAI-Project": "OPENAI_PROJECT_ID"}
# Where compatible servers put the thinking that they want back beside a call.
_THINKING = ("reasoning_content", "reasoning", "reasoning_details")


class OpenAI(OllamaAware):
    kind = vendor = "openai"
    home = "https://api.openai.com/v1"
    url_variable = "OPENAI_BASE_URL"
    key_variables: tuple[str, ...] = ("OPENAI_API_KEY",)
    finishes: ClassVar[dict[str, Finish]] = {
        **dict.fromkeys(("stop", "eos", "eos_token", "stop_sequence"), "stop"),
        "length": "length",
        **dict.fromkeys(("content_filter", "refusal"), "refused"),
        **dict.fromkeys(("error", "abort", "insufficient_system_resource", "network_error"), "failed"),
    }
    calling = ("tool_calls", "function_call")
    _uses_azure_key = False

    def __init__(self, model: str, options: CallOptions) -> None:
        if not any(os.environ.get(name, "").strip() for name in (self.url_variable, *self.key_variables)):
            self.url_variable = azure.ENDPOINT  # Azure is the default only where nothing points to OpenAI
        super().__init__(model, options)
        # OpenAI's reasoning models reject the old name; Ollama ignores the new one in silence.
        self._limit_field = "max_completion_tokens" if self.hosted else "max_tokens"
        self._marks_prefix = self.hosted and _gpt_version(model) >= (5, 6)

    def locate(self, url: str, source: str) -> Address:
        base = super().locate(url, source)
        if azure.serves(base):
            self._uses_azure_key = bool(read_secret(azure.TOKEN, azure.KEY))
            if self._uses_azure_key or source == azure.ENDPOINT:
                self.key_variables = (azure.TOKEN,) if read_secret(azure.TOKEN) else (azure.KEY,)
            return self.locate_at_azure(base)
        return base if base.path.strip("/") else base.below("/v1")

    def locate_at_azure(self, base: Address) -> Address:
        return azure.locate(base, self.model)

    def route(self) -> str:
        return "/chat/completions"

    def headers(self, key: str) -> dict[str, str]:
        if self._uses_azure_key:
            return azure.headers(key)
        scopes = {header: value for header, variable in _SCOPES.items() if (value := read_secret(variable))}
        return super().headers(key) | scopes

    def body(self, messages: Sequence[Message], tools: Sequence[Json]) -> Json:
        sent = [self._message(message) for message in with_ids(messages)]
        return {
            "model": self.model,
            "messages": sent,
            **self.settings(),
            **given(tools=list(tools) or None),
            **self.mark_prefix(messages[0], sent, "text"),
        }

    def settings(self) -> Json:
        return {self._limit_field: self.options.max_tokens, "temperature": self.options.temperature}

    def mark_prefix(self, first: Message, sent: list[Json], part_type: str) -> Json:
        """Split the first message of `sent` where the cache should end. Returns the fields that ask for that."""
        if not (self._marks_prefix and first.shared):
            return {}
        # Left alone, these models pay to cache each case's own tail.
        shared = {"type": part_type, "text": first.shared, "prompt_cache_breakpoint": {"mode": "explicit"}}
        sent[0]["content"] = [shared, {"type": part_type, "text": first.own}] if first.own else [shared]
        return {"prompt_cache_options": {"mode": "explicit"}}

    def _message(self, message: Message) -> Json:
        if message.role == "tool":
            return {"role": "tool", "tool_call_id": message.tool_calls[0]["id"], "content": message.text}
        if not message.tool_calls:
            return {"role": message.role, "content": message.text}
        native = from_native(self.kind, message) or {}
        calls = list(map(_call, message.tool_calls))
        for call, extra in zip(calls, native.pop("extra_content", ()), strict=False):
            call.update(given(extra_content=extra))
        return {"role": message.role, "content": message.text or None, "tool_calls": calls, **native}

    def attempt(self, request: Request) -> Reply:
        sent_old_name = self.options.max_tokens and self._limit_field == "max_tokens"
        try:
            return super().attempt(request)
        except Failure as failure:
            if not (sent_old_name and failure.cause is Cause.REJECTED and _wants_new_name(failure.said)):
                raise
        self._limit_field = "max_completion_tokens"  # a gateway in front of OpenAI
        self.reframe()
        return super().attempt(request)

    def read(self, document: Json) -> Completion:
        choice, usage = document["choices"][0], document.get("usage") or {}
        message = choice["message"]
        if error := choice.get("error"):
            raise Failure(Cause.PASSING, "the reply broke off with an error", str(error))
        details = usage.get("prompt_tokens_details") or {}
        return Completion(
            message.get("refusal") or _text(message.get("content")),
            "refusal" if message.get("refusal") else choice.get("finish_reason"),
            usage.get("prompt_tokens"),
            details.get("cached_tokens"),
            usage.get("completion_tokens"),
            details.get("cache_write_tokens"),
            calls_in(message),
            to_native(self.kind, _needed_back(message)),
        )

    def is_ollama(self, document: Json) -> bool:
        return document.get("system_fingerprint") == "fp_ollama"


def _gpt_version(model: str) -> tuple[int, int]:
    """(0, 0) for any other model."""
    found = re.match(r"gpt-(\d+)(?:\.(\d+))?", model)
    return (int(found[1]), int(found[2] or 0)) if found else (0, 0)


def _call(call: Json) -> Json:
    function = {"name": call["name"], "arguments": as_text(call["arguments"])}
    return {"id": call["id"], "type": "function", "function": function}


def _needed_back(message: Json) -> Json:
    """OpenAI itself needs nothing. Gemini's compatible API signs a call in its `extra_content`."""
    extras = [call.get("extra_content") for call in message.get("tool_calls") or ()]
    if not extras:  # It made no call.
        return {}
    needed = {name: message[name] for name in _THINKING if message.get(name)}
    if any(extras):
        needed["extra_content"] = extras
    return needed


def _wants_new_name(complaint: str) -> bool:
    return "max_completion_tokens" in complaint and "support" in complaint


def _text(content: Any) -> str:
    if isinstance(content, list):  # some compatible servers send parts, with thinking among them
        return "".join(part["text"] for part in content if part.get("type") == "text")
    return content or ""
