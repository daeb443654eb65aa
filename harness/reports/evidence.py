"""A finding with what a person needs to check it in ten seconds."""

from collections.abc import Iterator

from harness.analysis.grader import read_reply
from harness.analysis.selftest import SelfTest
from harness.records import Case, Finding, Reply, Table
from harness.reports.document import Card, clip
from harness.tasks.exam import Exam

FIELD_CHARS = 300


def badge(finding: Finding) -> str:
    return finding.severity or finding.certainty or "unverified"


def expected(exam: Exam, case: Case) -> str:
    """The answer that the model was graded against."""
    entry = exam.truth(case.id)
    return "unknown" if entry is None else exam.task.show_entry(entry)


def got(exam: Exam, reply: Reply | None) -> str:
    answer = read_reply(exam.task, reply).answer
    shown = "" if answer is None else exam.task.show_answer(answer)
    return shown or (reply.text if reply else "")


def disputed_entry(exam: Exam, case: Case) -> dict[str, str]:
    """What the key says, and what the evidence supports in its place."""
    fields = {"key says": exam.task.show_entry(exam.entries[case.id])} if case.id in exam.entries else {}
    if case.id in exam.audits and (fix := exam.audits[case.id].fix):
        fields["should be"] = exam.task.show_entry(exam.task.parse(fix))
    return fields


def card(exam: Exam, case: Case, finding: Finding, reply: Reply | None, remark: str = "") -> Card:
    fields = {"message": case.input}
    fields |= disputed_entry(exam, case) if finding.owner == "key" else {"expected": expected(exam, case)}
    # What a grader stumbles on is how the reply was written.
    fields["got"] = reply.text if reply and finding.owner == "grader" else got(exam, reply)
    shown = [(name, clip(text, FIELD_CHARS)) for name, text in fields.items() if text]
    title = f"{finding.kind} in case {case.id}{remark}"
    return Card(badge(finding), title, [*shown, ("reason", clip(finding.detail, 2 * FIELD_CHARS))], case.id)


def self_test_failures(test: SelfTest) -> Iterator[Table]:
    if test.misses:
        rows = [(id, finding.detail) for id, finding in test.misses]
        yield Table("Grader self-test failures (made-up replies, not the model's)", ("case", "what happened"), rows)
