"""Made-up orders, and one real run over many replies to them."""

import json

from support import CATALOG, Run, replay, write_suite

TAPES = ["TAPE-48", "TAPE-60"]


def confirm(sku, quantity, **more):
    return {"verdict": "confirm", "sku": sku, "quantity": quantity, **more}


def ask(*candidates, **more):
    return {"verdict": "ask", "candidates": list(candidates), **more}


def order(*lines, intent="order", **more):
    return {"intent": intent, "lines": list(lines), **more}


def text(*lines, **more):
    return json.dumps(order(*lines, **more), ensure_ascii=False)


KEYS = {
    "one": ("1 utility knife", order(confirm("KNIFE", 1))),
    "three": ("3 utility knives", order(confirm("KNIFE", 3))),
    "thirty": ("30 utility knives", order(confirm("KNIFE", 30))),
    "forty": ("40 utility knives", order(confirm("KNIFE", 40))),
    "two items": ("2 utility knives and 5 rolls of bubble wrap", order(confirm("KNIFE", 2), confirm("WRAP", 5))),
    "packs": ("2 boxes of clear tape 48mm", order(confirm("TAPE-48", 2))),
    "vague": ("2 boxes of clear tape", order(ask(*TAPES, quantity=2))),
    "mixed": ("2 utility knives and 2 boxes of clear tape", order(confirm("KNIFE", 2), ask(*TAPES))),
    "corrected": ("5 utility knives. no, make it 3", order(confirm("KNIFE", 3))),
    "question": ("How much is a utility knife?", order(intent="inquiry")),
    "thanks": ("Thanks!", order(intent="other")),
    "cancel": ("Cancel my order please", order(intent="cancel")),
    "change": ("Change my order to Friday", order(intent="change")),
    "both": ("Cancel the wrap. Send 1 utility knife", order(confirm("KNIFE", 1), intent=["order", "cancel"])),
}
ONE = text(confirm("KNIFE", 1))
OPEN = '{"intent":"order","lines":[{"verdict":"confirm","sku":"KNIFE",'
CUT, UNREADABLE, UNREAD = ["provider cut_off"], ["model unreadable"], ["grader unread_content"]


def sit(folder, replies, *arguments, settings=None):
    """`replies` maps a name to its key's name and the reply."""
    cases = [{"id": name, "input": KEYS[key][0]} for name, (key, *_) in replies.items()]
    key = [{"id": name, **KEYS[key][1]} for name, (key, *_) in replies.items()]
    model = replay(folder, {name: reply for name, (_, reply, *_) in replies.items()})
    return Run(write_suite(folder, cases, key, CATALOG, settings), "--model", model, *arguments)


def told(result):
    found = [f for f in result["findings"] if f["certainty"] != "suspected"]
    return sorted(f["kind"] if f["severity"] else f"{f['owner']} {f['kind']}" for f in found)
