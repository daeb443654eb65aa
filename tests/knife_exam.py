"""An exam whose made-up replies are spelt out, one letter an attempt. Case N orders N utility knives."""

import json

from support import CATALOG, Run, write_jsonl, write_suite

CLEAN, CRITICAL, HARMLESS, MISSED, UNVERIFIED = ".xhmu"


def order(quantity):
    return {"intent": "order", "lines": [{"verdict": "confirm", "sku": "KNIFE", "quantity": quantity}]}


def reply(number, letter):
    if letter == UNVERIFIED:
        return ""
    asks = {"intent": "order", "lines": [{"verdict": "ask", "candidates": ["KNIFE"]}]}
    nothing = {"intent": "order", "lines": []}
    return json.dumps({CLEAN: order(number), CRITICAL: order(number + 9000), HARMLESS: asks, MISSED: nothing}[letter])


def knife_exam(folder, size, drafts="", **fields):
    """`fields` are further fields of each case, as functions of its number."""
    numbers = range(1, size + 1)
    cases = [
        {"id": f"c{n}", "input": f"{n} utility knife please"}
        | ({"draft": reply(n, drafts[n - 1])} if drafts else {})
        | {name: field(n) for name, field in fields.items()}
        for n in numbers
    ]
    return write_suite(folder, cases, [{"id": f"c{n}", **order(n)} for n in numbers], CATALOG)


def replies(path, *repeats):
    """A model spec. Each string is one repeat."""
    rows = [
        {"id": f"c{number}", "repeat": repeat, "reply": reply(number, letter)}
        for repeat, letters in enumerate(repeats, 1)
        for number, letter in enumerate(letters, 1)
    ]
    return f"replay:{write_jsonl(path, rows)}"


def sit(cases, name, *repeats, options=()):
    """A run in the folder `name`, beside the suite."""
    root = cases.parent.parent
    model = replies(root / f"{name}.jsonl", *repeats)
    run = Run(cases, "--model", model, "--repeat", len(repeats), *options, out=root / name)
    assert run.code != 2, run.output
    return run
