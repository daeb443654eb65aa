"""The `labels` task, and its tables for the report."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence
from decimal import Decimal
from functools import cached_property
from math import ceil
from typing import Any, ClassVar, NamedTuple

from harness.files import dumps
from harness.records import Case, Finding, Json, Prompt, Result, Severity, Table
from harness.repair import Unreadable, find_answer, unexplained, without_reasoning
from harness.stats import rate
from harness.suite.contents import Suite
from harness.tasks import judging
from harness.tasks.base import CUT_OFF, Audit, Grade, Probe, Reading, Task, unreadable
from harness.tasks.labels.answers import as_text, exact_form
from harness.tasks.labels.grade import Mistake, mistakes, mistakes_in_text, right_value, wrong_values
from harness.tasks.labels.key import (
    ABSENT,
    FieldPath,
    Members,
    OneOf,
    Schema,
    Target,
    assemble,
    audit,
    name_of,
    parse_target,
    value_at,
)
from harness.tasks.labels.prompt import OPENING, Baseline, ReplyWriter, default_prompt
from harness.tasks.orders.prompt import format_context
from harness.tasks.template import Template

OBJECT = re.compile(r"""\{\s*(?:["'][^"'\n]{0,60}["']?\s*(?::|\Z)|[^\W\d]\w*\s*:|\Z)""")

OUTCOMES = ("right", "right but for format", "abstained", "wrong")
MAX_THRESHOLDS = 12


class Answer(NamedTuple):
    value: Any  # an object if it has fields; None abstains
    score: float | None = None
    whole: Json | None = None  # the reply's JSON object


class Outcome(NamedTuple):
    id: str
    answerable: bool
    name: str  # one of OUTCOMES
    score: float | None  # of a reply that gave an answer


class Labels(Task[Target, Answer]):
    default_prompt = OPENING
    grading_rules = (
        "The reply is plain text or a JSON object. Any answer that the key offers is right, and numbers compare as "
        "numbers. Another answer, or several, is wrong_answer. An answer where the key says to abstain is guessed. "
        "Abstaining (null, or saying that it cannot tell) where the key has an answer is needless_abstention. The "
        "right answer with only working, a lead-in, quotes or markup around it is format_only. Grade each keyed field "
        "by itself: a wrong true or an excluded list member is false_positive, a wrong false or an absent list member "
        "is false_negative, and an absent field is missing_field."
    )
    kinds: ClassVar[dict[str, Severity]] = {
        "wrong_answer": "critical",
        "guessed": "critical",
        "false_positive": "critical",
        "false_negative": "critical",
        "missing_field": "missed",
        "needless_abstention": "harmless",
        "format_only": "harmless",
    }
    cosmetic_kinds = ("format_only",)
    own_settings = ("abstain", "labels", "fields")

    def __init__(self, suite: Suite) -> None:
        super().__init__(suite)
        self.schema = Schema(suite, self.kinds)
        self.writer = ReplyWriter(suite, self.schema)
        self.top_fields = {path[0] for path in self.schema.fields}
        self._has_user_grader = False

    @cached_property
    def template(self) -> Template:
        return Template(self.suite.prompt or default_prompt(self.schema), rules=self.suite.rules)

    def parse(self, entry: Json) -> Target:
        return parse_target(entry)

    def prompt(self, case: Case) -> Prompt:
        if context := format_context(case):
            return self.template.fill(context=context, input=case.input)
        return super().prompt(case)

    def read(self, reply: str, cut: bool) -> Reading[Answer]:
        try:
            text = without_reasoning(reply).strip()
            if OBJECT.search(text) and text not in self.schema.used.get((), ()):
                return self._read_object(reply, cut)
            if cut or not text:
                raise Unreadable("the reply holds reasoning but no answer")
            if self.top_fields and () not in self.schema.used and not self.schema.abstains(text, ()):
                raise Unreadable("the reply holds no JSON object")
        except Unreadable as why:
            return Reading(None, gaps=(CUT_OFF if cut or why.cut else unreadable(f"{why}; write {self._shape}"),))
        return Reading(Answer(text), repaired=text != reply.strip())

    @cached_property
    def _shape(self) -> str:
        plain = ['the answer alone or {"answer": …}'] if () in self.schema.used or not self.top_fields else []
        fields = ", ".join(f'"{name}": …' for name in sorted(self.top_fields))
        return " or ".join([*plain, f"{{{fields}}}"] if fields else plain)

    def _read_object(self, reply: str, cut: bool) -> Reading[Answer]:
        names = self.top_fields | {"answer"}
        within = find_answer(reply, lambda one: isinstance(one, dict) and not names.isdisjoint(one), cut)
        found, repaired, open_at = within.value, within.repaired, within.open_at
        # Working may come before an answer. What comes after it may take it back.
        if within.after and (sentence := unexplained(within.after, [[as_text(value) for value in found.values()]])):
            raise Unreadable(f"the text after the JSON may alter it: {dumps(sentence[:160])}")
        root: FieldPath = ("answer",) if self.top_fields.isdisjoint(found) else ()
        value = value_at(found, root)
        graded = [root + path for path in self.schema.fields] if isinstance(value, dict) else [root]
        if open_at is not None:
            was_cut_inside = any(open_at[: len(path)] == path for path in graded)
            if was_cut_inside or any(value_at(found, path) is ABSENT for path in graded):
                return Reading(None, repaired, (CUT_OFF,))
        score = exact_form(found["score"]) if "score" in found else None
        return Reading(Answer(value, float(score) if isinstance(score, Decimal) else None, found), repaired)

    def grade(self, case: Case, entry: Target, answer: Answer) -> Grade:
        whole = entry.get(())
        if answer.whole is None and isinstance(whole, OneOf):
            found = mistakes_in_text(self.schema, whole, answer.value, case.input)
            if found is None:
                return Grade((unreadable(f"the reply cannot be read as one answer; write {self._shape}"),))
            findings = tuple(self._finding((), mistake) for mistake in found)
        else:
            value = self._graded_value(entry, answer.value)
            findings = tuple(
                self._finding(path, mistake)
                for path, expected in entry.items()
                for mistake in mistakes(self.schema, path, expected, value_at(value, path))
            )
        due = _is_answerable(entry)
        settled = due and all(finding.kind == "format_only" for finding in findings)
        return Grade(findings, int(settled), int(due))

    def _graded_value(self, entry: Target, value: Any) -> Any:
        """The part of an answer that this entry is about. None abstains."""
        if () not in entry:
            return None if self.schema.abstains(value, ()) else value
        if not isinstance(value, dict):
            return value
        return None if all(field is None for field in value.values()) else value.get("answer", value)

    def _finding(self, path: FieldPath, mistake: Mistake) -> Finding:
        name = name_of(path)
        detail = f"{name}: {mistake.detail}" if name else mistake.detail
        return Finding(
            "model", mistake.kind, detail, self._severity_of(path, mistake.kind), subject=name, value=mistake.value
        )

    def _severity_of(self, path: FieldPath, kind: str) -> Severity:
        return self.schema.settings.severity.get((name_of(path), kind), self.severity[kind])

    def audit(self, case: Case, entry: Target) -> Audit:
        return audit(self.schema, entry)

    def outline(self, entry: Json) -> Json:
        return {"target": entry["target"]}

    def reply_fields(self) -> set[str]:
        return set(self.top_fields)

    def plant(self, case: Case, entry: Target) -> Iterator[Probe]:
        right = {path: right_value(expected) for path, expected in entry.items()}
        yield Probe("right_answer", self._reply(right))
        yield Probe("spaces_around", f" {self._reply(right)}\n")
        if len(right) > 1:
            yield Probe("fields_reordered", self._reply(dict(reversed(right.items()))))
        for path, expected in entry.items():
            for name, kind, value in wrong_values(self.schema, path, expected):
                reply = self._reply(right | {path: value})
                if name == "hedged" and not path and not self._has_user_grader:
                    reply = dumps({"answer": value})  # In plain text, two answers are unverified rather than wrong.
                yield Probe(name, reply, self._severity_of(path, kind))

    def _reply(self, values: dict[FieldPath, Any]) -> str:
        return self.writer.reply(assemble(values))

    def sort_of(self, case: Case, entry: Target) -> Hashable:
        return tuple((path, type(right_value(expected)).__name__) for path, expected in entry.items())

    def adapt(self, passes_controls: Callable[[], bool]) -> None:
        self._has_user_grader = True
        asked = self.writer.in_json
        for in_json in asked, not asked:
            self.writer.in_json = in_json
            if passes_controls():
                return
        self.writer.in_json = asked

    def restate(self, entry: Target, reply: str) -> str:
        answer = self.read(reply, cut=False).answer
        if answer is None or (() in entry) == isinstance(answer.value, dict):  # It has no form that suits the entry.
            return without_reasoning(reply).strip()
        return self.writer.reply(answer.value, answer.whole)

    @cached_property
    def _baseline(self) -> Baseline:
        return Baseline(self.prompt(Case("", "")).text)

    def baseline(self, case: Case) -> str:
        return self._baseline.answer(case.input)

    def show_entry(self, entry: Target) -> str:
        return "; ".join(f"{name_of(path)}: {entry[path]}" if path else str(entry[path]) for path in sorted(entry))

    def show_answer(self, answer: Answer) -> str:
        if self.schema.abstains(answer.value, ()):
            return "(abstain)"
        return as_text(self._keyed(answer.value) if isinstance(answer.value, dict) else answer.value)

    def propose(self, answer: Answer) -> Json | None:
        if self.schema.abstains(answer.value, ()):
            return {"target": None}
        if isinstance(answer.value, dict):
            return {"target": fields} if (fields := self._keyed(answer.value)) else None
        return None if isinstance(answer.value, list) else {"target": answer.value}

    def _keyed(self, value: Json) -> Any:
        """The fields that the key grades, as it writes them."""
        fields = {}
        for path in self.schema.fields or [(name,) for name in value]:
            given = value_at(value, path)
            if given is not ABSENT:
                fields[path] = {"include": given} if isinstance(given, list) else given
        return assemble(fields)

    def judge_prompt(self, case: Case, entry: Target, reply: str) -> Prompt:
        by_field = {f"{kind} in {field}": level for (field, kind), level in self.schema.settings.severity.items()}
        expected = self.show_entry(entry)
        return judging.prompt(self.grading_rules, self.severity | by_field, self.prompt(case), expected, reply)

    def untested(self, entries: dict[str, Target]) -> list[str]:
        notes = [
            f'no case has the label "{label}"' + (f" in {name_of(path)}" if path else "")
            for path, used in self.schema.used.items()
            for label in self.schema.closed_set(path)
            if label not in used
        ]
        if all(map(_is_answerable, entries.values())):
            notes.append("no case has abstaining as its right answer")
        return notes

    def tables(self, graded: Iterator[tuple[Case, Target, Answer, Result]]) -> Sequence[Table]:
        outcomes = [self._outcome(entry, answer, result) for _, entry, answer, result in graded]
        return [_answerability_table(outcomes), *_threshold_tables(outcomes)] if outcomes else []

    def _outcome(self, entry: Target, answer: Answer, result: Result) -> Outcome:
        kinds = {finding.kind for finding in result.findings if finding.severity}
        if kinds - {"format_only", "needless_abstention"}:
            name = "wrong"
        elif "needless_abstention" in kinds:
            name = "abstained"
        else:
            name = "right but for format" if kinds else "right"
        answered = answer.score is not None and not self.schema.abstains(answer.value, ())
        return Outcome(result.id, _is_answerable(entry), name, answer.score if answered else None)


def _is_answerable(entry: Target) -> bool:
    return any(isinstance(expected, Members) or None not in expected.options for expected in entry.values())


def _answerability_table(outcomes: list[Outcome]) -> Table:
    rows = []
    for title, answerable in ("answerable", True), ("unanswerable", False):
        counts = Counter(outcome.name for outcome in outcomes if outcome.answerable is answerable)
        if total := counts.total():
            right = rate((one.id, one.name == "right", one.answerable is answerable) for one in outcomes)
            rows.append((title, str(right), *(f"{counts[name]:,} of {total:,}" for name in OUTCOMES[1:])))
    return Table("Answers", ("graded attempts", *OUTCOMES), rows)


def _threshold_tables(outcomes: list[Outcome]) -> list[Table]:
    """What abstaining under each score would change."""
    scored = sorted((one.score, one) for one in outcomes if one.score is not None)
    groups = (
        [score for score, one in scored if one.name == "wrong" and not one.answerable],
        [score for score, one in scored if one.name == "wrong" and one.answerable],
        [score for score, one in scored if one.name != "wrong"],
    )
    scores = sorted({score for score, _ in scored})
    step = ceil(len(scores) / MAX_THRESHOLDS) or 1
    rows = [
        (str(threshold), *(f"{bisect_left(group, threshold)} of {len(group)}" for group in groups))
        for threshold in reversed(scores[::-step])
    ]
    header = ("abstain below score", "unanswerable blocked", "other wrong blocked", "right answers lost")
    remark = "A threshold chosen on these cases will look better here than on new ones."
    return [Table("Abstention thresholds", header, rows, remark)] if rows else []
