"""`python:FILE.py:FUNCTION`: the user's own pipeline, called in this process."""

from collections.abc import Coroutine
from copy import deepcopy
from threading import Lock, Thread
from time import monotonic
from typing import Any

from harness.files import to_bytes
from harness.models.base import Model, Options, Request, as_text
from harness.models.limits import MAX_REPLY_BYTES, TOO_LARGE, too_slow, within
from harness.models.plugin import describe, load_function
from harness.models.secrets import Secrets, environment_secrets
from harness.records import Reply


class Function(Model):
    own_catalog = True
    concurrency = 1  # the function may not be thread-safe

    def __init__(self, spec: str, options: Options) -> None:
        self.name = f"python:{spec}"
        self._function, self._timeout = load_function(spec), options.timeout
        self._secrets = Secrets(environment_secrets())  # after the import, which may have loaded a .env file
        self._loop: Any = None
        self._loop_lock = Lock()

    def ask(self, request: Request) -> Reply:
        began = monotonic()
        try:
            reply = within(self._timeout, lambda: self._call(request))
        except TimeoutError:
            reply = Reply("", "failed", too_slow(self._timeout))
        return reply._replace(seconds=monotonic() - began)

    def _call(self, request: Request) -> Reply:
        try:
            value = self._function(request.prompt.text, deepcopy(request.case.visible()))
            if isinstance(value, Coroutine):
                value = self._await(value)
        except BaseException as error:  # sys.exit() too: it must not end the run
            return Reply("", "failed", f"the function raised {describe(error)}")
        try:
            text = as_text(value)
        except (TypeError, ValueError, RecursionError):
            return Reply("", "failed", f"the function returned a {type(value).__name__}; return text or JSON")
        if value is None:
            return Reply("", "failed", "the function returned None; return the reply")
        if len(to_bytes(text)) > MAX_REPLY_BYTES:
            return Reply("", "failed", TOO_LARGE)
        return Reply(self._secrets.scrub(text))

    def _await(self, coroutine: Coroutine[Any, Any, Any]) -> Any:
        """All calls share one event loop, since an async client stays bound to the first that it meets."""
        import asyncio

        with self._loop_lock:
            if self._loop is None:
                self._loop = asyncio.new_event_loop()
                Thread(target=self._loop.run_forever, daemon=True).start()
        return asyncio.run_coroutine_threadsafe(coroutine, self._loop).result()
