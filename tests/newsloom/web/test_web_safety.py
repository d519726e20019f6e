import json
import signal
import socket
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import httpx
import pytest

from newsloom.settings import load_settings
from newsloom.web import access, background, sessions
from newsloom.web.backend import Backend
from newsloom.web.server import run_server
from newsloom.webhooks.config import Webhook
from stream.errors import Unavailable, UserError
from tests.live import PATIENCE, addresses, newsloom, until
from tests.support import EmbeddedService, article
from tests.web import TOKEN, client_of, events, raise_alerts, read, serving

NEWS = article("f1", "The ferry to Orrin Island sailed again on Monday.")
BEARER = {"authorization": f"Bearer {TOKEN}"}


@pytest.fixture
def service():
    return EmbeddedService()


@pytest.mark.parametrize(
    ("settings", "advice"),
    [
        ({"http": "0.0.0.0:8600"}, "NEWSLOOM_HTTP_TOKEN must be set"),
        ({"http": "[::]:8600"}, "NEWSLOOM_HTTP_TOKEN must be set"),
        ({"http": "news.example:8600"}, "NEWSLOOM_HTTP_TOKEN must be set"),
        ({"http": "0.0.0.0:8600", "http_token": "short"}, "16 or more"),
        ({"http_hosts": ("localhost", "news.example")}, "news.example.* NEWSLOOM_HTTP_TOKEN must be set"),
        ({"http_hosts": ("https://news.example/",)}, "names alone"),
    ],
)
def test_unsafe_settings_are_refused_before_anything_listens(service, monkeypatch, settings, advice):
    monkeypatch.setattr(socket, "create_server", lambda *_, **__: pytest.fail("it tried to listen"))
    with pytest.raises(UserError, match=advice):
        run_server(service.engine, replace(service.settings, **settings))


def test_a_token_allows_another_address(service):
    settings = replace(service.settings, http="0.0.0.0:8600", http_token=TOKEN)
    assert access.checked_address(settings) == ("0.0.0.0", 8600)


def test_a_taken_port_is_named(service):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        address = f"127.0.0.1:{taken.getsockname()[1]}"
        with pytest.raises(UserError, match=f"Cannot listen on {address} .*change NEWSLOOM_HTTP"):
            run_server(service.engine, replace(service.settings, http=address))


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"host": "other.example"}, 400),
        ({"host": "127.0.0.1.other.example"}, 400),
        ({"host": "[broken"}, 400),
        ({"origin": "https://other.example"}, 403),
        ({"origin": "http://127.0.0.1:1"}, 403),
        ({"origin": "null"}, 403),
        ({"x-forwarded-for": "192.0.2.1"}, 403),
        ({"sec-fetch-site": "cross-site", "sec-fetch-dest": "script"}, 403),
        ({"sec-fetch-site": "same-site", "sec-fetch-dest": "iframe"}, 403),
    ],
    ids=str,
)
def test_another_site_can_neither_read_nor_post(service, headers, status):
    with serving(service) as client:
        assert client.get("/api/stories", headers=headers).status_code == status
        assert client.post("/api/articles", json=NEWS, headers=headers).status_code == status
    assert not service.documents


def test_links_and_listed_host_names_are_let_in(service):
    link = {"sec-fetch-site": "cross-site", "sec-fetch-dest": "document"}
    with serving(service, http_hosts=("News.example",), http_token=TOKEN) as client:
        client.headers.update(BEARER | {"x-forwarded-for": "192.0.2.1"})
        assert client.get("/", headers=link).status_code == 200
        assert client.post("/api/articles", json=NEWS, headers=link).status_code == 403
        for headers in (
            {"host": "localhost:9000"},
            {"host": "news.example"},
            {"origin": "https://news.example"},
        ):
            assert client.post("/api/articles", json=NEWS, headers=headers).status_code == 202


def test_with_a_token_every_route_but_the_probes_needs_it(service):
    with serving(service, http_token=TOKEN) as client:
        paths = client.get("/openapi.json").json()["paths"]
        routes = [(method, path) for path, methods in paths.items() for method in methods]
        for headers in ({}, {"authorization": "Bearer wrong"}, {"authorization": b"Basic \xff"}):
            let_in = [p for m, p in routes if client.request(m, p, headers=headers).status_code != 401]
            assert let_in == ["/livez", "/readyz"] and len(routes) > 40
        assert client.get("/static/%2e%2e/guard.py").status_code == 404
        assert client.get("/metrics", headers=BEARER | {"host": "server:8600"}).status_code == 200
        assert client.get("/api/alerts.atom").headers["www-authenticate"].startswith("Basic")
        assert client.get("/api/alerts.atom", auth=("anyone", TOKEN)).status_code == 200


def test_a_session_holds_no_token_and_ends(service, monkeypatch):
    with serving(service, http_token=TOKEN) as client:
        cookie = client.post("/api/session", headers=BEARER).headers["set-cookie"]
        assert TOKEN not in cookie and "HttpOnly" in cookie and "SameSite=strict" in cookie
        assert client.get("/api/status").status_code == 200
        assert "set-cookie" not in client.post("/api/session").headers
        [(name, value)] = client.cookies.items()
        assert value not in str(service.engine.notes("sessions"))
        client.delete("/api/session")
        assert client.get("/api/status").status_code == 401
        of_another_token = sessions.Sessions(service.engine, "some-other-token-entirely").start()
        monkeypatch.setattr(sessions, "SESSION_SECONDS", -1)
        for wrong in (value, f"9{value}", of_another_token, sessions.Sessions(service.engine, TOKEN).start()):
            assert client.get("/api/status", headers={"cookie": f"{name}={wrong}"}).status_code == 401


def test_signing_out_ends_that_sessions_stream_and_no_other_session(service):
    with serving(service, http_token=TOKEN) as client, serving(service, http_token=TOKEN) as other:
        for each in (client, other):
            each.post("/api/session", headers=BEARER)
        with events(client) as stream:
            assert next(stream)["event"] == "ready"
            client.delete("/api/session")
            raise_alerts(service.engine, [1])
            assert list(stream) == []
        assert other.get("/api/status").status_code == 200


def test_a_stream_that_resumes_too_late_says_so():
    service = EmbeddedService(retain_alerts=2)
    raise_alerts(service.engine, range(1, 6))
    with serving(service) as client:
        for cursor, expected in ((1, "gap"), (3, "alert"), (0, "alert")):
            with events(client, f"{service.engine.generation}:{cursor}") as stream:
                assert [next(stream)["event"] for _ in range(2)] == ["ready", expected]


def test_sessions_are_bounded(service, monkeypatch):
    monkeypatch.setattr(sessions, "MAX_SESSIONS", 2)
    store = sessions.Sessions(service.engine, TOKEN)
    assert [store.is_open(cookie) for cookie in [store.start() for _ in range(3)]] == [False, True, True]


def test_a_cookie_that_cannot_be_checked_is_not_let_in(service, monkeypatch):
    def away(*_):
        raise Unavailable("Redis is down.")

    with serving(service, http_token=TOKEN) as client:
        client.post("/api/session", headers=BEARER)
        monkeypatch.setattr(sessions.Sessions, "is_open", away)
        assert client.get("/api/status").status_code == 503
        assert client.get("/api/status", headers=BEARER).status_code == 200


@pytest.mark.parametrize("command", ["serve", "up", "analyze news.jsonl --out out --serve"])
def test_no_command_starts_behind_a_proxy_without_a_token(tmp_path, command):
    environment = addresses(tmp_path) | {"NEWSLOOM_HTTP_HOSTS": "news.example"}
    done = newsloom(*command.split(), environment=environment, check=False, cwd=tmp_path)
    assert done.returncode == 1 and "NEWSLOOM_HTTP_TOKEN must be set" in done.stderr


@pytest.mark.parametrize("body", [b" " * 2001, iter([b" " * 1500] * 2)], ids=["declared", "chunked"])
def test_bodies_are_capped(service, body):
    with serving(service, http_max_megabytes=0.002) as client:
        response = client.post("/api/articles", content=body)
    assert response.status_code == 413 and "NEWSLOOM_HTTP_MAX_MEGABYTES" in response.json()["detail"]


def test_every_answer_carries_the_security_policy(service):
    with serving(service) as client:
        for path in ("/", "/docs", "/static/app.js", "/api/stories", "/nothing"):
            headers = client.get(path).headers
            policy = headers["content-security-policy"]
            assert "default-src 'none'" in policy and "frame-ancestors 'none'" in policy
            assert "unsafe" not in policy and headers["x-content-type-options"] == "nosniff"


def test_a_post_that_the_stop_cuts_short_is_told_to_try_again(service, monkeypatch):
    entered, released = threading.Event(), threading.Event()
    monkeypatch.setattr(service.engine, "send", lambda _: (entered.set(), released.wait(PATIENCE)))
    with ThreadPoolExecutor() as pool, serving(service) as client:
        url = client.base_url.join("/api/articles")
        answer = pool.submit(httpx.post, url, json=NEWS, timeout=PATIENCE, trust_env=False)
        entered.wait(PATIENCE)
    released.set()
    assert answer.result().status_code == 503


def test_a_job_that_raises_is_started_again(service, monkeypatch):
    monkeypatch.setattr(background, "PAUSE_SECONDS", 0)
    failures = [OSError(), ValueError()]

    def job(stop):
        if failures:
            raise failures.pop()

    background.persist("job", job, threading.Event())
    assert not failures


def test_a_run_over_files_delivers_no_webhooks(service):
    hook = Webhook(name="a", url="http://127.0.0.1:1", format="slack")
    backend = Backend(service.engine, replace(service.settings, webhooks=(hook,), wikipedia=True))
    leased = [thread.name for thread in background.start_jobs(backend)]
    backend.stopping.set()
    assert leased == ["feeds", "wikipedia"]


def test_a_job_runs_only_while_its_server_holds_the_lease(service, monkeypatch):
    monkeypatch.setattr(background, "RENEW_SECONDS", 0.01)
    stop, history = threading.Event(), []

    def job(lost):
        history.append("started")
        lost.wait()
        history.append("stopped")

    with ThreadPoolExecutor() as pool:
        try:
            pool.submit(background.run_with_lease, service.engine, "job", job, stop)
            until(lambda: history)
            assert not service.engine.lease("job", "another", 60)
            with monkeypatch.context() as patched:
                patched.setattr(service.engine, "lease", lambda *_: False)
                until(lambda: history == ["started", "stopped"])
            until(lambda: len(history) == 3)
        finally:
            stop.set()
    assert history == ["started", "stopped"] * 2 and service.engine.lease("job", "another", 60)


def test_analyze_serves_what_it_read_and_stops_on_ctrl_c_with_a_stream_open(tmp_path):
    environment = addresses(tmp_path)
    (tmp_path / "news.jsonl").write_text(json.dumps(NEWS))
    command = [sys.executable, "-m", "newsloom", "analyze", "news.jsonl", "--out", "out", "--serve"]
    with (
        subprocess.Popen(command, env=environment, cwd=tmp_path, stderr=subprocess.PIPE, text=True) as server,
        client_of(load_settings(environment)) as client,
    ):
        try:
            assert any(environment["NEWSLOOM_HTTP"] in line for line in server.stderr)
            client.post("/api/tweets", json={"id": "t1", "text": "The ferry is back at last!"})
            assert {hit["id"] for hit in read(client, "search", q="ferry")["items"]} == {"f1", "t1"}
            with events(client) as stream:
                server.send_signal(signal.SIGINT)
                assert [event["event"] for event in stream] == ["ready"]
            assert server.wait(PATIENCE) == 0
            assert server.stderr.read() == "The results in out now include what was posted.\n"
            assert "The ferry is back" in (tmp_path / "out" / "documents.jsonl").read_text()
        finally:
            server.kill()
