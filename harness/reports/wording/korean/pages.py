"""The words of the HTML pages and the comparison, in Korean."""

PHRASES: dict[str, str] = {}
