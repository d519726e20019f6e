import pytest

from agents.core.events import DocumentRemoved, StoryMerged
from agents.core.stories import STORIES
from agents.stories import clusters, regrouping
from agents.stories.store import StoryStore
from agents.stories.tables import PROFILES
from stream.codec import encode
from tests.agents.stories.story_samples import (
    CHESS,
    FERRY,
    MUSEUM,
    VINEYARD,
    added_by_id,
    ferry,
    groups,
    invented,
    museum,
    news,
    story_of,
    told,
    vocabulary,
)
from tests.support import (
    EmbeddedService,
    article,
    at,
    check_restarts_and_batches_change_nothing,
    correction,
    tweet,
)


def test_articles_on_one_event_share_a_story():
    service = EmbeddedService(*ferry(), *museum(), news("v", VINEYARD))
    assert groups(service) == [["f0", "f1", "f2"], ["m0", "m1"], ["v"]]
    story = story_of(service, "f0")
    assert (story["articles"], story["voices"], story["tweets"]) == (3, 3, 0)
    assert (story["first_at"], story["last_at"]) == (at(0), at(2))
    assert story["title"] in dict(FERRY)
    assert {"Skarvik", "Ingrid Halvorsen"} <= set(story["entities"])
    assert story["subject"] in ("Skarvik", "ferry")


def test_the_title_is_the_central_headline_not_the_first():
    service = EmbeddedService(news("a", ("A morning to remember", FERRY[0][1])), news("b", FERRY[1]))
    assert story_of(service, "a")["title"] == FERRY[1][0]


def test_the_title_follows_a_rising_toll():
    service = EmbeddedService(
        news("a", ("3 hurt as ferry Nordlys runs aground off Skarvik", FERRY[0][1])),
        news("b", ("31 hurt on Skarvik ferry, hospital says", FERRY[1][1]), hours=5),
    )
    assert story_of(service, "a")["title"].startswith("31 hurt")


def test_the_subject_weighs_the_title_far_above_the_text():
    text = "The council met. The council voted on the tram depot. The council then left."
    assert (
        story_of(EmbeddedService(article("a", text, title="The tram depot is sold")), "a")["subject"]
        == "tram depot"
    )
    assert story_of(EmbeddedService(article("a", text)), "a")["subject"] == "council"


def test_headlines_alone_are_clustered():
    titles = {
        "a": "Ferry Nordlys runs aground off Skarvik",
        "b": "Thieves steal Orsolo portrait from Calder Museum",
        "c": "Passengers rescued after Nordlys ferry grounds near Skarvik",
        "d": "Frost ruins Almeda grape harvest",
    }
    assert groups(EmbeddedService(*(article(id, "", title=title) for id, title in titles.items()))) == [
        ["a", "c"],
        ["b"],
        ["d"],
    ]


def test_a_language_without_a_model_is_clustered_by_its_words():
    a, b = vocabulary("a"), vocabulary("b")
    service = EmbeddedService(invented("a1", a), invented("b1", b), invented("a2", a), invented("b2", b))
    assert groups(service) == [["a1", "a2"], ["b1", "b2"]]
    assert story_of(service, "a1")["subject"] is None


def test_a_loose_likeness_joins_on_the_day_but_not_a_year_later():
    topic = vocabulary("topic", 30, 0)
    first = invented("a", topic, vocabulary(1, 6, 4))
    assert len(groups(EmbeddedService(first, invented("b", topic, vocabulary(2, 6, 4), hours=3)))) == 1
    assert len(groups(EmbeddedService(first, invented("b", topic, vocabulary(2, 6, 4), hours=24 * 365)))) == 2


def test_order_of_arrival_does_not_matter_to_event_time():
    service = EmbeddedService(
        news("f1", FERRY[1], hours=1), news("v", VINEYARD, hours=24 * 900), news("f0", FERRY[0])
    )
    assert groups(service) == [["f0", "f1"], ["v"]]


def test_a_running_topic_does_not_become_one_giant_story():
    topic = vocabulary("topic", 30, 6)
    stream = [
        invented(f"{day}-{i}", topic, vocabulary(day, 16, 8), hours=72 * day)
        for day in range(10)
        for i in range(4)
    ]
    assert max(map(len, groups(EmbeddedService(*stream)))) <= 8


def look_alikes():
    kind = vocabulary("kind", 50, 3)
    return [invented(f"{event}{i}", kind, vocabulary(event, 5, 8)) for i in range(5) for event in "ab"]


def test_two_look_alike_events_in_one_story_are_split():
    with told() as events:
        service = EmbeddedService(*look_alikes())
    assert groups(service) == [[f"{event}{i}" for i in range(5)] for event in "ab"]
    assert any(isinstance(event, DocumentRemoved) for event in events)
    assert [story["articles"] for story in service.stories.values()] == [5, 5]


def test_a_review_reads_no_recent_article_again_and_decides_as_after_a_restart(monkeypatch):
    stream = look_alikes()
    stream.insert(3, stream[1] | {"id": stream[0]["id"], "source": stream[0]["source"]})  # an edit
    check_restarts_and_batches_change_nothing(stream)
    rebuilt, profile = [], StoryStore.profile
    monkeypatch.setattr(StoryStore, "profile", lambda store, row: rebuilt.append(row) or profile(store, row))
    monkeypatch.setattr(regrouping, "may_hold_two", lambda entries: len(entries) > 0)
    monkeypatch.setattr(regrouping, "events_in", lambda profiles, *_: compared.extend(profiles))
    compared = []
    EmbeddedService(*look_alikes())
    assert compared and not rebuilt


def two_angles():
    a, b = vocabulary("a"), vocabulary("b")
    return [invented("a", a), invented("b", b), *(invented(f"both{i}", a, b) for i in range(3))]


def test_stories_that_turn_out_to_be_one_are_merged_and_both_ids_lead_to_it():
    stream = two_angles()
    service = EmbeddedService(*stream[:2])
    ids = list(service.stories)
    with told() as events:
        service.send(*stream[2:])
    assert len(ids) == 2
    [story] = service.stories.values()
    assert story["articles"] == 5
    assert [service.story(id)["id"] for id in ids] == [story["id"]] * 2
    [merged] = [event for event in events if isinstance(event, StoryMerged)]
    moved = events[events.index(merged) + 1]
    assert (moved.moved, moved.quiet, moved.story.id) == (True, True, merged.into)


def test_pinned_stories_never_merge_and_draw_no_other_article():
    service = EmbeddedService(
        news("a", FERRY[0], story="one"), news("b", FERRY[1], story="two"), news("c", FERRY[2])
    )
    assert groups(service) == [["a"], ["b"], ["c"]]
    assert {"one", "two"} < set(service.stories)


def test_a_pinned_story_does_not_grow_its_rows():
    def row_bytes(count):
        service = EmbeddedService(
            *(invented(str(i), vocabulary(i), source=f"Paper {i % 5}", story="big") for i in range(count))
        )
        assert service.story("big")["articles"] == count
        return len(encode(service.view.get(STORIES, "big"))) + len(encode(service.view.get(PROFILES, "big")))

    assert row_bytes(240) < 1.2 * row_bytes(24)


@pytest.mark.parametrize("date", ["9999-12-31T00:00:00Z", "1970-01-01T00:00:00Z", None])
def test_a_wrong_date_joins_its_story_and_leaves_its_times_alone(date):
    service = EmbeddedService(
        *ferry(1), {**news("odd", FERRY[1]), "published_at": date}, news("f2", FERRY[2], hours=2), *museum()
    )
    assert groups(service) == [["f0", "f2", "odd"], ["m0", "m1"]]
    story = story_of(service, "odd")
    assert (story["first_at"], story["last_at"]) == (at(0), at(2))


def test_a_story_begun_without_a_date_takes_the_first_real_one():
    story = story_of(
        EmbeddedService({**news("odd", FERRY[0]), "published_at": None}, news("f1", FERRY[1], hours=1)), "odd"
    )
    assert (story["articles"], story["first_at"], story["last_at"]) == (2, at(1), at(1))


def test_tweets_join_by_link_or_content_and_do_not_move_the_centre():
    service = EmbeddedService(news("f0", FERRY[0], url="https://post.example/ferry"), *museum())
    story = story_of(service, "f0")
    centre = service.view.get(PROFILES, story["id"])
    service.send(
        tweet("link", "Unbelievable scenes https://m.post.example/ferry?utm_source=x"),
        tweet("words", "The Nordlys ferry is aground off Skarvik, lifeboats everywhere"),
        tweet("other", "My sourdough finally rose this morning"),
    )
    assert groups(service) == [["f0", "link", "words"], ["m0", "m1"], ["other"]]
    assert service.view.get(PROFILES, story["id"]) == centre
    assert (story_of(service, "f0")["title"], story_of(service, "f0")["tweets"]) == (story["title"], 2)


def test_a_hashtag_brings_in_tweets_that_inform_but_not_spam():
    first = [
        "The Nordlys ferry is aground off Skarvik, lifeboats launched #bigswell",
        "Coastguard says passengers are being taken off the Nordlys ferry near Skarvik #bigswell",
    ]
    later = "Emergency crews say 40 more people have been evacuated, two taken to hospital"
    service = EmbeddedService(
        *ferry(),
        *museum(),
        *(tweet(f"t{n}", text, hours=3) for n, text in enumerate(first)),
        tweet("tagged", f"{later} #BigSwell", hours=4),
        tweet("spam", "Haha this made me laugh so much!! #bigswell", hours=4),
    )
    assert groups(service) == [["f0", "f1", "f2", "t0", "t1", "tagged"], ["m0", "m1"], ["spam"]]
    assert ["tagged"] in groups(EmbeddedService(*ferry(), tweet("tagged", f"{later} #BigSwell", hours=4)))


def joins_the_ferry(text, *before, hours=3):
    service = EmbeddedService(*ferry(), *museum(), *before, tweet("t", text, hours=hours))
    return service.documents["t"]["story"] == service.documents["f0"]["story"]


def test_a_tweet_that_names_a_country_stays_out_of_a_story_that_does_not():
    text = "Ferry runs aground in fog{}, lifeboats rescue passengers"
    assert joins_the_ferry(text.format(""))
    assert not joins_the_ferry(text.format(" off Costa Rica"))
    told = "Costa Rica will inspect the ferry Nordlys, which Captain Halvorsen ran aground off Skarvik."
    there = news("f3", ("Costa Rica inspects the ferry Nordlys", told), hours=2)
    assert joins_the_ferry(text.format(" off Costa Rica"), there)


def test_a_hashtag_that_is_an_ordinary_word_brings_in_no_other_event():
    first = [
        tweet("t0", "The Nordlys ferry is aground off Skarvik, lifeboats launched #fog", hours=2),
        tweet("t1", "Coastguard says passengers are being taken off the Nordlys near Skarvik #fog", hours=2),
    ]
    assert not joins_the_ferry(
        "Emergency crews say 40 people were evacuated, two taken to hospital #fog", *first
    )


def test_a_vague_tweet_joins_only_a_recent_story():
    text = "Passengers rescued after a ferry ran aground, coastguard says"
    assert joins_the_ferry(text)
    assert not joins_the_ferry(text, hours=24 * 30)


def test_a_tweet_sent_under_a_story_s_subject_needs_fewer_words_in_common():
    service = EmbeddedService(*ferry())
    text = "Somebody should write a sad song about the coastguard"
    service.send(tweet("a", text, subject=story_of(service, "f0")["subject"], hours=2))
    assert groups(service) == [["a", "f0", "f1", "f2"]]
    assert len(groups(EmbeddedService(*ferry(), tweet("a", text, hours=2)))) == 2


def test_tweets_form_stories_that_the_first_article_takes_over():
    service = EmbeddedService(
        tweet("t1", "The Nordlys ferry is aground off Skarvik"),
        tweet("t2", "Skarvik lifeboats heading out to the Nordlys ferry now"),
        tweet("t3", "Read this at once https://post.example/ferry"),
        tweet("t4", "My sourdough finally rose this morning"),
    )
    assert groups(service) == [["t1", "t2"], ["t3"], ["t4"]]
    early = service.documents["t1"]["story"]
    service.send(news("f0", FERRY[0], url="https://post.example/ferry"))
    assert groups(service) == [["f0", "t1", "t2", "t3"], ["t4"]]
    assert service.story(early)["title"] == FERRY[0][0]


def test_rare_terms_weigh_more_and_watches_are_matched():
    watches = [
        {"kind": "watch", "id": id, "query": query} for id, query in (("boats", "ferry"), ("art", "museum"))
    ]
    with told() as events:
        EmbeddedService(*watches, news("f1", FERRY[1]), news("m0", MUSEUM[0], story="art"))
    added = added_by_id(events)
    assert added["f1"].idf["rudder"] > 5 * added["f1"].idf["say"]
    assert ([watch.id for watch in added["f1"].watches], added["f1"].topic) == (["boats"], None)
    assert (added["m0"].watches, added["m0"].topic.id) == ([], "art")


def test_retention_bounds_rows_and_counts_stay_all_time():
    service = EmbeddedService(news("v", VINEYARD), *museum(), *ferry(), retain_articles=2, retain_stories=2)
    assert groups(service) == [["f1", "f2"]]
    assert sorted(story["articles"] for story in service.stories.values()) == [2, 3]


def test_a_flood_of_tweets_pushes_out_no_article_or_its_story():
    flood = [tweet(str(i), " ".join(vocabulary(i, 6, 0))) for i in range(8)]
    service = EmbeddedService(*ferry(1), *flood, retain_articles=1, retain_tweets=2, retain_stories=1)
    assert sorted(service.documents) == ["6", "7", "f0"]
    assert story_of(service, "f0")["articles"] == 1


def test_a_story_that_expired_before_its_documents_counts_them_when_it_returns():
    service = EmbeddedService(
        *ferry(2, story="ferry"), news("v", VINEYARD), news("f2", FERRY[2], story="ferry"), retain_stories=1
    )
    assert service.story("ferry")["articles"] == 3


def test_backfill_neither_evicts_nor_changes_live_stories(monkeypatch):
    monkeypatch.setattr(clusters, "MAX_OPEN_STORIES", 1)
    service = EmbeddedService(*ferry(2), retain_articles=3, retain_stories=1)
    live = service.client.brief_story(service.documents["f0"]["story"])
    old = [
        news(f"old{i}", sample, hours=-9000, backfill=True)
        for i, sample in enumerate((VINEYARD, CHESS, *MUSEUM))
    ]
    service.send(*old)
    assert service.client.brief_story(live.id) == live
    assert story_of(service, "old3")["articles"] == 2
    assert story_of(service.send(news("f2", FERRY[2], hours=2)), "f2")["id"] == live.id


def test_backfill_joins_a_live_story_without_moving_it_and_live_news_continues_an_archive():
    service = EmbeddedService(news("f0", FERRY[0]), *museum(backfill=True)[:1])
    before = story_of(service, "f0")
    service.send(news("f1", FERRY[1], hours=-20, backfill=True), museum()[1])
    assert groups(service) == [["f0", "f1"], ["m0", "m1"]]
    assert [story_of(service, "f0")[f] for f in ("title", "first_at")] == [
        before["title"],
        before["first_at"],
    ]


def test_backfill_from_months_ago_stays_out_of_a_live_story_however_like_it():
    service = EmbeddedService(*ferry(2), news("old", FERRY[2], hours=-24 * 60, backfill=True))
    assert groups(service) == [["f0", "f1"], ["old"]]


@pytest.mark.parametrize("record", [article, tweet])
def test_a_short_text_does_not_join_the_day_s_big_story_for_a_few_common_words(record):
    text = "A retired teacher sold her harbour paintings at high prices, and gave the bread to swans."
    assert ["swans"] in groups(EmbeddedService(*ferry(), *museum(), record("swans", text, hours=3)))


def test_restarts_and_batches_change_nothing():
    stream = [
        tweet("t0", "The Nordlys ferry is aground off Skarvik"),
        *ferry(),
        *look_alikes(),
        *two_angles(),
        *museum(),
        news("copy", FERRY[0]),
        news("f1", (FERRY[1][0], FERRY[1][1] + " Nobody was hurt.")),
        tweet("t1", "The Nordlys ferry is aground off Skarvik", repost_of="t0"),
        news("old", CHESS, hours=-9000, backfill=True),
        correction("move", document={"source": "Paper m1", "id": "m1"}),
        correction("forget", source="Paper f0", id="f0"),
        correction("delete_post", id="t0"),
        news("again", FERRY[0]),
        news("v", VINEYARD),
    ]
    check_restarts_and_batches_change_nothing(stream, retain_articles=16, retain_stories=6)
