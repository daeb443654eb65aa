"""The `labels` task, and its tables for the report."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Hashable, Iterator, Mapping, Sequence
from copy import copy
from decimal import Decimal
from functools import cached_property
from math import ceil
from typing import Any, ClassVar, NamedTuple

from harness.files import dumps
from harness.records import Case, Facts, FigureTable, Finding, Json, Message, Result, Severity, Text
from harness.repair import Unreadable, find_answer, unexplained, without_reasoning
from harness.stats import rate
from harness.suite.contents import Suite
from harness.tasks.base import (
    CUT_OFF,
    Audit,
    Auditing,
    Disputable,
    Grade,
    HasBaseline,
    Probe,
    Reading,
    Restating,
    Tabulating,
    Task,
    unreadable,
)
from harness.tasks.judging import Judgeable, grading_prompt
from harness.tasks.labels.answers import exact_form, text_of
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
    field_name,
    parse_target,
    value_at,
)
from harness.tasks.labels.prompt import OPENING, KeywordReader, ReplyWriter, default_prompt
from harness.tasks.template import Template

OBJECT = re.compile(r"""\{\s*(?:["'][^"'\n]{0,60}["']?\s*(?::|\Z)|[^\W\d]\w*\s*:|\Z)""")

OUTCOME_NAMES = ("right", "right_but_for_format", "abstained", "wrong")
MAX_THRESHOLDS = 12


class Answer(NamedTuple):
    value: Any  # an object if it has fields; None abstains
    score: float | None = None
    whole: Json | None = None  # the reply's JSON object


class Outcome(NamedTuple):
    id: str
    answerable: bool
    name: str  # one of OUTCOME_NAMES
    score: float | None  # of a reply that gave an answer


class Labels(
    Task[Target, Answer],
    Auditing[Target],
    Disputable[Target, Answer],
    Restating[Target],
    Tabulating[Target, Answer],
    Judgeable[Target],
    HasBaseline,
):
    instructions = OPENING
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
        self.reply_fields = self.top_fields = {path[0] for path in self.schema.fields}
        self._has_user_grader = False

    @cached_property
    def template(self) -> Template:
        return Template(self.suite, default_prompt(self.schema))

    def parse(self, entry: Json) -> Target:
        return parse_target(entry)

    def read(self, reply: str, cut: bool) -> Reading[Answer]:
        try:
            text = without_reasoning(reply).strip()
            if OBJECT.search(text) and text not in self.schema.used.get((), ()):
                return self._read_object(reply, cut)
            if cut or not text:
                raise Unreadable("only_reasoning")
            if self.top_fields and () not in self.schema.used and not self.schema.abstains(text, ()):
                raise Unreadable("no_object")
        except Unreadable as why:
            return Reading(None, gaps=(CUT_OFF if cut or why.cut else self._unreadable(why.facts),))
        return Reading(Answer(text), repaired=text != reply.strip())

    def _unreadable(self, why: Facts) -> Finding:
        shapes: list[Text] = [Facts("answer_alone")] if () in self.schema.used or not self.top_fields else []
        if fields := ", ".join(f'"{name}": …' for name in sorted(self.top_fields)):
            shapes.append(f"{{{fields}}}")
        return unreadable(Facts("write_instead", why=why, shapes=tuple(shapes)))

    def _read_object(self, reply: str, cut: bool) -> Reading[Answer]:
        names = self.top_fields | {"answer"}
        found = find_answer(reply, lambda one: isinstance(one, dict) and not names.isdisjoint(one), cut)
        whole: Json = found.value
        # Working may come before an answer. What comes after it may take it back.
        if found.after and (sentence := unexplained(found.after, [[text_of(value) for value in whole.values()]])):
            raise Unreadable("prose_after", sentence=dumps(sentence[:160]))
        root: FieldPath = ("answer",) if self.top_fields.isdisjoint(whole) else ()
        value = value_at(whole, root)
        if found.open_at is not None:
            graded = [root + path for path in self.schema.fields] if isinstance(value, dict) else [root]
            was_cut_inside = any(found.open_at[: len(path)] == path for path in graded)
            if was_cut_inside or any(value_at(whole, path) is ABSENT for path in graded):
                return Reading(None, found.repaired, (CUT_OFF,))
        if root and not self._has_user_grader and (name := self._rival_field(whole)):
            raise Unreadable("rival_answer", field=dumps(name[:80]))
        return Reading(Answer(value, _score_in(whole), whole), found.repaired)

    def _rival_field(self, whole: Json) -> str | None:
        """A field that gives another of the key's labels, and that the prompt did not ask for."""
        prompt = self.suite.system or self.suite.prompt or ""
        labels = self.schema.used.get((), ())
        for name, value in whole.items():
            if isinstance(value, str) and value != whole.get("answer") and value in labels and name not in prompt:
                return name
        return None

    def grade(self, case: Case, entry: Target, answer: Answer) -> Grade:
        options = entry.get(())
        if answer.whole is None and isinstance(options, OneOf):
            found = mistakes_in_text(self.schema, options, answer.value, case.input)
            if found is None:
                return Grade((self._unreadable(Facts("not_one_answer")),))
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
        if all(field is None for field in value.values()):
            return None
        return value.get("answer", value)

    def _finding(self, path: FieldPath, mistake: Mistake) -> Finding:
        name = field_name(path)
        facts = Facts("in_field", field=name, what=mistake.facts) if name else mistake.facts
        severity = self._severity_of(path, mistake.kind)
        return Finding("model", mistake.kind, facts, severity, subject=name, value=mistake.value)

    def _severity_of(self, path: FieldPath, kind: str) -> Severity:
        return self.schema.settings.severity.get((field_name(path), kind), self.severity[kind])

    def audit(self, case: Case, entry: Target) -> Audit:
        return audit(self.schema, entry)

    def knows(self, entry: Json) -> bool:
        used, target = self.schema.used, self.parse(entry)
        return all(path in used and all(text_of(one) in used[path] for one in target[path].values) for path in target)

    def outline(self, entry: Json) -> Json:
        return {"target": entry["target"]}

    def probes(self, case: Case, entry: Target) -> Iterator[Probe]:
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

    def sort_of(self, entry: Target) -> Hashable:
        return tuple((path, type(right_value(expected)).__name__) for path, expected in entry.items())

    def for_a_grader(self) -> list["Labels"]:
        forms = []
        for in_json in self.writer.in_json, not self.writer.in_json:
            form = copy(self)
            form._has_user_grader = True
            form.writer = copy(self.writer)
            form.writer.in_json = in_json
            forms.append(form)
        return forms

    def restate(self, entry: Target, reply: str) -> str:
        answer = self.read(reply, cut=False).answer
        wants_fields = () not in entry
        if answer is None or isinstance(answer.value, dict) != wants_fields:
            return without_reasoning(reply).strip()
        return self.writer.reply(answer.value, answer.whole)

    @cached_property
    def _baseline(self) -> KeywordReader:
        return KeywordReader(self.prompt(Case("", "")).text)

    def baseline(self, case: Case) -> str:
        return self._baseline.answer(case.input)

    def show(self, value: Target | Answer) -> Text:
        if isinstance(value, Answer):
            return self._show_answer(value)
        if () in value:
            return value[()].facts
        fields = (Facts("in_field", field=field_name(path), what=value[path].facts) for path in sorted(value))
        return Facts("several", reasons=tuple(fields))

    def meaning(self, entry: Target) -> str:
        return "; ".join(f"{field_name(path)}: {entry[path]}" if path else str(entry[path]) for path in sorted(entry))

    def _show_answer(self, answer: Answer) -> Text:
        if self.schema.abstains(answer.value, ()):
            return Facts("abstention")
        return text_of(self._keyed_fields(answer.value) if isinstance(answer.value, dict) else answer.value)

    def propose(self, answer: Answer) -> Json | None:
        if self.schema.abstains(answer.value, ()):
            return {"target": None}
        if isinstance(answer.value, dict):
            return {"target": fields} if (fields := self._keyed_fields(answer.value)) else None
        return None if isinstance(answer.value, list) else {"target": answer.value}

    def _keyed_fields(self, value: Json) -> Any:
        """The fields that the key grades, as it writes them."""
        fields = {}
        for path in self.schema.fields or [(name,) for name in value]:
            given = value_at(value, path)
            if given is not ABSENT:
                fields[path] = {"include": given} if isinstance(given, list) else given
        return assemble(fields)

    def judge_prompt(self, case: Case, entry: Target, reply: str) -> Message:
        by_field = {f"{kind} in {field}": level for (field, kind), level in self.schema.settings.severity.items()}
        expected = self.meaning(entry)
        return grading_prompt(self.grading_rules, self.severity | by_field, self.messages(case), expected, reply)

    def untested(self, entries: Mapping[str, Target]) -> list[Facts]:
        notes = [
            Facts("label_untested_in" if path else "label_untested", label=label, field=field_name(path))
            for path, used in self.schema.used.items()
            for label in self.schema.closed_set(path)
            if label not in used
        ]
        if all(map(_is_answerable, entries.values())):
            notes.append(Facts("abstaining_untested"))
        return notes

    def tables(self, graded: Iterator[tuple[Case, Target, Answer, Result]]) -> Sequence[FigureTable]:
        outcomes = [self._outcome(entry, answer, result) for _, entry, answer, result in graded]
        return [_answerability_table(outcomes), *_threshold_tables(outcomes)] if outcomes else []

    def _outcome(self, entry: Target, answer: Answer, result: Result) -> Outcome:
        kinds = {finding.kind for finding in result.findings if finding.severity}
        if kinds - {"format_only", "needless_abstention"}:
            name = "wrong"
        elif "needless_abstention" in kinds:
            name = "abstained"
        elif kinds:
            name = "right_but_for_format"
        else:
            name = "right"
        answered = answer.score is not None and not self.schema.abstains(answer.value, ())
        return Outcome(result.id, _is_answerable(entry), name, answer.score if answered else None)


def _score_in(whole: Json) -> float | None:
    score = exact_form(whole["score"]) if "score" in whole else None
    return float(score) if isinstance(score, Decimal) else None


def _is_answerable(entry: Target) -> bool:
    return any(isinstance(expected, Members) or None not in expected.options for expected in entry.values())


def _answerability_table(outcomes: list[Outcome]) -> FigureTable:
    rows: list[Sequence[Text]] = []
    for title, answerable in ("answerable", True), ("unanswerable", False):
        counts = Counter(outcome.name for outcome in outcomes if outcome.answerable is answerable)
        if total := counts.total():
            right = rate((one.id, one.name == "right", one.answerable is answerable) for one in outcomes)
            others = (Facts("part_of", part=counts[name], total=total) for name in OUTCOME_NAMES[1:])
            rows.append((Facts(title), right.facts(), *others))
    return FigureTable(Facts("answers"), list(map(Facts, ("graded_attempts", *OUTCOME_NAMES))), rows)


def _threshold_tables(outcomes: list[Outcome]) -> list[FigureTable]:
    """What abstaining under each score would change."""
    scored = sorted((one.score, one) for one in outcomes if one.score is not None)
    guessed = [score for score, one in scored if one.name == "wrong" and not one.answerable]
    wrong = [score for score, one in scored if one.name == "wrong" and one.answerable]
    right = [score for score, one in scored if one.name != "wrong"]
    scores = sorted({score for score, _ in scored})
    step = ceil(len(scores) / MAX_THRESHOLDS) or 1
    rows: list[Sequence[Text]] = []
    for threshold in reversed(scores[::-step]):  # The highest is always among them.
        below = [Facts("part_of", part=bisect_left(one, threshold), total=len(one)) for one in (guessed, wrong, right)]
        rows.append((str(threshold), *below))
    header = list(map(Facts, ("abstain_below", "unanswerable_blocked", "wrong_blocked", "right_lost")))
    return [FigureTable(Facts("thresholds"), header, rows, Facts("thresholds_flatter"))] if rows else []
