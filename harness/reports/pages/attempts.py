"""Attempts as the data that a page's script shows.

Every run writes a page, so little is done for each attempt. Its calls are the journal's own lines, which are not
parsed unless they must be cut. Reading a reply again and wording it costs ten times as much, so in a large
run most attempts carry their key entry as it is written.
"""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache, partial

from harness.analysis.figures import outcome
from harness.analysis.summary import rank
from harness.files import dumps
from harness.grading.attempts import GradedRun
from harness.grading.exam import Exam
from harness.records import Case, Finding, Json, Reply, Result
from harness.reports import evidence, goods
from harness.reports.document import clip
from harness.reports.wording import say, term
from harness.tasks.base import arguments_of

MAX_ATTEMPTS = 10_000  # on one page
FEW_ATTEMPTS = 300  # so many are put into words: all of a small run, or the first with findings
TEXT_CHARS, SHARED_CHARS = 3_000, 60_000
CALL_BYTES, ALL_CALLS_BYTES = 12_000, 30_000_000


class Attempts:
    """Those of one run. A page that knows more about them adds it in `record`, `finding` and `fix`."""

    def __init__(self, graded: GradedRun, on_page: int) -> None:
        """`on_page` counts the attempts of every run on the page, which share its room."""
        self.graded, self.exam = graded, graded.exam
        self.is_few = on_page <= FEW_ATTEMPTS
        self.call_bytes = min(CALL_BYTES, ALL_CALLS_BYTES // max(on_page, 1))
        # A weak model repeats its replies, and its errors.
        self._meaning = lru_cache(maxsize=256)(lambda text, finish: evidence.got(self.exam, Reply(text, finish)))
        self._worded = lru_cache(maxsize=256)(partial(_word_finding, self.exam))

    def rows(self, results: Iterable[Result]) -> Iterator[str]:
        """Each as the JSON of a list: its record, its key entry if the record does not word it, and its calls."""
        cases, with_findings = self.exam.suite.cases, 0
        with self.graded.journal.reading() as line_of:
            for result in results:
                case = cases[result.id]
                record, is_worded = self.record(case, result), self.is_few
                if result.findings:
                    with_findings += 1
                    record |= self._findings(result)
                    is_worded = with_findings <= FEW_ATTEMPTS or bool(self.fix(result))
                entry = None if is_worded else self._plain_entry(case)
                record |= _messages(case) if entry else self._in_words(case, result)
                calls = [self._call(line_of(call)) for call in self.graded.transcript(result)]
                yield f"[{','.join([dumps(record), entry or 'null', *calls])}]"

    def shared(self) -> dict[str, str]:
        """What many prompts start with, by the name that their calls give it."""
        return {name: _abridge(text, SHARED_CHARS) for name, text in self.graded.journal.shared.items()}

    def goods(self) -> dict[str, str]:
        """Names for the SKUs in entries that are not put into words."""
        catalog = None if self.is_few else self.exam.suite.catalog
        return {sku: goods.line(catalog, sku) for sku in catalog.items} if catalog else {}

    def record(self, case: Case, result: Result) -> Json:
        record: Json = {"id": case.id, "repeat": result.repeat, "outcome": outcome(result), "tags": case.tags}
        if case.note or case.aliases or case.history or case.open_order or case.draft:
            record["context"] = self._context(case, result)
        if result.repaired:
            record["repaired"] = True
        if case.turns:
            record["earlier"] = [{"role": one["role"], "text": _abridge(one["text"])} for one in case.turns]
        return record

    def finding(self, result: Result, finding: Finding) -> Json:
        return self._worded(finding)

    def fix(self, result: Result) -> Json | None:
        return result.held.fix if result.held else None

    def _plain_entry(self, case: Case) -> str | None:
        """The key's entry as it is written, if that and the message are all that the script needs."""
        row = self.exam.suite.key.get(case.id)
        if row is None or case.id not in self.exam.entries:
            return None
        if max(map(len, (case.input, *case.then))) > TEXT_CHARS or len(row.data) > TEXT_CHARS:
            return None
        return None if b"Infinity" in row.data else row.text  # Python's JSON has it; a browser's has not.

    def _in_words(self, case: Case, result: Result) -> Json:
        exam, fix, turns = self.exam, self.fix(result), []
        for number, said in enumerate((case.input, *case.then), 1):
            expected, proposed = evidence.expected(exam, case, number), evidence.proposed(exam, case, fix, number)
            is_graded = number == 1 or case.id in exam.entries
            got = self._got(self.graded.answer(result, number)) if is_graded else ""
            instead = proposed if proposed != expected else ""
            turn = {"said": said, "expected": expected, "got": got, "proposed": instead}
            turns.append({name: _abridge(text) for name, text in turn.items()})
        return {"turns": turns}

    def _findings(self, result: Result) -> Json:
        findings = [self.finding(result, finding) for finding in sorted(result.findings, key=rank)]
        return {"findings": findings, "held": evidence.under_each(result.held)}

    def _got(self, reply: Reply | None) -> str:
        if reply is None or reply.tool_calls:
            return evidence.got(self.exam, reply)
        return self._meaning(reply.text, reply.finish)

    def _context(self, case: Case, result: Result) -> list[tuple[str, str]]:
        draft = {None: "page_draft", True: "page_right_draft", False: "page_wrong_draft"}[result.draft_right]
        facts = [(term(name), text) for name, text in evidence.background(self.exam, case) if text]
        facts += [(say(topic), text) for topic, text in ((draft, case.draft), ("page_note", case.note)) if text]
        return [(name, _abridge(text)) for name, text in facts]

    def _call(self, line: bytes) -> str:
        """A tool's arguments become text, since they may hold numbers that a browser cannot read."""
        if len(line) <= self.call_bytes and b'"tool_calls"' not in line:
            return line.decode(errors="replace").strip()
        call, cut = json.loads(line), partial(_abridge, limit=self.call_bytes // 4)
        call.pop("native", None)
        for part in (call, *call.get("messages", ())):
            part |= {name: cut(part[name]) for name in ("reply", "error", "text") if name in part}
            part["tool_calls"] = _tool_calls(part.get("tool_calls", ()), cut)
        return dumps(call)


def _messages(case: Case) -> Json:
    return {"input": case.input, "later": case.then} if case.then else {"input": case.input}


def _word_finding(exam: Exam, finding: Finding) -> Json:
    return {
        "owner": finding.owner,
        "level": evidence.badge(finding).key,
        "kind": finding.kind,
        "title": evidence.title(finding),
        "detail": clip(evidence.reason(exam, finding), 2 * evidence.FIELD_CHARS),
        "turn": finding.turn,
    }


def _tool_calls(calls: Sequence[Json], cut: Callable[[str], str]) -> list[Json]:
    return [{"name": call["name"], "arguments": cut(arguments_of(call))} for call in calls]


def _abridge(text: str, limit: int = TEXT_CHARS) -> str:
    """Both ends: a prompt closes on its instruction, and a reply on its answer."""
    if len(text) <= limit:
        return text
    return f"{text[: limit // 2]}\n{say('page_abridged', count=len(text) - limit)}\n{text[-limit // 2 :]}"
