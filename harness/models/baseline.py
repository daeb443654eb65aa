"""`baseline`: the task's own rule-based reader."""

from harness.models.base import Model, Options, Request
from harness.records import Case, Reply


class Baseline(Model):
    name = "baseline"
    remark = "The baseline is no language model: it is a built-in reader that follows fixed rules."
    instant = True

    def __init__(self, _: str, options: Options) -> None:
        self._read = options.baseline

    def ask(self, request: Request) -> Reply:
        return Reply(self._read(Case(id="", **request.case.visible())))
