"""One file of real messages on its way into a suite: read, masked, and set against what the suite has."""

from collections.abc import Sequence
from pathlib import Path

from harness.grading.exam import Exam
from harness.intake.privacy import Privacy
from harness.intake.read import read_messages
from harness.review.additions import Additions
from harness.review.approval import Approval, ChangePreview
from harness.review.new_suite import FirstChanges
from harness.tasks.form import form_of


class MessageFile:
    """`shop` holds the senders who speak for the shop in a chat. Raises InputError."""

    def __init__(self, exam: Exam, path: Path, encoding: str | None, shop: Sequence[str], keep_personal: bool) -> None:
        form = form_of(exam.task)
        self.inbox = read_messages(path, encoding, shop, form)
        self.privacy = None if keep_personal else Privacy(self.inbox, exam.suite.catalog, form.worded)
        self.additions = Additions(exam, path, self.inbox.messages, self.privacy)
        self._folder, self._name = path.parent, Path(path.name)
        if self.privacy:
            ids = (one.id for one in self.additions.bare or self.additions.changes)
            self._name = self.privacy.file_name(self._name, ids)

    @property
    def sheet(self) -> Path:
        """The usual place for its proposals."""
        return self._folder / self._name.with_suffix(".proposed.csv")

    def signed(self, approval: Approval) -> Approval:
        """Masked, and with the file as its source unless it names another."""
        reason, source = approval.reason, approval.source or str(self._name)
        if self.privacy:
            reason, source = self.privacy.text(reason), self.privacy.text(source)
        return approval._replace(reason=reason, source=source)

    def preview(self, approval: Approval) -> ChangePreview:
        """Of the messages that came with their answers."""
        exam = self.additions.exam
        return (ChangePreview if exam.suite.cases else FirstChanges)(exam, self.additions.changes, approval)
