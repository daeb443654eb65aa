"""`ollama:NAME`, and the guard against Ollama's habit of dropping the start of a long prompt in silence."""

import re
from abc import abstractmethod
from typing import Any, ClassVar

from harness.files import dumps, to_bytes
from harness.models.address import Address
from harness.models.base import Request
from harness.models.failures import Cause, Failure, Response, error_in, parse
from harness.models.provider import Completion, Provider, given
from harness.records import Finish, Json, Prompt, Reply

PORT = 11434
DEFAULT_WINDOWS = (2048, 4096)  # of the servers that are too old to know "truncate"
_LOOPBACK = {"0.0.0.0": "127.0.0.1", "::": "::1"}  # OLLAMA_HOST is also the server's bind address


def _chat(model: str, text: str, options: Json) -> Json:
    """With these two flags a long prompt is an error, and a reply that fills the window ends as cut."""
    messages = [{"role": "user", "content": text}]
    flags = {"stream": False, "truncate": False, "shift": False}
    return {"model": model, "messages": messages, **flags, "options": options}


def _is_overflow(failure: Failure) -> bool:
    return "context" in failure.said and "exceed" in failure.said


def _overflow(fix: str) -> Failure:
    return Failure(Cause.REJECTED, "the prompt is longer than Ollama's context window", fix=fix)


class Ollama(Provider):
    kind = "ollama"
    home = f"http://127.0.0.1:{PORT}"
    url_variable = "OLLAMA_HOST"
    key_variables = ("OLLAMA_API_KEY",)
    needs_key = False
    finishes: ClassVar[dict[str, Finish]] = {"stop": "stop", "length": "length"}
    cut_fix = "raise --max-tokens, or the window with --param options.num_ctx=N"
    concurrency = 1  # by default it serves one call at a time, and a queued call would spend its timeout

    def locate(self, url: str, source: str) -> Address:
        if "://" not in url:  # OLLAMA_HOST's short forms: host, host:port, :port
            host, slash, path = url.partition("/")
            host = "127.0.0.1" + host if host.startswith(":") else host
            port = "" if re.search(r":\d+$", host) else f":{PORT}"
            url = f"http://{host}{port}{slash}{path}"
        base = super().locate(url, source)
        path = base.path.rstrip("/").removesuffix("/v1")
        return base._replace(host=_LOOPBACK.get(base.host, base.host), path=path)

    def route(self) -> str:
        return "/api/chat"

    def body(self, prompt: Prompt) -> Json:
        options = given(num_predict=self.options.max_tokens, temperature=self.options.temperature)
        return _chat(self.model, prompt.text, options)

    def attempt(self, request: Request) -> Reply:
        overflow = _overflow("raise it with --param options.num_ctx=N, such as 16384")
        try:
            reply = super().attempt(request)
        except Failure as failure:
            raise overflow if _is_overflow(failure) else failure from None
        window = (self.params.get("options") or {}).get("num_ctx")
        if reply.input_tokens in ((window,) if window else DEFAULT_WINDOWS):  # cut to fit by an old server
            raise overflow
        return reply

    def read(self, document: Json) -> Completion:
        text, reason = document["message"].get("content") or "", document.get("done_reason")
        return Completion(text, reason, document.get("prompt_eval_count"), 0, document.get("eval_count"))


class OllamaAware(Provider):
    """An API that Ollama imitates, with no way to refuse a long prompt. Its own API is asked if it fit."""

    _is_ollama = False

    @abstractmethod
    def is_ollama(self, document: Json) -> bool:
        """Whether this reply bears Ollama's marks."""

    def decode(self, response: Response, document: Any) -> Reply:
        reply = super().decode(response, document)
        if self.is_ollama(document):
            self._is_ollama = True
        return reply

    def attempt(self, request: Request) -> Reply:
        reply = super().attempt(request)
        if self._is_ollama:
            self._check_fit(request.prompt)
        return reply

    def _check_fit(self, prompt: Prompt) -> None:
        """Costs one token, since the server has just read this prompt and still holds it."""
        native = self.address._replace(path=self.address.path.rpartition("/v1/")[0] + "/api/chat")
        body = to_bytes(dumps(_chat(self.model, prompt.text, {"num_predict": 1})))
        response = self.client.post(native.target, body)
        failure = error_in(response, parse(response.body))
        if failure and _is_overflow(failure):
            raise _overflow("raise OLLAMA_CONTEXT_LENGTH on the server, or use the ollama: adapter")
        if failure and failure.cause in (Cause.PASSING, Cause.RATE_LIMIT):
            raise failure  # any other error means that a gateway hides the native API
