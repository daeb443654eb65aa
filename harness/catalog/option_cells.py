"""The ways in which platforms write a product's options."""

import re
from collections.abc import Callable

OptionValues = list[tuple[str, list[str]]]  # each option's name, with its values


class OptionSyntaxError(Exception):
    """The message says how the options should be written."""


def _in_columns(name: str, value: str) -> OptionValues:
    r"""One value, with its name in another column. A comma may be written \,."""
    return [(name, [value.replace("\\,", ",")])]


def _labelled(_: str, text: str) -> OptionValues:
    """Size: 0,5 l,Colour: Gold"""
    pairs = [part.split(": ", 1) for part in re.split(r",(?=[^,:]+: )", text)]
    return [(pair[0] if len(pair) > 1 else "", [pair[-1]]) for pair in pairs]


def _in_braces(_: str, text: str) -> OptionValues:
    """색상{회색|분홍}//규격{소형|대형}"""
    options = []
    for part in re.split(r"(?<=\})\s*//", text):
        name, brace, values = part.partition("{")
        if not (brace and values.endswith("}")):
            raise OptionSyntaxError("write them as 색상{회색|분홍}//규격{소형|대형}")
        options.append((name, values[:-1].split("|")))
    return options


def _on_lines(names: str, values: str) -> OptionValues:
    """A name on each line of one cell, and its values, split by commas, on the same line of another."""
    name_lines, value_lines = ([line for line in cell.splitlines() if line.strip()] for cell in (names, values))
    if len(name_lines) != len(value_lines):
        raise OptionSyntaxError("give each option's name one line of values")
    # The comma of 1,000개 splits nothing.
    return [(name, re.split(r"(?<!\d),|,(?!000)", line)) for name, line in zip(name_lines, value_lines, strict=True)]


SYNTAXES: dict[str, Callable[[str, str], OptionValues]] = {
    "columns": _in_columns,
    "labelled": _labelled,
    "braces": _in_braces,
    "lines": _on_lines,
}
