"""The dispersion coefficient: Hossain et al., "Helping Intelligence Analysts Make Connections" (2011)."""

import numpy as np

from agents.chains.minedge import Matrix
from agents.text.vectors import damped, unit_rows


def chain_weights(counts: Matrix) -> Matrix:
    """(1 + log tf) · log(N / df), with df counted over the chain itself, cosine-normalised."""
    present = counts > 0
    idf = np.log(len(counts) / np.maximum(present.sum(axis=0), 1))
    return unit_rows(damped(counts) * idf)


def soergel(weights: Matrix) -> Matrix:
    """Σ|a − b| / Σ max(a, b) between all rows. Two empty rows are at distance 0."""
    totals = weights.sum(axis=1)
    common = np.array([np.minimum(weights[:, row > 0], row[row > 0]).sum(axis=1) for row in weights])
    either = totals[:, None] + totals - common
    return np.asarray(np.maximum(either - common, 0) / np.where(either > 0, either, 1))


def dispersion(distances: Matrix, theta: float) -> float:
    """1 if only neighbours are closer than `theta`. Any other close pair lowers it, the more if far apart."""
    n = len(distances)
    if n < 3:
        return 1.0
    i, j = np.nonzero(np.triu(distances < theta, k=2))
    return max(0.0, 1 - float((1 / (n + i - j)).sum()) / (n - 2))
