"""A fault in one analysis's extraction, or in one item of a reply, costs that alone."""

import base64
import json

import pytest

from agents.registry import EXTRACTORS
from stream.errors import Unavailable
from tests.support import Desk, article, correction, inputs, sample, tweet

ANALYSES = ("novelty", "chains", "credibility", "polarization", "opinion", "depth")
TEXT = "Oda Brenwick praised Tomo Kessel on Monday. The Varnholt ferry will sail at night."


def fail(monkeypatch, name, error=ZeroDivisionError):
    def read(parsed, config):
        raise error("no luck")

    [path] = [extractor.extract for extractor in EXTRACTORS if extractor.name == name]
    monkeypatch.setattr(path.replace(":", "."), read)


def send(desk, *records):
    desk.engine.send(inputs(records))


@pytest.mark.parametrize("name", ANALYSES)
def test_a_failed_extraction_costs_one_analysis_and_is_listed(monkeypatch, tmp_path, name):
    watch = {"kind": "watch", "id": "w", "query": "ferry"}
    desk = Desk(watch, article("edited", TEXT + " Fares stay."), tweet("edited-post", TEXT, subject="Ferry"))
    fail(monkeypatch, name)
    records = [
        article("a", TEXT.replace("Monday", "Friday"), source="Beacon", story="pinned"),
        tweet("t", "The night ferry is lovely.", subject="Ferry"),
        article("edited", "The ferry was sold."),
        tweet("edited-post", "The ferry is late.", subject="Ferry"),
    ]
    send(desk, *records)
    assert desk.documents.keys() == {"a", "t", "edited", "edited-post"}
    assert [(row["agent"], row["reason"]) for row in desk.rejected] == [
        (name, f"{name} could not read it: ZeroDivisionError: no luck")
    ] * 4
    assert (desk.engine.status().accepted, desk.engine.status().rejected) == (7, 0)
    assert (desk.documents["t"]["sentiment"] is None) == (name == "opinion")
    assert (desk.documents["edited-post"]["sentiment"] is None) == (name == "opinion")
    assert (desk.documents["a"]["opinion"] is None) == (name == "credibility")

    for record in records:
        document = {"source": record["source"], "id": record["id"]}
        send(desk, {"kind": "feedback", "document": document, "label": "novel", "value": True})
        send(desk, correction("move", document=document, story="pinned"))
    assert [row for row in desk.rejected if "Error" in row["reason"] and "no luck" not in row["reason"]] == []
    assert all(desk.story(story) for story in desk.stories)
    desk.client.export(tmp_path)

    send(desk, correction("forget", source="Beacon", id="a"), correction("delete_post", id="t"))
    kept = [json.loads(base64.b64decode(r["bytes"])) for r in desk.rejected if "no luck" in r["reason"]]
    assert [record["id"] for record in kept] == ["edited", "edited-post"]


def test_a_document_that_is_sent_again_gets_its_missing_features(monkeypatch):
    desk = Desk()
    with monkeypatch.context() as patch:
        fail(patch, "credibility")
        send(desk, article("a", TEXT))
    assert desk.client.resend_rejected().sent == 1
    assert desk.documents["a"]["opinion"] is not None


def test_without_the_features_for_stories_the_record_is_rejected(monkeypatch):
    fail(monkeypatch, "stories")
    desk = Desk(article("a", TEXT))
    assert (desk.documents, desk.engine.status().rejected) == ({}, 1)
    assert "stories could not read it" in desk.rejected[0]["reason"]


def test_a_missing_model_is_not_laid_to_the_document(monkeypatch):
    fail(monkeypatch, "opinion", Unavailable)
    with pytest.raises(Unavailable):
        Desk(sample()[0])


def test_a_faulty_item_of_a_reply_is_listed_alone():
    faulty = [article("b", TEXT, published_at="01/02/2024"), article("c", "<p></p>"), 7]
    desk = Desk({"articles": [article("a", TEXT), *faulty]})
    assert list(desk.documents) == ["a"]
    assert [json.loads(base64.b64decode(row["bytes"])) for row in desk.rejected] == faulty
    desk.send(correction("forget", source="Wire", id="b"))
    assert len(desk.rejected) == 2


def test_a_reply_with_too_many_items_or_no_good_one_is_rejected_whole():
    desk = Desk({"articles": [{"text": "A."}] * 1001}, {"articles": [{"id": 1}, {"id": 2}]})
    assert [row["reason"][:16] for row in desk.rejected] == ["it holds over 1,", "it has no `text`"]
    assert desk.engine.status().rejected == 2
