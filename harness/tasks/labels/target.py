"""A key entry: what is expected of the whole answer, or of each of its fields."""

from typing import Any, NamedTuple

from harness.files import dumps
from harness.records import InputError, Json, hint
from harness.suite.fields import misspelt
from harness.tasks.labels.values import spell

Path = tuple[str, ...]  # a field; () is the whole answer
ABSENT: Any = object()


class OneOf(NamedTuple):
    """Any of these is right; None stands for abstaining."""

    options: tuple[Any, ...]
    listed: bool = False  # a field keyed as a list, which a reply may also give whole

    @property
    def values(self) -> tuple[Any, ...]:
        return tuple(option for option in self.options if option is not None)

    def __str__(self) -> str:
        return " or ".join(sorted({"(abstain)" if one is None else spell(one) for one in self.options})) or "[]"


class Members(NamedTuple):
    """A list that must hold some values and must not hold others."""

    include: tuple[Any, ...]
    exclude: tuple[Any, ...]

    @property
    def values(self) -> tuple[Any, ...]:
        return self.include + self.exclude

    def __str__(self) -> str:
        members = [*sorted(map(spell, self.include)), *sorted(f"not {spell(one)}" for one in self.exclude)]
        return f"[{', '.join(members)}]"


Target = dict[Path, OneOf | Members]


def name_of(path: Path) -> str:
    return ".".join(path)


def parse_target(entry: Json) -> Target:
    if "target" not in entry:
        missing = 'the entry has no "target"; write "target": null if the right answer is to abstain'
        raise InputError(*misspelt(entry, ("id", "target")) or [missing])
    return _parse(entry["target"], ())


def _parse(written: Any, path: Path) -> Target:
    place = f'the field "{name_of(path)}"' if path else '"target"'
    if written == {} or (written == [] and not path):
        raise InputError(f"{place} is empty; give the right answer, or null if it is to abstain")
    if not isinstance(written, dict):
        return {path: OneOf(_scalars(written, place), bool(path) and isinstance(written, list))}
    if not path or not (written.keys() & Members._fields or misspelt(written, Members._fields)):
        return {at: one for name, member in written.items() for at, one in _parse(member, (*path, name)).items()}
    if unknown := [name for name in written if name not in Members._fields]:
        raise InputError(f'{place} has an unknown part "{unknown[0]}"; {hint(unknown[0], Members._fields)}')
    return {path: Members(*(_scalars(written.get(part) or [], place) for part in Members._fields))}


def _scalars(written: Any, place: str) -> tuple[Any, ...]:
    values = written if isinstance(written, list) else [written]
    for value in values:
        if isinstance(value, dict | list):
            raise InputError(f"{place} lists {dumps(value):.60}; a list holds texts, numbers, true, false or null")
        if not spell(value):
            raise InputError(f"{place} is blank; give the right answer, or null if it is to abstain")
    return tuple(values)


def pick(answer: Any, path: Path) -> Any:
    """The value at `path`, or ABSENT. To abstain from a whole is to abstain from its fields."""
    for name in path:
        if answer is not None:
            answer = answer.get(name, ABSENT) if isinstance(answer, dict) else ABSENT
    return answer


def assemble(values: dict[Path, Any]) -> Any:
    """The answer from which `pick` gives these values."""
    if () in values:
        return values[()]
    whole: Json = {}
    for (*parents, name), value in values.items():
        holder = whole
        for parent in parents:
            holder = holder.setdefault(parent, {})
        holder[name] = value
    return whole
