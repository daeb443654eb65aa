"""Seeded fuzzing of our own parsers, under a cap on memory and on each round's CPU time. Linux only.

    PYTHONPATH=. python tests/fuzz.py ROUNDS [SEED]

Mangled input must be read or refused: no traceback, no hang, and no wrong reply turned clean.
"""

import json
import random
import re
import resource
import signal
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

from sheets import inline, workbook

from harness.catalog.load import load_catalog, save_catalog
from harness.grading.exam import Exam
from harness.grading.grader import Grader
from harness.records import InputError, Reply
from harness.store.journal import Journal

from support import CATALOG, ROOT, write_suite

MEMORY_BYTES, ROUND_SECONDS = 2**30, 10
SPLINTERS = [
    *"{}[]\",:\\\n\t;'-.0\0\x1b\u2028\ufeff한",
    *("null", "true", "NaN", "1e999", "[]", "{}", '"sku"', '"lines":', "```", "<think>", "</think>", "\\ud83d", "//"),
    *("[THINK]", "[/THINK]", "<|channel|>final<|message|>", "<channel|>", '"0":', '"note":', " 10 x ", "Thanks! "),
]
SHEET = inline(*(row.split(",") for row in CATALOG.splitlines())) + '<row r="9"><c r="A9" s="1"><v>42</v></c></row>'


def mangle(rng, text):
    for _ in range(rng.randint(1, 3)):
        start = rng.randrange(len(text) + 1)
        end = min(len(text), start + rng.choice([0, 0, 1, 5, 40]))
        piece = rng.choice([rng.choice(SPLINTERS), text[start:end], text[: rng.randrange(60)], ""])
        text = text[:start] + piece * rng.choice([1, 1, 1, 2, 400]) + text[end:] * (rng.random() < 0.9)
    return text


CALL = {"repeat": 1, "step": "answer", "finish": "stop", "seconds": 0.5, "request": "0a", "messages": []}


class Fuzzer:
    def __init__(self, rng, folder):
        self.rng, self.folder = rng, folder
        exams = [Exam.load(ROOT / f"cases/{name}.jsonl") for name in ("orders", "comments", "support", "briefs")]
        self.probes = [
            [
                (Grader(exam), case, probe)
                for case in exam.cases
                for probe in exam.task.probes(case, exam.entries.get(case.id))
            ]
            for exam in exams
        ]

    def reply(self):
        grader, case, probe = self.rng.choice(self.rng.choice(self.probes))
        self.input, entry = mangle(self.rng, probe.reply), grader.exam.entries.get(case.id)
        marks = grader.mark(case, entry, Reply(self.input))
        assert all(gap.kind != "grader_crash" for gap in marks.gaps), marks.gaps
        if probe.kind in ("look_alike", "quantity_off") and not marks.gaps and not marks.grade.findings:
            # A wrong order is clean only if the mangling happened to write the right SKUs and quantities.
            words = set(re.findall(r"[\w-]+", self.input))
            assert all({line.sku, str(int(line.quantity))} <= words for line in entry.lines if line.confirmed)

    def table(self):
        self.input, path = mangle(self.rng, CATALOG), self.folder / "catalog.csv"
        path.write_bytes(self.input.encode())
        with suppress(InputError):
            catalog, copy = load_catalog(path, {}, None), self.folder / "copy.csv"
            mapping = save_catalog(catalog, copy)
            try:
                assert load_catalog(copy, mapping, None).items == catalog.items
            except InputError as error:
                raise AssertionError("a run's copy of the catalog would not open") from error

    def workbook(self):
        self.input, path = mangle(self.rng, SHEET), self.folder / "catalog.xlsx"
        data = bytearray(workbook({"Items": self.input}, formats=["0000"]))
        if self.rng.random() < 0.3:
            data[self.rng.randrange(len(data))] = self.rng.randrange(256)
        path.write_bytes(data)
        with suppress(InputError):
            load_catalog(path, {}, None)

    def suite(self):
        line = {"text": "2 knives", "verdict": "confirm", "sku": "KNIFE", "quantity": 2, "unit": "piece"}
        case = {"id": "a", "input": "2 knives", "tags": ["t"], "aliases": {"it": "WRAP"}, "history": [{"sku": "WRAP"}]}
        entry = {"id": "a", "intent": ["order"], "lines": [line, {"verdict": "ask", "candidates": ["WRAP"]}]}
        cases = write_suite(self.folder, [case], [entry], CATALOG, '[reply]\nlines = "a.b"\nask = ["no"]\n')
        path = self.folder / self.rng.choice(["cases/exam.jsonl", "answer_keys/exam.jsonl", "cases/exam.toml"])
        self.input = mangle(self.rng, path.read_text())
        path.write_bytes(self.input.encode())
        with suppress(InputError):
            exam = Exam.load(cases)
            for case in exam.cases:
                exam.task.prompt(case), exam.task.baseline(case)
                if entry := exam.entries.get(case.id):
                    list(exam.task.probes(case, entry))

    def journal(self):
        rows = (json.dumps({"id": str(n), "reply": json.dumps({"n": n}), **CALL}) + "\n" for n in range(3))
        self.input, path = mangle(self.rng, "".join(rows)), self.folder / "replies.jsonl"
        path.write_bytes(self.input.encode())
        with suppress(InputError):
            rows = sum(bool(line.strip()) for line in path.read_bytes().split(b"\n"))
            assert len(Journal(path).transcripts) in (rows, rows - 1)  # Only a torn last row may be left out.


def hang(*_):
    raise SystemExit("a round ran out of time")


def main(rounds, seed="0"):
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY_BYTES, MEMORY_BYTES))
    signal.signal(signal.SIGVTALRM, hang)
    with tempfile.TemporaryDirectory() as scratch:
        fuzzer = Fuzzer(random.Random(seed), Path(scratch))
        for target in [*[fuzzer.reply] * 10, fuzzer.table, fuzzer.workbook, fuzzer.suite, fuzzer.journal] * int(rounds):
            signal.setitimer(signal.ITIMER_VIRTUAL, ROUND_SECONDS)
            try:
                target()
            except BaseException:
                print(f"{target.__name__} failed on {fuzzer.input!r:.2000}", file=sys.stderr)
                raise
    print(f"{14 * int(rounds):,} inputs, no fault")


if __name__ == "__main__":
    main(*sys.argv[1:])
