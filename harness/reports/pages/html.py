"""A document as HTML, and the page around it: one file that can load nothing and run no script but its own."""

from binascii import b2a_base64
from collections.abc import Iterable, Iterator, Sequence
from hashlib import sha256
from pathlib import Path
from urllib.parse import quote

from harness.reports.document import Badge, Block, Card, Heading, Paragraph, Point, Points, Table, Term, escape, tone
from harness.reports.evidence import gist
from harness.reports.wording import language
from harness.version import __version__

HEAD = """<!doctype html>
<html lang="{lang}">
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
<div id="overview">
{body}</div>
<article class="panel" id="case" hidden></article>
</main>
<footer>harness {version}</footer>
"""


def page(title: str, subtitle: str, body: Iterable[str], data: Iterable[str], own_script: str) -> Iterator[str]:
    """`body` and `data` are HTML already. The body comes first, so that it shows while the data loads."""
    style, script = _source("page.css"), _source("base.js", "chat.js", own_script, "list.js")
    parts = {"style": style, "style_hash": _hash(style), "script_hash": _hash(script), "body": "".join(body)}
    yield HEAD.format(lang=language(), title=escape(title), subtitle=escape(subtitle), version=__version__, **parts)
    yield from data
    yield f"<script>{script}</script>\n</body>\n</html>\n"


def _source(*names: str) -> str:
    return "\n".join(Path(__file__).with_name(name).read_text("utf-8") for name in names)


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
        case Points(title, points, is_numbered):
            tag = "ol" if is_numbered else "ul"
            return panel(title, f"<{tag}>{''.join(map(_point, points))}</{tag}>", "points")
        case Card():
            return _card(block)
        case Table(title, header, rows, note):
            return panel(title, (_table(header, rows) if rows else "") + remark(note))


def _point(point: Point) -> str:
    command = f"<code>{escape(point.command)}</code>" if point.command else ""
    return f"<li>{escape(point.text)}{command}</li>"


def _card(card: Card) -> str:
    """Only its gist: the link opens the rest."""
    shown = "".join(f'<p class="{_key(name)}">{escape(text)}</p>' for name, text in gist(card).fields)
    heading = f"{badge(card.badge)} {link(_address(card.case, card.repeat), card.title)}"
    return f'<article class="card"><h3>{heading}</h3><small>{escape(card.small_type)}</small>{shown}</article>\n'


def _address(case: str, repeat: int = 1) -> str:
    address = f"#case={quote(case, safe='', errors='replace')}"
    return f"{address}&repeat={repeat}" if repeat > 1 else address


def _key(text: str) -> str:
    return text.key if isinstance(text, Term) else text


def _table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    if not header and len(rows[0]) == 2:
        return f"<dl>{''.join(f'<dt>{escape(name)}</dt><dd>{escape(text)}</dd>' for name, text in rows if text)}</dl>"
    head = "".join(f'<th scope="col">{escape(name)}</th>' for name in header)
    names = header or [""] * len(rows[0])
    body = "".join(f"<tr>{''.join(map(_cell, row, names))}</tr>\n" for row in rows)
    return f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>"


def _cell(text: str, column: str) -> str:
    """On a phone the cells of a row are stacked, each after the name of its column."""
    shown = link(_address(text), text) if _key(column) == "case" else escape(text)
    return f'<td data-column="{escape(column)}">{badge(text) if isinstance(text, Badge) else shown}</td>'


def panel(title: str, inner: str, style: str = "") -> str:
    heading = f"<h2>{escape(title)}</h2>" if title else ""
    return f'<section class="panel {style}">{heading}{inner}</section>\n'


def remark(text: str) -> str:
    return f'<p class="remark">{escape(text)}</p>\n' if text else ""


def link(address: str, text: str) -> str:
    return f'<a href="{escape(address)}">{escape(text)}</a>'


def badge(text: str) -> str:
    """Its key is its class, which gives it its colour."""
    return f'<span class="badge {tone(text)} {escape(_key(text).lower())}">{escape(text)}</span>'
