"""What the settings and the rest of the key say against one entry."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from harness.records import Certainty, Finding
from harness.tasks.base import Audit
from harness.tasks.labels.scheme import Scheme
from harness.tasks.labels.target import ABSENT, Members, OneOf, Path, Target, assemble, name_of
from harness.tasks.labels.values import loosely, meaning, spell


class Doubt(NamedTuple):
    kind: str
    certainty: Certainty
    value: Any
    why: str
    instead: Any = ABSENT  # the value that was meant, where the evidence gives one


def audit(scheme: Scheme, target: Target) -> Audit:
    doubts = [(path, doubt) for path, expected in target.items() for doubt in _doubts(scheme, path, expected)]
    findings = tuple(
        Finding("key", doubt.kind, f'"{spell(doubt.value)}" {doubt.why}', None, doubt.certainty, name_of(path))
        for path, doubt in doubts
    )
    decisive = [pair for pair in doubts if pair[1].certainty == "proven"] or doubts
    if not decisive or any(doubt.instead is ABSENT for _, doubt in decisive):
        return Audit(findings)
    mended = {
        path: _written(expected, {spell(doubt.value): doubt.instead for at, doubt in decisive if at == path})
        for path, expected in target.items()
    }
    return Audit(findings, {"target": assemble(mended)})


def _doubts(scheme: Scheme, path: Path, expected: OneOf | Members) -> Iterator[Doubt]:
    closed = scheme.closed_set(path)
    for value in expected.values:
        usual = scheme.spellings(path).get(loosely(value), ABSENT)
        if spell(value) in closed or (closed and usual is not ABSENT and meaning(usual) == meaning(value)):
            continue
        if isinstance(expected, OneOf) and spell(value) in (scheme.settings.abstain or ()):
            yield Doubt("abstain_word", "suspected", value, "is a word for abstaining, which the key writes null", None)
        elif closed:
            yield Doubt("unknown_label", "proven", value, f"is none of the labels: {', '.join(closed):.200}", usual)
        elif usual is not ABSENT and meaning(usual) != meaning(value):
            yield Doubt("label_spelling", "suspected", value, f'is written "{usual}" in other entries', usual)
    if isinstance(expected, Members):
        excluded = set(map(loosely, expected.exclude))
        for value in expected.include:
            if loosely(value) in excluded:
                yield Doubt("contradictory_entry", "proven", value, "is both included and excluded")


def _written(expected: OneOf | Members, instead: dict[str, Any]) -> Any:
    def mend(values: tuple[Any, ...]) -> list[Any]:
        return [instead.get(spell(value), value) for value in values]

    if isinstance(expected, Members):
        return {"include": mend(expected.include), "exclude": mend(expected.exclude)}
    options = mend(expected.options)
    return options if expected.listed or len(options) > 1 else options[0]
