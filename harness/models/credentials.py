"""Finding secrets in the environment, a command line, a URL or JSON.

A *credential* is known by its label or its place. A *suspect* only might be secret, and so might be a SKU.
"""

import os
import re
from collections.abc import Iterator
from itertools import pairwise
from typing import Any
from urllib.parse import unquote

from harness.records import InputError

LONG_KEY_CHARS = 16  # a plain "key" that is shorter is more likely a SORT_KEY

# How the name of a credential ends.
_LABEL = (
    r"(?:(?:api|access|account|secret|private|subscription)[\W_]?keys?|token|secrets?|credentials?|authorization"
    r"|pass(?:words?|wd|phrase)|auth|bearer|signature|(?<![a-z])(?:pass|pwd|pw|sig))"
    r"(?:[_-]?(?:value|base|\d+))?(?!\w)"
)
_ASSIGNED = r"""[\\"'\]]{0,9} {0,9}(?:=>|[=:]) {0,9}"""  # with any quoting of the name
_VALUE = r"""\\*"(?:[^"\\\n]|\\.)*\\*"|'[^'\n]*'|\{[^{}"'\n]*\}|(?:bearer +|basic +|token +)?[^\s&;,"'{\[]+"""
_PASSWORD = r"(?P<secret>\S{1,256})"  # the bound keeps the search of a long text linear

# In each of these, the group "secret" is the credential.
URL_PASSWORD = r'://[^\s/:@"]*:(?P<secret>[^\s/?#"]{1,256})@'
CREDENTIAL_PATTERNS = (
    rf"://[^\s/:]*:{_PASSWORD}@",  # also a password that is not escaped
    r"://(?P<secret>[\w-]{16,})@",  # a token in place of a user
    rf"\w:{_PASSWORD}@(?:tcp|unix)\(",  # MySQL's own form
    rf"(?i)\boracle:\w+:\w+/{_PASSWORD}@",
    rf"(?i){_LABEL}{_ASSIGNED}(?P<secret>{_VALUE})",
    r"(?i)\bbearer +(?P<secret>[\w.~+/=-]{8,})",
)
MARKS = frozenset(":= ")  # Each pattern needs one, and compiling them would slow every run.


def read_secret(*variables: str) -> str:
    """The first of these environment variables that is set, fit for a header; else nothing."""
    for variable in variables:
        if value := os.environ.get(variable, "").strip():
            if not (value.isascii() and value.isprintable()):
                raise InputError(f"{variable} holds a line break or a non-ASCII character; set it again")
            return value
    return ""


def environment() -> dict[str, str]:
    """The variables to search. PWD is a folder, not a password."""
    return {name: value for name, value in os.environ.items() if name != "PWD"}


def credentials_in(value: Any) -> Iterator[str]:
    """`value` is a text or any JSON value, such as the environment or a list of arguments."""
    if isinstance(value, str) and not MARKS.isdisjoint(value):
        for pattern in CREDENTIAL_PATTERNS:
            for found in re.finditer(pattern, value):
                yield from _forms(found["secret"].strip("\\\"'{}"))
    for name, member in _named_members(value):
        if isinstance(member, str | int) and _labels_credential(name, str(member)):
            yield from _forms(str(member))
    for member in _members(value):
        yield from credentials_in(member)


def suspects_in(value: Any, is_labelled: bool = False) -> Iterator[str]:
    """All that lies under a label at any depth, and all that looks like a token."""
    if isinstance(value, str):
        if is_labelled:
            yield value
        if not MARKS.isdisjoint(value):
            label = rf"(?i)(?:{_LABEL}|key)(?:{_ASSIGNED}| +)"
            yield from re.findall(rf"""{label}[\\"']*(?:bearer +|basic +)?([^\s&"'\\]+)""", value)
        yield from (word for word in re.findall(r"[\w-]{20,}", value, re.ASCII) if re.search(r"\d", word))
    elif isinstance(value, dict):
        for name, member in value.items():
            yield from suspects_in(member, is_labelled or bool(re.search(rf"(?i){_LABEL}|key$", name)))
    elif isinstance(value, list):
        for member in value:
            yield from suspects_in(member, is_labelled)


def secrets_in(text: str) -> list[str]:
    """Credentials and suspects alike."""
    return [*credentials_in(text), *suspects_in(text)]


def has_label(text: str) -> bool:
    return re.search(rf"(?i){_LABEL}|key{_ASSIGNED}|[-_]key\b", text) is not None


def _members(value: Any) -> list[Any]:
    if isinstance(value, dict):
        return list(value.values())
    return value if isinstance(value, list) else []


def _named_members(value: Any) -> list[tuple[Any, Any]]:
    """A name is a field's, or comes just before: ["--token", "…"], {"name": "Authorization", "value": "…"}."""
    if not isinstance(value, dict):
        return list(pairwise(_members(value)))
    return [*value.items(), (value.get("name") or value.get("key"), value.get("value"))]


def _labels_credential(name: Any, value: str) -> bool:
    if not isinstance(name, str) or not re.fullmatch(r"[\w.-]+", name):
        return False
    if re.search(rf"(?i){_LABEL}$", name):
        return True
    return len(value) >= LONG_KEY_CHARS and name.lower().endswith("key")


def _forms(secret: str) -> set[str]:
    """It may be echoed without its scheme, such as "Bearer", or without its URL escapes."""
    secret = secret.strip()
    return {secret, unquote(secret), re.sub(r"(?i)^(?:bearer|basic|token) +", "", secret)}
