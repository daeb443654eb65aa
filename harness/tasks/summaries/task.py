"""The `summaries` task."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import islice
from typing import ClassVar, NamedTuple
from unicodedata import normalize

from harness.records import Case, Finding, InputError, Json, Prompt, Result, Severity, Table
from harness.repair import Unreadable, without_reasoning
from harness.suite.contents import Suite
from harness.suite.fields import misspelt
from harness.tasks.base import CUT_OFF, Audit, Grade, Probe, Reading, Task
from harness.tasks.judging import Opinion
from harness.tasks.orders.prompt import format_context
from harness.tasks.summaries import judge
from harness.tasks.summaries.check import Claim, claims, evidence, subject
from harness.tasks.summaries.framing import as_reply, from_json, is_blank, is_refusal
from harness.tasks.summaries.plant import probes
from harness.tasks.summaries.quotes import Wording
from harness.tasks.summaries.source import Source

MAX_FINDINGS = 25  # of one summary
BASELINE_LENGTH = 120
POINTER = r"(?i)\s*(?:https?://\S+|[\w./\\:~-]+\.(?:txt|md|pdf|docx?|html?|hwpx?))?\s*"
MEANING = (
    "Clean means that nothing was invented: the source states each figure written in digits and holds each "
    "quotation. It does not mean that the source was read correctly; --judge asks about that."
)

Verdict = tuple[str, bool | None]  # a claim's kind, and whether it holds

source_of = lru_cache(maxsize=4)(Source)  # A case's repeats and probes come one after another.


class Accepted(NamedTuple):
    """A summary that a person has checked, and where it came from. Both are empty if the case has none."""

    summary: str
    source: str


class Summaries(Task[Accepted, str]):
    default_prompt = (
        "Summarise the text below in a few sentences, in its own language. Give only figures that it states, quote "
        "only its exact words, and keep its limits and doubts. Reply with the summary alone.\n\n## Text\n{{input}}"
    )
    grading_rules = MEANING
    kinds: ClassVar[dict[str, Severity]] = {"invented_number": "critical", "misquote": "critical"}
    own_settings = ("questions",)
    needs_key = False

    def __init__(self, suite: Suite) -> None:
        super().__init__(suite)
        self.questions = judge.read_questions(suite.settings)
        self._verdicts: dict[tuple[str, str], list[Verdict]] = {}  # by case and summary, kept for the report

    def parse(self, entry: Json) -> Accepted:
        if entry.keys() <= {"id"}:
            return Accepted("", "")
        needed = {"summary": "the accepted summary", "source": "where the summary came from"}
        if problems := misspelt(entry, ("id", *needed)) or [
            f'the entry needs "{name}": {what}, as text'
            for name, what in needed.items()
            if not (isinstance(entry.get(name), str) and entry[name].strip())
        ]:
            raise InputError(*problems)
        return Accepted(entry["summary"].strip(), entry["source"].strip())

    def vet(self, entries: dict[str, Accepted]) -> None:
        if problems := [
            f'{self.suite.paths.cases}: case "{case.id}" has no source; put the text itself in "input"'
            for case in self.suite.cases.values()
            if re.fullmatch(POINTER, case.input.strip())
        ]:
            raise InputError(*problems)

    def prompt(self, case: Case) -> Prompt:
        if context := format_context(case):
            return self.template.fill(context=context, input=case.input)
        return super().prompt(case)

    def read(self, reply: str, cut: bool) -> Reading[str]:
        try:
            summary = from_json(without_reasoning(reply).strip())
        except Unreadable:
            cut = True
        if cut:
            return Reading(None, gaps=(CUT_OFF,))
        if is_refusal(summary):
            return Reading(None, gaps=(Finding("provider", "refused", f"the model declined: {summary:.200}"),))
        if is_blank(summary):
            return Reading(None, gaps=(Finding("provider", "empty_reply", "the reply holds no summary"),))
        return Reading(normalize("NFC", summary), repaired=summary != reply.strip())

    def grade(self, case: Case, entry: Accepted, answer: str) -> Grade:
        false = {subject(answer, claim): claim for claim in self._check(case, answer) if claim.holds is False}
        return Grade(
            tuple(
                self.flaw(claim.kind, evidence(answer, source_of(case.input), claim), name)
                for name, claim in islice(false.items(), MAX_FINDINGS)
            )
        )

    def _check(self, case: Case, summary: str) -> list[Claim]:
        checked = list(claims(summary, source_of(case.input)))
        self._verdicts[case.id, summary] = [(claim.kind, claim.holds) for claim in checked]
        return checked

    def audit(self, case: Case, entry: Accepted) -> Audit:
        flaws = self.grade(case, entry, entry.summary).findings if entry.summary else ()
        findings = tuple(flaw._replace(owner="key", severity=None, certainty="proven") for flaw in flaws)
        return Audit(findings, {} if findings else None)  # A reply can be graded with no accepted summary.

    def plant(self, case: Case, entry: Accepted) -> Iterator[Probe]:
        return probes(source_of(case.input), entry.summary, self.severity)

    def restate(self, entry: Accepted, reply: str) -> str:
        return self.read(reply, cut=False).answer or reply

    def sort_of(self, case: Case, entry: Accepted) -> bool:
        return bool(entry.summary)

    def baseline(self, case: Case) -> str:
        return as_reply(Source(case.input).opening(BASELINE_LENGTH))

    def show_entry(self, entry: Accepted) -> str:
        return self.show_answer(entry.summary) or "no figure or quotation that the source lacks"

    def show_answer(self, answer: str) -> str:
        return " ".join(answer.split())

    def propose(self, answer: str) -> Json | None:
        return {"summary": answer, "source": "a model's reply"}

    def tables(self, graded: Iterator[tuple[Case, Accepted, str, Result]]) -> Sequence[Table]:
        seen: Counter[Verdict] = Counter()
        for case, _, answer, _ in graded:
            if (case.id, answer) not in self._verdicts:
                self._check(case, answer)
            seen.update(self._verdicts[case.id, answer])
        rows = [
            (title, str(seen[kind, True] + seen[kind, False]), str(seen[kind, False]), str(seen[kind, None]))
            for title, kind in (("figures", "invented_number"), ("quotes", "misquote"))
        ]
        header = ("in the summaries", "checked", "not in the source", "translated, so not checked")
        return [Table("What was checked", header, rows, MEANING)]

    def judge_prompt(self, case: Case, entry: Accepted, reply: str) -> Prompt:
        return judge.prompt(self.questions, case.input, self.read(reply, cut=False).answer or reply)

    def judge_opinion(self, case: Case, reply: str, judged: str, findings: Sequence[Finding]) -> Opinion | None:
        summary = Wording(self.read(reply, cut=False).answer or reply)
        texts = {"summary": summary, "source": source_of(case.input).wording}
        return judge.opinion(self.questions, judged, texts, findings)
