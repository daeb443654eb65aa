"""The data that a page carries for its script, in an element that a browser never runs."""

import re
from collections.abc import Iterable, Iterator
from typing import get_args

from harness.files import dumps
from harness.records import OUTCOMES, OWNERS, Certainty, Json
from harness.reports.document import UNPRINTABLE
from harness.reports.wording import language, phrases, term

SCRIPT_TOPICS = "script_"  # The script fills in these phrases itself, so they have only plain {name} slots.
TERMS = (*OUTCOMES, *get_args(Certainty), *OWNERS, "held", "known")


def embed(attempts: Iterable[str], facts: Json) -> Iterator[str]:
    """`attempts` are JSON already. `facts` is read after them, so it can be filled while they are made."""
    yield '<script type="application/json" id="data">{"attempts": [\n'
    separator = ""
    for attempt in attempts:
        yield separator + _inert(attempt)
        separator = ",\n"
    words = {topic: phrase for topic, phrase in phrases(language()).items() if topic.startswith(SCRIPT_TOPICS)}
    common = {"words": words, "terms": {key: term(key) for key in TERMS}, "unprintable": UNPRINTABLE}
    yield "],\n" + _inert(dumps(facts | common)).removeprefix("{") + "</script>\n"


def _inert(source: str) -> str:
    """The same JSON, with nothing that could end the element or hide text from someone who reads the file."""
    if not (source.isascii() or source.isprintable()):
        source = re.sub(UNPRINTABLE, lambda found: f"\\u{ord(found[0]):04x}", source)
    return source.replace("<", "\\u003c")
