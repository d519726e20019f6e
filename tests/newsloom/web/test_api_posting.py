import json

import pytest

from agents.feeds.analysis import FEEDS
from stream.topics import Input
from tests.support import EmbeddedService, article
from tests.web import read, serving

FERRY = article("f1", "The ferry to Orrin Island sailed again on Monday after three weeks of repairs.")
BAKERY = article("b1", "A bakery in Tarn won the county prize for its rye bread on Sunday.")


@pytest.fixture
def service():
    return EmbeddedService()


@pytest.fixture
def client(service):
    with serving(service) as client:
        yield client


@pytest.mark.parametrize(
    "body",
    [
        json.dumps([FERRY, BAKERY]).encode(),
        f"{json.dumps(FERRY)}\r\n\r\n{json.dumps(BAKERY)}\r\n".encode("utf-8-sig"),
        f"{json.dumps(FERRY, indent=2)}\n{json.dumps(BAKERY, indent=2)}".encode(),
    ],
    ids=["array", "lines as Windows saves them", "as jq prints them"],
)
def test_records_are_taken_however_they_are_written(service, client, body):
    response = client.post("/api/articles", content=body)
    assert (response.status_code, response.json()) == (202, {"accepted": 2, "rejected": [], "applied": None})
    assert service.documents.keys() == {"f1", "b1"}


def test_a_bad_record_is_named_and_stops_no_other(service, client):
    answer = client.post("/api/articles?wait=true", json=[{"id": "empty"}, FERRY, 7]).json()
    assert (answer["accepted"], answer["applied"]) == (1, True)
    assert [row["index"] for row in answer["rejected"]] == [0, 2] and "`text`" in answer["rejected"][0][
        "reason"
    ]
    assert service.documents.keys() == {"f1"}


@pytest.mark.parametrize(
    ("topic", "body", "status", "advice"),
    [
        ("articles", b"", 400, "empty"),
        ("articles", b"text=hello", 400, "must be JSON"),
        ("articles", b"[" * 100_000, 400, "must be JSON"),
        ("articles", '{"text": "café"}'.encode("latin-1"), 422, "UTF-8"),
        ("articles", b"{}\n" * 10_001, 413, "in parts"),
        ("articles", b'{"kind": "correction", "action": "forget", "source": "Wire"}', 422, "corrections"),
        ("watches", b'{"id": "w", "query": "NOT ferry"}', 422, "nearly everything"),
        ("corrections", b'{"action": "rename", "story": "nothing", "title": "x"}', 422, "no story"),
        ("corrections", b'{"action": "remove_feed", "url": "https://a.example/"}', 422, "no feed"),
        ("feedback", b'{"document": {"source": "Wire", "id": "f1"}, "label": "good"}', 422, "`label`"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_refusal_says_why_and_sends_nothing(service, client, topic, body, status, advice):
    response = client.post(f"/api/{topic}", content=body)
    assert response.status_code == status and advice in response.json()["detail"]
    assert service.engine.status().agents[0].processed == 0


def test_search_is_right_at_once_after_a_post_and_after_a_forget(client):
    assert read(client, "search", q="ferry")["items"] == []
    client.post("/api/articles", json=FERRY)
    assert [hit["id"] for hit in read(client, "search", q="ferry")["items"]] == ["f1"]
    client.post("/api/corrections", json={"action": "forget", "source": "Wire", "id": "f1"})
    assert read(client, "search", q="ferry") == {"items": [], "next": None}


def test_muting_a_merged_story_mutes_the_survivor(service, client):
    ferry, bakery = (row["story"] for row in service.send(FERRY, BAKERY).documents.values())
    client.post("/api/corrections", json={"action": "merge", "story": ferry, "into": bakery})
    client.post("/api/corrections", json={"action": "mute", "what": "story", "name": ferry})
    [survivor] = service.stories
    assert read(client, "mutes")["items"] == [{"what": "story", "name": survivor, "until": None}]


def test_a_feed_is_listed_and_removed_without_its_password(service, client):
    client.post("/api/corrections", json={"action": "add_feed", "url": "https://me:sesame@feeds.example/a"})
    [feed] = read(client, "feeds")["items"]
    assert feed["url"] == "https://feeds.example/a"
    assert "sesame" not in client.get("/api/feeds?format=opml").text
    client.post("/api/corrections", json={"action": "remove_feed", "url": feed["url"]})
    assert service.view.count(FEEDS) == 0


def test_a_rejected_record_is_listed_and_sent_again_once(service, client):
    service.engine.send([Input("articles", b"\xffnot a record")])
    [row] = read(client, "rejected")["items"]
    assert "UTF-8" in row["reason"] and row["begins"].endswith("not a record")
    assert read(client, "rejected/record", id=row["id"]) == service.rejected[0]
    answers = [client.post("/api/rejected/resend", params={"id": row["id"]}).json() for _ in range(2)]
    assert [answer["sent"] for answer in answers] == [1, 0] and len(service.rejected) == 2


def test_only_the_good_public_items_of_a_reply_are_sent(service, client, monkeypatch):
    sent = []
    monkeypatch.setattr(service.engine, "send", sent.extend)
    items = [FERRY, BAKERY | {"visibility": "direct"}, {"id": "empty"}]
    answer = client.post("/api/articles", json={"articles": items}).json()
    assert (answer["accepted"], len(answer["rejected"])) == (1, 1)
    assert [json.loads(record.value) for record in sent] == [FERRY]


def test_one_who_waits_is_told_what_an_agent_refused_or_would_not_read(service, client):
    service.send(FERRY)
    good = {"document": {"source": "Wire", "id": "f1"}, "label": "novel", "value": False}
    faults = [
        {"sentence": 9},
        {"watch": "none"},
        {"label": "sentiment", "value": "positive"},
        {"document": {"source": "Wire", "id": "none"}},
    ]
    answer = client.post("/api/feedback?wait=true", json=[good, *(good | each for each in faults)]).json()
    reasons = {row["index"]: row["reason"] for row in answer["rejected"]}
    assert answer["accepted"] == 1
    for index, words in enumerate(("numbered 0 to 0", "has not judged", "only a tweet", "no document"), 1):
        assert words in reasons[index]
    assert client.post("/api/feedback", json=good | faults[-1]).status_code == 202  # it waits for its article
