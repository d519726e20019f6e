"""What the analyses keep of a story goes when retention lets the story go, in whichever partition."""

from collections import Counter

from agents.polarization.tables import LEDGER
from tests.agents.chains.chain_news import run_of
from tests.agents.opinion.crowd import ANGRY, crowd
from tests.support import (
    EmbeddedService,
    article,
    check_restarts_and_batches_change_nothing,
    correction,
    tweet,
)

SMALL = {"retain_articles": 2, "retain_tweets": 2, "retain_stories": 2}
PAGES = [*run_of("ferry", 4), *run_of("orchard", 4)]


def stories(count):
    for n, page in enumerate(PAGES[:count]):
        yield page | {"id": f"a{n}", "story": f"story-{n}"}
        yield from crowd(ANGRY, [n], story=f"story-{n}")


def rows_by_table(service):
    rows = Counter()
    for (table, _), stored in service.engine.store.dump().items():
        if table.startswith(("novelty.", "chains.", "opinion.")):
            rows[table] += len(stored)
    return rows


def test_the_analyses_keep_no_more_stories_than_are_retained():
    service = check_restarts_and_batches_change_nothing(list(stories(8)), **SMALL)
    rows = rows_by_table(service)
    for table in ("novelty.articles", "chains.windows", "chains.counted", "opinion.tallies"):
        assert rows[table] == 2, table
    stored = service.stored_text()
    assert [n for n in range(8) if f"story-{n}\t" in stored] == [6, 7]


def test_a_retained_document_keeps_its_analyses_after_its_story_has_gone():
    settings = {"retain_articles": 3, "retain_tweets": 3}
    service = EmbeddedService(*stories(3), retain_stories=1, **settings)
    assert list(service.stories) == ["story-2"]
    assert service.documents == EmbeddedService(*stories(3), **settings).documents


def test_the_graph_keeps_articles_and_tweets_each_by_their_own_limit():
    text = "Anna Berg criticized Tomas Lind over the plan for pier {}."
    records = [make(f"{make.__name__}{n}", text.format(n)) for make in (tweet, article) for n in range(4)]
    service = EmbeddedService(*records, retain_articles=1, retain_tweets=2)
    assert [key.split("\t")[1] for key in service.view.keys(LEDGER)] == ["tweet2", "tweet3", "article3"]


def test_a_story_that_a_takedown_empties_leaves_no_row():
    [page] = run_of("ferry", 1, story="gone")
    service = EmbeddedService(page, correction("forget", source=page["source"], id=page["id"]))
    assert not +rows_by_table(service)


def test_a_move_renews_a_document_in_the_analyses_that_know_no_stories():
    texts = (f"Anna Berg criticized {name} on Monday." for name in ("Tomas Lind", "Ida Holm", "Per Dahl"))
    first, second, third = (article(f"a{n}", text, story=f"s{n}") for n, text in enumerate(texts))
    records = first, second, correction("move", document={"source": "Wire", "id": "a0"}, story="s1"), third
    service = check_restarts_and_batches_change_nothing(records, retain_articles=2)
    assert set(service.documents) == {"a0", "a2"}
    assert service.documents["a0"] == EmbeddedService(*records).documents["a0"]
