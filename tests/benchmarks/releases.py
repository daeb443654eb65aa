"""CPU of this checkout beside another, on the same made-up orders. POSIX only.

python tests/benchmarks/releases.py OTHER_CHECKOUT [CASES]
"""

import shutil
import sys
from statistics import median

from commands import GRADED, SCRATCH, order_suite

from peers import measure
from support import ROOT


def cpu(checkout, arguments):
    shutil.rmtree(SCRATCH / "out", ignore_errors=True)
    program = f"import sys; sys.path.insert(0, {str(checkout)!r}); from harness.cli import main; sys.exit(main())"
    return measure([sys.executable, "-c", program, *arguments], GRADED).cpu


def main(other, size="10000"):
    suite = order_suite(int(size))
    for name, arguments in {"check": suite[:2], "run": [*suite, "--out", SCRATCH / "out"]}.items():
        rounds = [[cpu(checkout, [name, *arguments]) for checkout in (ROOT, other)] for _ in range(3)]
        ours, theirs = map(median, zip(*rounds, strict=True))
        print(f"{name}: {ours:.2f} s beside {theirs:.2f} s, or {ours / theirs:.0%}")


if __name__ == "__main__":
    try:
        main(*sys.argv[1:])
    finally:
        shutil.rmtree(SCRATCH)
