"""Keeping secrets out of everything that is stored or shown."""

import re
from collections.abc import Iterable

from harness.files import digest
from harness.models.credentials import (
    CREDENTIAL_PATTERNS,
    URL_PASSWORD,
    credentials_in,
    environment,
    has_label,
    secrets_in,
    suspects_in,
)

HIDDEN = "[secret]"
MAX_QUOTE_CHARS = 400
MIN_SECRET_CHARS = 4


class Secrets:
    """A reply is graded, so it loses only what is surely secret. An error loses all that may be."""

    def __init__(self, credentials: Iterable[str], suspects: Iterable[str] = ()) -> None:
        known = set(credentials)
        distinctive = _longest_first(filter(_is_distinctive, known))
        self._patterns = {value: re.compile(_spellings(value)) for value in distinctive}
        self._all = _longest_first(value for value in known.union(suspects) if len(value) >= MIN_SECRET_CHARS)

    def scrub(self, reply: str, sent: str) -> str:
        """A reply without credentials. What was `sent` to the model is none, and could be part of the answer."""
        for value, pattern in self._patterns.items():
            if pattern.search(reply) and value.casefold() not in sent.casefold():
                reply = pattern.sub(HIDDEN, reply)
        return _hide(URL_PASSWORD, reply, sent) if "@" in reply else reply

    def scrub_prose(self, text: str, sent: str) -> str:
        """A grader's words, which are not graded and may quote an error."""
        text = self.scrub(text, sent)
        for credential in CREDENTIAL_PATTERNS:
            text = _hide(credential, text, sent)
        return text

    def scrub_name(self, name: str) -> str:
        """A model's name without suspects either. A word or a number stays."""
        for value in filter(_is_distinctive, self._all):
            name = re.sub(_spellings(value), HIDDEN, name)
        return name

    def quote(self, text: str, *, tail: bool = False) -> str:
        """Someone else's words for an error message: one short line, scrubbed before it is clipped."""
        for value in self._all:
            pattern = _spellings(value)
            text = re.sub(pattern if _is_distinctive(value) else rf"(?<!\w){pattern}(?!\w)", HIDDEN, text)
        for credential in CREDENTIAL_PATTERNS:  # those that we were never given
            text = _hide(credential, text)
        text = " ".join(text.split())
        if len(text) <= MAX_QUOTE_CHARS:
            return text
        return f"…{text[-MAX_QUOTE_CHARS:]}" if tail else f"{text[:MAX_QUOTE_CHARS]}…"


def user_secrets(arguments: Iterable[str] = ()) -> Secrets:
    """What the user's own code holds, and may let slip: OPENAI_API_KEY, DATABASE_URL, its arguments."""
    variables, words = environment(), list(arguments)
    urls = [value for value in variables.values() if "://" in value]  # a webhook's secret is in its path
    return Secrets(credentials_in([variables, words]), suspects_in([urls, " ".join(words)]))


def holds_secret(text: str) -> bool:
    """A label is enough, so that no way of quoting or nesting its value can get that stored."""
    if has_label(text) or secrets_in(text):
        return True
    return any(len(secret) >= MIN_SECRET_CHARS and secret in text for secret in credentials_in(environment()))


def concealed(text: str) -> str:
    """The text or, if it may hold a secret, what stands for it."""
    return HIDDEN + fingerprint([text]) if holds_secret(text) else text


def fingerprint(hidden: Iterable[str]) -> str:
    """Tells two specs apart by their hidden parts, and is too short to give those away."""
    return f"#{digest(hidden)[:6]}"


def _longest_first(values: Iterable[str]) -> list[str]:
    return sorted(values, key=len, reverse=True)


def _is_distinctive(value: str) -> bool:
    """Whether a reply would not hold this by chance, as it might a word or a number."""
    is_plain = value.isalpha() or value.replace(".", "", 1).isdigit()
    return len(value) >= (12 if is_plain else 6)


def _hide(credential: str, text: str, sent: str = "") -> str:
    def without_secret(found: re.Match[str]) -> str:
        if found["secret"] in sent:
            return found[0]
        start, end = found.span("secret")
        return text[found.start() : start] + HIDDEN + text[end : found.end()]

    return re.sub(credential, without_secret, text)


def _spellings(value: str) -> str:
    """A pattern for the value as it is, escaped for JSON (also twice), or escaped for a URL."""

    def spell(char: str) -> str:
        if char.isascii() and (char.isalnum() or char in "-_"):
            return char
        percent = "".join(f"%{byte:02x}" for byte in char.encode(errors="replace"))
        return rf"(?:\\{{0,3}}{re.escape(char)}|(?i:\\{{1,2}}u{ord(char):04x}|{percent}))"

    return "".join(map(spell, value))
