"""What `harness try` says."""

from collections.abc import Iterator, Sequence
from typing import Any

from harness.grading.exam import Exam
from harness.models.base import Model
from harness.records import Case, Reply
from harness.reports.document import Block, Paragraph, Table, Term
from harness.reports.evidence import Field, reason, shown, written
from harness.reports.wording import say, word
from harness.tasks.base import Auditing, Proposing, Reading


def document(exam: Exam, case: Case, model: Model, replies: Sequence[Reply], reading: Reading[Any]) -> Iterator[Block]:
    """One reply with no key. The audit that holds a key against the message and the catalog can hold a reply too."""
    task, (answer, repaired, gaps) = exam.task, reading
    rows: list[Field] = [(Term("message"), case.input), *((Term("reply"), written(reply)) for reply in replies)]
    if answer is not None:
        rows.append((Term("read as"), shown(exam, answer) + (say("was_repaired") if repaired else "")))
        proposal = task.propose(answer) if isinstance(task, Proposing) else None
        if proposal and isinstance(task, Auditing):
            entry = task.parse(proposal)
            rows += [(name, word(meaning)) for name, meaning in task.glossary(entry)]
            rows += [(Term("doubt"), reason(exam, one)) for one in task.audit(case, entry).findings]
    rows += [(say("whose_error", owner=gap.owner), reason(exam, gap)) for gap in gaps]
    yield Table(model.name, (), rows)
    if model.remark:
        yield Paragraph(word(model.remark))
