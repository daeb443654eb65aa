"""The visible sheets of an xlsx workbook, with each cell as the sheet shows it."""

import io
import posixpath
import re
import zlib
from collections.abc import Iterator
from datetime import datetime, timedelta
from pathlib import Path
from unicodedata import normalize
from xml.etree.ElementTree import Element, ParseError, iterparse
from zipfile import BadZipFile, ZipFile

from harness import files
from harness.catalog.cells import Position, Rows, UnreadableCell, mark_merged
from harness.catalog.number_formats import BUILT_IN, EPOCH_1900, EPOCH_1904, UnknownFormatError, show_number, show_text
from harness.records import InputError

MAX_UNPACKED_BYTES = 128 * 2**20
MAX_CELLS = 10_000_000  # blank ones included: a few far-flung cells pack small and unfold large


def read_workbook(path: Path) -> dict[str, Rows]:
    try:
        with ZipFile(io.BytesIO(files.read_bytes(path))) as archive:
            book = Workbook(path, archive)
            return {name: book.rows(part) for name, part in book.sheets()}
    except (BadZipFile, ParseError, zlib.error, LookupError, ValueError, EOFError, RuntimeError):
        raise InputError(
            f"{path}: not a readable xlsx workbook (damaged, protected by a password, or another format "
            "under that name); save it again as xlsx or CSV"
        ) from None


class Workbook:
    def __init__(self, path: Path, archive: ZipFile) -> None:
        self.path, self.archive = path, archive
        parts = [part for part in archive.infolist() if part.filename.endswith((".xml", ".rels"))]
        self.parts = {part.filename for part in parts}
        if sum(part.file_size for part in parts) > MAX_UNPACKED_BYTES:
            raise InputError(
                f"{path}: unpacked, the workbook is over the limit of {MAX_UNPACKED_BYTES >> 20} MB; "
                "save the catalog's sheet as CSV"
            )
        self.strings = [_text(string) for string in self.find("xl/sharedStrings.xml", "si")]
        own_codes: dict[str, str] = {}
        for number_format in self.find("xl/styles.xml", "numFmt"):  # Conditional formats come last, and reuse ids.
            own_codes.setdefault(number_format.attrib["numFmtId"], number_format.get("formatCode", ""))
        self.codes = BUILT_IN | own_codes
        self.format_ids = [style.get("numFmtId", "0") for xfs in self.find("xl/styles.xml", "cellXfs") for style in xfs]
        options = self.find("xl/workbook.xml", "workbookPr")
        self.epoch = EPOCH_1904 if any(option.get("date1904") in ("1", "true") for option in options) else EPOCH_1900

    def find(self, part: str, *tags: str) -> Iterator[Element]:
        """A part's elements with these tags, one at a time, so that no sheet is ever whole in memory."""
        if part not in self.parts:
            return
        with self.archive.open(part) as file:
            for _, element in iterparse(file):
                element.tag = element.tag.rpartition("}")[2]
                if element.tag in tags:
                    yield element
                    element.clear()

    def sheets(self) -> Iterator[tuple[str, str]]:
        """The name and the part of each visible sheet."""
        links = self.find("xl/_rels/workbook.xml.rels", "Relationship")
        targets = {link.get("Id"): posixpath.join("/xl", link.attrib["Target"])[1:] for link in links}
        for sheet in self.find("xl/workbook.xml", "sheet"):
            fields = {name.rpartition("}")[2]: value for name, value in sheet.items()}
            if fields.get("state", "visible") == "visible":
                yield normalize("NFC", fields["name"]), targets[fields["id"]]

    def rows(self, part: str) -> Rows:
        found: dict[int, list[str]] = {}
        merges = []
        line = width = 0
        for element in self.find(part, "row", "mergeCell"):
            if element.tag == "mergeCell":
                first, _, last = element.attrib["ref"].partition(":")
                merges.append((_position(first), _position(last or first)))
                continue
            line = int(element.get("r", line + 1))
            if cells := self.cells(element, line):
                found[line], width = cells, max(width, len(cells))
            self.check_size(len(found) * width, line)
        rows = [(line, found[line] + [""] * (width - len(found[line]))) for line in sorted(found)]
        covered = 0
        for corners in merges:
            covered += mark_merged(rows, *corners)
            self.check_size(covered, line)
        return rows

    def check_size(self, cells: int, line: int) -> None:
        if cells > MAX_CELLS:
            raise InputError(
                f"{self.path}:{line}: the sheet is over the limit of {MAX_CELLS:,} cells; "
                "delete the columns that the catalog does not need"
            )

    def cells(self, row: Element, line: int) -> list[str]:
        cells: list[str] = []
        column = -1
        for cell in row.findall("c"):
            column = _position(cell.attrib["r"])[0] if "r" in cell.attrib else column + 1
            if text := self.shown(cell, (column, line)):
                cells += [""] * (column - len(cells)) + [text]
        return cells

    def shown(self, cell: Element, position: Position) -> str:
        value = self.value(cell)
        if value == "":
            return ""
        if cell.get("t") == "e":
            problem = f"the cell {_reference(position)} holds the error {value}; mend its formula, or type the value in"
            return UnreadableCell(str(value), problem)
        format_id = self.format_ids[int(cell.get("s", 0))] if self.format_ids else "0"
        code = self.codes.get(format_id)
        if isinstance(value, str) and code in (None, "General"):
            return value.strip()
        try:
            if code is None:
                raise UnknownFormatError
            shown = show_text(value, code) if isinstance(value, str) else show_number(value, code, self.epoch)
        except UnknownFormatError:
            name = f"the number format {code[:60]}" if code else f"the regional number format {format_id}"
            problem = f"the cell {_reference(position)} has {name}, which cannot be read; save the sheet as CSV"
            return UnreadableCell(value if isinstance(value, str) else f"{value:.15g}", problem)
        return shown.strip()

    def value(self, cell: Element) -> str | float:
        kind, stored = cell.get("t", "n"), cell.findtext("v")
        if not stored:
            return "".join(map(_text, cell.findall("is")))
        if kind == "s":
            return self.strings[int(stored)]
        if kind == "b":
            return "TRUE" if stored == "1" else "FALSE"
        if kind == "d" and "-" in stored:
            return (datetime.fromisoformat(stored).replace(tzinfo=None) - self.epoch) / timedelta(days=1)
        return float(stored) if kind == "n" else normalize("NFC", stored)


def _text(string: Element) -> str:
    """A string's runs, without its phonetic guides."""
    text = string.findtext("t") or "".join(run.findtext("t", "") for run in string.findall("r"))
    return normalize("NFC", re.sub(r"_x(00[0-9A-F]{2})_", lambda code: chr(int(code[1], 16)), text))


def _position(reference: str) -> Position:
    """The column (from 0) and the line of a cell such as B7."""
    letters = reference.rstrip("0123456789")
    column = 0
    for letter in letters[:3]:  # The last column is XFD.
        column = column * 26 + ord(letter) - ord("A") + 1
    return column - 1, int(reference[len(letters) :])


def _reference(position: Position) -> str:
    column, line = position
    letters = ""
    while column >= 0:
        letters = chr(ord("A") + column % 26) + letters
        column = column // 26 - 1
    return f"{letters}{line}"
