"""`junit.xml`: model errors are failures; key, grader and provider trouble are errors."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from harness.analysis.summary import Summary
from harness.records import Facts, Finding, Result
from harness.reports.document import clip, escape
from harness.reports.wording import word

SHORTFALLS = {"min_settled": "settled without asking", "max_missed": "lines left out"}


class Test(NamedTuple):
    name: str
    tag: str  # "failure", "error", or empty if it passes
    body: str
    seconds: float = 0.0


def render(summary: Summary) -> Iterator[str]:
    """One test for each attempt, and one more for each reason to stop that no attempt shows."""
    suite = escape(summary.manifest.suite)
    tests = [_test(summary, result) for result in summary.graded.results]
    for setting, reason in summary.shortfalls.items():
        tests.append(Test(SHORTFALLS[setting], "failure", _element("failure", setting, word(reason))))
    if summary.manifest.orphans:
        message = word(Facts("cases_lost", count=summary.manifest.orphans))
        tests.append(Test("every entry has its case", "error", _element("error", "lost_cases", message)))
    if not summary.self_test.passed:
        message = f"The grader {word(summary.self_test.facts)}."
        tests.append(Test("grader self-test", "error", _element("error", "self_test", message)))
    tags, seconds = Counter(test.tag for test in tests), sum(test.seconds for test in tests)
    counts = f'tests="{len(tests)}" failures="{tags["failure"]}" errors="{tags["error"]}" time="{seconds:.3f}"'
    yield f'<?xml version="1.0" encoding="UTF-8"?>\n<testsuites {counts}>\n<testsuite name="{suite}" {counts}>\n'
    if changes := summary.changes:
        worse, better = (", ".join(move.id for move in moves) for moves in (changes.worse, changes.better))
        values = {"against": changes.folder, "worse": worse, "better": better}
        properties = (f'<property name="{name}" value="{escape(value)}"/>' for name, value in values.items())
        yield f"<properties>{''.join(properties)}</properties>\n"
    for name, _, body, seconds in tests:
        yield f'<testcase classname="{suite}" name="{escape(name)}" time="{seconds:.3f}">{body}</testcase>\n'
    yield "</testsuite>\n</testsuites>\n"


def _test(summary: Summary, result: Result) -> Test:
    name = f"{result.id} #{result.repeat}" if summary.manifest.plan.repeat > 1 else result.id
    seconds = sum(call.reply.seconds for call in summary.graded.transcript(result))
    return Test(name, *_outcome(summary, result), seconds)


def _outcome(summary: Summary, result: Result) -> tuple[str, str]:
    """Red exactly when the attempt keeps the run from passing; lesser findings are only noted."""
    if not result.findings:
        return "", ""
    told = "\n".join(map(_tell, result.findings))
    failing = [finding for finding in result.findings if summary.fails(result, finding)]
    trouble = [finding for finding in result.findings if finding.leaves_open]
    for tag, found in (("failure", failing), ("error", trouble)):
        if found:
            return tag, _element(tag, found[0].kind, _tell(found[0]), told)
    return "", f"<system-out>{escape(told)}</system-out>"


def _element(tag: str, kind: str, message: str, text: str = "") -> str:
    """It always has a body, which is all that GitLab shows."""
    return f'<{tag} type="{escape(kind)}" message="{escape(message)}">{escape(text or message)}</{tag}>'


def _tell(finding: Finding) -> str:
    words = (finding.owner, finding.severity or finding.certainty, finding.kind)
    return f"{' '.join(filter(None, words))}: {clip(word(finding.facts), 1000)}"
