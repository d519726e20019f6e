import random

import pytest

from agents.opinion.tables import LABELS, STORY_OPINIONS, TWEET_SENTIMENTS
from agents.text.edits import Edits
from agents.text.training import fit
from stream.errors import UserError
from tests.agents.opinion.crowd import ANGRY, GLAD, PLAIN, crowd
from tests.support import (
    EmbeddedService,
    article,
    check_restarts_and_batches_change_nothing,
    correction,
    tweet,
)


def label(number, value, source=None):
    document = {"source": source or f"@user{number}", "id": f"t{number}"}
    return {"kind": "feedback", "document": document, "label": "sentiment", "value": value}


def opinion(service, story="ferry"):
    return service.stories[story]["sentiment"]


def test_each_tweet_gets_a_sentiment_and_articles_do_not():
    service = EmbeddedService(
        *crowd(GLAD, [1]), *crowd(ANGRY, [2]), *crowd(PLAIN, [3]), article("a", GLAD, story="news")
    )
    assert [service.documents[f"t{n}"]["sentiment"] for n in (1, 2, 3)] == ["positive", "negative", "neutral"]
    assert "sentiment" not in service.documents["a"]
    assert opinion(service, "news") is None


def test_turkish_is_classified_only_where_it_is_enabled():
    tweets = [
        tweet("good", "Harika, mükemmel, çok güzel. Herkese tavsiye ederim.", lang="tr"),
        tweet("bad", "Berbat, çok kötü ve sıkıcı, tam bir zaman kaybı.", lang="tr"),
        tweet("plain", "Vapur salı günü iskeleden kalkıyor.", lang="tr"),
        tweet("german", "Die Fähre ist wunderbar.", lang="de"),
    ]
    found = [row["sentiment"] for row in EmbeddedService(*tweets, languages=("tr",)).documents.values()]
    assert found == ["positive", "negative", "neutral", None]
    assert {row["sentiment"] for row in EmbeddedService(*tweets, languages=("en",)).documents.values()} == {
        None
    }


def test_reposts_are_reach_and_not_voices():
    reposts = [
        tweet(f"r{n}", ANGRY.format(2), source=f"@fan{n}", repost_of="t2", story="ferry") for n in range(8)
    ]
    found = opinion(EmbeddedService(*crowd(GLAD, [1]), *crowd(ANGRY, [2]), *reposts))
    assert (found["voices"], found["reach"], found["reposts"]) == (2, 10, 8)
    assert found["shares"] == {"negative": 0.5, "neutral": 0, "positive": 0.5}
    assert found["reach_shares"]["negative"] == 0.9


def test_an_author_is_one_voice_with_their_latest_sentiment():
    service = EmbeddedService(*crowd(GLAD, range(50)), *crowd(GLAD, [50], source="@loud"))
    service.send(*crowd(ANGRY, range(51, 91), source="@loud"))
    assert opinion(service)["voices"] == 51
    assert opinion(service)["shares"]["negative"] == round(1 / 51, 3)
    assert service.alerts("opinion") == []


def test_a_shift_raises_one_alert_with_its_tweets():
    service = EmbeddedService(*crowd(GLAD, range(50)))
    assert service.alerts("opinion") == []
    [alert] = service.send(*crowd(ANGRY, range(50, 130))).alerts("opinion")
    assert alert["title"].startswith("Negative voices rose from 0% to ")
    assert alert["story"] == "ferry"
    assert alert["score"] >= 0.3
    assert ["hate" in evidence["text"] for evidence in alert["evidence"]] == [True] * 3
    assert [shift["towards"] for shift in service.story("ferry")["sentiment"]["shifts"]] == ["negative"]


def test_a_steadily_divided_crowd_raises_nothing():
    rng = random.Random(0)
    tweets = [crowd(rng.choice([GLAD, ANGRY, PLAIN]), [n])[0] for n in range(200)]
    assert EmbeddedService(*tweets).alerts("opinion") == []


@pytest.mark.parametrize("fields", [{"backfill": True, "hours": -5}, {"hours": -100}])
def test_old_tweets_count_but_do_not_disturb_the_present(fields):
    service = EmbeddedService(*crowd(GLAD, range(50)), *crowd(ANGRY, range(50, 100), **fields))
    assert service.alerts("opinion") == []
    assert opinion(service)["shares"]["negative"] == 0.5
    assert service.story("ferry")["sentiment"]["recent"]["positive"] == 1


def test_an_edit_changes_the_tweet_but_not_the_shares():
    service = EmbeddedService(*crowd(GLAD, [1]), *crowd(ANGRY, [1]))
    assert service.documents["t1"]["sentiment"] == "negative"
    assert (opinion(service)["reach"], opinion(service)["shares"]["positive"]) == (1, 1)


def test_moves_and_merges_take_their_votes_along():
    service = EmbeddedService(*crowd(GLAD, range(3)), *crowd(ANGRY, range(3, 5), story="delay"))
    service.send(correction("move", document={"source": "@user0", "id": "t0"}, story="delay"))
    assert (opinion(service)["voices"], opinion(service, "delay")["voices"]) == (2, 3)
    service.send(correction("merge", story="delay", into="ferry"))
    assert opinion(service)["shares"] == {"negative": 0.4, "neutral": 0, "positive": 0.6}
    assert (service.view.count(STORY_OPINIONS), service.view.count(TWEET_SENTIMENTS)) == (1, 5)


def test_feedback_corrects_the_tweet_and_teaches_every_partition():
    wording = "Ferry {} diverted via Skerry Sound."
    service = EmbeddedService(*crowd(wording, range(6)), *(label(n, "negative") for n in range(5)))
    assert service.documents["t5"]["sentiment"] == "neutral"
    assert (service.documents["t0"]["sentiment"], service.documents["t0"]["sentiment_score"]) == (
        "negative",
        1,
    )
    assert opinion(service)["shares"]["negative"] == round(5 / 6, 3)
    service.send(*(crowd(wording, [n], story=f"story {n}")[0] for n in range(10, 22)), *crowd(GLAD, [30]))
    assert {service.documents[f"t{n}"]["sentiment"] for n in range(10, 22)} == {"negative"}
    assert service.documents["t30"]["sentiment"] == "positive"


@pytest.mark.parametrize("what", [{"id": "t1"}, {}])
def test_forgetting_takes_back_the_text_the_vote_and_the_label(what):
    secret = tweet("t1", "Quillfeather ferry diverted via Skerry Sound.", source="@user1", story="ferry")
    later = tweet("later", "The ferry was diverted via Skerry Sound again today.", story="ferry")
    service = EmbeddedService(
        *crowd(GLAD, [0]), secret, label(1, "positive"), correction("forget", source="@user1", **what)
    )
    assert "quillf" not in service.stored_text().lower()
    assert (opinion(service)["voices"], service.view.count(LABELS)) == (1, 0)
    untaught = EmbeddedService(later).documents["later"]["sentiment_score"]
    assert service.send(later).documents["later"]["sentiment_score"] == untaught


def test_state_is_bounded_and_counts_are_all_time():
    service = EmbeddedService(*crowd(GLAD, range(20)), retain_tweets=5)
    assert (service.view.count(TWEET_SENTIMENTS), opinion(service)["voices"]) == (5, 20)


def test_a_users_model_replaces_the_shipped_one(tmp_path):
    fit([GLAD, ANGRY], ["Negative", "Positive"], "en", edits=Edits(), cost=100).save(tmp_path / "contrary")
    service = EmbeddedService(
        *crowd(GLAD, [1]), tweet("other", "Zzz"), opinion_models=(tmp_path / "contrary",)
    )
    assert [row["sentiment"] for row in service.documents.values()] == ["negative", "neutral"]


def test_a_model_with_other_labels_is_refused_for_the_stream(tmp_path):
    fit([GLAD, ANGRY], ["spam", "ham"], "en").save(tmp_path / "spam")
    with pytest.raises(UserError, match="labels ham, spam"):
        EmbeddedService(*crowd(GLAD, [1]), opinion_models=(tmp_path / "spam",))


@pytest.mark.parametrize("retained", [1000, 4])
def test_restarts_and_batches_change_nothing(retained):
    records = [
        *crowd(GLAD, range(12)),
        *crowd(PLAIN, [12, 13], source="@user11"),
        label(13, "negative", "@user11"),
        label(13, "positive", "@user11"),
        *crowd(PLAIN, [14, 15], story="pier"),
        correction("merge", story="pier", into="ferry"),
        correction("forget", source="@user10", id="t10"),
        *crowd(ANGRY, range(20, 32)),
    ]
    service = check_restarts_and_batches_change_nothing(records, opinion_window=10, retain_tweets=retained)
    assert len(service.alerts("opinion")) == 1
