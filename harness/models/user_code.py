"""Calling the user's own function. What comes out is plain JSON and holds no secret."""

from collections.abc import Callable, Coroutine
from copy import deepcopy
from pathlib import Path
from threading import Lock, Thread
from typing import Any

from harness.files import dumps, to_bytes
from harness.models.base import as_text
from harness.models.limits import MAX_REPLY_BYTES, TOO_LARGE, within
from harness.models.secrets import user_secrets
from harness.records import SEVERITIES, Json


class PluginError(Exception):
    """What the user's code did in place of its job. It holds no secret."""


class UserFunction:
    _loop: Any = None
    _loop_lock = Lock()

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function
        self._secrets = user_secrets()  # after its import, which may have loaded a .env file

    def answer(self, prompt: str, case: Json) -> str:
        """Call it as a model."""
        value = self._call("function", prompt, case)
        if value is None:
            raise PluginError("the function returned None; return the reply")
        try:
            text = as_text(value)
        except (TypeError, ValueError, RecursionError):
            raise PluginError(f"the function returned a {type(value).__name__}; return text or JSON") from None
        if len(to_bytes(text)) > MAX_REPLY_BYTES:
            raise PluginError(TOO_LARGE)
        return self._secrets.scrub(text, prompt)

    def grade(self, case: Json, key: Json, reply: str) -> list[dict[str, str]]:
        """Call it as a grader. Each finding has a "severity", "kind", "detail" and "sku"; all but one may be empty."""
        given = dumps([case, key]) + reply
        returned = self._call("grader", case, key, reply)
        if not isinstance(returned, list | tuple) or not all(map(_is_finding, returned)):
            raise PluginError(
                f"the grader returned {self._secrets.quote(repr(returned))}, not a list of "
                f'{{"severity": …, "detail": …}} with a severity of {", ".join(SEVERITIES)}'
            )
        return [
            {
                "severity": one["severity"],
                "kind": self._secrets.scrub(str(one.get("kind") or ""), given),
                "sku": self._secrets.scrub(str(one.get("sku") or ""), given),
                "detail": self._secrets.scrub_prose(str(one.get("detail", "")), given),
            }
            for one in returned
        ]

    def _call(self, role: str, *arguments: Any) -> Any:
        try:
            value = self._function(*arguments)
            return self._await(value) if isinstance(value, Coroutine) else value
        except BaseException as error:  # sys.exit() too: it must not end the run
            raise PluginError(f"the {role} raised {describe(error)}") from None

    def _await(self, coroutine: Coroutine[Any, Any, Any]) -> Any:
        """All calls share one event loop, since an async client stays bound to the first that it meets."""
        import asyncio

        with self._loop_lock:
            if UserFunction._loop is None:
                UserFunction._loop = asyncio.new_event_loop()
                Thread(target=self._loop.run_forever, daemon=True).start()
        return asyncio.run_coroutine_threadsafe(coroutine, self._loop).result()


class InProcess:
    """A function that was handed over from Python, behind the same call as a plug-in."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = UserFunction(function)

    def call(self, job: str, arguments: list[Any], timeout: float) -> Any:
        """Raises PluginError or TimeoutError."""
        return within(timeout, lambda: getattr(self._function, job)(*deepcopy(arguments)))


def describe(error: BaseException) -> str:
    """What the user's code raised, and where, in one line that holds no secret."""
    import traceback

    frame = traceback.extract_tb(error.__traceback__)[-1]
    what = user_secrets().quote(f"{type(error).__name__}: {error}")
    if isinstance(error, SyntaxError):  # it names its own place
        return what
    return f"{what} ({Path(frame.filename).name}, line {frame.lineno})"


def _is_finding(value: Any) -> bool:
    return isinstance(value, dict) and value.get("severity") in SEVERITIES
