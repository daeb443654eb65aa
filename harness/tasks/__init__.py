"""The kinds of job that a model can be examined on. A new one is a `Task` and a line here."""

TASKS = {
    "orders": "harness.tasks.orders.task:Orders",
    "labels": "harness.tasks.labels.task:Labels",
    "summaries": "harness.tasks.summaries.task:Summaries",
}
DEFAULT_TASK = "orders"
