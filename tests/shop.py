"""A small shop's suite for tests of review, add and ledger. Its messages and replies are made up."""

import json
import shutil

from support import CATALOG, ROOT, Run, harness, read_jsonl, replay, write_suite

SIGNED = ("--reason", "checked", "--source", "the customer", "--by", "tester")
APPROVED = (*SIGNED, "--yes")


def order(*lines):
    return {"intent": "order", "lines": [{"verdict": "confirm", "sku": sku, "quantity": n} for sku, n in lines]}


ASK_TAPE = {"intent": "order", "lines": [{"verdict": "ask", "candidates": ["TAPE-48", "TAPE-60"], "quantity": 2}]}
CASES = {
    "knife": ("3 utility knives please", order(("KNIFE", 3))),
    "wrap": ("2 rolls of bubble wrap", order(("WRAP", 2))),
    "tape": ("2 boxes of clear tape", order(("TAPE-48", 2))),  # proven wrong: two widths fit
    "slang": ("4 slicey things", order(("KNIFE", 4))),  # right, but only the shop knows
}
RIGHT = {id: entry for id, (_, entry) in CASES.items()} | {"tape": ASK_TAPE}


class Shop:
    def __init__(self, folder):
        self.folder = folder
        cases = [{"id": id, "input": text} for id, (text, _) in CASES.items()]
        self.cases = write_suite(folder, cases, [{"id": id, **entry} for id, (_, entry) in CASES.items()], CATALOG)
        self.key = folder / "answer_keys/exam.jsonl"
        self.timeline = folder / "answer_keys/exam.timeline.jsonl"
        self.head = folder / "answer_keys/exam.timeline.head"

    def run(self, *arguments, model="model", **replies):
        return Run(self.cases, "--model", replay(self.folder, RIGHT | replies, f"{model}.jsonl"), *arguments)

    def rule(self, *arguments):
        return harness("review", *arguments, "--cases", self.cases, *APPROVED)

    def entry(self, id):
        return next(entry for entry in read_jsonl(self.key) if entry["id"] == id)

    def findings(self):
        found = json.loads(harness("check", "--cases", self.cases, "--json").stdout)["findings"]
        return {finding["id"]: finding["certainty"] for finding in found}


def queue(*arguments):
    done = harness("review", *arguments, "--json")
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)["queue"]


def snapshot(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def edit(path, old, new):
    text = path.read_text(encoding="utf-8")
    assert old in text
    path.write_text(text.replace(old, new), encoding="utf-8")


def first_draft(folder):
    """A run of a copy of the shipped example, with its naive grader."""
    for part in ("cases", "answer_keys", "catalogs"):
        shutil.copytree(ROOT / part, folder / part)
    return Run(folder / "cases/first-draft.jsonl", "--grader", f"{folder / 'cases/naive_grader.py'}:grade")
