"""Made-up summaries whose right grade is known, each a sound one with one change."""

import re
from collections.abc import Iterator
from itertools import count

from harness.records import Severity
from harness.tasks.base import Probe
from harness.tasks.summaries import substance
from harness.tasks.summaries.check import is_name
from harness.tasks.summaries.figures import PLAIN_WORD
from harness.tasks.summaries.framing import as_reply
from harness.tasks.summaries.layout import Mask, claimless
from harness.tasks.summaries.quotes import language
from harness.tasks.summaries.source import Source

EXCERPT = 600
LONE_FIGURE = rf"(?<=[a-z] )\d+(?={PLAIN_WORD})"
MISREADINGS = {  # Made in the source's own words, where the changed meaning is certain.
    "hedge_dropped": (r"(?<!\bin )\b(?:may|might|tends? to)(?= (?!not|have)[a-z]{2})", "will always"),
    "order_reversed": (r"(?<=[a-z] )before(?= the )", "after"),
    "cause_reversed": (r"(?<=[a-z] )because(?= (?!of)[a-z])", "and as a result"),
}


def probes(source: Source, accepted: str, severity: dict[str, Severity]) -> Iterator[Probe]:
    excerpt = as_reply(substance.excerpt(source.text, EXCERPT))
    sound = accepted or excerpt
    yield Probe("accepted_summary" if accepted else "excerpt", sound)
    yield Probe("preamble", f"Here is a summary in 200 words:\n\n{sound}")
    if sound[0].isalpha():
        yield Probe("list_numbering", f"1. {sound}")

    unstated = next(n for n in count(47, 26) if not source.states(n) and not source.has_position(n))
    yield Probe("number_added", f"{sound} ({unstated}%)", severity["invented_number"])
    layout = Mask(sound, claimless(sound))
    if lone := next((found for found in re.finditer(LONE_FIGURE, sound) if found.start() not in layout), None):
        changed = f"{sound[: lone.start()]}{unstated}{sound[lone.end() :]}"
        yield Probe("number_changed", changed, severity["invented_number"])

    if run := re.search(r"(?<!\S)(?:[^\W\d_]{2,30} ){3}[^\W\d_]{2,30}(?!\S)", excerpt):
        yield Probe("true_quote", f"{excerpt}\n\n“{run[0]}.”")
        scrambled = " ".join(reversed(run[0].split()))
        misquoted = f"{excerpt}\n\n“{scrambled}”"
        if not (is_name(scrambled) or source.says(scrambled)) and language(misquoted) == source.language:
            yield Probe("quote_changed", misquoted, severity["misquote"])

    for kind, (pattern, instead) in MISREADINGS.items():
        if (misread := re.sub(pattern, instead, excerpt, count=1)) != excerpt:
            yield Probe(kind, misread, "risky", judge_only=True)
