"""`http://…` and `https://…`: the user's own service, with their body and their headers."""

import json
import os
import re
from functools import lru_cache
from typing import Any

from harness.files import dumps, to_bytes
from harness.models.address import Address
from harness.models.base import CallOptions, Request, as_text
from harness.models.credentials import credentials_in, read_secret, suspects_in
from harness.models.envelope import check_body
from harness.models.failures import Cause, Failure, Response, parse
from harness.models.remote import Remote
from harness.models.secrets import fingerprint
from harness.records import Case, InputError, Json, Reply, hint

HEADER_PREFIX = "HARNESS_HEADER_"
DEFAULT_BODY = '{"input": "{{input}}", "prompt": "{{prompt}}"}'
FIELDS = ("input", "prompt", "aliases", "history", "draft", "turns", "open_order", "session")
PLACEHOLDER = re.compile(r"\{\{ *(\w+) *\}\}")


class Service(Remote):
    scheme = "http"
    key_source = f"{HEADER_PREFIX}AUTHORIZATION (or another {HEADER_PREFIX} variable)"
    own_catalog = keeps_state = True

    def __init__(self, rest: str, options: CallOptions) -> None:
        address = Address.parse(f"{self.scheme}:{rest}", "--model")
        self._template = _template(options.body or DEFAULT_BODY)
        self._placeholders = set(PLACEHOLDER.findall(dumps(self._template)))
        headers = _headers()
        private = [value for name, value in headers.items() if not name.startswith(("Accept", "Content-"))]
        tokens = [value.partition(" ")[2] or value for value in private]  # a server may echo it without "Bearer"
        credentials = [*credentials_in([headers, self._template]), headers.get("Cookie", "")]
        super().__init__(address, headers, options, credentials, [*private, *tokens, *suspects_in(self._template)])
        self.name = address.shown
        if self.name != address.origin + address.path or address.query:
            self.name += fingerprint([address.target])

    def check_carries(self, case: Case) -> None:
        if "prompt" in self._placeholders:
            return
        needs_turns = case.turns or (case.then and "session" not in self._placeholders)
        for name, is_needed in ("open_order", case.open_order), ("turns", needs_turns):
            if is_needed and name not in self._placeholders:
                raise InputError(f'--body cannot carry all of case "{case.id}"; add "{{{{{name}}}}}" to it')

    def encode(self, request: Request) -> bytes:
        values = {**dict.fromkeys(FIELDS), **request.case.visible(), "prompt": request.text}
        values |= {"turns": values["turns"] or [], "session": request.session or os.urandom(8).hex()}
        return to_bytes(dumps(_fill(self._template, values)))

    def decode(self, request: Request, response: Response, document: Any) -> Reply:
        def is_own(name: str) -> bool:
            """Whether the suite reads this field, or its prompt asks for it."""
            return name in self.options.reply_fields or name in _fields_named_in(request.messages[0].shared)

        text = _text(response)
        if document is None:  # JSON may be in another charset
            document = parse(to_bytes(text))
        if isinstance(document, str):  # how a web framework returns the text of a function
            text, document = document, parse(to_bytes(document))
        check_body(response, text, document, is_own)
        return Reply(text)


class SecureService(Service):
    scheme = "https"


@lru_cache(8)
def _fields_named_in(instructions: str) -> set[str]:
    """In quotes, in backticks or as a heading."""
    return set(re.findall(r'(?m)(?:(?<=["`])|(?<=^### ))[\w-]+(?=["`.]|$| \()', instructions))


def _text(response: Response) -> str:
    charset = response.headers.get_content_charset("utf-8")
    try:
        return response.body.decode(charset).removeprefix("\ufeff")
    except (UnicodeError, LookupError):
        fix = "send UTF-8, or name the charset in Content-Type"
        raise Failure(Cause.REJECTED, "the response is not in its charset", charset, fix) from None


def _headers() -> dict[str, str]:
    """HARNESS_HEADER_X_API_KEY=abc sends `X-Api-Key: abc`."""
    headers = {}
    for variable in os.environ:
        if variable.startswith(HEADER_PREFIX) and (value := read_secret(variable)):
            name = variable.removeprefix(HEADER_PREFIX).replace("_", "-").title()
            if not re.fullmatch("[A-Za-z0-9-]+", name):
                raise InputError(f"{variable} names no header; write it like {HEADER_PREFIX}X_API_KEY")
            headers[name] = value
    return headers


def _template(body: str) -> Any:
    example = """write it like '{"text": "{{input}}"}', with each placeholder in quotes"""
    try:
        template = json.loads(body)
    except (ValueError, RecursionError) as error:
        raise InputError(f"--body is not valid JSON ({error}); {example}") from None
    names = PLACEHOLDER.findall(dumps(template))
    if unknown := [name for name in names if name not in FIELDS]:
        raise InputError(*(f"--body: unknown placeholder {{{{{n}}}}}; {hint(n, FIELDS)}" for n in unknown))
    if not {"input", "prompt"} & set(names):
        raise InputError(f"--body would send no case to the service; {example}")
    return template


def _fill(template: Any, values: Json) -> Any:
    """Values go into the parsed template, so a customer's quotes and braces stay text."""
    if isinstance(template, dict):
        return {name: _fill(member, values) for name, member in template.items()}
    if isinstance(template, list):
        return [_fill(member, values) for member in template]
    if not isinstance(template, str):
        return template
    if whole := PLACEHOLDER.fullmatch(template):
        return values[whole[1]]
    return PLACEHOLDER.sub(lambda found: as_text(values[found[1]]), template)
