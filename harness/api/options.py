"""The keywords that every function takes, which are the command line's flags, and what they turn into."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path, PureWindowsPath
from typing import Any, NamedTuple, TypedDict

from harness.api.values import READERS, as_path, parse_parameter
from harness.grading.exam import Exam
from harness.grading.grader import Grader
from harness.models import ADAPTERS, ModelSpec, is_data, name_of_function, open_model, options_beside
from harness.models.base import CallOptions, Model
from harness.records import BUILT_IN, InputError, Json, Severity, Step, hint
from harness.reports.commands import flag
from harness.running.calls import Models, OnProgress
from harness.store.manifest import Gate
from harness.store.results import read_known
from harness.suite.load import Overrides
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
        given: Json = {name: getattr(self, name) for name in Gate._fields}
        given["known"] = read_known(self.known) if self.known else None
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
        if spec.startswith("replay:"):  # Its file is named from the suite's folder.
            return f"replay:{(file.parent / spec.removeprefix('replay:')).as_posix()}"
        return spec

    def open_models(self, exam: Exam, examined: ModelSpec | None) -> Models:
        """The model for each step."""
        task = exam.task
        if self.second_reader and not isinstance(task, Disputable):
            raise InputError("--second-reader sets another answer against the key, which this task does not allow")
        if self.judge and not isinstance(task, Judgeable):
            raise InputError("this task has no rules for a --judge")
        params = dict(map(parse_parameter, self.param)) if self.param else None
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
                given[name] = READERS[name](value)
        except (ValueError, TypeError) as error:
            problems.append(f"{flag(name)} {error}")
    if problems:
        raise InputError(*problems)
    return Options(**given)


def read_path(value: Any, what: str) -> Path:
    """A path that is an argument, and not a keyword. Raises InputError."""
    try:
        return as_path(value)
    except ValueError as error:
        raise InputError(f"{what} {error}") from None
