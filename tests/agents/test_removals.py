"""Removals reach what has left the retention, and cost what they remove."""

import sys
from itertools import permutations
from unittest.mock import patch

import pytest

from agents.alerts.tables import ALERTS, MUTES
from agents.core.alerts import Alert, Evidence
from agents.core.identity import DocRef
from agents.core.topics import RAISED
from stream.codec import encode
from stream.topics import Input
from tests.agents.depth.lighthouse import PAGE, TUNNEL, said
from tests.agents.opinion.crowd import ANGRY, GLAD, PLAIN, crowd
from tests.agents.stories.story_samples import arriving_at, invented, vocabulary
from tests.support import (
    EmbeddedService,
    article,
    check_restarts_and_batches_change_nothing,
    correction,
    tweet,
)

SECRET = "Zephyrine Quillfeather criticized David Miller over the marlinspike tariff."
either_notice = pytest.mark.parametrize(
    "notice",
    [correction("delete_post", id="1"), correction("delete_account", id="x:7")],
    ids=["post", "account"],
)


def post(text=SECRET, **fields):
    return tweet("1", text, **{"source": "@zq", "platform_author": "x:7", **fields})


def others(count):
    """Each in a story of its own, so that the partitions of the analyses fill more slowly than stories."""
    return [tweet(f"o{n}", PLAIN.format(n), story=f"o{n}", subject=f"Pier {n}") for n in range(count)]


def assert_removes(service, notice, *words):
    assert "1" not in service.documents
    assert all(word in service.stored_text() for word in words)
    service.engine.restart()
    tables = service.send(notice).engine.store.dump().items()
    assert [(t, w) for (t, _), rows in tables for w in words if w.lower() in str(rows).lower()] == []


@either_notice
def test_an_expired_tweet_leaves_its_finding_and_that_one_s_alert(notice):
    text = "Smugglers dug a tunnel from the cellar of Orlen Light to the beach for xylophones."
    tweets = [post(text, subject=PAGE["subject"], story="light"), *said(TUNNEL)]
    service = EmbeddedService(PAGE, *tweets, *others(8), retain_tweets=6)
    assert text in [evidence["text"] for evidence in service.alerts("depth")[0]["evidence"]]
    assert_removes(service, notice, "xylophon", "@zq", "x:7")
    assert [finding["voices"] for finding in service.story("light")["findings"]] == [4]


@either_notice
def test_an_expired_tweet_leaves_its_story_s_title_and_the_alerts_that_cite_it(notice):
    first = post("I love the wonderful new ferry, a great trip with xylophones, so happy!", story="ferry")
    service = EmbeddedService(first, opinion_window=10, retain_tweets=40)
    with patch("agents.stories.headlines.INCUMBENT", 1_000):
        service.send(*crowd(GLAD, range(20)), *crowd(ANGRY, range(20, 29)), *others(40))
    assert "xylophones" in service.alerts("opinion")[0]["title"]
    assert_removes(service, notice, "xylophon", "@zq", "x:7")


def test_an_expired_tweet_leaves_the_opinion_alert_that_quotes_it():
    tweets = [*crowd(GLAD, range(20)), *crowd(ANGRY, range(20, 29), platform_author="x:9"), *others(40)]
    service = EmbeddedService(*tweets, opinion_window=10, retain_tweets=40)
    assert "awful" in service.alerts("opinion")[0]["evidence"][0]["text"]
    assert "awful" not in service.send(correction("delete_account", id="x:9")).stored_text()


@either_notice
def test_an_expired_tweet_takes_its_reposts_and_their_place_in_the_graph(notice):
    reposts = [tweet(f"r{n}", SECRET, source=f"@r{n}", repost_of="1") for n in range(3)]
    service = EmbeddedService(post(), *reposts, retain_tweets=2)
    assert_removes(service, notice, "Quillfeather", "marlinspike")
    assert service.documents == {}


@either_notice
def test_the_graph_drops_a_tweet_that_it_holds_longer_than_stories_does(notice):
    service = EmbeddedService(
        post(), *(tweet(f"de{n}", f"Heute regnet es {n} mal", lang="de") for n in range(3)), retain_tweets=2
    )
    assert any(SECRET in row.decode() for _, row in service.engine.store.dump()["polarization.pairs", 0])
    assert_removes(service, notice, "Quillfeather", "marlinspike")


def test_a_notice_spares_an_article_of_the_same_id():
    service = EmbeddedService(article("1", SECRET), article("2", PLAIN.format(1)), retain_articles=1)
    before = service.alerts(), service.stories
    service.send(correction("delete_post", id="1"), correction("delete_account", id="Wire"))
    assert (service.alerts(), service.stories) == before
    assert SECRET in service.stored_text()


def test_a_notice_reaches_an_alert_of_release_0_1_0():
    evidence = [Evidence(text=SECRET, document=DocRef("@zq", "1"))]
    alert = Alert(id="a", kind="depth", at="2024-05-01T08:00:00Z", score=1, title="", evidence=evidence)
    service = EmbeddedService()
    service.engine.send([Input(RAISED.name, encode({"type": "Raised", "alert": alert}))])
    assert service.view.count(ALERTS) == 1
    assert service.send(correction("delete_post", id="1")).view.count(ALERTS) == 0


def test_a_deleted_account_loses_what_it_had_posted_in_any_order_and_may_post_again():
    later = tweet("2", GLAD.format(1), source="@zq", platform_author="x:7", published_at=None)
    steps = [
        (0, post()),
        (1, tweet("r", SECRET, repost_of="1")),
        (2, correction("delete_account", id="x:7")),
        (3, later),
    ]
    for order in permutations(steps):
        service = EmbeddedService()
        for arrival, record in order:
            with arriving_at(arrival):
                service.send(record)
        assert "marlinspike" not in service.stored_text()
        assert [(id, row["sentiment"]) for id, row in service.documents.items()] == [("2", "positive")]


def test_a_forgotten_source_loses_its_expired_articles_though_a_later_one_overtook_the_request():
    service = EmbeddedService(retain_articles=1)
    with arriving_at(0):
        service.send(article("1", SECRET, story="s"))
    with arriving_at(2):
        service.send(article("2", PLAIN.format(1), story="s"))
    with arriving_at(1):
        assert_removes(service, correction("forget", source="Wire"), "marlinspike")
    story = service.story("s")
    assert (story["articles"], [line["text"] for line in story["summary"]]) == (1, [PLAIN.format(1)])


def test_a_deleted_account_that_only_reposted_leaves_the_other_reposts():
    reposts = [tweet(id, SECRET, source=f"@{id}", platform_author=f"x:{id}", repost_of="1") for id in "234"]
    assert list(EmbeddedService(*reposts, correction("delete_account", id="x:2")).documents) == ["3", "4"]


def test_no_number_of_mutes_lifts_an_earlier_one():
    service = EmbeddedService(*(correction("mute", what="source", name=f"s{n}") for n in range(10_001)))
    assert service.view.count(MUTES) == 10_001


def test_removals_do_not_depend_on_restarts():
    notices = [correction("delete_account", id="x:7"), correction("delete_post", id="t1")]
    records = [PAGE, post(), *said(TUNNEL), *others(3), *notices, correction("forget", source="@t2")]
    check_restarts_and_batches_change_nothing(records, retain_tweets=4)


def lines_run(service, record):
    """A measure of work that no load on the machine changes."""
    count, earlier = 0, sys.gettrace()

    def trace(frame, event, argument):
        nonlocal count
        count += event == "line"
        return trace

    sys.settrace(trace)
    try:
        service.engine.send([Input("corrections", encode(record))])
    finally:
        sys.settrace(earlier)
    return count


def filled(size):
    """The documents to remove are the same at any size. A large story surrounds the tweet."""
    articles = [invented(f"a{n}", vocabulary(n)) for n in range(size)]
    articles += [
        article(f"e{n}", f"Ana Ruiz{n} praised Bo Lind on Friday.", story=f"e{n}") for n in range(size)
    ]
    waiting = [correction("move", document={"source": "Later", "id": str(n)}) for n in range(size)]
    doomed = [invented(id, vocabulary(id), source=id) for id in "xy"]
    tweets = [*others(size), *crowd(GLAD, range(4 * size), subject="Ferry"), post(story="ferry", lang="sw")]
    return EmbeddedService(*doomed, *articles, *tweets, *waiting)


@pytest.fixture(scope="module")
def services():
    return filled(10), filled(100)


@pytest.mark.parametrize(
    "removal",
    [
        correction("forget", source="Wire", id="unknown"),
        correction("forget", source="Unheard"),
        correction("delete_post", id="unknown"),
        correction("delete_account", id="x:0"),
        correction("rename", story="unknown", title="Nothing"),
        correction("forget", source="x", id="x"),
        correction("forget", source="y"),
    ],
    ids=lambda removal: " ".join(list(removal.values())[1:]),
)
def test_a_removal_costs_the_same_however_much_else_is_stored(services, removal):
    for service in services:
        lines_run(service, correction("forget", source="First", id="call"))
    few, many = (lines_run(service, removal) for service in services)
    assert many < few + 90  # a search of everything would run a line or more for each of 90 more rows


def test_deleting_a_tweet_costs_the_same_however_large_its_story(monkeypatch):
    monkeypatch.setattr("agents.stories.store.RETIMED", 10)
    monkeypatch.setattr("agents.stories.archive.PAGE_SIZE", 10)
    few, many = (
        lines_run(
            EmbeddedService(*crowd(GLAD, range(size)), post(story="ferry")), correction("delete_post", id="1")
        )
        for size in (100, 400)
    )
    assert many < few + 300
