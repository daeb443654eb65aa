"""Whose error is it? Measured through the real command on suites that have a right key and a wrong one.

    python tests/benchmarks/disputes.py CASES.jsonl...

Each suite needs `answer_keys/NAME.wrong.jsonl`, with one mistake in every entry. The right model's replies are
`replies/NAME.jsonl`, or else the right key, and also serve as the second reader. The wrong replies are the wrong
entries, graded by the right key unless the row says otherwise.
"""

import json
import sys
import tempfile
from collections import Counter
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from support import Run, harness, read_jsonl, replay


def as_replies(key):
    return {entry["id"]: {"intent": entry["intent"], "lines": _lines(entry)} for entry in read_jsonl(key)}


def _lines(entry):
    fields = ("text", "verdict", "sku", "candidates", "quantity", "unit")
    return [{name: line[name] for name in fields if name in line} for line in entry.get("lines", [])]


def flagged(cases, *arguments, certainty=("proven", "suspected")):
    findings = json.loads(harness("check", "--cases", cases, "--json", *arguments).stdout)["findings"]
    return {finding["id"] for finding in findings if finding["owner"] == "key" and finding["certainty"] in certainty}


def is_critical(result):
    return any(finding["severity"] == "critical" for finding in result["findings"])


def measure(cases, scratch):
    root = cases.parent.parent
    right, wrong = (root / "answer_keys" / f"{cases.stem}{kind}.jsonl" for kind in ("", ".wrong"))
    recorded = root / "replies" / cases.name
    good = f"replay:{recorded}" if recorded.exists() else replay(scratch, as_replies(right), "good.jsonl")
    bad = replay(scratch, as_replies(wrong), "bad.jsonl")
    blamed = Run(cases, "--key", wrong, "--model", good, out=scratch / "wrong-key").results
    caught = Run(cases, "--model", bad, out=scratch / "wrong-replies").results
    shared = Run(cases, "--key", wrong, "--model", bad, out=scratch / "both-wrong").results
    return Counter(
        {
            "entries": len(blamed),
            "right entries proven wrong": len(flagged(cases, certainty=["proven"])),
            "right entries suspected": len(flagged(cases)),
            "wrong entries proven": len(flagged(cases, "--key", wrong, certainty=["proven"])),
            "wrong entries flagged": len(flagged(cases, "--key", wrong)),
            "wrong entries flagged with a second reader": len(
                flagged(cases, "--key", wrong, "--second-reader", good, "--out", scratch / "second")
            ),
            "right replies critical under the wrong key": sum(map(is_critical, blamed)),
            "wrong replies clean": sum(result["status"] == "clean" for result in caught),
            "wrong replies clean under a key with the same mistake": sum(
                result["status"] == "clean" for result in shared
            ),
            "wrong replies critical under the right key": sum(
                is_critical(result) or result.get("held", {}).get("under_entry") == "critical" for result in caught
            ),
            "wrong replies that stay critical": sum(map(is_critical, caught)),
        }
    )


def measure_all(paths):
    counts = Counter()
    for path in paths:
        with tempfile.TemporaryDirectory() as scratch:
            counts.update(measure(Path(path).resolve(), Path(scratch)))
    return counts


if __name__ == "__main__":
    for name, number in measure_all(sys.argv[1:]).items():
        print(f"{number:5}  {name}")
