"""What `harness check` says."""

from collections.abc import Iterator, Sequence

from harness.analysis.check import Check
from harness.grading.self_test import SelfTest
from harness.records import Facts, Json
from harness.reports import evidence
from harness.reports.commands import command_line
from harness.reports.document import Badge, Block, Heading, Paragraph, Point, Points, Table, Term
from harness.reports.wording import in_english, plainly, say, title_of, word
from harness.store.results import finding_json

MAX_FINDINGS = 30


def document(check: Check, suite: Sequence[object]) -> Iterator[Block]:
    """`suite` holds the flags that name it."""
    exam, findings, suspected = check.exam, check.key_findings, check.suspected
    yield Heading(say("run_of" if check.second else "check_of", suite=exam.suite.name, cases=len(exam.cases)))
    yield from (Paragraph(evidence.remark(remark)) for remark in exam.suite.remarks)
    yield Paragraph(say("exam_is_sound" if check.passed else "exam_is_unsound"), Badge(check.verdict.upper()))
    yield Points(say("heading_why"), [Point(plainly(reason)) for reason in _reasons(check)])
    yield Points(say("heading_next"), list(_next_steps(check, suite)), is_numbered=True)
    key = f"{check.proven:,}" + (f" ({say('and_suspected', count=suspected)})" if suspected else "")
    yield evidence.owners({"model": say("not_examined"), "key": key, "grader": f"{check.self_test.missed.total():,}"})
    if findings:
        yield Heading(say("errors_of_key"))
        yield from (evidence.card(exam, exam.suite.cases[id], one, fix) for id, one, fix in findings[:MAX_FINDINGS])
    if len(findings) > MAX_FINDINGS:
        yield Paragraph(say("more_with_json", count=len(findings) - MAX_FINDINGS))
    yield _self_test_table(say("figure_self_test"), check.self_test, "")
    yield from evidence.self_test_failures(check.self_test)
    if judge := check.judge:
        remark = say("and_unchecked", rate=say("self_test_in_brief", **judge.counts), count=judge.unchecked)
        yield _self_test_table(say("heading_judge_self_test"), judge, remark)
    if check.untested:
        yield Table(say("heading_untested"), (), [(word(gap),) for gap in check.untested])


def _reasons(check: Check) -> Iterator[Facts]:
    yield Facts("key_audited", proven=check.proven, suspected=check.suspected)
    yield Facts("self_test_passed" if check.self_test.passed else "self_test_failed", test=check.self_test.facts)
    if check.lost_cases:
        yield Facts("cases_lost", count=check.lost_cases)
    if check.overruled:
        yield Facts("audit_silenced", count=check.overruled)
    if second := check.second:
        counts = {"asked": second.asked, "unread": second.unread, "failed": second.failed}
        yield Facts("second_reader_read", model=second.model, count=len(second.disputes), **counts)


def _next_steps(check: Check, suite: Sequence[object]) -> Iterator[Point]:
    if any(id in check.audit.faults for id, _, _ in check.key_findings):
        yield Point(say("do_rule_on_the_key" if check.proven else "do_look_at_doubts"), command_line("review", *suite))
    if check.lost_cases:
        yield Point(say("do_restore_cases"))
    if not check.self_test.passed:
        yield Point(say("do_mend_checked_grader" if check.self_test.missed else "do_write_entries"))
    if not check.passed:
        yield Point(say("do_check_again"))
    elif check.exam.suite.settings.get("model"):
        yield Point(say("do_examine"), command_line("run", *suite))
    else:
        yield Point(say("do_examine_a_model"), command_line("run", *suite, "--model", "YOUR_MODEL"))


def _self_test_table(title: str, test: SelfTest, remark: str) -> Table:
    rows = []
    for (is_fault, kind), tried in sorted(test.tried.items(), key=lambda pair: not pair[0][0]):
        right = say("part_of", part=tried - test.missed[is_fault, kind], total=tried)
        rows.append((kind, say("must_catch" if is_fault else "must_pass"), right, title_of(kind, "probe")))
    return Table(title, [Term(name) for name in ("made-up reply", "must", "did", "what it is")], rows, remark)


def to_json(check: Check) -> Json:
    findings = [{"id": id, **finding_json(one, in_english)} for id, one in check.findings]
    record: Json = {"findings": findings, "grader": check.self_test.counts}
    if check.judge:
        record["judge"] = check.judge.counts | {"unchecked": check.judge.unchecked}
    if second := check.second:
        record["second_reader"] = second._asdict() | {"disputes": {id: one.fix for id, one in second.disputes.items()}}
    return record | {"untested": list(map(in_english, check.untested))}
