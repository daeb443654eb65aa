"""What `harness check` says."""

from collections.abc import Iterator

from harness.analysis.check import Check
from harness.grading.self_test import SelfTest
from harness.records import Json
from harness.reports import evidence
from harness.reports.document import Block, Heading, Paragraph, Table
from harness.reports.wording import count, in_english, word
from harness.store.results import finding_json

MAX_FINDINGS = 30


def document(check: Check) -> Iterator[Block]:
    exam, findings = check.exam, check.key_findings
    yield Heading(f"{exam.suite.name}: {count(len(exam.cases), 'case')}" + ", no model" * (not check.second))
    yield from (Paragraph(word(remark)) for remark in exam.suite.remarks)
    yield Paragraph(
        f"The answer key has {count(check.proven, 'proven error')} and {len(findings) - check.proven:,} suspected. "
        f"The grader {word(check.self_test.facts)}.",
        "PASS" if check.passed else "INCONCLUSIVE",
    )
    if check.lost_cases:
        yield Paragraph(f"The key has {count(check.lost_cases, 'entry', 'entries')} with no case; were cases lost?")
    if check.overruled:
        yield Paragraph(f"A ruling has silenced the audit on {count(check.overruled, 'more case')}.")
    if second := check.second:
        yield Paragraph(
            f"The second reader, {second.model}, differs from {count(len(second.disputes), 'entry', 'entries')}. "
            f"Of its {second.asked:,} answers, {second.unread:,} could not be read and {second.failed:,} never came."
        )
    if findings:
        yield Heading("Answer key errors")
        yield from (evidence.card(exam, exam.suite.cases[id], one, fix) for id, one, fix in findings[:MAX_FINDINGS])
    if len(findings) > MAX_FINDINGS:
        yield Paragraph(f"… and {len(findings) - MAX_FINDINGS:,} more; --json lists all.")
    yield _marks("Grader self-test", check.self_test, "")
    yield from evidence.self_test_failures(check.self_test)
    if check.judge:
        yield _marks("Judge self-test (advice only)", check.judge, f"; {check.judge.unchecked:,} unchecked")
    if check.untested:
        yield Table("What this exam leaves untested", (), [(word(gap),) for gap in check.untested])


def _marks(title: str, test: SelfTest, remark: str) -> Table:
    rows = [
        (kind, "catch" if is_fault else "pass", f"{tried - test.missed[is_fault, kind]} of {tried}")
        for (is_fault, kind), tried in sorted(test.tried.items(), key=lambda pair: not pair[0][0])
    ]
    return Table(title, ("made-up reply", "must", "did"), rows, f"It {word(test.facts)}{remark}.")


def to_json(check: Check) -> Json:
    findings = [{"id": id, **finding_json(one, in_english)} for id, one in check.findings]
    record: Json = {"findings": findings, "grader": check.self_test.counts}
    if check.judge:
        record["judge"] = check.judge.counts | {"unchecked": check.judge.unchecked}
    if second := check.second:
        record["second_reader"] = second._asdict() | {"disputes": {id: one.fix for id, one in second.disputes.items()}}
    return record | {"untested": list(map(in_english, check.untested))}
