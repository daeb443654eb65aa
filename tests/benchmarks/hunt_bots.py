"""How many of twenty bots, each right but for one narrow weakness, does a hunt find? And the drafted exam?

usage: python tests/benchmarks/hunt_bots.py [SEED ...]

Models wrote the three sets, in weak_bots*.py, without sight of the generator.
"""

import csv
import json
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
sys.path.insert(0, str(Path(__file__).resolve().parents[2]))

import weak_bots_2
import weak_bots_3

import harness

import weak_bots
from oracle import Oracle
from support import ROOT
from support import harness as command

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


def measure(bots, seed, scratch):
    words, drafted = [], 0
    for name, stem, bot, _ in bots:
        message = shortest(bot, stem, seed, scratch / f"hunt-{name}")
        drafted += (fails := fails_the_draft(bot, stem, seed, scratch, scratch / f"run-{name}"))
        words += [len(message.split())] if message else []
        print(f"  {name:24}{'draft' * fails:6}", f"{words[-1]:3} words: {message!r}" if message else "not found")
    few = sum(count <= FEW_WORDS for count in words)
    print(f"seed {seed}: the hunt finds {len(words)} of {len(bots)}, {few} in {FEW_WORDS} words or fewer;", end=" ")
    print(f"the drafted exam finds {drafted}")


if __name__ == "__main__":
    for seed in sys.argv[1:] or ["0"]:
        for module in (weak_bots, weak_bots_2, weak_bots_3):
            print(module.__name__)
            with TemporaryDirectory() as scratch:
                measure(module.BOTS, int(seed), Path(scratch))
