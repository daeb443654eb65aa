"""Writing a run's reports into its folder."""

import json
from itertools import chain
from pathlib import Path

from harness.analysis.summary import Summary
from harness.files import write_text
from harness.records import Json
from harness.reports import junit, markdown, page, run
from harness.store.results import write_known, write_results

MARKDOWN_FINDINGS = 50  # of each owner; CI summaries have a size limit


def write_reports(summary: Summary) -> None:
    folder = summary.graded.run.folder
    write_results(folder, summary.graded.results)
    write_known(folder, summary.knowable())
    document = run.document(summary, MARKDOWN_FINDINGS, brief=False)
    write_text(folder / "report.md", [markdown.render(run.title(summary), document)])
    write_text(folder / "junit.xml", junit.render(summary))
    write_text(folder / "report.html", page.render(summary))
    write_json(folder / "summary.json", summary.to_json())


def write_json(path: Path, record: Json) -> None:
    write_text(path, chain(json.JSONEncoder(ensure_ascii=False, indent=2).iterencode(record), "\n"))
