"""A catalog's options, such as "oat milk" or "no onion": their table, and one spelling for each."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple
from unicodedata import normalize

from harness.catalog.language import fold, roles_of, stem
from harness.files import write_text
from harness.records import InputError

HEADERS = {
    "option": ("option", "options", "name", "옵션", "옵션명"),
    "group": ("group", "그룹", "옵션그룹"),
    "aliases": ("aliases", "alias", "별칭"),
    "default": ("default", "기본", "기본값"),
}
HEADINGS = ("option", "modifier", "extra", "add", "addon", "topping", "with", "style", "type", "옵션", "추가", "토핑")
YES = ("y", "yes", "true", "1", "x", "o", "✓", "예", "네", "기본")
NO = ("", "n", "no", "false", "0", "아니오", "아니요")


class Option(NamedTuple):
    name: str
    group: str = ""  # at most one of a group on a line
    aliases: tuple[str, ...] = ()
    is_default: bool = False  # as good as unsaid


def spelling(text: str) -> str:
    """The same for two texts that differ only in case and spacing."""
    return "".join(fold(normalize("NFC", text)).split())


def _only_files(name: str, option: Option) -> bool:
    """Whether a field's name only says what sort of option it holds, as "milk", "temp" and "extras" do."""
    name = stem(spelling(name).replace("_", ""))
    return name in HEADINGS or name in spelling(option.name) or (len(name) > 2 and name in spelling(option.group))


class OptionTable:
    """With no table, options compare as text."""

    def __init__(self, options: Iterable[Option] = ()) -> None:
        self.listed = tuple(options)
        self._by_spelling = {spelling(name): one for one in self.listed for name in (*one.aliases, one.name)}

    def find(self, text: str) -> Option | None:
        return self._by_spelling.get(spelling(text))

    def read(self, written: Any) -> tuple[str, ...] | None:
        """A list of texts or an object, as a line's options. None if it is neither."""
        if isinstance(written, dict):
            settings = [
                (name, one)
                for name, value in written.items()
                for one in (value if isinstance(value, list) else [value])
            ]
            if any(isinstance(value, dict | list) for _, value in settings):
                return None
            written = [self._setting(name, value) for name, value in settings]
        if not isinstance(written, list) or not all(isinstance(text, str) for text in written):
            return None
        return tuple(dict.fromkeys(normalize("NFC", " ".join(text.split())) for text in written if text.strip()))

    def _setting(self, name: str, value: object) -> str:
        """{"milk": "oat"} is the option "oat milk" where the table has that, and {"iced": true} is "iced"."""
        if type(value) in (int, float) and value in (0, 1) and self.find(name):
            value = bool(value)
        if value is None or value == "":
            return ""
        if value is True:
            return name
        if value is False:
            return "" if self.find(name) and not self.find(f"no {name}") else f"no {name}"
        text = value if isinstance(value, str) else f"{value:g}"
        listed = self.find(f"{text} {name}") or self.find(f"{name} {text}")
        if not listed and (alone := self.find(text)) and _only_files(name, alone):
            listed = alone
        return listed.name if listed else f"{name}: {text}"

    def is_doubtful(self, option: str) -> bool:
        """Whether it is a listed option under a name that may turn it round, as in {"remove": "sugar"}."""
        name, _, value = option.partition(": ")
        return bool(self.find(value)) and not self.find(option) and "negation" not in roles_of(fold(name))

    def plain(self, options: Iterable[str]) -> tuple[str, ...]:
        """In order and by the table's names. A default is left out, unless it contradicts another of its group."""
        found = [self.find(text) or Option(text) for text in options]
        chosen = {one.group for one in found if one.group and not one.is_default}
        names = {spelling(one.name): one.name for one in found if not one.is_default or one.group in chosen}
        return tuple(names[key] for key in sorted(names))

    def identity(self, options: tuple[str, ...]) -> frozenset[str]:
        """Equal for two lines exactly when their options ship the same."""
        return frozenset(map(spelling, self.plain(options)) if options else ())

    def clash(self, options: Iterable[str]) -> list[str]:
        """Two options of one group, if there are any."""
        groups: dict[str, list[str]] = {}
        for one in dict.fromkeys(filter(None, map(self.find, options))):
            if one.group:
                groups.setdefault(one.group, []).append(one.name)
        return next((names for names in groups.values() if len(names) > 1), [])

    @property
    def rows(self) -> list[list[str]]:
        listed = ([one.name, one.group, "|".join(one.aliases), "yes" if one.is_default else ""] for one in self.listed)
        return [list(HEADERS), *listed]


NO_OPTIONS = OptionTable()


def load_options(path: Path, encoding: str | None) -> OptionTable:
    from harness.catalog.table import read_table, split_aliases

    table = read_table(path, encoding)
    headed = (at for at, (_, cells) in enumerate(table) if any(spelling(cell) in HEADERS["option"] for cell in cells))
    if (start := next(headed, None)) is None:
        raise InputError(f'{path}: no column is headed "option"; the header is {", ".join(HEADERS)}')
    header = [next((name for name in HEADERS if spelling(cell) in HEADERS[name]), "") for cell in table[start][1]]
    options, problems, owners = list[Option](), [], dict[str, int]()
    for line, cells in table[start + 1 :]:
        row = dict(zip(header, (" ".join(cell.split()) for cell in cells), strict=False))
        aliases = split_aliases(row.get("aliases", ""))
        name, default = row.get("option", ""), row.get("default", "").casefold()
        if not name:
            problems.append(f"{path}:{line}: the row names no option; fill it in, or delete the row")
        if default not in (*YES, *NO):
            problems.append(f'{path}:{line}: "default" cannot be "{default}"; write yes, or leave it blank')
        for text in filter(None, (name, *aliases)):
            if (first := owners.setdefault(spelling(text), line)) != line:
                problems.append(f'{path}:{line}: "{text}" is also on line {first}; give each option its own names')
        group = row.get("group", "").casefold()
        if group and default in YES and any(one.is_default and one.group == group for one in options):
            problems.append(f'{path}:{line}: the group "{group}" has a default already; keep one')
        options.append(Option(name, group, aliases, default in YES))
    if problems:
        raise InputError(*problems)
    return OptionTable(options)


def save_options(options: OptionTable, path: Path) -> None:
    import csv
    import io

    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(options.rows)
    write_text(path, [text.getvalue()])
