"""A finding with what a person needs to check it in ten seconds."""

from collections.abc import Iterator
from typing import Any

from harness.grading.exam import Exam
from harness.grading.grader import read_reply
from harness.grading.key_audit import KeyAudit
from harness.grading.self_test import SelfTest
from harness.models.base import Model
from harness.records import Case, Finding, Hold, Json, Reply, Result
from harness.reports.document import Block, Card, Paragraph, Table, clip
from harness.reports.wording import word
from harness.tasks.base import AnyTask, Auditing, Proposing, Reading

FIELD_CHARS = 300


def badge(finding: Finding) -> str:
    return finding.severity or finding.certainty or "unverified"


def expected(exam: Exam, case: Case) -> str:
    return word(exam.task.show(exam.entries[case.id])) if case.id in exam.entries else ""


def got(exam: Exam, reply: Reply | None) -> str:
    answer = read_reply(exam.task, reply).answer
    shown = "" if answer is None else word(exam.task.show(answer))
    return shown or (reply.text if reply else "")


def fix_of(audit: KeyAudit, result: Result) -> Json | None:
    if result.held:
        return result.held.fix
    return audit.faults[result.id].fix if result.id in audit.faults else None


def proposed(exam: Exam, fix: Json | None) -> str:
    return word(exam.task.show(exam.task.parse(fix))) if fix else ""


def under_each(held: Hold | None) -> str:
    """How a held attempt would fare."""
    if held is None:
        return ""
    under_fix = f", {held.under_fix} under the proposed fix" if held.under_fix else ""
    return f"{held.under_entry} under the key{under_fix}"


def card(
    exam: Exam,
    case: Case,
    finding: Finding,
    fix: Json | None,
    reply: Reply | None = None,
    remark: str = "",
    held: Hold | None = None,
) -> Card:
    is_about_the_key = finding.owner == "key"
    fields = {
        "message": case.input,
        "key says" if is_about_the_key else "expected": expected(exam, case),
        "proposed": proposed(exam, fix) if is_about_the_key else "",
        # What a grader stumbles on is how the reply was written.
        "got": reply.text if reply and finding.owner == "grader" else got(exam, reply),
        "held": under_each(held),
    }
    shown = [(name, clip(text, FIELD_CHARS)) for name, text in fields.items() if text]
    title = f"{finding.kind} in case {case.id}{remark}"
    return Card(badge(finding), title, [*shown, ("reason", clip(word(finding.facts), 2 * FIELD_CHARS))], case.id)


def self_test_failures(test: SelfTest) -> Iterator[Table]:
    if test.misses:
        rows = [(id, word(finding.facts)) for id, finding in test.misses]
        yield Table("Grader self-test failures (made-up replies, not the model's)", ("case", "what happened"), rows)


def trial(task: AnyTask, case: Case, model: Model, reply: Reply, reading: Reading[Any]) -> Iterator[Block]:
    """One reply with no key. The audit that holds a key against the message and the catalog can hold a reply too."""
    answer, repaired, gaps = reading
    rows = [("message", case.input), ("reply", reply.text)]
    if answer is not None:
        rows.append(("read as", word(task.show(answer)) + " (repaired)" * repaired))
        entry = task.propose(answer) if isinstance(task, Proposing) else None
        if entry and isinstance(task, Auditing):
            rows += [(name, word(meaning)) for name, meaning in task.glossary(task.parse(entry))]
            rows += [("doubt", word(finding.facts)) for finding in task.audit(case, task.parse(entry)).findings]
    yield Table(model.name, (), rows + [(f"{gap.owner} error", word(gap.facts)) for gap in gaps])
    if model.remark:
        yield Paragraph(word(model.remark))
