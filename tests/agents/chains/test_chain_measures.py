import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.optimize import linprog

from agents.chains import minedge
from agents.chains.coherence import Bags
from agents.chains.dispersion import chain_weights, dispersion, soergel
from agents.chains.measures import measure
from agents.chains.profiles import profile_of

SEEDED = settings(derandomize=True, deadline=None, max_examples=100)
COUNTS = arrays(
    float,
    st.tuples(st.integers(2, 7), st.integers(1, 40)),
    elements=st.sampled_from([0, 0, 1, 1, 2, 3, 9]),
    fill=st.nothing(),
)
TEXTS = st.lists(st.lists(st.sampled_from("abcdefghijkl"), max_size=12).map(" ".join), max_size=7)


def measured(*texts, **options):
    counts = [{word: text.split().count(word) for word in text.split()} for text in texts]
    return measure(Bags.of([profile_of(bag, dict.fromkeys(bag, 3)) for bag in counts]), **options)


def dense_minedge(counts, k_total, k_trans):
    """The paper's program as it is printed: `act` and `init` for every word on every link."""
    links, words = len(counts) - 1, counts.shape[1]
    act = np.arange(links * words).reshape(links, words)
    init, edge = act + act.size, 2 * act.size
    rows, limits = [], []

    def at_most(limit, *terms):
        rows.append(np.zeros(edge + 1))
        limits.append(limit)
        for column, factor in terms:
            rows[-1][column] = factor

    at_most(k_total, (init.ravel(), 1))
    for w in range(words):
        at_most(1, (init[:, w], 1))
    for i in range(links):
        at_most(k_trans, (act[i], 1))
        crossing = [w for w in range(words) if counts[i, w]]
        influence = [counts[i, w] / counts[i].sum() * counts[i + 1, w] / counts[:, w].sum() for w in crossing]
        at_most(0, (edge, 1), (act[i, crossing], -np.array(influence)))
        for w in range(words):
            at_most(0, (act[i, w], 1), (init[i, w], -1), *([(act[i - 1, w], -1)] if i else []))
    return -linprog(-np.eye(edge + 1)[edge], rows, limits, bounds=(0, 1)).fun


@SEEDED
@given(COUNTS, st.sampled_from([0, 0.5, 2, 5, 9, 50]), st.sampled_from([0, 0.7, 1, 3, 30]))
def test_minedge_agrees_with_the_dense_program(counts, k_total, k_trans):
    influence = minedge.influences(counts)
    solution = minedge.solve(influence, k_total, k_trans)
    assert solution.minedge == pytest.approx(dense_minedge(counts, k_total, k_trans), abs=1e-7)

    switched_on = np.maximum(np.diff(solution.activation, axis=0, prepend=0), 0)
    assert switched_on.sum() <= k_total + 1e-6
    assert switched_on.sum(axis=0).max() <= 1 + 1e-6
    assert solution.activation.sum(axis=1).max() <= k_trans + 1e-6
    assert (solution.activation * influence).sum(axis=1).min() == pytest.approx(solution.minedge, abs=1e-7)


def test_minedge_by_hand():
    # "b" is half of the first article, and the second holds half of its uses.
    found = measured("a b", "b c")
    assert (found.minedge, found.links[0].active) == (0.25, ["b"])
    assert measured("a b", "b c", k_trans=0.5).minedge == 0.125
    assert measured("a b", "b c", "c d", k_total=1).minedge == 0.125


def test_the_reports_dispersion():
    distances = np.ones((8, 8))
    for i, j in [(0, 4), (1, 4), (1, 6), (4, 7), (2, 3)]:  # the last are neighbours, and cost nothing
        distances[i, j] = distances[j, i] = 0.1
    assert dispersion(distances, 0.2) == pytest.approx(0.836111, abs=1e-6)
    assert dispersion(distances, 0.1) == 1


@SEEDED
@given(COUNTS)
def test_soergel_follows_its_definition(counts):
    weights = chain_weights(counts)
    expected = [[abs(a - b).sum() / (np.maximum(a, b).sum() or 1) for b in weights] for a in weights]
    assert soergel(weights) == pytest.approx(np.array(expected), abs=1e-9)


def test_chain_weights_ignore_a_word_that_every_article_has():
    weights = chain_weights(np.array([[5, np.e, 1], [1, 0, 0]]))
    assert weights[0] == pytest.approx(np.array([0, 2, 1]) / 5**0.5)


@SEEDED
@given(TEXTS)
def test_every_chain_has_numbers(texts):
    found = measured(*texts)
    assert all(0 <= value <= 1 for value in (found.coherence, found.minedge, found.dispersion))
    assert len(found.links) == max(len(texts) - 1, 0)


@SEEDED
@given(TEXTS.filter(lambda texts: texts and all(texts)), st.data())
def test_a_repeat_always_lowers_coherence(texts, data):
    at = data.draw(st.integers(0, len(texts) - 1))
    padded, whole = measured(*texts[: at + 1], *texts[at:]), measured(*texts)
    assert padded.links[at].repeat
    assert padded.coherence < whole.coherence or padded.coherence == whole.coherence == 0


def test_copies_please_minedge_but_have_no_coherence():
    copies = measured(*["a b c"] * 8)
    assert copies.minedge > 0
    assert copies.coherence == copies.dispersion == 0


def test_an_intruder_is_at_the_weakest_link():
    found = measured("a b c d", "a b c e", "a b e f", "w x y z", "a c e f")
    assert found.weakest in (2, 3)
    assert (found.minedge, found.links[2].words) == (0, [])
    assert found.links[0].words == ["a", "b", "c"]
    assert found.coherence < 0.5 < 0.9 < measured("a b c d", "a b c e", "a b e f", "a c e f").coherence
