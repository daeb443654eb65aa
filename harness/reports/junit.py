"""`junit.xml`: model errors are failures; key, grader and provider trouble are errors."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from harness.analysis.summary import Summary
from harness.records import Facts, Finding, Result
from harness.reports.document import clip, escape
from harness.reports.wording import word

SHORTFALLS = {"min_settled": "settled without asking", "max_missed": "lines left out"}


class RunFailure(NamedTuple):
    """A test that fails for the run as a whole."""

    name: str
    tag: str  # "failure" or "error"
    body: str


def render(summary: Summary) -> Iterator[str]:
    """One test for each attempt, and one more for each reason to stop that no attempt shows."""
    suite = escape(summary.manifest.suite)
    results, tests = summary.graded.results, []
    for setting, reason in summary.shortfalls.items():
        tests.append(RunFailure(SHORTFALLS[setting], "failure", _element("failure", setting, word(reason))))
    if summary.manifest.orphans:
        message = word(Facts("cases_lost", count=summary.manifest.orphans))
        tests.append(RunFailure("every entry has its case", "error", _element("error", "lost_cases", message)))
    if not summary.self_test.passed:
        message = f"The grader {word(summary.self_test.facts)}."
        tests.append(RunFailure("grader self-test", "error", _element("error", "self_test", message)))
    tags = Counter(test.tag for test in tests) + Counter(_cause(summary, one)[0] for one in results if one.findings)
    seconds = sum([call.reply.seconds for call in summary.graded.journal.calls()])
    total = len(results) + len(tests)
    counts = f'tests="{total}" failures="{tags["failure"]}" errors="{tags["error"]}" time="{seconds:.3f}"'
    yield f'<?xml version="1.0" encoding="UTF-8"?>\n<testsuites {counts}>\n<testsuite name="{suite}" {counts}>\n'
    if changes := summary.changes:
        worse, better = (", ".join(move.id for move in moves) for moves in (changes.worse, changes.better))
        values = {"against": changes.folder, "worse": worse, "better": better}
        properties = (f'<property name="{name}" value="{escape(value)}"/>' for name, value in values.items())
        yield f"<properties>{''.join(properties)}</properties>\n"
    is_repeated = summary.manifest.plan.repeat > 1
    for result in results:
        name = f"{result.id} #{result.repeat}" if is_repeated else result.id
        seconds = sum([call.reply.seconds for call in summary.graded.transcript(result)])
        yield _testcase(suite, name, seconds, _body(summary, result) if result.findings else "")
    yield from (_testcase(suite, name, 0, body) for name, _, body in tests)
    yield "</testsuite>\n</testsuites>\n"


def _testcase(suite: str, name: str, seconds: float, body: str) -> str:
    return f'<testcase classname="{suite}" name="{escape(name)}" time="{seconds:.3f}">{body}</testcase>\n'


def _cause(summary: Summary, result: Result) -> tuple[str, Finding | None]:
    """The tag and the finding that make a test red, exactly when its attempt keeps the run from passing."""
    for finding in result.findings:
        if summary.fails(result, finding):
            return "failure", finding
    for finding in result.findings:
        if finding.leaves_open:
            return "error", finding
    return "", None


def _body(summary: Summary, result: Result) -> str:
    """Lesser findings are only noted."""
    told, (tag, cause) = list(map(_tell, result.findings)), _cause(summary, result)
    text = "\n".join(told)
    if cause is None:
        return f"<system-out>{escape(text)}</system-out>"
    return _element(tag, cause.kind, told[result.findings.index(cause)], text)


def _element(tag: str, kind: str, message: str, text: str = "") -> str:
    """It always has a body, which is all that GitLab shows."""
    return f'<{tag} type="{escape(kind)}" message="{escape(message)}">{escape(text or message)}</{tag}>'


def _tell(finding: Finding) -> str:
    words = (finding.owner, finding.severity or finding.certainty, finding.kind)
    return f"{' '.join(filter(None, words))}: {clip(word(finding.facts), 1000)}"
