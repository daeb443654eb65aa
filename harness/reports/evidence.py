"""A finding with what a person needs to check it in ten seconds."""

from collections.abc import Iterator, Sequence
from typing import Any

from harness.grading.exam import Exam
from harness.grading.grader import read_reply
from harness.grading.key_audit import KeyAudit
from harness.grading.self_test import SelfTest
from harness.models.base import Model
from harness.records import Case, Finding, Hold, Json, Reply, Result
from harness.reports.document import Badge, Block, Card, Paragraph, Table, clip
from harness.reports.wording import say, word
from harness.tasks.base import AnyTask, Auditing, Proposing, Reading, arguments_of

FIELD_CHARS = 300


def badge(finding: Finding) -> Badge:
    return Badge(finding.severity or finding.certainty or "unverified")


def title(finding: Finding) -> str:
    """What happened, in plain words. A kind of the user's own is its own title."""
    return say(f"title_{finding.kind}").removeprefix("title ")


def expected(exam: Exam, case: Case, turn: int | None = None) -> str:
    """At one turn, or at each."""
    turns = exam.turns(case) if case.id in exam.entries else []
    return " → ".join(word(exam.task.show(one.entry)) for one in turns if turn in (None, one.number))


def said(case: Case, turn: int | None = None) -> str:
    """The conversation up to one turn, or all of it, without the model's replies."""
    earlier = [f"({one['text']})" if one["role"] == "shop" else one["text"] for one in case.turns or ()]
    return " → ".join([*earlier, *(case.input, *case.then)[:turn]])


def standing(case: Case) -> str:
    lines = ((line["sku"], "×", line.get("quantity"), line.get("unit")) for line in case.open_order or ())
    return ", ".join(" ".join(str(part) for part in line if part) for line in lines)


def got(exam: Exam, reply: Reply | None) -> str:
    answer = read_reply(exam.task, reply).answer
    shown = "" if answer is None else word(exam.task.show(answer))
    return shown or (written(reply) if reply else "")


def written(reply: Reply) -> str:
    calls = (f"{call['name']}({arguments_of(call)})" for call in reply.tool_calls)
    return "\n".join(filter(None, [reply.text, *calls]))


def fix_of(audit: KeyAudit, result: Result) -> Json | None:
    if result.held:
        return result.held.fix
    return audit.faults[result.id].fix if result.id in audit.faults else None


def proposed(exam: Exam, case: Case, fix: Json | None) -> str:
    return " → ".join(word(exam.task.show(turn.entry)) for turn in exam.turns(case, fix)) if fix else ""


def under_each(held: Hold | None) -> str:
    """How a held attempt would fare."""
    if held is None:
        return ""
    under_fix = f", {held.under_fix} under the proposed fix" if held.under_fix else ""
    return f"{held.under_entry} under the key{under_fix}"


def card(
    exam: Exam,
    case: Case,
    finding: Finding,
    fix: Json | None,
    reply: Reply | None = None,
    remark: str = "",
    held: Hold | None = None,
) -> Card:
    is_about_the_key = finding.owner == "key"
    fields = {
        "open order": standing(case),
        "message": said(case, finding.turn)[-FIELD_CHARS:] if case.turns or case.then else case.input,
        "key says" if is_about_the_key else "expected": expected(
            exam, case, None if is_about_the_key else finding.turn
        ),
        "proposed": proposed(exam, case, fix) if is_about_the_key else "",
        # What a grader stumbles on is how the reply was written.
        "got": written(reply) if reply and finding.owner == "grader" else got(exam, reply),
        "held": under_each(held),
    }
    shown = [(name, clip(text, FIELD_CHARS)) for name, text in fields.items() if text]
    at = f", turn {finding.turn}" if case.then else ""
    name = f"{finding.kind} in case {case.id}{at}{remark}"
    return Card(badge(finding), name, [*shown, ("reason", clip(word(finding.facts), 2 * FIELD_CHARS))], case.id)


def self_test_failures(test: SelfTest) -> Iterator[Table]:
    if test.misses:
        rows = [(id, word(finding.facts)) for id, finding in test.misses]
        yield Table("Grader self-test failures (made-up replies, not the model's)", ("case", "what happened"), rows)


def trial(task: AnyTask, case: Case, model: Model, replies: Sequence[Reply], reading: Reading[Any]) -> Iterator[Block]:
    """One reply with no key. The audit that holds a key against the message and the catalog can hold a reply too."""
    answer, repaired, gaps = reading
    rows = [("message", case.input), *(("reply", written(reply)) for reply in replies)]
    if answer is not None:
        rows.append(("read as", word(task.show(answer)) + " (repaired)" * repaired))
        entry = task.propose(answer) if isinstance(task, Proposing) else None
        if entry and isinstance(task, Auditing):
            rows += [(name, word(meaning)) for name, meaning in task.glossary(task.parse(entry))]
            rows += [("doubt", word(finding.facts)) for finding in task.audit(case, task.parse(entry)).findings]
    yield Table(model.name, (), rows + [(f"{gap.owner} error", word(gap.facts)) for gap in gaps])
    if model.remark:
        yield Paragraph(word(model.remark))
