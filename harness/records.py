"""The vocabulary that every other module shares.

These are named tuples: `dataclasses` would add a tenth to the time of a small exam.
"""

import json
from collections.abc import Iterable, Sequence
from typing import Any, Literal, NamedTuple

Json = dict[str, Any]
Owner = Literal["model", "key", "grader", "provider"]
Severity = Literal["critical", "risky", "missed", "harmless"]
Certainty = Literal["proven", "suspected"]
Status = Literal["clean", "flawed", "unverified"]
Finish = Literal["stop", "length", "refused", "failed"]
Judged = Literal["agrees", "disputes", "unchecked"]
Role = Literal["system", "user", "assistant", "tool"]
Step = Literal["draft", "review", "answer", "judge", "second_reader"]

OWNERS: tuple[Owner, ...] = ("model", "key", "grader", "provider")
SEVERITIES: tuple[Severity, ...] = ("critical", "risky", "missed", "harmless")  # worst first
OUTCOMES = (*SEVERITIES[:-1], "unverified", SEVERITIES[-1], "clean")  # of an attempt, worst first
ANSWERING: tuple[Step, ...] = ("draft", "review", "answer")  # the other steps only advise
LANGUAGES = ("en", "ko")  # of reports
VISIBLE = ("input", "aliases", "history", "draft", "turns", "open_order")  # of a case
DISPUTED = "disputed_entry"  # the kind of key finding that a witness raises
BUILT_IN = "builtin"  # the name of a task's own grader
BASELINE = "baseline"  # the name of the built-in reader, as a model


class InputError(Exception):
    """Bad usage or input. Each argument is one problem, with its place and its fix."""

    def __str__(self) -> str:
        return "\n".join(self.args)


class Halt(Exception):
    """No further call can succeed (a bad key, an unknown model, a spent quota). Holds no secret."""


def hint(word: object, known: Iterable[str]) -> str:
    """The end of a message about an unknown word: the likely one, or else the choices."""
    from difflib import get_close_matches

    choices = list(known)
    if close := get_close_matches(str(word).casefold(), choices, n=1):
        return f'did you mean "{close[0]}"?'
    return f"use one of: {', '.join(choices[:20])}"


class Facts(dict[str, Any]):
    """Something to tell the user, not yet in any language. `topic` names its phrase in `reports/wording/`.

    A fact is a text, a number, other facts, or a tuple of those. Facts are never changed, and so can be hashed.
    """

    __slots__ = ()

    def __init__(self, topic: str, /, **facts: object) -> None:
        if "topic" in facts:  # A fact of that name must not displace the topic.
            facts["topic_"] = facts.pop("topic")
        super().__init__(topic=topic, **facts)

    def __hash__(self) -> int:  # type: ignore[override]
        return hash(frozenset(self.items()))

    @classmethod
    def from_json(cls, value: Any) -> Any:
        if isinstance(value, dict):
            facts = {name: cls.from_json(member) for name, member in value.items() if name != "topic"}
            return cls(value["topic"], **facts)
        return tuple(map(cls.from_json, value)) if isinstance(value, list) else value


Text = str | Facts  # a plain text is someone's own words, and is shown as it is


class Case(NamedTuple):
    id: str
    input: str
    tags: tuple[str, ...] = ()
    note: str = ""
    aliases: dict[str, str] | None = None
    history: list[Any] | None = None
    draft: str | None = None
    extra: Json | None = None  # the user's own fields, kept for their grader
    turns: list[Json] | None = None  # said before `input`; each has a "role", "customer" or "shop", and a "text"
    then: tuple[str, ...] = ()  # what the customer says next, one message after each reply
    open_order: list[Json] | None = None

    @property
    def said(self) -> str:
        """All of the customer's words so far. The shop's are no evidence of what was wanted."""
        if not self.turns:
            return self.input
        return "\n".join([turn["text"] for turn in self.turns if turn["role"] == "customer"] + [self.input])

    @property
    def is_generated(self) -> bool:
        """Whether it was written from its answer, and by no customer."""
        return self.extra is not None and self.extra.get("origin") == "generated"

    def script(self) -> list["Case"]:
        """The case as it stands at each turn, without the model's replies."""
        script = [self]
        while (last := script[-1]).then:
            turns = [*(last.turns or ()), {"role": "customer", "text": last.input}]
            script.append(last._replace(turns=turns, input=last.then[0], then=last.then[1:], draft=None))
        return script

    def visible(self) -> Json:
        """All that a model may see."""
        return {name: value for name in VISIBLE if (value := getattr(self, name)) is not None}

    def to_json(self) -> Json:
        record = {"id": self.id, **self.visible()}
        if self.then:
            record["then"] = list(self.then)
        if self.tags:
            record["tags"] = list(self.tags)
        if self.note:
            record["note"] = self.note
        return record | self.extra if self.extra else record


class Message(NamedTuple):
    """One message to a model, split where the part that all cases share (and a provider can cache) ends."""

    role: Role
    own: str
    shared: str = ""
    tool_calls: tuple[Json, ...] = ()  # an assistant's; for a tool's message, the one call that it answers
    native: str = ""  # an assistant's: its reply's `native`

    @property
    def text(self) -> str:
        return self.shared + self.own


class Reply(NamedTuple):
    """What one call brought back, untouched."""

    text: str
    finish: Finish = "stop"
    error: str = ""  # why the reply is cut, refused or failed, and what to do about it
    tries: int = 1
    seconds: float = 0.0
    input_tokens: int = 0  # cached ones included
    cached_tokens: int = 0
    output_tokens: int = 0
    cache_write_tokens: int = 0  # among the input tokens
    tool_calls: tuple[Json, ...] = ()  # each with its "name" and "arguments", and its "id" if it has one
    native: str = ""  # as JSON, what its provider needs back on later turns, such as thinking blocks
    reused: bool = False  # taken from an earlier run

    @property
    def is_missing(self) -> bool:
        """Whether the call brought nothing back, so that asking again may help."""
        is_empty = self.finish == "stop" and not self.text.strip() and not self.tool_calls
        return is_empty or self.finish == "failed"

    @property
    def is_usable(self) -> bool:
        """Whether a later step can build on it."""
        return self.finish in ("stop", "length") and bool(self.text.strip() or self.tool_calls)

    def closes(self, round: int) -> bool:
        """Whether it is a whole reply to a tool's result, to which a model may have nothing to add."""
        return round > 1 and self.finish == "stop"


class Call(NamedTuple):
    """One saved call. Its messages stay on disk until a report shows them."""

    step: Step
    digest: str  # of its messages; empty if the release that made the call did not record them
    reply: Reply
    offset: int  # of its line in the journal
    turn: int = 1
    round: int = 1
    session: str = ""  # of a conversation with a model that may keep state

    @property
    def is_missing(self) -> bool:
        return self.reply.is_missing and not self.reply.closes(self.round)


Transcript = Sequence[Call]  # of one attempt, in order


def reply_to(transcript: Transcript, step: Step, turn: int = 1) -> Reply | None:
    for call in reversed(transcript):
        if call.step == step and call.turn == turn:
            return call.reply
    return None


class Finding(NamedTuple):
    owner: Owner
    kind: str
    facts: Facts  # evidence that a person can check in ten seconds
    severity: Severity | None = None  # the model's findings
    certainty: Certainty | None = None  # the key's and the grader's
    subject: str = ""  # the SKU, field or figure concerned, or a hash; never a customer's words
    value: str = ""  # what the model gave in place of the right value: an amount, or a hash of anything else
    turn: int = 1  # at which it first appears

    @property
    def leaves_open(self) -> bool:
        """Whether it keeps a run from passing although it is no graded error of the model."""
        return not self.severity and (self.certainty != "suspected" or self.kind == DISPUTED)


def grader_fault(kind: str, facts: Facts, subject: str = "") -> Finding:
    return Finding("grader", kind, facts, certainty="proven", subject=subject)


def worst(findings: Iterable[Finding]) -> Severity | None:
    if not findings:
        return None
    return min(filter(None, [finding.severity for finding in findings]), key=SEVERITIES.index, default=None)


def is_proven(findings: Iterable[Finding]) -> bool:
    return any(finding.certainty == "proven" for finding in findings)


class Hold(NamedTuple):
    """How an attempt whose key entry is in dispute would fare under it, and under the proposed fix."""

    under_entry: str  # the worst severity, or else the status
    under_fix: str | None
    fix_text: str  # as JSON, which takes less memory

    @property
    def fix(self) -> Json | None:
        fix: Json | None = json.loads(self.fix_text)
        return fix


class Result(NamedTuple):
    """One attempt at one case, graded."""

    id: str
    repeat: int
    status: Status
    repaired: bool
    findings: tuple[Finding, ...]
    settled: int = 0  # how many of `due` the model got right without asking
    due: int = 0  # the key's confirmed lines or non-null targets
    lines: int = 0  # in the key's entry
    missed: int = 0  # how many of `lines` the reply leaves out in silence
    draft_right: bool | None = None  # None: there was no draft to grade
    review_right: bool | None = None  # whether the reviewer judged the draft rightly
    judged: Judged | None = None  # None: no judge was asked
    held: Hold | None = None
    settled_at: int | None = None  # in a conversation, the turn from which the final order stood


class FigureTable(NamedTuple):
    """A task's own figures. A table with no rows is a titled remark."""

    title: Text
    header: Sequence[Text] = ()
    rows: Sequence[Sequence[Text]] = ()
    remark: Text = ""
