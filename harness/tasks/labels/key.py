"""The key and the settings: what one entry expects, what they say as a whole, and where they conflict."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from harness.files import dumps
from harness.records import SEVERITIES, Certainty, Facts, Finding, InputError, Json, Severity, Text, hint
from harness.suite.contents import Suite
from harness.suite.fields import misspelt
from harness.tasks.base import Audit
from harness.tasks.labels.answers import Comparable, exact_form, loose_form, readings, text_of

FieldPath = tuple[str, ...]  # a field; () is the whole answer
ABSENT: Any = object()

ABSTAIN = (
    *("abstain", "unknown", "unsure", "not sure", "none", "n/a", "no answer", "unanswerable"),
    *("I don't know", "I do not know", "모름", "모르겠습니다", "알 수 없음", "없음"),
)


class OneOf(NamedTuple):
    """Any of these is right; None stands for abstaining."""

    options: tuple[Any, ...]
    listed: bool = False  # a field keyed as a list, which a reply may also give whole

    @property
    def values(self) -> tuple[Any, ...]:
        return tuple(option for option in self.options if option is not None)

    def __str__(self) -> str:
        return " or ".join(sorted({"(abstain)" if one is None else text_of(one) for one in self.options})) or "[]"

    @property
    def facts(self) -> Text:
        choices: list[Text] = [Facts("abstention")] if None in self.options else []
        choices += sorted(set(map(text_of, self.values)))
        if len(choices) > 1:
            return Facts("any_of", choices=tuple(choices))
        return choices[0] if choices else "[]"


class Members(NamedTuple):
    """A list that must hold some values and must not hold others."""

    include: tuple[Any, ...]
    exclude: tuple[Any, ...]

    @property
    def values(self) -> tuple[Any, ...]:
        return self.include + self.exclude

    def __str__(self) -> str:
        members = [*sorted(map(text_of, self.include)), *sorted(f"not {text_of(one)}" for one in self.exclude)]
        return f"[{', '.join(members)}]"

    @property
    def facts(self) -> Text:
        excluded = (Facts("excluded", member=one) for one in sorted(map(text_of, self.exclude)))
        return Facts("members", members=(*sorted(map(text_of, self.include)), *excluded))


Target = dict[FieldPath, OneOf | Members]


def field_name(path: FieldPath) -> str:
    return ".".join(path)


def parse_target(entry: Json) -> Target:
    if "target" not in entry:
        missing = 'the entry has no "target"; write "target": null if the right answer is to abstain'
        raise InputError(*misspelt(entry, ("id", "target")) or [missing])
    return _parse(entry["target"], ())


def _parse(written: Any, path: FieldPath) -> Target:
    place = f'the field "{field_name(path)}"' if path else '"target"'
    if written == {} or (written == [] and not path):
        raise InputError(f"{place} is empty; give the right answer, or null if it is to abstain")
    if not isinstance(written, dict):
        return {path: OneOf(_scalars(written, place), listed=bool(path) and isinstance(written, list))}
    names_members = path and (written.keys() & Members._fields or misspelt(written, Members._fields))
    if not names_members:
        target: Target = {}
        for name, member in written.items():
            target |= _parse(member, (*path, name))
        return target
    if unknown := [name for name in written if name not in Members._fields]:
        raise InputError(f'{place} has an unknown part "{unknown[0]}"; {hint(unknown[0], Members._fields)}')
    return {path: Members(*(_scalars(written.get(part) or [], place) for part in Members._fields))}


def _scalars(written: Any, place: str) -> tuple[Any, ...]:
    values = written if isinstance(written, list) else [written]
    for value in values:
        if isinstance(value, dict | list):
            raise InputError(f"{place} lists {dumps(value):.60}; a list holds texts, numbers, true, false or null")
        if not text_of(value):
            raise InputError(f"{place} is blank; give the right answer, or null if it is to abstain")
    return tuple(values)


def value_at(answer: Any, path: FieldPath) -> Any:
    """The value at `path`, or ABSENT. To abstain from a whole is to abstain from its fields."""
    for name in path:
        if answer is not None:
            answer = answer.get(name, ABSENT) if isinstance(answer, dict) else ABSENT
    return answer


def assemble(values: dict[FieldPath, Any]) -> Any:
    """The answer from which `value_at` gives these values."""
    if () in values:
        return values[()]
    whole: Json = {}
    for (*parents, name), value in values.items():
        holder = whole
        for parent in parents:
            holder = holder.setdefault(parent, {})
        holder[name] = value
    return whole


class Settings(NamedTuple):
    abstain: list[str] | None  # None: the usual words
    labels: dict[str, dict[str, str]]  # closed sets by field ("" is the whole answer), each label with its description
    severity: dict[tuple[str, str], Severity]  # by field and kind


def read_settings(settings: Mapping[str, Any], kinds: Collection[str], keyed_fields: Collection[str]) -> Settings:
    problems: list[str] = []
    abstain, fields = settings.get("abstain"), settings.get("fields", {})
    if abstain is not None and not (isinstance(abstain, list) and all(isinstance(w, str) for w in abstain)):
        problems.append('"abstain" must be a list of texts, such as ["unknown", "모름"]')
    if not isinstance(fields, dict) or not all(isinstance(table, dict) for table in fields.values()):
        raise InputError(*problems, '"fields" must hold one table a field, written [fields.NAME]')
    labels = {"": _labels(settings["labels"], "", problems)} if "labels" in settings else {}
    severity = {}
    for field, table in fields.items():
        place = f"[fields.{field}] "
        if keyed_fields and field not in keyed_fields:
            problems.append(f"{place}is in no entry of the key; {hint(field, keyed_fields)}")
        for name, value in table.items():
            if name == "labels":
                labels[field] = _labels(value, place, problems)
            elif name not in kinds:
                problems.append(f'{place}has no setting "{name}"; {hint(name, ["labels", *kinds])}')
            elif value not in SEVERITIES:
                problems.append(f'{place}{name} cannot be "{value}"; {hint(value, SEVERITIES)}')
            else:
                severity[field, name] = value
    if problems:
        raise InputError(*problems)
    return Settings(abstain, labels, severity)


def _labels(written: Any, place: str, problems: list[str]) -> dict[str, str]:
    if written and isinstance(written, list):
        return dict.fromkeys(map(text_of, written), "")
    if written and isinstance(written, dict) and all(isinstance(text, str) for text in written.values()):
        return dict(written)
    problems.append(f'{place}"labels" must be a list of labels, or a table of label = "description"')
    return {}


class Schema:
    """What the key and settings as a whole say about answers: their fields, labels and words that abstain."""

    def __init__(self, suite: Suite, kinds: Collection[str]) -> None:
        self.used: dict[FieldPath, Counter[str]] = defaultdict(Counter)  # how often the key has each value
        self.lists: set[FieldPath] = set()
        for row in suite.key.values():
            with suppress(InputError):  # Exam reports a bad entry, with its line.
                for path, expected in parse_target(row.value).items():
                    self.used[path].update(map(text_of, expected.values))
                    if isinstance(expected, Members):
                        self.lists.add(path)
        self.fields = [path for path in self.used if path]
        with suite.reading_settings():
            self.settings = read_settings(suite.settings, kinds, [field_name(path) for path in self.fields])
        self._spellings: dict[FieldPath, dict[Comparable, str]] = {}
        self._abstentions = {loose_form(word) for word in self.settings.abstain or ()} | {"null"}
        self._usual_abstentions = set(map(loose_form, ABSTAIN)) if self.settings.abstain is None else set()

    def closed_set(self, path: FieldPath) -> dict[str, str]:
        return self.settings.labels.get(field_name(path), {})

    def spellings(self, path: FieldPath) -> dict[Comparable, str]:
        """Each answer known for a field, in its declared or else its commonest spelling."""
        if path not in self._spellings:
            known = self.closed_set(path) or [text for text, _ in self.used.get(path, Counter()).most_common()]
            self._spellings[path] = {loose_form(text): text for text in reversed(known)}
        return self._spellings[path]

    def abstains(self, value: Any, path: FieldPath) -> bool:
        """A usual word, such as "none", does not abstain where it is one of the labels."""
        known = self.spellings(path)
        return not text_of(value) or any(
            reading in self._abstentions or (reading in self._usual_abstentions and reading not in known)
            for reading in readings(value, known)
        )


class KeyProblem(NamedTuple):
    kind: str
    certainty: Certainty
    value: Any
    why: Facts
    instead: Any = ABSENT  # the value that was meant, where the evidence gives one

    def finding(self, path: FieldPath) -> Finding:
        facts = Facts("value_that", value=text_of(self.value), why=self.why)
        return Finding("key", self.kind, facts, certainty=self.certainty, subject=field_name(path))


def audit(schema: Schema, target: Target) -> Audit:
    """What the settings and the rest of the key say against one entry."""
    problems = [(path, problem) for path, expected in target.items() for problem in _problems(schema, path, expected)]
    findings = tuple(problem.finding(path) for path, problem in problems)
    proven = [(path, problem) for path, problem in problems if problem.certainty == "proven"]
    decisive = proven or problems
    if not decisive or any(problem.instead is ABSENT for _, problem in decisive):
        return Audit(findings)
    corrected = {}
    for path, expected in target.items():
        instead = {text_of(problem.value): problem.instead for at, problem in decisive if at == path}
        corrected[path] = _with_corrections(expected, instead)
    return Audit(findings, {"target": assemble(corrected)}, settled=bool(proven))


def _problems(schema: Schema, path: FieldPath, expected: OneOf | Members) -> Iterator[KeyProblem]:
    closed = schema.closed_set(path)
    for value in expected.values:
        usual = schema.spellings(path).get(loose_form(value), ABSENT)
        is_usual = usual is not ABSENT and exact_form(usual) == exact_form(value)
        if text_of(value) in closed or (closed and is_usual):
            continue
        if isinstance(expected, OneOf) and text_of(value) in (schema.settings.abstain or ()):
            yield KeyProblem("abstain_word", "suspected", value, Facts("abstain_word"), None)
        elif closed:
            why = Facts("unknown_label", labels=", ".join(closed)[:200])
            yield KeyProblem("unknown_label", "proven", value, why, usual)
        elif usual is not ABSENT and not is_usual:
            yield KeyProblem("label_spelling", "suspected", value, Facts("label_spelling", usual=usual), usual)
    if isinstance(expected, Members):
        excluded = set(map(loose_form, expected.exclude))
        for value in expected.include:
            if loose_form(value) in excluded:
                yield KeyProblem("contradictory_entry", "proven", value, Facts("contradictory_entry"))


def _with_corrections(expected: OneOf | Members, instead: dict[str, Any]) -> Any:
    def correct(values: tuple[Any, ...]) -> list[Any]:
        return [instead.get(text_of(value), value) for value in values]

    if isinstance(expected, Members):
        return {"include": correct(expected.include), "exclude": correct(expected.exclude)}
    options = correct(expected.options)
    return options if expected.listed or len(options) > 1 else options[0]
