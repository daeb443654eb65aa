"""The keywords that every function takes, which are the command line's flags, and what they turn into."""

import json
import os
from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from functools import partial
from pathlib import Path, PureWindowsPath
from typing import Any, NamedTuple, TypedDict

from harness.grading.exam import Exam
from harness.grading.grader import Grader
from harness.models import ADAPTERS, ModelSpec, is_data, name_of_function, open_model, options_beside
from harness.models.base import CallOptions, Model
from harness.records import BUILT_IN, LANGUAGES, SEVERITIES, InputError, Json, Severity, Step, hint
from harness.reports.commands import flag
from harness.running.calls import Models, OnProgress
from harness.store.manifest import Gate
from harness.store.results import read_known
from harness.suite.load import Overrides
from harness.tasks import TASKS
from harness.tasks.base import Disputable, HasBaseline
from harness.tasks.judging import Judgeable

FilePath = str | os.PathLike[str]
GraderSpec = str | Callable[[Json, Json, str], Sequence[Json]]


class SuiteKeywords(TypedDict, total=False):
    key: FilePath | None
    catalog: FilePath | None
    options: FilePath | None
    prompt: FilePath | None
    system: FilePath | None
    tools: FilePath | None
    task: str | None
    encoding: str | None


class CallKeywords(TypedDict, total=False):
    base_url: str | None
    body: str | None
    max_tokens: int | None
    temperature: float | None
    param: Mapping[str, Any] | Sequence[str] | None
    concurrency: int | None
    timeout: float | None
    retries: int | None


class GradingKeywords(CallKeywords, total=False):
    grader: GraderSpec | None
    judge: ModelSpec | None
    second_reader: ModelSpec | None
    out: FilePath | None
    lang: str | None
    progress: OnProgress | None


class CheckKeywords(SuiteKeywords, GradingKeywords, total=False): ...


class GateKeywords(GradingKeywords, total=False):
    fail_on: Severity | None
    min_settled: float | None
    max_missed: float | None
    known: FilePath | None
    against: FilePath | None
    prices: Sequence[float] | str | None


class RegradeKeywords(GateKeywords, total=False):
    key: FilePath | None
    catalog: FilePath | None
    options: FilePath | None
    encoding: str | None
    settings: FilePath | None


class RunKeywords(SuiteKeywords, GateKeywords, total=False):
    model: ModelSpec | Sequence[ModelSpec] | None
    pipeline: str | Sequence[str] | None
    reviewer: ModelSpec | None
    repeat: int | None
    only: str | Sequence[str] | None
    tag: str | Sequence[str] | None
    shard: str | Sequence[int] | None
    resume: FilePath | None
    reuse: FilePath | Sequence[FilePath] | None
    max_calls: int | None
    max_cost: float | None


class HuntKeywords(SuiteKeywords, CallKeywords, total=False):
    model: ModelSpec | None
    calls: int | None
    seed: int | None
    resume: FilePath | None
    max_cost: float | None
    prices: Sequence[float] | str | None
    grader: GraderSpec | None
    out: FilePath | None
    lang: str | None
    progress: OnProgress | None


class Options(NamedTuple):
    """The keywords, checked. None means that one was not given."""

    key: Path | None = None
    catalog: Path | None = None
    options: Path | None = None
    prompt: Path | None = None
    system: Path | None = None
    tools: Path | None = None
    settings: Path | None = None
    task: str | None = None
    encoding: str | None = None
    model: Sequence[ModelSpec] = ()
    pipeline: Sequence[str] = ()
    reviewer: ModelSpec | None = None
    repeat: int | None = None
    only: Sequence[str] | None = None
    tag: Sequence[str] | None = None
    shard: Sequence[int] | None = None
    resume: Path | None = None
    reuse: Sequence[Path] = ()
    max_calls: int | None = None
    max_cost: float | None = None
    calls: int | None = None
    seed: int | None = None
    base_url: str | None = None
    body: str | None = None
    max_tokens: int | None = None
    temperature: float | None = None
    param: Sequence[str] | None = None
    concurrency: int | None = None
    timeout: float = 120
    retries: int = 3
    grader: GraderSpec | None = None
    judge: ModelSpec | None = None
    second_reader: ModelSpec | None = None
    out: Path | None = None
    lang: str | None = None
    fail_on: Severity | None = None
    min_settled: float | None = None
    max_missed: float | None = None
    known: Path | None = None
    against: Path | None = None
    prices: Sequence[float] | None = None
    progress: OnProgress = lambda done, total: None

    @property
    def overrides(self) -> Overrides:
        settings = {name: value for name, value in (("task", self.task), ("encoding", self.encoding)) if value}
        return Overrides(self.key, self.catalog, self.prompt, settings, self.options, self.system, self.tools)

    @property
    def grader_name(self) -> str | None:
        """A plug-in's name without its folder, which differs between machines."""
        if callable(self.grader):
            return name_of_function(self.grader)
        return None if self.grader is None or self.grader == BUILT_IN else PureWindowsPath(self.grader).name

    def gate(self, earlier: Gate) -> Gate:
        given: Json = {name: getattr(self, name) for name in Gate._fields} | {
            "known": self.known and read_known(self.known)
        }
        return earlier._replace(**{name: value for name, value in given.items() if value is not None})

    def open_grader(self, exam: Exam) -> Grader:
        if self.grader is None or self.grader == BUILT_IN:
            return Grader(exam)
        from harness.grading.user_grader import UserGrader

        return UserGrader(exam, self.grader, self.timeout)

    def default_model(self, exam: Exam) -> str:
        if spec := os.environ.get("HARNESS_MODEL"):
            return spec
        file = exam.suite.paths.settings
        if not (spec := str(exam.suite.settings.get("model", "")).strip()):
            usages = ", ".join(adapter.usage for adapter in ADAPTERS.values())
            raise InputError(f"no model is named; pass --model, set HARNESS_MODEL, or set model in {file} ({usages})")
        if not is_data(spec):
            raise InputError(f"{file}: a suite cannot name a command, plug-in or URL; pass it with --model")
        replayed = spec.removeprefix("replay:")
        return spec if replayed == spec else f"replay:{(file.parent / replayed).as_posix()}"

    def open_models(self, exam: Exam, examined: ModelSpec | None) -> Models:
        """The model for each step."""
        task = exam.task
        if self.second_reader and not isinstance(task, Disputable):
            raise InputError("--second-reader sets another answer against the key, which this task does not allow")
        if self.judge and not isinstance(task, Judgeable):
            raise InputError("this task has no rules for a --judge")
        params = dict(map(_parameter, self.param)) if self.param else None
        baseline = task.baseline if isinstance(task, HasBaseline) else None
        calls = CallOptions(
            baseline,
            self.base_url,
            self.body,
            self.max_tokens,
            self.temperature,
            params,
            self.timeout,
            self.retries,
            task.reply_fields,
        )
        models: dict[Step, Model] = {}
        if examined:
            models["draft"] = models["review"] = models["answer"] = open_model(examined, calls)
        others: dict[Step, ModelSpec | None] = {
            "review": self.reviewer,
            "judge": self.judge,
            "second_reader": self.second_reader,
        }
        return models | {
            step: open_model(spec, options_beside(examined, spec, calls)) for step, spec in others.items() if spec
        }


def read_options(keywords: Mapping[str, Any], allowed: Iterable[str] = Options._fields) -> Options:
    """The command line's texts will do for any value. Raises InputError."""
    given: Json = {}
    problems = []
    for name, value in keywords.items():
        try:
            if name not in allowed:
                raise ValueError(f"is no option here; {hint(name, allowed)}")
            if value is not None:
                given[name] = _READERS[name](value)
        except (ValueError, TypeError) as error:
            problems.append(f"{flag(name)} {error}")
    if problems:
        raise InputError(*problems)
    return Options(**given)


def read_path(value: Any, what: str) -> Path:
    """A path that is an argument, and not a keyword. Raises InputError."""
    try:
        return _path(value)
    except ValueError as error:
        raise InputError(f"{what} {error}") from None


def _path(value: Any) -> Path:
    if not isinstance(value, str | os.PathLike):
        raise ValueError(f"must be a path, not {type(value).__name__}")
    return Path(value)


def _text(value: Any) -> str:
    if not isinstance(value, str):
        raise ValueError(f"must be text, not {type(value).__name__}")
    return value


def _function(value: Any) -> Any:
    if not callable(value):
        raise ValueError(f"must be a function, not {type(value).__name__}")
    return value


def _text_or_function(value: Any) -> Any:
    if not (isinstance(value, str) or callable(value)):
        raise ValueError(f"must be text or a function, not {type(value).__name__}")
    return value


def _number(kind: type[int] | type[float], low: float, high: float, written: object) -> float:
    try:
        if low <= (value := kind(str(written))) <= high:
            return value
    except ValueError:
        pass
    raise ValueError(f"must be a {'whole ' * (kind is int)}number from {low:,} to {high:,}")


def _one_of(choices: Iterable[str], value: str) -> str:
    if value not in choices:
        raise ValueError(f'cannot be "{value}"; {hint(value, choices)}')
    return value


def _listed(value: Any) -> list[Any]:
    if isinstance(value, Set):
        return sorted(value, key=str)  # A resumed run must be given the same order.
    return list(value) if isinstance(value, list | tuple) else [value]


def _some(read: Callable[[Any], object], value: Any) -> list[object]:
    """An empty list must not stand for the default, which is every case, or a model that the caller did not name."""
    if not (values := _listed(value)):
        raise ValueError("is empty; name one or more, or leave it out")
    return list(map(read, values))


def _texts(value: Any) -> list[str]:
    return list(map(str, _listed(value)))


def _shard(value: Any) -> list[int]:
    part, _, total = "/".join(_texts(value)).partition("/")
    if not (part.isdecimal() and total.isdecimal() and 1 <= int(part) <= int(total)):
        raise ValueError("must be I/N with I from 1 to N, such as 1/4")
    return [int(part), int(total)]


def _prices(value: Any) -> list[float]:
    prices = [_number(float, 0, 10**9, price) for price in ",".join(_texts(value)).split(",")]
    if len(prices) not in (2, 3):
        raise ValueError("must be two or three prices, such as 2.5,10 or 2.5,10,0.25")
    return [*prices, prices[0]][:3]


def _parameters(value: Any) -> list[str]:
    return [f"{name}={json.dumps(value[name])}" for name in value] if isinstance(value, Mapping) else _texts(value)


def _parameter(text: str) -> tuple[str, Any]:
    name, equals, value = text.partition("=")
    if not (name and equals):
        raise InputError("--param must be KEY=VALUE, such as seed=7")
    try:
        return name, json.loads(value, parse_constant=str)
    except ValueError:
        return name, value


_READERS: dict[str, Callable[[Any], object]] = {
    **dict.fromkeys(("key", "catalog", "options", "prompt", "system", "tools", "settings"), _path),
    **dict.fromkeys(("resume", "out", "known", "against"), _path),
    **dict.fromkeys(("pipeline", "only", "tag"), partial(_some, str)),
    **dict.fromkeys(("encoding", "base_url", "body"), _text),
    **dict.fromkeys(("reviewer", "judge", "second_reader", "grader"), _text_or_function),
    **dict.fromkeys(("min_settled", "max_missed", "temperature"), partial(_number, float, 0, 100)),
    "model": partial(_some, _text_or_function),
    "progress": _function,
    "reuse": lambda folders: list(map(_path, _listed(folders))),
    "max_calls": partial(_number, int, 0, 10**9),
    "max_cost": partial(_number, float, 0, 10**9),
    "calls": partial(_number, int, 1, 10**6),
    "seed": partial(_number, int, 0, 10**18),
    "task": partial(_one_of, TASKS),
    "lang": partial(_one_of, LANGUAGES),
    "fail_on": partial(_one_of, SEVERITIES),
    "repeat": partial(_number, int, 1, 1000),
    "max_tokens": partial(_number, int, 1, 10**7),
    "concurrency": partial(_number, int, 1, 1024),
    "timeout": partial(_number, float, 0.001, 86400),
    "retries": partial(_number, int, 0, 100),
    "shard": _shard,
    "prices": _prices,
    "param": _parameters,
}
