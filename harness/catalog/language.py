"""What the harness knows of each language: the files in `languages/`, and how text is cut into atoms.

A file has `[role]` headings over lines of `word, word`, or of `meaning = word, word`.
"""

import re
from functools import cache, lru_cache
from pathlib import Path

Roles = dict[str, str]  # each role that a word can play, and what it means there

VARIANTS = ("colour", "grade", "origin")  # the roles whose words have synonyms
FULL_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}  # to ASCII, for `str.translate`
_SAME_CHARACTER = FULL_WIDTH | str.maketrans("*＊’‘“”″–—。、İ", '××\'\'"""--.,i')
_IRREGULAR = {"&": "and", "×": "x", "knives": "knife", "mice": "mouse"}
_IRREGULAR |= {f"{start}ves": f"{start}f" for start in ("cal", "hal", "lea", "loa", "scar", "shel")}
_FRACTIONS = {"½": 0.5, "¼": 0.25, "¾": 0.75}
ATOM = re.compile(
    r"(?<![a-z\d])(?:[a-wyz][a-z]?\d{1,9}(?![.,]?\d)|\dxl\b)"  # a code, such as a4
    r"|0,\d{1,3}(?!\d)"  # Only after a zero is a comma surely a decimal one.
    r"|\d{1,3}(?:,\d{3}){1,3}(?!\d)|\d{1,2}/\d{1,2}(?!\d)|\d{0,9}[½¼¾]|\d{1,18}(?:\.\d{1,9})?"
    r"|(?<![\w.])\.\d{1,9}"
    r"|(?<=\d)[a-z]{1,2}(?=x\d)"  # the mm of 48mmx50m
    r"|[가-힣]{1,40}|[^\W\d_가-힣]{1,40}(?:'[a-z]{1,5})?|~(?=\d)|[^\s~]"
)


def fold(text: str) -> str:
    """One spelling for letter case and typography, character for character."""
    return (text.replace("*", "×") if text.isascii() else text.translate(_SAME_CHARACTER)).lower()


def is_hangul(atom: str) -> bool:
    return "가" <= atom[:1] <= "힣"


@lru_cache(maxsize=20_000)
def stem(word: str) -> str:
    """One form for an English singular and its plural. It need not be a word."""
    word = _IRREGULAR.get(word) or word.removesuffix("'s")
    if len(word) < 4 or not word.isascii():
        return word
    if word.endswith(("ies", "ie")) and len(word) > 4:
        return word[: word.rindex("ie")] + "y"
    if word.endswith(("xes", "ches", "shes", "sses", "oes")):
        return word[:-2]
    if word.endswith(("che", "oe")):
        return word[:-1]
    return word if word.endswith("ss") else word.removesuffix("s")


@lru_cache(maxsize=256)
def figure(atom: str) -> float | None:
    """The value of an atom that is written in digits."""
    if atom[-1] in _FRACTIONS and (atom[:-1].isdecimal() or len(atom) == 1):
        return int(atom[:-1] or 0) + _FRACTIONS[atom[-1]]
    if not (atom[-1].isdecimal() and (atom[0].isdecimal() or atom[0] == ".")):
        return None
    if atom.startswith("0,") and atom.count(",") == 1:
        return float(atom.replace(",", "."))
    above, _, below = atom.replace(",", "").partition("/")
    return float(above) / (float(below or 1) or 1)


def is_fraction(atom: str) -> bool:
    return "." not in atom and 0 < (figure(atom) or 0) < 1


@cache
def vocabulary() -> dict[str, Roles]:
    """Every word and phrase of every language. Customers mix them in one message."""
    words: dict[str, Roles] = {}
    for path in sorted(Path(__file__).with_name("languages").glob("*.txt")):
        role = ""
        for line in path.read_text("utf-8").splitlines():
            if line.startswith("["):
                role = line.strip("[]")
            elif line and not line.startswith("# "):
                meaning, _, listed = line.rpartition(" = ")
                for word in listed.split(", "):
                    words.setdefault(word, {})[role] = meaning
    return words


@lru_cache(maxsize=4096)
def roles_of(word: str) -> Roles:
    words = vocabulary()
    return words.get(word) or words.get(stem(word)) or {}


@lru_cache(maxsize=4096)
def synonyms(word: str) -> list[str]:
    """All the words for a colour, a grade of size or an origin, in any language; none for any other word."""
    return _synonyms().get(_variant(roles_of(word)), [])


def _variant(roles: Roles) -> str:
    return next(filter(None, map(roles.get, VARIANTS)), "")


@cache
def _synonyms() -> dict[str, list[str]]:
    groups: dict[str, list[str]] = {}
    for word, roles in vocabulary().items():
        if not roles.keys().isdisjoint(VARIANTS) and (meaning := _variant(roles)):
            groups.setdefault(meaning, []).append(word)
    return groups
