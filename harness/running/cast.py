"""Which model takes which step."""

from collections.abc import Mapping
from pathlib import PureWindowsPath

from harness.models import open_model
from harness.models.base import Model, Options
from harness.records import Step

Cast = Mapping[Step, Model]


def cast(spec: str | None, reviewer: str | None, judge: str | None, options: Options) -> Cast:
    models: dict[Step, Model] = {}
    if spec:
        models["draft"] = models["review"] = models["answer"] = open_model(spec, options)
    if reviewer:
        models["review"] = open_model(reviewer, _options_beside(spec, reviewer, options))
    if judge:
        models["judge"] = open_model(judge, _options_beside(spec, judge, options))
    return models


def _options_beside(main: str | None, spec: str, options: Options) -> Options:
    """One API's address and parameters are not another's: its key must not go to that address."""
    adapter = (main or spec).partition(":")[0].lower()
    if adapter in (spec.partition(":")[0].lower(), "baseline", "replay", "command", "python"):
        return options
    return options._replace(base_url=None, temperature=None, params=None)


def grader_name(spec: str | None) -> str | None:
    """A plug-in's name without its folder, which differs between machines."""
    return spec and PureWindowsPath(spec).name
