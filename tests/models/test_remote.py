"""Retries, halts, hangs and connections, through the real command."""

import json
import shutil
import socket
import ssl
import subprocess
import threading
import time
from email.utils import formatdate

import pytest

from model_exam import RIGHT, everything, journal, knife_exam, owners, sit
from stub_server import Response, StubServer, completion, error
from support import CATALOG, Run, harness, write_suite

AT_ONCE = {"Retry-After": "0"}
WHOLE = json.dumps(completion("/chat/completions", RIGHT)).encode()


def test_two_503s_and_then_a_right_reply_are_clean(tmp_path):
    with StubServer([error(503), error(503, headers=AT_ONCE), RIGHT]) as server:
        run = sit(tmp_path, server)
    assert (run.code, run.result("c0")["status"], journal(run)[0]["tries"]) == (0, "clean", 3)
    assert server.calls[1].time - server.calls[0].time > 0.3


@pytest.mark.parametrize(
    "trouble",
    [
        None,
        Response(101),
        Response(200, WHOLE, {"Content-Length": len(WHOLE) + 5}, hang_up=True),
        Response(200, b"ff\r\nhalf", {"Content-Length": None, "Transfer-Encoding": "chunked"}, hang_up=True),
        error(200, code=502, headers=AT_ONCE),
        error(402, metadata={"reason": "in_flight_budget_exhausted"}, headers=AT_ONCE),
    ],
)
def test_passing_trouble_is_retried(tmp_path, trouble):
    with StubServer([trouble, RIGHT]) as server:
        run = sit(tmp_path, server)
    assert (run.code, journal(run)[0]["tries"]) == (0, 2)


@pytest.mark.parametrize(
    "trouble",
    [
        error(400, "cannot read 'my credit balance, 2 a day, per day'"),
        error(403, "flagged by moderation"),
        error(429, "Request too large"),
        error(500, headers={"x-should-retry": "false"}),
        Response(200, b" " * (5 << 20)),
    ],
)
def test_a_rejected_request_is_not_repeated_and_the_run_goes_on(tmp_path, trouble):
    with StubServer([trouble, RIGHT]) as server:
        run = sit(tmp_path, server, "--concurrency", 1, size=2)
    assert (run.code, len(server.calls), owners(run), run.summary["clean"]) == (3, 2, {"provider"}, 1)


@pytest.mark.parametrize("trouble", [error(404), error(200), Response(200, {"error": "busy"})])
def test_an_error_is_never_read_as_no_order_and_resume_asks_again(tmp_path, trouble):
    nothing = {"intent": "other", "lines": []}
    cases = write_suite(tmp_path, [{"id": "c0", "input": "Thanks"}], [{"id": "c0", **nothing}], CATALOG)
    with StubServer([trouble, json.dumps(nothing)]) as server:
        run = Run(cases, "--model", server.url, "--retries", 0)
        assert (run.code, owners(run)) == (3, {"provider"})
        assert harness("run", "--resume", run.folder, "--model", server.url).returncode == 0
    assert run.result("c0")["status"] == "clean"


@pytest.mark.parametrize(
    ("trouble", "cause"),
    [
        (error(401), "OPENAI_API_KEY"),
        (error(400, details=[{"reason": "API_KEY_INVALID"}]), "check the key"),
        (error(404), "model's name"),
        (error(429, headers={"Retry-After": "43200"}), "43200"),
        (error(429, headers={"Retry-After": formatdate(time.time() + 86400, usegmt=True)}), "wait of"),
        (error(429, type="insufficient_quota"), "spent"),
        (error(429, details={"error_code": "enforced_spend_limit_reached"}), "spent"),
        (error(429, details=[{"quotaId": "RequestsPerDay"}, {"retryDelay": "2s"}]), "spent"),
        (error(400, "Your credit balance is too low"), "spent"),
        (error(402), "spent"),
    ],
)
def test_what_no_call_can_get_past_stops_the_run_at_once(tmp_path, trouble, cause):
    with StubServer([RIGHT, trouble]) as server:
        run = sit(tmp_path, server, "--concurrency", 1, size=9)
    assert (run.code, len(server.calls), journal(run)[0]["reply"]) == (3, 2, RIGHT)
    assert cause in run.output and "--resume" in run.output


def test_a_dead_endpoint_stops_the_run(tmp_path):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{closed.getsockname()[1]}"
        run = Run(knife_exam(tmp_path, 200), "--model", "openai:m", "--base-url", url, "--retries", 1)
    assert run.code == 3 and f"cannot connect to {url}" in run.output and "--resume" in run.output


@pytest.mark.parametrize("status", [429, 500])
def test_a_server_that_fails_every_call_stops_the_run(tmp_path, status):
    with StubServer([error(status, headers=AT_ONCE)]) as server:
        run = sit(tmp_path, server, size=200)
    assert run.code == 3 and "every call is failing" in run.output and len(server.calls) < 200


@pytest.mark.parametrize(
    ("limit", "wait"),
    [
        (error(429, headers={"Retry-After": "1"}), 1),
        (error(429, headers={"retry-after-ms": "600", "Retry-After": "999"}), 0.6),
        (error(429, details=[{"retryDelay": "0.6s"}]), 0.6),
    ],
)
def test_a_rate_limit_holds_back_the_whole_run(tmp_path, limit, wait):
    with StubServer([limit, Response(200, WHOLE, delay=0.3), RIGHT]) as server:
        run = sit(tmp_path, server, "--concurrency", 2, size=4)
    assert (run.code, len(server.calls)) == (0, 5)
    assert all(call.time - server.calls[0].time >= wait for call in server.calls[2:])


def test_a_server_that_takes_two_calls_at_once_loses_no_case(tmp_path):
    slots = threading.Semaphore(2)

    def narrow(_):
        if not slots.acquire(blocking=False):
            return error(429, headers={"retry-after-ms": "20"})
        time.sleep(0.01)
        slots.release()
        return RIGHT

    with StubServer(narrow) as server:
        run = sit(tmp_path, server, "--concurrency", 32, size=60)
    assert (run.code, run.summary["clean"]) == (0, 60)


@pytest.mark.parametrize("hang", [{"delay": 600}, {"drip": "head"}, {"drip": "body"}])
def test_timeouts_bound_the_whole_call_and_are_counted_apart(tmp_path, hang):
    with StubServer([*[RIGHT] * 6, Response(200, WHOLE, **hang)]) as server:
        run = sit(tmp_path, server, "--timeout", 0.7, "--retries", 0, size=10)
    assert (run.code, run.summary["clean"], run.summary["unverified"]) == (3, 6, 4)
    assert sum("--timeout" in row.get("error", "") for row in journal(run)) == 4


def test_each_repeat_is_its_own_call(tmp_path):
    with StubServer([RIGHT, RIGHT, RIGHT.replace("2", "9")]) as server:
        run = sit(tmp_path, server, "--repeat", 3)
    assert (run.code, len(server.calls), run.summary["clean"]) == (1, 3, 2)
    assert "unstable" in run.output.lower()


@pytest.mark.parametrize(
    ("response", "connections"),
    [
        (Response(200, WHOLE), 1),
        (Response(200, WHOLE, hang_up=True), 3),
        (Response(200, WHOLE, {"Connection": "close", "Content-Length": None}, hang_up=True), 3),
    ],
)
def test_connections_are_kept_and_a_stale_one_is_no_try(tmp_path, response, connections):
    with StubServer([response]) as server:
        run = sit(tmp_path, server, "--concurrency", 1, "--retries", 0, size=3)
    assert (run.code, [row["tries"] for row in journal(run)]) == (0, [1, 1, 1])
    assert len({call.port for call in server.calls}) == connections


def test_half_a_surrogate_pair_is_saved(tmp_path):
    with StubServer([RIGHT + " \ud83d"]) as server:
        run = sit(tmp_path, server)
    assert (run.code, journal(run)[0]["reply"]) == (0, RIGHT + " \ud83d")


@pytest.fixture(scope="module")
def elsewhere():
    """A loopback address that, unlike 127.0.0.1, is not exempt from proxies."""
    with socket.socket() as probe:
        try:
            probe.bind(("127.0.0.2", 0))
        except OSError:
            pytest.skip("this system has only one loopback address")
    return "127.0.0.2"


@pytest.fixture(scope="module")
def certificate(tmp_path_factory):
    """A server's TLS context for 127.0.0.2, and the environment under which it is trusted."""
    if not shutil.which("openssl"):
        pytest.skip("needs openssl")
    folder = tmp_path_factory.mktemp("tls")
    command = "openssl req -x509 -newkey rsa:2048 -nodes -keyout key -out cert -subj /CN=stub -addext"
    subprocess.run([*command.split(), "subjectAltName=IP:127.0.0.2"], cwd=folder, check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(folder / "cert", folder / "key")
    return context, {"SSL_CERT_FILE": str(folder / "cert")}


def test_tls_is_verified(tmp_path, elsewhere, certificate):
    context, trust = certificate
    with StubServer([RIGHT], context, elsewhere) as server, StubServer([RIGHT], context) as misnamed:
        for run in sit(tmp_path, server), sit(tmp_path, misnamed, env=trust):
            assert run.code == 3 and "is not trusted" in run.output
        assert not server.calls and not misnamed.calls
        assert sit(tmp_path, server, env=trust).code == 0


def test_https_is_tunnelled_and_each_secret_reaches_only_its_owner(tmp_path, elsewhere, certificate):
    context, trust = certificate
    with StubServer([RIGHT], context, elsewhere) as server, StubServer([server]) as proxy:
        env = {"HTTPS_PROXY": proxy.url.replace("//", "//ann:pass%40word1@"), "OPENAI_API_KEY": "made-up-1"}
        run = sit(tmp_path, server, "--concurrency", 1, size=2, env=trust | env)
    [tunnel] = proxy.calls
    assert run.code == 0 and "word1" not in everything(run)
    assert tunnel.headers["Proxy-Authorization"] == "Basic YW5uOnBhc3NAd29yZDE="
    assert not tunnel.headers["Authorization"] and not server.calls[0].headers["Proxy-Authorization"]


def test_http_goes_through_the_proxy_but_for_no_proxy_and_this_machine(tmp_path, elsewhere):
    with (
        StubServer([RIGHT], host=elsewhere) as server,
        StubServer([RIGHT]) as proxy,
        StubServer([RIGHT]) as local,
    ):
        sit(tmp_path, server, env={"http_proxy": proxy.url})
        sit(tmp_path, server, env={"http_proxy": proxy.url, "no_proxy": elsewhere})
        sit(tmp_path, local, env={"http_proxy": proxy.url})
    assert [call.path for call in proxy.calls] == [f"{server.url}/v1/chat/completions"]
    assert len(server.calls) == len(local.calls) == 1
