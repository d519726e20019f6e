import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agents.depth.bisection import cohesion, repeated_bisection
from agents.text.vectors import cosines

TERMS = "abcdefghij"
texts = st.lists(st.lists(st.sampled_from(TERMS), min_size=1, unique=True), min_size=1, max_size=25)


@settings(derandomize=True, deadline=None)
@given(texts)
def test_cohesion_is_the_papers_sum_of_squared_cosines(group):
    vectors = np.array([[term in text for term in TERMS] for text in group], dtype=float)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    centroid = vectors.mean(axis=0)
    expected = ((vectors @ centroid / np.linalg.norm(centroid)) ** 2).sum()
    assert cohesion(cosines(group, {})) == pytest.approx(expected)


@settings(derandomize=True, deadline=None)
@given(texts)
def test_bisection_puts_each_text_in_one_tight_cluster(group):
    similar = cosines(group, {})
    clusters = repeated_bisection(similar, 0.5)
    assert sorted(np.concatenate(clusters)) == list(range(len(group)))
    assert all(similar[cluster][:, cluster].mean() >= 0.5 for cluster in clusters)


def test_bisection_finds_interleaved_topics():
    group = [[*topic, f"own{n}{topic}"] for n in range(4) for topic in ("abc", "def", "ghi", "jkl", "mno")]
    clusters = repeated_bisection(cosines(group, {}), 0.35)
    assert sorted(cluster.tolist() for cluster in clusters) == [list(range(n, 20, 5)) for n in range(5)]
