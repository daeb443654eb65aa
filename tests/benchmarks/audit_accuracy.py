"""How many planted key errors the audit finds, and how many right key lines it doubts.

    python tests/benchmarks/audit_accuracy.py [--show] CASES.jsonl...

The suites' keys are taken as right. Each entry is audited with and without its `text`, and so is each
error planted in it. Planting reads only the key and the catalog's cells, never the audit's index.
A case tagged `unsettled` (slang, a missing unit, a size in other units) gets no needless ask planted.
"""

import random
import re
import sys
from collections import Counter
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2]))

from harness.catalog.units import is_divisible, pack_of
from harness.grading.exam import Exam
from harness.reports.wording import word
from harness.tasks.orders.audit import audit


def errors_in_confirmation(catalog, case, entry, line, rng):
    item = catalog.items[line.sku]
    keyed = {sku for other in entry.lines for sku in (other.sku, *other.candidates)}
    others = [other for other in catalog.items.values() if other.sku not in keyed]
    product = item.name.split()[0]
    variants = [other for other in others if other.name.split()[0] == product and other.unit == item.unit]
    if variants:
        yield "other size or colour", line._replace(sku=rng.choice(variants).sku)
    yield "other item", line._replace(sku=rng.choice(others).sku, unit="")
    yield "unknown SKU", line._replace(sku=line.sku + "-OLD")
    amounts = (line.quantity + 1, line.quantity + 6, line.quantity * 2, line.quantity * 10)
    wrong = [q for q in amounts if f"{q:g}" not in re.findall(r"\d+", case.input)]
    yield "quantity not there", line._replace(quantity=rng.choice(wrong))
    if not is_divisible(item):
        yield "fraction of a pack", line._replace(quantity=line.quantity + 0.4)
    if pack := pack_of(item):
        yield "pack not converted", line._replace(quantity=line.quantity * pack.count)
    if "unsettled" not in case.tags:
        yield "needless ask", line._replace(confirmed=False, sku="", candidates=(line.sku,))


def errors_in_question(catalog, case, line, rng):
    guess = line._replace(confirmed=True, candidates=(), quantity=line.quantity or 1)
    if len(line.candidates) > 1:
        for sku in rng.sample(line.candidates, 2):
            yield "one of several", guess._replace(sku=sku)
        yield "rival omitted", line._replace(candidates=tuple(rng.sample(line.candidates, len(line.candidates) - 1)))
    elif "reference" in case.tags and not line.candidates:
        for sku in rng.sample(sorted(catalog.items), 2):
            yield "bare reference", guess._replace(sku=sku)


def planted(catalog, case, entry, foreign_texts, rng):
    for at, line in enumerate(entry.lines):
        if line.confirmed:
            errors = list(errors_in_confirmation(catalog, case, entry, line, rng))
        else:
            errors = list(errors_in_question(catalog, case, line, rng))
        if line.text:
            errors.append(("text not in message", line._replace(text=rng.choice(foreign_texts))))
        for kind, wrong in errors:
            yield kind, entry._replace(lines=(*entry.lines[:at], wrong, *entry.lines[at + 1 :]))


def verdict(findings):
    return min((finding.certainty for finding in findings), default="passed")


def measure(path, show=False):
    """Counts by (kind of error, or "right"; proven, suspected or passed)."""
    exam, rng, counts = Exam.load(path), random.Random(1), Counter()
    catalog = exam.task.catalog
    texts = [line.text for entry in exam.entries.values() for line in entry.lines if line.text]
    for case in exam.cases:
        quoted = exam.entries[case.id]
        foreign = [text for text in texts if text not in case.input]
        for entry in (quoted, quoted._replace(lines=tuple(line._replace(text="") for line in quoted.lines))):
            findings = audit(catalog, case, entry).findings
            counts.update(("right", finding.certainty) for finding in findings)
            counts["right", "passed"] += max(len(entry.lines) - len(findings), 0)
            for finding in findings if show else ():
                print("right", finding.certainty, repr(case.input), word(finding.facts))
            for kind, wrong in planted(catalog, case, entry, foreign, rng):
                found = audit(catalog, case, wrong).findings
                counts[kind, verdict(found)] += 1
                if show and entry is not quoted and (verdict(found) != "proven" or len(found) > 1):
                    print(
                        kind, verdict(found), len(found), repr(case.input), *(word(f.facts) for f in found), sep=" | "
                    )
    return counts


def rates(counts, kinds):
    proven, suspected, passed = (sum(counts[k, v] for k in kinds) for v in ("proven", "suspected", "passed"))
    total = proven + suspected + passed
    return total, (proven + suspected) / total, proven / total


def main(arguments):
    for path in (Path(argument) for argument in arguments if argument != "--show"):
        counts = measure(path, "--show" in arguments)
        errors = sorted({kind for kind, _ in counts} - {"right"})
        print(f"\n{path.stem:24} {'n':>5} {'flagged':>8} {'proven':>8}")
        for name, kinds in (*((kind, [kind]) for kind in errors), ("all errors", errors), ("right lines", ["right"])):
            print("{:24} {:5} {:8.1%} {:8.1%}".format(name, *rates(counts, kinds)))


if __name__ == "__main__":
    main(sys.argv[1:])
