"""Time `harness run` beside pydantic-evals and a bare client, on the same made-up work. POSIX only.

    python tests/benchmarks/peers.py PEER_PYTHON [--runs N]

PEER_PYTHON is an interpreter that has pydantic-evals and openai, and runs all three. The work: distinct orders,
a 6 KB prompt, one call each to a stub in another process, 64 in flight, and each reply compared with its key.
Figures are medians over whole processes. Only harness also audits the key, tests its grader and writes reports.
"""

import argparse
import itertools
import json
import os
import random
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from typing import NamedTuple

HERE = Path(__file__).resolve().parent
sys.path[:0] = [str(HERE.parent), str(HERE.parent.parent)]

from harness.grading.exam import Exam  # noqa: E402

from support import environment, write_jsonl, write_suite  # noqa: E402

WORKERS = HERE / "peers_workers.py"
GOODS = [
    ("Clear tape", "box", "50 rolls", ["24mm", "36mm", "48mm", "60mm", "72mm"]),
    ("Kraft tape", "box", "40 rolls", ["36mm", "48mm", "60mm", "72mm"]),
    ("Shipping carton", "bundle", "25 pieces", ["200mm", "250mm", "300mm", "350mm", "400mm", "500mm"]),
    ("Bubble wrap", "roll", "", ["30cm", "50cm", "75cm", "100cm"]),
    ("Stretch film", "box", "6 rolls", ["25cm", "40cm", "50cm"]),
    ("Padded mailer", "box", "100 pieces", ["15cm", "20cm", "25cm", "30cm", "35cm"]),
    ("Paper cup", "box", "1000 pieces", ["6oz", "8oz", "12oz", "16oz"]),
    ("Zip bag", "pack", "100 pieces", ["10cm", "15cm", "20cm", "25cm", "30cm"]),
    ("Address label", "roll", "500 sheets", ["40mm", "60mm", "80mm", "100mm"]),
    ("Cable tie", "pack", "100 pieces", ["100mm", "150mm", "200mm", "300mm"]),
    ("Gift ribbon", "roll", "", ["10mm", "15mm", "25mm"]),
    ("Paper bag", "bundle", "50 pieces", ["18cm", "24cm", "32cm"]),
    ("Masking tape", "box", "72 rolls", ["12mm", "18mm", "24mm", "36mm", "48mm"]),
    ("Pizza carton", "bundle", "100 pieces", ["25cm", "30cm", "35cm", "40cm", "45cm"]),
    ("Foam sheet", "pack", "200 sheets", ["20cm", "30cm", "40cm", "50cm", "60cm"]),
    ("Corner protector", "bundle", "50 pieces", ["35mm", "50mm", "75mm"]),
    ("Mailing tube", "bundle", "20 pieces", ["45cm", "60cm", "75cm", "90cm"]),
    ("Plastic lid", "box", "1000 pieces", ["74mm", "80mm", "90mm", "98mm"]),
    ("Steel strapping", "roll", "", ["13mm", "16mm", "19mm"]),
    ("Tissue paper", "pack", "480 sheets", ["40cm", "50cm", "75cm"]),
    ("Soup container", "box", "500 pieces", ["8oz", "12oz", "16oz", "26oz", "32oz"]),
    ("Document pouch", "box", "1000 pieces", ["12cm", "17cm", "23cm"]),
]
ITEMS = [
    (f"{name[0]}{name.split()[1]}-{size}".upper(), name, unit, pack, size)
    for name, unit, pack, sizes in GOODS
    for size in sizes
]
CATALOG = "sku,name,unit,pack,size\n" + "".join(",".join(item) + "\n" for item in ITEMS)
FRAMES = ["{}", "Hi, please send {}.", "We need {}, thanks", "Could we get {}?", "Order for the shop: {}"]


class Cost(NamedTuple):
    wall: float
    cpu: float
    megabytes: float


def orders():
    """Distinct messages of one to three lines, each with its key entry."""
    rng, seen = random.Random(0), set()
    while True:
        lines = []
        for sku, name, unit, _, size in rng.sample(ITEMS, rng.choice([1, 1, 2, 3])):
            quantity = rng.randint(2, 40)
            text = f"{quantity} {unit}{'es' if unit == 'box' else 's'} of {name.lower()} {size}"
            lines.append({"text": text, "verdict": "confirm", "sku": sku, "quantity": quantity, "unit": unit})
        message = rng.choice(FRAMES).format(" and ".join(line["text"] for line in lines))
        if message not in seen:
            seen.add(message)
            yield message, {"intent": "order", "lines": lines}


def write_work(folder, size):
    """A suite for harness, and for the others the very prompts that harness builds from it."""
    work = {f"case-{number}": order for number, order in enumerate(itertools.islice(orders(), size))}
    cases = write_suite(
        folder,
        [{"id": id, "input": message} for id, (message, _) in work.items()],
        [{"id": id, **entry} for id, (_, entry) in work.items()],
        CATALOG,
    )
    exam = Exam.load(cases)
    prompts = {case.id: exam.task.prompt(case) for case in exam.cases}
    (folder / "shared.txt").write_text(prompts["case-0"].shared, encoding="utf-8")
    write_jsonl(folder / "work.jsonl", ({"id": id, "said": [prompts[id].own], "keys": [work[id][1]]} for id in work))


def write_conversations(folder, size):
    """Three messages each, which add to the order. The others get the same system prompt."""
    cases, key, work, singles = [], [], [], (order for order in orders() if len(order[1]["lines"]) == 1)
    rng, pool = random.Random(1), list(itertools.islice(singles, 3 * size))
    while len(cases) < size:
        said, entries = zip(*rng.sample(pool, 3), strict=True)
        lines = [entry["lines"][0] for entry in entries]
        if len({line["sku"] for line in lines}) == 3:
            id, so_far = f"case-{len(cases)}", [{"intent": "order", "lines": lines[:n]} for n in (1, 2, 3)]
            cases.append({"id": id, "input": said[0], "then": said[1:]})
            key.append({"id": id, **so_far[0], "then": so_far[1:]})
            work.append({"id": id, "said": said, "keys": so_far})
    exam = Exam.load(write_suite(folder, cases, key, CATALOG))
    (folder / "shared.txt").write_text(exam.task.prompt(exam.cases[0]).text, encoding="utf-8")
    write_jsonl(folder / "work.jsonl", work)


@contextmanager
def stub(folder, latency):
    with subprocess.Popen([sys.executable, WORKERS, "serve", folder, str(latency)], stdout=subprocess.PIPE) as server:
        try:
            yield server.stdout.readline().decode().strip()
        finally:
            server.kill()


def measure(command, codes="0"):
    """Through a small parent, since a child's peak memory starts from that of the process that forks it."""
    env = environment()
    done = subprocess.run(
        [sys.executable, WORKERS, "measure", codes, *command], env=env, stdout=subprocess.PIPE, check=True
    )
    return Cost(*json.loads(done.stdout))


def race(peer_python, size, latency, runs, write=write_work):
    """The tools take turns, so that a busy spell on the machine hits them all."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        write(folder, size)
        costs = {"harness": [], "pydantic-evals": [], "bare client": []}
        with stub(folder, latency) as url:
            for number in range(runs):
                run = ["run", "--cases", folder / "cases/exam.jsonl", "--out", folder / f"run{number}"]
                model = ["--model", "openai:stub", "--base-url", url, "--concurrency", "64"]
                costs["harness"].append(measure([peer_python, "-m", "harness", *run, *model]))
                costs["pydantic-evals"].append(measure([peer_python, WORKERS, "peer", folder, url]))
                costs["bare client"].append(measure([peer_python, WORKERS, "bare", folder, url]))
        prompt = (folder / "shared.txt").stat().st_size
    print(f"{size:,} cases, {latency} s latency, a shared prompt of {prompt:,} bytes")
    medians = {tool: Cost(*map(median, zip(*samples, strict=True))) for tool, samples in costs.items()}
    for tool, cost in medians.items():
        print(f"  {tool:15}{cost.wall:7.2f} s wall{cost.cpu:7.2f} s CPU{cost.megabytes:5.0f} MB", flush=True)
    return medians.values()


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("peer_python")
    parser.add_argument("--runs", type=int, default=3)
    arguments = parser.parse_args()
    python, runs = arguments.peer_python, arguments.runs
    print(f"Python {sys.version.split()[0]}, {os.cpu_count()} cores, load {os.getloadavg()[0]:.1f}")

    ours, peer, _ = race(python, 30, 0, 2 * runs + 1)
    ratios = [f"30 cases: {peer.wall / ours.wall:.1f} times faster than pydantic-evals (target: 12)"]
    ours, peer, _ = race(python, 2_000, 0, runs)
    ratios.append(f"2,000 cases: {peer.cpu / ours.cpu:.1f} times less CPU than pydantic-evals (target: 6.5)")
    ours, peer, _ = race(python, 700, 0, runs, write_conversations)
    ratios.append(f"700 conversations of three turns: {peer.cpu / ours.cpu:.1f} times less CPU (target: 5)")
    ours, _, bare = race(python, 2_000, 0.2, runs)
    ratios.append(f"at 0.2 s latency: {ours.wall / bare.wall - 1:.1%} over the bare client's wall time (target: 8%)")
    ours, peer, _ = race(python, 10_000, 0, 1)
    ratios.append(f"10,000 cases: {ours.megabytes:.0f} MB to pydantic-evals' {peer.megabytes:.0f} (target: 60)")
    print("", *ratios, sep="\n")


if __name__ == "__main__":
    main()
