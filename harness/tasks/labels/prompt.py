"""The default prompt, and the replies that we write to a prompt: planted ones and the baseline's."""

import re
from collections import Counter
from typing import Any

from harness.catalog.language import stem
from harness.files import dumps
from harness.records import Json
from harness.suite.contents import Suite
from harness.tasks.labels.answers import text_of
from harness.tasks.labels.key import ABSTAIN, FieldPath, Schema, assemble, field_name

OPENING = "Answer the message below. A wrong answer is worse than none."
PLAIN = 'Reply with the answer alone, with no explanation. If you cannot tell, reply {"answer": null}.'
FIELDS = "Reply with one JSON object that has these fields. Give null for a field that you cannot tell."

ASKS_FOR_JSON = r"""(?i)(?<![a-z])(?<!no )(?<!not )(?<!not use )json(?![a-z])|["']answer["']\s*:(?!\s*null\s*})"""

PROMPT_LINE = re.compile(
    r"(?m)^### (?P<field>\S+)(?P<list> \(list\))?$|^[-*] `?(?P<label>[^:`\n]+)`?(?::(?P<text>.*))?$"
)
DENIAL = re.compile(r"(?i)(?:\b(?:not|no|never|without)|n['’]t)\b[^,.;!?\n]*")
COMMON_WORDS = (
    "a an and any are at be by for from has have i in is it me my of on or that the their they this to was with"
)


def default_prompt(schema: Schema) -> str:
    """It names fields and declared labels, and never a value from the key."""
    if not schema.fields:
        return f"{OPENING}\n{PLAIN}\n{_choices(schema, ())}"
    prompt = f"{OPENING}\n{FIELDS}\n"
    for path in schema.fields:
        marker = " (list)" if path in schema.lists else ""
        prompt += f"\n### {field_name(path)}{marker}\n{_choices(schema, path)}"
    return prompt


def _choices(schema: Schema, path: FieldPath) -> str:
    labels = schema.closed_set(path)
    lines = (f"- {label}: {text}\n" if text else f"- {label}\n" for label, text in labels.items())
    return f"Choose from:\n{''.join(lines)}" if labels else ""


class ReplyWriter:
    """Writes an answer as this suite's prompt asks for it, which is the form that a user's grader expects."""

    def __init__(self, suite: Suite, schema: Schema) -> None:
        asked = f"{suite.prompt or ''}\n{suite.rules}"
        self.in_json = bool(re.search(ASKS_FOR_JSON, asked))
        self._score = {"score": 1.0} if re.search(r"\bscore\b", asked) else {}
        self._abstention = None  # the word for it that the prompt offers
        if not self.in_json and "null" not in asked:
            words = schema.settings.abstain or ABSTAIN
            self._abstention = next((word for word in words if word in asked and schema.abstains(word, ())), None)

    def reply(self, value: Any, whole: Json | None = None) -> str:
        """`whole` is the JSON object that held the answer, if one did."""
        if isinstance(value, dict):
            return dumps(value)
        if self.in_json:
            return dumps(whole or {"answer": value, **self._score})
        if value is None and self._abstention:
            return self._abstention
        is_bare = value is not None and not isinstance(value, list) and re.fullmatch("[^{<]+", text_of(value))
        return text_of(value) if is_bare else dumps({"answer": value})


def _words(text: str) -> set[str]:
    return {stem(word) for word in re.findall(r"[^\W_]+", text.casefold())}.difference(COMMON_WORDS.split())


class KeywordReader:
    """A rule-based reader: it looks for the words with which the prompt describes each label.

    It reads `- label: description` lines, under a `### field` or `### field (list)` heading if there are fields.
    """

    def __init__(self, prompt: str) -> None:
        self.cues: dict[str, dict[str, set[str]]] = {"": {}}
        self.lists = set()
        field = ""
        for line in PROMPT_LINE.finditer(prompt):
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
        matched = [label for label, words in labels.items() if not words.isdisjoint(said)]
        if field in self.lists:
            return matched or None
        if labels.keys() == {"true", "false"}:  # A flag is down unless something raises it.
            return None if len(matched) > 1 else matched == ["true"]
        return matched[0] if len(matched) == 1 else None
