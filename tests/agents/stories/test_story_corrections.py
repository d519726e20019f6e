from collections import Counter
from itertools import permutations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agents.alerts.tables import MUTES
from agents.core.events import Corrected, DocumentRemoved, FeedbackGiven, Forgotten
from agents.core.identity import DocRef
from agents.stories import archive
from agents.stories.assignment import founded_id
from tests.agents.stories.story_samples import (
    FERRY,
    MUSEUM,
    VINEYARD,
    arriving_at,
    ferry,
    groups,
    museum,
    news,
    originals,
    story_of,
    told,
)
from tests.support import EmbeddedService, correction, tweet

FERRY_ID, MUSEUM_ID = (founded_id(DocRef(f"Paper {id}", id)) for id in ("f0", "m0"))
SECRET = (
    "Zephyrine Quillfeather blamed for Skarvik ferry",
    "Zephyrine Quillfeather sabotaged the ferry Nordlys before it ran aground off Skarvik in fog. "
    "Quillfeather jammed the rudder with a marlinspike, Captain Ingrid Halvorsen told the coastguard. "
    "Lifeboats took the passengers to the harbour, and Boreal Lines halted crossings to Tindholm.",
)
POST = "Zephyrine Quillfeather jammed the rudder of the Nordlys ferry off Skarvik with a marlinspike"


def ref(id):
    return {"source": f"Paper {id}", "id": id}


def assert_secret_is_gone(service):
    stored = service.stored_text().lower()
    assert [word for word in ("zephyrine", "quillfeather", "marlinspike") if word in stored] == []


def in_order(records, fix, early):
    """On a rebuild, a correction may be read before what it names."""
    return EmbeddedService(fix, *records) if early else EmbeddedService(*records, fix)


either_order = pytest.mark.parametrize("early", [False, True], ids=["after", "before"])


@either_order
def test_move_to_another_story(early):
    service = in_order([*ferry(), *museum()], correction("move", document=ref("f2"), story=MUSEUM_ID), early)
    assert groups(service) == [["f0", "f1"], ["f2", "m0", "m1"]]
    assert (service.story(FERRY_ID)["articles"], service.story(MUSEUM_ID)["articles"]) == (2, 3)


@either_order
def test_a_mute_follows_a_story_that_a_rebuild_names_after_another_document(early):
    mute = correction("mute", what="story", name=FERRY_ID)
    service = in_order(list(ferry())[::-1], mute, early)
    assert story_of(service, "f0")["id"] != FERRY_ID
    assert [muted.name for _, muted in service.view.rows(MUTES)] == [story_of(service, "f0")["id"]]
    assert not service.send(mute | {"hours": 0}).view.count(MUTES)


@either_order
def test_move_to_a_story_of_its_own_takes_its_reprints(early):
    service = in_order(
        [*ferry(), news("copy", FERRY[2], hours=3)], correction("move", document=ref("f2")), early
    )
    assert groups(service) == [["copy", "f2"], ["f0", "f1"]]
    assert story_of(service, "f2")["title"] == FERRY[2][0] != story_of(service, "f0")["title"]


def test_a_move_is_sent_as_a_removal_then_a_quiet_addition_and_once_only():
    service, move = EmbeddedService(*ferry(2)), correction("move", document=ref("f0"))
    with told() as events:
        service.send(move, move)
    removed, added, *rest = events
    assert removed == DocumentRemoved(DocRef("Paper f0", "f0"), FERRY_ID)
    assert added.moved and added.story.id != FERRY_ID
    assert [type(event) for event in rest] == [Corrected, Corrected]


@either_order
def test_merge(early):
    service = in_order([*ferry(), *museum()], correction("merge", story=FERRY_ID, into=MUSEUM_ID), early)
    assert list(service.stories) == [MUSEUM_ID]
    assert (service.story(FERRY_ID)["id"], service.story(FERRY_ID)["articles"]) == (MUSEUM_ID, 5)
    service.send(correction("merge", story=MUSEUM_ID, into=FERRY_ID))
    assert list(service.stories) == [MUSEUM_ID]


@either_order
@pytest.mark.parametrize("step", [1, -1], ids=["same founder", "another founder"])
def test_rename(early, step):
    service = in_order(ferry()[::step], correction("rename", story=FERRY_ID, title="The grounding"), early)
    assert (service.story(FERRY_ID)["title"], service.story(FERRY_ID)["title_from"]) == (
        "The grounding",
        None,
    )


def test_feedback_waits_for_its_document():
    with told() as events:
        service = EmbeddedService(
            {"kind": "feedback", "document": ref("f0"), "label": "novel", "value": True, "sentence": 0}
        )
        assert events == []
        service.send(*ferry(1))
    assert isinstance(events[-1], FeedbackGiven)
    assert (events[-1].story, events[-1].document.ref.id) == (FERRY_ID, "f0")


@either_order
@pytest.mark.parametrize("what", [ref("s"), {"source": "Paper s"}], ids=["document", "source"])
def test_forgetting_leaves_no_word_and_the_document_does_not_come_back(early, what):
    stream = [news("s", SECRET), news("reprint", SECRET), *ferry()]
    with arriving_at(0):
        service = in_order(stream, correction("forget", **what), early)
    with arriving_at(3600):
        service.send(news("s", SECRET))
    assert_secret_is_gone(service)
    assert '"source":"Paper s"' not in service.stored_text()
    assert groups(service) == [["f0", "f1", "f2"]]
    assert [story_of(service, "f0")[count] for count in ("articles", "reprints", "voices")] == [3, 0, 3]


@pytest.mark.parametrize("what", [ref("s"), {"source": "Paper s"}], ids=["document", "source"])
def test_a_document_that_is_no_longer_retained_leaves_the_title(what):
    service = EmbeddedService(news("s", SECRET), news("v", VINEYARD), retain_articles=1)
    assert SECRET[0] in [story["title"] for story in service.stories.values()]
    assert_secret_is_gone(service.send(correction("forget", **what)))


def test_a_subject_that_others_took_from_it_goes_too():
    service = EmbeddedService(
        news("s", ("Zephyrine Quillfeather is blamed", SECRET[1])),
        tweet("t", "The Nordlys ferry is aground off Skarvik"),
    )
    assert service.documents["t"]["subject"].endswith("Quillfeather")
    assert_secret_is_gone(service.send(correction("forget", **ref("s"))))
    assert story_of(service, "t")["title"] == "The Nordlys ferry is aground off Skarvik"


def test_forgetting_one_document_names_its_story_and_a_reprint_goes_alone():
    service = EmbeddedService(*ferry(1), news("copy", FERRY[0]))
    with told() as events:
        service.send(correction("forget", **ref("copy")))
    [event] = events
    assert isinstance(event, Forgotten) and (event.what.id, event.story) == ("copy", FERRY_ID)
    assert groups(service) == [["f0"]]


def test_a_forgotten_source_may_publish_again():
    with arriving_at(0):
        service = EmbeddedService(news("s", SECRET, source="Rag"), correction("forget", source="Rag"))
    with arriving_at(60):
        service.send(news("v", VINEYARD, source="Rag"))
    assert groups(service) == [["v"]]


@pytest.mark.parametrize(
    "fix", [correction("delete_post", id="1"), correction("forget", source="@a", id="1")]
)
def test_a_deleted_post_takes_its_reposts_in_any_order(fix):
    records = [tweet("1", POST, source="@a"), tweet("2", POST, source="@b", repost_of="1"), fix]
    for order in permutations(records):
        with arriving_at(0):
            service = EmbeddedService(*order)
        assert_secret_is_gone(service)
        assert service.stories == {}


def test_undoing_a_repost_leaves_the_others():
    service = EmbeddedService(
        *(tweet(id, POST, repost_of="1") for id in "234"), correction("delete_post", id="2")
    )
    assert (groups(service), originals(service)) == ([["3", "4"]], {"4": "3"})
    assert (story_of(service, "3")["tweets"], story_of(service, "3")["reposts"]) == (2, 1)


def test_forgetting_spares_another_source_s_document_of_the_same_id():
    service = EmbeddedService(tweet("1", POST, source="@a"), correction("forget", source="@a", id="1"))
    assert service.send(tweet("1", "Frost in the vineyards", source="@b")).documents["1"]["source"] == "@b"
    assert EmbeddedService(news("1", VINEYARD), correction("delete_post", id="1")).documents.keys() == {"1"}


IDS, STORIES = (
    st.sampled_from("abcde"),
    st.sampled_from(["x", *(founded_id(DocRef(f"Paper {i}", i)) for i in "abc")]),
)
STEPS = st.one_of(
    st.builds(news, IDS, st.sampled_from([*FERRY[:2], *MUSEUM]), backfill=st.booleans()),
    st.builds(news, IDS, st.sampled_from([*FERRY[:2], *MUSEUM]), story=st.none() | STORIES),
    st.builds(tweet, st.sampled_from("123"), st.just(POST), repost_of=st.none() | st.sampled_from("14")),
    st.builds(correction, st.just("move"), document=IDS.map(ref), story=st.none() | STORIES),
    st.builds(correction, st.just("merge"), story=STORIES, into=STORIES).filter(
        lambda c: c["story"] != c["into"]
    ),
    IDS.map(lambda id: correction("forget", **ref(id))),
    st.builds(correction, st.just("delete_post"), id=st.sampled_from("124")),
)


@settings(derandomize=True, max_examples=60, deadline=None, database=None)
@given(st.lists(STEPS, min_size=6, max_size=18))
def test_counts_and_members_agree_with_the_documents_after_any_history(steps):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(archive, "PAGE_SIZE", 2)
        service = EmbeddedService(*steps)
    rows = service.documents.values()
    counted = Counter((row["story"], row["kind"], bool(row["duplicate_of"])) for row in rows)
    assert set(service.stories) == {row["story"] for row in rows}
    for id, story in service.stories.items():
        assert (story["articles"], story["reprints"]) == (
            counted[id, "article", False],
            counted[id, "article", True],
        )
        assert (story["tweets"] - story["reposts"], story["reposts"]) == (
            counted[id, "tweet", False],
            counted[id, "tweet", True],
        )
        members = {row.document.ref.id for row in service.state.documents_of(id)}
        assert members == {row["id"] for row in rows if row["story"] == id}
        assert story["title_from"]["id"] in members
    assert set(originals(service).values()) <= set(service.documents)
