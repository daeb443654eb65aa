"""What a task is. `Task` has all that an exam needs; each class after it adds one thing that a task may offer."""

import json
from abc import ABC, abstractmethod
from collections.abc import Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from sys import intern
from typing import Any, ClassVar, Generic, NamedTuple, TypeVar

from harness.files import dumps
from harness.records import Case, Facts, FigureTable, Finding, Json, Message, Reply, Result, Severity, Text
from harness.suite.contents import Suite
from harness.tasks.template import Template

Entry = TypeVar("Entry")  # what the key expects of one case
Answer = TypeVar("Answer")  # what a reply means
Findings = tuple[Finding, ...]

CUT_OFF = Finding("provider", "cut_off", Facts("cut_off"))
MAX_ROUNDS = 8  # calls of a model in one turn


class Reading(NamedTuple, Generic[Answer]):
    """A reply's meaning. Any gap leaves the result unverified; what was read is still graded."""

    answer: Answer | None
    repaired: bool = False
    gaps: tuple[Finding, ...] = ()


class Grade(NamedTuple):
    findings: tuple[Finding, ...] = ()  # one with no severity is a gap
    settled: int = 0  # how many of `due` the answer got right without asking
    due: int = 0
    lines: int = 0  # in the entry
    missed: int = 0  # how many of `lines` the answer leaves out in silence


class Probe(NamedTuple):
    """A made-up reply whose right grade is known: a planted fault, or (with no severity) a control."""

    kind: str
    reply: str
    severity: Severity | None = None
    judge_only: bool = False  # beyond what code can catch


class Audit:
    """What is wrong with one key entry."""

    __slots__ = ("findings", "fix_text", "settled")

    def __init__(self, findings: Findings = (), fix: Json | None = None, settled: bool = False) -> None:
        """`settled`: a proof leaves no other entry possible."""
        self.findings, self.settled = findings, settled
        self.fix_text = "null" if fix is None else intern(dumps(fix))  # as JSON, which takes a third of the memory

    @property
    def fix(self) -> Json | None:
        """A proposed entry, without its id. Nothing is graded against it until it is accepted."""
        fix: Json | None = json.loads(self.fix_text)
        return fix


def unreadable(why: Facts) -> Finding:
    return Finding("model", "unreadable", why)


def as_message(turn: Json) -> Message:
    return Message("user" if turn["role"] == "customer" else "assistant", turn["text"])


def arguments_of(call: Json) -> str:
    """As text. Arguments that were cut, or are no JSON, are kept as the text that came."""
    return call["arguments"] if isinstance(call["arguments"], str) else dumps(call["arguments"])


class Task(ABC, Generic[Entry, Answer]):
    instructions: str  # the prompt, unless the suite has its own
    kinds: ClassVar[Mapping[str, Severity]]  # the model's errors, and their default severity
    own_settings: ClassVar[tuple[str, ...]] = ()  # the names that it reads from the suite's settings
    reply_fields: Collection[str] = ()  # those that it reads or ignores, so that a `status` is no failed call

    def __init__(self, suite: Suite) -> None:
        """Raises InputError if the suite cannot be examined."""
        self.suite = suite
        self.severity: dict[str, Severity] = {**self.kinds, **suite.settings.get("severity", {})}

    @abstractmethod
    def parse(self, entry: Json) -> Entry:
        """A key entry as the user wrote it. Raises InputError; the file and line are added for you."""

    def prompt(self, case: Case) -> Message:
        return self.template.fill(case)

    def messages(self, case: Case) -> list[Message]:
        """The prompt, and what was said if the prompt leaves that out."""
        prompt = self.prompt(case)
        if prompt.role != "system":
            return [prompt]
        return [prompt, *map(as_message, case.turns or ()), Message("user", case.input)]

    @abstractmethod
    def read(self, reply: str, cut: bool) -> Reading[Answer]:
        """`reply` is not blank. `cut` says that the provider stopped it early. What cannot be read is a gap."""

    @abstractmethod
    def grade(self, case: Case, entry: Entry, answer: Answer) -> Grade: ...

    @abstractmethod
    def probes(self, case: Case, entry: Entry) -> Iterable[Probe]:
        """Replies that the grader must catch, and replies that it must pass. A run fails its self-test without any."""

    def show(self, value: Entry | Answer) -> Text:
        """An entry or an answer, in one line for a report."""
        return str(value)

    def meaning(self, entry: Entry) -> Hashable:
        """Equal for two entries exactly when they grade every reply alike."""
        return repr(entry)

    def means_the_same(self, one: Entry, other: Entry) -> bool:
        return self.meaning(one) == self.meaning(other)

    def outline(self, entry: Json) -> Json | None:
        """What prompts and grades need of an entry whose case is left out of a run. It holds no customer's words."""
        return None

    def knows(self, entry: Json) -> bool:
        """Whether the key could gain this sound entry and teach the task nothing, such as a new label."""
        return False

    @cached_property
    def template(self) -> Template:
        return Template(self.suite, self.instructions)

    def error(self, kind: str, facts: Facts, subject: str = "", value: str = "") -> Finding:
        """One of the model's errors, at the severity that this suite gives its kind."""
        return Finding("model", kind, facts, self.severity[kind], subject=subject, value=value)


AnyTask = Task[Any, Any]


class Auditing(ABC, Generic[Entry]):
    """A task that can find fault with its own key."""

    @abstractmethod
    def audit(self, case: Case, entry: Entry) -> Audit: ...

    def plainly_adds(self, case: Case, before: Entry, entry: Entry) -> bool:
        """Whether a turn's entry is surely sound if the one before it is. It spares reading the earlier turns again."""
        return False

    def validate(self, entries: Mapping[str, Entry]) -> None:
        """Raise InputError if the key as a whole is not this suite's."""
        return

    def evidence(self, entry: Entry) -> list[str]:
        """What an entry's audit rests on, besides its case. A ruling lapses when this changes."""
        return []

    def glossary(self, entry: Entry) -> list[tuple[str, Text]]:
        """The names in an entry, each with what it stands for."""
        return []

    def sort_of(self, entry: Entry) -> Hashable:
        """Entries of one sort allow the same kinds of probe, so a run's self-test takes a few of each."""
        return None

    def untested(self, entries: Mapping[str, Entry]) -> list[Facts]:
        """What the exam does not cover."""
        return []


class HasBaseline(ABC):
    @abstractmethod
    def baseline(self, case: Case) -> str:
        """A rule-based reply. The case holds only what a model sees; the key is out of bounds."""


class Proposing(ABC, Generic[Answer]):
    """A task whose answers can become key entries, for `add` and `review`."""

    @abstractmethod
    def propose(self, answer: Answer) -> Json | None:
        """The entry, without its id, under which this answer would be right."""


class Disputable(Proposing[Answer], Generic[Entry, Answer]):
    """A task in which another answer is evidence against the entry."""

    cosmetic_kinds: ClassVar[Collection[str]] = ()  # errors that are no real difference from the key

    def witness(self, case: Case, entry: Entry, answer: Answer) -> Audit:
        """Where the case itself sides with an answer against its entry: why, and the entry that concedes it."""
        return Audit()


class Accepting(Proposing[Answer]):
    """A task that grades without a key. Its entries are answers that a person has accepted, and say from where."""

    def cite(self, entry: Json, source: str) -> Json:
        return entry | {"source": source}


class Shortlisting(ABC, Generic[Entry]):
    """A task whose prompt may leave out something that the model needed."""

    @abstractmethod
    def shift_blame(self, case: Case, entry: Entry, findings: Findings) -> tuple[Findings, Findings]:
        """The findings that stand, and gaps in the place of those that the prompt caused."""


class Restating(ABC, Generic[Entry]):
    """A task that tidies what a user's own grader is given."""

    @abstractmethod
    def restate(self, entry: Entry, reply: str) -> str:
        """A readable reply in its plainest form, with the same meaning: a grader must grade both alike."""

    def tidy(self, entry: Entry) -> Json:
        """Those fields of an entry that people write in several ways, in one."""
        return {}

    def for_a_grader(self) -> Sequence[AnyTask]:
        """Copies of this task, one for each plain form in which a grader may expect replies, likeliest first."""
        return ()


class Acting(ABC, Generic[Entry]):
    """A task in which a model may act by calling tools, several times a turn."""

    has_roles: bool  # whether the suite says what its tools do

    @abstractmethod
    def result_of(self, call: Json) -> str:
        """What the model is told."""

    @abstractmethod
    def goes_on(self, reply: Reply) -> bool:
        """Whether the model is called again, with the results."""

    @abstractmethod
    def enact(self, case: Case, entry: Entry | None, turns: Sequence[Sequence[Reply]]) -> Reading[str]:
        """The reply in text that says what the calls of all turns so far have done."""


class CrossChecking(ABC, Generic[Answer]):
    @abstractmethod
    def across_cases(self, answers: Iterable[tuple[Case, Answer]]) -> Mapping[str, Finding]:
        """Gaps, by case, that show only when the answers are seen side by side."""


class Tabulating(ABC, Generic[Entry, Answer]):
    @abstractmethod
    def tables(self, graded: Iterator[tuple[Case, Entry, Answer, Result]]) -> Sequence[FigureTable]:
        """The task's own figures for the report. Each graded reply is read again only if iterated."""

    def scope(self, graded: Iterator[tuple[Case, Entry, Answer, Result]]) -> Facts | None:
        """What a verdict rests on, where the grader reads less than the whole meaning of a reply."""
        return None
