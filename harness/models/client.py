"""The HTTP client: kept-alive connections, one deadline a request, no redirects.

`http.client` opens connections and parses responses. The request's head is the same for every call, so it
is written here once, and goes out with the body in one write.
"""

import ssl
import zlib
from contextlib import suppress
from http.client import HTTPConnection, HTTPException, HTTPResponse, HTTPSConnection
from io import BufferedReader, BytesIO, RawIOBase
from socket import socket
from time import monotonic
from typing import Any

from harness.models.address import THIS_MACHINE, Address
from harness.models.failures import Cause, Failure, Response
from harness.models.limits import MAX_REPLY_BYTES, TOO_LARGE, too_slow, within
from harness.version import __version__

CONNECT_SECONDS = 15.0
COMPRESSIONS = ("gzip", "x-gzip", "deflate")  # some gateways compress whatever we ask for
USUAL_HEADERS = {
    "Content-Type": "application/json",
    "Accept-Encoding": "identity",
    "User-Agent": f"harness/{__version__}",
}


class _Exchange(RawIOBase):
    """A request and its response, against a deadline. A socket's own timeout restarts with each byte."""

    def __init__(self, sock: socket, deadline: float) -> None:
        self._sock, self._deadline = sock, deadline

    def begin(self, request: bytes) -> HTTPResponse:
        self._update_timeout()
        self._sock.sendall(request)
        response = HTTPResponse(self)  # type: ignore[arg-type]  # all that it asks of a socket is `makefile`
        response.begin()
        while response.status < 200:  # an interim response, such as 103: the real one follows
            if response.status == 101:
                raise HTTPException("the server switched to another protocol")
            response.headers = None  # type: ignore[assignment]  # so that `begin` reads the next head
            response.begin()
        return response

    def makefile(self, _mode: str) -> BufferedReader:
        return BufferedReader(self)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        self._update_timeout()
        return self._sock.recv_into(buffer)

    def _update_timeout(self) -> None:
        if (seconds := self._deadline - monotonic()) <= 0:
            raise TimeoutError
        if abs((self._sock.gettimeout() or 0) - seconds) > seconds / 100:  # setting it costs a thread switch
            self._sock.settimeout(seconds)


class Client:
    """Requests to one server, from any number of threads."""

    def __init__(self, address: Address, headers: dict[str, str], timeout: float) -> None:
        """`headers` are printable ASCII, as `read_secret` leaves them."""
        self.connected = False  # ever
        self._address, self._timeout = address, timeout
        self._idle: list[socket] = []
        self._tls = ssl.create_default_context() if address.scheme == "https" else None
        self._proxy = proxy = address.proxy()
        self._proxy_login = {"Proxy-Authorization": proxy.basic_auth} if proxy and proxy.login else {}
        login = {"Authorization": address.basic_auth} if address.login else {}
        headers = {"Host": address.authority, **USUAL_HEADERS, **login, **headers}
        self._prefix = ""
        if proxy and not self._tls:  # plain HTTP is forwarded; TLS goes through a tunnel
            self._prefix, headers = address.origin, headers | self._proxy_login
        self._headers = "".join(f"{name}: {value}\r\n" for name, value in headers.items())
        self.credentials = address.credentials + (proxy.credentials if proxy else [])

    def post(self, target: str, body: bytes) -> Response:
        """One try. Raises Failure unless a whole response came."""
        return self._request("POST", target, body)

    def get(self, target: str) -> Response:
        return self._request("GET", target, b"")

    def _request(self, method: str, target: str, body: bytes) -> Response:
        deadline = monotonic() + self._timeout
        head = f"{method} {self._prefix}{target} HTTP/1.1\r\n{self._headers}Content-Length: {len(body)}\r\n\r\n"
        try:
            return self._receive(*self._send(head.encode() + body, deadline))
        except TimeoutError:
            raise Failure(Cause.PASSING, too_slow(self._timeout), wait=0) from None
        except (OSError, HTTPException, ValueError, EOFError, zlib.error) as error:
            raise Failure(Cause.PASSING, "the connection broke", f"{type(error).__name__}: {error}") from None

    def close(self) -> None:
        while sock := self._take_idle():
            sock.close()

    def _take_idle(self) -> socket | None:
        try:
            return self._idle.pop()
        except IndexError:
            return None

    def _send(self, request: bytes, deadline: float) -> tuple[socket, HTTPResponse]:
        def over(sock: socket) -> tuple[socket, HTTPResponse]:
            try:
                return sock, _Exchange(sock, deadline).begin(request)
            except BaseException:
                sock.close()
                raise

        if kept := self._take_idle():
            with suppress(ConnectionError, ssl.SSLError):  # the server closed it while it lay idle
                return over(kept)
        return over(self._connect(deadline))

    def _receive(self, sock: socket, response: HTTPResponse) -> Response:
        reusable = False
        try:
            body = response.read(MAX_REPLY_BYTES + 1)
            if len(body) > MAX_REPLY_BYTES:
                raise Failure(Cause.REJECTED, TOO_LARGE)
            if response.length:
                raise HTTPException(f"the last {response.length} bytes of the reply never came")
            reusable = not response.will_close
            if body and response.headers.get("Content-Encoding", "").strip().lower() in COMPRESSIONS:
                body = _decompress(body)
            return Response(response.status, response.headers, body)
        finally:
            if reusable:
                self._idle.append(sock)
            else:
                sock.close()

    def _connect(self, deadline: float) -> socket:
        address, via = self._address, self._proxy or self._address
        seconds = min(max(deadline - monotonic(), 0.001), CONNECT_SECONDS)
        connection: HTTPConnection
        if self._tls:
            connection = HTTPSConnection(via.host, via.port, timeout=seconds, context=self._tls)
            if self._proxy:
                connection.set_tunnel(address.host, address.port, self._proxy_login)
        else:
            connection = HTTPConnection(via.host, via.port, timeout=seconds)
        route = address.origin + (f" through the proxy {via.origin}" if self._proxy else "")
        try:
            if address.host in THIS_MACHINE and not self._tls:
                connection.connect()
            else:  # the socket's timeout bounds neither a name lookup nor the sum of the steps
                within(seconds, connection.connect)
        except ssl.SSLCertVerificationError as error:
            fix = "for a private authority, set SSL_CERT_FILE to its certificate"
            raise Failure(
                Cause.FATAL, f"the certificate of {route} is not trusted", error.verify_message, fix
            ) from None
        except (OSError, HTTPException) as error:
            fix = "check the URL, and that the server is running"
            raise Failure(Cause.UNREACHABLE, f"cannot connect to {route}", str(error), fix) from None
        self.connected = True
        sock: socket = connection.sock
        return sock


def _decompress(packed: bytes) -> bytes:
    """Never unpacks more than a reply may hold, however small the packed body is."""
    if packed.startswith(b"\x1f\x8b"):
        from gzip import GzipFile

        body = GzipFile(fileobj=BytesIO(packed)).read(MAX_REPLY_BYTES + 1)
        is_whole = True  # or it would have raised
    else:
        has_header = packed[0] & 0x0F == zlib.DEFLATED  # "deflate" comes with zlib's header, and without
        stream = zlib.decompressobj(zlib.MAX_WBITS if has_header else -zlib.MAX_WBITS)
        body = stream.decompress(packed, MAX_REPLY_BYTES + 1)
        is_whole = stream.eof
    if len(body) > MAX_REPLY_BYTES:
        raise Failure(Cause.REJECTED, TOO_LARGE)
    if not is_whole:
        raise EOFError("the compressed body is cut")
    return body
