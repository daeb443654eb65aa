"""What a run's page costs to write, and how soon it can be used. Needs Chromium. POSIX only.

    python tests/benchmarks/pages.py

Prints a Markdown table. Each figure is the median of five.
"""

import shutil
import time
from statistics import median

from commands import SCRATCH, finished

import harness
from harness.files import write_text
from harness.reports.pages.run import render

from browser import open_browser

SIZES = (30, 2_000, 10_000)
PAINTED = "new Promise(done => requestAnimationFrame(() => setTimeout(done)))"


def seconds(work, clock=time.perf_counter):
    def once():
        start = clock()
        work()
        return clock() - start

    return median(once() for _ in range(5))


def figures(browser, size):
    folder = finished(size)
    page, [summary] = folder / "report.html", harness.load(folder).summaries

    def load():
        browser.open(page)
        browser.evaluate(PAINTED)
        assert browser.texts(".row")

    def load_search_and_open_the_last_case():
        load()
        browser.type("[name=search]", f"case-{size - 1}")
        browser.follow(".row")
        assert browser.texts("#case h2") == [f"case-{size - 1}"]

    writing = seconds(lambda: write_text(SCRATCH / "page.html", render(summary)), time.process_time)
    yield from (f"{size:,}", f"{writing:.3f}", f"{page.stat().st_size / 1e6:.2f}")
    yield from (f"{seconds(work):.2f}" for work in (load, load_search_and_open_the_last_case))


def main():
    print("| Attempts | Writing, CPU s | MB | List shown, s | Then searched and a case opened, s |\n|" + "---|" * 5)
    with open_browser(SCRATCH / "profile") as browser:
        for size in SIZES:
            print(f"| {' | '.join(figures(browser, size))} |", flush=True)


if __name__ == "__main__":
    try:
        main()
    finally:
        shutil.rmtree(SCRATCH, ignore_errors=True)
