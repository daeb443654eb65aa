"""The protocol that every task meets: prompt, read, grade, audit the key, plant faults."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, ClassVar, Generic, NamedTuple, TypeVar

from harness.records import Case, Finding, Json, Prompt, Result, Severity, Table
from harness.suite.contents import Suite
from harness.tasks import judging
from harness.tasks.template import Template

if TYPE_CHECKING:
    from harness.tasks.form import Form

Entry = TypeVar("Entry")  # what the key expects of one case
Answer = TypeVar("Answer")  # what a reply means


class Reading(NamedTuple, Generic[Answer]):
    """A reply's meaning. Any gap leaves the result unverified; what was read is still graded."""

    answer: Answer | None
    repaired: bool = False
    gaps: tuple[Finding, ...] = ()


CUT_OFF = Finding("provider", "cut_off", "the reply was cut before the answer was whole")


def unreadable(why: str) -> Finding:
    return Finding("model", "unreadable", why)


class Grade(NamedTuple):
    findings: tuple[Finding, ...] = ()
    settled: int = 0
    due: int = 0
    lines: int = 0
    missed: int = 0


class Audit(NamedTuple):
    """What is wrong with one key entry.

    `fix` is a proposed entry, without its id. Nothing is graded against it until a person accepts it.
    """

    findings: tuple[Finding, ...] = ()
    fix: Json | None = None
    settled: bool = False  # whether a proof leaves no other entry possible


class Probe(NamedTuple):
    """A made-up reply whose right grade is known: a planted fault, or (with no severity) a control."""

    kind: str
    reply: str
    severity: Severity | None = None
    judge_only: bool = False  # beyond what code can catch


class Task(ABC, Generic[Entry, Answer]):
    default_prompt: ClassVar[str]
    grading_rules: ClassVar[str]  # in words, for a judge
    kinds: ClassVar[dict[str, Severity]]  # the model's errors, and their default severity
    own_settings: ClassVar[tuple[str, ...]] = ()
    needs_key: ClassVar[bool] = True  # if not, a case without an entry gets `parse({})`
    needs_catalog: ClassVar[bool] = False
    cosmetic_kinds: ClassVar[tuple[str, ...]] = ()  # errors that are no real difference from the key

    def __init__(self, suite: Suite) -> None:
        """Raises InputError for bad settings. Exam adds the file's name, and checks `[severity]`."""
        self.suite = suite
        self.severity: dict[str, Severity] = {**self.kinds, **suite.settings.get("severity", {})}

    @abstractmethod
    def parse(self, entry: Json) -> Entry:
        """A key entry as the user wrote it. Raises InputError; Exam adds the file and line."""

    def prompt(self, case: Case) -> Prompt:
        return self.template.fill(input=case.input)

    @abstractmethod
    def read(self, reply: str, cut: bool) -> Reading[Answer]:
        """`reply` is not blank. `cut` says that the provider stopped it early."""

    @abstractmethod
    def grade(self, case: Case, entry: Entry, answer: Answer) -> Grade: ...

    @abstractmethod
    def audit(self, case: Case, entry: Entry) -> Audit: ...

    @abstractmethod
    def plant(self, case: Case, entry: Entry) -> Iterator[Probe]: ...

    @abstractmethod
    def baseline(self, case: Case) -> str:
        """A rule-based reply. The case holds only what a model sees; the key is out of bounds."""

    @abstractmethod
    def show_entry(self, entry: Entry) -> str:
        """One line for a report. Entries that mean the same read the same."""

    @abstractmethod
    def show_answer(self, answer: Answer) -> str: ...

    @abstractmethod
    def propose(self, answer: Answer) -> Json | None:
        """The key entry, without its id, under which this answer would be right."""

    # What follows has a default that suits most tasks.

    def witness(self, case: Case, entry: Entry, answer: Answer) -> Audit:
        """Where the case itself sides with an answer against its entry: why, and the entry that concedes it."""
        return Audit()

    def reply_fields(self) -> set[str]:
        """Names that the suite reads or ignores in a reply, so that a service's `status` may be part of its answer."""
        return set()

    def across_cases(self, answers: Iterable[tuple[Case, Answer]]) -> dict[str, Finding]:
        """Gaps, by case, that show only when replies are seen side by side. Each is read again only if iterated."""
        return {}

    def scope(self, graded: Iterator[tuple[Case, Entry, Answer, Result]]) -> str:
        """What a verdict rests on, where the grader reads less than the whole meaning of a reply."""
        return ""

    def dump(self, entry: Entry) -> Json:
        """Those fields of an entry that people write in several ways, in the one that a user's grader gets."""
        return {}

    def outline(self, entry: Json) -> Json | None:
        """What prompts and grades need of an entry whose case is left out of a run. It holds no customer's words."""
        return None

    def vet(self, entries: dict[str, Entry]) -> None:
        """Raise InputError if the suite as a whole cannot be examined."""

    def restate(self, entry: Entry, reply: str) -> str:
        """A readable reply in its plainest form, with the same meaning: a grader must grade both alike."""
        return reply.strip()

    def adapt(self, passes_controls: Callable[[], bool]) -> None:
        """Where replies have several plain forms, plant and restate in one that a user's grader reads."""
        return

    def excuse(self, case: Case, entry: Entry, findings: tuple[Finding, ...]) -> Reading[tuple[Finding, ...]]:
        """The findings that still stand, and gaps for those caused by what our prompt left out."""
        return Reading(findings)

    def sort_of(self, case: Case, entry: Entry) -> Hashable:
        """Entries of one sort allow the same kinds of probe, so a run's self-test takes a few of each."""
        return None

    def explain(self, answer: Answer) -> list[tuple[str, str]]:
        """Names in an answer, each with what it stands for."""
        return []

    def basis(self, entry: Entry) -> list[str]:
        """What a ruling on this entry rests on, besides the case and the entry."""
        return []

    def form(self) -> "Form":
        """How a person writes an entry: as rows of a sheet, or typed."""
        from harness.tasks.form import Form

        return Form(self)

    def untested(self, entries: dict[str, Entry]) -> list[str]:
        """What the exam does not cover."""
        return []

    def tables(self, graded: Iterator[tuple[Case, Entry, Answer, Result]]) -> Sequence[Table]:
        """The task's own figures for the report. Each graded reply is read again only if iterated."""
        return ()

    def judge_prompt(self, case: Case, entry: Entry, reply: str) -> Prompt:
        return judging.prompt(self.grading_rules, self.severity, self.prompt(case), self.show_entry(entry), reply)

    def judge_opinion(self, case: Case, reply: str, judged: str, findings: Sequence[Finding]) -> judging.Opinion | None:
        """The judge's text, set against the code's `findings`. None: unreadable or partial, so unchecked."""
        return judging.opinion(judged, findings)

    @cached_property
    def template(self) -> Template:
        return Template(self.suite.prompt or self.default_prompt, rules=self.suite.rules)

    def flaw(self, kind: str, detail: str, subject: str = "", value: str = "") -> Finding:
        return Finding("model", kind, detail, self.severity[kind], subject=subject, value=value)
