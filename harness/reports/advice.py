"""What to do after a run, most pressing first."""

from collections.abc import Iterator

from harness.analysis.summary import Summary
from harness.records import BASELINE
from harness.reports import commands
from harness.reports.commands import GivenFlags, command_line, nearby
from harness.reports.document import Point
from harness.reports.wording import say


def next_steps(summary: Summary, flags: GivenFlags) -> list[Point]:
    steps = [*_for_the_calls(summary, flags), *_for_the_model(summary, flags), *_for_the_exam(summary)]
    if summary.verdict == "pass":
        steps += _after_a_pass(summary)
    if not steps:
        steps.append(Point(say("do_regrade_today"), commands.regrade(summary.graded.run)))
    return list(map(_explained, steps))


def _explained(step: Point) -> Point:
    return step._replace(text=f"{step.text} {say('do_fill_in')}") if commands.BLANK in step.command else step


def _for_the_calls(summary: Summary, flags: GivenFlags) -> Iterator[Point]:
    kinds = {one.finding.kind for one in summary.findings["provider"]}
    if summary.stopped or summary.figures.failed_calls or "not_asked" in kinds:
        yield Point(say("do_resume"), commands.resume(summary.graded.run, flags))
    elif kinds:
        topic = "do_allow_more" if "cut_off" in kinds else "do_ask_again"
        yield Point(say(topic), commands.rerun(summary.graded.run, flags))


def _for_the_model(summary: Summary, flags: GivenFlags) -> Iterator[Point]:
    if summary.verdict == "fail" and summary.manifest.plan.model == BASELINE:
        yield Point(say("do_name_your_bot"))
    elif summary.verdict == "fail":
        yield Point(say("do_mend_the_bot"), commands.rerun(summary.graded.run, flags))
    elif any(one.finding.leaves_open for one in summary.findings["model"]):
        yield Point(say("do_mend_the_format"), commands.rerun(summary.graded.run, flags))


def _for_the_exam(summary: Summary) -> Iterator[Point]:
    run, has_own_grader = summary.graded.run, bool(summary.manifest.plan.grader)
    review, changed = command_line("review", run.folder), []
    if summary.errors("key") or summary.figures.held:
        yield Point(say("do_rule_on_the_key"), review)
        changed += ["--key", nearby(run.source.key)]
    elif summary.findings["key"] or summary.suspected("grader"):
        yield Point(say("do_look_at_doubts"), review)
    if summary.manifest.orphans:
        yield Point(say("do_restore_cases"), commands.check(run))
    grader_is_wrong = bool(summary.errors("grader")) or not summary.self_test.passed
    if grader_is_wrong and has_own_grader:
        yield Point(say("do_mend_own_grader"))
    elif summary.errors("grader"):
        settings = nearby(run.source.settings)
        yield Point(say("do_mend_settings", file=str(settings)))
        changed += ["--settings", settings]
    elif grader_is_wrong:
        yield Point(say("do_check_the_grader"), commands.check(run))
    if changed or (grader_is_wrong and has_own_grader):
        yield Point(say("do_regrade_built_in" if has_own_grader else "do_regrade"), commands.regrade(run, *changed))


def _after_a_pass(summary: Summary) -> Iterator[Point]:
    plan = summary.manifest.plan
    if plan.model == BASELINE:
        yield Point(say("do_name_your_bot"))
    elif summary.is_partial:
        yield Point(say("do_run_it_all"))
    else:
        yield Point(say("do_keep_examining"))
    yield Point(say("do_see_gaps"), commands.check(summary.graded.run))
