"""Whether a service's response is a reply at all. Only what is listed here is one; the rest is its failure."""

import re
from collections.abc import Callable, Iterator
from http import HTTPStatus
from typing import Any

from harness.files import dumps
from harness.models.failures import Cause, Failure, Response

IsOwn = Callable[[str], bool]  # whether a field of this name belongs to the answer

REPLY_STATUSES = (200, 201)
REPLY_TYPES = r"text/(plain|markdown|x-markdown|html)|.*json|application/octet-stream"
MAX_DEPTH = 8

# Names are compared in lower case, with letters only.
_STATUS = r"status|success|succeeded|issuccess|ok|done|(http|job|task)status|(status|result|ret|err|error)code"
_ERROR = r"errors?|err|error(message|msg|type)|exception|fault"
_HOLDS_STATUS = r"meta|header"
_WRAPPER = r"data|results?|response|body|payload|output"
_REMARK = r"message|msg|detail"
_BOOKKEEPING = (
    r"(job|task|request|trace|run|execution)?id|code|state|queued|accepted|pending|progress|eta|retry(after|in)?"
    r"|(status|poll|result)?url|location|path|time(stamp)?|(created|updated)(at)?|version"
)
_DONE = r"true|0+|20[01]( ok)?|ok|success(ful)?|succeeded|done|completed?|finished|ready|processed|parsed|confirmed"

_PAGE = r"(?i)\s*<(?:!doctype|!--|\?xml|html|head|body|title|meta|script|style)"
_FRAGMENT = r"(?i)\s*<(?:h[1-6]|p|div|span|center|pre|br|b|main|section|table)[\s/>]"  # "<think>" is none
_OUTAGES = {status.phrase.lower() for status in HTTPStatus if status >= 500 or status == 429}


def check_status(response: Response) -> None:
    """Raises Failure. A 202 or a 204 would come again, so it is not retried."""
    if response.status not in REPLY_STATUSES:
        what = f"HTTP {response.status} brings no reply"
        said = response.body.decode(errors="replace")
        raise Failure(Cause.REJECTED, what, said, "the server must answer 200, with the reply in the body")


def check_body(response: Response, text: str, document: Any, is_own: IsOwn) -> None:
    """Raises Failure. `document` is the text's JSON value, or None."""
    only = document[0] if isinstance(document, list) and len(document) == 1 else None
    if isinstance(only, dict) and not any(map(is_own, only)):  # a wrapped object, not the answer's one line
        document = only
    if isinstance(document, dict):
        _check_object(document, text, is_own)
    elif document is None or isinstance(document, str):
        _check_text(text, response.headers.get_content_type())


def _check_text(text: str, content_type: str) -> None:
    """Web frameworks call any text HTML, so that type alone says nothing."""
    if re.match(_PAGE, text) or (content_type == "text/html" and re.match(_FRAGMENT, text)):
        raise Failure(Cause.PASSING, "the service sent a web page, not a reply", text)
    if text.strip(" .\r\n0123456789").lower() in _OUTAGES:
        raise Failure(Cause.PASSING, "the service sent an error, not a reply", text)
    if not re.fullmatch(REPLY_TYPES, content_type):
        raise Failure(Cause.REJECTED, "the response is neither text nor JSON", content_type)


def _check_object(document: dict[str, Any], text: str, is_own: IsOwn) -> None:
    fix = "if a field here is part of the answer, name it in the suite's [reply] settings or in quotes in its prompt"
    statuses = list(_statuses(document, is_own))
    if not all(statuses):
        raise Failure(Cause.PASSING, "the service does not report success", text, fix)
    if not _holds_answer(document, is_own, succeeded=bool(statuses)):
        raise Failure(Cause.PASSING, "the response holds no reply", text, fix)


def _statuses(document: dict[str, Any], is_own: IsOwn, depth: int = 0) -> Iterator[bool]:
    """For each field that says how the call went, whether it went well."""
    for name, value in document.items():
        if value is None or is_own(name):
            continue
        if isinstance(value, dict) and _matches(f"{_STATUS}|{_HOLDS_STATUS}", name) and depth < MAX_DEPTH:
            yield from _statuses(value, is_own, depth + 1)
        elif _matches(_STATUS, name) or (_matches("code", name) and isinstance(value, int)):
            word = value if isinstance(value, str) else dumps(value)
            yield bool(re.fullmatch(_DONE, word.strip().lower()))
        elif _matches(_ERROR, name) and value:
            yield False


def _holds_answer(document: dict[str, Any], is_own: IsOwn, succeeded: bool, depth: int = 0) -> bool:
    """Whether any field says more than how the call went."""

    def is_answer(name: str, value: Any) -> bool:
        if is_own(name):
            return True
        if _matches(_WRAPPER, name):
            if isinstance(value, dict) and depth < MAX_DEPTH:
                return _holds_answer(value, is_own, succeeded, depth + 1)
            return value is not None
        if _matches(_REMARK, name):
            return succeeded or isinstance(value, dict)
        return not _matches(f"{_STATUS}|{_ERROR}|{_HOLDS_STATUS}|{_BOOKKEEPING}", name)

    return any(is_answer(name, value) for name, value in document.items())


def _matches(pattern: str, name: str) -> bool:
    return re.fullmatch(pattern, re.sub("[-_ ]", "", name.lower())) is not None
