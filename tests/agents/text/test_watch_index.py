"""A query gives the same documents in a search, a preview and a watch."""

import random
from unittest.mock import patch

from agents.core.watches import Node, StandingQuery
from agents.stories.store import StoryStore
from agents.text.query.fields import DocumentFields
from agents.text.query.grammar import parse_query
from agents.text.query.index import WatchIndex
from stream.errors import Rejection
from tests.agents.text.test_watch_queries import NEWS
from tests.support import EmbeddedService, sample

WORDS = [
    *("port", "strikes", "pay", "paid", "wine", "cafe", "the", "zebra", "US", "WHO", "covid-19", "flood"),
    *("said", "say", "river", "police", '"port strike"', '"death toll"', '"the wine"', '"strike port"'),
    *("investigat*", "s*", "fl??d*", '"the riv*"', "=Apple", "=apple", "=The", '="Arden River"', "=Kess*"),
    *("entity:Kessock", 'entity:"Helena Voss"', "entity:Voss", "entity:Apple", 'entity:"United States"'),
    *("забастовка", "порт", "grev", "izmir", "ストライキ", "労働者", "港", "警察", "заб*"),
]
LABELS = ["source:Wire", "source:example", 'source:"harbour times"', "lang:en", "lang:ja", "kind:tweet"]


def random_query(rng, depth=3, placed=False):
    forms = ["{}", "({} OR {})", "title:({})", f"({{}} {rng.choice(['', 'O'])}NEAR/{rng.randrange(20)} {{}})"]
    form = rng.choice(
        forms if placed else [*forms, "({} {})", "({} OR {})", "({} NOT {})", "(NOT {} AND {})"]
    )
    if not depth or form == "{}":
        return rng.choice(WORDS if placed else WORDS + LABELS)
    return form.format(*(random_query(rng, depth - 1, placed or "NEAR" in form) for _ in range(2)))


def test_searches_previews_and_watches_give_the_same_documents():
    rng, queries = random.Random(7), {}
    while len(queries) < 120:
        try:
            parse_query(query := random_query(rng))
            queries[f"w{len(queries)}"] = query
        except Rejection:
            continue
    matched, document_added = {}, StoryStore.document_added

    def record(store, row, story, matches, **flags):
        for match in matches:
            matched.setdefault(match.id, {})[row.document.ref.key] = match.prominence
        return document_added(store, row, story, matches, **flags)

    def watches(prefix, **options):
        return [{"kind": "watch", "id": prefix + id, "query": q, **options} for id, q in queries.items()]

    news = [row for row in sample() if row.get("kind", "article") in ("article", "tweet")][::3] + NEWS
    with patch.object(StoryStore, "document_added", record):
        client = EmbeddedService(*watches("live-"), *news).send(*watches("late-", archive=True)).client
    for id, query in queries.items():
        found, previewed = (
            {f"{hit.source}\t{hit.id}": hit.prominence for hit in hits}
            for hits in (client.search(query, limit=1000), client.preview_watch(query))
        )
        assert found == previewed == matched.get(f"live-{id}", {}) == matched.get(f"late-{id}", {}), query
    assert len(matched) > 100  # the comparison is not of empty results


def standing(name, query):
    tree = parse_query(query) if isinstance(query, str) else query
    return StandingQuery(id=name, query="", terms=[], needed=0, tree=tree)


def texts():
    service = EmbeddedService(*NEWS[:3])
    return [DocumentFields(row.document) for row in service.state.documents(["Harbour Times\twine"]).values()]


def test_the_index_follows_watches_as_they_come_and_go():
    [text] = texts()
    needs_no_word = Node("or", parts=[Node("word", ["zebra"]), Node("not", parts=[Node("word", ["envoy"])])])
    index = WatchIndex([standing("a", "wine"), standing("b", "win*"), standing("c", needs_no_word)])
    assert [watch.id for watch in index.matching(text)] == ["a", "b", "c"]
    index.add(standing("a", "zebra"))
    index.remove("b")
    index.add(standing("d", "=Lightning"))
    assert [watch.id for watch in index.matching(text)] == ["c", "d"]


def test_a_document_is_tried_only_against_the_queries_that_share_a_word_with_it():
    [text], tried = texts(), []
    index = WatchIndex([*(standing(str(i), f"port zebra{i}x") for i in range(50)), standing("wine", "wine")])
    text.has = tried.append
    index.matching(text)
    assert [tree.words for tree in tried] == [["wine"]]
