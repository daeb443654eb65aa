"""Examining the exam."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, Unpack

from harness.analysis.check import Check
from harness.analysis.summary import EXIT_CODES
from harness.api.options import CheckKeywords, FilePath, Options, read_options, read_path
from harness.grading.disputes import SecondReading, read_again
from harness.grading.exam import Exam
from harness.grading.key_audit import KeyAudit
from harness.grading.self_test import SelfTest, examine_judge
from harness.records import Case, Certainty, Facts, Json, Message, Owner, Reply, Step
from harness.reports import check as check_report
from harness.reports import terminal
from harness.reports.commands import suite_flags
from harness.reports.document import Block
from harness.reports.wording import in_english, in_language
from harness.reports.wording.choice import choose_language
from harness.running.calls import ask_each
from harness.store.folder import claim, lock_folder
from harness.store.results import SavedDispute, write_disputes
from harness.suite.load import Overrides
from harness.tasks.judging import Judgeable


class CheckFinding(NamedTuple):
    id: str
    owner: Owner
    kind: str
    certainty: Certainty | None
    subject: str
    facts: Facts
    detail: str


class CheckReport:
    """`str(report)` is the terminal's text."""

    def __init__(self, outcome: Check, folder: Path | None, lang: str, overrides: Overrides) -> None:
        self.outcome, self.lang, self._overrides = outcome, lang, overrides
        self.folder = folder  # where a judge's or second reader's replies are saved
        self.verdict = outcome.verdict
        self.exit_code = EXIT_CODES[self.verdict]

    @cached_property
    def findings(self) -> list[CheckFinding]:
        """About the key, the proven ones first, and then about the grader."""
        return [
            CheckFinding(id, one.owner, one.kind, one.certainty, one.subject, one.facts, in_english(one.facts))
            for id, one in self.outcome.findings
        ]

    def to_json(self) -> Json:
        return check_report.to_json(self.outcome)

    def blocks(self) -> list[Block]:
        suite = suite_flags(self.outcome.exam.suite.paths, self._overrides)
        with in_language(self.lang):
            return list(check_report.document(self.outcome, suite))

    def __repr__(self) -> str:
        return terminal.render(self.blocks(), colour=False)


def check(cases: FilePath, **keywords: Unpack[CheckKeywords]) -> CheckReport:
    """Audit the key, test the grader, and say what is left untested. Only a judge or a second reader is called."""
    options = read_options(keywords, CheckKeywords.__annotations__)
    exam = Exam.load(read_path(cases, "the cases file"), options.overrides)
    audit, grader = KeyAudit(exam), options.open_grader(exam)
    folder = judge = second = None
    if options.judge or options.second_reader:
        folder, judge, second = _ask_advisers(audit, options)
    outcome = Check(audit, grader, judge, second, is_key_named=bool(options.key))
    return CheckReport(outcome, folder, choose_language(options.lang, exam.suite.settings), options.overrides)


def _ask_advisers(audit: KeyAudit, options: Options) -> tuple[Path, SelfTest | None, SecondReading | None]:
    exam, task, models = audit.exam, audit.exam.task, options.open_models(audit.exam, None)
    is_resumed = options.out and any((options.out / f"{step}.jsonl").exists() for step in ("judge", "second_reader"))
    folder = options.out if options.out and is_resumed else claim(options.out, f"{exam.suite.name}-check")
    judge = second = None

    def ask(step: Step, prompts: Sequence[tuple[Case, Sequence[Message]]]) -> list[Reply]:
        journal = folder / f"{step}.jsonl"
        return ask_each(models[step], step, prompts, journal, options.concurrency, options.progress)

    with lock_folder(folder):
        if "judge" in models and isinstance(task, Judgeable):
            judge = examine_judge(audit, task, lambda prompts: ask("judge", prompts))
        if "second_reader" in models:
            turns = (turn for case in exam.cases for turn in exam.turns(case))
            replies = ask("second_reader", [(turn.case, exam.blind_task.messages(turn.case)) for turn in turns])
            second = read_again(audit, models["second_reader"].name, replies)
            disputes = (
                SavedDispute(id, exam.version_of(id), one.findings[0], one.fix) for id, one in second.disputes.items()
            )
            write_disputes(folder, exam.suite.paths, options.options, disputes, in_english)
    return folder, judge, second
