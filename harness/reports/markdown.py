"""A document as Markdown, fit for a CI summary."""

import re
from collections.abc import Iterable, Iterator, Sequence

from harness.reports.document import Block, Card, Heading, Paragraph, Points, Table, one_line

# GitHub looks for @mentions and #references after it has undone a backslash, so an invisible joiner follows them.
ENTITIES = {"<": "&lt;", ">": "&gt;", "&": "&amp;", "@": "\\@&NoBreak;", "#": "\\#&NoBreak;"}
# Markup, and what a forge turns into a link or a mention. An underscore within a word is inert.
MARKUP = re.compile(r"[<>&\\`*\[\]|~$@#]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.|^[-+=]")


def escape(text: str) -> str:
    return MARKUP.sub(lambda found: ENTITIES.get(found[0], "\\" + found[0]), one_line(text))


def render(title: str, blocks: Iterable[Block]) -> str:
    return "\n\n".join([f"# {escape(title)}", *(part for block in blocks for part in _parts(block))]) + "\n"


def _parts(block: Block) -> Iterator[str]:
    match block:
        case Heading(text):
            yield f"## {escape(text)}"
        case Paragraph(text, badge):
            yield f"**{badge}** {escape(text)}" if badge else escape(text)
        case Points(title, points, is_numbered):
            yield f"## {escape(title)}"
            items = []
            for number, (text, command) in enumerate(points, 1):
                mark = f"{number}. " if is_numbered else "- "
                items.append(mark + escape(text))
                if command:  # as indented code, which nothing in a path can close
                    items += ["", " " * (len(mark) + 4) + one_line(command), ""]
            yield "\n".join(items).rstrip()
        case Card(badge, title, fields):
            small = f" ({escape(block.small_type)})" if block.small_type else ""
            listed = (f"  - {name}: {escape(value)}" for name, value in fields)
            yield "\n".join([f"- **{badge}** {escape(title)}{small}", *listed])
        case Table(title, header, rows, remark):
            if title:
                yield f"## {escape(title)}"
            if rows:
                header = header or [""] * len(rows[0])
                yield "\n".join([_row(header), "|" + "---|" * len(header), *map(_row, rows)])
            if remark:
                yield escape(remark)


def _row(cells: Sequence[str]) -> str:
    return f"| {' | '.join(map(escape, cells))} |"
