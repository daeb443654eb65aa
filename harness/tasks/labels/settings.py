"""The settings that only this task has."""

from collections.abc import Collection
from typing import Any, NamedTuple

from harness.records import SEVERITIES, InputError, Json, Severity, hint
from harness.tasks.labels.values import spell


class Settings(NamedTuple):
    abstain: list[str] | None  # None: the usual words
    labels: dict[str, dict[str, str]]  # closed sets by field ("" is the whole answer), each label with its description
    severity: dict[tuple[str, str], Severity]  # by field and kind


def read_settings(settings: Json, kinds: Collection[str], keyed_fields: Collection[str]) -> Settings:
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
        return dict.fromkeys(map(spell, written), "")
    if written and isinstance(written, dict) and all(isinstance(text, str) for text in written.values()):
        return dict(written)
    problems.append(f'{place}"labels" must be a list of labels, or a table of label = "description"')
    return {}
