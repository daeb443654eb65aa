"""A tiny exam for the adapters' tests: every case orders two knives."""

import json

from support import CATALOG, Run, read_jsonl, write_suite

KNIVES = {"verdict": "confirm", "sku": "KNIFE", "quantity": 2}
RIGHT = json.dumps({"intent": "order", "lines": [KNIVES]})
PROVIDERS = ["openai:m", "anthropic:m", "gemini:m", "ollama:m"]


def knife_exam(folder, size=1, **fields):
    cases = [{"id": f"c{n}", "input": "2 utility knives" + "!" * n, **fields} for n in range(size)]
    return write_suite(folder, cases, [{"id": case["id"], **json.loads(RIGHT)} for case in cases], CATALOG)


def sit(folder, server, *arguments, model="openai:m", size=1, env=None):
    return Run(knife_exam(folder, size), "--model", model, "--base-url", server.url, *arguments, env=env)


def journal(run):
    return read_jsonl(run.folder / "replies.jsonl")


def owners(run, id="c0"):
    return {owner for owner, _ in run.kinds(id)}


def everything(run):
    """All that a run printed or wrote."""
    files = [path.read_text("utf-8", "replace") for path in run.folder.rglob("*") if path.is_file()]
    return "\n".join([run.output, *files])
