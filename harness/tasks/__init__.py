"""The kinds of job that a model can be examined on. A new one is a `Task` and a line here."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from harness.tasks.base import Task

TASKS = {
    "orders": "harness.tasks.orders.task:Orders",
    "labels": "harness.tasks.labels.task:Labels",
    "summaries": "harness.tasks.summaries.task:Summaries",
}
DEFAULT_TASK = "orders"


def find_task(name: str) -> "type[Task[Any, Any]]":
    module, _, attribute = TASKS[name].partition(":")
    task: type[Task[Any, Any]] = getattr(import_module(module), attribute)
    return task
