"""The fetcher, against a local server that answers as the MediaWiki action API's documentation says."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

import pytest

from agents.depth.tables import FETCHED
from newsloom.wikipedia.fetcher import Fetcher, fetch_references
from tests.agents.depth.lighthouse import KNOWN, PAGE, TUNNEL, said
from tests.live import until
from tests.support import EmbeddedService

HOUR = 3600
EXTRACT = f"{PAGE['text']}\n\n\n== History ==\nIt has a bell.\n\n\n== References ==\nZebedee, Lights of Varn."


class Wiki(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.extracts = {
            "Orlen Light": EXTRACT,
            "Orlen": "Orlen may refer to:",
            "Orlen (band)": "Orlen is a folk band whose albums feature the fiddle.",
        }
        self.redirects = {"Orlen lighthouse": "Orlen Light"}
        self.meanings = {"Orlen": ["Orlen (band)", "Orlen Light", "Orlen (unwritten)"]}
        self.requests, self.troubles = [], []

    def page(self, title, asked):
        if title not in self.extracts:
            return {"ns": 0, "title": title, "missing": True}
        page = {"pageid": 1, "ns": 0, "title": title}
        if "extracts" in asked["prop"]:
            assert "explaintext" in asked
            page["extract"] = (
                self.extracts[title].split("\n\n\n==")[0] if "exintro" in asked else self.extracts[title]
            )
        if title in self.meanings and "pageprops" in asked["prop"]:
            page["pageprops"] = {"disambiguation": ""}
        if title in self.meanings and "links" in asked["prop"]:
            page["links"] = [{"ns": 0, "title": link} for link in self.meanings[title]]
        return page

    def answer(self, asked):
        assert (asked["action"], asked["format"], asked["formatversion"]) == ("query", "json", "2")
        titles = [title[0].upper() + title[1:] for title in asked["titles"].split("|")]
        moved = {
            title: self.redirects[title]
            for title in titles
            if title in self.redirects and "redirects" in asked
        }
        query = {"pages": [self.page(moved.get(title, title), asked) for title in titles]}
        if moved:
            query["redirects"] = [{"from": old, "to": new} for old, new in moved.items()]
        return json.dumps({"batchcomplete": True, "query": query})


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        url, wiki = urlsplit(self.path), self.server
        asked = dict(parse_qsl(url.query))
        wiki.requests.append({**asked, "path": url.path, "agent": self.headers["User-Agent"]})
        status, headers, body = wiki.troubles.pop(0) if wiki.troubles else (200, {}, wiki.answer(asked))
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *arguments):
        pass


@pytest.fixture
def wiki():
    with Wiki() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


class Setup(EmbeddedService):
    def __init__(self, wiki, *records, wikipedia=True):
        super().__init__(
            *records,
            wikipedia=wikipedia,
            wikipedia_api=f"http://127.0.0.1:{wiki.server_port}/{{lang}}/api.php",
            wikipedia_contact="desk@example.org",
            wikipedia_pause_seconds=0,
        )
        self.now = 0

    def fetch(self, after=0):
        """A new fetcher each time, as after a restart."""
        self.now += after
        return Fetcher(self.engine, self.settings, threading.Event(), lambda: self.now).round()

    def depth(self, name="t0"):
        return self.documents[name]["depth"]


def test_it_is_off_by_default(wiki):
    assert not EmbeddedService().settings.wikipedia
    service = Setup(wiki, *said(TUNNEL), wikipedia=False)
    fetch_references(service.engine, service.settings, threading.Event())
    assert wiki.requests == []


def test_the_thread_fetches_a_page_and_the_waiting_tweets_are_judged(wiki):
    service, stop = Setup(wiki, *said(TUNNEL)), threading.Event()
    thread = threading.Thread(target=fetch_references, args=(service.engine, service.settings, stop))
    thread.start()
    try:
        until(lambda: service.engine.notes("wikipedia"))
    finally:
        stop.set()
        thread.join()
    assert len(service.alerts("depth")) == 1
    [request] = wiki.requests
    assert (request["path"], request["maxlag"]) == ("/en/api.php", "5")
    assert request["agent"].startswith("newsloom") and "desk@example.org" in request["agent"]
    [(_, page)] = service.view.rows(FETCHED)
    assert page.sentences[-1] == "bell"  # no heading, and no list of references


@pytest.mark.parametrize("subject", ["orlen lighthouse", "ORLEN LIGHT", "#Orlen Light"])
def test_redirects_and_other_spellings_lead_to_the_page(wiki, subject):
    service = Setup(wiki, *said(KNOWN, subject=subject))
    service.fetch()
    assert service.depth() < 0.2


def test_a_page_is_cached_and_sent_again_only_if_it_has_changed(wiki):
    service = Setup(wiki, *said(TUNNEL[:1]))
    for hours in (0, 23):
        service.fetch(hours * HOUR)
    assert len(wiki.requests) == 1
    accepted = service.engine.status().accepted
    service.fetch(2 * HOUR)
    assert (len(wiki.requests), service.engine.status().accepted) == (2, accepted)
    wiki.extracts["Orlen Light"] = f"{TUNNEL[0]} {EXTRACT}"
    service.fetch(25 * HOUR)
    assert service.send(said(TUNNEL)[1]).depth("t1") < 0.5


@pytest.mark.parametrize(("subject", "requests"), [("Nowhere", 1), ("Orlen Light|Orlen", 0)])
def test_a_missing_page_is_not_asked_for_again(wiki, subject, requests):
    service = Setup(wiki, *said(TUNNEL, subject=subject))
    service.fetch()
    service.fetch(HOUR)
    assert (len(wiki.requests), service.depth()) == (requests, None)


def test_an_ambiguous_subject_waits_until_its_tweets_tell_which_is_meant(wiki):
    service = Setup(wiki, *said(["Orlen is lovely."], "vague", subject="Orlen"))
    service.fetch()
    assert service.view.count(FETCHED) == 0
    service.send(*said(KNOWN, subject="Orlen")).fetch()
    assert wiki.requests[-1]["titles"] == "Orlen Light"
    assert service.depth() < 0.2


def test_a_withdrawn_page_is_not_fetched_again(wiki):
    service = Setup(wiki, *said(TUNNEL))
    service.fetch()
    service.send({"kind": "correction", "action": "forget", "source": "reference", "id": "orlen light"})
    service.fetch(25 * HOUR)
    assert (len(wiki.requests), service.view.count(FETCHED)) == (1, 0)


def test_a_users_own_reference_is_not_fetched(wiki):
    Setup(wiki, PAGE, *said(TUNNEL)).fetch()
    assert wiki.requests == []


@pytest.mark.parametrize(
    ("trouble", "wait"),
    [
        ((429, {"Retry-After": "120"}, ""), 120),
        ((429, {}, ""), 5),
        ((200, {"Retry-After": "30"}, '{"error": {"code": "maxlag", "info": "Waiting", "lag": 9}}'), 30),
        ((200, {}, '{"error": {"code": "ratelimited"}}'), 5),
    ],
)
def test_a_rate_limit_pauses_all_requests(wiki, trouble, wait):
    service = Setup(wiki, *said(TUNNEL), *said(KNOWN[:1], "other", subject="Nowhere"))
    wiki.troubles.append(trouble)
    assert (service.fetch(), len(wiki.requests)) == (wait, 1)
    service.fetch(wait)
    assert service.depth() > 0.5


@pytest.mark.parametrize(
    "trouble", [(500, {}, ""), (200, {}, "<html>"), (200, {}, '{"error": {"code": "x"}}')]
)
def test_a_failure_is_tried_again_later_and_blocks_no_other_subject(wiki, trouble, caplog):
    service = Setup(wiki, *said(TUNNEL), *said(KNOWN[:1], "other", subject="Orlen lighthouse"))
    wiki.troubles.append(trouble)
    service.fetch(service.fetch())
    assert "Could not fetch" in caplog.text
    assert (service.depth(), service.depth("other0") is None) == (None, False)
    service.fetch(HOUR)
    assert service.depth() > 0.5


def test_one_languages_outage_delays_no_other(wiki):
    german = [
        *said(["Der Turm ist alt."], "a", lang="de", subject="Turm"),
        *said(["Das Meer ist kalt."], "b", lang="de", subject="Turm"),
    ]
    service = Setup(wiki, *german, *said(["Ein Hafen."], "c", lang="de", subject="Hafen"), *said(TUNNEL[:1]))
    wiki.troubles.append((500, {}, ""))
    service.fetch()
    assert [request["path"] for request in wiki.requests] == ["/de/api.php", "/en/api.php"]
