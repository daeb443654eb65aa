"""Secrets reach no file, no output and no other host. All of these are made up."""

import json
import random
import string
import sys
from urllib.parse import quote

import pytest

from harness.models.secrets import MAX_QUOTE_CHARS, Secrets

from model_exam import RIGHT, everything, journal, knife_exam, sit
from stub_server import Response, StubServer, error
from support import Run

KEY = "sk-Zq81madeUp/Wv4+Xj27Lp0=Hd93"
ENV = {"OPENAI_API_KEY": KEY}


def leaks(run):
    return [part for part in ("Zq81", "Xj27", "Hd93") if part in everything(run)]


@pytest.mark.parametrize(
    "echo",
    [
        error(401, f"Incorrect API key: {KEY}"),
        error(400, "x" * (MAX_QUOTE_CHARS - 12) + KEY),
        Response(400, json.dumps({"seen": KEY}).replace("/", "\\/").replace("=", "\\u003d").encode()),
        Response(200, {"unexpected": KEY}),
        f"{RIGHT} Your key is {KEY}",
    ],
)
def test_an_echoed_key_is_scrubbed(tmp_path, echo):
    with StubServer([echo]) as server:
        run = sit(tmp_path, server, env=ENV)
    assert "[secret]" in everything(run) and not leaks(run)


def test_a_key_with_a_line_break(tmp_path):
    with StubServer([RIGHT]) as server:
        trailing = sit(tmp_path, server, env={"OPENAI_API_KEY": KEY + "\r\n"})
        inner = sit(tmp_path, server, env={"OPENAI_API_KEY": KEY.replace("/", "\n")})
    assert [call.headers["Authorization"] for call in server.calls] == [f"Bearer {KEY}"]
    assert (trailing.code, inner.code) == (0, 2) and "OPENAI_API_KEY" in inner.output
    assert not leaks(trailing) and not leaks(inner)


@pytest.mark.parametrize("status", [302, 307])
def test_a_redirect_is_not_followed(tmp_path, status):
    with StubServer([RIGHT]) as other, StubServer([Response(status, b"", {"Location": other.url})]) as server:
        run = sit(tmp_path, server, env=ENV)
    assert (run.code, len(server.calls), other.calls) == (3, 1, [])
    assert "redirect" in run.output and not leaks(run)


@pytest.mark.parametrize("dummy", ["x", "2", "test", "order", "quantity"])
def test_a_dummy_key_leaves_replies_alone(tmp_path, dummy):
    with StubServer([f"{RIGHT} x test"]) as server:
        run = sit(tmp_path, server, env={"OPENAI_API_KEY": dummy})
    assert journal(run)[0]["reply"] == f"{RIGHT} x test"


@pytest.mark.parametrize("status", [400, 401])
def test_a_services_url_and_headers(tmp_path, status):
    with StubServer(lambda call: error(status, f"{call.path} {call.raw} {call.headers} Hd93-abc")) as server:
        url = server.url.replace("//", "//ann:Zq81pw@") + "/Xj27Xj27Xj27Xj27Xj27Xj27?token=Zq81tk"
        body = '{"text": "{{input}}", "api_key": "Hd93bd"}'
        run = Run(knife_exam(tmp_path), "--model", url, "--body", body, env={"HARNESS_HEADER_X_AUTH": "Token Hd93-abc"})
    assert server.calls[0].headers["Authorization"] == "Basic YW5uOlpxODFwdw=="
    assert run.code == 3 and not leaks(run) and "YW5uOlpxODFwdw" not in everything(run)


def test_a_base_urls_password_and_query(tmp_path):
    with StubServer(lambda call: error(404, call.path)) as server:
        url = server.url.replace("//", "//ann:Zq81pw@") + "/v1?api-key=Xj27tk"
        run = Run(knife_exam(tmp_path), "--model", "openai:m", "--base-url", url)
    assert server.calls[0].path == "/v1/chat/completions?api-key=Xj27tk"
    assert run.code == 3 and not leaks(run)


def test_the_users_own_code_may_let_a_key_slip(tmp_path):
    script = tmp_path / "own.py"
    script.write_text(
        "import os, sys\n"
        "def ask(*_): raise ValueError(os.environ['OPENAI_API_KEY'])\n"
        "if __name__ == '__main__': sys.exit(f\"{sys.argv} {os.environ['OPENAI_API_KEY']}\")\n"
    )
    for model in f"python:{script}:ask", f'command:"{sys.executable}" "{script}" --token Zq81tk':
        run = Run(knife_exam(tmp_path), "--model", model, env=ENV)
        assert "[secret]" in journal(run)[0]["error"] and not leaks(run)


def test_no_spelling_and_no_clipping_leaves_part_of_a_key():
    rng = random.Random(0)
    for _ in range(200):
        key = "QQ7" + "".join(rng.choices(string.ascii_letters + string.punctuation, k=20)) + "ZZ7"
        spelt = rng.choice([key, json.dumps(key), json.dumps(json.dumps(key)), quote(key, safe="")])
        text = "." * rng.randrange(MAX_QUOTE_CHARS - 40, MAX_QUOTE_CHARS) + spelt
        quoted = Secrets([key]).quote(text)
        assert "QQ7" not in quoted and "ZZ7" not in quoted
