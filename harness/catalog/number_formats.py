"""What a spreadsheet shows for a value under a number format (ECMA-376 part 1, 18.8.30 and 18.8.31)."""

import operator
import re
from collections.abc import Iterator
from datetime import datetime, timedelta
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

# The formats that a workbook names by number alone. Dates 14 and 22 follow the reader's computer, so they are ISO here.
BUILT_IN = {
    "0": "General",
    "1": "0",
    "2": "0.00",
    "3": "#,##0",
    "4": "#,##0.00",
    "9": "0%",
    "10": "0.00%",
    "11": "0.00E+00",
    "12": "# ?/?",
    "13": "# ??/??",
    "14": "yyyy-mm-dd",
    "15": "d-mmm-yy",
    "16": "d-mmm",
    "17": "mmm-yy",
    "18": "h:mm AM/PM",
    "19": "h:mm:ss AM/PM",
    "20": "h:mm",
    "21": "h:mm:ss",
    "22": "yyyy-mm-dd h:mm",
    "37": "#,##0;(#,##0)",
    "38": "#,##0;(#,##0)",
    "39": "#,##0.00;(#,##0.00)",
    "40": "#,##0.00;(#,##0.00)",
    "41": '#,##0;(#,##0);"-"',
    "43": '#,##0.00;(#,##0.00);"-"',
    "45": "mm:ss",
    "46": "[h]:mm:ss",
    "48": "##0.0E+0",
    "49": "@",
}
EPOCH_1900, EPOCH_1904 = datetime(1899, 12, 30), datetime(1904, 1, 1)  # day 0 of the two calendars
MAX_CODE_CHARS = 255  # a spreadsheet's own limit
TOKEN = re.compile(r'"[^"]*"|[\\_*].|\[[^\]]*\]|general|g/표준|am/pm|e[+-]|y+|m+|d+|h+|s+|a{3,}|.', re.I | re.S)
COLOR = re.compile(r"\[(black|blue|cyan|green|magenta|red|white|yellow|color ?\d+)\]", re.I)
CONDITION = re.compile(r"\[(<=|>=|<>|<|>|=) *(-?\d+(?:\.\d+)?)\]")
CURRENCY_AND_LOCALE = re.compile(r"\[\$([^-]*)(?:-(0*[0-9a-f]{1,4}|[a-z]+-[a-z]+))?\]", re.I)
COMPARISONS = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "=": operator.eq,
    "<>": operator.ne,
}
PADDING = {"0": "0", "?": " ", "#": ""}  # what each digit placeholder shows where the number has no digit
ELAPSED_SECONDS = {"h": 3600, "m": 60, "s": 1}
ROUNDING = Context(prec=1000, rounding=ROUND_HALF_UP)

# A section's shape has one letter for each token: 0 a digit, G General, E an exponent, D part of a date, L a literal,
# and X a code that is not known here.
SHAPES = (
    (r"[0#?]", "0"),
    (r"general|g/표준", "G"),
    (r"e[+-]", "E"),
    (r"[ymdhs]+|am/pm|\[(h+|m+|s+)\]", "D"),
    (r'[beg"]|aaa+|\[.*', "X"),
)


class UnknownFormatError(Exception):
    """What this format shows cannot be told."""


class Section(NamedTuple):
    tokens: list[str]  # literals are as they are shown
    shape: str
    condition: tuple[str, Decimal] | None
    english: bool  # whether its months and weekdays are

    def parts(self) -> Iterator[tuple[str, str]]:
        return zip(self.tokens, self.shape, strict=True)


def show_text(text: str, code: str) -> str:
    sections = _parse(code)
    last = sections[-1]
    if len(sections) < 4 and "@" not in last.shape:
        return text
    if "X" in last.shape:
        raise UnknownFormatError
    return _substitute(last, "@G", text)


def show_number(value: float, code: str, epoch: datetime = EPOCH_1900) -> str:
    # A spreadsheet keeps 15 digits; a longer whole number is a code that another program wrote.
    number = Decimal(f"{value:.0f}" if value.is_integer() else f"{value:.15g}")
    if not number.is_finite():
        raise UnknownFormatError
    section, sign = _choose_section(_parse(code), number)
    if "X" in section.shape:
        raise UnknownFormatError
    if "D" in section.shape:
        return _date(section, number, epoch)
    shown = _number(section, abs(number))
    if "0" in section.shape and shown == _number(section, Decimal(0)):
        sign = ""  # It was rounded to zero.
    return sign + " ".join(shown.split())


@lru_cache(maxsize=1024)
def _parse(code: str) -> list[Section]:
    if len(code) > MAX_CODE_CHARS:
        raise UnknownFormatError
    sections: list[list[str]] = [[]]
    for token in TOKEN.findall(code or "General"):
        if token == ";":
            sections.append([])
        elif not COLOR.fullmatch(token):
            sections[-1].append(token)
    return [_parse_section(tokens) for tokens in sections]


def _parse_section(tokens: list[str]) -> Section:
    parts, condition, english = [], None, True
    for token in tokens:
        if found := CONDITION.fullmatch(token):
            condition = found[1], Decimal(found[2])
        elif found := CURRENCY_AND_LOCALE.fullmatch(token):
            parts.append((found[1], "L"))
            english = not found[2] or found[2].endswith("09") or found[2].startswith("en-")
        else:
            parts.append(_classify(token))
    return Section([text for text, _ in parts], "".join(shape for _, shape in parts), condition, english)


def _classify(token: str) -> tuple[str, str]:
    """A token's text and its letter in a shape."""
    if len(token) > 1 and token[0] in '"\\_*':  # _x leaves a gap as wide as x, and *x fills the cell with it.
        return {'"': token[1:-1], "\\": token[1], "_": " ", "*": ""}[token[0]], "L"
    if token in ".,%/@":
        return token, token
    return token, next((shape for pattern, shape in SHAPES if re.fullmatch(pattern, token, re.I)), "L")


def _choose_section(sections: list[Section], number: Decimal) -> tuple[Section, str]:
    """The section that shows a number, and the sign to put before it."""
    numeric = [section for section in sections[:3] if "@" not in section.shape] or _parse("General")
    if any(section.condition for section in numeric):
        return _meeting_condition(numeric, number), ""
    if number.is_zero() and len(numeric) == 3:
        return numeric[2], ""
    if number.is_signed() and not number.is_zero():
        return (numeric[1], "") if len(numeric) > 1 else (numeric[0], "-")
    return numeric[0], ""


def _meeting_condition(sections: list[Section], number: Decimal) -> Section:
    if not number.is_signed():  # Under conditions, spreadsheets disagree about the minus sign.
        unstated = [("<", Decimal(0)) if at == 1 and len(sections) == 3 else None for at in range(len(sections))]
        for section, default in zip(sections, unstated, strict=True):
            condition = section.condition or default
            if not condition or COMPARISONS[condition[0]](number, condition[1]):
                return section
    raise UnknownFormatError


def _substitute(section: Section, shapes: str, text: str) -> str:
    return "".join(text if shape in shapes else token for token, shape in section.parts())


def _number(section: Section, number: Decimal) -> str:
    tokens, shape = section.tokens, section.shape
    number = number.scaleb(2 * shape.count("%"))
    if "0" not in shape:
        return _substitute(section, "G", f"{number.normalize():f}")
    if "G" in shape:
        raise UnknownFormatError
    if "E" in shape:
        return _scientific(tokens, shape, number)
    if "0/" in shape:
        return _fraction(tokens, shape, number)
    return _decimal(tokens, shape, number)


def _decimal(tokens: list[str], shape: str, number: Decimal) -> str:
    # A comma between digits marks the thousands, and one after the last digit divides by a thousand.
    number = number.scaleb(-3 * sum(map(len, re.findall(r"(?<=0),+(?![,0])", shape))))
    whole_shape, point, decimals_shape = shape.partition(".")
    whole, _, decimals = f"{_round(number, decimals_shape.count('0')):f}".partition(".")
    grouped = bool(re.search("0,+0", whole_shape))
    left = _fill_whole(tokens[: len(whole_shape)], whole_shape, whole.lstrip("0"), grouped)
    digits = iter(decimals.rstrip("0"))
    right = [
        next(digits, PADDING[token]) if kind == "0" else "" if kind == "," else token
        for token, kind in zip(tokens[len(whole_shape) + 1 :], decimals_shape, strict=True)
    ]
    return left + point + "".join(right)


def _fill_whole(tokens: list[str], shape: str, digits: str, grouped: bool = False) -> str:
    """Digits take the placeholders from the right, and the first placeholder takes all that are left."""
    if "0" not in shape:
        return "".join(tokens) + digits
    first, waiting, shown, count = shape.index("0"), list(digits), [], 0
    for at in reversed(range(len(tokens))):
        if shape[at] != "0":
            shown.append("" if shape[at] == "," and shape[at - 1 : at] in ("0", ",") else tokens[at])
            continue
        for _ in range(max(1, len(waiting)) if at == first else 1):
            digit = waiting.pop() if waiting else PADDING[tokens[at]]
            shown.append(f"{digit}," if grouped and count and count % 3 == 0 and digit.isdigit() else digit)
            count += 1
    return "".join(reversed(shown))


def _round(number: Decimal, places: int) -> Decimal:
    return number.quantize(Decimal(1).scaleb(-places), context=ROUNDING)


def _scientific(tokens: list[str], shape: str, number: Decimal) -> str:
    at = shape.index("E")
    whole, _, decimals = shape[:at].partition(".")
    step = max(1, whole.count("0"))  # ##0.0E+0 counts in thousands.
    power = number.adjusted() // step * step if number else 0
    if _round(number.scaleb(-power), decimals.count("0")) >= 10**step:
        power += step
    letter, plus = tokens[at][0], tokens[at][1]
    sign = "-" if power < 0 else plus.strip("-")
    exponent = _fill_whole(tokens[at + 1 :], shape[at + 1 :], str(abs(power)))
    return _decimal(tokens[:at], shape[:at], number.scaleb(-power)) + letter + sign + exponent


def _fraction(tokens: list[str], shape: str, number: Decimal) -> str:
    parts = re.fullmatch(r"([^./]*?)(0+)/([0L]+)", shape)
    if not parts or tokens[parts.end(2) + 1] == "0":
        raise UnknownFormatError
    start, slash = parts.span(2)
    below = "".join(tokens[slash + 1 :])
    if fixed := re.match(r"[1-9]\d*", below):
        denominator, suffix = int(fixed[0]), below[fixed.end() :]
    elif places := len(parts[3]) - len(parts[3].lstrip("0")):
        denominator, suffix = Fraction(number).limit_denominator(10**places - 1).denominator, below[places:]
    else:
        raise UnknownFormatError
    numerator = int(_round(number * denominator, 0))
    whole, rest = divmod(numerator, denominator) if "0" in parts[1] else (0, numerator)
    if "0" in parts[1] and not rest:
        end = parts[1].rindex("0") + 1
        return f"{_fill_whole(tokens[:end], shape[:end], str(whole))} {suffix}"
    before = _fill_whole(tokens[:start], parts[1], str(whole).lstrip("0"), "," in parts[1])
    return f"{before}{rest}/{denominator}{suffix}"


def _date(section: Section, days: Decimal, epoch: datetime) -> str:
    if set(section.shape) & set("0GE") or not 0 <= days < 2_957_000:  # The calendar ends with the year 9999.
        raise UnknownFormatError
    seconds = int(_round(days * 86400, 0))
    moment = epoch + timedelta(seconds=seconds)
    codes = [token.lower() for token, shape in section.parts() if shape == "D"]
    # Spreadsheets count a 29 February 1900 that never was, so their earlier days are no real dates.
    if moment < datetime(1900, 3, 1) and any(code[0] in "yd" for code in codes):
        raise UnknownFormatError
    if not section.english and any(code.startswith(("mmm", "ddd", "am")) for code in codes):
        raise UnknownFormatError
    fields = (_date_field(codes, at, moment, seconds) for at in range(len(codes)))
    return "".join(next(fields) if shape == "D" else token for token, shape in section.parts())


def _date_field(codes: list[str], at: int, moment: datetime, seconds: int) -> str:
    code = codes[at]
    names = {"mmm": "%b", "mmmm": "%B", "ddd": "%a", "dddd": "%A", "am/pm": "%p", "y": "%y", "yy": "%y"}
    if code in names:
        return moment.strftime(names[code])
    if code.startswith("["):
        return str(seconds // ELAPSED_SECONDS[code[1]]).zfill(len(code) - 2)
    if code.startswith("y"):
        return str(moment.year)
    if len(code) > 2:
        raise UnknownFormatError
    # An m is the minute after an hour or before a second, and else the month.
    is_minute = "h" in "".join(codes[at - 1 : at]) or "s" in "".join(codes[at + 1 : at + 2])
    values = {
        "m": moment.minute if is_minute else moment.month,
        "d": moment.day,
        "h": (moment.hour % 12 or 12) if "am/pm" in codes else moment.hour,
        "s": moment.second,
    }
    return str(values[code[0]]).zfill(len(code))
