"""A fault in one analysis's extraction, or in one item of a reply, costs that alone."""

import base64
import json

import pytest

from agents.registry import EXTRACTORS
from stream.errors import Unavailable
from tests.support import EmbeddedService, article, correction, inputs, sample, tweet

ANALYSES = ("novelty", "chains", "credibility", "polarization", "opinion", "depth")
TEXT = "Oda Brenwick praised Tomo Kessel on Monday. The Varnholt ferry will sail at night."


def fail(monkeypatch, name, error=ZeroDivisionError):
    def read(parsed, config):
        raise error("no luck")

    [path] = [extractor.extract for extractor in EXTRACTORS if extractor.name == name]
    monkeypatch.setattr(path.replace(":", "."), read)


def send(service, *records):
    service.engine.send(inputs(records))


@pytest.mark.parametrize("name", ANALYSES)
def test_a_failed_extraction_costs_one_analysis_and_is_listed(monkeypatch, tmp_path, name):
    watch = {"kind": "watch", "id": "w", "query": "ferry"}
    service = EmbeddedService(
        watch, article("edited", TEXT + " Fares stay."), tweet("edited-post", TEXT, subject="Ferry")
    )
    fail(monkeypatch, name)
    records = [
        article("a", TEXT.replace("Monday", "Friday"), source="Beacon", story="pinned"),
        tweet("t", "The night ferry is lovely.", subject="Ferry"),
        article("edited", "The ferry was sold."),
        tweet("edited-post", "The ferry is late.", subject="Ferry"),
    ]
    send(service, *records)
    assert service.documents.keys() == {"a", "t", "edited", "edited-post"}
    assert [(row["agent"], row["reason"]) for row in service.rejected] == [
        (name, f"{name} could not read it: ZeroDivisionError: no luck")
    ] * 4
    assert (service.engine.status().accepted, service.engine.status().rejected) == (7, 0)
    assert (service.documents["t"]["sentiment"] is None) == (name == "opinion")
    assert (service.documents["edited-post"]["sentiment"] is None) == (name == "opinion")
    assert (service.documents["a"]["opinion"] is None) == (name == "credibility")

    for record in records:
        document = {"source": record["source"], "id": record["id"]}
        send(service, {"kind": "feedback", "document": document, "label": "novel", "value": True})
        send(service, correction("move", document=document, story="pinned"))
    assert [
        row for row in service.rejected if "Error" in row["reason"] and "no luck" not in row["reason"]
    ] == []
    assert all(service.story(story) for story in service.stories)
    service.client.export(tmp_path)

    send(service, correction("forget", source="Beacon", id="a"), correction("delete_post", id="t"))
    kept = [json.loads(base64.b64decode(r["bytes"])) for r in service.rejected if "no luck" in r["reason"]]
    assert [record["id"] for record in kept] == ["edited", "edited-post"]


def test_a_document_that_is_sent_again_gets_its_missing_features(monkeypatch):
    service = EmbeddedService()
    with monkeypatch.context() as patch:
        fail(patch, "credibility")
        send(service, article("a", TEXT))
    assert service.client.resend_rejected().sent == 1
    assert service.documents["a"]["opinion"] is not None


def test_without_the_features_for_stories_the_record_is_rejected(monkeypatch):
    fail(monkeypatch, "stories")
    service = EmbeddedService(article("a", TEXT))
    assert (service.documents, service.engine.status().rejected) == ({}, 1)
    assert "stories could not read it" in service.rejected[0]["reason"]


def test_a_missing_model_is_not_laid_to_the_document(monkeypatch):
    fail(monkeypatch, "opinion", Unavailable)
    with pytest.raises(Unavailable):
        EmbeddedService(sample()[0])


def test_a_faulty_item_of_a_reply_is_listed_alone():
    faulty = [article("b", TEXT, published_at="01/02/2024"), article("c", "<p></p>"), 7]
    service = EmbeddedService({"articles": [article("a", TEXT), *faulty]})
    assert list(service.documents) == ["a"]
    assert [json.loads(base64.b64decode(row["bytes"])) for row in service.rejected] == faulty
    service.send(correction("forget", source="Wire", id="b"))
    assert len(service.rejected) == 2


def test_a_reply_with_too_many_items_or_no_good_one_is_rejected_whole():
    service = EmbeddedService({"articles": [{"text": "A."}] * 1001}, {"articles": [{"id": 1}, {"id": 2}]})
    assert [row["reason"][:16] for row in service.rejected] == ["it holds over 1,", "it has no `text`"]
    assert service.engine.status().rejected == 2
