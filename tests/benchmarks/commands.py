"""Time every command on made-up input: small, a tenth of large, and large. POSIX only.

    python tests/benchmarks/commands.py [WORD ...]

Prints a Markdown table of whole processes. With WORDs, only the rows whose name holds one are run.
"""

import csv
import itertools
import random
import shlex
import shutil
import sys
import tempfile
from datetime import datetime, timedelta
from functools import cache
from pathlib import Path

from peers import CATALOG, measure, orders
from stub_server import StubServer
from support import COMMAND, harness, replay, write_suite

CASES, LARGEST = (30, 2_000, 20_000), (30, 10_000, 100_000)
CALLS = (30, 500, 5_000)
NO_ORDER = '{"intent": "other", "lines": []}'
GRADED = "013"  # the exit codes of a command that did its work
SCRATCH = Path(tempfile.mkdtemp())
APPROVED = ("--reason", "made up", "--source", "a benchmark", "--by", "tester", "--yes")
FROM_PYTHON = f"""
import sys, harness
if sys.argv[1] == "run":
    harness.run(sys.argv[2], model=lambda prompt, case: {NO_ORDER!r}, out=sys.argv[3])
else:
    harness.check(sys.argv[2]).findings
"""


def words(rng, number):
    return ["".join(rng.choices("bdfgklmnprst", k=1)[0] + rng.choice("aeiou") for _ in range(4)) for _ in range(number)]


def suite(name, size, inputs, entries, replies, catalog=None, settings=None):
    """The arguments that name a suite and its made-up replies."""
    folder = SCRATCH / f"{name}-{size}"
    key = entries and ({"id": f"case-{n}", **entry} for n, entry in enumerate(entries))
    cases = ({"id": f"case-{n}", "input": text, "tags": [f"tag-{n % 20}"]} for n, text in enumerate(inputs))
    model = replay(folder, {f"case-{n}": reply for n, reply in enumerate(replies)})
    return "--cases", write_suite(folder, cases, key, catalog, settings), "--model", model


@cache
def order_suite(size):
    """One reply in twenty is wrong."""
    messages, entries = zip(*itertools.islice(orders(), size), strict=True)
    replies = [entries[n - 1] if n % 20 == 7 else entry for n, entry in enumerate(entries)]
    return suite("orders", size, messages, entries, replies, CATALOG)


@cache
def troubled_suite(size):
    """Every message has its own reference number, and a quarter of the key is wrong."""
    messages, replies = zip(*itertools.islice(orders(), size), strict=True)
    messages = [f"{message} (ref {100_000 + n})" for n, message in enumerate(messages)]
    entries = [
        {"intent": "order", "lines": [line | {"quantity": line["quantity"] + 1} for line in reply["lines"]]}
        if n % 4 == 0
        else reply
        for n, reply in enumerate(replies)
    ]
    return suite("troubled", size, messages, entries, replies, CATALOG)


@cache
def label_suite(size):
    rng = random.Random(1)
    targets = rng.choices(["refund", "exchange", "delivery", "payment", None], k=size)
    replies = [{"answer": "refund" if n % 20 == 7 else target} for n, target in enumerate(targets)]
    inputs = (" ".join(words(rng, 12)) for _ in targets)
    return suite("labels", size, inputs, [{"target": t} for t in targets], replies, settings='task = "labels"')


def summary_suite(size, sentences=3):
    rng = random.Random(2)
    sources = [
        [
            f'Unit {rng.randrange(9999)} made {rng.randrange(10**6):,} parts: "{" ".join(words(rng, 7))}."'
            for _ in range(sentences)
        ]
        for _ in range(size)
    ]
    replies = [
        " ".join(source[:: max(2, sentences // 20)]) + " It cost 7.77 million." * (n % 20 == 1)
        for n, source in enumerate(sources)
    ]
    return suite(
        "summaries", f"{size}-{sentences}", map(" ".join, sources), None, replies, settings='task = "summaries"'
    )


@cache
def catalog(rows):
    rng = random.Random(3)
    brands, goods = words(rng, rows // 30 + 2), words(rng, rows // 40 + 2)
    path = SCRATCH / f"catalog-{rows}.csv"
    lines = (f"S{n},{rng.choice(brands)} {rng.choice(goods)},box,{rng.randint(1, 20) * 50}g\n" for n in range(rows))
    path.write_text("sku,name,unit,size\n" + "".join(lines))
    return path


@cache
def sized_catalog(rows):
    """Eight names, so that each item has thousands of look-alikes."""
    names, path = words(random.Random(5), 8), SCRATCH / f"sized-{rows}.csv"
    lines = (f"S{n},{names[n % 8]},box,{n // 8 + 1}mm\n" for n in range(rows))
    path.write_text("sku,name,unit,size\n" + "".join(lines))
    return path


@cache
def chat(size):
    """A WhatsApp export with so many orders, each answered. One customer has ten, and one in five gives a number."""
    customers = [name.title() for name in words(random.Random(6), size // 10)]
    lines, path = [], SCRATCH / f"chat-{size}.txt"
    for n, (message, _) in enumerate(itertools.islice(orders(), size)):
        stamp, customer = f"[{datetime(2025, 1, 13) + timedelta(minutes=n):%d/%m/%Y, %H:%M:%S}]", customers[n // 10]
        number = f" Call 07700 900{n % 1000:03}" if n % 5 == 0 else ""
        lines += [f"{stamp} {customer}: {message}{number}\n", f"{stamp} Shop: Thanks {customer}, noted\n"]
    path.write_text("".join(lines))
    return path


@cache
def sheet(size):
    """Answered messages that the smallest order suite lacks."""
    path = SCRATCH / f"sheet-{size}.csv"
    with path.open("w", newline="") as file:
        table = csv.writer(file)
        table.writerow(["id", "message", "sku", "quantity"])
        for n, (message, entry) in enumerate(itertools.islice(orders(), CASES[0], CASES[0] + size)):
            table.writerows([f"new-{n}", message, line["sku"], line["quantity"]] for line in entry["lines"])
    return path


def copy_of(cases):
    """The arguments that name a copy of a suite, for a command that changes it."""
    shutil.rmtree(SCRATCH / "copy", ignore_errors=True)
    return "--cases", shutil.copytree(cases.parent.parent, SCRATCH / "copy") / "cases" / cases.name


def small_suite():
    return copy_of(order_suite(CASES[0])[1])


@cache
def added(size):
    """A suite with an event on each case."""
    cases = shutil.copytree(small_suite()[1].parent.parent, SCRATCH / f"added-{size}") / "cases/exam.jsonl"
    measure([*COMMAND, "add", sheet(size), "--cases", cases, *APPROVED], GRADED)
    return cases


@cache
def drafted(rows):
    harness("init", SCRATCH / f"drafted-{rows}", "--catalog", catalog(rows))
    return "--cases", SCRATCH / f"drafted-{rows}/cases/orders.jsonl"


def long_orders(lines):
    """Thirty orders of so many lines; each reply has every item wrong."""
    names = words(random.Random(4), 400)
    table = "sku,name,unit\n" + "".join(f"S{n},{name},box\n" for n, name in enumerate(names))

    def entry(first, quantity):
        parts = [
            {"text": f"{quantity} boxes of {names[n]}", "verdict": "confirm", "sku": f"S{n}", "quantity": quantity}
            for n in range(first, first + lines)
        ]
        return {"intent": "order", "lines": parts}

    entries = [entry(0, quantity) for quantity in range(2, 32)]
    messages = [", ".join(line["text"] for line in one["lines"]) for one in entries]
    return suite("long", lines, messages, entries, [entry(200, quantity) for quantity in range(2, 32)], table)


@cache
def finished(size, *arguments):
    """A run folder for the commands that read one."""
    folder = Path(tempfile.mkdtemp(dir=SCRATCH))
    measure([*COMMAND, "run", *order_suite(size)[:2], *(arguments or order_suite(size)[2:]), "--out", folder], GRADED)
    return folder


def two_runs(size):
    return finished(size), finished(size, "--model", "baseline")


def rows(url):
    """Each row's name, its three sizes, and its arguments at a size."""
    out = "--out", SCRATCH / "out"
    plug_in = SCRATCH / "plug_in.py"
    plug_in.write_text(f"def read(prompt, case):\n    return {NO_ORDER!r}\n")
    yield "--help", (1,), lambda n: ("--help",)
    yield "run orders, replay:", LARGEST, lambda n: ("run", *order_suite(n), *out)
    yield "run orders, a quarter of the key wrong", LARGEST, lambda n: ("run", *troubled_suite(n), *out)
    yield "run orders, baseline", CASES, lambda n: ("run", *order_suite(n)[:3], "baseline", *out)
    yield "run labels, replay:", CASES, lambda n: ("run", *label_suite(n), *out)
    yield "run summaries, replay:", CASES, lambda n: ("run", *summary_suite(n), *out)
    adapters = {f"{api}:": (f"{api}:m", "--base-url", url) for api in ("openai", "anthropic", "gemini", "ollama")}
    adapters |= {"http://": (url,), "python:": (f"python:{plug_in}:read",)}
    for name, model in adapters.items():
        yield f"run orders, {name}", CALLS, lambda n, model=model: ("run", *order_suite(n)[:3], *model, *out)
    command = f"command:echo {shlex.quote(NO_ORDER)}"
    yield "run orders, command:", CALLS, lambda n: ("run", *order_suite(n)[:3], command, *out)
    yield "run, lines in each of 30 orders", (2, 20, 200), lambda n: ("run", *long_orders(n), *out)
    yield "run, KB in each of 3 sources", (10, 100, 1000), lambda n: ("run", *summary_suite(3, n * 10), *out)
    yield "regrade", CASES, lambda n: ("regrade", finished(n), *out)
    yield "check", CASES, lambda n: ("check", *order_suite(n)[:2])
    yield "compare", CASES, lambda n: ("compare", *two_runs(n))
    yield "review", CASES, lambda n: ("review", *two_runs(n))
    yield "ledger", CASES, lambda n: ("ledger", *two_runs(n))
    shards = lambda n: (finished(n, *order_suite(n)[2:], "--shard", f"{i}/2") for i in (1, 2))  # noqa: E731
    yield "merge", CASES, lambda n: ("merge", *shards(n), *out)
    sizes = (60, 9_233, 92_331)
    yield "init, catalog rows", sizes, lambda n: ("init", out[1], "--catalog", catalog(n))
    yield "check, catalog rows", sizes, lambda n: ("check", *drafted(n))
    yield "run, catalog rows", sizes, lambda n: ("run", *drafted(n), "--model", "baseline", *out)
    yield "init, rows of eight names", sizes, lambda n: ("init", out[1], "--catalog", sized_catalog(n))
    yield "init --count", CASES, lambda n: ("init", out[1], "--catalog", catalog(600), "--count", str(n))
    proposals = "--shop", "Shop", "--out", out[1] / "sheet.csv"
    yield "add, messages in a chat", CASES, lambda n: ("add", chat(n), *small_suite(), *proposals)
    yield "add --yes, messages in a sheet", CASES, lambda n: ("add", sheet(n), *small_suite(), *APPROVED)
    yield "redact", CASES, lambda n: ("redact", "new-0", *copy_of(added(n)), "--words", "the shop", *APPROVED)
    yield "try", CASES, lambda n: ("try", "2 boxes of clear tape", *order_suite(n)[:3], "baseline")
    yield "hunt, calls", CALLS, lambda n: ("hunt", *order_suite(30)[:3], "baseline", "--calls", str(n), *out)
    yield "harness.run, a function", CASES, lambda n: ("-c", FROM_PYTHON, "run", order_suite(n)[1], out[1])
    yield "harness.check", CASES, lambda n: ("-c", FROM_PYTHON, "check", order_suite(n)[1])


def cost(arguments):
    shutil.rmtree(SCRATCH / "out", ignore_errors=True)
    program = [sys.executable] if arguments[0] == "-c" else COMMAND
    return measure([*program, *arguments], GRADED)


def main(wanted):
    print("| Command | Sizes | Small, wall s | Tenth, CPU s | Large, CPU s | Growth | MB |\n|" + "---|" * 7)
    with StubServer([NO_ORDER]) as server:
        for name, sizes, arguments in rows(server.url):
            if not wanted or any(word in name for word in wanted):
                server.calls.clear()
                cells = [name, " / ".join(f"{size:,}" for size in sizes)]
                cells += [f"{min(cost(arguments(sizes[0])).wall for _ in range(3)):.2f}"]
                if larger := [cost(arguments(size)) for size in sizes[1:]]:
                    tenth, large = larger
                    cells += [
                        f"{tenth.cpu:.2f}",
                        f"{large.cpu:.2f}",
                        f"{large.cpu / tenth.cpu:.1f}×",
                        f"{tenth.megabytes:.0f} / {large.megabytes:.0f}",
                    ]
                print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    try:
        main(sys.argv[1:])
    finally:
        shutil.rmtree(SCRATCH)
