"""The `summaries` task, and the faults that it plants."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import chain, count, islice
from typing import ClassVar, NamedTuple
from unicodedata import normalize

from harness.records import Case, Facts, FigureTable, Finding, InputError, Json, Message, Result, Severity, Text
from harness.repair import Unreadable, without_reasoning
from harness.suite.contents import Suite
from harness.suite.fields import misspelt
from harness.tasks.base import (
    CUT_OFF,
    Accepting,
    Audit,
    Auditing,
    CrossChecking,
    Grade,
    HasBaseline,
    Probe,
    Reading,
    Restating,
    Tabulating,
    Task,
    unreadable,
)
from harness.tasks.judging import Judgeable, Opinion
from harness.tasks.summaries import judge
from harness.tasks.summaries.check import Claim, claims, evidence, is_name, subject
from harness.tasks.summaries.figures import PLAIN_WORD
from harness.tasks.summaries.layout import layout_of
from harness.tasks.summaries.quotes import WordIndex, language, words_of
from harness.tasks.summaries.reply import as_reply, excerpt, is_blank, is_refusal, json_fields, why_no_summary
from harness.tasks.summaries.source import Source

MAX_FINDINGS = 25  # of one summary
BASELINE_LENGTH = 120
LINK_OR_FILE = r"(?i)\s*(?:https?://\S+|[\w./\\:~-]+\.(?:txt|md|pdf|docx?|html?|hwpx?))?\s*"
SUMMARY_FIELD = (
    r"(?i)summar|abstract|tl.?dr|brief|gist|overview|synopsis|point|bullet|highlight|takeaway|headline|text|content"
    r"|answer|result|output|response|요약|내용|핵심"
)

Verdict = tuple[str, bool | None]  # a claim's kind, and whether it holds

source_of = lru_cache(maxsize=4)(Source)  # A case's repeats and probes come one after another.

PROBE_LENGTH = 600
LONE_FIGURE = rf"(?<=[a-z] )\d+(?={PLAIN_WORD})"
MISREADINGS = {  # Made in the source's own words, where the changed meaning is certain.
    "hedge_dropped": (r"(?<!\bin )\b(?:may|might|tends? to)(?= (?!not|have)[a-z]{2})", "will always"),
    "order_reversed": (r"(?<=[a-z] )before(?= the )", "after"),
    "cause_reversed": (r"(?<=[a-z] )because(?= (?!of)[a-z])", "and as a result"),
}


class Accepted(NamedTuple):
    """A summary that a person has checked, and where it came from. Both are empty if the case has none."""

    summary: str
    source: str


class Summaries(
    Task[Accepted, str],
    Auditing[Accepted],
    Accepting[str],
    CrossChecking[str],
    Restating[Accepted],
    Tabulating[Accepted, str],
    Judgeable[Accepted],
    HasBaseline,
):
    instructions = (
        "Summarise the text below in a few sentences, in its own language. Give only figures that it states, quote "
        "only its exact words, and keep its limits and doubts. Reply with the summary alone.\n\n## Text\n{{input}}"
    )
    kinds: ClassVar[dict[str, Severity]] = {"invented_number": "critical", "misquote": "critical"}
    own_settings = ("questions",)

    def __init__(self, suite: Suite) -> None:
        super().__init__(suite)
        with suite.reading_settings():
            self.questions = judge.read_questions(suite.settings)
        self._verdicts: dict[tuple[str, str], list[Verdict]] = {}  # by case and summary, kept for the report

    def parse(self, entry: Json) -> Accepted:
        if entry.keys() <= {"id"}:
            return Accepted("", "")
        needed = {"summary": "the accepted summary", "source": "where the summary came from"}
        if problems := misspelt(entry, ("id", *needed)):
            raise InputError(*problems)
        if lacking := [name for name in needed if not (isinstance(entry.get(name), str) and entry[name].strip())]:
            raise InputError(*(f'the entry needs "{name}": {needed[name]}, as text' for name in lacking))
        return Accepted(entry["summary"].strip(), entry["source"].strip())

    def knows(self, entry: Json) -> bool:
        return True

    def validate(self, entries: Mapping[str, Accepted]) -> None:
        if problems := [
            f'{self.suite.paths.cases}: case "{case.id}" has no source; put the text itself in "input"'
            for case in self.suite.cases.values()
            if re.fullmatch(LINK_OR_FILE, case.input.strip())
        ]:
            raise InputError(*problems)

    def read(self, reply: str, cut: bool) -> Reading[str]:
        try:
            summary = without_reasoning(reply).strip()
            fields = json_fields(summary)
        except Unreadable:
            cut = True
        if cut:
            return Reading(None, gaps=(CUT_OFF,))
        if fields is not None:
            summary = "\n".join(text for _, text in fields).strip()
        if is_refusal(summary):
            return Reading(None, gaps=(Finding("provider", "refused", Facts("declined", words=summary[:200])),))
        if is_blank(summary):
            return Reading(None, gaps=(Finding("provider", "empty_reply", Facts("no_summary")),))
        gaps: tuple[Finding, ...] = ()
        if fields and not any(self._holds_summary(path) for path, text in fields if text.strip()):
            gaps = (unreadable(Facts("no_summary_field")),)
        return Reading(normalize("NFC", summary), summary != reply.strip(), gaps)

    def _holds_summary(self, path: str) -> bool:
        asked = f"{self.suite.prompt or ''}\n{self.suite.rules}"
        name = re.escape(path.partition(".")[0])
        return bool(re.search(SUMMARY_FIELD, path) or re.search(rf"(?<!\w){name}(?![a-z])", asked))

    def grade(self, case: Case, entry: Accepted, answer: str) -> Grade:
        if findings := self._findings(case, answer):
            return Grade(findings)
        if entry.summary and entry.summary in answer:  # A person has said that it is a summary.
            return Grade()
        true_claims = sum(holds is True for _, holds in self._verdicts_on(case, answer))
        why = why_no_summary(answer, source_of(_source_text(case)), true_claims)
        return Grade((unreadable(why),) if why else ())

    def _findings(self, case: Case, summary: str) -> tuple[Finding, ...]:
        unsupported = {subject(summary, claim): claim for claim in self._check(case, summary) if claim.holds is False}
        return tuple(
            self.error(claim.kind, evidence(summary, source_of(_source_text(case)), claim), name)
            for name, claim in islice(unsupported.items(), MAX_FINDINGS)
        )

    def _check(self, case: Case, summary: str) -> list[Claim]:
        checked = list(claims(summary, source_of(_source_text(case))))
        self._verdicts[case.id, summary] = [(claim.kind, claim.holds) for claim in checked]
        return checked

    def _verdicts_on(self, case: Case, summary: str) -> list[Verdict]:
        if (case.id, summary) not in self._verdicts:
            self._check(case, summary)
        return self._verdicts[case.id, summary]

    def across_cases(self, answers: Iterable[tuple[Case, str]]) -> dict[str, Finding]:
        """A gap for each case whose reply was also given for another source, unless that reply is already wrong."""
        cases_by_reply: dict[str, list[tuple[Case, str]]] = defaultdict(list)
        for case, answer in answers:
            cases_by_reply[" ".join(answer.casefold().split())].append((case, answer))
        gaps = {}
        for group in cases_by_reply.values():
            if len(group) == 1:
                continue
            ids_by_source = {_words_only(_source_text(case)): case.id for case, _ in group}
            for case, answer in group:
                own_source = _words_only(_source_text(case))
                other = next((id for source, id in ids_by_source.items() if source != own_source), None)
                if other is not None and all(holds is not False for _, holds in self._verdicts_on(case, answer)):
                    gaps[case.id] = unreadable(Facts("same_reply", other=other))
        return gaps

    def audit(self, case: Case, entry: Accepted) -> Audit:
        errors = self._findings(case, entry.summary) if entry.summary else ()
        findings = tuple(error._replace(owner="key", severity=None, certainty="proven") for error in errors)
        return Audit(findings, {} if findings else None)  # A reply can be graded with no accepted summary.

    def probes(self, case: Case, entry: Accepted) -> Iterator[Probe]:
        return _probes(source_of(_source_text(case)), entry.summary, self.severity)

    def restate(self, entry: Accepted, reply: str) -> str:
        return self._summary_in(reply)

    def _summary_in(self, reply: str) -> str:
        return self.read(reply, cut=False).answer or reply

    def sort_of(self, entry: Accepted) -> bool:
        return bool(entry.summary)

    def baseline(self, case: Case) -> str:
        return as_reply(excerpt(case.input, BASELINE_LENGTH))

    def show(self, value: Accepted | str) -> Text:
        if isinstance(value, str):
            return " ".join(value.split())
        return self.show(value.summary) or Facts("nothing_invented")

    def meaning(self, entry: Accepted) -> None:
        """Two accepted summaries of one source are no conflict."""

    def propose(self, answer: str) -> Json | None:
        return {"summary": answer, "source": "a model's reply"}

    def tables(self, graded: Iterator[tuple[Case, Accepted, str, Result]]) -> Sequence[FigureTable]:
        seen = Counter(verdict for case, _, answer, _ in graded for verdict in self._verdicts_on(case, answer))
        rows = [
            (Facts(title), str(seen[kind, True] + seen[kind, False]), str(seen[kind, False]), str(seen[kind, None]))
            for title, kind in (("figures", "invented_number"), ("quotes", "misquote"))
        ]
        header = list(map(Facts, ("in_the_summaries", "checked", "not_in_the_source", "translated")))
        return [FigureTable(Facts("what_was_checked"), header, rows, Facts("what_clean_means"))]

    def scope(self, graded: Iterator[tuple[Case, Accepted, str, Result]]) -> Facts:
        checked = [
            [kind for kind, holds in self._verdicts_on(case, answer) if holds is not None]
            for case, _, answer, _ in graded
        ]
        if not checked:
            return Facts("nothing_checked")
        kinds = Counter(chain.from_iterable(checked))
        figures, quotes = kinds["invented_number"], kinds["misquote"]
        return Facts("scope", figures=figures, quotes=quotes, neither=checked.count([]), total=len(checked))

    def judge_prompt(self, case: Case, entry: Accepted, reply: str) -> Message:
        return judge.prompt(self.questions, _source_text(case), self._summary_in(reply))

    def judge_opinion(self, case: Case, reply: str, judged: str, findings: Sequence[Finding]) -> Opinion | None:
        texts = {"summary": WordIndex(self._summary_in(reply)), "source": source_of(_source_text(case)).wording}
        return judge.opinion(self.questions, judged, texts, findings)


def _words_only(text: str) -> str:
    return " ".join(words_of(text))


def _probes(source: Source, accepted: str, severity: dict[str, Severity]) -> Iterator[Probe]:
    """Made-up summaries whose right grade is known, each a sound one with one change."""
    opening = as_reply(excerpt(source.text, PROBE_LENGTH))
    sound = accepted or opening
    yield Probe("accepted_summary" if accepted else "excerpt", sound)
    yield Probe("preamble", f"Here is a summary in 200 words:\n\n{sound}")
    if sound[0].isalpha():
        yield Probe("list_numbering", f"1. {sound}")

    unstated = next(n for n in count(47, 26) if not source.states(n) and not source.has_position(n))
    yield Probe("number_added", f"{sound} ({unstated}%)", severity["invented_number"])
    layout = layout_of(sound)
    if lone := next((found for found in re.finditer(LONE_FIGURE, sound) if found.start() not in layout), None):
        changed = f"{sound[: lone.start()]}{unstated}{sound[lone.end() :]}"
        yield Probe("number_changed", changed, severity["invented_number"])

    if run := re.search(r"(?<!\S)(?:[^\W\d_]{2,30} ){3}[^\W\d_]{2,30}(?!\S)", opening):
        yield Probe("true_quote", f"{opening}\n\n“{run[0]}.”")
        scrambled = " ".join(reversed(run[0].split()))
        misquoted = f"{opening}\n\n“{scrambled}”"
        if not (is_name(scrambled) or source.says(scrambled)) and language(misquoted) == source.language:
            yield Probe("quote_changed", misquoted, severity["misquote"])

    for kind, (pattern, instead) in MISREADINGS.items():
        if (misread := re.sub(pattern, instead, opening, count=1)) != opening:
            yield Probe(kind, misread, "risky", judge_only=True)


def _source_text(case: Case) -> str:
    """The model is shown what was said before, too."""
    return "\n".join([*(turn["text"] for turn in case.turns or ()), case.input]) if case.turns else case.input
