"""What `harness hunt` says."""

from collections.abc import Iterator

from harness.files import write_text
from harness.grading.exam import entry_at
from harness.grading.grader import read_reply
from harness.hunting.outcome import GradedMisfire, HuntOutcome
from harness.records import Json
from harness.reports import evidence, markdown
from harness.reports.commands import command_line, suite_of
from harness.reports.document import Badge, Block, Card, Heading, Paragraph, Point, Points, Table
from harness.reports.wording import in_english, in_language, say
from harness.reports.write import write_json, write_records
from harness.tasks.base import Restating

TERMINAL_MISFIRES = 10


def write(hunt: HuntOutcome, lang: str) -> None:
    """In the place of a run's report, whose rates would mislead here."""
    write_records(hunt.summary)
    with in_language(lang):
        blocks = [*_findings(hunt, len(hunt.misfires)), _hazards(hunt, only_misfired=False)]
        write_text(hunt.folder / "report.md", [markdown.render(_title(hunt), blocks)])
    write_json(hunt.folder / "hunt.json", to_json(hunt))


def at_a_terminal(hunt: HuntOutcome) -> Iterator[Block]:
    yield Heading(_title(hunt))
    yield from _findings(hunt, TERMINAL_MISFIRES)
    yield _hazards(hunt, only_misfired=True)
    yield Paragraph(say("hunt_saved", file=str(hunt.folder / "report.md")))
    if hunt.sheet:
        # To `add`, --encoding is the sheet's.
        suite = ("--catalog-encoding" if one == "--encoding" else one for one in suite_of(hunt.summary.graded.run))
        command = command_line("add", hunt.sheet, *suite, "--reason", "found by a hunt")
        yield Points(say("heading_next"), [Point(say("hunt_add"), command)])


def _title(hunt: HuntOutcome) -> str:
    manifest = hunt.summary.manifest
    return say("hunt_title", suite=manifest.suite, model=manifest.plan.model, seed=hunt.plan.seed)


def _findings(hunt: HuntOutcome, limit: int) -> Iterator[Block]:
    summary, causes = hunt.summary, len(hunt.misfires)
    headline = say("hunt_found" if causes else "hunt_found_nothing", causes=causes, calls=hunt.calls)
    yield Paragraph(headline, Badge(hunt.verdict.upper()))
    yield from (Paragraph(evidence.remark(remark)) for remark in summary.manifest.remarks)
    if summary.stopped:
        yield Paragraph(say("hunt_stopped", why=summary.stopped.rstrip(".")))
    if hunt.unverified:
        yield Paragraph(say("hunt_unverified", count=len(hunt.unverified), why=hunt.why_unverified()))
    yield from evidence.self_test_failures(summary.self_test)
    if hunt.plan.skipped:
        yield Paragraph(say("hunt_skipped", hazards=tuple(hunt.plan.skipped)))
    if causes:
        yield Heading(say("hunt_shortest"))
        yield from (_card(hunt, graded) for graded in hunt.misfires[:limit])
    if causes > limit:
        yield Paragraph(say("hunt_more", count=causes - limit))


def _card(hunt: HuntOutcome, graded: GradedMisfire) -> Card:
    misfire, case, result, finding, _ = graded
    card = evidence.card(hunt.exam, case, finding, None, evidence.replies(hunt.summary.graded, result))
    again = say("hunt_reproduced", part=misfire.reproduced, total=misfire.asked)
    fields = [*card.fields, (say("hunt_hazards"), ", ".join(misfire.hazards)), (say("hunt_misfired"), again)]
    return card._replace(fields=fields)


def _hazards(hunt: HuntOutcome, only_misfired: bool) -> Table:
    """A terminal gets rows for the hazards that misfired, and the others in a sentence."""
    tallies = sorted(hunt.hazards, key=lambda tally: -tally.misfired / (tally.tried or 1))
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


def to_json(hunt: HuntOutcome) -> Json:
    return {
        "verdict": hunt.verdict,
        "seed": hunt.plan.seed,
        "calls": hunt.calls,
        "unverified": len(hunt.unverified),
        "stopped": hunt.summary.stopped,
        "misfires": [_misfire_json(hunt, graded) for graded in hunt.misfires],
        "hazards": [tally._asdict() for tally in hunt.hazards],
        "skipped": list(hunt.plan.skipped),
        "folder": str(hunt.folder),
    }


def _misfire_json(hunt: HuntOutcome, graded: GradedMisfire) -> Json:
    """`expected` and `got` are of the turn that misfired, both in the form of a key's entry."""
    misfire, case, _, finding, reply = graded
    task, answer = hunt.exam.task, read_reply(hunt.exam.task, reply).answer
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
