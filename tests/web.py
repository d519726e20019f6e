"""A real HTTP server and a real browser, for the tests of the API and the dashboard."""

import json
import shutil
import threading
import time
from contextlib import contextmanager
from dataclasses import replace

import httpx
from playwright.sync_api import expect, sync_playwright

from agents.core.alerts import Alert, AlertRaised
from agents.core.topics import RAISED
from newsloom.web.backend import Backend
from newsloom.web.server import Server, listen
from stream.codec import encode
from stream.topics import Input
from tests.live import PATIENCE, free_port
from tests.support import at

TOKEN = "a-token-for-tests-only"
HOSTILE = '<img src=x onerror="window.ran=1">'
PHONE = {"viewport": {"width": 360, "height": 740}, "has_touch": True}
FERRY = {
    "title": "Ferry sinks off Orrin Island",
    "text": "A ferry sank off Orrin Island on Monday after it struck rocks, the coastguard said.",
}
BRIDGE = {
    "title": "Council closes Skarrow bridge",
    "text": "The council closed the Skarrow bridge on Monday after engineers found cracks in a pier.",
}
expect.set_options(timeout=PATIENCE * 1000)


@contextmanager
def serving(service, **settings):
    """A client of a server on this engine. No feed is polled, whatever a test posts."""
    settings = replace(service.settings, **{"http": f"127.0.0.1:{free_port()}", **settings})
    with listen(settings) as listener, client_of(settings) as client:
        server = Server(Backend(service.engine, settings))
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        try:
            yield client
        finally:
            server.should_exit = True
            thread.join(PATIENCE)
            assert not thread.is_alive()


def client_of(settings):
    return httpx.Client(base_url=f"http://{settings.http}", timeout=PATIENCE, trust_env=False)


def read(client, path, **parameters):
    response = client.get(f"/api/{path}", params=parameters)
    assert response.status_code == 200, response.text
    return response.json()


def raise_alerts(engine, numbers, **fields):
    """Made-up alerts, by way of the real alerts agent."""
    made = (
        {"id": f"n{n}", "kind": "story", "at": at(n), "score": 0.5, "title": f"Alert {n}"} for n in numbers
    )
    engine.send([Input(RAISED.name, encode(AlertRaised(Alert(**alert | fields)))) for alert in made])


@contextmanager
def events(client, last_id=None, **parameters):
    """Gives an iterator over the stream's events, each a dict of its fields."""

    def parsed(lines):
        event, deadline = {}, time.monotonic() + PATIENCE
        for name, _, value in (line.partition(": ") for line in lines):
            assert time.monotonic() < deadline, "gave up waiting"  # the server's pings would never end
            if name:
                event[name] = json.loads(value) if name == "data" else value
            elif event:
                yield event
                event = {}

    headers = {"last-event-id": last_id} if last_id else {}
    with client.stream("GET", "/api/alerts/stream", params=parameters, headers=headers) as response:
        assert response.status_code == 200
        yield parsed(response.iter_lines())


@contextmanager
def chromium():
    """The one on PATH, or else Playwright's own. It can look up no name, so it reaches only this machine."""
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=shutil.which("chromium") or shutil.which("chromium-browser"),
            args=["--disable-gpu", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
        )


@contextmanager
def tab(browser, client, **options):
    """A page that must meet no script error, break no rule of the security policy, and ask no other host."""
    faults, home = [], str(client.base_url)
    with browser.new_context(base_url=home, **options) as context:
        page = context.new_page()
        page.set_default_timeout(PATIENCE * 1000)
        page.on("pageerror", lambda error: faults.append(error.stack or error.message))
        page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        page.on("request", lambda request: request.url.startswith(home) or faults.append(request.url))
        yield page
    assert not faults


def visit(page, place):
    """Opens a view, and waits until it is drawn."""
    page.evaluate("document.querySelector('main')?.replaceChildren()")
    page.goto(f"/#/{place}")
    expect(page.locator("main h1")).to_be_visible()
    return page.locator("main")


def button(place, name):
    return place.get_by_role("button", name=name, exact=True).first
