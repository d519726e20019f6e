import socket
from itertools import islice

import feedparser
import pytest

from agents.core.alerts import Evidence
from agents.core.identity import DocRef
from tests.support import EmbeddedService, correction
from tests.web import events, raise_alerts, read, serving


@pytest.fixture
def service():
    return EmbeddedService()


@pytest.fixture
def client(service):
    with serving(service) as client:
        yield client


def ids(stream, count):
    return [event["data"]["id"] for event in islice((e for e in stream if e["event"] == "alert"), count)]


def named(numbers):
    return [f"n{n}" for n in numbers]


@pytest.mark.parametrize(
    ("wanted", "numbers"),
    [({}, range(700)), ({"kind": "depth"}, range(3)), ({"story": "s"}, range(650, 700))],
)
def test_pages_hold_each_alert_once_the_latest_first(service, client, wanted, numbers):
    raise_alerts(service.engine, range(3), kind="depth")
    raise_alerts(service.engine, range(3, 650))
    service.send(
        *(correction("mute", what="source", name=str(n)) for n in range(250))
    )  # a gap in the cursors
    raise_alerts(service.engine, range(650, 700), story="s")
    page = read(client, "alerts", limit=130, **wanted)
    found = page["items"]
    while page["next"]:
        page = read(client, "alerts", limit=130, before=page["next"], **wanted)
        found += page["items"]
    assert [alert["id"] for alert in found] == named(reversed(numbers))


def test_alerts_are_filtered_by_entity(service, client):
    raise_alerts(service.engine, range(2), entities=["Ana Ruiz", "United States"])
    raise_alerts(service.engine, range(2, 3), entities=["Bo Lind"])
    counts = [len(read(client, "alerts", entity=name)["items"]) for name in ("ruiz", "U.S.", "Lind", "An")]
    assert counts == [2, 2, 1, 0]


def test_the_stream_starts_now_and_is_filtered(service, client):
    raise_alerts(service.engine, [0], kind="depth", score=0.9)
    with events(client, kind=["depth", "opinion"], min_score=0.8) as stream:
        assert next(stream)["event"] == "ready"
        raise_alerts(service.engine, [1], score=0.9)
        raise_alerts(service.engine, [2], kind="depth")
        raise_alerts(service.engine, [3], kind="opinion", score=0.9)
        assert ids(stream, 1) == ["n3"]


def test_a_client_resumes_from_any_event_with_nothing_lost(service, client):
    with events(client) as stream:
        ready = next(stream)
    raise_alerts(service.engine, range(250))
    with events(client, ready["id"]) as stream:
        seen = list(islice(stream, 121))[1:]
    assert ids(seen, 120) == named(range(120))
    with events(client, seen[-1]["id"], after="0") as stream:
        assert ids(stream, 130) == named(range(120, 250))


def test_the_stream_goes_on_from_a_page(service, client):
    raise_alerts(service.engine, range(3))
    page = read(client, "alerts")
    raise_alerts(service.engine, [3])
    with events(client, after=page["last_event_id"]) as stream:
        assert ids(stream, 1) == ["n3"]


def test_an_id_of_another_generation_is_not_taken_for_a_cursor(service, client):
    raise_alerts(service.engine, range(3))
    with events(client, "former:2") as stream:
        assert next(stream)["event"] == "reset"
        assert ids(stream, 3) == named(range(3))


def test_a_client_that_reads_nothing_holds_up_nobody_nor_the_stop(service):
    raise_alerts(service.engine, range(200), title="word " * 20_000)  # far more than the sockets buffer
    with socket.socket() as stuck, serving(service) as client:
        stuck.connect((client.base_url.host, client.base_url.port))
        stuck.sendall(b"GET /api/alerts/stream?after=0 HTTP/1.1\r\nHost: localhost\r\n\r\n")
        with events(client, after="0") as stream:
            assert ids(stream, 200) == named(range(200))
            raise_alerts(service.engine, [200])
            assert ids(stream, 1) == ["n200"]


def test_the_atom_feed_keeps_the_news_as_text(service, client):
    text = "<script>alert(1)</script> & \x0b more"
    quotes = [
        Evidence(text=text, document=DocRef("<b>Wire</b>", "1"), url="javascript:alert(1)"),
        Evidence(text="Plain.", document=DocRef("Wire", "2"), url='https://wire.example/"2'),
    ]
    raise_alerts(service.engine, [0], title=text, story="a&b", evidence=quotes, kind="novelty")
    raise_alerts(service.engine, [1])
    feed = feedparser.parse(client.get("/api/alerts.atom?kind=novelty").content, sanitize_html=False)
    [entry] = feed.entries
    assert not feed.bozo and feed.version == "atom10"
    assert (entry.title, entry.title_detail.type) == (text.replace("\x0b", " "), "text/plain")
    assert entry.link.endswith("/#/story?id=a%26b")
    content = entry.content[0].value
    assert "&lt;script&gt;" in content and content.count("<a ") == 1
    assert not any(markup in content for markup in ("<script", "<b>", "javascript:", '/"2'))
