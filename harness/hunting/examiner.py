"""Putting a hunt's cases to the model, through a run whose suite grows as the search goes.

The seed and the grades decide each step, and a case's id follows from its words. So a resumed hunt starts from the
beginning, finds each reply in the journal, and pays only from where it stopped.
"""

from collections.abc import Sequence
from pathlib import Path

from harness.files import digest, dumps, to_bytes
from harness.grading.attempts import Gradebook
from harness.grading.exam import Exam
from harness.grading.grader import Grader
from harness.grading.key_audit import KeyAudit
from harness.hunting.call_log import Grade
from harness.hunting.suites import with_cases
from harness.hunting.writer import identity_of
from harness.records import Finding, Halt, Json, Result
from harness.running.calls import OnProgress
from harness.running.execute import OpenRun, answer_each
from harness.suite.contents import Suite


def id_of(case: Json, asked_before: int = 0) -> str:
    id = f"hunt-{digest([identity_of(case)])[:10]}"
    return f"{id}-again-{asked_before}" if asked_before else id


def was_asked(result: Result) -> bool:
    """To its end. The calls may have stopped first."""
    return all(finding.kind != "not_asked" for finding in result.findings)


def misfires_in(result: Result) -> list[Finding]:
    """A reply that only asks brings a person to the message, who will then see a cancellation in it too."""
    asks_with_the_key = result.lines > max(result.due, result.missed)
    asks = asks_with_the_key or any(finding.kind == "needless_ask" for finding in result.findings)
    only_asks = asks and not result.settled
    critical = (finding for finding in result.findings if finding.severity == "critical")
    return [finding for finding in critical if not (only_asks and finding.kind == "lost_request")]


class Examiner:
    def __init__(
        self, run: OpenRun, suite: Suite, grader: Grader, concurrency: int | None, progress: OnProgress, calls: int
    ) -> None:
        """`suite` is the run's own copy, with the cases that are saved so far."""
        self._run, self._suite, self._grader, self._concurrency = run, suite, grader, concurrency
        self._progress, self._calls, self._spent = progress, calls, 0
        self._saved_cases, self._saved_entries = set(suite.cases), set(suite.key)
        self.stopped: str | None = None  # why the calls ended early

    def __call__(self, batch: list[tuple[Json, Json, int]]) -> list[Grade | None]:
        generated = ((id_of(case, asked_before), case, entry) for case, entry, asked_before in batch)
        exam = Exam.of(with_cases(self._suite, generated))
        self._save(exam.suite)
        gradebook = Gradebook(self._run.run, self._run.journal, self._grader.for_exam(exam), KeyAudit(exam))
        try:
            for _ in answer_each(gradebook, self._run, self._concurrency):
                self._progress(self._spent + sum(map(self._calls_for, exam.suite.cases)), self._calls)
        except Halt as halt:
            self.stopped = str(halt)
        self._spent += sum(map(self._calls_for, exam.suite.cases))
        return [self._grade(gradebook.result(case, 1)) for case in exam.cases]

    def _save(self, suite: Suite) -> None:
        """Before any call, and the entries before their cases, so that a kill leaves a run that opens."""
        run = self._run.run
        _append(run.key, [row.text for id, row in suite.key.items() if id not in self._saved_entries])
        _append(run.cases, [dumps(case.to_json()) for id, case in suite.cases.items() if id not in self._saved_cases])
        self._saved_entries.update(suite.key)
        self._saved_cases.update(suite.cases)

    def _calls_for(self, id: str) -> int:
        return len(self._run.journal.transcript(id, 1))

    def _grade(self, result: Result) -> Grade | None:
        if self.stopped and not was_asked(result):
            return None
        kind = next((finding.kind for finding in misfires_in(result)), None)
        return Grade(kind, result.status == "unverified", self._calls_for(result.id))


def _append(path: Path, lines: Sequence[str]) -> None:
    """In one write, which a kill cannot tear."""
    with path.open("ab", buffering=0) as file:
        file.write(to_bytes("".join(line + "\n" for line in lines)))
