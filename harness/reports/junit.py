"""`junit.xml`: model errors are failures; key, grader and provider trouble are errors."""

from collections import Counter
from collections.abc import Iterator

from harness.analysis.summary import Summary
from harness.records import Finding, Result
from harness.reports.document import clip, escape


def render(summary: Summary) -> Iterator[str]:
    """One test for each attempt, and one more for each reason to stop that no attempt shows."""
    repeated, suite = summary.manifest.plan.repeat > 1, escape(summary.manifest.suite)
    tests = [(f"{r.id} #{r.repeat}" if repeated else r.id, *_outcome(summary, r)) for r in summary.graded.results]
    if too_little := summary.settled_too_little:
        tests.append(("settled without asking", "failure", _element("failure", "min_settled", too_little)))
    if not summary.self_test.passed:
        tests.append(("grader self-test", "error", _element("error", "self_test", f"The grader {summary.self_test}.")))
    tags = Counter(tag for _, tag, _ in tests)
    counts = f'tests="{len(tests)}" failures="{tags["failure"]}" errors="{tags["error"]}"'
    yield f'<?xml version="1.0" encoding="UTF-8"?>\n<testsuites {counts}>\n<testsuite name="{suite}" {counts}>\n'
    for name, _, body in tests:
        yield f'<testcase classname="{suite}" name="{escape(name)}">{body}</testcase>\n'
    yield "</testsuite>\n</testsuites>\n"


def _outcome(summary: Summary, result: Result) -> tuple[str, str]:
    """Red exactly when the attempt keeps the run from passing; lesser findings are only noted."""
    if not result.findings:
        return "", ""
    told = "\n".join(map(_tell, result.findings))
    failing = [finding for finding in result.findings if summary.fails(result, finding)]
    trouble = [f for f in result.findings if not f.severity and f.certainty != "suspected"]
    for tag, found in (("failure", failing), ("error", trouble)):
        if found:
            return tag, _element(tag, found[0].kind, _tell(found[0]), told)
    return "", f"<system-out>{escape(told)}</system-out>"


def _element(tag: str, kind: str, message: str, text: str = "") -> str:
    return f'<{tag} type="{escape(kind)}" message="{escape(message)}">{escape(text)}</{tag}>'


def _tell(finding: Finding) -> str:
    words = (finding.owner, finding.severity or finding.certainty, finding.kind)
    return f"{' '.join(filter(None, words))}: {clip(finding.detail, 1000)}"
