"""Which model takes which step."""

from collections.abc import Mapping
from pathlib import PureWindowsPath

from harness.models import open_model, options_beside
from harness.models.base import Model, Options
from harness.records import BUILT_IN, InputError, Step

Cast = Mapping[Step, Model]


def cast(
    spec: str | None, reviewer: str | None, judge: str | None, second_reader: str | None, options: Options
) -> Cast:
    models: dict[Step, Model] = {}
    if spec:
        models["draft"] = models["review"] = models["answer"] = open_model(spec, options)
    if reviewer:
        models["review"] = open_model(reviewer, options_beside(spec, reviewer, options))
    if judge:
        models["judge"] = open_model(judge, options_beside(spec, judge, options))
    if second_reader:
        models["second_reader"] = open_model(second_reader, options_beside(spec, second_reader, options))
    return models


def require_grader(stored: str | None, named: str | None) -> None:
    if stored and not named:
        raise InputError(
            f"this run was graded by {stored}, and a run folder cannot choose code; "
            f"name --grader again, or pass --grader {BUILT_IN}"
        )


def grader_name(spec: str | None) -> str | None:
    """A plug-in's name without its folder, which differs between machines."""
    return None if spec in (None, BUILT_IN) else PureWindowsPath(str(spec)).name
