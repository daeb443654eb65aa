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
from support import CATALOG, Run, write_suite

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


SKU = "SHIPPING-BOX-300X250X200"
BOXES = RIGHT.replace("KNIFE", SKU)


@pytest.mark.parametrize(
    ("arguments", "env"),
    [
        (["openai:m", "--base-url", "URL", "--param", f'response_format={{"enum": ["{SKU}"]}}'], {}),
        (["openai:m", "--base-url", "URL", "--param", f'metadata={{"token": "{SKU}"}}'], {}),
        (["openai:m", "--base-url", "URL"], {"OPENAI_API_KEY": "300X250"}),
        ([f"URL/{SKU}", "--body", f'{{"text": "{{{{input}}}}", "key": "{SKU}"}}'], {"HARNESS_HEADER_X_ITEM": SKU}),
        (["URL"], {"HARNESS_HEADER_X_FORMAT": '"lines": [{'}),
        ([f"command:PYTHON FILE --default-sku {SKU}"], {}),
        (["python:FILE:ask"], {"DEFAULT_SKU_KEY": SKU, "DATABASE_URL": "postgres://ann:BOX-300@localhost/shop"}),
    ],
)
def test_scrubbing_changes_no_grade(tmp_path, arguments, env):
    key, catalog = [{"id": "c0", **json.loads(BOXES)}], f"{CATALOG}{SKU},Shipping carton,piece,,,\n"
    cases = write_suite(tmp_path, [{"id": "c0", "input": "2 shipping cartons"}], key, catalog)
    (tmp_path / "own.py").write_text(f"def ask(*_): return {BOXES!r}\nprint(ask())")
    with StubServer([BOXES]) as server:
        for name, value in {"URL": server.url, "PYTHON": sys.executable, "FILE": "own.py"}.items():
            arguments = [word.replace(name, value) for word in arguments]
        arguments = [word.replace("own.py", (tmp_path / "own.py").as_posix()) for word in arguments]
        run = Run(cases, "--model", *arguments, env=env)
    assert (run.code, journal(run)[0]["reply"].strip()) == (0, BOXES)


def test_a_label_that_is_in_no_prompt_and_looks_like_a_token_stays(tmp_path):
    cases = write_suite(tmp_path, [{"id": "c0", "input": "Which box?"}], [{"id": "c0", "target": SKU}])
    schema = f'response_format={{"properties": {{"key": {{"enum": ["{SKU}"]}}}}}}'
    with StubServer([SKU]) as server:
        run = Run(cases, "--task", "labels", "--model", "openai:m", "--base-url", server.url, "--param", schema)
    assert run.code == 0


def test_a_key_in_a_tool_call_is_scrubbed(tmp_path):
    call = {"function": {"name": "log", "arguments": json.dumps({"seen": [KEY]})}}
    with StubServer([Response(200, {"choices": [{"message": {"tool_calls": [call]}}]})]) as server:
        run = sit(tmp_path, server, env=ENV)
    assert journal(run)[0]["tool_calls"][0]["arguments"] == {"seen": ["[secret]"]} and not leaks(run)


DSNS = [
    "postgres://ann:Zq81pw@db.example/shop",
    "redis://:Zq81%40Xj27@db.example",
    "mysql://ann:Zq81/#@Xj27@db.example/shop",
    "host=db.example user=ann password='Zq81 Xj27'",
    "Server=db.example;Uid=ann;Pwd={Zq81;Xj27};",
    "jdbc:postgresql://db.example/shop?user=ann&password=Zq81pw",
    "jdbc:oracle:thin:ann/Zq81pw@db.example",
    "ann:Zq81pw@tcp(db.example)/shop",
    "Endpoint=db.example;AccountKey=Zq81Xj27==",
    "https://Zq81Xj27Hd93Zq81@db.example/1",
    '{"host": "db.example", "password": "Zq81\\"Xj27"}',
]


@pytest.mark.parametrize("dsn", DSNS)
def test_a_password_inside_any_quoted_error_is_hidden(dsn):
    quoted = Secrets([]).quote(f"cannot reach {dsn} today")
    assert "Zq81" not in quoted and "Xj27" not in quoted
    assert "db.example" in quoted and quoted.endswith("today")


@pytest.mark.parametrize("text", ["KeyError: 'sku'", "max_tokens: 5 is too low", "see http://localhost:8000/a or a@b"])
def test_an_ordinary_error_is_quoted_whole(text):
    assert Secrets([]).quote(text) == text


@pytest.mark.parametrize("said", ["os.environ['DATABASE_URL']", "'bad login Zq81@Xj27'", repr(DSNS[3])])
@pytest.mark.parametrize(
    ("source", "arguments"),
    [
        ("raise OSError(SAID)", ["python:{}:own"]),
        ("def own(*_): raise OSError(SAID)", ["python:{}:own"]),
        ("def own(*_): raise OSError(SAID)", ["baseline", "--grader", "{}:own"]),
        ("def own(*_): return [dict(severity='risky', detail=SAID)]", ["baseline", "--grader", "{}:own"]),
        ("raise SystemExit(SAID)", [f'command:"{sys.executable}" "{{}}"']),
    ],
)
def test_a_plug_in_cannot_leak_a_databases_password(tmp_path, source, arguments, said):
    (tmp_path / "own.py").write_text("import os\n" + source.replace("SAID", said))
    words = [word.format(tmp_path / "own.py") for word in arguments]
    run = Run(knife_exam(tmp_path), "--model", *words, env={"DATABASE_URL": "postgres://ann:Zq81%40Xj27@db.example/x"})
    assert "[secret]" in everything(run) and not leaks(run)


@pytest.mark.parametrize(
    "param",
    [
        'api_key="Zq81abcd"',
        "api_key='Zq81abcd'",
        "extra.apiKey= Zq81abcd",
        'password="Xj27 Zq81"',
        'extra={"api_key" : "Zq81abcd"}',
        'extra="{\\"api_key\\": \\"Zq81abcd\\"}"',
        "extra={'secret': 'Zq81abcd'}",
        'auth={"parts": ["Zq81abcd"]}',
        'api_keys=["Zq81abcd"]',
        'headers=[{"name": "X-Api-Key", "value": "Zq81abcd"}]',
        'headers=[["Authorization", "Basic Zq81abcd"]]',
        'store="postgres://ann:Zq81abcd@db.example"',
    ],
)
def test_a_secret_parameter_is_stored_in_no_form(tmp_path, param):
    with StubServer(lambda call: error(400, json.dumps(call.body | {"messages": 0}))) as server:
        run = sit(tmp_path, server, "--param", param)
    assert b"Zq81" in server.calls[0].raw and not leaks(run)


def test_ordinary_parameters_are_stored(tmp_path):
    params = ["seed=7", "stop_token_ids=[2]", "min_tokens=5", 'user="author"']
    with StubServer([RIGHT]) as server:
        run = sit(tmp_path, server, *(f"--param={param}" for param in params))
    assert json.loads((run.folder / "run.json").read_text())["plan"]["param"] == params
