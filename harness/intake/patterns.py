"""Building regular expressions from parts."""


def either(*patterns: str) -> str:
    return f"(?:{'|'.join(patterns)})"


def any_of(words: str) -> str:
    return either(*words.split())
