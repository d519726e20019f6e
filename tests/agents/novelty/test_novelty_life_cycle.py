"""Watches, feedback, corrections, restarts and the bounds on state."""

import pytest

from agents.novelty import tables
from agents.novelty.queries import story_changes, watch_changes
from tests.agents.novelty.fire import (
    ARREST,
    DENIAL,
    FACTS,
    FIRE,
    PARAPHRASE,
    SPREAD,
    STRIKE,
    TOLL,
    announced,
    feedback,
    report,
    summary,
    told,
    watch,
)
from tests.support import (
    START,
    EmbeddedService,
    check_restarts_and_batches_change_nothing,
    correction,
    plain,
    tweet,
)


def test_a_watch_follows_articles_across_stories():
    service = EmbeddedService(
        watch("docks", "port strike"),
        report("a", STRIKE, story="velmouth"),
        report("x", FACTS[0], 1),
        report("b", f"{STRIKE} {SPREAD}", 2, story="sallow"),
        report("c", "The port strike stranded 40 banana freighters offshore.", 3, story="sallow"),
    )
    # The first sentence is new to its story, and old to the watch.
    assert service.documents["b"]["sentences"][0]["novel"]
    assert not service.client.sentences("Paper b", "b", watch="docks")[0].novel
    assert plain(service.client.watch("docks"))["articles"] == 3
    assert len(plain(watch_changes(service.state, "docks", START + 3600))["news"]) == 2
    assert service.send(watch("docks", "ferry")).client.watch("docks").summary == []


def test_feedback_teaches_one_story_and_no_other():
    shares = "Shares in the plant's parent company fell sharply on the stock market."
    later = "Investors sold more shares of the parent company when the stock market opened."

    def relevance(*labels):
        service = EmbeddedService(
            *(report(f"{s}a", f"{FIRE} {shares}", story=s) for s in "xy"),
            *labels,
            *(report(f"{s}b", f"{TOLL} {later}", 1, story=s) for s in "xy"),
        )
        return service, [service.documents[f"{s}b"]["sentences"][1]["relevance"] for s in "xy"]

    label = feedback("xa", "relevant", False, sentence=1)
    (_, untaught), (service, taught) = relevance(), relevance(label)
    assert taught[0] < untaught[0] - 0.05
    assert taught[1] == untaught[1]
    assert relevance(label, label)[1] == taught
    assert not service.documents["xa"]["sentences"][1]["relevant"]
    assert shares not in summary(service, "x")
    assert shares in summary(service, "y")


@pytest.mark.parametrize("which", [{"id": "c"}, {}])
def test_forgetting_leaves_no_word_behind(which):
    secret = "Zanzibar Quillfeather smuggled xylophones through the port during the strike."
    service = announced(watch("docks", "port strike"), report("c", secret, 1), report("d", FACTS[0], 2))
    service.send(feedback("c", "novel", True), tweet("t", "Quillfeather!", source="Paper c", story="chatter"))
    assert secret in summary(service)
    service.send(
        correction("forget", source="Paper c", **which), correction("forget", source="Paper c", id="t")
    )
    rows = (
        row for name, table in service.engine.store.dump().items() if "novelty." in str(name) for row in table
    )
    stored = " ".join(f"{key} {value.decode()}" for key, value in rows).lower()
    assert "chlorin" in stored
    assert not [word for word in ("zanzibar", "quillfeath", "xylophon", "paper c") if word in stored]
    assert "xylophon" not in service.stored_text().lower()


def test_a_moved_article_takes_its_lines_along_without_an_alert():
    service = announced(report("c", FACTS[0], 1), report("z", STRIKE, 2, story="docks"))
    before = told(service)
    service.send(correction("move", document={"source": "Paper c", "id": "c"}, story="docks"))
    assert (summary(service), set(summary(service, "docks"))) == ([FIRE], {STRIKE, FACTS[0]})
    assert told(service) == before


def test_a_backfill_does_not_push_out_a_live_story():
    archive = [report(f"o{i}", fact, -900, story=f"old{i}", backfill=True) for i, fact in enumerate(FACTS)]
    service = announced(*archive, retain_stories=1, retain_articles=2, partitions=1)
    service.engine.restart()
    service.send(report("o9", STRIKE, -900, story="old9", backfill=True))
    assert summary(service) == [FIRE]
    assert service.documents["a"]["sentences"][0]["novel"]
    assert service.view.count(tables.STORIES) == 2


def test_restarts_and_batches_change_nothing(monkeypatch):
    monkeypatch.setattr("agents.novelty.memory_store.MAX_SENTENCES", 6)
    monkeypatch.setattr("agents.novelty.memory_store.FADE_SENTENCES", 3)
    records = [
        watch("plant", "plant OR harbour"),
        report("a", f"{FIRE} {ARREST}"),
        report("b", f"{PARAPHRASE} {FACTS[0]}", 0.1),
        feedback("b", "novel", False, sentence=1),
        report("b", f"{PARAPHRASE} {FACTS[1]}", 0.1),
        tweet("t", TOLL, story="fire", hours=0.2),
        *(report(f"n{i}", f"{fact} {FACTS[i - 1]}", 0.3 + i / 10) for i, fact in enumerate(FACTS)),
        correction("forget", source="Paper n3", id="n3"),
        report("c", f"{TOLL} {DENIAL} {FIRE}", 9),
    ]
    for settings in ({}, {"retain_articles": 3}):
        assert len(told(check_restarts_and_batches_change_nothing(records, **settings))) > 2


def test_a_long_story_has_bounded_state_and_still_knows_its_first_sentence(monkeypatch):
    monkeypatch.setattr("agents.novelty.memory_store.MAX_SENTENCES", 10)
    monkeypatch.setattr("agents.novelty.memory_store.FADE_SENTENCES", 4)
    monkeypatch.setattr("agents.novelty.tables.MAX_UPDATES", 5)
    filler = (f"Inspector Nr{i} examined pump{i} and boiler{i} at depot{i}." for i in range(40))
    service = EmbeddedService(report("a", FIRE), *(report(f"n{i}", text, i) for i, text in enumerate(filler)))
    service.send(report("again", f"{FIRE} {FACTS[0]}", 50))
    assert [sentence["novel"] for sentence in service.documents["again"]["sentences"]] == [False, True]
    assert service.view.count(tables.PASSAGES) <= 10
    assert service.view.count(tables.UPDATES) <= 5
    assert not plain(story_changes(service.state, "fire", 0))["complete"]
