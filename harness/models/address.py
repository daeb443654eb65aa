"""URLs: where a call goes, through which proxy, and what of that may be shown."""

import os
from base64 import b64encode
from typing import NamedTuple
from urllib.parse import parse_qsl, quote, unquote, urlsplit

from harness.models.credentials import credentials_in, secrets_in
from harness.models.secrets import Secrets
from harness.records import InputError

PORTS = {"http": 80, "https": 443}
THIS_MACHINE = ("localhost", "127.0.0.1", "::1")
_URL_MARKS = "%/:=&?+,;@!$'()*[]"


class Address(NamedTuple):
    scheme: str
    host: str
    port: int
    path: str
    query: str
    login: str  # USER:PASSWORD

    @classmethod
    def parse(cls, url: str, source: str) -> "Address":
        """A bad URL is named by its `source`, never quoted: it may hold a password."""
        try:
            parts = urlsplit(url.strip())
            host = (parts.hostname or "").encode("idna").decode()
            if not host or " " in host or not host.isprintable():
                raise ValueError
            port = parts.port or PORTS[parts.scheme]
        except (ValueError, KeyError):
            raise InputError(f"{source} is not a usable URL; write it as http://HOST:PORT/PATH") from None
        login = unquote(f"{parts.username}:{parts.password or ''}") if "@" in parts.netloc else ""
        path, query = quote(parts.path, _URL_MARKS), quote(parts.query, _URL_MARKS)
        return cls(parts.scheme, host, port, path, query, login)

    def below(self, route: str) -> "Address":
        """The route under this base URL. What the base already ends with is not repeated."""
        path = self.path.rstrip("/")
        overlap = max(size for size in range(len(route) + 1) if path.endswith(route[:size]))
        return self._replace(path=path + route[overlap:])

    @property
    def authority(self) -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host
        return host if self.port == PORTS[self.scheme] else f"{host}:{self.port}"

    @property
    def origin(self) -> str:
        return f"{self.scheme}://{self.authority}"

    @property
    def target(self) -> str:
        return (self.path or "/") + (f"?{self.query}" if self.query else "")

    @property
    def shown(self) -> str:
        return self.origin + Secrets(secrets_in(self.path)).scrub_name(self.path)

    @property
    def basic_auth(self) -> str:
        return f"Basic {b64encode(self.login.encode()).decode()}"

    @property
    def credentials(self) -> list[str]:
        user, _, password = self.login.partition(":")
        login = [password or user, self.basic_auth.removeprefix("Basic ")]
        return [*login, *credentials_in([self.target, dict(parse_qsl(self.query))])]

    @property
    def suspects(self) -> list[str]:
        return [unquote(secret) for secret in secrets_in(self.target)]

    def proxy(self) -> "Address | None":
        """The proxy that the usual variables name. This machine is always reached directly."""
        variables = (f"{self.scheme}_proxy", "all_proxy")
        if self.host in THIS_MACHINE or not any(name.lower() in variables for name in os.environ):
            return None
        from urllib.request import getproxies, proxy_bypass

        proxies = getproxies()
        kind = self.scheme if self.scheme in proxies else "all"
        if kind not in proxies or proxy_bypass(f"{self.host}:{self.port}"):
            return None
        url, variable = proxies[kind], f"{kind.upper()}_PROXY"
        if "://" in url and not url.lower().startswith("http://"):
            raise InputError(f"{variable} must name an http:// proxy; change it, or list the host in NO_PROXY")
        return Address.parse(url if "://" in url else f"http://{url}", variable)
