"""Which of a run's options its folder can supply again, and which the user must."""

from harness.models import is_data
from harness.models.secrets import HIDDEN
from harness.store.manifest import Plan

RECALLED = (
    "reviewer",
    "judge",
    "second_reader",
    "repeat",
    "only",
    "tag",
    "shard",
    "max_tokens",
    "temperature",
    "param",
)


def must_be_named(plan: Plan) -> list[str]:
    """The options that a run folder cannot supply: it is data, and so chooses no code and no address."""
    models = [
        name for name in ("model", "reviewer", "judge", "second_reader") if not is_data(getattr(plan, name) or "")
    ]
    hidden = ["param"] if any(param.startswith(HIDDEN) for param in plan.param or ()) else []
    return models + [name for name in ("base_url", "body", "grader") if getattr(plan, name)] + hidden
