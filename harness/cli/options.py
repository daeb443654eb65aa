"""Options that several commands share, and what they turn into. None means that one was not given."""

import json
import os
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable
from pathlib import Path
from typing import Any

from harness.models import ADAPTERS, is_data
from harness.models.base import Options
from harness.records import SEVERITIES, InputError
from harness.store.manifest import Gate
from harness.store.results import read_known
from harness.suite.load import Overrides
from harness.tasks import TASKS
from harness.tasks.exam import Exam

MODELS = ", ".join(adapter.usage for adapter in ADAPTERS.values())


def number(kind: Callable[[str], float], low: float, high: float) -> Callable[[str], float]:
    def parse(text: str) -> float:
        try:
            if low <= (value := kind(text)) <= high:
                return value
        except ValueError:
            pass
        raise ArgumentTypeError(f"must be a {'whole ' * (kind is int)}number from {low:,} to {high:,}")

    return parse


def folders(patterns: list[Path]) -> list[Path]:
    """Windows hands a pattern such as shard-* over as it is."""
    from glob import glob

    found: list[Path] = []
    for pattern in patterns:
        matches = [] if pattern.exists() else sorted(glob(str(pattern)))  # noqa: PTH207 (it may be absolute)
        found += map(Path, matches) if matches else [pattern]
    return found


def add_suite(parser: ArgumentParser, required: bool = True) -> None:
    group = parser.add_argument_group("the suite")
    group.add_argument("--cases", type=Path, metavar="FILE", required=required, help="such as cases/orders.jsonl")
    group.add_argument("--key", type=Path, metavar="FILE", help="default: ../answer_keys/NAME.jsonl")
    group.add_argument("--catalog", type=Path, metavar="FILE", help="default: ../catalogs/NAME.csv, .tsv or .xlsx")
    group.add_argument("--prompt", type=Path, metavar="FILE", help="default: NAME.prompt.md, else the task's own")
    group.add_argument("--task", choices=TASKS, help="default: the suite's setting, else orders")
    group.add_argument("--encoding", help="of the catalog, such as cp949; default: Unicode")


def overrides(args: Namespace) -> Overrides:
    settings = {name: value for name in ("task", "encoding") if (value := getattr(args, name))}
    return Overrides(args.key, args.catalog, args.prompt, settings)


def load_exam(args: Namespace) -> Exam:
    return Exam.load(args.cases, overrides(args))


def default_model(exam: Exam) -> str:
    """The model for when --model is not given."""
    if spec := os.environ.get("HARNESS_MODEL"):
        return spec
    settings = exam.suite.paths.settings
    if not (spec := str(exam.suite.settings.get("model", "")).strip()):
        raise InputError(f"no model is named; pass --model, set HARNESS_MODEL, or set model in {settings} ({MODELS})")
    if not is_data(spec):
        raise InputError(f"{settings}: a suite cannot name a command, plug-in or URL; pass it with --model")
    file = spec.removeprefix("replay:")
    return spec if file == spec else f"replay:{(settings.parent / file).as_posix()}"


def add_calls(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("calls")
    add = group.add_argument
    add("--base-url", metavar="URL", help="of a server that speaks the model's API")
    add("--body", metavar="JSON", help='what to POST to your own service, such as {"text": "{{input}}"}')
    add("--max-tokens", type=number(int, 1, 10**7), metavar="N", help="limit on each reply")
    add("--temperature", type=number(float, 0, 100), metavar="T", help="default: the provider's")
    add("--param", action="append", metavar="KEY=JSON", help="any other field of the request")
    add("--concurrency", type=number(int, 1, 1024), metavar="N", help="calls in flight (default: by adapter)")
    add("--timeout", type=number(float, 0.001, 86400), metavar="S", default=120, help="for each call (default 120)")
    add("--retries", type=number(int, 0, 100), metavar="N", default=3, help="after a failed try (default 3)")


def _parameter(text: str) -> tuple[str, Any]:
    name, equals, value = text.partition("=")
    if not (name and equals):
        raise InputError("--param must be KEY=VALUE, such as seed=7")
    try:
        return name, json.loads(value, parse_constant=str)
    except ValueError:
        return name, value


def call_options(args: Namespace, exam: Exam) -> Options:
    params = dict(map(_parameter, args.param)) if args.param else None
    return Options(
        exam.task.baseline,
        args.base_url,
        args.body,
        args.max_tokens,
        args.temperature,
        params,
        args.timeout,
        args.retries,
        reply_fields=exam.task.reply_fields(),
    )


def add_grader(parser: ArgumentParser, judge: bool = True) -> None:
    group = parser.add_argument_group("grading")
    group.add_argument("--grader", metavar="FILE.py:FUNCTION", help="your own, which is examined too; or builtin")
    if judge:
        group.add_argument("--judge", metavar="MODEL", help="a second opinion, which changes no grade")
        group.add_argument("--second-reader", metavar="MODEL", help="answers cases blind, as a witness against the key")


def add_gate(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("the verdict").add_argument
    add("--out", type=Path, metavar="DIR", help="a new folder (default: one under reports/)")
    add("--fail-on", choices=SEVERITIES, help="the mildest error that fails the run (default critical)")
    add("--min-settled", type=number(float, 0, 100), metavar="PERCENT", help="without asking (default 50)")
    add("--max-missed", type=number(float, 0, 100), metavar="PERCENT", help="of the key's lines left out (default 5)")
    add("--known", type=Path, metavar="FILE", help="an earlier run's known.jsonl: those findings only warn")
    add("--prices", type=_prices, metavar="IN,OUT[,CACHED]", help="per million tokens, to show the cost")


def _prices(text: str) -> list[float]:
    prices = [number(float, 0, 10**9)(price) for price in text.split(",")]
    if len(prices) not in (2, 3):
        raise ArgumentTypeError("must be two or three prices, such as 2.5,10 or 2.5,10,0.25")
    return [*prices, prices[0]][:3]


def gate(args: Namespace, earlier: Gate) -> Gate:
    known = read_known(args.known) if args.known else None
    given = Gate(args.fail_on, args.min_settled, known, args.prices, args.max_missed)
    return earlier._replace(**{name: value for name, value in given._asdict().items() if value is not None})
