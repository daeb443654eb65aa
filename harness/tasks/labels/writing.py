"""Writing an answer as this suite's prompt asks for it, which is the form that a user's grader expects."""

import re
from typing import Any

from harness.files import dumps
from harness.records import Json
from harness.suite.contents import Suite
from harness.tasks.labels.scheme import ABSTAIN, Scheme
from harness.tasks.labels.values import spell

ASKS_FOR_JSON = r"""(?i)(?<![a-z])(?<!no )(?<!not )(?<!not use )json(?![a-z])|["']answer["']\s*:(?!\s*null\s*})"""


class Writer:
    def __init__(self, suite: Suite, scheme: Scheme) -> None:
        asked = f"{suite.prompt or ''}\n{suite.rules}"
        self.in_json = bool(re.search(ASKS_FOR_JSON, asked))
        self._score = {"score": 1.0} if re.search(r"\bscore\b", asked) else {}
        words = (word for word in scheme.settings.abstain or ABSTAIN if word in asked and scheme.abstains(word, ()))
        self._abstention = None if self.in_json or "null" in asked else next(words, None)

    def reply(self, value: Any, whole: Json | None = None) -> str:
        """`whole` is the JSON object that held the answer, if one did."""
        if isinstance(value, dict):
            return dumps(value)
        if self.in_json:
            return dumps(whole or {"answer": value, **self._score})
        if value is None and self._abstention:
            return self._abstention
        is_bare = value is not None and not isinstance(value, list) and re.fullmatch("[^{<]+", spell(value))
        return spell(value) if is_bare else dumps({"answer": value})
