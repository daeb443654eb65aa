"""The words of the HTML pages and the comparison, in English."""

PHRASES: dict[str, str] = {}
