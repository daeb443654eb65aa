"""Facts in words. Each language is a package of phrase tables, and nothing that is worded here decides anything.

In a phrase, `{count:case|cases}` gives a number with its noun, `{skus:, }` joins a tuple with what follows the
colon, and `{share:%}` gives a percentage. `{level:term}` words one of our own words, `{kind:title}` gives a kind's
plain title, and `{error:message}` translates what it can of a message that was stored in English. `{name:을/를}` adds
the Korean particle that suits the last sound of the fact; `{skus:, ;을/를}` applies another format first. Any other
format is Python's own.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from importlib import import_module
from typing import Any

from harness.records import Facts, Text
from harness.stats import percent

PACKAGES = {"en": "english", "ko": "korean"}
TABLES = ("findings", "documents", "pages", "hunt")
_language = ContextVar("language", default="en")


def language() -> str:
    return _language.get()


@contextmanager
def in_language(lang: str) -> Iterator[None]:
    """For this thread alone. A generator is worded when it is read, so read it inside."""
    token = _language.set(lang)
    try:
        yield
    finally:
        _language.reset(token)


def use_language(lang: str) -> None:
    """Until the `in_language` around the caller ends. A command learns its language only when it has its suite."""
    _language.set(lang)


@cache
def phrases(lang: str) -> dict[str, str]:
    tables = (import_module(f"{__name__}.{PACKAGES[lang]}.{name}").PHRASES for name in TABLES)
    return {topic: phrase for table in tables for topic, phrase in table.items()}


def _phrase(topic: str) -> str | None:
    return phrases(_language.get()).get(topic) or phrases("en").get(topic)


class _Fact:
    def __init__(self, value: Any) -> None:
        self.value = value

    def __format__(self, form: str) -> str:
        value = self.value
        if not form and isinstance(value, str | Facts):
            return word(value)
        if "/" in form and not form.isascii():
            from harness.catalog.particles import with_particle

            form, _, particles = form.rpartition(";")
            return with_particle(format(self, form), particles)
        if isinstance(value, tuple):
            return form.join(map(word, value))
        if form == "term":
            return word(value) if isinstance(value, Facts) else term(value)
        if form == "title":
            return title_of(value)
        if form == "message":
            from harness.reports.wording.korean.messages import translate

            return translate(value) if isinstance(value, str) else word(value)
        if "|" in form:
            one, many = form.split("|")
            return f"{value:,} {one if value == 1 else many}"
        if form == "%":
            return percent(value)
        return format(word(value) if isinstance(value, Facts) else value, form)


def word(text: Text) -> str:
    """In the current language. Facts with no phrase, such as a new task's, are listed as they are."""
    if not isinstance(text, Facts):
        return str(text)
    facts = {name.removesuffix("_"): _Fact(value) for name, value in text.items() if name != "topic"}
    if (phrase := _phrase(text["topic"])) is None:
        return ", ".join([text["topic"].replace("_", " "), *(f"{name}: {fact}" for name, fact in facts.items())])
    return phrase.format_map(facts)


def say(topic: str, /, **facts: object) -> str:
    return word(Facts(topic, **facts))


def in_english(text: Text) -> str:
    """For what programs read, whatever the language."""
    with in_language("en"):
        return word(text)


def term(key: str) -> str:
    """One of our own words, such as a verdict, an outcome or an owner. Any other stays as it is."""
    return _phrase(f"term_{key.replace(' ', '_').replace('-', '_')}") or key


def title_of(kind: str, owner: str = "") -> str:
    """A kind in plain words. One that the user made up is its own title."""
    return _phrase(f"title_{owner}_{kind}") or _phrase(f"title_{kind}") or kind.replace("_", " ")


def plainly(facts: Facts) -> str:
    """For a reader who is no programmer: a topic's `plain_` phrase, where it has one, explains what the other names."""

    def plain(value: Any) -> Any:
        if isinstance(value, tuple):
            return tuple(map(plain, value))
        if not isinstance(value, Facts):
            return value
        topic = f"plain_{value['topic']}" if _phrase(f"plain_{value['topic']}") else value["topic"]
        return Facts(topic, **{name: plain(fact) for name, fact in value.items() if name != "topic"})

    return word(plain(facts))


def count(number: int, noun: str, plural: str = "") -> str:
    return format(_Fact(number), f"{noun}|{plural or noun + 's'}")
