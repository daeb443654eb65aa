"""Model adapters. Each is one module and one line below, and is imported only when it is named."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from harness.files import resolve_name
from harness.models.base import CallOptions, Model
from harness.records import InputError, Json, hint

ModelSpec = str | Callable[[str, Json], Any]  # as --model takes it, or a function of the prompt and the case


class Adapter(NamedTuple):
    usage: str
    builder: str  # MODULE:CLASS, called with what follows the colon and the CallOptions
    is_data: bool = True
    is_remote: bool = True


ADAPTERS = {
    "baseline": Adapter("baseline", "harness.models.baseline:Baseline", is_remote=False),
    "replay": Adapter("replay:FILE", "harness.models.replay:Replay", is_remote=False),
    "openai": Adapter("openai:NAME", "harness.models.openai:OpenAI"),
    "openai-responses": Adapter("openai-responses:NAME", "harness.models.responses:Responses"),
    "anthropic": Adapter("anthropic:NAME", "harness.models.anthropic:Anthropic"),
    "gemini": Adapter("gemini:NAME", "harness.models.gemini:Gemini"),
    "ollama": Adapter("ollama:NAME", "harness.models.ollama:Ollama"),
    "command": Adapter("command:CMD", "harness.models.command:Command", is_data=False, is_remote=False),
    "python": Adapter("python:FILE.py:FUNCTION", "harness.models.function:Function", is_data=False, is_remote=False),
    "http": Adapter("http://HOST/PATH", "harness.models.service:Service", is_data=False),
    "https": Adapter("https://HOST/PATH", "harness.models.service:SecureService", is_data=False),
}


def name_of_function(function: Callable[..., Any]) -> str:
    while isinstance(function, partial):
        function = function.func
    named = function if hasattr(function, "__qualname__") else type(function)
    return f"{named.__module__}:{named.__qualname__}"


def _split(spec: ModelSpec) -> tuple[str, str]:
    """The adapter's name, and what follows its colon."""
    kind, _, argument = ("python" if callable(spec) else spec).partition(":")
    return kind.strip().lower(), argument.strip()


def is_data(spec: str) -> bool:
    """Whether a file may name this model: it runs no code and chooses no address."""
    adapter = ADAPTERS.get(_split(spec)[0])
    return adapter is None or adapter.is_data


def options_beside(main: ModelSpec | None, spec: ModelSpec, options: CallOptions) -> CallOptions:
    """For a judge or reviewer. One API's address and parameters are not another's, whose key must not go there."""
    main_kind, _ = _split(main or spec)
    kind, _ = _split(spec)
    if kind != main_kind and main_kind in ADAPTERS and ADAPTERS[main_kind].is_remote:
        return options._replace(base_url=None, temperature=None, params=None)
    return options


def find_adapter(spec: str) -> tuple[Adapter, str]:
    """The adapter that a spec names, and what follows its colon."""
    kind, argument = _split(spec)
    if kind not in ADAPTERS:
        # Only the first word is shown: the rest may be a command line with a token in it.
        word = kind.partition(" ")[0]
        usages = ", ".join(adapter.usage for adapter in ADAPTERS.values())
        advice = hint(word, ADAPTERS)
        guess = f"{advice} " if advice.endswith("?") else ""
        raise InputError(f'unknown model "{word}"; {guess}--model takes one of: {usages}')
    adapter = ADAPTERS[kind]
    if bool(argument) != (":" in adapter.usage):
        raise InputError(f"write this model as {adapter.usage}")
    return adapter, argument


def open_model(spec: ModelSpec, options: CallOptions) -> Model:
    adapter, argument = (ADAPTERS["python"], spec) if callable(spec) else find_adapter(spec)
    model: Model = resolve_name(adapter.builder)(argument, options)
    return model
