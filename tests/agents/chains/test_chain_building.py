from contextlib import closing
from itertools import combinations, pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from agents.chains.cliques import best_cliques
from agents.chains.corpus import Corpus
from agents.chains.entry import Entry, packed
from agents.chains.lattice import concepts, descent, lattice_chains
from agents.chains.options import CliqueSearch, ConnectSearch, LatticeSearch
from agents.core.identity import DocRef
from agents.core.state import State
from newsloom.search.chain_corpus import chain_index
from newsloom.search.index import SearchIndex
from stream.errors import UserError
from tests.agents.chains.chain_news import news, run_of, saga
from tests.support import EmbeddedService, article, correction

SEEDED = settings(derandomize=True, deadline=None, max_examples=60)


@pytest.fixture(scope="module")
def index():
    return chain_index(EmbeddedService(*saga()).state)


def ids(chain):
    return [article.id for article in chain.articles]


def test_connect_crosses_stories_in_time_order(index):
    chain = index.connect("step4", "step0", ConnectSearch())
    assert {"step0", "step1", "step3", "step4"} <= set(ids(chain)) <= {f"step{n}" for n in range(5)}
    assert ids(chain) == sorted(ids(chain))
    assert min(link.strength for link in chain.links) >= 0.5
    assert chain.coherence > index.score(["step0", "step4"]).coherence


def test_connect_finds_none_where_there_is_none(index):
    assert index.connect("step0", "orchard5", ConnectSearch()) is None
    assert index.connect("step0", "step4", ConnectSearch(max_length=2)) is None
    assert index.connect("step0", "orchard5", ConnectSearch(min_link=0)).coherence < 0.5


def test_connect_keeps_to_the_lengths_asked_for(index):
    assert len(ids(index.connect("orchard0", "orchard5", ConnectSearch(min_length=5, max_length=5)))) == 5
    assert index.connect("orchard0", "orchard1", ConnectSearch(min_length=3)) is None


def test_a_kept_index_follows_the_service():
    service = EmbeddedService(*(row for row in saga() if row["id"] != "step1"))
    assert chain_index(service.state).connect("step0", "step2", ConnectSearch()) is None
    index = chain_index(service.send(saga()[1]).state)
    assert ids(index.connect("step0", "step2", ConnectSearch())) == ["step0", "step1", "step2"]
    index = chain_index(service.send(correction("forget", source="Outlet step1", id="step1")).state)
    assert index.connect("step0", "step2", ConnectSearch()) is None
    rebuilt = EmbeddedService().engine
    service.engine.view, service.engine.generation = rebuilt.view, rebuilt.generation
    assert chain_index(service.state).score(["step0"]).missing == ["step0"]


def test_a_command_finds_the_word_counts_in_the_index_file_without_those_of_forgotten_articles(tmp_path):
    service = EmbeddedService(*saga(), article("odd", "A quillfeather was seen.", source="Odd"))
    path = tmp_path / "index.sqlite"

    def in_a_new_process():
        with closing(SearchIndex(service.engine, path)) as index:
            index.refresh(indexed.append)
            state = State(service.engine, service.settings, index=lambda: index)
            return chain_index(state).score(["step0", "step1", "step2"])

    indexed = []
    assert in_a_new_process() == in_a_new_process()
    assert indexed == [len(saga()) + 1]
    assert b"quillfeather" in path.read_bytes()
    service.send(correction("forget", source="Odd"))
    in_a_new_process()
    assert not any(b"quillfeather" in file.read_bytes() for file in tmp_path.iterdir())
    service.send(article("new", "The marrowgate stood by a cindermoth.", source="New"))  # it reuses numbers
    assert in_a_new_process() == chain_index(service.state).score(["step0", "step1", "step2"])


def test_articles_are_named_by_id_source_or_url():
    twins = news("1", "ferry", source="A", url="https://a.example/1"), news("1", "budget", source="B")
    index = chain_index(EmbeddedService(*twins).state)
    found = index.score(["B:1", "https://a.example/1", DocRef("B", "1")])
    assert [article.source for article in found.articles] == ["B", "A", "B"]
    with pytest.raises(UserError, match="“A:1” or “B:1”"):
        index.score(["1"])
    with pytest.raises(UserError, match="same article"):
        index.connect("A:1", "https://a.example/1", ConnectSearch())


@SEEDED
@given(arrays(bool, (7, 5), fill=st.nothing()), st.integers(1, 4))
def test_concepts_are_the_closed_word_sets(held, least):
    expected = set()
    for words in (list(c) for size in range(1, 6) for c in combinations(range(5), size)):
        articles = np.flatnonzero(held[:, words].all(axis=1))
        if len(articles) >= least and held[articles].all(axis=0).sum() == len(words):
            expected.add((frozenset(words), tuple(articles)))
    assert {(concept.words, concept.articles) for concept in concepts(held, least, 99)} == expected


def test_the_number_of_concepts_is_capped():
    assert len(concepts(1 - np.eye(40), 1, 50)) == 50  # of 2 ** 40


# Dropping "a" loses the most occurrences; dropping "b" adds the fewest articles.
TABLE = np.array([[9, 1, 1], [0, 1, 1], [0, 7, 1], [1, 0, 1], [0, 0, 1]], dtype=float)


def test_the_two_ways_to_step():
    lattice = concepts(TABLE, 1, 99)
    assert [c.words for c in descent(lattice, TABLE, "occurrences")] == [{0, 1, 2}, {1, 2}, {2}]
    assert [c.words for c in descent(lattice, TABLE, "documents")] == [{0, 1, 2}, {0, 2}, {2}]


def test_the_two_ways_to_pick():
    bags = [{"a": 9, "b": 1, "c": 2, "x": 1}, {"b": 1, "c": 2}, {"b": 7, "c": 2}, {"a": 1, "c": 2}, {"c": 2}]
    bags[2] |= {"y": 1}
    bags.append({"b": 1, "c": 2, "x": 1})
    arrays = [packed({ord(word): count for word, count in bag.items()}) for bag in bags]
    entries = [Entry(DocRef("", str(n)), n, "", "", None, False, *each) for n, each in enumerate(arrays)]

    def built(**options):
        search = LatticeSearch(words=3, support=0.1, in_time_order=False, **options)
        return lattice_chains(Corpus(entries, lambda numbers: {n: chr(n) for n in numbers}), range(6), search)

    assert built(pick="frequency") == [[0, 1, 2]]
    assert built(pick="nearest") == [[0, 5, 3]]


@SEEDED
@given(arrays(float, (7, 7), elements=st.sampled_from([0.2, 0.4, 0.9]), fill=st.nothing()), st.integers(2, 4))
def test_cliques_are_all_found(half, size):
    distances = np.triu(half, 1) + np.triu(half, 1).T
    groups = ((0, *others) for others in combinations(range(1, 7), size - 1))
    expected = [group for group in groups if distances[np.ix_(group, group)].max() <= 0.5]
    assert sorted(tuple(sorted(clique)) for clique in best_cliques(distances, size, 99, 0.5)) == expected
    assert len(best_cliques(distances, size, 2, 0.5)) == min(len(expected), 2)


def test_suggested_chains_keep_to_a_subject_and_to_time():
    index = chain_index(EmbeddedService(*run_of("ferry", 9), *run_of("orchard", 9, story="o")).state)
    by_cliques = index.suggest(CliqueSearch(max_length=5), start="ferry1")
    assert {ids(chain)[0] for chain in by_cliques} == {"ferry1"}
    for chains in (by_cliques, index.suggest(LatticeSearch(), story="s")):
        assert chains
        assert all(a.coherence >= b.coherence > 0.8 for a, b in pairwise(chains))
        for chain in chains:
            assert ids(chain) == sorted(set(ids(chain)))
            assert {article.story for article in chain.articles} == {"s"}
    assert index.suggest(CliqueSearch(distance=0), start="ferry1") == []
    assert index.suggest(LatticeSearch(), story="unknown") == []
