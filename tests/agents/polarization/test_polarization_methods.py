from itertools import combinations, product
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agents.polarization.frustration import balance, frustration
from agents.polarization.ranking import rank_biased_overlap, rank_correlation, recall_at
from agents.polarization.topic_scores import Population, mu, score_topic
from agents.text.names import key_of

TRUTH = ["10", "11", "33", "1", "30", "2", "12", "27", "8", "9"]
PACTE = ["12", "10", "9", "2", "33", "30", "27", "8", "11", "1"]
POLAR = ["8", "27", "9", "11", "10", "1", "2", "30", "33", "12"]


def side(positive=0, negative=0):
    return Population(positive, positive, negative, -negative)


def test_a_square_with_one_negative_edge_has_one_frustrated():
    assert frustration([(0, 1, 1), (1, 2, 1), (2, 3, 1), (3, 0, -1)]) == (1, True)
    assert balance(1, 4) == 0.5


def test_five_mutual_enemies_have_four_frustrated_edges():
    assert frustration((a, b, -1) for a, b in combinations(range(5), 2)) == (4, True)


@settings(derandomize=True, max_examples=80, deadline=None)
@given(st.dictionaries(st.sampled_from(list(combinations(range(8), 2))), st.sampled_from([1, -1])))
def test_frustration_is_the_least_over_all_cuts(signs):
    cuts = product((1, -1), repeat=8)
    least = min(sum(cut[a] * cut[b] != sign for (a, b), sign in signs.items()) for cut in cuts)
    assert frustration((a, b, sign) for (a, b), sign in signs.items()) == (least, True)


@pytest.mark.parametrize("seed", range(3))
def test_a_large_graph_gets_a_bound_that_never_overstates_balance(seed, monkeypatch):
    random = Random(seed)
    edges = [(a, b, random.choice((1, -1))) for a, b in combinations(range(20), 2)]
    bound = frustration(edges)
    monkeypatch.setattr("agents.polarization.frustration.MAX_EXACT_NODES", 20)
    exact = frustration(edges)
    assert (bound.exact, exact.exact) == (False, True)
    assert bound.edges >= exact.edges


def test_two_equal_groups_at_the_extremes_have_mu_one():
    assert mu(side(positive=20), side(negative=20)) == 1
    assert mu(side(positive=30), side(negative=10)) == 0.5
    assert mu(side(positive=20), side(positive=20)) == 0


def test_topics_are_told_apart():
    assert score_topic("t", side(positive=20), side(negative=20)).kind == "polarization"
    assert score_topic("t", side(negative=20), side(negative=9)).kind == "consensus"
    torn = score_topic("t", side(10, 10), side(10, 10))
    assert (torn.kind, torn.mu, torn.polarization) == ("balance", 1, 0)


def test_few_observations_mean_low_confidence():
    assert score_topic("t", side(positive=1), side(negative=1)).polarization <= 0.2
    assert score_topic("t", side(positive=20), side(negative=20)).polarization > 0.95


def test_the_slides_rankings():
    assert rank_biased_overlap(TRUTH, PACTE) == pytest.approx(0.6554, abs=5e-5)
    assert rank_biased_overlap(TRUTH, POLAR) == pytest.approx(0.5659, abs=5e-5)
    assert recall_at(TRUTH, PACTE, 3) == pytest.approx(1 / 3)
    assert rank_correlation(TRUTH, TRUTH[::-1]) == pytest.approx(-1)
    assert rank_correlation(TRUTH, ["10", "other"]) is None


def test_a_ranking_agrees_fully_with_its_own_beginning():
    assert rank_biased_overlap(TRUTH[:4], TRUTH) == pytest.approx(1)
    assert rank_biased_overlap(TRUTH[:4], POLAR) == rank_biased_overlap(POLAR, TRUTH[:4]) < 0.5


def test_spellings_share_a_key_and_relatives_do_not():
    assert key_of("Joseph R. Álvarez") == key_of("Joe Alvarez's") != key_of("Joe Alvarez Jr.")
    assert key_of("the U.S.") != key_of("U.K.") == key_of("Britain")
