"""Writing a run's reports into its folder."""

import json
from collections import Counter
from itertools import chain
from pathlib import Path

from harness.analysis.summary import Summary
from harness.files import write_text
from harness.records import OWNERS, SEVERITIES, Json
from harness.reports import junit, markdown, run
from harness.reports.pages import run as page
from harness.reports.wording import in_english, in_language
from harness.store.results import write_known, write_results

MARKDOWN_FINDINGS = 50  # of each owner; CI summaries have a size limit


def write_records(summary: Summary) -> None:
    """What programs read."""
    folder = summary.graded.run.folder
    write_results(folder, summary.graded.results, in_english)
    write_known(folder, summary.knowable())
    with in_language("en"):
        write_text(folder / "junit.xml", junit.render(summary))
    write_json(folder / "summary.json", summary_json(summary))


def write_reports(summary: Summary, lang: str) -> None:
    folder = summary.graded.run.folder
    write_records(summary)
    with in_language(lang):
        document = run.document(summary, MARKDOWN_FINDINGS, brief=False)
        write_text(folder / "report.md", [markdown.render(run.title(summary), document)])
        write_text(folder / "summary.md", [markdown.render(run.title(summary), run.comment(summary))])
        write_text(folder / "report.html", page.render(summary))


def summary_json(summary: Summary) -> Json:
    figures, plan = summary.figures, summary.manifest.plan
    severities = Counter(one.finding.severity for one in summary.findings["model"])
    record: Json = {
        "verdict": summary.verdict,
        "reasons": list(map(in_english, summary.reasons)),
        "reason_facts": json.loads(json.dumps(summary.reasons)),  # with lists, as the file has them
        "suite": summary.manifest.suite,
        "model": plan.model,
        "pipeline": plan.pipeline,
        "cases": len(summary.graded.exam.cases),
        "attempts": len(summary.graded.results),
        **{status: figures.statuses[status] for status in ("clean", "flawed", "unverified")},
        "held": figures.held,
        "repaired": figures.repaired,
        "calls": figures.usage.calls + figures.judge_usage.calls + figures.second_usage.calls,
        "errors": {owner: len(summary.errors(owner)) for owner in OWNERS},
        "suspected": {"key": summary.suspected("key"), "grader": summary.suspected("grader")},
        "severities": {level: severities[level] for level in SEVERITIES},
        "misfires": figures.misfires.to_json(),
        "settled": figures.settled.to_json(),
        "unstable": list(figures.unstable),
        "grader": summary.self_test.counts,
        "usage": figures.usage._asdict(),
        "reused": figures.reused,
    }
    for origin, (clean, misfires) in summary.origins.items():
        record.setdefault("by_origin", {})[origin] = {"clean": clean.to_json(), "misfires": misfires.to_json()}
    if figures.turns_to_settle:
        record["turns_to_settle"] = round(figures.turns_to_settle, 2)
    if plan.repeat > 1:
        record["always_clean"] = figures.always_clean.to_json()
    if figures.has_drafts:
        record |= {"drafts_fixed": figures.drafts_fixed.part, "drafts_kept": figures.drafts_kept.part}
    if summary.gate.known is not None:
        record["known"] = {"seen": len(summary.known & summary.knowable()), "fixed": summary.fixed()}
    if plan.judge:
        agrees = {"agrees": figures.judge_agrees.to_json(), "unchecked": figures.unchecked}
        record["judge"] = {"model": plan.judge, **agrees, "usage": figures.judge_usage._asdict()}
    if plan.second_reader:
        record["second_reader"] = {"model": plan.second_reader, "usage": figures.second_usage._asdict()}
    if summary.changes:
        record["against"] = summary.changes.to_json()
    return record


def write_json(path: Path, record: Json) -> None:
    write_text(path, chain(json.JSONEncoder(ensure_ascii=False, indent=2).iterencode(record), "\n"))
