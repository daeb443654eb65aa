"""`baseline`: the task's own rule-based reader."""

from harness.models.base import CallOptions, Model, Request
from harness.records import BASELINE, Case, Facts, InputError, Reply


class Baseline(Model):
    name = BASELINE
    remark = Facts("baseline")
    instant = True

    def __init__(self, _: str, options: CallOptions) -> None:
        if options.baseline is None:
            raise InputError("this task has no baseline; name a model with --model")
        self._read = options.baseline

    def ask(self, request: Request) -> Reply:
        return Reply(self._read(Case(id="", **request.case.visible())))
