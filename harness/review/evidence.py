"""What several runs answered, set against the suite as it is now."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from harness.files import canonical
from harness.grading.answers import TurnReply, answer_at
from harness.grading.attempts import grade_id
from harness.grading.exam import Exam, Turn
from harness.grading.key_audit import KeyAudit
from harness.records import DISPUTED, Call, Finding, Reply, Severity, Transcript, reply_to, worst
from harness.store.folder import Run
from harness.store.results import SavedDispute, read_results
from harness.suite.cases import parse_case
from harness.suite.contents import Suite, fingerprint
from harness.suite.edit import find_records
from harness.tasks.base import Audit


class SavedAttempt(NamedTuple):
    run: Run
    id: str
    calls: Transcript
    verified: bool
    severity: Severity | None  # the worst that its grader found
    doubts: tuple[Finding, ...]  # about that grader
    entry: str  # the one that it was graded against
    held: bool

    def answers(self, exam: Exam) -> Iterator[tuple[Turn, TurnReply]]:
        """Up to the first turn with no reply. What a tool's calls amount to depends on the entry."""
        for turn in exam.turns(exam.suite.cases[self.id]):
            answer = answer_at(exam.task, turn, self.calls, self.run.manifest.plan.has_tools)
            yield turn, answer
            if not (answer.reply and answer.reply.is_usable):
                return

    def grade_id(self, exam: Exam) -> str:
        replies = [answer.reply for _, answer in self.answers(exam)]
        return grade_id(self.run.manifest.plan.grader, replies, self.severity)


class RunEvidence:
    """Runs are read one at a time, and only replies to cases that someone may rule on are kept."""

    def __init__(self, exam: Exam, runs: Sequence[Run], named: Collection[str], saved: Iterable[SavedDispute]) -> None:
        self.runs = runs
        current = (one for one in saved if one.id in exam.suite.cases and one.version == exam.version_of(one.id))
        # Where a witness is against an entry.
        self.disputes = {one.id: Audit((one.finding,), one.fix) for one in current}
        self.attempts: dict[str, list[SavedAttempt]] = defaultdict(list)
        self._calls: dict[str, Transcript] = {}
        contested, sound = {*named, *self.disputes}, set[str]()
        for run in runs:
            for result in read_results(run.folder):
                if result.findings:
                    contested.add(result.id)
                elif run.manifest.hashes == exam.hashes:
                    sound.add(result.id)
        # Where a run of this very suite audited an entry and found nothing, so would we.
        doubtful = (case for case in exam.cases if case.id in contested or case.id not in sound)
        self.audit = KeyAudit(exam.examining(doubtful))
        wanted = {*contested, *self.audit.faults, *(exam.suite.cases.keys() - exam.suite.key.keys())}
        for run in runs:
            self._gather(run, self._entries_in(run, wanted))

    @property
    def exam(self) -> Exam:
        return self.audit.exam

    def after_ruling(self, changed: Exam, id: str) -> list[str]:
        """Set the runs against the suite as a ruling on one case has left it. Returns the cases that it bears on."""
        ids = changed.twins.get(id, [id])
        self.audit = self.audit.after(changed, ids)
        return ids

    def current_attempts(self, id: str) -> list[SavedAttempt]:
        """The attempts that were graded against the entry as it is now."""
        entry = _entry_text(self.exam.suite, id)
        return [attempt for attempt in self.attempts.get(id, ()) if attempt.entry == entry]

    def _entries_in(self, run: Run, wanted: Collection[str]) -> dict[str, str]:
        """The entry that a run had for each case that is still the same."""
        now = self.exam.suite
        ids = [id for id in wanted if id in now.cases]
        if all(run.manifest.hashes[part] == self.exam.hashes[part] for part in ("cases", "key")):
            return {id: _entry_text(now, id) for id in ids}
        cases = find_records(run.cases, ids)
        asked = {id: parse_case(case, run.manifest.plain_cases) for id, case in cases.items()}
        same = [id for id, case in asked.items() if fingerprint(case) == fingerprint(now.cases[id])]
        key = find_records(run.key, same)
        return {id: canonical(key[id]) if id in key else "" for id in same}

    def _gather(self, run: Run, entries: dict[str, str]) -> None:
        journal = run.read_journal(only=entries)
        for result in read_results(run.folder):
            id, findings, held = result.id, result.findings, result.held
            transcript = journal.transcript(id, result.repeat)
            if not reply_to(transcript, "answer"):
                continue
            disputes = tuple(finding for finding in findings if finding.kind == DISPUTED)
            if held and disputes and entries[id] == _entry_text(self.exam.suite, id):
                self.disputes[id] = Audit(disputes, held.fix)
            doubts = tuple(finding for finding in findings if finding.owner == "grader")
            calls, verified = self._answers_only(transcript), result.status != "unverified" or bool(held)
            attempt = SavedAttempt(run, id, calls, verified, worst(findings), doubts, entries[id], bool(held))
            self.attempts[id].append(attempt)

    def _answers_only(self, transcript: Transcript) -> Transcript:
        """Without their timings and counts, most attempts are one of a few, and share their memory."""
        calls = tuple(
            Call(step, "", Reply(reply.text, reply.finish, tool_calls=reply.tool_calls), 0, turn, round)
            for step, _, reply, _, turn, round, _ in transcript
            if step == "answer"
        )
        return self._calls.setdefault(repr(calls), calls)


def _entry_text(suite: Suite, id: str) -> str:
    return suite.key[id].text if id in suite.key else ""
