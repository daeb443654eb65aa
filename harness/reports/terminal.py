"""A document as terminal text."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from unicodedata import combining, east_asian_width

from harness.reports.document import Badge, Block, Card, Heading, Paragraph, Table, one_line, tone

STYLES = {"good": "1;32", "bad": "1;31", "warn": "1;33", "quiet": "36", "heading": "1", "label": "2"}


def width(text: str) -> int:
    """Columns on screen: Hangul takes two a character."""
    if text.isascii():
        return len(text)
    return sum(0 if combining(c) else 2 if east_asian_width(c) in "WF" else 1 for c in text)


def render(blocks: Iterable[Block], colour: bool) -> str:
    def paint(text: str, style: str) -> str:
        return f"\x1b[{STYLES[style]}m{text}\x1b[0m" if colour else text

    def badged(badge: str, text: str) -> str:
        return f"{paint(badge, tone(badge))}  {one_line(text)}" if badge else one_line(text)

    lines = []
    previous = None
    for block in blocks:
        match block:
            case Heading(text):
                lines += ["", paint(one_line(text), "heading")]
            case Paragraph(text, badge):
                lines += [""] * (bool(badge) or isinstance(previous, Table)) + [badged(badge, text)]
            case Card(badge, title, fields):
                lines += [f"  {badged(badge, title)}"]
                lines += [f"    {paint(f'{name:10}', 'label')} {one_line(value)}" for name, value in fields]
            case Table(title, header, rows, remark):
                lines += ["", paint(one_line(title), "heading")] if title else [""]
                aligned = list(_aligned([header, *rows] if header and rows else rows, paint))
                lines += [paint(row, "label") if header and not i else row for i, row in enumerate(aligned)]
                lines += [f"  {one_line(remark)}"] if remark else []
        previous = block
    return "\n".join(lines).strip("\n")


def _aligned(rows: Sequence[Sequence[str]], paint: Callable[[str, str], str]) -> Iterator[str]:
    def padded(cell: str, room: int) -> str:
        text = one_line(cell)
        return (paint(text, tone(cell)) if isinstance(cell, Badge) else text) + " " * (room - width(text))

    widths = [max(width(one_line(cell)) for cell in column) for column in zip(*rows, strict=True)]
    return (f"  {'  '.join(map(padded, row, widths))}".rstrip() for row in rows)
