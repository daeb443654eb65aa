"""Letting git join two branches by keeping the lines of both, and reading what it leaves.

Where the branches changed neighbouring lines, both the old and the new line of a record stay. The timeline says
which one was replaced. What it cannot account for is refused.
"""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from fnmatch import fnmatchcase
from pathlib import Path

from harness.files import read_text
from harness.records import Case, InputError, Json
from harness.suite.cases import parse_case
from harness.suite.edit import has_a_record_a_line, record_hash
from harness.suite.events import branch_tips, case_hash, conflicting
from harness.suite.raw_text import append_lines

FOLDERS = ("cases", "answer_keys")
ALWAYS_UNION = (".gitattributes", "*.timeline.jsonl", "*.timeline.head")


def record_files(root: Path) -> list[Path]:
    """The cases and key files of the suites in a folder."""
    return [file for name in FOLDERS for file in sorted(root.glob(f"{name}/*.jsonl")) if "." not in file.stem]


def let_git_merge(files: Iterable[Path]) -> None:
    """Mark these cases and key files, and timelines, in `.gitattributes`. What the user has set there stays."""
    for file in map(Path.absolute, files):
        root = file.parent.parent if file.parent.name in FOLDERS else file.parent
        attributes, name = root / ".gitattributes", file.relative_to(root).as_posix()
        with suppress(OSError, InputError, UnicodeError):  # Without it a merge only asks for more help.
            taken = _merge_patterns(attributes)
            new = [pattern for pattern in ALWAYS_UNION if not _is_matched(pattern, taken)]
            # Keeping both sides' lines would splice records that take several.
            if not _is_matched(name, taken) and has_a_record_a_line(file):
                new.append(_pattern(name))
            if not attributes.is_symlink():
                append_lines(attributes, [f"{pattern} merge=union" for pattern in new])


def _pattern(name: str) -> str:
    return "/" + re.sub(r'[ \t\n\r*[\\"]', "?", name)


def _merge_patterns(attributes: Path) -> list[str]:
    lines = read_text(attributes).splitlines() if attributes.exists() else []
    return [line.split()[0] for line in lines if re.match(r"\s*[^#\s].*\s[-!]?(merge|binary)\b", line)]


def _is_matched(name: str, patterns: Sequence[str]) -> bool:
    choices = (name, name.rpartition("/")[2])
    return any(fnmatchcase(one, pattern.lstrip("/").removeprefix("**/")) for pattern in patterns for one in choices)


def standing_cases(versions: Sequence[Json], events: Sequence[Json], plain: bool) -> list[Json]:
    """Of the lines with one id, the one that was not redacted. Empty if there are several."""
    replaced = {event.get("replaces_case") for event in events}
    standing = [one for one in versions if case_hash(parse_case(one, plain)) not in replaced]
    return standing if len(standing) == 1 else []


def standing_entries(versions: Sequence[Json], events: Sequence[Json], case: Case | None) -> list[Json]:
    """Of the lines with one id, the one that no ruling replaced, or those of rulings in conflict; or else none."""
    tips = sorted(branch_tips(events, case), key=lambda event: "after" not in event)  # new entries first
    left = [event.get("entry") for event in tips]
    replaced = {name for event in events for name in event.get("replaces", ())}.difference(left)
    standing = {name: one for one in versions if (name := record_hash(one)) not in replaced}
    if len(standing) == 1:
        return list(standing.values())
    is_explained = conflicting(events, case) and standing.keys() <= set(left)
    return [standing[name] for name in sorted(standing, key=left.index)] if is_explained else []
