"""Replies and articles that deny a finding."""

import pytest

from agents.depth.stance import stance_of
from newsloom.cli.depth import story_sections
from newsloom.cli.terminal import show
from stream.codec import encode
from stream.topics import Input
from tests.agents.depth.lighthouse import PAGE, TUNNEL, said
from tests.support import EmbeddedService, article, correction, tweet

CONTRADICTING = "Surveyors said there is no smugglers' tunnel between the cellar and the beach."


def finding(service):
    [found] = service.story("light")["findings"]
    return found


def reply(text, to="t0", id="r"):
    return tweet(id, text, source=f"@{id}", reply_to=to)


@pytest.mark.parametrize(
    ("text", "stance"),
    [
        ("@t0 This is not true.", "denies"),
        ("No it wasn't", "denies"),
        ("Can confirm, I have been down there", "supports"),
        ("Is this fake?", None),
        ("Smuggling is so wrong", None),
        ("I am not going to the pub tonight", None),
    ],
)
def test_the_stance_of_a_reply(text, stance):
    assert stance_of(text, TUNNEL[0], lambda *_: True) == stance


@pytest.mark.parametrize("before", [1, 4])
def test_a_reply_denies_a_finding_without_any_of_its_words(before):
    tweets = said(TUNNEL)
    replies = reply("That's a lie, I live there"), reply("Can confirm!", id="yes"), reply("Wow", id="wow")
    service = EmbeddedService(PAGE, *tweets[:before], *replies, *tweets[before:])
    found = finding(service)
    assert (found["status"], found["voices"], service.documents["r"]["story"]) == ("disputed", 4, "light")
    assert [[t["document"]["id"] for t in found[side]] for side in ("disputes", "agreements")] == [
        ["r"],
        ["yes"],
    ]
    assert len(service.alerts("depth")) == (before == 4)
    service.send(correction("forget", source="@r"), correction("forget", source="@yes"))
    assert finding(service)["status"] == "unverified"
    assert "live there" not in service.stored_text() and "Can confirm" not in service.stored_text()


def test_a_reply_to_another_tweet_denies_nothing():
    other = said(["The keeper painted the lantern room green in 1950."], "other")
    service = EmbeddedService(PAGE, *said(TUNNEL), *other, reply("That's a lie", to="other0"))
    assert finding(service)["disputes"] == []


@pytest.mark.parametrize(
    "record",
    [
        {"id_str": "2", "text": "No", "in_reply_to_status_id_str": "1"},
        {"id": "2", "text": "No", "referenced_tweets": [{"type": "replied_to", "id": "1"}]},
        {"uri": "https://a.example/2", "account": {"acct": "b"}, "content": "No", "in_reply_to_id": "7"},
        {
            "uri": "at://did:plc:b/app.bsky.feed.post/2",
            "record": {"text": "No", "reply": {"parent": {"uri": "1"}}},
        },
    ],
)
def test_each_platform_s_reply_joins_its_thread(record):
    first = tweet("1", TUNNEL[0], story="light", alias_id="mastodon:7")
    service = EmbeddedService(first)
    service.engine.send([Input("tweets", encode(record))])
    assert service.story("light")["tweets"] == 2


def test_a_list_of_accounts_under_reply_to_is_ignored():
    assert list(EmbeddedService(reply("No", to=[{"screen_name": "pat"}])).documents) == ["r"]


@pytest.mark.parametrize("first", [True, False])
def test_an_article_contradicts_a_finding_until_it_is_forgotten(first, capsys):
    news = article("a", f"Repairs began on Monday. {CONTRADICTING}", story="light")
    service = EmbeddedService(PAGE, *([news, *said(TUNNEL)] if first else [*said(TUNNEL), news]))
    found = finding(service)
    assert (found["status"], found["contradicted_by"]["text"]) == ("disputed", CONTRADICTING)
    assert len(service.alerts("depth")) == (not first)
    show(*story_sections(service.client.story("light")))
    assert "Contradicted" in capsys.readouterr().out
    assert finding(service.send(correction("forget", source="Wire", id="a")))["status"] == "unverified"
    assert "Surveyors" not in service.stored_text()


def test_a_negation_of_something_else_contradicts_nothing():
    text = "The smugglers' tunnel from the cellar to the beach is not open to visitors."
    found = finding(EmbeddedService(PAGE, *said(TUNNEL), article("a", text, story="light")))
    assert found["contradicted_by"] is None
