"""What an article and a removal cost when there are many watches."""

import json

import pytest

from agents.core.identity import DocRef
from agents.novelty import selection, tables
from agents.novelty.analysis import NOVELTY
from agents.novelty.tables import Judgement, row_key, story_scope, watch_scope
from stream.codec import decode, encode
from stream.task import Task
from stream.topics import Input, partition_of
from tests.agents.novelty.fire import FACTS, FIRE, SPREAD, STRIKE, TOLL, feedback, quoted, report, told, watch
from tests.support import EmbeddedService, correction, inputs, plain

ASIDE = "Dockworkers at Velmouth refused to unload a tanker."


@pytest.fixture
def sent(monkeypatch):
    """The partition and JSON of each document that reaches the novelty agent."""
    records, run = [], Task.run

    def spy(task, messages, *arguments):
        filed = [(m.partition, json.loads(m.value)) for m in messages if m.topic == NOVELTY.topic.name]
        records.extend(pair for pair in filed if pair[1]["type"] == "Filed")
        return run(task, messages, *arguments)

    monkeypatch.setattr(Task, "run", spy)
    return records


def judged(service, name, id):
    judgement = service.view.get(tables.WATCHED, row_key(watch_scope(name), DocRef(f"Paper {id}", id).key))
    return [i for i, (relevance, _) in enumerate(judgement.scores()) if relevance]


@pytest.mark.parametrize("count", [2, 40])
def test_an_article_goes_once_to_each_partition_that_needs_it(sent, count):
    names = [f"w{i}" for i in range(count)]
    service = EmbeddedService(
        *(watch(name, "port strike") for name in names), report("a", STRIKE), partitions=8
    )
    needed = {partition_of(key, 8) for key in (story_scope("fire"), *map(watch_scope, names))}
    assert sorted(partition for partition, _ in sent) == sorted(needed)
    assert [alert["watches"] for alert in told(service)] == [sorted(names)]
    assert len(told(service, story="fire")) == 1


def test_records_that_an_older_version_left_waiting_have_the_same_effect(sent):
    watches = [watch("docks", "port strike"), watch("town", "Velmouth")]
    expected = EmbeddedService(*watches, report("a", STRIKE), partitions=1)
    [(_, record)] = sent
    del record["for_watches"], record["idf"]
    # It sent the story's record, and then a copy for each watch, all with whole queries.
    whole = [topic | {"query": "port", "tree": {"kind": "word"}} for topic in record["watches"]]
    old = [record | {"watches": whole}, *(record | {"topic": query, "watches": []} for query in whole)]
    service = EmbeddedService(*watches, partitions=1)
    service.engine.send(Input(NOVELTY.topic.name, encode(each)) for each in old)
    for table in (tables.STORIES, tables.WATCHES):
        assert plain(list(service.view.rows(table))) == plain(list(expected.view.rows(table)))


def test_a_judgement_that_an_older_version_stored_has_a_score_for_each_sentence():
    stored = decode(b'{"relevance": [0.0, 0.9], "novelty": [0.0, 0.4]}', Judgement)
    assert stored.scores() == [(0.0, 0.0), (0.9, 0.4)]


def test_a_watch_judges_only_the_sentences_near_its_words():
    service = EmbeddedService(
        watch("town", "Velmouth") | {"alert_on": "mention"},
        report("a", " ".join([*FACTS, ASIDE, TOLL, SPREAD])),
    )
    assert judged(service, "town", "a") == [5, 6]
    assert ASIDE in quoted(told(service, watch="town")[0])


def test_a_watch_that_the_headline_names_judges_the_opening_too():
    service = EmbeddedService(
        watch("town", "Velmouth"), report("a", " ".join(FACTS), title="Velmouth counts the cost")
    )
    assert judged(service, "town", "a") == list(range(selection.OPENING))


def test_a_watch_judges_a_bounded_part_of_a_long_article():
    text = " ".join(f"Inspectors in Velmouth sealed depot{i} and pump{i}." for i in range(100))
    assert (
        len(judged(EmbeddedService(watch("town", "Velmouth"), report("a", text)), "town", "a"))
        == selection.MAX_SELECTED
    )


def test_feedback_brings_a_watch_to_sentences_that_it_skipped():
    later = "Crane drivers blocked the railway again."
    first, second = (
        " ".join([*FACTS[:2], ASIDE, FACTS[2], SPREAD]),
        " ".join([FIRE, *FACTS[3:], STRIKE, later]),
    )

    def after(*labels):
        records = report("a", first), *labels, report("b", second, 1)
        return judged(EmbeddedService(watch("town", "Velmouth"), *records), "town", "b")

    assert after() == [3]
    assert after(feedback("a", "relevant", True, sentence=4, watch="town")) == [3, 4]


def test_a_removal_reads_only_the_rows_that_hold_its_document(monkeypatch):
    others = [watch(f"w{i}", "plant") for i in range(20)]
    service = EmbeddedService(
        watch("docks", "strike"), *others, report("a", FIRE), report("s", STRIKE, story="port")
    )
    service.engine.restart()
    service.send(*(watch(f"idle{i}", "zebra") for i in range(20)))  # so that every partition has started
    read, values = [], service.engine.store.values

    def counted(table, partition, keys):
        read.extend(key for key in keys if table.startswith("novelty."))
        return values(table, partition, keys)

    monkeypatch.setattr(service.engine.store, "values", counted)
    service.engine.send(
        inputs([correction("forget", source="Nobody", id="x"), correction("delete_post", id="9")])
    )
    assert read == []
    service.engine.send(inputs([correction("forget", source="Paper s", id="s")]))
    assert 0 < len(read) <= 6  # a state, an update and a passage, of the story and of the watch
    assert "Velmouth" not in service.stored_text()


def test_lines_are_forgotten_after_their_article_has_left_the_retention():
    later = [report(f"n{i}", fact, i + 1, story=f"s{i}") for i, fact in enumerate(FACTS)]
    service = EmbeddedService(
        watch("docks", "strike"), report("s", STRIKE), *later, retain_articles=2, partitions=1
    )
    assert "s" not in service.documents
    assert "Velmouth" in service.stored_text()
    service.engine.restart()
    assert "Velmouth" not in service.send(correction("forget", source="Paper s", id="s")).stored_text()
