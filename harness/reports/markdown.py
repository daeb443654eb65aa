"""A document as Markdown, fit for a CI summary."""

import re
from collections.abc import Iterable, Iterator, Sequence

from harness.reports.document import Block, Card, Heading, Paragraph, Table, one_line

ENTITIES = {"<": "&lt;", ">": "&gt;", "&": "&amp;"}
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
        case Card(badge, title, fields):
            listed = (f"  - {name}: {escape(value)}" for name, value in fields)
            yield "\n".join([f"- **{badge}** {escape(title)}", *listed])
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
