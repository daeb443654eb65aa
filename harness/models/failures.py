"""What a failed HTTP request means: whether to try again, when, and when to stop the run."""

import json
import re
import time
from contextlib import suppress
from enum import Enum, auto
from typing import Any, NamedTuple

from harness.records import Json

MAX_WAIT = 120.0  # a server that asks for more has run out of quota

# These are narrow on purpose: an error may quote the customer, who can also speak of a credit balance.
_SPENT = (
    r"insufficient_quota|credit_balance_exhausted|credit balance is too low|billing_hard_limit"
    r"|_spend_limit_|_usage_limit_|api usage limits"
)
_DAILY = r"per.?day|daily (limit|quota)"
_BAD_KEY = r"api_key_invalid|api key not valid|invalid_api_key"
_NO_MODEL = r"model_not_found|not a valid model id"
_FILTERED = r"content_filter|content_policy|moderation|flagged"
_BUSY = r"in_flight_budget"


class Cause(Enum):
    REJECTED = auto()  # this request would fail again, but others may pass
    FILTERED = auto()  # likewise, by the provider's content rules
    PASSING = auto()  # the server's own trouble, or the network's
    UNREACHABLE = auto()
    RATE_LIMIT = auto()
    FATAL = auto()  # no request can pass


class Failure(Exception):
    """One try failed. `said` is in someone else's words, so it may hold a secret."""

    def __init__(self, cause: Cause, what: str, said: str = "", fix: str = "", wait: float | None = None) -> None:
        self.cause, self.what, self.said, self.fix, self.wait = cause, what, said, fix, wait


class Response(NamedTuple):
    status: int
    headers: Any  # http.client.HTTPMessage
    body: bytes


def error_in(response: Response, document: Any) -> Failure | None:
    """The failure that a response reports, by its status or, under a 200, in its body."""
    envelope = document[0] if isinstance(document, list) and len(document) == 1 else document
    fields: Json = envelope if isinstance(envelope, dict) else {}
    error, status = fields.get("error"), response.status
    if status < 300 and not error:
        return None
    details: Json = error if isinstance(error, dict) else fields
    text = response.body.decode(errors="replace")
    said = str(details.get("message") or error or text)
    what = f"HTTP {status}"
    if status < 300:
        code = details.get("code")
        what += " with an error"
        status = code if isinstance(code, int) and code >= 400 else 500
    retry_after = _retry_after(response)
    wait = _retry_delay(text) if retry_after is None else retry_after
    cause, fix = _diagnose(status, text, wait, has_retry_after=retry_after is not None)
    should_retry = response.headers.get("x-should-retry", "").lower()  # the server knows better than its status
    if should_retry == "false" and cause in (Cause.PASSING, Cause.RATE_LIMIT):
        cause = Cause.REJECTED
    elif should_retry == "true" and status >= 400 and (wait or 0) <= MAX_WAIT:
        cause = Cause.RATE_LIMIT if status == 429 else Cause.PASSING
    return Failure(cause, what, said, fix, wait)


def _diagnose(status: int, text: str, wait: float | None, has_retry_after: bool) -> tuple[Cause, str]:
    """The cause and its fix. A daily limit whose header says when to come back is one that rolls, and so passes."""

    def says(pattern: str) -> bool:
        return re.search(pattern, text, re.IGNORECASE) is not None

    if status < 400:
        return Cause.FATAL, "redirects are not followed, since they could carry the key away; give the final URL"
    if status in (400, 403) and says(_FILTERED):
        return Cause.FILTERED, ""
    if status in (401, 403) or says(_BAD_KEY):
        return Cause.FATAL, "check the key in {credentials} and what it may use"
    if status in (404, 405) or says(_NO_MODEL):
        return Cause.FATAL, "check the model's name and the URL"
    if status == 407:
        return Cause.FATAL, "check the proxy's user and password"
    if says(_BUSY):
        return Cause.RATE_LIMIT, ""
    if status == 402 or says(_SPENT) or (status == 429 and says(_DAILY) and not has_retry_after):
        return Cause.FATAL, "the quota or credit is spent; add to it, or wait until it renews"
    if wait is not None and wait > MAX_WAIT:
        return Cause.FATAL, f"the server asks for a wait of {wait:.0f} s; resume after that"
    if status == 429 and not says("request too large"):
        return Cause.RATE_LIMIT, "lower --concurrency or raise --retries"
    if status in (408, 409) or status >= 500:
        return Cause.PASSING, ""
    return Cause.REJECTED, ""


def _retry_after(response: Response) -> float | None:
    """How many seconds the server's headers ask for before the next try."""
    from email.utils import mktime_tz, parsedate_tz

    after = response.headers["retry-after"] or ""
    for value, unit in (response.headers["retry-after-ms"], 0.001), (after, 1):
        with suppress(TypeError, ValueError):
            return max(0.0, float(value) * unit)
    if date := parsedate_tz(after):
        with suppress(ValueError, OverflowError):
            return max(0.0, mktime_tz(date) - time.time())
    return None


def _retry_delay(text: str) -> float | None:
    """Gemini's wait. It is seconds long even when the day's quota is spent."""
    delay = re.search(r'"retryDelay":\s*"(\d+(?:\.\d+)?)s"', text)
    return float(delay[1]) if delay else None


def parse(body: bytes) -> Any:
    """A body's JSON value, or None."""
    try:
        return json.loads(body)
    except (ValueError, RecursionError):
        return None
