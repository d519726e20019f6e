import pytest

from agents.stories.addresses import page_of
from tests.agents.stories.story_samples import (
    CHESS,
    FERRY,
    MUSEUM,
    VINEYARD,
    added_by_id,
    ferry,
    groups,
    news,
    originals,
    story_of,
    told,
)
from tests.support import EmbeddedService, article, correction, tweet

TITLE, TEXT = FERRY[0]
BOILERPLATE = (
    "Kestrel Media Group family of regional titles and podcasts. "
    "Kestrel Weather Radar, Kestrel Puzzles and Kestrel Property Finder for Eastshire households. "
    "Your Kestrel loyalty card earns points at garden centres, cinemas, bakeries and bowling alleys."
)


def test_the_same_record_twice_counts_once():
    with told() as events:
        service = EmbeddedService(*ferry(1), *ferry(1))
    assert len(events) == 1
    assert (story_of(service, "f0")["articles"], story_of(service, "f0")["reprints"]) == (1, 0)


@pytest.mark.parametrize(
    "copy",
    [
        {},
        {"title": f"{TITLE} - Harbour Post", "source": "Harbour Post"},
        {"title": "Fog blamed as Nordlys hits the rocks", "text": f"SKARVIK (Wire) - {TEXT}"},
        {"text": TEXT[: TEXT.index("Lifeboats")]},
        {"text": TEXT.replace("cancelled", "canceled").replace("harbour", "harbor"), "hours": 24 * 40},
        {
            "text": "A ship is stuck near the coast.",
            "url": "http://www.post.example/ferry/amp?utm_medium=rss",
        },
        {"text": ""},
    ],
    ids=[
        "second feed",
        "title suffix",
        "wire dateline",
        "shortened",
        "respelled",
        "tracking URL",
        "headline",
    ],
)
def test_a_reprint_joins_its_original_quietly_and_is_no_corroboration(copy):
    service = EmbeddedService(news("a", FERRY[0], url="https://post.example/ferry"))
    alerts = service.alerts()
    service.send(news("b", FERRY[0], **copy))
    assert (originals(service), groups(service)) == ({"b": "a"}, [["a", "b"]])
    story = story_of(service, "a")
    assert (story["articles"], story["reprints"], story["voices"]) == (1, 1, 1)
    assert service.alerts() == alerts


def test_wire_copy_in_many_outlets_has_one_original():
    assert set(originals(EmbeddedService(*(news(str(i), FERRY[0]) for i in range(12)))).items()) == {
        (str(i), "0") for i in range(1, 12)
    }


@pytest.mark.parametrize(
    "text",
    [
        TEXT.replace("212", "340"),
        f"{TEXT} Prosecutors later arrested the harbour pilot, who had failed a breath test.",
    ],
    ids=["new figure", "new sentence"],
)
def test_wire_copy_with_news_in_it_is_no_reprint(text):
    service = EmbeddedService(news("a", FERRY[0]), news("b", (TITLE, text)))
    assert (originals(service), groups(service)) == ({}, [["a", "b"]])


def test_a_daily_headline_and_a_shared_address_make_no_reprints():
    daily = [article(str(day), "", title="Shares close higher", hours=24 * 7 * day) for day in range(2)]
    live_page = [
        news(id, sample, url="https://post.example/live") for id, sample in (("v", VINEYARD), ("c", CHESS))
    ]
    assert originals(EmbeddedService(*daily, *live_page)) == {}


def test_reprints_are_judged_within_a_pinned_story():
    service = EmbeddedService(
        *(news(id, FERRY[0], story=story) for id, story in (("a", "one"), ("b", "two"), ("c", "two")))
    )
    assert originals(service) == {"c": "b"}


def test_reposts_and_retweets_are_duplicates_but_short_likenesses_are_not():
    text = "The Nordlys ferry is aground off Skarvik and the lifeboats have only just left the harbour"
    service = EmbeddedService(
        tweet("1", text),
        tweet("2", text, source="@b", repost_of="1"),
        tweet("3", f"RT @someone: {text[:75]}…", source="@c"),
        tweet("4", "Oh no", source="@d"),
        tweet("5", "Oh no", source="@e"),
    )
    assert originals(service) == {"2": "1", "3": "1"}
    assert (story_of(service, "1")["tweets"], story_of(service, "1")["reposts"]) == (3, 2)


def test_reposts_that_come_before_their_original_end_as_its_duplicates():
    text = "The Nordlys ferry is aground off Skarvik"
    service = EmbeddedService(
        tweet("2", text, repost_of="1"), tweet("3", text, repost_of="1"), tweet("1", text)
    )
    assert originals(service) == {"2": "1", "3": "1"}
    assert (story_of(service, "1")["tweets"], story_of(service, "1")["reposts"]) == (3, 2)


@pytest.mark.parametrize(
    ("a", "b", "same"),
    [
        (("Harbour Post - News", None), ("The Harbour Post (Opinion)", None), True),
        (("World", "https://news.harbour.co.uk/1"), ("Business", "https://www.harbour.co.uk/2"), True),
        (("edition.harbourpost.com", None), ("Harbour Post", None), True),
        (("harbour.co.uk", None), ("valley.co.uk", None), False),
        (("Harbour Post", "https://news.google.com/1"), ("Valley Times", "https://news.google.com/2"), False),
        (("anna.substack.com", None), ("boris.substack.com", None), False),
        (("abc.es", None), ("abc.net.au", None), False),
        (("ABC", "https://www.abc.es/1"), ("ABC News", "https://www.abc.net.au/2"), False),
        (("harbour.gob.mx", None), ("valley.gob.mx", None), False),
        (("anna.netlify.app", None), ("boris.netlify.app", None), False),
        (("Transport", "https://www.gov.uk/1"), ("Health", "https://gov.uk/2"), True),
        (("Мир", "https://новости.гавань.рф/1"), ("Спорт", "https://гавань.рф/2"), True),
    ],
)
def test_which_sources_are_one_publisher(a, b, same):
    service = EmbeddedService(news("0", FERRY[0], source=a[0], url=a[1]))
    service.engine.restart()
    service.send(news("1", FERRY[1], source=b[0], url=b[1]))
    assert (story_of(service, "0")["articles"], story_of(service, "0")["voices"]) == (2, 1 if same else 2)


def test_a_site_keeps_the_name_that_stored_stories_have_for_it():
    sources = ("abc.es", "abc.net.au", "deportes.abc.es")
    with told() as events:
        EmbeddedService(*(news(str(i), FERRY[i], source=source) for i, source in enumerate(sources)))
    assert [event.voice for event in events] == ["abc", "abc.net.au", "abc"]


def test_which_addresses_are_one_page():
    assert page_of("https://m.post.example/a/amp/?y=2&x=1") == page_of("http://post.example/a?x=1&y=2")
    assert page_of("https://post.example/a?id=1") != page_of("https://post.example/a?id=2")
    assert page_of("https://post.example/index.html") is None


def test_one_publisher_s_feeds_are_one_voice_and_unknown_sources_are_not():
    sources = ("Harbour Post - News", "Harbour Post - Business", "Valley Times")
    with told() as events:
        service = EmbeddedService(
            *(news(str(i), FERRY[i], source=source) for i, source in enumerate(sources))
        )
    assert events[0].voice == events[1].voice != events[2].voice
    assert story_of(service, "0")["voices"] == 2
    service.send(correction("publisher", name="Kestrel", sources=list(sources)))
    assert story_of(service, "0")["voices"] == 1
    assert story_of(EmbeddedService(*ferry(source="unknown")), "f0")["voices"] == 3


def test_an_edit_keeps_its_story_counts_once_and_only_its_change_is_new():
    service = EmbeddedService(*ferry(1))
    story = story_of(service, "f0")["id"]
    added = "Prosecutors arrested the harbour pilot, Jonas Eklund, who had failed a breath test."
    with told() as events:
        service.send(news("f0", ("Pilot held over Skarvik ferry", f"{TEXT} {added}")))
    [event] = events
    assert (event.edit, event.duplicate_of, event.story.id, event.story.articles) == (True, None, story, 1)
    assert service.story(story)["title"] == "Pilot held over Skarvik ferry"
    assert service.documents["f0"]["sentences"][-1]["text"] == added
    assert all(e["text"] == added for alert in service.alerts("novelty") for e in alert["evidence"])


def test_a_reprint_that_is_rewritten_becomes_an_article():
    service = EmbeddedService(news("a", FERRY[0]), news("b", FERRY[0]), news("b", FERRY[1]))
    assert (originals(service), story_of(service, "a")["articles"], story_of(service, "a")["reprints"]) == (
        {},
        2,
        0,
    )


def test_an_archive_s_version_does_not_replace_the_live_one():
    service = EmbeddedService(news("a", FERRY[1]), news("a", FERRY[0], backfill=True))
    assert service.documents["a"]["title"] == FERRY[1][0]


def test_a_tweet_under_an_article_s_id_is_rejected_not_lost():
    service = EmbeddedService(article("1", TEXT))
    with pytest.raises(AssertionError, match="give it another id"):
        service.send(tweet("1", "Fog again", source="Wire"))
    assert service.documents["1"]["kind"] == "article"


@pytest.mark.parametrize("scope", [{"source": "Kestrel"}, {"source": "unknown", "story": "pinned"}])
def test_repeated_boilerplate_is_marked_and_joins_nothing(scope):
    samples = {"v": VINEYARD, "c": CHESS, "m": MUSEUM[0]}
    with told() as events:
        service = EmbeddedService(
            *(
                news(id, (t, f"{text.split('. ')[0]}.\n\n{BOILERPLATE}"), **scope)
                for id, (t, text) in samples.items()
            )
        )
    for id in "cm":
        assert [index for index, _ in added_by_id(events)[id].content()] == [0]
        assert not any(sentence["novel"] for sentence in service.documents[id]["sentences"][1:])
    assert originals(service) == {}
    assert len(groups(service)) == (1 if "story" in scope else 3)


@pytest.mark.parametrize("scope", [{"source": "Kestrel"}, {"source": "unknown", "story": "pinned"}])
def test_background_that_is_carried_over_is_not_boilerplate(scope):
    background = "The Nordlys has carried passengers between Skarvik and Tindholm since her launch."
    with told() as events:
        EmbeddedService(
            *(news(str(i), (title, f"{text} {background}"), **scope) for i, (title, text) in enumerate(FERRY))
        )
    assert [event.boilerplate for event in events] == [[], [], []]


def test_pages_that_hold_only_boilerplate_are_not_reprints_of_each_other():
    service = EmbeddedService(
        *(
            news(id, (title, BOILERPLATE), source="Kestrel")
            for id, (title, _) in (("v", VINEYARD), ("c", CHESS))
        )
    )
    assert (originals(service), groups(service)) == ({}, [["c"], ["v"]])


def test_copy_that_reports_what_was_only_expected_is_news():
    background = (
        " The ban covers the harbour, the market square and the beach promenade from June."
        " Shop owners have complained of collisions on narrow pavements since last summer."
        " Rental firms must remove their fleets within thirty days or lose their licences."
        " Police recorded dozens of injuries among riders and pedestrians during the tourist season."
    )
    leads = ("was expected to approve", "approved", "approved")
    service = EmbeddedService(
        *(
            article(
                str(n),
                f"Skarvik council {lead} a ban on rented scooters on Monday.{background}",
                source=f"Paper {n}",
            )
            for n, lead in enumerate(leads)
        )
    )
    assert [(row["duplicate_of"] or {}).get("id") for row in service.documents.values()] == [None, None, "1"]
