"""What the key and settings as a whole say about answers: their fields, their labels, the words that abstain."""

from collections import Counter, defaultdict
from collections.abc import Collection
from contextlib import suppress
from typing import Any

from harness.records import InputError
from harness.suite.contents import Suite
from harness.tasks.labels.settings import read_settings
from harness.tasks.labels.target import Members, Path, name_of, parse_target
from harness.tasks.labels.values import Meaning, loosely, readings, spell

ABSTAIN = (
    *("abstain", "unknown", "unsure", "not sure", "none", "n/a", "no answer", "unanswerable"),
    *("I don't know", "I do not know", "모름", "모르겠습니다", "알 수 없음", "없음"),
)


class Scheme:
    def __init__(self, suite: Suite, kinds: Collection[str]) -> None:
        self.used: dict[Path, Counter[str]] = defaultdict(Counter)  # how often the key has each value
        self.lists: set[Path] = set()
        for row in suite.key.values():
            with suppress(InputError):  # Exam reports a bad entry, with its line.
                for path, expected in parse_target(row.value).items():
                    self.used[path].update(map(spell, expected.values))
                    if isinstance(expected, Members):
                        self.lists.add(path)
        self.fields = [path for path in self.used if path]
        self.settings = read_settings(suite.settings, kinds, [name_of(path) for path in self.fields])
        self._spellings: dict[Path, dict[Meaning, str]] = {}
        self._abstain = {loosely(word) for word in self.settings.abstain or ()} | {"null"}
        self._usual = set(map(loosely, ABSTAIN)) if self.settings.abstain is None else set()

    def closed_set(self, path: Path) -> dict[str, str]:
        return self.settings.labels.get(name_of(path), {})

    def spellings(self, path: Path) -> dict[Meaning, str]:
        """Each answer known for a field, in its declared or else its commonest spelling."""
        if path not in self._spellings:
            known = self.closed_set(path) or [text for text, _ in self.used.get(path, Counter()).most_common()]
            self._spellings[path] = {loosely(text): text for text in reversed(known)}
        return self._spellings[path]

    def abstains(self, value: Any, path: Path) -> bool:
        """A usual word, such as "none", does not abstain where it is one of the labels."""
        known = self.spellings(path)
        return not spell(value) or any(
            reading in self._abstain or (reading in self._usual and reading not in known)
            for reading in readings(value, known)
        )
