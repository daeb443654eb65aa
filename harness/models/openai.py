"""`openai:NAME`: Chat Completions, at OpenAI, at Azure or at any compatible server."""

import os
import re
from collections.abc import Sequence
from typing import Any, ClassVar

from harness.models import azure
from harness.models.address import Address
from harness.models.base import CallOptions, Request
from harness.models.credentials import read_secret
from harness.models.failures import Cause, Failure
from harness.models.ollama import OllamaAware
from harness.models.provider import Completion
from harness.models.tool_calls import calls_in
from harness.records import Finish, Json, Message, Reply

_SCOPES = {"OpenAI-Organization": "OPENAI_ORG_ID", "OpenAI-Project": "OPENAI_PROJECT_ID"}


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
        self._limit = "max_completion_tokens" if self.hosted else "max_tokens"
        version = re.match(r"gpt-(\d+)(?:\.(\d+))?", model)
        self._marks_prefix = self.hosted and version and (int(version[1]), int(version[2] or 0)) >= (5, 6)

    def locate(self, url: str, source: str) -> Address:
        base = super().locate(url, source)
        if azure.serves(base):
            self._uses_azure_key = bool(read_secret(azure.TOKEN, azure.KEY))
            if self._uses_azure_key or source == azure.ENDPOINT:
                self.key_variables = (azure.TOKEN,) if read_secret(azure.TOKEN) else (azure.KEY,)
            return azure.locate(base, self.model)
        return base if base.path.strip("/") else base.below("/v1")

    def route(self) -> str:
        return "/chat/completions"

    def headers(self, key: str) -> dict[str, str]:
        if self._uses_azure_key:
            return azure.headers(key)
        scopes = {header: value for header, variable in _SCOPES.items() if (value := read_secret(variable))}
        return super().headers(key) | scopes

    def body(self, messages: Sequence[Message]) -> Json:
        body: Json = {
            "model": self.model,
            "messages": [{"role": message.role, "content": message.text} for message in messages],
            self._limit: self.options.max_tokens,
            "temperature": self.options.temperature,
        }
        first = messages[0]
        if self._marks_prefix and first.shared:  # left alone, these models pay to cache each case's own tail
            body["prompt_cache_options"] = {"mode": "explicit"}
            body["messages"][0]["content"] = [
                {"type": "text", "text": first.shared, "prompt_cache_breakpoint": {"mode": "explicit"}},
                {"type": "text", "text": first.own},
            ]
        return body

    def attempt(self, request: Request) -> Reply:
        old_name = self.options.max_tokens and self._limit == "max_tokens"
        try:
            return super().attempt(request)
        except Failure as failure:
            if not (old_name and failure.cause is Cause.REJECTED and _wants_new_name(failure.said)):
                raise
        self._limit = "max_completion_tokens"  # a gateway in front of OpenAI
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
        )

    def is_ollama(self, document: Json) -> bool:
        return document.get("system_fingerprint") == "fp_ollama"


def _wants_new_name(complaint: str) -> bool:
    return "max_completion_tokens" in complaint and "support" in complaint


def _text(content: Any) -> str:
    if isinstance(content, list):  # some compatible servers send parts, with thinking among them
        return "".join(part["text"] for part in content if part.get("type") == "text")
    return content or ""
