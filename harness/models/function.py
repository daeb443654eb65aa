"""`python:FILE.py:FUNCTION`, or from Python any function: the user's own pipeline."""

from time import monotonic

from harness.models import ModelSpec, name_of_function
from harness.models.base import CallOptions, Model, Request
from harness.models.limits import too_slow
from harness.models.plugin import open_function
from harness.models.user_code import PluginError
from harness.records import Reply


class Function(Model):
    own_catalog = keeps_state = True
    concurrency = 1  # the function may not be thread-safe

    def __init__(self, spec: ModelSpec, options: CallOptions) -> None:
        self.name = f"python:{name_of_function(spec) if callable(spec) else spec}"
        self._function, self._timeout = open_function(spec), options.timeout

    def ask(self, request: Request) -> Reply:
        began = monotonic()
        try:
            reply = Reply(self._function.call("answer", [request.text, request.case.visible()], self._timeout))
        except PluginError as error:
            reply = Reply("", "failed", str(error))
        except TimeoutError:
            reply = Reply("", "failed", too_slow(self._timeout))
        return reply._replace(seconds=monotonic() - began)
