"""What all models behind HTTP share: retries, the decision to halt, and scrubbing."""

from abc import abstractmethod
from collections.abc import Iterable
from itertools import count
from random import uniform
from threading import Event
from time import monotonic
from typing import Any

from harness.models.address import Address
from harness.models.base import Model, Options, Request
from harness.models.client import Client
from harness.models.failures import Cause, Failure, Response, error_in, parse
from harness.models.limits import STOPPED
from harness.models.secrets import Secrets
from harness.models.throttle import Throttle
from harness.records import Halt, Reply

# The causes worth another try, and how many tries in a row may be lost to each before the run halts.
# Server errors get the most, since a few cases can cause them every time.
PATIENCE = {Cause.RATE_LIMIT: 12, Cause.UNREACHABLE: 12, Cause.PASSING: 100}


class Remote(Model):
    credentials: str  # where the user sets them

    def __init__(self, address: Address, headers: dict[str, str], secrets: Iterable[str], options: Options) -> None:
        self.address, self.options = address, options
        self.client = Client(address, headers, options.timeout)
        self.secrets = Secrets([*secrets, *self.client.secrets])
        self._target = address.target
        self._throttle = Throttle()
        self._stopped = Event()
        self._halted = ""
        self._lost = dict.fromkeys(PATIENCE, 0)

    @abstractmethod
    def encode(self, request: Request) -> bytes: ...

    @abstractmethod
    def decode(self, response: Response, document: Any) -> Reply:
        """Read a response that reports no error. `document` is its JSON value, or None."""

    def attempt(self, request: Request) -> Reply:
        """One try. Raises Failure."""
        response = self.client.post(self._target, self.encode(request))
        document = parse(response.body)
        if failure := error_in(response, document):
            raise failure
        return self.decode(response, document)

    def ask(self, request: Request) -> Reply:
        began = monotonic()
        for tries in count(1):
            if not self._throttle.enter(began):
                break
            sent, pause = monotonic(), None
            try:
                reply = self.attempt(request)
            except Failure as failure:
                wait = _backoff(tries) if failure.wait is None else failure.wait
                pause = wait if failure.cause is Cause.RATE_LIMIT else None
                if failure.cause not in PATIENCE or tries > self.options.retries:
                    return self._give_up(failure, tries)._replace(seconds=monotonic() - sent)
            else:
                self._lost = dict.fromkeys(PATIENCE, 0)
                text = self.secrets.scrub(reply.text)
                return reply._replace(text=text, tries=tries, seconds=monotonic() - sent)
            finally:
                self._throttle.leave(pause)
            if pause is None:  # else the throttle holds this call back with all the others
                self._stopped.wait(wait)
        if self._halted:
            raise Halt(self._halted)
        return Reply("", "failed", STOPPED, tries - 1)

    def close(self) -> None:
        self._stopped.set()
        self._throttle.stop()
        self.client.close()

    def _give_up(self, failure: Failure, tries: int) -> Reply:
        cause, said = failure.cause, self.secrets.quote(failure.said)
        error = failure.what + (f": {said}" if said else "")
        if failure.fix:
            error = f"{error.rstrip('.')}; {failure.fix.format(credentials=self.credentials)}"
        if cause is Cause.FATAL or (cause is Cause.UNREACHABLE and not self.client.connected):
            self._halt(error)
        if cause in PATIENCE:
            self._lost[cause] += tries
            if self._lost[cause] >= PATIENCE[cause]:
                self._halt(f"every call is failing, the last with: {error}")
        return Reply("", "refused" if cause is Cause.FILTERED else "failed", error, tries)

    def _halt(self, why: str) -> None:
        self._halted = self._halted or why
        self.close()
        raise Halt(self._halted) from None  # the Failure holds what was not scrubbed


def _backoff(tries: int) -> float:
    """Half a second, doubling to eight; the jitter keeps calls that failed together apart."""
    return 0.5 * 2.0 ** min(tries - 1, 4) * uniform(0.75, 1)
