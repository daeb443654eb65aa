"""The phrase tables: complete, all in use, and alike in every language."""

import ast
import re
from importlib import import_module
from string import Formatter

import pytest

from harness.analysis.summary import EXIT_CODES
from harness.files import resolve_name
from harness.records import Facts
from harness.reports.wording import PACKAGES, TABLES, in_language, phrases, say, word
from harness.reports.wording.korean.messages import MESSAGES
from harness.tasks import TASKS

from support import ROOT

PACKAGE = ROOT / "harness"
TABLE_FOLDERS = [PACKAGE / "reports/wording" / name for name in PACKAGES.values()]
CODE = [path for path in PACKAGE.rglob("*.py") if path.parent not in TABLE_FOLDERS]
NODES = [node for path in CODE for node in ast.walk(ast.parse(path.read_bytes()))]
TEXTS = {node.value for node in NODES if isinstance(node, ast.Constant) and isinstance(node.value, str)}
ENGLISH, KOREAN = phrases("en"), phrases("ko")


def arguments(*functions, at=0):
    """The texts that the code passes to these functions, also on either side of an `if`."""
    for call in NODES:
        if isinstance(call, ast.Call) and getattr(call.func, "id", getattr(call.func, "attr", "")) in functions:
            is_another = ast.unparse(call.func) in ("console.say", "self.say")
            for given in call.args[at : at + 1] if not is_another else ():
                choices = (given.body, given.orelse) if isinstance(given, ast.IfExp) else [given]
                yield from (one.value for one in choices if isinstance(one, ast.Constant) and one.value)


def test_every_topic_has_a_phrase():
    topics = set(arguments("Facts", "Unreadable", "say", "tell"))
    terms = {"term_" + re.sub("[ -]", "_", key) for key in arguments("Term", "Badge", "term")}
    assert len(topics) > 200 and (topics | terms) - ENGLISH.keys() == set()


def test_every_kind_has_a_title():
    kinds = {kind for task in TASKS.values() for kind in resolve_name(task).kinds}
    kinds |= {*arguments("Finding", at=1), *arguments("Doubt", "KeyProblem", "_proof", "grader_fault")}
    assert len(kinds) > 40 and {kind for kind in kinds if f"title_{kind}" not in ENGLISH} == set()


def test_every_phrase_is_used():
    """A topic is written out in the code or a script, or is put together as in f"live_{verdict}"."""
    scripts = " ".join(path.read_text("utf-8") for path in PACKAGE.rglob("*.js"))
    words = {re.sub("[ -]", "_", text) for text in TEXTS} | set(re.findall(r"\w+", scripts))
    words |= set(map(str.upper, EXIT_CODES))
    affixes = {text for text in words if text.startswith("_") or text.endswith("_")}

    def is_used(topic):
        rests = {rest for affix in affixes for rest in (topic.removeprefix(affix), topic.removesuffix(affix))}
        first, _, rest = topic.partition("_")
        return topic in words or any(map(is_used, rests - {topic})) or (first in words and rest in words)

    assert [topic for topic in ENGLISH if not is_used(topic.replace("-", "_"))] == []
    assert not is_used("title_of_nothing_at_all")


@pytest.mark.parametrize("table", TABLES)
def test_the_languages_have_the_same_topics_and_placeholders(table):
    def slots(package):
        found = import_module(f"harness.reports.wording.{package}.{table}").PHRASES
        return {topic: {name for _, name, _, _ in Formatter().parse(text) if name} for topic, text in found.items()}

    assert slots("korean") == slots("english")


@pytest.mark.parametrize("folder", TABLE_FOLDERS, ids=PACKAGES)
def test_no_topic_is_worded_twice(folder):
    tables = [node for name in TABLES for node in ast.walk(ast.parse((folder / f"{name}.py").read_bytes()))]
    topics = [key.value for node in tables if isinstance(node, ast.Dict) for key in node.keys]
    assert sorted(topics) == sorted(set(topics))


def test_no_korean_particle_follows_a_fact_whatever_its_sound():
    fixed = re.compile(r"\}[\"']?(은|는|이|가|을|를|과|와|으로|로)(?![가-힣])")
    assert [topic for topic, phrase in KOREAN.items() if fixed.search(phrase)] == []


def test_each_stored_message_that_is_translated_is_still_written():
    written = "\n".join(TEXTS)
    assert [one for one in MESSAGES if not all(piece.strip() in written for piece in one.split("{}"))] == []


@pytest.mark.parametrize(
    ("item", "said"),
    [
        ("커터칼", "커터칼로"),
        ("목장갑 (GLOVE)", "목장갑 (GLOVE)으로"),
        ("테이프", "테이프로"),
        ("BOX-250", "BOX-250으로"),
        ("TAPE-48", "TAPE-48로"),
        ("에어캡 30cm (AIR-30)", "에어캡 30cm (AIR-30)로"),
        ("비료 20kg", "비료 20kg으로"),
        ("", "로"),
    ],
)
def test_a_particle_suits_the_word_before_it(item, said):
    with in_language("ko"):
        assert say("asked_instead", want=item).startswith(f"{said} ")


def test_a_fact_may_have_any_name():
    facts = Facts("new_finding", topic="refunds", self="x")
    assert word(Facts.from_json(dict(facts))) == "new finding, self: x, topic: refunds"
