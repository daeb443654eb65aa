"""What `harness hunt` says."""

from collections import Counter
from collections.abc import Iterator

from harness.analysis.summary import cause
from harness.files import write_text
from harness.grading.exam import entry_at
from harness.grading.grader import read_reply
from harness.hunting.catch import Catch, Shown
from harness.records import Json
from harness.reports import evidence, markdown
from harness.reports.commands import command_line, suite_of
from harness.reports.document import Badge, Block, Card, Heading, Paragraph, Point, Points, Table
from harness.reports.wording import in_english, in_language, say
from harness.reports.write import write_json, write_records
from harness.tasks.base import Restating

TERMINAL_MISFIRES = 10


def write(catch: Catch, lang: str) -> None:
    """In the place of a run's report, whose rates would mislead here."""
    write_records(catch.summary)
    with in_language(lang):
        blocks = [*_findings(catch, len(catch.misfires)), _hazards(catch, only_misfired=False)]
        write_text(catch.folder / "report.md", [markdown.render(_title(catch), blocks)])
    write_json(catch.folder / "hunt.json", to_json(catch))


def at_a_terminal(catch: Catch) -> Iterator[Block]:
    yield Heading(_title(catch))
    yield from _findings(catch, TERMINAL_MISFIRES)
    yield _hazards(catch, only_misfired=True)
    yield Paragraph(say("hunt_saved", file=str(catch.folder / "report.md")))
    if catch.sheet:
        # To `add`, --encoding is the sheet's.
        suite = ("--catalog-encoding" if one == "--encoding" else one for one in suite_of(catch.summary.graded.run))
        command = command_line("add", catch.sheet, *suite, "--reason", "found by a hunt")
        yield Points(say("heading_next"), [Point(say("hunt_add"), command)])


def _title(catch: Catch) -> str:
    manifest = catch.summary.manifest
    return say("hunt_title", suite=manifest.suite, model=manifest.plan.model, seed=catch.plan.seed)


def _findings(catch: Catch, limit: int) -> Iterator[Block]:
    summary, causes = catch.summary, len(catch.misfires)
    outcome = say("hunt_found" if causes else "hunt_found_nothing", causes=causes, calls=catch.calls)
    yield Paragraph(outcome, Badge(catch.verdict.upper()))
    yield from (Paragraph(evidence.remark(remark)) for remark in summary.manifest.remarks)
    if summary.stopped:
        yield Paragraph(say("hunt_stopped", why=summary.stopped.rstrip(".")))
    if catch.unverified:
        reasons = [cause(result) for result in catch.unverified]
        commonest = Counter(reason.kind for reason in reasons).most_common(1)[0][0]
        why = next(reason.facts for reason in reasons if reason.kind == commonest)
        yield Paragraph(say("hunt_unverified", count=len(reasons), why=why))
    yield from evidence.self_test_failures(summary.self_test)
    if catch.plan.skipped:
        yield Paragraph(say("hunt_skipped", hazards=tuple(catch.plan.skipped)))
    if causes:
        yield Heading(say("hunt_shortest"))
        yield from (_card(catch, shown) for shown in catch.misfires[:limit])
    if causes > limit:
        yield Paragraph(say("hunt_more", count=causes - limit))


def _card(catch: Catch, shown: Shown) -> Card:
    misfire, case, result, finding, _ = shown
    card = evidence.card(catch.exam, case, finding, None, evidence.replies(catch.summary.graded, result))
    again = say("hunt_reproduced", part=misfire.reproduced, total=misfire.asked)
    fields = [*card.fields, (say("hunt_hazards"), ", ".join(misfire.hazards)), (say("hunt_misfired"), again)]
    return card._replace(fields=fields)


def _hazards(catch: Catch, only_misfired: bool) -> Table:
    """A terminal gets rows for the hazards that misfired, and the others in a sentence."""
    tallies = sorted(catch.hazards, key=lambda tally: -tally.misfired / (tally.tried or 1))
    rows = [
        (name, f"{tried:,}", f"{misfired:,}", say(f"hazard_{name}"))
        for name, tried, misfired in tallies
        if misfired or not only_misfired
    ]
    held = sum(bool(tally.tried and not tally.misfired) for tally in tallies)
    remarks = [say("hunt_hazards_held", count=held)] if only_misfired and held else []
    if untried := tuple(tally.name for tally in tallies if not tally.tried):
        remarks.append(say("hunt_hazards_untried", hazards=untried))
    header = (say("hunt_hazard"), say("hunt_tried"), say("hunt_misfired"), say("hunt_meaning"))
    return Table(say("hunt_table"), header, rows, " ".join(remarks))


def to_json(catch: Catch) -> Json:
    return {
        "verdict": catch.verdict,
        "seed": catch.plan.seed,
        "calls": catch.calls,
        "unverified": len(catch.unverified),
        "stopped": catch.summary.stopped,
        "misfires": [_misfire_json(catch, shown) for shown in catch.misfires],
        "hazards": [tally._asdict() for tally in catch.hazards],
        "skipped": list(catch.plan.skipped),
        "folder": str(catch.folder),
    }


def _misfire_json(catch: Catch, shown: Shown) -> Json:
    """`expected` and `got` are of the turn that misfired, both in the form of a key's entry."""
    misfire, case, _, finding, reply = shown
    task, answer = catch.exam.task, read_reply(catch.exam.task, reply).answer
    return {
        **{name: value for name, value in case.to_json().items() if name not in ("tags", "origin")},
        "turn": finding.turn,
        "expected": entry_at(misfire.entry, finding.turn),
        "got": task.tidy(answer) if answer is not None and isinstance(task, Restating) else None,
        "kind": finding.kind,
        "detail": in_english(finding.facts),
        "hazards": misfire.hazards,
        "reproduced": misfire.reproduced,
        "asked": misfire.asked,
    }
