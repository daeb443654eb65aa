"""The HTTP client: kept-alive connections, one deadline a request, no redirects."""

import socket
import ssl
from contextlib import suppress
from http.client import HTTPConnection, HTTPException, HTTPResponse, HTTPSConnection
from io import BufferedReader, RawIOBase
from time import monotonic
from typing import Any

from harness import __version__
from harness.models.address import THIS_MACHINE, Address
from harness.models.failures import Cause, Failure, Response
from harness.models.limits import MAX_REPLY_BYTES, TOO_LARGE, too_slow, within

CONNECT_SECONDS = 15.0


def _remaining(deadline: float) -> float:
    if (seconds := deadline - monotonic()) <= 0:
        raise TimeoutError
    return seconds


def _expire_at(deadline: float, sock: socket.socket) -> None:
    seconds = _remaining(deadline)
    if abs((sock.gettimeout() or 0) - seconds) > seconds / 100:  # setting it costs a switch of threads
        sock.settimeout(seconds)


class _TimedReader(RawIOBase):
    """Reads against a deadline. A socket's own timeout starts again with each byte that drips in."""

    def __init__(self, raw: Any, sock: socket.socket, deadline: float) -> None:
        self._raw, self._sock, self._deadline = raw, sock, deadline

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        _expire_at(self._deadline, self._sock)
        return self._sock.recv_into(buffer)

    def close(self) -> None:
        self._raw.close()  # which held the socket open for the body of a last response
        super().close()


class Client:
    """POSTs to one server, from any number of threads."""

    def __init__(self, address: Address, headers: dict[str, str], timeout: float) -> None:
        self.connected = False  # ever
        self._address, self._timeout = address, timeout
        self._idle: list[HTTPConnection] = []
        self._tls = ssl.create_default_context() if address.scheme == "https" else None
        self._headers = {"Content-Type": "application/json", "User-Agent": f"harness/{__version__}"}
        if address.login:
            self._headers["Authorization"] = address.basic_auth
        self._headers |= headers
        self._proxy = proxy = address.proxy()
        self._proxy_headers = {"Proxy-Authorization": proxy.basic_auth} if proxy and proxy.login else {}
        self._prefix = ""
        if proxy and not self._tls:  # plain HTTP is forwarded; TLS goes through a tunnel
            self._prefix = address.origin
            self._headers |= self._proxy_headers
        self.secrets = address.secrets + (proxy.secrets if proxy else [])

    def post(self, target: str, body: bytes) -> Response:
        """One try. Raises Failure unless a whole response came."""
        deadline = monotonic() + self._timeout
        try:
            return self._receive(*self._send(target, body, deadline))
        except TimeoutError:
            raise Failure(Cause.PASSING, too_slow(self._timeout), wait=0) from None
        except (OSError, HTTPException, ValueError) as error:
            raise Failure(Cause.PASSING, "the connection broke", f"{type(error).__name__}: {error}") from None

    def close(self) -> None:
        while connection := self._take_idle():
            connection.close()

    def _take_idle(self) -> HTTPConnection | None:
        try:
            return self._idle.pop()
        except IndexError:
            return None

    def _send(self, target: str, body: bytes, deadline: float) -> tuple[HTTPConnection, HTTPResponse]:
        if kept := self._take_idle():
            with suppress(ConnectionError, ssl.SSLError):  # the server closed it while it lay idle
                return kept, self._request(kept, target, body, deadline)
        fresh = self._connect(deadline)
        return fresh, self._request(fresh, target, body, deadline)

    def _request(self, connection: HTTPConnection, target: str, body: bytes, deadline: float) -> HTTPResponse:
        def timed_response(sock: socket.socket, method: str) -> HTTPResponse:
            response = HTTPResponse(sock, method=method)
            response.fp = BufferedReader(_TimedReader(response.fp.detach(), sock, deadline))
            return response

        connection.response_class = timed_response  # type: ignore[assignment]
        try:
            _expire_at(deadline, connection.sock)
            connection.request("POST", self._prefix + target, body, self._headers)
            return connection.getresponse()
        except BaseException:
            connection.close()
            raise

    def _receive(self, connection: HTTPConnection, response: HTTPResponse) -> Response:
        try:
            with response:
                body = response.read(MAX_REPLY_BYTES + 1)
            if len(body) > MAX_REPLY_BYTES:
                raise Failure(Cause.REJECTED, TOO_LARGE)
            if response.status < 200:  # the real response is still to come, and would reach another call
                raise HTTPException(f"unexpected status {response.status}")
            if response.length:
                raise HTTPException(f"the last {response.length} bytes of the reply never came")
        except BaseException:
            connection.close()
            raise
        if not response.will_close:
            self._idle.append(connection)
        return Response(response.status, response.headers, body)

    def _connect(self, deadline: float) -> HTTPConnection:
        address, via = self._address, self._proxy or self._address
        seconds = min(_remaining(deadline), CONNECT_SECONDS)
        connection: HTTPConnection
        if self._tls:
            connection = HTTPSConnection(via.host, via.port, timeout=seconds, context=self._tls)
            if self._proxy:
                connection.set_tunnel(address.host, address.port, self._proxy_headers)
        else:
            connection = HTTPConnection(via.host, via.port, timeout=seconds)
        route = address.origin + (f" through the proxy {via.origin}" if self._proxy else "")
        try:
            if via.host in THIS_MACHINE and not self._proxy:
                connection.connect()
            else:  # neither a name lookup nor a proxy's answer is bound by the socket's timeout
                within(seconds, connection.connect)
        except ssl.SSLCertVerificationError as error:
            fix = "for a private authority, set SSL_CERT_FILE to its certificate"
            what = f"the certificate of {route} is not trusted"
            raise Failure(Cause.FATAL, what, error.verify_message, fix) from None
        except (OSError, HTTPException) as error:
            fix = "check the URL, and that the server is running"
            raise Failure(Cause.UNREACHABLE, f"cannot connect to {route}", str(error), fix) from None
        self.connected = True
        return connection
