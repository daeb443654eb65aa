"""An exam for a language model, and an exam for the exam.

report = harness.run("cases/orders.jsonl", model=my_function)
assert report.verdict == "pass", str(report)
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from harness.records import InputError
from harness.version import __version__

if TYPE_CHECKING:
    from harness.api.checks import CheckReport, check
    from harness.api.comparisons import ComparisonReport, compare
    from harness.api.hunts import HuntReport, hunt
    from harness.api.runs import Report, dry_run, run
    from harness.api.saved_runs import load, merge, regrade

_MODULES = {
    "runs": ("Report", "dry_run", "run"),
    "saved_runs": ("load", "merge", "regrade"),
    "checks": ("CheckReport", "check"),
    "comparisons": ("ComparisonReport", "compare"),
    "hunts": ("HuntReport", "hunt"),
}
__all__ = [
    "CheckReport",
    "ComparisonReport",
    "HuntReport",
    "InputError",
    "Report",
    "__version__",
    "check",
    "compare",
    "dry_run",
    "hunt",
    "load",
    "merge",
    "regrade",
    "run",
]


def __getattr__(name: str) -> Any:
    """Each part is imported when it is first used, which is most of why a small exam is quick."""
    for module, names in _MODULES.items():
        if name in names:
            return getattr(import_module(f"harness.api.{module}"), name)
    raise AttributeError(f"module 'harness' has no attribute '{name}'")
