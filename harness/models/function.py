"""`python:FILE.py:FUNCTION`: the user's own pipeline."""

from time import monotonic

from harness.models.base import Model, Options, Request
from harness.models.limits import too_slow
from harness.models.plugin import Plugin
from harness.models.user_code import PluginError
from harness.records import Reply


class Function(Model):
    own_catalog = True
    concurrency = 1  # the function may not be thread-safe

    def __init__(self, spec: str, options: Options) -> None:
        self.name = f"python:{spec}"
        self._plugin, self._timeout = Plugin(spec), options.timeout

    def ask(self, request: Request) -> Reply:
        began = monotonic()
        try:
            reply = Reply(self._plugin.call("answer", [request.prompt.text, request.case.visible()], self._timeout))
        except PluginError as error:
            reply = Reply("", "failed", str(error))
        except TimeoutError:
            reply = Reply("", "failed", too_slow(self._timeout))
        return reply._replace(seconds=monotonic() - began)
