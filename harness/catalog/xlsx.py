"""The visible sheets of an xlsx workbook, with each cell as the sheet shows it."""

import io
import posixpath
import re
import zlib
from collections.abc import Iterator
from pathlib import Path
from unicodedata import normalize
from xml.etree.ElementTree import Element, ParseError, iterparse
from zipfile import BadZipFile, ZipFile

from harness import files
from harness.records import InputError

MAX_UNPACKED_BYTES = 128 * 2**20
MAX_CELLS = 10_000_000  # blank ones included: a few far-flung cells pack small and unfold large
LITERAL = r'(?:"[^"]*"|\\.|_.|[ $₩€£])*'
NUMBER_FORMAT = re.compile(rf"({LITERAL})(General|G/표준|[#,0]+)(?:\.(0+))?({LITERAL})")


def read_workbook(path: Path) -> dict[str, list[tuple[int, list[str]]]]:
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
        codes = {f.get("numFmtId"): f.get("formatCode", "") for f in self.find("xl/styles.xml", "numFmt")}
        self.formats = [
            codes.get(style.get("numFmtId"), "") for styles in self.find("xl/styles.xml", "cellXfs") for style in styles
        ]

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

    def rows(self, part: str) -> list[tuple[int, list[str]]]:
        rows: dict[int, list[str]] = {}
        line = width = 0
        for element in self.find(part, "row", "mergeCell"):
            if element.tag == "mergeCell":
                _fill_down(rows, element.attrib["ref"])
                continue
            line = int(element.get("r", line + 1))
            if cells := self.cells(element):
                rows[line], width = cells, max(width, len(cells))
            if len(rows) * width > MAX_CELLS:
                raise InputError(
                    f"{self.path}:{line}: the sheet is over the limit of {MAX_CELLS:,} cells; "
                    "delete the columns that the catalog does not need"
                )
        return [(line, cells + [""] * (width - len(cells))) for line, cells in rows.items()]

    def cells(self, row: Element) -> list[str]:
        cells: list[str] = []
        column = -1
        for cell in row.findall("c"):
            column = _position(cell.attrib["r"])[0] if "r" in cell.attrib else column + 1
            if text := self.value(cell).strip():
                cells += [*[""] * (column - len(cells)), text]
        return cells

    def value(self, cell: Element) -> str:
        kind, stored = cell.get("t", "n"), cell.findtext("v")
        if not stored:
            return "".join(map(_text, cell.findall("is")))
        if kind == "s":
            return self.strings[int(stored)]
        if kind == "b":
            return "TRUE" if stored == "1" else "FALSE"
        if kind == "n":
            return _shown(float(stored), self.formats[int(cell.get("s", 0))] if self.formats else "")
        return normalize("NFC", stored)


def _text(string: Element) -> str:
    """A string's runs, without its phonetic guides."""
    text = string.findtext("t") or "".join(run.findtext("t", "") for run in string.findall("r"))
    return normalize("NFC", re.sub(r"_x(00[0-9A-F]{2})_", lambda code: chr(int(code[1], 16)), text))


def _shown(number: float, code: str) -> str:
    """A number with the zeros and the unit that its format adds (0042, 50매), and all of its digits."""
    digits = f"{number:.0f}" if number.is_integer() else f"{number:.15g}"
    if not (parts := NUMBER_FORMAT.fullmatch(code.partition(";")[0])):
        return digits
    before, width, places, after = parts.groups("")
    whole, _, fraction = digits.partition(".")
    digits = f"{whole.zfill(width.count('0'))}.{fraction.ljust(len(places), '0')}".rstrip(".")
    return re.sub(r'_.|["\\]', "", before + digits + after)


def _position(reference: str) -> tuple[int, int]:
    """The column (from 0) and the line of a cell such as B7."""
    letters = reference.rstrip("0123456789")
    column = 0
    for letter in letters[:3]:  # The last column is XFD.
        column = column * 26 + ord(letter) - ord("A") + 1
    return column - 1, int(reference[len(letters) :])


def _fill_down(rows: dict[int, list[str]], merged: str) -> None:
    """A cell merged over several rows, such as one name beside three sizes, belongs to each of them."""
    first, _, last = merged.partition(":")
    (column, top), (_, bottom) = _position(first), _position(last or first)
    if not (value := rows.get(top, [])[column : column + 1]):
        return
    for line in range(top + 1, bottom + 1):
        if line not in rows:
            return
        rows[line] += [""] * (column - len(rows[line]))
        rows[line][column : column + 1] = value
