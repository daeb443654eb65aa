"""What `harness check` says."""

from collections.abc import Iterator

from harness.analysis.check import Check
from harness.analysis.summary import count
from harness.records import Table
from harness.reports import evidence
from harness.reports.document import Block, Heading, Paragraph

MAX_FINDINGS = 30


def document(check: Check) -> Iterator[Block]:
    exam, findings = check.exam, check.key_findings
    yield Heading(f"{exam.suite.name}: {count(len(exam.cases), 'case')}" + ", no model" * (not check.second))
    yield from map(Paragraph, exam.suite.remarks)
    yield Paragraph(
        f"The answer key has {count(check.proven, 'proven error')} and {len(findings) - check.proven:,} suspected. "
        f"The grader {check.self_test}.",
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
        for id, finding in findings[:MAX_FINDINGS]:
            yield evidence.card(exam, exam.suite.cases[id], finding, None)
    if len(findings) > MAX_FINDINGS:
        yield Paragraph(f"… and {len(findings) - MAX_FINDINGS:,} more; --json lists all.")
    yield check.self_test.table("Grader self-test")
    yield from evidence.self_test_failures(check.self_test)
    if check.judge:
        marks, unchecked = check.judge
        yield marks.table("Judge self-test (advice only)")._replace(remark=f"It {marks}; {unchecked:,} unchecked.")
    if check.untested:
        yield Table("What this exam leaves untested", (), [(gap,) for gap in check.untested])
