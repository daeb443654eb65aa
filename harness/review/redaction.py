"""Rewording a case, so that its old words are nowhere in the suite or its timeline."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any
from unicodedata import normalize

from harness.catalog.language import fold
from harness.files import dumps, read_jsonl, read_text
from harness.grading.exam import Exam
from harness.grading.key_audit import CONFLICT, audit_entry
from harness.records import Finding, InputError, Json
from harness.review.approval import Approval, Change, ChangePreview
from harness.review.runs import folders_with_replies
from harness.review.scrubbing import IDENTIFIER, REDACTED, WORD, Scrubber, taken_out
from harness.suite.cases import parse_case, words_of
from harness.suite.edit import Edit, Edits, find_versions, line_hash, record_hash
from harness.suite.events import case_hash, conflicting

FREE_TEXT_FIELDS = ("reason", "source", "rule", "before", "after")  # of an event; they may hold anybody's words


class Redaction(ChangePreview):
    """What a rewording takes out goes from its case and that case's twins, and from the rules and the timeline.

    Other customers may use the same phrase, so their cases lose only `words`, long numbers and e-mail addresses.
    """

    def __init__(self, exam: Exam, id: str, old: str, new: str, words: Sequence[str], approval: Approval) -> None:
        self.exam, self._rewording = exam, (old, normalize("NFC", new))
        named = dict.fromkeys((normalize("NFC", word.strip()) for word in words), REDACTED)
        phrases = taken_out(*self._rewording, _shop_terms(exam))
        self.scrubber = Scrubber(phrases | named)
        self._suite_wide = Scrubber({was: now for was, now in phrases.items() if IDENTIFIER.fullmatch(was)} | named)
        self._twins = set(exam.twins.get(id, [id]))
        ids = [other for other in exam.suite.cases if other in self._twins or self._holds(self._suite_wide, other)]
        self._case_edits: dict[str, Edit] = {}
        # Each as the user wrote it. After a merge or a kill, the backlog says which line that is.
        written = {id: lines[0] for id, lines in find_versions(exam.suite.paths.cases, ids, []).items()}
        written |= {id: edit.now for id, edit in exam.suite.backlog.edits.cases.items()}
        changes = [change for other in ids if (change := self._change(other, written[other]))]
        reason, source = self.scrubber.scrub([approval.reason, approval.source])
        approval = approval._replace(reason=reason, source=source)
        self.reworded = list(filter(None, map(self._reworded, exam.suite.history)))
        rules = exam.suite.rules.split("\n")
        self.rules = {line: self.scrubber.scrub(line) for line in rules if self.scrubber.finds(line)}
        backlog = exam.suite.backlog  # A merge may have brought back lines with words that were taken out before.
        if not changes and (self.reworded or self.rules or any(backlog.edits) or not backlog.is_tidy):
            changes = [Change("redact", id)]
        super().__init__(exam, changes, approval)

    def _holds(self, scrubber: Scrubber, id: str) -> bool:
        suite = self.exam.suite
        return scrubber.finds([suite.cases[id].to_json(), id in suite.key and suite.key[id].value])

    def _change(self, id: str, written: Json) -> Change | None:
        suite, scrubber = self.exam.suite, self.scrubber if id in self._twins else self._suite_wide
        old_case = suite.cases[id]
        record = scrubber.scrub(_swapped(written, *self._rewording) if id in self._twins else written)
        case = parse_case(record)
        old = suite.key[id].value if id in suite.key else {}
        entry = _without_lost_quotes(old, scrubber.scrub(old), words_of(old_case), words_of(case))
        if (record, entry) == (written, old):
            return None
        self._case_edits[id] = Edit([record_hash(written)], record)
        return Change("redact", id, entry if entry != old else None, case)

    def _reworded(self, event: Json) -> Json | None:
        new = event | {name: self.scrubber.scrub(event[name]) for name in FREE_TEXT_FIELDS if name in event}
        return new | {"redactions": event.get("redactions", 0) + 1} if new != event else None

    def _complete(self, change: Change) -> Change:
        if conflicting(self.exam.events.get(change.id, ()), self.exam.suite.cases[change.id]):
            raise InputError("two rulings on it conflict; settle that first, with `harness review`")
        return change

    def objections(self, change: Change) -> tuple[Finding, ...]:
        """Only what is new: a fault that the entry had before is no reason to keep a customer's words."""
        if not (findings := super().objections(change)):
            return ()
        exam, case = self.exam, self.exam.suite.cases[change.id]
        before = {one.kind for one in audit_entry(exam, case).findings}
        if case.id in exam.twins:
            before.add(CONFLICT)
        return tuple(one for one in findings if one.kind not in before)

    def _event(self, change: Change) -> Json:
        old, event = self.exam.suite.cases[change.id], super()._event(change)
        event["carries"] = self.exam.version_of(change.id)
        if change.case and case_hash(change.case) != case_hash(old):
            event["replaces_case"] = case_hash(old)
        if self.reworded and change is self.changes[0]:
            event["rewords"] = [one["hash"] for one in self.reworded]
        return event

    @cached_property
    def edits(self) -> Edits:
        suite, entries = self.exam.suite, super().edits.entries
        for id in suite.orphans:
            if self.scrubber.finds(old := suite.key[id].value):
                entries[id] = Edit([record_hash(old)], self.scrubber.scrub(old))
        return Edits(entries, self._case_edits, [(line_hash(old), new) for old, new in self.rules.items()])

    def other_cases(self) -> list[str]:
        """Those that are left as they are, although they have a phrase that is taken out."""
        changed = {change.id for change in self.changes}
        return [id for id in self.exam.suite.cases if id not in changed and self._holds(self.scrubber, id)]

    def run_folders_with_the_words(self, roots: Sequence[Path]) -> list[Path]:
        """Under these folders, the working one and the suite's."""
        folders = folders_with_replies([Path(), self.exam.suite.paths.cases.parent.parent, *roots])
        return [folder for folder in folders if any(self._with_the_words(_source_files(folder)))]

    def own_files_with_the_words(self) -> list[Path]:
        """Those beside the cases that a redaction does not edit, such as the prompt."""
        paths = self.exam.suite.paths
        beside = sorted(paths.cases.parent.glob(f"{paths.cases.stem}.*"))
        return list(self._with_the_words([file for file in beside if file not in (paths.cases, paths.rules)]))

    def _with_the_words(self, files: Sequence[Path]) -> Iterator[Path]:
        """Those of these files that have the old message, or a phrase that is taken out."""
        old, new = self._rewording
        search = Scrubber(self.scrubber.replacements | ({old.strip(): new} if old.strip() not in new else {}))
        for file in files:
            try:
                texts = (row for _, row in read_jsonl(file, [])) if file.suffix == ".jsonl" else [read_text(file)]
                if any(map(search.finds, texts)):
                    yield file
            except InputError:  # It is no text, or cannot be read.
                continue


def _source_files(folder: Path) -> list[Path]:
    """All else in a run folder is made from these."""
    patterns = ("*.jsonl", "suite/cases/*", "suite/answer_keys/*")
    return sorted(file for pattern in patterns for file in folder.glob(pattern))


def _shop_terms(exam: Exam) -> set[str]:
    """The shop's own words: its catalog, its settings, and the labels that its key repeats."""
    suite, catalog = exam.suite, exam.suite.catalog
    labels = Counter(dumps(exam.task.outline(row.value)) for row in suite.key.values())
    texts = [str(dict(suite.settings)), *(label for label, uses in labels.items() if uses > 1)]
    if catalog:
        texts += map(" ".join, [*map(catalog.row, catalog.items.values()), *catalog.options.rows])
    return set(WORD.findall(fold(" ".join(texts))))


def _swapped(value: Any, old: str, new: str) -> Any:
    """A case with one whole message in the place of another, wherever its file keeps that."""
    if isinstance(value, dict):
        return {name: one if name in ("id", "tags") else _swapped(one, old, new) for name, one in value.items()}
    if isinstance(value, list):
        return [_swapped(one, old, new) for one in value]
    return new if value == old else value


def _without_lost_quotes(old: Any, new: Any, said: str, says: str) -> Any:
    """A scrubbed entry, without the quotes that were true of the old words and are not of the new."""
    if isinstance(old, list):
        return [_without_lost_quotes(*pair, said, says) for pair in zip(old, new, strict=True)]
    if not isinstance(old, dict):
        return new
    quote = old.get("text") if "verdict" in old else None
    is_lost = isinstance(quote, str) and quote.casefold() in said and new["text"].casefold() not in says
    kept = (name for name in new if not (is_lost and name == "text"))
    return {name: _without_lost_quotes(old.get(name), new[name], said, says) for name in kept}
