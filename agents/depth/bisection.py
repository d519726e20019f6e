"""Repeated bisection (Zhao and Karypis) and cohesion, computed from the cosines between texts."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from agents.text.vectors import Floats

Indexes = NDArray[np.intp]
REFINEMENTS = 10


def cohesion(similar: Floats) -> float:
    """The paper's equation 2: the sum of each text's squared cosine with the centroid."""
    towards_centroid = similar.sum(axis=1)
    return float((towards_centroid**2).sum() / max(towards_centroid.sum(), 1e-9))


def repeated_bisection(
    similar: Floats, min_similarity: float, keep: Callable[[Indexes], bool] = lambda cluster: True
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


def _bisect(similar: Floats, others: Floats) -> NDArray[np.bool_]:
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
