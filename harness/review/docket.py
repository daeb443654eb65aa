"""What several runs answered, set against the suite as it is now."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import NamedTuple

from harness.analysis.attempts import grade_id, open_exam
from harness.records import Finding, Reply, Severity, worst
from harness.store.folder import Run, open_run
from harness.store.results import read_results
from harness.suite.contents import Suite, fingerprint
from harness.tasks.exam import Exam


class Attempt(NamedTuple):
    run: Run
    reply: Reply
    verified: bool
    severity: Severity | None  # the worst that its grader found
    doubts: tuple[Finding, ...]  # about that grader
    entry: str  # the one that it was graded against

    @property
    def grade_id(self) -> str:
        return grade_id(self.run.manifest.plan.grader, self.reply.text, self.severity)


class Docket:
    """Runs are read one at a time, and only replies to cases that someone may rule on are kept."""

    def __init__(self, exam: Exam, runs: Sequence[Run], named: Collection[str] = ()) -> None:
        self.exam, self.runs = exam, runs
        self.attempts: dict[str, list[Attempt]] = defaultdict(list)
        self._replies: dict[Reply, Reply] = {}
        contested = {result.id for run in runs for result in read_results(run.folder) if result.findings}
        wanted = {*named, *contested, *exam.audits} if exam.task.needs_key else exam.suite.cases.keys()
        entries = {_version(exam.hashes): self._entries(exam.suite, wanted)}
        for run in runs:
            if (version := _version(run.manifest.hashes)) not in entries:
                entries[version] = self._entries(open_exam(run).suite, wanted)
            self._gather(run, entries[version])

    def current(self, id: str) -> list[Attempt]:
        """The attempts that were graded against the entry as it is now."""
        entry = _entry(self.exam.suite, id)
        return [attempt for attempt in self.attempts.get(id, ()) if attempt.entry == entry]

    def _entries(self, then: Suite, wanted: Collection[str]) -> dict[str, str]:
        """The entry that a run had for each case that is still the same."""
        now = self.exam.suite.cases
        shared = (id for id in wanted if id in now and id in then.cases)
        return {id: _entry(then, id) for id in shared if fingerprint(now[id]) == fingerprint(then.cases[id])}

    def _gather(self, run: Run, entries: dict[str, str]) -> None:
        saved = open_run(run.folder).replies
        for id, repeat, status, _, findings, *_ in read_results(run.folder):
            if id in entries and (answer := saved.get((id, repeat), {}).get("answer")):
                reply = Reply(answer.text, answer.finish)
                reply = self._replies.setdefault(reply, reply)  # Most replies are one of a few.
                doubts = tuple(finding for finding in findings if finding.owner == "grader")
                attempt = Attempt(run, reply, status != "unverified", worst(findings), doubts, entries[id])
                self.attempts[id].append(attempt)


def _version(hashes: dict[str, str]) -> tuple[str, str]:
    return hashes["cases"], hashes["key"]


def _entry(suite: Suite, id: str) -> str:
    return suite.key[id].text if id in suite.key else ""
