"""Writing a run's reports into its folder."""

import json

from harness.analysis.summary import Summary
from harness.files import write_text
from harness.reports import junit, markdown, run
from harness.store.results import write_known, write_results

MARKDOWN_FINDINGS = 50  # of each owner; CI summaries have a size limit


def write_reports(summary: Summary) -> None:
    folder = summary.graded.run.folder
    write_results(folder, summary.graded.results)
    write_known(folder, summary.knowable())
    write_text(folder / "report.md", [markdown.render(run.title(summary), run.document(summary, MARKDOWN_FINDINGS))])
    write_text(folder / "junit.xml", junit.render(summary))
    write_text(folder / "summary.json", [json.dumps(summary.to_json(), ensure_ascii=False, indent=2), "\n"])
