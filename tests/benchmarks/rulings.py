"""How long one ruling at a terminal takes, from its key to the next question, on suites of several sizes.

Run from the repository: python tests/benchmarks/rulings.py [CASES...]
"""

import os
import statistics
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

sys.path.insert(0, str(Path(__file__).parent.parent))
from support import CATALOG, COMMAND, environment, harness, write_suite

RULINGS = 20


def suite(folder, size, has_history):
    """One case in five is proven wrong. With history, `add` made all the others."""
    wrong = size // 5
    cases = [{"id": f"t{n}", "input": f"{n} boxes of clear tape"} for n in range(1, wrong + 1)]
    lines = {f"t{n}": ("TAPE-48", n) for n in range(1, wrong + 1)}
    knives = {f"k{n}": n for n in range(1, size - wrong + 1)}
    if not has_history:
        cases += [{"id": id, "input": f"{n} utility knives"} for id, n in knives.items()]
        lines |= {id: ("KNIFE", n) for id, n in knives.items()}
    key = [
        {"id": id, "intent": "order", "lines": [{"verdict": "confirm", "sku": sku, "quantity": n}]}
        for id, (sku, n) in lines.items()
    ]
    path = write_suite(folder, cases, key, CATALOG)
    if has_history:
        rows = (f"{id},{n} utility knives,KNIFE,{n}\n" for id, n in knives.items())
        (folder / "new.csv").write_text("id,message,sku,quantity\n" + "".join(rows))
        assert harness("add", folder / "new.csv", "--cases", path, "--reason", "made up", "--yes").returncode == 0
    return path


def seconds_a_ruling(cases):
    ours, theirs = os.openpty()

    def wait_for(cue):
        shown = b""
        while cue not in shown:
            shown += os.read(ours, 65536)

    streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    with subprocess.Popen([*COMMAND, "review", "--cases", cases], env=environment(NO_COLOR="1"), **streams) as process:
        wait_for(b"[q] quit")
        for _ in range(RULINGS - 1):
            start = time.perf_counter()
            os.write(ours, b"k")
            wait_for(b"Apply? [y] yes")
            os.write(ours, b"y")
            wait_for(b"[q] quit")
            yield time.perf_counter() - start
        process.kill()


if __name__ == "__main__":
    for size in map(int, sys.argv[1:] or (100, 10_000)):
        for has_history in (False, True):
            with TemporaryDirectory() as scratch:
                times = list(seconds_a_ruling(suite(Path(scratch), size, has_history)))
            events = size - size // 5 if has_history else 0
            median, first = statistics.median(times) * 1000, times[0] * 1000
            print(f"{size:,} cases, {events:,} events: median {median:.1f} ms, first {first:.0f} ms")
