"""`ollama:NAME`, and the guard against Ollama's habit of dropping the start of a long prompt in silence."""

import re
from abc import abstractmethod
from collections.abc import Sequence
from typing import Any, ClassVar

from harness.files import dumps, to_bytes
from harness.models.address import Address
from harness.models.base import Request
from harness.models.failures import Cause, Failure, Response, error_in, parse
from harness.models.provider import Completion, Provider, given
from harness.models.tool_calls import arguments_object, calls_in, declared
from harness.models.turns import from_native, to_native
from harness.records import Finish, Json, Message, Reply

PORT = 11434
KNOWS_TRUNCATE = (0, 12, 6)  # the first version that does
DEFAULT_WINDOWS = (2048, 4096)  # of older ones
_PADDING = "\n\nand so on" * 4  # makes any prompt some tokens longer
_LOOPBACK = {"0.0.0.0": "127.0.0.1", "::": "::1"}  # OLLAMA_HOST is also the server's bind address


def _extended(messages: Sequence[Message], text: str) -> list[Message]:
    *earlier, last = messages
    return [*earlier, last._replace(own=last.own + text)]


def _message(message: Message) -> Json:
    """Ollama matches a result to its call by the tool's name, and needs no ids."""
    sent = given(role=message.role, content=message.text or None, thinking=from_native(Ollama.kind, message))
    if message.role == "tool":
        return sent | {"tool_name": message.tool_calls[0]["name"]}
    calls = [{"function": {"name": call["name"], "arguments": arguments_object(call)}} for call in message.tool_calls]
    return sent | given(tool_calls=calls or None)


def _chat_body(model: str, messages: Sequence[Message], tools: Sequence[Json], options: Json) -> Json:
    """With these two flags a long prompt is an error, and a reply that fills the window ends as cut."""
    functions = [{"type": "function", "function": declared(tool, "parameters")} for tool in tools]
    sent = given(messages=list(map(_message, messages)), tools=functions or None)
    flags = {"stream": False, "truncate": False, "shift": False}
    return {"model": model, **sent, **flags, "options": options}


def _is_overflow(failure: Failure) -> bool:
    return "context" in failure.said and "exceed" in failure.said


def _overflow(fix: str) -> Failure:
    return Failure(Cause.REJECTED, "the prompt is longer than Ollama's context window", fix=fix)


def _count_tokens(provider: Provider, target: str, body: Json) -> int | None:
    """How many tokens of this prompt the server reads. None: it refuses the prompt as too long.

    It costs one token, since the server has just read the start of the prompt and still holds it.
    """
    response = provider.client.post(target, to_bytes(dumps(body)))
    document = parse(response.body)
    if failure := error_in(response, document):
        if _is_overflow(failure):
            return None
        if failure.cause in (Cause.PASSING, Cause.RATE_LIMIT):
            raise failure  # any other error means that a gateway hides the native API
    return document.get("prompt_eval_count", 0) if isinstance(document, dict) else 0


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

    def body(self, messages: Sequence[Message], tools: Sequence[Json]) -> Json:
        options = given(num_predict=self.options.max_tokens, temperature=self.options.temperature)
        return _chat_body(self.model, messages, tools, options)

    def attempt(self, request: Request) -> Reply:
        overflow = _overflow("raise it with --param options.num_ctx=N, such as 16384")
        try:
            reply = super().attempt(request)
        except Failure as failure:
            if _is_overflow(failure):
                raise overflow from None
            raise
        if self._was_cut(request, reply):
            raise overflow
        return reply

    def _was_cut(self, request: Request, reply: Reply) -> bool:
        """Only an old server cuts a prompt to fill its window, and it then reads no more of a longer one."""
        options = self.params.get("options") or {}
        windows = (options["num_ctx"],) if options.get("num_ctx") else DEFAULT_WINDOWS
        if reply.input_tokens not in windows or self._version() >= KNOWS_TRUNCATE:
            return False
        padded = _extended(request.messages, _PADDING)
        longer = self.params | _chat_body(self.model, padded, request.tools, options | {"num_predict": 1})
        tokens = _count_tokens(self, self.address.target, longer)
        return tokens is not None and tokens <= reply.input_tokens

    def _version(self) -> tuple[int, ...]:
        """Empty if a gateway hides it."""
        address = self.address._replace(path=self.address.path.removesuffix("chat") + "version")
        found = re.search(rb'"version":\s*"(\d+)\.(\d+)\.(\d+)', self.client.get(address.target).body)
        return tuple(map(int, found.groups())) if found else ()

    def read(self, document: Json) -> Completion:
        message = document["message"]
        return Completion(
            message.get("content") or "",
            document.get("done_reason"),
            document.get("prompt_eval_count"),
            0,
            document.get("eval_count"),
            tool_calls=calls_in(message),
            native=to_native(self.kind, message.get("thinking")),
        )


class OllamaAware(Provider):
    """An API that Ollama imitates, with no way to refuse a long prompt. Its own API is asked if it fit."""

    _is_ollama = False

    @abstractmethod
    def is_ollama(self, document: Json) -> bool:
        """Whether this reply bears Ollama's marks."""

    def decode(self, request: Request, response: Response, document: Any) -> Reply:
        reply = super().decode(request, response, document)
        if self.is_ollama(document):
            self._is_ollama = True
        return reply

    def attempt(self, request: Request) -> Reply:
        reply = super().attempt(request)
        if self._is_ollama:
            self._check_fit(request, reply)
        return reply

    def _check_fit(self, request: Request, reply: Reply) -> None:
        """The reply must fit too, or the start of the prompt was dropped while it was written."""
        native = self.address._replace(path=self.address.path.rpartition("/v1/")[0] + "/api/chat")
        said = reply.text + "".join(map(dumps, reply.tool_calls))
        both = _chat_body(
            self.model, _extended(request.messages, f"\nReply: {said}"), request.tools, {"num_predict": 1}
        )
        tokens = _count_tokens(self, native.target, both)
        was_cut = tokens == reply.input_tokens and tokens in DEFAULT_WINDOWS  # by an old server, both times
        if tokens is None or was_cut:
            raise _overflow("raise OLLAMA_CONTEXT_LENGTH on the server, or use the ollama: adapter")
