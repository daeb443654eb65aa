"""Time and peak memory of init, check and run, on a tenth of a CSV catalog and on all of it. Linux only.

usage: python tests/benchmarks/large_catalog.py CATALOG.csv [SETTINGS.toml]
"""

import csv
import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

ROOT = Path(__file__).resolve().parents[2]


def measure(rows, command, *arguments):
    with subprocess.Popen(
        [sys.executable, "-m", "harness", command, *map(str, arguments)], cwd=ROOT, stdout=subprocess.DEVNULL
    ) as process:
        _, status, usage = os.wait4(process.pid, 0)
    seconds, code = usage.ru_utime + usage.ru_stime, os.waitstatus_to_exitcode(status)
    print(f"{rows:>9,} rows  {command:6}{seconds:6.2f} s of CPU {usage.ru_maxrss >> 10:5} MB  exit {code}")


def main(catalog, settings=None):
    for step in (10, 1):
        with TemporaryDirectory() as scratch:
            part, exam = Path(scratch, "catalog.csv"), Path(scratch, "exam")
            with (
                Path(catalog).open(encoding="utf-8-sig", newline="") as source,
                part.open("w", encoding="utf-8") as file,
            ):
                writer, count = csv.writer(file), 0
                for count, row in enumerate(csv.reader(source)):  # One row at a time: children inherit our peak memory.
                    if count % step == 0:
                        writer.writerow(row)
            rows, cases = count // step, exam / "cases/orders.jsonl"
            measure(
                rows, "init", exam, "--catalog", part, *(["--settings", Path(settings).resolve()] if settings else [])
            )
            measure(rows, "check", "--cases", cases)
            measure(rows, "run", "--cases", cases, "--model", "baseline", "--out", exam / "run")


if __name__ == "__main__":
    main(*sys.argv[1:])
