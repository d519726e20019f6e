"""Feedback stays with its document, wherever that is filed, and is learned once."""

import pytest

from agents.novelty.tables import ADAPTERS
from agents.opinion.tables import LABELS
from agents.stories.tables import FEEDBACK
from tests.agents.novelty.fire import FIRE, STRIKE, TOLL, feedback, report, summary
from tests.agents.opinion.crowd import GLAD, crowd
from tests.support import EmbeddedService, check_restarts_and_batches_change_nothing, correction, plain

SHARES = "Shares in the plant's parent company fell sharply on the stock market."
ARTICLE = report("a", f"{FIRE} {SHARES}", 1, story="x")
LABEL = feedback("a", "relevant", False, sentence=1)


def move(story, source="Paper a", id="a"):
    return correction("move", document={"source": source, "id": id}, story=story)


def lessons(service):
    return plain(dict(service.view.rows(ADAPTERS)))


@pytest.mark.parametrize(
    "change", [move("y"), correction("merge", story="x", into="y")], ids=["move", "merge"]
)
def test_a_label_follows_its_article_to_another_story(change):
    records = [ARTICLE, report("b", TOLL, story="y")]
    assert SHARES in summary(EmbeddedService(*records, change), "y")
    service = check_restarts_and_batches_change_nothing([*records, LABEL, change])
    assert SHARES not in summary(service, "y")
    assert not service.documents["a"]["sentences"][1]["relevant"]


def test_a_story_does_not_learn_a_label_again_when_the_article_returns():
    service = EmbeddedService(
        ARTICLE, report("b", TOLL, story="x"), report("c", STRIKE, story="y"), LABEL, move("y")
    )
    before = lessons(service)
    assert len(before) == 2
    assert lessons(service.send(move("x"))) == before
    assert SHARES not in summary(service, "x")


def test_a_label_follows_its_sentence_through_an_edit():
    service = EmbeddedService(ARTICLE, LABEL)
    before = lessons(service)
    service.send(report("a", f"{FIRE} {TOLL} {SHARES}", 1, story="x"))
    assert [not sentence["relevant"] for sentence in service.documents["a"]["sentences"]] == [
        False,
        False,
        True,
    ]
    assert lessons(service) == before


def test_a_late_original_takes_over_the_labels_of_its_reprint():
    service = EmbeddedService(ARTICLE, LABEL)
    before = lessons(service)
    service.send(report("first", ARTICLE["text"], 0.5, story="x"))
    assert service.documents["a"]["duplicate_of"]["id"] == "first"
    assert [service.documents[id]["sentences"][1]["relevant"] for id in ("a", "first")] == [False, False]
    assert SHARES not in summary(service, "x")
    assert lessons(service) == before


def test_a_sentiment_label_follows_its_tweet_after_the_model_has_dropped_the_lesson(monkeypatch):
    monkeypatch.setattr("agents.opinion.tables.MAX_LABELS", 1)
    labels = [
        {
            "kind": "feedback",
            "document": {"source": f"@user{n}", "id": f"t{n}"},
            "label": "sentiment",
            "value": value,
        }
        for n, value in enumerate(("negative", "positive"))
    ]
    service = EmbeddedService(*crowd(GLAD, range(2)), *labels)
    before = plain(list(service.view.rows(LABELS)))
    service.send(move("y", "@user0", "t0"))
    assert (service.documents["t0"]["story"], service.documents["t0"]["sentiment"]) == ("y", "negative")
    assert plain(list(service.view.rows(LABELS))) == before


def test_feedback_goes_with_a_forgotten_document():
    service = EmbeddedService(ARTICLE, LABEL)
    assert service.view.count(FEEDBACK) == 1
    service.send(correction("forget", source="Paper a", id="a"))
    assert service.view.count(FEEDBACK) == 0


def test_a_label_that_is_taken_back_leaves_no_effect_and_follows_nowhere():
    before = EmbeddedService(ARTICLE)
    service = check_restarts_and_batches_change_nothing([ARTICLE, LABEL, LABEL | {"value": None}])
    assert service.documents == before.documents and summary(service, "x") == summary(before, "x")
    [learned] = lessons(service).values()
    assert learned["relevant"]["words"] and not any(learned["relevant"]["words"].values())
    assert service.view.count(FEEDBACK) == 0
    assert service.send(move("y")).documents["a"]["sentences"][1]["relevant"]
