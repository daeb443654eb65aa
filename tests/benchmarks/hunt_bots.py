"""How many of twenty bots, each right but for one narrow weakness, does a hunt find? And the drafted exam?

usage: python tests/benchmarks/hunt_bots.py [SEED ...]

A model wrote the bots in weak_bots.py without sight of the generator.
"""

import csv
import json
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
sys.path.insert(0, str(Path(__file__).resolve().parents[2]))

import harness

from oracle import Oracle
from support import ROOT
from support import harness as command
from weak_bots import BOTS

FEW_WORDS = 14


def model(bot, stem, cases):
    oracle = Oracle(cases)
    rows = list(csv.DictReader((ROOT / f"catalogs/{stem}.csv").read_text("utf-8").splitlines()))
    return lambda prompt, case: json.dumps(bot(case, oracle(case), rows))


def shortest(bot, stem, seed, out):
    """All that the customer says in the shortest misfire, if there is one."""
    weak = model(bot, stem, out / f"suite/cases/{stem}.jsonl")
    report = harness.hunt(ROOT / f"cases/{stem}.jsonl", model=weak, seed=seed, out=out)
    assert not report.to_json()["unverified"], report
    return next((shown.case.script()[-1].said for shown in report.outcome.misfires), None)


def fails_the_draft(bot, stem, seed, scratch, out):
    cases = scratch / stem / "cases/orders.jsonl"
    if not cases.exists():
        command("init", scratch / stem, "--catalog", ROOT / f"catalogs/{stem}.csv", "--seed", seed)
    return harness.run(cases, model=model(bot, stem, cases), out=out).summary["misfires"]["count"] > 0


def measure(seed, scratch):
    words, drafted = [], 0
    for name, stem, bot, _ in BOTS:
        message = shortest(bot, stem, seed, scratch / f"hunt-{name}")
        drafted += (fails := fails_the_draft(bot, stem, seed, scratch, scratch / f"run-{name}"))
        words += [len(message.split())] if message else []
        print(f"  {name:24}{'draft' * fails:6}", f"{words[-1]:3} words: {message!r}" if message else "not found")
    few = sum(count <= FEW_WORDS for count in words)
    print(f"seed {seed}: the hunt finds {len(words)} of {len(BOTS)}, {few} in {FEW_WORDS} words or fewer;", end=" ")
    print(f"the drafted exam finds {drafted}")


if __name__ == "__main__":
    for seed in sys.argv[1:] or ["0"]:
        with TemporaryDirectory() as scratch:
            measure(int(seed), Path(scratch))
