"""A scriptable model server on loopback. All its replies are made up.

    with StubServer(lambda call: Response(503) if call.number < 3 else "the reply") as server:
        Run(cases, "--model", "openai:m", "--base-url", server.url)

The script gets each Call and returns the reply's text (wrapped for the API that the path names), a
Response, or None to drop the connection. A list is played in order, and its last member repeats.
"""

import json
import socket
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from time import monotonic
from typing import Any, NamedTuple

SIGNATURE = "c2lnbmVkIGJ5IG5vYm9keQ=="


class Call(NamedTuple):
    number: int  # from 1
    path: str
    headers: Any
    raw: bytes
    port: int  # the client's, which tells connections apart
    time: float

    @property
    def body(self):
        return json.loads(self.raw)

    @property
    def prompt(self):
        if "contents" in self.body:
            return self.body["contents"][0]["parts"][0]["text"]
        content = (self.body.get("messages") or self.body["input"])[0]["content"]
        return content if isinstance(content, str) else "".join(part["text"] for part in content)


class Response(NamedTuple):
    status: int = 200
    body: Any = b""  # bytes, or a JSON value
    headers: dict | None = None
    delay: float = 0  # seconds before the first byte
    drip: str = ""  # "head" or "body": from there on, one byte every 0.1 s
    hang_up: bool = False  # close the connection afterwards, without saying so
    before: bytes = b""  # interim responses


def completion(path, text, cut=False):
    """A reply in the shape of the API at `path`: 100 tokens in, 40 of them cached, and 10 out."""
    if path.endswith("/chat/completions"):
        choice = {"message": {"content": text}, "finish_reason": "length" if cut else "stop"}
        usage = {
            "prompt_tokens": 100,
            "completion_tokens": 10,
            "prompt_tokens_details": {"cached_tokens": 40},
        }
        return {"choices": [choice], "usage": usage}
    if path.endswith("/responses"):
        item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": text}]}
        usage = {"input_tokens": 100, "output_tokens": 10, "input_tokens_details": {"cached_tokens": 40}}
        ending = {"status": "incomplete", "incomplete_details": {"reason": "max_output_tokens"}} if cut else {}
        return {"output": [item], "status": "completed", "usage": usage, **ending}
    if path.endswith("/messages"):
        usage = {"input_tokens": 60, "cache_read_input_tokens": 40, "output_tokens": 10}
        reason = "max_tokens" if cut else "end_turn"
        return {"content": [{"type": "text", "text": text}], "stop_reason": reason, "usage": usage}
    if path.endswith(":generateContent"):
        candidate = {"content": {"parts": [{"text": text}]}, "finishReason": "MAX_TOKENS" if cut else "STOP"}
        usage = {"promptTokenCount": 100, "cachedContentTokenCount": 40, "candidatesTokenCount": 10}
        return {"candidates": [candidate], "usageMetadata": usage}
    if path.endswith("/api/chat"):
        usage = {"prompt_eval_count": 100, "eval_count": 10}
        return {
            "message": {"content": text},
            "done": True,
            "done_reason": "length" if cut else "stop",
            **usage,
        }
    return text.encode()


def calling(path, calls, text="", thought=""):
    """A Response of the API at `path` that makes these (name, arguments) calls, after a signed `thought` if any."""
    numbered = [(f"id_{number}", *call) for number, call in enumerate(calls, 1)]
    body = completion(path, text)

    def written(arguments):
        return arguments if isinstance(arguments, str) else json.dumps(arguments, ensure_ascii=False)

    if path.endswith("/chat/completions"):
        made = [{"id": i, "type": "function", "function": {"name": n, "arguments": written(a)}} for i, n, a in numbered]
        message = {"role": "assistant", "content": text or None, "tool_calls": made}
        message |= {"reasoning_content": thought} if thought else {}
        body["choices"] = [{"message": message, "finish_reason": "tool_calls"}]
    elif path.endswith("/responses"):
        summary = [{"type": "summary_text", "text": thought}]
        thinking = [{"type": "reasoning", "id": "rs_1", "summary": summary, "encrypted_content": SIGNATURE}]
        made = [{"type": "function_call", "call_id": i, "name": n, "arguments": written(a)} for i, n, a in numbered]
        body["output"] = thinking * bool(thought) + body["output"] * bool(text) + made
    elif path.endswith("/messages"):
        thinking = [{"type": "thinking", "thinking": thought, "signature": SIGNATURE}]
        made = [{"type": "tool_use", "id": i, "name": n, "input": a} for i, n, a in numbered]
        body |= {"content": thinking * bool(thought) + body["content"] * bool(text) + made, "stop_reason": "tool_use"}
    elif path.endswith(":generateContent"):
        thinking = [{"text": thought, "thought": True}]
        made = [{"functionCall": {"id": i, "name": n, "args": a}} for i, n, a in numbered]
        made[0] |= {"thoughtSignature": SIGNATURE} if thought else {}
        parts = thinking * bool(thought) + [{"text": text}] * bool(text) + made
        body["candidates"][0]["content"] = {"role": "model", "parts": parts}
    else:
        made = [{"function": {"name": n, "arguments": a}} for _, n, a in numbered]
        body["message"] |= {"role": "assistant", "tool_calls": made, **({"thinking": thought} if thought else {})}
    return Response(200, body)


def error(status, message="made-up trouble", headers=None, **fields):
    return Response(status, {"error": {"message": message, **fields}}, headers)


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        length = int(self.headers["Content-Length"])
        raw = self.rfile.read(length)
        response = self.server.answer(self, raw) if len(raw) == length else None
        self.close_connection = response is None or response.hang_up
        if response is not None:
            self.send(response)

    def do_GET(self):
        """Only the server's `pages`. These are not among its calls."""
        page = self.server.pages.get(self.path)
        self.send(Response(404) if page is None else Response(200, page))

    def send(self, response):
        body = response.body if isinstance(response.body, bytes) else json.dumps(response.body).encode()
        headers = {
            "Content-Type": "application/json",
            "Content-Length": len(body),
            **(response.headers or {}),
        }
        lines = [f"{name}: {value}\r\n" for name, value in headers.items() if value is not None]
        head = response.before + f"HTTP/1.1 {response.status} Stub\r\n{''.join(lines)}\r\n".encode()
        data = head + body
        at_once = {"": len(data), "body": len(head), "head": 0}[response.drip]
        self.server.closing.wait(response.delay)
        self.wfile.write(data[:at_once])
        for byte in data[at_once:]:
            self.wfile.write(bytes([byte]))
            self.server.closing.wait(0.1)

    def do_CONNECT(self):
        """As a proxy: tunnel to the loopback server that the script names."""
        with socket.create_connection(self.server.answer(self, b"").server_address) as far:
            self.wfile.write(b"HTTP/1.1 200 Connected\r\n\r\n")
            threading.Thread(target=pipe, args=(far, self.connection), daemon=True).start()
            pipe(self.connection, far)
        self.close_connection = True

    def handle(self):
        with suppress(OSError):  # clients time out and get killed here on purpose
            super().handle()


def pipe(source, sink):
    with suppress(OSError):
        while data := source.recv(65536):
            sink.sendall(data)


class StubServer(ThreadingHTTPServer):
    request_queue_size = 256

    def __init__(self, script, tls=None, host="127.0.0.1", pages=None):
        """`tls` is a server-side SSLContext. `pages` maps a path to what a GET of it brings."""
        super().__init__((host, 0), Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.url = f"{'https' if tls else 'http'}://{host}:{self.server_address[1]}"
        self.script, self.calls, self.pages = script, [], pages or {}
        self.closing, self.lock = threading.Event(), threading.Lock()

    def server_bind(self):
        self.socket.bind(self.server_address)  # without the name lookup that HTTPServer adds
        self.server_address = self.socket.getsockname()

    def answer(self, handler, raw):
        with self.lock:
            number, port = len(self.calls) + 1, handler.client_address[1]
            call = Call(number, handler.path, handler.headers, raw, port, monotonic())
            self.calls.append(call)
        script = self.script
        answer = script(call) if callable(script) else script[min(number, len(script)) - 1]
        return Response(200, completion(call.path.split("?")[0], answer)) if isinstance(answer, str) else answer

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()
