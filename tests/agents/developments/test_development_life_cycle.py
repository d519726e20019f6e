"""Developments through edits, corrections, feedback, expiry and restarts, and the queries for them."""

import pytest

from agents.core.errors import NotFound
from agents.developments import tables
from tests.agents.developments.town import (
    COLUMN,
    FIRE,
    QUIT,
    QUIT_AGAIN,
    QUIT_THIRD,
    SUCCESSOR,
    alerted,
    groups,
    news,
    ref,
)
from tests.agents.novelty.fire import feedback, watch
from tests.support import EmbeddedService, at, check_restarts_and_batches_change_nothing, correction, tweet


@pytest.fixture
def service():
    return EmbeddedService(watch("town", "Velmouth"), news("a", QUIT), news("b", QUIT_AGAIN, 1))


def only(service):
    [found] = service.client.developments()
    return found


def move(id, story):
    return correction("move", document=ref(id), story=story)


def test_the_next_report_takes_over_from_a_forgotten_one_and_the_last_withdraws_it(service):
    id = only(service).id
    found = only(service.send(news("c", COLUMN, 2), correction("forget", **ref("a"))))
    assert (found.id, found.title, found.at, found.voices) == (id, QUIT_AGAIN[0], at(1), 1)
    assert "deputy" not in service.stored_text()
    service.send(correction("forget", source="Paper b"))
    assert (groups(service), service.documents["c"]["development"]) == ([], None)
    assert not service.view.count(tables.BY_DAY) + service.view.count(tables.BY_STORY)
    with pytest.raises(NotFound):
        service.client.development(id)


def test_an_earlier_report_that_arrives_late_becomes_the_first(service):
    id = only(service).id
    found = only(service.send(news("early", QUIT_THIRD, -1)))
    assert (found.id, found.document.id, found.at, alerted(service)) == (id, "early", at(-1), ["a"])


def test_an_original_that_arrives_after_its_reprint_takes_its_place(service):
    id = only(service).id
    found = only(service.send(news("original", QUIT, -1)))
    assert (found.id, found.document.id, found.voices, found.watches) == (id, "original", 2, ["town"])
    assert [(report.id, report.duplicate) for report in found.reports[1:]] == [("a", True), ("b", False)]
    assert alerted(service) == ["a"]


def test_an_edit_keeps_its_development_unless_it_now_tells_of_another(service):
    id, title = only(service).id, "Mayor of Velmouth resigns over contract for harbour"
    assert (only(service.send(news("a", (title, QUIT[1])))).id, only(service).title) == (id, title)
    service.send(news("b", FIRE, 1))
    assert (groups(service), alerted(service)) == ([["a"], ["b"]], ["a", "b"])


def test_a_users_stories_share_no_development_until_they_are_merged():
    service = EmbeddedService(news("a", QUIT, story="x"), news("b", QUIT_AGAIN, 1, story="y"))
    assert (groups(service), alerted(service)) == ([["a"], ["b"]], ["a", "b"])
    id = service.documents["a"]["development"]
    service.send(correction("merge", story="x", into="y"))
    assert (only(service).id, only(service).story, groups(service, story="x")) == (id, "y", [["a", "b"]])
    assert alerted(service.send(news("c", QUIT_THIRD, 2, story="y"))) == ["a", "b"]


@pytest.mark.parametrize("order", ["ab", "ba"])
def test_a_move_splits_a_development_and_another_joins_it_again(service, order):
    id = only(service).id
    service.send(move(order[0], "other"))
    assert (groups(service), groups(service, story="other")) == ([["a"], ["b"]], [[order[0]]])
    assert service.documents[order[1]]["development"] == id
    service.send(move(order[1], "other"))
    assert (only(service).id, only(service).story, groups(service)) == (id, "other", [["a", "b"]])
    assert (only(service).watches, alerted(service)) == (["town"], ["a"])


def test_naming_a_publisher_makes_its_sources_one_voice(service):
    before = only(service).importance
    found = only(service.send(correction("publisher", name="Group", sources=["Paper a", "Paper b"])))
    assert found.stands_alone
    assert found.importance < before


@pytest.mark.parametrize(("query", "kept"), [("Velmouth", ["town"]), ("ferry", []), (None, [])])
def test_a_watch_keeps_its_developments_while_it_keeps_its_query(service, query, kept):
    assert only(service.send(watch("town", query))).watches == kept


@pytest.mark.parametrize("label", ["novel", "relevant"])
def test_an_article_whose_lead_a_user_rejects_is_no_report(label):
    service = EmbeddedService(news("a", QUIT), feedback("a", label, False, sentence=1))
    id = only(service).id
    assert groups(service.send(feedback("a", label, False, sentence=0))) == []
    assert only(service.send(feedback("a", label, True, sentence=0))).id == id
    assert alerted(service) == ["a"]


def test_feedback_for_a_watch_changes_only_that_watch():
    service = EmbeddedService(
        watch("town", "Velmouth"), news("a", QUIT), feedback("a", "relevant", False, watch="town")
    )
    assert (groups(service), groups(service, watch="town")) == ([["a"]], [])


def test_a_development_outlives_its_articles_and_ends_with_its_story():
    retold = [news("b", QUIT_AGAIN, 1, story="s"), news("c", QUIT_THIRD, 2, story="s")]
    service = EmbeddedService(news("f", FIRE, story="s"), *retold, retain_articles=2, retain_stories=1)
    assert ("f" in service.documents, groups(service)) == (False, [["b", "c"], ["f"]])
    service.send(news("x", SUCCESSOR, 48, story="t"), news("y", COLUMN, 49, story="t"))
    assert groups(service) == [["x"]]


def test_queries_rank_by_importance_and_put_a_boundary_in_one_period(service):
    service.send(news("f", FIRE, 16), news("s", SUCCESSOR, 48))
    listed = service.client.developments()
    assert [found.importance for found in listed] == sorted((f.importance for f in listed), reverse=True)
    assert groups(service, until="2024-05-02") == [["a", "b"]]
    assert groups(service, since="2024-05-02", until=at(48)) == [["f"]]
    assert groups(service, since=at(48)) == [["s"]]
    assert service.client.developments(min_importance=listed[1].importance) == listed[:2]
    page = service.client.developments(limit=1, offset=1)
    assert (page, page.counts["total"]) == (listed[1:2], 3)


@pytest.mark.parametrize("settings", [{}, {"retain_articles": 3}])
def test_restarts_and_batches_change_nothing(settings):
    records = [
        watch("town", "Velmouth"),
        news("c", COLUMN),
        news("a", QUIT, 1),
        news("f", FIRE, 1),
        news("b", QUIT_AGAIN, 2),
        tweet("t", "The Velmouth mayor resigns over the harbour contract!", hours=2),
        news("original", QUIT, 0),
        move("b", "other"),
        feedback("f", "novel", False),
        news("d", QUIT_THIRD, 3),
        correction("forget", **ref("original")),
        news("s", SUCCESSOR, 48),
    ]
    assert ["s"] in groups(check_restarts_and_batches_change_nothing(records, **settings))


def test_a_reprint_does_not_keep_up_a_development_whose_original_was_rejected():
    service = EmbeddedService(news("a", QUIT), news("reprint", QUIT, 1), feedback("a", "novel", False))
    assert (groups(service), service.documents["reprint"]["development"]) == ([], None)
