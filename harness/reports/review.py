"""What `review`, `add` and `ledger` say."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import zip_longest

from harness.files import canonical, dumps
from harness.grading.exam import Exam
from harness.records import InputError, Json
from harness.reports import evidence, goods
from harness.reports.document import Badge, Block, Card, Heading, Paragraph, Table, Term, clip
from harness.reports.wording import in_english, say, title_of, word
from harness.review.approval import Change, ChangePreview
from harness.review.evidence import RunEvidence
from harness.review.ledger import Ledger, RunRates
from harness.review.queue import Dispute
from harness.review.rulings import regraded
from harness.stats import Rate, percent
from harness.store.results import finding_json

MAX_CARDS = 25  # of each section of the queue
WHOLE_CHARS = 4000  # of a text that a person is asked to rule on
LEDGER_RUNS = 20  # of each suite, the latest


def listing(runs: RunEvidence, disputes: Sequence[Dispute], offers: Sequence[Dispute]) -> Iterator[Block]:
    exam = runs.exam
    yield Heading(say("review_of", suite=exam.suite.name, disputes=len(disputes), runs=len(runs.runs)))
    proof = "queue_by_the_catalog" if exam.suite.catalog else "queue_by_the_evidence"
    sections = {
        proof: [d for d in disputes if d.settled and d.fix],
        "queue_of_the_grader": [d for d in disputes if d.settled and not d.fix],
        "queue_for_a_person": [d for d in disputes if not d.settled],
        "queue_of_offers": offers,
    }
    for topic, some in sections.items():
        if some:
            yield Heading(say(topic))
            yield from (card(exam, dispute, evidence.FIELD_CHARS) for dispute in some[:MAX_CARDS])
        if len(some) > MAX_CARDS:
            yield Paragraph(say("more_with_json", count=len(some) - MAX_CARDS))


def dispute_json(dispute: Dispute) -> Json:
    ranked = {"score": round(dispute.score, 4), "settled_by": "evidence" if dispute.settled else "person"}
    return {"id": dispute.id, **finding_json(dispute.finding, in_english), **ranked, "fix": dispute.fix}


def card(exam: Exam, dispute: Dispute, limit: int = WHOLE_CHARS) -> Card:
    id, finding = dispute.id, dispute.finding
    case, listed = exam.suite.cases[id], []
    keyed = _each_turn(exam, exam.suite.key[id].value) if id in exam.entries and id in exam.suite.key else []
    fixed = _each_turn(exam, dispute.fix) if dispute.fix else []
    for message, entry, fix in zip_longest(evidence.messages(case), keyed, fixed):
        listed += [message or ("", ""), ("key says", entry), ("proposed", "" if case.then and fix == entry else fix)]
    listed += [
        ("reply", evidence.written(dispute.reply) if dispute.reply else ""),
        ("reason", evidence.reason(exam, finding)),
    ]
    fields = evidence.fields([*evidence.lead_in(exam, case), *listed], limit)
    badge, kind = Badge(finding.certainty or "clean"), f"{finding.owner}: {finding.kind}"
    return Card(badge, evidence.title(finding), fields, id, kind, place=say("in_id", id=id))


def _each_turn(exam: Exam, entry: Json) -> list[str]:
    with suppress(InputError):  # A proposed entry may be malformed.
        return [evidence.shown(exam, exam.task.parse(one)) for one in (entry, *entry.get("then", ()))]
    return [dumps(entry)]


def dry_run(preview: ChangePreview, runs: RunEvidence | None) -> Iterator[Block]:
    """Every change in full, since the person approves what is shown."""
    yield Heading(say("dry_run_of", count=len(preview.changes), suite=preview.exam.suite.name))
    for change in preview.changes:
        if change.rule:
            yield Card(Badge("rule"), str(preview.suite.paths.rules), [("+", change.rule)])
        else:
            effects = [(Term(name), text) for name, text in _effects(preview, runs, change)]
            yield Card(Badge(change.ruling), f"{change.id}: {say(f'ruling_{change.ruling}')}", effects)


def _effects(preview: ChangePreview, runs: RunEvidence | None, change: Change) -> Iterator[tuple[str, str]]:
    case = preview.suite.cases[change.id]
    asked = (*evidence.lead_in(preview.exam, case), *evidence.messages(case))
    yield from ((name, clip(text, evidence.FIELD_CHARS)) for name, text in asked if text)
    old = preview.exam.suite.key.get(change.id)
    sides = {"-" if change.entry else "key says": old and old.value, "+": change.entry}
    entries = {sign: entry for sign, entry in sides.items() if entry}
    shown = {sign: " → ".join(_each_turn(preview.exam, entry)) for sign, entry in entries.items()}
    if len(set(shown.values())) < len(shown):  # They differ in what a summary leaves out, such as a quote.
        shown = {sign: canonical(entry) for sign, entry in entries.items()}
    yield from ((sign, clip(text, WHOLE_CHARS)) for sign, text in shown.items())
    for finding in preview.objections(change):
        yield "audit", f"{evidence.badge(finding)}: {clip(evidence.reason(preview.exam, finding), WHOLE_CHARS)}"
    if runs and runs.runs:
        moves = regraded(runs, preview, change).items()
        told = "; ".join(say("grade_moves", before=before, after=after, count=n) for (before, after), n in moves)
        yield "grades", told or say("no_grade_moves")


def dry_run_json(preview: ChangePreview, runs: RunEvidence | None) -> list[Json]:
    def grades(change: Change) -> list[Json]:
        moves = regraded(runs, preview, change).items() if runs else ()
        return [{"from": before, "to": after, "attempts": n} for (before, after), n in moves]

    return [event | {"regraded": grades(change)} for change, event in zip(preview.changes, preview.events, strict=True)]


def ledger(ledger: Ledger) -> Iterator[Block]:
    yield Heading(say("ledger_of", runs=len(ledger.runs), cases=ledger.cases))
    if ledger.caution:
        yield Paragraph(word(ledger.caution), Badge("CAUTION"))
    yield from (_run_by_run(suite, runs) for suite, runs in ledger.history.items())
    yield Table(
        say("heading_tallies" if ledger.tallies else "heading_no_findings"),
        [Term(name) for name in ("owner", "kind", "cases", "only suspected", "what happened")],
        [(Term(who), kind, f"{n:,}", f"{unsure:,}", title_of(kind, who)) for who, kind, n, unsure in ledger.tallies],
        say("ledger_left_out", unverified=ledger.unverified, regraded=ledger.regraded),
    )
    if candidates := ledger.candidates():
        yield Heading(say("heading_candidates"))
    catalogs = {suite: ledger.catalog_of(suite) for suite in {candidate.suite for candidate in candidates}}
    for suite, kind, severity, cases, subjects, examples in candidates:
        listed = [("often", ", ".join(goods.line(catalogs[suite], subject) for subject in subjects))]
        listed += [("example", f"{id}: {word(goods.by_name(catalogs[suite], one))}") for id, one in examples.items()]
        fields, place = evidence.fields(listed, evidence.FIELD_CHARS), say("in_cases_of", count=cases, suite=suite)
        yield Card(Badge(severity), title_of(kind), fields, kind=kind, place=place)


def _run_by_run(suite: str, runs: Sequence[RunRates]) -> Table:
    def share(rate: Rate) -> str:
        return f"{rate.part:,}/{rate.total:,} ({percent(rate.share)})" if rate.total else "-"

    rows = [
        (
            one.created[:16].replace("T", " "),
            str(one.folder),
            one.model,
            Badge(one.verdict.upper()),
            *map(share, (one.clean, one.misfires, one.settled)),
            say("exam_changed") if one.exam_changed else "",
        )
        for one in runs[-LEDGER_RUNS:]
    ]
    header = [*map(Term, ("when", "run", "model", "verdict", "clean", "misfires", "settled")), ""]
    earlier = say("more_with_json", count=len(runs) - LEDGER_RUNS) if len(runs) > LEDGER_RUNS else ""
    return Table(say("heading_run_by_run", suite=suite), header, rows, earlier)


def ledger_json(ledger: Ledger) -> Json:
    candidates = [
        candidate._asdict() | {"examples": {id: in_english(facts) for id, facts in candidate.examples.items()}}
        for candidate in ledger.candidates()
    ]
    return {
        "runs": len(ledger.runs),
        "cases": ledger.cases,
        "findings": [tally._asdict() for tally in ledger.tallies],
        "left_out": {"unverified_attempts": ledger.unverified, "regraded_runs": ledger.regraded},
        "caution": ledger.caution and in_english(ledger.caution),
        "candidates": candidates,
        "suites": {suite: [one.to_json() for one in runs] for suite, runs in ledger.history.items()},
    }
