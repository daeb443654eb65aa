"""The cells of a sheet of messages that are more than their text: what was said before, and a person's mark."""

import re
from collections.abc import Collection, Sequence

from harness.records import InputError, Json

SPEAKERS = {"customer": "customer", "고객": "customer", "shop": "shop", "가게": "shop"}
INDENT = "  "  # before a turn's further lines, so that a customer who writes "shop: …" starts no turn
CIRCLES = frozenset(["o", "ㅇ", "○", "◯", "⭕"])
TICKS = frozenset(["x", "v", "✓", "✔", "☑", "✅", "√"])
YES = CIRCLES | TICKS | {"y", "yes", "1", "true", "ok", "done", "checked", "예", "네", "확인", "완료", "확인완료"}
NO = frozenset(["", "n", "no", "0", "false", "-", "?", "☐", "아니오", "아니요", "미확인", "보류"])


def write_turns(turns: Sequence[Json]) -> str:
    return "\n".join(f"{turn['role']}: {turn['text']}".replace("\n", f"\n{INDENT}") for turn in turns)


def read_turns(cell: str) -> list[Json]:
    turns: list[tuple[str, list[str]]] = []
    for line in cell.split("\n") if cell else ():
        speaker, colon, text = line.partition(":")
        if colon and speaker.lower() in SPEAKERS:
            turns.append((SPEAKERS[speaker.lower()], [text]))
        elif turns:
            turns[-1][1].append(line.removeprefix(INDENT))
        else:
            raise InputError('under "said before", start each turn with "customer:" or "shop:"')
    return [{"role": role, "text": "\n".join(lines)} for role, lines in turns]


def plain_mark(cell: str) -> str:
    return re.sub(r"[\s\ufe0f]|\.0$", "", cell.lower())


def is_checked(mark: str, column: Collection[str]) -> bool:
    """`column` holds all of the sheet's marks: beside a circle, as Korean staff write them, a cross means no."""
    if mark not in YES | NO:
        raise InputError(f'"{mark[:40]}" under "checked" is neither yes nor no; write yes, or leave it blank')
    return mark in YES and (mark != "x" or CIRCLES.isdisjoint(column))
