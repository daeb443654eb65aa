"""A rule-based reader: it looks for the words with which the prompt describes each label."""

import re
from collections import Counter
from typing import Any

from harness.catalog.language import stem
from harness.files import dumps
from harness.tasks.labels.target import assemble

LINE = re.compile(r"(?m)^### (?P<field>\S+)(?P<list> \(list\))?$|^[-*] `?(?P<label>[^:`\n]+)`?(?::(?P<text>.*))?$")
DENIAL = re.compile(r"(?i)(?:\b(?:not|no|never|without)|n['’]t)\b[^,.;!?\n]*")
COMMON = "a an and any are at be by for from has have i in is it me my of on or that the their they this to was with"


def _words(text: str) -> set[str]:
    return {stem(word) for word in re.findall(r"[^\W_]+", text.casefold())}.difference(COMMON.split())


class Baseline:
    """Reads `- label: description` lines, under a `### field` or `### field (list)` heading if there are fields."""

    def __init__(self, prompt: str) -> None:
        self.cues: dict[str, dict[str, set[str]]] = {"": {}}
        self.lists = set()
        field = ""
        for line in LINE.finditer(prompt):
            if line["field"]:
                field = line["field"]
                self.cues[field] = {}
                if line["list"]:
                    self.lists.add(field)
            else:
                self.cues[field][line["label"].strip()] = _words(line["text"] or line["label"])
        for labels in self.cues.values():  # A word that describes two labels tells neither.
            uses = Counter(word for words in labels.values() for word in words)
            labels.update({label: {word for word in words if uses[word] == 1} for label, words in labels.items()})

    def answer(self, message: str) -> str:
        said = _words(DENIAL.sub("", message))
        fields = {tuple(field.split(".")): self._choose(field, said) for field in self.cues if field}
        return dumps(assemble(fields) if fields else {"answer": self._choose("", said)})

    def _choose(self, field: str, said: set[str]) -> Any:
        labels = self.cues[field]
        met = [label for label, words in labels.items() if not words.isdisjoint(said)]
        if field in self.lists:
            return met or None
        if labels.keys() == {"true", "false"}:  # A flag is down unless something raises it.
            return None if len(met) > 1 else met == ["true"]
        return met[0] if len(met) == 1 else None
