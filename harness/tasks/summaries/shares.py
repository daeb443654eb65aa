"""Which numbers of a source could be percentages. In doubt, they could."""

import re

PERCENT = re.compile(r" ?(?:[%％]|per[ -]?cent\b|퍼센트)")
SHARE = (
    r"(?i)[%％٪]|퍼센트|프로|포인트|절반|분의|[율률]|비중"
    r"|(?<![a-z])(?:p(?:er[ -]?cent|ro[zc]ent|or ?ci?ento?|our ?cent)"
    r"|(?:pct?|pp|p\.c|points?|pts|hal(?:f|ved)|thirds?|quarters?|fifths?|tenths?|(?:in|of|per) (?:100|\w+ hundred)"
    r"|rates?|share|ratio|proportion|margin|inflation|turnout)\b)"
)
HEADING = r"(?i)(?:[(\[|,\t]|\bin |단위 ?:) ?(?:%|per ?cent)|[a-z] %|\bpercentages?\b(?! point)"  # as of a table
COUNT = (
    r"(?<![\d.,])\d[\d.,]{0,20}"
    r"(?: (?!points|versus|across|this|plus|less)(?:[a-z]{3,}s|people)\b|[명개곳건])"
)
REACH = 60  # characters


def about_shares(text: str) -> str:
    """The words around each sign of a share, less the figures that count things."""
    if re.search(HEADING, text):
        return text
    spans: list[list[int]] = []
    for sign in re.finditer(SHARE, text):
        if not spans or sign.start() - REACH > spans[-1][1]:
            spans.append([max(sign.start() - REACH, 0), 0])
        spans[-1][1] = sign.end() + REACH
    return re.sub(COUNT, "|", " | ".join(_whole_words(text, start, end) for start, end in spans))


def _whole_words(text: str, start: int, end: int) -> str:
    before, after = text[max(start - REACH, 0) : start], text[end : end + REACH]
    return before.rpartition(" ")[2] + text[start:end] + after.partition(" ")[0]
