"""Clique search: Hossain et al., "Helping Intelligence Analysts Make Connections" (2011)."""

from collections.abc import Sequence
from functools import cache
from itertools import pairwise

import numpy as np

from agents.chains.corpus import Corpus
from agents.chains.dispersion import soergel
from agents.chains.lattice import concepts
from agents.chains.minedge import Matrix
from agents.chains.options import CliqueSearch

NEIGHBOURS = 30


def clique_chains(
    corpus: Corpus, articles: Sequence[int], start: int, options: CliqueSearch
) -> list[list[int]]:
    """Build chains forward in time from `start`, in which each link lies in a clique of close articles.

    This is a beam search: each step keeps the `candidates` chains with the least total Soergel distance.
    """
    pool = np.array([at for at in articles if at != start], dtype=np.intp)

    @cache
    def successors(article: int) -> dict[int, float]:
        later = pool[(corpus.times[pool] >= corpus.times[article]) & (pool != article)]
        near = [article, *_neighbours(corpus, article, later, options)]
        distances = soergel(corpus.bags(near).weights)
        found = best_cliques(distances, options.size, options.candidates, options.distance)
        return {near[member]: float(distances[0, member]) for clique in found for member in clique[1:]}

    def travelled(chain: list[int]) -> float:
        return sum(successors(a)[b] for a, b in pairwise(chain))

    beam, ended = [[start]], []
    for _ in range(options.max_length - 1):
        longer = [[[*chain, at] for at in successors(chain[-1]) if at not in chain] for chain in beam]
        ended += [chain for chain, onward in zip(beam, longer, strict=True) if not onward]
        beam = sorted((chain for onward in longer for chain in onward), key=travelled)[: options.candidates]
    return [chain for chain in (*beam, *reversed(ended)) if len(chain) > 1][: options.candidates]


def best_cliques(distances: Matrix, size: int, limit: int, threshold: float) -> list[tuple[int, ...]]:
    """Cliques that contain row 0 and have no distance over `threshold`, the nearest to row 0 first."""
    close = distances <= threshold
    found: list[tuple[int, ...]] = []

    def grow(clique: tuple[int, ...], others: list[int]) -> None:
        if len(clique) == size:
            found.append(clique)
            return
        for at, other in enumerate(others):
            if len(found) == limit or len(clique) + len(others) - at < size:
                return
            grow((*clique, other), [rest for rest in others[at + 1 :] if close[other, rest]])

    grow((0,), [at for at in np.argsort(distances[0], kind="stable").tolist() if at and close[0, at]])
    return found


def _neighbours(
    corpus: Corpus, article: int, others: np.typing.NDArray[np.intp], options: CliqueSearch
) -> list[int]:
    """The articles that share concepts of the article's heaviest words, the most specific concept first."""
    if not len(others):
        return []
    least = options.size - 1
    rows, own = corpus.counts[others], corpus.weights([article])
    shared = np.flatnonzero(np.bincount(rows.indices, minlength=rows.shape[1])[own.indices] >= least)
    columns = own.indices[shared[np.argsort(-own.data[shared], kind="stable")[: options.words]]]
    similarity = corpus.similarity_to([article])[others]
    found: dict[int, None] = {}
    for concept in concepts(rows[:, columns].toarray(), least, options.max_concepts):
        found |= dict.fromkeys(sorted(concept.articles, key=lambda row: -similarity[row]))
        if len(found) >= NEIGHBOURS:
            break
    return [int(others[row]) for row in found][:NEIGHBOURS]
