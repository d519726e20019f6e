"""The index of queries gives what trying each query gives."""

import contextlib
from functools import cache

from hypothesis import given, settings
from hypothesis import strategies as st

from agents.core.stories import DOCUMENTS
from agents.intake.parsing import parse_phrase
from agents.text.query import index as index_module
from agents.text.query.index import WatchIndex
from agents.text.query.matching import compile_query, matching
from stream.errors import Rejection
from tests.agents.text.test_watch_queries import NEWS
from tests.support import EmbeddedService

LEAVES = [
    *("port", "strikes", "pay", "wine", "cafe", "clinic", "the", "zebra", "US", "WHO", "covid-19"),
    *('"port strike"', '"state of the union"', '"the wine"', '"strike port"'),
    *("source:Wire", "source:wire.example", "source:example", 'source:"harbour times"'),
    *("забастовка", "порт", "grev", "izmir", "ストライキ", "労働者", "港", "警察"),
]
queries = st.recursive(
    st.sampled_from(LEAVES),
    lambda inner: st.one_of(
        st.builds("NOT {}".format, inner),
        st.builds("({} {} {})".format, inner, st.sampled_from(["AND", "OR"]), inner),
    ),
    max_leaves=6,
)


@cache
def service():
    return EmbeddedService(*NEWS)


def documents():
    return [row.document for _, row in service().view.rows(DOCUMENTS)]


def compiled(name, query):
    return compile_query(name, query, lambda text: parse_phrase(text, service().settings))


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.lists(st.tuples(st.sampled_from("abcde"), st.none() | queries), min_size=1, max_size=10))
def test_the_index_matches_as_each_query_does_while_watches_come_and_go(changes):
    index, watches, news = WatchIndex(), {}, documents()
    for name, query in changes:
        index.remove(name)
        watches.pop(name, None)
        with contextlib.suppress(Rejection):
            if query:
                watches[name] = compiled(name, query)
                index.add(watches[name])
        assert [index.matching(d) for d in news] == [matching(watches.values(), d) for d in news]


def test_a_query_that_needs_none_of_its_words_is_still_tried():
    watch = compiled("w", "the (zebra OR NOT wine)")  # the stop word is dropped
    assert sum(WatchIndex([watch]).matching(document) == [watch] for document in documents()) == len(NEWS) - 1


def test_a_document_is_tried_only_against_the_queries_that_share_a_word_with_it(monkeypatch):
    index = WatchIndex(compiled(str(i), f"port zebra{i}x") for i in range(50))
    index.add(compiled("wine", "wine"))
    tried = []
    monkeypatch.setattr(index_module, "evaluate", lambda tree, has: tried.append(tree))
    for document in documents():
        index.matching(document)
    assert [tree.words for tree in tried] == [["wine"]]
