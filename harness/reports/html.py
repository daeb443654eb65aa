"""A document as HTML, and the page around it: one file that can load nothing and run no script but its own."""

from binascii import b2a_base64
from collections.abc import Iterable, Iterator, Sequence
from hashlib import sha256
from pathlib import Path

from harness.reports.document import Badge, Block, Card, Heading, Paragraph, Points, Table, escape, tone
from harness.version import __version__

HEAD = """<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src '{style_hash}'; \
script-src '{script_hash}'; base-uri 'none'; form-action 'none'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title>
<style>{style}</style>
</head>
<body>
<header><h1>{title}</h1><p>{subtitle}</p></header>
<main>
"""


def page(title: str, subtitle: str, body: Iterable[str]) -> Iterator[str]:
    """`body` is HTML already."""
    style, script = (Path(__file__).with_name(name).read_text("utf-8") for name in ("page.css", "page.js"))
    hashes = {"style_hash": _hash(style), "script_hash": _hash(script)}
    yield HEAD.format(title=escape(title), subtitle=escape(subtitle), style=style, **hashes)
    yield from body
    yield f"</main>\n<footer>harness {__version__}</footer>\n<script>{script}</script>\n</body>\n</html>\n"


def _hash(source: str) -> str:
    return "sha256-" + b2a_base64(sha256(source.encode()).digest(), newline=False).decode()


def render(blocks: Iterable[Block]) -> str:
    return "".join(map(_block, blocks))


def _block(block: Block) -> str:
    match block:
        case Heading(text):
            return f"<h2>{escape(text)}</h2>\n"
        case Paragraph(text, ""):
            return remark(text)
        case Paragraph(text, word):
            return f'<div class="verdict {tone(word)}"><strong>{escape(word)}</strong><p>{escape(text)}</p></div>\n'
        case Card(word, title, listed, case):  # Only its gist: the link opens the rest.
            link = f'<a href="#cases" data-case="{escape(case)}">{escape(title)}</a>'
            gist = (f'<p class="{name}">{escape(text)}</p>' for name, text in listed if name in ("message", "reason"))
            return f'<article class="card"><h3>{badge(word)} {link}</h3>{"".join(gist)}</article>\n'
        case Points(title, points):
            items = (f"<li>{escape(text)} <code>{escape(command)}</code></li>" for text, command in points)
            return panel(title, f"<ul>{''.join(items)}</ul>")
        case Table(title, header, rows, note):
            return panel(title, (_table(header, rows) if rows else "") + remark(note))


def _table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    if not header and len(rows[0]) == 2:
        return fields((name, value) for name, value in rows)
    head = "".join(f'<th scope="col">{escape(name)}</th>' for name in header)
    cells = ("".join(f"<td>{badge(c) if isinstance(c, Badge) else escape(c)}</td>" for c in row) for row in rows)
    body = "".join(f"<tr>{row}</tr>\n" for row in cells)
    return f'<div class="scroll" tabindex="0"><table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table></div>'


def panel(title: str, inner: str) -> str:
    return f'<section class="panel">{f"<h2>{escape(title)}</h2>" if title else ""}{inner}</section>\n'


def remark(text: str) -> str:
    return f'<p class="remark">{escape(text)}</p>\n' if text else ""


def badge(text: str) -> str:
    """Its first word is its class, which gives it its colour."""
    return f'<span class="badge {escape(text.partition(" ")[0])}">{escape(text)}</span>'


def fields(named: Iterable[tuple[str, str]]) -> str:
    return f"<dl>{''.join(f'<dt>{escape(name)}</dt><dd>{escape(text)}</dd>' for name, text in named if text)}</dl>"
