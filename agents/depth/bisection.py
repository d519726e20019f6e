"""Repeated bisection (Zhao and Karypis) and cohesion, computed from the cosines between texts."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

Matrix = NDArray[np.float64]
Indexes = NDArray[np.intp]
REFINEMENTS = 10


def cosines(texts: Sequence[Sequence[str]], weights: Mapping[str, float]) -> Matrix:
    """The cosine of each pair of texts, given as lists of distinct terms. A term weighs 1 by default."""
    columns: dict[str, int] = {}
    places = [columns.setdefault(term, len(columns)) for terms in texts for term in terms]
    vectors = np.zeros((len(texts), len(columns)))
    vectors[np.repeat(np.arange(len(texts)), [len(terms) for terms in texts]), places] = 1
    vectors *= [weights.get(term, 1.0) for term in columns]
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-9)
    # Rounded, so that ties fall the same way whichever routine multiplied the matrices.
    return (vectors @ vectors.T).round(9)


def cohesion(similar: Matrix) -> float:
    """The paper's equation 2: the sum of each text's squared cosine with the centroid."""
    towards_centroid = similar.sum(axis=1)
    return float((towards_centroid**2).sum() / max(towards_centroid.sum(), 1e-9))


def repeated_bisection(
    similar: Matrix, min_similarity: float, keep: Callable[[Indexes], bool] = lambda cluster: True
) -> list[Indexes]:
    """Split until every text's mean cosine with the rest of its cluster is at least `min_similarity`.

    A cluster that `keep` refuses is dropped, which saves splitting it.
    """
    waiting, clusters = [np.arange(len(similar))], []
    while waiting:
        cluster = waiting.pop()
        if not keep(cluster):
            continue
        inner = similar[cluster][:, cluster]
        others = inner.sum(axis=1) - inner.diagonal()
        if others.min() >= min_similarity * (len(cluster) - 1):
            clusters.append(cluster)
        else:
            side = _bisect(inner, others)
            waiting += [cluster[side], cluster[~side]]
    return clusters


def _bisect(similar: Matrix, others: Matrix) -> NDArray[np.bool_]:
    """Spherical 2-means, seeded with the most central text and the one least like it."""
    centre = int(others.argmax())
    farthest = int(np.where(np.arange(len(similar)) == centre, np.inf, similar[centre]).argmin())
    side: NDArray[np.bool_] = similar[farthest] >= similar[centre]
    side[farthest], side[centre] = True, False
    for _ in range(REFINEMENTS):
        halves = np.column_stack([side, ~side]).astype(float)
        affinity = similar @ halves
        affinity /= np.sqrt((affinity * halves).sum(axis=0)).clip(1e-9)
        moved = affinity[:, 0] >= affinity[:, 1]
        if (moved == side).all() or moved.all() or not moved.any():
            break
        side = moved
    return side
