"""The page's list of attempts, each of which opens to its evidence. A large run lists only its worst."""

from collections import Counter
from collections.abc import Iterator, Sequence
from heapq import nsmallest
from itertools import islice

from harness.analysis.figures import outcome
from harness.analysis.summary import Summary, rank
from harness.records import OUTCOMES, OWNERS, Case, Finding, Message, Reply, Result
from harness.reports import evidence
from harness.reports.document import clip, escape
from harness.reports.html import badge, fields, remark
from harness.reports.wording import word

MAX_ATTEMPTS = 300
CLEAN_SAMPLE = 20  # how many attempts with no finding are listed when not all would fit
MAX_CHARS = 2_000_000  # for the whole list
TEXT_CHARS, PREFIX_CHARS, PREVIEW_CHARS = 3_000, 60_000, 120
MAX_FINDINGS = 20  # of one attempt
OWN_PIPELINE = "Your own pipeline answered, and may not have used the prompt shown."
ENDINGS = {"stop": "raw reply", "length": "raw reply, cut off", "refused": "refused", "failed": "the call failed"}


class CaseList:
    def __init__(self, summary: Summary, featured: Sequence[Result]) -> None:
        """The `featured` attempts are linked to, so are listed whatever else is."""
        self.summary, self.graded, self.exam = summary, summary.graded, summary.graded.exam
        self.plan = summary.manifest.plan
        self.featured = featured
        self.prefixes: dict[str, int] = {}  # what prompts share, by its number in the page

    def render(self) -> Iterator[str]:
        rows = self._rows()
        listed = sorted(rows, key=_urgency)
        yield '<section class="panel" id="cases"><h2>Cases</h2>\n'
        yield _controls(listed) + remark(self._left_out(listed)) + remark(OWN_PIPELINE * self.plan.own_catalog)
        yield from (rows[result] for result in listed)
        yield '<p class="remark" id="no-match" hidden>No listed attempt matches.</p></section>\n'
        for text, number in self.prefixes.items():
            yield f'<template id="prefix-{number}">{escape(_abridge(text, PREFIX_CHARS))}</template>\n'

    def _rows(self) -> dict[Result, str]:
        results = self.graded.results
        worst = nsmallest(MAX_ATTEMPTS, (result for result in results if result.findings), key=_urgency)
        room = CLEAN_SAMPLE if len(results) > MAX_ATTEMPTS else None
        clean = islice((result for result in results if not result.findings), room)
        rows, size = {}, 0
        for result in islice(dict.fromkeys([*self.featured, *worst, *clean]), MAX_ATTEMPTS):
            rows[result] = self._row(result)
            if (size := size + len(rows[result])) > MAX_CHARS:
                break
        return rows

    def _left_out(self, listed: Sequence[Result]) -> str:
        left = self.summary.figures.outcomes - Counter(map(outcome, listed))
        counts = ", ".join(f"{left[name]:,} {name}" for name in OUTCOMES if left[name])
        total = len(self.graded.results)
        return counts and f"The worst {len(listed):,} of {total:,} attempts. Left out: {counts}; see results.jsonl."

    def _row(self, result: Result) -> str:
        case = self.exam.suite.cases[result.id]
        name = f"{case.id} #{result.repeat}" if self.plan.repeat > 1 else case.id
        marks = dict.fromkeys(f.kind if f.owner == "model" else f"{f.owner}: {f.kind}" for f in result.findings)
        findings = sorted(result.findings, key=rank)
        more = f"… and {len(findings) - MAX_FINDINGS:,} more findings." if len(findings) > MAX_FINDINGS else ""
        return (
            f'<details class="attempt" data-case="{escape(case.id)}" data-filters="{" ".join(_filters(result))}">'
            f"<summary>{badge(outcome(result))}<b>{escape(name)}</b>"
            f"<span>{escape(case.input[:PREVIEW_CHARS])}</span><i>{escape(', '.join(marks))}</i></summary>"
            f'<div class="evidence">{self._facts(case, result)}'
            f"{''.join(self._finding(result, finding) for finding in findings[:MAX_FINDINGS])}{remark(more)}</div>"
            f"{''.join(self._calls(result))}</details>\n"
        )

    def _facts(self, case: Case, result: Result) -> str:
        draft = {None: "", True: " (right)", False: " (wrong)"}[result.draft_right]
        answers = (self.graded.answer(result, turn.number) for turn in self.exam.turns(case))
        facts = {
            "open order": evidence.standing(case),
            "message": evidence.said(case),
            "draft": "" if case.draft is None else case.draft + draft,
            "expected": evidence.expected(self.exam, case),
            "proposed": evidence.proposed(self.exam, case, evidence.fix_of(self.summary.audit, result)),
            "got": " → ".join(evidence.got(self.exam, reply) for reply in answers) + " (repaired)" * result.repaired,
            "held": evidence.under_each(result.held),
            "tags": ", ".join(case.tags),
            "note": case.note,
        }
        return fields((name, clip(text, TEXT_CHARS)) for name, text in facts.items())

    def _finding(self, result: Result, finding: Finding) -> str:
        known = " (known, so only a warning)" if self.summary.is_known(result, finding) else ""
        at = f", turn {finding.turn}" if self.exam.suite.cases[result.id].then else ""
        name, detail = (
            f"{finding.owner}: {finding.kind}{at}{known}",
            clip(word(finding.facts), 2 * evidence.FIELD_CHARS),
        )
        return f'<p class="finding">{badge(evidence.badge(finding))} <b>{escape(name)}</b> {escape(detail)}</p>'

    def _calls(self, result: Result) -> Iterator[str]:
        for call in self.graded.transcript(result):
            name, reply = call.step.capitalize().replace("_", " "), call.reply
            name += f", turn {call.turn}" if self.exam.suite.cases[result.id].then else ""
            seconds = f", {reply.seconds:.2f} s" if reply.seconds else ""
            sent = "".join(map(self._message, self.graded.journal.messages(call)))
            yield (
                f'<div class="step"><h4>{name}: {ENDINGS[reply.finish]}{seconds}</h4>'
                f'<pre class="reply">\n{escape(_abridge(evidence.written(reply) or reply.error, TEXT_CHARS))}</pre>'
                f"<details><summary>Prompt</summary>{sent or remark('It was not recorded.')}</details></div>"
            )

    def _message(self, prompt: Message) -> str:
        """The script puts the shared part in when the prompt is opened."""
        number = self.prefixes.setdefault(prompt.shared, len(self.prefixes))
        calls = prompt.tool_calls if prompt.role == "assistant" else ()
        own = escape(_abridge(evidence.written(Reply(prompt.own, tool_calls=calls)), 2 * TEXT_CHARS))
        speaker = "" if prompt.role == "user" else remark(prompt.role)
        return f'{speaker}<pre><span data-prefix="{number}"></span>{own}</pre>'


def _urgency(result: Result) -> float:
    return min(map(rank, result.findings), default=float("inf"))


def _filters(result: Result) -> list[str]:
    """Its outcome, and who else has a finding in it."""
    return [outcome(result), *{finding.owner: None for finding in result.findings if finding.owner != "model"}]


def _controls(listed: Sequence[Result]) -> str:
    counts = Counter(name for result in listed for name in _filters(result))
    choices = {"all": len(listed), **{name: counts[name] for name in (*OUTCOMES, *OWNERS) if counts[name]}}
    buttons = "".join(
        f'<label><input type="radio" name="filter" value="{name}"{" checked" * (name == "all")}>'
        f"{name} <small>{number:,}</small></label>"
        for name, number in choices.items()
    )
    search = '<input type="search" id="search" placeholder="Search ids, messages, replies" aria-label="Search">'
    return f'<div class="controls"><div role="radiogroup" aria-label="Filter">{buttons}</div>{search}</div>\n'


def _abridge(text: str, limit: int) -> str:
    """Both ends: a prompt closes on its instruction, and a reply on its answer."""
    if len(text) <= limit:
        return text
    return f"{text[: limit // 2]}\n[… {len(text) - limit:,} characters left out …]\n{text[-limit // 2 :]}"
