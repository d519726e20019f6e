"""Finds the most coherent chain between two articles: the task of Shahaf and Guestrin (2010)."""

import numpy as np

from agents.chains.coherence import NEAR, POWER, Similarities, coherence
from agents.chains.corpus import Corpus
from agents.chains.minedge import Matrix
from agents.chains.options import ConnectSearch

POOL = 240  # articles among which the chain is sought
NEIGHBOURS = 10
SWAPS = 4  # articles tried at each place of a chain
ARTICLE_COST = 0.01  # how much a further article must add to a chain's value


def connect(corpus: Corpus, first: int, last: int, options: ConnectSearch) -> list[int] | None:
    """The best chain from `first` to the later `last`, or None if none has every link `min_link` strong.

    For each length, dynamic programming finds the best chain by the strengths of pairs alone. Its articles
    are then exchanged one at a time for as long as the whole grows more coherent.
    """
    pool = [first, *_between(corpus, first, last), last]
    similarities = Similarities.of(corpus.bags(pool))
    forward = np.triu(similarities.subject < NEAR, k=1)
    forward[0, -1] = True
    # The path with the least total cost has the greatest power mean of strengths.
    costs = np.where(forward, similarities.pair_strengths() ** POWER, np.inf)
    best, best_value = None, -np.inf
    for chain in _cheapest_chains(costs, options.min_length, options.max_length):
        chain, value = _improved(chain, similarities, costs, options.min_link)
        if value >= 0 and value - ARTICLE_COST * len(chain) > best_value:
            best, best_value = chain, value - ARTICLE_COST * len(chain)
    return best and [pool[at] for at in best]


def _between(corpus: Corpus, first: int, last: int) -> list[int]:
    """The candidates for the chain, in time order: articles that resemble both ends, or either one."""
    times, articles = corpus.times, corpus.originals
    articles = articles[(times[articles] >= times[first]) & (times[articles] <= times[last])]
    articles = articles[(articles != first) & (articles != last)]
    if not len(articles):
        return []
    near = []
    for end in (first, last):
        direct = corpus.similarity_to([end])[articles]
        # Through its neighbours, an end reaches articles that share few words with it.
        neighbours = articles[np.argsort(-direct, kind="stable")[:NEIGHBOURS]]
        near.append(direct + corpus.similarity_to(neighbours.tolist())[articles])
    both, start, end_ = (np.argsort(np.argsort(-s, kind="stable")) for s in (near[0] * near[1], *near))
    chosen = np.argsort(np.minimum(both, 2 * np.minimum(start, end_)), kind="stable")[:POOL]
    # Articles with the same time may come in any order, so those that resemble the start go first.
    progress = (near[1] - near[0])[chosen]
    return [int(at) for at in articles[chosen][np.lexsort((progress, times[articles[chosen]]))]]


def _cheapest_chains(costs: Matrix, min_length: int, max_length: int) -> list[list[int]]:
    """The cheapest path from the first row to the last, for each length that is possible."""
    steps: list[np.typing.NDArray[np.intp]] = []  # the best article before each, after so many links
    chains, total = [], costs[0]
    for length in range(2, max_length + 1):
        if length >= min_length and np.isfinite(total[-1]):
            backwards = [len(costs) - 1]
            for previous in reversed(steps):
                backwards.append(int(previous[backwards[-1]]))
            chains.append([0, *reversed(backwards)])
        through = total[:, None] + costs
        steps.append(through.argmin(axis=0))
        total = through.min(axis=0)
    return chains


def _improved(
    chain: list[int], similarities: Similarities, costs: Matrix, min_link: float
) -> tuple[list[int], float]:
    def value_of(articles: list[int]) -> float:
        """Negative if a link is too weak. The weakest link counts too, or padding would raise the value."""
        scored = coherence(similarities.among(articles))
        weakest = min(scored.strengths)
        return weakest - min_link if weakest < min_link else (scored.value + weakest) / 2

    value, before = value_of(chain), -np.inf
    while value > before:
        before = value
        for at in range(1, len(chain) - 1):
            detour = costs[chain[at - 1]] + costs[:, chain[at + 1]]
            specific = similarities.specific
            fit = specific[chain[:at]].mean(axis=0) * specific[chain[at + 1 :]].mean(axis=0)
            possible = np.flatnonzero(np.isfinite(detour))
            for other in possible[np.argsort(-fit[possible], kind="stable")[:SWAPS]].tolist():
                changed = [*chain[:at], other, *chain[at + 1 :]]
                if (gained := value_of(changed)) > value:
                    chain, value = changed, gained
    return chain, value
