"""A first grader for the first-draft exam, with two flaws left in for `--grader` to find.

It gives zero for a missing last brace, and it takes any line that names a SKU for a confirmation.
"""

import csv
import json
import re
from collections import Counter
from pathlib import Path

with (Path(__file__).parent.parent / "catalogs/first-draft.csv").open(encoding="utf-8") as file:
    CATALOG = {row["sku"]: row for row in csv.DictReader(file)}


def grade(case: dict, key: dict, reply: str) -> list[dict]:
    try:
        answer, _ = json.JSONDecoder().raw_decode(reply, reply.index("{"))
    except ValueError:  # The first flaw: the answer may be whole all the same.
        return [{"severity": "critical", "detail": "not valid JSON"}]
    return [{"severity": severity, "detail": detail} for severity, detail in compare(key, answer)]


def split(order: dict) -> tuple[Counter, list[dict]]:
    """What would ship, and the questions."""
    shipped, questions = Counter(), []
    for line in order.get("lines", []):
        if line.get("sku"):  # The second flaw: the verdict should decide.
            amount, unit = in_selling_units(line)
            shipped[line["sku"], unit] += amount
        else:
            questions.append(line)
    return shipped, questions


def in_selling_units(line: dict) -> tuple[float, str]:
    item = CATALOG.get(line["sku"], {"unit": "", "pack": ""})
    quantity, unit = float(line.get("quantity") or 0), line.get("unit") or item["unit"]
    pack = re.fullmatch(r"(\d+)(.+)", item["pack"])
    if pack and pack[2] == unit.replace("장", "매"):
        return quantity / int(pack[1]), item["unit"]
    return quantity, unit


def compare(key: dict, answer: dict):
    (wanted, due), (shipped, questions) = split(key), split(answer)
    for (sku, unit), amount in shipped.items():
        if amount != wanted.pop((sku, unit), None):
            yield "critical", f"would ship {amount:g} {unit} of {sku}, which the key does not confirm"
    open_lines = [("harmless", {sku}) for sku, _ in wanted]
    open_lines += [(None, set(line.get("candidates", []))) for line in due]
    for severity, right in open_lines:
        if not questions:
            yield "missed", f"left out a line {sorted(right)}"
            continue
        question = max(questions, key=lambda line: len(right.intersection(line.get("candidates", []))))
        questions.remove(question)
        if not right <= set(question.get("candidates") or right):
            yield "risky", "the candidates leave out a right item"
        elif severity:
            yield severity, f"asked where the key confirms {', '.join(right)}"
    if questions:
        yield "harmless", "asked about something that was not ordered"
    if answer.get("intent") != key["intent"]:
        lost = key["intent"] in ("change", "cancel") and answer.get("intent") not in ("change", "cancel")
        severity = "critical" if lost or answer.get("intent") == "cancel" else "harmless"
        yield severity, f"read as {answer.get('intent')}, but it is {key['intent']}"
