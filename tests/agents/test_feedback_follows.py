"""Feedback stays with its document, wherever that is filed, and is learned once."""

import pytest

from agents.novelty.tables import ADAPTERS
from agents.opinion.tables import LABELS
from agents.stories.tables import FEEDBACK
from tests.agents.novelty.fire import FIRE, STRIKE, TOLL, feedback, report, summary
from tests.agents.opinion.crowd import GLAD, crowd
from tests.support import Desk, check_restarts_and_batches_change_nothing, correction, plain

SHARES = "Shares in the plant's parent company fell sharply on the stock market."
ARTICLE = report("a", f"{FIRE} {SHARES}", 1, story="x")
LABEL = feedback("a", "relevant", False, sentence=1)


def move(story, source="Paper a", id="a"):
    return correction("move", document={"source": source, "id": id}, story=story)


def lessons(desk):
    return plain(dict(desk.view.rows(ADAPTERS)))


@pytest.mark.parametrize(
    "change", [move("y"), correction("merge", story="x", into="y")], ids=["move", "merge"]
)
def test_a_label_follows_its_article_to_another_story(change):
    records = [ARTICLE, report("b", TOLL, story="y")]
    assert SHARES in summary(Desk(*records, change), "y")
    desk = check_restarts_and_batches_change_nothing([*records, LABEL, change])
    assert SHARES not in summary(desk, "y")
    assert not desk.documents["a"]["sentences"][1]["relevant"]


def test_a_story_does_not_learn_a_label_again_when_the_article_returns():
    desk = Desk(ARTICLE, report("b", TOLL, story="x"), report("c", STRIKE, story="y"), LABEL, move("y"))
    before = lessons(desk)
    assert len(before) == 2
    assert lessons(desk.send(move("x"))) == before
    assert SHARES not in summary(desk, "x")


def test_a_label_follows_its_sentence_through_an_edit():
    desk = Desk(ARTICLE, LABEL)
    before = lessons(desk)
    desk.send(report("a", f"{FIRE} {TOLL} {SHARES}", 1, story="x"))
    assert [not sentence["relevant"] for sentence in desk.documents["a"]["sentences"]] == [
        False,
        False,
        True,
    ]
    assert lessons(desk) == before


def test_a_late_original_takes_over_the_labels_of_its_reprint():
    desk = Desk(ARTICLE, LABEL)
    before = lessons(desk)
    desk.send(report("first", ARTICLE["text"], 0.5, story="x"))
    assert desk.documents["a"]["duplicate_of"]["id"] == "first"
    assert [desk.documents[id]["sentences"][1]["relevant"] for id in ("a", "first")] == [False, False]
    assert SHARES not in summary(desk, "x")
    assert lessons(desk) == before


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
    desk = Desk(*crowd(GLAD, range(2)), *labels)
    before = plain(list(desk.view.rows(LABELS)))
    desk.send(move("y", "@user0", "t0"))
    assert (desk.documents["t0"]["story"], desk.documents["t0"]["sentiment"]) == ("y", "negative")
    assert plain(list(desk.view.rows(LABELS))) == before


def test_feedback_goes_with_a_forgotten_document():
    desk = Desk(ARTICLE, LABEL)
    assert desk.view.count(FEEDBACK) == 1
    desk.send(correction("forget", source="Paper a", id="a"))
    assert desk.view.count(FEEDBACK) == 0
