"""Options on real coffee orders: python tests/benchmarks/dialogs.py CASES [--show]

CASES is a suite with an options table. `--show` lists the baseline's critical replies and the audit's findings.
"""

import json
import random
import shutil
import sys
import tempfile
from collections import Counter
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[2]))

from harness.grading.exam import Exam
from harness.reports.wording import word


def flattened(cases, folder):
    """A copy of the suite in which each case is all that the customer said."""
    shutil.copytree(cases.resolve().parents[1], folder, dirs_exist_ok=True, copy_function=shutil.copyfile)
    rows = [json.loads(line) for line in cases.read_text("utf-8").splitlines()]
    for row in rows:
        said = [turn["text"] for turn in row.pop("turns", ()) if turn["role"] == "customer"]
        row["input"] = "\n".join([*said, row["input"]])
    copy = folder / "cases" / cases.name
    copy.write_text("".join(json.dumps(row) + "\n" for row in rows), "utf-8")
    return copy


def altered(entry, names, chance):
    """The entry with one option added, dropped or swapped."""
    at = chance.choice([at for at, line in enumerate(entry.lines) if line.confirmed])
    own = list(entry.lines[at].options)
    other = chance.choice([name for name in names if name not in own])
    chance.shuffle(own)
    options = chance.choice([[*own, other], own[1:], [*own[1:], other]] if own else [[other]])
    line = entry.lines[at]._replace(options=tuple(options))
    return entry._replace(lines=(*entry.lines[:at], line, *entry.lines[at + 1 :]))


def outcome(task, case, entry, reply, has_witness=True):
    answer, _, gaps = task.read(reply, False)
    if gaps or any(finding.certainty == "proven" for finding in task.audit(case, entry).findings):
        return "unverified"
    findings = task.grade(case, entry, answer).findings
    if any(finding.severity == "critical" for finding in findings):
        return "unverified" if has_witness and task.witness(case, entry, answer).findings else "critical"
    return "lesser" if findings else "clean"


def measure(cases, show=False):
    exam = Exam.load(cases)
    task, chance = exam.task, random.Random(1)
    names = [option.name for option in task.catalog.options.listed if not option.is_default]
    counts = {name: Counter() for name in ("own answers", "one option altered", "baseline", "audit", "altered key")}
    for id, case in exam.suite.cases.items():
        entry = task.parse(exam.suite.key[id].value)
        counts["own answers"][outcome(task, case, entry, json.dumps(entry.to_json()))] += 1
        if any(line.confirmed for line in entry.lines):
            wrong = altered(entry, names, chance)
            counts["one option altered"][outcome(task, case, entry, json.dumps(wrong.to_json()))] += 1
            counts["altered key"]["flagged" if task.audit(case, wrong).findings else "passed"] += 1
        reply = task.baseline(case)
        counts["baseline"][result := outcome(task, case, entry, reply, has_witness=False)] += 1
        findings = task.audit(case, entry).findings
        counts["audit"][min((finding.certainty for finding in findings), default="sound")] += 1
        if show and result == "critical":
            print(
                "critical",
                id,
                repr(case.input),
                task.meaning(entry),
                task.meaning(task.read(reply, False).answer),
                sep=" | ",
            )
        for finding in findings if show else ():
            print(finding.certainty, id, finding.kind, repr(case.input), word(finding.facts), sep=" | ")
    return counts


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        measured = measure(flattened(Path(sys.argv[1]), Path(folder)), "--show" in sys.argv)
    for name, counted in measured.items():
        print(f"{name}:", ", ".join(f"{n} {what} ({n / counted.total():.1%})" for what, n in counted.most_common()))
