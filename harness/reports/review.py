"""What `review`, `add` and `ledger` say."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from harness.files import canonical, dumps
from harness.grading.exam import Exam
from harness.records import InputError, Json
from harness.reports import evidence
from harness.reports.document import Block, Card, Heading, Paragraph, Table, clip
from harness.reports.wording import count, word
from harness.review.evidence import RunEvidence
from harness.review.gate import Change, ChangePreview
from harness.review.ledger import Ledger
from harness.review.queue import Dispute
from harness.review.rulings import regraded
from harness.store.results import finding_json

MAX_CARDS = 25  # of each section of the queue
WHOLE_CHARS = 4000  # of a text that a person is asked to rule on
TITLES = {
    "key": "the key's entry changes",
    "model": "the key stands, and the model is wrong",
    "grader": "the grader is wrong",
    "add": "new",
    "redact": "the case is reworded",
}


def listing(runs: RunEvidence, disputes: Sequence[Dispute], offers: Sequence[Dispute]) -> Iterator[Block]:
    exam = runs.exam
    yield Heading(f"{exam.suite.name}: {count(len(disputes), 'dispute')} from {count(len(runs.runs), 'run')}")
    proof = "catalog" if exam.suite.catalog else "evidence"
    sections = {
        f"The {proof} settles these": [d for d in disputes if d.settled and d.fix],
        "The grader is proven wrong on these; mend it, and regrade": [d for d in disputes if d.settled and not d.fix],
        "Only a person can settle these": [d for d in disputes if not d.settled],
        "Clean replies that you can accept, once you have checked them": offers,
    }
    for title, some in sections.items():
        if some:
            yield Heading(title)
            yield from (card(exam, dispute, evidence.FIELD_CHARS) for dispute in some[:MAX_CARDS])
        if len(some) > MAX_CARDS:
            yield Paragraph(f"… and {len(some) - MAX_CARDS:,} more; --json lists all.")


def dispute_json(dispute: Dispute) -> Json:
    ranked = {"score": round(dispute.score, 4), "settled_by": "evidence" if dispute.settled else "person"}
    return {"id": dispute.id, **finding_json(dispute.finding, word), **ranked, "fix": dispute.fix}


def card(exam: Exam, dispute: Dispute, limit: int = WHOLE_CHARS) -> Card:
    id, finding = dispute.id, dispute.finding
    fields = {
        "open order": evidence.standing(exam.suite.cases[id]),
        "message": evidence.said(exam.suite.cases[id]),
        "key says": _show(exam, exam.suite.key[id].value) if id in exam.entries and id in exam.suite.key else "",
        "proposed": _show(exam, dispute.fix) if dispute.fix else "",
        "reply": evidence.written(dispute.reply) if dispute.reply else "",
    }
    shown = [(name, clip(text, limit)) for name, text in fields.items() if text]
    title = f"{finding.owner}: {finding.kind} in {id}"
    return Card(finding.certainty or "clean", title, [*shown, ("reason", clip(word(finding.facts), 2 * limit))])


def _show(exam: Exam, entry: Json) -> str:
    with suppress(InputError):  # A proposed entry may be malformed.
        return " → ".join(word(exam.task.show(exam.task.parse(one))) for one in (entry, *entry.get("then", ())))
    return dumps(entry)


def dry_run(preview: ChangePreview, runs: RunEvidence | None) -> Iterator[Block]:
    """Every change in full, since the person approves what is shown."""
    yield Heading(f"Dry run: {count(len(preview.changes), 'change')} to {preview.exam.suite.name}")
    for change in preview.changes:
        if change.rule:
            yield Card("rule", str(preview.suite.paths.rules), [("+", change.rule)])
        else:
            yield Card(change.ruling, f"{change.id}: {TITLES[change.ruling]}", list(_effects(preview, runs, change)))


def _effects(preview: ChangePreview, runs: RunEvidence | None, change: Change) -> Iterator[tuple[str, str]]:
    if standing := evidence.standing(preview.suite.cases[change.id]):
        yield "open order", standing
    yield "message", clip(evidence.said(preview.suite.cases[change.id]), evidence.FIELD_CHARS)
    old = preview.exam.suite.key.get(change.id)
    sides = {"-" if change.entry else "key says": old and old.value, "+": change.entry}
    entries = {sign: entry for sign, entry in sides.items() if entry}
    shown = {sign: _show(preview.exam, entry) for sign, entry in entries.items()}
    if len(set(shown.values())) < len(shown):  # They differ in what a summary leaves out, such as a quote.
        shown = {sign: canonical(entry) for sign, entry in entries.items()}
    yield from ((sign, clip(text, WHOLE_CHARS)) for sign, text in shown.items())
    for finding in preview.objections(change):
        yield "audit", f"{finding.certainty}: {clip(word(finding.facts), WHOLE_CHARS)}"
    if runs and runs.runs:
        moves = regraded(runs, preview, change).items()
        told = "; ".join(f"{before} → {after} ({count(n, 'attempt')})" for (before, after), n in moves)
        yield "grades", told or "none changes"


def dry_run_json(preview: ChangePreview, runs: RunEvidence | None) -> list[Json]:
    def grades(change: Change) -> list[Json]:
        moves = regraded(runs, preview, change).items() if runs else ()
        return [{"from": before, "to": after, "attempts": n} for (before, after), n in moves]

    return [event | {"regraded": grades(change)} for change, event in zip(preview.changes, preview.events, strict=True)]


def ledger(ledger: Ledger) -> Iterator[Block]:
    yield Heading(f"Ledger: {count(len(ledger.runs), 'run')}, {count(ledger.cases, 'distinct case')} graded")
    if ledger.caution:
        yield Paragraph(word(ledger.caution), "CAUTION")
    yield Table(
        "Findings, by distinct case" if ledger.tallies else "No findings",
        ("owner", "kind", "cases", "only suspected"),
        [(owner, kind, f"{cases:,}", f"{suspected:,}") for owner, kind, cases, suspected in ledger.tallies],
        f"Left out: {count(ledger.unverified, 'unverified attempt')}, "
        f"{count(ledger.regraded, 'run')} regraded since, and all planted replies.",
    )
    if candidates := ledger.candidates():
        yield Heading("Candidates for a rule")
    for suite, kind, severity, cases, subjects, examples in candidates:
        fields = [("example", f"{id}: {clip(word(facts), evidence.FIELD_CHARS)}") for id, facts in examples.items()]
        often = [("often", ", ".join(subjects))] if subjects else []
        yield Card(severity, f"{kind} in {count(cases, 'case')} of {suite}", often + fields)


def ledger_json(ledger: Ledger) -> Json:
    candidates = [
        candidate._asdict() | {"examples": {id: word(facts) for id, facts in candidate.examples.items()}}
        for candidate in ledger.candidates()
    ]
    return {
        "runs": len(ledger.runs),
        "cases": ledger.cases,
        "findings": [tally._asdict() for tally in ledger.tallies],
        "left_out": {"unverified_attempts": ledger.unverified, "regraded_runs": ledger.regraded},
        "caution": ledger.caution and word(ledger.caution),
        "candidates": candidates,
    }
