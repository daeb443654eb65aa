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
from harness.catalog.number_formats import UnknownFormatError, show_number, show_text
from harness.grading.answers import from_replies
from harness.grading.exam import Exam
from harness.grading.grader import Grader
from harness.intake.read import read_messages
from harness.models.tool_calls import calls_in
from harness.records import InputError, Reply, is_proven
from harness.store.journal import Journal
from harness.tasks.form import form_of

from support import CATALOG, ROOT, write_suite

MEMORY_BYTES, ROUND_SECONDS = 2**30, 10
SPLINTERS = [
    *"{}[]\",:\\\n\t;'-.0\0\x1b\u2028\ufeff한",
    *("null", "true", "NaN", "1e999", "[]", "{}", '"sku"', '"lines":', "```", "<think>", "</think>", "\\ud83d", "//"),
    *("[THINK]", "[/THINK]", "<|channel|>final<|message|>", "<channel|>", '"0":', '"note":', " 10 x ", "Thanks! "),
]
WORDS = [
    *" ,.?x*\n",
    " 2 ",
    " and ",
    " no ",
    "½",
    "1,000",
    " each ",
    "박스",
    " 두 ",
    "말고",
    "씩",
    "지난번 거",
    " oat milk ",
]
STAMPS = [*"[]:,/-.\n\u200e\u202f", "오후 ", " PM", "99", "2025년 3월 4일", " : ", "\r\n", '"']
FORMATS = [
    "000-0000",
    '#,##0.00" kg";[Red]-#,##0;"-";@',
    "0.0%",
    "yy-mm-dd h:mm",
    "# ?/?",
    "0.00E+00",
    "[>=100]0;0.0",
]
FORMAT_PARTS = [*'0#?.,%;"\\_*@/[]E+-ymdhs', "[$-412]", "General", "AM/PM"]
CHATS = sorted((ROOT / "tests/data/chats").glob("[kw]*"))
SHEET = inline(*(row.split(",") for row in CATALOG.splitlines())) + '<row r="9"><c r="A9" s="1"><v>42</v></c></row>'


def mangle(rng, text, splinters=SPLINTERS):
    for _ in range(rng.randint(1, 3)):
        start = rng.randrange(len(text) + 1)
        end = min(len(text), start + rng.choice([0, 0, 1, 5, 40]))
        piece = rng.choice([rng.choice(splinters), text[start:end], text[: rng.randrange(60)], ""])
        text = text[:start] + piece * rng.choice([1, 1, 1, 2, 400]) + text[end:] * (rng.random() < 0.9)
    return text


CALL = {"repeat": 1, "step": "answer", "finish": "stop", "seconds": 0.5, "request": "0a", "messages": []}


class Fuzzer:
    def __init__(self, rng, folder):
        self.rng, self.folder = rng, folder
        exams = [Exam.load(ROOT / f"cases/{name}.jsonl") for name in ("orders", "comments", "support", "briefs")]
        self.shops = [Exam.load(ROOT / f"cases/{name}.jsonl") for name in ("orders", "bakery", "chats", "cafe")]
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

    def message(self):
        """The grammar and the lenient reader. What the baseline is sure of, no proof may contradict."""
        exam = self.rng.choice(self.shops)
        case = self.rng.choice(exam.cases)
        self.input = mangle(self.rng, case.input, WORDS)
        case = case._replace(input=self.input)
        exam.task.audit(case, exam.entries[case.id])
        if entry := exam.task.propose(exam.task.read(exam.task.baseline(case), False).answer):
            assert not is_proven(exam.task.audit(case, exam.task.parse(entry)).findings)

    def tool_call(self):
        exam = self.shops[-1]
        turn = exam.turns(exam.suite.cases["one-option"])[0]
        self.input = mangle(self.rng, '{"sku": "CAPP-S", "quantity": 2, "options": ["oat milk"]}')
        name = self.rng.choice(["add_item", "add_item", "remove_item", "ask_customer", "other"])
        replies = [
            Reply("", tool_calls=calls_in({"tool_calls": [{"name": name, "arguments": self.input}]})),
            Reply("ok"),
        ]
        reply, gaps = from_replies(exam.task, turn, [replies], has_tools=True)
        marks = Grader(exam).mark(turn.case, turn.entry, reply)
        assert all(gap.kind != "grader_crash" for gap in marks.gaps), marks.gaps
        assert gaps or marks.gaps or marks.grade.findings or "1" in self.input  # The key has one cup.

    def chat(self):
        sample = self.rng.choice(CHATS)
        self.input, path = mangle(self.rng, sample.read_text("utf-8"), STAMPS), self.folder / sample.name
        path.write_bytes(self.input.encode())
        with suppress(InputError):
            read_messages(
                path, None, ["가나포장" if "kakao" in path.name else "Example Supplies"], form_of(self.shops[0].task)
            )

    def number_format(self):
        self.input = mangle(self.rng, self.rng.choice(FORMATS), FORMAT_PARTS)
        with suppress(UnknownFormatError):
            assert isinstance(show_number(self.rng.choice([0.0, 1.0, -2.5, 0.07, 45e3, 1e21, 1e-9]), self.input), str)
            assert isinstance(show_text("text", self.input), str)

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
            assert len(list(Journal(path).transcripts())) in (rows, rows - 1)  # Only a torn last row may be left out.


def hang(*_):
    raise SystemExit("a round ran out of time")


def main(rounds, seed="0"):
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY_BYTES, MEMORY_BYTES))
    signal.signal(signal.SIGVTALRM, hang)
    with tempfile.TemporaryDirectory() as scratch:
        fuzzer = Fuzzer(random.Random(seed), Path(scratch))
        files = [fuzzer.table, fuzzer.workbook, fuzzer.suite, fuzzer.journal, fuzzer.chat]
        targets = [*[fuzzer.reply] * 10, *[fuzzer.message] * 3, fuzzer.tool_call, fuzzer.number_format, *files]
        for target in targets * int(rounds):
            signal.setitimer(signal.ITIMER_VIRTUAL, ROUND_SECONDS)
            try:
                target()
            except BaseException:
                print(f"{target.__name__} failed on {fuzzer.input!r:.2000}", file=sys.stderr)
                raise
    print(f"{len(targets) * int(rounds):,} inputs, no fault")


if __name__ == "__main__":
    main(*sys.argv[1:])
