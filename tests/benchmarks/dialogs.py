"""Options and turns on real coffee orders: python tests/benchmarks/dialogs.py CASES [--show]

CASES is a suite with an options table. `--show` lists the baseline's critical replies and the audit's proofs.
"""

import json
import random
import sys
import tempfile
from collections import Counter
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[2]))

import harness
from harness.analysis.figures import outcome
from harness.grading.exam import Exam
from harness.reports.wording import word


def altered(entry, names, chance):
    """The entry with one option added, dropped or swapped."""
    at = chance.choice([at for at, line in enumerate(entry.lines) if line.confirmed])
    own = list(entry.lines[at].options)
    other = chance.choice([name for name in names if name not in own])
    chance.shuffle(own)
    options = chance.choice([[*own, other], own[1:], [*own[1:], other]] if own else [[other]])
    line = entry.lines[at]._replace(options=tuple(options))
    return entry._replace(lines=(*entry.lines[:at], line, *entry.lines[at + 1 :]))


def replay(path, orders):
    path.write_text("".join(json.dumps({"id": id, "reply": one.to_json()}) + "\n" for id, one in orders.items()))
    return f"replay:{path}"


def tell(name, outcomes):
    counted = Counter(outcomes)
    print(f"{name}:", ", ".join(f"{n} {what} ({n / counted.total():.1%})" for what, n in counted.most_common()))


def measure(cases, folder, show):
    exam, chance = Exam.load(cases), random.Random(1)
    names = [option.name for option in exam.task.catalog.options.listed if not option.is_default]
    wrong = {id: altered(entry, names, chance) for id, entry in exam.entries.items()}
    models = {
        "own answers": replay(folder / "own.jsonl", exam.entries),
        "one option altered": replay(folder / "altered.jsonl", wrong),
        "baseline": "baseline",
    }
    for name, model in models.items():
        results = harness.run(cases, model=model, out=folder / name).results
        tell(name, map(outcome, results))
    key_findings = harness.check(cases).findings
    certainties = {finding.id: finding.certainty for finding in reversed(key_findings)}
    tell("audit", (certainties.get(id, "sound") for id in exam.entries))
    if show:
        found = [(result.id, one) for result in results for one in result.findings if one.severity == "critical"]
        for id, finding in [*found, *((one.id, one) for one in key_findings if one.certainty == "proven")]:
            print(id, finding.kind, repr(exam.suite.cases[id].said), word(finding.facts), sep=" | ")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        measure(Path(sys.argv[1]), Path(scratch), "--show" in sys.argv)
