"""Who is told of a development, and when."""

import pytest

from agents.alerts.tables import ALERTS, TOLD
from agents.core import topics
from stream.codec import encode
from stream.topics import Input
from tests.agents.developments.town import (
    COLUMN,
    FIRE,
    QUIT,
    QUIT_AGAIN,
    QUIT_THIRD,
    SUCCESSOR,
    alerted,
    alerts,
    groups,
    news,
)
from tests.agents.novelty.fire import marked, quoted, watch
from tests.support import EmbeddedService, at, correction, tweet


def toll(dead):
    lead = f"Police said on Wednesday that the Kessock wool mill fire had killed {dead} people."
    return f"Kessock wool mill fire kills {dead}", lead


def test_a_scoop_alerts_at_once_and_says_that_it_stands_alone():
    service = EmbeddedService(news("a", FIRE, url="https://a.example/fire"))
    [alert], [found] = alerts(service), service.client.developments()
    assert (alert["kind"], alert["title"], quoted(alert)) == ("story", FIRE[0], [FIRE[1]])
    assert (alert["development"], alert["score"]) == (found.id, found.importance)
    assert (alert["detail"]["stands_alone"], alert["detail"]["sources"]) == (True, 1)
    [evidence] = alert["evidence"]
    assert (evidence["url"], evidence["style"]) == ("https://a.example/fire", "fact")
    assert marked(evidence) == ["fire", "Kessock killed 12"]


def test_a_storys_first_alert_is_a_story_and_the_rest_are_novelty_with_none_held_back():
    parts = [QUIT, FIRE, SUCCESSOR, ("", "Divers recovered a cracked valve on Wednesday, police said.")]
    service = EmbeddedService(*(news(str(n), each, n / 100, story="town") for n, each in enumerate(parts)))
    assert [alert["kind"] for alert in alerts(service)] == ["story", "novelty", "novelty", "novelty"]


def test_retellings_comment_reprints_tweets_and_backfills_raise_nothing():
    service = EmbeddedService(
        news("a", QUIT),
        news("b", QUIT_AGAIN, 1),
        news("c", COLUMN, 2),
        news("reprint", QUIT, 3),
        tweet("t", SUCCESSOR[1], hours=4),
        news("old", FIRE, backfill=True),
        news("late", toll(12), 5),
    )
    assert (alerted(service), groups(service)) == (["a"], [["a", "b", "reprint"], ["old", "late"]])


def test_a_later_report_alerts_again_only_if_a_toll_has_risen_well():
    service = EmbeddedService(
        news("a", FIRE), *(news(f"n{n}", toll(n), at) for at, n in enumerate([13, 31, 12, 33], 1))
    )
    assert (len(groups(service)), alerted(service)) == (1, ["a", "n31"])
    again = alerts(service)[-1]
    assert (again["kind"], again["detail"]["major"]) == ("novelty", True)
    assert (again["detail"]["change"], marked(again["evidence"][0])) == ("dead: 13 → 31", ["31"])


@pytest.mark.parametrize(
    ("title", "text", "alerts"),
    [
        ("Port Selwick ferry strike ends", "The strike by ferry crews at Port Selwick ended on Monday.", 2),
        (
            "Port Selwick ferries resume",
            "Ferries at Port Selwick resumed on Monday after the crews' strike.",
            2,
        ),
        ("Port Selwick ferry strike may end", "The strike by ferry crews at Port Selwick could end soon.", 1),
    ],
)
def test_an_end_on_the_day_of_the_start_alerts_once(title, text, alerts):
    start = "Port Selwick ferry strike begins", "Ferry crews at Port Selwick began a strike on Monday."
    again = f"{title}, union says", f"{text} The union confirmed it to its members."
    service = EmbeddedService(news("a", start), news("b", (title, text), 1), news("c", again, 2))
    assert len(service.client.developments()) == 1
    assert alerted(service) == ["a", "b"][:alerts]


def test_a_denial_alerts_once():
    denial = "Velmouth mayor has not resigned", "Mayor Oda Brenwick of Velmouth has not resigned, she said."
    again = (
        QUIT[0].replace("resigns", "stays"),
        "Oda Brenwick did not resign as Velmouth's mayor, aides said.",
    )
    assert alerted(EmbeddedService(news("a", QUIT), news("b", denial, 1), news("c", again, 2))) == ["a", "b"]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (
            (
                "Velmouth mayor Oda Brenwick: 'I do not support the harbour tax'",
                "Mayor Oda Brenwick of Velmouth broke with her party over the harbour tax on Monday.",
            ),
            (
                "Velmouth mayor Oda Brenwick opposes harbour tax",
                "Mayor Oda Brenwick of Velmouth does not support the harbour tax, she said on Monday.",
            ),
        ),
        (
            (
                "Velmouth council blocks harbour aid",
                "Velmouth's council blocked emergency aid for the harbour on Monday.",
            ),
            (
                "Velmouth council blocks emergency harbour aid",
                "Velmouth's council did not block harbour aid lightly on Monday, its leader said.",
            ),
        ),
    ],
)
def test_a_negation_that_changes_nothing_does_not_alert_again(first, second):
    service = EmbeddedService(news("a", first), news("b", second, 1))
    assert (groups(service), alerted(service)) == ([["a", "b"]], ["a"])


def test_an_edit_alerts_only_with_a_new_fact():
    service = EmbeddedService(news("a", FIRE), news("a", (FIRE[0], f"{FIRE[1]} Roads were closed.")))
    assert alerted(service) == ["a"]
    assert [alert["title"] for alert in alerts(service.send(news("a", toll(31))))] == [FIRE[0], toll(31)[0]]


def test_every_subscriber_gets_a_development_once():
    watches = watch("mayor", "mayor"), watch("town", "Velmouth"), watch("firm", "Tolvey")
    service = EmbeddedService(*watches, news("a", QUIT), news("b", QUIT_AGAIN, 1), news("c", QUIT_THIRD, 2))
    [alert] = alerts(service)
    assert (alert["watch"], alert["watches"]) == ("mayor", ["mayor", "town"])
    assert [alerted(service, watch=id) for id in ("mayor", "town", "firm")] == [["a"], ["a"], ["b"]]
    assert alerted(service, story=alert["story"]) == ["a"]
    assert quoted(alerts(service, watch="firm")[0])[1] == "The dredging firm Tolvey declined to comment."
    assert groups(service, watch="firm") == [["a", "b", "c"]]


def test_a_watch_that_is_added_later_gets_the_next_report():
    service = EmbeddedService(news("a", QUIT), watch("town", "Velmouth"), news("b", QUIT_AGAIN, 1))
    assert (alerted(service), alerted(service, watch="town")) == (["a"], ["b"])


def test_the_next_report_alerts_if_a_muted_source_was_first():
    mute = correction("mute", what="source", name="Paper a")
    service = EmbeddedService(mute, watch("town", "Velmouth"), news("a", QUIT), news("b", QUIT_AGAIN, 1))
    service.send(news("c", QUIT_THIRD, 2))
    assert alerted(service) == alerted(service, watch="town") == ["b"]
    assert [(alert["kind"], alert["title"]) for alert in alerts(service)] == [("story", QUIT_AGAIN[0])]


def test_the_next_report_alerts_once_a_mute_has_ended():
    service = EmbeddedService(correction("mute", what="story", name="s"), news("a", QUIT, story="s"))
    assert alerted(service) == []
    service.send(correction("mute", what="story", name="s", hours=0), news("b", QUIT_AGAIN, 1, story="s"))
    assert alerted(service) == ["b"]


@pytest.mark.parametrize("waiting", [False, True], ids=["stored", "waiting on the topic"])
def test_alerts_of_the_first_release_reach_the_same_subscribers(waiting):
    common = {"kind": "novelty", "at": at(0), "score": 0.5, "title": "Mayor resigns", "story": "s"}
    old = [
        common | {"id": "plain", "watch": None, "detail": {}},
        common | {"id": "own", "watch": None, "detail": {"story_only": True}},
        common | {"id": "watched", "watch": "w", "detail": {}},
    ]
    service = EmbeddedService()
    if waiting:
        service.engine.send(
            Input(topics.RAISED.name, encode({"type": "Raised", "alert": each})) for each in old
        )
    else:
        rows = [encode({"alert": alert, "arrived": 0, "replayed": False}) for alert in old]
        service.engine.store.apply(0, {ALERTS.name: {str(n): (n, row) for n, row in enumerate(rows, 1)}})
    found = [
        [alert["id"] for alert in alerts(service, **each)] for each in ({}, {"story": "s"}, {"watch": "w"})
    ]
    assert found == [["plain", "watched"], ["plain", "own"], ["watched"]]


@pytest.mark.parametrize("batch_size", [1, 256])
def test_a_merge_does_not_overtake_the_alerts_before_it(batch_size):
    service = EmbeddedService(
        news("a", QUIT, story="x"),
        news("b", FIRE, 1, story="y"),
        correction("merge", story="x", into="y"),
        news("c", QUIT_AGAIN, 2, story="y"),
        batch_size=batch_size,
    )
    told = [(alert.evidence[0].document.id, alert.kind) for alert in service.client.alerts(story="y")]
    assert told == [("a", "story"), ("b", "story")]
    assert len(alerts(service)) == 2
    assert {story for _, audience in service.view.rows(TOLD) for story in audience.stories} == {"y"}
