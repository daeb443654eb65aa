"""Azure, Gemini's paths, retry hints, interim and compressed responses, and what CI reads. All is made up."""

import gzip
import json
import zlib
from xml.etree import ElementTree

import pytest

from model_exam import RIGHT, everything, journal, knife_exam, sit
from stub_server import Response, StubServer, completion, error
from support import CATALOG, ROOT, Run, harness, replay

WHOLE = json.dumps(completion("/chat/completions", RIGHT)).encode()
AZURE_KEY, OPENAI_KEY = "made-up-azure-0123", "made-up-openai-0123"
DATED = "/openai/deployments/m/chat/completions?api-version=2027-01-01"


@pytest.mark.parametrize(
    ("base", "env", "path"),
    [
        (None, {"AZURE_OPENAI_ENDPOINT": "{}/", "OPENAI_API_VERSION": "2027-01-01"}, DATED),
        (None, {"AZURE_OPENAI_ENDPOINT": "{}"}, "/openai/v1/chat/completions"),
        ("/openai/v1/", {"AZURE_OPENAI_ENDPOINT": "{}", "OPENAI_API_KEY": OPENAI_KEY}, "/openai/v1/chat/completions"),
        ("/openai/deployments/m?api-version=2027-01-01", {"OPENAI_API_KEY": OPENAI_KEY}, DATED),
        ("/openai/deployments/m", {"OPENAI_API_VERSION": "2027-01-01"}, DATED),
        (DATED, {"OPENAI_API_VERSION": "other"}, DATED),
    ],
)
def test_azure_gets_its_own_key_and_no_other(tmp_path, base, env, path):
    with StubServer([RIGHT]) as server:
        env = {name: value.format(server.url) for name, value in env.items()} | {"AZURE_OPENAI_API_KEY": AZURE_KEY}
        url = ["--base-url", server.url + base] if base else []
        run = Run(knife_exam(tmp_path), "--model", "openai:m", *url, env=env)
    [call] = server.calls
    assert (run.code, call.path, call.headers["api-key"], call.headers["Authorization"]) == (0, path, AZURE_KEY, None)


def test_an_entra_token_wins_and_is_named_when_refused(tmp_path):
    with StubServer(lambda call: error(401, call.headers["Authorization"].split()[1])) as server:
        env = {"AZURE_OPENAI_ENDPOINT": server.url, "AZURE_OPENAI_API_KEY": "k", "AZURE_OPENAI_AD_TOKEN": AZURE_KEY}
        run = Run(knife_exam(tmp_path), "--model", "openai:m", env=env)
    [call] = server.calls
    assert (call.headers["Authorization"], call.headers["api-key"]) == (f"Bearer {AZURE_KEY}", None)
    assert "AZURE_OPENAI_AD_TOKEN" in run.output and AZURE_KEY not in everything(run)


@pytest.mark.parametrize(
    ("base", "endpoint"), [("", "{}"), ("/openai/deployments/m", "{}"), ("/openai/v1", ""), ("", "no URL")]
)
def test_azures_key_goes_to_no_other_server(tmp_path, base, endpoint):
    with StubServer([RIGHT]) as azure, StubServer([RIGHT]) as other:
        keys = {"AZURE_OPENAI_API_KEY": AZURE_KEY, "OPENAI_API_KEY": OPENAI_KEY}
        env = keys | {"AZURE_OPENAI_ENDPOINT": endpoint.format(azure.url)}
        run = Run(knife_exam(tmp_path), "--model", "openai:m", "--base-url", other.url + base, env=env)
    [call] = other.calls
    assert (run.code, azure.calls, call.headers["Authorization"]) == (0, [], f"Bearer {OPENAI_KEY}")
    assert AZURE_KEY not in str(call.headers)


@pytest.mark.parametrize(
    ("name", "version", "path"),
    [
        ("m", "beta", "/v1beta/models/m"),
        ("m", "alpha", "/v1alpha/models/m"),
        ("models/m", "v1beta", "/v1beta/models/m"),
        ("tunedModels/x", "", "/v1/tunedModels/x"),
        ("tunedModels/../x", "", "/v1/tunedModels/..%2Fx"),
    ],
)
def test_geminis_paths(tmp_path, name, version, path):
    with StubServer([RIGHT]) as server:
        run = sit(tmp_path, server, model=f"gemini:{name}", env={"GOOGLE_GENAI_API_VERSION": version})
    assert (run.code, server.calls[0].path) == (0, f"{path}:generateContent")


@pytest.mark.parametrize(
    ("trouble", "code"),
    [
        (error(429, "Limit on requests per day", {"retry-after": "0.1"}), 0),
        (error(429, "Limit on requests per day", {"x-should-retry": "true"}), 0),
        (error(400, headers={"x-should-retry": "true"}), 0),
        (error(429, "Limit on requests per day"), 3),
        (error(429, "Limit on requests per day", {"retry-after": "9000", "x-should-retry": "true"}), 3),
        (error(429, headers={"retry-after": "0.1"}, type="insufficient_quota"), 3),
        (Response(307, b"", {"x-should-retry": "true"}), 3),
    ],
)
def test_a_server_that_invites_another_try_gets_one(tmp_path, trouble, code):
    with StubServer([trouble, RIGHT]) as server:
        run = sit(tmp_path, server)
    assert (run.code, len(server.calls)) == (code, 1 if code else 2)


@pytest.mark.parametrize("status", [400, 422])
def test_the_same_rejection_of_every_call_stops_the_run(tmp_path, status):
    with StubServer(lambda call: error(status, f"Unknown parameter (request req_{call.number:08})")) as server:
        run = sit(tmp_path, server, size=70)
    assert (run.code, len(server.calls) < 20) == (3, True)
    assert "Unknown parameter" in run.output and "--resume" in run.output


@pytest.mark.parametrize(
    "script",
    [
        lambda call: error(400) if 1 < call.number < 20 else RIGHT,
        lambda call: error(400, f"Too long by {call.number} tokens") if call.number < 19 else RIGHT,
        lambda call: error(400, code="content_filter") if call.number < 19 else RIGHT,
    ],
)
def test_rejections_that_the_cases_may_cause_do_not(tmp_path, script):
    with StubServer(script) as server:
        run = sit(tmp_path, server, "--concurrency", 1, size=20)
    assert (len(server.calls), run.summary["clean"]) == (20, 2)


def test_interim_responses_are_passed_over(tmp_path):
    before = b"HTTP/1.1 103 Early Hints\r\nLink: </a>\r\n\r\nHTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 102 Wait\r\n\r\n"
    with StubServer([Response(200, WHOLE, before=before)]) as server:
        run = sit(tmp_path, server, "--retries", 0, "--concurrency", 1, size=3)
    assert (run.code, len({call.port for call in server.calls})) == (0, 1)


@pytest.mark.parametrize(
    ("encoding", "body", "words"),
    [
        ("gzip", gzip.compress(WHOLE), ""),
        ("GZIP", gzip.compress(WHOLE[:9]) + gzip.compress(WHOLE[9:]), ""),
        ("deflate", zlib.compress(WHOLE), ""),
        ("deflate", zlib.compress(WHOLE, wbits=-15), ""),
        ("gzip", gzip.compress(WHOLE + b" " * (5 << 20)), "4 MB"),
        ("deflate", zlib.compress(WHOLE + b" " * (5 << 20)), "4 MB"),
        ("gzip", gzip.compress(WHOLE)[:-9], "broke"),
        ("deflate", zlib.compress(WHOLE)[:-2], "broke"),
    ],
    ids=range(8),
)
def test_a_compressed_body_is_read_within_bounds(tmp_path, encoding, body, words):
    with StubServer([Response(200, body, {"Content-Encoding": encoding})]) as server:
        run = sit(tmp_path, server, "--retries", 0)
    assert run.code == (3 if words else 0) and words in journal(run)[0].get("error", "")


@pytest.mark.parametrize(
    ("model", "usage"),
    [
        ("openai:m", {"prompt_tokens": 1000, "prompt_tokens_details": {"cache_write_tokens": 800}}),
        ("anthropic:m", {"input_tokens": 200, "cache_creation_input_tokens": 800}),
    ],
)
def test_cache_writes_are_counted(tmp_path, model, usage):
    with StubServer(lambda call: Response(200, completion(call.path, RIGHT) | {"usage": usage})) as server:
        run = sit(tmp_path, server, "--prices", "1000,0", model=model)
    assert (journal(run)[0]["input_tokens"], journal(run)[0]["cache_write_tokens"]) == (1000, 800)
    assert run.summary["usage"]["cost"] == pytest.approx(1.2)


def test_junit_has_times_and_every_failure_a_body(tmp_path):
    (tmp_path / "lax.py").write_text("def grade(case, key, reply):\n    return []\n")
    with StubServer([Response(200, WHOLE, delay=0.02), error(400)]) as server:
        lax = sit(tmp_path, server, "--grader", f"{tmp_path / 'lax.py'}:grade", "--concurrency", 1, size=2)
    shy = Run(knife_exam(tmp_path), "--model", replay(tmp_path, {"c0": RIGHT.replace("confirm", "ask")}))
    trees = [ElementTree.parse(run.folder / "junit.xml") for run in (lax, shy)]
    elements = [element for tree in trees for element in tree.iter()]
    red = {one.get("type"): one.text for one in elements if one.tag in ("failure", "error")}
    assert {"self_test", "min_settled", "call_failed"} <= set(red) and all(red.values())
    assert all(float(one.get("time")) >= 0 for one in elements if one.tag.startswith("test"))
    assert float(trees[0].find(".//testcase").get("time")) == round(journal(lax)[0]["seconds"], 3)


@pytest.mark.parametrize(("encoding", "is_utf8"), [("cp1252", True), ("ascii", True), ("cp949", False)])
def test_korean_is_readable_in_any_pipe(encoding, is_utf8):
    env = {"PYTHONIOENCODING": encoding}
    told = harness("check", "--cases", ROOT / "cases/first-draft.jsonl", env=env).stdout
    refused = harness("주문", env=env).stderr
    assert ("투명테이프" in told, "주문" in refused) == (is_utf8, is_utf8)
    assert "\\u" not in refused


def test_every_sheet_that_we_write_has_one_bom(tmp_path):
    (tmp_path / "products.csv").write_text(CATALOG)
    (tmp_path / "new.txt").write_text("3 utility knives\n")
    cases = tmp_path / "own/cases/orders.jsonl"
    harness("init", tmp_path / "own", "--catalog", tmp_path / "products.csv")
    harness("add", tmp_path / "new.txt", "--cases", cases, "--model", "baseline")
    run = Run(cases, "--model", "baseline")
    sheets = [sheet for sheet in tmp_path.rglob("*.csv") if sheet.name != "products.csv"]
    assert (run.code, len(sheets)) == (0, 3)
    for sheet in sheets:
        assert sheet.read_text("utf-8").rfind("\ufeff") == 0
