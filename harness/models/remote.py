"""What all models behind HTTP share: retries, the decision to halt, and scrubbing."""

import json
import re
from abc import abstractmethod
from collections import Counter
from collections.abc import Iterable
from itertools import count
from threading import Event
from time import monotonic
from typing import Any

from harness.models.address import Address
from harness.models.base import CallOptions, Model, Request
from harness.models.client import Client
from harness.models.envelope import check_status
from harness.models.failures import Cause, Failure, Response, error_in, parse
from harness.models.limits import STOPPED
from harness.models.secrets import Secrets
from harness.models.throttle import Throttle
from harness.records import Halt, Message, Reply

# The causes worth another try, and how many tries in a row may be lost to each before the run halts.
# Server errors get the most, since a few cases can cause them every time.
PATIENCE = {Cause.RATE_LIMIT: 12, Cause.UNREACHABLE: 12, Cause.PASSING: 100}
# How many calls in a row may be rejected in the same words. After a success, the cases are the likelier cause.
SAME_REJECTIONS, SAME_REJECTIONS_AFTER_SUCCESS = 10, 100
TOKENS = ("input_tokens", "cached_tokens", "output_tokens", "cache_write_tokens")
_ID = r"(?<![\w:.-])(?=[\w:.-]*\d)[\w:.-]{8,}"  # of a request, or a time


class Remote(Model):
    key_source: str  # where the user sets the credentials

    def __init__(
        self,
        address: Address,
        headers: dict[str, str],
        options: CallOptions,
        credentials: Iterable[str],
        suspects: Iterable[str],
    ) -> None:
        self.address, self.options = address, options
        self.client = Client(address, headers, options.timeout)
        self.secrets = Secrets([*credentials, *self.client.credentials], [*suspects, *address.suspects])
        self._target = address.target
        self._throttle = Throttle()
        self._stopped = Event()
        self._halted = ""
        self._lost: Counter[Cause | str] = Counter()  # since the last success, by cause or by rejection
        self._has_succeeded = False
        self._natives: dict[str, str] = {}  # those that held a secret, by what is left of them

    @abstractmethod
    def encode(self, request: Request) -> bytes: ...

    @abstractmethod
    def decode(self, request: Request, response: Response, document: Any) -> Reply:
        """Read a response that reports no error. `document` is its JSON value, or None."""

    def attempt(self, request: Request) -> Reply:
        """One try. Raises Failure."""
        response = self.client.post(self._target, self.encode(request))
        document = parse(response.body)
        if failure := error_in(response, document):
            raise failure
        check_status(response)
        return self.decode(request, response, document)

    def ask(self, request: Request) -> Reply:
        began = monotonic()
        blank = None  # the last try that brought nothing, with the tokens of all such tries
        for tries in count(1):
            if not self._throttle.enter(began):
                break
            sent, pause, wait = monotonic(), None, None
            is_last = tries > self.options.retries
            try:
                reply = _add_tokens(self.attempt(request), blank)
            except Failure as failure:
                wait = _backoff(tries) if failure.wait is None else failure.wait
                pause = wait if failure.cause is Cause.RATE_LIMIT else None
                if failure.cause not in PATIENCE or is_last:
                    reply = _add_tokens(self._give_up(failure, tries), blank)
                    return reply._replace(seconds=monotonic() - sent)
            else:
                is_answered = not reply.is_missing or reply.closes(request.round)
                if is_answered:
                    self._lost.clear()
                    self._has_succeeded = True
                if is_answered or is_last:
                    return self._scrubbed(reply, request, tries, monotonic() - sent)
                blank = reply
            finally:
                self._throttle.leave(pause)
            if pause is None:  # else the throttle holds this call back with all the others
                self._stopped.wait(_backoff(tries) if wait is None else wait)
        if self._halted:
            raise Halt(self._halted)
        return Reply("", "failed", STOPPED, tries - 1)

    def close(self) -> None:
        self._stopped.set()
        self._throttle.stop()
        self.client.close()

    def unscrubbed(self, message: Message) -> Message:
        """A signature covers the text as it came, so that is what goes back to its sender. It is never saved."""
        original = self._natives.get(message.native)
        return message._replace(native=original) if original else message

    def _scrubbed(self, reply: Reply, request: Request, tries: int, seconds: float) -> Reply:
        sent, native, calls = request.text, reply.native, reply.tool_calls
        if native:
            native = json.dumps(self._scrub(json.loads(native), sent))
        if native != reply.native:
            self._natives[native] = reply.native
        if calls:
            calls = tuple(self._scrub(call, sent) for call in calls)
        text = self.secrets.scrub(reply.text, sent)
        return reply._replace(text=text, tool_calls=calls, native=native, tries=tries, seconds=round(seconds, 4))

    def _scrub(self, value: Any, sent: str) -> Any:
        """Every text in a JSON value."""
        if isinstance(value, dict):
            return {name: self._scrub(member, sent) for name, member in value.items()}
        if isinstance(value, list):
            return [self._scrub(member, sent) for member in value]
        return self.secrets.scrub(value, sent) if isinstance(value, str) else value

    def _give_up(self, failure: Failure, tries: int) -> Reply:
        cause, said = failure.cause, self.secrets.quote(failure.said)
        error = failure.what + (f": {said}" if said else "")
        if failure.fix:
            error = f"{error.rstrip('.')}; {failure.fix.format(credentials=self.key_source)}"
        if cause is Cause.FATAL or (cause is Cause.UNREACHABLE and not self.client.connected):
            self._halt(error)
        if cause in PATIENCE:
            self._lost[cause] += tries
            if self._lost[cause] >= PATIENCE[cause]:
                self._halt(f"every call is failing, the last with: {error}")
        elif cause is Cause.REJECTED:
            words = re.sub(_ID, "", error)
            self._lost[words] += 1
            if self._lost[words] >= (SAME_REJECTIONS_AFTER_SUCCESS if self._has_succeeded else SAME_REJECTIONS):
                self._halt(f"every call is rejected in the same way: {error}")
        return Reply("", "refused" if cause is Cause.FILTERED else "failed", error, tries)

    def _halt(self, why: str) -> None:
        self._halted = self._halted or why
        self.close()
        raise Halt(self._halted) from None  # the Failure holds what was not scrubbed


def _add_tokens(reply: Reply, earlier: Reply | None) -> Reply:
    """An empty reply is billed too."""
    if earlier is None:
        return reply
    return reply._replace(**{name: getattr(reply, name) + getattr(earlier, name) for name in TOKENS})


def _backoff(tries: int) -> float:
    """Half a second, doubling to eight; the jitter keeps calls that failed together apart."""
    from random import uniform

    return 0.5 * 2.0 ** min(tries - 1, 4) * uniform(0.75, 1)
