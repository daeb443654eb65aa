"""A document as terminal text."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from unicodedata import combining, east_asian_width

from harness.reports.document import Badge, Block, Card, Heading, Paragraph, Points, Table, one_line, tone

STYLES = {"good": "1;32", "bad": "1;31", "warn": "1;33", "quiet": "36", "heading": "1", "label": "2"}
PIPE_COLUMNS = 100  # where there is no screen
NARROWEST = 20
NAME_COLUMNS = 10  # at least, for the names of a card's fields

Paint = Callable[[str, str], str]


def width(text: str) -> int:
    """Columns on screen: Hangul takes two a character."""
    if text.isascii():
        return len(text)
    return sum(0 if combining(c) else 2 if east_asian_width(c) in "WF" else 1 for c in text)


def wrap(text: str, columns: int) -> list[str]:
    """Only at spaces, so that a path or an id can still be copied."""
    lines: list[list[str]] = [[]]
    used = 0
    for word in text.split(" "):
        if lines[-1] and used + width(word) > columns:
            lines.append([])
            used = 0
        lines[-1].append(word)
        used += width(word) + 1
    return [" ".join(words) for words in lines]


def render(blocks: Iterable[Block], colour: bool, screen: int | None = None) -> str:
    """`screen` is its width. Without one only the verdict and its points wrap, so that evidence can be searched."""

    def paint(text: str, style: str) -> str:
        return f"\x1b[{STYLES[style]}m{text}\x1b[0m" if colour and text else text

    lines: list[str] = []
    previous = None
    for block in blocks:
        match block:
            case Heading(text):
                lines += ["", paint(one_line(text), "heading")]
            case Paragraph(text, ""):
                if isinstance(previous, Table):
                    lines.append("")
                lines += _hanging("", 0, text, screen)
            case Paragraph(text, badge):
                lead = f"{paint(badge, tone(badge))}  "
                lines += ["", *_hanging(lead, width(badge) + 2, text, screen or PIPE_COLUMNS)]
            case Points():
                lines += ["", *_points(block, paint, screen or PIPE_COLUMNS)]
            case Card():
                lines += _card(block, paint, screen)
            case Table():
                lines += ["", *_table(block, paint, screen)]
        previous = block
    return "\n".join(lines).strip("\n")


def _hanging(lead: str, indent: int, text: str, columns: int | None) -> list[str]:
    """`text` after `lead`, which takes `indent` columns, with its later lines under its first."""
    first, *rest = wrap(one_line(text), max(columns - indent, NARROWEST)) if columns else [one_line(text)]
    return [lead + first, *(" " * indent + line for line in rest)]


def _points(block: Points, paint: Paint, columns: int) -> Iterator[str]:
    yield paint(one_line(block.title), "heading")
    for number, (text, command) in enumerate(block.points, 1):
        lead = f"  {number}. " if block.is_numbered else "  - "
        yield from _hanging(lead, len(lead), text, columns)
        if command:
            yield " " * (len(lead) + 2) + paint(one_line(command), "quiet")


def _card(card: Card, paint: Paint, columns: int | None) -> Iterator[str]:
    small = paint(f"({one_line(card.small_type)})", "label") if card.small_type else ""
    yield f"  {paint(card.badge, tone(card.badge))}  {one_line(card.title)}  {small}".rstrip()
    room = max([NAME_COLUMNS, *(width(name) for name, _ in card.fields)])
    for name, value in card.fields:
        yield from _hanging(f"    {paint(name, 'label')}{' ' * (room - width(name))} ", room + 5, value, columns)


def _table(table: Table, paint: Paint, columns: int | None) -> Iterator[str]:
    if table.title:
        yield paint(one_line(table.title), "heading")
    if table.header and table.rows:
        header, *rows = _aligned([table.header, *table.rows], paint)
        yield from (paint(header, "label"), *rows)
    else:
        yield from _aligned(table.rows, paint)
    if table.remark:
        yield from _hanging("  ", 2, table.remark, columns)


def _aligned(rows: Sequence[Sequence[str]], paint: Paint) -> Iterator[str]:
    def padded(cell: str, room: int) -> str:
        text = one_line(cell)
        return (paint(text, tone(cell)) if isinstance(cell, Badge) else text) + " " * (room - width(text))

    widths = [max(width(one_line(cell)) for cell in column) for column in zip(*rows, strict=True)]
    return (f"  {'  '.join(map(padded, row, widths))}".rstrip() for row in rows)
