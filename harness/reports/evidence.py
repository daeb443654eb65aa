"""A finding with what a person needs to check it in ten seconds."""

from collections.abc import Iterator

from harness.analysis.grader import read_reply
from harness.analysis.selftest import SelfTest
from harness.records import DISPUTED, Case, Finding, Hold, Reply, Table
from harness.reports.document import Card, clip
from harness.tasks.exam import Exam

FIELD_CHARS = 300


def badge(finding: Finding) -> str:
    return finding.severity or finding.certainty or "unverified"


def expected(exam: Exam, case: Case) -> str:
    entry = exam.entries.get(case.id)
    return "unknown" if entry is None else exam.task.show_entry(entry)


def got(exam: Exam, reply: Reply | None) -> str:
    answer = read_reply(exam.task, reply).answer
    shown = "" if answer is None else exam.task.show_answer(answer)
    return shown or (reply.text if reply else "")


def proposed(exam: Exam, case: Case, held: Hold | None) -> str:
    fix = held.fix if held else exam.audits[case.id].fix if case.id in exam.audits else None
    return exam.task.show_entry(exam.task.parse(fix)) if fix else ""


def under_each(held: Hold | None) -> str:
    """How a held attempt would fare."""
    if held is None:
        return ""
    return f"{held.under_entry} under the key" + (
        f", {held.under_fix} under the proposed fix" if held.under_fix else ""
    )


def card(
    exam: Exam, case: Case, finding: Finding, reply: Reply | None, remark: str = "", held: Hold | None = None
) -> Card:
    fields = {"message": case.input}
    if finding.owner != "key":
        fields["expected"] = expected(exam, case)
    elif case.id in exam.entries:
        fields |= {"key says": expected(exam, case), "proposed": proposed(exam, case, held)}
        if finding.kind == DISPUTED and not held:  # Its reason holds the witness's answer.
            del fields["proposed"]
    # What a grader stumbles on is how the reply was written.
    fields["got"] = reply.text if reply and finding.owner == "grader" else got(exam, reply)
    fields["held"] = under_each(held)
    shown = [(name, clip(text, FIELD_CHARS)) for name, text in fields.items() if text]
    title = f"{finding.kind} in case {case.id}{remark}"
    return Card(badge(finding), title, [*shown, ("reason", clip(finding.detail, 2 * FIELD_CHARS))], case.id)


def self_test_failures(test: SelfTest) -> Iterator[Table]:
    if test.misses:
        rows = [(id, finding.detail) for id, finding in test.misses]
        yield Table("Grader self-test failures (made-up replies, not the model's)", ("case", "what happened"), rows)
