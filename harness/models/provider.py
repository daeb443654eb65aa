"""What the providers' APIs share. An adapter adds its address, its request and its reply."""

import os
from abc import abstractmethod
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, ClassVar, NamedTuple

from harness.files import digest, dumps, to_bytes
from harness.models.address import Address
from harness.models.base import CallOptions, Request
from harness.models.credentials import credentials_in, read_secret, suspects_in
from harness.models.failures import Cause, Failure, Response
from harness.models.remote import Remote
from harness.records import Finish, InputError, Json, Message, Reply, Role

_SLOT = os.urandom(16).hex()  # stands for a case's own text, and is in nobody's prompt
_MAKERS = {
    "gpt": "openai",
    "claude": "anthropic",
    "gemini": "google",
    "gemma": "google",
    "deepseek": "deepseek",
    "qwen": "alibaba",
    "llama": "meta",
    "mistral": "mistral",
}


class Completion(NamedTuple):
    """A provider's reply, in its own terms."""

    text: str
    reason: str | None
    input_tokens: int | None
    cached_tokens: int | None
    output_tokens: int | None
    cache_write_tokens: int | None = 0
    tool_calls: tuple[Json, ...] = ()
    native: str = ""


class Provider(Remote):
    kind: ClassVar[str]
    home: ClassVar[str]  # the base URL unless the user names another
    url_variable: str
    key_variables: tuple[str, ...]
    finishes: ClassVar[dict[str, Finish]]  # what its finish reasons mean
    calling: ClassVar[tuple[str, ...]] = ()  # those that promise a tool call
    needs_key: ClassVar[bool] = True  # at home; other servers may do without
    cut_fix: ClassVar[str] = "raise --max-tokens"
    takes_tools = True

    def __init__(self, model: str, options: CallOptions) -> None:
        self.model, self.name = model, f"{self.kind}:{model}"
        self.vendor = next((maker for word, maker in _MAKERS.items() if word in model.lower()), self.vendor)
        source = "--base-url" if options.base_url else self.url_variable
        url = options.base_url or os.environ.get(self.url_variable, "").strip() or self.home
        base = self.locate(url, source)
        home = Address.parse(self.home, source)
        self.hosted, self.elsewhere = base.host == home.host, base.origin != home.origin
        key, self.key_source = read_secret(*self.key_variables), self.key_variables[0]
        if self.needs_key and self.hosted and not key:
            raise InputError(f"{self.name} needs a key: set {self.key_source}, or --base-url for a local server")
        self.params = _params(options.params or {})
        credentials, suspects = [key, *credentials_in(self.params)], suspects_in(self.params)
        super().__init__(base.below(self.route()), self.headers(key), options, credentials, suspects)
        self.server = digest([self.address.origin, self.address.target])
        self.reframe()

    def reframe(self) -> None:
        """Forget the encoded requests, because `body` has changed."""
        self._frames = lru_cache(32)(self._frame)

    def locate(self, url: str, source: str) -> Address:
        return Address.parse(url, source)

    @abstractmethod
    def route(self) -> str: ...

    def headers(self, key: str) -> dict[str, str]:
        return {"Authorization": f"Bearer {key}"} if key else {}

    @abstractmethod
    def body(self, messages: Sequence[Message], tools: Sequence[Json]) -> Json:
        """The request. Fields that are None are left out."""

    @abstractmethod
    def read(self, document: Json) -> Completion:
        """May trust the document's shape: a wrong one is caught."""

    def encode(self, request: Request) -> bytes:
        shape, texts = [], {}
        for at, (role, own, shared, tool_calls, native) in enumerate(request.messages):
            if request.tools or tool_calls or native or own.isspace():
                return self._encoded([self.unscrubbed(message) for message in request.messages], request.tools)
            shape.append((role, shared, bool(own)))
            texts[b"%d" % at] = to_bytes(dumps(own)[1:-1])
        return self._frames(*shape) % texts

    def _frame(self, *shape: tuple[Role, str, bool]) -> bytes:
        """A request with `%(0)b` for the first message's own text, and so on. A long catalog is encoded only once."""
        slots = [
            Message(role, f"{_SLOT}({at})b" if has_own else "", shared)
            for at, (role, shared, has_own) in enumerate(shape)
        ]
        return self._encoded(slots, ()).replace(b"%", b"%%").replace(_SLOT.encode(), b"%")

    def _encoded(self, messages: Sequence[Message], tools: Sequence[Json]) -> bytes:
        return to_bytes(dumps(given(**_overlay(self.body(messages, tools), self.params))))

    def decode(self, request: Request, response: Response, document: Any) -> Reply:
        try:
            completion = self.read(document)
            finish, error = self._finish(completion)
            return Reply(
                completion.text,
                finish,
                error,
                input_tokens=int(completion.input_tokens or 0),
                cached_tokens=int(completion.cached_tokens or 0),
                output_tokens=int(completion.output_tokens or 0),
                cache_write_tokens=int(completion.cache_write_tokens or 0),
                tool_calls=completion.tool_calls,
                native=completion.native,
            )
        except (LookupError, TypeError, AttributeError, ValueError, OverflowError):
            said = response.body.decode(errors="replace")
            fix = f"check that the URL serves the {self.kind} API"
            raise Failure(Cause.PASSING, "the response holds no reply", said, fix) from None

    def _finish(self, completion: Completion) -> tuple[Finish, str]:
        reason, empty = completion.reason, not completion.text.strip() and not completion.tool_calls
        finish = self.finishes.get(reason or "")
        if reason in self.calling:
            finish = "stop" if completion.tool_calls else "failed"
        limit = self.options.max_tokens
        if completion.tool_calls and finish == "stop" and limit and (completion.output_tokens or 0) >= limit:
            finish = "length"  # Ollama's imitations give the reason for a call also where the limit cut off the next.
        if finish == "stop" or (finish is None and empty):
            return "stop", f"the reply is empty; if the model thinks first, {self.cut_fix}" if empty else ""
        ending = f'finish reason "{self.secrets.quote(reason)}"' if reason else "no finish reason"
        if finish == "length":
            where = "before any text came (thinking counts too)" if empty else "before the reply ended"
            return finish, f"the token limit was reached {where}: {ending}; {self.cut_fix}"
        if finish == "refused":
            return finish, f"the provider refused to answer: {ending}"
        if finish == "failed":
            return finish, f"the provider gave up on the reply: {ending}"
        return "length", f"the reply may be cut: {ending}; if it is, {self.cut_fix}"


def _params(params: Json) -> Json:
    """`options.seed=1` means `options={"seed": 1}`."""
    nested: Json = {}
    for path, value in params.items():
        for name in reversed(path.split(".")):
            value = {name: value}
        nested = _overlay(nested, value)
    if nested.get("stream"):
        raise InputError("--param stream is not supported: replies are read whole; leave it out")
    if nested.keys() & {"model", "messages", "contents", "input"}:
        raise InputError("--param cannot replace the model or the prompt; use --model or --prompt")
    return nested


def _overlay(base: Json, over: Json) -> Json:
    merged = dict(base)
    for name, value in over.items():
        both = isinstance(value, dict) and isinstance(base.get(name), dict)
        merged[name] = _overlay(base[name], value) if both else value
    return merged


def given(**fields: Any) -> Json:
    """The fields that the user set. Servers reject even a null for a parameter that they lack."""
    return {name: value for name, value in fields.items() if value not in (None, {})}
