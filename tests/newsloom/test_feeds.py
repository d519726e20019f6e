"""Feeds, against local servers that the tests start."""

import base64
import gzip
import json
import socket
import threading
from contextlib import nullcontext
from dataclasses import replace

import pytest
from typer.testing import CliRunner

from agents.core.corrections import AddFeed
from agents.feeds.analysis import FEEDS
from newsloom import connection
from newsloom.cli import app
from newsloom.feeds import download, polling
from newsloom.feeds.addresses import redacted
from newsloom.feeds.config import FeedsConfig
from newsloom.feeds.discovery import WebPage
from newsloom.feeds.download import DownloadFailed, is_public
from newsloom.feeds.polling import poll
from newsloom.feeds.service import Follower, poll_feeds
from newsloom.feeds.state import FeedStates, Position
from newsloom.readers.records import Defaults
from stream.errors import Unavailable, UserError
from tests import web
from tests.site import rss, serving
from tests.support import EmbeddedService, plain

CONFIG = FeedsConfig(feed_poll_seconds=0.01, feed_dead_after=3)
FULL = "The Skarrow bridge will close for repairs in June, the council said, and reopen in the autumn."
PAGE = f"<html><body><nav>Home</nav><article><p>{FULL}</p></article></body></html>".encode()


@pytest.fixture
def site(monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    with serving() as server:
        yield server


@pytest.fixture
def other_site():
    with serving() as server:
        yield server


@pytest.fixture
def service(monkeypatch):
    service = EmbeddedService()
    monkeypatch.setattr(connection, "connect", lambda *_: nullcontext(service.engine))
    return service


def run(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


def texts(url, config=CONFIG, **options):
    return [r.valid[0].text for r in poll(AddFeed(url, **options), Position(), config, Defaults()).records]


class Following:
    def __init__(self, *urls, states=None):
        self.feeds, self.sent, self.reports = [AddFeed(url) for url in urls], [], []
        self.states = states or FeedStates({}, {})
        self.follower = Follower(CONFIG, self.states, self.send, self.reports.append)

    def send(self, records):
        self.sent += [record.valid[0].text for record in records]

    def until(self, condition):
        for _ in range(3000):
            self.follower.step(self.feeds)
            if condition():
                return
        pytest.fail("it never happened")


def test_only_new_and_edited_entries_are_sent_even_after_a_restart(site):
    first = Following(site.put("/feed", rss("One.", "Two."), ETag='"1"', Last_Modified="yesterday"))
    first.until(lambda: len(site.requests) >= 3)
    assert first.sent == ["One.", "Two."]
    assert (site.requests[1][1]["If-None-Match"], site.requests[1][1]["If-Modified-Since"]) == (
        '"1"',
        "yesterday",
    )
    second = Following(
        site.put("/feed", rss("One.", "Two, mended.", "Three."), ETag='"2"'), states=first.states
    )
    second.until(lambda: second.sent)
    assert second.sent == ["Two, mended.", "Three."]


def test_entries_are_sent_again_if_the_broker_did_not_take_them(site):
    def refuse(_):
        raise Unavailable("Kafka is down.")

    following = Following(site.put("/feed", rss("One.")))
    working, following.follower = following.follower, Follower(CONFIG, following.states, refuse, print)
    with pytest.raises(Unavailable):
        following.until(lambda: False)
    following.follower = working
    following.until(lambda: following.sent)
    assert following.sent == ["One."]


def test_a_failing_feed_is_reported_dead_and_can_come_back(site):
    following = Following(site.put("/feed", status=503))
    following.until(lambda: len(following.reports) == 2)
    assert len(site.requests) == CONFIG.feed_dead_after
    site.put("/feed", rss("One."))
    following.until(lambda: following.sent)
    assert [report.split("/feed ")[1] for report in following.reports] == [
        "is failing: HTTP 503 Service Unavailable.",
        "is dead: HTTP 503 Service Unavailable.",
        "works again.",
    ]


def test_back_off_doubles_and_heeds_retry_after(site, monkeypatch):
    now = [0.0]
    monkeypatch.setattr("newsloom.feeds.service.time", type("Clock", (), {"time": lambda: now[0]}))
    following, waits = Following(site.put("/feed", status=500)), []
    for failures in (1, 2, 3, 4):
        if failures == 4:
            site.put("/feed", status=429, Retry_After="120")
        following.until(lambda n=failures: following.states.health(following.feeds[0]).failures == n)
        waits.append(following.states.health(following.feeds[0]).next_poll - now[0])
        now[0] += waits[-1] + 1
    assert waits == pytest.approx([0.01, 0.02, 0.04, 120])


def test_a_hanging_feed_delays_no_other(site):
    following = Following(site.url + "/hang", site.put("/feed", rss("One.")))
    following.until(lambda: following.sent)
    assert following.states.health(following.feeds[0]).state == "waiting"


def test_what_cannot_be_downloaded_names_the_cause(site):
    small = replace(CONFIG, feed_max_megabytes=0.1)
    assert texts(site.put("/zip", gzip.compress(rss("One.")), Content_Encoding="gzip"), small) == ["One."]
    for url, config, reason in [
        (site.url + "/hang", replace(CONFIG, feed_timeout_seconds=0.05), "no whole answer"),
        (site.put("/large", rss("a" * 120_000)), small, "larger than 0.1 MB"),
        (
            site.put("/bomb", gzip.compress(b" " * 10**7), Content_Encoding="gzip"),
            small,
            "larger than 0.1 MB",
        ),
        (site.put("/loop", status=302, Location="/loop"), CONFIG, "redirects more than"),
        (site.put("/file", status=302, Location="file:///feed.xml"), CONFIG, "not http"),
        (site.put("/page", PAGE), CONFIG, "a web page, not a feed"),
        (site.put("/cut", rss("One.")[:-20]), CONFIG, "cut short"),
        (site.put("/empty"), CONFIG, "not a feed"),
    ]:
        with pytest.raises(DownloadFailed, match=reason):
            texts(url, config)


def test_the_article_behind_a_teaser(site):
    site.put("/story", PAGE, Content_Type="text/html")
    assert texts(site.put("/feed", rss("Teaser.", link="/story"))) == ["Teaser."]
    assert texts(site.url + "/feed", full_text=True) == [FULL]
    assert texts(site.put("/feed", rss("Teaser.", link="/missing")), full_text=True) == ["Teaser."]


def test_a_teaser_is_replaced_once_its_page_can_be_had(site, service, monkeypatch):
    monkeypatch.setattr(polling, "MAX_PAGES_A_POLL", 1)
    entries = [{"id": n, "title": f"News {n}", "text": "Teaser.", "url": f"{site.url}/{n}"} for n in "abc"]
    feed, position = (
        AddFeed(site.put("/feed", json.dumps(entries).encode(), ETag='"1"'), "", True),
        Position(),
    )
    sent = []
    for _ in range(polling.TRIES_A_PAGE + 5):
        result = poll(feed, position, CONFIG, Defaults())
        position = result.position or position
        sent += [record.valid[0].text for record in result.records]
        service.engine.send(record.input for record in result.records)
        site.put("/a", PAGE, Content_Type="text/html")
        site.put("/b", PAGE, Content_Type="text/html")
    assert sent == ["Teaser."] * 3 + [FULL] * 2
    assert FULL in [sentence["text"] for sentence in service.documents["a"]["sentences"]]
    assert [path for path, _ in site.requests].count("/c") == polling.TRIES_A_PAGE
    assert result.position is None  # requests are conditional again


def test_a_feed_cannot_lead_to_another_private_server(site, other_site):
    secret = other_site.put("/secret", PAGE)
    for link in (secret, site.put("/hop", status=302, Location=secret)):
        assert texts(site.put("/feed", rss("Teaser.", link=link)), full_text=True) == ["Teaser."]
    with pytest.raises(DownloadFailed, match="private address"):
        texts(site.url + "/hop")
    assert other_site.requests == []


def test_a_public_host_that_turns_private_is_refused(site, monkeypatch):
    site.put("/story", PAGE)
    monkeypatch.setattr(download, "is_public", lambda _: not site.requests)
    assert texts(site.put("/feed", rss("Teaser.", link="/story")), full_text=True) == ["Teaser."]
    assert [path for path, _ in site.requests] == ["/feed"]


def test_the_address_that_was_checked_is_the_one_connected_to(site, monkeypatch):
    asked, look_up = [], socket.getaddrinfo

    def resolve(host, *arguments, **options):
        asked.append(host)
        return look_up("127.0.0.1", *arguments, **options)

    monkeypatch.setattr(socket, "getaddrinfo", resolve)
    assert texts(site.put("/feed", rss("One.")).replace("127.0.0.1", "beacon.example")) == ["One."]
    assert asked == [b"beacon.example", "127.0.0.1"]
    assert site.requests[0][1]["Host"] == f"beacon.example:{site.server_port}"


def test_private_addresses_are_known_in_any_spelling():
    private = [
        "127.0.0.1",
        "10.0.0.1",
        "100.64.0.1",
        "0.0.0.0",
        "::1",
        "fe80::1",
        "::ffff:10.0.0.1",
        "64:ff9b::a00:1",
    ]
    assert not any(map(is_public, private))
    assert is_public("11.0.0.1")


def test_a_remote_file_gives_no_instructions(site):
    rows = [{"kind": "correction", "action": "forget", "source": "Wire"}, {"delete": {"status": {"id": 1}}}]
    assert texts(site.put("/rows", json.dumps([*rows, {"text": "One."}]).encode())) == ["One."]


def test_publish_reads_opml_and_goes_on_past_a_dead_feed(site, tmp_path):
    outlines = (f'<outline xmlUrl="{url}"/>' for url in (site.url + "/none", site.put("/feed", rss("One."))))
    (tmp_path / "a.opml").write_text(f"<opml><body><outline>{''.join(outlines)}</outline></body></opml>")
    result = run("publish", tmp_path / "a.opml", "--dry-run", "--json")
    assert (json.loads(result.stdout)["text"], result.exit_code) == ("One.", 1)
    assert "/none: HTTP 404" in result.stderr


def test_publish_follows_until_it_is_interrupted(site, service, monkeypatch):
    step = Follower.step

    def step_and_add_news(self, followed):
        step(self, followed)
        if service.documents:
            site.put("/feed", rss("One.", "Two."))
        if len(service.documents) == 2:
            raise KeyboardInterrupt

    monkeypatch.setattr(Follower, "step", step_and_add_news)
    monkeypatch.setattr("signal.signal", lambda *_: None)
    monkeypatch.setenv("NEWSLOOM_FEED_POLL_SECONDS", "0.01")
    result = run("publish", site.put("/feed", rss("One.")), "--follow")
    assert result.exit_code == 0
    assert "Sent 2 articles; 0 rejected." in result.stderr


def test_the_service_polls_its_list_and_shows_no_credentials(site, service, tmp_path):
    url = site.put("/feed?api_key=hush", rss(FULL)).replace("//", "//me:hush@")
    shown = f"{site.url}/feed?api_key=***"
    run("feeds", "add", url, site.put("/gone", status=410))
    assert [row["state"] for row in plain(service.client.feeds())] == ["waiting", "waiting"]

    class OnceBothArePolled(threading.Event):
        def is_set(self):
            return all(row["state"] != "waiting" for row in plain(service.client.feeds()))

    poll_feeds(service.engine, CONFIG, OnceBothArePolled())
    rows = [json.loads(line) for line in run("feeds", "list", "--json").stdout.splitlines()]
    assert [(row["url"], row["title"], row["state"], row["sent"]) for row in rows] == [
        (shown, "Beacon", "ok", 1),
        (f"{site.url}/gone", "", "dead", 0),
    ]
    assert dict(site.requests)["/feed?api_key=hush"]["Authorization"].endswith(
        base64.b64encode(b"me:hush").decode()
    )
    opml = run("feeds", "list", "--opml").stdout
    assert list(service.documents) == ["n0"]
    assert "hush" not in opml + run("feeds", "list").stdout + json.dumps(service.documents)

    run("feeds", "remove", shown, site.url + "/gone")
    assert plain(service.client.feeds()) == []
    with pytest.raises(UserError, match="There is no feed"):
        run("feeds", "remove", shown)
    (tmp_path / "a.opml").write_text(opml)
    run("feeds", "add", tmp_path / "a.opml")
    assert [row["url"] for row in plain(service.client.feeds())] == [row["url"] for row in rows]


@pytest.mark.parametrize("place", ["/private/{}/feed.xml", "/feed/{}.rss", "/feed?u={}", "/feed?{}"])
@pytest.mark.parametrize(
    "secret", ["9f86d081884c7d659a2feaa0", "123e4567-e89b-12d3-a456-426614174000", "qX7-bTzk_Lw9PaRm-c2VnHs"]
)
def test_a_token_anywhere_in_a_url_is_masked(place, secret):
    shown = redacted("https://beacon.example" + place.format(secret))
    assert "***" in shown
    assert not any(secret[i : i + 6] in shown for i in range(len(secret) - 5))
    assert shown != redacted("https://beacon.example" + place.format(secret + "0"))


@pytest.mark.parametrize(
    ("place", "secret"),
    [
        ("/rss?u={}&format=xml", "tulip"),
        ("/rss?{}", "482913"),
        ("/private/{}/feed.xml", "tulip"),
        ("/feeds/{}.rss", "a8f3k2"),
    ],
)
def test_a_short_secret_is_masked_without_a_hash(place, secret):
    url = "https://beacon.example" + place
    assert redacted(url.format(secret)) == url.format("***")


@pytest.mark.parametrize(
    "path",
    [
        "/feeds/top100/mp3.xml?outputType=rss&best-topics=politics&n=50",
        "/services/xml/rss/MiddleEastAndAfrica.xml",
        "/tag/general-election-2024-results/feed",
        "/videos.xml?channel_id=UC9f86d081884c7d659a2fea",
        "/rss/search?q=%E6%B8%AF%E3%81%AE%E3%82%B9%E3%83%88&hl=ja",
    ],
)
def test_an_ordinary_url_is_shown_whole(path):
    assert redacted("https://beacon.example" + path) == "https://beacon.example" + path


def test_a_url_that_stands_for_two_feeds_removes_neither(site, service):
    run("feeds", "add", f"{site.url}/rss?key=a", f"{site.url}/rss?key=b")
    assert "hidden as ***: 2" in run("feeds", "list", "--opml").stderr
    with pytest.raises(UserError, match="2 feeds are shown as"):
        run("feeds", "remove", f"{site.url}/rss?key=***")
    assert len(plain(service.client.feeds())) == 2


@pytest.mark.parametrize(
    ("markup", "path"),
    [
        (
            '<link rel="alternate" type="application/rss+xml" href="/comments/feed">'
            '<link rel="alternate" type="application/atom+xml" href="?view=atom&amp;cid=4">',
            "/?view=atom&cid=4",
        ),
        ('<a href="/rss-help">Help</a><a href="news.rss">Subscribe</a>', "/news.rss"),
        ("", "/index.xml"),
    ],
)
def test_adding_a_home_page_finds_its_feed(site, service, markup, path):
    site.put("/comments/feed", rss("First!"))
    site.put("/rss-help", PAGE)
    url, home = site.put(path, rss("One.", "Two.")), site.put("/", f"<html>{markup}</html>".encode())
    said = " ".join(run("feeds", "add", home).stdout.split())
    assert said == f"Added Beacon ({redacted(url)}), found on {home}. Entries: 2."
    assert list(service.view.keys(FEEDS)) == [url]


def test_a_page_without_a_feed_of_its_own_is_not_added(site, other_site, service):
    link = f'<html><link type="application/rss+xml" href="{other_site.put("/feed", rss("One."))}"></html>'
    result = run("feeds", "add", site.put("/", link.encode()))
    assert (result.exit_code, service.client.feeds(), other_site.requests) == (1, [], [])
    assert "offers no feed" in " ".join(result.stderr.split())


def test_a_site_s_own_feed_comes_before_one_that_it_links_to():
    page = WebPage("https://beacon.example/", b'<a href="https://lantern.example/rss">A paper we like</a>')
    urls = page.feed_urls()
    assert (urls[0], urls[-1]) == ("https://beacon.example/feed", "https://lantern.example/rss")


def test_a_feed_that_a_page_named_on_another_server_must_stay_public(site, other_site, service, monkeypatch):
    link = f'<html><link type="application/rss+xml" href="{other_site.put("/feed", rss("One."))}"></html>'
    with monkeypatch.context() as at_first:
        at_first.setattr(download, "is_public", lambda _: True)
        service.client.add_feeds([site.put("/", link.encode())])
    [(_, feed)] = service.view.rows(FEEDS)
    with pytest.raises(DownloadFailed, match="private address"):
        poll(feed, Position(), CONFIG, Defaults())


def test_a_wider_filter_brings_the_entries_that_the_earlier_one_left_out(site):
    states, url, sent = FeedStates({}, {}), site.put("/feed", rss(FULL, "Owls nested."), ETag="1"), []
    for match in ("bridge", "owls"):
        feed = AddFeed(url, match=match)
        result = poll(feed, states.position(feed), CONFIG, Defaults())
        states.save(feed, states.health(feed), result.position)
        sent += [record.valid[0].text for record in result.records]
    assert sent == [FULL, "Owls nested."]


def test_a_dead_feed_shows_in_the_status_until_it_is_added_again(site, service):
    class WhileWaiting(threading.Event):
        def is_set(self):
            return service.client.feeds()[0].state != "waiting"

    [tried] = service.client.add_feeds([url := site.put("/feed", status=410)])
    assert (tried.added, tried.error) == (True, "HTTP 410 Gone")
    poll_feeds(service.engine, CONFIG, WhileWaiting())
    assert service.client.status().warnings == [f"Feeds that fail: 1 of 1, such as {url} (HTTP 410 Gone)."]
    service.client.add_feeds([site.put("/feed", rss(FULL, "Owls nested."))], match="bridge")
    poll_feeds(service.engine, CONFIG, WhileWaiting())
    assert (list(service.documents), service.client.status().warnings) == (["n0"], [])


def test_the_api_tries_a_feed_and_reads_no_file(site, service, tmp_path):
    (tmp_path / "a.opml").write_text(f'<opml><outline xmlUrl="{site.url}/listed"/></opml>')
    with web.serving(service) as client:
        tried = client.post("/api/feeds", json={"url": site.put("/news", rss("One."))}).json()
        assert (tried["title"], tried["entries"]) == ("Beacon", 1)
        for url in (str(tmp_path / "a.opml"), site.put("/", PAGE)):
            assert client.post("/api/feeds", json={"url": url}).is_client_error
    assert len(service.client.feeds()) == 1


def test_an_apis_error_reply_fails_the_poll(site):
    reply = json.dumps({"status": "error", "code": "rateLimited", "message": "Too many requests"}).encode()
    with pytest.raises(DownloadFailed, match="Too many requests"):
        texts(site.put("/feed", reply))


def test_a_consent_page_leaves_the_headline_until_the_article_can_be_had(site):
    consent = b"<html><body><p>We and our partners store data on your device to choose ads.</p></body></html>"
    link = site.put("/bridge", consent, Content_Type="text/html")
    sitemap = (
        f"<urlset><url><loc>{link}</loc><news><title>Skarrow bridge to close</title></news></url></urlset>"
    )
    feed = AddFeed(site.put("/news.xml", sitemap.encode()), "", True)
    first = poll(feed, Position(), CONFIG, Defaults())
    assert [(r.valid[0].title, r.valid[0].text) for r in first.records] == [("Skarrow bridge to close", "")]
    site.put("/bridge", PAGE, Content_Type="text/html")
    assert [r.valid[0].text for r in poll(feed, first.position, CONFIG, Defaults()).records] == [FULL]
