"""How many of the first 25 disputes are defective keys, on a suite whose keys people have judged.

usage: python tests/benchmarks/review_ranking.py DATA

DATA holds one suite, replies/MODEL.jsonl, and expert_labels.jsonl of {"id", "label"}, where "ok" is a sound key.
Seeded halves show how much of the figure is luck: each is ranked from its own votes alone.
"""

import json
import random
import subprocess
import sys
import time
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory

ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT))

from harness.grading.exam import Exam  # noqa: E402
from harness.review.evidence import RunEvidence  # noqa: E402
from harness.review.runs import find_runs  # noqa: E402
from harness.review.votes import count_votes, weigh  # noqa: E402

FIRST, HALVES = 25, 40


def harness(*arguments):
    command = [sys.executable, "-m", "harness", *map(str, arguments)]
    return subprocess.run(command, cwd=ROOT, capture_output=True, encoding="utf-8").stdout


def halves(cases, draw):
    ids, tags = list(cases), sorted({case.tags for case in cases.values()})
    some_tags = (set(draw.sample(tags, len(tags) // 2)) for _ in range(HALVES))
    return {
        "all": [ids],
        "halves of the tags": [[id for id in ids if cases[id].tags in some] for some in some_tags],
        "halves of the cases": [draw.sample(ids, len(ids) // 2) for _ in range(HALVES)],
    }


def main(data):
    [cases] = (data / "cases").glob("*.jsonl")
    labels = map(json.loads, (data / "expert_labels.jsonl").read_bytes().splitlines())
    defective = {row["id"] for row in labels if row["label"] != "ok"}
    with TemporaryDirectory() as scratch:
        for replies in sorted((data / "replies").glob("*.jsonl")):
            harness("run", "--cases", cases, "--model", f"replay:{replies}", "--out", Path(scratch, replies.stem))
        started = time.perf_counter()
        queue = [dispute["id"] for dispute in json.loads(harness("review", scratch, "--json"))["queue"]]
        print(f"review: {len(queue)} disputes in {time.perf_counter() - started:.2f} s")
        evidence = RunEvidence(Exam.load(cases), find_runs([Path(scratch)]), (), ())
    for first in (FIRST, 2 * FIRST, 4 * FIRST):
        print(f"defective among the first {first}: {len(defective.intersection(queue[:first]))}")
    cases, votes = evidence.exam.suite.cases, {id: count_votes(evidence, id) for id in evidence.attempts}

    def hits(ids, score, first):
        agreed = [id for id in ids if id in votes and votes[id].is_agreement]
        return len(defective.intersection(sorted(agreed, key=score, reverse=True)[:first]))

    for name, parts in halves(cases, random.Random(0)).items():
        first = FIRST if name == "all" else FIRST // 2  # the same share of the cases
        ours = [hits(ids, weigh({id: votes[id] for id in ids if id in votes}, cases).get, first) for ids in parts]
        plain = [hits(ids, lambda id: votes[id].rivals, first) for ids in parts]
        print(f"{name}: {mean(ours):.1f} of {first} ({min(ours)} to {max(ours)}); by votes alone {mean(plain):.1f}")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
