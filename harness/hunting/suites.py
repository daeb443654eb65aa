"""Generated cases as a suite's own records."""

from collections import Counter
from collections.abc import Container, Iterable, Iterator

from harness.hunting.hazards import HAZARDS, Slot
from harness.records import Json
from harness.suite.cases import parse_case
from harness.suite.contents import KeyRow, Suite

Generated = tuple[str, Json, Json]  # an id, a case and its entry


def with_cases(suite: Suite, generated: Iterable[Generated]) -> Suite:
    """The suite's catalog, prompt and settings, with these cases in the place of its own."""
    cases, key = {}, {}
    for id, case, entry in generated:
        cases[id], key[id] = parse_case({"id": id, **case}), KeyRow.of({"id": id, **entry})
    return suite._replace(cases=cases, key=key, history=())


def numbered(drafted: Iterable[tuple[Json, Json]], taken: Container[str] = ()) -> Iterator[Generated]:
    """Each case under the name of its main hazard, such as "pack-2"."""
    counts = Counter[str]()
    for case, entry in drafted:
        name = min(case["tags"], key=lambda tag: tag != "exact" and HAZARDS[tag] is Slot.SHAPE)
        counts[name] += 1
        while f"{name}-{counts[name]}" in taken:
            counts[name] += 1
        yield f"{name}-{counts[name]}", case, entry
