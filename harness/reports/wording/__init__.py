"""Facts in words. Each language is one table of phrases, and nothing that is worded here decides anything.

In a phrase, `{count:case|cases}` gives a number with its noun, `{skus:, }` joins a tuple with what follows the
colon, and `{share:%}` gives a percentage. Any other format is Python's own.
"""

from typing import Any

from harness.records import Facts, Text
from harness.reports.wording.english import PHRASES
from harness.stats import percent


class _Fact:
    def __init__(self, value: Any) -> None:
        self.value = value

    def __format__(self, form: str) -> str:
        value = self.value
        if isinstance(value, tuple):
            return form.join(map(word, value))
        if "|" in form:
            one, many = form.split("|")
            return f"{value:,} {one if value == 1 else many}"
        return percent(value) if form == "%" else format(word(value) if isinstance(value, Facts) else value, form)


def word(text: Text) -> str:
    """Facts with no phrase, such as a new task's, are listed as they are."""
    if not isinstance(text, Facts):
        return str(text)
    facts = {name: _Fact(value) for name, value in text.items() if name != "topic"}
    if (phrase := PHRASES.get(text["topic"])) is None:
        return ", ".join([text["topic"].replace("_", " "), *(f"{name}: {fact}" for name, fact in facts.items())])
    return phrase.format_map(facts)


def count(number: int, noun: str, plural: str = "") -> str:
    return format(_Fact(number), f"{noun}|{plural or noun + 's'}")
