"""A finding with what a person needs to check it in ten seconds."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from harness.catalog.items import Catalog
from harness.files import dumps
from harness.grading.attempts import GradedRun
from harness.grading.exam import Exam, Turn
from harness.grading.grader import read_reply
from harness.grading.key_audit import KeyAudit
from harness.grading.self_test import SelfTest
from harness.records import Case, Finding, Hold, Json, Owner, Reply, Result, Text
from harness.reports import goods
from harness.reports.document import Badge, Card, Table, Term, clip
from harness.reports.wording import in_language, language, plainly, say, title_of, word
from harness.tasks.base import arguments_of

FIELD_CHARS = 300
EARLIER_TURNS = 8  # of what was said before a case's message, the latest

Field = tuple[str, str]  # the English name of one of a card's lines, and its text


class TurnReply(NamedTuple):
    answer: Reply | None  # as it was graded
    calls: tuple[Json, ...] = ()  # of tools


def badge(finding: Finding) -> Badge:
    return Badge(finding.severity or finding.certainty or "unverified")


def title(finding: Finding) -> str:
    """What happened, in plain words."""
    return title_of(finding.kind, finding.owner)


def _with_names(exam: Exam, text: Text) -> str:
    """In words, with goods by name."""
    return _worded(exam.suite.catalog, text, language())


@lru_cache(maxsize=64)
def _worded(catalog: Catalog | None, text: Text, lang: str) -> str:
    """What was got is mostly what was expected, and each format shows the same findings."""
    with in_language(lang):
        return word(goods.by_name(catalog, text))


def reason(exam: Exam, finding: Finding) -> str:
    return _with_names(exam, finding.facts)


def shown(exam: Exam, value: Any) -> str:
    """An entry or an answer."""
    return _with_names(exam, exam.task.show(value))


def remark(text: Text) -> str:
    """One that is plain text is a note of ours on the catalog."""
    return say("verbatim", text=text)


def owners(counts: Mapping[Owner, str]) -> Table:
    rows = [(say(f"errors_of_{owner}"), count, say(f"about_{owner}")) for owner, count in counts.items()]
    return Table(say("heading_owners"), (), rows)


def expected(exam: Exam, case: Case, turn: int) -> str:
    return _entry_at(exam, exam.turns(case), turn) if case.id in exam.entries else ""


def proposed(exam: Exam, case: Case, fix: Json | None, turn: int) -> str:
    return _entry_at(exam, exam.turns(case, fix), turn) if fix else ""


def _entry_at(exam: Exam, turns: Iterable[Turn], number: int) -> str:
    return next((shown(exam, turn.entry) for turn in turns if turn.number == number), "")


def _lines(lines: Sequence[Any], catalog: Catalog | None) -> str:
    """Order lines as a case writes them. A history may hold anything."""

    def one(line: Any) -> str:
        if not (isinstance(line, dict) and "sku" in line):
            return line if isinstance(line, str) else dumps(line)
        amount = f" × {line['quantity']} {line.get('unit') or ''}".rstrip() if "quantity" in line else ""
        rest = (value for name, value in line.items() if value and name not in ("sku", "quantity", "unit", "verdict"))
        more = ", ".join(_lines(value if isinstance(value, list) else [value], catalog) for value in rest)
        return goods.line(catalog, str(line["sku"])) + amount + (f" [{more}]" if more else "")

    return ", ".join(map(one, lines))


def background(exam: Exam, case: Case) -> Iterator[Field]:
    """What the model was told about the customer."""
    catalog = exam.suite.catalog
    yield "aliases", ", ".join(f"{name} = {goods.line(catalog, sku)}" for name, sku in (case.aliases or {}).items())
    yield "history", _lines(case.history or (), catalog)
    yield "open order", _lines(case.open_order or (), catalog)


def lead_in(exam: Exam, case: Case) -> Iterator[Field]:
    """All that comes before a case's message."""
    yield from background(exam, case)
    turns = case.turns or []
    if len(turns) > EARLIER_TURNS:
        yield "earlier", say("earlier_messages", count=len(turns) - EARLIER_TURNS)
    yield from ((turn["role"], turn["text"]) for turn in turns[-EARLIER_TURNS:])


def messages(case: Case) -> list[Field]:
    """The customer's, one for each turn."""
    return [("customer" if case.turns or case.then else "message", text) for text in (case.input, *case.then)]


def replies(graded: GradedRun, result: Result) -> list[TurnReply]:
    """One for each turn."""
    answers = [call for call in graded.transcript(result) if call.step == "answer"]
    return [
        TurnReply(
            graded.answer(result, turn),
            tuple(tool for call in answers if call.turn == turn for tool in call.reply.tool_calls),
        )
        for turn in range(1, len(graded.exam.suite.cases[result.id].then) + 2)
    ]


def got(exam: Exam, reply: Reply | None) -> str:
    answer = read_reply(exam.task, reply).answer
    return ("" if answer is None else shown(exam, answer)) or (written(reply) if reply else "")


def written(reply: Reply) -> str:
    calls = (f"{call['name']}({arguments_of(call)})" for call in reply.tool_calls)
    return "\n".join(filter(None, [reply.text, *calls]))


def fix_of(audit: KeyAudit, result: Result) -> Json | None:
    if result.held:
        return result.held.fix
    return audit.faults[result.id].fix if result.id in audit.faults else None


def under_each(held: Hold | None) -> str:
    """How a held attempt would fare."""
    if held is None:
        return ""
    return say("held_under_each" if held.under_fix else "held_under_the_key", key=held.under_entry, fix=held.under_fix)


def _chat(exam: Exam, case: Case, finding: Finding, fix: Json | None, answers: Sequence[TurnReply]) -> Iterator[Field]:
    """Turn by turn, up to that of the finding. An entry is ruled on as a whole."""
    is_about_the_key = finding.owner == "key"
    yield from lead_in(exam, case)
    for turn, message in enumerate(messages(case)[: None if is_about_the_key else finding.turn], 1):
        reply, calls = answers[turn - 1] if answers else TurnReply(None)
        yield message
        yield from (("tool call", written(Reply("", tool_calls=(call,)))) for call in calls)
        entry = expected(exam, case, turn)
        yield "key says" if is_about_the_key else "expected", entry
        if is_about_the_key and (instead := proposed(exam, case, fix, turn)) != entry:
            yield "proposed", instead
        if reply and reply.tool_calls:  # They gave no answer, and are shown above.
            yield "got", reply.text
        else:  # What a grader stumbles on is how the reply was written.
            yield "got", written(reply) if reply and finding.owner == "grader" else got(exam, reply)


def fields(listed: Iterable[Field], limit: int) -> list[tuple[str, str]]:
    """Those that say something, with their names in the reader's language."""
    return [(Term(name), clip(text, limit * (2 if name == "reason" else 1))) for name, text in listed if text]


def card(
    exam: Exam,
    case: Case,
    finding: Finding,
    fix: Json | None,
    answers: Sequence[TurnReply] = (),
    held: Hold | None = None,
) -> Card:
    listed = [*_chat(exam, case, finding, fix, answers), ("held", under_each(held)), ("reason", reason(exam, finding))]
    place = say("in_case_at_turn" if case.then else "in_case", id=case.id, turn=finding.turn)
    return Card(badge(finding), title(finding), fields(listed, FIELD_CHARS), case.id, finding.kind, place=place)


def gist(whole: Card) -> Card:
    """With only the customer's last message, and the reason."""
    last = {name.key: (name, text) for name, text in whole.fields if isinstance(name, Term)}
    return whole._replace(fields=[last[name] for name in ("message", "customer", "reason") if name in last])


def self_test_failures(test: SelfTest) -> Iterator[Table]:
    if test.misses:
        rows = [(id, plainly(finding.facts)) for id, finding in test.misses]
        yield Table(say("heading_self_test_failures"), (Term("case"), Term("what happened")), rows)
