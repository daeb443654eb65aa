"""How many faithful and faulty summaries the deterministic layer flags.

    python tests/benchmarks/summary_rates.py tests/benchmarks/summaries.jsonl
    python tests/benchmarks/summary_rates.py tests/benchmarks/summaries_units.jsonl

Each row has a `source` and lists of `faithful` and `faulty` summaries. The shipped rows are made up and model-labelled.
"""

import json
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2]))

from harness.tasks.summaries.check import claims
from harness.tasks.summaries.source import Source


def main(path):
    rows = [json.loads(line) for line in path.read_bytes().splitlines()]
    for label in "faithful", "faulty":
        flagged = []
        for row in rows:
            source = Source(row["source"])
            for summary in row[label]:
                lacking = [summary[one.start : one.end] for one in claims(summary, source) if one.holds is False]
                flagged.append(bool(lacking))
                if bool(lacking) == (label == "faithful"):
                    print(f"  {'false alarm' if lacking else 'missed'}: {summary!r} {lacking}")
        print(f"{label}: {sum(flagged)} of {len(flagged)} flagged")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
