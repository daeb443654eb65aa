"""An order as a person writes it: a row of a sheet for each line, or `TAPE-60 2; ask AIR-30|AIR-50 1`."""

import re
from collections.abc import Hashable, Iterator, Mapping
from contextlib import suppress
from itertools import chain
from operator import or_
from unicodedata import normalize

from harness.catalog.headers import SYNONYMS
from harness.catalog.items import Catalog
from harness.catalog.sku_cells import SkuCells
from harness.records import Case, Facts, InputError, Json
from harness.tasks.base import AnyTask, Auditing
from harness.tasks.form import Form, Row
from harness.tasks.orders.entry import LINE_FIELDS, parse_entry
from harness.tasks.orders.option_field import OptionField
from harness.tasks.orders.order import INTENTS, Line, as_quantity

KOREAN = {
    **{"주문": "order", "변경": "change", "취소": "cancel", "문의": "inquiry", "기타": "other"},
    **{"확정": "confirm", "질문": "ask", "확인필요": "ask", "되묻기": "ask"},
}


class OrderForm(Form):
    columns: Mapping[str, str] = {
        "intent": "의도 유형 구분",
        "sku": f"{SYNONYMS['sku'][0]} code 코드",
        "product": "",
        "quantity": "qty 수량 주문수량",
        "unit": "units uom 단위",
        "verdict": "판정 판단",
        "candidates": "후보",
        "quote": "text 인용",
    }
    worded = ("quote",)
    aids = ("product",)
    example = 'such as "SKU-1 2 box; ask SKU-2|SKU-3 5" or "inquiry", or the entry as JSON'

    def __init__(self, task: AnyTask, options: OptionField) -> None:
        super().__init__(task)
        self.options = options
        self.skus = SkuCells(task.suite.catalog or Catalog({}, ()))
        if options.in_use or (options.path and not task.suite.key):  # A new suite has yet to use any.
            self.columns = {**self.columns, "options": "option modifiers 옵션"}

    def to_rows(self, entry: Json) -> list[Row]:
        order = self.task.parse(entry)
        rows = [_cells(line) | {"product": self.skus.names([line.sku, *line.candidates])} for line in order.lines]
        return [{"intent": "+".join(order.intents), **cells} for cells in rows or [{}]]

    def is_unsure(self, entry: Json) -> bool:
        return not all(line.confirmed for line in self.task.parse(entry).lines)

    def doubts(self, entry: Json) -> list[Facts]:
        asks = [line for line in self.task.parse(entry).lines if not line.confirmed]
        return [Facts("asks_without_a_choice")] if any(len(line.candidates) < 2 for line in asks) else []

    def mend(self, row: Row) -> tuple[Row, list[str]]:
        row, notes = dict(row), []
        product = row.pop("product", "")
        for column in ("sku", "candidates"):
            if (cell := row.get(column)) and (sku := self.skus.recover(cell, product)) != cell:
                row[column] = sku
                notes.append(f'the SKU "{cell}" was read as {sku}, which a spreadsheet writes so')
        if (sku := row.get("sku", "")) and self.skus.is_other(product, sku):
            notes.append(f'{sku} is "{self.skus.names([sku])}", not "{product}"; only the SKU counts')
        return row, notes

    def from_rows(self, rows: list[Row]) -> Json:
        """A sheet with no intent or verdict column lists confirmed orders. A blank cell is never taken for one."""
        written = (word for row in rows for word in _split(row.get("intent", "order"), "+,/|"))
        intents = list(dict.fromkeys(map(_english, written)))
        if not intents:
            raise InputError(f"the intent is blank; use one of: {', '.join(INTENTS)}")
        lines = [_line(row) for row in rows if any(cell for name, cell in row.items() if name != "intent")]
        if "order" in intents and not lines:
            raise InputError("an order needs a line; give its sku and quantity, or the verdict ask")
        return self.options.renamed({"intent": intents if len(intents) > 1 else intents[0], "lines": lines})

    def from_words(self, text: str) -> Json:
        return self.from_rows([self._row(part) for part in _split(text, ";\n")])

    def _row(self, part: str) -> Row:
        """An intent, or `[ask] SKU [QUANTITY [UNIT]]` and [its options]. A SKU may hold spaces or be a number."""
        if _english(part) in INTENTS:
            return {"intent": part}
        options = ""
        if self.options.in_use and (found := re.fullmatch(r"(.+)\[([^][]*)\]", part)):
            part, options = found[1], found[2].replace(",", "|")
        words = [word for word in part.split() if word not in ("x", "×")] or [part]
        asks = _english(words[0]) == "ask"
        words = words[asks:]
        at = max((at for at in range(1, len(words)) if as_quantity(words[at]) is not None), default=len(words))
        sku, quantity, unit = (" ".join(some) for some in (words[:at], words[at : at + 1], words[at + 1 :]))
        if not (asks or quantity):
            raise InputError(f'"{part}" has no quantity; write the answer {self.example}')
        return {
            "verdict": "ask" if asks else "confirm",
            "sku": sku,
            "quantity": quantity,
            "unit": unit,
            "options": options,
        }

    def merge(self, old: Json, new: Json, case: Case) -> Json:
        """A line that survives keeps what still holds of it. Its quote does, unless the audit objects to that."""
        pairs = list(_paired(old, new, self.options))
        lines = [self._revised(earlier, line) for earlier, line in pairs]
        quotes = [{"text": earlier["text"]} if earlier.get("text") else {} for earlier, _ in pairs]
        plain, quoted = (old | new | {"lines": some} for some in (lines, [*map(or_, quotes, lines)]))
        return quoted if any(quotes) and self._objections(case, quoted) <= self._objections(case, plain) else plain

    def _revised(self, old: Json, new: Json) -> Json:
        """`new` with the user's own fields, and with the old unit unless that would alter the amount."""
        rest = self.options.take(old)[1]
        line = {field: value for field, value in rest.items() if field not in LINE_FIELDS} | new
        with_unit = {"unit": old["unit"]} | line if old.get("unit") and line["verdict"] == "confirm" else line
        return with_unit if self._meaning(with_unit) == self._meaning(line) else line

    def _objections(self, case: Case, entry: Json) -> set[str]:
        if not isinstance(self.task, Auditing):
            return set()
        return {finding.kind for finding in self.task.audit(case, self.task.parse(entry)).findings}

    def _meaning(self, line: Json) -> Hashable:
        return self.task.meaning(self.task.parse({"intent": "order", "lines": [line]}))


def _paired(old: Json, new: Json, options: OptionField) -> Iterator[tuple[Json, Json]]:
    """Each new line after the old one that has its quote or else one of its items; after {} if there is none."""
    free: list[Json] = []
    with suppress(InputError):  # A proposed entry may be malformed.
        free += old["lines"] if parse_entry(old, options, restates=True).lines else ()
    for line in new.get("lines") or ():
        quoted = (other for other in free if line.get("text") and line["text"] == other.get("text"))
        if earlier := next(chain(quoted, (other for other in free if _skus(other) & _skus(line))), {}):
            free.remove(earlier)
        yield earlier, line


def _skus(line: Json) -> set[str]:
    return {str(sku) for sku in (line.get("sku"), *(line.get("candidates") or ())) if sku}


def _split(text: str, separators: str) -> list[str]:
    return [part.strip() for part in re.split(f"[{separators}]", text) if part.strip()]


def _english(word: str) -> str:
    return KOREAN.get(word.replace(" ", ""), word.lower())


def _cells(line: Line) -> Row:
    cells = {name: str(value) for name, value in line.to_json().items()}
    return cells | {"candidates": "|".join(line.candidates), "quote": line.text, "options": "|".join(line.options)}


def _quantity(cell: str, unit: str) -> float | str:
    """Blank and zero are left for the parser, which knows whether the line needs an amount."""
    is_shifted = cell.isdecimal() and unit.isdecimal()  # by a comma with no quotes around it
    cell = f"{cell},{unit}" if is_shifted else normalize("NFKC", cell)
    if not cell or (as_quantity(cell) is not None and not is_shifted):
        return as_quantity(cell) or cell
    if re.fullmatch(r"\d+,\d+", cell):
        raise InputError(f'the quantity "{cell}" has a decimal comma; write {cell.replace(",", ".")}')
    raise InputError(f'the quantity "{cell[:40]}" is no plain number; write one such as 2.5, and its unit apart')


def _line(row: Row) -> Json:
    verdict, sku, quantity = _english(row.get("verdict", "confirm")), row.get("sku", ""), row.get("quantity", "")
    asks, unit = verdict == "ask", row.get("unit", "")
    line = {
        "text": row.get("quote", ""),
        "verdict": verdict,
        "sku": "" if asks else sku,
        "candidates": list(dict.fromkeys(_split(f"{row.get('candidates', '')}|{sku}", "|"))) if asks else [],
        "quantity": _quantity(quantity, unit),
        "unit": unit,
        "options": _split(row.get("options", ""), "|"),
    }
    return {name: value for name, value in line.items() if value}
