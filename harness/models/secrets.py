"""Finding secrets, and keeping them out of everything that is stored or shown."""

import os
import re
from collections.abc import Iterable

from harness.files import digest
from harness.records import InputError

HIDDEN = "[secret]"
MAX_QUOTE_CHARS = 400
_LABEL = r"(?:key|token|secret|password|passwd|auth|authorization|bearer|sig|signature)"


class Secrets:
    def __init__(self, values: Iterable[str]) -> None:
        longest_first = sorted(set(values), key=len, reverse=True)
        self._real = [re.compile(_spellings(value)) for value in longest_first if _is_distinctive(value)]
        self._words = [value for value in longest_first if len(value) > 3 and not _is_distinctive(value)]

    def scrub(self, text: str) -> str:
        """A reply without secrets. A dummy key such as "test" could be part of the answer, and stays."""
        for pattern in self._real:
            text = pattern.sub(HIDDEN, text)
        return text

    def quote(self, text: str, *, tail: bool = False) -> str:
        """Someone else's words for an error message: one short line, scrubbed before it is clipped."""
        text = self.scrub(text)
        for word in self._words:
            text = re.sub(rf"(?<!\w){_spellings(word)}(?!\w)", HIDDEN, text)
        text = " ".join(text.split())
        if len(text) <= MAX_QUOTE_CHARS:
            return text
        return f"…{text[-MAX_QUOTE_CHARS:]}" if tail else f"{text[:MAX_QUOTE_CHARS]}…"


def _is_distinctive(value: str) -> bool:
    """Whether a reply would not hold this by chance, as it might a word or a number."""
    return len(value) >= (12 if value.isalpha() or value.isdigit() else 6)


def _spellings(value: str) -> str:
    """A pattern for the value as it is, escaped for JSON (also twice), or escaped for a URL."""

    def spell(char: str) -> str:
        if char.isascii() and (char.isalnum() or char in "-_"):
            return char
        percent = "".join(f"%{byte:02x}" for byte in char.encode(errors="replace"))
        return rf"(?:\\{{0,3}}{re.escape(char)}|(?i:\\{{1,2}}u{ord(char):04x}|{percent}))"

    return "".join(map(spell, value))


def read_secret(*variables: str) -> str:
    """The first of these environment variables that is set, fit for a header; else nothing."""
    for variable in variables:
        if value := os.environ.get(variable, "").strip():
            if not (value.isascii() and value.isprintable()):
                raise InputError(f"{variable} holds a line break or a non-ASCII character; set it again")
            return value
    return ""


def environment_secrets() -> list[str]:
    """What the user's own code may hold, and let slip: OPENAI_API_KEY, DB_PASSWORD and the like."""
    labelled = re.compile(f"(?i){_LABEL}$").search
    return [
        value.strip()
        for name, value in os.environ.items()
        if labelled(name) and (len(value) >= 16 or not name.endswith("KEY") or "API" in name)  # not SORT_KEY
    ]


def secrets_in(text: str) -> list[str]:
    """What passes for a secret in a command line, a URL or JSON: by its label, its place or its looks."""
    labelled = re.findall(rf'(?i){_LABEL}(?:=|": *"|:? +|:)(?:bearer +|basic +)?([^\s&"]+)', text)
    passwords = re.findall(r"://[^\s/:@]*:([^\s/]+)@", text)
    words = re.findall(r"[\w-]{20,}", text, re.ASCII)
    return labelled + passwords + [word for word in words if re.search(r"\d", word)]


def holds_secret(text: str) -> bool:
    return bool(secrets_in(text)) or any(secret and secret in text for secret in environment_secrets())


def concealed(text: str) -> str:
    """The text or, if it may hold a secret, what stands for it."""
    return HIDDEN + fingerprint([text]) if holds_secret(text) else text


def fingerprint(hidden: Iterable[str]) -> str:
    """Tells two specs apart by their hidden parts, and is too short to give those away."""
    return f"#{digest(hidden)[:6]}"
