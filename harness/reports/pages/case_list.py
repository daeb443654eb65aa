"""The frame of a page's list of cases, and the addresses that lead into it. `list.js` fills it."""

from collections.abc import Iterable, Mapping
from urllib.parse import quote

from harness.reports.document import escape, printable
from harness.reports.pages.html import remark
from harness.reports.wording import say


def render(title: str, filters: Iterable[str], remarks: Iterable[str]) -> str:
    hint = escape(say("page_search"))
    return (
        f'<section class="panel" id="cases" tabindex="-1"><h2>{escape(title)}</h2>{"".join(map(remark, remarks))}'
        f'<noscript>{remark(say("page_needs_script"))}</noscript>\n<form id="filters" autocomplete="off">'
        f'{"".join(filters)}<label class="search">{hint}<input type="search" name="search"></label></form>\n'
        f'<p class="tally"><span id="count" role="status"></span> '
        f'<a id="clear" href="#cases" hidden>{escape(say("page_clear"))}</a></p><ol id="rows"></ol>'
        f'<button id="more" hidden>{escape(say("page_more"))}</button></section>\n'
    )


def choice(name: str, title: str, options: Mapping[str, str]) -> str:
    """One filter, if there is anything to choose. `options` has the text for each value."""
    listed = {"": say("page_any"), **options}.items()
    inner = "".join(f'<option value="{escape(value)}">{escape(text)}</option>' for value, text in listed)
    return f'<label>{escape(title)}<select name="{name}">{inner}</select></label>' if options else ""


def filtered(name: str, value: str) -> str:
    return f"#{name}={quote(printable(value), safe='')}"
