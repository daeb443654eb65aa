"""Model adapters. Each is one module and one line below, and is imported only when it is named."""

from importlib import import_module
from typing import NamedTuple

from harness.models.base import Model, Options
from harness.records import InputError, hint


class Adapter(NamedTuple):
    usage: str
    builder: str  # MODULE.CLASS in this package, called with what follows the colon and the Options
    is_data: bool = True
    is_remote: bool = True


ADAPTERS = {
    "baseline": Adapter("baseline", "baseline.Baseline", is_remote=False),
    "replay": Adapter("replay:FILE", "replay.Replay", is_remote=False),
    "openai": Adapter("openai:NAME", "openai.OpenAI"),
    "anthropic": Adapter("anthropic:NAME", "anthropic.Anthropic"),
    "gemini": Adapter("gemini:NAME", "gemini.Gemini"),
    "ollama": Adapter("ollama:NAME", "ollama.Ollama"),
    "command": Adapter("command:CMD", "command.Command", is_data=False, is_remote=False),
    "python": Adapter("python:FILE.py:FUNCTION", "function.Function", is_data=False, is_remote=False),
    "http": Adapter("http://HOST/PATH", "service.Service", is_data=False),
    "https": Adapter("https://HOST/PATH", "service.SecureService", is_data=False),
}


def _split(spec: str) -> tuple[str, str]:
    kind, _, argument = spec.partition(":")
    return kind.strip().lower(), argument.strip()


def is_data(spec: str) -> bool:
    """Whether a file may name this model: it runs no code and chooses no address."""
    adapter = ADAPTERS.get(_split(spec)[0])
    return adapter is None or adapter.is_data


def options_beside(main: str | None, spec: str, options: Options) -> Options:
    """For a judge or reviewer. One API's address and parameters are not another's, whose key must not go there."""
    kind = _split(main or spec)[0]
    if kind == _split(spec)[0] or not (kind in ADAPTERS and ADAPTERS[kind].is_remote):
        return options
    return options._replace(base_url=None, temperature=None, params=None)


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


def open_model(spec: str, options: Options) -> Model:
    adapter, argument = find_adapter(spec)
    module, _, builder = adapter.builder.partition(".")
    model: Model = getattr(import_module(f"{__name__}.{module}"), builder)(argument, options)
    return model
